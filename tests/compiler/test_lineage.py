"""What the runner and the manifest are told of a model."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from deidsql.compiler.manifest import manifest, write_target
from tests.compiler.compiling import EPHEMERAL, HERE, compiled, plan_of, refusal, with_files

STAGING = {
    "stg_people": f"""{EPHEMERAL}
        with source as (select * from @people),
        renamed as (
            select cast(id as bigint) as person_id, lower(trim(email)) as email, initcap(nullif(name, '')) as full_name,
                to_date(born) as birth_date, upper(btrim(coalesce(zip, '00000'))) as zip, ssn::string as ssn,
                case when gender in ('F', 'M') then gender else 'other' end as gender, trim(notes) as notes, updated
            from source
        )
        select * from renamed""",
    "stg_visits": f"""{EPHEMERAL}
        select person as person_id, visit, start, stop, lead(start) over (partition by person order by start) as next
        from @visits""",
    "int_people": f"""{EPHEMERAL}
        with latest as (
            select *, row_number() over (partition by email order by updated desc) as rn from @@stg_people
            qualify rn = 1
        ),
        seen as (select person_id, min(start) as first_seen, max(stop) as last_seen from @@stg_visits group by 1)
        select * except (rn) from latest left join seen using (person_id)""",
}


@pytest.mark.parametrize(
    ("macro", "model", "class_"),
    [
        ("pseudonymize('person_id', keep_type=true)", "int_people", "id"),
        ("email_domain('email')", "int_people", "email"),
        ("mask('full_name', prefix=1)", "int_people", "name"),
        ("mask('ssn', suffix=4)", "int_people", "national_id"),
        ("age_band('birth_date', at='first_seen')", "int_people", "birth_date"),
        ("postal_prefix('zip')", "int_people", "postal_code"),
        ("suppress_rare('gender')", "int_people", "quasi"),
        ("scrub('notes')", "int_people", "text"),
        ("shift_date('last_seen')", "int_people", "date"),
        ("time_between('first_seen', 'last_seen')", "int_people", "date"),
        ("time_between('stop', 'next')", "stg_visits", "date"),
    ],
)
def test_a_column_keeps_its_class_through_a_staging_layer(macro, model, class_):
    [column] = compiled(f"select << {macro} >> as x from @@{model}", **STAGING).columns
    assert (column.macro, column.class_) == (macro.partition("(")[0], class_)


def test_only_an_ephemeral_model_may_hold_raw_values():
    assert compiled(f"{EPHEMERAL} select email from @p").query is None
    for config in ("publish=false", "materialized='incremental'", "materialized='streaming'"):
        assert "raw email" in refusal(f"<< config({config}) >> select email from @p")


def test_an_origin_has_its_whole_path():
    stored = "select << pseudonymize('email') >> as k from @@int_people"
    [column] = compiled("select upper(k) as code from @@keys", keys=stored, **STAGING).columns
    [origin] = column.origins
    assert origin.path == ("s.people.email", "stg_people.email", "int_people.email", "keys.k", "m.code")
    assert (origin.macro, column.keyed) == ("pseudonymize", True)


def test_names_keep_their_letter_case_and_a_macro_keeps_its_columns():
    model = compiled("select ID, city as HomeTown, << mask('p.Email') >>, count(*) over () from @p p")
    assert [column.name for column in model.columns] == ["ID", "HomeTown", "Email", "_c3"]


@pytest.mark.parametrize(
    ("item", "flags"),
    [
        ("gender", "quasi unprotected"),
        ("age + 1", "quasi unprotected"),
        ("case when gender = 'F' then 1 end", "quasi unprotected"),
        ("<< suppress_rare('gender') >>", "quasi unprotected"),
        ("income", "sensitive unprotected"),
        ("<< age_band('born') >>", "quasi"),
        ("<< shift_date('born') >>", "keyed quasi"),
        ("<< mask('zip', prefix=1) >>", "quasi"),
        ("<< noise('age', 2) >>", "keyed quasi"),
        ("<< ip_prefix('ip') >>", "quasi"),
        ("<< email_domain('email') >>", "quasi"),
        ("<< reveal('city', reason='r') >>", "quasi"),
        ("<< mask('zip') >>", ""),
        ("<< redact('born') >>", ""),
        ("<< generalize_date('updated', 'month') >>", ""),
        ("<< pseudonymize('zip') >>", "keyed"),
        ("<< pseudonymize('email') >> || gender", "keyed quasi unprotected"),
        ("<< scrub('notes') >>", "scrubbed"),
        ("'constant'", "unprotected"),
    ],
)
def test_lineage_tells_each_safety_test_which_columns_to_read(item, flags):
    [column] = compiled(f"select {item} as x from @people").columns
    names = ("keyed", "quasi", "scrubbed", "sensitive", "unprotected")
    assert [name for name in names if getattr(column, name)] == flags.split()


@pytest.mark.parametrize(
    ("item", "exact"),
    [
        ("<< pseudonymize('lower(trim(email))') >>", True),
        ("coalesce(<< pseudonymize('cast(id as string)') >>, 'none')", True),
        ("<< pseudonymize('upper(ssn)') >>", False),
        ("<< pseudonymize('left(email, 5)') >>", False),
        ("<< pseudonymize(mask('email', prefix=3)) >>", False),
        ("upper(<< pseudonymize('email') >>)", False),
        ("'c-' || << pseudonymize('email') >>", False),
    ],
)
def test_a_column_says_whether_its_code_can_be_worked_out_from_a_source_value(item, exact):
    assert compiled(f"select {item} as x from @people").columns[0].exact is exact


@pytest.mark.parametrize(
    ("sql", "quasi"),
    [
        ("select label from @people join @cal on day = born", True),
        ("select label from @people, @cal where zip3 = << postal_prefix('zip') >>", True),
        ("select (select max(label) from @cal where zip3 = zip) as label from @people", True),
        ("select upper(label) as label from (select label from @people join @cal on zip3 = gender)", True),
        ("select label from @people join values ('adult', 18, 64) b(label, lo, hi) on age between lo and hi", True),
        ("select b.label from @people join @cal a on a.zip3 = zip join @cal b on b.zip3 = a.label", True),
        ("select label from (select label as l from @people join @cal on zip3 = zip) join @cal on zip3 = l", True),
        ("select label from @people join @cal on day > born", False),
        ("select label from @people join @cal on day = to_date(updated)", False),
        ("select label from @people join @cal on zip3 = email", False),
        ("select label from @cal where zip3 in (select zip from @people)", False),
    ],
)
def test_what_is_looked_up_by_a_quasi_identifier_is_one(sql, quasi):
    [column] = compiled(sql).columns
    assert (column.quasi, column.macro, column.unprotected) == (quasi, None, True)


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        ("select << pseudonymize('id') >>, gender from @people", "stored"),
        ("select << tokenize('person') >>, gender from @visits join @people on person = id", "stored"),
        ("select << pseudonymize('email') >>, gender from @people", "hidden"),
        ("select << fake('id', 'random_int') >>, gender from @people", "hidden"),
        ("select gender, count(*) as n from @people group by gender", "count"),
        ("select gender, count(*) as n from @people group by gender, name", "set"),
        ("select << postal_prefix('zip') >> from @t", "unknown"),
        ("<< config(k_counts='rows') >> select distinct gender from @people", "rows"),
    ],
)
def test_k_counts_subjects_wherever_it_can(sql, kind):
    assert compiled(sql).subjects[0].kind == kind


def test_k_asks_when_the_subject_is_out_of_reach():
    assert "config(k_counts='rows')" in refusal("select gender from @people union select gender from @customers")


@pytest.mark.parametrize(
    ("sql", "projects"),
    [
        ("select id, << mask('email') >> from (select * from @p) order by id", "s.p"),
        ("select id from @p where id > 1", None),
        ("select distinct id from @p", None),
        ("select max(id) as id from @p", None),
        ("select explode(array(1, id)) from @p", None),
        ("select p.id from @p p, @o", None),
        ("(select id from @p) limit 1", None),
    ],
)
def test_only_a_plain_projection_must_keep_its_row_count(sql, projects):
    assert compiled(sql).projects == projects


def test_the_manifest_records_raw_filters_joins_groups_and_orders():
    sql = """select count(*) as n from @t join @p on full_name = email
        where born is null or zip > '1' group by opened order by max(closed)"""
    uses = manifest(plan_of(m=sql))["models"]["m"]["raw_uses"]
    assert {(use["clause"], use["column"].rpartition(".")[2]) for use in uses} == {
        *(("join", "full_name"), ("join", "email"), ("where", "zip"), ("group by", "opened"), ("order by", "closed"))
    }


@pytest.mark.parametrize(
    ("macro", "reason"),
    [
        ("reveal('email', reason='consent')", "consent"),
        ("hash('email', reason='legacy')", "legacy"),
        ("scrub_patterns('notes', reason='no Python')", "no Python"),
        ("scrub('notes', entities=['PERSON'])", "removes only PERSON"),
        ("scrub('notes', keep=['DATE_TIME', 'Acme'])", "leaves DATE_TIME"),
        ("scrub('notes', keep=['Acme'])", None),
        ("hash('email', key='env:OLD_KEY')", None),
    ],
)
def test_a_waiver_is_listed_also_downstream(macro, reason):
    model = compiled("select x as y from @@up", up=f"select << {macro} >> as x from @people")
    assert [(w.column, w.reason, str(w.place)) for w in model.waivers] == [("y", reason, "models/up.sql:1")] * bool(
        reason
    )


@pytest.mark.parametrize(
    ("sql", "known"),
    [
        ("select << scrub('notes') >> from @people", "id email name phone ssn zip ip"),
        ("select << scrub('notes') >> from (select notes from @people where id > 1)", "id email name phone ssn zip ip"),
        ("select << scrub('v.notes') >> from @visits v join @people on person = id", "person"),
        ("select << scrub('v.notes', known='name') >> from @visits v join @people on person = id", "person name"),
        ("select << scrub('notes') >> from (select distinct name, notes from @people)", "name"),
        ("select << scrub('listagg(notes, \" \")') >> as x from @people group by email", "email"),
        ("select << scrub('user.plan') >> from @events", "user.email items[].phone"),
    ],
)
def test_scrub_knows_the_identifiers_of_its_own_row_that_are_in_reach(sql, known):
    [column] = manifest(plan_of(m=sql))["models"]["m"]["columns"].values()
    assert [label.split(".", 2)[2] for label in column["known"]] == known.split()


def test_one_column_is_shifted_in_one_way_throughout_a_release():
    first = "select << shift_date('start') >> from @visits"
    assert compiled(
        "select << shift_date('start', subject='id') >> from @visits join @people on id = person", a=first
    ).keyed
    for other in ("max_days=30", "subject='visit'"):
        message = refusal(f"select << shift_date('start', {other}) >> from @visits", a=first)
        assert "max_days=365 in `a.start`, but shifted by" in message


def test_a_stored_cipher_is_raw_again_once_decrypted():
    vault = "select << encrypt('email') >> from @p"
    assert "raw email" in refusal("select << decrypt('email') >> from @@up", up=vault)
    assert compiled("select << email_domain(decrypt('email')) >> from @@up", up=vault).columns[0].class_ == "email"


def test_target_holds_each_stored_models_sql_and_nothing_stale(tmp_path):
    project = replace(with_files({}), root=tmp_path)
    write_target(plan_of(project, old="select 1 as x"))
    plan = plan_of(project, m="select id from @@stg", stg=f"{EPHEMERAL} select * from @p")
    write_target(plan)
    [path] = (tmp_path / "target/compiled").rglob("*.sql")
    assert (path.name, path.read_text()) == ("m.sql", plan.models["m"].query.sql + "\n")
    assert json.loads((tmp_path / "target/manifest.json").read_text())["models"]["m"]["reads"] == ["s.p"]


def test_compiling_needs_no_spark_and_gives_the_same_in_every_process():
    script = """
import sys
from deidsql.compiler.manifest import manifest
from tests.compiler.compiling import plan_of, refusal, statements
print(manifest(plan_of(**{f"m{n}": sql for n, sql in enumerate(statements("analytics.sql"))})))
aliases = " join ".join(f"@t t{n}" for n in range(8))
print(refusal(f"select day from @cal join {aliases} where " + " or ".join(f"day = t{n}.born + 1" for n in range(8))))
assert not {"pyspark", "pandas", "spacy", "faker"} & sys.modules.keys()
"""
    run = {"cwd": HERE.parents[1], "text": True}
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, **run)
        for seed in "12"
    )
    assert first == second
