"""Writes a table's model."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from deidsql.databases.types import empty_bytes
from deidsql.macros.defaults import FOR_DEVELOPMENT
from deidsql.macros.sql import literal
from deidsql.project.nesting import quote
from deidsql.project.records import DEFAULT_ENTITY, Project
from deidsql.scan.development.dates import JOINED, Shift, row_subject, shifts
from deidsql.scan.development.keys import written_call
from deidsql.scan.development.people import in_any_case, picked_by
from deidsql.scan.development.schema import Field, Table
from deidsql.scan.draft import as_name, as_sql, as_text, source_call
from deidsql.udfs.alike.kinds import UNIQUE_KINDS

_NO_LIMIT = 10_000  # a column this long holds whatever is made
_EPOCH = {"epoch_seconds": "unix_seconds", "epoch_millis": "unix_millis"}
_ORDERED_PAIR = re.compile(r"""\(*["`]?(\w+)["`]? ([<>])=? ["`]?(\w+)["`]?\)*""")


class Writer:
    def __init__(self, project: Project, table: Table, shared_emails: Collection[Field]) -> None:
        self._project, self._table = project, table
        self._by, self._shifts = picked_by(table, shared_emails), shifts(table)
        self._row_subject, self._in_any_case = row_subject(table), in_any_case(shared_emails)

    def model(self, settings: Mapping[str, Any]) -> str:
        items = self._items(list(self._table.fields.values()), last_comma=False)
        lines = [f"<< config({_arguments(settings)}) >>"] if settings else []
        lines += ["select", *items, f"from << {source_call(self._table.finding)} >>"]
        lines += _joins(self._table) if any(JOINED in item for item in items) else []
        return "\n".join(lines) + "\n"

    def additions(self, has_join: bool) -> list[str]:
        """The select items of the columns that are new."""
        if not has_join and self._row_subject == JOINED:
            self._row_subject = self._table.subject_key
            self._shifts = {name: Shift(self._row_subject) for name in self._shifts}
        return self._items([one for one in self._table.fields.values() if one.is_new], last_comma=True)

    def _items(self, fields: Sequence[Field], last_comma: bool) -> list[str]:
        # A file's nested fields are columns of their own in the source, and one struct or array in the model.
        roots: dict[str, list[Field]] = {}
        for field in (one for one in fields if not one.found.part):
            is_nested = not self._table.finding.catalog and self._table.finding.table.format != "csv"
            roots.setdefault(re.split(r"[.[]", field.name)[0] if is_nested else field.name, []).append(field)
        lines = []
        for at, (name, own) in enumerate(roots.items(), 1):
            sql = self._in_order(own[0]) if own[0].name == name else self._inside(name, own)
            is_named = sql == as_name(name) or re.fullmatch(rf"<< \w+\({re.escape(_text(name))}[^<]*>>", sql)
            item = (sql if is_named else f"{sql} as {as_name(name)}") + "," * (last_comma or at < len(roots))
            lines.append(f"    {item}" + f"  -- {own[0].note}" * (own[0].name == name and bool(own[0].note)))
        return lines

    def _in_order(self, field: Field) -> str:
        """`CHECK (a < b)` keeps a pair of keys from being stored twice. Their codes are put in order again."""
        for found in filter(None, (_ORDERED_PAIR.fullmatch(check.sql) for check in field.checks)):
            pair = [self._table.fields.get(name) for name in (found[1], found[3])]
            if all(one and one.how == "key" and one.entity == field.entity and not one.column.nullable for one in pair):
                function = "least" if (pair[0] is field) == (found[2] == "<") else "greatest"
                return f"{function}({', '.join(self._sql(one) for one in pair if one)})"
        return self._put_together(field) if field.parts else self._sql(field)

    def _put_together(self, whole: Field) -> str:
        """An id that points at several tables takes the codes of the one that its row names."""
        lines = ["case"]
        for field, part in ((one, one.found.part) for one in whole.parts if one.found.part):
            is_number = self._table.fields[part.kind].is_integer
            values = ", ".join(value if is_number else literal(value) for value in part.values)
            sql = self._sql(field) if field.data_type == whole.data_type else f"cast({self._sql(field)} as string)"
            lines.append(f"    when {as_name(part.kind)} in ({values}) then {sql}")
        return "\n    ".join([*lines, f"    else {self._sql(whole)}", "end"])

    def _sql(self, field: Field) -> str:
        name, how, column = field.name, field.how, field.column
        old = next((end for end in field.group if not end.is_new), None)
        if old and how != "date" and (call := written_call(self._project, old)) and "by=" not in call:
            return re.sub(r"""(["']).*?\1""", lambda _: _text(name), call, count=1)
        if how == "keep" and field.only:
            listed = ",".join(f"\n        {as_sql(literal(value))}" for value in field.only)
            return f"if({as_name(name)} in ({listed}\n    ), {as_name(name)}, {_call('key', name, keep_type=True)})"
        if how == "keep":
            return as_name(name)
        if how == "inside":
            return self._inside(name, field.inner)
        if how == "date":
            call = _call("date", name, **self._shift(self._shifts[name]))
            in_epoch = self._table.finding.catalog and _EPOCH.get(field.found.typed.format or "")
            return f"{in_epoch}({call})" if in_epoch else call
        if how == "blank":
            empty = f"X'{empty_bytes(column)}'" if field.data_type == "binary" else "'{}'" if column.is_array else "''"
            must_be_filled = not column.nullable or any(len(check.columns) > 1 for check in field.checks)
            return f"coalesce({_call('nothing', name)}, {empty})" if must_be_filled else _call("nothing", name)
        length = field.length if (field.length or _NO_LIMIT) < _NO_LIMIT else None
        if how == "text":
            return f"left({_call('text', name)}, {length})" if length else _call("text", name)
        value = f"substr({quote(name)}, {len(field.prefix) + 1})" if field.prefix else name
        if how == "key":
            call = _call("key", value, keep_type=True, below=field.below)
        else:
            # Where the collation ignores case, a foreign key may be spelled otherwise than its parent.
            if value == name and (field in self._in_any_case or any(end.column.ignores_case for end in field.group)):
                value = f"lower({quote(name)})"
            length = len(str(field.capacity)) - 1 if field.is_integer else length
            by, unique = self._by.get(name), field.is_unique and how in UNIQUE_KINDS
            as_long = how in ("shape", "phone", "words", "degrees") and not unique
            options = {"by": by and (by if len(by) > 1 else by[0]), "unique": unique, "length": not as_long and length}
            call = _call("made up", value, how, **options)
        return f"concat({as_sql(literal(field.prefix))}, {call})" if field.prefix else call

    def _inside(self, name: str, fields: Sequence[Field]) -> str:
        if not self._table.finding.catalog and all(one.how == "keep" for one in fields):
            return as_name(name)
        if any(one.how == "blank" for one in fields):
            return _call("nothing", name)
        rules = {one.name.removeprefix(name).removeprefix("."): _rule(one) for one in fields}
        options = self._shift(Shift(self._row_subject)) if "date" in rules.values() else {}
        under = self._table.fields[name].found.under if name in self._table.fields else None
        return _call("inside", name, rules, under=under, **options)

    def _shift(self, shift: Shift) -> dict[str, Any]:
        is_default = shift.subject is not None and shift.subject == self._table.subject
        return shift._replace(subject=None if is_default else shift.subject or "'everyone'")._asdict()


def _rule(field: Field) -> str:
    if field.how == "key":
        return f"key {field.entity or DEFAULT_ENTITY}" + f" below {field.below}" * bool(field.below)
    return {"text": "words", "inside": "shape"}.get(field.how, field.how)


def _joins(table: Table) -> Iterator[str]:
    """Each parent gives only its key and the next one, under new names, so that no column needs its table's name."""
    yield "-- Whose row it is, so that its dates move with that person's others."
    way = table.way_to_subject
    ours: Sequence[str] = way[0].columns
    for step, link in enumerate(way, 1):
        keys = [f"_key{step}_{at}" for at, _ in enumerate(ours, 1)]
        onward = way[step].columns if step < len(way) else (str(link.parent.subject),)
        names = [f"_next{step}_{at}" for at, _ in enumerate(onward, 1)] if step < len(way) else [JOINED]
        pairs = zip((*link.parent_columns, *onward), (*keys, *names), strict=True)
        columns = ", ".join(f"{as_name(column)} as {alias}" for column, alias in pairs)
        on = " and ".join(f"{as_name(one)} = {key}" for one, key in zip(ours, keys, strict=True))
        yield f"left join (select {columns} from << {source_call(link.parent.finding)} >>) parent{step} on {on}"
        ours = names


def _call(job: str, *arguments: Any, **options: Any) -> str:
    given = [*map(_value, arguments), _arguments({name: value for name, value in options.items() if value})]
    return f"<< {FOR_DEVELOPMENT[job]}({', '.join(filter(None, given))}) >>"


def _arguments(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_value(value)}" for name, value in options.items())


def _value(value: Any) -> str:
    if isinstance(value, dict):
        pairs = [f"{_text(key)}: {_text(inner)}" for key, inner in value.items()]
        lines = "".join(f"\n        {one}," for one in pairs) + "\n    "
        return "{" + (", ".join(pairs) if len(pairs) < 4 else lines) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return _text(value) if isinstance(value, str) else str(value).lower()


def _text(value: str) -> str:
    return f"'{value}'" if re.fullmatch(r"[\w .,`()\[\]-]*", value) else as_text(value, quoted=True)
