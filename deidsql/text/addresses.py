"""Street addresses and postcodes. A street or a box anchors an address, which then takes in the parts around it."""

from collections.abc import Iterator

import regex
from faker.providers.address.en_US import Provider

from deidsql.text.entities import Find
from deidsql.text.labels import is_quantity
from deidsql.text.lexicon import Kind, Lexicon
from deidsql.text.names import PARTICLES
from deidsql.text.spans import as_finds, before
from deidsql.text.words import Word

_STREETS = (
    ["street", "st", "avenue", "ave", "road", "rd", "boulevard", "blvd", "lane", "ln", "drive", "dr", "terrace", "parkway", "pkwy", "highway", "hwy", "crescent", "ct"]
)
# These are a street only after a number and a capitalised name.
_WAYS = {
    *map(str.lower, Provider.street_suffixes),
    *["close", "grove", "row", "pl", "sq", "cir", "ter", "trl", "av", "way", "quay", "broadway", "walk", "parade", "rise", "str"],
}
_WAYS_BEFORE = ["rue", "avenue", "av", "avda", "avenida", "boulevard", "bd", "chemin", "allée", "impasse", "quai", "place", "route", "via", "viale", "vicolo", "piazza", "piazzale", "corso", "largo", "strada", "calle", "carrera", "carretera", "camino", "paseo", "plaza", "rua", "travessa", "praça", "alameda", "estrada", "rodovia", "ul", "ulica", "al", "aleja", "jalan", "jl"]
_WAYS_AFTER = ["strasse", "straße", "str", "weg", "platz", "allee", "gasse", "u", "utca", "út", "útja", "tér", "rkp", "krt", "caddesi", "cad", "sokak", "sk", "vei", "gate", "terrasse", "põik", "tee", "marg", "nagar"]
_ENDINGS = "stra(?:ss|ß)e|str|weg|gasse|platz|allee|damm|straat|laan|gracht|plein|dreef|vej|gade|gatan?|vägen|veien|vegen|katu|tie|kuja|braut|vegur|stræti"
_ANCHOR_WORDS = frozenset({*_STREETS, *_WAYS, *_WAYS_BEFORE, *_WAYS_AFTER})

_NUMBER = r"(?<![\w.,:$/-])\d{1,6}[A-Za-z]?(?:[-/]\d{1,4}[A-Za-z]?)?(?![\w%]|[.,:]\d)"
_NAME = r"(?:\p{Lu}[\p{L}'-]{0,30}+\.?|\d{1,3}(?:st|nd|rd|th))"
_NO_NAME = r"(?!(?i:the|a|an|to|of|on|in|at|by|for|and|or|is|was|per|my|your|with|from|hard|flash|test|down|up|usb|ssd|gb|tb|miles?|minutes?|mins?|hours?|days?|weeks?|months?|years?|times|am|pm|mg)\b)"
_ANY_NAME = rf"{_NO_NAME}(?:\p{{L}}[\p{{L}}'-]{{0,30}}+\.?|\d{{1,3}}(?i:st|nd|rd|th))"
_LINKS = rf"(?:(?:{'|'.join(sorted(PARTICLES))}|des|las|los|dei|delle|delos) |[dl]')"
_UNIT = r"(?i:apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|bldg|building|box|lot|piso|apto)\b\.? ?#? ?(?:\d{1,5}[A-Za-z]?|[A-Z]-?\d{0,4})\b|# ?\d{1,5}[A-Z]?\b|\d{1,2}(?:st|nd|rd|th) (?i:floor)"
_STREET = regex.compile(
    rf"{_NUMBER},? (?:(?:{_ANY_NAME} ){{1,4}}(?i:{'|'.join(_STREETS)})\b(?<!Dr(?=\.? \p{{Lu}}\p{{Ll}}+\b(?![ ,]+[\dA-Z])))"
    rf"|(?:{_NO_NAME}{_NAME} ){{1,4}}(?=\p{{Lu}})(?i:\L<ways>)\b|(?:\p{{Ll}}{{3,20}} ){{1,2}}(?:way|court|close|place|circle)(?=,|$| apt)|(?i:broadway)\b"
    rf"|(?i:rue|avenue|boulevard|chemin|calle|rua)(?: {_LINKS}{{0,2}}{_ANY_NAME}){{1,2}})"
    rf"|\b(?:{_NO_NAME}{_NAME} ){{1,3}}(?:Street|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Parkway|Crescent|Terrace)\b(?<!Wall Street)"
    rf"|\b(?:(?i:\L<before>)\.? (?:{_LINKS}{{0,2}}{_NAME},? ){{1,5}}|(?i:rue|rua|calle|avenida|chemin|ul\.) (?:[\p{{L}}'.-]{{1,30}},? ){{1,5}}"
    rf"|(?:{_NAME} )(?:\p{{L}}{{1,30}} ){{0,2}}(?i:\L<after>)\.? )(?<!\b(?:via|place|route|al) (?:\S+ ){{1,5}}){_NUMBER}"
    rf"|\b(?:[Rr]ue|Rua|Calle|Avenida|Piazza|Viale|ul\.)(?: {_LINKS}{{0,2}}{_NAME}){{1,4}}",
    ways=_WAYS,
    before=_WAYS_BEFORE,
    after=_WAYS_AFTER,
)
_NUMBERED = regex.compile(
    rf"\b(?:\p{{Lu}}[\p{{L}}-]{{2,40}}+(?<={_ENDINGS})\.? {_NUMBER}"
    r"|(?i:p\.? ?o\.? box|post office box|postbus|postfach|private bag|pmb) #?\d{1,7}"
    r"|(?i:apt|apartment|suite|flat)\b\.? ?#? ?\d{1,5}[A-Za-z]?\b(?![%.,]\d|%)"
    r"|(?i:(?:psc|unit) \d{3,5},? box \d{1,5}|(?:(?:usns|uss|usnv|uscgc) \p{L}{2,30}\s{1,2})?[adf]po,? a[aep] \d{5}))"
)
# A number and a name, in either order, where the sentence promises an address.
_PROMISED = regex.compile(
    r"(?i:\b(?:address|addr|street|residence)\b[^\d\n.\0]{0,30}?|\b(?:live[sd]?|living|resid\w+|located|moved|ship\w*|deliver\w*|mail\w*|sen[dt])"
    r"(?: \w+){0,3}? (?:at|on|to):?\s)"
    rf"(?<=[\s\"'*])({_NUMBER},? {_LINKS}{{0,2}}{_NO_NAME}{_NAME}(?: {_NAME}){{0,3}}|(?:{_NO_NAME}{_NAME} {_LINKS}{{0,2}}){{1,4}}{_NUMBER})"
)
_POSTCODE = regex.compile(
    r"\b(?:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}(?<!\d[GMT]B)|[a-z]{1,2}\d[a-z\d]? \d[abd-hjlnp-uw-z]{2}(?<!\d[gt]b|st|nd|rd|th|hr)"
    r"|[ABCEGHJ-NPRSTVXY]\d[A-Z][ -]?\d[A-Z]\d|\d{5}-\d{4})\b(?!-)"
)
_AFTER_A_STATE = regex.compile(
    rf"\b(?:{'|'.join(Provider.states_abbr)}|(?i:{'|'.join(Provider.states)}))(?<!\b(?:ID|IN|OR)(?<!, ..)),? (\d{{5}})\b(?![-.,]\d)"
)
_NEXT_PART = regex.compile(
    rf"(?P<gap>(?:\.(?=,| \d| (?i:apt|suite|unit|ste)\b|\n))?[ \t]{{0,3}},?(?:\r?\n[ >?]{{0,4}}){{0,2}},?[ \t]{{0,3}})(?<=[\s,])"
    rf"(?:(?P<unit>{_UNIT}|[A-Z]{{1,2}}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b)|(?P<number>\d{{1,7}}[A-Za-z]?(?:-\d{{1,4}})?(?![\w%/]|[.,:-]\d))"
    rf"|(?P<name>{_LINKS}{{0,2}}\(?\p{{L}}[\p{{L}}'-]{{0,40}}+(?: \p{{Lu}}[\p{{L}}'-]{{1,40}}+){{0,3}}(?![\w@:=]| ?:)))"
)
_LAST_PARTS = regex.compile(rf"(?r)(?:(?:{_UNIT}|{_NUMBER}),? ){{1,3}}$")
_PART_ENDS = regex.compile(r"[ \t]*(?:[,.;)\"?!\r\n\0]|$|\d)")
_NUMBER_AFTER = regex.compile(rf" {_NUMBER}")
_DIGIT = regex.compile(r"\d")


def find_addresses(text: str, words: list[Word], lexicon: Lexicon) -> Iterator[Find]:
    anchors: list[Find] = []
    if not _ANCHOR_WORDS.isdisjoint([word.lower for word in words]):
        anchors += as_finds(_STREET.finditer(text), "ADDRESS")
    if _DIGIT.search(text):
        anchors += as_finds(_NUMBERED.finditer(text), "ADDRESS")
        anchors += as_finds(_PROMISED.finditer(text), "ADDRESS")
        anchors += _foreign_streets(text, words)
        for pattern in (_POSTCODE, _AFTER_A_STATE):
            yield from as_finds(pattern.finditer(text), "POSTAL_CODE")
    for start, end, entity in anchors:
        lead = _LAST_PARTS.search(before(text, start, 40))
        yield Find(start - len(lead.group()) if lead else start, _end(text, end, lexicon), entity)


def _foreign_streets(text: str, words: list[Word]) -> Iterator[Find]:
    """In much of the world a street is one unfamiliar word with the number after it."""
    for index, word in enumerate(words):
        if (
            word.capital
            and word.kind in (Kind.UNKNOWN, Kind.NAME, Kind.PLACE)
            and (number := _NUMBER_AFTER.match(text, word.end))
        ):
            first = index
            while (
                first > max(index - 3, 0)
                and words[first].gap in (" ", "-")
                and words[first - 1].capital
                and words[first - 1].kind != Kind.STOP
            ):
                first -= 1
            find = Find(words[first].start, number.end(), "ADDRESS")
            is_located = first > 0 and (
                words[first - 1].lower in ("at", "on") or words[first].gap.strip()[-1:].isdigit()
            )
            is_line = words[first].opens and text[find.end : find.end + 1] in ("\n", ",")
            is_year = regex.fullmatch(r" (?:19|20)\d\d", number.group())
            if (is_located or is_line or not word.text.isascii()) and not is_year and not is_quantity(text, find):
                yield find


def _end(text: str, end: int, lexicon: Lexicon) -> int:
    """Past the flat, town, state, postcode and country that follow."""
    for _ in range(12):
        part = _NEXT_PART.match(text, end)
        if not part:
            break
        is_closed = bool(_PART_ENDS.match(text, part.end()))
        if part["number"] and (
            is_quantity(text, Find(*part.span("number"), ""))
            or not (is_closed or len(part["number"]) > 3 or part["gap"] == " ")
        ):
            break
        if part["name"] and not _is_locality(part["name"], is_closed, "\n" in part["gap"], lexicon):
            break
        end = part.end()
    return end


def _is_locality(name: str, is_closed: bool, on_new_line: bool, lexicon: Lexicon) -> bool:
    parts = regex.findall(r"\p{L}+", name)
    kinds = {lexicon.entry(part.lower()).kind for part in parts}
    if name.isupper() and len(name) < 4:
        return is_closed or kinds != {Kind.STOP} or name in "NSEW"
    if not kinds.isdisjoint((Kind.PLACE, Kind.REGION)):
        return True
    if not any(part[0].isupper() for part in parts):
        return is_closed and (len(name) == 2 or not kinds.isdisjoint((Kind.UNKNOWN, Kind.NAME)))
    if not kinds.isdisjoint((Kind.UNKNOWN, Kind.NAME)):
        return True
    return is_closed and kinds != {Kind.STOP} and not (on_new_line and kinds <= {Kind.WORD, Kind.STOP})


_CODE_AFTER = regex.compile(r",? (\d{4,6}(?:-\d{3,4})?)(?![\w%]|[.,]\d)")
_CODE_BEFORE = regex.compile(r"(?<![\w.,$-])(\d{5}|\d{4} ?[A-Z]{2}|\d\d-\d{3}|\d{3} \d\d) $")


def postcodes_beside(text: str, place: Find) -> Iterator[Find]:
    after = _CODE_AFTER.match(text, place.end)
    if after and not regex.fullmatch(r"(?:1[89]|20)\d\d", after[1]):
        find = Find(*after.span(1), "POSTAL_CODE")
        if not is_quantity(text, find):
            yield find
    if ahead := _CODE_BEFORE.search(text, max(place.start - 10, 0), place.start):
        yield Find(*ahead.span(1), "POSTAL_CODE")
