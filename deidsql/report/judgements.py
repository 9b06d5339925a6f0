"""What no test can settle, and so whoever approves the release must."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from deidsql.report.concerns import concerns_of
from deidsql.report.records import Report, Table
from deidsql.report.risk import risk_of
from deidsql.results import count

_MOST_NAMED = 3


class Judgement(NamedTuple):
    label: str
    text: str
    link: str  # the id of the part that says more


def judgements(report: Report) -> Iterator[Judgement]:
    nodes = report.lineage.nodes
    tables = [table for table in report.tables if table.published and table.made_by]

    def named(some: Sequence[Table]) -> str:
        more = len(some) - _MOST_NAMED
        return ", ".join(f"`{nodes[one.node].name}`" for one in some[:_MOST_NAMED]) + f" and {more} more" * (more > 0)

    def first(some: Sequence[Table]) -> str:
        return f"table-{some[0].node}"

    # A table with a k is named first, since a reader least expects unique people there.
    unique = [(table, found) for table in tables if (found := table.uniqueness) and found.unique]
    if unique:
        table, found = max(unique, key=lambda pair: (bool(risk_of(pair[0])), pair[1].unique / pair[1].total))
        rest = [one.unique / one.total for _, one in unique if one is not found]
        others = f" So are up to {ceil(100 * max(rest))}% in {count(len(rest), 'other table')}." if rest else ""
        text = f"In {named([table])}, {found.unique:,} of {found.total:,} {found.unit} are unique to someone who knows "
        text += f"all its columns; `{found.adds_most}` adds most.{others} Could a reader know so much?"
        yield Judgement("Unique people", text, "risk")
    if uncovered := [table for table in tables if not table.traits and not table.pooled and table.holds_people]:
        text = f"k says nothing of {named(uncovered)}, where no column is classed as a trait. Should one be?"
        yield Judgement("Outside k", text, "risk")
    if waivers := sum(len(table.waivers) for table in report.tables):
        text = f"The authors set {count(waivers, 'protection')} aside. Do the reasons hold?"
        yield Judgement("Waivers", text, "waivers")
    if texts := [table for table in tables if table.holds_text]:
        text = f"Identifiers were removed from the text of {named(texts)}, but some get through. Read a sample."
        yield Judgement("Free text", text, first(texts))
    if rare := [table for table in tables if table.rare_values]:
        total = count(sum(sum(table.rare_values.values()) for table in rare), "sensitive value")
        text = f"{total} in {named(rare)} may point to just a few people. Could a reader know who?"
        yield Judgement("Rare values", text, first(rare))
    for label, did in (("Warning", "gave a warning"), ("Not checked", "could not be run")):
        if some := [one for one in report.tables if any(concern.label == label for concern in concerns_of(one))]:
            yield Judgement(label, f"A test of {named(some)} {did}.", first(some))
    sources = [field for node in nodes if node.kind == "source" for field in node.fields]
    if public := sum(not field.personal for field in sources):
        text = f"The authors classed {public:,} of {count(len(sources), 'source column')} as not personal. Is that so?"
        yield Judgement("Classes", text, "lineage")
