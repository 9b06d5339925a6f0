"""Writes target/compiled/ and target/manifest.json. Neither holds a key or a row."""

import json
import posixpath
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from deidsql.compiler.edits.written import written_rules
from deidsql.compiler.emit.meaning import code_meaning, digest
from deidsql.compiler.plan import Column, CompiledModel, Plan, Query, SqlTest
from deidsql.errors import Place, StartError
from deidsql.macros.catalog import MACROS
from deidsql.macros.values import Form, Step, Trace
from deidsql.project.models.data_tests import BUILT_IN
from deidsql.project.records import ColumnTest, ModelConfig, Project, Settings, SourceColumn, SourceTable
from deidsql.project.secret_specs import safe_to_keep

VERSION = 4
# The settings of a connection, and the options, that say which rows a source has.
_CHOOSING = (
    *("dbtable", "query", "sessioninitstatement", "topic", "subscribe", "subscribepattern", "assign"),
    *("bootstrap_servers", "kafka.bootstrap.servers", "startingoffsets", "sheet"),
    *("versionasof", "timestampasof", "startingversion", "startingtimestamp"),
)


def write_target(plan: Plan) -> None:
    target = plan.project.root / "target"
    files = {test.place.path: test.query.sql for test in plan.sql_tests}
    files |= {f"{test.place.path}/{test.name}.sql": test.query.sql for test in plan.generic_tests}
    for model in plan.models.values():
        if model.query:
            files[model.model.path] = model.query.sql
        if model.incremental_query:
            files[f"{model.model.path.removesuffix('.sql')}.incremental.sql"] = model.incremental_query.sql
    try:
        shutil.rmtree(target / "compiled", ignore_errors=True)
        target.mkdir(exist_ok=True)
        for name, sql in files.items():
            path = target / "compiled" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(sql + "\n", encoding="utf-8")
        text = json.dumps(manifest(plan), default=str, indent=2)
        (target / "manifest.json").write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise StartError(f"cannot write to {target}: {error.strerror}", "make the folder writable") from None


def manifest(plan: Plan) -> dict[str, Any]:
    """It has all that `diff` compares."""
    project = plan.project
    growing = [name for name, model in plan.models.items() if model.stored and model.config.materialized != "table"]
    written = written_rules(plan) if growing else {}
    queries = {id(test.generic): test for test in plan.generic_tests}

    def asked(tests: Iterable[ColumnTest]) -> list[dict[str, Any]]:
        return [_yaml_test(test, queries.get(id(test)), project) for test in tests]

    return {
        "version": VERSION,
        "project": project.settings.name,
        "settings": _settings(project.settings),
        "sources": {name: _source(table) | {"tests": asked(table.tests)} for name, table in project.sources.items()},
        "models": {
            name: _model(model, plan)
            | {"tests": asked(model.model.tests), "written": written[name] if name in growing else None}
            for name, model in plan.models.items()
        },
        "sql_tests": {test.name: _test(test) for test in plan.sql_tests},
        "generic_tests": {test.name: _test(test) for test in plan.generic_tests},
    }


def _yaml_test(test: ColumnTest, query: SqlTest | None, project: Project) -> dict[str, Any]:
    """Its values, arguments and filter may name people, so only their hashes are kept."""
    config = query.config if query else test.config
    arguments = {name: value for name, value in test.arguments.items() if test.test not in BUILT_IN or name != "values"}
    # A definition may call any of the project's macros, and read any var.
    defines = re.compile(rf"\b(test\s+|test_){re.escape(test.test)}\s*\(").search
    macros = [one.text for one in project.macros] if any(defines(one.text) for one in project.macros) else []
    variables = project.settings.vars if macros or "var(" in repr(arguments) else {}
    return {
        **_plain(test, "config", "arguments"),
        "values": _hashed(test.values),
        "where": digest(config["where"]) if "where" in config else None,
        "warn_only": config.get("severity") == "warn",
        "thresholds": _thresholds(config),
        "asked": digest(sorted(arguments.items()), macros, variables),
        "sql": query and query.meaning.rows,
        "guards": sorted(query.guards) if query else None,
    }


def _thresholds(config: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _plain(config[key]) for key in ("error_if", "warn_if") if key in config}


def _test(test: SqlTest) -> dict[str, Any]:
    return {
        "path": test.place.path,
        "reads": _reads(test.query),
        "sql": test.meaning.rows,
        "guards": sorted(test.guards),
        "warn_only": test.config.get("severity") == "warn",
        "thresholds": _thresholds(test.config),
    }


def _plain(value: Any, *but: str) -> Any:
    """A record as JSON, without the fields `but`."""
    if isinstance(value, Place):
        return str(value)
    if is_dataclass(value):
        return {one.name.rstrip("_"): _plain(getattr(value, one.name)) for one in fields(value) if one.name not in but}
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, tuple | list) else value


def _hashed(texts: Iterable[str]) -> list[str]:
    """For lists that may name people."""
    return sorted(map(digest, texts))


def _settings(settings: Settings) -> dict[str, Any]:
    text = settings.text
    defaults = ModelConfig(k_anonymity=settings.k_anonymity, standard=settings.standard, scope=settings.scope)
    return {
        "key": safe_to_keep({"key": settings.key})["key"],
        "as_of": settings.as_of,
        "defaults": _plain(defaults),
        "text": _plain(text)
        | {name: getattr(text, name).rpartition("/")[2] for name in ("model", "transformer")}  # a folder may move
        | {
            "languages": sorted(text.languages),
            "phone_region": settings.phone_region,
            "recognizers": [_plain(one) | {"words": _hashed(one.words)} for one in text.recognizers],
            "recognizer_classes": {one.name: code_meaning(one.code, one.name) for one in text.recognizer_classes},
        },
    }


def _source(table: SourceTable) -> dict[str, Any]:
    """Without what may hold a password or a person."""
    left_out = ("source", "name", "path", "table", "connection", "options", "exclude", "subset", "columns", "tests")
    places = ("given_path", "schema", "identifier")
    subset, freshness = table.subset, table.freshness
    chosen = subset and (subset.fraction, (subset.where or "").split(), table.name in subset.whole)
    return {
        **_plain(table, *left_out, *places),
        "columns": {column.name: _source_column(column) for column in table.columns},
        "references": [_plain(one) | {"to": f"{table.source}.{one.to}"} for one in table.references],
        "freshness": freshness and _plain(freshness) | {"filter": freshness.filter and digest(freshness.filter)},
        "rows": digest(chosen, sorted(table.exclude)),
        "found_by": {name: digest(value.split()) for name, value in _found_by(table).items() if value},
    }


def _found_by(table: SourceTable) -> dict[str, str | None]:
    """The settings that say where its rows are. Even the hash of a password could be guessed, so logins stay out."""
    given = {name.lower(): value for name, value in {**table.connection, **table.options}.items()}
    is_named = table.format == "jdbc" and not given.keys() & {"dbtable", "query"}
    return {name: given.get(name) for name in _CHOOSING} | {
        "path": table.given_path and posixpath.normpath(table.given_path),
        "table": table.table,
        "url": _without_login(given.get("url", "")),
        "schema": table.schema,
        "identifier": table.identifier or table.name if is_named else None,
    }


def _without_login(url: str) -> str:
    """Its host and its database, which some drivers take as a parameter."""
    address = re.split(r"[?;&:](?=\w+=)", url)[0].rpartition("@")[2].rpartition("//")[2]
    return " ".join([address, *re.findall(r"(?i)\b(?:database|databaseName|db|currentSchema)=([^;&]*)", url)])


def _source_column(column: SourceColumn) -> dict[str, Any]:
    """A hierarchy lists the column's values."""
    hierarchy = digest(sorted(column.hierarchy)) if column.hierarchy else None
    return {**_plain(column, "name", "path", "hierarchy"), "hierarchy": hierarchy}


def _reads(query: Query | None) -> list[str]:
    return [*query.sources, *query.models] if query else []


def _model(model: CompiledModel, plan: Plan) -> dict[str, Any]:
    hashes = model.meaning.columns or [None] * len(model.columns)
    return {
        "path": model.model.path,
        "description": model.model.description,
        "checksum": digest(model.model.sql),
        "published": model.published,
        "config": _plain(model.config),
        "refs": model.refs,
        "sources": model.direct_sources,
        "reads": _reads(model.query),
        "rules": model.rules,
        "conditions": model.meaning.conditions,
        "feed": model.feed,
        "k_counts": _plain(model.subjects),
        "columns": {
            column.name: _column(column) | {"sql": sql, "forms": _forms(column, model, plan) if model.published else []}
            for column, sql in zip(model.columns, hashes, strict=True)
        },
        "waivers": [*_plain(model.waivers), *(_plain(w) | {"values": _hashed(w.values)} for w in model.model.waivers)],
        "raw_uses": [{"clause": clause, "column": column} for clause, column in model.raw_uses],
    }


def _column(column: Column) -> dict[str, Any]:
    origins = [
        {"source": o.source, "column": o.column, "class": o.class_, "macro": o.macro, "path": o.path}
        for o in column.origins
    ]
    return {
        "place": str(column.place),
        "class": column.class_,
        "macro": column.macro,
        "params": safe_to_keep(column.params),
        "keyed": column.keyed,
        "searched": column.protection.searched,
        "quasi_identifier": column.quasi,
        "sensitive": column.sensitive,
        "subject_of": column.subject_of,
        "known": column.known,
        "origins": origins,
    }


def _forms(column: Column, model: CompiledModel, plan: Plan) -> list[dict[str, Any]]:
    """Each way in which a source column comes into it."""
    forms = (
        {
            "column": trace.label,
            "class": trace.class_,
            "role": trace.role.name.lower(),
            "changed": trace.form is not Form.WHOLE,
            "steps": [_step(step, plan.project) for step in trace.steps],
            "pooled": _pooled_by(trace, model, plan),
        }
        for trace in column.traces
    )
    return list({repr(form): form for form in forms}.values())


def _pooled_by(trace: Trace, model: CompiledModel, plan: Plan) -> dict[str, Any] | None:
    """The aggregate model whose groups it is a key or a figure of."""
    passed = [*(plan.models.get(step.partition(".")[0]) for step in trace.path[1:]), model]
    for one in passed if trace.pooled else ():
        if one and one.config.aggregate:
            return {"model": one.name, "k_anonymity": one.config.k_anonymity, "k_counts": one.config.k_counts}
    return None


def _step(step: Step, project: Project) -> dict[str, Any]:
    udf = None if step.macro in MACROS else project.udfs.get(step.macro)
    told = ("macro", "says", "waiver", "keyed", "scrubs", "searched", "entity", "details", "known", "subject")
    return {
        **{name: getattr(step, name) for name in told},
        "place": str(step.place),
        "params": safe_to_keep(step.params),
        "scope": step.scope if step.keyed else None,
        "given_changed": step.given is not Form.WHOLE,
        "code": udf and code_meaning(udf.code, udf.name),
    }
