"""Values that a form, a record or a table names. Whatever stands in the field `Street` is a street."""

import re
from collections.abc import Iterator

from deidsql.text.entities import Find
from deidsql.text.examples import PARTICLES, STATUSES, regions, word_set
from deidsql.text.labels import ENTITY_OF, HARMLESS, MARKERS, is_quantity, label_words
from deidsql.text.spans import BLANK, before

_WORDED_FIELDS = {
    "PERSON": """surname forename firstname lastname givenname middlename fullname fname lname first_name last_name
        given_name given_names family_name middle_name maiden_name full_name customer_name patient_name
        cardholder""",
    "ADDRESS": """street street_name streetname address addr address_line building house apartment apt flat suite
        residence road""",
    "LOCATION": "city town village county suburb district hometown birthplace birth_place city_name hospital_name",
    "USERNAME": "username user_name screen_name login_name gamertag handle",
    "SECRET": "password passwd passphrase passcode pwd pass security_answer",
}
_WORDED = {label: entity for entity, labels in _WORDED_FIELDS.items() for label in word_set(labels)}
_OTHER_ADDRESSES = word_set("email mail ip ipv mac web wallet memory server host base bind listen remote local to")
# These words also head the turns of a chat.
_SPEAKERS = word_set("customer cust client user patient pt member driver employee staff student subject applicant")

_FIELD = re.compile(
    r"""(?<=[\w)*"'#.])(?:(?P<tag></t[dh]>\s{0,20}<td>|</(?:b|strong)>:? ?|>)|(?P<cell> {0,30}[|\t] {0,30})"""
    r"""| {0,3}(?P<sign>[:=])(?!//)(?:</(?:b|strong)>|\*{1,2})?[ \t]{0,30}\[?(?P<quote>["'])?)(?=[\w#\0])"""
)
_KEY = re.compile(r"""[A-Za-z][\w ./'#-]*+(?:\([\w ]*\))?[*"']{0,3}$""")
_DELIMITED = re.compile(r"[^\n<|\t]{1,80}?(?= {0,40}+(?:[\r\n<|\t]|$))")
_QUOTED = {quote: re.compile(rf"[^\n{quote}]{{1,80}}(?={quote})") for quote in "\"'"}
_BARE = re.compile(r"""[^\n:=]{1,60}?(?=[,;|<\t\r\n"(&*]|[.!?](?:\s|$)|  | - |$| [A-Za-z_]{2,20}[:=])""")
_CELLS = {mark: re.compile(rf'(?:^|(?<=[{mark}])) *+(?:"([^"]*+)"|([^{mark}]*+))') for mark in "|\t,;"}
_LINE = re.compile(r"[^\r\n]+")
_CODE = re.compile(r"(?=.*[\d\0])(?:[A-Z\d\0 ./()+#-]{3,40}|\S{5,40})")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")


def find_fields(text: str) -> Iterator[Find]:
    """`text` has what was found by its shape blanked."""
    for match in _FIELD.finditer(text):
        key = _KEY.search(before(text, match.start(), 40))
        if not key or not (entity := _entity_of(key.group())):
            continue
        pattern = _QUOTED[match["quote"]] if match["quote"] else _BARE if match["sign"] else _DELIMITED
        if value := pattern.match(text, match.end()):
            is_exact = bool(match["quote"]) or match["sign"] == "=" or match["tag"] == ">"
            yield from _judged(text, Find(*value.span(), entity), is_exact)
    if "\n" in text:
        yield from _columns(text)


def _entity_of(key: str) -> str | None:
    words = [word for word in label_words(key.partition("(")[0]) if not word.isdigit()]
    if words[-3:-1] == ["name", "on"]:  # the card, the account
        return "PERSON"
    is_marked = bool(words) and words[-1] in MARKERS
    if is_marked and len(words) > 1 and " ".join(words[-2:]) not in ENTITY_OF:
        words.pop()
    if not words or (words[-1] in _SPEAKERS and not is_marked):
        return None
    pair, last = " ".join(words[-2:]), words[-1]
    if last in ("address", "addr", "pass") and len(words) > 1 and (last == "pass" or words[-2] in _OTHER_ADDRESSES):
        return None
    entity = _WORDED.get(pair) or ENTITY_OF.get(pair) or _WORDED.get(last) or ENTITY_OF.get(last)
    return None if entity == HARMLESS else entity


def _judged(text: str, find: Find, is_exact: bool) -> Iterator[Find]:
    """`is_exact`: a program wrote the field, so its value is not the start of a sentence."""
    value = text[find.start : find.end].rstrip()
    find = find._replace(end=find.start + len(value))
    words = re.findall(r"[^\W_]+", value)
    if not words or value.lower() in STATUSES or value[0] in "[{_" or is_quantity(text, find):
        return
    if find.entity not in _WORDED_FIELDS:
        is_value = bool(_CODE.fullmatch(value)) and not _YEAR.fullmatch(value) and not re.search("[a-z]{5}", value)
    elif find.entity in ("USERNAME", "SECRET"):
        is_value = is_exact or (" " not in value and not _entity_of(value))
    elif value.lower() in regions() and find.entity != "PERSON":
        is_value = False
    else:
        is_titled = all(not word.islower() or word in PARTICLES for word in words) and len(words) < 7
        is_value = BLANK not in value and (is_exact or (is_titled and value.lower() not in _WORDED))
    if is_value:
        yield find


def _columns(text: str) -> Iterator[Find]:
    """The cells under a heading that names an identifier, in CSV and in tables drawn with bars."""
    mark, entities = "", list[str | None]()
    for line in _LINE.finditer(text):
        cells = _cells(line, mark) if mark else []
        if cells and len(cells) == len(entities):
            for (start, end), entity in zip(cells, entities, strict=True):
                yield from _judged(text, Find(start, end, entity), is_exact=mark != ",") if entity else ()
        else:
            mark, entities = _headings(line)


def _headings(line: re.Match[str]) -> tuple[str, list[str | None]]:
    mark = next((mark for mark in _CELLS if mark in line.group()), "")
    if not mark or len(line.group()) > 1000 or re.search(r"\d\d|[:\0]", line.group()):
        return "", []
    headings = [line.string[start:end] for start, end in _cells(line, mark)]
    entities = [_entity_of(heading) for heading in headings]
    # With two columns, the first more often holds the labels.
    is_table = sum(map(bool, headings)) > 2 and any(entities) and all(len(cell.split()) < 5 for cell in headings)
    return (mark, entities) if is_table else ("", [])


def _cells(line: re.Match[str], mark: str) -> list[tuple[int, int]]:
    spans = (cell.span(cell.lastindex or 0) for cell in _CELLS[mark].finditer(line.group()))
    return [(line.start() + start, line.start() + end) for start, end in spans]
