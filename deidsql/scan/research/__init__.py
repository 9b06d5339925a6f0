"""`scan --write --for research`: pseudonyms, shifted dates, coarsened traits, and nothing that only identifies."""

from collections.abc import Sequence
from datetime import date

from deidsql.project.records import Project
from deidsql.scan.draft import Proposal, model_names
from deidsql.scan.findings import TableFinding
from deidsql.scan.research.models import answers_model, table_model
from deidsql.scan.research.study import find_study
from deidsql.scan.tables import unused


def propose(project: Project, findings: Sequence[TableFinding]) -> Proposal:
    study = find_study(project, findings)
    models = {one.table.id: sql for one in study.new_tables if (sql := table_model(one, study))}
    names, files = model_names(project, study.findings), {}
    taken = {*names.values(), *map(str.lower, project.models)}
    for finding in filter(study.is_about_them, study.new_tables):
        if sql := answers_model(finding):
            name = unused(f"{names[finding.table.id]}_traits", taken)
            files[f"models/{finding.table.source}/{name}.sql"] = sql
    scope = f"scope: study-{date.today()}  # another study gets other pseudonyms and shifts"
    note = "Check each table's `subject`, by which its dates are shifted. Each model says what it leaves out."
    return Proposal(study.findings, models, settings=[scope], files=files, notes=[note])
