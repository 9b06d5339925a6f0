"""Hashes of what a model's SQL does around its macros, for `diff`. Aliases, layout and CTEs leave no mark on them."""

import ast
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce

from deidsql.compiler.plan import CompiledModel, Meaning
from deidsql.compiler.render.parse import deep_stack
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Traced

Columns = dict[str, str]  # each one's hash, by its name in lower case
_AS_IS = "="  # before the name of a source column that no SQL has changed
_LOSSLESS = ("string", "date", "timestamp")
_EITHER_WAY = ("=", "<>", "<=>", "IS DISTINCT FROM", "+", "*")
_MIRRORED = {">": "<", ">=": "<="}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def meaning_of(forms: Sequence[Traced], earlier: Mapping[str, CompiledModel]) -> Meaning:
    """`forms` is a query, and its form under `is_incremental()` if that differs."""
    first, *others = (_meaning(form, earlier) for form in forms)
    for other in others:
        columns = (a if a == b else digest(a, b) for a, b in zip(first.columns, other.columns, strict=True))
        first = Meaning(tuple(columns), digest(first.rows, other.rows), first.conditions + other.conditions)
    return first


@deep_stack()
def _meaning(traced: Traced, earlier: Mapping[str, CompiledModel]) -> Meaning:
    reader = _Reader(traced, earlier)
    for draft in traced.draft.with_inlined():
        for name, query in [*draft.ctes, *filter(None, [draft.exported])]:
            reader.tables[name] = reader.table(query)
    found = reader.table(traced.relation.sql)
    hashes = (found.get(column.sql_name.lower(), "") for column in traced.relation.columns)
    columns = tuple(None if one.startswith(_AS_IS) else one for one in hashes)
    return Meaning(columns, digest(sorted(set(reader.conditions))), tuple(sorted(reader.conditions)))


@lru_cache(64)
def code_meaning(code: str, name: str) -> str:
    """Of one function or class of a Python file, with all of the file that it may use. Its own names leave no mark."""
    body = ast.parse(code).body
    defined = {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    used = [node for node in body if node is defined.get(name) or node not in defined.values()]
    for statement in used:
        named = {inner.id for inner in ast.walk(statement) if isinstance(inner, ast.Name)}
        used += [one for key, one in defined.items() if key in named and one not in used]
    kept = ast.Module([node for node in body if node in used], [])
    nodes = list(ast.walk(kept))
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name"}
    named_nodes = [(node, fields[type(node)]) for node in nodes if type(node) in fields]
    methods = {one for node in nodes if isinstance(node, ast.ClassDef) for one in node.body}
    bound = [getattr(node, field) for node, field in named_nodes if _binds(node) and node not in methods]
    numbers = {word: f"_{number}" for number, word in enumerate(dict.fromkeys(bound))}
    for node, field in named_nodes:
        setattr(node, field, numbers.get(getattr(node, field), getattr(node, field)))
    for node in nodes:
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        if isinstance(node, ast.FunctionDef):
            for call in (one for one in node.decorator_list if isinstance(one, ast.Call)):
                call.keywords = [keyword for keyword in call.keywords if keyword.arg != "reason"]
    return digest(ast.dump(kept))


def _binds(node: ast.AST) -> bool:
    return not isinstance(node, ast.Name) or isinstance(node.ctx, ast.Store)


class _Reader:
    def __init__(self, traced: Traced, earlier: Mapping[str, CompiledModel]) -> None:
        self._tree, self._project, self._earlier = traced.draft.tree, traced.draft.project, earlier
        self._udfs = {name: call for draft in traced.draft.with_inlined() for name, call in draft.udfs.items()}
        self.tables: dict[tree.Ref, Columns] = {}  # by alias, or by the name of a CTE
        self.conditions: list[str] = []  # all that decides which rows there are
        self._outputs: Columns = {}  # of the SELECT in hand, so far
        self._known: dict[tree.Ref, str] = {}

    def table(self, ref: tree.Ref) -> Columns:
        """Also notes its conditions, and the aliases that it brings."""
        match node := self._tree.nodes[ref]:
            case tree.Input(name):
                return self._input(name)
            case tree.Name():
                return self.tables.get(ref, {})
            case tree.Bracketed((inner,)):
                return self.table(inner)
            case tree.Select():
                outside, self._outputs, self._known = (self._outputs, self._known), {}, {}
                columns = self._select(node)
                self._outputs, self._known = outside
                return columns
            case tree.Modified(query, clauses):
                self._note_clauses(clauses)
                return self.table(query)
            case tree.SetOperation(operator, left, right):
                first, second = self.table(left), self.table(right)
                self.conditions.append(operator)
                return {name: _either(a, b) for (name, a), b in zip(first.items(), second.values(), strict=False)}
            case tree.Aliased(inner, alias, names):
                columns = self.table(inner)
                listed = zip(names, [*columns.values(), *[columns.get("", "")] * len(names)], strict=False)
                self.tables[alias] = {name.lower(): one for name, one in listed} if names else columns
            case tree.LateralView(call, alias, names):
                self.tables[alias] = {name.lower(): digest(self.value(call), n) for n, name in enumerate(names)}
            case tree.Tables(inner, views):
                for one in (inner, *views):
                    self.table(one)
            case tree.Sampled(inner, amount, unit):
                self.conditions.append(f"FILTER {digest(self.value(amount), unit)}")
                return self.table(inner)
            case tree.Join(left, kind, _, right, condition):
                self.table(left), self.table(right)
                kinds = " ".join(word for word in kind if word not in ("INNER", "OUTER"))
                self.conditions += [f"JOIN {kinds} {one}" for one in (self._operands(condition) if condition else "")]
            case _:
                if isinstance(node, tree.Pivot):
                    self.table(node.tables)
                return {"": self._parts(node)}  # stands for each of its columns
        return {}

    def _input(self, name: str) -> Columns:
        if name not in self._earlier:
            return {"": _AS_IS}
        model = self._earlier[name]
        # A change in a published table's SQL is reported for that table, and not again for its readers.
        hashes = [None] * len(model.columns) if model.published else model.meaning.columns
        return {
            column.name.lower(): own or _AS_IS + "+".join(sorted({one.column.lower() for one in column.origins}))
            for column, own in zip(model.columns, hashes, strict=True)
        }

    def _select(self, node: tree.Select) -> Columns:
        if node.tables:
            self.table(node.tables)
        for item in (self._tree.nodes[one] for one in node.items):
            assert isinstance(item, tree.Item)
            value = self.value(item.value)
            self._outputs |= {
                name.lower(): digest(value, n) if item.generates else value for n, name in enumerate(item.names)
            }
        self._note_clauses(node.clauses)
        group = next((one for ref in node.clauses if isinstance(one := self._tree.nodes[ref], tree.GroupBy)), None)
        if group is None:
            return self._outputs
        # A mean over smaller groups tells more.
        keys = sorted(map(self._key, [*group.keys, *group.groupings]))
        self.conditions.append(f"GROUP {digest(keys)}")
        return {name: one if one in keys else digest(one, keys) for name, one in self._outputs.items()}

    def _key(self, ref: tree.Ref) -> str:
        node, outputs = self._tree.nodes[ref], list(self._outputs.values())
        if isinstance(node, tree.Word) and node.text.isdecimal() and 0 < int(node.text) <= len(outputs):
            return outputs[int(node.text) - 1]
        return digest(sorted(outputs)) if node == tree.Word("ALL") else self.value(ref)

    def _note_clauses(self, clauses: Sequence[tree.Ref]) -> None:
        for ref in clauses:
            match self._tree.nodes[ref]:
                case tree.Where(condition) | tree.Clause("HAVING" | "QUALIFY", (condition,)):
                    self.conditions += [f"FILTER {one}" for one in self._operands(condition)]
                case tree.Clause("LIMIT" | "OFFSET"):
                    self.conditions.append(f"FILTER {self.value(ref)}")

    def _operands(self, ref: tree.Ref, chained: str = "AND") -> Iterator[str]:
        waiting = [ref]
        while waiting:
            match self._tree.nodes[one := waiting.pop()]:
                case tree.Operator(operator, str(left), right) if operator == chained:
                    waiting += [left, right]
                case tree.Bracketed((inner,)):
                    waiting.append(inner)
                case _:
                    yield self.value(one)

    def value(self, ref: tree.Ref) -> str:
        if ref not in self._known:
            self._known[ref] = self._value(ref)
        return self._known[ref]

    def _value(self, ref: tree.Ref) -> str:
        if given := self._tree.macro_inputs.get(ref):
            return reduce(_either, map(self.value, given))
        match node := self._tree.nodes[ref]:
            case tree.Name(name, None):
                return self._outputs.get(name.lower(), "a parameter")
            case tree.Name(name, str(of)) if of in self.tables:
                columns = self.tables[of]
                return columns.get(name.lower()) or _member(columns.get("", ""), name)
            case tree.Name(name, str(of)):
                return _member(self.value(of), name)
            case tree.Bracketed((inner,)):
                return self.value(inner)
            case tree.Cast(inner, type_) if type_.lower() in _LOSSLESS and self.value(inner).startswith(_AS_IS):
                return self.value(inner)
            case tree.Operator("AND" | "OR" as operator):
                return digest(operator, sorted(self._operands(ref, operator)))
            case tree.Operator(operator, str(left), right) if operator in _EITHER_WAY:
                return digest(operator, sorted([self.value(left), self.value(right)]))
            case tree.Operator(operator, str(left), right) if operator in _MIRRORED:
                return self.value(self._tree.add(tree.Operator(_MIRRORED[operator], right, left)))
            case tree.Operator("IN", str(left), right) if isinstance(listed := self._tree.nodes[right], tree.Bracketed):
                return digest("IN", self.value(left), sorted(map(self.value, listed.items)))
            case tree.Call(name, arguments):
                udf = self._project.udfs.get(self._udfs[name].params.get("udf", "")) if name in self._udfs else None
                return digest(code_meaning(udf.code, udf.name) if udf else name.lower(), self._parts(arguments))
            case tree.Select() | tree.SetOperation() | tree.Modified():
                self.conditions.append("SUBQUERY")
                return digest(list(self.table(ref).values()))
        return digest(type(node).__name__, self._parts(node))

    def _parts(self, part: object) -> str:
        if isinstance(part, tuple):
            return digest([self._parts(one) for one in part])
        return tree.REFERENCE.sub(lambda found: self.value(found[0]), str(part))


def _member(whole: str, name: str) -> str:
    if whole.startswith(_AS_IS):
        return f"{whole}{'.' * (whole != _AS_IS)}{name.lower()}"
    return digest(whole, name.lower())


def _either(one: str, other: str) -> str:
    return min(one, other) if one == other or one[:1] == other[:1] == _AS_IS else digest(sorted([one, other]))
