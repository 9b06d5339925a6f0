"""What a model adds to its release: the keys that join it to others, its quasi-identifiers, and parts of values."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product

from deidsql.compiler.plan import Column, CompiledModel
from deidsql.compiler.release.exposure import UNITS, Exposure, Interval, Key, KeyRole, Part, Trait
from deidsql.compiler.trace.calendars import unit_of
from deidsql.compiler.trace.columns import is_quasi
from deidsql.compiler.trace.draft import Output
from deidsql.macros.sql import DATES, NESTED
from deidsql.macros.values import CASELESS, LOOKUP, Form, Role, Trace
from deidsql.project.records import SourceTable
from deidsql.project.sources.subjects import kind_of, subject_kind
from deidsql.recognize.name_patterns import suggest_class

_PERSONAL = ("email", "phone", "national_id", "card", "account")  # one value of these means one person


def exposure_of(
    model: CompiledModel,
    outputs: Sequence[Output],
    sources: Mapping[str, SourceTable],
    done: Mapping[str, CompiledModel],
) -> Exposure:
    pairs = list(zip(model.columns, outputs, strict=True))
    quasi = [(column, output) for column, output in pairs if column.name in model.quasi_identifiers]
    owners = {trace.source for _, output in quasi for trace in output.value.traces if is_quasi(trace)}
    people = {kind for source in owners if (kind := subject_kind(sources[source]))}
    return Exposure(
        scope=model.scope,
        k=model.config.k_anonymity or 1,
        people=tuple(sorted(people)),
        keys=tuple(key for column, output in pairs if (key := _key(column, output, owners, sources))),
        traits=tuple(Trait(column.name, _meaning(model, column, output, done)) for column, output in quasi),
        parts=tuple(dict.fromkeys([*_parts(outputs, sources), *_looked_up(outputs)])),
        of_events=_is_of_events(outputs, [output for _, output in quasi], sources),
        intervals=tuple(dict.fromkeys(one for output in outputs for one in _intervals(output, sources))),
        dates=tuple(dict.fromkeys(part for output in outputs for part in _dates(output))),
    )


def _is_of_events(outputs: Sequence[Output], quasi: Sequence[Output], sources: Mapping[str, SourceTable]) -> bool:
    """Whether it stores a known date, beside the subject of that date's source. One with birth dates lists everyone."""
    dated = {trace.source for output in quasi for trace in output.value.own if trace.quasi}
    keyed = {trace.source for output in outputs for trace in output.value.own if trace.is_subject}
    return any(all(one.class_ != "birth_date" for one in sources[name].columns) for name in dated & keyed)


def _key(column: Column, output: Output, owners: set[str], sources: Mapping[str, SourceTable]) -> Key | None:
    own = output.value.own
    if not own or output.value.kind in NESTED or not output.value.whole or column.quasi:
        return None
    spaces = {_space(trace, sources) for trace in own}
    if len(spaces) > 1 or not (space := spaces.pop()):
        return None
    kinds = tuple(sorted({str(subject_kind(sources[source])) for source in column.subject_of}))
    described = {subject_kind(sources[source]) for source in owners}
    if column.subject_of:
        role = KeyRole.PERSON if described & {*kinds, None} else KeyRole.OTHER_PERSON
    else:
        role = KeyRole.PERSON if all(t.class_ in _PERSONAL and t.source in owners for t in own) else KeyRole.ROW
    # A code made from several values matches no code in another column.
    keyed = [trace for trace in own if len(trace.steps) == 1 and trace.steps[0].keyed and column.exact]
    unclaimed = [trace for trace in keyed if trace.class_ == "id" and not trace.entity and not column.subject_of]
    numbered = bool(column.subject_of) and any(trace.class_ not in CASELESS for trace in keyed)
    return Key(column.name, space, role, (unclaimed or own)[0].label, kinds, numbered, bool(unclaimed))


def _space(trace: Trace, sources: Mapping[str, SourceTable]) -> str | None:
    if not all(step.one_to_one for step in trace.steps):
        return None
    if coded := [(step.macro, step.codes.form, step.entity) for step in trace.steps if step.codes]:
        return hashlib.sha256(json.dumps(coded).encode()).hexdigest()[:16]  # a form may hold a salt
    if not (trace.is_subject or trace.class_ in ("id", *_PERSONAL) or suggest_class(trace.column) == "id"):
        return None
    table = sources[trace.source]
    return f"raw {kind_of(table, table.column(trace.column))}"


def _meaning(model: CompiledModel, column: Column, output: Output, done: Mapping[str, CompiledModel]) -> str:
    if copied := output.value.copy_of:
        traits = done[copied[0]].exposure.traits if copied[0] in done else ()
        return next((trait.meaning for trait in traits if trait.column == copied[1]), ".".join(copied))
    if not column.exact or any(trace.role is Role.CONDITION for trace in output.value.traces):
        return f"{model.name}.{column.name}"
    labels = sorted({trace.label for trace in output.value.own})
    return json.dumps([labels, column.macro, column.params, model.config.standard], sort_keys=True, default=str)


def _parts(outputs: Sequence[Output], sources: Mapping[str, SourceTable]) -> Iterator[Part]:
    readable = [
        (output, trace)
        for output in outputs
        for trace in output.value.traces
        if trace.source and trace.role is not Role.CONDITION and not trace.hidden and not trace.pooled
    ]
    shifted = {trace.label for _, trace in readable if trace.shift}
    for output, trace in readable:
        is_date = trace.class_ in ("date", "birth_date") or trace.label in shifted
        is_date |= output.value.kind in DATES or sources[trace.source].column(trace.column).data_type in DATES
        yield from (Part(output.name, trace.label, form) for form in _forms(trace, is_date))


def _looked_up(outputs: Sequence[Output]) -> Iterator[Part]:
    """A calendar's month or weekday, joined by a raw date, shows what a macro would."""
    for output in outputs:
        dates = (t for t in output.value.traces if t.steps == (LOOKUP,) and t.class_ in ("date", "birth_date"))
        units = (unit_of(t.column) for t in output.value.own if t.class_ == "public" and not t.has_subject)
        for date, unit in product(dates, filter(None, units)):
            yield from (Part(output.name, date.label, form) for form in ("real", unit))


def _forms(trace: Trace, is_date: bool) -> Iterator[str]:
    shown = [step.shows for step in trace.steps if step.shows]
    # A week or a weekday tells of the real day only if it was taken from that.
    of_real_day = trace.class_ != "public" and not trace.shift
    yield from (form for form in shown if form.startswith("ends") or (of_real_day and form == trace.steps[0].shows))
    if trace.shift and trace.role is Role.OWN:
        yield f"shifted by {trace.shift.subject} with max_days={trace.shift.shift}"
    # The time between two dates is the same before and after a shift, so it tells nothing of it.
    if is_date and "interval" not in shown:
        yield "shifted" if trace.shift else "real"


def _date_traces(output: Output) -> tuple[list[Trace], list[Trace]]:
    """The dates of which it holds only the time between them, and the others that it shows."""
    dates = [t for t in output.value.traces if t.class_ in ("date", "birth_date") and t.steps]
    dates = [t for t in dates if t.role is not Role.CONDITION and not t.hidden and not t.pooled]
    measuring = {trace.steps[0].macro for trace in dates if trace.steps[0].shows == "interval"}
    return [t for t in dates if t.steps[0].macro in measuring], [t for t in dates if t.steps[0].macro not in measuring]


def _intervals(output: Output, sources: Mapping[str, SourceTable]) -> Iterator[Interval]:
    for start, end in permutations(_date_traces(output)[0], 2):
        if start.label != end.label and output.value.kind != "boolean":
            units = end.steps[0].tells  # `time_between` lists none, as it counts days at least
            to_known = sources[end.source].column(end.column).quasi and (not units or "month" in units)
            yield Interval(output.name, start.label, end.label, to_known)


def _dates(output: Output) -> Iterator[Part]:
    # A shift is by whole days, so the hour tells nothing of it.
    for trace in (trace for trace in _date_traces(output)[1] if trace.steps[0].shows != "hour"):
        step, is_whole = trace.steps[-1], trace.form is Form.WHOLE
        units = [unit for unit in UNITS if is_whole and not step.measures and (step.shift or unit in step.tells)]
        yield from (Part(output.name, trace.label, form) for form in ["shifted" if trace.shift else "real", *units])
