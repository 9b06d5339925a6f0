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
        return WEAK if _is_signed(word) else NONE
    if word.follows("particle") and "honorific" in (second.previous if last.follows("particle") else second).roles:
        return SURE  # meneer de Vries
    if word.capital and word.follows("particle") and last.follows("particle") and second.follows("title"):
        return NONE if last.roles & {"function", "article"} else SURE  # dokter van der Meer, not minister van de Kroon
    if "title" in last.roles and gap in (" ", ". ", ".") and not word.opens:
        is_sure = "honorific" in last.roles | last.before and not last.follows("a", "my")  # "seiner Frau" is a wife
        return SURE if is_sure else LIKELY
    is_field, field = _FIELD.fullmatch(gap), second if word.follows("is") else last
    if "name_field" in field.roles and (is_field or word.follows("is") or last.follows("name_part")):
        is_data = "=" in gap and not field.previous.roles & {"person", "name_part"}  # where anything has a name
        return NONE if field.follows("named_thing") else LIKELY if is_data else SURE
    if is_field:
        return LIKELY if last.roles & {"person", "header"} else NONE
    if "greeting" in last.roles and not gap.strip(" ,!-\r\n"):
        return LIKELY if "\n" in gap or (gap == " " and last.lower != "best") else WEAK
    if gap == ". " and last.text == "M" and "short_form" in last.roles:
        return LIKELY  # Monsieur
    if gap not in (" ", ", ", " (", ' "') and (gap != ". " or word.opens):
        return WEAK if _is_signed(word) else NONE
    if last.roles & {"person", "name_field", "wish", "introduction"}:
        return WEAK if gap == ", " else LIKELY
    return WEAK if word.follows("addressing", "telling") else NONE


def is_a_persons_field(word: Word) -> bool:
    """Whether it starts the value of a field such as "Patient:" or "Name:"."""
    return bool(word.previous.roles & {"person", "name_field"} and _FIELD.fullmatch(word.gap) and cue_before(word))


def _is_signed(word: Word) -> bool:
    """As in "Thanks for the help - Sofia"."""
    return word.gap != "-" and word.gap.rstrip(" ").endswith(("-", "~")) and "\n" in word.next.gap


def acts(word: Word) -> bool:
    """Whether what follows is done by, or said of, people alone."""
    after = word.next
    if after.gap in (" ", ", ", " ("):
        return not after.roles.isdisjoint(("action" if after.gap == " " else "birth", "credential"))
    if word.opens and after.gap.startswith(": "):  # a line of a chat, and not a setting and its value
        is_speech = word.capital or after.kind == "stop" or "greeting" in after.roles
        return (word.kind == "name" and is_speech) or (word.sure and (word.given or word.kind == "unknown"))
    return word.owns and after.precedes("kin")
