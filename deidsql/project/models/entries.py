"""The `models:` of a YAML file: descriptions, config, tests and waivers."""

from collections.abc import Mapping
from dataclasses import replace

from deidsql.errors import Place, did_you_mean
from deidsql.project.models.config import CONFIG, with_values
from deidsql.project.models.data_tests import TEST_LISTS, tests_of
from deidsql.project.nodes import Node, Readers, unread
from deidsql.project.records import Model, Waiver

WAIVABLE = ("no_raw_values", "no_pii_patterns", "true_to_class", "k_anonymity")


def named_model(node: Node, models: Mapping[str, Model]) -> Model:
    if node.text() not in models:
        raise node.error(f"there is no model `{node.text()}`", did_you_mean(node.text(), models))
    return models[node.text()]


def describe_model(node: Node, models: Mapping[str, Model]) -> Model:
    """The model that `node` names, with what the YAML says of it."""
    readers: Readers = {
        "name": lambda name: named_model(name, models),
        "description": Node.text,
        "owner": Node.text,
        "meta": unread,
        "config": lambda config: config.fields(CONFIG),
        "columns": lambda columns: columns.each(_column),
        **TEST_LISTS,
    }
    fields = node.fields(readers, ["name"])
    model: Model = fields["name"]
    columns = fields.get("columns", ())
    return replace(
        model,
        config=with_values(model.config, fields.get("config", {})),
        description=fields.get("description", ""),
        owner=fields.get("owner"),
        described={name: place for name, place, _ in columns},
        tests=tests_of(node),
        waivers=tuple(waiver for _, _, waivers in columns for waiver in waivers),
    )


def _column(node: Node) -> tuple[str, Place, list[Waiver]]:
    readers: Readers = {
        "name": Node.text,
        **dict.fromkeys(("description", "meta", "tags", "data_type"), unread),
        "waive": lambda waive: [_waiver(waive)] if waive.is_mapping else waive.each(_waiver),
        **TEST_LISTS,
    }
    fields = node.fields(readers, ["name"])
    return fields["name"], node.place, [replace(waiver, column=fields["name"]) for waiver in fields.get("waive", ())]


def _waiver(node: Node) -> Waiver:
    readers: Readers = {"test": lambda test: test.choice(WAIVABLE), "reason": Node.text, "values": Node.texts}
    fields = node.fields(readers, ["test", "reason"])
    if not fields["reason"].strip():
        raise node.error("a waiver needs a reason", "say why this is safe")
    if "values" in fields and (not fields["values"] or fields["test"] in ("k_anonymity", "true_to_class")):
        raise node.error("`values` lists what a leak test may find", "to waive the column, leave it out")
    return Waiver(fields["test"], "", fields["reason"], node.place, fields.get("values", ()))
