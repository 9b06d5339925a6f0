"""Towns, districts, hospitals and other places smaller than a state."""

import re
from collections.abc import Iterator

from faker.providers.address.en_US import Provider

from deidsql.text.entities import Find
from deidsql.text.examples import PARTICLES, TITLES, regions, word_set
from deidsql.text.lexicon import ORDINARY, PROPER, Kind
from deidsql.text.namesakes import HEADS, NAMESAKES
from deidsql.text.words import Word

# Such a place may be named with nothing but ordinary words.
_CARE = word_set("hospital hosp clinic infirmary hospice county")
_SITES = _CARE | word_set("""
    hospitals clinics center centre ctr healthcare health medical med general memorial institute pharmacy practice
    surgery home rehab sanatorium presbyterian methodist parish borough township village district school academy college
    university elementary airport station prison
""")
_LANDSCAPE = word_set(
    """
    city town beach springs falls park lake valley heights hills creek river island bay harbor point village district
    township prairie grove ridge rock hill vale junction
"""
)
_PREMISES = word_set("office branch store shop depot warehouse plant campus site facility location area region")
_SAINTS = word_set("st saint mt mount ft fort")
_WARDS = word_set("""
    cardiology oncology neurology dermatology pediatric outpatient inpatient pain sleep diabetes dental emergency urgent
    primary mental public occupational intensive physical
""")
_IN = word_set("in near from at outside around")
_STAYING = word_set("""
    seen treated admitted evaluated diagnosed transferred discharged hospitalized hospitalised operated presented
    visited referred followed examined lives live living lived resides residing resident born moved moving relocated
    based located grew raised native visit appointment surgery patient pt dr dialysis chemo labs scan therapy care
""")
_HOMES = word_set("live lives living lived reside resides residing born raised based works up")
_TRAVELLING = word_set("flew flying fly flight drove driving travelled traveled travelling traveling trip greetings")
_FIELDS = word_set("location facility hospital clinic")
_SETTLEMENTS = word_set("city town village hamlet borough suburb municipality parish district county")
_SHORT_NAMES = word_set("nyc nola atl okc slc dfw la sf")
_COMPASS = word_set("north south east west northern southern eastern western central")
_PREFIXES = word_set("new san santa los las el st fort port lake mount east west north south")
_STATE_CODE = re.compile(rf", ?(?:{'|'.join(Provider.states_abbr)}|ON|BC|QC|NSW|VIC|QLD)\b(?! [A-Z]{{2}}|\.[A-Z])")
_HYPHENATED = re.compile(r"(?:-(?:on|upon|by|in|under|the|le|la|sur|en|am)(?=-))+-[^\W\d_]+", re.I)
_LONGEST = 10

Run = list[Word]


def find_places(text: str, words: list[Word]) -> Iterator[Find]:
    done = 0
    for word in words:
        place = _caseless_place(word) if word.caseless else []
        if word.start >= done and _is_capitalised(word):
            run = _run_from(word)
            done = run[-1].end
            if run[-1].lower not in HEADS and run[-1].beside not in HEADS:
                place = _site(run) or _town(text, run) or place
        if place:
            place = [place[0].previous, *place] if place[0].caseless and place[0].leader in _PREFIXES else place
            last = place[-1].next if place[-1].caseless and place[-1].beside in _LANDSCAPE else place[-1]
            rest = _HYPHENATED.match(text, last.end)
            end = rest.end() if rest else last.end
            code = _STATE_CODE.match(text, end)
            yield Find(place[0].start, code.end() if code else end, "LOCATION")


def _is_capitalised(word: Word) -> bool:
    if word.capital:
        return word.kind != Kind.STOP or (word.label == "LOCATION" and not word.opens)
    if word.kind in (Kind.WORD, Kind.EITHER):  # LA General
        return word.text.isupper() and len(word.text) < 4 and word.beside in _SITES and not word.next.caseless
    return word.kind != Kind.STOP and word.text.isupper()


def _run_from(first: Word) -> Run:
    """Capitalised words, and the small ones that a place's name may hold."""
    last = word = first
    for _ in range(_LONGEST):
        left, word = word, word.next
        is_short_form = word.gap == ". " and (left.lower in _SAINTS or left.lower in ("med", "gen"))
        if word.gap == "'" and word.lower == "s":
            last = word if first.lower in _SAINTS or left.lower in ("children", "women") else last
        elif word.gap not in (" ", "-", " & ", "' ") and not is_short_form:
            break
        elif _is_capitalised(word):
            last = word
        elif not _is_link(word):
            break
    return list(first.through(last))


def _is_link(word: Word) -> bool:
    if word.lower == "of":
        return word.leader in _SITES
    if word.lower == "and":
        return word.beside in ("women", "children")
    return word.lower in PARTICLES or word.label == "LOCATION"


def _is_proper(word: Word) -> bool:
    return word.kind in PROPER or (word.kind == Kind.EITHER and word.sure) or (word.caseless and word.text.isupper())


def _preposition(first: Word) -> Word:
    return first.previous.previous if first.leader in ("the", "our") else first.previous


def _site(run: Run) -> Run:
    """A hospital or the like: by its last word, its saint, or the stay that the sentence tells of."""
    if len(run) > 2 and run[0].opens and run[0].kind == Kind.WORD and run[1].kind in PROPER:
        run = run if run[0].lower in _SAINTS | _SITES else run[1:]
    first, last = run[0], run[-1]
    if first.lower in TITLES or first.lower in _WARDS:
        return []
    is_visited = not first.opens and _preposition(first).lower in ("at", "to", "from", "in")
    is_named = is_visited or any(map(_is_proper, run))
    if last.beside in ("medical", "med", "health") and last.next.beside in ("center", "centre") and is_named:
        return [first, last.next.next]
    if last.beside in _CARE and is_named:
        return [first, last.next]
    if first.lower in _SAINTS and len(run) > 1:
        return [] if last.beside == "wort" else run
    if ends := [word for word in run[1:] if word.lower in _SITES and (word is last or word.lower != "general")]:
        is_care = any(end.lower in _CARE or end.leader in ("medical", "med", "health", "county") for end in ends)
        if is_care or any(map(_is_proper, run)) or (is_visited and _tells_of_a_stay(first)):
            return run if is_visited or ends[-1].beside == "of" else [first, ends[-1]]
    if first.lower in _SITES and first.beside == "of" and any(map(_is_proper, run)):
        return run
    return run if is_visited and _is_stayed_at(run) else []


def _tells_of_a_stay(first: Word) -> bool:
    return any(word.lower in _STAYING for word in first.before(8))


def _is_stayed_at(run: Run) -> bool:
    first, preposition = run[0], _preposition(run[0])
    if _is_region(run) or (first.label == "PERSON" and preposition.lower in ("to", "from")):
        return False
    if first.capital and first.gap == " " and _leads_to_a_town(first.previous):
        return True
    if len(run) == 1 and first.kind in ORDINARY:
        return preposition.lower in ("in", "near") and preposition.previous.lower in _HOMES and first.kind == Kind.WORD
    if len(run) == 1 and (len(first.text) < 4 or first.text.endswith("CU")) and not first.text.endswith(("H", "MC")):
        return False  # a ward, such as the ICU, and no hospital or medical center
    if any(word.sense in ("drug", "illness") and word.capital for word in run):
        return False
    return preposition.previous.lower in _STAYING or (preposition.lower == "at" and _tells_of_a_stay(first))


def _leads_to_a_town(preposition: Word) -> bool:
    """As in "a clinic in", "flew to" and "she moved to", but not in "it was moved to"."""
    lead = preposition.previous
    if preposition.lower == "in":
        return lead.lower in _CARE or lead.lower in _PREMISES
    has_moved = lead.lower == "moved" and lead.leader in ("i", "we", "he", "she", "they")
    return preposition.lower != "at" and (has_moved or lead.lower in _TRAVELLING)


def _is_region(run: Run) -> bool:
    name = [word.lower for word in run]
    bare = [word for word in name if word not in _COMPASS]
    return not bare or " ".join(name) in regions() or " ".join(bare) in regions()


def _town(text: str, run: Run) -> Run:
    first, last = run[0], run[-1]
    in_field = first.previous.lower in _FIELDS and first.gap.strip(" \"'*") in (":", "=", "|")
    # MD and PA also follow the names of doctors and their assistants.
    has_state = _STATE_CODE.match(text, last.end) and last.next.text not in ("MD", "PA")
    if in_field or (has_state and (any(map(_is_proper, run)) or (len(run) < 4 and not first.opens))):
        return [] if _is_region(run) else run
    is_called_one = first.leader == "near" or (first.leader == "of" and first.previous.leader in _SETTLEMENTS)
    if is_called_one and first.capital and not _is_region(run):
        return run
    if last.beside in _PREMISES and first.leader in ("our", "the", "your") and all(word.kind in PROPER for word in run):
        return run
    if len(run) == 2 and last.lower in _LANDSCAPE and _preposition(first).lower in (*_IN, "to") and not _is_region(run):
        return run
    marked = [word for word in run if _is_marked(word) and not _is_in_a_region(word)]
    if (
        not marked
        or _is_region(marked)
        or (len(marked) == 1 and marked[0].lower in NAMESAKES and first.leader not in _IN)
    ):
        return []
    place = list(marked[0].through(marked[-1]))
    if any(word.kind in PROPER for word in place) or (len(place) > 1 and place[-1].lower in _LANDSCAPE):
        return place
    is_located = first.leader in _IN or (first.leader == "to" and place[0].kind != Kind.WORD)
    return place if is_located and not any(word.kind == Kind.THING and word.sure for word in place) else []


def _is_marked(word: Word) -> bool:
    if word.kind == Kind.PLACE:
        return word.label != "PERSON" or word.leader in ("in", "near")
    return word.label == "LOCATION" and (word.kind != Kind.STOP or word.capital)


def _is_in_a_region(word: Word) -> bool:
    """As Zealand is, but not Kansas in Kansas City."""
    around = (word.previous.previous.lower, word.previous.lower, word.lower, word.next.lower, word.next.next.lower)
    return any(" ".join(around[start:end]) in regions() for start, end in ((1, 3), (2, 4), (0, 3), (1, 4), (2, 5)))


def _caseless_place(word: Word) -> Run:
    """A place that ends with this word, as in "mercy general hospital" or "lives in akron"."""
    if word.lower in _SHORT_NAMES and (len(word.text) > 2 or (word.text.isupper() and word.leader in (*_IN, "to"))):
        return [word]
    if word.lower in _CARE:
        for part in word.before(3):
            if part.kind in PROPER or part.lower in (*_SAINTS, "memorial", "mercy") or (part.sure and part.given):
                return [part.previous if part.previous.lower in _SAINTS else part, word]
            if (part.kind == Kind.STOP and part.lower != "s") or part.next.opens:
                break
    if word.kind in PROPER and word.leader in (*_IN, "to", *_PREFIXES) and len(word.text) > 3 and not word.capital:
        is_home = word.leader in ("in", "near") and word.previous.previous.lower in _HOMES
        if is_home or (word.kind == Kind.PLACE and not _is_in_a_region(word)):
            return [word]
    return []
