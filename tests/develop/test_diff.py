"""`deidsql diff`, on edits of the starter project."""

import json
import re
import subprocess
from dataclasses import fields

import pytest
from click.testing import CliRunner

from deidsql.cli.main import cli
from deidsql.compiler.compile import compile_folder
from deidsql.compiler.manifest import manifest
from deidsql.develop.diff import settings, tests
from deidsql.develop.diff.compare import compare
from deidsql.develop.diff.formats import as_json
from deidsql.project.records import ModelConfig
from deidsql.project.scaffold import write_starter
from tests.projects import write_project

CUSTOMERS, ORDERS, TICKETS = (f"models/{name}.sql" for name in ("customers", "orders", "tickets"))
STAGED, SOURCES, SCHEMA, PROJECT = (
    "models/staging/stg_customers.sql",
    "models/sources.yml",
    "models/schema.yml",
    "project.yml",
)
UDF, VISITS, CLINIC = "udfs/browser_family.py", "models/visits.sql", "models/clinic.yml"
MORE = {
    CLINIC: """
        sources:
          - name: clinic
            tables:
              - name: visits
                path: data/visits.csv
                subject: patient
                columns:
                  - {name: patient, class: id, entity: patient}
                  - {name: doctor, class: id, entity: doctor}
                  - {name: age, class: age, data_type: int}
                  - {name: job, class: quasi}
                  - {name: weight, class: sensitive, data_type: int}
                  - {name: seen, class: date, data_type: date}
                  - {name: consent, class: public, data_type: boolean}
    """,
    VISITS: """
        select
            << pseudonymize('patient') >> as patient,
            << pseudonymize('doctor') >> as doctor,
            floor(age / 10) as decade,
            weight,
            << shift_date('seen', max_days=var('days', 100)) >> as seen
        from << source('clinic', 'visits') >>
        where consent
    """,
    "models/log.sql": """
        << config(materialized='incremental', unique_key='order_id', watermark='ordered_at') >>
        select order_id, << pseudonymize('customer_email') >> as buyer from << source('landing', 'orders') >>
    """,
}
RECOGNIZER = "as_of:", "text: {recognizers: [{entity: BADGE, patterns: ['B-[0-9]+', 'C-[0-9]+']}]}\nas_of:"


class Repository:
    def __init__(self, root, folder=""):
        self.top, self.root = root, root / folder
        write_starter(self.root)
        write_project(self.root, MORE)
        self.edit(PROJECT, *RECOGNIZER)
        self.git("init", "-b", "main")
        self.commit()

    def git(self, *words):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words]
        return subprocess.run(command, cwd=self.top, check=True, capture_output=True, text=True).stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", "a step")

    def edit(self, path, old, new):
        """With no `old`, a new file; with no `new`, none."""
        file = self.root / path
        if old is None or new is None:
            return file.unlink() if new is None else file.write_text(new)
        assert old in file.read_text()
        return file.write_text(file.read_text().replace(old, new))

    def __call__(self, *words, command="diff"):
        return CliRunner().invoke(cli, [command, *map(str, words), "--project-dir", str(self.root)])

    def found(self, *words):
        result = self("--format", "json", *words)
        assert result.output.startswith("{"), result.output
        found = json.loads(result.output)
        assert result.exit_code == (not found["ok"])
        return found

    def compared(self):
        """With the first commit, for one compile in place of four."""
        now = json.loads(json.dumps(manifest(compile_folder(self.root)), default=str))
        return json.loads(as_json(compare(self.first, now, self.root)))

    def said(self, *words):
        return [f"{one['verdict']}: {one['sentence']}" for one in self.found(*words)["changes"]]


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("repository"))
    assert repository(command="compile").exit_code == 0
    repository.first = json.loads((repository.root / "target/manifest.json").read_text())
    return repository


@pytest.fixture
def repository(committed):
    yield committed
    committed.git("checkout", ".")
    committed.git("clean", "-fd")


def config(path, settings):
    return path, "select\n", f"<< config({settings}) >>\nselect\n"


def column(path, sql):
    return path, "select\n", f"select\n    {sql},\n"


WAIVER = "      - name: priority\n", "      - name: priority\n        waive: {test: no_raw_values, reason: checked}\n"
EDITS = {
    "a narrower band": (
        (CUSTOMERS, "'birth_date')", "'birth_date', width=1)"),
        "weaker: `customers.age_band` shows more",
    ),
    "bands with other edges": ((CUSTOMERS, "'birth_date')", "'birth_date', width=15)"), "weaker: `customers.age_band`"),
    "a wider band": (
        (CUSTOMERS, "'birth_date')", "'birth_date', width=30)"),
        "stronger: `customers.age_band` shows less",
    ),
    "a shorter mask": ((ORDERS, "suffix=4", "prefix=6, suffix=6"), "weaker: `orders.card` shows more"),
    "the other end": ((ORDERS, "suffix=4", "prefix=2"), "weaker: `orders.card`"),
    "a code for a mask": (
        (ORDERS, "mask('card_number', suffix=4)", "pseudonymize('card_number')"),
        "stronger: `orders.card`",
    ),
    "a code that turns back": ((VISITS, "pseudonymize('doctor')", "tokenize('doctor')"), "weaker: `visits.doctor`"),
    "a waiver in SQL": (
        (ORDERS, "mask('card_number', suffix=4)", "reveal('card_number', reason='asked for')"),
        "weaker: `orders.card` shows more of `landing.orders.card_number`: shown as it is, where it was masked but for"
        " the last 4; it has a new waiver, `reveal`, for `landing.orders.card_number`: `asked for`",
    ),
    "a waiver in YAML": (
        (SCHEMA, *WAIVER),
        "weaker: `tickets`: `priority` has a new waiver of `no_raw_values`: `checked`",
    ),
    "names kept in text": ((TICKETS, "'notes')", "'notes', keep=['PERSON'])"), "weaker: `tickets.notes`"),
    "a var": ((PROJECT, "as_of:", "vars: {days: 2}\nas_of:"), "weaker: `visits.seen` shows more"),
    "a var of one target": ((PROJECT, "  prod:\n", "  prod:\n    vars: {days: 2}\n"), "weaker: `visits.seen`"),
    "k": ((PROJECT, "k_anonymity: 5", "k_anonymity: 1"), "weaker: `k_anonymity` is `1`, where it was `5`"),
    "k of one target": ((PROJECT, "  prod:\n", "  prod:\n    k_anonymity: 2\n"), "weaker: `k_anonymity` is `2`"),
    "k of one model": (config(VISITS, "k_anonymity=9"), "stronger: `k_anonymity` is `9`"),
    "rows for people": (config(VISITS, "k_counts='rows'"), "weaker: `k_counts` is `rows`"),
    "a class made public": (
        (SOURCES, "phone, class: phone", "phone, class: public"),
        "weaker: `landing.customers.phone`",
    ),
    "a class out of k": ((CLINIC, "class: age", "class: sensitive"), "weaker: `clinic.visits.age`: `class`"),
    "a stricter class": ((CLINIC, "job, class: quasi", "job, class: name"), "stronger: `clinic.visits.job`"),
    "one entity for two": ((CLINIC, "entity: doctor", "entity: patient"), "weaker: `clinic.visits.doctor`: `entity`"),
    "no entity": ((CLINIC, ", entity: doctor", ""), "weaker: `clinic.visits.doctor`: `entity` is not set"),
    "a scope": (config(VISITS, "scope='partner'"), "stronger: `scope` is `partner`"),
    "no subject": (
        (SOURCES, "jsonl\n        subject: customer_email\n", "jsonl\n"),
        "weaker: `landing.orders`: `subject` is not set",
    ),
    "another key": ((PROJECT, "as_of:", "key: env:OTHER\nas_of:"), "cannot be compared: `key` names another key"),
    "a removed test": (
        (SCHEMA, "not_null, unique", "not_null"),
        "weaker: `customers`: the test `unique` on `customer_key` is gone",
    ),
    "a test that warns": (
        (SCHEMA, "not_null, unique", "not_null, {unique: {config: {severity: warn}}}"),
        "weaker: `customers`: the test `unique` on `customer_key` now only warns",
    ),
    "a test that accepts more": ((SCHEMA, "urgent]", "urgent, vip]"), "weaker: `tickets`: the test `accepted_values`"),
    "a removed SQL test": (
        ("tests/safety/cards_show_four_digits_at_most.sql", "", None),
        "weaker: the test `cards_show",
    ),
    "an idle SQL test": (
        ("tests/safety/cards_show_four_digits_at_most.sql", "where", "where false and"),
        "cannot be compared: the test `cards_show_four_digits_at_most` has other SQL",
    ),
    "a dropped recognizer": ((PROJECT, *reversed(RECOGNIZER)), "weaker: the recognizer `BADGE` is gone"),
    "a dropped pattern": ((PROJECT, ", 'C-[0-9]+'", ""), "weaker: the recognizer `BADGE` may find less"),
    "fewer languages": ((PROJECT, "text: {", "text: {languages: [en], "), "cannot be compared: `languages`"),
    "a UDF's code": (
        (UDF, "return family.where(user_agent.notna())", "return user_agent"),
        "cannot be compared: `tickets.browser`",
    ),
    "no more rounding": (
        (VISITS, "floor(age / 10)", "age"),
        "weaker: `visits.decade` shows more of `clinic.visits.age`",
    ),
    "other rounding": ((VISITS, "age / 10", "age / 5"), "cannot be compared: `visits.decade` is computed"),
    "new rounding": ((VISITS, "    weight,", "    round(weight, -1) as weight,"), "changed: `visits.weight`"),
    "another source column": (
        (VISITS, "floor(age / 10)", "job"),
        "weaker: `visits.decade` now also shows `clinic.visits.job`",
    ),
    "a new column": (column(VISITS, "consent"), "new: `visits.consent` is new"),
    "a new quasi-identifier": (column(VISITS, "job"), "weaker: `visits.job` is a new quasi-identifier"),
    "a finer twin": (
        column(ORDERS, "<< generalize_date('ordered_at', 'week') >> as week"),
        "weaker: `orders.week` is new, and",
    ),
    "a rename that hides it": (
        (ORDERS, "suffix=4) >> as card", "suffix=6) >> as card, 1 as one"),
        "weaker: `orders.card`",
    ),
    "a dropped column": ((VISITS, "    weight,\n", ""), "stronger: `visits.weight` is gone"),
    "a dropped filter": (
        (VISITS, "where consent", ""),
        "weaker: `visits` has lost a filter",
    ),
    "a wider filter": ((VISITS, "where consent", "where consent or age > 60"), "cannot be compared: `visits` chooses"),
    "one more filter": ((VISITS, "where consent", "where consent and age > 17"), "changed: `visits` has a new filter"),
    "another day for ages": ((PROJECT, "as_of: 20", "as_of: 21"), "cannot be compared: `as_of` is another day"),
    "a table kept private": (config(VISITS, "publish=false"), "stronger: `visits` is no longer published"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_gets_its_verdict(repository, name):
    edit, wanted = EDITS[name]
    repository.edit(*edit)
    found = repository.found() if "target" in name else repository.compared()
    said = [f"{one['verdict']}: {one['sentence']}" for one in found["changes"]]
    assert any(one.startswith(wanted) for one in said), said
    assert found["ok"] == (not wanted.startswith(("weaker", "cannot"))), said


REWRITTEN = """
    -- The same, said otherwise.
    WITH agreed AS (SELECT * FROM << source('clinic', 'visits') >> v WHERE (v.consent)),
    rounded AS (SELECT a.*, FLOOR( a.age/10 ) AS tens FROM agreed a)
    SELECT tens AS age_group, weight, << pseudonymize(c='doctor', length=32) >> AS staff,
        << shift_date('seen', max_days=100) >> AS day, << pseudonymize('patient') >> AS person
    FROM rounded ORDER BY 1
"""
HARMLESS = {
    "nothing": [],
    "a rewrite": [(VISITS, None, REWRITTEN)],
    "a rewrite under another name": [(VISITS, "", None), ("models/stays.sql", None, REWRITTEN)],
    "an ephemeral model": [
        (
            "models/agreed.sql",
            None,
            "<< config(materialized='ephemeral') >> select * from << source('clinic', 'visits') >> where consent",
        ),
        (VISITS, "<< source('clinic', 'visits') >>\nwhere consent", "<< ref('agreed') >>"),
    ],
    "a tested column's name": [
        (TICKETS, "    priority,", "    priority as urgency,"),
        (SCHEMA, "name: priority", "name: urgency"),
    ],
    "a source's name": [(CLINIC, "name: clinic", "name: ward"), (VISITS, "'clinic'", "'ward'")],
    "a UDF's names and comments": [
        (UDF, "browser_family", "browser_of"),
        (UDF, "family", "kind"),
        (UDF, "A whole user agent", "The agent"),
        (UDF, "fixed words", "words"),
        (TICKETS, "browser_family", "browser_of"),
    ],
    "tags and descriptions": [config(VISITS, "tags=['daily']"), (SCHEMA, "One row a customer.", "Customers.")],
    "public arithmetic": [(ORDERS, "    amount,", "    amount * 100 as amount,")],
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_rename_or_a_reformat_shows_nothing(repository, name):
    for edit in HARMLESS[name]:
        repository.edit(*edit)
    assert repository.compared() == {"ok": True, "changes": [], "new_pseudonyms": [], "rebuilds": []}


def test_an_edit_of_a_macro_shows_where_it_lands(repository):
    repository.edit("macros/month_of.sql", "'month'", "'week'")
    found = {one["columns"][0]: one for one in repository.found()["changes"]}
    assert set(found) == {"customers.cohort", "orders.month", "tickets.month"}
    month = found["orders.month"]
    assert (month["verdict"], month["file"], month["line"]) == ("weaker", ORDERS, 4)
    assert month["downstream"] == ["customer_activity"]


def test_an_edit_of_an_ephemeral_model_shows_at_the_tables_that_read_it(repository):
    repository.edit(VISITS, None, "<< config(materialized='ephemeral') >>\n" + MORE[VISITS])
    repository.edit("models/a.sql", None, "select patient,\n  decade from << ref('visits') >>")
    repository.edit("models/b.sql", None, "select decade as tens from << ref('a') >>")
    repository(command="compile")
    repository.edit(VISITS, "floor(age / 10)", "age")
    [change] = repository.found("--state", repository.root / "target")["changes"]
    assert (change["file"], change["line"], change["columns"]) == ("models/a.sql", 2, ["a.decade", "b.tens"])


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        ((PROJECT, "k_anonymity: 5", "k_anonymity: 1"), "project.yml"),
        (config(VISITS, "k_anonymity=1"), VISITS),
        ((SCHEMA, "    description: One row an order.\n", "    config:\n      k_anonymity: 1\n"), SCHEMA),
    ],
)
def test_a_setting_is_told_once_at_its_line(repository, edit, place):
    repository.edit(*edit)
    [change] = repository.compared()["changes"]
    assert change["file"] == place
    assert "k_anonymity" in (repository.root / place).read_text().splitlines()[change["line"] - 1]


def test_what_stronger_undoes_is_weaker(repository):
    edits = [config(VISITS, "scope='partner', l_diversity=2"), config(CUSTOMERS, "publish=false")]
    for edit in edits:
        repository.edit(*edit)
    repository(command="compile")
    repository.git("checkout", ".")
    said = "\n".join(repository.said("--state", repository.root / "target/manifest.json"))
    for sentence in (
        "`scope` is not set, where it was `partner`",
        "`l_diversity` is not set",
        "`customers` is now published",
    ):
        assert f"weaker: {sentence}" in said


def test_it_names_the_pseudonyms_that_change_and_the_increments_to_rebuild(repository):
    repository.edit(CLINIC, "entity: doctor", "entity: staff")
    repository.edit("models/log.sql", "'customer_email')", "'customer_email', length=40)")
    found = repository.found()
    assert (sorted(found["new_pseudonyms"]), found["rebuilds"]) == (["log.buyer", "visits.doctor"], ["log"])
    assert found["ok"]
    assert "deidsql run --full-refresh -s log" in repository().output


def test_users_text_stays_text(repository):
    reason = "` <img src=x> [a](b) @all\\n# **ok** \\x1b[2J"
    repository.edit(SCHEMA, WAIVER[0], WAIVER[1].replace("checked", f'"{reason}"'))
    markdown = repository("--format", "markdown").output
    assert not re.search(r"[<\[@\x1b]|\bok\b", re.sub(r"`[^`\n]*`", "", markdown))
    assert "\x1b" not in repository().output
    assert "<img src=x>" in repository.said()[0]


def test_by_default_it_compares_with_where_the_branch_left_main_and_changes_no_file(tmp_path):
    repository = Repository(tmp_path, "deep/project")
    write_project(repository.root, {"data/ward/1.csv": "patient\n", ".gitignore": "data/ward\n"})
    repository.edit(CLINIC, "data/visits.csv", "data/ward")  # its format is told by a file that git does not have
    repository.commit()
    repository.git("branch", "mine")
    repository.edit(PROJECT, "k_anonymity: 5", "k_anonymity: 9")
    repository.commit()
    repository.git("checkout", "mine")
    repository.edit(ORDERS, "suffix=4", "suffix=6")
    repository.commit()

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    assert [said[:21] for said in repository.said()] == ["weaker: `orders.card`"]
    assert len(repository.said("main")) == 2
    assert repository.said("HEAD") == []
    assert files() == before


def test_a_source_with_another_path_cannot_be_compared(tmp_path):
    repository = Repository(tmp_path, "project")
    repository.edit(CLINIC, "data/visits.csv", "../visits.csv")
    repository.commit()
    repository.edit(CLINIC, "../visits.csv", "./../visits.csv")
    assert repository.said() == []
    repository.edit(CLINIC, "visits.csv", "all_visits.csv")
    [change] = repository.found()["changes"]
    assert (change["verdict"], change["tables"]) == ("cannot be compared", ["visits"])
    assert "`path` has changed" in change["sentence"]


def test_a_project_that_the_ref_lacks_is_all_new(tmp_path):
    repository = Repository(tmp_path, "one")
    repository.git("mv", "one", "two")
    repository.root = tmp_path / "two"
    verdicts = {one["columns"][0]: one["verdict"] for one in repository.found()["changes"] if one["columns"]}
    assert (verdicts["orders.amount"], verdicts["customers.region"]) == ("new", "weaker")


def test_what_cannot_be_compared_fails(tmp_path):
    repository = Repository(tmp_path)
    repository.edit(ORDERS, "amount,", "amount, card_number,")
    repository.commit()
    repository.edit(ORDERS, "amount, card_number,", "amount,")
    assert re.match(r"cannot be compared: the project at \w+ does not compile", repository.said()[0])
    (old := tmp_path / "old.json").write_text('{"project": "support", "models": {}}')
    assert repository.said("--state", old)[0].startswith("cannot be compared: another release")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["nowhere"], "git knows no commit"),
        (["--", "--output=x"], "git knows no commit"),
        (["--state", "project.yml"], "is not a manifest"),
    ],
)
def test_a_bad_ref_or_manifest_gets_a_short_error(repository, monkeypatch, words, said):
    monkeypatch.chdir(repository.root)
    result = CliRunner().invoke(cli, ["diff", *words])
    assert (result.exit_code, said in result.output) == (2, True), result.output


def test_every_setting_has_a_rule(committed):
    source, test = committed.first["sources"]["clinic.visits"], committed.first["models"]["customers"]["tests"][0]
    assert {one.name for one in fields(ModelConfig)} <= settings.MODEL.keys()
    assert test.keys() <= tests.TEST.keys()
    assert source.keys() <= settings.SOURCE.keys()
    assert source["columns"]["age"].keys() <= settings.SOURCE_COLUMN.keys()
