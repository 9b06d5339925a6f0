"""What a reader learns from one stored GROUP BY, in terms that hold in every model of the release."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Grouping
from deidsql.compiler.trace.statistics.over_inputs import OverInputs
from deidsql.macros.values import Value


class Summary(NamedTuple):
    grouping: Grouping
    sources: frozenset[str]  # those of its people, also behind a stored model
    tables: frozenset[str]  # those that it reads them from; a model that keeps every row stands for its input
    keys: Mapping[tree.Ref, tree.Ref]  # each key's SQL, and the same over the inputs
    meanings: Mapping[tree.Ref, Hashable]  # by each key's SQL
    filters: frozenset[tree.Ref]
    sums: frozenset[Hashable]  # its figures whose total is the sum of its rows'


def summary_of(
    grouping: Grouping,
    sources: Iterable[str],
    tables: Iterable[str],
    below: Iterable[tree.Ref],
    over_inputs: OverInputs,
) -> Summary:
    """`below` are the nodes of its SELECT and of all that this reads."""
    select, values, nodes = grouping.relation.sql, grouping.keys.values(), over_inputs.tree
    keys = {key.sql: over_inputs(key.sql, select) for key in values}
    filters = (
        over_inputs(condition, ref)
        for ref in below
        if isinstance(query := nodes.nodes[ref], tree.Select)
        for clause in query.clauses
        if isinstance(where := nodes.nodes[clause], tree.Where)
        for condition in _conjuncts(where.condition, nodes)
    )
    return Summary(
        grouping,
        frozenset(sources),
        frozenset(tables),
        keys,
        {key.sql: _meaning(key, keys[key.sql], nodes) for key in values},
        frozenset(filters),
        frozenset(_sums(grouping, over_inputs, nodes)),
    )


def _conjuncts(ref: tree.Ref, nodes: tree.Tree) -> list[tree.Ref]:
    node = nodes.nodes[ref]
    if isinstance(node, tree.Operator) and node.operator == "AND" and node.left:
        return [*_conjuncts(node.left, nodes), *_conjuncts(node.right, nodes)]
    return [ref]


def _meaning(key: Value, sql: tree.Ref, nodes: tree.Tree) -> Hashable:
    """A fingerprint by which one key is recognised in two SELECTs, also if one reads a source's stored copy."""
    made_of = [nodes.nodes[ref] for ref in nodes.under(sql)]
    words = [node[0].lower() for node in made_of if isinstance(node, tree.Word | tree.Call)]
    # A stored model's `day` and `month` differ in nothing else.
    words += [node.name.lower() for node in made_of if isinstance(node, tree.Name) and node.of and not key.whole]
    return frozenset((t.label, t.form, *(step.says for step in t.steps)) for t in key.own), key.type, *sorted(words)


def _sums(grouping: Grouping, over_inputs: OverInputs, nodes: tree.Tree) -> Iterator[Hashable]:
    shown = {ref for column in grouping.relation.columns for ref in nodes.under(column.value.sql)}
    # One person buys on several days, so the days' distinct counts do not add up. Those of the towns do.
    of_people = all(t.class_ not in ("date", "public") for key in grouping.keys.values() for t in key.own)
    for ref, figure in grouping.figures.items():
        operators = (node.operator for one in nodes.under(ref) if isinstance(node := nodes.nodes[one], tree.Operator))
        is_distinct = "DISTINCT" in operators
        if ref in shown and figure.function in ("count", "count_if", "sum") and (of_people or not is_distinct):
            counts_rows = figure.function == "count" and not figure.filter and not is_distinct
            yield "rows" if counts_rows else over_inputs(ref, grouping.relation.sql)
