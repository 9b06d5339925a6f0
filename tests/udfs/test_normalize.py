import random

import phonenumbers
import pytest

from deidsql.udfs.normalize import normalize_all
from deidsql.udfs.phones import parse_phone, phone_normalizer

CASES = [
    ("email", "\u00a0Ada@Example.COM\t", "ada@example.com"),
    ("name", " ZOE\u0308 \u2003 Strauß\n", "zoë strauss"),
    ("name", "J\u030cAN", "ǰan"),
    ("address", "1  Main\nSt", "1 main st"),
    ("national_id", "123-45 6789", "123456789"),
    ("national_id", "123\u201145\u00a06789", "123456789"),
    ("card", "4111.1111/1111_1111", "4111111111111111"),
    ("account", "GB29 nwbk", "GB29nwbk"),
    ("id", " Ab-007 ", "Ab-007"),
    (None, "A  b", "A  b"),
    ("phone", "(415) 555-0123", "+14155550123"),
    ("phone", "1.415.555.0123 x9", "+14155550123"),
    ("phone", "011 44 20 7946 0958", "+442079460958"),
    ("phone", "+44 (0)20 7946 0958", "+442079460958"),
    ("phone", "４１５ ５５５ ０１２３", "+14155550123"),
    ("phone", "555-0123", "5550123"),
    ("phone", "n/a", None),
    ("card", "--", None),
    ("id", " \u3000", None),
    ("email", None, None),
]


@pytest.mark.parametrize(("class_", "value", "expected"), CASES)
def test_normalising_by_class(class_, value, expected):
    assert normalize_all(class_, [value or ""], "US") == [expected or ""]


@pytest.mark.parametrize(("class_", "value", "expected"), CASES)
def test_a_value_does_not_depend_on_its_batch(class_, value, expected):
    assert normalize_all(class_, [value or "", "é"], "US")[0] == (expected or "")


def test_a_national_phone_is_read_in_the_projects_region():
    assert normalize_all("phone", ["020 7946 0958"], "GB") == ["+442079460958"]


def spellings(region, rng):
    code = phonenumbers.country_code_for_region(region)
    for kind in (phonenumbers.PhoneNumberType.FIXED_LINE, phonenumbers.PhoneNumberType.MOBILE):
        if example := phonenumbers.example_number_for_type(region, kind):
            yield from (phonenumbers.format_number(example, style) for style in range(3))
            digits = phonenumbers.national_significant_number(example)
            for prefix in (
                "",
                "0",
                "00",
                "1",
                "8",
                f"{code}",
                f"+{code}",
                f"+{code} (0)",
                f"00{code}",
                f"+{code}{code}",
            ):
                yield from (prefix + digits, prefix + digits[1:], f"{prefix} {digits}-7")
    for _ in range(60):
        prefix = rng.choice(["", "", "0", "+", f"+{code}", f"+{code}0"])
        yield prefix + "".join(rng.choices("00112345678901234567891 -.()", k=rng.randint(1, 14)))


def test_the_phone_short_cut_agrees_with_the_library_in_every_region():
    rng = random.Random(1)
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        fast = phone_normalizer(region)
        assert [v for v in spellings(region, rng) if fast(v) != parse_phone(v, region)] == [], region
