"""Sampled columns before and after their protection. These hold values, so they never leave the process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

Kind = Literal["number", "time", "label", "text"]
ORDERED = ("number", "time")


@dataclass(frozen=True, eq=False)
class Values:
    kind: Kind
    cells: pd.Series = field(repr=False)  # floats for a number, and for a time, in days

    @property
    def ordered(self) -> bool:
        return self.kind in ORDERED


@dataclass(frozen=True)
class Pair:
    before: Values
    after: Values
    protected: bool = True  # else both are the column as it is stored


@dataclass(frozen=True, eq=False)
class Sample:
    rows: int
    columns: Mapping[str, Pair]
    subjects: pd.Series | None = field(default=None, repr=False)  # tells apart the people whom the rows are about
    random: bool = True
