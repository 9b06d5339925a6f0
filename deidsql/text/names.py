"""People's names. A word that is likely to be one starts a name, which then takes in its neighbours."""

import re
from collections.abc import Iterator

from deidsql.text.cues import ACTIONS, CERTAIN, DETERMINERS, EPONYMS, LIKELY, cue_before
from deidsql.text.entities import Find
from deidsql.text.examples import word_set
from deidsql.text.lexicon import Kind
from deidsql.text.words import TITLES, Word

PARTICLES = word_set(
    "van von der den de del della di da das dos do du la le el al bin binti ibn bint ben ter ten op af y e zu"
)
_SUFFIXES = word_set("jr sr ii iii iv")
_CREDENTIALS = re.compile(r",? (?:M\.?D|R\.?N|Ph\.?D|NP|PA-C|DDS|Esq|Jr|Sr)\b")
_NAMING = (Kind.NAME, Kind.UNKNOWN, Kind.PLACE)
_LONGEST = 7
# A dose or a model number, and the endings that drugs are given.
_OF_A_THING = re.compile(
    r" \d[\d.,/]* ?(?:mg|mcg|ml|g|units?|iu|GB|TB)\b| [A-Z]{1,3}-?\d| v?\d+\.\d| (?:Pro|Max|Plus|Mini|Ultra)\b|[®™]"
)
_DRUG = re.compile(
    r"(?:mab|nib|flozin|gliptin|glutide|xaban|statin|pril|sartan|olol|azole|cillin|mycin|vir|itis|osis|emia)$"
)
_TAKING = word_set("on taking takes take started start prescribed continue discontinue using use install installed via")


def find_names(text: str, words: list[Word]) -> Iterator[Find]:
    index = floor = 0
    while index < len(words):
        word = words[index]
        if (
            word.kind in (Kind.STOP, Kind.WORD)
            and not word.capital
            and not (index and words[index - 1].lower in TITLES)
        ):
            index += 1
            continue
        cue = cue_before(words, index)
        if not _starts_a_name(text, words, index, cue):
            index += 1
            continue
        first, last = _first(words, index, floor), _last(words, index, cue)
        cue = max(cue, cue_before(words, first))
        if cue == CERTAIN or not _names_a_thing(text, words, first, last, cue):
            yield Find(words[first].start, words[last].end, "PERSON")
        index = floor = last + 1


def _is_initial(word: Word) -> bool:
    return len(word.text) == 1 and word.text.isupper()


def _starts_a_name(text: str, words: list[Word], index: int, cue: int) -> bool:
    word = words[index]
    following = words[index + 1] if index + 1 < len(words) else None
    if word.lower in TITLES and ((following and following.capital) or not word.entry.surname):
        return False
    if len(word.text) == 1 or (word.lower in PARTICLES and not word.entry.given):
        dotted = text[word.end : word.end + 1] == "."
        return (cue == CERTAIN and (word.text not in "aIA" or dotted)) or (
            cue == LIKELY and dotted and _is_initial(word)
        )
    if word.kind == Kind.STOP:
        return cue == CERTAIN and word.capital and not word.opens
    if cue == CERTAIN:
        return word.kind != Kind.WORD or (word.capital and not _is_field(text, word))
    beside = following if following and following.gap in (" ", "-") else None
    acts = bool(beside and beside.lower in ACTIONS) or bool(_CREDENTIALS.match(text, word.end))
    if word.capital:
        return _capital_starts(words, index, cue, beside, acts)
    if word.kind == Kind.NAME:
        return (cue > 0 or acts) and (word.entry.given or cue == LIKELY) and len(word.text) > 2
    if word.kind == Kind.UNKNOWN:
        return word.entry.sure and (cue == LIKELY or acts or word.label == "PERSON")
    if word.kind == Kind.WORD or not word.entry.given:
        return False
    if word.kind == Kind.EITHER and beside and beside.entry.surname and beside.kind != Kind.WORD:
        return cue > 0 or word.label == "PERSON"
    return (
        word.kind == Kind.EITHER
        and word.entry.sure
        and (cue == LIKELY or (acts and word.opens))
        and words[index - 1].lower not in ("customer", "patient")
    )


def _capital_starts(words: list[Word], index: int, cue: int, beside: Word | None, acts: bool) -> bool:
    word = words[index]
    tagged = word.label == "PERSON"
    partner = beside if beside and beside.capital else None
    if word.kind == Kind.NAME:
        return word.entry.sure or tagged or acts or not word.opens or cue > 0 or bool(partner) or word.entry.given
    if word.kind == Kind.UNKNOWN:
        if tagged or acts or cue == LIKELY or (partner and (partner.kind in _NAMING or _is_initial(partner))):
            return True
        return word.entry.sure or (not word.opens and word.text.istitle())
    if partner and (word.entry.given or (word.kind == Kind.EITHER and tagged)):
        if (_is_initial(partner) and partner.text != "I") or partner.kind in (Kind.NAME, Kind.UNKNOWN):
            return word.kind != Kind.EITHER or not word.opens or word.entry.sure or tagged or _is_initial(partner)
        if partner.entry.surname and (tagged or word.kind == Kind.EITHER):
            return True
    if word.kind == Kind.WORD:
        after_title = index > 0 and words[index - 1].lower in TITLES
        return tagged and ((cue == LIKELY and (after_title or bool(partner))) or (acts and not word.opens))
    listed = word.entry.given or word.entry.surname
    if word.kind == Kind.EITHER:
        if tagged or (listed and (cue == LIKELY or acts)):
            return True
        in_heading = partner or (index > 0 and words[index - 1].capital and not words[index - 1].opens)
        return word.entry.given and word.entry.sure and not word.opens and not in_heading and not word.label
    if word.kind == Kind.PLACE:
        return tagged or acts or cue == LIKELY
    return (listed and (cue == LIKELY or acts) and word.label != "LOCATION") or (
        tagged and (bool(partner) or acts or (listed and cue > 0))
    )


def _is_field(text: str, word: Word) -> bool:
    return text[word.end : word.end + 1] in (":", "=")


def _adjoins(left: Word, right: Word) -> bool:
    return right.gap in (" ", "-", "  ", "_", "+", "^") or (right.gap in (".", ". ", ".-") and len(left.text) == 1)


def _first(words: list[Word], index: int, floor: int) -> int:
    first = index
    while first > max(floor, index - _LONGEST):
        left, word = words[first - 1], words[first]
        if word.gap in (", ", ",") and first == index and _is_surname_first(words, first - 1):
            return first - 1
        if not _adjoins(left, word) or left.lower in TITLES:
            break
        if _is_initial(left):
            belongs = left.gap[-1:] not in ("'", "/", "&") and (word.gap != " " or left.text not in "AI")
        elif left.lower in PARTICLES:
            belongs = left.lower not in ("do", "ten", "e", "y", "op") or (first > 1 and words[first - 2].capital)
        elif left.kind in (Kind.WORD, Kind.STOP):
            belongs = (
                left.capital
                and left.kind == Kind.WORD
                and left.label == "PERSON"
                and not left.opens
                and not word.entry.given
            )
        else:
            is_plain = left.kind == Kind.EITHER and left.opens and not left.entry.sure
            belongs = left.capital and (
                left.label == "PERSON" or left.kind in _NAMING or (left.entry.given and not is_plain)
            )
        if not belongs:
            break
        first -= 1
    return first


def _is_surname_first(words: list[Word], index: int) -> bool:
    """As in "Patient: Stone, Maria"."""
    surname, given = words[index], words[index + 1]
    if not (surname.capital or surname.text.isupper()) or not given.entry.given or surname.kind == Kind.STOP:
        return False
    return cue_before(words, index) >= LIKELY or (
        surname.kind == Kind.EITHER and surname.entry.surname and (surname.entry.sure or not surname.opens)
    )


def _last(words: list[Word], index: int, cue: int) -> int:
    last = index
    for position in range(index + 1, min(index + _LONGEST, len(words))):
        left, word = words[position - 1], words[position]
        if (
            word.gap in (", ", ",")
            and position == index + 1
            and word.entry.given
            and (word.capital or word.text.isupper())
        ):
            if cue < LIKELY and (
                (left.entry.given and not left.entry.surname) or word.kind not in (Kind.NAME, Kind.EITHER)
            ):
                break
        elif (
            word.gap in (", ", ",")
            and _is_initial(word)
            and position + 1 < len(words)
            and words[position + 1].gap[:1] == "."
        ):
            pass
        elif not _adjoins(left, word):
            break
        elif word.lower in PARTICLES and not word.capital:
            continue
        elif not _continues(words, position, cue):
            break
        last = position
    return last


def _continues(words: list[Word], position: int, cue: int) -> bool:
    left, word = words[position - 1], words[position]
    next_gap = words[position + 1].gap if position + 1 < len(words) else "."
    if next_gap.startswith((":", "=")) and word.kind not in _NAMING:
        return False
    if len(word.text) == 1:
        if word.text.islower():
            return left.caseless and (next_gap[:1] == "." or (word.text not in "aiuxwnr" and next_gap == " "))
        return (
            word.text not in "AI" or next_gap[:1] == "." or (position + 1 < len(words) and words[position + 1].capital)
        )
    if word.lower in _SUFFIXES:
        return True
    if (word.lower in EPONYMS and not word.entry.surname) or (word.lower in TITLES and not word.entry.surname):
        return False
    is_first = left.entry.given or len(left.text) == 1 or left.lower in PARTICLES
    if word.capital:
        if word.kind == Kind.STOP:
            return word.gap == "-" or (word.label == "PERSON" and word.gap == " ")
        if word.gap[0] == ".":  # the initial may have ended a sentence
            return (
                word.kind != Kind.WORD
                or word.label == "PERSON"
                or (position > 1 and words[position - 2].lower in TITLES)
            )
        if word.kind == Kind.WORD:
            ends_run = next_gap != " " or not words[position + 1].capital
            return (
                word.label == "PERSON"
                or word.gap == "-"
                or (is_first and ends_run and not left.entry.surname | (left.kind == Kind.WORD))
            )
        return True
    if not left.caseless and not word.text.isupper():
        return (word.gap == "-" and word.kind in _NAMING) or (word.kind in (Kind.NAME, Kind.UNKNOWN) and word.entry.sure)
    if word.kind in _NAMING:
        return len(word.text) > 3 or word.kind == Kind.NAME
    is_unmistaken = word.entry.sure or cue >= LIKELY or word.label == "PERSON" or word.text.isupper()
    return word.entry.surname and is_first and is_unmistaken and word.lower not in ("will", "may")


def _names_a_thing(text: str, words: list[Word], first: int, last: int, cue: int) -> bool:
    """As in "Bell's palsy", "the Billy bookcase" and "Jardiance 10 mg"."""
    name = words[first : last + 1]
    after = words[last + 1 : last + 4]
    owns = bool(after) and after[0].gap == "'" and after[0].lower == "s"
    after = after[owns:]
    head = after[0] if after and after[0].gap in (" ", "-", "' ") else None
    leader = words[first - 1].lower if first and name[0].gap == " " else ""
    is_full = any(word.gap != "-" for word in name[1:]) and (name[0].entry.given or len(name[0].text) == 1)
    if head and head.lower in EPONYMS and cue < LIKELY + (leader not in TITLES):
        if head.lower in _AILMENTS and not (
            is_full and owns and name[-1].entry.surname and name[-1].kind != Kind.THING
        ):
            return True
        if not is_full and not (owns and name[0].entry.given):
            return True
    if is_full or cue == LIKELY or (head and head.lower in ACTIONS):
        return False
    if len(name) > 1:
        return (
            bool(_OF_A_THING.match(text, name[-1].end))
            or (name[0].kind == Kind.THING
            and not name[0].entry.given
            and name[0].label != "PERSON")
        )
    word = name[0]
    if _OF_A_THING.match(text, word.end) or (word.kind == Kind.UNKNOWN and _DRUG.search(word.lower)):
        return True
    if word.caseless and (
        (word.gap[-1:] in ("-", "_", ".", "/") and word.gap[0] != " ") or text[word.end : word.end + 1] in ("_", "(", "=")
    ):
        return not word.entry.given or len(word.text) < 4
    if leader in DETERMINERS:
        return not (head and head.lower in ("family", "household", "residence", "case", "account", "file")) and not (
            word.label == "PERSON" and word.entry.surname and not head
        )
    if word.kind == Kind.UNKNOWN and word.label != "PERSON":
        return leader in _TAKING or (first > 0 and words[first - 1].kind == Kind.THING and word.gap == " ")
    return False


_AILMENTS = word_set("disease syndrome palsy lymphoma sarcoma esophagus thyroiditis phenomenon")
