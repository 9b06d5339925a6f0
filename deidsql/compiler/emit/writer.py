"""Writes the checked tree as Spark SQL. No bracket is added or dropped, so Spark's precedence decides as written."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from functools import cache

from deidsql.compiler.plan import HIDDEN
from deidsql.compiler.render.parse import MAX_SQL_LENGTH, too_long
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Slots
from deidsql.errors import DeidsqlError
from deidsql.project.nesting import quote

MAX_COMPILED_LENGTH = 10_000_000
_KEY, _TOKEN = f"{HIDDEN}key", f"{HIDDEN}token"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def within_limit(sql: str) -> str:
    if len(sql) > MAX_COMPILED_LENGTH:
        problem = f"its compiled SQL is longer than {MAX_COMPILED_LENGTH:,} characters"
        raise DeidsqlError(problem, "store some of the ephemeral models under it as tables")
    return sql


class Writer:
    """Writes the queries of one model, and notes what they read and call.

    With `unfiltered`, no WHERE or join drops a row of that input, so an increment sees the keys that it leaves out.
    """

    def __init__(self, nodes: Mapping[tree.Ref, tree.Node], model: str, slots: Slots, unfiltered: str | None) -> None:
        self._nodes, self._model, self._slots, self._unfiltered = nodes, model, slots, unfiltered
        # A macro repeats its argument, and a hidden column is called after the one below it.
        self._once = cache(self.write)
        self.inputs: dict[str, str] = {}  # the view of each source and stored model
        self.lookups: dict[str, str] = {}
        self.called: dict[str, None] = {}

    def write(self, sql: str) -> str:
        """A reference, or a macro's SQL around references."""
        if (node := self._nodes.get(sql)) is not None:
            return within_limit(self._expression(node))
        return "".join([self.write(one) if one in self._nodes else one for one in tree.REFERENCE.split(sql)])

    def _list(self, items: Iterable[str], separator: str = ", ") -> str:
        return within_limit(separator.join([self.write(item) for item in items]))

    def _optional(self, before: str, item: str | None, after: str = "") -> str:
        return f"{before}{self.write(item)}{after}" if item else ""

    def _expression(self, node: tree.Node) -> str:
        write = self.write
        match node:
            case tree.Name(name, of):
                return self._optional("", of, ".") + quote(name)
            case tree.Word(text):
                return text
            case tree.Operator(operator, left, right):
                return f"{write(left)} {operator} {write(right)}" if left else f"{operator} {write(right)}"
            case tree.Call(name, arguments):
                self.called[name] = None
                return f"{name}({self._list(arguments)})"
            case tree.MacroResult(sql):
                if len(self._once(sql)) > MAX_SQL_LENGTH:
                    raise too_long()
                return self._once(sql)
            case tree.Bracketed(items):
                return f"({self._list(items)})"
            case tree.Index(of, index):
                return f"{write(of)}[{write(index)}]"
            case tree.Cast(value, type_, safe):
                return f"{'try_cast' if safe else 'CAST'}({write(value)} AS {type_})"
            case tree.Case(operand, branches, default):
                start = f"CASE{self._optional(' ', operand)}"
                whens = "".join([f" WHEN {write(when)} THEN {write(then)}" for when, then in branches])
                return f"{start}{whens}{self._optional(' ELSE ', default)} END"
            case tree.Hidden(name, value, table):
                return self._optional("", table, ".") + HIDDEN + (name or f"c{digest(self._once(str(value)))}")
        return self._clause(node)

    def _clause(self, node: tree.Node) -> str:
        write = self.write
        match node:
            case tree.Item(value, names, generates):
                if generates:
                    return f"{write(value)} AS ({', '.join(map(quote, names))})"
                return write(value) if self._is_called(value, names[0]) else f"{write(value)} AS {quote(names[0])}"
            case tree.Sorted(value, descending, nulls_first):
                nulls = f" NULLS {'FIRST' if nulls_first else 'LAST'}" if descending == nulls_first else ""
                return write(value) + " DESC" * descending + nulls
            case tree.Aggregate(call, order, filter_, ignoring, window):
                sql = write(call) + (f" WITHIN GROUP (ORDER BY {self._list(order)})" if order else "")
                sql += self._optional(" FILTER (WHERE ", filter_, ")")
                return sql + (f" {ignoring} NULLS" if ignoring else "") + self._optional(" OVER ", window)
            case tree.Window(partition, order, frame, bounds):
                pieces = [
                    f"{words} BY {self._list(by)}" for words, by in (("PARTITION", partition), ("ORDER", order)) if by
                ]
                ends = [f"{write(amount)} {side}".strip() for amount, side in bounds]
                pieces += [f"{frame} {'BETWEEN ' * (len(ends) - 1)}{' AND '.join(ends)}"] if frame else []
                return f"({' '.join(pieces)})"
            case tree.Clause(keyword, items):
                return f"\n{keyword} {self._list(items)}"
            case tree.GroupBy(keys, groupings, macro_keys):
                listed = self._list(keys) + "".join(f" {write(one)}" for one in groupings)
                return f"\nGROUP BY {listed}" + "".join(f", {write(one)}" for one in macro_keys)
            case tree.Where(condition, inputs):
                return f"\nWHERE {'TRUE OR ' * (self._unfiltered in inputs)}{write(condition)}"
        return self._query(node)

    def _is_called(self, value: tree.Ref, name: str) -> bool:
        """Whether it is a table's column of that name, and so needs no alias."""
        column = self._nodes[value]
        table = self._nodes[column.of] if isinstance(column, tree.Name) and column.of and column.name == name else None
        return isinstance(table, tree.Name) and not table.of and "`" not in name + table.name

    def _query(self, node: tree.Node) -> str:
        write = self.write
        match node:
            case tree.Select(hints, distinct, items, slot, tables, clauses):
                start = "SELECT" + (f" /*+ {self._list(hints)} */" if hints else "") + " DISTINCT" * distinct
                columns = [write(item) for item in items]
                columns += [f"{write(sql)} AS {write(name)}" for name, sql in self._slots.get(slot or "", {}).items()]
                rest = self._optional("\nFROM ", tables) + self._list(clauses, "")
                return f"{start}\n  " + ",\n  ".join(columns) + rest
            case tree.Modified(query, clauses):
                return write(query) + self._list(clauses, "")
            case tree.SetOperation(operator, left, right):
                return f"{write(left)}\n{operator}\n{write(right)}"
            case tree.Values(rows):
                return f"VALUES {self._list(rows)}"
            case tree.Pivot(read, tables, unpivot, include_nulls, results, key, choices):
                selected = ", ".join(f"{write(value)} AS {quote(name)}" for value, name in read)
                source = f"(SELECT {selected} FROM {write(tables)})"
                keyword = f"UNPIVOT {'INCLUDE NULLS ' * include_nulls}" if unpivot else "PIVOT "
                clause = f"{keyword}({self._list(results)} FOR {write(key)} IN ({self._list(choices)}))"
                return f"(SELECT * FROM {source} {clause})"
        return self._table(node)

    def _table(self, node: tree.Node) -> str:
        write = self.write
        match node:
            case tree.Input(name):
                return self.inputs.setdefault(name, self._view(name, name))
            case tree.Aliased(table, alias, names):
                return f"{write(table)} AS {write(alias)}" + (f"({', '.join(map(quote, names))})" if names else "")
            case tree.Sampled(table, amount, unit, seed):
                sample = f"{write(table)} TABLESAMPLE ({write(amount)} {unit})"
                return sample + self._optional(" REPEATABLE (", seed, ")")
            case tree.Tables(table, views, joins, in_join):
                # No join can follow a LATERAL VIEW, so there it is written as a join itself.
                first = write(table)
                lateral = [self._lateral(self._nodes[view], in_join or bool(joins)) for view in views]
                return " ".join([first, *lateral, *map(write, joins)])
            case tree.Join():
                return self._join(node)
            case tree.VaultJoin(alias, lookup, value):
                view = self.lookups.setdefault(lookup, self._view("vault", quote(lookup)))
                tokens = f"(SELECT digest AS {_KEY}, token AS {_TOKEN} FROM {view})"
                return f"LEFT JOIN {tokens} AS {write(alias)} ON {write(alias)}.{_KEY} = {write(value)}"
            case tree.CommonValuesJoin(alias, value, size, tables, where, at_least, top):
                rows = write(f"SELECT {value} AS {_KEY}, {size} AS size FROM {tables}{where or ''}")
                largest = f" ORDER BY size DESC, {_KEY} LIMIT {top}" if top else ""
                kept = f"SELECT {_KEY} FROM ({rows} GROUP BY 1) WHERE {_KEY} IS NOT NULL AND size >= {at_least}"
                return f"LEFT JOIN ({kept}{largest}) AS {write(alias)} ON {write(alias)}.{_KEY} = {write(value)}"
        raise TypeError(type(node))

    def _lateral(self, view: tree.Node, as_join: bool) -> str:
        assert isinstance(view, tree.LateralView)
        call, alias, columns = self.write(view.call), self.write(view.alias), ", ".join(map(quote, view.columns))
        if as_join:
            return f"{'LEFT ' * view.outer}JOIN LATERAL {call} AS {alias}({columns}) ON TRUE"
        return f"LATERAL VIEW {'OUTER ' * view.outer}{call} {alias} AS {columns}"

    def _join(self, join: tree.Join) -> str:
        """Unfiltered, it keeps each row of that input's side, and multiplies none anew."""
        left, right = self.write(join.left), self.write(join.right)
        kind, condition = join.kind, join.condition and self.write(join.condition)
        on_left = self._unfiltered in join.left_inputs
        if on_left or (self._unfiltered in join.right_inputs and not join.lateral):
            kind = ("LEFT",) if on_left else ("RIGHT",)
            if not join.lateral and (not condition or {"SEMI", "ANTI"} & set(join.kind)):
                condition = f"FALSE AND ({condition})" if condition else "FALSE"
        sql = " ".join([left, *kind, "JOIN LATERAL" if join.lateral else "JOIN", right])
        return f"{sql} ON {condition}" if condition else sql

    def _view(self, label: str, name: str) -> str:
        """Models run side by side in one session, so each has views of its own."""
        return f"{HIDDEN}{re.sub(r'[^a-z0-9]+', '_', label.lower())[:60]}_{digest(f'{self._model} {name}')}"
