"""Takes one level a column for everyone: the one that loses least, counting a dropped person as `*` throughout."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from deidsql.coarsening.problem import Flags, Floats, Ints, Levels, Problem, numbered

_WORK = 1_000_000_000  # records times nodes
_MOST_NODES = 100_000


class Uniform(NamedTuple):
    loss: float  # of all the people
    levels: Levels
    dropped: Flags  # of each unit


def choose_uniformly(problem: Problem, rows: Ints, most_dropped: Floats) -> Uniform | None:
    """`rows` is [unit, table], and `most_dropped` the share that each table may lose. None if no levels pass."""
    means, at_top = [table @ problem.weights for table in problem.losses], problem.loss(problem.top)
    records, allowed = np.arange(len(problem.unit)), rows.sum(axis=0) * most_dropped
    tried = set()

    def better(nodes: Iterator[Levels] | Levels, best: Uniform | None) -> Uniform | None:
        for node in nodes:
            least = sum(mean[level] for mean, level in zip(means, node, strict=True))
            if node.tobytes() in tried or (best and least >= best.loss):
                continue
            tried.add(node.tobytes())
            stay = problem.peel(records, numbered(problem.keys(node)), None)
            dropped = np.bincount(problem.unit[~stay], minlength=len(rows)) > 0
            if (rows[dropped].sum(axis=0) <= allowed).all() and not dropped.all():
                loss = float(np.where(dropped, at_top, problem.loss(node)) @ problem.weights)
                best = Uniform(loss, node, dropped) if not best or loss < best.loss else best
        return best

    best = better(problem.nodes(int(np.clip(_WORK // max(len(records), 1), 200, _MOST_NODES))), None)
    # If there were too many nodes to try them all, a neighbour of the best may be better still.
    while best and (nearby := better(_around(best.levels, problem.top), best)) is not best:
        best = nearby
    return best


def _around(node: Levels, top: Levels) -> Iterator[Levels]:
    """One column finer or coarser, or one of each."""
    steps = np.vstack([np.eye(len(node), dtype=np.int8), np.zeros(len(node), np.int8)])
    for nearby in (node - down + up for down in steps for up in steps):
        if (nearby >= 0).all() and (nearby <= top).all():
            yield nearby
