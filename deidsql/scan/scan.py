"""Samples and examines tables one after another. Spark starts only when a table needs it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from deidsql.errors import DeidsqlError, StartError
from deidsql.pipelines import locate
from deidsql.project.records import Project, Settings, SourceTable
from deidsql.reading.options import layout_of
from deidsql.scan.files import sample_files
from deidsql.scan.findings import TableFinding, examine
from deidsql.scan.tables import local_files
from deidsql.text import detect, pipeline

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def scan_tables(
    project: Project,
    tables: Sequence[SourceTable],
    rows: int,
    note: Callable[[str], None],
    spark: "SparkSession | None" = None,
) -> Iterator[TableFinding]:
    """A table that cannot be read gives a finding with its error, and the others go on."""
    settings = project.settings
    detector = detector_for(settings, note)
    with ExitStack() as stack:

        @cache
        def session() -> "SparkSession":
            from deidsql.engine.session import own_session, pinned

            reading = replace(project, sources={table.id: table for table in tables})  # their jars, and no others
            started = spark or stack.enter_context(own_session(reading, note))
            return stack.enter_context(pinned(started, settings.governed))

        for table in tables:
            try:
                if (files := local_files(table)) is None:
                    from deidsql.scan.remote import sample_remote, with_format

                    known = with_format(session(), table)
                    options, sample = layout_of(known).options, sample_remote(session(), known, rows)
                else:
                    known, options, sample = table, layout_of(table).options, sample_files(table, files, rows)
                if sample.bad_rows and not sample.rows:
                    raise DeidsqlError(
                        f"none of its first {sample.bad_rows:,} rows can be read as {known.format}",
                        "remove what stands before the data, or correct the file's ending",
                    )
            except StartError:
                raise
            except DeidsqlError as error:
                yield TableFinding(table, error=error)
            else:
                yield examine(known, sample, options, detector)


def detector_for(settings: Settings, note: Callable[[str], None]) -> detect.Detector:
    # Scanning only asks whether a column holds identifiers, which is not worth a download for each language.
    text = replace(settings.text, languages=settings.text.languages or (settings.text.language,))
    locate(pipeline.first_model(text), note)
    return detect.detector(text, settings.phone_region)
