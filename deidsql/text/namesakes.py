"""Illnesses, products and tools that bear a name, and identify no one."""

import re

from deidsql.text.cues import Cue, acts
from deidsql.text.examples import CALENDAR, word_set
from deidsql.text.lexicon import Kind
from deidsql.text.words import NO_WORD, Word

# After these a name is a namesake's even with an apostrophe: Bell's palsy, but not Okafor's test.
_ALWAYS_NAMED = word_set("""
    disease diseases syndrome syndromes palsy sign phenomenon triad law theorem lymphoma sarcoma cyst pouch capsule
""")
HEADS = _ALWAYS_NAMED | word_set("""
    disorder reflex test score scale criteria classification index stage tumor tumour ulcer
    fracture esophagus oesophagus thyroiditis encephalopathy chorea dementia anemia ataxia aphasia dystrophy
    maneuver manoeuvre procedure repair catheter cath tube drain monitor stain smear virus fever node nodes cells bodies
    murmur contracture neuroma angina diverticulum coma position incision shunt fundoplication lactate formula equation
    principle effect method algorithm distribution transform coefficient diet risk questionnaire inventory protocol
    guidelines trial study act convention treaty prize award serology titer vaccine grade spotted positive negative
    tendon ligament gland duct loop lesion block pattern waves fibers fibres respirations breathing class splint
""")
# So well known that they often stand alone.
NAMESAKES = word_set("""
    addison alzheimer apgar asperger babinski barr barre barré barrett bartholin behcet behçet braden brudzinski brugada
    burkitt charcot cheyne colles crohn cushing danlos doppler duchenne dupuytren ehlers epstein ewing fallot fanconi
    foley gehrig gleason graves guillain hashimoto hirschsprung hodgkin holter homan homans huntington kaposi kawasaki
    kegel kernig klinefelter korsakoff kussmaul lachman langerhans lewy mallampati marfan mcburney mcmurray meckel
    meniere mobitz mohs nissen noonan paget parkinson peyronie phalen pugh purkinje raynaud reiter rett ringer romberg
    sachs sjogren sjögren snellen stokes takayasu tinel tourette trendelenburg valsalva wegener wenckebach wernicke
    whipple willebrand wilms
    alexa siri cortana claude watson jenkins kafka cassandra tesla mercedes
""")
_FOUNDERS = word_set("""
    ralph_lauren calvin_klein tommy_hilfiger michael_kors kate_spade louis_vuitton hugo_boss marc_jacobs steve_madden
    eddie_bauer jimmy_choo estee_lauder estée_lauder mary_kay john_deere harley_davidson aston_martin alfa_romeo
    herman_miller ethan_allen russell_hobbs hamilton_beach tim_hortons papa_john trader_joe jack_daniel johnnie_walker
    betty_crocker earl_grey wells_fargo charles_schwab morgan_stanley goldman_sachs
    eli_lilly
""")
_OWNED = word_set("a an my our your new")
_WARES = ("drug", "brand", "product")
_SPECIFICATION = re.compile(
    r" \d[\d.,/]* ?(?:mg|mcg|ml|g|units?|iu|GB|TB)\b| [A-Z]{1,3}-?\d{1,4}\b| v?\d+\.\d|[®™]"
    r"| (?:Pro|Max|Plus|Mini|Ultra|PRN|BID|TID|QID|QHS|PO|IV|XR|ER|daily)\b"
)
_LIST_ENDS = re.compile(r"[.;:!?\n\0](?!\d)")
_TAKING = word_set(
    "taking takes take started start prescribed continue discontinue stopped using use install installed"
)
_TIME_WORDS = word_set("in of since until last next this early late mid during")


def is_namesake(text: str, first: Word, last: Word, cue: Cue) -> bool:
    owns = last.next.lower == "s" and last.next.gap == "'"
    head = last.next.next if owns else last.next
    if head.gap not in (" ", "-", "' "):
        head = NO_WORD
    is_full = (first.given or first.is_initial) and any(word.gap != "-" for word in first.next.through(last))
    is_famous = (last if last.kind != Kind.WORD else first).lower in NAMESAKES and (not is_full or head.lower in HEADS)
    if head.lower in HEADS and (is_famous or _is_named_after(first, head, owns, is_full, cue)):
        return True
    if not first.given and cue < Cue.LIKELY and _title_ends_in_a_head(last):
        return True
    if cue >= Cue.LIKELY or acts(last):
        return False
    if last in (first, first.next) and f"{last.previous.lower} {last.lower}" in _FOUNDERS:
        return True
    if first.leader and first.previous.capital and first.previous.sense == "brand" and not is_full and not owns:
        return not first.previous.given  # the Toyota Sienna
    if is_famous:
        is_someone = cue > Cue.NONE or last.beside in ("is", "was", "has", "will")
        return not (last.listed and is_someone) or (owns and not last.given) or _is_among_things(first, last)
    if head.sense == "illness" and not (owns or is_full or first.given):
        return True
    if _SPECIFICATION.match(text, last.end) and not (is_full and last.kind == Kind.NAME):
        return True
    if head.sense == "goods" and not owns and (first.leader in _OWNED or first.leader == "the"):
        return True
    if is_full or owns:
        return False
    return _is_among_wares(first, last, head) or (first is last and _is_plain_word(first, cue))


def _is_among_things(first: Word, last: Word) -> bool:
    nearby = (*first.before(6), *last.after(6))
    return any(word.sense in (*_WARES, "illness", "goods") and word.kind != Kind.NAME for word in nearby)


def _is_named_after(first: Word, head: Word, owns: bool, is_full: bool, cue: Cue) -> bool:
    if is_full:
        return not owns and (head.lower in _ALWAYS_NAMED or first.label == "LOCATION")
    is_given = first.given and not first.surname and first.kind == Kind.NAME and not first.text.isupper()
    if head.lower in _ALWAYS_NAMED:
        return not (is_given and owns)
    return not owns and not is_given and cue < Cue.LIKELY


def _title_ends_in_a_head(word: Word) -> bool:
    """As in "McGill Pain Index"."""
    for _ in range(3):
        if not (word.beside and word.next.capital):
            break
        word = word.next
    return word.lower in HEADS and word.kind == Kind.WORD


def _is_among_wares(first: Word, last: Word, head: Word) -> bool:
    """An unfamiliar word in a list of drugs, or beside a brand, is one more of them."""
    if any(word.kind == Kind.NAME and word.sure for word in first.through(last)):
        return head.sense == "goods" and not first.listed
    if first.leader in _TAKING or head.sense == "goods":
        return True
    if first.leader and first.previous.capital and first.previous.sense in _WARES:
        return True
    return _in_list_of_wares(first, "previous") or _in_list_of_wares(last, "next")


def _in_list_of_wares(word: Word, direction: str) -> bool:
    for _ in range(6):
        neighbour: Word = getattr(word, direction)
        gap = (word if direction == "previous" else neighbour).gap
        if _LIST_ENDS.search(gap):
            return False
        if neighbour.sense in _WARES and (neighbour.capital or neighbour.sense == "drug"):
            return True
        if neighbour.kind not in (Kind.UNKNOWN, Kind.THING) and neighbour.lower not in ("and", "or", "mg"):
            return False
        word = neighbour
    return False


def _is_plain_word(word: Word, cue: Cue) -> bool:
    """A month, an acronym, a part of a program's identifier, or a thing that someone owns."""
    if word.lower in CALENDAR:
        return word.leader in _TIME_WORDS or word.label == "DATE"
    if word.text.isupper() and not (word.previous.text.isupper() or word.next.text.isupper()):
        return cue == Cue.NONE and not (word.sure and len(word.text) > (3 if word.listed else 6))
    if word.caseless and (word.gap in ("-", "_", ".", "/") or word.next.gap[:1] in ("_", "(", "=")):
        return not word.given or len(word.text) < 4 or word.text.isupper()
    if word.leader in _OWNED:
        return word.leader in ("a", "an", "new") or not (word.given and word.capital and not word.caseless)
    is_weak = word.caseless or word.kind == Kind.EITHER or (not word.sure and word.label != "PERSON")
    return word.leader == "the" and is_weak
