"""People's names. A word that is likely to be one starts a name, which then takes in its neighbours."""

from collections.abc import Iterator

from deidsql.text.cues import TELLING, Cue, acts, cue_before
from deidsql.text.entities import Find
from deidsql.text.examples import PARTICLES, TITLES
from deidsql.text.lexicon import ORDINARY, PROPER, Kind
from deidsql.text.name_extent import first_word, is_title, last_word
from deidsql.text.namesakes import is_namesake
from deidsql.text.words import NO_WORD, Word

_ARTICLES = ("a", "an", "the", "my", "our", "your", "this")
_POSSESSIVES = ("my", "his", "her", "our", "their", "your")
_OF_A_SUBJECT = ("is", "was", "has", "had", "will", "would")


def find_names(text: str, words: list[Word]) -> Iterator[Find]:
    done = 0
    for word in words:
        if word.start < done or (word.kind in ORDINARY and not word.capital and word.previous.lower not in TITLES):
            continue
        cue = cue_before(word)
        if not _starts_a_name(word, cue):
            continue
        first, last = first_word(word, done), last_word(word, cue)
        cue = max(cue, cue_before(first))
        if cue == Cue.CERTAIN or not is_namesake(text, first, last, cue):
            is_town = first.leader in ("in", "near") and not first.given and first.label != "PERSON"
            yield Find(first.start, last.end, "LOCATION" if is_town else "PERSON")
        done = last.end


def _starts_a_name(word: Word, cue: Cue) -> bool:
    if is_title(word) or word.lower == "id":
        return False
    if len(word.text) == 1:
        is_dotted = word.next.gap.startswith(".")
        if cue == Cue.CERTAIN:
            return is_dotted or (word.text not in "aAI" and not word.next.gap.startswith("/"))
        return cue == Cue.LIKELY and word.is_initial and is_dotted
    if cue == Cue.CERTAIN:
        return _may_be_named(word)
    if word.kind == Kind.STOP:
        return False
    if word.lower in PARTICLES and not word.given:
        return word.capital and cue > Cue.NONE and word.next.gap == " " and word.next.capital  # says Du Pont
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
            return _ordinary_starts(word, partner, cue)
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


def _ordinary_starts(word: Word, partner: Word | None, cue: Cue) -> bool:
    """An ordinary word with a capital needs a title or a sign that it is a name, and a frequent one two signs."""
    tagged, title = word.label == "PERSON", word.previous
    stands_alone = not (word.opens or partner or _in_heading(word) or word.leader in _ARTICLES)
    is_someones = cue == Cue.LIKELY and title.leader in _POSSESSIVES  # my son
    signs = (tagged, cue > Cue.NONE, is_someones, _is_listed_with_a_name(word), cue == Cue.LIKELY and not word.sure)
    if (stands_alone and (word.given or sum(signs) > 1)) or (word.given and cue == Cue.LIKELY):
        return True
    if word.leader in TITLES:
        if tagged or title.leader in TITLES or (partner and acts(partner)):
            return True
        if not word.sure or (partner and not partner.next.capital):
            return title.capital and not title.opens and not _in_heading(title)
    if not tagged or word.opens:
        return False
    return acts(word) or (cue == Cue.LIKELY and bool(partner)) or (not word.sure and cue > Cue.NONE)


def _is_listed_with_a_name(word: Word) -> bool:
    goes_on = word.next.gap == ", " or word.beside in ("and", "or")
    others = (
        word.previous.previous if word.leader in ("and", "or") else NO_WORD,
        word.next.next if word.beside in ("and", "or") else NO_WORD,
        word.previous if word.gap == " & " or (word.gap == ", " and goes_on) else NO_WORD,
        word.next if word.next.gap == " & " else NO_WORD,
    )
    return any(other.capital and (other.kind == Kind.NAME or _is_a_given_name_too(other)) for other in others)


def _is_a_given_name_too(word: Word) -> bool:
    return word.kind == Kind.EITHER and word.given and word.sure and not word.opens


def _is_a_pair(given: Word, surname: Word) -> bool:
    """For a given name that is also something else."""
    if surname.is_initial:
        return surname.text != "I"
    if given.label == "PERSON":
        return True
    if surname.kind in (Kind.NAME, Kind.UNKNOWN):
        return given.kind != Kind.EITHER or given.sure or not given.opens
    if surname.kind == Kind.WORD:
        is_alone = not (given.opens or _in_heading(given) or (surname.beside and surname.next.capital))
        return is_alone and given.sure and given.kind == Kind.EITHER and given.leader not in (*_ARTICLES, "in")
    return surname.kind == Kind.EITHER and surname.surname and (given.sure or surname.sure or not given.opens)


def _in_heading(word: Word) -> bool:
    return bool(word.leader) and word.previous.capital and not word.previous.opens


def _stands_out(word: Word) -> bool:
    """A word that can be a name, with the only capital around."""
    if word.label == "LOCATION" or _in_heading(word) or (word.beside and word.next.capital):
        return False
    if word.lower == "will" and word.beside in _OF_A_SUBJECT:
        return True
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
    may_be_given = word.given and word.kind not in ORDINARY and word.lower not in ("will", "may")
    if may_be_given and (word.leader in TELLING or _is_listed_with_a_name(word)):
        return True
    match word.kind:
        case Kind.NAME:
            is_long_enough = len(word.text) > 2 or not word.text.isascii() or (word.given and cue == Cue.LIKELY)
            is_paired = bool(word.beside) and word.next.listed and word.next.kind not in ORDINARY
            is_hinted_at = cue > Cue.NONE or word.label == "PERSON" or _is_listed_with_a_name(word)
            return (is_long_enough or is_paired) and (is_pointed_at or is_hinted_at)
        case Kind.UNKNOWN:
            is_hinted_at = is_pointed_at or word.label == "PERSON" or cue > Cue.NONE
            return (word.sure and is_hinted_at) or (len(word.text) > 3 and _is_listed_with_a_name(word))
        case Kind.PLACE | Kind.REGION | Kind.THING:
            return word.given and is_pointed_at
        case Kind.EITHER if word.given:
            return _caseless_given_starts(word, cue)
        case Kind.EITHER:
            is_a_verb = word.leader in ("to", "will", "can", "not") or word.beside in _ARTICLES
            return word.sure and word.sense == "person" and not is_a_verb
    return False


def _caseless_given_starts(word: Word, cue: Cue) -> bool:
    """For a given name that is also a word."""
    is_paired = bool(word.beside) and word.next.surname and word.next.kind not in ORDINARY
    if is_paired and word.lower not in ("will", "may"):
        return cue > Cue.NONE or word.label == "PERSON"
    # "customer bill" is no one, "daughter grace" is.
    is_compound = word.leader in ("customer", "patient", "user", "client", "member", "name")
    if cue == Cue.WEAK and word.leader in ("with", "from") and word.sense == "person":
        return word.sure
    return word.sure and not is_compound and (cue == Cue.LIKELY or (word.leader not in _ARTICLES and acts(word)))
