"""A model's rule version: a hash of what decides its rows, and of nothing else."""

import hashlib
import json
from collections.abc import Mapping, Sequence

from deidsql.compiler.plan import Column, Query
from deidsql.macros.versions.rests_on import rests_on
from deidsql.project.records import Project, SourceColumn


def rule_version(
    project: Project, queries: Sequence[Query], columns: Sequence[Column], upstream: Mapping[str, str]
) -> str:
    """The SQL already holds `as_of` where it is used, and in each UDF's name a hash of its parameters."""
    declared = source_columns(project, columns)
    facts = [
        [query.sql for query in queries],
        [(column.class_, column.data_type, column.format) for column in declared],
        sorted(upstream.items()),
        [fact for query in queries for call in query.udfs for fact in rests_on(call, project)],
        # The vault keeps these fakes, so Faker's version does not count.
        [lookup.fake for query in queries for lookup in query.lookups],
    ]
    subsets = {project.sources[name].subset for query in queries for name in query.sources}
    facts += sorted([one.table, str(one.fraction), str(one.where), *one.whole] for one in subsets if one)
    facts += [[column.class_by, column.quasi] for column in declared if column.class_by or column.quasi]
    facts += [[column.protection.ladder] for column in columns if column.protection.ladder]
    return hashlib.sha256(json.dumps(facts, default=repr).encode()).hexdigest()[:16]


def source_columns(project: Project, columns: Sequence[Column]) -> list[SourceColumn]:
    origins = sorted({(origin.source, origin.column) for column in columns for origin in column.origins})
    return [project.sources[source].column(name) for source, name in origins]
