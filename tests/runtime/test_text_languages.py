"""project.yml's languages and the recognizers of udfs/, from the project's files to the table."""

import json
import shutil

import pytest

from deidsql import pipelines
from deidsql.project.load import load_project
from deidsql.text import pipeline
from tests.shop import Shop

SOURCES = """
    sources:
      - name: desk
        tables:
          - name: tickets
            path: data/tickets.jsonl
            columns: [{name: id, class: public, data_type: int}, {name: note, class: text}]
"""
LOCKERS = """
    from presidio_analyzer import PatternRecognizer

    class Lockers(PatternRecognizer):
        def __init__(self):
            super().__init__("LOCKER", deny_list=["blau"])
"""


def test_each_row_is_read_in_its_language_and_by_the_projects_recognizer(shop):
    notes = ("Ana Ruiz has the locker blau.", "Das Fach blau gehört Herrn Koch, geb. 5.7.54, und ist nicht zu öffnen.")
    rows = "\n".join(json.dumps({"id": number, "note": note}) for number, note in enumerate(notes))
    shop.write({"models/sources.yml": SOURCES, "data/tickets.jsonl": rows, "udfs/lockers.py": LOCKERS})
    shop.model(
        "notes", "select id, << scrub('note', replacement={'LOCKER': 'X'}) >> from << source('desk', 'tickets') >>"
    )
    shop("run")
    assert shop.rows("notes", "id", "note") == [
        (0, "<PERSON> has the locker X."),
        (1, "Das Fach X gehört Herrn <PERSON>, geb. <DATE_TIME>, und ist nicht zu öffnen."),
    ]


@pytest.mark.parametrize(
    ("text", "models"),
    [
        ("{languages: [de, en]}", [("en", "en_core_web_lg"), ("de", "de_core_news_md")]),
        ("{languages: [fr, nl]}", [("fr", "fr_core_news_md"), ("nl", "nl_core_news_md")]),
        ("{model: it_core_news_md, language: it, languages: [it]}", [("it", "it_core_news_md")]),
        (
            "{model: pl_core_news_md, language: pl, languages: [en]}",
            [("pl", "pl_core_news_md"), ("en", "en_core_web_lg")],
        ),
    ],
)
def test_the_settings_choose_the_pipelines(tmp_path, text, models):
    Shop(tmp_path).write({"project.yml": f"name: shop\ntext: {text}"})
    assert list(pipeline.models(load_project(tmp_path).settings.text).items()) == models


@pytest.mark.parametrize("text", ["{languages: [en, pl]}", "{language: pl}"])
def test_a_language_with_no_pack_and_no_pipeline_is_refused(tmp_path, text):
    shop = Shop(tmp_path)
    shop.write({"project.yml": f"name: shop\ntext: {text}"})
    assert "project.yml:2: there is no language pack `pl`" in shop("compile", status=2)


def test_pipelines_fills_a_folder_for_an_offline_machine(tmp_path, monkeypatch):
    monkeypatch.setenv(pipelines.FOLDER_VARIABLE, "")  # the command sets it, and this puts it back
    shop, folder = Shop(tmp_path / "shop"), tmp_path / "pipelines"
    shop.write({"project.yml": "name: shop\ntext: {languages: [it]}"})
    assert f"it  {folder / 'xx_ent_wiki_sm-3.8'}  (MIT)" in shop("pipelines", "--to", folder)
    assert pipeline.load("xx_ent_wiki_sm", "it").path.parent == folder


def test_pipelines_copies_one_that_is_installed_as_a_package(tmp_path, monkeypatch):
    package = tmp_path / "site" / "xx_own"
    shutil.copytree(pipelines.locate("xx_ent_wiki_sm", print), package / "xx_own-1.0")
    shutil.copy(package / "xx_own-1.0" / "meta.json", package)
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setenv(pipelines.FOLDER_VARIABLE, "")
    shop = Shop(tmp_path / "shop")
    shop.write({"project.yml": "name: shop\ntext: {model: xx_own, language: it, languages: [it]}"})
    shop("pipelines", "--to", tmp_path / "out")
    assert (tmp_path / "out" / "xx_own-3.8" / "config.cfg").is_file()
