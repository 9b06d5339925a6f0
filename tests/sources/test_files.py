import gzip
import os
from datetime import UTC, date, datetime

import pytest

from deidsql.errors import DeidsqlError
from deidsql.runtime.sources.read import BAD, list_files, read_source
from tests.reading.tables import PLACE, source
from tests.sources.frames import land, rows_of


def test_a_folder_is_one_table_whatever_each_file_looks_like(spark, tmp_path):
    land(
        tmp_path,
        {
            "a [1].csv": "id,born,zip\n1,2001-02-03,01234\n2,03/04/2021,2\n",
            "2021/b.csv.gz": gzip.compress(b"Title\n\nZIP;Tier;zoe@example.com;Born;ID\n00501;x;y;23.04.1999;3\n"),
            "empty.csv": "",
            "README.md": "notes",
            "_SUCCESS": "x",
            ".hidden.csv": "id,born,zip\n9,,\n",
        },
    )
    table = source("id int; born date; zip", path=tmp_path)
    read = read_source(spark, table)
    rows, [bad] = rows_of(read.frame)
    assert rows == [(1, date(2001, 2, 3), "01234"), (3, date(1999, 4, 23), "00501")]
    assert (bad["file"], bad["position"], bad["column"]) == (f"{tmp_path}/a [1].csv", 3, "born")
    assert read.frame.dtypes[:3] == [("id", "int"), ("born", "date"), ("zip", "string")]
    assert read.frame.columns[3:] == [BAD]
    assert read.new_columns == ("Tier", "1 not named here")

    os.utime(tmp_path / "a [1].csv", (1_600_000_000, 1_600_000_000))
    first, _ = list_files(spark, table)
    assert (first.size, first.modified) == (46, datetime.fromtimestamp(1_600_000_000, UTC))
    assert [row[0] for row in rows_of(read_source(spark, table, [first.path]).frame)[0]] == [1]
    assert rows_of(read_source(spark, table, []).frame) == ([], [])


def test_json_needs_each_key_in_some_record_of_the_source(spark, tmp_path):
    land(tmp_path, {"a.json": '[{"id": 1, "user": {"email": "e", "ssn": 1}}]', "b.jsonl": '{"id": 2}\n'})
    table = source("id int; user.email; id2 map<string,int>", "json", tmp_path)
    with pytest.raises(DeidsqlError, match="no column `id2`"):
        read_source(spark, table)
    table = source("id int; user.email", "json", tmp_path)
    read = read_source(spark, table)
    assert (rows_of(read.frame), read.new_columns) == (([(1, {"email": "e"}), (2, None)], []), ("user.ssn",))
    assert rows_of(read_source(spark, table, [f"{tmp_path}/b.jsonl"]).frame) == ([(2, None)], [])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "nothing is there"),
        ({"a.csv": ""}, "no file with anything in it"),
        ({"a.csv": "id,zip\n", "b.xlsx": "x"}, r"b\.xlsx is no csv file"),
        ({"a.csv": "id,zip\n", "b.csv": "id\n1\n"}, r"b\.csv has no column `zip`"),
    ],
)
def test_a_fault_of_a_file_names_the_source(spark, tmp_path, files, message):
    land(tmp_path / "in", files)
    with pytest.raises(DeidsqlError, match=message) as caught:
        read_source(spark, source("id; zip", path=tmp_path / "in"))
    assert caught.value.place == PLACE


def test_a_file_on_disk_has_no_size_limit_and_is_checked_to_its_end(spark, tmp_path):
    land(tmp_path, {"a.csv": b"id\n" + (b"7" * 99 + b"\n") * 30_000 + b"Zo\xeb Canary\n"})
    with pytest.raises(Exception, match=r"<deidsql-error>.*a\.csv is not UTF-8") as caught:
        read_source(spark, source("id", path=tmp_path, options={"max_file_mb": "1"})).frame.count()
    assert "Canary" not in str(caught.value)
