"""The forms that a quasi-identifier can take, from its finest up to `*`. Values and labels are all text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context, Decimal
from functools import partial
from itertools import count
from unicodedata import normalize

from deidsql.project.hierarchies import TOP

OLDEST = 90  # from this age on, all are one group
Rung = Callable[[str], str]
Labels = list[str | None]
_EXACT = Context(prec=700, traps=[])  # enough for any DOUBLE


@dataclass(frozen=True, kw_only=True)
class Ladder:
    """The base class is the ladder of a category, which is stored as it is or as `*`."""

    weight: float = 1
    about: tuple[str, ...] = ()  # the source columns

    def rungs(self, values: Sequence[str]) -> Mapping[str, Rung]:
        """Each form by its name, finest first, without `*`. A rung gives `*` for a value that is not on the ladder."""
        return {"as it is": str}

    def blunted(self, values: Sequence[str], most: int) -> "Ladder | None":
        """A ladder whose finest rung leaves at most `most` different values, or None if there is none."""
        return None

    def start(self, sql: str) -> str:
        """SQL that brings a value up to where a blunted ladder starts."""
        return sql

    def climb(self, values: Sequence[str | None]) -> dict[str, Labels]:
        """The values' labels on each rung that merges some of them, and last on `*`. NULL stays NULL below that."""
        found: dict[str, Labels] = {}
        fewest = len(values) + 1
        for name, rung in self.rungs([value for value in values if value not in (None, TOP)]).items():
            labels = [value if value is None or value == TOP else rung(value) for value in values]
            if len(set(labels)) < fewest:
                found[name], fewest = labels, len(set(labels))
        return found | {TOP: [TOP] * len(values)}


class Ages(Ladder):
    """Its values are like `34` and `90+`."""

    def rungs(self, values: Sequence[str]) -> Mapping[str, Rung]:
        return {"years": str} | {f"{width} years": partial(age_range, width) for width in (5, 10, 20, 40)}


def age_range(width: int, age: str) -> str:
    low = int(age.rstrip("+")) // width * width
    return f"{low}+" if low + width > OLDEST else f"{low}-{low + width - 1}"


@dataclass(frozen=True, kw_only=True)
class PostalCodes(Ladder):
    longest: int | None = None

    def rungs(self, values: Sequence[str]) -> Mapping[str, Rung]:
        longest = self.longest or max((len(value.rstrip(TOP)) for value in values), default=1)
        return {f"{length} characters": partial(_first, length) for length in range(longest, 0, -1)}

    def blunted(self, values: Sequence[str], most: int) -> Ladder:
        fitting = (length for length in range(10, 1, -1) if len({value[:length] for value in values}) <= most)
        return replace(self, longest=next(fitting, 1))

    def start(self, sql: str) -> str:
        return f"rpad(left({sql}, {self.longest}), length({sql}), '{TOP}')" if self.longest else sql


def _first(length: int, code: str) -> str:
    """`021**`. Codes with letters have several lengths, so they end in one star."""
    if len(code) <= length:
        return code
    return code[:length].ljust(len(code), TOP) if code.rstrip(TOP).isdigit() else code[:length] + TOP


class Dates(Ladder):
    """Its values are like `2024-03` or `2024`."""

    def rungs(self, values: Sequence[str]) -> Mapping[str, Rung]:
        spans = {f"{width} years": partial(_years, width) for width in (5, 10, 20)}
        return {"month": str, "quarter": _quarter, "year": lambda month: month[:4], **spans}


def _quarter(month: str) -> str:
    return f"{month[:4]}-Q{(int(month[5:]) + 2) // 3}" if month[5:] else month


def _years(width: int, month: str) -> str:
    low = int(month[:4]) // width * width
    return f"{low}-{low + width - 1}"


@dataclass(frozen=True, kw_only=True)
class Numbers(Ladder):
    """Ranges of 5, 10, 20, 50, 100 and so on. Their edges are round, so they show nobody's value."""

    whole: bool = False
    finest: int | None = None  # the power of ten of the narrowest range; None keeps exact numbers too

    def rungs(self, values: Sequence[str]) -> Mapping[str, Rung]:
        sizes = [number.adjusted() for value in values if (number := _number(value))] or [0]
        power = self.finest
        rungs: dict[str, Rung] = {}
        if power is None:
            rungs["as it is"] = lambda value: TOP if _number(value) is None else value
            power = 0 if self.whole else sorted(sizes)[len(sizes) // 2] - 3
        # Far outliers get no rungs of their own.
        for exponent in range(power, min(max(max(sizes), power) + 2, power + 10)):
            for width in (Decimal(digit).scaleb(exponent) for digit in (1, 2, 5)):
                if not self.whole or width > 2 or not rungs:
                    rungs[f"ranges of {width:f}"] = partial(self._range, width)
        return rungs

    def _range(self, width: Decimal, value: str) -> str:
        if (number := _number(value)) is None:
            return TOP
        low = _EXACT.plus(_EXACT.multiply(_EXACT.divide(number, width).quantize(1, ROUND_FLOOR, _EXACT), width))
        high = _EXACT.add(low, width)
        return f"{low:f}-{_EXACT.subtract(high, 1):f}" if self.whole and low >= 0 else f"[{low:f}, {high:f})"

    def blunted(self, values: Sequence[str], most: int) -> Ladder:
        numbers = [float(number) for value in values if (number := _number(value))]
        powers = count((1 if self.whole else -8) if self.finest is None else self.finest + 1)
        return replace(self, finest=next(n for n in powers if len({one // 10.0**n for one in numbers}) <= most))

    def start(self, sql: str) -> str:
        if self.finest is None:
            return sql
        floor = f"CAST(floor(try_cast({sql} AS decimal(38,10)), {-self.finest}) AS STRING)"
        return f"IF({sql} IS NULL, NULL, coalesce({floor}, '{TOP}'))"


def _number(text: str) -> Decimal | None:
    number = _EXACT.create_decimal(text)
    return number if number.is_finite() else None


@dataclass(frozen=True, kw_only=True)
class Hierarchy(Ladder):
    """A ladder from a `hierarchy` file. Letter case, outer spaces and the spelling of a number do not matter."""

    rows: tuple[tuple[str, ...], ...] = ()
    of_numbers: bool = False

    def rungs(self, values: Sequence[str]) -> Mapping[str, Rung]:
        def loosely(text: str) -> object:
            number = _number(text.strip()) if self.of_numbers else None
            return " ".join(normalize("NFKC", text).casefold().split()) if number is None else number

        rows = {loosely(row[0]): row for row in self.rows} | {row[0]: row for row in self.rows}

        def label(level: int, value: str) -> str:
            row = rows.get(value) or rows.get(loosely(value)) or (TOP,)
            return row[min(level, len(row) - 1)]

        levels = range(max(map(len, self.rows)))
        return {f"level {level}" if level else "as it is": partial(label, level) for level in levels}
