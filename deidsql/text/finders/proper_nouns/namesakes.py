"""Doubts about a name or a place: illnesses, products and tools bear names too, and identify no one.

An ordinary word after a name raises no doubt, unless the name is a known eponym: a Kowalski test may be Kowalski's.
"""

from collections.abc import Iterator

from deidsql.text.finders import Passage
from deidsql.text.languages.pack import Pack
from deidsql.text.resolve import DOUBT, STRONG_DOUBT, Evidence
from deidsql.text.words import NO_WORD, Word


def find_namesakes(passage: Passage) -> Iterator[Evidence]:
    for start, end, entity in {found[:3] for found in passage.evidence if found.entity in ("PERSON", "LOCATION")}:
        if not (name := passage.words_in(start, end)):
            continue
        if _is_named_after(name, passage.pack):
            yield Evidence(start, end, entity, STRONG_DOUBT, "an eponym")
        elif _stands_for_the_thing(name) or (entity == "PERSON" and _is_a_thing(name[0], name[-1], passage)):
            yield Evidence(start, end, entity, DOUBT, "a thing")


def _is_named_after(name: list[Word], pack: Pack) -> bool:
    first, last = name[0], name[-1]
    head = last.next.next if last.owns else last.next
    head = head if head.gap in (" ", "-", "' ") else NO_WORD
    phrase = " ".join(word.lower for word in name)
    phrases = (phrase, f"{phrase} {head.lower}", f"{phrase} {head.lower} {head.beside.lower}")
    if not pack.words["namesake"].isdisjoint(phrases) or (first is last and "namesake" in first.roles):
        return True
    roles = head.roles | (first.previous.previous if first.follows("of") else first.leader).roles
    if _is_an_eponym(name):
        return bool(roles & {"named_after", "only_named_after"})
    return "only_named_after" in roles and not any(word.listed for word in name)


def _is_an_eponym(name: list[Word]) -> bool:
    """Crohn, Epstein-Barr and Child-Pugh B, but not Anna Barr."""
    parts = (word for word in name if word.kind != "word" and not word.roles & {"eponym", "particle", "suffix"})
    is_joined = all(word.gap == "-" or (word.is_initial and not word.is_dotted) for word in name[1:])
    return any("eponym" in word.roles for word in name) and (is_joined or not any(parts))


def _stands_for_the_thing(name: list[Word]) -> bool:
    """As in "has Parkinson's" and "Foley removed, on Lasix", but not in "Foley's account"."""
    first, last = name[0], name[-1]
    is_a_town = first.follows("in", "near") or (first.kind == "place" and first.follows("at", "from"))
    if is_a_town or not _is_an_eponym(name):
        return False
    senses = {word.sense for word in (*first.earlier(6), *last.later(6)) if word.kind != "name"}
    is_someone = first.follows("addressing", "telling") or (last.common and "assistant" not in last.roles)
    return bool(senses & {"drug", "illness", "product"}) or not last.listed or not is_someone


def _is_a_thing(first: Word, last: Word, passage: Passage) -> bool:
    """Ramipril 5 mg, the Billy bookcase, the Toyota Sienna, an acronym, or an unfamiliar word in a list of drugs."""
    if passage.pack.shape("specification").match(passage.rest, last.end):
        return not last.common and not first.follows("telling")
    is_branded = first.leader.sense == "brand" and first.leader.follows("a", "my", "the")
    if first is not last or is_branded or last.beside.sense == "goods":
        return is_branded or (first.follows("article") and last.beside.sense == "goods")
    is_shouted = first.previous.text.isupper() or first.next.text.isupper()
    if first.text.isupper() and len(first.text) < (4 if first.listed else 5) and not (is_shouted or first.common):
        return not first.follows("addressing", "telling", "it_is")
    is_familiar = first.listed or (first.kind == "name" and first.sure)
    return not is_familiar and (first.follows("a", "my") or _is_listed_with_a_drug(first))


def _is_listed_with_a_drug(word: Word) -> bool:
    """As in "metformin and Jardiance", but not in "Oyelaran takes metformin"."""
    left = word.previous.previous if word.follows("and") else word.previous
    right = word.next.next if word.precedes("and") else word.next
    return (left.sense == "drug" and not word.opens) or (right.sense == "drug" and not right.opens)
