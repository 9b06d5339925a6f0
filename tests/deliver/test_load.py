"""`load`, from the warehouse. tests/databases has what it does in the database."""

import json

import pytest

from deidsql.engine.engine import Engine
from tests.databases.loading import contents, login, new_name
from tests.databases.shops import PASSWORDS
from tests.shop import Shop

SOURCES = """
    sources:
      - name: app
        jdbc: {{url: "{url}", password: "env:SOURCE_PASSWORD"}}
        tables:
          - name: visits
            identifier: Visit Log
            columns:
              - {{name: id, class: public, data_type: int}}
              - {{name: email, class: email}}
              - {{name: until, class: public, data_type: timestamp}}
"""
MODEL = """
    select id, << pseudonymize('email') >> as email, until, named_struct('n', id, 'tags', array('a"b')) as extra,
        array(named_struct('n', id)) as extras, array(id) as numbers, array(id) as listed
    from << source('app', 'visits') >>
"""
SCHEMA = """
    create table "Visit Log" (id serial, email text, until timestamptz, extra jsonb, extras jsonb[],
        numbers int[], listed json);
    insert into "Visit Log" (email, until)
        values ('canary@example.com', 'infinity'), (null, '2024-01-02 03:04:05.6+01');
"""
CHAT = """
    create table post (id int primary key, email text not null);
    create table reply (id int primary key, email text not null, post int not null, quotes int, cc text not null,
        foreign key (post) references post (id), foreign key (quotes) references reply (id));
    create table mark (id int primary key, reply int not null, foreign key (reply) references reply (id));
    insert into post values (1, '1@example.com'), (2, '2@example.com');
    insert into reply values (1, '2@example.com', 1, null, '3@example.com'),
        (2, '2@example.com', 2, null, '1@example.com'), (3, '2@example.com', 2, 1, '3@example.com'),
        (4, '2@example.com', 2, 3, '3@example.com');
    insert into mark values (1, 2), (2, 3);
"""
CHAT_SOURCES = """
    sources:
      - name: app
        jdbc: URL
        tables:
          - name: post
            subject: email
            columns: [{name: id, class: public, data_type: int}, {name: email, class: email}]
          - name: reply
            subject: email
            references: [{columns: post, to: post, to_columns: id}, {columns: quotes, to: reply, to_columns: id}]
            columns:
              - {name: id, class: public, data_type: int}
              - {name: email, class: email}
              - {name: post, class: public, data_type: int}
              - {name: quotes, class: public, data_type: int}
              - {name: cc, class: email}
          - name: mark
            references: [{columns: reply, to: reply, to_columns: id}]
            columns: [{name: id, class: public, data_type: int}, {name: reply, class: public, data_type: int}]
"""


@pytest.fixture
def app(tmp_path, postgres_shop):
    name = new_name("shop")
    postgres_shop.execute(f"create database {name}")
    postgres_shop.execute(SCHEMA, name)
    project = Shop(tmp_path, sources=SOURCES.format(url=postgres_shop.url_of(name, "analyst")))
    project.env |= {"SOURCE_PASSWORD": PASSWORDS["analyst"], "DEIDSQL_LOAD_PASSWORD": PASSWORDS["dev"]}
    project.model("visits", MODEL)
    return project


def test_only_current_tables_are_loaded_and_each_load_is_audited(spark, app, postgres_shop, monkeypatch):
    target = login(postgres_shop, new_name(), "dev")
    assert "`visits` is not built" in app("load", target, "--create", status=1)
    app("run")
    assert f"Loaded 2 rows of 1 table into {target}" in app("load", target, "--create")
    [rows] = (table.to_pylist() for table in contents(target).values())
    assert len(rows[0].pop("email")) == 32
    assert rows[0] == {
        "id": "1",
        "until": "infinity",
        "extra": '{"n": 1, "tags": ["a\\"b"]}',
        "extras": '{"{\\"n\\": 1}"}',
        "numbers": "{1}",
        "listed": "[1]",
    }
    assert (rows[1]["email"], rows[1]["until"]) == (None, "2024-01-02 02:04:05.6+00")
    loaded = postgres_shop.dump(target.database)

    app.model("visits", f"{MODEL} where id > 1")
    assert "`visits` is stale" in app("load", target, "--replace", status=1)
    app.model("visits", MODEL)
    app.write({"models/visits.yml": "models: [{name: visits, columns: [{name: email, data_tests: [not_null]}]}]"})
    app("run", status=1)
    assert "not published by its last run" in app("load", target, "--replace", status=1)
    assert postgres_shop.dump(target.database) == loaded

    [record] = [one for one in json.loads(app("audit", "--history", "--json")) if one["action"] == "load"]
    assert (record["model"], record["rows_read"], record["notes"]) == ("visits", 2, [f"into {target}"])
    assert "canary" not in app.said + loaded

    app.write({"models/visits.yml": "models: []"})
    app.model("visits", "select id, until from << source('app', 'visits') >>")
    app("run")
    monkeypatch.delattr(Engine, "spark")  # flat tables need none
    assert "Loaded 2 rows" in app("load", target, "--replace")


def test_a_row_that_cannot_be_without_an_erased_one_is_left_out_with_those_that_need_it(spark, tmp_path, each_shop):
    each_shop.execute(f"create database {(name := new_name('shop'))}")
    each_shop.execute(CHAT, name)
    chat = Shop(tmp_path, spark, CHAT_SOURCES.replace("URL", each_shop.url_of(name, "analyst")))
    chat.env |= {each_shop.password_variable: PASSWORDS["analyst"], "DEIDSQL_LOAD_PASSWORD": PASSWORDS["dev"]}
    email = "<< pseudonymize('email') >>"
    chat.model("post", f"select id, {email} from << source('app', 'post') >>")
    chat.model("reply", f"select id, {email}, post, quotes, << pseudonymize('cc') >> from << source('app', 'reply') >>")
    chat.model("mark", "select * from << source('app', 'mark') >>")
    chat("run")
    chat("erase", "-", "--yes", stdin="1@example.com")
    assert chat.column("reply", "id") == [1, 2, 3, 4]

    target = login(each_shop, new_name(), "dev")
    said = chat("load", target, "--create")
    assert "Left out 2 rows of reply" in said and "Left out 1 row of mark" in said
    loaded = {table: rows.to_pydict() for (_, table), rows in contents(target).items()}
    assert [loaded[table]["id"] for table in ("post", "reply", "mark")] == [["2"], ["3", "4"], ["2"]]
    assert loaded["reply"]["quotes"] == [None, "3"]

    each_shop.execute("update reply set cc = '' where id = 4", name)  # which has no pseudonym
    chat("run", "-s", "reply")
    assert "`reply.cc` has NULLs that no erasure explains" in chat("load", target, "--replace", status=1)


def test_what_cannot_work_is_said_before_spark_starts(app, postgres_shop, tmp_path):
    new = postgres_shop.url_of(new_name(), "dev")
    assert "holds a password" in app("load", new.replace("@", ":canary@"), status=2)
    assert "did you mean `app`" in app("load", new, "--source", "ap", status=2)
    assert "from postgresql to mysql" in app("load", new.replace("postgresql", "mysql"), "--create", status=2)
    del app.env["SOURCE_PASSWORD"]
    assert "SOURCE_PASSWORD" in app("load", new, "--create", status=2)
    assert "add --create" in app("load", new, status=2)
    assert "no source of this project is" in Shop(tmp_path / "other")("load", new, status=2)
    assert "canary" not in app.said
