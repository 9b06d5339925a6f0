"""Lists of names, places and categories from all over: Faker's, and GeoNames' towns."""

import gzip
import re
from functools import cache
from pathlib import Path

from deidsql.recognize.word_lists import VALUES
from deidsql.text.faker_lists import faker_lists, given_names, regions, surnames
from deidsql.text.languages.pack import fold, word_set

CATEGORIES = {class_: word_set(words) for class_, words in VALUES["categories"].items()}
MEDICAL = word_set(VALUES["medical"])
FAITHS, BESIDE_FAITHS = word_set(VALUES["faiths"]), word_set(VALUES["beside_faiths"])
INSTITUTIONS = word_set(VALUES["institutions"])
STREET_WORDS = word_set(VALUES["street_words"])
STREET_ENDINGS = tuple(word_set(VALUES["street_endings"]))
TOWN_PREFIXES = word_set(VALUES["town_prefixes"])
TOWN_ENDINGS = tuple(word_set(VALUES["town_endings"]))
COUNTY = re.compile(r"(?i)\w (county|parish|borough|township)$|^(county|landkreis) \w")


def is_given_name(word: str) -> bool:
    return fold(word) in given_names()


def is_surname(word: str) -> bool:
    return fold(word) in surnames()


def is_listed_name(word: str) -> bool:
    return is_given_name(word) or is_surname(word)


@cache
def towns() -> frozenset[str]:
    """The file holds, after `fold`, the names in GeoNames' cities5000 (geonames.org, CC BY 4.0), and the other
    spellings of its towns of 200,000 people or more."""
    listed = faker_lists("address", ("cities", "city_names", "towns", "localities", "municipalities", "communes"))
    return listed.union(gzip.decompress(Path(__file__).with_name("towns.txt.gz").read_bytes()).decode().splitlines())


@cache
def states_and_countries() -> frozenset[str]:
    return regions() | faker_lists("address", ("countries", "states", "provinces", "regions", "prefectures", "alpha_"))


@cache
def loose_street_words() -> frozenset[str]:
    """Words such as Park and Grove, which make an address only beside a number."""
    listed = faker_lists("address", ("street_suffixes", "street_prefixes"))
    return frozenset(word.strip(". ") for word in listed)


@cache
def jobs() -> frozenset[str]:
    return faker_lists("job", ("jobs",))
