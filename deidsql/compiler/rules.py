"""A model's rule version: a hash of what decides its rows, and of nothing else."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version

from deidsql.compiler.plan import Column, Query
from deidsql.project.records import Project
from deidsql.text.entities import DETECTOR_VERSION

_UNSCOPED = ("hmac", "project")


def rule_version(
    project: Project, queries: Sequence[Query], columns: Sequence[Column], upstream: Mapping[str, str]
) -> str:
    """The SQL already holds `as_of` where it is used, and in each UDF's name a hash of its parameters."""
    origins = sorted({(origin.source, origin.column) for column in columns for origin in column.origins})
    declared = [project.sources[source].column(name) for source, name in origins]
    facts = [
        [query.sql for query in queries],
        [(column.class_, column.data_type, column.format) for column in declared],
        sorted(upstream.items()),
        [fact for query in queries for fact in _uses(project, query)],
    ]
    return hashlib.sha256(json.dumps(facts, default=repr).encode()).hexdigest()[:16]


def _uses(project: Project, query: Query) -> Iterable[object]:
    settings = project.settings
    for call in query.udfs:
        classes = [call.params.get("class"), *call.params.get("classes", ())]
        if call.kind == "scrub":
            yield DETECTOR_VERSION, settings.text.model.rpartition("/")[2], settings.text.language
            yield settings.text.recognizers
        if call.kind == "scrub" or "phone" in classes:
            yield settings.phone_region
        if call.kind == "fake":
            yield _faker()
        if call.kind == "project":
            yield project.udfs[call.params["udf"]].code
        plain_scrub = call.kind == "scrub" and "pseudonym" not in str(call.params["replacement"])
        if call.kind not in _UNSCOPED and not plain_scrub and not call.params.get("key"):
            yield settings.scope
    for lookup in query.lookups:
        yield lookup.fake  # what the vault holds stays, whatever Faker's version


@cache
def _faker() -> str:
    return version("faker")
