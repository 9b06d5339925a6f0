"""Illnesses, products and tools that bear a name, and identify no one."""

import re

from deidsql.text.cues import TELLING, Cue, acts
from deidsql.text.examples import CALENDAR, english_names, word_set
from deidsql.text.lexicon import PROPER, Kind
from deidsql.text.words import NO_WORD, Word

# After these a name is a namesake's even with an apostrophe: Bell's palsy, but not Okafor's test.
_ALWAYS_NAMED = word_set("disease diseases syndrome syndromes palsy sign phenomenon triad law theorem")
HEADS = _ALWAYS_NAMED | word_set("""
    disorder reflex test score scale criteria classification index stage tumor tumour ulcer fracture esophagus
    oesophagus thyroiditis encephalopathy chorea dementia anemia ataxia aphasia dystrophy maneuver manoeuvre procedure
    repair catheter cath tube drain monitor stain smear virus fever node nodes cells bodies murmur contracture neuroma
    angina diverticulum coma position incision shunt fundoplication lactate formula equation principle effect method
    algorithm distribution transform coefficient diet risk questionnaire inventory protocol guidelines trial study act
    convention treaty prize award serology titer vaccine grade tendon ligament gland duct loop lesion block pattern
    waves fibers fibres respirations breathing splint lymphoma sarcoma cyst pouch capsule spotted
""")
_ASSISTANTS = word_set("alexa siri cortana")
# So well known that they often stand alone.
NAMESAKES = _ASSISTANTS | word_set("""
    addison alzheimer apgar asperger babinski baker barr barre barrett barré bartholin behcet behçet bowman braden
    brudzinski brugada burkitt charcot cheyne colles crohn cushing danlos doppler duchenne dupuytren ehlers epstein
    ewing fallot fanconi foley gehrig gleason graves guillain hartmann hashimoto hirschsprung hodgkin holter homan
    homans huntington jenkins kafka kaposi kawasaki kegel kernig klinefelter korsakoff kussmaul lachman langerhans lewy
    mallampati marfan mcburney mcmurray meckel meniere mobitz mohs nissen noonan paget parkinson peyronie phalen pugh
    purkinje raynaud reiter rett ringer romberg sachs sjogren sjögren snellen stokes takayasu tesla tinel tourette
    trendelenburg valsalva wegener wenckebach wernicke whipple willebrand wilms
""")
# Firms that bear a whole name.
_FOUNDERS = word_set("""
    ralph_lauren calvin_klein tommy_hilfiger michael_kors kate_spade louis_vuitton hugo_boss marc_jacobs steve_madden
    eddie_bauer jimmy_choo estee_lauder estée_lauder mary_kay john_deere harley_davidson aston_martin alfa_romeo
    herman_miller ethan_allen russell_hobbs hamilton_beach tim_hortons papa_john trader_joe jack_daniel johnnie_walker
    betty_crocker earl_grey wells_fargo charles_schwab morgan_stanley goldman_sachs eli_lilly
""")
_OWNED = word_set("a an my our your new")
_WARES = ("drug", "brand", "product")
_SPECIFICATION = re.compile(
    r" \d[\d.,/]* ?(?:mg|mcg|ml|g|units?|iu|GB|TB)\b| [A-Z]{1,3}-?\d{1,4}\b| v?\d+\.\d|[®™]"
    r"| (?:Pro|Max|Plus|Mini|Ultra|PRN|BID|TID|QID|QHS|PO|IV|XR|ER)\b"
)
_LIST_ENDS = re.compile(r"[.;:!?\n\0](?!\d)")
_TAKING = word_set(
    "taking takes take started start prescribed continue discontinue stopped using use install installed"
)
_DIAGNOSING = word_set("positive negative has have had")
_TIME_WORDS = word_set("in of since until last next this early late mid during")


def is_namesake(text: str, first: Word, last: Word, cue: Cue) -> bool:
    """Each rule here can leave a person's name in the text, so each asks more of a common name than of a rare one."""
    owns = last.next.lower == "s" and last.next.gap == "'"
    head = last.next.next if owns else last.next
    if head.gap not in (" ", "-", "' "):
        head = NO_WORD
    is_full = _is_full(first, last)
    is_famous = (last if last.kind != Kind.WORD else first).lower in NAMESAKES and (not is_full or head.lower in HEADS)
    if head.lower in HEADS and (is_famous or _is_named_after(first, head, owns, is_full, cue)):
        return True
    if not is_full and not first.given and cue < Cue.LIKELY and _title_ends_in_a_head(last):
        return True
    if cue >= Cue.LIKELY or acts(last):
        return False
    if last in (first, first.next) and f"{last.previous.lower} {last.lower}" in _FOUNDERS:
        return True
    if is_famous:
        return _stands_for_the_thing(first, last, head, owns, cue)
    if _is_specified(text, first, last, is_full):
        return True
    if head.sense == "goods" and not owns and (first.leader in _OWNED or first.leader == "the"):
        return True
    if is_full or owns:
        return False
    return _is_among_wares(first, last, head) or (first is last and _is_plain_word(first, cue))


def _is_full(first: Word, last: Word) -> bool:
    """A given name and a surname. Eponyms of two people take a hyphen."""
    may_be_given = first.given or first.is_initial or (first.kind in PROPER and last.kind in PROPER)
    return may_be_given and any(word.gap != "-" for word in first.next.through(last))


def _stands_for_the_thing(first: Word, last: Word, head: Word, owns: bool, cue: Cue) -> bool:
    """As in "has Parkinson's" and "Foley removed, on Lasix", but not in "Foley's account"."""
    nearby = (word for word in (*first.before(6), *last.after(6)) if word.kind != Kind.NAME)
    senses = {word.sense for word in nearby}
    if last.lower in _ASSISTANTS:
        return cue == Cue.NONE or not senses.isdisjoint((*_WARES, "goods"))
    if not senses.isdisjoint(("drug", "illness", "product")) or first.leader in (*_OWNED, *_DIAGNOSING):
        return True
    if owns:
        return head.kind == Kind.STOP or (last.lower not in english_names() and head.sense != "goods")
    return not last.listed or (cue == Cue.NONE and last.lower not in english_names())


def _is_specified(text: str, first: Word, last: Word, is_full: bool) -> bool:
    """A dose or a model follows, but not as in "gave Maria 10 mg"."""
    is_someone = (is_full and last.kind == Kind.NAME) or last.lower in english_names() or first.leader == "gave"
    return not is_someone and bool(_SPECIFICATION.match(text, last.end))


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
        return (head.sense == "goods" and not first.listed) or _follows_a_brand(first)
    if head.sense in ("goods", "illness") and not first.given:
        return True
    if first.leader in _TAKING and last.beside not in ("to", "off", "out", "home", "on", "in", "through"):
        return True
    if first.leader and first.previous.capital and first.previous.sense in _WARES:
        return True
    return _in_list_of_wares(first, "previous") or _in_list_of_wares(last, "next")


def _follows_a_brand(word: Word) -> bool:
    """As in the Toyota Sienna, but not in "at Toyota Maria runs sales"."""
    brand = word.previous
    return bool(word.leader) and brand.capital and brand.sense == "brand" and brand.leader in (*_OWNED, "the")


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
        return word.leader in _TIME_WORDS or (word.label == "DATE" and word.leader not in TELLING)
    if word.text.isupper() and not (word.previous.text.isupper() or word.next.text.isupper()):
        return (
            cue == Cue.NONE and "'" not in word.text and not (word.sure and len(word.text) > (3 if word.listed else 6))
        )
    if word.caseless and (word.gap in ("-", "_", ".", "/") or word.next.gap[:1] in ("_", "(", "=")):
        return not word.given or len(word.text) < 4 or word.text.isupper()
    if word.leader in _OWNED:
        return word.leader in ("a", "an", "new") or not (word.given and word.capital and not word.caseless)
    is_weak = (
        word.caseless
        or (word.kind == Kind.EITHER and word.sense != "person")
        or (not word.sure and word.label != "PERSON")
    )
    return word.leader == "the" and is_weak
