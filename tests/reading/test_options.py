from dataclasses import replace

import pytest

from deidsql.errors import StartError
from deidsql.reading.connections import jdbc_options, kafka_options, with_secrets
from deidsql.reading.options import check_source
from tests.reading.tables import PLACE, source

DATABASE = {"url": "jdbc:postgresql://db/shop", "dbtable": "people"}
TOPIC = {"bootstrap_servers": "broker:9092", "topic": "people"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (source("id", options={"encodng": "x"}), "did you mean `encoding`"),
        (source("id", options={"encoding": "rot13"}), "must be an encoding"),
        (source("id", options={"sep": "||"}), "one character"),
        (source("id", options={"sep": '"'}), "must differ"),
        (source("id", "parquet", options={"max_file_mb": "4000"}), "from 1 to 2000"),
        (source("id", options={"time_zone": "../Mars"}), "a zone such as"),
        (source("id", options={"dateFormat": "dd/MM/yyyy"}), "its own `format`"),
        (source("id", "parquet", options={"sep": ";"}), "not an option of a parquet source"),
        (source("born date DD/MM/YYYY"), "the day dd"),
        (source("born date dd/mm/yyyy"), "mm is the minute"),
        (source("born date %d/%m/%Y"), "the year is yyyy"),
        (source("at timestamp yyyy-MM-dd hh:mm"), "AM or PM"),
        (source("n int german"), "decimal comma"),
        (source("id", "jdbc", connection=DATABASE | {"partitionColum": "id"}), "did you mean `partitionColumn`"),
        (source("id", "jdbc", connection=DATABASE | {"password": "canary"}), "password: env:NAME"),
        (source("id", "jdbc", connection=DATABASE | {"url": "jdbc:x://db?password=canary"}), "password in its `url`"),
        (source("id", "jdbc", connection=DATABASE | {"query": "select 1"}), "exactly one of"),
        (source("id", "jdbc", connection=DATABASE | {"numPartitions": "4"}), "needs a `partitionColumn`"),
        (source("id", "kafka", connection={"topic": "people"}), "needs `bootstrap_servers`"),
        (source("id", "kafka", connection=TOPIC | {"kafka.sasl.jaas.config": "canary"}), "from the environment"),
    ],
)
def test_a_setting_that_is_not_understood_stops_the_run(table, message):
    with pytest.raises(StartError, match=message) as caught:
        check_source(table)
    assert caught.value.place == PLACE
    assert "canary" not in str(caught.value)


def test_a_birth_year_of_two_digits_needs_its_century():
    table = source("born date dd/MM/yy")
    table = replace(table, columns=(replace(table.columns[0], class_="birth_date"),))
    with pytest.raises(StartError, match="century_start"):
        check_source(table)
    check_source(replace(table, options={"century_start": "1926"}))


def test_a_password_is_needed_only_to_read(monkeypatch):
    monkeypatch.delenv("DB_PASSWORD", raising=False)
    table = source("id", "jdbc", connection=DATABASE | {"password": "env:DB_PASSWORD"})
    check_source(table)
    with pytest.raises(StartError, match="DB_PASSWORD, which is not set"):
        with_secrets(table, jdbc_options(table))


def test_a_topic_is_read_from_its_earliest_committed_message():
    assert kafka_options(source("id", "kafka", connection=TOPIC)) == {
        "kafka.bootstrap.servers": "broker:9092",
        "subscribe": "people",
        "startingOffsets": "earliest",
        "kafka.isolation.level": "read_committed",
    }
