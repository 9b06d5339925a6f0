"""Phone, card, government, account and other numbers, by their label or else by their shape.

No checksum is asked for: a mistyped card number is as private as a right one.
"""

import re
from collections.abc import Iterator

from phonenumbers import SUPPORTED_REGIONS

from deidsql.text.entities import Find
from deidsql.text.finders import Passage
from deidsql.text.finders.patterns.labels import DIGIT, HARMLESS, Label, amount_doubt, label_of, with_doubt
from deidsql.text.languages.pack import Pack
from deidsql.text.resolve import LIKELY, STRONG_DOUBT, SURE, WEAK, Evidence, by_shape, resolve
from deidsql.text.spans import before

_GROUP = r"(?:\(\+?\d{1,5}\)|\d++)"
_AMOUNT = r"\d{1,3} ?(?:<<measure>>|(?i:am|pm))\b|(?<=\d{4} )\d\d? <<count>>\b|(?<=\d )\d\d?\.\d+\b(?!\.\d)"
_BETWEEN = rf"(?: [-./] |[-/] |[-./]| {{1,2}}(?!{_AMOUNT})|(?<=\))\n?|(?=\())"
# Digits in groups, or else one code. An amount that follows a whole number is no part of it.
_CANDIDATE = (
    rf"(?<![A-Za-z0-9])(?![A-Za-z]++[^\w./-])(?:(?<!\d:)(?!(?<=\d,)\d{{1,3}}\b(?!-))(?:\+ ?)?{_GROUP}"
    rf"(?:{_BETWEEN}{_GROUP}(?!:\d\d|,\d{{2,3}}\b(?!-))){{0,40}}"
    r"(?:(?<=\d{4}){{extension}})?(?![A-Za-z0-9]|[-_/][A-Za-z0-9])"
    r"|[A-Za-z0-9]++(?:(?:[-_]|(?<=[0-9A-Z])[./])[A-Za-z0-9]++)*+)"
)
# The space between two numbers that are each whole.
_PARTING = re.compile(r"(?<=[\d.-]{9}) (?=\(?\d)|(?<=[\d -]{8}) (?=[\d.-]{9})")
_GLUED = re.compile(r"(\d{9,})(?:[A-Z]?[a-z]{3,}|\.[a-z]{3,4})")
_SURE_SHAPES = {"ssn": "US_SSN", "card": "CREDIT_CARD", "phone": "PHONE_NUMBER"}
# Numbers that are written like an SSN or a phone number.
_LOOK_ALIKES = ("UK_NHS", "US_ITIN", "US_PASSPORT", "US_DRIVER_LICENSE", "US_BANK_NUMBER", "NATIONAL_ID", "DEVICE_ID")
_DIGITS_ALONE = "[^A-Za-z]++{{extension}}?"
_BORDER = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d")
_HUMP = re.compile(r"[a-z][A-Z]")
_BANK_CODE = re.compile(r"[A-Z]{4}([A-Z]{2})[A-Z\d]{2}(?:[A-Z\d]{3})?")
_LETTERS_BEFORE = re.compile(r"(?<![\w'-])([A-ZÄÖÜ]{1,5}(?:[ -][A-Z]{1,2})?|(?<=: )[a-z]{2})[ -]$")
_LETTER_AFTER = re.compile(r" [B-HJ-Z](?![\w'-])")
# The end of a question, who answers, and the few words that the answer starts with.
_ANSWER = re.compile(r"\?\s++(?:[^\W\d][\w ]{0,20}+: )?(?:[^\W\d]++[ ,.']++){0,4}\Z")
_ALL_DIGITS = ("PHONE_NUMBER", "SECRET", "CREDIT_CARD", "US_SSN", "DATE_TIME", HARMLESS)


def find_numbers(passage: Passage) -> Iterator[Evidence]:
    text, pack = passage.rest, passage.pack
    if not DIGIT.search(text):
        return
    yield from by_shape(pack.shape("iban").finditer(text), "IBAN_CODE")
    last = None
    for start, end in _candidates(text, pack):
        evidence = _judge(text, start, end, pack)
        if last and not resolve(evidence) and _is_listed_after(text, last, start, end, pack):
            evidence = with_doubt(text, Evidence(start, end, last.entity, WEAK, "the first of its list"), pack)
        last = next(iter(resolve(evidence)), None)
        yield from evidence


def _is_listed_after(text: str, last: Find, start: int, end: int, pack: Pack) -> bool:
    """In a list, the label of the first holds for all that are as long, and a plural one for all."""
    gap = text[last.end : min(start, last.end + 9)].removesuffix("-")
    is_joined = gap.strip(", ") in pack.words["and"]
    is_alike = end - start == last.end - last.start or (last.entity == "PHONE_NUMBER" and is_joined and end - start > 2)
    is_next = is_joined or gap in (", ", "; ")
    return is_next and (is_alike or bool(pack.shape("after_a_plural").search(before(text, start, 120))))


def _candidates(text: str, pack: Pack) -> Iterator[tuple[int, int]]:
    for match in pack.compiled(_CANDIDATE).finditer(text):
        value, (start, end) = match[0], match.span()
        if value.isalpha() or not DIGIT.search(value):
            continue
        if glued := _GLUED.fullmatch(value):  # to the next label, or to a file's ending
            end = start + glued.end(1)
        if value[0] == "(" and value.find(")") == len(value) - 1:
            start, end = start + 1, end - 1
        for parting in _PARTING.finditer(text, start, end):
            if parting.start() - start > 7:
                yield start, parting.start()
                start = parting.end()
        yield start, end


def _judge(text: str, start: int, end: int, pack: Pack) -> list[Evidence]:
    value = text[start:end]
    digits = len(DIGIT.findall(value))
    label, start = _labelled(text, start, pack)
    named = label.entity if label and label.direct else ""
    for name, entity in _SURE_SHAPES.items() if digits > 7 else ():
        if pack.shape(name).fullmatch(value):
            return [Evidence(start, end, named if named in _LOOK_ALIKES else entity)]
    is_harmless = label and label.entity == HARMLESS and (label.direct or len(value) < 12)
    label = label if label and label.entity != HARMLESS else None
    if _is_ordinary(value, digits, label if named else None, pack):
        return []
    shape = _number_shape(value, pack) if pack.compiled(_DIGITS_ALONE).fullmatch(value) else _code_shape(value)
    reasons = {"its shape": WEAK if value.isdigit() and digits < 9 and value[0] != "0" else LIKELY} if shape else {}
    groups = pack.shape("groups_after").match(text, end) if named and named not in _ALL_DIGITS else None
    whole = groups.end() if groups else end
    if label and _fits(label, text[start:whole], pack):
        end, shape = whole, label.entity
        weight = SURE if label.marked and digits > 4 else LIKELY if label.direct else WEAK
        # A vague label, such as "file", says no more than a long number does by itself.
        reasons["its shape" if shape == "ID" and reasons and weight == LIKELY else "its label"] = weight
    if not shape:
        return []
    end += 2 * bool(shape == "ID" and _LETTER_AFTER.match(text, end))  # as in a court's 2001/455 E
    reasons["an amount"] = STRONG_DOUBT if is_harmless else amount_doubt(text, start, end, pack)
    return [Evidence(start, end, shape, weight, reason) for reason, weight in reasons.items() if weight]


def _is_ordinary(value: str, digits: int, label: Label | None, pack: Pack) -> bool:
    """Whether it is written as no identifier is. A label right before it may say otherwise."""
    if label and digits > (4 if label.marked else 6 if label.entity == "PHONE_NUMBER" else 8):
        return False
    if code := pack.shape("of_a_thing").fullmatch(value):
        return not label or (label.entity == "ID" and not code[1])
    return bool(pack.shape("ordinary").fullmatch(value))


def _labelled(text: str, start: int, pack: Pack) -> tuple[Label | None, int]:
    """A plate or a licence number may start with letters that stand apart. A question labels its answer."""
    letters = _LETTERS_BEFORE.search(before(text, start, 11))
    groups = re.split("[ -]", letters[1]) if letters else []
    for first in range(len(groups)):
        earlier = start - sum(len(group) + 1 for group in groups[first:])
        has_a_word = any(pack.shape("no_group").fullmatch(group.upper()) for group in groups[first:])
        label = None if has_a_word else label_of(text, earlier, pack)
        is_a_label = groups[first].lower() in pack.labels and not (label and label.marked)
        if label and label.direct and label.entity not in _ALL_DIGITS and not is_a_label:
            return label, earlier
    label, answer = label_of(text, start, pack), _ANSWER.search(text, max(start - 60, 0), start)
    asked = label_of(text, answer.start(), pack) if answer and not (label and label.direct) else None
    return asked if asked and asked.direct and asked.entity != HARMLESS else label, start


def _fits(label: Label, value: str, pack: Pack) -> bool:
    """The further or vaguer the label, the more the value must look like an identifier."""
    size, digits = sum(map(str.isalnum, value)), len(DIGIT.findall(value))
    if label.marked:
        return size > 2 or digits > 1 or value.isupper()
    if (pack.shape("amounts").fullmatch(value) and digits < 9) or (re.search(r"[a-z]{4}", value) and digits < 4):
        return False
    if label.entity in ("PHONE_NUMBER", "DATE_TIME"):
        return digits > (5 if label.direct else 6)
    if label.entity in ("SECRET", "VEHICLE_ID", "POSTAL_CODE"):
        return size > 3 and digits > 1
    return digits > 4 - label.direct or (size > 5 and digits > (0 if label.direct else 3))


def _code_shape(value: str) -> str | None:
    """The type of letters and digits that nothing explains. A product's model, such as WH-1000XM4, is shorter."""
    groups = re.findall(r"\d+", value)
    size, borders = sum(map(str.isalnum, value)), len(_BORDER.findall(value))
    is_random = borders + len(_HUMP.findall(value)) > max(3, size / 3) or (size > 19 and borders > 3)
    if size > 7 and is_random and value not in (value.lower(), value.upper()):
        return "SECRET"
    if (bank := _BANK_CODE.fullmatch(value)) and bank[1] in SUPPORTED_REGIONS:
        return "US_BANK_NUMBER"
    if size == len(value) == 17 and value.isupper() and borders > 1:
        return "VEHICLE_ID"
    is_long = sum(map(len, groups)) > 6 or max(map(len, groups), default=0) > (4 if size > 6 else 5)
    return "ID" if is_long or (size > 9 and borders > 3) or (size > 7 and borders > 4) else None


def _number_shape(value: str, pack: Pack) -> str | None:
    """The type of digits that nothing explains."""
    groups = re.findall(r"\d+", value)
    digits = "".join(groups)
    is_dialled = value[0] in "0+(" and value[1:2] != "."
    if len(digits) < (6 if is_dialled and len(groups) == 1 else 7) or pack.shape("amounts").fullmatch(value):
        return None
    if "dotted_thousands" in pack.traits and re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+", value) and len(digits) != 9:
        return None  # thousands
    if len(groups) == 1:
        is_card = len(digits) in (15, 16) and value[0] in "23456"
        return "CREDIT_CARD" if is_card else "PHONE_NUMBER" if len(digits) == 10 or value[0] == "+" else "ID"
    if len(groups) == len(digits):  # spaced out to get past a filter, unless it is counting
        return "PHONE_NUMBER" if len(digits) > 8 and digits not in "01234567890" else None
    is_list = " " in value and ("." in value or max(map(len, groups)) < 3)
    is_version = "." in value and (len(digits) < 9 or min(map(len, groups)) < 2)
    if not is_dialled and (is_list or is_version):
        return None
    return "PHONE_NUMBER" if len(digits) < 14 and "/" not in value else "ID"
