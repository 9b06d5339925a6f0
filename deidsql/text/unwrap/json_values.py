"""JSON as lines of `key: value`, also where it is cut short, stands in a log line or has Python's quotes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from deidsql.text.unwrap.characters import JSON_ESCAPE, plain_character
from deidsql.text.unwrap.health import is_fhir_code, meaning_of
from deidsql.text.unwrap.rewrite import BREAK, LabelledSpan, Rewrite, joined

_OBJECT = r"""\{\s*+(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+')\s*+:"""
OPENS_JSON = re.compile(rf"""{_OBJECT}|\[\s*+(?:"|{_OBJECT})|\A\s*+\[(?=[\s\[\d,.nul-]*+[\]"{{])""")
# The `json` module gives no offsets, and reads only whole documents.
_TOKEN = re.compile(
    r"""[\s,]*+(?:(?P<open>[\[{])|(?P<close>[\]}])|(?P<number>-?\d++(?:\.\d++)?+(?:[eE][+-]?\d++)?+)(?=\s*+[,\]}])"""
    r"""|(?P<constant>true|false|null|True|False|None)\b"""
    r"""|(?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')(?:(?P<key>\s*+:)|(?=\s*+(?:[,\]}]|\Z))))""",
    re.S,
)
_ESCAPE = re.compile(rf"{JSON_ESCAPE}|\\[bf']")
# Speech-to-text services list each word or phrase again under one of these keys.
_SPOKEN = re.compile(r"(?i)(?:.*_)?(?:w|words?|tokens?|text|content|transcript|display|lexical|utterances?)")
_TIGHT = re.compile(r"[-@_/]\n|\n[-@_/.,]|\.\n[a-z\d]")  # between two tokens of one word
_Path = tuple[str, ...]
_DEPTH = 4  # the keys above a value that can matter


def _tokens(text: str) -> Iterator[tuple[re.Match[str], _Path]]:
    """Each token, with the nearest keys above it."""
    position = 0
    while opening := OPENS_JSON.search(text, position):
        position, paths, path = opening.start(), [], _Path()
        while token := _TOKEN.match(text, position):
            position = token.end()
            if token["open"]:
                paths.append(path)
            elif token["close"]:
                path = paths.pop()
            elif token["key"]:
                path = (*paths[-1], token["string"][1:-1])[-_DEPTH:]
            yield token, path
            if not paths:
                break


def bare_numbers(text: str) -> list[tuple[int, int]]:
    """The numbers that need quotes if a word takes their place."""
    return [token.span("number") for token, _ in _tokens(text) if token["number"]]


def read_json(new: Rewrite) -> None:
    lists = defaultdict[tuple[_Path, bool], list[tuple[int, int]]](list)  # each path's strings, and its whole numbers
    has_names = "family" in new.source and "given" in new.source  # as in a part of a FHIR resource
    for token, path in _tokens(new.source):
        if not (token["string"] or token["number"]):
            new.drop(*token.span(), BREAK)
            continue
        start, end = token.span("number") if token["number"] else (token.start("string") + 1, token.end("string") - 1)
        value = new.source[start:end]
        new.drop(token.start(), end if not token["key"] and is_fhir_code(path, value) else start)
        if token["number"]:  # it goes whole or not at all
            new.swap(start, end, value)
        new.decode(_ESCAPE, plain_character, start, end)
        new.drop(end, token.end(), ": " if token["key"] else BREAK)
        if not token["key"]:
            path = ("name", path[-1]) if has_names and path[-1:] in (("family",), ("given",)) else path
            if path:
                new.fields.append(LabelledSpan(start, end, *meaning_of(path, value)))
            if token["string"] or value.isdigit():
                lists[path, bool(token["string"])].append((start, end))
    _read_word_lists(new, lists)


def _read_word_lists(new: Rewrite, lists: Mapping[tuple[_Path, bool], list[tuple[int, int]]]) -> None:
    """A transcript lists its words one by one. We know such a list by its key, or because a sentence repeats it."""
    values = {key: [new.source[start:end] for start, end in spans] for key, spans in lists.items()}
    said = {pair for texts in values.values() for text in texts for pair in pairwise(text.lower().split())}
    for (path, are_strings), words in values.items():
        is_named = _SPOKEN.fullmatch(path[-1]) if path else are_strings and not any(" " in word for word in words)
        if len(words) > 1 and (is_named or not said.isdisjoint(pairwise(word.strip().lower() for word in words))):
            are_spaced = any(word.startswith(" ") for word in words)
            gaps = ["" if are_spaced or _TIGHT.search(f"{a[-1:]}\n{b[:1]}") else " " for a, b in pairwise(words)]
            new.aside(*joined(lists[path, are_strings], gaps))
