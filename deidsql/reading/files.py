"""Read or survey one CSV or JSON file, or a batch of messages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import pyarrow as pa

from deidsql.reading.csv_rows import Splitter, read_csv
from deidsql.reading.fields import Field, Unfit
from deidsql.reading.json_rows import Record, convert_records, json_records, record_of
from deidsql.reading.json_values import dotted_keys
from deidsql.reading.lines import open_text
from deidsql.reading.names import candidates, fold, undeclared
from deidsql.reading.options import Layout

_RECORDS_SURVEYED = 5_000
_MOST_NEW = 1_000


@dataclass
class Survey:
    """What a file says of its columns."""

    has_content: bool = False
    absent: set[str] = field(default_factory=set)  # declared JSON fields that no record had
    present: set[str] = field(default_factory=set)
    new: dict[str, None] = field(default_factory=dict)  # raw names in order: print them through `names.printable`


def read_file(data: IO[bytes], layout: Layout, file: str) -> Iterator[pa.RecordBatch]:
    """Batches of `convert.schema_of(layout)`. A fault of the whole file is a DeidsqlError."""
    with open_text(data, layout.options, file) as text:
        if layout.format == "csv":
            yield from read_csv(text, layout, file)
        else:
            yield from convert_records(json_records(text, file), layout)


def read_messages(messages: Iterable[tuple[str, int, bytes]], layout: Layout) -> Iterator[pa.RecordBatch]:
    """Like `read_file`, for JSON messages given as place, position and value."""
    return convert_records((_message(*message, layout) for message in messages), layout)


def _message(place: str, position: int, value: bytes, layout: Layout) -> Record:
    try:
        record = record_of(place, position, value.decode("utf-8-sig"))
    except UnicodeDecodeError:
        # A topic cannot be saved again as a file can, so one such message must not stop it for good.
        return Record(place, position, value.decode(errors="backslashreplace"), Unfit("is not UTF-8 text; send JSON"))
    if type(record.value) is dict:
        heads = {fold(name) for key in record.value for name in (key, key.partition(".")[0])}
        if not any(fold(one.name) in heads for one in layout.fields):
            return record._replace(text="{}", value=Unfit("has none of the declared columns; check `columns`"))
    return record


def survey_file(data: IO[bytes], layout: Layout, file: str) -> Survey:
    """Reads a CSV file's header; of JSON, the first records, and on until each declared field has been seen."""
    survey = Survey()
    with open_text(data, layout.options, file) as text:
        if layout.format == "csv":
            splitter = Splitter(text, layout, file)
            names = splitter.header.names if splitter.header else ()
            return Survey(bool(names), new=dict.fromkeys(undeclared(splitter.declared, names)))
        for count, record in enumerate(json_records(text, file)):
            survey.has_content = True
            _survey_object(record.value, layout.fields, "", survey, count < _RECORDS_SURVEYED)
            if count >= _RECORDS_SURVEYED and survey.absent <= survey.present:
                break
    survey.absent -= survey.present
    return survey


def _survey_object(value: Any, fields: Sequence[Field], prefix: str, survey: Survey, note_new: bool) -> None:
    if type(value) is not dict:
        return
    keys, used = tuple(value), set[str]()
    for one in fields:
        if matches := [keys[index] for index in candidates(one.name, keys)]:
            inner = value[matches[0]]
        elif one.is_struct and (dotted := dotted_keys(one, keys)):
            matches, inner = list(dotted.values()), {rest: value[key] for rest, key in dotted.items()}
        else:
            survey.absent.add(one.label)
            continue
        used.update(matches)
        survey.present.add(one.label)
        _survey_inside(inner, one, survey, note_new)
    if note_new and len(survey.new) < _MOST_NEW:
        survey.new |= dict.fromkeys(prefix + key for key in keys if key not in used)


def _survey_inside(value: Any, one: Field, survey: Survey, note_new: bool) -> None:
    if one.is_struct:
        _survey_object(value, one.children, f"{one.label}.", survey, note_new)
    elif one.is_list and type(value) is list:
        for element in value:
            _survey_inside(element, one.children[0], survey, note_new)
