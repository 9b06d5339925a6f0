"""Which columns of different sources name the same people."""

import re

from deidsql.project.records import SourceColumn, SourceTable

# One value of these means one person, whatever the table.
_EVERYWHERE = frozenset({"email", "phone", "national_id", "card"})
_ID_WORDS = frozenset({"id", "uuid", "guid", "key", "number", "no", "num"})


def kind_of(table: SourceTable, column: SourceColumn) -> str:
    """`customers.id`, `orders.customer_id` and `invoices.CustomerId` are one kind; `employees.id` is another."""
    if column.class_ in _EVERYWHERE:
        return column.class_
    words = [word for word in _words(column.name) if word not in _ID_WORDS]
    return f"{'_'.join(words) or _singular(_words(table.name)[-1])} id"


def subject_kind(table: SourceTable) -> str | None:
    return kind_of(table, table.column(table.subject)) if table.subject else None


def _words(name: str) -> list[str]:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z_]+", name) or [name]
    return re.sub(r"(?<=\w{4})(?<![au])id$", " id", " ".join(words).lower()).split()


def _singular(word: str) -> str:
    return {"people": "person"}.get(word) or re.sub(r"(?<!s)s$", "", re.sub(r"ies$", "y", word))
