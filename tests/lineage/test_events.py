"""The official client sends to a server of our own, on loopback."""

import json
import os
import socket
import sys
import uuid

import jsonschema
import pytest

from deidsql.compiler.compile import compile_project
from deidsql.errors import StartError
from deidsql.lineage import outbox
from deidsql.lineage.reporting import reporting
from deidsql.project.load import load_project
from deidsql.results import FAILED, SKIPPED, Outcome, Record
from tests.answering import answering
from tests.lineage.spec import events_sent_to, validate
from tests.shop import FROM_PEOPLE, Shop

MODELS = {
    "staged": f"<< config(materialized='ephemeral') >> select * {FROM_PEOPLE} where name <> 'canary-value'",
    "people": """
        select id, job, upper(remark) as loud, 1 as one, << pseudonymize('email') >> as Person,
            << hash('name', salt='canary-salt', reason='canary-reason') >> as hashed,
            << encrypt('card', key='command:fetch --token canary') >> as sealed
        from << ref('staged') >>""",
    "later": "select person as who, << redact('job') >> as job from << ref('people') >>",
}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.write({"project.yml": "name: shop\nschema: curated\n"})
    for name, sql in MODELS.items():
        shop.model(name, sql)
    return compile_project(load_project(str(shop.root), None, None))


@pytest.fixture
def server():
    with answering((201,)) as one:
        os.environ["OPENLINEAGE_URL"] = one.url
        yield one


def run(plan, *records, ending=None):
    notes = []
    with reporting(plan, lambda name: f"/warehouse/{name}", "run-1", notes.append) as finished:
        for record in records:
            finished(record)
        if ending:
            raise ending
    return notes


def built(model, **facts):
    return Record("run-1", "run", model, **facts)


def states(events):
    return [f"{event['job']['name']} {event['eventType']}" for event in events]


def lineage(event):
    """For each column: the table and field of each input, and how it is changed."""
    return {
        name: [
            (one["name"].rpartition("/")[2], one["field"], change["subtype"], change["masking"])
            for one in field["inputFields"]
            for change in one["transformations"]
        ]
        for name, field in event["outputs"][0]["facets"]["columnLineage"]["fields"].items()
    }


def tags(dataset, column):
    return {tag["key"]: tag["value"] for tag in dataset["facets"]["tags"]["tags"] if tag["field"] == column}


def test_a_run_tells_each_columns_inputs_and_protection_and_no_secret(plan, server):
    record = built("people", rows_written=7, table_version=0, notes=["canary"])
    assert run(plan, record, built("later")) == []
    events = events_sent_to(server)
    assert states(events) == [
        *("shop START", "shop.people START", "shop.people COMPLETE"),
        *("shop.later START", "shop.later COMPLETE", "shop COMPLETE"),
    ]
    assert "canary" not in json.dumps(events)
    people, later = events[2], events[4]
    assert lineage(people) == {
        "id": [("people", "id", "IDENTITY", False)],
        "job": [("people", "job", "IDENTITY", False)],
        "loud": [("people", "remark", "TRANSFORMATION", False)],
        "one": [],
        "Person": [("people", "email", "TRANSFORMATION", True)],
        "hashed": [("people", "name", "TRANSFORMATION", True)],
        "sealed": [("people", "card", "TRANSFORMATION", True)],
    }
    assert lineage(later) == {
        "who": [("people", "Person", "IDENTITY", False)],
        "job": [("people", "job", "TRANSFORMATION", True)],
    }
    [source], [table] = people["inputs"], people["outputs"]
    assert (source["namespace"], source["name"]) == ("file", f"{plan.project.root}/data/people")
    assert [one["name"] for one in later["inputs"]] == [table["name"]] == ["/warehouse/people"]
    assert tags(source, "email") == {"deidsql_class": "email"}
    assert tags(later["outputs"][0], "who") == {"deidsql_protection": "pseudonymize", "deidsql_class": "email"}
    assert tags(table, "job").items() >= {("deidsql_protection", "none"), ("deidsql_quasi_identifier", "true")}
    assert "deidsql_waived" in tags(table, "hashed")
    assert "deidsql_reversible" in tags(table, "sealed")
    [filtered] = table["facets"]["columnLineage"]["dataset"]
    assert (filtered["field"], filtered["transformations"][0]["subtype"]) == ("name", "FILTER")
    assert table["outputFacets"]["outputStatistics"]["rowCount"] == 7
    assert table["facets"]["version"]["datasetVersion"] == "0"
    assert table["facets"]["symlinks"]["identifiers"][0]["name"] == "curated.people"
    assert uuid.UUID(people["run"]["runId"]).hex == record.id
    assert people["run"]["facets"]["parent"]["run"]["runId"] == events[0]["run"]["runId"]

    del table["facets"]["columnLineage"]["fields"]["id"]["inputFields"]
    with pytest.raises(jsonschema.ValidationError):
        validate(people)


def test_a_failed_model_names_its_tests_and_claims_no_protection(plan, server):
    failed = built("people", status=FAILED, error="canary", tests=[Outcome("unique", FAILED, "id", "canary")])
    run(plan, failed, built("later", status=SKIPPED))
    events = events_sent_to(server)
    assert [states(events)[n] for n in (2, 4, 5)] == ["shop.people FAIL", "shop.later ABORT", "shop FAIL"]
    assert events[2]["run"]["facets"]["errorMessage"]["message"] == "failed tests: unique of `id`"
    assert not events[2]["outputs"][0]["facets"]
    assert "canary" not in json.dumps(events)


@pytest.mark.parametrize(("ending", "state"), [(StartError("canary"), "FAIL"), (KeyboardInterrupt(), "ABORT")])
def test_a_run_that_is_cut_short_still_ends(plan, server, ending, state):
    with pytest.raises(type(ending)):
        run(plan, ending=ending)
    assert states(events_sent_to(server)) == ["shop START", f"shop {state}"]
    assert b"canary" not in server.requests[1].body


def test_a_run_hangs_under_the_orchestrators_task(plan, server):
    task, dag = uuid.uuid4(), uuid.uuid4()
    os.environ["OPENLINEAGE_PARENT_ID"] = f"airflow://prod/nightly.deidentify/{task}"
    os.environ["OPENLINEAGE_ROOT_PARENT_ID"] = f"airflow://prod/nightly/{dag}"
    os.environ |= {"OPENLINEAGE_NAMESPACE": "research", "OPENLINEAGE_API_KEY": "canary"}
    run(plan, built("later"))
    events = events_sent_to(server)
    parent = events[0]["run"]["facets"]["parent"]
    assert (parent["job"]["namespace"], parent["job"]["name"]) == ("airflow://prod", "nightly.deidentify")
    assert parent["run"]["runId"] == str(task)
    assert {event["run"]["facets"]["parent"]["root"]["run"]["runId"] for event in events} == {str(dag)}
    assert {event["job"]["namespace"] for event in events} == {"research"}
    assert server.requests[0].headers["Authorization"] == "Bearer canary"

    os.environ["OPENLINEAGE_PARENT_ID"] = "{{ not rendered }}"
    assert "OPENLINEAGE_PARENT_ID is left out" in run(plan)[0]


def test_a_server_that_refuses_is_reported_without_its_password(plan):
    with answering((401,)) as refusing:
        os.environ["OPENLINEAGE_URL"] = refusing.url.replace("//", "//me:canary@")
        notes = run(plan, built("later"))
    assert notes[1:] == ["OpenLineage: 0 of 4 events sent: the server answered 401"]
    assert "canary" not in notes[0]


@pytest.mark.parametrize("listens", [True, False])
def test_a_server_that_is_silent_or_down_is_not_waited_for(plan, monkeypatch, listens):
    monkeypatch.setattr(outbox, "LAST_SECONDS", 0.2)
    # One try, so that none comes after the port is given up.
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        url = os.environ["OPENLINEAGE_URL"] = f"http://127.0.0.1:{ours.getsockname()[1]}"
        os.environ["OPENLINEAGE__TRANSPORT"] = json.dumps({"type": "http", "url": url, "retry": {"total": 0}})
        assert "0 of 4 events sent" in run(plan, built("later"))[-1]


def test_a_bad_url_or_a_missing_extra_is_one_line(plan, monkeypatch):
    os.environ["OPENLINEAGE_URL"] = "canary"
    [note] = run(plan, built("later"))
    assert "check OPENLINEAGE_URL" in note
    assert "canary" not in note
    monkeypatch.setitem(sys.modules, "openlineage.client.client", None)
    monkeypatch.delitem(sys.modules, "deidsql.lineage.outbox")  # so that it imports the client anew
    assert run(plan) == ["No lineage is sent: OPENLINEAGE_URL needs: pip install 'deidsql[openlineage]'"]
    del os.environ["OPENLINEAGE_URL"]
    assert run(plan, built("later")) == []
