"""project.yml, under one target."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from deidsql.errors import DeidsqlError, StartError, did_you_mean, each, gathering, together
from deidsql.project.files import parse_yaml, read_text, templated_lines
from deidsql.project.models.config import CONFIG
from deidsql.project.models.folders import read_folders
from deidsql.project.nodes import Node, Readers, unread
from deidsql.project.records import STANDARDS, Recognizer, Settings, TextSettings
from deidsql.project.secret_specs import secret_spec

FILE = "project.yml"
CATALOG = "catalog:"
_SCHEMA = r"[\w-]+(\.[\w-]+)?"


def read_settings(
    root: Path, target: str | None, variables: Mapping[str, Any], errors: list[DeidsqlError]
) -> tuple[Settings, set[str]]:
    """A setting that cannot be read keeps its default. Its name is in the set, and its error is added to `errors`.

    Raises if the target or the vars cannot be read, since any other setting may depend on them.
    """
    readers = target_readers(root)
    known_vars = dict(variables)
    as_target = Settings("").as_target
    text = read_text(root, root / FILE)
    file = parse_yaml(text, FILE, known_vars, as_target)
    base = file.mapping()
    layers, targets, fatal = [base], {}, list[DeidsqlError]()
    with gathering(fatal, FILE):
        target = base["target"].text() if target is None and "target" in base else target
        as_target["name"] = target or as_target["name"]
        targets = base["targets"].mapping() if "targets" in base else {}
        if target is not None and target not in targets:
            raise StartError(f"there is no target `{target}`", did_you_mean(target, targets))
        layers += [targets[target].mapping()] if target is not None else []
        # Scalars render late, so the other settings see these.
        for layer in (layer for layer in layers if "vars" in layer):
            values = each(lambda pair: (pair[0], pair[1].plain()), layer["vars"].mapping().items())
            known_vars |= dict(values) | dict(variables)
    entries = {key: _overlay(base.get(key), node) for layer in layers for key, node in layer.items()}
    project = base["name"].text() if "name" in base else ""
    with_models = [layer for layer in layers if "models" in layer]
    own: Readers = {
        "target": unread,
        # Of a target that is not chosen only the names are checked, as its environment variables may not be set.
        "targets": lambda _: each(lambda node: node.mapping(readers), targets.values()),
        "models": lambda _: each(lambda layer: read_folders(layer["models"], root, project), with_models),
    }
    fields, faults = replace(file, content=entries).readable_fields({**readers, **own}, [] if fatal else ["name"])
    if fatal:
        # A template may fail only because the target or a var is missing, so its line is not judged.
        raise together([*fatal, *(one for one in faults if one.place not in templated_lines(text, FILE))])
    errors += faults
    folders = tuple(folder for layer in fields.get("models", ()) for folder in layer)
    given: dict[str, Any] = {"name": ""} | {key: value for key, value in fields.items() if key not in (*own, "vars")}
    settings = Settings(**given, vars=known_vars, target=target, folders=folders)
    if not faults:
        with gathering(errors, FILE):
            settings = _located(settings, root)
    return settings, {name for key in entries.keys() - fields for name in _meant(key, entries[key], [*readers, *own])}


def _meant(key: str, node: Node, known: Collection[str]) -> list[str]:
    """The setting that a faulty entry stands for: that of a similar name, or else a misplaced part of `models`."""
    misplaced = node.is_mapping or key.lstrip("+") in CONFIG
    return get_close_matches(key, known, n=1) or (["models"] if misplaced else [])


def is_uri(location: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]+:/", location) is not None


def locate(root: Path, location: str) -> str:
    """A URI as it is, and a path made absolute."""
    if is_uri(location):
        return location.rstrip("/")
    return os.path.normpath(root / os.path.expanduser(location))


def _overlay(base: Node | None, node: Node) -> Node:
    if base is not None and base.is_mapping and node.is_mapping:
        return replace(node, content=base.mapping() | node.mapping())
    return node


def _located(settings: Settings, root: Path) -> Settings:
    """With `warehouse` and `private` made absolute, and checked to be apart."""
    if settings.master.startswith("sc://"):
        settings = replace(settings, remote=settings.master)
    if settings.warehouse.startswith(CATALOG) or settings.private.startswith(CATALOG):
        _check_schemas(settings)
        return replace(settings, governed=True)
    warehouse, private = locate(root, settings.warehouse), locate(root, settings.private)
    if any(f"{inner}/".startswith(f"{warehouse}/") for inner in (private, root)):
        raise StartError(
            "`warehouse` must not hold `private` or the project: its readers would see what is not theirs",
            "give the warehouse a folder of its own",
        )
    return replace(settings, warehouse=warehouse, private=private)


def _check_schemas(settings: Settings) -> None:
    for name, example in (("warehouse", "curated"), ("private", "locked")):
        if not getattr(settings, name).startswith(CATALOG):
            raise StartError(
                "`warehouse` and `private` are both in a catalog, or neither", f"set `{name}: {CATALOG}main.{example}`"
            )
    one, other = (place.removeprefix(CATALOG).lower().split(".") for place in (settings.warehouse, settings.private))
    # A schema with no catalog before it may be in the other's.
    if all(left == right for left, right in zip(reversed(one), reversed(other), strict=False)):
        raise StartError(
            "`warehouse` and `private` are one schema: its readers would see what is not theirs", "give each its own"
        )
    if settings.schema:
        raise StartError(f"the tables are named by `warehouse: {settings.warehouse}` already", "take out `schema`")


def target_readers(root: Path) -> Readers:
    """What project.yml may set, for all targets or under one."""
    return {
        "name": Node.text,
        "vars": lambda node: node.mapping(),
        "models": unread,
        "warehouse": _location,
        "private": _location,
        "schema": lambda node: node.matching(_SCHEMA, "a schema's name, or catalog.schema"),
        "key": _key_spec,
        "previous_keys": lambda node: node.each(_key_spec),
        "scope": Node.text,
        "k_anonymity": lambda node: node.integer(1),
        "standard": lambda node: node.choice(STANDARDS),
        "as_of": Node.day,
        "phone_region": _region,
        "text": lambda node: _text(node, root),
        "master": Node.text,
        "remote": Node.text,
        "spark_conf": Node.text_map,
        "threads": lambda node: node.integer(1),
    }


def _location(node: Node) -> str:
    if node.text().startswith(CATALOG) and not re.fullmatch(CATALOG + _SCHEMA, node.text()):
        raise node.must_be(f"{CATALOG}SCHEMA or {CATALOG}CATALOG.SCHEMA")
    if not node.text().strip() or re.search(r"[`*?\[\]{}]", node.text()):
        raise node.must_be("a folder or URI, without ` * ? [ ] { }")
    return node.text()


def _key_spec(node: Node) -> str:
    try:
        return secret_spec(node.text())
    except ValueError as error:
        raise node.must_be(str(error)) from None


def _region(node: Node) -> str:
    region = node.text().upper()
    from phonenumbers import SUPPORTED_REGIONS  # slow to import, so only once there is a value to check

    if region not in SUPPORTED_REGIONS:
        raise node.must_be("a country's two-letter ISO code, such as US or GB")
    return region


def _text(node: Node, root: Path) -> TextSettings:
    def name_or_folder(name: str, like_a_path: str) -> str:
        return locate(root, name) if re.search(like_a_path, name) or (root / name).is_dir() else name

    readers: Readers = {
        "model": lambda entry: name_or_folder(entry.text(), "/"),
        "transformer": lambda entry: name_or_folder(entry.text(), "^[./~]"),  # a name on Hugging Face has a slash too
        "transformer_labels": lambda entry: tuple(entry.text_map().items()),
        "language": Node.text,
        "languages": Node.texts,
        "recognizers": lambda entry: entry.each(_recognizer),
    }
    fields, entries = node.fields(readers), node.mapping()
    if "languages" in fields and not fields["languages"]:
        raise entries["languages"].must_be("a list of at least one language, such as [en, de]")
    listed = fields.get("languages", ("en",))
    language = fields.setdefault("language", "en" if "en" in listed or "model" in fields else listed[0])
    packs = [pack.parent.name for pack in Path(__file__).parents[1].glob("text/languages/*/pack.yml")]
    for key, code in (("language", language), *(("languages", code) for code in listed)):
        if code not in packs and not (code == language and "model" in fields):
            raise entries.get(key, node).error(
                f"there is no language pack `{code}`",
                f"choose from {', '.join(sorted(packs))}",
                f"or name its spaCy pipeline: `text: {{model: NAME, language: {code}}}`",
            )
    if language != "en":
        fields.setdefault("model", "")
    return TextSettings(**fields)


def _recognizer(node: Node) -> Recognizer:
    lists = dict.fromkeys(("pattern", "patterns", "context", "words", "deny_list"), Node.texts)
    given: dict[str, Any] = dict.fromkeys(lists, ()) | node.fields({"entity": Node.identifier, **lists}, ["entity"])
    patterns, words = given["pattern"] + given["patterns"], given["words"] + given["deny_list"]
    found = Recognizer(given["entity"].upper(), patterns, given["context"], words)
    if not found.patterns and not found.words:
        raise node.error(f"the recognizer {found.entity} would find nothing", "give it a `pattern` or `words`")
    import regex  # slow to import, and most projects have no recognizer

    for pattern in found.patterns:
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise node.error(f"the pattern of {found.entity} is not a regular expression: {error}") from None
    return found
