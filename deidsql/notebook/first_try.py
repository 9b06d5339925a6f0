"""`deidsql.sql`: one query over one DataFrame, checked as a model is, with no project."""

import atexit
import re
import secrets
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, cast

import pandas as pd
from pyspark.sql import DataFrame, SparkSession

from deidsql.compiler.compile import compile_project
from deidsql.compiler.plan import Plan, Query
from deidsql.develop.preview import published_form
from deidsql.engine import session
from deidsql.engine.cluster import check_packages
from deidsql.engine.columns import named
from deidsql.engine.failures import explained
from deidsql.errors import DeidsqlError, Place, StartError
from deidsql.keys.key import KEY_BYTES, Key, parse_key
from deidsql.notebook import frames
from deidsql.notebook.cell import listening
from deidsql.project.nodes import Node
from deidsql.project.records import Model, ModelConfig, Project, Settings, SourceTable
from deidsql.reading.names import printable
from deidsql.recognize.name_patterns import suggest_class
from deidsql.results import Listener
from deidsql.runtime.run import needs_a_key
from deidsql.runtime.summary import waiver_line
from deidsql.runtime.workspace import open_workspace
from deidsql.storage.provenance import rules

_MODEL = "sql"
# Hints that name a project's files, and what a caller of `sql` does instead.
_INSTEAD = {
    r"set `as_of:` in project\.yml": 'pass as_of="2026-01-31"',
    r"add `subject: (.+?)` to that source": r'pass subject="\1"',
    r"set `subject:` on the source": "give deidsql.sql a subject=",
    r"set the source column's `data_type`": 'give its type in `classes`, as in {"class": "date", "data_type": "date"}',
    r"give notebook\.df\.(.+?) `class: (\w+)`": r'put "\1": "\2" in `classes`',
    r"in the YAML of `sql`: .*": "rename it in the DataFrame; a project can waive the check",
    r"a source has only the columns that its YAML lists": "df has only the columns that `classes` lists",
    r"did you mean << source\('notebook', 'df'\) >>\?": "",
    r"tables are read only through << ref\(\) >> and << source\(\) >>": "the only table is `df`",
    r"or set such rows aside: `on_bad_row: quarantine`": "or give the column a `data_type` or `format` in `classes`",
}


def try_sql(
    sql: str,
    df: Any,
    classes: frames.Classes,
    subject: str | None,
    key: str | bytes | None,
    as_of: date | str | None,
    spark: SparkSession | None,
) -> DataFrame:
    if hasattr(type(df), "to_spark"):  # pandas on Spark
        df = df.to_spark()
    in_pandas = isinstance(df, pd.DataFrame)
    if not in_pandas and (not hasattr(type(df), "createTempView") or df.isStreaming):
        raise StartError("`df` must be a Spark or pandas DataFrame, and no stream")
    secret = Key(secrets.token_bytes(KEY_BYTES)) if key is None else parse_key(key, "`key=`")
    source = frames.declare(classes, subject, view=f"deidsql_{uuid.uuid4().hex}")
    names = [str(name) for name in df.columns]
    read = frames.columns_to_read(source, names)
    unread = [name for name in names if name not in read]
    table = frames.from_pandas(df, read) if in_pandas else None
    source = frames.with_types(source, df.schema if table is None else frames.schema_of(table))
    with _reworded(unread):
        plan = _compile(sql, source, as_of)
    with listening() as listener, _reworded(unread):
        with explained():
            if table is not None:
                df = frames.to_spark(spark or session.running() or _lasting_session(plan.project, listener), table)
            result = _rows(plan, df.select(*map(named, read)), str(source.table), secret, listener)
        for note in _notes(plan, unread, has_key=key is not None):
            listener.note(note)
    return result


def _compile(sql: str, source: SourceTable, as_of: date | str | None) -> Plan:
    day = as_of.date() if isinstance(as_of, datetime) else as_of
    # This folder is never made. In it, the runtime finds no vault and no list of erased people.
    nowhere = f"{tempfile.gettempdir()}/{source.table}"
    settings = Settings(_MODEL, f"{nowhere}/warehouse", f"{nowhere}/private")
    if day is not None:
        settings = replace(settings, as_of=Node.of("as_of", day, Place("deidsql.sql")).day())

    def compiled(config: ModelConfig) -> Plan:
        models = {_MODEL: Model(_MODEL, _MODEL, sql, config)}
        sources, bare = {source.id: source}, {frames.NAME: source.id}
        plan = compile_project(Project(Path.cwd(), settings, sources, models, bare_sources=bare))
        # An ephemeral model may hold raw values.
        if _MODEL not in plan.models or plan.models[_MODEL].config.materialized != "table":
            raise DeidsqlError("`materialized` and `enabled` are for a project's models", "take them out of config()")
        return plan

    # No test counts people, so the query need not say who they are, unless it drops small groups.
    plan = compiled(ModelConfig(k_counts="rows"))
    config = plan.models[_MODEL].config
    return compiled(ModelConfig()) if config.suppress_small_groups or config.aggregate else plan


def _lasting_session(project: Project, listener: Listener) -> SparkSession:
    """The result lives in it, so it stops only when the program does."""
    stack = ExitStack()
    atexit.register(stack.close)
    # With no source, it is tuned for few rows.
    return stack.enter_context(session.own_session(replace(project, sources={}), listener.note))


def _rows(plan: Plan, given: DataFrame, view: str, key: Key, listener: Listener) -> DataFrame:
    spark, model = given.sparkSession, plan.models[_MODEL]
    query = cast(Query, model.query)
    # A platform that gives a Connect session may refuse settings and a cache.
    settings = replace(plan.project.settings, governed=not session.is_classic(spark))
    plan = replace(plan, project=replace(plan.project, settings=settings))
    # Tokens are drawn in a pass of their own, and `df.limit(10)` may give other rows each time.
    given = frames.computed(given) if query.lookups else given
    # Spark Connect resolves the user's plan only here, so this must come before our settings apply.
    given.createTempView(view)
    with ExitStack() as stack:
        stack.callback(spark.catalog.dropTempView, view)
        workspace = stack.enter_context(open_workspace(plan, listener, spark, key))
        if query.udfs and not session.is_local(workspace.engine.spark):
            check_packages(spark, plan.project.settings.text, query.udfs)
        rows = published_form(stack.enter_context(workspace.inputs()), model)
        return frames.computed(rows.select(*(named(column.name) for column in model.columns)))


def _notes(plan: Plan, unread: Sequence[str], has_key: bool) -> Iterator[str]:
    model = plan.models[_MODEL]
    if unread:
        yield f"df has columns with no class, which are not read: {', '.join(printable(unread))}"
    if not has_key and needs_a_key(plan, model):
        yield "There is no key=, so a random key was used: the next call gives other codes, and none can be decrypted."
    if model.query and model.query.lookups:
        yield "Tokens and unique fakes are kept in no vault: the next call may give others, and none can be looked up."
    yield from map(waiver_line, rules.waivers(model))
    yield (
        "The SQL passed the leak check, but no test has run on these rows: not k-anonymity, nor a search for raw "
        "values. Before you share them, make the query a project's model and use deidsql.run."
    )


@contextmanager
def _reworded(unread: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except DeidsqlError as error:
        if missing := re.match(r"there is no column `(.+)`", error.message):
            parts = [missing[1].lower(), *missing[1].lower().split(".")[:2]]
            if name := next((name for part in parts for name in unread if name.lower() == part), None):
                guess = suggest_class(name)
                error.message = f"`{name}` has no class, so it is not read"
                caveat = "" if guess else " if it says nothing of a person, or else another class"
                error.hints = (f'add "{name}": "{guess or "public"}" to `classes`{caveat}',)
        error.message, error.hints = _instead(error.message), tuple(filter(None, map(_instead, error.hints)))
        error.args = (error.message,)
        raise


def _instead(text: str) -> str:
    for pattern, words in _INSTEAD.items():
        text = re.sub(pattern, words, text)
    return text
