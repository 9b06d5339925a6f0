"""What a project's files say, as frozen records."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from deidsql.errors import Place

# The step of a nested field's path that goes into an array's elements.
EACH = "[]"
# The entity of an id that names none. Writing it says that the id is meant to join the others in that space.
DEFAULT_ENTITY = "default"
SEEDS = "seeds"  # their folder, and the source that they are tables of
STANDARDS = ("safe_harbor",)
POSTGRESQL, MYSQL = "postgresql", "mysql"  # MariaDB has MySQL's dialect


@dataclass(frozen=True)
class Recognizer:
    """A user's own kind of identifier in free text."""

    entity: str
    patterns: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class RecognizerClass:
    """A Presidio recognizer of udfs/, read without running the file."""

    name: str
    place: Place
    code: str
    entities: tuple[str, ...]  # every string of its file that is spelled like a type


@dataclass(frozen=True)
class TextSettings:
    model: str = "en_core_web_lg"  # for `language`: a package's name, a folder's absolute path, or "" for its pack's
    language: str = "en"  # also that of a text which shows none
    recognizers: tuple[Recognizer, ...] = ()
    languages: tuple[str, ...] = ()  # none stands for all that have a pack
    recognizer_classes: tuple[RecognizerClass, ...] = ()
    transformer: str = ""  # a name on Hugging Face, or a folder's absolute path
    transformer_labels: tuple[tuple[str, str], ...] = ()  # each with its type, or with "keep"

    @property
    def own_entities(self) -> frozenset[str]:
        named = (source.entities for source in self.recognizer_classes)
        return frozenset(recognizer.entity for recognizer in self.recognizers).union(*named)


@dataclass(frozen=True)
class FolderConfig:
    path: tuple[str, ...]  # below models/; the last part may be a model
    values: Mapping[str, Any]
    place: Place


@dataclass(frozen=True)
class Settings:
    """project.yml under one target. `warehouse` and `private` are absolute paths, URIs, or `catalog:SCHEMA`."""

    name: str
    warehouse: str = "warehouse"
    private: str = ".deidsql"
    schema: str | None = None
    key: str | None = None
    previous_keys: tuple[str, ...] = ()
    scope: str = ""
    k_anonymity: int = 5
    standard: str | None = None
    as_of: date | None = None
    phone_region: str = "US"
    text: TextSettings = TextSettings()
    vars: Mapping[str, Any] = field(default_factory=dict)
    master: str = "local[*]"
    remote: str | None = None
    spark_conf: Mapping[str, str] = field(default_factory=dict)
    threads: int = 4
    target: str | None = None  # its name
    governed: bool = False  # the tables are in a catalog, whose session may refuse its JVM, cache and settings
    folders: tuple[FolderConfig, ...] = ()

    @property
    def as_target(self) -> dict[str, Any]:
        """Jinja's `target`."""
        return {"name": self.target or "default", "type": "spark", "schema": self.schema, "threads": self.threads}


@dataclass(frozen=True)
class Threshold:
    """A test's `error_if` or `warn_if`."""

    sign: str = "!="
    rows: int = 0

    def is_met(self, failing: int) -> bool:
        names = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
        return bool(getattr(operator, names[self.sign])(failing, self.rows))


@dataclass(frozen=True)
class ColumnTest:
    """A generic test, as the YAML of a model or a source asks for it."""

    test: str
    column: str  # empty for a test of the whole table
    place: Place
    values: tuple[str, ...] = ()  # accepted_values
    to: str | None = None  # relationships: the other model or source,
    to_column: str | None = None  # and its column
    diversity: int | None = None  # l_diversity
    closeness: float | None = None  # t_closeness
    warn_only: bool = False
    name: str | None = None  # if the user gave one
    arguments: Mapping[str, Any] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)  # severity, error_if, warn_if and where, if given
    of_column: bool = False  # it stands under a column; else `column` is its `column_name`, which may be any SQL

    @property
    def is_plain(self) -> bool:
        """Whether a stored model's staged rows can be tested with no query of its own."""
        simple = self.test in ("not_null", "unique", "accepted_values") and self.arguments.get("quote", True)
        named = self.of_column or self.column.isidentifier()
        return (
            (simple or self.test in ("l_diversity", "t_closeness"))
            and named
            and self.config.keys() <= {"severity", "enabled"}
        )


@dataclass(frozen=True)
class FreshnessRule:
    warn_after: timedelta | None = None
    error_after: timedelta | None = None
    loaded_at_field: str | None = None  # SQL; without it, the time of the newest file counts
    filter: str | None = None


@dataclass(frozen=True)
class ClassBy:
    """The classes of a column's rows, by the code that another column has in them."""

    column: str
    values: tuple[tuple[str, str], ...]  # each code with its class; any other has that of the column


@dataclass(frozen=True)
class SourceColumn:
    name: str
    class_: str | None  # None only in a draft, which compiling refuses
    place: Place
    data_type: str = "string"  # Spark's DDL, checked
    format: str | None = None
    path: tuple[str, ...] = ()  # `items[].phone` is ("items", EACH, "phone"); a flat column is (name,)
    entity: str | None = None  # what an id names, in lower case; each entity has codes of its own
    hierarchy: tuple[tuple[str, ...], ...] = field(default=(), repr=False)  # each value, then its coarser forms
    class_by: ClassBy | None = None
    quasi: bool = False  # a date that others know, such as that of a death
    until: str | None = None  # of a birth date: the column at whose date the age stops

    @property
    def classes(self) -> tuple[str, ...]:
        """That any of its rows may have."""
        listed = (class_ for _, class_ in self.class_by.values) if self.class_by else ()
        return tuple(dict.fromkeys([str(self.class_), *listed]))


@dataclass(frozen=True)
class Reference:
    """A foreign key, to a table of the same source."""

    columns: tuple[str, ...]
    to: str
    to_columns: tuple[str, ...]
    place: Place
    enforced: bool = True  # if not, a row may lack its parent, so it is followed but not tested


@dataclass(frozen=True)
class Subset:
    table: str  # whose rows are chosen
    place: Place
    fraction: float | None = None
    where: str | None = field(default=None, repr=False)  # the database's SQL
    whole: tuple[str, ...] = ()  # tables to take all of


@dataclass(frozen=True)
class SourceTable:
    source: str
    name: str
    place: Place
    columns: tuple[SourceColumn, ...]
    format: str  # csv, json, parquet, delta, table, jdbc or kafka
    path: str | None = None  # an absolute path, glob or URI
    given_path: str | None = None  # as it is written, and so the same in every checkout
    table: str | None = None
    connection: Mapping[str, str] = field(default_factory=dict, repr=False)  # the `jdbc:` or `kafka:` block
    options: Mapping[str, str] = field(default_factory=dict)
    subject: str | None = None
    owner: str | None = None
    retention_days: int | None = None
    on_bad_row: str | None = None  # fail or quarantine; None is quarantine for a stream, else fail
    max_bad_rows: float = 0.01
    exclude: tuple[str, ...] = ()  # globs, from the folder of `path`
    dialect: str | None = None  # POSTGRESQL or MYSQL, if it is read at one moment with the rest of its database
    schema: str | None = None
    identifier: str | None = None  # its name in the database, if that is not `name`
    references: tuple[Reference, ...] = ()
    subset: Subset | None = None  # its source's
    tests: tuple[ColumnTest, ...] = ()
    freshness: FreshnessRule | None = None

    @property
    def login(self) -> tuple[str | None, ...]:
        """Tables with the same one are in one database."""
        return tuple(self.connection.get(name) for name in ("url", "user", "password"))

    @property
    def id(self) -> str:
        return f"{self.source}.{self.name}"

    def column(self, name: str) -> SourceColumn:
        return next(column for column in self.columns if column.name.lower() == name.lower())


@dataclass(frozen=True)
class ModelConfig:
    """None means the project's setting, where it has one."""

    materialized: str = "table"
    enabled: bool = True
    alias: str | None = None
    tags: tuple[str, ...] = ()
    k_anonymity: int | None = None
    k_counts: str = "subjects"
    l_diversity: int | None = None
    t_closeness: float | None = None
    coarsening: str = "local"  # or uniform
    suppress_small_groups: bool = False
    max_suppressed: float = 0.05
    aggregate: bool = False
    standard: str | None = None
    scope: str | None = None
    partition_by: tuple[str, ...] = ()
    tblproperties: Mapping[str, str] = field(default_factory=dict)
    unique_key: tuple[str, ...] = ()
    watermark: str | None = None
    lookback: timedelta | int | None = None  # a number for a numeric watermark
    max_lateness: timedelta | None = None
    publish: bool = True
    utility_target: str | None = None


@dataclass(frozen=True)
class Waiver:
    """Lets a column, or some of its values, pass one automatic test."""

    test: str
    column: str
    reason: str
    place: Place
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    name: str
    path: str
    sql: str
    config: ModelConfig = ModelConfig()  # from YAML; `config()` in the SQL is laid over it
    description: str = ""
    owner: str | None = None
    described: Mapping[str, Place] = field(default_factory=dict)  # the columns that its YAML lists
    tests: tuple[ColumnTest, ...] = ()
    waivers: tuple[Waiver, ...] = ()


@dataclass(frozen=True)
class Template:
    """A file of macros/ or tests/."""

    name: str
    path: str
    text: str


@dataclass(frozen=True)
class ProjectUdf:
    """A function of udfs/ under `@deidsql.udf`, read without running the file."""

    name: str
    place: Place
    code: str = field(repr=False)  # the whole file
    returns: str = "string"
    protects: tuple[str, ...] = ()
    reason: str | None = None


@dataclass(frozen=True)
class UnitTest:
    name: str
    model: str
    place: Place
    given: Mapping[str, tuple[Mapping[str, Any], ...]]  # by source id or model name
    expect: tuple[Mapping[str, Any], ...]
    vars: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Project:
    root: Path
    settings: Settings
    sources: Mapping[str, SourceTable]  # by id
    models: Mapping[str, Model]
    macros: tuple[Template, ...] = ()
    udfs: Mapping[str, ProjectUdf] = field(default_factory=dict)
    sql_tests: tuple[Template, ...] = ()
    unit_tests: tuple[UnitTest, ...] = ()
    # Names that stand for a source with no `source()`, as `df` does in `deidsql.sql`, each with that source's id.
    bare_sources: Mapping[str, str] = field(default_factory=dict)
