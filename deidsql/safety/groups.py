"""`k_anonymity` and `l_diversity`: the groups of rows that share their quasi-identifiers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType

from deidsql.compiler.plan import SUBJECT, CompiledModel, Subjects
from deidsql.engine.columns import hashed, named, union_of
from deidsql.results import FAILED, PASSED, Outcome, count

K = "k_anonymity"
_GROUP, _PERSON = f"{SUBJECT}_group", f"{SUBJECT}_hashed"
# So many distinct subjects fit the processor's cache, where they are counted much faster.
_MANY_ROWS, _ROWS_A_TASK, _MOST_TASKS = 1_000_000, 250_000, 200
_EXACT_SIZES = 100


@dataclass(frozen=True)
class Sizes:
    """How many groups, and rows, there are of each number of subjects."""

    groups: dict[int, int]
    rows: dict[int, int]

    @property
    def k(self) -> int | None:
        return min(self.groups, default=None)

    def rows_below(self, k: int) -> int:
        return sum(rows for size, rows in self.rows.items() if size < k)

    def from_size(self, k: int) -> "Sizes":
        return Sizes(*({size: n for size, n in counts.items() if size >= k} for counts in (self.groups, self.rows)))

    def histogram(self) -> dict[int, int]:
        """Large sizes are rounded down to 100, 200, 400 and so on."""
        counts: dict[int, int] = {}
        for size, groups in sorted(self.groups.items()):
            band = size if size < _EXACT_SIZES else _EXACT_SIZES << ((size // _EXACT_SIZES).bit_length() - 1)
            counts[band] = counts.get(band, 0) + groups
        return counts


def group_keys(quasi: Sequence[str]) -> list[Column]:
    return [named(name).alias(f"q{position}") for position, name in enumerate(quasi)]


def _groups(rows: DataFrame, quasi: Sequence[str], subjects: Sequence[Subjects], about: int = 0) -> DataFrame:
    """(q0, q1, …, size, rows). A group of five doctors and one patient has the size 1."""
    groups, *others = (_groups_of(rows, quasi, one, about) for one in subjects)
    if not others:
        return groups
    together = union_of([groups, *others]).groupBy(*groups.columns[:-2])
    return together.agg(F.min("size").alias("size"), F.max("rows").alias("rows"))


def _groups_of(rows: DataFrame, quasi: Sequence[str], subjects: Subjects, about: int) -> DataFrame:
    """Rows with no subject may be anyone's, so they add nobody to a group."""
    total, column = F.count("*"), str(subjects.column)
    if subjects.kind == "set":
        rows = rows.select(*map(named, quasi), F.posexplode_outer(column).alias(f"{SUBJECT}_at", column))
        total = F.count_if(F.coalesce(F.col(f"{SUBJECT}_at"), F.lit(0)) == 0)
    if subjects.kind in ("rows", "unknown"):
        size = total
    elif subjects.kind == "count":
        size = F.max(column)
    else:
        if subjects.kind == "stored":
            # Eight bytes shuffle faster than a pseudonym, and a collision can only lower k.
            rows, column = rows.withColumn(_PERSON, hashed(column)), _PERSON
        if about >= _MANY_ROWS:
            rows = rows.repartition(min(about // _ROWS_A_TASK, _MOST_TASKS), *map(named, quasi), column)
        size = F.count_distinct(column)
    return rows.groupBy(*group_keys(quasi)).agg(F.greatest(size, F.lit(1)).alias("size"), total.alias("rows"))


def measure(rows: DataFrame, quasi: Sequence[str], subjects: Sequence[Subjects], about: int = 0) -> Sizes:
    """`about` is the number of rows, if it is known."""
    # Only the sizes are wanted, and one number shuffles faster than several texts. xxhash64 would skip a NULL.
    if quasi and all(isinstance(field.dataType, AtomicType) for field in rows.select(*map(named, quasi)).schema):
        parts = (part for name in quasi for part in (named(name).isNull(), named(name)))
        rows, quasi = rows.withColumn(_GROUP, F.xxhash64(*parts)), [_GROUP]
    tallies = _groups(rows, quasi, subjects, about).groupBy("size").agg(F.count("*"), F.sum("rows")).collect()
    tallies = [tally for tally in tallies if tally[2]]
    return Sizes({size: groups for size, groups, _ in tallies}, {size: total for size, _, total in tallies})


def by_group_size(rows: DataFrame, model: CompiledModel, small: bool) -> DataFrame:
    """The rows of the groups below the model's k, or all the others."""
    quasi = model.quasi_identifiers
    below = _groups(rows, quasi, model.subjects).where(F.col("size") < F.lit(model.config.k_anonymity))
    return of_groups(rows, quasi, below, "left_semi" if small else "left_anti")


def of_groups(rows: DataFrame, quasi: Sequence[str], groups: DataFrame, join: str) -> DataFrame:
    groups = groups.select(F.struct(*(f"q{position}" for position in range(len(quasi)))).alias(_GROUP))
    # Inside a struct, NULL equals NULL.
    return rows.join(groups, F.struct(*group_keys(quasi)) == F.col(_GROUP), join)


def too_small(
    model: CompiledModel, sizes: Sizes, subjects: Sequence[Subjects], advice: Callable[[], list[str]]
) -> Outcome:
    quasi, config = model.quasi_identifiers, model.config
    k = config.k_anonymity or 1
    groups = sum(number for size, number in sizes.groups.items() if size < k)
    at_risk, total = sizes.rows_below(k), sum(sizes.rows.values())
    unit = "rows" if subjects[0].kind == "rows" else "subjects"
    detail = f"k is {sizes.k}, below {k}: too few {unit} in {count(groups, 'group')} of ({', '.join(quasi)})"

    if sum(size * number for size, number in sizes.groups.items()) < k:
        hint = f"there are fewer than {k} {unit} in all, so no setting can help: lower k, or drop these columns"
        return Outcome(K, FAILED, detail=detail, hints=(hint,))
    hints = list(advice())
    dropped = f"would drop {at_risk:,} of {count(total, 'row')} ({at_risk / total:.1%})"
    if config.suppress_small_groups:
        hints.append(f"suppression {dropped}, more than `max_suppressed` ({config.max_suppressed * 100:g}%)")
    elif config.materialized == "table":
        hints.append(f"or config(suppress_small_groups=true), which {dropped}")
    else:
        hints.append(
            "the first person of a new group always fails here: set config(publish=false), and enforce k in a `table` "
            f"model over ref('{model.name}'), where suppression {dropped}"
        )
    return Outcome(K, FAILED, detail=detail, hints=tuple(hints))


def check_diversity(model: CompiledModel, rows: DataFrame) -> list[Outcome]:
    asked = diversity_asked(model)
    if model.config.l_diversity and not asked:
        hint = "class the column that it should measure as `sensitive`"
        return [Outcome("l_diversity", FAILED, detail="the model has no sensitive column", hints=(hint,))]
    outcomes = []
    for name, least in asked.items():
        found, poor = _values(model, rows, name).agg(F.min("values"), F.count_if(F.col("values") < least)).collect()[0]
        if poor:
            detail = f"`{name}` has fewer than {least} different values in {count(poor, 'group')} (l is {found})"
            outcomes.append(Outcome("l_diversity", FAILED, name, detail, ("coarsen or drop a quasi-identifier",)))
        else:
            outcomes.append(Outcome("l_diversity", PASSED, name, f"l is {found}" if found else ""))
    return outcomes


def poor_in_values(model: CompiledModel, rows: DataFrame, name: str) -> DataFrame:
    """The rows of the groups that fail l_diversity on that column."""
    poor = _values(model, rows, name).where(F.col("values") < diversity_asked(model)[name])
    return of_groups(rows, model.quasi_identifiers, poor, "left_semi")


def diversity_asked(model: CompiledModel) -> dict[str, int]:
    level = model.config.l_diversity
    asked = {column.name: level for column in model.columns if level and column.sensitive}
    return asked | {test.column: test.diversity for test in model.model.tests if test.diversity}


def _values(model: CompiledModel, rows: DataFrame, name: str) -> DataFrame:
    """A group with no value at all gives none away."""
    groups = rows.groupBy(*group_keys(model.quasi_identifiers)).agg(F.count_distinct(named(name)).alias("values"))
    return groups.where(F.col("values") > 0)
