"""Columns that depend on another of their row: `class_by`, and the `until` of a birth date."""

import re
from collections.abc import Sequence
from dataclasses import replace

from deidsql.errors import StartError, did_you_mean
from deidsql.project.classes import CLASSES, STORED_AS_IS
from deidsql.project.nodes import Node, Readers
from deidsql.project.records import ClassBy, SourceColumn

CODE_SPACES = " \t\r\n\u00a0"
MAX_CODES = 10_000
_INTEGERS = ("tinyint", "smallint", "int", "bigint")


def folded(code: str, is_number: bool = False) -> str:
    """Codes that differ only in letter case, outer spaces or a number's leading zeros are one code."""
    code = code.strip(CODE_SPACES).lower()
    return str(int(code)) if is_number and re.fullmatch(r"[+-]?[0-9]{1,19}", code) else code


def read_class_by(node: Node) -> tuple[str | None, ClassBy]:
    """The class of the codes that are not listed, and the rest. A draft may leave that class open."""
    readers: Readers = {
        "column": Node.text,
        "default": lambda default: None if default.is_null else _class(default),
        "values": lambda values: tuple((code, _class(entry)) for code, entry in values.mapping().items()),
    }
    fields = node.fields(readers, readers)
    if not 0 < len(fields["values"]) <= MAX_CODES:
        raise node.error(f"`values` lists 1 to {MAX_CODES:,} codes", "write: values: {56799-0: address}")
    return fields["default"], ClassBy(fields["column"], fields["values"])


def _class(node: Node) -> str:
    return replace(node, name="class").choice(CLASSES)


def check_neighbours(columns: Sequence[SourceColumn], subject: str | None) -> None:
    by_name = {column.name.lower(): column for column in columns}

    def other(column: SourceColumn, setting: str, name: str) -> SourceColumn:
        found = by_name.get(name.lower())
        if found is None or found is column:
            hint = did_you_mean(name, [one.name for one in columns if one is not column])
            raise StartError(f"`{setting}` names `{name}`, which is no other listed column", hint, place=column.place)
        return found

    for column in columns:
        if column.until and other(column, "until", column.until).class_ not in ("date", None):
            raise StartError("`until` names a column of the class `date`, such as a death's", place=column.place)
        code = column.class_by and other(column, "class_by", column.class_by.column)
        if code and (problem := _problem(column, code, subject)):
            raise StartError(*problem, place=column.place)


def _problem(column: SourceColumn, code: SourceColumn, subject: str | None) -> tuple[str, str] | None:
    if column.name.lower() == (subject or "").lower():
        return "a subject has one class", "give it `class:`"
    if any(len(one.path) > 1 or "<" in one.data_type for one in (column, code)):
        return "`class_by` takes flat columns, not nested ones", "give the column the strictest of its classes"
    if code.class_by or code.class_ not in (*STORED_AS_IS, None):
        return f"`{code.name}` decides a class, so it is no identifier", "give it `class: public` or `class: sensitive`"
    if code.data_type not in ("string", *_INTEGERS):
        return f"the codes of `{code.name}` must be texts or whole numbers", "remove its `data_type`"
    seen: dict[str, str] = {}
    for spelled, _ in column.class_by.values if column.class_by else ():
        key = folded(spelled, code.data_type != "string")
        if not key:
            return "a code is empty", "rows with no code have the `default` class"
        if code.data_type != "string" and not re.fullmatch(r"-?[0-9]+", key):
            return f"the code `{spelled}` is no number, but `{code.name}` is {code.data_type}", "correct one of them"
        if seen.setdefault(key, spelled) != spelled:
            return (
                f"`{seen[key]}` and `{spelled}` are one code",
                "list it once: letter case and outer spaces are ignored",
            )
    return None
