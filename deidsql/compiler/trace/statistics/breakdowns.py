"""Finds the SELECTs that turn people's rows into the groups that are stored, and refuses what groups cannot hide."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from deidsql.compiler.plan import CompiledModel
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.columns import is_quasi
from deidsql.compiler.trace.draft import Grouping, Relation, Traced
from deidsql.compiler.trace.statistics.over_inputs import OverInputs
from deidsql.compiler.trace.statistics.summaries import Summary, summary_of
from deidsql.errors import DeidsqlError, Place
from deidsql.macros.subjects import names_one_person, stands_for
from deidsql.macros.values import LOOKUP, POOLED, Mark, Role, Trace, Value
from deidsql.project.classes import IDENTIFIERS, MEASURED
from deidsql.project.records import ModelConfig

NAME_ONE_PERSON = IDENTIFIERS - {"id", "ip", "url"}
_PICK_FIRST = "to pick among one person's rows first, add the subject to that GROUP BY or PARTITION BY"
_POOLED_COPY = replace(POOLED)  # a copy, so the column stays protected but counts for k again


@dataclass(frozen=True)
class Breakdowns:
    """The SELECTs that aggregate, in one model and the ephemeral models that it reads."""

    stored: Mapping[Grouping, set[str]]  # those whose groups are stored, each with its tables of people
    by_slot: Mapping[str | None, Grouping]  # all of them, also those that only prepare rows for another
    used: Collection[tree.Ref]  # every node of the model's SQL
    summaries: Sequence[Summary]  # of the stored ones


def is_personal(trace: Trace) -> bool:
    return trace.class_ != "public" and not trace.pooled and LOOKUP not in trace.steps


def can_pool(trace: Trace) -> bool:
    """Whether a group of k people protects the column. It never protects a raw identifier, and a code needs none."""
    if not trace.leaks:
        return trace.class_ != "public" and not trace.hidden and not trace.pooled
    return trace.class_ in MEASURED or Mark.HOST in trace.marks or trace.role is Role.CONDITION


def pooled(relation: Relation, breakdowns: Breakdowns) -> Relation:
    keys = {trace.label for one in breakdowns.stored for key in one.keys.values() for trace in key.own}

    def pool(trace: Trace) -> Trace:
        trace = trace._replace(gaps=frozenset())  # a day with no row had fewer than k people, which is not none
        marked = trace.marked(Mark.GROUP_KEY) if trace.label in keys else trace
        return marked._replace(steps=(*trace.steps, POOLED)) if can_pool(trace) else trace

    return _with_each(relation, pool)


def beside_people(relation: Relation) -> Relation:
    """A group's town is a quasi-identifier again in a row about one of its people, whatever has joined the two."""

    def unpool(trace: Trace) -> Trace:
        own = trace._replace(steps=tuple(_POOLED_COPY if step is POOLED else step for step in trace.steps))
        return own if Mark.GROUP_KEY in trace.marks and is_quasi(own) else trace

    own = [trace for column in relation.columns for trace in column.value.own]
    mixed = any(map(is_personal, own)) and any(trace.pooled for trace in own)
    return _with_each(relation, unpool) if mixed else relation


def _with_each(relation: Relation, change: Callable[[Trace], Trace]) -> Relation:
    columns = (replace(one, value=one.value.map(lambda traces: map(change, traces))) for one in relation.columns)
    return replace(relation, columns=tuple(columns))


def find_breakdowns(traced: Traced, config: ModelConfig, earlier: Mapping[str, CompiledModel]) -> Breakdowns:
    """The last GROUP BY on the way from people's rows is the one that counts, so a mean of daily sums is exact."""
    _check_settings(config)
    drafts, nodes = traced.draft.with_inlined(), traced.draft.tree.nodes
    groupings = {ref: one for draft in drafts for ref, one in draft.groupings.items()}
    ctes = dict(cte for draft in drafts for cte in [*draft.ctes, *filter(None, [draft.exported])])

    def reach(start: Iterable[tree.Ref], stop: Callable[[tree.Ref], bool] = lambda _: False) -> list[tree.Ref]:
        found, waiting = dict[tree.Ref, None](), list(start)
        while waiting:
            if (ref := waiting.pop()) not in found:
                found[ref] = None
                waiting += [] if stop(ref) else [ctes[ref]] if ref in ctes else tree.references_in(nodes[ref])
        return list(found)

    def people_in(refs: Iterable[tree.Ref]) -> set[str]:
        inputs = (node.name for ref in refs if isinstance(node := nodes[ref], tree.Input))
        return {name for name in inputs if _sources_of_people(name, traced, earlier)}

    last: dict[tree.Ref, Grouping] = {}
    outside = reach([traced.relation.sql], groupings.__contains__)
    for ref in outside:
        if ref in groupings and ref not in last:
            last[ref] = one = groupings[ref]
            # A subquery in its select list is not grouped by it.
            inside = {*one.figures, *(key.sql for key in one.keys.values()), *groupings}
            outside += reach((column.value.sql for column in one.relation.columns), inside.__contains__)
    if ungrouped := people_in(outside):
        raise DeidsqlError(
            f"each row of an aggregate model is a group of people, but rows of {min(ungrouped)} reach it one by one",
            "sum them up with GROUP BY first, also in place of DISTINCT and before a PIVOT",
        )
    tables = {one: people_in(reach(tree.references_in(nodes[ref]), last.__contains__)) for ref, one in last.items()}
    stored = {one: names for one, names in tables.items() if names}
    for one in stored:
        if error := next(_errors(one), None):
            raise error
    for draft in drafts:
        for trace, clause in (use for use in draft.picked if is_personal(use[0])):
            raise DeidsqlError(
                f"{clause if '`' in clause else clause.upper()} would tell of one person's {trace.label}, "
                "which `min`, `max` or the like has picked from a group",
                "test or sort by a count, a sum or a mean, or filter the rows before they are grouped",
                _PICK_FIRST,
                place=Place(draft.rendered.path),
            )
    over_inputs, summaries = OverInputs(traced.draft.tree, ctes), []
    for one, names in stored.items():
        sources = (source for name in names for source in _sources_of_people(name, traced, earlier))
        read = (_projected(name, earlier) for name in names)
        summaries.append(summary_of(one, sources, read, reach([one.relation.sql]), over_inputs))
    by_slot = {one.relation.slot: one for one in groupings.values()}
    return Breakdowns(stored, by_slot, {*reach([traced.relation.sql])}, summaries)


def _projected(name: str, earlier: Mapping[str, CompiledModel]) -> str:
    while name in earlier and (parent := earlier[name].projects):
        name = parent
    return name


def _sources_of_people(name: str, traced: Traced, earlier: Mapping[str, CompiledModel]) -> list[str]:
    """Those whose rows a source or a model has one by one."""
    names, sources = [name], traced.draft.project.sources
    for one in names:
        if one in earlier and not earlier[one].config.aggregate:
            names += [read for read in (*earlier[one].refs, *earlier[one].direct_sources) if read not in names]
    tables = (sources[one] for one in names if one in sources)
    return [table.id for table in tables if table.subject or any(c.class_ != "public" for c in table.columns)]


def _check_settings(config: ModelConfig) -> None:
    if config.materialized != "table":
        raise DeidsqlError(
            "`aggregate` counts the people of each group anew in each run, so it needs materialized='table'",
            "take `materialized` out of this model; the models that it reads may be ephemeral or incremental",
        )
    if config.k_anonymity == 1:
        raise DeidsqlError("with `k_anonymity` of 1, a group could be one person", "set config(k_anonymity=5)")


def _errors(grouping: Grouping) -> Iterator[DeidsqlError]:
    if grouping.correlated:
        yield DeidsqlError(
            "an aggregate model cannot count the people in a subquery that reads the query around it",
            "join the two tables, and write GROUP BY",
            place=grouping.place,
        )
    for key in grouping.keys.values():
        if trace := next((t for t in key.own if _identifies_someone(t, key)), None):
            why = "is free text" if trace.class_ == "text" else "names one person"
            yield DeidsqlError(
                f"an aggregate model cannot group by {trace.label}, which {why}",
                "leave it out of GROUP BY, or group by it in a CTE and sum those rows up",
                place=grouping.place,
            )
    shown = [(column.value, f"`{column.name}`", column.place) for column in grouping.relation.columns]
    for value, name, place in [*shown, *((key, "GROUP BY", grouping.place) for key in grouping.keys.values())]:
        if trace := next((t for t in value.traces if Mark.PICKED in t.marks and is_personal(t)), None):
            yield DeidsqlError(
                f"{name} would show one person's {trace.label}, as `min`, `max`, a list or a percentile does",
                "store a count, a sum, a mean or a deviation, or the median of what is no date or place",
                _PICK_FIRST,
                place=place,
            )


def _identifies_someone(trace: Trace, key: Value) -> bool:
    coded = all(step.codes or step.one_to_one for step in trace.steps) and key.whole
    is_person = bool(stands_for(key)) or names_one_person(key)
    return trace.class_ == "text" or is_person or (coded and trace.class_ in NAME_ONE_PERSON)
