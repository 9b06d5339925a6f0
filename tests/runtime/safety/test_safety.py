"""The tests that hold a table back."""

import json

import pytest

from deidsql.safety.leaks import beyond_chance
from tests.shop import FROM_PEOPLE, KEYED, PEOPLE, person

CARDS = ["4111111111111111", "5555555555554444", "378282246310005", "6011111111111117", "4012888888881881"]


def outcomes(result):
    return {(test["test"], test["column"]): test["status"] for test in result["tests"]}


def test_leaks_in_the_data_fail_unless_waived(shop):
    remarks = ["mail x@example.org", "SSN 536-90-4399", " canary PERSON9 ", *CARDS, "123456789", "Virginia"]
    shop.land("a", *(person(number, remark=remark) for number, remark in enumerate(remarks)))
    shop.land("b", person(10, name="Virginia"))
    columns = {
        "mail": "if(id = 0, remark, null)",
        "nested": "array(named_struct('a', map('b', if(id = 1, remark, null))))",
        "copied": "if(id = 2, remark, null)",
        "cards": "if(id between 3 and 7, cast(remark as bigint), null)",
        "codes": "if(id = 8, remark, null)",
        "state": "if(id = 9, remark, null)",
        "states": "if(id in (2, 9), remark, null)",
        "contact": "if(id = 0, remark, null)",
    }
    shop.model("people", f"select {', '.join(f'{sql} as {name}' for name, sql in columns.items())} {FROM_PEOPLE}")
    shop.write(
        {
            "models/schema.yml": """
                models:
                  - name: people
                    columns:
                      - {name: state, waive: {test: no_raw_values, values: [Virginia], reason: also a first name}}
                      - {name: states, waive: {test: no_raw_values, values: [Virginia], reason: also a first name}}
                      - {name: contact, waive: {test: no_pii_patterns, reason: our own address}}
            """
        }
    )
    output = shop("run", status=1)
    failed = {
        (test["test"], test["column"]) for test in shop.results()["people"]["tests"] if test["status"] == "failed"
    }
    assert failed == {
        *(("no_pii_patterns", name) for name in ("mail", "nested", "cards")),
        *(("no_raw_values", name) for name in ("copied", "states")),
        ("true_to_class", "cards"),
    }
    assert "x@example.org" not in output
    assert not (shop.root / "warehouse/people").exists()

    assert "not shown" in shop("show", "-s", "people", "--limit", 20, status=1)
    revealed = shop("show", "-s", "people", "--reveal", "--to-pipe", "--reason", "ticket 7")
    assert all(cell in revealed for cell in ("x@example.org", "536-90-4399", "canary PERSON9", CARDS[0]))
    assert "123456789" not in revealed
    assert shop.table("_audit").where("action = 'reveal'").first().reason == "ticket 7"


def test_a_raw_value_is_found_whatever_pads_it_or_its_copy(shop):
    names = {1: "Ada Canary", 2: "Bo Canary\u00a0\t", 3: "İbrahim Canary"}
    copies = {1: "\t Ada Canary\u00a0\r\n", 2: "Bo Canary", 3: names[3].lower()}
    people = (json.dumps(person(number, name=names[number], remark=copies[number])) for number in names)
    shop.write({"models/sources.yml": PEOPLE.replace("format: csv", "format: json")})
    shop.write({"data/people/a.jsonl": "\n".join(people)})
    shop.model("people", f"select {', '.join(f'if(id = {n}, remark, null) as c{n}' for n in names)} {FROM_PEOPLE}")
    shop("run", status=1)
    tested = outcomes(shop.results()["people"])
    assert [tested.get(("no_raw_values", f"c{number}")) for number in names] == ["failed"] * 3


def test_a_raw_value_is_found_when_it_is_the_only_cell_of_its_shape(shop):
    copies = {"at": "\tADA@home", "digit": " 4000-1234-5678-0002"}
    people = [person(1, email="ada@home", remark=copies["at"]), person(2, remark=copies["digit"])]
    shop.write({"models/sources.yml": PEOPLE.replace("format: csv", "format: json")})
    shop.write({"data/people/a.jsonl": "\n".join(map(json.dumps, people))})
    for number, name in enumerate(copies, 1):
        shop.model(name, f"select remark {FROM_PEOPLE} where id = {number}")
    shop("run", status=1)
    assert [outcomes(shop.results()[name])["no_raw_values", "remark"] for name in copies] == ["failed"] * 2


@pytest.mark.parametrize(
    ("valid", "numbers", "fails"), [(0, 0, False), (1, 1, False), (5, 5, True), (105, 1000, False), (300, 1000, True)]
)
def test_bare_numbers_count_as_cards_only_beyond_chance(valid, numbers, fails):
    assert beyond_chance(valid, numbers) is fails


def test_k_counts_people_and_null_is_a_value(shop):
    shop.write({"models/sources.yml": PEOPLE.replace("remark, class: public", "remark, class: sensitive")})
    bakers = [person(number, remark="flu" if number else "gout") for number in range(40)]
    one_pilot = [person(40 + number, job="pilot", email="CANARY40@example.com") for number in range(5)]
    one_pilot[0]["email"] = "canary40@example.com"
    shop.land("a", *bakers, *one_pilot, person(50, job=None), person(51, job=None))
    shop.model("hidden", f"select job {FROM_PEOPLE}")
    shop.model("by_rows", f"<< config(k_counts='rows', k_anonymity=2) >> select job {FROM_PEOPLE}")
    shop.model("grouped", f"select job, count(*) as visits {FROM_PEOPLE} group by job")
    shop.model("too_many", f"<< config(suppress_small_groups=true) >> {KEYED}, job {FROM_PEOPLE}")
    suppress = "suppress_small_groups=true, max_suppressed=0.2"
    shop.model("suppressed", f"<< config({suppress}, l_diversity=2) >> select job, remark {FROM_PEOPLE}")
    shop.model("alike", f"<< config(k_anonymity=1, l_diversity=2) >> select job, remark {FROM_PEOPLE}")
    output = shop("run", status=1)
    results = shop.results()
    assert {name: (one["status"], one["k"]) for name, one in results.items()} == {
        "hidden": ("failed", 1),
        "by_rows": ("published", 2),
        "grouped": ("failed", 1),
        "too_many": ("failed", 1),
        "suppressed": ("published", 40),
        "alike": ("failed", 1),
    }
    assert results["hidden"]["group_sizes"] == {"1": 1, "2": 1, "40": 1}
    assert "more than `max_suppressed` (5%)" in output and "fewer than 2 different values in 2 groups" in output
    assert (results["suppressed"]["rows_written"], results["suppressed"]["rows_suppressed"]) == (40, 7)
    assert shop.table("suppressed").columns == ["job", "remark"]

    shop("test", "-s", "suppressed")
    tested = outcomes(shop.results()["suppressed"])
    assert tested["k_anonymity", None] == tested["row_count", None] == "not checked"
    assert tested["l_diversity", "remark"] == "passed"


def test_generic_and_sql_tests_hold_back_a_run_and_judge_published_tables(shop):
    shop.land("a", 1, 2, 3)
    shop.model("people", f"select id, remark {FROM_PEOPLE}")
    shop.model("visits", "select * from values (1), (2) as visits(id)")
    shop.write(
        {
            "tests/safety/few.sql": "select * from << ref('visits') >> where id > 2",
            "models/schema.yml": """
                models:
                  - name: people
                    columns:
                      - {name: id, data_tests: [unique]}
                      - {name: remark, tests: [not_null, {accepted_values: {values: [fine]}}]}
                  - name: visits
                    columns:
                      - {name: id, data_tests: [{relationships: {to: "ref('people')", field: id}}]}
            """,
        }
    )
    shop("run")
    shop.model("visits", "select * from values (1), (9) as visits(id)")
    output = shop("run", "-s", "visits", status=1)
    assert "relationships failed" in output or "few failed" in output
    assert shop.column("visits", "id") == [1, 2]

    shop.spark.sql(f"insert into delta.`{shop.root}/warehouse/people` values (1, null), (4, 'Canary Person2')")
    shop.spark.sql(f"insert into delta.`{shop.root}/warehouse/visits` values (9)")
    assert "people: its latest change is not in the audit" in shop("audit")
    shop("test", status=1)
    results = shop.results()
    assert {test for test, status in outcomes(results["people"]).items() if status == "failed"} == {
        ("unique", "id"),
        ("not_null", "remark"),
        ("accepted_values", "remark"),
        ("no_raw_values", "remark"),
    }
    assert outcomes(results["visits"])["relationships", "id"] == outcomes(results["visits"])["few", None] == "failed"
