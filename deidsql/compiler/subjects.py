"""How k-anonymity tells a model's people apart."""

from collections.abc import Sequence

from deidsql.compiler.columns import is_quasi
from deidsql.compiler.draft import Relation, Slots, carry
from deidsql.compiler.plan import SUBJECT, Column, Subjects
from deidsql.errors import DeidsqlError, Place
from deidsql.project.records import ModelConfig
from deidsql.transforms.subjects import spelled, stands_for
from deidsql.transforms.values import Row, Value


def find_subjects(
    relation: Relation, columns: Sequence[Column], config: ModelConfig, slots: Slots, place: Place
) -> Subjects:
    """Adds the hidden column that it needs, if any, to `slots`."""
    if config.k_counts == "rows":
        return Subjects("rows")
    quasi = [trace for column in relation.columns for trace in column.value.traces if is_quasi(trace)]
    # The people whom the quasi-identifiers describe; if their source names none, any that the rows are about.
    wanted = list(dict.fromkeys(trace.source for trace in quasi if trace.has_subject))
    sources: Sequence[str | None] = wanted if wanted else (None,)
    grows = config.materialized in ("incremental", "streaming")
    for source in sources:
        for column in columns:
            if source in column.subject_of or (source is None and column.subject_of):
                return Subjects("stored", column.name)
    if quasi and not grows and relation.slot:
        for source in sources:
            if found := in_reach(relation.rows, source):
                return _hidden(relation, relation.slot, *found, columns, slots)
    if not wanted or config.k_anonymity == 1 or not config.publish:
        return Subjects("rows")
    names = ", ".join(f"`{column.name}`" for column in columns if column.quasi)
    why = "an increment cannot count them in the rows that are already stored" if grows else "it is out of reach here"
    raise DeidsqlError(
        f"k-anonymity must count the people behind {names}, but no column stores the subject of {wanted[0]}, and {why}",
        "select the subject under `pseudonymize` or `tokenize`"
        + ("" if grows else ", or keep it through each UNION, and write DISTINCT as GROUP BY"),
        "or, if each row is one person, set config(k_counts='rows')",
        place=place,
    )


def in_reach(rows: Sequence[Row], source: str | None) -> tuple[Row, Value] | None:
    for row in rows:
        for value in row.subjects.values():
            sources = stands_for(value)
            if source in sources or (source is None and sources):
                return row, value
    return None


def _hidden(
    relation: Relation, slot: str, row: Row, subject: Value, columns: Sequence[Column], slots: Slots
) -> Subjects:
    sql, many = spelled(subject), False
    for hop in row.route:
        sql, many = carry(slots, _gathered(sql, many) if hop.grouped else sql, [hop]), many or hop.grouped
    quasi = {output.value.sql for output, column in zip(relation.columns, columns, strict=True) if column.quasi}
    kind = "set" if many or relation.grouped else "hidden"
    if relation.grouped and not many and relation.keys is not None and set(relation.keys) <= quasi:
        sql, kind = f"count(DISTINCT {sql})", "count"
    elif relation.grouped:
        sql = _gathered(sql, many)
    slots.setdefault(slot, {})[SUBJECT] = sql
    return Subjects(kind)


def _gathered(sql: str, many: bool) -> str:
    return f"array_distinct(flatten(collect_list({sql})))" if many else f"collect_set({sql})"
