"""Phone, card, government, account and other numbers, by their label or else by their shape.

A checksum only ever helps to name the type: a mistyped card number is as private as a right one.
"""

import re
from collections.abc import Iterator

from presidio_analyzer.predefined_recognizers import CreditCardRecognizer
from presidio_analyzer.predefined_recognizers.generic.iban_patterns import regex_per_country

from deidsql.text.entities import Find
from deidsql.text.examples import word_set
from deidsql.text.labels import HARMLESS, UNITS, Label, is_quantity, label_of
from deidsql.text.spans import as_finds, before

_CARDS = CreditCardRecognizer()
_DIGIT = re.compile(r"\d")
_GROUP = r"(?:\(\+?\d{1,5}\)|\d++)"
# Digits in groups, or else one code.
_CANDIDATE = re.compile(
    rf"(?<![A-Za-z0-9])(?:(?<!\d[,:])(?:\+ ?)?{_GROUP}"
    rf"(?:(?: ?[-.] (?=\d)(?<![^ ]\. )|[-./]| {{1,2}}(?!\d{{1,4}} ?(?i:{UNITS})\b)|(?<=\))|(?=\()){_GROUP}(?![,:]\d\d)){{0,40}}"
    r"(?: ?(?i:x|ext\.?) ?\d{1,6})?(?![A-Za-z0-9]|[-_/][A-Za-z0-9])(?<=[\d)])"
    r"|[A-Za-z0-9]++(?:(?:[-_]|(?<=[0-9A-Z])[./])[A-Za-z0-9]++)*+)"
)
_IBAN = re.compile(
    r"(?<![^\W_])([A-Za-z]{2})\d\d(?:[A-Za-z0-9]{11,30}|(?:[ -](?:[A-Z]{4}|[a-z]{4}(?= \d)|(?=[A-Za-z]{0,3}\d)[A-Za-z0-9]{4})){2,7}(?<=[\dA-Z])(?:[ -](?=[A-Z]{0,2}\d)[A-Z0-9]{1,3})?)\b"
)
_SPACED_CODES = (
    ("NATIONAL_ID", re.compile(r"\b[A-Z]{2} ?\d\d \d\d \d\d ?[A-D]\b")),
    ("VEHICLE_ID", re.compile(r"\b[A-Z]{2}[0-27][0-9] [A-Z]{3}\b(?! [A-Z]{2})")),
    ("CREDIT_CARD", re.compile(r"(?<![\w*•])(?:\d{4,6}[ -]?)?(?:[*xX•]{4}[ -]?){2,3}\d{4}\b")),
    ("US_SSN", re.compile(r"(?<![\w*•])[*xX•]{3}-[*xX•]{2}-\d{4}\b")),
    ("PHONE_NUMBER", re.compile(r"\b1-8\d\d-(?=[\d-]*[A-Z])[A-Z0-9-]{7,11}\b")),
    ("LOCATION", re.compile(r"(?<![\w.])-?\d{1,2}\.\d{4,}°?(?: ?[NS])?(?:, ?| )-?\d{1,3}\.\d{4,}(?:°? ?[EW]\b)?")),
    ("LOCATION", re.compile(r"\b(?i:lat|latitude|lon|lng|longitude)\W{1,4}?(-?\d{1,3}\.\d{2,})")),
    ("LOCATION", re.compile(r"\b\d{1,3}° ?\d{1,2}['′] ?(?:[\d.]{1,7}[\"″] ?)?[NSEW]\b")),
)
_MAY_BE_SPACED = re.compile(r"\d\d [\dA-Z]|[*xX•][ -]?\d{4}|-8\d\d-|\.\d\d|°")
_DIGIT_WORD = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)"
_SPOKEN = re.compile(rf"\b{_DIGIT_WORD}(?:[ ,.-]{{1,3}}{_DIGIT_WORD}\b){{3,40}}", re.I)
_BIC = re.compile(r"\b(?i:swift|bic)\b[^.\n]{0,40}?\b([A-Z]{6}[A-Z0-9]{2,6})\b")
_SHAPES = (
    ("US_SSN", re.compile(r"\d{3}([-. ])\d\d\1\d{4}")),
    ("CREDIT_CARD", re.compile(r"[2-6]\d{3}(?:(?:[-. ]{1,3}\d{4}){3}(?:[- ]\d{1,3})?|[- ]\d{6}[- ]\d{4,5}|\d{11,12})")),
    (
        "PHONE_NUMBER",
        re.compile(
            r"\+[1-9 ][^.]{7,}|\+\d{1,3}(?:\.\d+){2,}|(?:1[-. ]?)?\(?\d{3}\)?[-. ]{1,3}\d{3}[-. ]{1,3}\d{4}(?:\D+\d+)?"
        ),
    ),
)
# Numbers that are written like an SSN or a phone number.
_OVERRULING = ("UK_NHS", "US_ITIN", "US_PASSPORT", "US_DRIVER_LICENSE", "US_BANK_NUMBER", "NATIONAL_ID", "DEVICE_ID")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_ORDINARY = re.compile(
    r"\+?\d+\.\d+|[\d.]+[eE][-+]?\d+|0[xX][0-9A-Fa-f]{1,16}|[vV]?\d{1,3}(?:\.\d{1,5}){1,3}[-_.a-z]\w*(?:[-.]\w+)*|[vV]\d[\d.]*"
    rf"|\d+(?:[xX]\d+)+[a-z]*|[\d./-]+-?(?i:{UNITS}|[kmbvwpfcx]|st|nd|rd|th|s|am|pm)(?:[-/][A-Za-z0-9]{{1,4}})*"
    r"|(?i:CVE|CWE|KB|RFC|ISO|IEC|ORA|ERR|ERROR|SQL|HTTP|ICD|SKU|ORD|ORDER|INV|TKT|INC|RMA|NCT|rs)[-_]?\d[\w.-]*|97[89](?:-\d+){4}"
)
_BORDER = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d")
_LETTERS_BEFORE = re.compile(r"(?<![\w'])[A-Z]{1,4} $")
_GROUPS_AFTER = re.compile(r"(?: (?:(?=[A-Z-]*\d)[A-Z0-9-]{2,12}|[A-Z]{1,3})(?![\w:']|[.,]\d)){1,4}")
_NO_GROUP = word_set(
    "A I IS WAS NO ID ON IN AT TO OF AND FOR THE OR BY BUT NOT HAS DOB SSN MRN VIN PIN NHS DL CC NPI ZIP CVV EXP TEL FAX"
)


def find_numbers(text: str) -> Iterator[Find]:
    lower = text.lower()
    if "swift" in lower or "bic" in lower:
        yield from as_finds(_BIC.finditer(text), "US_BANK_NUMBER")
    for match in _SPOKEN.finditer(text):
        label = label_of(text, match.start())
        if label and label.entity != HARMLESS and (label.marked or len(match.group()) > 28):
            yield Find(*match.span(), label.entity)
        elif len(re.findall(r"\w+", match.group())) > 6:
            yield Find(*match.span(), "PHONE_NUMBER")
    if not _DIGIT.search(text):
        return
    yield from (Find(*m.span(), "IBAN_CODE") for m in _IBAN.finditer(text) if _is_iban(m))
    if _MAY_BE_SPACED.search(text):
        for entity, pattern in _SPACED_CODES:
            yield from as_finds(pattern.finditer(text), entity)
    for match in _CANDIDATE.finditer(text):
        if not match.group().isalpha() and (find := _judge(text, match)):
            yield find


def _is_iban(match: re.Match[str]) -> bool:
    return match[1].upper() in regex_per_country and len(_DIGIT.findall(match.group())) > 9


def _judge(text: str, match: re.Match[str]) -> Find | None:
    value = match.group()
    digits = "".join(_DIGIT.findall(value))
    if not digits:
        return None
    find = Find(*match.span(), "ID")
    if value[0] == "(" and value.find(")") == len(value) - 1:
        value, find = value[1:-1], Find(find.start + 1, find.end - 1, "ID")
    label = label_of(text, find.start)
    harmless = label is not None and label.entity == HARMLESS
    if shape := _sure_shape(value, digits, harmless):
        return find._replace(entity=label.entity if label and label.direct and label.entity in _OVERRULING else shape)
    if not (label and label.marked and len(digits) > 4) and (is_quantity(text, find) or _ORDINARY.fullmatch(value)):
        return None
    if harmless:
        return find if label and not label.direct and len(value) > 11 and _shape(value, digits) else None
    if label and label.direct:
        whole = _with_letter_groups(text, find, label)
        if _fits(label, text[whole.start : whole.end]):
            return whole._replace(entity=label.entity)
    elif label and _fits(label, value):
        return _with_letter_groups(text, find, label)._replace(entity=label.entity)
    shape = _shape(value, digits)
    return find._replace(entity=shape) if shape else None


def _sure_shape(value: str, digits: str, harmless: bool) -> str | None:
    """A shape that counts whatever stands before it. Bare digits after "order" need the checksum too."""
    if len(digits) < 8:
        return None
    if 12 < len(digits) < 20 and value.isdigit() and value[0] in "3456" and _CARDS.validate_result(digits):
        return "CREDIT_CARD"
    if harmless and value.isdigit():
        return None
    return next((entity for entity, shape in _SHAPES if shape.fullmatch(value)), None)


def _with_letter_groups(text: str, find: Find, label: Label) -> Find:
    """A plate or a licence number may have groups of letters that stand apart."""
    start, end, entity = find
    if label.entity in ("PHONE_NUMBER", "SECRET", "CREDIT_CARD", "US_SSN"):
        return find
    letters = _LETTERS_BEFORE.search(before(text, start, 6))
    if letters and letters.group().strip() not in _NO_GROUP and label_of(text, start - len(letters.group())):
        start -= len(letters.group())
    if label.direct or start < find.start:
        groups = _GROUPS_AFTER.match(text, end)
        for group in groups.group().split() if groups else ():
            if group in _NO_GROUP:
                break
            end += 1 + len(group)
    return Find(start, end, entity)


def _fits(label: Label, value: str) -> bool:
    """The further or vaguer the label, the more the value must look like an identifier."""
    size, digits = sum(map(str.isalnum, value)), len(_DIGIT.findall(value))
    if label.marked:
        return size > 2
    if _are_amounts(value) or re.search(r"[a-z]{4}", value):
        return False
    if label.entity == "PHONE_NUMBER":
        return digits > (5 if label.direct else 6)
    if label.entity in ("SECRET", "VEHICLE_ID", "POSTAL_CODE"):
        return size > 3 and digits > 1 and (label.direct or digits > 2)
    if label.direct:
        return digits > 3 or (size > 5 and digits > 1)
    return digits > 4 or (size > 6 and digits > 3)


def _are_amounts(value: str) -> bool:
    """Years, round figures and ranges of them."""
    groups = re.split(r"[-/ ]+", value)
    if len(groups) == 2 and _YEAR.fullmatch(groups[0]) and len(groups[1]) == 2:
        return True
    if re.fullmatch(r"[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000", value):
        return True
    return all(_YEAR.fullmatch(group) or re.fullmatch(r"[1-9]\d{0,2}0{2,}|[1-9]\d?0", group) for group in groups)


def _shape(value: str, digits: str) -> str | None:
    """The type of a number that nothing explains."""
    groups = re.findall(r"\d+", value)
    if re.search(r"[A-Za-z]", re.sub(r"(?<=\d{4}) ?(?i:x|ext\.?) ?\d+$", "", value)):
        size, borders = sum(map(str.isalnum, value)), len(_BORDER.findall(value))
        if size > 19 and borders > 3 and value not in (value.lower(), value.upper()):
            return "SECRET"
        if size == len(value) == 17 and value.isupper() and borders > 1:
            return "VEHICLE_ID"
        is_long = len(digits) > 6 or max(map(len, groups)) > 4 + (size < 7)
        return "ID" if is_long or (size > 9 and borders > 3) or (size > 7 and borders > 4) else None
    if len(digits) < 7 - (len(groups) == 1 and digits[0] == "0") or _are_amounts(value):
        return None
    if len(groups) == 1:
        return "PHONE_NUMBER" if len(digits) == 10 or value[0] == "+" else "ID"
    dialled = value[0] in "0+(" and value[1] != "."
    if "." in value and not dialled and (len(digits) < 9 or min(map(len, groups)) < 2 or " " in value):
        return None
    if " " in value and not dialled and max(map(len, groups)) < 3:
        is_spelled_out = len(groups) == len(digits) > 8 and digits not in "012345678910"
        return "PHONE_NUMBER" if is_spelled_out else None
    return "PHONE_NUMBER" if len(digits) < 14 and "/" not in value else "ID"
