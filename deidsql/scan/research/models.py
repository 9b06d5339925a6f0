"""The SQL of a research release. It calls `protect_all`, and so follows the class that a user gives to a column."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from deidsql.macros.select_list.research import WEIGHTS, only_identifies
from deidsql.macros.sql import literal
from deidsql.project.classes import COARSENED, IDENTIFIERS, QUASI, STORED_AS_IS
from deidsql.recognize.hints import words_of
from deidsql.scan.by_row import is_death
from deidsql.scan.draft import as_name, as_sql, as_text, needs_own_model, source_call
from deidsql.scan.findings import ColumnFinding, TableFinding
from deidsql.scan.research.study import Study, is_part_of_birth
from deidsql.text.languages.pack import word_set

_PARTS_OF_NAMES = word_set("prefix suffix salutation honorific")
_HOMES = word_set("location address home residence household")
_TRAITS = COARSENED | QUASI
_ANSWER_WEIGHT = 0.25  # a survey has many, and together they must not outweigh the age


class _Joined(NamedTuple):
    """A column that is made with the help of another table."""

    name: str
    call: str
    join: str


def table_model(finding: TableFinding, study: Study) -> str | None:
    left_out = {column.name: why for column in finding.drafted if (why := _why_not(column, finding, study))}
    lines = ["-- Ids get pseudonyms, dates are shifted, traits are coarsened, and what only identifies is left out."]
    for reason in dict.fromkeys(left_out.values()):
        lines.append(f"-- Left out too: {', '.join(as_text(c) for c in left_out if left_out[c] == reason)} ({reason}).")
    joined = [*_from_other_tables(finding, study), *_shifted_by_owner(finding, study, left_out)]
    others = [one for one in finding.drafted if one.name not in left_out]
    kept = [one for one in others if one.name == finding.subject or not _only_identifies(one)]
    if not kept:
        return None
    if not finding.subject and any(one.class_ in _TRAITS for one in kept):
        lines.append("-- No column says whom a row is about. If one does, make it the source's `subject`.")
        lines += ["<< config(k_counts='rows') >>"] * (not any(one.class_ in IDENTIFIERS for one in finding.columns))
    names = [*left_out, *(one.name for one in joined if one.name in {column.name for column in kept})]
    listed = ", ".join(as_text(name, quoted=True) for name in names)
    items = [f"<< protect_all({source_call(finding)}, for='research', except=[{listed}]) >>"]
    items += [f"<< {one.call} >> as {as_name(one.name)}" for one in joined]
    select = "select\n    " + ",\n    ".join(items)
    joins = dict.fromkeys(one.join for one in joined)
    return "\n".join([*lines, select, f"from << {source_call(finding)} >>", *joins, ""])


def _only_identifies(column: ColumnFinding) -> bool:
    return column.sure and only_identifies(column.class_, column.typed.data_type)


def _why_not(column: ColumnFinding, finding: TableFinding, study: Study) -> str | None:
    """Why a column is left out although its class would keep it."""
    class_, words = column.class_, set(words_of(column.name))
    classes = {one.class_ for one in finding.columns if one.filled}
    if column.name == finding.subject or column.coding or _only_identifies(column):
        return None
    if needs_own_model(column) or ("[]" in column.name and class_ not in ("public", "sensitive")):
        return "inside an array or map: explode it in a model of its own"
    if not column.sure:
        return None
    if class_ == "id":
        alone = Counter(study.entities.values())[study.entity(finding, column.name)] == 1
        singles_out = column is not finding.key and column.distinct > column.filled / 2
        return "a number that joins no other table" if alone and singles_out else None
    if study.people and not study.is_about_them(finding):
        of_a_place = class_ == "text" and bool(classes & {"address", "postal_code", "location"})
        return "not about the study's people, whose homes it may give away" if class_ in _TRAITS or of_a_place else None
    if class_ == "quasi" and words & _PARTS_OF_NAMES:
        return "part of a name"
    of_birth = "birth" in words and class_ in (*STORED_AS_IS, "location") and not words & {"weight", "sex", "gender"}
    theirs = (one for table in filter(study.is_about_them, study.new_tables) for one in table.columns)
    dated = any(one.class_ == "birth_date" and one.filled for one in theirs)
    if is_part_of_birth(column) or (dated and (of_birth or class_ == "age")):
        return "it would sharpen the coarsened age"
    if class_ == "location" and "postal_code" in classes and not words & {"county", "district"}:
        return "the postal code stands for it"
    return None


def _from_other_tables(finding: TableFinding, study: Study) -> Iterator[_Joined]:
    """Deaths and homes may have tables of their own."""
    key = finding.key
    if not key or key.name != finding.subject or not study.is_about_them(finding):
        return
    columns, others = finding.drafted, [one for one in study.new_tables if one is not finding]
    born = next((one for one in columns if one.class_ == "birth_date" and one.sure and not one.until), None)
    found = ((one, c) for one in others if study.is_about_them(one) for c in one.columns if is_death(one, c))
    if born and (death := next(found, None)):
        call = f"coarsen({as_text(born.name, quoted=True)}, weight={WEIGHTS['birth_date']}, until='death.found')"
        deaths, died = death
        yield _Joined(born.name, call, _join("death", as_name(key.name), deaths, str(deaths.subject), died.name))
    for pointer in (one for one in columns if one.class_ == "id" and _HOMES.intersection(words_of(one.name))):
        for home in (one for one in others if not one.subject and not any(c.class_ == "postal_code" for c in columns)):
            its, code = home.key, next((c for c in home.columns if c.class_ == "postal_code" and c.sure), None)
            if its and code and study.entity(home, its.name) == study.entity(finding, pointer.name):
                call = f"coarsen('home.found', weight={WEIGHTS['postal_code']})"
                yield _Joined(code.name, call, _join("home", as_name(pointer.name), home, its.name, code.name))
                return


def _shifted_by_owner(finding: TableFinding, study: Study, left_out: Container[str]) -> Iterator[_Joined]:
    """A table with no subject is joined to its person, since an unshifted date would give the person's shift away."""
    if not (way := study.way_to_them(finding)):
        return
    joins, found = [], as_name(way[0].pointer)
    onward = [*(parent.pointer for parent in way[1:]), str(way[-1].table.subject)]
    for at, (parent, column) in enumerate(zip(way, onward, strict=True), 1):
        alias = "owner" if parent is way[-1] else f"link_{at}"
        joins.append(_join(alias, found, parent.table, parent.key, column))
        found = f"{alias}.found"
    for date in (one.name for one in finding.drafted if one.class_ == "date" and one.sure and one.name not in left_out):
        yield _Joined(date, f"shift_date({as_text(date, quoted=True)}, subject='{found}')", "\n".join(joins))


def _join(alias: str, pointer: str, other: TableFinding, key: str, column: str) -> str:
    """Fetches `column` as `found`, with one row for each key, so that the join repeats nobody. `pointer` is SQL."""
    query = f"select {as_name(key)} as found_for, min({as_name(column)}) as found from << {source_call(other)} >>"
    return f"left join ({query} group by 1) {alias} on {alias}.found_for = {pointer}"


def answers_model(finding: TableFinding) -> str | None:
    """The answers that are quasi-identifiers, with a row a person, which is how k can judge them."""
    picks: dict[str, str] = {}
    for column, coding in ((one, one.coding) for one in finding.drafted if one.coding):
        for answer in (one for one in coding.answers if one.class_ == "quasi"):
            name = answer.trait if answer.trait not in picks else f"{answer.trait}_{len(picks) + 1}"
            is_asked = f"{as_name(coding.column)} = {as_sql(literal(answer.code))}"
            picks[name] = f"max(case when {is_asked} then {as_name(column.name)} end)"
    if not picks or not finding.subject:
        return None
    subject = as_name(finding.subject)
    answers = ",\n".join(f"        {sql} as {name}" for name, sql in picks.items())
    traits = ",\n".join(f"    << coarsen('{name}', weight={_ANSWER_WEIGHT}) >> as {name}" for name in picks)
    return (
        f"-- Answers that others may know of a person. They count for k here, and are NULL in {finding.table.name}.\n"
        f"with answers as (\n    select\n        {subject} as subject,\n{answers}\n"
        f"    from << {source_call(finding)} >>\n    group by {subject}\n)\n\n"
        f"select\n    << pseudonymize('subject') >> as {subject},\n{traits}\nfrom answers\n"
    )
