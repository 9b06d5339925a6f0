"""Escapes decoded, and look-alike digits, letters, spaces and dashes made plain."""

import html
import json
import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from deidsql.text.unwrap.rewrite import Rewrite

_LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХУІЈЅοινρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
        "aeopcyxijsdhlqwABEKMHOPCTXYIJSoivpuABEZHIKMNOPTYX",
        strict=True,
    )
)
_PUNCTUATION = dict(zip("’‘ʼ´“”−⁄∕。․·", "''''\"\"-//...", strict=True))
JSON_ESCAPE = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\[\\/\"nrt]"
_ACCENTS = dict(zip("`'^~\"", "\u0300\u0301\u0302\u0303\u0308", strict=True))  # as LaTeX writes them
_BYTE = r"(?:%|\\x)"
_MORE = rf"{_BYTE}[89ABab][0-9A-Fa-f]"  # a further byte of the same character
_WRITTEN = re.compile(
    # The `\n` of C:\Users\nancy, \\server\nancy, CORP\nancy or LaTeX's \nabla is no line break.
    r"(?P<path>\b[A-Za-z]:\\(?!\\)[ -~]{0,200}|\b[A-Z]{2,15}\\(?=[nrt][a-z])"
    r"|(?<!\S)(?:\\\\[\w.-]{2,60}|\.|%[A-Z]{2,20}%)\\(?!\\)[\w\\.$-]{0,200}"
    r"|\\(?:nabla|neq|rho|right|ref|theta|times|text(?:bf|it)?)\b)"
    r"""|\\[`'^~"]\{[A-Za-z]\}|\{\\[`'^~"][A-Za-z]\}"""
    rf"|{JSON_ESCAPE}|&(?:amp;)?(?:#[0-9]{{1,7}}|#[xX][0-9a-fA-F]{{1,6}}|[A-Za-z]{{2,10}});"
    rf"|(?:%25|{_BYTE})[0-7][0-9A-Fa-f]|{_BYTE}[CDcd][0-9A-Fa-f]{_MORE}|{_BYTE}[Ee][0-9A-Fa-f]{_MORE}{_MORE}"
    r"|[^\W\d_][\u0300-\u036f]{1,4}|[^\x00-\x7f]"
)
# Most text in our languages has nothing else to decode than these letters, which are plain already.
MAY_BE_ESCAPED = re.compile(r"[^\x00-$'-\[\]-\x7f¡¿«»À-ÿ]")
_LATIN = re.compile(r"[A-Za-z]")


def read_characters(new: Rewrite) -> None:
    for match in _WRITTEN.finditer(new.source):
        start, end = match.span()
        character = match[0] if match["path"] else plain_character(match[0])
        if character in _LOOK_ALIKES and _LATIN.search(new.source, max(start - 2, 0), end + 2):
            character = _LOOK_ALIKES[character]
        if character != match[0]:
            new.swap(start, end, character)


@lru_cache(maxsize=8192)
def plain_character(written: str) -> str:
    """One character, or none for an invisible one. What is no escape after all comes back as it is."""
    character = unicodedata.normalize("NFC", _unescape(written))
    if len(character) != 1:
        return written if written.isascii() else character[0]
    category = unicodedata.category(character)
    if category == "Cf" or character in "\ufe0e\ufe0f\u20e3":
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    if simple := _PUNCTUATION.get(character) or {"Zs": " ", "Zl": "\n", "Zp": "\n", "Pd": "-", "Cs": "?"}.get(category):
        return simple
    compatible = unicodedata.normalize("NFKC", character)
    return compatible if len(compatible) == 1 else character


def _unescape(written: str) -> str:
    if written.startswith(("%", "\\x")):
        return unquote(unquote(written.replace("\\x", "%")))
    if written[-1] == "}":
        return written[-2] + _ACCENTS[written.lstrip("{")[1]]
    if written[0] == "&":
        return html.unescape(html.unescape(written))
    if written[0] == "\\":
        return {"b": " ", "f": " ", "'": "'"}.get(written[1]) or str(json.loads(f'"{written}"'))
    return written
