"""Take a model's new rows from a folder of files, a table or another model, in one increment."""

from dataclasses import replace

from deidsql.compiler.plan import CompiledModel
from deidsql.errors import DeidsqlError
from deidsql.runtime.candidate import Candidate
from deidsql.runtime.increments.increment import Increment
from deidsql.runtime.increments.ledger import FILE_FORMATS, arrivals, ledger_name
from deidsql.runtime.increments.start import Start
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.results import Record
from deidsql.runtime.sources.read import read_source


def build_increment(inputs: Inputs, model: CompiledModel, record: Record, start: Start) -> Candidate | None:
    """None if nothing has arrived."""
    spark, config = inputs.workspace.spark, model.config
    table = inputs.workspace.project.sources.get(str(model.feed))
    if table is None or table.format not in FILE_FORMATS:
        if not config.unique_key and not model.incremental_query:
            raise DeidsqlError(
                f"each run would append all of {model.feed} again",
                "give config(unique_key=..., watermark=...), or make the model `streaming`",
            )
        fed = inputs.whole(table).frame if table else inputs.relation(str(model.feed)).rows
        return Increment(inputs, model, record, start, start.state).build(fed)

    arrived = arrivals(spark, table, start.state.files)
    if arrived.changed and not config.unique_key and not model.incremental_query:
        raise DeidsqlError(
            f"{ledger_name(table, arrived.changed[0])} of {table.id} changed after it was loaded",
            "appending it again would double its rows: restore it and land new rows in a new file",
            "or give the model a `unique_key`, or rebuild it with --full-refresh",
        )
    files = [file.path for file in arrived.new + arrived.changed]
    if not files and start.old is not None and not start.new_rules:
        return None
    fed = inputs.landed(table, read_source(spark, table, files)).frame
    candidate = Increment(inputs, model, record, start, replace(start.state, files=arrived.ledger)).build(fed)
    if config.watermark and arrived.new and (older := fed.count() - record.rows_read) > 0:
        record.notes.append(
            f"{older:,} rows of the new or changed files were left out: older than the mark less `lookback`, or erased"
        )
    return candidate
