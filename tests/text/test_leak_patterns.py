"""`scrub` leaves nothing that the `no_pii_patterns` test would stop a run for."""

import itertools

import pytest
import regex

from deidsql.text.leaks import BARE_CARD, LEAK_PATTERNS
from tests.text.scrubbing import scrub, scrub_all

LEAKS = regex.compile("|".join([BARE_CARD, *(pattern for _, pattern in LEAK_PATTERNS)]))
VALUES = (
    *("a@b.co", "ünï@exämple.de", "000-00-0000", "4000 0000 0000 0000", "3782-822463-10005", "2221000000000009"),
    *("(415) 555-0132", "200.100.1000", "300 200 1000", "+44 20 7946 0958", "020 7946 0958", "06 12 34 56 78"),
)
# Each of these would pass any other number as harmless.
SETTINGS = ("{}", "version {}", "error {} ms", "${}", "order {} units", "SKU/{}", "%20 {}", '{{"total": "{}"}}')


@pytest.mark.parametrize("replacement", ["type", "mask", ""])
def test_nothing_that_the_leak_test_looks_for_is_left(replacement):
    texts = [setting.format(value) for setting, value in itertools.product(SETTINGS, VALUES)]
    assert all(map(LEAKS.search, texts))
    assert [text for text in scrub_all(texts, replacement=replacement)["text"] if LEAKS.search(text)] == []


def test_taking_one_identifier_out_does_not_make_another():
    assert scrub("error 123-desk45-6789", replacement="", known=[("name", "Desk")]) == "error "
