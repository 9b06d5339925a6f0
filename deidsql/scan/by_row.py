"""Drafts the settings by which one column depends on another of its row: `class_by`, and an age that stops at death."""

import re
from dataclasses import replace

from deidsql.project.classes import STORED_AS_IS
from deidsql.recognize.hints import words_of
from deidsql.scan.findings import ColumnFinding, TableFinding

_DEATH = re.compile(r"death|deceased|^(died|dod)$")


def with_row_settings(finding: TableFinding) -> TableFinding:
    codes = {column.coding.column for column in finding.columns if column.coding}
    death = next((one.name for one in finding.columns if is_death(finding, one)), None)

    def settled(column: ColumnFinding) -> ColumnFinding:
        if column.coding:
            # Past the sample there may be more codes, so the class of the others is the user's to choose.
            reason = () if finding.whole else ("codes outside the sample get this class too",)
            return replace(column, class_="sensitive", sure=finding.whole, evidence=reason)
        if column.name in codes and column.class_ not in STORED_AS_IS:
            return replace(column, class_="sensitive", sure=True)
        return replace(column, until=death) if column.class_ == "birth_date" else column

    mixed = any(column.coding and column.name == finding.subject for column in finding.columns)
    return replace(finding, columns=tuple(map(settled, finding.columns)), subject=None if mixed else finding.subject)


def is_death(finding: TableFinding, column: ColumnFinding) -> bool:
    words = set(words_of(column.name))
    words |= set(words_of(finding.table.name)) if words <= {"date", "time", "datetime"} else set()
    return any(map(_DEATH.search, words)) and column.class_ == "date" and not column.left_out and "." not in column.name
