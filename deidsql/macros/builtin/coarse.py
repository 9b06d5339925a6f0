"""Macros that keep the coarse part of a value."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from deidsql.errors import DeidsqlError
from deidsql.macros import parameters as check
from deidsql.macros.ladders import OLDEST
from deidsql.macros.macro import Site, macro
from deidsql.macros.protection import Leaves, Protection
from deidsql.macros.results import digest_params, keep, require
from deidsql.macros.sql import DATES, INTEGERS, NUMBERS, literal
from deidsql.macros.subjects import own_subject, spelled, subject_for
from deidsql.macros.values import Value
from deidsql.project.classes import STORED_AS_IS

_MEASURES = STORED_AS_IS | {"location"}
# Three-digit ZIP areas of 20,000 people or fewer in the 2020 census.
THIN_ZIPS = "036 059 102 202 203 204 205 369 556 692 753 772 821 823 878 879 884 893".split()  # noqa: SIM905
_OPEN_ENDED = 120  # a last bucket that reaches this age holds everyone
FIVE_DIGITS = r"^[0-9]{5}\z"
ZIP = r"\d{5}(?:[ -]?\d{4})?"
POSTAL_CODE = (
    rf"{ZIP}|\d{{4,8}}|\d{{2,5}}[ -]\d{{2,4}}|\d{{4}} ?[A-Za-z]{{2}}"
    r"|(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]\d[\dW] ?[A-Z\d]{4})"
)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"(?i)^\h*(?:::ffff:)?((?:{_OCTET}\.){{3}}){_OCTET}\h*$"
_GROUPS = r"[0-9a-f]{1,4}(?::[0-9a-f]{1,4})"
_IPV6 = rf"^(?:{_GROUPS}{{7}}|(?!(?:.*?[0-9a-f]++){{8}})(?:{_GROUPS}{{0,6}})?::(?:{_GROUPS}{{0,6}})?)$"
_EMAIL = r"^\h*+[^@\s]++@((?:[\p{L}\p{N}-]{1,63}+\.){1,8}[\p{L}\p{N}-]{2,24}+)\h*+$"


def _extract(text: str, pattern: str) -> str:
    return f"nullif(regexp_extract({text}, {literal(pattern)}, 1), '')"


def _edges(value: Any) -> list[float]:
    edges = list(value) if isinstance(value, list | tuple | range) else []
    if not 2 <= len(edges) <= 1000 or not all(map(check.is_number, edges)) or any(a >= b for a, b in pairwise(edges)):
        raise ValueError("a list of 2 to 1,000 rising numbers, such as [0, 18, 65, 120]")
    return edges


def _in_ranges(given: Any) -> Protection:
    *inner, last = given.bins
    one_oldest_group = inner[-1] <= OLDEST and not OLDEST <= last < _OPEN_ENDED
    ages = ["age"] * one_oldest_group
    return Protection(
        "Put into ranges", Leaves.PART, null_for="outside its `bins`", safe_harbor=ages, tells=frozenset(given.bins)
    )


@macro(_in_ranges, "SQL", _MEASURES, bins=_edges)
def generalize(site: Site, c: Value, bins: Sequence[float], labels: Sequence[str] | None = None) -> Value:
    """The bucket that a number falls in. `bins=[0, 18, 65]` gives `[0, 18)` and `[18, 65]`, or the two `labels`; a
    number outside them gives NULL.
    """
    require(site, c, NUMBERS, "a number")
    closings = [")"] * (len(bins) - 2) + ["]"]
    if labels is None:
        labels = [f"[{low}, {high}{closing}" for (low, high), closing in zip(pairwise(bins), closings, strict=True)]
    if len(labels) != len(closings):
        raise DeidsqlError(f"{len(bins)} edges make {len(closings)} buckets, but there are {len(labels)} labels")
    cases = " ".join(
        f"WHEN {c.sql} {'<' if closing == ')' else '<='} {literal(high)} THEN {literal(label)}"
        for high, closing, label in zip(bins[1:], closings, labels, strict=True)
    )
    return keep(site, c, f"CASE WHEN {c.sql} < {literal(bins[0])} THEN NULL {cases} END", "string")


@macro(
    lambda given: Protection(
        f"Only the first {given.length} characters kept",
        Leaves.PART,
        null_for="no postal code, or no longer than the prefix",
        safe_harbor=["postal_code"] * (given.length <= 3),
        adapts_to_standard=given.length == 3,
        tells=frozenset(range(given.length)),
    ),
    "SQL",
    ["postal_code"],
    length=check.integer(1, 4),
)
def postal_prefix(site: Site, c: Value, length: int = 3) -> Value:
    """The first `length` characters (1 to 4) of a postal code, in upper case, and none past its space or dash. NULL
    for what is no postal code, or has no more characters than that.

    Under Safe Harbor it takes ZIP codes alone, and gives `000` for a thinly peopled area.
    """
    require(site, c, ("string",), "a string, which keeps leading zeros")
    shape = ZIP if site.step.under_standard else POSTAL_CODE
    prefix = _extract(c.text, rf"^\h*+(?=(?:{shape})\h*$)(?=.{{{length}}}.*\w)(\w{{1,{length}}})")
    sql = f"upper({prefix})"
    if site.step.under_standard:
        sql = f"IF({prefix} IN ({', '.join(map(literal, THIN_ZIPS))}), '000', {prefix})"
    else:  # the most common shape needs less work
        sql = f"IF({c.text} RLIKE {literal(FIVE_DIGITS)}, left({c.text}, {length}), {sql})"
    return keep(site, c, sql, "string")


@macro(lambda _: Protection("Only the network kept", Leaves.PART, quasi=True, null_for="no IP address"), "SQL", ["ip"])
def ip_prefix(site: Site, c: Value) -> Value:
    """The network of an address: `203.0.113.0/24` for IPv4, `2001:db8:85a3::/48` for IPv6. NULL for anything else."""
    require(site, c, ("string",), "a string")
    address = f"lower(trim({c.text}))"
    groups = f"substring_index(concat(nullif(substring_index({address}, '::', 1), ''), ':0:0'), ':', 3)"
    shortest = f"regexp_replace(coalesce({groups}, '0:0:0'), '(?<![0-9a-f])0+(?=[0-9a-f])', '')"
    six = f"IF(length({address}) < 40 AND {address} RLIKE {literal(_IPV6)}, concat({shortest}, '::/48'), NULL)"
    return keep(site, c, f"coalesce(concat({_extract(c.text, _IPV4)}, '0/24'), {six})", "string")


@macro(
    lambda _: Protection("Only the domain kept", Leaves.PART, quasi=True, null_for="not one email address"),
    "SQL",
    ["email"],
)
def email_domain(site: Site, c: Value) -> Value:
    """What follows the `@`, in lower case. NULL for what is not one email address."""
    require(site, c, ("string",), "a string")
    return keep(site, c, f"lower({_extract(c.text, _EMAIL)})", "string")


@macro(
    lambda given: Protection(
        "Rare values merged", Leaves.PART, passes_values=True, blur=(given.min_count, -(given.top or math.inf))
    ),
    "join",
    _MEASURES,
    min_count=check.integer(1, 10**9),
    top=check.integer(1, 10**6),
)
def suppress_rare(
    site: Site, c: Value, min_count: int = 20, top: int | None = None, subject: Value | None = None
) -> Value:
    """The value as a STRING, or `other` where fewer than `min_count` subjects have it. With `top`, only that many of
    the most common values stay. It counts among the rows that pass the SELECT's WHERE, and counts rows where the
    source has no subject.
    """
    require(site, c, ("string", "boolean", *NUMBERS, *DATES), "a single value")
    subject = subject or own_subject(site, c, raw=False)
    if subject is None and any(trace.has_subject for trace in c.own):
        subject = subject_for(site, c, None)
    size = f"count(DISTINCT {spelled(subject)})" if subject else "count(*)"
    sql = f"CASE WHEN {site.among(c, size, min_count, top)} THEN {c.text} WHEN {c.sql} IS NOT NULL THEN 'other' END"
    return keep(site, c, sql, "string")


@macro(
    lambda given: Protection(
        f"Blurred by random noise of scale {given.scale}", Leaves.PART, keyed=True, blur=(given.scale,)
    ),
    "UDF and SQL",
    _MEASURES,
    scale=check.positive(),
)
def noise(site: Site, c: Value, scale: float, subject: Value | None = None) -> Value:
    """The number plus a random-looking amount (Laplace noise of that `scale`), in the column's type. Where the sum
    would not fit the type, the amount is subtracted instead.

    The key, the subject, the column, the scale and the value decide the amount. So a row that repeats gets the same
    noise each time, and a reader cannot average it away.
    """
    require(site, c, NUMBERS, "a number")
    subject = subject_for(site, c, subject)
    # The same noise at two scales would give the value away.
    column = f"{'+'.join(sorted({trace.label.lower() for trace in c.own}))}*{float(scale)}"
    unit = site.udf("noise", {**digest_params(site, subject), "column": column}, site.key_text(subject), c.text)
    amount, type_ = f"{literal(scale)} * {unit}", c.type if c.kind in NUMBERS else "double"
    if c.kind in INTEGERS:
        amount = f"CAST(round({amount}) AS decimal(38,0))"  # exact, where a double would round a BIGINT
    sql = f"coalesce(try_cast({c.sql} + {amount} AS {type_}), CAST({c.sql} - {amount} AS {type_}))"
    return keep(site, c, sql, type_)
