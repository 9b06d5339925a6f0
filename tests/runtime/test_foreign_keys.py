from dataclasses import replace

import pytest

from deidsql.compiler.compile import compile_project
from deidsql.compiler.copies import joined_groups, links
from deidsql.databases.types import INFINITY, MINUS_INFINITY
from deidsql.project.load import load_project
from deidsql.project.records import Reference
from deidsql.sources.erased_children import ErasedChildren
from deidsql.sources.erasures import Erasures
from tests.databases.shops import PASSWORDS
from tests.projects import write_project
from tests.reading.tables import PLACE, source
from tests.shop import bytes_under, email

SCHEMA = """
create table team (id int primary key);
create table person (id int primary key, email text unique, team int references team, until timestamptz);
create table visit (id int, email text references person (email), team int, boss int);
insert into team values (1), (2), (3);
insert into person values (1, 'canary1@example.com', 1, '-infinity'), (2, 'canary2@example.com', 2, 'infinity'),
    (3, 'canary3@example.com', 3, '2020-01-01');
insert into visit values (1, 'canary1@example.com', 2, 2), (2, 'canary1@example.com', 99, null),
    (3, 'canary2@example.com', null, null), (4, 'canary3@example.com', null, null);
"""
SOURCES = """
sources:
  - name: app
    jdbc: URL
    subset: {table: person, where: "email = 'canary1@example.com'"}
    tables:
      - {name: team, columns: [{name: id, class: public, data_type: int}]}
      - name: person
        subject: email
        references: [{columns: team, to: team, to_columns: id}]
        columns:
          - {name: id, class: public, data_type: int}
          - {name: email, class: email}
          - {name: team, class: public, data_type: int}
          - {name: until, class: date, data_type: timestamp}
      - name: visit
        references:
          - {columns: email, to: person}
          - {columns: [boss, team], to: person, to_columns: [id, team]}
        columns:
          - {name: id, class: public, data_type: int}
          - {name: email, class: email}
          - {name: team, class: public, data_type: bigint}
          - {name: boss, class: public}
"""
KEY = "<< pseudonymize('email') >>"
MODELS = {
    "team": "select id from << source('app', 'team') >>",
    "people": f"select id, {KEY} as who, team, << shift_date('until') >> as until from << source('app', 'person') >>",
    "visit": f"select id, {KEY} as email, team, boss from << source('app', 'visit') >>",
}


def compiled(root, written):
    write_project(root, written)
    return compile_project(load_project(root))


def files(url="postgresql://db/app", **models):
    sql = {f"models/{name}.sql": text for name, text in (MODELS | models).items()}
    return {"models/sources.yml": SOURCES.replace("URL", url), **sql}


def test_a_subset_is_published_only_as_a_whole_that_joins(shop, postgres_shop):
    postgres_shop.execute("create database shop_keys")
    postgres_shop.execute(SCHEMA, "shop_keys")
    shop.env["PGPASSWORD"] = PASSWORDS["analyst"]
    shop.write(files(postgres_shop.url_of("shop_keys", "analyst")))
    shop("run")
    assert [shop.column(name, "id") for name in MODELS] == [[1, 2], [1, 2], [1, 2]]
    ends = shop.table("people").orderBy("id").selectExpr("cast(until as string)").collect()
    assert [end for (end,) in ends] == [f"{MINUS_INFINITY} 00:00:00", f"{INFINITY} 00:00:00"]
    assert [test["test"] for test in shop.results()["visit"]["tests"]].count("foreign_key") == 2

    shop.model("people", f"{MODELS['people']} where id = 1")
    said = shop("run", status=1)
    assert "visit(boss, team) has no match in people(id, team) in 1 row" in said
    assert [shop.results()[name]["status"] for name in MODELS] == ["skipped", "failed", "failed"]
    assert [shop.versions(name) for name in MODELS] == [[0]] * 3
    kept = (bytes_under(shop.root / folder) for folder in (".deidsql", "target", "warehouse/_audit"))
    assert b"canary" not in b"".join(kept) + shop.said.encode()


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        ({}, [("people", "team", "team"), ("visit", "email", "people"), ("visit", "boss", "people")]),
        (
            {"visit": "select id, team, boss from << source('app', 'visit') >>"},
            [("people", "team", "team"), ("visit", "boss", "people")],
        ),
        ({"people": f"<< config(publish=false) >> {MODELS['people']}"}, []),
    ],
)
def test_a_reference_is_tested_where_the_copies_of_both_tables_store_its_columns(tmp_path, models, expected):
    extra = {"first_teams": f"{MODELS['team']} where id < 2"}
    found = links(compiled(tmp_path, files(**models, **extra)))
    assert sorted((link.child, link.columns[0], link.parent) for link in found) == sorted(expected)
    assert set(joined_groups(found).values()) == ({frozenset(MODELS)} if expected else set())


def test_another_subset_makes_the_tables_out_of_date(tmp_path):
    before = compiled(tmp_path, files())
    after = compiled(tmp_path, files() | {"models/sources.yml": files()["models/sources.yml"].replace("y1@", "y2@")})
    assert before.models["team"].rules != after.models["team"].rules


def test_rows_with_no_subject_go_with_the_erased_row_that_they_hang_from(spark):
    def table(name, to=None, **settings):
        references = (Reference(("parent",), to, ("id",), PLACE),) if to else ()
        return replace(source("id; parent", references=references, **settings), name=name)

    people = table("people", "people", subject="id")
    people = replace(people, columns=(replace(people.columns[0], class_="email"), people.columns[1]))
    sources = {one.id: one for one in (people, table("orders", "people"), table("lines", "orders"))}
    replies = Reference(("reply_to",), "lines", ("id",), PLACE)
    sources["landing.lines"] = replace(lines := sources["landing.lines"], references=(*lines.references, replies))
    rows = {
        "people": f"('{email(1)}', null), ('{email(2)}', '{email(1)}') t(id, parent)",
        "orders": f"('a', '{email(1)}'), ('b', '{email(2)}') t(id, parent)",
        "lines": "('x', 'a', 'v'), ('y', 'b', null), ('z', null, 'y'), ('w', 'b', 'x'), ('v', null, 'w'),"
        " ('u', null, 'v') t(id, parent, reply_to)",
    }

    def whole(one):
        return spark.sql(f"select * from values {rows[one.name]}")

    erased = Erasures("US").with_values("email", ["email"], [email(1)])
    children, lines = ErasedChildren(erased, sources, whole, lambda frame: frame), sources["landing.lines"]
    assert sorted(row.id for row in children.without(lines, whole(lines)).collect()) == ["y", "z"]
    assert children.without(people, whole(people)).count() == 2  # whom they referred stays
