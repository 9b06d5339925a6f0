"""Where the people of an erasure can be, and how each table is rid of them. From the plan alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deidsql.compiler.plan import Column, CompiledModel, Plan
from deidsql.errors import StartError, did_you_mean
from deidsql.project.records import Project
from deidsql.project.subjects import kind_of, subject_kind
from deidsql.runtime.codes import is_vaulted
from deidsql.runtime.erasures import Erasures
from deidsql.runtime.rules import sources_behind


@dataclass(frozen=True)
class Search:
    about: tuple[Column, ...]  # a row whose cell is theirs goes
    mentions: tuple[Column, ...]  # such a cell becomes NULL


def kinds_meant(project: Project, named: Sequence[str]) -> set[str]:
    """The kinds of subject that `--subject` names, or the only one that there is."""
    columns = {f"{t.id}.{column.name}": kind_of(t, column) for t in project.sources.values() for column in t.columns}
    by_lower = {name.lower(): kind for name, kind in columns.items()}
    for name in named:
        if name.lower() not in by_lower:
            raise StartError(f"there is no source column `{name}`", did_you_mean(name, columns))
    if named:
        return {by_lower[name.lower()] for name in named}
    subjects = {
        subject_kind(table): f"{table.id}.{table.subject}" for table in project.sources.values() if table.subject
    }
    if len(subjects) != 1:
        problem = "the sources have different subjects" if subjects else "no source declares a subject"
        options = (f"--subject {name}" for name in sorted(subjects.values()))
        raise StartError(f"{problem}: say with --subject source.table.column which these are", *options)
    return {str(kind) for kind in subjects}


def classes_of(project: Project, kind: str) -> set[str | None]:
    return {one.class_ for table in project.sources.values() for one in table.columns if kind_of(table, one) == kind}


def doubts(plan: Plan, erased: Erasures) -> dict[str, str]:
    """The sources and models where they may stay, and why."""
    found = {}
    for table in plan.project.sources.values():
        about, mentions = erased.columns(table)
        if not about and (personal := [column for column in mentions if kind_of(table, column) == column.class_]):
            found[table.id] = (
                f"only `{personal[0].name}` is blanked, as its rows go by `{table.subject}`; if those rows are theirs,"
                f" erase them with --subject {table.id}.{table.subject}"
            )
        nested = {(table.id, column.name.lower()) for column in erased.out_of_reach(table)}
        for model in (model for model in plan.models.values() if model.stored):
            for column in (one for one in model.columns if one.macro != "redact"):
                if any((origin.source, origin.column.lower()) in nested for origin in column.origins):
                    found[model.name] = f"`{column.name}` is made from inside an array, where nobody is erased"
    return found


def search_for(plan: Plan, model: CompiledModel, erased: Erasures) -> Search | None:
    """None where no stored column finds all of their rows, so that the table must be rebuilt."""
    # A stream over another model's table cannot go on once that table is rewritten.
    if model.config.materialized == "streaming" and model.feed in plan.models:
        return None
    # Without them, another group may be too small.
    if model.config.suppress_small_groups:
        return None
    roles: dict[tuple[str, str], bool] = {}
    for source in sources_behind(plan, model):
        about, mentions = erased.columns(plan.project.sources[source])
        roles |= {(source, column.name.lower()): column in about for column in about + mentions}
    theirs = {column.name: found for column in model.columns if (found := _roles(column, roles))}
    columns = [column for column in model.columns if column.name in theirs]
    coded = [column for column in columns if _is_code(column, len(theirs[column.name]))]
    about_them = tuple(column for column in coded if all(theirs[column.name]))
    mentioned = tuple(column for column in coded if not any(theirs[column.name]))
    # With the row gone, its other columns need no search; in another's row, they do.
    unfound = [column for column in columns if not all(theirs[column.name]) and column not in mentioned]
    # In a union or an outer join, a row may come from one source alone.
    unsearched = {source for (source, _), about in roles.items() if about}
    unsearched -= {origin.source for column in about_them for origin in column.origins}
    if unfound or unsearched:
        return None
    return Search(about_them, mentioned)


def _roles(column: Column, roles: Mapping[tuple[str, str], bool]) -> list[bool]:
    keys = [(origin.source, origin.column.lower()) for origin in column.origins]
    return [roles[key] for key in keys if key in roles]


def _is_code(column: Column, origins: int) -> bool:
    """Whether each of its cells stands for one value of those origins, and can be worked out from it."""
    if not column.exact or origins != len(column.origins) or len({one.class_ for one in column.origins}) > 1:
        return False
    return column.macro == "pseudonymize" or is_vaulted(column) or (column.macro is None and bool(column.subject_of))
