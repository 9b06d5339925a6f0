import io
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from deidsql.errors import DeidsqlError
from deidsql.reading.files import read_file, survey_file
from deidsql.reading.options import layout_of
from tests.reading.tables import source, split

NOON = datetime(2021, 4, 23, 12)


def parquet(columns):
    data = io.BytesIO()
    pq.write_table(pa.table(columns), data)
    return data


def read(columns, declared, file="a.parquet"):
    batches = read_file(parquet(columns), layout_of(source(declared, "parquet")), file)
    return split([row for batch in batches for row in batch.to_pylist()])


def test_what_pandas_writes_is_read_exactly():
    columns = {
        "id": [4_100_000_000_000_000.0, None],
        "number": [100_000_000_000.0, 2.0],
        "at": pa.array([NOON, None], pa.timestamp("ns", "Europe/Berlin")),
        "tier": pa.array(["a", "b"]).dictionary_encode(),
    }
    assert read(columns, "id; number bigint; at timestamp; tier; zip", "/zip=012%2F3/a.parquet") == (
        [("4100000000000000", 10**11, NOON.replace(tzinfo=UTC), "a", "012/3"), (None, 2, None, "b", "012/3")],
        [],
    )


def test_nanoseconds_are_cut_only_on_request():
    columns = {"at": pa.array([1_001], pa.timestamp("ns"))}
    assert "microsecond" in read(columns, "at timestamp")[1][0]["reason"]
    assert read(columns, "at timestamp_ntz yyyy-MM-dd HH:mm:ss.SSSSSSSSS")[0] == [
        (datetime(1970, 1, 1, microsecond=1),)
    ]


def test_only_declared_fields_leave_a_nested_column():
    columns = {
        "items": [[{"ssn": "hidden", "N": "1"}, None], None, [{"ssn": "hidden", "N": "x"}]],
        "geo.city": ["Salem", None, None],
        "tags": pa.array([[("a", 1)], None, []], pa.map_(pa.string(), pa.int64())),
    }
    declared = "items[].n int; geo.city; tags map<string,int>"
    rows, [bad] = read(columns, declared)
    assert rows == [([{"n": 1}, None], {"city": "Salem"}, [("a", 1)]), (None, {"city": None}, None)]
    assert (bad["position"], bad["column"], "hidden" in bad["record"]) == (3, "items[].n", False)
    assert list(survey_file(parquet(columns), layout_of(source(declared, "parquet")), "a").new) == ["items[].ssn"]


@pytest.mark.parametrize(
    ("declared", "message"), [("user", "is of type struct"), ("user.mail", r"did you mean `user\.email`")]
)
def test_a_declaration_that_does_not_fit_the_schema_is_an_error(declared, message):
    with pytest.raises(DeidsqlError, match=message):
        read({"user": [{"email": "e"}]}, declared)
