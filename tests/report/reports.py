"""Reports made without Spark: real compiled projects, with invented runs."""

from dataclasses import replace

from deidsql.compiler.compile import compile_project
from deidsql.project.load import load_project
from deidsql.report.lineage import trace_lineage
from deidsql.report.records import Report, Table
from deidsql.results import PASSED, Outcome, Record
from tests.projects import write_project

SHOP = {
    "models/sources.yml": """
        sources:
          - name: landing
            owner: sales-data
            tables:
              - name: people
                path: people.csv
                subject: email
                columns:
                  - {name: email, class: email}
                  - {name: phone, class: phone}
                  - {name: zip, class: postal_code}
                  - {name: job, class: quasi}
                  - {name: card, class: card}
                  - {name: plan, class: public}
    """,
    "models/schema.yml": "models: [{name: people, owner: analytics}]",
    "models/stg.sql": """
        << config(materialized='ephemeral') >>
        select lower(email) as mail, zip, job, card, plan from << source('landing', 'people') >>
    """,
    "models/people.sql": """
        select << pseudonymize('mail') >> as person, << postal_prefix('zip') >> as region, job, plan,
            << reveal('card', reason='for refunds') >>
        from << ref('stg') >>
    """,
    "models/plans.sql": "select person, plan from << ref('people') >>",
}


def plan_of(root, files):
    return compile_project(load_project(write_project(root, files)))


def run(**changes):
    passed = Record("run-1", "run", rows_read=40, rows_total=40, table_version=0, tests=[Outcome("row_count", PASSED)])
    return replace(passed, **changes)


def table(node=0, record=None, **changes):
    record = record or run()
    about = {"description": "", "published": True, "k": 5, "unit": "people", "traits": ("region",)}
    return replace(Table("", "current", "", 0, "0123abcd", record, node=node, runs=(record,), **about), **changes)


def report_of(plan, **changes):
    """`changes` go to each table."""
    lineage = trace_lineage(plan, list(plan.models))
    stored = [number for number, node in enumerate(lineage.nodes) if node.kind not in ("source", "ephemeral")]
    tables = tuple(table(number, **changes) for number in stored)
    return Report(plan.project.settings.name, "2026-01-01T09:00:00+00:00", "0.1.0", None, lineage, tables)


def many_models(count):
    """The files of a project of that many models, in chains of four over one source each."""
    columns = "[{name: email, class: email}, {name: zip, class: postal_code}, {name: total, class: public}]"
    tables = [f"{{name: t{n}, path: t{n}.csv, subject: email, columns: {columns}}}" for n in range(count // 4)]
    files = {"models/sources.yml": f"sources: [{{name: landing, tables: [{', '.join(tables)}]}}]"}
    for n in range(count // 4):
        protected = "<< pseudonymize('email') >> as person, << postal_prefix('zip') >> as region, total"
        files[f"models/base_{n}.sql"] = f"select {protected} from << source('landing', 't{n}') >>"
        files[f"models/clean_{n}.sql"] = f"select * from << ref('base_{n}') >> where total > 0"
        files[f"models/both_{n}.sql"] = (
            f"select a.person, a.region, b.total from << ref('clean_{n}') >> a "
            f"join << ref('base_{n // 2}') >> b on a.person = b.person"
        )
        files[f"models/mart_{n}.sql"] = f"select person, sum(total) as total from << ref('both_{n}') >> group by 1"
    return files
