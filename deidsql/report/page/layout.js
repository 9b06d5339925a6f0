"use strict";

/**
 * Places boxes in layers, left to right, each near its parents. An edge that skips a layer gets a lane through it, so
 * that it never seems to enter a box which it only passes.
 *
 * `boxes` are {id, height, parents}, each after its parents; they narrow to fit the width `room`. Gives `places`, the
 * {x, y} of each box by id, and `lanes(from, to)`, the {x, y} at which an edge crosses each layer between two boxes.
 */
function layOut(boxes, room) {
  const [LANE, GAP, MARGIN] = [4, 14, 20];
  const [NARROWEST, WIDEST, BOX_SHARE] = [226, 380, 0.8]; // of a layer, with the gap after it
  const items = new Map();
  const layers = [];
  const add = (id, layer, height, parents) => {
    const item = { layer, height, parents, x: 0, y: 0 };
    items.set(id, item);
    (layers[layer] ??= []).push(item);
    return item;
  };
  const reach = (id, layer) => {
    if (items.get(id).layer === layer) return items.get(id);
    return items.get(`${id}/${layer}`) ?? add(`${id}/${layer}`, layer, LANE, [reach(id, layer - 1)]);
  };
  for (const box of boxes) {
    const parents = box.parents.filter((id) => items.has(id));
    const layer = Math.max(-1, ...parents.map((id) => items.get(id).layer)) + 1;
    add(box.id, layer, box.height, parents.map((id) => reach(id, layer - 1)));
  }

  const spans = layers.length - 1 + BOX_SHARE;
  const pitch = Math.floor(Math.min(WIDEST, Math.max(NARROWEST, (room - 2 * MARGIN) / spans)));
  for (const item of items.values()) item.x = MARGIN + item.layer * pitch;

  const middle = (item) => item.y + item.height / 2;
  let bottom = 0;
  for (const layer of layers) {
    for (const item of layer) {
      const wanted = item.parents.reduce((sum, parent) => sum + middle(parent), 0) / (item.parents.length || 1);
      item.y = item.parents.length ? wanted - item.height / 2 : 0;
    }
    if (layer !== layers[0]) layer.sort((a, b) => middle(a) - middle(b));
    let next = MARGIN;
    for (const item of layer) {
      item.y = Math.max(item.y, next);
      next = item.y + item.height + GAP;
    }
    // Close the gaps from below, where they alone would make the graph taller.
    bottom = Math.max(bottom, MARGIN + layer.reduce((sum, item) => sum + item.height + GAP, -GAP));
    next = bottom;
    for (const item of [...layer].reverse()) {
      item.y = Math.min(item.y, next - item.height);
      next = item.y - GAP;
    }
  }

  const lanes = (from, to) => {
    const crossed = [];
    for (let layer = items.get(from).layer + 1; layer < items.get(to).layer; layer++) {
      const lane = items.get(`${from}/${layer}`);
      if (lane) crossed.push({ x: lane.x, y: middle(lane) });
    }
    return crossed;
  };
  const boxWidth = Math.floor(pitch * BOX_SHARE);
  return { places: items, lanes, boxWidth, width: spans * pitch + 2 * MARGIN, height: bottom + MARGIN };
}
