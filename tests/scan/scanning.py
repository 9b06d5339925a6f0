"""Scan invented tables."""

import csv
import io

from click.testing import CliRunner

from deidsql.cli.scan import scan
from deidsql.project.records import Project, Settings
from deidsql.scan.scan import scan_tables
from deidsql.scan.tables import find_tables
from tests.projects import write_project


def as_csv(columns, sep=",", header=True):
    text = io.StringIO()
    csv.writer(text, delimiter=sep).writerows([*[list(columns)] * header, *zip(*columns.values(), strict=True)])
    return text.getvalue().encode()


def findings(path, rows=1000, spark=None, **options):
    project = Project(None, Settings("test"), {}, {})
    return list(scan_tables(project, find_tables(project, str(path), options), rows, print, spark))


def scanned(folder, content, name="t.csv", **options):
    (folder / name).write_bytes(as_csv(content) if isinstance(content, dict) else content)
    [finding] = findings(folder / name, **options)
    assert finding.error is None
    return finding


def classes(finding):
    """What a draft would say."""
    return {column.name: column.class_ if column.sure else None for column in finding.columns}


def command(root, *arguments, files=None):
    if files is not None:
        write_project(root, files)
    return CliRunner().invoke(scan, [*map(str, arguments), "--project-dir", str(root)], catch_exceptions=False)
