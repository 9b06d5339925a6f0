"""Rewrites a grouping SELECT in three layers: the groups with their sizes, which of them to hide, and the rest of it.

Its windows, HAVING and LIMIT come last, so neither they nor any query above can tell of a hidden group.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from deidsql.compiler.plan import HIDDEN
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Draft, Grouping
from deidsql.compiler.trace.statistics.beside import with_totals_beside
from deidsql.compiler.trace.statistics.breakdowns import Breakdowns
from deidsql.compiler.trace.statistics.over_inputs import rebuilt
from deidsql.compiler.trace.statistics.people import Part, find_parts
from deidsql.compiler.trace.statistics.summaries import Summary
from deidsql.compiler.trace.statistics.totals import Level, Line, Totals, levels_of, totals_of
from deidsql.project.nesting import quote
from deidsql.project.records import ModelConfig


def suppress(breakdowns: Breakdowns, release: Sequence[Summary], config: ModelConfig, draft: Draft) -> tree.Ref | None:
    """Gives a query with a row for each SELECT: its `groups`, how many are `suppressed`, and how many are `blanked`.

    `release` are all the SELECTs whose rows a reader has.
    """
    tallies = []
    for one in breakdowns.summaries:
        totals = with_totals_beside(totals_of(one.grouping, draft.tree), one, release, draft)
        tallies.append(_rewrite(one.grouping, totals, breakdowns, config, draft))
    return draft.tree.add(tree.MacroResult("\nUNION ALL\n".join(tallies))) if tallies else None


class _Groups:
    """The innermost layer: the user's FROM, WHERE and GROUP BY, with a column for all that the others need of it."""

    def __init__(self) -> None:
        self.columns: dict[str, str] = {}

    def column(self, sql: str, kind: str = "value") -> str:
        return self.columns.setdefault(sql, f"{HIDDEN}{kind}_{len(self.columns)}")


def _rewrite(grouping: Grouping, totals: Totals, breakdowns: Breakdowns, config: ModelConfig, draft: Draft) -> str:
    nodes, groups, k = draft.tree.nodes, _Groups(), config.k_anonymity or 1
    select = nodes[grouping.relation.sql]
    assert isinstance(select, tree.Select)
    of_row, of_figure = find_parts(grouping, breakdowns, config, draft)
    parts = dict.fromkeys([*of_row, *(part for found in of_figure.values() for part in found)])
    hiding = _Hiding(grouping, groups, list(parts), k, levels_of(grouping, draft.tree))
    hiding.protect(totals)
    of_figure = {ref: [part for part in found if part not in of_row] for ref, found in of_figure.items()}

    def shown(ref: tree.Ref) -> str:
        column = groups.column(ref)
        return f"IF({hiding.any_of(of_figure[ref])}, NULL, {column})" if of_figure.get(ref) else column

    inner, outer = list[str](), list[str]()
    by_name = {column.sql_name: column.value for column in grouping.relation.columns}
    for ref in select.items:
        item = nodes[ref]
        assert isinstance(item, tree.Item)
        # A key keeps its position and its alias, by which GROUP BY may name it.
        is_key = not item.generates and not by_name[item.names[0]].contains & {"aggregate", "window"}
        inner.append(ref if is_key else f"count(*) AS {HIDDEN}place_{len(inner)}")
        outer.append(quote(item.names[0]) if is_key else _over_groups(ref, grouping, groups, shown, draft.tree))

    below, having, above = list[str](), list[str](), list[str]()
    for ref in select.clauses:
        if not isinstance(clause := nodes[ref], tree.Clause):
            below.append(ref)
        elif clause.keyword == "HAVING":
            having += clause.items
        else:
            above.append(_over_groups(ref, grouping, groups, shown, draft.tree))

    def passing(figure: Callable[[tree.Ref], str]) -> str:
        aliases = {name: value.sql for name, value in by_name.items()}
        return "".join(_over_groups(ref, grouping, groups, figure, draft.tree, aliases) for ref in having) or "TRUE"

    wanted, kept = passing(groups.column), f"NOT ({hiding.any_of(of_row)}) AND coalesce({passing(shown)}, FALSE)"
    inner += [f"{sql} AS {name}" for sql, name in groups.columns.items()]
    rows = draft.tree.add(tree.Select(select.hints, False, tuple(inner), None, select.tables, tuple(below)))
    rows = hiding.around(rows)
    clauses = (f"\nWHERE {kept}", *above)
    draft.rewritten[grouping.relation.sql] = tree.Select((), select.distinct, tuple(outer), select.slot, rows, clauses)
    blank = hiding.any_of(part for found in of_figure.values() for part in found)
    counts = {"groups": "TRUE", "suppressed": f"NOT ({kept})", "blanked": f"{kept} AND ({blank})"}
    listed = ", ".join(f"count_if({condition}) AS `{name}`" for name, condition in counts.items())
    return f"SELECT {listed} FROM {rows} WHERE ({wanted}) OR {kept}"


def _over_groups(
    top: tree.Ref,
    grouping: Grouping,
    groups: _Groups,
    figure: Callable[[tree.Ref], str],
    nodes: tree.Tree,
    aliases: Mapping[str, tree.Ref] | None = None,
) -> tree.Ref:
    """The same SQL, reading each key and aggregate from a column of the innermost layer."""
    keys = {key.sql for key in grouping.keys.values() if not key.constant}
    keys |= {
        node.items[0] for key in keys if isinstance(node := nodes.nodes[key], tree.Bracketed) and not node.items[1:]
    }

    def lifted(ref: tree.Ref) -> tree.Ref:
        node = nodes.nodes[ref]
        if ref in grouping.figures:
            return nodes.add(tree.MacroResult(figure(ref)))
        if ref in keys or isinstance(node, tree.Hidden) or (isinstance(node, tree.Name) and is_column(node)):
            return nodes.add(tree.MacroResult(groups.column(ref)))
        if isinstance(node, tree.Name) and not node.of and aliases and node.name in aliases:
            return nodes.add(tree.Bracketed((lifted(aliases[node.name]),)))
        if isinstance(node, tree.Aggregate) and node.window:
            # In `sum(x) OVER ()` the call is no figure, though `sum(x)` beside it is.
            call, window = (rebuilt(nodes, one, lifted) for one in (node.call, node.window))
            return nodes.add(node._replace(call=call, filter=node.filter and lifted(node.filter), window=window))
        return ref if isinstance(node, tree.Select | tree.SetOperation | tree.Modified) else rebuilt(nodes, ref, lifted)

    def is_column(name: tree.Name) -> bool:
        table = nodes.nodes[name.of] if name.of else None
        return isinstance(table, tree.Name) and not table.of and table.name.rpartition("#")[2].isdigit()

    return lifted(top)


class _Hiding:
    """The middle layers. Each decides anew, for each part of a group, whether to hide it."""

    def __init__(
        self, grouping: Grouping, groups: _Groups, parts: Sequence[Part], k: int, levels: Sequence[Level]
    ) -> None:
        self._groups, self._k, self._has_levels = groups, k, len(levels) > 1
        self._keys = list(dict.fromkeys(key.sql for key in grouping.keys.values()))
        self._sizes = {part: groups.column(part.size(), "people") for part in parts}
        self._hidden = {part: f"{size} BETWEEN 1 AND {k - 1}" for part, size in self._sizes.items()}
        if self._has_levels:
            # Spark may take two spellings for one key. Its rows would then be in no line, and have no protection.
            unknown = f"NOT ({' OR '.join(map(self._is_at, levels))})"
            self._hidden = {part: f"{hidden} OR {unknown}" for part, hidden in self._hidden.items()}
        self._layers: list[list[str]] = []

    def any_of(self, parts: Iterable[Part]) -> str:
        return " OR ".join(self._hidden[part] for part in dict.fromkeys(parts)) or "FALSE"

    def around(self, rows: str) -> str:
        for columns in self._layers:
            rows = f"SELECT *, {', '.join(columns)}\nFROM ({rows})"
        return f"({rows})"

    def protect(self, totals: Totals) -> None:
        for line in totals.lines:
            self._add_layer({part: self._is_next_to_hide(line, part) for part in self._sizes})
        if totals.nested:
            self._add_layer(
                {p: " OR ".join(self._is_next_to_hide(line, p) for line in totals.nested) for p in self._sizes}
            )
        if totals.margins:
            self._add_layer(
                {p: " OR ".join(self._sums_hidden_rows(line, p) for line in totals.margins) for p in self._sizes}
            )

    def _add_layer(self, more: Mapping[Part, str]) -> None:
        names = {part: f"{HIDDEN}hide_{len(self._layers)}_{number}" for number, part in enumerate(more)}
        self._layers.append([f"{self._hidden[part]} OR {more[part]} AS {name}" for part, name in names.items()])
        self._hidden = names

    def _is_at(self, level: Level) -> str:
        if not self._has_levels or not level.issubset(self._keys):
            return "TRUE" if level == set(self._keys) else "FALSE"
        return " AND ".join(
            f"{self._groups.column(f'grouping({key})')} = {int(key not in level)}" for key in self._keys
        )

    def _per(self, line: Line) -> str:
        columns = [self._groups.column(key) for key in self._keys if key in line.total & line.level]
        columns += [column for ends in self._ranges(line) for column in ends]
        return f"PARTITION BY {', '.join(columns)}" if columns else ""

    def _ranges(self, line: Line) -> list[tuple[str, ...]]:
        """A row's lowest and highest value of each key that only the total has. They are equal for a city's state."""
        # At most one is another SELECT's, so the order is the same in every run.
        keys = (key for key in dict.fromkeys([*self._keys, *line.total]) if key in line.total - line.level)
        return [tuple(self._groups.column(f"{end}(array({key}))") for end in ("min", "max")) for key in keys]

    def _is_hidden(self, level: Level, part: Part) -> str:
        return f"({self._is_at(level)} AND ({self._hidden[part]}) AND {self._sizes[part]} > 0)"

    def _sums_hidden_rows(self, line: Line, part: Part) -> str:
        return f"({self._is_at(line.total)} AND max({self._is_hidden(line.level, part)}) OVER ({self._per(line)}))"

    def _is_next_to_hide(self, line: Line, part: Part) -> str:
        """SQL that is true of the smallest row still shown under a total, if the hidden ones may be under k people.

        One person can be in several hidden rows, so their sizes do not add up: one member of each is counted instead.
        """
        size, hidden, by = self._sizes[part], self._is_hidden(line.level, part), self._per(line)
        covered = f"sum(IF({hidden}, {size}, 0)) OVER ({by})"
        if part.people:
            members = (
                f"size(collect_set(IF({hidden}, {self._groups.column(part.member(), 'member')}, NULL)) OVER ({by}))"
            )
            covered = f"greatest(max(IF({hidden}, {size}, 0)) OVER ({by}), {members})"
        left = f"({self._is_at(line.level)} AND NOT ({self._hidden[part]}) AND {size} > 0)"
        left = " AND ".join([left, *(f"{low} <=> {high}" for low, high in self._ranges(line))])
        order = ", ".join([f"({left}) DESC", next(iter(self._sizes.values())), *map(self._groups.column, self._keys)])
        # If the total itself is hidden, adding up its rows must not give it back.
        hides = f"max({hidden} OR {self._is_hidden(line.total, part)}) OVER ({by})"
        return f"({left} AND {hides} AND {covered} < {self._k} AND rank() OVER ({by} ORDER BY {order}) = 1)"
