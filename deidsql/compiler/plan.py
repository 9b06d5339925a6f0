"""What compiling gives the runner, the report and the manifest. Nothing here holds a key or a value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from deidsql.compiler.release.circles import Circle, circles
from deidsql.compiler.release.exposure import Exposure
from deidsql.errors import Place
from deidsql.macros.catalog import MACROS, edition
from deidsql.macros.protection import Protection
from deidsql.macros.values import AS_IS, Step, Trace
from deidsql.project.records import ColumnTest, Model, ModelConfig, Project
from deidsql.udfs.call import UdfCall

# Output columns with this prefix serve the runner and are never published.
HIDDEN = "_deidsql_"
SUBJECT = f"{HIDDEN}subject"
WATERMARK = f"{HIDDEN}watermark"
ARRIVAL = f"{HIDDEN}arrival"


@dataclass(frozen=True)
class Origin:
    """A source column that an output column is made from."""

    source: str  # landing.tickets
    column: str
    class_: str
    path: tuple[str, ...]  # landing.tickets.customer_email, stg_tickets.email, tickets.contact
    protection: Protection = AS_IS  # by the last macro or protective UDF on the way

    @property
    def macro(self) -> str | None:
        return self.protection.macro or None


@dataclass(frozen=True)
class Column:
    name: str
    place: Place
    origins: tuple[Origin, ...] = ()
    class_: str | None = None  # the one class that it was made from, if there is just one
    protection: Step = AS_IS  # by the outermost macro, also one of an upstream model
    exact: bool = False  # a source column or one macro's result over it, with no SQL that changes either
    keyed: bool = False  # made with the project's key
    quasi: bool = False  # k_anonymity groups by it
    sensitive: bool = False  # l_diversity measures it
    unprotected: bool = False  # a part of it passed no macro, so both leak tests read it
    scrubbed: bool = False  # it holds a result of `scrub` or of a protective UDF, so no_pii_patterns reads it
    subject_of: tuple[str, ...] = ()  # the sources whose subject it is a one-to-one code of, or holds as it is
    changed: str | None = None  # a hidden BOOLEAN column: whether the macro changed this row's value
    found: str | None = None  # a hidden MAP<STRING, INT> column: what `scrub` found, by type
    known: tuple[str, ...] = ()  # the columns whose values `scrub` removes too
    finest: str | None = None  # a hidden STRING column: the value that the runner coarsens; never staged
    traces: tuple[Trace, ...] = field(default=(), compare=False, repr=False)  # its origins, with every macro on the way

    @property
    def macro(self) -> str | None:
        return self.protection.macro or None

    @property
    def params(self) -> Mapping[str, Any]:
        return self.protection.params

    @property
    def entity(self) -> str | None:
        return self.protection.entity


@dataclass(frozen=True)
class Trusted:
    """A source column that is stored unprotected because its class allows it. `true_to_class` tests its values."""

    column: str
    origin: Origin
    name: str  # the name to judge it by: the source's, or the model's if that of the source means nothing
    forbidden: frozenset[str]  # the classes that its values must not be of
    code: str | None = None  # the model's column that its `class_by` goes by, if it has that too
    listed: frozenset[str] = frozenset()  # the codes that its `class_by` names


@dataclass(frozen=True)
class MacroWaiver:
    """A protection given up in SQL: reveal, plain hash, scrub_patterns, narrowed scrub, a protective UDF."""

    macro: str
    column: str
    reason: str
    place: Place


@dataclass(frozen=True)
class Subjects:
    """How k counts people.

    stored  `column` is a published column that tells subjects apart
    hidden  the hidden `column` holds each row's raw subject as a STRING, in one spelling
    count   it holds each row's count of distinct subjects; the quasi-identifiers are all that the SELECT groups by
    set     it holds each row's distinct subjects, spelled as for `hidden`, as an ARRAY<STRING>
    rows    each row is one
    unknown they cannot be counted: `source` has no subject, though its `column` names people
    """

    kind: str
    column: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Digested:
    """A source column whose text a keyed macro is given."""

    source: str
    column: str
    as_decimal: bool = False  # it reaches the macro as a DECIMAL; else as a STRING, which the source may hold as one


@dataclass(frozen=True)
class VaultLookup:
    """A `tokenize` or `fake(unique=true)`, which the SQL joins to `view`: (digest STRING, token STRING).

    `values_sql` gives one STRING column, `value`: the raw inputs. The join is on the `vault_digest` UDF of the input.
    It reads the same views as the model, and the views of the lookups before it.
    """

    view: str
    class_: str
    values_sql: str
    fake: Mapping[str, Any] | None = None  # provider, locale and args; None for a token
    entity: str | None = None
    scope: str = ""
    digested: tuple[Digested, ...] = ()


@dataclass(frozen=True)
class Query:
    """Spark SQL over views that the runner provides. Ephemeral models are inlined.

    A source's view has its declared columns in their order, nested fields gathered by `project.nesting`.
    A model's view has that table's published columns.
    """

    sql: str
    sources: Mapping[str, str] = field(default_factory=dict)  # source id -> view
    models: Mapping[str, str] = field(default_factory=dict)  # stored model (its own name for `this`) -> view
    udfs: tuple[UdfCall, ...] = ()
    lookups: tuple[VaultLookup, ...] = ()
    digested: tuple[Digested, ...] = ()  # but for the lookups' own


@dataclass(frozen=True)
class Versions:
    """The queries of a growing model with a `unique_key`. Its feed's view has ARRIVAL too, which they pass on."""

    rows: Query
    incremental_rows: Query | None = None
    # With no filter, if the model has any. Only its keys, WATERMARK and ARRIVAL may be read.
    unfiltered: Query | None = None


@dataclass(frozen=True)
class Meaning:
    """Hashes of a query's SQL around its macros, which no rename or reformat changes."""

    columns: tuple[str | None, ...] = ()  # None for one that only macros change
    rows: str = ""  # of its filters, joins and groups
    conditions: tuple[str, ...] = ()  # each of those by itself, after words for its kind


@dataclass(frozen=True)
class CompiledModel:
    model: Model
    config: ModelConfig  # with the project's k_anonymity, standard and scope filled in
    refs: tuple[str, ...]  # the models that it names, ephemeral ones too
    direct_sources: tuple[str, ...]  # the source ids that it names
    columns: tuple[Column, ...]
    query: Query | None = None  # None for an ephemeral model
    incremental_query: Query | None = None  # under `is_incremental()`, if that changes the SQL
    # The same rows with, for each macro column C, one more: HIDDEN + "raw_" + C, the macro's input, where in reach.
    # For `show --reveal` and the report's utility; never staged.
    paired_query: Query | None = None
    # Of an aggregate model: for each GROUP BY, how many `groups` it has, and how many are `suppressed` and `blanked`.
    tally_query: Query | None = None
    subjects: tuple[Subjects, ...] = (Subjects("rows"),)  # k must hold for each
    exposure: Exposure = field(default_factory=Exposure)
    projects: str | None = None  # the source id or model that it is a plain projection of, for row_count
    row_by_row: bool = False  # it reads one table, a row at a time, so a sample of that gives a sample of its own rows
    # The source id or model whose new rows an incremental or streaming model takes. With `unique_key` and
    # `watermark`, the query has the hidden column WATERMARK: each row's raw watermark.
    feed: str | None = None
    versions: Versions | None = None
    order: tuple[tuple[str, bool, bool], ...] = ()  # its ORDER BY: a stored column, DESC, NULLS FIRST
    filters_by_clock: bool = False  # so other rows may pass tomorrow
    waivers: tuple[MacroWaiver, ...] = ()
    trusted: tuple[Trusted, ...] = ()
    raw_uses: tuple[tuple[str, str], ...] = ()  # (clause, source column) for raw filters, joins, groups and orders
    rules: str = ""  # hash of the SQL and of all that it uses, upstream rules too, but for the key id
    meaning: Meaning = Meaning()

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def table(self) -> str:
        """The name of its table."""
        return (self.stored and self.config.alias) or self.name

    @property
    def scope(self) -> str:
        return self.config.scope or ""

    @property
    def stored(self) -> bool:
        return self.config.materialized != "ephemeral"

    @property
    def published(self) -> bool:
        return self.stored and self.config.publish

    @property
    def coarsened(self) -> list[Column]:
        """The columns whose form the runner chooses. The query gives `*` for them."""
        return [column for column in self.columns if column.protection.ladder]

    def made_by(self, macro: str) -> list[str]:
        return [one.name for one in self.columns if macro in (one.macro, *(origin.macro for origin in one.origins))]

    @property
    def editions(self) -> dict[str, str]:
        """Of the macros that make its columns."""
        return {name: edition(name) for name, macro in MACROS.items() if macro.edition and self.made_by(name)}

    @cached_property
    def quasi_identifiers(self) -> list[str]:
        waived = {waiver.column.lower() for waiver in self.model.waivers if waiver.test == "k_anonymity"}
        return [column.name for column in self.columns if column.quasi and column.name.lower() not in waived]

    @property
    def keyed(self) -> bool:
        """Whether its rows depend on the project's key."""
        calls = self.query.udfs if self.query else ()
        return any(column.keyed for column in self.columns) or any(call.picks_rows for call in calls)


@dataclass(frozen=True)
class SqlTest:
    name: str
    place: Place
    query: Query
    meaning: Meaning = Meaning()
    guards: frozenset[str] = frozenset()  # the stored models that are not published if it fails
    config: Mapping[str, Any] = field(default_factory=dict)  # severity, error_if and warn_if, if given
    generic: ColumnTest | None = None  # if the YAML asked for it,
    on: str | None = None  # of this model or source id

    @property
    def label(self) -> str:
        return (self.generic.name or self.generic.test) if self.generic else self.name


@dataclass(frozen=True, eq=False)
class Plan:
    project: Project
    models: Mapping[str, CompiledModel]  # in dependency order
    sql_tests: tuple[SqlTest, ...] = ()  # the files of tests/
    generic_tests: tuple[SqlTest, ...] = ()  # those of the YAML that need a query
    freshness: Mapping[str, Query] = field(default_factory=dict)  # by source id: the age of its newest row

    def column_names(self, model: str) -> list[str]:
        return [column.name for column in self.models[model].columns]

    @cached_property
    def circles(self) -> dict[str, Circle]:
        return circles_of(self.models)

    def with_ancestors(self, names: Iterable[str]) -> list[CompiledModel]:
        """Those models and all that they read, in dependency order."""
        wanted = set(names)
        for model in reversed(list(self.models.values())):
            wanted.update(model.refs if model.name in wanted else ())
        return [model for model in self.models.values() if model.name in wanted]


def circles_of(models: Mapping[str, CompiledModel]) -> dict[str, Circle]:
    """For each stored model with a coarsened column."""
    coarsened = [name for name, model in models.items() if model.stored and model.coarsened]
    above: dict[str, set[str]] = {}
    for name, model in models.items():
        above[name] = {one for ref in model.refs for one in (ref, *above[ref]) if one in coarsened}
    # The columns of a private model reach the release through the models that read it.
    tables = {name: model.exposure for name, model in models.items() if model.published or name in coarsened}
    return {name: circle for circle in circles(tables, coarsened, above) for name in circle.chosen}
