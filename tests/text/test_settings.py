"""project.yml's `text:`: the pipeline, its language and the user's recognizers."""

import asyncio

import pytest
import spacy
from presidio_analyzer import PatternRecognizer

from deidsql import pipelines
from deidsql.errors import StartError, WorkerError
from deidsql.project.records import Recognizer, TextSettings
from deidsql.text import pipeline
from deidsql.text.detect import Detector
from deidsql.text.finders import recognizers
from tests.text.scrubbing import STOCK, scrub

OWN = (
    Recognizer("LOCKER", patterns=(r"\bL\d\d\b",), context=("locker", "storage box")),
    Recognizer("PROJECT", words=("Blue", "Blue Heron", "C++ (beta)")),
    Recognizer("PARCEL", patterns=(r"\bPX \d{7}\b", r"7788")),
    Recognizer("SLOW", patterns=(r"^zz(a|aa)+$",)),
)
WITH_OWN = TextSettings(recognizers=OWN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Locker L12 is stuck", "Locker <LOCKER> is stuck"),
        ("l12 is one of the lockers", "<LOCKER> is one of the lockers"),
        ("the storage box L１２", "the storage box <LOCKER>"),
        ("the washer shows L12", "the washer shows L12"),
        ("the blocker shows L12", "the blocker shows L12"),
        ("on blue heron and C++ (beta), not bluegrass", "on <PROJECT> and <PROJECT>, not bluegrass"),
        ("lost PX 1234567 for Ana Ruiz", "lost <PARCEL> for <PERSON>"),
        ("account 12-7788-34 is closed", "account <ACCOUNT_NUMBER> is closed"),
    ],
)
def test_the_users_patterns_context_and_words_are_found(text, expected):
    assert scrub(text, settings=WITH_OWN) == expected


def test_the_users_type_can_be_kept():
    assert scrub("lost PX 1234567", settings=WITH_OWN, keep=["PARCEL"]) == "lost PX 1234567"


def test_the_users_recognizer_is_a_presidio_recognizer():
    recognizer = recognizers.DescribedRecognizer(OWN[0])
    [result] = recognizer.analyze("locker L12", ["LOCKER"])
    assert isinstance(recognizer, PatternRecognizer)
    assert (result.entity_type, result.start, result.end) == ("LOCKER", 7, 10)


def test_a_pattern_that_times_out_fails_the_row_without_showing_it(monkeypatch):
    monkeypatch.setattr(recognizers, "_SECONDS", 0.05)
    with pytest.raises(WorkerError, match="`SLOW` took too long") as raised:
        scrub("zz" + "a" * 80 + "!", settings=WITH_OWN)
    assert "zza" not in str(raised.value)


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    """The folder of a pipeline that has no vectors, and German pipelines' labels."""
    nlp = spacy.blank("de")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns(
        [
            {"label": "PER", "pattern": "Zaunkönig"},
            {"label": "LOC", "pattern": "Essen"},
            {"label": "ORG", "pattern": "Bahn"},
        ]
    )
    folder = tmp_path_factory.mktemp("german")
    nlp.to_disk(folder)
    return str(folder)


def test_any_pipeline_is_taken_at_its_word_in_its_own_language(german):
    text = "Zaunkönig fuhr am 3. März 2021 mit der Bahn nach Essen, Rechnung an z@example.de"
    [finds] = Detector(TextSettings(german, "de"), "DE").find([text])
    assert [(text[start:end], entity) for start, end, entity in finds] == [
        ("Zaunkönig", "PERSON"),
        ("3. März 2021", "DATE_TIME"),
        ("Essen", "LOCATION"),
        ("z@example.de", "EMAIL_ADDRESS"),
    ]


def test_a_pipeline_of_another_language_is_refused(german):
    with pytest.raises(StartError, match="is for `de`"):
        pipeline.load(german, "en")


def test_a_pipeline_that_finds_no_entities_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(StartError, match="finds no entities"):
        pipeline.load(str(tmp_path), "en")


def test_a_worker_that_lacks_the_pipeline_says_how_to_install_it():
    with pytest.raises(StartError, match="install the package `xx_absent`"):
        pipeline.load("xx_absent", "en")


def test_a_folder_that_is_no_pipeline_is_refused(tmp_path):
    with pytest.raises(StartError, match="not a spaCy pipeline"):
        pipelines.locate(str(tmp_path), print)


def test_the_lean_pipeline_finds_what_the_whole_one_does():
    texts = ["Ingrid Halvorsen flew from Tromsø to meet Acme on Monday.", "We can't reach Dr. Osei in St. Louis."]
    both = spacy.load(pipelines.locate(STOCK.model, print)), pipeline.load(STOCK.model, "en")
    whole, lean = ([[(span.text, span.label_) for span in nlp(text).ents] for text in texts] for nlp in both)
    assert lean == whole
    assert all(whole)


def test_a_pipeline_is_downloaded_from_a_notebook_cell(tmp_path, monkeypatch):
    async def cell():  # a notebook runs each cell inside an event loop
        return pipelines.locate("xx_ent_wiki_sm", print)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert asyncio.run(cell()).startswith(str(tmp_path))
    assert pipelines.is_present("xx_ent_wiki_sm")
