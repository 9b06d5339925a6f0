"""A model's settings, from `config()` or its YAML."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from deidsql.errors import DeidsqlError, Place, StartError, together
from deidsql.project.nodes import NAME_RULE, Node, Readers, unread
from deidsql.project.records import STANDARDS, ModelConfig

MATERIALIZATIONS = ("table", "ephemeral", "incremental", "streaming")
MODEL_NAME = r"[A-Za-z][A-Za-z0-9_]*"  # it becomes a folder beside `_audit`, and a table in the catalog
_FIELD_NAMES = {"utility": "utility_target", "coarsen": "coarsening"}  # where `ModelConfig` has another name


def with_values(config: ModelConfig, read: Mapping[str, Any]) -> ModelConfig:
    values = {_FIELD_NAMES.get(key, key): value for key, value in read.items() if key != "meta"}
    if "tags" in values:
        values["tags"] = tuple(dict.fromkeys(config.tags + values["tags"]))
    # Most cities are small, so statistics lose many more groups than a table of people should lose rows.
    usual = {False: ModelConfig.max_suppressed, True: 1.0}
    if "aggregate" in values and config.max_suppressed == usual[config.aggregate]:
        values.setdefault("max_suppressed", usual[values["aggregate"]])
    return replace(config, **values)


def config_call(readers: Readers, values: Mapping[str, Any], place: Place) -> dict[str, Any]:
    """The arguments of a `config()`."""
    try:
        return Node.of("config", values, place).fields(readers)
    except StartError as error:
        parts = error.parts or [error]
        raise together([DeidsqlError(one.message, *one.hints, place=place) for one in parts]) from None


def _properties(node: Node) -> dict[str, str]:
    properties = node.text_map()
    if any(name.lower().startswith("deidsql.") for name in properties):
        raise node.error("table properties named `deidsql.*` are set by deidsql", "choose another name")
    return properties


CONFIG: Readers = {
    "materialized": lambda node: node.choice(MATERIALIZATIONS),
    "enabled": Node.boolean,
    "alias": lambda node: node.matching(MODEL_NAME, NAME_RULE),
    "meta": unread,
    "tags": Node.texts,
    "k_anonymity": lambda node: node.integer(1),
    "k_counts": lambda node: node.choice(("subjects", "rows")),
    "l_diversity": lambda node: node.integer(1),
    "t_closeness": Node.share,
    "coarsen": lambda node: node.choice(("local", "uniform")),
    "suppress_small_groups": Node.boolean,
    "max_suppressed": Node.share,
    "aggregate": Node.boolean,
    "standard": lambda node: node.choice(STANDARDS),
    "scope": Node.text,
    "partition_by": Node.texts,
    "tblproperties": _properties,
    "unique_key": Node.texts,
    "watermark": Node.text,
    "lookback": lambda node: node.integer() if node.text().isdecimal() else node.duration(),
    "max_lateness": Node.duration,
    "publish": Node.boolean,
    "utility": lambda node: node.fields({"target": Node.text}, ["target"])["target"],
}
