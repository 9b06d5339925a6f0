"""Phone, card, government, account and other numbers, by their label or else by their shape.

No checksum is asked for: a mistyped card number is as private as a right one.
"""

import re
from collections.abc import Iterator

from phonenumbers import SUPPORTED_REGIONS
from presidio_analyzer.predefined_recognizers.generic.iban_patterns import regex_per_country

from deidsql.text.entities import Find
from deidsql.text.examples import word_set
from deidsql.text.labels import ENTITY_OF, HARMLESS, UNITS, Label, is_quantity, label_of
from deidsql.text.spans import as_finds, before

_DIGIT = re.compile(r"\d")
_DIGITS = re.compile(r"\d+")
_GROUP = r"(?:\(\+?\d{1,5}\)|\d++)"
_AN_AMOUNT = rf"\d{{1,4}} ?(?i:{UNITS}|am|pm)\b|(?<=\d )\d\d?\.\d+\b(?!\.\d)"
_BETWEEN = rf"(?: [-./] |- |[-./]| {{1,2}}(?!{_AN_AMOUNT})|(?<=\))\n?|(?=\())"
_EXTENSION = r" ?(?i:x|ext\.?|extension) ?\d{1,6}"
# Digits in groups, or else one code.
_CANDIDATE = re.compile(
    rf"(?<![A-Za-z0-9])(?![A-Za-z]++[^\w./-])(?:(?<!\d:)(?!(?<=\d,)\d{{1,3}}\b(?!-))(?:\+ ?)?{_GROUP}"
    rf"(?:{_BETWEEN}{_GROUP}(?!:\d\d|,\d{{2,3}}\b(?!-))){{0,40}}(?:(?<=\d{{4}}){_EXTENSION})?"
    r"(?![A-Za-z0-9]|[-_/][A-Za-z0-9])|[A-Za-z0-9]++(?:(?:[-_]|(?<=[0-9A-Z])[./])[A-Za-z0-9]++)*+)"
)
# The space between two numbers that are each whole.
_PARTING = re.compile(r"(?<=[\d.-]{9}) (?=\(?\d)|(?<=[\d -]{8}) (?=[\d.-]{9})")
_IBAN = re.compile(
    r"(?<![^\W_])([A-Za-z]{2})\d\d(?:[A-Za-z0-9]{11,30}|(?:[ -][A-Za-z]{4})?"
    r"(?:[ -](?=[A-Za-z]{0,3}\d)[A-Za-z0-9]{4}){2,7}(?:[ -](?=[A-Z]{0,2}\d)[A-Z0-9]{1,3})?)\b"
)
_SPACED = (
    ("NATIONAL_ID", re.compile(r"\b[A-Z]{2} ?\d\d \d\d \d\d ?[A-D]\b")),
    ("NATIONAL_ID", re.compile(r"\b[A-Z]{1,2}\d{6}\([\dA]\)")),
    ("ID", re.compile(r"\b\d{1,2}:\d\d-[A-Za-z]{2}-\d{3,6}(?:-[A-Z]{2,4}){0,2}\b")),  # a US federal case
    ("VEHICLE_ID", re.compile(r"\b(?!FY)[A-Z]{2}[0-267][0-9] [A-Z]{3}\b(?! [A-Z]{2})")),
    ("CREDIT_CARD", re.compile(r"(?<![\w*•])(?:\d{4,6}[ -]?)?(?:[*xX•]{4}[ -]?){1,3}+[*xX•]{0,3}\d{4}\b")),
    ("CREDIT_CARD", re.compile(r"(?<![\w,])[2-6]\d{3}(?:,\d{4}){3}\b")),
    ("US_SSN", re.compile(r"(?<![\w*•])[*xX•]{3}-[*xX•]{2}-\d{4}\b")),
    ("PHONE_NUMBER", re.compile(r"\b1-8\d\d-(?=[\d-]{0,9}[A-Z])[A-Z0-9-]{7,11}\b")),
    ("LOCATION", re.compile(r"(?<![\w.])-?\d\d?\.\d{4,15}°?(?: ?[NS])?(?:, ?| )-?\d{1,3}\.\d{4,}(?:°? ?[EW]\b)?")),
    ("LOCATION", re.compile(r"\b(?i:lat|latitude|lon|lng|longitude)\W{1,6}?(-?\d{1,3}\.\d{2,})")),
    ("LOCATION", re.compile(r"\b\d{1,3}° ?\d{1,2}['′] ?(?:[\d.]{1,7}[\"″] ?)?[NSEW]\b")),
)
_MAY_BE_SPACED = re.compile(r"\d\d [\dA-Z]|[*xX•][ -]?\d{4}|-8\d\d-|\.\d\d|°|\d\(|,\d{4}|:\d\d-")
_DIGIT_WORD = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)\b"
_SAID = rf"(?:{_DIGIT_WORD}|\d{{1,4}}\b)"
_SPOKEN = re.compile(
    rf"\b(?:\d{{1,4}}[ -]){{0,2}}{_DIGIT_WORD}[ ,.-]{{1,3}}{_DIGIT_WORD}(?:[ ,.-]{{1,3}}{_SAID}){{1,40}}", re.I
)
_MAY_BE_SPOKEN = re.compile(rf"{_DIGIT_WORD}[ ,.-]{{1,3}}{_DIGIT_WORD}")
_CAPITALS = re.compile(r"[A-Z]{6}")
# A booking's code may have no digit at all.
_LOCATOR = re.compile(
    r"\b(?:[Cc]onfirmation|[Bb]ooking|[Rr]eservation|[Ll]ocator|PNR)(?: (?:[Cc]ode|[Rr]ef|[Rr]eference|[Nn]umber|is))*+"
    r"(?<![a-z]ion)(?<!ing)[:# ]{1,3}([A-Z]{6})\b(?! [A-Z]{2})"
)
_BIC = re.compile(r"\b(?i:swift|bic)\b[^.\n]{0,40}?\b([A-Z]{6}[A-Z0-9]{2,6})\b")
_SURE_SHAPES = (
    ("US_SSN", re.compile(r"\d{3}([-. ])\d\d\1\d{4}")),
    ("CREDIT_CARD", re.compile(r"[2-6]\d{3}(?:(?:[-. ]{1,3}\d{4}){3}(?:[- ]\d{1,3})?|[- ]\d{6}[- ]\d{4,5})")),
    ("PHONE_NUMBER", re.compile(r"\+[1-9 ][^.]{7,}|\+\d{1,3}(?:\.\d+){2,}|0\d(?:(?:\.\d\d){4}|(?:\.\d{3,4}){2})")),
    ("PHONE_NUMBER", re.compile(rf"(?:1[-. ]?)?\(?\d{{3}}\)?[-. ]{{1,3}}\d{{3}}[-. ]{{1,3}}\d{{4}}(?:{_EXTENSION})?")),
)
# Numbers that are written like an SSN or a phone number.
_LOOK_ALIKES = ("UK_NHS", "US_ITIN", "US_PASSPORT", "US_DRIVER_LICENSE", "US_BANK_NUMBER", "NATIONAL_ID", "DEVICE_ID")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
# Decimals, hex codes, versions, sizes, amounts with their unit, and the codes of faults, standards, orders and books.
_ORDINARY = re.compile(
    r"\+?\d+\.\d+|[\d.]+[eE][-+]?\d+|0[xX][0-9A-Fa-f]{1,16}|\d{1,3}(?:\.\d{1,5}+){1,3}[-_.a-z][\w.-]*|[vV]\d+\.[\w.-]*"
    rf"|\d+(?:[xX]\d+)+[a-z]*|\d{{1,4}} [xX] \d+"
    rf"|\d{{1,6}}(?:[./-]\d{{1,6}}){{0,2}}-?(?:(?i:{UNITS})|[kmvwpx]|st|nd|rd|th|s|am|pm)(?:[-/]\w+)*"
    r"|(?i:CVE|CWE|KB|RFC|ISO|IEC|ORA|ERR|ERROR|SQL|HTTP|ICD|SKU|ORD|ORDER|INV|TKT|INC|RMA|NCT)[-_]?\d[\w.-]*"
    r"|97[89](?:-\d+){4}|i[3579]-\d{4,5}[A-Z]{0,2}"
)
_DIGITS_ALONE = re.compile(rf"[^A-Za-z]++(?:{_EXTENSION})?")
_BORDER = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d")
_HUMP = re.compile(r"[a-z][A-Z]")
_BANK_CODE = re.compile(r"[A-Z]{4}([A-Z]{2})[A-Z\d]{2}(?:[A-Z\d]{3})?")
_LETTERS_BEFORE = re.compile(r"(?<![\w'-])([A-ZÄÖÜ]{1,5}(?:[ -][A-Z]{1,2})?)[ -]$")
_GROUPS_AFTER = re.compile(r"(?: (?:(?=[A-Z-]{0,11}\d)[A-Z0-9-]{2,12}|[A-Z]{1,3})(?![\w:']|[.,]\d)){1,4}")
_AFTER_A_PLURAL = re.compile(r"\b(?:nos\.?|numbers|ids):? [\d/, -]++(?:(?:and|or) )?$", re.I)
_NO_GROUP = word_set("""
    I IS WAS ARE NO NR NUM NUMBER CODE ENDING ID ON IN AT TO OF AND FOR THE OR BY BUT NOT HAS
    DOB SSN MRN VIN PIN NHS DL CC NPI ZIP CVV EXP TEL FAX
""")
_ALL_DIGITS = ("PHONE_NUMBER", "SECRET", "CREDIT_CARD", "US_SSN", "DATE_TIME", HARMLESS)


def find_numbers(text: str) -> Iterator[Find]:
    if _CAPITALS.search(text):
        yield from as_finds(_BIC.finditer(text), "US_BANK_NUMBER")
        yield from as_finds(_LOCATOR.finditer(text), "ID")
    if _MAY_BE_SPOKEN.search(text.lower()):
        yield from _spoken(text)
    if not _DIGIT.search(text):
        return
    for match in _IBAN.finditer(text):
        if match[1].upper() in regex_per_country and len(_DIGIT.findall(match.group())) > 9:
            yield Find(*match.span(), "IBAN_CODE")
    if _MAY_BE_SPACED.search(text):
        for entity, pattern in _SPACED:
            yield from as_finds(pattern.finditer(text), entity)
    last = None
    for start, end in _candidates(text):
        find = Find(start, end, "ID")
        if last := _judge(text, find) or (last and _listed_after(text, last, find)):
            yield last


def _listed_after(text: str, last: Find, find: Find) -> Find | None:
    """In a list, the label of the first holds for all that are written like it, and a plural one for all."""
    if find.start - last.end > 6 or text[last.end : find.start] not in (", ", " and ", ", and ", " or ", "; "):
        return None
    forms = {_DIGITS.sub("0", text[start:end]) for start, end, _ in (last, find)}
    is_alike = len(forms) == 1 and (forms != {"0"} or find.end - find.start == last.end - last.start)
    is_covered = is_alike or _AFTER_A_PLURAL.search(before(text, find.start, 120))
    return find._replace(entity=last.entity) if is_covered and not is_quantity(text, find) else None


def _spoken(text: str) -> Iterator[Find]:
    for match in _SPOKEN.finditer(text):
        label, length = label_of(text, match.start()), len(re.findall(r"\d|[^\W\d]+", match.group()))
        if label and label.entity != HARMLESS and length > (3 if label.marked else 5):
            yield Find(*match.span(), label.entity)
        elif length > 6:
            yield Find(*match.span(), "PHONE_NUMBER")


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    for match in _CANDIDATE.finditer(text):
        value, (start, end) = match.group(), match.span()
        if value.isalpha() or not _DIGIT.search(value):
            continue
        if value[0] == "(" and value.find(")") == len(value) - 1:
            start, end = start + 1, end - 1
        for parting in _PARTING.finditer(text, start, end):
            if parting.start() - start > 7:
                yield start, parting.start()
                start = parting.end()
        yield start, end


def _judge(text: str, find: Find) -> Find | None:
    value = text[find.start : find.end]
    digits = "".join(_DIGIT.findall(value))
    label, find = _labelled(text, find)
    if shape := _sure_shape(value, digits):
        return find._replace(entity=label.entity if label and label.direct and label.entity in _LOOK_ALIKES else shape)
    if label and label.entity == HARMLESS and (label.direct or len(value) < 12):
        return None
    is_announced = label and label.direct and len(digits) > (4 if label.marked else 8)
    if not (label and label.marked and is_announced) and is_quantity(text, find):
        return None
    if not is_announced and _ORDINARY.fullmatch(value):
        return None
    if label and label.entity != HARMLESS:
        whole = _with_groups_after(text, find) if label.direct and label.entity not in _ALL_DIGITS else find
        if _fits(label, text[whole.start : whole.end]):
            return whole._replace(entity=label.entity)
    shape = _number_shape(value) if _DIGITS_ALONE.fullmatch(value) else _code_shape(value)
    return find._replace(entity=shape) if shape else None


def _labelled(text: str, find: Find) -> tuple[Label | None, Find]:
    """A plate or a licence number may start with letters that stand apart."""
    if letters := _LETTERS_BEFORE.search(before(text, find.start, 11)):
        groups = re.split("[ -]", letters[1])
        for first in range(len(groups)):
            start = find.start - sum(len(group) + 1 for group in groups[first:])
            label = label_of(text, start) if _NO_GROUP.isdisjoint(groups[first:]) else None
            is_a_label = groups[first].lower() in ENTITY_OF and not (label and label.marked)
            if label and label.direct and label.entity not in _ALL_DIGITS and not is_a_label:
                return label, find._replace(start=start)
    return label_of(text, find.start), find


def _with_groups_after(text: str, find: Find) -> Find:
    groups, end = _GROUPS_AFTER.match(text, find.end), find.end
    for group in groups.group().split() if groups else ():
        if group in _NO_GROUP:
            break
        end += 1 + len(group)
    return find._replace(end=end)


def _sure_shape(value: str, digits: str) -> str | None:
    """A shape that counts whatever stands before it."""
    if len(digits) < 8 or value.isdigit():
        return None
    return next((entity for entity, shape in _SURE_SHAPES if shape.fullmatch(value)), None)


def _fits(label: Label, value: str) -> bool:
    """The further or vaguer the label, the more the value must look like an identifier."""
    size, digits = sum(map(str.isalnum, value)), len(_DIGIT.findall(value))
    if label.marked:
        return size > 2 or digits > 1
    if _are_amounts(value) or (re.search(r"[a-z]{4}", value) and digits < 4):
        return False
    if label.entity in ("PHONE_NUMBER", "DATE_TIME"):
        return digits > (5 if label.direct else 6)
    if label.entity in ("SECRET", "VEHICLE_ID", "POSTAL_CODE"):
        return size > 3 and digits > (1 if label.direct else 2)
    if label.direct:
        return digits > 3 or (size > 5 and digits > (0 if value.isupper() else 1))
    return digits > 4 or (size > 6 and digits > 3)


def _are_amounts(value: str) -> bool:
    """Years, round figures and ranges of them."""
    groups = re.split(r"[-/ ]+", value)
    if len(groups) == 2 and _YEAR.fullmatch(groups[0]) and len(groups[1]) == 2:
        return True
    if re.fullmatch(r"[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000", value):
        return True
    return all(_YEAR.fullmatch(group) or re.fullmatch(r"[1-9]\d{0,2}0{2,}|[1-9]\d?0", group) for group in groups)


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


def _number_shape(value: str) -> str | None:
    """The type of digits that nothing explains."""
    groups = re.findall(r"\d+", value)
    digits = "".join(groups)
    is_dialled = value[0] in "0+(" and value[1:2] != "."
    if len(digits) < (6 if is_dialled and len(groups) == 1 else 7) or _are_amounts(value):
        return None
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
