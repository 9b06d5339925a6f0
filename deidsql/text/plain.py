"""Text as a reader would see it: escapes decoded, and look-alike digits, letters, spaces and dashes made plain."""

import html
import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from deidsql.text.entities import Find

_LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХУІЈЅοινρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
        "aeopcyxijsdhlqwABEKMHOPCTXYIJSoivpuABEZHIKMNOPTYX",
        strict=True,
    )
)
_PUNCTUATION = dict(zip("’‘ʼ´“”−⁄∕。․·", "''''\"\"-//...", strict=True))
_ESCAPES = (
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\[\\/\"nrt]"
    r"|&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,10});"
    r"|%(?:25)?[0-7][0-9A-Fa-f]|%[CDcd][0-9A-Fa-f]%[89ABab][0-9A-Fa-f]|%[Ee][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){2}"
    r"|[^\W\d_][\u0300-\u036f]{1,4}|[^\x00-\x7f]"
)
_IN_JSON = re.compile(_ESCAPES)
# The `\n` of C:\Users\nancy or CORP\nancy is no line break.
_IN_PROSE = re.compile(rf"(?P<path>\b[A-Za-z]:\\(?!\\)[ -~]{{0,200}}|\b[A-Z]{{2,15}}\\(?=[nrt][a-z]))|{_ESCAPES}")
_LATIN = re.compile(r"[A-Za-z]")


@dataclass(frozen=True)
class Plain:
    """`text`, with the way back: from each of `starts` on, it runs in step with its source from `origins` on."""

    text: str
    starts: list[int]
    origins: list[int]

    def in_source(self, find: Find) -> Find:
        return Find(self._origin(find.start), self._origin(find.end), find.entity) if self.starts else find

    def _origin(self, position: int) -> int:
        step = bisect_right(self.starts, position) - 1
        return position if step < 0 else self.origins[step] + position - self.starts[step]


def plain(source: str) -> Plain:
    if source.isascii() and "%" not in source and "&" not in source and "\\" not in source:
        return Plain(source, [], [])
    starts: list[int] = []
    origins: list[int] = []
    shrunk = 0

    def decode(match: re.Match[str]) -> str:
        nonlocal shrunk
        old = match.group()
        if match.lastgroup == "path":
            return old
        new = _plain_character(old)
        if new in _LOOK_ALIKES and _LATIN.search(source, max(match.start() - 2, 0), match.end() + 2):
            new = _LOOK_ALIKES[new]
        if len(new) != len(old):
            shrunk += len(old) - len(new)
            starts.append(match.end() - shrunk)
            origins.append(match.end())
        return new

    escapes = _IN_JSON if source.lstrip().startswith(("{", "[", '"')) else _IN_PROSE
    return Plain(escapes.sub(decode, source), starts, origins)


def fold(word: str) -> str:
    """Without letter case and accents, as people often type a name."""
    if word.isascii():
        return word.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


@lru_cache(maxsize=8192)
def _plain_character(written: str) -> str:
    """One character, or none for an invisible one. What is no escape after all comes back as it is."""
    character = unicodedata.normalize("NFC", _unescape(written))
    if len(character) > 1:
        return written if written.isascii() else character[0]
    category = unicodedata.category(character)
    if category == "Cf" or character in "\ufe0e\ufe0f\u20e3":
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Cs":
        return "?"
    if simple := _PUNCTUATION.get(character) or {"Zs": " ", "Zl": "\n", "Zp": "\n", "Pd": "-"}.get(category):
        return simple
    compatible = unicodedata.normalize("NFKC", character)
    return compatible if len(compatible) == 1 else character


def _unescape(written: str) -> str:
    if written[0] == "%":
        return unquote(unquote(written))
    if written[0] == "&":
        return html.unescape(html.unescape(written))
    if written.startswith("\\u"):
        return bytes.fromhex(written.replace("\\u", "")).decode("utf-16-be", "replace")
    if written[0] == "\\":
        return {"n": "\n", "r": "\r", "t": "\t"}.get(written[1], written[1])
    return written
