"""A SELECT's expression in terms of the tables that are read, so that another model can recognise it or compute it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from deidsql.compiler.plan import HIDDEN
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Draft, carry
from deidsql.compiler.trace.expressions.functions import AGGREGATES
from deidsql.macros.values import Row

_OF_ONE_ROW = tree.Word | tree.Name | tree.Operator | tree.Bracketed | tree.Index | tree.Call | tree.Cast | tree.Case
_NOT_IN_AN_AGGREGATE = {*AGGREGATES, "rand", "randn", "random", "uuid", "shuffle", "monotonically_increasing_id"}


class OverInputs:
    def __init__(self, nodes: tree.Tree, ctes: Mapping[tree.Ref, tree.Ref]) -> None:
        self.tree, self._ctes = nodes, ctes
        self._known: dict[tuple[tree.Ref, tree.Ref], tree.Ref] = {}

    def __call__(self, ref: tree.Ref, select: tree.Ref) -> tree.Ref:
        """Each column becomes a `Name` of an `Input`. One that comes out of a UNION or the like stays as it is."""
        if (ref, select) not in self._known:
            self._known[ref, select] = ref  # a recursive CTE leads back here
            self._known[ref, select] = self._resolved(ref, select)
        return self._known[ref, select]

    def _resolved(self, ref: tree.Ref, select: tree.Ref) -> tree.Ref:
        nodes = self.tree.nodes
        node, query = nodes[ref], nodes[select]
        assert isinstance(query, tree.Select)
        if isinstance(node, tree.Select | tree.SetOperation | tree.Modified):
            return ref
        if not isinstance(node, tree.Name) or node.of not in (tables := dict(self._tables(query.tables))):
            return rebuilt(self.tree, ref, lambda part: self(part, select))
        inner = nodes[table := tables[node.of]]
        if isinstance(inner, tree.Input):
            return self.tree.add(tree.Name(node.name, table))
        for item in (nodes[one] for one in inner.items) if isinstance(inner, tree.Select) else ():
            if isinstance(item, tree.Item) and item.names == (node.name,) and not item.generates:
                value = self(item.value, table)
                return self.tree.add(tree.Bracketed((value,))) if isinstance(nodes[value], tree.Operator) else value
        return ref

    def _tables(self, ref: tree.Ref | None) -> Iterator[tuple[tree.Ref, tree.Ref]]:
        """Each alias of a FROM, with the input or the query that it stands for."""
        match self.tree.nodes[ref] if ref else None:
            case tree.Aliased(table, alias, ()):
                node = self.tree.nodes[table]
                yield alias, node.items[0] if isinstance(node, tree.Bracketed) else self._ctes.get(table, table)
            case tree.Tables(table):
                yield from self._tables(table)
            case tree.Join(left, right=right):
                yield from (*self._tables(left), *self._tables(right))


def rebuilt(nodes: tree.Tree, ref: tree.Ref, change: Callable[[tree.Ref], tree.Ref]) -> tree.Ref:
    """The node, with each of those directly below it changed."""

    def inside(field: Any) -> Any:
        if isinstance(field, str):
            return tree.REFERENCE.sub(lambda found: change(found[0]), field)
        return tuple(map(inside, field)) if isinstance(field, tuple) else field

    node: Any = nodes.nodes[ref]
    return nodes.add(node._make(map(inside, node)))


def over_rows(ref: tree.Ref, rows: Sequence[Row], draft: Draft) -> tree.Ref | None:
    """What `OverInputs` gave, as SQL for the SELECT that has those rows. None if that cannot compute it."""
    nodes, columns = draft.tree.nodes, {}
    for one in draft.tree.under(ref):
        match node := nodes[one]:
            case tree.Name(name, str(of)) if isinstance(table := nodes[of], tree.Input):
                plain = (row for row in rows if not any(inner.grouped for inner in row.route))
                if not (row := next((row for row in plain if row.input == table.name), None)):
                    return None
                columns[one] = name, row
            case tree.Name(_, None):
                return None
            case tree.Call(name) if name.startswith(HIDDEN):  # a UDF, which only its own model registers
                return None
            case tree.Call(name) if name.lower() in _NOT_IN_AN_AGGREGATE:
                return None
            case _ if not isinstance(node, _OF_ONE_ROW | tree.MacroResult | tree.Input):
                return None

    def local(part: tree.Ref) -> tree.Ref:
        if part not in columns:
            return rebuilt(draft.tree, part, local)
        name, row = columns[part]
        return carry(draft.tree, draft.slots, draft.tree.add(tree.Name(name, row.table)), row.route)

    return local(ref)
