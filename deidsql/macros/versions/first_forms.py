"""The SQL that macros generated in the first release, where it differs from today's.

It lets a run tell an upgrade of deidsql from an edit of a model. If you change a macro's SQL, add its old SQL here.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import wraps
from itertools import chain, product
from typing import Any

from deidsql.macros.builtin.dates import shift_days
from deidsql.macros.catalog import edition
from deidsql.macros.ladders import OLDEST
from deidsql.macros.macro import Macro, Site
from deidsql.macros.subjects import subject_for
from deidsql.macros.values import Value
from deidsql.project.records import Project
from deidsql.udfs.call import BYTES, UdfCall

FIRST_EDITIONS = dict.fromkeys(("scrub", "shift_date", "time_between", "generalize_date"), "1")
AS_READ = ("hash", "mask", "encrypt_format", "reveal", None)  # these stored a DECIMAL's text as it was read
BY_SUBJECT = ("shift_date", "noise", "scrub")  # these were keyed by the text of the subject
# Parameters that macros have gained since, each with the value that stands for how the macro was.
_LATER_PARAMETERS = {
    ("scrub", "other_languages"): "replace",
    ("pseudonymize", "below"): None,
    ("age_band", "bins"): None,
}


def without_later_defaults(macro: str | None, params: Mapping[str, Any]) -> dict[str, Any]:
    """Drops parameters that are newer than the first release and unused, so that no column's fingerprint changes."""
    return {name: value for name, value in params.items() if _LATER_PARAMETERS.get((str(macro), name), ...) != value}


def _generalize_date(site: Site, c: Value, unit: str) -> str:
    sql = f"trunc({c.sql}, '{unit}')" if c.type == "date" else f"CAST(date_trunc('{unit}', {c.sql}) AS {c.type})"
    if site.step.under_standard and site.settings.as_of and any(trace.class_ == "birth_date" for trace in c.traces):
        earliest = f"CAST(DATE '{site.settings.as_of.year - OLDEST}-01-01' AS {c.type})"
        return f"IF({c.sql} < {earliest}, {earliest}, {sql})"
    return sql


def _shift_date(site: Site, c: Value, subject: Value | None, max_days: int) -> str:
    days = shift_days(site, subject_for(site, c, subject), max_days)
    return f"date_add({c.sql}, {days})" if c.type == "date" else f"timestampadd(DAY, {days}, {c.sql})"


def _time_between(site: Site, a: Value, b: Value, unit: str) -> str:
    return f"datediff({b.sql}, {a.sql})" if unit == "day" else f"timestampdiff({unit}, {a.sql}, {b.sql})"


_FIRST_FORMS: dict[str, Callable[..., str]] = {
    "generalize_date": _generalize_date,
    "shift_date": _shift_date,
    "time_between": _time_between,
}


class _FirstSite:
    """The first release gave a keyed UDF all of a DECIMAL's places, and did not tell `scrub` of Safe Harbor."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def __getattr__(self, name: str) -> Any:
        return getattr(self._site, name)

    def key_text(self, value: Value) -> str:
        return value.text

    def udf(self, kind: str, params: Mapping[str, Any], *arguments: str, once: bool = False) -> str:
        first = {name: value for name, value in params.items() if name != "safe_harbor"}
        return self._site.udf(kind, first, *map(_bytes_as_text, arguments), once=once)


def _bytes_as_text(sql: str) -> str:
    """The first release sent `scrub` a known binary value as a string, and not in hex."""
    in_hex = re.fullmatch(rf"concat\('{BYTES}', hex\((.*)\)\)", sql)
    return in_hex[1].replace("octet_length", "length") if in_hex else sql


def as_first_released(macro: Macro) -> Macro:
    @wraps(macro.build)
    def build(site: Site, *args: Any, **kwargs: Any) -> Value:
        args = (_FirstSite(site), *args)
        value, form = macro.build(*args, **kwargs), _FIRST_FORMS.get(macro.name)
        return replace(value, sql=form(*args, **kwargs)) if form else value

    return replace(macro, build=build)


def first_releases() -> Iterator[tuple[str, dict[str, str]]]:
    """Each Faker version that the first release may have used, with the editions. It stored only a hash of it."""
    versions = (".".join(map(str, parts)) for parts in product(range(40, 43), range(120), range(5)))
    return ((faker, FIRST_EDITIONS | {"fake": faker}) for faker in chain([edition("fake")], versions))


def first_rested_on(calls: Iterable[UdfCall], project: Project, faker: str) -> Iterable[Any]:
    settings, text = project.settings, project.settings.text
    for call in calls:
        if call.kind == "scrub":
            yield FIRST_EDITIONS["scrub"], text.model.rpartition("/")[2], text.language
            yield [
                f"Recognizer(entity={r.entity!r}, patterns={r.patterns!r}, context={r.context!r}, words={r.words!r})"
                for r in text.recognizers
            ]
        if call.kind == "scrub" or "phone" in [call.params.get("class"), *call.params.get("classes", ())]:
            yield settings.phone_region
        if call.kind == "fake":
            yield faker
        if call.kind == "project":
            yield project.udfs[call.params["udf"]].code
        plain_scrub = call.kind == "scrub" and "pseudonym" not in str(call.params["replacement"])
        if call.kind not in ("hmac", "project") and not plain_scrub and not call.params.get("key"):
            yield settings.scope
