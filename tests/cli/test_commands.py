"""What the commands do before they need Spark."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from deidsql.cli.main import cli
from tests.shop import FROM_PEOPLE, KEYED, Shop


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.model("staged", f"<< config(materialized='ephemeral') >> select * {FROM_PEOPLE}")
    shop.model("people", f"<< config(tags=['daily']) >> {KEYED} from << ref('staged') >>")
    shop.write({"models/marts/total.sql": "select count(*) as n from << ref('people') >>"})
    return shop


@pytest.mark.parametrize(
    ("words", "models"),
    [
        ("", "staged people total"),
        ("-s people+", "people total"),
        ("-s +people", "staged people"),
        ("-s total staged", "staged total"),
        ("-s tag:daily", "people"),
        ("-s path:models/marts", "total"),
        ("--exclude people total", "staged"),
    ],
)
def test_dbts_selectors(shop, words, models):
    assert shop("ls", *words.split()).split() == models.split()


def test_ls_gives_json(shop):
    [model] = json.loads(shop("ls", "-s", "people", "--json"))
    assert model["columns"][1] == {"name": "person", "class": "email", "macro": "pseudonymize"}


def test_a_leak_exits_1_with_its_path_and_the_fix(shop):
    shop.model("people", "select id,\n  email as contact from << ref('staged') >>")
    output = shop("run", status=1)
    assert "models/people.sql:2: column `contact` would store a raw email" in output
    assert "landing.people.email → staged.email → contact" in output and "pseudonymize" in output
    assert not (shop.root / "warehouse").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run -s peple", "did you mean `people`"),
        ("run --target prd", "there is no target `prd`"),
        ("run --follow", "needs a streaming model"),
        ("run --full-refresh --keep-old-rows", "keeps no old rows"),
        ("show", "takes one model"),
        ("show -s staged", "may hold raw values"),
        ("show -s people --reveal", "--reason"),
        ("show -s people --reveal --reason why", "--to-pipe"),
        ("export -s staged", "is not published"),
        ("export -o all.csv", "do not fit in one file"),
        ("decrypt -s people", "give VALUES"),
    ],
)
def test_what_cannot_start_exits_2(shop, words, message):
    assert message in shop(*words.split(), status=2)


def test_missing_java_is_one_line(shop):
    env = shop.env | {"PATH": ""}
    done = subprocess.run(
        [sys.executable, "-m", "deidsql", "run"], cwd=shop.root, env=env, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1 and "install Java 17" in done.stderr


@pytest.mark.parametrize(
    ("words", "unloaded"),
    [("--help", "sqlglot jinja2 rich"), ("compile", "pyspark pandas pyarrow spacy phonenumbers")],
)
def test_heavy_libraries_load_only_when_needed(shop, words, unloaded):
    command = [sys.executable, "-X", "importtime", "-m", "deidsql", words]
    imports = subprocess.run(command, cwd=shop.root, capture_output=True, text=True, check=True).stderr
    assert {line.rpartition("|")[2].strip() for line in imports.splitlines()}.isdisjoint(unloaded.split())


def test_init_never_overwrites(shop):
    result = CliRunner().invoke(cli, ["init", str(shop.root)])
    assert result.exit_code == 2 and "is there already" in result.output
    assert not (shop.root / "udfs").exists()


def test_keys_are_made_named_and_shared_by_purpose(shop):
    key = CliRunner().invoke(cli, ["keys", "new"]).output.strip()
    shop.env["DEIDSQL_KEY"] = key
    assert len(shop("keys", "id").strip()) == 16
    assert len({key, shop("keys", "export", "pseudonymize").strip(), shop("keys", "export", "encrypt").strip()}) == 3


def test_the_manual_names_every_command_and_option():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    commands = [*cli.commands.values(), *cli.commands["keys"].commands.values()]
    options = [one for command in commands for one in (*getattr(command, "shared", ()), *command.params)]
    words = {command.name for command in commands} | {max(one.opts, key=len) for one in options}
    assert [word for word in sorted(words) if word not in manual.lower()] == []
