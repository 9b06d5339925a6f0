"""The one macro that writes a select list, by calling the others."""

from collections.abc import Callable, Sequence

from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.macros.defaults import WITHOUT_DEFAULT, default_macro
from deidsql.macros.select_list.research import for_research, is_kept
from deidsql.macros.sql import NESTED, literal
from deidsql.project.nesting import Shape, gather, quote
from deidsql.project.records import EACH, ClassBy, SourceColumn, SourceTable

USAGE = "protect_all(source(...), except=[], for=none)"


def protect_all(
    table: SourceTable, left_out: Sequence[str], safe_harbor: bool, call: Callable[..., str], research: bool = False
) -> str:
    """The select list of a source, with each column under the usual macro of its class and under its own name.
    `except` lists columns or nested fields to leave out, so that you can drop them or write them yourself.

    | Class | Macro | Under Safe Harbor | With `for='research'` |
    |---|---|---|---|
    | `id`, and the subject | `pseudonymize` | `tokenize` | `pseudonymize` |
    | `name` `email` `phone` `national_id` `card` `account` `ip` `url` | `pseudonymize` | `tokenize` | left out |
    | `address` `secret` | `redact` | | left out |
    | `location` | `redact` | | `coarsen`, with a `weight` of 2; a number is left out |
    | `date` | `generalize_date` to the month | to the year | `shift_date`, then `coarsen` if `quasi: true` |
    | `birth_date` `age` | `age_band` | | `coarsen`, with a `weight` of 16 |
    | `postal_code` | `postal_prefix` | | `coarsen`, with a `weight` of 2 |
    | `text` | `scrub` | | `scrub`, with its dates shifted |
    | `quasi` | none | | `coarsen`, with a `weight` of 0.5, or of 4 for a sex or gender |
    | `public` `sensitive` | none | | none |

    Dates are shifted only in a source that has a `subject`.

    A column with `class_by` stays as it is in its `public` and `sensitive` rows, is scrubbed in its `text` rows, and is
    NULL in all others.

    An identifier inside an array needs a model of its own that explodes the array.
    """
    names = {name for column in table.columns for name in (column.name, column.path[0])}
    for name in left_out:
        if name.lower() not in map(str.lower, names):
            raise DeidsqlError(f"{table.id} has no column `{name}`", did_you_mean(name, names))
    dropped = {name.lower() for name in left_out}
    columns = [column for column in table.columns if not {column.name.lower(), column.path[0].lower()} & dropped]
    if research and safe_harbor:
        raise DeidsqlError(
            "`for='research'` shifts dates, which Safe Harbor does not allow", "leave out one of the two"
        )
    columns = [column for column in columns if not research or is_kept(table, column)]
    if not columns:
        raise DeidsqlError(f"`except` leaves no column of {table.id}")

    def apply(sql: str, column: SourceColumn, class_: str) -> str:
        chosen = for_research(table, column, class_, sql, call) if research else None
        return chosen or _usual(sql, column, class_, safe_harbor, call)

    def protect(sql: str, shape: Shape, depth: int) -> str:
        if isinstance(shape, SourceColumn):
            by = shape.class_by
            return _by_code(sql, shape, by, apply) if by else apply(sql, shape, str(shape.class_))
        if EACH in shape:
            if all(column.class_ == "text" for column in _columns(shape)) and not depth:
                return call("scrub", sql)
            return f"transform({sql}, item{depth} -> {protect(f'item{depth}', shape[EACH], depth + 1)})"
        fields = (f"{literal(name)}, {protect(f'{sql}.{quote(name)}', inner, depth)}" for name, inner in shape.items())
        return f"IF({sql} IS NULL, NULL, named_struct({', '.join(fields)}))"

    return ", ".join(f"{protect(quote(name), shape, 0)} AS {quote(name)}" for name, shape in gather(columns).items())


def _columns(shape: Shape) -> list[SourceColumn]:
    return [shape] if isinstance(shape, SourceColumn) else [c for inner in shape.values() for c in _columns(inner)]


def _by_code(sql: str, column: SourceColumn, by: ClassBy, apply: Callable[[str, SourceColumn, str], str]) -> str:
    def only(*classes: str) -> str:
        """The column in the rows of these classes, and NULL in the others."""
        by_default = column.class_ in classes
        codes = ", ".join(literal(code) for code, class_ in by.values if (class_ in classes) != by_default)
        then, otherwise = ("NULL", sql) if by_default else (sql, "NULL")
        if not codes:
            return sql if by_default else f"CAST(NULL AS {column.data_type})"
        return f"IF({quote(by.column)} IN ({codes}), {then}, {otherwise})"

    as_it_is = only("public", "sensitive")
    return f"coalesce({as_it_is}, {apply(only('text'), column, 'text')})" if "text" in column.classes else as_it_is


def _usual(sql: str, column: SourceColumn, class_: str, safe_harbor: bool, call: Callable[..., str]) -> str:
    if column.class_ is None or class_ in WITHOUT_DEFAULT:
        return sql
    name, *arguments = default_macro(class_, safe_harbor)
    whole_only = column.data_type.startswith(NESTED) and name not in ("redact", "scrub")
    if whole_only or (EACH in column.path and name in ("pseudonymize", "tokenize", "scrub")):
        raise DeidsqlError(
            f"`protect_all` cannot apply `{name}` inside `{column.name}`",
            f"add '{column.name}' to `except`, and explode it in a model of its own",
        )
    return call(name, sql, *arguments)
