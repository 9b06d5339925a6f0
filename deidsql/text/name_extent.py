"""How far a name runs to either side of the word that starts it."""

from deidsql.text.cues import Cue, acts, cue_before
from deidsql.text.examples import CALENDAR, PARTICLES, TITLES
from deidsql.text.lexicon import ORDINARY, PROPER, Kind
from deidsql.text.namesakes import HEADS
from deidsql.text.words import Word

_SUFFIXES = ("jr", "sr", "ii", "iii", "iv")
_POSTS = ("MD", "DO", "RN", "NP", "PA", "PT", "QC", "KC", "MP", "VP", "HR", "PM", "IT")
_COMMAS = (", ", ",")
# These follow a name and its hyphen, and are no part of it.
_AFTER_A_HYPHEN = ("led", "run", "era", "like", "type", "ish", "san")
_LONGEST = 7  # words to either side


def is_title(word: Word) -> bool:
    return word.lower in TITLES and (word.kind == Kind.WORD or (word.next.capital and word.next.gap == " "))


def _is_field(word: Word) -> bool:
    """The label of a form's next field, as in "Name: Ana Phone: …"."""
    return word.next.gap.startswith((":", "=")) and word.kind not in PROPER and not word.opens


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


def first_word(word: Word, floor: int) -> Word:
    if word.gap in _COMMAS and word.given and word.previous.start >= floor and _is_surname_first(word.previous):
        return word.previous
    for _ in range(_LONGEST):
        if not (_adjoins(word) and word.previous.start >= floor and _precedes(word.previous, word)):
            break
        word = word.previous
    return word


def _is_surname_first(word: Word) -> bool:
    """As in "Patient: Stone, Maria"."""
    if word.kind == Kind.STOP or not (word.capital or word.text.isupper()) or is_title(word):
        return False
    if cue_before(word) >= Cue.LIKELY or word.gap == "; ":
        return True
    return word.kind == Kind.EITHER and word.surname and (word.sure or not word.opens or word.next.text.isupper())


def _precedes(word: Word, name: Word) -> bool:
    if is_title(word):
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
    if word.capital and word.kind == Kind.STOP and name.gap == " ":  # "with An Li", but not "on Monday Okoro"
        return cue_before(word) >= Cue.LIKELY or not (word.opens or word.lower in CALENDAR or word.previous.capital)
    if not word.capital or word.kind == Kind.STOP or (word.sense in ("brand", "product") and not word.listed):
        return False
    if word.kind == Kind.WORD:
        if _is_a_byname(word, name):
            return True
        return not name.given and (_is_a_rare_noun(word) or word.given or (word.label == "PERSON" and not word.opens))
    is_plain = word.kind == Kind.EITHER and word.opens and not word.sure and name.given
    return word.label == "PERSON" or word.kind in PROPER or (word.listed and not is_plain)


def _is_a_byname(word: Word, name: Word) -> bool:
    """As in "with Big Tom": nothing but the name explains its capital, and the name has no second word."""
    is_unexplained = len(word.text) == 2 or not (word.opens or (word.leader and word.previous.capital))
    is_lone = not (name.is_initial or (name.beside and name.next.capital))
    return is_unexplained and is_lone and cue_before(name) == Cue.NONE


def _is_a_rare_noun(word: Word) -> bool:
    return not word.sure and not word.lower.endswith(("ing", "ed", "ly", "s"))


def _are_initials(word: Word) -> bool:
    """Two capitals beside a name that is not in capitals, and no job or degree."""
    is_shouted = word.previous.text.isupper() or word.next.text.isupper()
    return not is_shouted and word.kind != Kind.STOP and word.text not in _POSTS


def last_word(start: Word, cue: Cue) -> Word:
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
        return word.next.gap.startswith(".") or (word.previous.text.isupper() and word.text not in "AI")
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
        if not word.previous.caseless or word.text in "inuw":  # these are words in a chat
            return False
        is_last = word.text not in "ar" and word.previous.given and word.next.kind == Kind.STOP
        return word.gap == " " if is_last else word.next.gap == " " and _is_a_surname(word.next)
    if word.lower in _SUFFIXES:
        return True
    if (word.lower in HEADS or word.lower in TITLES) and not word.surname:
        return (
            word.lower in TITLES and word.previous.given and word.capital and word.next.gap == " " and word.next.surname
        )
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
    if left.caseless and left.listed and word.listed and word.kind != Kind.WORD and len(left.text + word.text) < 6:
        return True  # li na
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
        return is_second and left.caseless and _wants_a_surname(left) and _is_a_rare_noun(word)
    is_vouched_for = word.sure or cue >= Cue.LIKELY or word.label == "PERSON" or word.text.isupper() or is_second
    return (word.surname or (is_second and word.kind == Kind.EITHER)) and is_vouched_for and _wants_a_surname(left)
