"""A small project on disk, driven through the command line in the tests' Spark session."""

import csv
import io
import json
import os
from pathlib import Path

import pyarrow.parquet as pq
from click.testing import CliRunner

from deidsql.cli.main import cli
from deidsql.keys.key import parse_key
from deidsql.udfs.digests import hex_digests
from tests.projects import KEY, write_project

PEOPLE = """
    sources:
      - name: landing
        tables:
          - name: people
            path: data/people
            format: csv
            subject: email
            columns:
              - {name: id, class: public, data_type: int}
              - {name: email, class: email}
              - {name: name, class: name}
              - {name: card, class: card}
              - {name: job, class: quasi}
              - {name: remark, class: public}
              - {name: seen, class: date, data_type: timestamp}
"""
FROM_PEOPLE = "from << source('landing', 'people') >>"
KEYED = "select id, << pseudonymize('email') >> as person"


def email(number):
    return f"canary{number}@example.com"


def person(number, **changes):
    return {
        "id": number,
        "email": email(number),
        "name": f"Canary Person{number}",
        "card": f"4000-1234-5678-{number:04}",
        "job": "baker",
        "remark": "fine",
        "seen": "2025-01-01 00:00:00",
    } | changes


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def pseudonym(number, key=KEY):
    subkey = parse_key(key, "a test").subkey("pseudonymize", "")
    return hex_digests(subkey, "email", [email(number)], "US", 32)[0].as_py()


def bytes_under(folder):
    """All that its files and their names hold, with Parquet unpacked."""
    parts = []
    for path in Path(folder).rglob("*"):
        parts.append(os.fsencode(path.relative_to(folder)))
        if path.is_file():
            parts.append(path.read_bytes())
        if path.is_file() and path.suffix == ".parquet":
            parts.append(str(pq.ParquetFile(path).read().to_pylist()).encode())
    return b"\n".join(parts)


class Shop:
    def __init__(self, root, spark=None, sources=PEOPLE):
        self.root, self.spark = root, spark
        self.env = {"DEIDSQL_KEY": KEY}
        self.said = ""
        self.write({"models/sources.yml": sources} if sources else {})

    def write(self, files):
        write_project(self.root, files)

    def model(self, name, sql):
        self.write({f"models/{name}.sql": sql})

    def land(self, name, *people):
        self.write({f"data/people/{name}.csv": as_csv([person(p) if isinstance(p, int) else p for p in people])})

    def source_setting(self, line):
        self.write({"models/sources.yml": PEOPLE.replace("subject:", f"{line}\n            subject:")})

    def __call__(self, *words, status=0, stdin=None):
        """What the command printed."""
        result = CliRunner().invoke(cli, [*map(str, words), "--project-dir", str(self.root)], stdin, self.env)
        self.said += result.output
        assert result.exit_code == status, result.output
        return result.output

    def results(self):
        return {one["model"]: one for one in json.loads((self.root / "target/run_results.json").read_text())["results"]}

    def table(self, name):
        """`name` is a model, or a path from the project's folder."""
        return self.spark.read.format("delta").load(str(self.root / (name if "/" in name else f"warehouse/{name}")))

    def rows(self, name, *columns):
        return sorted(map(tuple, self.table(name).select(*columns or "*").collect()), key=repr)

    def column(self, name, column):
        return sorted(value for (value,) in self.table(name).select(column).collect())

    def versions(self, name):
        return sorted(int(path.stem) for path in (self.root / "warehouse" / name / "_delta_log").glob("0*.json"))
