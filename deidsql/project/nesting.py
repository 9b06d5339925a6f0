"""Gather declared fields such as `user.email` and `items[].phone` into the columns that SQL sees."""

from collections.abc import Mapping, Sequence

from deidsql.project.records import EACH, SourceColumn

# A declared column, a struct by field name, or an array as {EACH: element}.
Shape = SourceColumn | Mapping[str, "Shape"]


def gather(columns: Sequence[SourceColumn], depth: int = 0) -> dict[str, Shape]:
    """The top-level columns, in the order of their first mention."""
    groups: dict[str, list[SourceColumn]] = {}
    for column in columns:
        groups.setdefault(column.path[depth], []).append(column)
    return {
        name: group[0] if len(group[0].path) == depth + 1 else gather(group, depth + 1)
        for name, group in groups.items()
    }


def ddl(shape: Shape) -> str:
    if isinstance(shape, SourceColumn):
        return shape.data_type
    if EACH in shape:
        return f"array<{ddl(shape[EACH])}>"
    return f"struct<{', '.join(f'{quote(name)}: {ddl(inner)}' for name, inner in shape.items())}>"


def quote(name: str) -> str:
    """A name as a Spark identifier."""
    return "`" + name.replace("`", "``") + "`"
