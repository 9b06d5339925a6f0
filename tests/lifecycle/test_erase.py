import hashlib
import io
import json

import pandas as pd
import pytest

from deidsql.compiler.compile import compile_project
from deidsql.errors import StartError
from deidsql.keys.key import parse_key
from deidsql.lifecycle.reach import doubts, search_for
from deidsql.lifecycle.subject_list import read_subjects
from deidsql.project.load import load_project
from deidsql.project.records import Settings
from deidsql.reading.convert import BAD
from deidsql.sources.erasures import Erasures
from deidsql.sources.read import read_source
from deidsql.storage.codes import Coding
from deidsql.storage.vault import space_of
from deidsql.udfs.bind import UdfContext, bind
from deidsql.udfs.call import UdfCall
from tests.projects import KEY, write_project
from tests.shop import FROM_PEOPLE, KEYED, PEOPLE, bytes_under, email, person, pseudonym

NESTED = (
    PEOPLE.replace("format: csv", "format: json")
    + """\
              - {name: agent.email, class: email}
              - {name: cc, class: email, data_type: "array<string>"}
              - {name: "to[].email", class: email}
              - {name: "to[].role", class: public}
              - {name: boss, class: email, data_type: "struct<work: string, old: array<string>>"}
              - {name: by_mail, class: email, data_type: "map<string, string>"}
"""
)
STAFF = """
          - name: staff
            path: data/staff.csv
            subject: staff_id
            columns:
              - {name: staff_id, class: id, data_type: int}
"""


def test_an_erased_person_is_in_no_file_and_does_not_come_back(shop):
    shop.source_setting("on_bad_row: quarantine\n            max_bad_rows: 0.5")
    shop.land("a", 1, 2, 3, person(1, id="bad"), person(2, id="bad"))
    properties = "{'delta.enableChangeDataFeed': 'true', 'delta.dataSkippingNumIndexedCols': '32'}"
    config = f"<< config(materialized='incremental', unique_key='id', tblproperties={properties}) >>"
    shop.model("people", f"{config} {KEYED}, << tokenize('card') >> {FROM_PEOPLE}")
    shop.model("total", "select count(*) as people from << ref('people') >>")
    shop.model("old", f"select id {FROM_PEOPLE}")
    shop("run")
    shop.land("b", 1)
    shop("run", "-s", "people")
    token = shop.rows("people", "id", "card")[0][1]
    shop.model("old", f"<< config(enabled=false) >> select id {FROM_PEOPLE}")

    shop.write({"list.csv": f"\ufeffEmail\r\n{email(1).upper()}\r\n\r\n"})
    output = shop("erase", shop.root / "list.csv", status=1)
    assert "people: 1 row to remove" in output and "total: to rebuild" in output
    assert shop.versions("people") == [0, 1]

    output = shop("erase", shop.root / "list.csv", "--yes", status=1)
    assert "old: no model makes it any more" in output
    assert shop.column("people", "id") == [2, 3]
    assert shop.rows("total") == [(2,)]
    kept = bytes_under(shop.root / "warehouse") + bytes_under(shop.root / ".deidsql")
    assert pseudonym(2).encode() in kept
    assert not any(trace.encode() in kept for trace in (pseudonym(1), token, email(1)))
    summary = shop.table("_audit").where("action = 'erase' and model is null").first()
    assert [summary.counts[name] for name in ("subjects", "rows", "vault", "quarantine")] == [1, 1, 1, 1]

    shop.land("c", 1, 4)
    shop("run", "-s", "people")
    assert shop.column("people", "id") == [2, 3, 4]


def test_an_increments_state_forgets_their_keys_and_keeps_the_others(shop):
    keys = {"person": ["Person"], "id": ["id"], "both": ["Person", "id"]}
    for name, key in keys.items():
        config = f"<< config(materialized='incremental', unique_key={key}, watermark='seen') >>"
        shop.model(name, f"{config} {KEYED} {FROM_PEOPLE} where remark = 'fine'")
    shop.land("a", 1, 2, person(3, remark="left"), person(4, remark="left"))
    shop.land("b", person(5, remark="left"))
    shop("run")

    def remembered(name):
        kept = bytes_under(shop.root / ".deidsql/state" / name)
        values = {n: {key: n if key == "id" else pseudonym(n) for key in keys[name]} for n in range(1, 6)}
        texts = {n: json.dumps(value, separators=(",", ":")) for n, value in values.items()}
        return [n for n, text in texts.items() if hashlib.sha256(text.encode()).hexdigest().encode() in kept]

    assert list(map(remembered, keys)) == [[1, 2, 3, 4, 5]] * 3
    # With its file gone, nothing says whose the id 5 was. Alone it leads to nobody.
    (shop.root / "data/people/b.csv").unlink()
    said = shop("erase", "-", "--yes", stdin="\n".join(map(email, (1, 3, 5))), status=1)
    assert "both: its state has the hashes of 1 key" in said and said.count("its state") == 1
    assert list(map(remembered, keys)) == [[2, 4], [2, 4, 5], [2, 4, 5]]
    shop("erase", "-", "--yes", "--accept-loss", stdin=email(5))
    assert list(map(remembered, keys)) == [[2, 4]] * 3

    shop.land("late", person(4, seen="2024-01-01 00:00:00"), 6)
    shop("run")
    assert [shop.column(name, "id") for name in keys] == [[2, 6]] * 3

    for file in (shop.root / "data/people").iterdir():
        file.unlink()
    shop("erase", "-", "--yes", stdin=email(2), status=1)
    assert json.loads(shop("audit", "--history", "--json"))[-1]["error"] == "not reached: both"
    assert shop.column("id", "id") == [6]


def test_rows_that_refer_to_theirs_go_or_lose_the_reference(shop):
    tables = {
        "orders": ("subject: email", "id,email", f"1,{email(1)}", f"2,{email(2)}"),
        "lines": ("references: [{columns: sale, to: orders, to_columns: id}]", "id,sale", "10,1", "20,2"),
        "gifts": (
            "subject: email, references: [{columns: line, to: lines, to_columns: id}]",
            *("id,email,line", f"100,{email(3)},10", f"200,{email(3)},20"),
        ),
    }
    sources = "sources:\n- name: app\n  tables:\n"
    for name, (settings, header, *rows) in tables.items():
        columns = [{"name": one, "class": "email" if one == "email" else "public"} for one in header.split(",")]
        sources += f"  - {{name: {name}, path: data/{name}.csv, {settings}, columns: {columns}}}\n"
        shop.write({f"data/{name}.csv": "\n".join([header, *rows])})
        selected = header.replace("email", "<< pseudonymize('email') >>")
        shop.model(name, f"select {selected} from << source('app', '{name}') >>")
    shop.write({"models/sources.yml": sources})
    shop("run")
    assert "lines: 1 row to remove" in shop("erase", "-", stdin=email(1))
    for command in (["erase", "-", "--yes"], ["run"]):
        shop(*command, stdin=email(1))
        assert shop.column("lines", "id") == ["20"]
        assert shop.rows("gifts", "id", "line") == [("100", None), ("200", "20")]


def test_a_mention_in_anothers_row_is_blanked_at_any_depth(spark, tmp_path):
    [table] = load_project(write_project(tmp_path, {"models/sources.yml": NESTED})).sources.values()

    def naming(one, other):
        return {
            "agent": {"email": one},
            "cc": [other, one, None],
            "to": [{"email": one, "role": email(1)}, None, {"email": other, "role": "cc"}],
            "boss": {"work": one, "old": [one, other]},
            "by_mail": {other: one} | ({one: other} if one else {}),
        }

    empty = dict.fromkeys(naming(None, None))
    mentions = [naming(email(2), email(3)), naming(email(1).upper(), email(3)), naming(email(2), email(4)), empty]
    rows = [person(number) | mention for number, mention in enumerate(mentions, 1)]
    write_project(tmp_path, {"data/people/a.jsonl": "\n".join([*map(json.dumps, rows), f'{{"email": "{email(1)}"'])})
    erased = Erasures("US").with_values("email", ["email"], [email(1)])
    *left, bad = erased.apply(table, read_source(spark, table).frame).select("id", *empty, BAD).collect()
    assert [row.asDict(True) for row in left] == [
        {"id": number, **mention, BAD: None}
        for number, mention in enumerate([naming(None, email(3)), *mentions[2:]], 2)
    ]
    assert (bad[BAD].position, bad[BAD].record) == (5, None)


def test_a_nested_mention_leaves_every_table_and_does_not_come_back(shop):
    shop.write({"models/sources.yml": NESTED})
    empty = dict.fromkeys(("agent", "boss", "by_mail"))
    rows = [person(n) | empty | {"cc": [email(1), email(3)], "to": [{"email": email(1), "role": "to"}]} for n in (1, 2)]
    shop.write({"data/people/a.jsonl": "\n".join(map(json.dumps, rows))})
    shop.model("copied", f"{KEYED}, << pseudonymize('one') >> as cc {FROM_PEOPLE} lateral view explode(cc) as one")
    lists = "collect_list(<< pseudonymize('one.email') >>) as sent"
    shop.model("lists", f"select id, {lists} {FROM_PEOPLE} lateral view explode(`to`) as one group by id")
    shop("run")
    assert shop.rows("lists") == [(1, [pseudonym(1)]), (2, [pseudonym(1)])]
    for command in (["erase", "-", "--yes"], ["run"]):
        shop(*command, stdin=email(1))
        assert set(shop.rows("copied", "id", "cc")) == {(2, None), (2, pseudonym(3))}
        assert shop.rows("lists") == [(2, [])]
        assert pseudonym(1).encode() not in bytes_under(shop.root / "warehouse")


def test_scrub_gives_an_erased_person_no_pseudonym():
    erased = Erasures("US").with_values("email", ["email"], [email(1)])
    context = UdfContext(Settings("test"), parse_key(KEY, "a test"), is_erased=erased.holds)
    scrub = bind(UdfCall("scrub", "scrub", {"replacement": "pseudonym"}), context).function
    [text] = scrub(pd.Series([f"from {email(1)} to {email(2)}"]), pd.Series([None]))["text"]
    assert text == f"from <EMAIL_ADDRESS> to {pseudonym(2)}"


def planned(root, sql, sources=PEOPLE):
    return compile_project(load_project(write_project(root, {"models/sources.yml": sources, "models/m.sql": sql})))


def test_rows_that_go_by_another_subject_are_named(tmp_path):
    plan = planned(tmp_path, f"{KEYED} {FROM_PEOPLE}", PEOPLE.replace("subject: email", "subject: id"))
    found = doubts(plan.project, Erasures("US").with_values("email", ["email"], [email(1)]))
    assert "--subject landing.people.id" in found["landing.people"]


def test_a_column_is_searched_for_the_fakes_of_its_own_space(tmp_path):
    fakes = "<< fake('card', 'random_int', unique=true, max=99) >> as a, << fake('card', 'ean', unique=true) >> as b"
    model = planned(tmp_path, f"select {fakes}, << tokenize('card') >> {FROM_PEOPLE}").models["m"]
    spaces = [Coding.planned(column, "").vault_space for column in model.columns]
    assert spaces == [space_of(lookup.fake) for lookup in model.query.lookups]


@pytest.mark.parametrize(
    ("column", "searched"),
    [
        ("<< pseudonymize('trim(email)') >>", True),
        ("<< tokenize('email') >>", True),
        ("'c-' || << pseudonymize('email') >>", False),
        ("<< pseudonymize(['email']) >>", False),
        ("<< pseudonymize('reverse(email)') >>", False),
        ("<< encrypt('email') >>", False),
    ],
)
def test_a_table_is_rebuilt_unless_its_cells_can_be_worked_out(tmp_path, column, searched):
    plan = planned(tmp_path, f"select {column} as person {FROM_PEOPLE}")
    erased = Erasures("US").with_values("email", ["email"], [email(1)])
    assert search_for(plan, plan.models["m"], erased).complete is searched


@pytest.mark.parametrize(
    ("column", "searched"),
    [
        ("<< pseudonymize('one') >>", True),
        ("<< pseudonymize('cc') >>", False),
        ("<< tokenize('agent') >>", False),
        ("<< pseudonymize('agent.email') >>", True),
    ],
)
def test_the_code_of_a_whole_array_or_struct_is_not_searched_for(tmp_path, column, searched):
    sql = f"{KEYED}, {column} as other {FROM_PEOPLE} lateral view explode(cc) as one"
    plan = planned(tmp_path, sql, NESTED)
    erased = Erasures("US").with_values("email", ["email"], [email(1)])
    assert search_for(plan, plan.models["m"], erased).complete is searched


@pytest.mark.parametrize(("by", "searched"), [("p.agent.email = a.email", False), ("p.id = a.id", True)])
def test_a_table_is_rebuilt_if_a_mention_may_have_brought_their_values_into_anothers_row(tmp_path, by, searched):
    columns = "<< pseudonymize('p.email') >> as person, << tokenize('a.card') >> as card"
    plan = planned(tmp_path, f"select {columns} {FROM_PEOPLE} p join {FROM_PEOPLE[5:]} a on {by}", NESTED)
    erased = Erasures("US").with_values("email", ["email"], [email(1)])
    assert search_for(plan, plan.models["m"], erased).complete is searched


@pytest.mark.parametrize(
    "text",
    [
        "a@x.org\nb@x.org",
        'email\n"a@x.org"\n\n b@x.org ,\na@x.org\n',
        "Subject;\r\na@x.org;\r\nb@x.org;\r\n",
        "sep=,\nRequests of May\n\nEmail\na@x.org\nb@x.org",
    ],
)
def test_a_list_of_subjects_is_read_as_people_save_it(tmp_path, text):
    project = load_project(write_project(tmp_path, {"models/sources.yml": PEOPLE}))
    assert read_subjects(io.StringIO(text), "list", project, ()) == ["a@x.org", "b@x.org"]


@pytest.mark.parametrize(
    ("text", "named", "message"),
    [
        ("3", (), "different subjects"),
        ("a@x.org\nAda Canary", ("landing.people.email",), "list:2: this is not one"),
        ("Ada Canary\na@x.org\nemail", ("landing.people.email",), "list:1: this is not one"),
        ("Requests\nemail\nAda Canary\na@x.org", ("landing.people.email",), "list:3: this is not one"),
        ("a@x.org", ("landing.staff.staff_id",), "list:1: this is not one"),
        ("\n", ("landing.people.email",), "no subject"),
        ("3", ("landing.staff.staf_id",), "did you mean `landing.staff.staff_id`"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(tmp_path, text, named, message):
    project = load_project(write_project(tmp_path, {"models/sources.yml": PEOPLE + STAFF.lstrip("\n")}))
    with pytest.raises(StartError, match=message) as refusal:
        read_subjects(io.StringIO(text), "list", project, named)
    assert "Canary" not in str(refusal.value)
