"""Towns, districts, hospitals and other places smaller than a state."""

import re
from collections.abc import Iterator

from deidsql.text.cues import EPONYMS
from deidsql.text.entities import Find
from deidsql.text.examples import regions, word_set
from deidsql.text.lexicon import Kind
from deidsql.text.names import PARTICLES
from deidsql.text.words import TITLES, Word

# The last word of a place's name.
_SITES = word_set("""
    hospital hospitals hosp clinic clinics infirmary hospice center centre ctr healthcare health medical med general memorial
    institute pharmacy practice surgery home rehab sanatorium presbyterian methodist county parish borough township village
    district school academy college university airport station prison
""")
# Such a place may be named with nothing but ordinary words.
_CARE_SITES = word_set("hospital hosp clinic infirmary hospice")
_SAINTS = word_set("st saint mt mount ft fort")
_WARDS = word_set("""
    cardiology oncology neurology dermatology pediatric outpatient inpatient pain sleep diabetes dental emergency urgent
    primary mental public occupational the
""")
_IN = word_set("in near from at to of outside around")
_STAYING = word_set("""
    seen treated admitted evaluated diagnosed transferred discharged hospitalized hospitalised operated presented visited
    referred followed examined lives live living lived resides residing resident born moved moving relocated based located
    grew raised native visit appointment surgery
""")
_FIELDS = word_set("city town village county location birthplace hometown facility hospital clinic suburb district")
_PROPER = (Kind.PLACE, Kind.NAME, Kind.UNKNOWN)
_STATE_CODE = re.compile(
    r", ?(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
    r"|ON|BC|QC|AB|NSW|VIC|QLD)\b(?! [A-Z]{2}|\.[A-Z])"
)


def find_places(text: str, words: list[Word]) -> Iterator[Find]:
    for first, last in _capitalised_runs(words):
        if place := _site(words, first, last) or _town(text, words, first, last):
            start, end = words[place[0]].start, words[place[1]].end
            code = _STATE_CODE.match(text, end)
            yield Find(start, code.end() if code else end, "LOCATION")
    for index, word in enumerate(words):
        if word.caseless and index and (start := _caseless_start(words, index)) is not None:
            yield Find(words[start].start, word.end, "LOCATION")


def _is_capitalised(word: Word) -> bool:
    is_acronym = word.text.isupper() and word.kind not in (Kind.WORD, Kind.STOP, Kind.EITHER) and len(word.text) > 1
    return is_acronym or (word.capital and (word.kind != Kind.STOP or (word.label == "LOCATION" and not word.opens)))


def _capitalised_runs(words: list[Word]) -> Iterator[tuple[int, int]]:
    index = 0
    while index < len(words):
        if not _is_capitalised(words[index]):
            index += 1
            continue
        last = index
        for position in range(index + 1, min(index + 10, len(words))):
            left, word = words[position - 1], words[position]
            if word.gap == "'" and word.lower == "s":
                last = position if words[index].lower in _SAINTS or left.lower in ("children", "women") else last
            elif word.gap not in (" ", "-", " & ", "' ") and not (
                word.gap == ". " and left.lower in _SAINTS | {"med", "gen"}
            ):
                break
            elif _is_capitalised(word):
                last = position
            elif not (
                word.lower in PARTICLES
                or (word.lower in ("upon", "on", "sur", "am")
                and word.label == "LOCATION")
                or (word.lower == "of" and left.lower in _SITES)
                or (
                    word.lower == "and"
                    and position + 1 < len(words)
                    and words[position + 1].lower in ("women", "children")
                )
            ):
                break
        yield index, last
        index = last + 1


def _site(words: list[Word], first: int, last: int) -> tuple[int, int] | None:
    """A hospital or the like: by its last word, its saint, or the stay that the sentence tells of."""
    if (
        words[first].opens
        and words[first].kind == Kind.WORD
        and last - first > 1
        and words[first + 1].kind in _PROPER
        and words[first].lower not in _SAINTS
    ):
        first += 1
    run = words[first : last + 1]
    if run[0].lower in TITLES or run[-1].lower in EPONYMS:
        return None
    has_proper = any(word.kind in _PROPER or (word.kind == Kind.EITHER and word.entry.sure) for word in run)
    ends = [position for position in range(first + 1, last + 1) if words[position].lower in _SITES]
    lead = [word.lower for word in words[max(first - 3, 0) : first] if word.lower not in ("the", "our")]
    is_visited = bool(lead) and lead[-1] in ("at", "to", "from", "in") and not run[0].opens
    if last + 1 < len(words) and words[last + 1].gap == " " and run[0].lower not in _WARDS and not run[0].opens:
        tail = [word.lower for word in words[last + 1 : last + 3]]
        length = (
            2
            if tail in (["medical", "center"], ["health", "center"], ["medical", "centre"])
            else tail[0] in _CARE_SITES
        )
        if length and (has_proper or ends or is_visited):
            return first, last + length
    if ends and run[0].lower not in _WARDS:
        is_care = any(words[end].lower in _CARE_SITES or words[end - 1].lower in ("medical", "health") for end in ends)
        if (
            has_proper
            or is_care
            or (is_visited and (lead[-1] == "at" or _STAYING.intersection(lead)))
            or words[ends[-1]].lower == "county"
        ):
            return first, last if is_visited or any(word.lower == "of" for word in run) else ends[-1]
    if run[0].lower in _SITES and len(run) > 2 and has_proper and run[1].lower == "of":
        return first, last
    if run[0].lower in _SAINTS and len(run) > 1 and not (last + 1 < len(words) and words[last + 1].lower == "wort"):
        return first, last
    if is_visited and len(lead) > 1 and lead[-2] in _STAYING and not _is_region(run):
        is_ward = (
            (len(run) == 1
            and len(run[0].text) < 4)
            or (all(word.kind in (Kind.WORD, Kind.STOP) for word in run)
            and (len(run) == 1 or run[0].lower in _WARDS))
        )
        is_person = run[0].label == "PERSON" and lead[-1] == "to"
        return None if is_ward or is_person else (first, last)
    return None


def _is_region(run: list[Word]) -> bool:
    name = " ".join(
        word.lower
        for word in run
        if word.lower not in ("north", "south", "east", "west", "northern", "southern", "eastern", "western", "central")
    )
    return not name or name in regions() or " ".join(word.lower for word in run) in regions()


def _town(text: str, words: list[Word], first: int, last: int) -> tuple[int, int] | None:
    run = words[first : last + 1]
    if run[-1].lower in EPONYMS or (
        last + 1 < len(words) and words[last + 1].lower in EPONYMS and words[last + 1].gap == " "
    ):
        return None
    leader = words[first - 1].lower if first else ""
    in_field = leader in _FIELDS and bool(run[0].gap.strip(" \"'*")) and run[0].gap.strip(" \"'*") in ":=|"
    has_state = bool(_STATE_CODE.match(text, run[-1].end)) and not text.startswith((", MD", ", PA"), run[-1].end)
    if in_field or (has_state and ((len(run) < 4 and not run[0].opens) or any(word.kind in _PROPER for word in run))):
        return None if _is_region(run) else (first, last)
    places = [
        position
        for position, word in enumerate(run, first)
        if word.label == "LOCATION"
        or (word.kind == Kind.PLACE and (word.label != "PERSON" or leader in ("in", "near")))
    ]
    if not places:
        return None
    found = words[places[0] : places[-1] + 1]
    if (
        _is_region(found)
        or _is_region(run)
        or any(
            " ".join(w.lower for w in words[at : at + size]) in regions()
            for at in (places[0] - 1, places[0])
            for size in (2, 3)
            if at >= 0 and at + size > places[-1]
        )
    ):
        return None
    if any(word.kind in _PROPER for word in found):
        return places[0], places[-1]
    is_located = leader in _IN and all(word.kind != Kind.THING for word in found)
    return (places[0], places[-1]) if is_located or (len(found) > 1 and found[-1].kind != Kind.REGION) else None


def _caseless_start(words: list[Word], index: int) -> int | None:
    """Where a place starts that ends with this word, as in "mercy general hospital" or "lives in akron"."""
    word, left = words[index], words[index - 1]
    if word.gap != " ":
        return None
    if word.lower in _CARE_SITES or word.lower == "county":
        for start in range(index - 1, max(index - 4, -1), -1):
            part = words[start]
            if (
                part.kind in _PROPER
                or part.lower in _SAINTS
                or (part.kind == Kind.EITHER and part.entry.sure)
                or part.lower in ("memorial", "mercy")
            ):
                return start - (start > 0 and words[start - 1].lower in _SAINTS)
            if (part.kind == Kind.STOP and part.lower != "s") or part.opens:
                return None
    if word.kind == Kind.PLACE and not word.capital and left.lower in _IN and len(word.text) > 3:
        return index
    is_home = (
        index > 1 and left.lower in ("in", "near") and words[index - 2].lower in ("live", "lives", "living", "born")
    )
    return index if is_home and word.kind in _PROPER else None
