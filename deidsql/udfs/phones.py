"""Phone numbers as E.164. Plain spellings take a short cut past the library's parser, to the same result."""

import re
from collections.abc import Callable
from functools import cache

import phonenumbers
from phonenumbers import PhoneMetadata, PhoneNumberFormat, ValidationResult

_MAIN_REGIONS = {str(code): regions[0] for code, regions in phonenumbers.COUNTRY_CODE_TO_REGION_CODE.items()}


def parse_phone(value: str, region: str) -> str:
    """E.164 for a number of possible length, else its digits. Validity would change with each new area code."""
    try:
        number = phonenumbers.parse(value, region)
        if phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE:
            return phonenumbers.format_number(number, PhoneNumberFormat.E164)
    except phonenumbers.NumberParseException:
        pass
    return "".join(str(int(char)) for char in value if char.isdecimal())


def phone_normalizer(region: str) -> Callable[[str], str]:
    region = region.upper()
    at_home = _shortcut(region, at_home=True)

    def normalize_phone(value: str) -> str:
        number = None
        if value.isascii() and len(value) < 32:
            digits = value.encode().translate(None, b" ().-").decode()
            if digits.isdigit():
                number = at_home(digits)
            elif value[:1] == "+" and digits[1:].isdigit():
                number = _from_abroad(digits[1:])
        return number or parse_phone(value, region)

    return normalize_phone


def _from_abroad(digits: str) -> str | None:
    for end in (1, 2, 3):
        if region := _MAIN_REGIONS.get(digits[:end]):
            return _shortcut(region, False)(digits[end:])
    return None


@cache
def _shortcut(region: str, at_home: bool) -> Callable[[str], str | None]:
    """Answers for national digits that the region's rules can read in only one way, and gives None for the rest."""
    rules = PhoneMetadata.metadata_for_region(region)
    main = rules and PhoneMetadata.metadata_for_region(_MAIN_REGIONS[str(rules.country_code)])
    if not (rules and main and rules.general_desc and main.general_desc):
        return lambda digits: None
    code = str(rules.country_code)
    lengths = set(rules.general_desc.possible_length) & set(main.general_desc.possible_length)
    lengths -= {*rules.general_desc.possible_length_local_only, *main.general_desc.possible_length_local_only}
    trunk = rules.national_prefix_for_parsing or "(?!)"
    # At home, leading digits may also be a call abroad, or the country's code without its plus.
    unclear = f"(?!{rules.international_prefix}|{code if code != trunk else '(?!)'})" if at_home else ""
    after_trunk = "(?!)" if rules.national_prefix_transform_rule else rules.general_desc.national_number_pattern
    fits = re.compile(rf"{unclear}(?:(?!{trunk})|(?>{trunk})(?=(?:{after_trunk})$))(?P<number>\d+)").fullmatch

    def shortcut(digits: str) -> str | None:
        found = fits(digits)
        return f"+{code}{found['number']}" if found and len(found["number"]) in lengths else None

    return shortcut
