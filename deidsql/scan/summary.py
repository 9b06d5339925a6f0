"""A scan's findings as lines for people and as JSON for programs."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from deidsql.macros.defaults import WITHOUT_DEFAULT, default_macro
from deidsql.results import count
from deidsql.scan.findings import ColumnFinding, TableFinding

_WIDEST = 40


def as_json(finding: TableFinding, safe_harbor: bool) -> dict[str, Any]:
    table = finding.table
    return {
        "source": table.source,
        "name": table.name,
        "format": table.format,
        "location": table.path or table.table or (finding.catalog and ".".join(finding.catalog.id)),
        "declared": finding.is_declared,
        "rows": finding.rows,
        "bad_rows": finding.bad_rows,
        "whole": finding.whole,
        "subject": finding.subject,
        "columns": [_column_json(column, safe_harbor) for column in _with_fields(finding)],
        "absent": list(finding.absent),
        "error": str(finding.error) if finding.error else None,
    }


def as_lines(finding: TableFinding, safe_harbor: bool, usual_macros: bool = True) -> Iterator[str]:
    rows = f"{'' if finding.whole else 'a sample of '}{count(finding.rows, 'row')}"
    broken = finding.bad_rows and f"{finding.bad_rows:,} more that are broken"
    headless = finding.table.options.get("header") == "false" and "no header"
    facts = (rows, broken, headless, finding.subject and f"subject {finding.subject}")
    yield f"{finding.table.id}  ({', '.join(str(fact) for fact in facts if fact)})"
    head = ["column", *["declared"] * finding.is_declared, "class", "type", "macro", "distinct", "evidence"]
    cells = [head, *(_cells(column, finding, safe_harbor) for column in _with_fields(finding))]
    if not usual_macros:  # a draft for a purpose chooses others
        cells = [[cell for name, cell in zip(head, row, strict=True) if name != "macro"] for row in cells]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*cells, strict=True)]
    for row in cells if finding.columns else ():
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
    for column in finding.columns:
        if column.contradiction:
            yield f"  contradicted: `{column.name}` is declared {column.declared}, but {column.contradiction}"
        elif column.caution:
            yield f"  check: `{column.name}` is declared {column.declared}, but {column.caution}"
        elif column.coding:
            codes = Counter(answer.class_ for answer in column.coding.answers)
            classes = ", ".join(f"{class_} for {count(number, 'code')}" for class_, number in codes.items())
            yield f"  note: the class of `{column.name}` depends on `{column.coding.column}`: {classes}"
        elif remark := column.left_out or (None if column.declared else column.typed.doubt):
            yield f"  note: `{column.name}`{' ' if column.left_out else ': '}{remark}"
    if new := [f"`{column.name}`" for column in finding.columns if column.new]:
        yield f"  new, and not read until listed: {', '.join(new)}"
    if finding.absent:
        yield f"  declared, but not in these rows: {', '.join(f'`{name}`' for name in finding.absent)}"


def _with_fields(finding: TableFinding) -> Iterator[ColumnFinding]:
    for column in finding.columns:
        yield column
        yield from column.inner if column.typed.data_type == "string" and not column.under else ()


def _cells(column: ColumnFinding, finding: TableFinding, safe_harbor: bool) -> list[str]:
    entities = [f"{entity} in {number}" for entity, number in column.entities.items()]
    return [
        column.name,
        *[column.declared or ("(new)" if column.new else "(unset)")] * finding.is_declared,
        (column.class_ or "") + ("" if column.sure else "?"),
        column.typed.data_type,
        _macro(column, safe_harbor) or "-",
        f"{column.distinct:,} of {column.filled:,}",
        ", ".join([*column.evidence, *entities]),
    ]


def _column_json(column: ColumnFinding, safe_harbor: bool) -> dict[str, Any]:
    return {
        "name": column.name,
        "class": column.class_ if column.sure else None,
        "likely_class": column.class_,
        "class_by": column.coding and column.coding.column,
        "data_type": column.typed.data_type,
        "format": column.typed.format,
        "macro": _macro(column, safe_harbor),
        "filled": column.filled,
        "distinct": column.distinct,
        "evidence": list(column.evidence),
        "entities": dict(column.entities),
        "declared_class": column.declared,
        "new": column.new,
        "contradiction": column.contradiction,
        "note": column.caution or column.left_out or column.typed.doubt,
    }


def _macro(column: ColumnFinding, safe_harbor: bool) -> str | None:
    if column.class_ is None or column.class_ in WITHOUT_DEFAULT:
        return None
    return default_macro(column.class_, safe_harbor)[0]
