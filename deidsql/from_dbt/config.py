"""Which of dbt's config is kept, at each of its levels."""

import re
from collections.abc import Mapping
from typing import Any

from deidsql.errors import Place, StartError
from deidsql.from_dbt.jinja import Expression, convert
from deidsql.from_dbt.original import CHANGED, LEFT_OUT, Original
from deidsql.project.models.config import CONFIG, MATERIALIZATIONS
from deidsql.project.models.data_tests import TEST_CONFIG
from deidsql.project.nodes import Node, Readers

VIEW = "view"
# The config that means the same here. A shared name is not enough: `lookback` means something else.
_SAME = ("enabled", "alias", "tags", "unique_key", "partition_by", "tblproperties", "materialized", "meta")


def model_config(dbt: Original, given: Mapping[str, Any], place: Place) -> dict[str, Any]:
    """`materialized` may still be VIEW, as what becomes of a view depends on its columns."""
    given = dict(given)
    kind = given.pop("materialized", None)
    if given.get("incremental_strategy") in ("merge", "append") and given.pop("incremental_strategy") == "append":
        given.pop("unique_key", None)  # dbt ignores it then
    kept = _kept(dbt, given, {name: CONFIG[name] for name in _SAME}, place)
    if kind is None or kind in (VIEW, *MATERIALIZATIONS):
        return ({"materialized": kind} if kind else {}) | kept
    dbt.note(CHANGED, "a materialization that is computed, or that deidsql lacks, is `table` now", place)
    return {"materialized": "table"} | kept


def config_of_test(dbt: Original, given: Mapping[str, Any], place: Place) -> dict[str, Any]:
    return _kept(dbt, given, TEST_CONFIG, place)


def plain(dbt: Original, node: Node) -> Any:
    """Its value, with our delimiters in each text."""
    if node.is_mapping:
        return plain_entries(dbt, node)
    if isinstance(node.content, list):
        return [plain(dbt, item) for item in node.items()]
    return convert(value, dbt, node.place) if isinstance(value := node.plain(), str) else value


def plain_entries(dbt: Original, node: Node | None) -> dict[str, Any]:
    """Of a mapping, which may be empty or missing."""
    return {key: plain(dbt, entry) for key, entry in node.mapping().items()} if node else {}


def _kept(dbt: Original, given: Mapping[str, Any], readers: Readers, place: Place) -> dict[str, Any]:
    kept = {}
    for key, value in given.items():
        try:
            read = readers[key]
            if not isinstance(value, Expression) and not re.search("<<.*>>", str(value)):
                read(Node.of(key, value, place))
            kept[key] = value
        except (KeyError, StartError):
            dbt.note(LEFT_OUT, f"{'this form of ' * (key in readers)}the config `{key}`", place)
    return kept
