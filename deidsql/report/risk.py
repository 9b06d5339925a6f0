"""How well a table hides its people, from the sizes of its groups."""

from itertools import pairwise
from math import inf
from typing import NamedTuple

from deidsql.report.records import Table

# From 100 on, these are the steps to which the audit rounds sizes down.
_EDGES = (1, 2, 3, 5, 10, 20, 50, 100, 200, 400, 800)


class Band(NamedTuple):
    label: str  # of the sizes that it covers, such as 5–9
    least: int
    groups: int


class Risk(NamedTuple):
    smallest: int
    groups: int
    subjects: int
    at_risk: int  # subjects in groups below k
    bands: tuple[Band, ...]  # none has sizes on both sides of k


def risk_of(table: Table) -> Risk | None:
    """None for a table with no quasi-identifiers, or no rows."""
    record, k = table.made_by, table.k
    if not record or not record.k:
        return None
    # No group is smaller than the smallest, whatever it was rounded to.
    sizes = [(max(size, record.k), groups) for size, groups in record.group_sizes.items()]
    bands = []
    for least, end in pairwise([*sorted({k, *_EDGES}), inf]):
        if groups := sum(groups for size, groups in sizes if least <= size < end):
            label = f"{least}+" if end == inf else f"{least}" if end == least + 1 else f"{least}–{end - 1}"
            bands.append(Band(label, int(least), groups))
    subjects = record.counts.get("subjects") or sum(size * groups for size, groups in sizes)
    at_risk = sum(size * groups for size, groups in sizes if size < k)
    return Risk(record.k, sum(record.group_sizes.values()), subjects, at_risk, tuple(bands))
