"""Calling the UDF behind `scrub` without Spark, and reading the marked texts."""

import re
from pathlib import Path

import pandas as pd

from deidsql.project.records import TextSettings
from deidsql.udfs.scrub import scrubber

MARKED = Path(__file__).with_name("marked")
STOCK = TextSettings()


def scrub_all(texts, *, settings=STOCK, days=None, known=(), **params):
    """`known` holds (class, value) pairs, the same for each text."""
    function = scrubber({**params, "known": [class_ for class_, _ in known]}, settings, "US", None)
    constants = [days, *(value for _, value in known)]
    return function(pd.Series(texts, dtype=object), *(pd.Series([value] * len(texts)) for value in constants))


def scrub(text, **options):
    return scrub_all([text], **options)["text"][0]


def read_marked(path):
    """A text a line, with ⏎ for a line break. What is «marked» must go, and all else must stay."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("# ")]


def faults(marked):
    """The words that are wrongly left, and those that are wrongly removed."""
    text = re.sub("[«»]", "", marked)
    must_go = [index % 2 == 1 for index, part in enumerate(re.split("[«»]", marked)) for _ in part]
    masked = scrub(text, replacement="mask")
    if len(masked) != len(text):  # a number in JSON gains quotes
        masked = re.sub(r'"(\*+)"', lambda new: new[0] if text[new.start()] == '"' else new[1], masked)
    left, lost = [], []
    for word in re.finditer(r"[^\W_]+", text):
        for index in range(*word.span()):
            if must_go[index] != (masked[index] == "*"):
                (left if must_go[index] else lost).append(word.group())
                break
    return left, lost
