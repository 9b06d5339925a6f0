"""How far a name runs to either side of the word that starts it."""

import re

from deidsql.text.finders.proper_nouns.cues import NONE, cue_before, is_a_persons_field
from deidsql.text.languages.pack import Pack
from deidsql.text.lexicon import ORDINARY, PROPER
from deidsql.text.resolve import LIKELY, SURE
from deidsql.text.words import Word

_NUMERAL = re.compile(r"[IVX]{2,5}|Ier|Ire")
_LONGEST = 7  # words to either side


def first_word(word: Word, floor: int, pack: Pack) -> Word:
    if word.previous.start >= floor and _is_turned(word.previous, word):
        return word.previous
    for earlier in word.earlier(_LONGEST):
        if not (_adjoins(word) and earlier.start >= floor and _precedes(earlier, word, pack)):
            break
        word = earlier
    return word


def last_word(start: Word, pack: Pack) -> Word:
    last = start
    for word in start.later(_LONGEST):
        if word.roles & {"particle", "and"} == {"particle"} and not word.capital and _adjoins(word):
            last = word if word.surname and word.is_tagged else last  # Thanh le
            continue
        if not ((_adjoins(word) and _follows(word, pack)) or (word.previous is start and _is_turned(start, word))):
            break
        last = word
    return last


def _adjoins(word: Word) -> bool:
    """Whether it can be one name with the word before."""
    left = word.previous
    if word.gap == "/":  # a ticket's SURNAME/GIVEN, or the typists of "dictated by hs/mb"
        return (left.text.isupper() and word.kind in PROPER) or len(left.text + word.text) < 7
    is_a_nickname = (' "', '" ') in ((word.gap, word.next.gap), (left.gap, word.gap))
    is_shortened = word.gap in (".", ". ", ".-") and len(left.text) == 1
    is_elided = (word.gap in ("'", " '") and "particle" in left.roles) or word.gap + word.text == " 't"
    return word.gap in (" ", "-", "  ", "_", "+", "^") or is_shortened or is_elided or is_a_nickname


def _is_turned(surname: Word, given: Word) -> bool:
    """As in "Stone, Maria" and "Okafor, G."."""
    if given.gap not in (", ", ","):
        return False
    if fills_a_field(surname) or is_a_turned_subject(surname, given):
        return True
    cue = cue_before(surname)
    if surname.roles & {"title", "person", "greeting"} and cue < SURE:  # but "Name: Pope, Alice"
        return False
    is_a_surname = surname.kind in PROPER or (surname.surname and surname.kind == "either") or cue > NONE
    if given.is_initial:
        is_given = _is_an_initial(given)
    elif cue >= LIKELY:  # "Patient: Carter, Jordan"
        is_given = given.given and given.kind != "stop"
    else:
        is_given = given.given and (given.kind in ("name", "either", "thing") or surname.is_tagged)
    is_written_so = all(word.capital or word.text.isupper() for word in (surname, given))
    return is_written_so and ("birth" in given.next.roles or (is_given and is_a_surname))


def fills_a_field(surname: Word) -> bool:
    """As in "patient: price, jordan", but not in "Contact: Friend, Laura" or "customer: price, bill too high"."""
    given, after = surname.next, surname.next.next
    if given.gap not in (", ", ",") or not given.given or given.kind in ORDINARY or not is_a_persons_field(surname):
        return False
    is_a_relation = "person" in surname.roles and "speaker" not in surname.previous.roles
    is_a_surname = surname.kind in PROPER or surname.surname or (surname.listed and given.kind == "name")
    is_whole = after.gap != " " or _is_an_initial(after) or "birth" in after.roles
    is_a_call = surname.kind == "stop" or "greeting" in surname.roles
    return is_a_surname and is_whole and not (is_a_relation or is_a_call)


def is_a_turned_subject(surname: Word, given: Word) -> bool:
    """As in "young, john was seen", where no capitals help."""
    is_a_surname = surname.surname and surname.common if surname.kind == "either" else surname.kind == "name"
    is_given = given.given and given.kind in ("name", "either", "region") and not given.roles & {"modal", "calendar"}
    is_called = surname.kind == "name" and surname.given and given.kind == "either"  # john, bill is overdue
    is_placed = (
        surname.opens and given.gap == ", " and surname.caseless and given.caseless and given.precedes("auxiliary")
    )
    return is_placed and is_a_surname and is_given and not is_called and "greeting" not in surname.roles


def _is_an_initial(word: Word) -> bool:
    """One or two capitals that are no word, job or degree."""
    if len(word.text) == 1:
        return word.capital and word.gap != "'" and ("letter" not in word.roles or word.next.gap not in (" ", "'", "-"))
    return len(word.text) == 2 and word.text.isupper() and word.kind != "stop" and "post" not in word.roles


def _precedes(word: Word, name: Word, pack: Pack) -> bool:
    if word.is_title or (word.roles & {"person", "greeting"} and word.kind == "word"):
        return False
    if "also_a_name" in word.roles and word.capital and not (name.kind == "name" and name.given and name.common):
        return True  # "He Long", but not "So Maria called"
    if "particle" in word.roles:  # the language's own "de" needs the pipeline's word, a title or a capital
        earlier = word.previous.previous if word.follows("particle") else word.previous
        is_within = word.is_tagged and (word.capital or earlier.is_tagged or "title" in earlier.roles)
        is_second = word.follows("particle") and (word.leader.capital or cue_before(name) == SURE)  # Van der Berg
        is_titled = word.follows("title") and "article" in word.roles and name.surname  # doctora del Río
        is_first = "particle" in name.roles and (word.capital or word.follows("title"))  # doctor de la Fuente
        is_marked = is_first or is_second or is_titled or (word.capital and not word.opens)
        return word.kind != "stop" or is_within or is_marked or cue_before(word) == SURE
    if not word.capital or len(word.text) == 1:
        return _is_an_initial(word) or name.gap == "^" or (len(word.text) == 1 and name.gap == ". " and name.caseless)
    if word.kind == "stop":  # "with An Li", but not "on Monday Okoro"
        return cue_before(word) >= LIKELY or word.follows("by") or not (word.opens or "calendar" in word.roles)
    if word.kind != "word" or len(word.text) == 2 or pack.capitalises_nouns:
        return word.kind in PROPER or len(word.text) == 2 or word.is_tagged or word.listed or word.sense == "person"
    # Nothing but the name explains the capitals of "with Big Tom" and "Running Bear Yazzie".
    is_a_second = name.kind in ("word", "either") and name.beside.kind in PROPER and not name.common
    is_whole = name.given and name.beside.capital and name.kind in PROPER
    is_unexplained = (is_a_second or not word.opens) and not is_whole and cue_before(name) == NONE
    return is_unexplained or ((word.given or not word.sure) and not name.given)


def _follows(word: Word, pack: Pack) -> bool:
    left, after = word.previous, word.next
    if _NUMERAL.fullmatch(word.text) or "suffix" in word.roles or word.gap in ("/", " '") or _is_an_initial(word):
        return True  # Louis XIV
    if len(word.text) == 1:  # in a chat, most small letters are words
        is_between = word.beside.kind in PROPER and after.sure  # maria r gonzalez
        is_no_word = word.text in "bcdfghjklmpqtvz" or (word.text == "s" and after.kind in (*PROPER, "stop"))
        is_a_letter = word.is_dotted or is_no_word or (is_between and word.text not in "inuw")
        return after.capital if word.capital else left.caseless and is_a_letter
    if left.is_initial and left.leader.text.isupper() and word.text.isupper():
        return word.kind != "stop"  # JOHN Q PUBLIC
    is_a_label = after.gap.startswith((":", "=")) and word.kind in ORDINARY  # Name: Ana Phone: …
    if is_a_label or (word.roles & {"named_after", "only_named_after", "title", "ward"} and not word.surname):
        return word.beside.capital and after.surname
    if not word.capital:
        return _caseless_follows(word, pack)
    if pack.capitalises_nouns and word.kind not in PROPER:
        return word.kind != "stop" and (left.given or left.is_initial or word.listed)
    if word.kind == "stop":  # after an initial, it may start the next sentence
        return word.gap == " " and (word.listed or after.gap.startswith((",", ".")))
    # Sacha Baron Cohen, but not a heading that goes on after the name.
    is_bound = word.is_tagged or left.is_initial or word.beside.kind in PROPER or "particle" in left.roles
    return word.kind != "word" or len(word.text) == 2 or is_bound or not word.beside.capital


def _caseless_follows(word: Word, pack: Pack) -> bool:
    left = word.previous
    if word.gap == "-" and (len(left.text + word.text) < 11 or word.surname):
        return True  # Ji-woo
    if word.kind == "stop" or (not left.caseless and not word.text.isupper()):  # this writer uses capitals
        return word.kind in PROPER and word.sure and (word.listed or pack.capitalises_headings)
    is_short = len(left.text) == 1 or len(left.text + word.text) < 6  # d. price, li na
    is_a_surname = word.surname and left.given and word.kind != "word"
    if word.kind in PROPER or word.is_tagged or (word.listed and is_short) or is_a_surname:
        return True
    # A second word is likely after a given name, and a third is not.
    return left.given and not left.leader.capital and (word.kind == "either" or (word.kind == "word" and not word.sure))
