"""One spelling for each value, so that one person gets one pseudonym. Frozen: see docs/formats.md."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from deidsql.udfs.phones import phone_normalizer

_ASCII_SEPARATORS = bytes(code for code in range(128) if not chr(code).isalnum())
_nfc: Callable[[str], str] = partial(unicodedata.normalize, "NFC")


def normalize_all(class_: str | None, values: Sequence[str], phone_region: str) -> list[str]:
    """Gives '' for a value with nothing left. Chained `map`s keep the loops out of Python."""
    plain = all(map(str.isascii, values))
    texts: Iterable[str] = map(str.strip, values if plain else map(_nfc, values))
    if class_ == "email":
        texts = map(str.lower, texts)
    elif class_ in ("name", "address"):
        texts = map(" ".join, map(str.split, map(str.casefold, texts)))
    elif class_ in ("national_id", "card", "account"):
        texts = map(_without_separators, texts)
    elif class_ == "phone":
        texts = map(phone_normalizer(phone_region), texts)
    # A change of case can take a letter apart from its accent.
    return list(texts if plain else map(_nfc, texts))


def _without_separators(value: str) -> str:
    if value.isascii():
        return value.encode().translate(None, _ASCII_SEPARATORS).decode()
    return "".join(char for char in value if unicodedata.category(char)[0] in "LMN")
