"""People who are named by letters alone."""

import re
from collections.abc import Iterator

from deidsql.text.entities import Find
from deidsql.text.examples import word_set
from deidsql.text.lexicon import Kind
from deidsql.text.spans import as_finds
from deidsql.text.words import Word

_SPELLED_OUT = re.compile(r"(?<![\w-])(?!a-b-c)[a-z](?:-[a-z]\b){3,40}", re.I)
_DOTTED = re.compile(r"(?<![\w.])[^\W\d_a-z]\.(?:-?[^\W\d_a-z]\.){1,3}(?!\w)")
_ABBREVIATIONS = word_set("""
    us usa uk un eu uae dc ny nyc am pm ad bc ps nb ok id tv ai it ie eg na po sa nv bv llc lp md do rn phd ba bs bsc
    ma mba jd iv im bid tid qid prn dob aka usc cfr
""")
# A letter after one of these is a grade or a place in a list.
_LETTERED = word_set("""
    vitamin hepatitis hep type group plan class grade option part section appendix annex exhibit schedule figure table
    point size block building gate drive series model phase stage level category
""")


def find_initials(text: str, words: list[Word]) -> Iterator[Find]:
    if "-" in text:
        yield from as_finds(_SPELLED_OUT.finditer(text), "PERSON")
    for match in _DOTTED.finditer(text):
        if match.group().isupper() and match.group().replace(".", "").lower() not in _ABBREVIATIONS:
            yield Find(match.start(), match.end() - 1, "PERSON")
    yield from (Find(word.start, word.end, "PERSON") for word in words if word.is_initial and _stands_alone(word))


def _stands_alone(letter: Word) -> bool:
    """The sentence goes on after its full stop, and not with a species, as in E. coli."""
    after = letter.next
    if not letter.gap.endswith(" ") or letter.leader in _LETTERED or len(letter.previous.text) == 1:
        return False
    if after.gap in (". (", '. ("', "., ", ".'"):
        return True
    return after.gap == ". " and after.text.islower() and (after.kind == Kind.STOP or after.text.endswith("ed"))
