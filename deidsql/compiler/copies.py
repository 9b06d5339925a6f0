"""Which model is the copy of a source table, and the foreign keys between such models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deidsql.compiler.plan import CompiledModel, Plan
from deidsql.project.records import Reference, SourceTable
from deidsql.reading.names import fold


@dataclass(frozen=True)
class Link:
    """A source's reference, as the copies of its two tables store it."""

    child: str
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]
    table: SourceTable  # the child's
    reference: Reference


def copies(plan: Plan) -> dict[str, CompiledModel]:
    """By source id: the published model that reads the table and is named after it, else the only one that reads
    nothing else. `load` fills the table from that model.
    """
    behind: dict[str, set[str]] = {}
    readers: dict[str, list[CompiledModel]] = {}
    for name, model in plan.models.items():
        behind[name] = set(model.direct_sources).union(*(behind.get(other, ()) for other in model.refs))
        for source in behind[name] if model.published else ():
            readers.setdefault(source, []).append(model)
    found = {}
    for source, models in readers.items():
        table = plan.project.sources[source]
        names = [fold(table.name), fold(table.source + table.name), fold(table.identifier or table.name)]
        named = [model for name in names for model in models if fold(model.name) == name]
        alone = [model for model in models if len(behind[model.name]) == 1]
        if named or len(alone) == 1:
            found[source] = (named or alone)[0]
    return found


def links(plan: Plan) -> list[Link]:
    """A reference has none unless both tables have a copy that stores its columns."""
    found, by_source = [], copies(plan)
    for source, child in by_source.items():
        table = plan.project.sources[source]
        for reference in table.references:
            other = f"{table.source}.{reference.to}"
            if (parent := by_source.get(other)) and (ours := _stored(child, source, reference.columns)):
                theirs = _stored(parent, other, reference.to_columns)
                found += [Link(child.name, ours, parent.name, theirs, table, reference)] * bool(theirs)
    return found


def joined_groups(found: Sequence[Link]) -> Mapping[str, frozenset[str]]:
    """For each model, those that it is linked to by any path, and itself."""
    groups: dict[str, frozenset[str]] = {}
    for link in found:
        group = groups.get(link.child, frozenset([link.child])) | groups.get(link.parent, {link.parent})
        groups |= dict.fromkeys(group, group)
    return groups


def _stored(model: CompiledModel, source: str, names: Sequence[str]) -> tuple[str, ...]:
    """The model's names for those columns of the source. Empty if it lacks any of them."""
    stored = []
    for name in names:
        made_of_it = [
            column
            for column in model.columns
            if any((origin.source, origin.column.lower()) == (source, name.lower()) for origin in column.origins)
        ]
        same_name = [column for column in made_of_it if fold(column.name) == fold(name)]
        renamed = [column for column in made_of_it if column.exact and column.class_ and len(column.origins) == 1]
        if not (same_name or len(renamed) == 1):
            return ()
        stored.append((same_name or renamed)[0].name)
    return tuple(stored)
