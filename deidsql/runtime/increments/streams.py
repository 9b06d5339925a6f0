"""Take what has arrived in Kafka or a Delta table, a micro-batch at a time, exactly once."""

import uuid
from collections.abc import Callable
from dataclasses import replace

from pyspark.sql import DataFrame

from deidsql.compiler.plan import CompiledModel
from deidsql.errors import DeidsqlError
from deidsql.runtime.increments.ledger import FILE_FORMATS
from deidsql.runtime.increments.start import Start
from deidsql.runtime.increments.state import State, load_state, state_folder
from deidsql.runtime.session import is_connect
from deidsql.runtime.sources.read import parse_batch, stream_source
from deidsql.runtime.workspace import Workspace

# Commits the rows from this start with this state, or raises.
Commit = Callable[[DataFrame, Start, State], None]


def is_stream(workspace: Workspace, model: CompiledModel) -> bool:
    """A folder needs no stream: its ledger of files does the same, and tells `purge` what was loaded."""
    table = workspace.project.sources.get(str(model.feed))
    return model.config.materialized == "streaming" and (table is None or table.format not in FILE_FORMATS)


def drain(workspace: Workspace, model: CompiledModel, start: Start, commit: Commit) -> None:
    spark, table = workspace.spark, workspace.project.sources.get(str(model.feed))
    if is_connect(spark):
        raise DeidsqlError("over Spark Connect only a folder can be streamed", "use `master:`, or deidsql.run()")
    if table:
        stream = stream_source(spark, table)
    else:
        stream = spark.readStream.format("delta").load(workspace.place_of(str(model.feed)).uri)
    failures: list[BaseException] = []

    def take(batch: DataFrame, number: int) -> None:
        nonlocal start
        # Spark offers a batch again if it was killed between our commit and its own.
        if number > start.state.batch:
            commit(parse_batch(table, batch) if table else batch, start, replace(start.state, batch=number))
            start = Start(load_state(workspace, model.name) or State(), workspace.table(model.name).read())

    def on_batch(batch: DataFrame, number: int) -> None:
        # The batch belongs to a clone of the session, which has none of our later views and functions.
        view = f"deidsql_{uuid.uuid4().hex}"
        batch.createGlobalTempView(view)
        try:
            take(spark.table(f"global_temp.{view}"), number)
        except Exception as error:
            failures.append(error)
            raise DeidsqlError("the micro-batch failed") from None
        finally:
            spark.catalog.dropGlobalTempView(view)

    checkpoint = state_folder(workspace, model.name) / start.state.generation / "checkpoint"
    # Spark would count its batches from 0 again, and we would take them for committed.
    if start.state.batch >= 0 and not (checkpoint / "offsets").children():
        raise DeidsqlError(f"its checkpoint {checkpoint.path} is gone", "restore it, or rebuild it with --full-refresh")
    writer = stream.writeStream.option("checkpointLocation", checkpoint.uri).trigger(availableNow=True)
    query = writer.foreachBatch(on_batch).start()
    try:
        query.awaitTermination()
    except Exception as error:
        raise (failures[0] if failures else error) from None
    finally:
        query.stop()
    # With nothing to take, there is still a table to make, or new rules to record.
    if start.old is None or start.new_rules:
        nothing = spark.createDataFrame([], stream.schema)
        commit(parse_batch(table, nothing) if table else nothing, start, start.state)
