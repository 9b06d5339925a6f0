"""What a protection did to a column: its distinct values, its NULLs and its distribution."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from deidsql.report.pairs import Pair
from deidsql.report.records import Cost

_WORD = re.compile(r"\w+")


def cost_of(column: str, pair: Pair) -> Cost:
    before, after = pair.before.cells, pair.after.cells
    if pair.before.kind == pair.after.kind == "text":
        measure, shift = "words", _words_lost(before, after)
    elif pair.before.ordered and pair.after.kind == pair.before.kind:
        measure, shift = "order", _largest_gap(before, after)
    elif pair.before.ordered and pair.after.kind == "label" and after.nunique() <= before.nunique():
        # Whoever uses a band puts its middle in the value's place.
        measure, shift = "order", _largest_gap(before, before.groupby(after).transform("median"))
    else:
        measure, shift = "frequency", _rows_moved(before, after)
    distinct, nulls = (before.nunique(), after.nunique()), (int(before.isna().sum()), int(after.isna().sum()))
    return Cost(column, distinct, nulls, shift, measure)


def _largest_gap(before: pd.Series, after: pd.Series) -> float:
    """The Kolmogorov-Smirnov distance, but a value that became NULL is missed instead of being left out."""
    old, new = (np.sort(cells.dropna().to_numpy(float)) for cells in (before, after))
    points = np.concatenate([old, new])
    gaps = np.abs(np.searchsorted(old, points, "right") - np.searchsorted(new, points, "right"))
    return float(gaps.max(initial=0) / max(len(old), len(new), 1))


def _rows_moved(before: pd.Series, after: pd.Series) -> float:
    """The total variation distance, with values matched by their rank in frequency, since a code renames them."""
    old, new = (cells.value_counts().to_numpy() for cells in (before, after))
    total, shared = max(old.sum(), new.sum()), min(len(old), len(new))
    return float(1 - np.minimum(old[:shared], new[:shared]).sum() / total) if total else 0.0


def _words_lost(before: pd.Series, after: pd.Series) -> float:
    total = lost = 0
    for old, new in zip(before.fillna(""), after.fillna(""), strict=True):
        words = Counter(_WORD.findall(old))
        total += words.total()
        lost += (words - Counter(_WORD.findall(new))).total()
    return lost / total if total else 0.0
