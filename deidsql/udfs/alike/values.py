"""Believable values, read off a keyed digest and Faker's lists. That is many times quicker than seeding Faker."""

import hashlib
import hmac
import re
import string
from collections.abc import Callable
from functools import cache, cached_property
from importlib import import_module
from random import Random

from deidsql.udfs.alike.keys import hex_like, is_hex
from deidsql.udfs.alike.kinds import DOMAIN, TAG

_MAC = re.compile(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5,7}|\\x[0-9a-f]*", re.IGNORECASE)
_NUMBER = re.compile(r"(-?)(\d+)(\.\d+)?(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_PHONE = re.compile(r"(?:[-+0-9 ().#/]++|e?xt?)*+", re.IGNORECASE | re.ASCII)
_NORTH_AMERICAN = re.compile(r"(?:[ (]*+\+?1)?[-( .]*+[2-9](?:[-() ./]*+[0-9]){9} *")
_NOT_DIGITS = b"-+ ().#/extEXT"
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_DIGIT = re.compile(r"\d")
_HUGE = 1e38  # other digits might overflow a FLOAT, and only a mark such as "the largest" is this large
# By character: 256 that may take its place, so that a byte chooses one.
_LIKE = {char: (own * 26)[:256] for own in (string.digits, string.ascii_uppercase) for char in own}
_LOWER = (string.ascii_lowercase * 10)[:256]
_LIKE |= dict.fromkeys(string.ascii_lowercase, _LOWER)
_LIKE |= {char: char * 256 for char in map(chr, range(128)) if not char.isalnum()}
_TAG_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz234567" * 8
_MOST_ADDED = TAG + len(DOMAIN) + 1
_FIRMS = ("Inc", "LLC", "Group", "Ltd", "and Sons", "Partners", "Labs", "Works")
_STREETS = ("Street", "Avenue", "Road", "Lane", "Drive", "Court", "Way", "Place")
_TOWNS = ("ton", "ville", "burg", "field", "port", "haven", "side", "mouth")


@cache
def _listed(topic: str, name: str) -> tuple[str, ...]:
    provider = import_module(f"faker.providers.{topic}.en_US").Provider
    return tuple(sorted(word for word in set(getattr(provider, name)) if word.isalpha()))


@cache
def _prose() -> str:
    return " ".join(Random(0).choices(_listed("lorem", "word_list"), k=50_000)).lower() + " "


class Lookalikes:
    def __init__(self, subkey: bytes) -> None:
        self._key = hmac.digest(subkey, b"lookalike", "sha256")

    def make(self, kind: str, value: str, by: str | None = None, unique: bool = False, length: int = 0) -> str:
        """A fake that is chosen by `by`, or else by the value. A blank value stays blank, and never becomes NULL."""
        if not value.strip():
            return value
        seed = " ".join((by if by and by.strip() else value).casefold().split())
        if kind == "number":
            return self._number(value, seed, length)
        new = self._MAKERS[kind](self, value, seed)
        room = length or len(new) + _MOST_ADDED
        if kind == "email":  # with its tag wherever that fits, so that an address is the same in every table
            return self._tagged(new, ".", value, room - len(DOMAIN), room >= TAG + len(DOMAIN)) + DOMAIN[:room]
        if unique and kind == "ip":
            return self._ip(":", value)
        if unique or len(new) > room:
            new = self._tagged(new, {"user_name": "_", "url": "-"}.get(kind, " "), value, room, unique)
        return new.upper() if value.isupper() and kind not in ("url", "shape") else new

    def _tagged(self, text: str, mark: str, value: str, room: int, wanted: bool) -> str:
        """The tag is read off the exact value, and is in one case, so that any collation tells two apart."""
        if not wanted:
            return text if len(text) <= room else text[: max(room, 0)].rstrip(" .")
        tag = self._digest("tag", value)[:TAG].translate(_TAG_CHARACTERS).decode()
        start = text[: max(room - TAG - 1, 0)].rstrip(" .")
        return f"{start}{mark}{tag}" if start else tag

    def _digest(self, topic: str, seed: str) -> bytes:
        """Keyed BLAKE2, which takes a third of HMAC's time."""
        digest = self._keyed.copy()
        digest.update(f"{topic}\0{seed}".encode())
        return digest.digest()

    @cached_property  # not before a worker has this object, since it cannot be pickled
    def _keyed(self) -> hashlib.blake2s:
        return hashlib.blake2s(key=self._key)

    def _draw(self, topic: str, seed: str) -> int:
        return int.from_bytes(self._digest(topic, seed)[:12])

    def _person(self, seed: str) -> tuple[str, str]:
        drawn = self._draw("person", seed)
        return _pick("first_names", drawn, seed), _pick("last_names", drawn >> 48, seed)

    def _street(self, value: str, seed: str) -> str:
        drawn = self._draw("street", seed)
        return f"{drawn % 9899 + 1} {_pick('last_names', drawn >> 32, seed)} {_STREETS[drawn >> 24 & 7]}"

    def _after_someone(self, topic: str, seed: str, mark: str, endings: tuple[str, ...]) -> str:
        drawn = self._draw(topic, seed)
        return f"{_pick('last_names', drawn >> 8, seed)}{mark}{endings[drawn % len(endings)]}"

    def _phone(self, value: str, seed: str) -> str:
        """In the same spelling. It keeps a country's code, and a North American number gets the exchange 555."""
        spelled = value.encode()  # bytes are translated ten times as fast
        if not _PHONE.fullmatch(value) or len(digits := spelled.translate(None, _NOT_DIGITS).decode()) < 7:
            return self._shape(value, seed)
        drawn = str(self._draw("phone", digits[-10:])).zfill(29)[::-1]
        if _NORTH_AMERICAN.fullmatch(value):
            new = f"{digits[:-10]}{int(drawn[:4]) % 8 + 2}{drawn[4:6]}555{drawn[6:10]}"
        else:
            new = digits[:2] + (drawn * (len(digits) // 29 + 1))[: len(digits) - 2]
        return (spelled.translate(_AS_ZEROS).replace(b"0", b"%c") % tuple(new.encode())).decode()

    def _ip(self, value: str, seed: str) -> str:
        """From the ranges that are kept for tests and documents."""
        drawn = self._digest("ip", seed)
        if ":" in value:
            return "2001:db8:" + drawn[:12].hex(":", 2)
        return f"198.{18 + drawn[0] % 2}.{drawn[1]}.{drawn[2] % 254 + 1}"

    def _degrees(self, value: str, seed: str) -> str:
        """Good for a latitude and for a longitude."""
        places = min(len(value.partition(".")[2]), 8)
        return f"{self._draw('degrees', seed) % (120 * 10**places) / 10**places - 60:.{places}f}"

    def _words(self, value: str, seed: str) -> str:
        """Filler words of the value's length, so that they fit wherever it did."""
        prose = _prose()
        start = prose.index(" ", self._draw("words", seed) % (len(prose) - 1)) + 1
        words = prose[start : start + len(value)]
        while len(words) < len(value):
            words += prose[: len(value) - len(words)]
        words = words[:-1] + "s" if words[-1] == " " else words
        return words.capitalize() if value[0].isupper() else words

    def _shape(self, value: str, seed: str) -> str:
        digest = self._digest("shape", seed)
        if is_hex(value):
            return hex_like(value, digest)
        stream = hashlib.shake_128(digest).digest(len(value))
        if _MAC.fullmatch(value):
            return "".join(old if old in ":-\\x" else f"{byte % 16:x}" for old, byte in zip(value, stream, strict=True))
        new = [_LIKE.get(char, _LOWER)[byte] for char, byte in zip(value, stream, strict=True)]
        if first := _DIGIT.search(value):  # a number neither gains nor loses a leading zero
            new[first.start()] = "0" if first[0] == "0" else str(stream[first.start()] % 9 + 1)
        return "".join(new)

    def _number(self, value: str, seed: str, most_digits: int) -> str:
        if not (found := _NUMBER.fullmatch(value)):
            return value if value in ("NaN", "Infinity", "-Infinity") else self._shape(value, seed)
        sign, whole, fraction, exponent = found.groups("")
        if not float(value) or (exponent and abs(float(value)) >= _HUGE):
            return value
        digits = self._shape(whole[: most_digits or None] + fraction, seed)
        return sign + (digits if float(digits) else f"{digits[:-1]}1") + exponent

    _MAKERS: dict[str, Callable[["Lookalikes", str, str], str]] = {  # noqa: RUF012
        "first_name": lambda self, _, seed: _pick("first_names", self._draw("person", seed), seed),
        "last_name": lambda self, _, seed: _pick("last_names", self._draw("person", seed) >> 48, seed),
        "name": lambda self, _, seed: " ".join(self._person(seed)),
        "email": lambda self, _, seed: ".".join(self._person(seed)).lower(),
        "user_name": lambda self, _, seed: "_".join(self._person(seed)).lower(),
        "company": lambda self, _, seed: self._after_someone("company", seed, " ", _FIRMS),
        "city": lambda self, _, seed: self._after_someone("city", seed, "", _TOWNS),
        "url": lambda self, _, seed: f"https://example.com/{self._digest('url', seed)[:4].hex()}",
        "street": _street,
        "phone": _phone,
        "ip": _ip,
        "degrees": _degrees,
        "words": _words,
        "shape": _shape,
    }


def _pick(listed: str, drawn: int, seed: str) -> str:
    """A name from Faker's list, but never one that the real value holds."""
    names = _listed("person", listed)
    at = drawn % len(names)
    if names[at].lower() not in seed:
        return names[at]
    return next((name for name in names[at:] + names[:at] if name.lower() not in seed), names[at])
