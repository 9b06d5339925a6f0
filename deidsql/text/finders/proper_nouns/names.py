"""People's names. A word starts one if the signs around it weigh enough, and the name then takes in its neighbours."""

from collections.abc import Iterator

from deidsql.text.faker_lists import surnames
from deidsql.text.finders import Passage
from deidsql.text.finders.proper_nouns.cues import NONE, acts, cue_before
from deidsql.text.finders.proper_nouns.name_extent import fills_a_field, first_word, is_a_turned_subject, last_word
from deidsql.text.finders.proper_nouns.places import TOWARDS
from deidsql.text.languages.pack import Pack
from deidsql.text.lexicon import ORDINARY, PROPER, Kind
from deidsql.text.resolve import LIKELY, SURE, WEAK, Evidence
from deidsql.text.spans import before
from deidsql.text.vocabulary import UNSEEN
from deidsql.text.words import NO_WORD, Word

# What the signs must weigh for a word of each kind: with a capital, then with none. Each pair is (unsure, sure).
_NEEDED: dict[Kind, tuple[tuple[int, int], tuple[int, int]]] = {
    "name": ((1, 0), (4, 4)),
    "unknown": ((2, 0), (9, 3)),
    "either": ((4, 4), (7, 5)),
    "place": ((7, 8), (7, 7)),
    "thing": ((5, 10), (7, 7)),
    "word": ((8, 8), (13, 13)),
    "region": ((9, 9), (6, 6)),
}
_AFTER_A_CALL = ("\n", "\r", ",", "- ", "--")  # or after a signature
_A_SENTENCE = 100  # characters


def find_names(passage: Passage) -> Iterator[Evidence]:
    done, pack, past, doer = 0, passage.pack, passage.pack.shape("past"), -_A_SENTENCE
    for word in passage.notable:
        if word.start < done:
            continue
        # In "Müller traf, Neuer hielt", the second clause is built like the first.
        is_next = word.start < doer + _A_SENTENCE and (word.gap == ", " or word.follows("and"))
        is_alike = is_next and word.capital and "function" not in word.roles and past.search(word.beside.text)
        if not (_starts_a_name(word, cue := cue_before(word), passage) or is_alike):
            continue
        first, last = first_word(word, done, pack), last_word(word, pack)
        cue, done = max(cue, cue_before(first)), last.end
        doer = done if pack.capitalises_nouns and past.search(last.beside.text) else doer
        is_town = first.follows("in", "near") and not first.given and not first.is_tagged
        name = (first.start, last.end, "LOCATION" if is_town else "PERSON")
        yield Evidence(*name, WEAK, "a proper noun")
        may_be_given = first.given or first.is_initial or (first.kind in PROPER and last.kind in PROPER)
        if may_be_given and any(word.gap != "-" for word in first.through(last)[1:]):  # not Reed-Sternberg
            yield Evidence(*name, WEAK, "a given name and a surname")
        if cue >= LIKELY or acts(last):
            yield Evidence(*name, SURE if cue == SURE else WEAK, "the words around it")


def _starts_a_name(word: Word, cue: int, passage: Passage) -> bool:
    pack = passage.pack
    if "particle" in word.roles and word.capital and word.beside.capital and _is_no_article(word):
        return True
    if fills_a_field(word) or (word.kind == "region" and word.common and _is_no_country(word, passage)):
        return True
    if (word.kind == "stop" and cue < LIKELY) or word.is_title:
        return False
    if len(word.text) == 1:
        return word.is_dotted or (cue == SURE and word.next.gap != "/")
    if cue == SURE:  # after a title or "Name:", anything with a capital is a name, unless the field is empty
        is_a_value = not word.next.gap.startswith(":") and "\n" not in word.gap
        may_be = word.capital or word.listed or (word.kind == "word" and not word.sure)
        return word.kind not in ORDINARY or (may_be and is_a_value)
    if word.kind == "stop" or (word.text.isupper() and word.lower in pack.labels):  # but Sprecher Kurz
        return word.text.istitle() and pack.capitalises_nouns
    if word.capital and pack.capitalises_nouns:
        return _noun_starts(word, cue)
    needed = _NEEDED[word.kind][not word.capital][word.sure]
    return not needed or _weight_of_signs(word, cue, passage) >= needed


def _is_no_article(particle: Word) -> bool:
    """As in "zonder De Ligt" and "De Jong heeft", but not in "De Kamer heeft"."""
    name = particle.next
    is_subject = (name.precedes("auxiliary") or acts(name)) and "title" not in name.roles
    return not particle.opens or (is_subject and f"{particle.lower} {name.lower}" in surnames())


def _is_no_country(word: Word, passage: Passage) -> bool:
    """Jordan speaks in a chat, signs a note of thanks, is handed something, or follows a surname."""
    text, shape, lead = passage.rest, passage.pack.shape, before(passage.rest, word.start, _A_SENTENCE)
    speaks = word.opens and shape("chat_after_name").match(text, word.end)
    is_led_to = shape("only_before_person").search(lead) and not word.beside.capital
    return bool(speaks or is_led_to) or is_a_turned_subject(word.previous, word)


def _weight_of_signs(word: Word, cue: int, passage: Passage) -> int:
    after, pack = word.beside, passage.pack
    is_inside = word.capital and not word.opens and (word.text.istitle() or word.caseless)
    in_heading = word.leader.capital and not word.previous.opens
    is_alone = is_inside and not in_heading and not after.capital
    is_paired = word.given and after.listed and after.kind not in ORDINARY
    is_subject = word.precedes("auxiliary") or word.owns or (word.capital and pack.shape("past").search(after.text))
    signs = (
        # What the lists and the pipeline say.
        (word.given + word.common + word.listed, True),
        (4 if word.sure and word.capital else 1, word.sense == "person"),
        (8 if word.kind == "place" else 3, word.is_tagged),
        (-1, word.label == "LOCATION"),
        # How it is written.
        (2, is_inside),
        (5 if is_alone and _stands_as_a_name(word, cue, pack) else 1, is_alone),
        (6, word.lower == word.text.upper()),  # in a script with no capitals
        (-2, in_heading),
        (-1, len(word.text) < 3),
        (-3, word.text.islower() and not (word.given and cue > NONE) and passage.has_capitals),
        # What stands before it.
        (4, cue == LIKELY),
        (1, cue == WEAK),
        (4, word.follows("title")),
        (5, word.follows("telling")),
        (-1, word.follows("article")),
        (7, cue == LIKELY and word.follows("by") and len(word.text) < 4),  # dictated by hs
        # What follows it.
        (7 if word.common else 5, acts(word)),
        (7 if word.common else 4, _is_listed_with_a_name(word)),
        (5, word.opens and pack.shape("tells_of_self").match(passage.rest, word.end)),
        (13, word.follows("it_is") and word.listed and word.precedes("again")),  # its dev again
        (4, len(after.text) == 1 and (after.is_dotted or (after.capital and "letter" not in after.roles))),
        (2, word.capital and word.opens and word.next.gap.lstrip(" ").startswith(_AFTER_A_CALL)),
        (5 if is_alone and word.kind == "word" and not word.sure else 2, is_subject),
        (11 if word.capital and after.capital else 3, is_paired and "modal" not in after.roles),
        # What else it may be.
        (-9, "calendar" in word.roles or (word.caseless and "modal" in word.roles)),
        (-3, word.roles & {"body", "person", "greeting"} or word.sense in ("drug", "illness", "product", "people")),
    )
    return sum(weight for weight, holds in signs if holds)


def _stands_as_a_name(word: Word, cue: int, pack: Pack) -> bool:
    """A listed name with the only capital around, unless it reads as a country or a month: from Jordan, in April."""
    if word.kind == "region" or "calendar" in word.roles:
        return word.common and (cue == LIKELY or not word.follows(*TOWARDS, "of", "and", "compass", "article"))
    is_listed = word.given if pack.capitalises_headings else word.listed
    return is_listed and word.gap == " " and not word.follows("article")


def _noun_starts(word: Word, cue: int) -> bool:
    """Where every noun has a capital, a name shows by its neighbours, and by having no article."""
    has_article = word.follows("article") or (word.leader.caseless and word.leader.follows("article"))
    if word.kind == "name":  # "die Anna" is someone. "im Sommer" is not, nor is the short form "max."
        is_unexplained = word.is_tagged or word.given or not word.follows("article") or word.beside.kind in PROPER
        is_subject = word.follows("the") and (word.precedes("auxiliary") or acts(word))  # der Schmidt hat
        is_unexplained |= is_subject and word.sure and word.common and "also_a_noun" not in word.roles
        return is_unexplained and not (word.text.islower() and word.is_dotted)
    if word.given and word.kind != "word" and word.beside.capital and word.next.kind in PROPER:
        return True
    is_shortened = word.next.gap == ". " and word.next.text.islower()
    if "person" in word.roles or word.sense in ("drug", "illness") or word.text.isupper() or is_shortened:
        return False
    if word.kind in ("unknown", "either"):
        signs = (word.is_tagged, cue == LIKELY, acts(word), word.listed, _is_listed_with_a_name(word), not has_article)
        return sum(signs) + word.sure + (word.rank < UNSEEN and not word.opens) > 2
    is_doubtful = word.listed or not (word.sure or word.rank == UNSEEN)
    is_pointed_at = cue == LIKELY or acts(word) or (cue > NONE and (word.is_tagged or word.rank > 50_000))
    return word.follows("title") or (not has_article and is_doubtful + word.is_tagged + is_pointed_at > 1)


def _is_listed_with_a_name(word: Word) -> bool:
    is_in_a_list = word.gap == " & " or (word.gap == ", " and (word.precedes("and") or word.next.gap == ", "))
    left = word.previous.previous if word.follows("and") else word.previous if is_in_a_list else NO_WORD
    right = word.next.next if word.precedes("and") else word.next if word.next.gap == " & " else NO_WORD
    return any(one.capital and (one.kind == "name" or (one.kind == "either" and one.given)) for one in (left, right))
