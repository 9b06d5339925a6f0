"""`no_raw_values` and `no_pii_patterns`: what the compiler cannot see, because it is in the data."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from deidsql.compiler.plan import Column as Output
from deidsql.compiler.plan import CompiledModel
from deidsql.engine.columns import any_of, named, union_of
from deidsql.engine.engine import Scratch
from deidsql.results import FAILED, NOT_CHECKED, PASSED, Outcome, count
from deidsql.safety.cells import SHORTEST, cells, folded, folded_cell, rows_holding
from deidsql.safety.generic import waived
from deidsql.safety.raw_values import RawValues
from deidsql.safety.true_to_class import check_classes
from deidsql.text.leaks import BARE_CARD, LEAK_PATTERNS
from deidsql.udfs.needs import keyed_styles
from deidsql.udfs.surrogate_mark import SURROGATE_CHECK, SURROGATE_DIGITS, SURROGATE_DOMAIN

RAW, PATTERNS = "no_raw_values", "no_pii_patterns"
_SHORTEST_PATTERN = len("a@b.co")
_LUHN_BY_CHANCE = 0.1
_VALID_CARDS = "long numbers that are valid card numbers"
_BROADCAST_CELLS = 300_000
_WORDS = {
    "EMAIL_ADDRESS": "an email",
    "US_SSN": "an SSN",
    "CREDIT_CARD": "a card number",
    "PHONE_NUMBER": "a phone number",
}


def check_leaks(model: CompiledModel, rows: DataFrame, raw: Callable[[], RawValues | str]) -> list[Outcome]:
    """`raw` is called only if a cell could be a raw value. It may give the reason why there are none to be had."""
    columns = [column for column in model.columns if column.unprotected or column.scrubbed]
    outcomes = waived(model, RAW, PATTERNS)
    with Scratch() as scratch:
        texts = _texts(scratch, rows, columns)
        tallies = [] if texts is None else _tally_patterns(model, columns, texts)
        outcomes += _judge_patterns(model, columns, tallies) or [Outcome(PATTERNS, PASSED)]
        outcomes += check_classes(model, rows, columns, texts, {tally.position: tally.cells for tally in tallies})
        values = raw() if any(tally.candidates for tally in tallies) else RawValues(None, ())
        if isinstance(values, str):
            return [*outcomes, Outcome(RAW, NOT_CHECKED, detail=values)]
        matches = [] if texts is None else _match(model, columns, texts, tallies, values)
    return outcomes + (matches or [Outcome(RAW, PASSED)])


def leaking_rows(model: CompiledModel, rows: DataFrame, failure: Outcome, raw: RawValues, most: int) -> DataFrame:
    """Behind one of `check_leaks`' failures: the rows of its first `most` cells."""
    columns = [column for column in model.columns if column.name == failure.column]
    value = named(columns[0].name)
    texts = cast(DataFrame, cells(rows, [value], _SHORTEST_PATTERN)).distinct()
    if failure.test == RAW:
        texts = texts.withColumn("unprotected", F.lit(True)).where(_is_candidate(model, columns))
        known = cast(DataFrame, raw.values).select(folded(F.col("cell")).alias("raw"))
        texts = texts.join(known, folded(F.col("cell")) == F.col("raw"), "left_semi")
    else:
        found = [F.size(_matches(model, columns, pattern)) > 0 for _, pattern in LEAK_PATTERNS]
        if _VALID_CARDS in failure.detail:
            found.append(F.exists(_matches(model, columns, BARE_CARD), _passes_luhn))
        texts = texts.where(any_of(found) & ~_waived(model, columns, PATTERNS, F.col("cell")))
    return rows_holding(rows, value, texts.limit(most))


def _texts(scratch: Scratch, rows: DataFrame, columns: Sequence[Output]) -> DataFrame | None:
    """(position, cell, rows, unprotected). Unprotected cells repeat, so each is looked at once."""
    parts = []
    for unprotected in (True, False):
        values = [named(c.name) if c.unprotected == unprotected else F.lit(None) for c in columns]
        if (found := cells(rows, values, _SHORTEST_PATTERN)) is not None:
            counted = (
                scratch.cached(found.groupBy("position", "cell").count())
                if unprotected
                else found.select("*", F.lit(1))
            )
            parts.append(counted.select("*", F.lit(unprotected)))
    return union_of(parts).toDF("position", "cell", "rows", "unprotected") if parts else None


def _waived(model: CompiledModel, columns: Sequence[Output], test: str, value: Column) -> Column:
    positions = {column.name.lower(): position for position, column in enumerate(columns)}
    found = F.lit(False)
    for waiver in model.model.waivers:
        if waiver.test == test and waiver.column.lower() in positions:
            listed = (
                folded(value).isin([one.strip().lower() for one in waiver.values]) if waiver.values else F.lit(True)
            )
            found |= (F.col("position") == positions[waiver.column.lower()]) & listed
    return found


def _is_candidate(model: CompiledModel, columns: Sequence[Output]) -> Column:
    cell = F.col("cell")
    return F.col("unprotected") & (F.length(folded(cell)) >= SHORTEST) & ~_waived(model, columns, RAW, cell)


def _matches(model: CompiledModel, columns: Sequence[Output], pattern: str) -> Column:
    found = F.regexp_extract_all("cell", F.lit(pattern), 0)
    return F.filter(found, lambda match: ~_waived(model, columns, PATTERNS, match) & ~_is_surrogate(columns, match))


def _is_surrogate(columns: Sequence[Output], match: Column) -> Column:
    """As `surrogate_mark.is_surrogate`, in a column of which `scrub` wrote them."""
    faked = [position for position, column in enumerate(columns) if "fake" in keyed_styles(column.params)]
    if not faked:
        return F.lit(False)
    digits = F.right(F.regexp_replace(match, "[^0-9]", ""), F.lit(SURROGATE_DIGITS))
    mark = F.when(match.endswith(SURROGATE_DOMAIN), match).when(~match.contains("@"), digits)
    return F.col("position").isin(faked) & (F.crc32(mark.cast("binary")) % SURROGATE_CHECK).eqNullSafe(0)


def _passes_luhn(number: Column) -> Column:
    return F.call_function("luhn_check", number)


def _tally_patterns(model: CompiledModel, columns: Sequence[Output], texts: DataFrame) -> list[Row]:
    cell, matches = F.col("cell"), partial(_matches, model, columns)
    # Every pattern needs an @ or two digits in a row, and looking for those is far cheaper.
    likely = cell.rlike("@|[0-9]{2}") & ~_waived(model, columns, PATTERNS, cell)
    hits = [
        F.sum(F.when(likely & (F.size(matches(pattern)) > 0), F.col("rows"))).alias(entity)
        for entity, pattern in LEAK_PATTERNS
    ]
    bare = F.when(likely, matches(BARE_CARD))
    numbers = F.sum(F.size(bare)).alias("numbers")
    valid = F.sum(F.size(F.filter(bare, _passes_luhn))).alias("valid")
    is_candidate = _is_candidate(model, columns)
    candidates = [F.count_if(is_candidate).alias("candidates")]
    candidates += [F.bool_or(is_candidate & has).alias(sign) for sign, has in _signs(folded(cell)).items()]
    return sorted(
        texts.groupBy("position").agg(F.count("*").alias("cells"), *candidates, numbers, valid, *hits).collect()
    )


def _signs(text: Column) -> dict[str, Column]:
    """What most identifiers have, and most other cells lack. Each is quick to see, and folding keeps it."""
    return {"has_an_at": text.contains("@"), "starts_with_a_digit": (text >= "0") & (text < ":")}


def beyond_chance(valid: int, numbers: int) -> bool:
    """Whether so many pass Luhn's check that random numbers would do it less than once in 10,000 times."""
    share = valid / numbers if numbers else 0
    if share < 1.5 * _LUHN_BY_CHANCE:
        return False
    surprise = valid * math.log(share / _LUHN_BY_CHANCE)
    if valid < numbers:
        surprise += (numbers - valid) * math.log((1 - share) / (1 - _LUHN_BY_CHANCE))
    return surprise > math.log(9999)


def _judge_patterns(model: CompiledModel, columns: Sequence[Output], tallies: Sequence[Row]) -> list[Outcome]:
    outcomes = []
    for tally in tallies:
        finds = [f"{_WORDS[entity]} in {count(tally[entity], 'row')}" for entity, _ in LEAK_PATTERNS if tally[entity]]
        if beyond_chance(tally.valid or 0, tally.numbers or 0):
            finds.append(f"{tally.valid:,} of {tally.numbers:,} {_VALID_CARDS}")
        if finds:
            column = columns[tally.position]
            outcomes.append(_failure(PATTERNS, model, column, f"`{column.name}` holds {', '.join(finds)}"))
    return outcomes


def _match(
    model: CompiledModel, columns: Sequence[Output], texts: DataFrame, tallies: Sequence[Row], raw: RawValues
) -> list[Outcome]:
    if raw.values is None:
        return []
    ours = texts.where(_is_candidate(model, columns)).groupBy("position", folded(texts.cell).alias("cell")).sum("rows")
    ours = ours.toDF("position", "cell", "rows")
    unlike_ours = any_of(has for sign, has in _signs(F.col("cell")).items() if not any(t[sign] for t in tallies))
    theirs = raw.values.where(~unlike_ours).withColumn("cell", folded_cell())
    are_few = sum(tally.candidates for tally in tallies) <= _BROADCAST_CELLS
    joined = theirs.join(F.broadcast(ours) if are_few else ours, "cell").distinct()
    found = joined.groupBy("position", "origin").agg(F.sum("rows"), F.count("*")).collect()
    by_column: dict[int, list[str]] = {}
    for position, origin, rows, values in sorted(found):
        finds = by_column.setdefault(position, [])
        finds.append(f"{count(values, 'value')} of {raw.origins[origin]} in {count(rows, 'row')}")
    return [
        _failure(RAW, model, columns[position], f"`{columns[position].name}` holds {', '.join(finds)}")
        for position, finds in by_column.items()
    ]


def _failure(test: str, model: CompiledModel, column: Output, detail: str) -> Outcome:
    origins = ", ".join(sorted({f"{origin.source}.{origin.column}" for origin in column.origins})) or "its source"
    mend = (
        f"correct the class of {origins}, or protect it, as with << scrub('{column.name}') >>"
        if column.unprotected
        else "make its macro or UDF remove these too"
    )
    waive = f"or, if it is harmless, in the model's YAML: {{name: {column.name}, waive: {{test: {test}, reason: ...}}}}"
    look = f"to see the rows: deidsql show -s {model.name} --reveal --reason ..."
    return Outcome(test, FAILED, column.name, detail, (mend, waive, look))
