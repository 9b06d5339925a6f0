"""Values that a form, a record or a table names. Whatever stands in the field `Street` is a street."""

import re
from collections.abc import Iterator
from functools import lru_cache

from deidsql.text.entities import Find
from deidsql.text.faker_lists import regions, surnames
from deidsql.text.finders import Passage
from deidsql.text.finders.patterns.labels import HARMLESS, label_words, with_doubt
from deidsql.text.languages.pack import Pack, fold
from deidsql.text.lexicon import ORDINARY
from deidsql.text.resolve import LIKELY, STATED, Evidence
from deidsql.text.spans import BLANK, before

_WORDED = ("PERSON", "ADDRESS", "LOCATION", "USERNAME", "SECRET")
_MAY_HAVE_FIELDS = re.compile(r"[:=|\t]|\.\.\.\.")
_FIELD = re.compile(
    r"""(?<=[\w)*"'#.])(?: {0,30}[|\t] {0,30}|(?<!\.) ?\.{4,60} ?"""
    r"""| {0,3}(?P<sign>[:=])(?!//)[ \t]{0,30}\[?(?P<quote>["'])?)(?=[\w#\0])"""
)
_KEY = re.compile(r"""[^\W\d_][\w ./'#°-]*+(?:\([\w ]*\))?[*"']{0,3}$""")
_CELL = re.compile(r"[^\n|\t]{1,80}?(?= {0,40}+(?:[\r\n|\t]|$))")
_QUOTED = {quote: re.compile(rf"[^\n{quote}]{{1,80}}(?={quote})") for quote in "\"'"}
_BARE = re.compile(r"""[^\n:=]{1,60}?(?=[,;|<\t\r\n"(&*]|[.!?](?:\s|$)|  | - |$| [^\W\d]{2,20}[:=])""")
# An address runs on over commas and short forms, to the end of its line or to the next field.
_ADDRESS = re.compile(r"[^\n:=\0]{1,100}?(?=\.? *+(?:[\r\n|\t]|$)|[.,;]? [^\W\d]{2,20}[:=])")
_UNSPACED = re.compile(r"[^\s&;,]{1,300}")
_CELLS = {
    mark: re.compile(rf"""(?:^|(?<=[{mark}])) *+(?:"([^"]*+)"|'([^']*+)'(?= *(?:[{mark}]|$))|([^{mark}]*+))""")
    for mark in "|\t,;"
}
# Of a pasted INSERT. A string or a call in a tuple may hold brackets of its own.
_TUPLE = re.compile(r"(?<=\()(?:(?<![a-z])'[^']*+'|(?<=[(,])\s*+\w++\([^()]*+\)|[^()])++")
_HAS_TUPLES = re.compile(r"\)\s*+(?i:values)\s*+\(")
_LINE = re.compile(r"[^\r\n]+")
_MAY_BE_HEADINGS = re.compile(r"(?:(?!\d\d)[^:\0]){1,1000}+")
_CODE = re.compile(
    r"(?=.*[\d\0])(?!(?:1[89]|20)\d\d\Z|.*[a-z]{5})(?:[A-Z\d\0 ./()+#-]{3,40}|\S{5,40})"
)  # no year or word
# A list or a blank to fill in, or else SQL's parameter, column or call.
_NO_VALUE = re.compile(r"[\[{_]|(?:\$\d\d?|DEFAULT|\w{1,60}\.\w{1,60}_id)(?![\w$])|[a-z_]{1,30}\([a-z_.]{0,60}\)")


def find_fields(passage: Passage) -> Iterator[Evidence]:
    text, pack = passage.rest, passage.pack
    for start, end, label, fixed in passage.fields:
        if fixed:
            fixed = "EMAIL_ADDRESS" if fixed == "PHONE_NUMBER" and "@" in passage.text[start:end] else fixed
            yield Evidence(start, end, fixed, LIKELY if fixed == "ID" else STATED, "its field")
        elif entity := _entity_of(label, pack):
            yield from _judged(text, Find(start, end, entity), pack, is_exact=True)
    for match in _FIELD.finditer(text) if _MAY_HAVE_FIELDS.search(text) else ():
        key = _KEY.search(before(text, match.start(), 40))
        if not key or not (entity := _entity_of(key[0], pack)):
            continue
        is_exact = bool(match["quote"]) or match["sign"] == "="
        for pattern in _value_patterns(match, entity):
            if value := pattern.match(text, match.end()):
                yield from _judged(text, Find(*value.span(), entity), pack, is_exact)
    if "\n" in text:
        yield from _columns(passage, _LINE)
    if _HAS_TUPLES.search(text):
        yield from _columns(passage, _TUPLE)


def _value_patterns(field: re.Match[str], entity: str) -> list[re.Pattern[str]]:
    if field["quote"] or not field["sign"]:
        return [_QUOTED.get(field["quote"], _CELL)]
    if field["sign"] == "=" and entity in ("SECRET", "USERNAME"):
        return [_UNSPACED]
    return [_BARE, _ADDRESS] if entity == "ADDRESS" else [_BARE]


@lru_cache(maxsize=4096)
def _entity_of(key: str, pack: Pack) -> str | None:
    words = [word for word in label_words(key.partition("(")[0], pack) if not word.isdigit()]
    markers = pack.words["marker"]
    is_marked = bool(words) and (words[-1] in markers or ("head_first" in pack.traits and words[0] in markers))
    if len(words) > 1 and words[-1] in markers and " ".join(words[-2:]) not in pack.labels:
        words.pop()
    if not words or not pack.words["not_postal"].isdisjoint(words[-2:]) or (words[-2:-1] and words[-1] == "pass"):
        return None
    counts = (3, 2) if words[-1] in pack.words["speaker"] and not is_marked else (3, 2, 1)
    phrases = [" ".join(words[-count:]) for count in counts]
    if "head_first" in pack.traits and len(words) < 4:
        phrases += [words[0]] if fold(words[0]) in pack.fields else []
    entity = next(filter(None, (pack.fields.get(phrase) or pack.labels.get(phrase) for phrase in phrases)), None)
    return None if entity == HARMLESS else entity


def _judged(text: str, find: Find, pack: Pack, is_exact: bool) -> Iterator[Evidence]:
    """`is_exact`: a program wrote the field, so its value is not the start of a sentence."""
    value = text[find.start : find.end].rstrip()
    find = find._replace(end=find.start + len(value))
    words = re.findall(r"[^\W_]+", value)
    is_a_surname = find.entity == "PERSON" and not value.islower() and value.lower() in surnames()  # Long, Short
    if not words or (value.lower() in pack.words["status"] and not is_a_surname) or _NO_VALUE.match(text, find.start):
        return
    if find.entity not in _WORDED:
        is_value = bool(_CODE.fullmatch(value))
    elif find.entity in ("USERNAME", "SECRET"):
        is_value = is_exact or (" " not in value and not _entity_of(value, pack))
    elif find.entity == "PERSON" and any(map(str.isdigit, value)) and " " not in value:
        is_value, find = len(value) > 3, find._replace(entity="ID")
    elif fold(value) in regions(pack.code) and find.entity != "PERSON":
        is_value = False
    else:
        plain = [word for word in words if word.islower() and word not in pack.words["particle"]]
        is_titled = len(words) < 7 and not plain
        if find.entity == "ADDRESS" and any(map(str.isdigit, value)):
            is_titled = len(words) < 16 and sum(len(word) > 4 and word.isalpha() for word in plain) < 3
        is_value = BLANK not in value and (is_exact or (is_titled and fold(value) not in pack.fields))
    if is_value:
        yield from with_doubt(text, Evidence(*find, LIKELY, "its field"), pack)


def _columns(passage: Passage, rows: re.Pattern[str]) -> Iterator[Evidence]:
    """The cells under a heading that names an identifier, in CSV and in tables drawn with bars."""
    text, mark, entities = passage.rest, "|", list[str | None]()
    for line in rows.finditer(text):
        if any(entities) and len(cells := _cells(line, mark)) == len(entities):
            for cell, entity in zip(cells, entities, strict=True):
                yield from _judged(text, Find(*cell, entity), passage.pack, is_exact=mark != ",") if entity else ()
        else:
            mark = next((mark for mark in _CELLS if mark in line[0]), "")
            entities = _headings(line, mark, passage) if mark and _MAY_BE_HEADINGS.fullmatch(line[0]) else []


def _headings(line: re.Match[str], mark: str, passage: Passage) -> list[str | None]:
    headings, pack = [line.string[start:end].strip() for start, end in _cells(line, mark)], passage.pack
    named = [cell for cell in headings if cell]
    if len(named) < 2 or any(len(cell.split()) > 4 for cell in named):
        return []
    # Two cells are more often a label and its value, unless the second is a label too, or an ordinary word.
    is_a_word = ", " not in line[0] and passage.lexicon.entry(named[1].lower()).kind in ORDINARY
    if not (len(named) > 2 or is_a_word or _entity_of(named[1], pack) or _HAS_TUPLES.match(line.string, line.end())):
        return []
    people = pack.words["speaker"] | pack.words["name_field"]
    return ["PERSON" if cell.lower() in people else _entity_of(cell, pack) for cell in headings]


def _cells(line: re.Match[str], mark: str) -> list[tuple[int, int]]:
    spans = (cell.span(cell.lastindex or 0) for cell in _CELLS[mark].finditer(line[0]))
    return [(line.start() + start, line.start() + end) for start, end in spans]
