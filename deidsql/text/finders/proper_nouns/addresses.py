"""Street addresses and postcodes. A street or a box anchors an address, which then takes in the parts around it."""

import re
from collections.abc import Iterator
from itertools import product, takewhile

from deidsql.text.entities import Find
from deidsql.text.faker_lists import regions
from deidsql.text.finders import Passage
from deidsql.text.finders.patterns.labels import DIGIT, with_doubt
from deidsql.text.languages.pack import Pack, Roles
from deidsql.text.lexicon import ORDINARY, PROPER, Lexicon
from deidsql.text.resolve import LIKELY, WEAK, Evidence, by_shape
from deidsql.text.spans import as_finds, before, join
from deidsql.text.words import Word

_MAY_HOLD_A_POSTCODE = re.compile(r"\d[A-Za-z]|\d{5}")
# The patterns that anchor an address. They are slow, so each reads only around the words of these roles.
_ANCHORS: dict[str, Roles] = {
    "street": frozenset(("street", "way")),
    "street_first": frozenset(("street_before", "way_before")),
    "street_last": frozenset(("way_after",)),
    "box": frozenset(("box", "flat")),
    "promised_street": frozenset(("address", "street")),
}
_STREET_ROLES = frozenset().union(*_ANCHORS.values())
_REACH, _MOST_PARTS = 100, 14


def find_addresses(passage: Passage) -> Iterator[Evidence]:
    text, shape, anchors = passage.rest, passage.pack.shape, list(_by_street_words(passage))
    if DIGIT.search(text):
        anchors += [*_streets_then_numbers(passage), *_numbers_then_streets(passage)]
        anchors += as_finds(shape("street_line").finditer(text) if "\n" in text else (), "ADDRESS")
    if _MAY_HOLD_A_POSTCODE.search(text):
        yield from by_shape(shape("lone_postcode").finditer(text), "POSTAL_CODE")
    for word in passage.notable if "compounds" in passage.pack.traits else ():
        if _ends_like_a_street(word, passage.pack, surely=True):
            yield Evidence(word.start, word.end, "LOCATION", WEAK, "its ending")
    for anchor in dict.fromkeys(anchors):
        end = _end(text, anchor.end, passage.lexicon)
        yield Evidence(_with_lead(text, anchor, shape("units_before")).start, end, "ADDRESS")
        yield from by_shape(shape("other_house").finditer(text, end, end + _REACH), "ADDRESS")


def find_numbers_beside(passage: Passage) -> Iterator[Evidence]:
    """A bare number beside a town or a state is a postcode, and a number or code after a name is that person's."""
    text, pack, large = passage.rest, passage.pack, regions(passage.pack.code)
    if not DIGIT.search(text):
        return
    named = {found[:3] for found in passage.evidence if found.entity in ("PERSON", "LOCATION")}
    states = (word for word in passage.notable if word.kind == "region" or f"{word.leader.lower} {word.lower}" in large)
    for start, end, entity in [*named, *((word.start, word.end, "LOCATION") for word in states)]:
        is_a_town = entity == "LOCATION"
        after = pack.shape("postcode_after_town" if is_a_town else "code_after_name").match(text, end)
        lead = pack.shape("postcode_before_town").search(text, max(start - 14, 0), start)
        for code in filter(None, (after, lead)):
            kind = "ID" if code is after and not is_a_town else "POSTAL_CODE"
            yield from with_doubt(text, by_shape([code], kind, LIKELY if is_a_town else WEAK)[0], pack)


def _ends_like_a_street(word: Word, pack: Pack, surely: bool) -> bool:
    """ "Spielplatz 2" and "Monitoring 24" end like streets too, but not surely."""
    endings = pack.words["street_ending"] if surely else pack.words["street_ending"] | pack.words["way_ending"]
    return len(word.text) > 6 and word.lower[2:].endswith(tuple(endings))


def _by_street_words(passage: Passage) -> Iterator[Find]:
    text, pack, has_digit = passage.rest, passage.pack, DIGIT.search(passage.text)
    words = [word for word in passage.words if not _STREET_ROLES.isdisjoint(word.roles)]
    words = [word for word in words if has_digit or word.roles & {"street", "street_before"} or word.precedes("of")]
    for name, roles in _ANCHORS.items() if words else ():
        around = join(Find(max(w.start - _REACH, 0), w.end + _REACH, "") for w in words if w.roles & roles)
        for (start, end, _), pattern in product(around, pack.shapes(name)):
            for find in as_finds(pattern.finditer(text, start, end), "ADDRESS"):
                yield _with_lead(text, find, pack.shape("street_before_flat")) if name == "box" else find


def _with_lead(text: str, find: Find, pattern: re.Pattern[str]) -> Find:
    lead = pattern.search(before(text, find.start, 80))
    return find._replace(start=find.start - len(lead.group())) if lead else find


def _numbers_then_streets(passage: Passage) -> Iterator[Find]:
    """A number and a name, with no word for a street: 19 Maple, but not 19 Lamps or 19 Canadians."""
    house = passage.pack.shape("house_before_name")
    for first in passage.notable if passage.pack.capitalises_headings else ():
        is_numbered = first.gap.rstrip(", \n")[-1:].isdigit()
        if number := is_numbered and house.search(before(passage.rest, first.start, 24)):
            run = [first, *takewhile(lambda word: word.capital and word.gap in (" ", "-"), first.later(3))]
            is_named = any(word.kind in PROPER or word.listed or "way" in word.roles for word in run)
            is_counted = first.lower.endswith("s") or (first.beside.kind == "word" and first.beside.lower.endswith("s"))
            is_alone = len(run) == 1 and not (first.roles or is_counted)
            if (is_named or is_alone) and first.kind not in ("stop", "thing", "region"):
                yield Find(first.start - len(number[1] or number[2]), run[-1].end, "ADDRESS")


def _streets_then_numbers(passage: Passage) -> Iterator[Find]:
    """In much of the world a street is a word or two with the number after them."""
    text, pack, house = passage.rest, passage.pack, passage.pack.shape("house_after_name")
    for word in passage.words:
        if word.next.gap == " " or not (number := house.match(text, word.end)):
            continue
        leaders = list(takewhile(lambda one: one.capital and one.beside, word.earlier(3)))
        first, end = [word, *(one for one in leaders if not (one.opens and one.kind in ORDINARY))][-1], number.end()
        has_ending = _ends_like_a_street(word, pack, surely=word.kind == "word")
        is_named = has_ending or any(part.kind in PROPER for part in first.through(word))
        # Outside English, an unfamiliar word before a number is common in ordinary text.
        is_placed = first.leader.lower in ("at", "on") or (first.opens and text.startswith(("\n", ","), end))
        is_odd = pack.capitalises_headings and ((word.capital and is_placed) or not word.text.isascii())
        if is_named and (has_ending or is_odd or pack.shape("more_of_an_address").match(text, end)):
            yield Find(first.start, end, "ADDRESS")


def _end(text: str, end: int, lexicon: Lexicon) -> int:
    """Past the flat, town, state, postcode and country that follow."""
    for _ in range(_MOST_PARTS):
        if not (part := lexicon.pack.shape("next_part").match(text, end)):
            break
        is_closed = bool(lexicon.pack.shape("part_end").match(text, part.end()))
        # As in "12 Oak Street, 3 boxes".
        is_counting = part["number"] and not is_closed and len(part["number"]) < 4 and part["gap"] != " "
        if is_counting or (part["name"] and not _is_locality(part["name"], is_closed, lexicon)):
            break
        end = part.end()
    return end


def _is_locality(name: str, is_closed: bool, lexicon: Lexicon) -> bool:
    """`is_closed`: a comma, a number or the end of the line follows it."""
    first, *_ = entries = [lexicon.entry(part) for part in re.findall(r"[^\W\d_]+", name)]
    kinds = {entry.kind for entry in entries}
    if name.isupper() and (len(name) < 4 or first.kind == "stop"):  # a state, a compass point, or IN THE END
        return len(entries) == 1 and (is_closed or first.kind != "stop")
    if name.islower() and not kinds & {"place", "region"}:
        return is_closed and (not kinds.isdisjoint(PROPER) or (len(name) < 4 and "function" not in first.roles))
    is_plain = name.lower() in lexicon.pack.labels or kinds == {"stop"}
    return not kinds.isdisjoint((*PROPER, "region")) or (is_closed and not is_plain)
