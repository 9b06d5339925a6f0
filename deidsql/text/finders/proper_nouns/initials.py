"""People who are named by letters alone."""

import re
from collections.abc import Iterator

from deidsql.text.finders import Passage
from deidsql.text.finders.proper_nouns.cues import acts, cue_before
from deidsql.text.resolve import LIKELY, Evidence
from deidsql.text.words import Word

_DOTTED = re.compile(r"(?<![\w.])[^\W\d_a-z]\.(?:-?[^\W\d_a-z]\.){1,3}(?!\w)")
# The sentence goes on after the full stop, and not with a species, as in E. coli.
_GOES_ON = re.compile(r"""(?<![^ ])(?<!\b\w\. )\w\.(?:[,']| \(| (?=([a-z]+)))""")


def find_initials(passage: Passage) -> Iterator[Evidence]:
    for word in passage.notable:
        if len(word.text) > 2 or word.follows("lettered"):
            continue
        other = word.previous.previous if word.follows("and") else word.next.beside if word.precedes("and") else word
        if dotted := _DOTTED.match(passage.rest, word.start):
            if dotted[0].replace(".", "").lower() not in passage.pack.words["abbreviation"]:
                yield Evidence(word.start, dotted.end() - 1, "PERSON", LIKELY, "initials")
        elif _is_someone(word, passage) or (other.is_initial and _is_someone(other, passage)):  # by X and Y
            yield Evidence(word.start, word.end, "PERSON", LIKELY, "initials")


def _is_someone(letters: Word, passage: Passage) -> bool:
    """One or two letters that sign, are greeted or spoken to, or do what only people do."""
    after, is_pair = letters.next, len(letters.text) == 2
    goes_on = _GOES_ON.match(passage.rest, letters.start)
    is_no_species = after.kind == "stop" or "action" in after.roles or passage.pack.shape("past").search(after.text)
    if goes_on and (not goes_on[1] or is_no_species):
        return True
    if letters.roles & {"letter", "abbreviation", "title"} or (is_pair and letters.kind == "stop"):
        return False
    if is_pair and not after and not after.gap.strip() and (not letters.previous or "\n" in letters.gap):
        return letters.kind not in ("word", "region")
    if acts(letters):
        return not letters.follows("the", "lettered")
    if is_pair:  # after "patient" these are as likely BP
        return cue_before(letters) == LIKELY and "person" not in letters.previous.roles
    is_set_off = letters.gap == ", " and "person" in letters.previous.roles
    return cue_before(letters) == LIKELY or is_set_off or letters.follows("by", "with")
