"""Which input an incremental or streaming model takes its new rows from, and whether its SQL is right on a part."""

from collections.abc import Sequence
from dataclasses import replace

from deidsql.compiler.draft import Relation, Slots, carry
from deidsql.compiler.plan import WATERMARK
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.project.records import ModelConfig, Project
from deidsql.transforms.sql import DATES, NUMBERS
from deidsql.transforms.values import Value

# By source id or stored model: its columns and nested fields.
Inputs = dict[str, dict[str, Value]]
_DOWNSTREAM = "do that in a `table` downstream; config(publish=false) keeps this model private"


def check_settings(project: Project, config: ModelConfig, reads: Sequence[str]) -> None:
    streams = [name for name in reads if name in project.sources and project.sources[name].format == "kafka"]
    if streams and config.materialized != "streaming":
        raise DeidsqlError(f"{streams[0]} is a Kafka topic", "read it in a model with materialized='streaming'")
    if config.materialized == "table":
        for name in ("watermark", "lookback", "max_lateness"):
            if getattr(config, name) is not None:
                raise DeidsqlError(f"`{name}` has no effect on a table", "set materialized='incremental', or drop it")
        return
    for name in ("max_lateness", "lookback"):
        if getattr(config, name) is not None and not config.watermark:
            raise DeidsqlError(f"`{name}` needs `watermark`, the column that says how late a row is")
    if config.suppress_small_groups:
        raise DeidsqlError(
            f"`suppress_small_groups` needs the whole table, which {_a(config)} model never sees", _DOWNSTREAM
        )


def _a(config: ModelConfig) -> str:
    return "an incremental" if config.materialized == "incremental" else "a streaming"


def find_feed(project: Project, config: ModelConfig, inputs: Inputs) -> tuple[str, ModelConfig]:
    """The feed, and the settings with the watermark under its plain name."""
    sources = [name for name in inputs if name in project.sources]
    streams = [name for name in sources if project.sources[name].format == "kafka"]
    if len(streams) > 1:
        raise DeidsqlError("a streaming model reads one Kafka topic", "give each a model of its own")
    if not config.watermark:
        candidates = streams or sources or list(inputs)
        if len(candidates) != 1:
            raise DeidsqlError(
                f"it is unclear where the new rows come from: {' or '.join(candidates) or 'it reads no table'}",
                "name the feed's column, as in config(watermark='orders.updated_at'), or read the others as models",
            )
        return candidates[0], config
    wanted = config.watermark.lower()
    found = [
        (name, column)
        for name in streams or inputs
        for column in inputs[name]
        if wanted in (f"{prefix}{column}".lower() for prefix in ("", f"{name}.", f"{name.rpartition('.')[2]}."))
    ]
    found = [pair for pair in found if pair[0] in sources] or found
    if not found:
        columns = [column for fields in inputs.values() for column in fields]
        raise DeidsqlError(f"no input has the watermark column `{config.watermark}`", did_you_mean(wanted, columns))
    if len(found) > 1:
        choices = " or ".join(f"'{name}.{column}'" for name, column in found)
        raise DeidsqlError("it is unclear where the new rows come from", f"set the watermark to {choices}")
    feed, column = found[0]
    _check_watermark(config, column, inputs[feed][column])
    return feed, replace(config, watermark=column)


def _check_watermark(config: ModelConfig, name: str, value: Value) -> None:
    if step := next((s for trace in value.own for s in trace.steps if s.keyed or s.hides), None):
        raise DeidsqlError(f"the watermark `{name}` came through `{step.macro}`, so new rows need not have later ones")
    if value.kind not in (*DATES, *NUMBERS, None):
        raise DeidsqlError(
            f"the watermark `{name}` is {value.type}, which does not sort by time",
            "set its `data_type` to timestamp, date or a number",
        )
    numeric = value.kind in NUMBERS
    if value.kind and config.lookback and isinstance(config.lookback, int) != numeric:
        raise DeidsqlError(f"for the watermark `{name}`, `lookback` is {'a number' if numeric else 'a time: 3 days'}")
    if numeric and config.max_lateness:
        raise DeidsqlError(f"`max_lateness` needs a date or timestamp for a watermark, and `{name}` is a number")


def check_feed(relation: Relation, feed: str, config: ModelConfig, slots: Slots) -> None:
    """Adds the hidden watermark to `slots`, where rows are merged by it."""
    if reason := relation.reads.get(feed):
        raise DeidsqlError(
            f"{_a(config)} model sees only the new rows of {feed}, so {reason} over them would be wrong", _DOWNSTREAM
        )
    if feed not in relation.reads:
        raise DeidsqlError(f"the model does not read its feed, {feed}, in every run", "read it outside of `if`")
    if not (config.unique_key and config.watermark):
        return
    for row in relation.rows if relation.slot else ():
        for name, value in row.fields.items():
            through_union = [(t.source, t.column, t.steps) for t in value.own] == [(feed, config.watermark, ())]
            if (row.input, name) == (feed, config.watermark) or (row.input is None and through_union and value.whole):
                slots.setdefault(str(relation.slot), {})[WATERMARK] = carry(slots, value.sql, row.route)
                return
    raise DeidsqlError(
        f"the outermost SELECT cannot reach the watermark `{config.watermark}`",
        "put the UNION in a CTE that keeps that column, and select from it",
    )
