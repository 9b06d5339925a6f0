// The lineage graph. Names come from the page and go back into it as text, never as markup.
{
  const MOST_OPEN_COLUMNS = 80; // a larger graph starts folded, and narrows to the picked path
  const MOST_TRAILS = 12;
  const PRINT_WIDTH = 900;
  const SCROLLBAR = 16;

  const byId = (id) => document.getElementById(id);
  const [viewport, canvas, edges, trail, find] = ["viewport", "canvas", "edges", "trail", "find"].map(byId);
  const data = JSON.parse(byId("graph-data").textContent);
  const large = canvas.querySelectorAll(".field").length > MOST_OPEN_COLUMNS;

  const nodes = [...canvas.querySelectorAll(".node")].map((element, id) => {
    const node = { id, element, parents: data.parents[id], open: !large, title: element.querySelector(".title") };
    node.name = node.title.title;
    node.fields = [...element.querySelectorAll(".field")].map((one) => ({ node, element: one, name: one.title }));
    return node;
  });
  const fields = new Map(nodes.flatMap((node) => node.fields.map((field) => [field.element.id, field])));
  const paths = data.paths.map((path) => path.map(([node, field]) => nodes[node].fields[field]));
  const macrosOn = new Map(paths.map((path, at) => [path, data.paths[at].map(([, , macro]) => macro)]));
  let picked = null;

  const pathsThrough = (field) => paths.filter((path) => path.includes(field));

  function draw() {
    const through = pathsThrough(picked);
    const lit = new Set(picked ? [picked, ...through.flat()] : []);
    const sought = find.value.trim().toLowerCase();
    const matches = (field) => sought !== "" && `${field.node.name}.${field.name}`.toLowerCase().includes(sought);
    for (const node of nodes) {
      const onPath = node.fields.some((field) => lit.has(field));
      node.element.classList.toggle("lit", onPath);
      node.element.hidden = !onPath && (sought ? !node.fields.some(matches) : large && picked !== null);
      node.title.setAttribute("aria-expanded", node.open);
      for (const field of node.fields) {
        field.element.hidden = !(lit.has(field) || (sought ? matches(field) : node.open));
        field.element.classList.toggle("lit", lit.has(field));
        field.element.setAttribute("aria-pressed", field === picked);
      }
    }
    canvas.classList.toggle("picked", picked !== null);
    byId("unpick").hidden = picked === null;
    arrange(nodes.filter((node) => !node.element.hidden), through);
    trail.replaceChildren(...(picked ? describe(picked, through) : []));
  }

  function arrange(shown, through) {
    byId("nothing").hidden = shown.length > 0 || nodes.length === 0;
    const boxes = shown.map((node) => ({ id: node.id, parents: node.parents, height: node.element.offsetHeight }));
    const { places, lanes, boxWidth, width, height } = layOut(boxes, viewport.offsetWidth - SCROLLBAR);
    for (const { id, element } of shown) {
      const { x, y } = places.get(id);
      Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${boxWidth}px` });
    }
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    canvas.style.setProperty("--print-zoom", Math.min(1, PRINT_WIDTH / width));

    const level = (node, row) => places.get(node.id).y + row.offsetTop + row.offsetHeight / 2 + 1;
    const edge = (from, fromRow, to, toRow) => {
      let [x, y] = [places.get(from.id).x + boxWidth, level(from, fromRow)];
      let shape = `M${x} ${y}`;
      const stops = lanes(from.id, to.id).map((lane) => [lane.x, lane.y, boxWidth]);
      for (const [left, top, run] of [...stops, [places.get(to.id).x, level(to, toRow), 0]]) {
        shape += `C${(x + left) / 2} ${y} ${(x + left) / 2} ${top} ${left} ${top}h${run}`;
        [x, y] = [left + run, top];
      }
      return shape;
    };
    const plain = shown.flatMap((node) =>
      node.parents.filter((id) => places.has(id)).map((id) => edge(nodes[id], nodes[id].title, node, node.title)),
    );
    const bright = through.flatMap((path) =>
      path.slice(1).map((field, at) => edge(path[at].node, path[at].element, field.node, field.element)),
    );
    edges.replaceChildren(...plain.map((d) => line(d, "")), ...[...new Set(bright)].map((d) => line(d, "lit")));
  }

  function line(shape, style) {
    const path = document.createElementNS(edges.namespaceURI, "path");
    path.setAttribute("d", shape);
    path.setAttribute("class", style);
    return path;
  }

  function make(tag, ...children) {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  }

  /** A line for each path that is not the start of a longer one. */
  function describe(field, through) {
    const key = (path) => path.map((one) => one.element.id).join();
    const starts = new Set(through.map((path) => key(path.slice(0, -1))));
    const whole = through.filter((path) => !starts.has(key(path)));
    const stops = (path) => path.flatMap((one, at) => stop(one, macrosOn.get(path)?.[at]));
    const lines = (whole.length ? whole : [[field]]).slice(0, MOST_TRAILS).map((path) => make("ol", ...stops(path)));
    if (whole.length > MOST_TRAILS) lines.push(make("small", `And ${whole.length - MOST_TRAILS} more paths, lit above.`));
    if (!whole.length) {
      const isSource = field.node.element.classList.contains("source");
      lines.push(make("small", isSource ? "No table here holds anything of it." : "It holds no source's values."));
    }
    return lines;
  }

  function stop(field, macro) {
    const { macro: outermost, protection, class: className } = field.element.dataset;
    const owner = field.node.element.dataset.owner;
    const box = (head, detail) => make("li", make("span", ...head, make("small", detail)));
    const column = box([`${field.node.name} · `, make("b", field.name)], owner ? `${className} · owner: ${owner}` : className);
    if (!macro) return [column];
    const step = box([make("b", macro === outermost ? protection : "Protected")], macro);
    step.className = "step";
    return [step, column];
  }

  /** Redraws, and keeps `element` where the reader has it as far as scrolling can. */
  function redraw(element) {
    const before = element.getBoundingClientRect();
    draw();
    const after = element.getBoundingClientRect();
    if (before.height) viewport.scrollBy(after.left - before.left, after.top - before.top);
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function pick(field) {
    const anchor = (field ?? picked)?.element ?? viewport;
    picked = field;
    find.value = "";
    redraw(anchor);
    if (field) viewport.parentNode.scrollIntoView({ block: "nearest" });
  }

  for (const node of nodes) {
    node.title.addEventListener("click", () => {
      node.open = !node.open;
      redraw(node.title);
    });
  }
  for (const field of fields.values()) {
    field.element.addEventListener("click", () => pick(field === picked ? null : field));
  }
  for (const link of document.querySelectorAll("[data-pick]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      byId("lineage").scrollIntoView();
      pick(fields.get(link.dataset.pick));
      picked.element.focus();
    });
  }
  byId("unpick").addEventListener("click", () => pick(null));
  find.addEventListener("input", () => {
    picked = null;
    draw();
  });
  canvas.addEventListener("keydown", (event) => {
    const field = fields.get(event.target.id);
    const buttons = [...canvas.querySelectorAll(".node:not([hidden]) button:not([hidden])")];
    const along = (step) => pathsThrough(field).map((path) => path[path.indexOf(field) + step]).find(Boolean);
    const moves = {
      ArrowUp: () => buttons[buttons.indexOf(event.target) - 1]?.focus(),
      ArrowDown: () => buttons[buttons.indexOf(event.target) + 1]?.focus(),
      ArrowLeft: () => along(-1)?.element.focus(),
      ArrowRight: () => along(1)?.element.focus(),
      Escape: () => pick(null),
    };
    if (event.key in moves) {
      event.preventDefault();
      moves[event.key]();
    }
  });
  addEventListener("resize", draw);
  draw();
}
