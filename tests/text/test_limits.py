"""Long, repetitive and endless input, and no network."""

import importlib
import itertools
import pkgutil
import re
import signal
import subprocess
import sys

import pytest
import regex

import deidsql.text
from deidsql.errors import WorkerError
from deidsql.macros.scrub_patterns import SCRUB_PATTERNS
from deidsql.text import detect
from deidsql.text.entities import ENTITIES, Find
from deidsql.text.finders.patterns import numbers, shapes
from deidsql.text.languages.pack import LANGUAGES, pack
from deidsql.text.replace import Replacer
from deidsql.text.unwrap import unwrap
from tests.text.scrubbing import STOCK, scrub, scrub_all

REPEATS = (
    *("a", "A", "1", " ", ".", "-", "@", "*", "|", "\n", '"', "\\", "'", "é", "\0", "a.", "a ", "a@", "a-", "a_", "a1"),
    *("a:", "a=", "a/", "1.", "1 ", "1-", "1,", "1:", "(1", "Aa", "A.", "Aa ", "1 Aa ", "%41", "aA1!", "a at ", "one "),
    *("a dot ", "pass=", "user ", "www.", "May 1 ", "Apt 1 ", "eyJ", "-----BEGIN A-----"),
)


def _patterns(value):
    if isinstance(value, re.Pattern | regex.Pattern):
        yield value
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _patterns(item)


def test_every_identifier_of_a_long_text_goes_wherever_its_pieces_are_cut():
    fillers = ["so " * (number % 23) for number in range(400)]
    text = "".join(f"{filler}we met Ingrid Halvorsen at 12 Oak Street on 3 May 2021. " for filler in fillers)
    assert scrub(text) == "".join(f"{filler}we met <PERSON> at <ADDRESS> on <DATE_TIME>. " for filler in fillers)


def test_a_name_at_the_start_of_a_long_text_goes_at_its_end():
    filler = "The unit hums and then shuts off. " * 3000
    assert scrub(f"Mrs. Plum called. {filler}Plum left.") == f"Mrs. <PERSON> called. {filler}<PERSON> left."


def test_a_cell_of_ten_million_characters_is_scrubbed():
    filler = ("internationalization" * 10 + " ") * 50_000
    assert scrub(f"{filler}ask Ingrid Halvorsen, ih@example.com") == f"{filler}ask <PERSON>, <EMAIL_ADDRESS>"


def test_a_text_above_the_limit_is_refused():
    with pytest.raises(WorkerError, match="longer than 20,000,000 characters"):
        scrub("x" * (detect.MAX_CHARACTERS + 1))


def test_no_pattern_backtracks_without_end():
    """A watchdog and no stopwatch: a sound pattern needs a hundredth of this, and a nested repeat needs years."""
    modules = [
        importlib.import_module(found.name) for found in pkgutil.walk_packages(deidsql.text.__path__, "deidsql.text.")
    ]
    patterns = {pattern for module in modules for pattern in _patterns(list(vars(module).values()))}
    for own in map(pack, LANGUAGES):
        if own.code in ("en", "es"):  # every language fills the same shapes
            patterns.update(map(own.shape, own.patterns.keys() - ENTITIES))
        for needed, finds in shapes._finds_by_need(own):
            sources = [find[key] for find in finds for key in ("pattern", "not_after") if key in find]
            patterns.update([needed, *map(own.compiled, [numbers._CANDIDATE, *sources])])
    patterns.update(regex.compile(pattern) for _, pattern in SCRUB_PATTERNS)
    assert len(patterns) > 100
    previous = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"{pattern.pattern} on {repeat!r}"))
    try:
        for pattern, repeat in itertools.product(patterns, REPEATS):
            signal.setitimer(signal.ITIMER_VIRTUAL, 2)
            pattern.findall(repeat * 120 + "!")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def test_an_identifier_goes_after_any_repetition():
    scrubbed = scrub_all([f"{repeat * (1200 // len(repeat))} \n\n(ana@example.com)" for repeat in REPEATS])["text"]
    assert not any("example" in text for text in scrubbed)


def test_an_identifier_in_many_parts_is_not_read_whole_for_each():
    view, read = unwrap("<b>abc</b>" * 1000), []
    replacer = Replacer(["SECRET"], (), "fake", lambda _: False)
    new, _ = replacer.replace(view, [Find(0, 3000, "SECRET")], None, {"fake": lambda part: read.append(part.value)})
    assert new == "<b><SECRET></b>" * 1000
    assert sum(map(len, read)) == 3000


def test_the_pipeline_forgets_its_words_once_it_holds_too_many(monkeypatch):
    text = "Sent from Quobton to Ingrid Halvorsen."
    first = scrub(text)
    scrub("Sent from Zxywville.")
    detector = detect.detector(STOCK, "US")
    assert "Zxywville" in detector._reader("en").nlp.vocab.strings
    monkeypatch.setattr(detect, "_MOST_WORDS", 0)
    assert scrub(text) == first
    assert "Zxywville" not in detector._reader("en").nlp.vocab.strings


def test_scrubbing_opens_no_socket():
    script = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(3))
from tests.text.scrubbing import scrub
print(scrub("ana@example.co.uk, www.example.org"))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "<EMAIL_ADDRESS>, <URL>\n"
