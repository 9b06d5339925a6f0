"""A source's `freshness:` and `loaded_at_field:`, which a table takes from its source unless it has its own."""

from datetime import timedelta
from typing import Any

from deidsql.project.nodes import Node, Readers
from deidsql.project.records import FreshnessRule


def _age(node: Node) -> timedelta | None:
    if node.is_null:
        return None
    readers: Readers = {"count": Node.integer, "period": lambda period: period.choice(("minute", "hour", "day"))}
    fields = node.fields(readers, readers)
    if fields["count"] > 1_000_000:
        raise node.error("`count` must be at most 1,000,000")
    return timedelta(**{f"{fields['period']}s": fields["count"]})


def _limits(node: Node) -> dict[str, Any]:
    if node.is_null:
        return {"warn_after": None, "error_after": None}
    return node.fields({"warn_after": _age, "error_after": _age, "filter": Node.text})


_READERS: Readers = {"freshness": _limits, "loaded_at_field": Node.text}
# Later versions of dbt have them under `config:`.
FRESHNESS: Readers = {**_READERS, "config": lambda node: node.fields(_READERS)}


def freshness_of(source: Node, table: Node) -> FreshnessRule | None:
    found: dict[str, Any] = {}
    for node in (source, table):
        fields = {key: FRESHNESS[key](entry) for key, entry in node.mapping().items() if key in FRESHNESS}
        fields |= fields.pop("config", {})
        found |= fields.pop("freshness", {}) | fields
    rule = FreshnessRule(**found)
    return None if rule.warn_after is None and rule.error_after is None else rule
