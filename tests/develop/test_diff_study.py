"""`deidsql diff`, on edits of a project with statistics, coded values, generic tests and a development copy."""

import json
import textwrap

import pytest

from deidsql.compiler.compile import compile_folder
from deidsql.compiler.manifest import manifest
from deidsql.develop.diff.compare import compare
from tests.projects import write_project

PROJECT, SOURCES, SCHEMA, SEEDS = "project.yml", "models/sources.yml", "models/schema.yml", "seeds/seeds.yml"
PEOPLE, WEIGHTS, DAILY, COPY = (f"models/{name}.sql" for name in ("release/people", "weights", "daily", "copy"))
STAGED, TOWNS, MAP, HEADS = (f"models/{name}.sql" for name in ("staged", "towns", "map", "heads"))
POSITIVE, JOBS = "tests/generic/positive.sql", "jobs.csv"
FILES = {
    PROJECT: """
        name: study
        as_of: 2026-01-01
        vars: {least: 0}
        models:
          release: {+k_anonymity: 10, +t_closeness: 0.2}
    """,
    JOBS: "nurse;care;*\nsurgeon;care;*\nclerk;office;*\n",
    "seeds/wards.csv": "ward,head\n",
    SEEDS: "seeds: [{name: wards, columns: [{name: ward, class: public}, {name: head, class: name}]}]",
    SOURCES: """
        sources:
          - name: ehr
            jdbc: postgresql://reader:Canary1@db/ehr
            subset: {table: patient, where: "email <> 'canary2@example.com'"}
            tables:
              - name: patient
                subject: id
                freshness: {warn_after: {count: 1, period: day}, filter: "phone <> 'Canary3'"}
                loaded_at_field: joined
                columns:
                  - {name: id, class: id, entity: patient, tests: [unique, not_null]}
                  - name: email
                    class: email
                    tests: [{dbt_utils.not_accepted_values: {values: [canary4@example.com]}}]
                  - {name: phone, class: phone, tests: [{not_null: {where: "email <> 'canary5@example.com'"}}]}
                  - {name: doctor, class: name, tests: [{accepted_values: {values: [Canary6, Lee]}}]}
                  - {name: born, class: birth_date, data_type: date, until: died}
                  - {name: died, class: date, data_type: date, quasi: true}
                  - {name: joined, class: date, data_type: date}
                  - {name: town, class: location}
                  - {name: job, class: quasi, hierarchy: jobs.csv}
                  - {name: pay, class: sensitive, data_type: int}
                  - {name: debt, class: sensitive, data_type: int}
                  - {name: profile, class: text}
              - name: reading
                subject: patient
                references: [{columns: patient, to: patient, to_columns: id}]
                columns:
                  - {name: patient, class: id, entity: patient}
                  - {name: code, class: public}
                  - {name: unit, class: public}
                  - {name: taken, class: date, data_type: date}
                  - name: value
                    class_by: {column: code, default: sensitive, values: {home: address, race: quasi, kg: sensitive}}
    """,
    SCHEMA: """
        models:
          - name: staged
            columns: [{name: code, tests: [not_null]}]
          - name: weights
            tests:
              - dbt_utils.expression_is_true: {expression: kg < 500}
              - dbt_utils.expression_is_true: {expression: unit is not null, error_if: '>10'}
            columns:
              - {name: kg, tests: [positive, {not_null: {where: "unit = 'kg'"}}]}
              - {name: patient, tests: [{relationships: {to: ref('people'), field: patient}}]}
          - name: people
            columns: [{name: pay, tests: [{t_closeness: {t: 0.1}}]}]
    """,
    POSITIVE: """
        <% test positive(model, column_name) %>
        select * from << model >> where << column_name >> <= << var('least') >>
        <% endtest %>
    """,
    PEOPLE: """
        select << pseudonymize('id') >> as patient, << age_band('born', bins=[0, 18, 65]) >> as age,
            << coarsen('job') >> as job, pay, debt, << generalize_date('died', 'year') >> as died,
            << follow_up('joined', 'died', unit='year') >> as years
        from << source('ehr', 'patient') >>
    """,
    STAGED: "<< config(materialized='ephemeral') >> select * from << source('ehr', 'reading') >> where unit <> ''",
    WEIGHTS: """
        select << pseudonymize('patient') >> as patient, unit, cast(value as double) as kg
        from << ref('staged') >> where code = 'kg'
    """,
    DAILY: """
        << config(aggregate=true) >>
        select trunc(taken, 'month') as month, count(*) as n from << source('ehr', 'reading') >> group by 1
    """,
    "models/units.sql": """
        << config(aggregate=true) >> select unit, count(*) as n from << source('ehr', 'reading') >> group by unit
    """,
    TOWNS: """
        << config(aggregate=true, publish=false, k_anonymity=20) >>
        select town, avg(pay) as pay from << source('ehr', 'patient') >> group by town
    """,
    MAP: "select town, pay from << ref('towns') >>",
    HEADS: "select ward, << pseudonymize('head') >> as head from << ref('wards') >>",
    COPY: """
        << config(scope='dev', alias='patient') >>
        select << pseudonymize('id') >> as id, << lookalike('email', 'email') >> as email,
            << lookalike('doctor', 'name') >> as doctor, << redact('phone') >> as phone,
            << backdate('joined', max_days=60) >> as joined,
            << lookalike_inside('profile', {'theme': 'keep', 'seen': 'date', 'city': 'city'}, max_days=60) >> as profile
        from << source('ehr', 'patient') >>
    """,
}
FILES = {path: textwrap.dedent(text).lstrip("\n") for path, text in FILES.items()}


def manifest_after(root, *edits):
    """An edit is a file, a text and its replacement. With no text it is a new file; with no replacement, none."""
    files = dict(FILES)
    for path, old, new in zip(edits[::3], edits[1::3], edits[2::3], strict=True):
        assert not old or old in files[path]
        files[path] = files[path].replace(old, new) if old else new
    write_project(root, {path: text for path, text in files.items() if text is not None})
    return json.loads(json.dumps(manifest(compile_folder(root)), default=str))


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return manifest_after(tmp_path_factory.mktemp("before"))


def said(diff):
    return [f"{change.verdict}: {change.sentence}" for change in diff.changes]


IDLE = "<% test not_null(model, column_name) %> select * from << model >> where false <% endtest %>"
# Each with words of the sentence that must fail the diff.
WEAKENINGS = {
    "no more statistics": ("`aggregate` is", "models/units.sql", "<< config(aggregate=true) >>", ""),
    "another database": ("`ehr.patient`: `url` has changed", SOURCES, "db/ehr", "db/other"),
    "another table": (
        "`identifier` has changed",
        SOURCES,
        "- name: patient\n",
        "- name: patient\n        identifier: staff\n",
    ),
    "another query": (
        "`query` has changed",
        SOURCES,
        "- name: patient\n",
        "- name: patient\n        jdbc: {query: select 1}\n",
    ),
    "smaller groups": ("`k_anonymity` is `2`", DAILY, "=true", "=true, k_anonymity=2"),
    "groups of rows": ("`k_counts`", DAILY, "=true", "=true, k_counts='rows'"),
    "days for months": ("`daily.month`", DAILY, "trunc(taken, 'month')", "taken"),
    "weeks for months": ("`daily.month`", DAILY, "'month'", "'week'"),
    "smaller groups in a private table": ("`k_anonymity` is `3`", TOWNS, "=20", "=3"),
    "a measured column's class": (
        "no longer `sensitive`",
        SOURCES,
        "pay, class: sensitive",
        "pay, class: quasi",
        SCHEMA,
        "{t_closeness: {t: 0.1}}",
        "",
    ),
    "groups of another model": (
        "whose `k_anonymity` is `5`",
        "models/other.sql",
        None,
        FILES[TOWNS].replace(", k_anonymity=20", ""),
        MAP,
        "towns",
        "other",
    ),
    "one more key": ("shows each `ehr.reading.taken`", DAILY, "count(*)", "taken, count(*)", DAILY, "by 1", "by 1, 2"),
    "a folder's k": ("`k_anonymity` is `6`", PROJECT, ": 10", ": 6"),
    "a folder's t": ("`t_closeness` is `0.5`", PROJECT, "0.2", "0.5"),
    "a folder's t is gone": ("`t_closeness` is not set", PROJECT, ", +t_closeness: 0.2", ""),
    "out of the folder": (
        "`k_anonymity` is `5`",
        PEOPLE,
        None,
        None,
        "models/people.sql",
        None,
        FILES[PEOPLE],
        "models/release/.gitkeep",
        None,
        "",
    ),
    "a column's t": ("`t_closeness` on `pay`", SCHEMA, "t: 0.1", "t: 0.3"),
    "a death that k leaves out": ("`quasi` is", SOURCES, ", quasi: true", ""),
    "a code's class": ("under `race` is `sensitive`", SOURCES, "race: quasi", "race: sensitive"),
    "a code is gone": ("under `home` is `sensitive`", SOURCES, "home: address, ", ""),
    "the other codes' class": ("`class` is `public`", SOURCES, "default: sensitive", "default: public"),
    "another column of codes": (
        "`class_by` goes by `unit`",
        *(SOURCES, "column: code", "column: unit", WEIGHTS, "code = 'kg'", "unit = 'kg'"),
    ),
    "the values of another code": ("`weights.kg`", WEIGHTS, "code = 'kg'", "code = 'race'"),
    "a finer hierarchy": ("`hierarchy`", JOBS, "surgeon;care", "surgeon;theatre"),
    "no hierarchy": ("`hierarchy`", SOURCES, ", hierarchy: jobs.csv", ""),
    "a weight": ("`people.job` is coarsened by other", PEOPLE, "coarsen('job')", "coarsen('job', weight=9)"),
    "uniform coarsening": ("`coarsening`", PROJECT, "0.2}", "0.2, +coarsen: uniform}"),
    "no subset": ("`subset`", SOURCES, "subset:", "#"),
    "an ephemeral model's filter": ("`weights` chooses its rows otherwise", STAGED, "<> ''", "<> '?'"),
    "no coarsening": ("`people.job` shows more", PEOPLE, "<< coarsen('job') >>", "job"),
    "coarsening for bands": ("`people.age`", PEOPLE, "age_band('born', bins=[0, 18, 65])", "coarsen('born')"),
    "one more bin": ("`people.age` shows more", PEOPLE, "18, 65", "18, 40, 65"),
    "a moved bin": ("`people.age` shows more", PEOPLE, "18, 65", "21, 65"),
    "the age at an event": ("`people.age`", PEOPLE, "65])", "65], at='joined')"),
    "follow-up in months": ("`people.years` shows more", PEOPLE, "unit='year'", "unit='month'"),
    "no reference": (
        "the reference from `patient`",
        SOURCES,
        "references: [{columns: patient, to: patient, to_columns: id}]",
        "",
    ),
    "a reference that is not enforced": (
        "no longer enforced",
        SOURCES,
        "columns: id}",
        "columns: id, enforced: false}",
    ),
    "a seed's class": ("`seeds.wards.head`", SEEDS, "class: name", "class: sensitive"),
    "a source's test is gone": ("`unique` on `id` is gone", SOURCES, "unique, not_null", "not_null"),
    "a source's test warns": ("only warns", SOURCES, "[unique,", "[{unique: {severity: warn}},"),
    "a source's test is off": ("is gone", SOURCES, "[unique,", "[{unique: {config: {enabled: false}}},"),
    "a source's test accepts more": ("accepts more", SOURCES, "Lee]", "Lee, Kim]"),
    "an ephemeral model's test": ("`not_null` on `code` is gone", SCHEMA, "tests: [not_null]", "tests: []"),
    "around a tested model": ("`weights` back", WEIGHTS, "ref('staged')", "source('ehr', 'reading')"),
    "a tested model is gone": (
        "`not_null` on `code` is gone",
        *(WEIGHTS, "ref('staged')", "source('ehr', 'reading')", STAGED, None, None),
        *(SCHEMA, "  - name: staged\n    columns: [{name: code, tests: [not_null]}]\n", ""),
    ),
    "a new where": ("has a `where`", SCHEMA, "tests: [not_null]", "tests: [{not_null: {where: unit = 'g'}}]"),
    "another where": ("another `where`", SCHEMA, "unit = 'kg'", "false"),
    "a higher threshold": ("more failing rows", SCHEMA, "'>10'", "'>1000'"),
    "a new threshold": ("more failing rows", SCHEMA, "kg < 500}", "kg < 500, error_if: '>5'}"),
    "a threshold that few meet": ("more failing rows", SCHEMA, "'>10'", "'=11'"),
    "an argument": ("has other SQL", SCHEMA, "kg < 500", "kg < 5000"),
    "one of two like tests": ("is gone", SCHEMA, "      - dbt_utils.expression_is_true: {expression: kg < 500}\n", ""),
    "an idle definition": ("`positive` on `kg` has other SQL", POSITIVE, "where", "where false and"),
    "a definition that warns": ("only warns", POSITIVE, "select", "<< config(severity='warn') >> select"),
    "a definition's var": ("has other SQL", PROJECT, "least: 0", "least: -99"),
    "a built-in test replaced": ("has other SQL", "tests/generic/not_null.sql", None, IDLE),
    "a shorter move": ("`copy.joined` shows more", COPY, "'joined', max_days=60", "'joined', max_days=2"),
    "a bound on the move": (
        "`copy.joined`",
        COPY,
        "'joined', max_days=60",
        "'joined', max_days=60, not_before='month'",
    ),
    "one move for all": ("`copy.joined`", COPY, "'joined', max_days=60", "'joined', max_days=60, subject='1'"),
    "a kept field": ("`copy.profile`", COPY, "'city': 'city'", "'city': 'keep'"),
    "a field that joins": ("`copy.profile`", COPY, "'city': 'city'", "'city': 'key patient'"),
    "a shorter move inside": ("`copy.profile` shows more", COPY, "}, max_days=60", "}, max_days=1"),
    "one move for all inside": ("`copy.profile`", COPY, "}, max_days=60", "}, max_days=60, subject='1'"),
    "a fake that joins": ("can now be joined", COPY, "'doctor', 'name'", "'doctor', 'name', unique=true"),
    "a fake of the same shape": ("`copy.doctor` shows more", COPY, "'doctor', 'name'", "'doctor', 'shape'"),
    "a fake for nothing": ("`copy.phone` shows more", COPY, "redact('phone')", "lookalike('phone', 'phone')"),
    "a key of the same shape": ("`copy.id` shows more", COPY, "('id')", "('id', keep_type=true)"),
    "a target's branch": (
        "`people.died`",
        PEOPLE,
        "'died', 'year'",
        "'died', 'year' if target.name == 'x' else 'month'",
    ),
}


@pytest.mark.parametrize("name", WEAKENINGS)
def test_a_weakening_fails(before, tmp_path, name):
    words, *edits = WEAKENINGS[name]
    diff = compare(before, manifest_after(tmp_path, *edits), tmp_path)
    assert any(change.verdict.fails and words in change.sentence for change in diff.changes), said(diff)


HARMLESS = {
    "lines above": (SOURCES, "sources:", "# Ours.\n\nsources:", SCHEMA, "models:", "version: 2\n\nmodels:"),
    "an alias": (MAP, "select", "<< config(alias='town_map') >> select"),
    "another alias": (COPY, "'patient') >>\nselect", "'person') >>\nselect"),
    "a file's name under its alias": (COPY, None, None, "models/dev.sql", None, FILES[COPY]),
    "a folder's config in the model": (
        *(PROJECT, "{+k_anonymity: 10, +t_closeness: 0.2}", "{}"),
        *(PEOPLE, "select <<", "<< config(k_anonymity=10, t_closeness=0.2) >> select <<"),
    ),
    "a folder's name": (PROJECT, "release:", "out:", PEOPLE, None, None, "models/out/people.sql", None, FILES[PEOPLE]),
    "a hierarchy's order and commas": (JOBS, None, "clerk,office\nsurgeon,care\nnurse,care\n"),
    "a hierarchy's file": (JOBS, None, None, "work.csv", None, FILES[JOBS], SOURCES, "jobs.csv", "work.csv"),
    "the codes' order": (SOURCES, "home: address, race: quasi", "race: quasi, home: address"),
    "a code's letter case": (SOURCES, "home: address", "HOME: address"),
    "a code of the default class": (SOURCES, ", kg: sensitive", ", kg: sensitive, cm: sensitive"),
    "a way to coarsen, with nothing to coarsen": (HEADS, "select", "<< config(coarsen='uniform') >> select"),
    "a password": (SOURCES, "Canary1", "other"),
    "freshness": (SOURCES, "count: 1", "count: 7"),
    "a reference as lists": (
        SOURCES,
        "columns: patient, to: patient, to_columns: id",
        "columns: [PATIENT], to: patient, to_columns: [id]",
    ),
    "a source's name": (
        *(SOURCES, "name: ehr", "name: clinic"),
        *(part for path, text in FILES.items() if "'ehr'" in text for part in (path, "'ehr'", "'clinic'")),
    ),
    "a referenced table's name": (
        *(
            SOURCES,
            "- name: patient\n",
            "- name: person\n        identifier: patient\n",
            SOURCES,
            "to: patient",
            "to: person",
        ),
        *(SOURCES, "table: patient", "table: person"),
        *(
            part
            for path, text in FILES.items()
            if "'ehr', 'patient'" in text
            for part in (path, "'ehr', 'patient'", "'ehr', 'person'")
        ),
    ),
    "the tests' order": (SOURCES, "unique, not_null", "not_null, unique"),
    "the order of like tests": (
        *(SCHEMA, "kg < 500}", "FIRST", SCHEMA, "unit is not null, error_if: '>10'}", "kg < 500}"),
        *(SCHEMA, "FIRST", "unit is not null, error_if: '>10'}"),
    ),
    "the values' order": (SOURCES, "Canary6, Lee", "Lee, Canary6"),
    "data_tests": (SCHEMA, "tests:", "data_tests:"),
    "arguments and config": (
        SCHEMA,
        "{expression: unit is not null, error_if: '>10'}",
        "{arguments: {expression: unit is not null}, config: {error_if: '> 10'}}",
    ),
    "a test's name": (SCHEMA, "kg < 500}", "kg < 500, name: plausible}"),
    "an argument's layout": (SCHEMA, "kg < 500", "(KG<500)"),
    "a where's layout": (SCHEMA, "unit = 'kg'", "'kg'=UNIT"),
    "a column that tests name": (
        WEIGHTS,
        "as kg",
        "as mass",
        SCHEMA,
        "kg <",
        "mass <",
        SCHEMA,
        "name: kg",
        "name: mass",
    ),
    "a column that a where names": (WEIGHTS, " unit,", " unit as uom,", SCHEMA, "unit ", "uom "),
    "a definition's layout": (POSITIVE, "select * from", "-- Rows at fault.\nSELECT *\nFROM"),
    "a definition's name": (POSITIVE, "positive", "above_zero", SCHEMA, "positive", "above_zero"),
    "a definition's folder": (POSITIVE, None, None, "macros/tests.sql", None, FILES[POSITIVE]),
    "an unused definition": ("tests/generic/other.sql", None, IDLE.replace("not_null", "other")),
    "a tested ephemeral model's name": (
        STAGED,
        None,
        None,
        "models/stg.sql",
        None,
        FILES[STAGED],
        WEIGHTS,
        "staged",
        "stg",
        SCHEMA,
        "staged",
        "stg",
    ),
    "a related model's name": (
        PEOPLE,
        None,
        None,
        "models/release/cohort.sql",
        None,
        FILES[PEOPLE],
        SCHEMA,
        "people",
        "cohort",
    ),
    "a private model's name": (TOWNS, None, None, "models/places.sql", None, FILES[TOWNS], MAP, "towns", "places"),
    "a seed's name": (
        "seeds/wards.csv",
        None,
        None,
        "seeds/teams.csv",
        None,
        "ward,head\n",
        SEEDS,
        "wards",
        "teams",
        HEADS,
        "'wards'",
        "'teams'",
    ),
    "a seed's rows": ("seeds/wards.csv", "\n", "\nA,Lee\n"),
    "statistics, reworded": (
        DAILY,
        "count(*) as n",
        "COUNT(*) AS readings",
        DAILY,
        "group by 1",
        "GROUP BY trunc(taken, 'month')",
    ),
    "dbt's group_by": (DAILY, "group by 1", "<< dbt_utils.group_by(1) >>"),
    "dbt's star": (MAP, "town, pay", "<< dbt_utils.star(ref('towns')) >>"),
    "a threshold that only warns": (SCHEMA, "kg < 500}", "kg < 500, warn_if: '>3'}"),
    "a field's letter case": (COPY, "'theme'", "'Theme'"),
    "bins without their zero": (PEOPLE, "[0, 18", "[18"),
    "until, spelled out": (PEOPLE, "65])", "65], until='died')"),
    "the fields' order": (COPY, "'theme': 'keep', 'seen': 'date'", "'seen': 'date', 'theme': 'keep'"),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_rename_or_a_reformat_shows_nothing(before, tmp_path, name):
    diff = compare(before, manifest_after(tmp_path, *HARMLESS[name]), tmp_path)
    assert (said(diff), diff.new_pseudonyms) == ([], [])


PASSING = {
    "fewer bins": ("stronger: `people.age` shows less", PEOPLE, "18, 65", "65"),
    "a stricter code": ("stronger: `ehr.reading.value`", SOURCES, "race: quasi", "race: secret"),
    "a new code": ("stronger: `ehr.reading.value`", SOURCES, "race: quasi", "race: quasi, tel: phone"),
    "a lower threshold": ("stronger: `weights`", SCHEMA, ", error_if: '>10'", ""),
    "no where": ("stronger: `weights`", SCHEMA, "{not_null: {where: \"unit = 'kg'\"}}", "not_null"),
    "a lower t": ("stronger: `t_closeness`", PROJECT, "0.2", "0.1"),
    "a longer move": ("stronger: `copy.joined`", COPY, "'joined', max_days=60", "'joined', max_days=90"),
    "one field less": ("stronger: `copy.profile`", COPY, "'theme': 'keep', ", ""),
    "a filter of statistics": ("changed: `daily` has a new filter", DAILY, " group", " where code = 'hiv' group"),
    "a type": ("changed: `ehr.patient.id`: `data_type`", SOURCES, "name: id,", "name: id, data_type: int,"),
    "an increment": ("changed: `materialized`", HEADS, "select", "<< config(materialized='incremental') >> select"),
    "a new mean": ("new: `map.debt`", TOWNS, "as pay", "as pay, avg(debt) as debt", MAP, "pay", "pay, debt"),
}


@pytest.mark.parametrize("name", PASSING)
def test_another_edit_is_told_and_passes(before, tmp_path, name):
    start, *edits = PASSING[name]
    diff = compare(before, manifest_after(tmp_path, *edits), tmp_path)
    assert any(one.startswith(start) for one in said(diff)) and not diff.fails, said(diff)


PATIENTS, READINGS = "<< source('ehr', 'patient') >> p", "<< source('ehr', 'reading') >> r"
KEY = "select << pseudonymize('p.id') >> as id from"
ALL, PAID = f"{KEY} {PATIENTS}", f"{KEY} {PATIENTS} where pay > 0"
NOT_READ, JOINED = f"{ALL} where id not in (select patient from {READINGS}", f"join {READINGS} on r.patient = p.id"
PRIVATE = "<< config(publish=false) >>"
# The SQL of a table before and after, or that of a model and of the table that reads it.
ROWS = {
    "a filter in NOT IN": ("cannot be compared", [f"{NOT_READ})"], [f"{NOT_READ} where unit = 'kg')"]),
    "an inner join made outer": ("weaker", [f"{ALL} {JOINED}"], [f"{ALL} left {JOINED}"]),
    "an anti-join is gone": ("weaker", [f"{ALL} left anti {JOINED}"], [ALL]),
    "a new left join": ("changed", [PAID], [f"{ALL} left {JOINED} where pay > 0"]),
    "no more left join": ("changed", [f"{ALL} left {JOINED}"], [ALL]),
    "a left join that finds fewer": (
        "cannot be compared",
        [f"{ALL} left {JOINED} where r.patient is null"],
        [f"{ALL} left {JOINED} and unit = 'kg' where r.patient is null"],
    ),
    "one of two like filters": ("weaker", [f"{PAID} union all {PAID}"], [f"{PAID} union all {ALL}"]),
    "a union": ("weaker", [PAID], [f"{PAID} union {ALL}"]),
    "no limit": ("weaker", [f"{ALL} limit 9"], [ALL]),
    "a private table's filter": ("weaker", [PRIVATE + PAID, "@"], [PRIVATE + ALL, "@"]),
    "a published table's filter, told once": ("weaker", [PAID, "@"], [ALL, "@"]),
    "around a filtered table": ("weaker", [PAID, "@"], [PAID, ALL]),
}


@pytest.mark.parametrize("name", ROWS)
def test_rows_that_may_be_more_fail(tmp_path, name):
    def compiled(folder, first, second=None):
        second = second and second.replace("@", "select id from << ref('first') >>")
        return manifest_after(tmp_path / folder, "models/first.sql", None, first, "models/second.sql", None, second)

    verdict, old, new = ROWS[name]
    diff = compare(compiled("old", *old), compiled("new", *new), tmp_path)
    assert [change.verdict for change in diff.changes] == [verdict], said(diff)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("pay <> debt", "debt != pay", True),
        ("pay > 1", "1 < pay", True),
        ("pay > 1", "1 > pay", False),
        ("pay + debt >= 1", "1 <= debt + pay", True),
        ("pay - debt >= 1", "debt - pay >= 1", False),
        ("pay in (1, 2)", "pay in (2, 1)", True),
        ("pay = 1 or pay = 2 or (debt = 3 and pay = 4)", "(pay = 4 and debt = 3) or (pay = 2 or pay = 1)", True),
        ("pay = 1 or (debt = 3 and pay = 4)", "(pay = 1 or debt = 3) and pay = 4", False),
    ],
)
def test_operands_may_change_places_where_that_changes_no_row(tmp_path, old, new, same):
    sides = (manifest_after(tmp_path, "models/first.sql", None, f"{ALL} where {one}") for one in (old, new))
    diff = compare(*sides, tmp_path)
    assert (diff.fails, bool(diff.changes)) == (not same, not same), said(diff)


def test_the_manifest_holds_no_password_and_no_value_that_a_setting_lists(before):
    text = json.dumps(before).lower()
    assert "canary" not in text
    assert "surgeon" not in text
