"""Believable stand-ins for the identifiers in a text, each chosen by a keyed digest alone."""

import re
import string
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from itertools import count
from random import Random

from deidsql.text.entities import CLASS_OF
from deidsql.text.languages.pack import LANGUAGES, fold, pack
from deidsql.text.leaks import passes_luhn
from deidsql.text.shift import reword_date, shift_date
from deidsql.udfs.providers import draw_values
from deidsql.udfs.surrogate_mark import SURROGATE_DIGITS, SURROGATE_DOMAIN, is_surrogate

# Of a class and a value, once normalised.
Digest = Callable[[str, str], bytes | None]

_PROVIDERS = {"LOCATION": "city", "ADDRESS": "street_address", "USERNAME": "user_name", "MAC_ADDRESS": "mac_address"}
_WORD = re.compile(r"[^\W_]+")
_PHONE_DIGITS = 9  # only this many last digits are replaced, so that the country code stays


class Surrogates:
    def __init__(self, digest: Digest) -> None:
        self._digest = digest
        self.make = lru_cache(maxsize=10_000)(self._make)

    def _make(self, entity: str, value: str, language: str) -> str | None:
        locale = pack(language).locale
        if entity == "PERSON":
            return _WORD.sub(lambda word: self._name(word[0], value, locale), value)
        if entity == "AGE":  # only ages of 90 or more are replaced
            return "90"
        if entity == "TEXT" or not (seed := self._digest(CLASS_OF.get(entity, "id"), value.lower())):
            return None
        random = Random(seed)
        if entity in _PROVIDERS:
            return _cased_like(value, _draw(_PROVIDERS[entity], locale, random, unlike=value).partition("\n")[0])
        match entity:
            case "EMAIL_ADDRESS":
                name = fold(f"{_draw('first_name', locale, random)}.{_draw('last_name', locale, random)}")
                local = re.sub("[^a-z.]", "", name).strip(".").replace("..", ".")
                return next(filter(is_surrogate, (f"{local}{number}{SURROGATE_DOMAIN}" for number in count(1))))
            case "URL":
                return f"https://example.org/{_draw('uri_page', locale, random)}/{random.randrange(10**5)}"
            case "IP_ADDRESS":  # from the ranges that are kept for tests and documents
                host = random.randrange(1, 2**16)
                return f"2001:db8::{host:x}" if ":" in value else f"198.18.{host >> 8}.{host & 255}"
            case "DATE_TIME":
                days = random.randrange(30, 730) * random.choice((-1, 1))
                return shift_date(value, days, language) or reword_date(value, days, language)
        return _same_shape(entity, value, random)

    def _name(self, word: str, name: str, locale: str) -> str:
        """Word by word, so that `Ruiz` alone gets the surname that it got in `Ana Ruiz`."""
        if word.islower() and not name.islower() and len(word) < 4:  # van, de
            return word
        random = Random(self._digest("name", fold(word)))
        provider = _given_names(locale).get(fold(word), "last_name")
        new = _draw(provider, locale, random, unlike=word, one_word=True)
        return _cased_like(word, new[0] if len(word) == 1 else new)


def _draw(provider: str, locale: str, random: Random, unlike: str = "", one_word: bool = False) -> str:
    while True:
        [new] = draw_values(provider, locale, {}, [random.getrandbits(64)])
        if not (unlike and fold(new).startswith(fold(unlike))) and (new.isalpha() or not one_word):
            return str(new)


@cache
def _given_names(own: str) -> dict[str, str]:
    """Each with the provider of names like it. The text's own locale decides whether Andrea is a woman."""
    locales = [own, *(pack(code).locale for code in LANGUAGES)]
    providers = [import_module(f"faker.providers.person.{locale}").Provider for locale in locales]
    return {
        fold(name): f"first_name_{sex}"
        for provider in reversed(providers)
        for sex in ("male", "female")
        for name in getattr(provider, f"first_names_{sex}")
    }


def _cased_like(old: str, new: str) -> str:
    return new.upper() if old.isupper() else new.lower() if old.islower() else new


def _same_shape(entity: str, value: str, random: Random) -> str:
    """Other letters and digits. They are drawn from the right, so a number is the same with or without a prefix."""
    places = [at for at in reversed(range(len(value))) if value[at].isalnum()]
    digits = [at for at in places if value[at].isdigit()]
    if entity == "PHONE_NUMBER":
        places = digits[: min(_PHONE_DIGITS, len(digits) - 1)]
    elif entity in ("IBAN_CODE", "CREDIT_CARD"):  # the country, or the kind of card
        places = places[: -2 if entity == "IBAN_CODE" else -1]
    new = list(value)
    for at in places:
        letters = string.ascii_lowercase if value[at].islower() else string.ascii_uppercase
        new[at] = random.choice(string.digits if value[at].isdigit() else letters)
    if len(digits) <= SURROGATE_DIGITS:
        return "".join(new)
    # No SSN starts with 9, and no North American exchange with 1.
    if entity == "PHONE_NUMBER":
        new[digits[6]] = "1"
    elif entity == "US_SSN":
        new[digits[-1]] = "9"
    tail = "".join(new[at] for at in reversed(digits[:SURROGATE_DIGITS]))
    first, head = int(tail[2:]), tail[:2]
    marked = next(filter(is_surrogate, (f"{head}{number % 10**6:06}" for number in count(first))))
    for at, digit in zip(digits, reversed(marked), strict=False):
        new[at] = digit
    if entity == "CREDIT_CARD" and passes_luhn("".join(filter(str.isdigit, new))):  # so that it is nobody's card
        new[digits[SURROGATE_DIGITS]] = str((int(new[digits[SURROGATE_DIGITS]]) + 1) % 10)
    return "".join(new)
