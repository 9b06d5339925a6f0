"""Words that say that a person's name stands beside them."""

import re

from deidsql.text.resolve import LIKELY, SURE, WEAK
from deidsql.text.words import Word

NONE = 0
_FIELD = re.compile(r"""[*"')]{0,3} {0,20}(?:[:=|>]|-(?= ))[\s*"']{0,20}""")


def cue_before(word: Word) -> int:
    """How sure it is that a name starts here."""
    last, second, gap = word.previous, word.previous.previous, word.gap
    if not last.roles:
        return NONE
    if word.follows("particle") and "honorific" in (second.previous if last.follows("particle") else second).roles:
        return SURE  # meneer de Vries
    if "title" in last.roles and gap in (" ", ". ", ".") and not word.opens:
        is_sure = "honorific" in last.roles | last.before and not last.follows("a", "my")  # "seiner Frau" is a wife
        return SURE if is_sure else LIKELY
    is_field, field = _FIELD.fullmatch(gap), second if word.follows("is") else last
    if "name_field" in field.roles and (is_field or word.follows("is") or last.follows("name_part")):
        return NONE if field.follows("named_thing") else LIKELY if "=" in gap else SURE  # in data, anything has a name
    if is_field:
        return LIKELY if last.roles & {"person", "header"} else NONE
    if "greeting" in last.roles and not gap.strip(" ,!-\r\n"):
        return LIKELY if "\n" in gap or (gap == " " and last.lower != "best") else WEAK
    if gap not in (" ", ", ", " (", ' "') and (gap != ". " or word.opens):
        return NONE
    if last.roles & {"person", "name_field", "wish", "introduction"}:
        return WEAK if gap == ", " else LIKELY
    return WEAK if word.follows("addressing", "telling") else NONE


def acts(word: Word) -> bool:
    """Whether what follows is done by, or said of, people alone."""
    after = word.next
    if after.gap in (" ", ", ", " ("):
        return not after.roles.isdisjoint(("action" if after.gap == " " else "birth", "credential"))
    is_in_a_chat = word.opens and after.gap.startswith(": ") and word.sure and (word.given or word.kind == "unknown")
    return is_in_a_chat or (word.owns and after.precedes("kin"))
