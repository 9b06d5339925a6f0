"""People who are named by letters alone."""

import re
from collections.abc import Iterator

from deidsql.text.cues import Cue, acts, cue_before
from deidsql.text.entities import Find
from deidsql.text.examples import GREETINGS, word_set
from deidsql.text.lexicon import Kind
from deidsql.text.spans import as_finds
from deidsql.text.words import Word

_SPELLED_OUT = re.compile(r"(?<![\w-])(?!a-b-c)[a-z](?:-[a-z]\b){3,40}", re.I)
_DOTTED = re.compile(r"(?<![\w.])[^\W\d_a-z]\.(?:-?[^\W\d_a-z]\.){1,3}(?!\w)")
_ABBREVIATIONS = word_set("""
    us usa uk un eu uae dc ny nyc am pm ad bc ps nb ok id tv ai it ie eg na po sa nv bv llc lp md do rn phd ba bs bsc
    ma mba jd iv im bid tid qid prn dob aka usc cfr hr qa cs vp er ed gi gp ot pt np
""")
# A letter after one of these is a grade or a place in a list.
_LETTERED = word_set("""
    vitamin hepatitis hep type group plan class grade option part section appendix annex exhibit schedule figure table
    point size block building gate drive series model phase stage level category
""")
_IRREGULAR_PAST = word_set(
    "ran went came took gave got left saw met fell felt knew sent paid began became brought kept"
)


def find_initials(text: str, words: list[Word]) -> Iterator[Find]:
    if "-" in text:
        yield from as_finds(_SPELLED_OUT.finditer(text), "PERSON")
    for match in _DOTTED.finditer(text):
        if match.group().isupper() and match.group().replace(".", "").lower() not in _ABBREVIATIONS:
            yield Find(match.start(), match.end() - 1, "PERSON")
    for word in words:
        if len(word.text) < 3 and word.text.isupper() and (_stands_alone(word) or _is_someone(word)):
            yield Find(word.start, word.end, "PERSON")


def _is_someone(letters: Word) -> bool:
    """One or two capitals that are greeted, spoken to, or do what only people do."""
    is_a_word = letters.text in ("A", "I", "U") or (len(letters.text) == 2 and letters.kind == Kind.STOP)
    is_a_part = letters.gap[-1:].strip() or letters.next.gap[:1] in ("/", "-", "&", "+", "#")
    is_shouted = letters.leader and len(letters.leader) > 1 and letters.previous.text.isupper()
    if is_a_word or is_a_part or is_shouted or letters.lower in _ABBREVIATIONS or letters.leader in _LETTERED:
        return False
    if acts(letters):
        return letters.leader != "the"
    cue = cue_before(letters)
    if len(letters.text) == 2:  # after "patient" these are as likely BP
        return cue == Cue.LIKELY and (letters.previous.lower in GREETINGS or letters.leader in ("to", "with", "by"))
    return cue == Cue.LIKELY or (letters.leader in ("by", "with") and letters.next.gap.startswith("."))


def _stands_alone(letter: Word) -> bool:
    """The sentence goes on after its full stop, and not with a species, as in E. coli."""
    after = letter.next
    is_listed = len(letter.previous.text) == 1 or letter.leader in _LETTERED
    if not letter.is_initial or not letter.gap.endswith(" ") or is_listed:
        return False
    if after.gap in (". (", '. ("', "., ", ".'"):
        return True
    is_past = after.text.endswith("ed") or after.text in _IRREGULAR_PAST
    return after.gap == ". " and after.text.islower() and (after.kind == Kind.STOP or is_past)
