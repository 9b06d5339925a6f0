"""Mail as it travels: encoded words in headers, and bodies in quoted-printable or base64."""

import binascii
import re
from functools import partial

from deidsql.text.unwrap.rewrite import Rewrite

_WORD = r"=\?(?P<charset>[\w-]{1,40})(?:\*\w+)?\?(?P<kind>[QqBb])\?(?P<payload>[^?\r\n]*+)\?=(?:\s++(?==\?))?"
_BODY = r"(?i:encoding: ?base64)\r?\n(?:[^\r\n]{1,200}+\r?\n){0,8}\r?\n(?P<body>(?:[A-Za-z0-9+/=]++(?:\r?\n|$))++)"
_ENCODED = re.compile(f"{_WORD}|{_BODY}")
_SOFT = r"=\r?\n(?:>+ ?)?"
_MORE = rf"(?:{_SOFT})?=[89AB][0-9A-F]"  # a further byte of the same character
_BYTES = rf"=[CD][0-9A-F]{_MORE}|=E[0-9A-F](?:{_MORE}){{2}}|=F[0-4](?:{_MORE}){{3}}|=[0-9A-F]{{2}}"
_IN_BODY, _IN_WORD = re.compile(f"{_BYTES}|{_SOFT}"), re.compile(f"{_BYTES}|_", re.I)
# `id=42` is no escape, so a text must show that it is quoted-printable.
_SHOWS_QUOTING = re.compile(
    r"=(?:(?<!==)\r?\n|[C-E][0-9A-F]=[89AB]|3D|20(?:\r?\n|[A-Za-z]|\w+=20)|0D=0A|(?:40|2E|[EF][0-9A-F])[a-z]|2[BD]\d\d"
    r"|(?<=[a-z]=)[EF][0-9A-F]\b)|(?i:quoted-printable)"
)
_MAY_BE_A_VALUE = re.compile(r"(?<![\w=])[^\W\d]\w*+=(?!20|3D)[0-9A-F]{2}[\w-]++(?!=)")


def read_encoded_words(new: Rewrite) -> None:
    for match in _ENCODED.finditer(new.source):
        if match["body"]:
            if body := _from_base64(match["body"], "utf-8", "strict"):
                new.swap(match.start("body"), match.start("body") + len(match["body"].rstrip()), body)
            continue
        start, end = match.span("payload")
        new.drop(match.start(), start)
        if match["kind"] in "Qq":
            new.decode(_IN_WORD, partial(_from_quoted, charset=match["charset"]), start, end)
        elif word := _from_base64(match["payload"], match["charset"], "replace"):
            new.swap(start, end, word)
        new.drop(end, match.end())


def read_quoted_printable(new: Rewrite) -> None:
    if not _SHOWS_QUOTING.search(new.source):
        return
    for escape in _IN_BODY.finditer(new.source):
        if character := _from_quoted(escape[0], "utf-8"):
            new.swap(*escape.span(), character)
        else:
            new.drop(*escape.span())
    for value in _MAY_BE_A_VALUE.finditer(new.source):  # as in a log line beside the mail: pin=4012
        new.aside(value.span())


def _from_quoted(escape: str, charset: str) -> str:
    data = binascii.a2b_qp(re.sub(_SOFT, "", escape), header=True)
    try:
        return data.decode(charset)
    except (LookupError, ValueError):  # one byte of an older character set
        return data.decode("latin-1")


def _from_base64(payload: str, charset: str, errors: str) -> str | None:
    """None for what is no text, such as an attached picture."""
    try:
        return binascii.a2b_base64(f"{payload}==").decode(charset, errors)  # its padding may be missing
    except (LookupError, ValueError):
        return None
