"""Markup, escapes, wrapped lines and speech turned into plain text, with the way back to the source."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from deidsql.text.entities import Find
from deidsql.text.unwrap import characters, health, lines, markup, mime, speech, spelled
from deidsql.text.unwrap.json_values import OPENS_JSON, read_json
from deidsql.text.unwrap.rewrite import BREAK, LabelledSpan, Rewrite

__all__ = ["LabelledSpan", "Unwrapped", "plain", "unwrap"]

# A step runs only on a text that passes its quick test.
_Step = tuple[Callable[[str], object], Callable[[Rewrite], None]]
_JSON: _Step = (lambda text: ("{" in text or "[" in text) and OPENS_JSON.search(text), read_json)
_TAGS: _Step = (lambda text: "<" in text, markup.read_tags)
# Outer wrappings come first. Some come again: JSON can hold JSON, and escapes can hide either.
_STEPS: Sequence[_Step] = (
    _JSON,
    _JSON,
    (lambda text: "=?" in text or "ase64" in text or "ASE64" in text, mime.read_encoded_words),
    (lambda text: "=" in text, mime.read_quoted_printable),
    (lambda text: "{\\rtf" in text, markup.read_rtf),
    (lambda text: "|" in text, health.read_hl7),
    _TAGS,
    (characters.MAY_BE_ESCAPED.search, characters.read_characters),
    _JSON,
    _TAGS,
    (lambda text: "\n" in text, partial(lines.drop_marks, lines.COMMENTS, "")),
    (markup.MAY_BE_MARKDOWN.search, markup.read_markdown),
    (lambda text: "\n" in text or "\r" in text, lines.read_lines),
    (lambda text: "\t" in text, partial(lines.drop_marks, lines.SPLIT_OVER_CELLS, " ")),
)
# These come last. Their tests are of single words, which repeat, so the answers are remembered.
_WORD_STEPS: Sequence[_Step] = (
    (speech.may_be_a_number, speech.read_numbers),
    (spelled.may_be_spelled, spelled.read_spelling),
    (spelled.is_a_dot, spelled.read_emails),
    (lines.MAY_RUN_TOGETHER.search, lines.read_run_together),
)
_WORD = re.compile(r"[^\W_]")


class Unwrapped(NamedTuple):
    """`text` is all that finders see. Lines at its end may read parts of the source a second way."""

    source: str
    text: str
    fields: Sequence[LabelledSpan] = ()
    steps: Sequence[Rewrite] = ()

    def in_source(self, find: Find) -> list[Find]:
        """The stretches of the source that a find in `text` covers, without the markup between them."""
        finds = [find]
        for step in reversed(self.steps):
            finds = [stretch for find in finds for stretch in step.back(find)]
        # Punctuation between two tags says nothing.
        return [find for find in finds if len(finds) == 1 or _WORD.search(self.source, find.start, find.end)]

    def after(self, read: Callable[[Rewrite], None]) -> "Unwrapped":
        read(step := Rewrite(self.text))
        new = step.finish(self.fields)
        return Unwrapped(self.source, *new, (*self.steps, step)) if new else self


def unwrap(source: str) -> Unwrapped:
    view = Unwrapped(source, source)
    for applies, read in _STEPS:
        if applies(view.text):
            view = view.after(read)
    words = view.text.split() if len(source) < 1000 else {word[:200] for word in view.text.split()}  # they are cached
    for index in sorted(frozenset[int]().union(*set(map(_steps_for, words)))):
        view = view.after(_WORD_STEPS[index][1])
    if "\n" in view.text or view.text.count(": ") > 1:  # by now, numbers that were said are digits
        view = view.after(lines.read_turns)
    return view._replace(text=view.text.replace(BREAK, "\n")) if BREAK in view.text else view


def plain(value: str) -> str:
    """A single value, such as a name to look for, with its characters as `unwrap` would give them."""
    return Unwrapped(value, value).after(characters.read_characters).text


@lru_cache(maxsize=50_000)
def _steps_for(word: str) -> tuple[int, ...]:
    return tuple(index for index, (applies, _) in enumerate(_WORD_STEPS) if applies(word))
