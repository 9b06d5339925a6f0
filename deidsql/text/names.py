"""People's names. A word that is likely to be one starts a name, which then takes in its neighbours."""

from collections.abc import Iterator

from deidsql.text.cues import Cue, acts, cue_before
from deidsql.text.entities import Find
from deidsql.text.examples import PARTICLES, TITLES
from deidsql.text.lexicon import ORDINARY, PROPER, Kind
from deidsql.text.namesakes import HEADS, is_namesake
from deidsql.text.words import NO_WORD, Word

_SUFFIXES = ("jr", "sr", "ii", "iii", "iv")
_POSTS = ("MD", "DO", "RN", "NP", "PA", "PT", "QC", "KC", "MP", "VP", "HR", "PM", "IT")
_COMMAS = (", ", ",")
_ARTICLES = ("a", "an", "the", "my", "our", "your", "this")
_OF_A_SUBJECT = ("is", "was", "has", "had", "will", "would")
# These follow a name and its hyphen, and are no part of it.
_AFTER_A_HYPHEN = ("led", "run", "era", "like", "type", "ish", "san")
_LONGEST = 7  # words to either side


def find_names(text: str, words: list[Word]) -> Iterator[Find]:
    done = 0
    for word in words:
        if word.start < done or (word.kind in ORDINARY and not word.capital and word.previous.lower not in TITLES):
            continue
        cue = cue_before(word)
        if not _starts_a_name(word, cue):
            continue
        first, last = _first(word, done), _last(word, cue)
        cue = max(cue, cue_before(first))
        if cue == Cue.CERTAIN or not is_namesake(text, first, last, cue):
            is_town = first.leader in ("in", "near") and not first.given and first.label != "PERSON"
            yield Find(first.start, last.end, "LOCATION" if is_town else "PERSON")
        done = last.end


def _is_title(word: Word) -> bool:
    return word.lower in TITLES and (word.kind == Kind.WORD or (word.next.capital and word.next.gap == " "))


def _is_field(word: Word) -> bool:
    """The label of a form's next field, as in "Name: Ana Phone: …"."""
    return word.next.gap.startswith((":", "=")) and word.kind not in PROPER and not word.opens


def _starts_a_name(word: Word, cue: Cue) -> bool:
    if _is_title(word) or word.lower == "id":
        return False
    if len(word.text) == 1:
        is_dotted = word.next.gap.startswith(".")
        if cue == Cue.CERTAIN:
            return is_dotted or (word.text not in "aAI" and not word.next.gap.startswith("/"))
        return cue == Cue.LIKELY and word.is_initial and is_dotted
    if cue == Cue.CERTAIN:
        return _may_be_named(word)
    if word.kind == Kind.STOP or (word.lower in PARTICLES and not word.given):
        return False
    return _capital_starts(word, cue) if word.capital else _caseless_starts(word, cue)


def _may_be_named(word: Word) -> bool:
    """After a title or "Name:", anything with a capital is a name, unless the field is empty."""
    if word.kind not in ORDINARY:
        return True
    if word.next.gap.startswith(":") or word.next.lower == "name" or "\n" in word.gap:
        return False
    if word.kind == Kind.STOP:
        return word.capital and (word.listed or word.next.gap != " ")
    return word.capital or word.listed or not word.sure


def _capital_starts(word: Word, cue: Cue) -> bool:
    tagged = word.label == "PERSON"
    partner = word.next if word.beside and word.next.capital else None
    is_pointed_at = cue == Cue.LIKELY or acts(word)
    match word.kind:
        case Kind.NAME:
            return word.sure or word.given or tagged or is_pointed_at or bool(partner) or not word.opens
        case Kind.UNKNOWN:
            is_paired = bool(partner and (partner.kind in PROPER or partner.is_initial))
            is_placed = word.text.istitle() and (not word.opens or word.label or word.beside in _OF_A_SUBJECT)
            return word.sure or tagged or is_pointed_at or is_paired or bool(is_placed)
        case Kind.WORD:
            stands_alone = not (word.opens or partner or _in_heading(word) or word.leader in _ARTICLES)
            if stands_alone and (word.given + tagged + (cue > Cue.NONE) + _is_listed_with_a_name(word)) > 1:
                return True
            if word.leader in TITLES and word.previous.leader in TITLES:
                return True
            if word.leader in TITLES and (tagged or not word.sure or (partner and not partner.next.capital)):
                return tagged or (word.previous.capital and not word.previous.opens and not _in_heading(word.previous))
            if not tagged or word.opens:
                return False
            return (is_pointed_at and (bool(partner) or acts(word))) or (not word.sure and cue > Cue.NONE)
    if partner and word.given and _is_a_pair(word, partner):
        return True
    match word.kind:
        case Kind.PLACE:
            return tagged or is_pointed_at
        case Kind.THING if not word.sure and word.text.istitle() and (tagged or _is_listed_with_a_name(word)):
            return True
        case Kind.EITHER:
            return tagged or (word.listed and is_pointed_at) or _stands_out(word)
    if word.listed and is_pointed_at:
        return word.label != "LOCATION"
    if word.given and (word.sense == "people" or word.kind == Kind.REGION):  # Christian, Jordan
        is_attribute = word.leader in _ARTICLES or (word.beside and word.next.kind == Kind.WORD)
        is_addressed = cue > Cue.NONE and word.leader not in ("to", "from", "for")
        if not is_attribute and (tagged or (is_addressed and word.label != "LOCATION")):
            return True
    return tagged and (bool(partner) or acts(word) or (word.listed and cue > Cue.NONE))


def _is_listed_with_a_name(word: Word) -> bool:
    others = (
        word.previous.previous if word.leader == "and" else NO_WORD,
        word.next.next if word.beside == "and" else NO_WORD,
    )
    return any(other.capital and other.kind == Kind.NAME for other in others)


def _is_a_pair(given: Word, surname: Word) -> bool:
    """For a given name that is also something else."""
    if surname.is_initial:
        return surname.text != "I"
    if given.label == "PERSON":
        return True
    if surname.kind in (Kind.NAME, Kind.UNKNOWN):
        return given.kind != Kind.EITHER or given.sure or not given.opens
    return surname.kind == Kind.EITHER and surname.surname and (given.sure or surname.sure or not given.opens)


def _in_heading(word: Word) -> bool:
    return bool(word.leader) and word.previous.capital and not word.previous.opens


def _stands_out(word: Word) -> bool:
    """A word that can be a name, with the only capital around."""
    if word.label == "LOCATION" or _in_heading(word) or (word.beside and word.next.capital):
        return False
    if not word.sure:
        is_attribute = word.beside and word.next.kind in (Kind.WORD, Kind.EITHER) and word.next.sense == "goods"
        return word.listed and not word.opens and word.leader not in (*_ARTICLES, "in", "is") and not is_attribute
    is_an_order = word.beside in ("the", "a", "as", "it", "all", "this", "my", "your")  # "Mark as read"
    is_subject = _is_listed_with_a_name(word) or (word.given and word.beside in _OF_A_SUBJECT)
    return not word.opens or is_subject or (word.sense == "person" and not is_an_order)


def _caseless_starts(word: Word, cue: Cue) -> bool:
    is_pointed_at = cue == Cue.LIKELY or acts(word)
    if cue == Cue.LIKELY and word.previous.lower == "by" and len(word.text) < 4 and word.kind != Kind.WORD:
        return True  # initials
    match word.kind:
        case Kind.NAME:
            is_long_enough = len(word.text) > 2 or not word.text.isascii()
            is_paired = bool(word.beside) and word.next.listed and word.next.kind not in ORDINARY
            is_hinted_at = cue > Cue.NONE or word.label == "PERSON" or _is_listed_with_a_name(word)
            return (is_long_enough or is_paired) and (is_pointed_at or (word.listed and is_hinted_at))
        case Kind.UNKNOWN:
            is_hinted_at = is_pointed_at or word.label == "PERSON" or cue > Cue.NONE
            return (word.sure and is_hinted_at) or (len(word.text) > 3 and _is_listed_with_a_name(word))
        case Kind.PLACE | Kind.REGION | Kind.THING:
            return word.given and is_pointed_at
        case Kind.EITHER if word.given:
            is_paired = word.beside and word.next.surname and word.next.kind not in ORDINARY
            if is_paired and word.lower not in ("will", "may"):
                return cue > Cue.NONE or word.label == "PERSON"
            # "customer bill" is no one, "daughter grace" is.
            is_compound = word.leader in ("customer", "patient", "user", "client", "member", "name")
            if cue == Cue.WEAK and word.leader in ("with", "from", "ask", "tell") and word.sense == "person":
                return word.sure
            return word.sure and not is_compound and (cue == Cue.LIKELY or (word.opens and acts(word)))
    return False


def _adjoins(word: Word) -> bool:
    """Whether it can be one name with the word before."""
    after_initial = word.gap in (".", ". ", ".-") and len(word.previous.text) == 1
    return bool(word and word.previous) and (
        after_initial or word.gap in (" ", "-", "  ", "_", "+", "^") or _is_coded(word)
    )


def _is_coded(word: Word) -> bool:
    """As in a ticket's SURNAME/GIVEN, around a "nickname", and in van 't Hoff."""
    if word.gap == "/":
        return word.text.isupper() and word.previous.text.isupper() and word.kind in PROPER
    if word.gap == ' "':
        return word.next.gap == '" ' and word.next.capital
    return (word.gap == '" ' and word.previous.gap == ' "') or (word.gap == " '" and word.text == "t")


def _first(word: Word, floor: int) -> Word:
    if word.gap in _COMMAS and word.given and word.previous.start >= floor and _is_surname_first(word.previous):
        return word.previous
    for _ in range(_LONGEST):
        if not (_adjoins(word) and word.previous.start >= floor and _precedes(word.previous, word)):
            break
        word = word.previous
    return word


def _is_surname_first(word: Word) -> bool:
    """As in "Patient: Stone, Maria"."""
    if word.kind == Kind.STOP or not (word.capital or word.text.isupper()) or _is_title(word):
        return False
    if cue_before(word) >= Cue.LIKELY or word.gap == "; ":
        return True
    return word.kind == Kind.EITHER and word.surname and (word.sure or not word.opens or word.next.text.isupper())


def _precedes(word: Word, name: Word) -> bool:
    if _is_title(word):
        return False
    if word.is_initial or (len(word.text) == 1 and name.gap == ". " and name.caseless):
        return word.gap[-1:] not in ("'", "/", "&") and (name.gap != " " or word.text not in "AI")
    if name.gap == "-" and word.capital and word.kind != Kind.STOP and (name.caseless or word.listed):
        return True
    if word.lower in PARTICLES:
        return word.lower not in ("do", "ten", "e", "y", "op") or word.previous.capital or name.lower in PARTICLES
    if word.text.isupper() and (name.gap == "^" or (len(word.text) == 2 and _are_initials(word) and not name.given)):
        return True
    if word.caseless and name.caseless and word.label == "PERSON" and word.given and word.kind not in ORDINARY:
        return True
    if not word.capital or word.kind == Kind.STOP or (word.sense in ("brand", "product") and not word.listed):
        return False
    if word.kind == Kind.WORD:
        is_rare_noun = not word.sure and not word.lower.endswith(("ing", "ed", "ly", "s"))
        return not name.given and (is_rare_noun or word.given or (word.label == "PERSON" and not word.opens))
    is_plain = word.kind == Kind.EITHER and word.opens and not word.sure and name.given
    return word.label == "PERSON" or word.kind in PROPER or (word.listed and not is_plain)


def _are_initials(word: Word) -> bool:
    """Two capitals beside a name that is not in capitals, and no job or degree."""
    is_shouted = word.previous.text.isupper() or word.next.text.isupper()
    return not is_shouted and word.kind != Kind.STOP and word.text not in _POSTS


def _last(start: Word, cue: Cue) -> Word:
    last = word = start
    for _ in range(_LONGEST):
        word = word.next
        if word.gap in _COMMAS:
            if word.previous is not start or not _is_given_last(word, cue):
                break
        elif not _adjoins(word):
            break
        elif (word.lower in PARTICLES and not word.capital) or word.gap == " '":
            last = word if word.surname and word.label == "PERSON" and word.previous.caseless else last
            continue
        elif not _follows(word, cue):
            break
        last = word
    return last


def _is_given_last(word: Word, cue: Cue) -> bool:
    """As in "Okafor, Grace" and "Okafor, G."."""
    if word.is_initial:
        return word.next.gap.startswith(".")
    if not word.given or word.kind == Kind.STOP or not (word.capital or word.text.isupper()):
        return False
    surname = word.previous
    return cue >= Cue.LIKELY or (word.kind in (Kind.NAME, Kind.EITHER) and (surname.surname or not surname.given))


def _follows(word: Word, cue: Cue) -> bool:
    if _is_field(word) and (word.kind in ORDINARY or word.gap != " "):
        return False
    if len(word.text) == 1:
        if word.next.gap.startswith("."):
            return word.capital or word.previous.caseless
        if word.capital:
            return word.text not in "AI" or word.next.capital or word.next.gap != " "
        return word.previous.caseless and word.next.gap == " " and _is_a_surname(word.next) and word.text not in "inuw"
    if word.lower in _SUFFIXES:
        return True
    if (word.lower in HEADS or word.lower in TITLES) and not word.surname:
        return False
    return _capital_follows(word) if word.capital else _caseless_follows(word, cue)


def _is_a_surname(word: Word) -> bool:
    return word.kind in PROPER and (word.previous.lower != "a" or (word.sure and word.surname))


def _wants_a_surname(word: Word) -> bool:
    return word.given or len(word.text) == 1 or word.lower in PARTICLES


def _capital_follows(word: Word) -> bool:
    left = word.previous
    if word.kind not in ORDINARY or word.gap in ("-", ' "') or left.lower in PARTICLES:
        return True
    if word.gap.startswith("."):  # the initial may have ended a sentence
        return word.kind == Kind.WORD and (word.label == "PERSON" or left.previous.lower in TITLES or not word.sure)
    ends_the_run = not (word.beside and word.next.capital)
    if word.kind == Kind.STOP:
        is_closed = word.next.gap.startswith((",", "."))
        return word.gap == " " and (is_closed or (word.listed and (ends_the_run or word.label == "PERSON")))
    is_lone = not (left.leader and left.previous.capital and left.previous.kind not in ORDINARY)
    return word.label == "PERSON" or (ends_the_run and (is_lone or len(left.text) == 1)) or not word.sure


def _caseless_follows(word: Word, cue: Cue) -> bool:
    left = word.previous
    if word.gap == "-" and len(left.text) < 6 and len(word.text) < 6 and word.lower not in _AFTER_A_HYPHEN:
        return True  # Ji-woo
    if word.kind == Kind.STOP:
        return False
    if word.gap == ". " and left.previous.caseless and left.gap == " " and left.previous.given:
        return True  # after a middle initial
    if not left.caseless and not word.text.isupper():  # this writer uses capitals
        return word.kind in PROPER and (word.sure or word.gap == "-")
    if word.kind in PROPER:
        return len(word.text) > 3 or word.kind == Kind.NAME or word.label == "PERSON"
    if word.label == "PERSON" and left.caseless and (word.kind != Kind.WORD or word.surname or not word.sure):
        return not acts(left)
    if not left.caseless and len(word.text) == 2 and _are_initials(word):
        return True
    # A second word is likely after a given name, and a third is not.
    is_second = left.capital and not (left.leader and left.previous.capital and len(left.text) > 1)
    if word.kind == Kind.WORD:
        is_rare_noun = not word.sure and not word.lower.endswith(("ing", "ed", "ly", "s"))
        return is_second and left.caseless and _wants_a_surname(left) and is_rare_noun
    is_vouched_for = word.sure or cue >= Cue.LIKELY or word.label == "PERSON" or word.text.isupper() or is_second
    return (word.surname or (is_second and word.kind == Kind.EITHER)) and is_vouched_for and _wants_a_surname(left)
