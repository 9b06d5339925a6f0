"""Street addresses and postcodes. A street or a box anchors an address, which then takes in the parts around it."""

from collections.abc import Iterable, Iterator

import regex
from faker.providers.address.en_US import Provider

from deidsql.text.entities import Find
from deidsql.text.examples import PARTICLES, word_set
from deidsql.text.labels import UNITS, is_quantity
from deidsql.text.lexicon import ORDINARY, PROPER, Kind, Lexicon
from deidsql.text.spans import as_finds, before
from deidsql.text.words import Word


def _any(words: Iterable[str]) -> str:
    return f"(?i:{'|'.join(sorted(words))})"


_STREETS = word_set("street st avenue ave road rd boulevard blvd lane ln drive dr terrace parkway pkwy highway hwy ct")
# These make a street only after a number and a capitalised name.
_WAYS = {way.lower() for way in Provider.street_suffixes} | word_set("""
    close pl sq cir ter trl av quay parade rise str cres tce pde gdns grn cl hts expy fwy aly xing
""")
_WAYS_BEFORE = word_set("""
    rue avenue av avda avenida boulevard bd chemin allée impasse quai place route via viale vicolo piazza piazzale corso
    largo strada calle carrera carretera camino paseo plaza rua travessa praça alameda estrada rodovia ul ulica al aleja
    jalan jl ronda pasaje
""")
_WAYS_AFTER = word_set("""
    strasse straße str weg platz allee gasse utca caddesi sokak marg nagar
""")
_ENDINGS = tuple(
    word_set("""
        strasse straße str weg gasse platz allee damm straat laan gracht plein dreef vej gade gatan gata vägen veien
        vegen katu
    """)
)
_STREET_WORDS = frozenset({*_STREETS, *_WAYS, *_WAYS_BEFORE, *_WAYS_AFTER, "broadway", "corner", "intersection"})
_SMALL_WORDS = word_set("""
    the a an to of on in at by for and or is was per my your with from hard flash test down up usb ssd am pm
""")

_NUMBER = r"(?<![\w.,:$/-])\d{1,6}[A-Za-z]?(?:[-/]\d{1,4}[A-Za-z]?){0,2}(?![\w%]|[.,:]\d)"
_HOUSE = rf"(?:{_NUMBER}|\b(?:One|Two|Three|Four|Five|Ten)|(?<=\0)),?"  # its number may have gone as a phone's
_SOLID = rf"(?!(?:{_any(_SMALL_WORDS)}|(?i:{UNITS}))\b)"
_NTH = r"\d{1,3}(?i:st|nd|rd|th)"
_NAME = rf"(?:\p{{Lu}}\p{{L}}{{0,3}}\.|{_SOLID}\p{{Lu}}[\p{{L}}'-]{{0,30}}+|{_NTH})"
_ANY_NAME = rf"(?:\p{{L}}{{1,2}}\.|{_SOLID}\p{{L}}[\p{{L}}'-]{{0,30}}+|{_NTH})"
_LINKS = rf"(?:(?:{'|'.join(sorted(PARTICLES))}|des|dei|delle) |[dl]'){{0,2}}"
_UNIT_WORD = (
    r"\b(?i:apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|bldg|building|box|lot|piso|apto|studio|level|block|blk"
    r"|plot|sector|phase|(?:h|house)\.? ?no)\b\.? ?#? ?"
)
_UNIT = (
    rf"{_UNIT_WORD}(?:\d{{1,5}}[A-Za-z]?(?:/\d{{1,4}})?|[A-Z]-?\d{{0,4}})\b"
    rf"|# ?\d{{1,5}}(?:[A-Z]|-\d{{1,4}})?\b|{_NTH} (?i:floor)|\d{{1,2}}[oaºª°](?: ?[A-Z]\b)?"
)
_NO_DOCTOR = r"(?<!Dr(?=\.? \p{Lu}\p{Ll}++(?![ ,]+[\dA-Z])))"
_ROMANCE = r"(?i:rue|rua|calle|avenida|chemin|piazza|viale|ul\.)"
_STREET_FORMS = (
    rf"{_HOUSE} (?:{_ANY_NAME} ){{1,4}}{_any(_STREETS)}\b{_NO_DOCTOR}",
    rf"{_HOUSE} (?:{_NAME} ){{1,4}}(?=\p{{Lu}})(?i:\L<ways>)\b",
    rf"{_NUMBER} (?:(?:{_ANY_NAME} ){{1,2}}(?i:way|court|close|place|circle|crescent)(?=,|$| apt)|(?i:broadway)\b)",
    rf"{_HOUSE} (?:{_ROMANCE}|(?i:avenue|boulevard))(?: {_LINKS}{_ANY_NAME}){{1,2}}",
    rf"\b(?:{_NAME} ){{1,3}}(?:Street|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Parkway|Crescent|Terrace)\b(?<!Wall \w+)",
    rf"\b(?!via|place|route|al )(?i:\L<before>)\.? (?:{_LINKS}{_NAME},? ){{1,5}}{_NUMBER}",
    rf"\b{_ROMANCE} (?:[\p{{L}}'.-]{{1,30}},? ){{1,5}}{_NUMBER}",
    rf"\b{_NAME} (?:{_ANY_NAME} ){{0,2}}(?i:\L<after>)\.? {_NUMBER}",
    rf"\b{_ROMANCE}(?: {_LINKS}{_NAME}){{1,4}}",
    rf"(?<=\b(?:corner|intersection) of )(?:{_ANY_NAME} ){{1,3}}(?:and|&)(?: {_NAME}){{1,3}}",
    rf"(?<=\b(?i:on|at|off) )(?!(?i:wall|main|same|that|this|one|which)\b){_ANY_NAME} (?i:street|avenue|ave|blvd)\b",
    rf"(?<=\b(?i:on|at|off) )(?:{_NAME} ){{1,2}}(?:St|Ln|Ct|Drive)\b(?!\.? \p{{Lu}})",
)
_STREET = regex.compile("|".join(_STREET_FORMS), ways=_WAYS, before=_WAYS_BEFORE, after=_WAYS_AFTER)
_BOX = regex.compile(
    r"\b(?:(?:p\.? ?o\.? box|post ?(?:office )?box|postbus|postfach|apartado|private bag|pmb) #?\d{1,7}"
    r"|(?:plot|block|blk|h\.? ?no\.?) \d{1,5}[a-z]?(?=, (?-i:\p{Lu}))"
    r"|(?:apt|apartment|suite|flat)\b\.? ?#? ?\d{1,5}[a-z]?\b(?![.,]\d|%)|(?:psc|unit|rr|hc) \d{1,5},? box \d{1,5}"
    r"|[adf]po,? a[aep] \d{5})",
    regex.I,
)
_CROSSING = regex.compile(rf"\b(?:at|on|near) ({_NTH} (?:and|&) {_NAME}|{_NAME} (?:and|&) {_NTH})(?<![.-])")
_PROMISE = word_set("address addr street residence live lives lived living resides residing located moved")
_SENDING = word_set("ship shipped shipping deliver delivered delivery mail mailed send sent")
# A number and a name, in either order, where the sentence promises an address.
_PROMISED = regex.compile(
    rf"\b(?:(?i:address|addr|street|residence)\b[^\d\n.\0]{{0,30}}?\s?|{_any(_PROMISE | _SENDING)}"
    r"(?: \w+){0,4}? (?i:at|on|to|in):?\s)(?<=[\s\"'*])"
    rf"({_NUMBER},? {_LINKS}{_NAME}(?: {_NAME}){{0,3}}|(?:{_NAME} {_LINKS}){{1,4}}(?!(?:19|20)\d\d\b){_NUMBER})"
)
# A line that is a number and a name, above a line with a postcode.
_LINE = regex.compile(rf"(?m)^{_NUMBER}(?: {_NAME}){{1,4}}(?=,?\r?\n\p{{Lu}}[^\n]{{0,40}}\d{{4}})")
_POSTCODE = regex.compile(
    r"\b(?:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}(?<!\d[GMT]B)"
    r"|[a-z]{1,2}\d[a-z\d]? \d[abd-hjlnp-uw-z]{2}(?<!\d[gt]b|st|nd|rd|th|hr)"
    r"|[ABCEGHJ-NPRSTVXY]\d[A-Z][ -]?\d[A-Z]\d)\b(?!-)"
    rf"|\b(?:{'|'.join(Provider.states_abbr)}|{_any(Provider.states)})(?<!\b(?:ID|IN|OR)(?<!, ..)),? "
    r"(\d{5}(?:-\d{4})?)\b(?![-.,]\d)|\b(\d{5}) (?:area|zip|postcode)\b"
)
_MAY_HOLD_A_POSTCODE = regex.compile(r"\d[A-Za-z]|\d{5}")
_NEXT_PART = regex.compile(
    r"(?P<gap>(?:\.(?=,| [\d#]| (?i:apt|suite|unit|ste)\b|\n))?\)?[ \t]{0,3}"
    r"(?:,|(?<= )[-/](?= [A-Z]{2}\b))?(?:\r?\n[ >*|]{0,8}){0,2},?[ \t]{0,3})"
    rf"(?<=[\s,>*])(?:(?P<unit>{_UNIT}|(?i:[A-Z]{{1,2}}\d[A-Z\d]? ?\d[A-Z][A-Z\d])\b"
    r"|\d{4} ?[A-Z]{2}\b|[A-Z]\d[\dW] ?[A-Z\d]{4}\b)"
    r"|(?P<number>\d{1,7}[A-Za-z]?(?:-\d{1,4})?(?![\w%/]|[.,:-]\d))"
    rf"|(?P<name>{_LINKS}(?:St\. )?\(?\p{{L}}[\p{{L}}'-]{{0,40}}+(?: \p{{Lu}}[\p{{L}}'-]{{1,40}}+){{0,3}}"
    r"(?![\w@:=]| ?:)))"
)
_PART_ENDS = regex.compile(r"[ \t]*(?:[,.;)\"?!\r\n\0]|$|\d)")
_NUMBERS_BEFORE = regex.compile(rf"(?r)(?:(?:{_UNIT}|{_NUMBER}),?[ \n]){{0,3}}(?:{_UNIT_WORD})?\Z")
# Before a flat's number stands its street, whatever that is called.
_STREET_BEFORE = regex.compile(
    rf"(?r)(?:{_NUMBER} (?:{_ANY_NAME} ){{0,3}}{_ANY_NAME}(?: {_NUMBER})?|(?:{_NAME} ){{0,3}}{_ANY_NAME} {_NUMBER})"
    r"[.,]?\s{1,4}$"
)
_NUMBER_AFTER = regex.compile(rf"[.,]? (?!(?:19|20)\d\d\b){_NUMBER}")
_NUMBER_BEFORE = regex.compile(
    rf"(?r)(?:^|[\n>,;:(] ?|\b(?i:at|to|on|is|from|now) |\d )(?!(?:19|20)\d\d\b)({_NUMBER},? )\Z"
    rf"|(?:^|\W)({_UNIT_WORD}{_NUMBER},?[ \n])\Z"
)
_MORE_OF_AN_ADDRESS = regex.compile(
    rf"[.,]?[\s>]{{1,4}}(?:{_UNIT})|(?:, ?|\r?\n)(?:\p{{Lu}}[\p{{L}} ]{{2,30}}, )?\d{{4,6}}\b"
)
_CODE_AFTER = regex.compile(r",? (?!(?:1[89]|20)\d\d\b)(\d{4,6}(?:-\d{3,4})?)(?![\w%]|[.,]\d)")
_CODE_BEFORE = regex.compile(r"(?<![\w.,$-])(\d{5}|\d{4} ?[A-Z]{2}|\d\d-\d{3}|\d{3} \d\d) $")
_DIGIT = regex.compile(r"\d")
_ORDINAL = regex.compile(r"\d(?:st|nd|rd|th)")
_MOST_PARTS = 12


def find_addresses(text: str, words: list[Word], lexicon: Lexicon) -> Iterator[Find]:
    vocabulary = {word.lower for word in words}
    anchors = list(as_finds(_STREET.finditer(text), "ADDRESS")) if vocabulary & _STREET_WORDS else []
    if _DIGIT.search(text):
        anchors += (_with_lead(text, box, _STREET_BEFORE) for box in as_finds(_BOX.finditer(text), "ADDRESS"))
        anchors += _streets_then_numbers(text, words)
        anchors += _numbers_then_streets(text, words)
        anchors += as_finds(_LINE.finditer(text) if "\n" in text else (), "ADDRESS")
        anchors += as_finds(_CROSSING.finditer(text) if _ORDINAL.search(text) else (), "ADDRESS")
        if vocabulary & _PROMISE or vocabulary & _SENDING:
            anchors += (find for find in as_finds(_PROMISED.finditer(text), "ADDRESS") if not is_quantity(text, find))
        if _MAY_HOLD_A_POSTCODE.search(text):
            yield from as_finds(_POSTCODE.finditer(text), "POSTAL_CODE")
            yield from _postcodes_after_regions(text, words)
    for anchor in anchors:
        yield _with_lead(text, anchor, _NUMBERS_BEFORE)._replace(end=_end(text, anchor.end, lexicon))


def postcodes_beside(text: str, place: Find) -> Iterator[Find]:
    matches = (_CODE_AFTER.match(text, place.end), _CODE_BEFORE.search(text, max(place.start - 10, 0), place.start))
    return (code for code in as_finds(filter(None, matches), "POSTAL_CODE") if not is_quantity(text, code))


def number_after(text: str, name: Find) -> Iterator[Find]:
    """A bare number after a name is that person's, or else the name is a town's and it is a postcode."""
    codes = as_finds(filter(None, [_CODE_AFTER.match(text, name.end)]), "ID")
    return (code for code in codes if not is_quantity(text, code) and not text.endswith("00", 0, code.end))


def _postcodes_after_regions(text: str, words: list[Word]) -> Iterator[Find]:
    for word in words:
        if word.kind == Kind.REGION and (code := _CODE_AFTER.match(text, word.end)):
            is_last = _PART_ENDS.match(text, code.end()) and not code[1].endswith("000")
            yield from as_finds([code] if is_last else [], "POSTAL_CODE")


def _with_lead(text: str, find: Find, pattern: "regex.Pattern[str]") -> Find:
    lead = pattern.search(before(text, find.start, 80))
    return find._replace(start=find.start - len(lead.group())) if lead else find


def _numbers_then_streets(text: str, words: list[Word]) -> Iterator[Find]:
    """A number and a name, whatever word for a street it ends in."""
    for first in words:
        if not (first.capital and first.gap.rstrip(", \n")[-1:].isdigit()):
            continue
        lead = before(text, first.start, 24)
        if not (number := _NUMBER_BEFORE.search(lead)):
            continue
        house, run = number[1] or number[2], [first]
        while len(run) < 4 and run[-1].beside and run[-1].next.capital:
            run.append(run[-1].next)
        last = run[-1]
        is_named = any(word.kind in PROPER or (word.kind == Kind.EITHER and word.listed) for word in run)
        is_someone = len(run) > 1 and first.given and last.kind == Kind.NAME
        is_counted = any(word.kind == Kind.THING for word in run) or (last.beside and last.next.kind != Kind.STOP)
        if is_named and not is_someone and not is_counted and (len(run) > 1 or len(house) > 2):
            yield Find(first.start - len(house), last.end, "ADDRESS")


def _streets_then_numbers(text: str, words: list[Word]) -> Iterator[Find]:
    """In much of the world a street is a word or two with the number after them."""
    for word in words:
        may_end_a_name = word.kind != Kind.STOP and (word.capital or word.kind not in ORDINARY or word.previous.capital)
        if not may_end_a_name or not (number := _NUMBER_AFTER.match(text, word.end)):
            continue
        first = word
        for earlier in word.before(3):
            if first.gap not in (" ", "-") or not earlier.capital or (earlier.opens and earlier.kind in ORDINARY):
                break
            first = earlier
        find = Find(first.start, number.end(), "ADDRESS")
        has_ending = word.kind in (Kind.UNKNOWN, Kind.EITHER) and word.lower.endswith(_ENDINGS) and len(word.text) > 6
        if not (has_ending or any(part.kind in PROPER for part in first.through(word))) or is_quantity(text, find):
            continue
        is_located = first.leader in ("at", "on") or first.gap.rstrip(" ")[-1:].isdigit()
        is_a_line = first.opens and text.startswith(("\n", ","), find.end)
        is_foreign = has_ending or (word.kind == Kind.UNKNOWN and not word.text.isascii())
        is_plain = word.capital and word.kind in PROPER and number.group()[0] == " " and (is_located or is_a_line)
        if is_plain or (is_foreign and number.group()[0] != ",") or _MORE_OF_AN_ADDRESS.match(text, find.end):
            yield find


def _end(text: str, end: int, lexicon: Lexicon) -> int:
    """Past the flat, town, state, postcode and country that follow."""
    for _ in range(_MOST_PARTS):
        part = _NEXT_PART.match(text, end)
        if not part:
            break
        is_closed = bool(_PART_ENDS.match(text, part.end()))
        if number := part["number"]:
            is_loose = not is_closed and len(number) < 4 and part["gap"] != " "
            if is_loose or is_quantity(text, Find(*part.span("number"), "ADDRESS")):
                break
        elif part["name"] and not _is_locality(part["name"], is_closed, "\n" in part["gap"], lexicon):
            break
        end = part.end()
    return end


def _is_locality(name: str, is_closed: bool, on_new_line: bool, lexicon: Lexicon) -> bool:
    """`is_closed`: a comma, a number or the end of the line follows it."""
    kinds = {lexicon.entry(part.lower()).kind for part in regex.findall(r"\p{L}+", name)}
    if name.isupper() and len(name) < 4:
        return is_closed or kinds != {Kind.STOP} or name in ("N", "S", "E", "W")
    if Kind.PLACE in kinds or Kind.REGION in kinds:
        return True
    is_unfamiliar = Kind.UNKNOWN in kinds or Kind.NAME in kinds
    if name.islower():
        return is_closed and (is_unfamiliar or (len(name) < 4 and name not in _SMALL_WORDS))
    return is_unfamiliar or (is_closed and not kinds <= ({*ORDINARY} if on_new_line else {Kind.STOP}))
