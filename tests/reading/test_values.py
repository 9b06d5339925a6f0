from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from tests.reading.tables import good, read

DAY = date(2021, 4, 23)
MOMENT = datetime(2021, 4, 23, 14, 5, tzinfo=UTC)


def column(*cells, sep=","):
    return f"n{sep}value\n" + "".join(f'1{sep}"{cell}"\n' for cell in cells)


def values(declared, *cells, sep=",", **options):
    return [row[1] for row in good(column(*cells, sep=sep), f"n; value {declared}", **options)]


@pytest.mark.parametrize(
    ("declared", "expected", "cells"),
    [
        ("int", 1234, ["1234", " 1234 ", "+1234", "001234", "1,234", "1 234", "1'234", "1234.0", "１，２３４．０"]),
        ("int", -5, ["-5", "−5", "(5)", "5-"]),
        ("int", 1234567, ["1.234.567", "1,234,567", "12,34,567", "1.234567E6"]),
        ("int", -(2**31), ["-2147483648"]),
        ("bigint", 2**63 - 1, ["9223372036854775807"]),
        ("decimal(10,2)", Decimal("1234.50"), ["1234.5", "1,234.50", "1.234,50", "1234,5", "$1,234.50", "1 234,50 €"]),
        ("decimal(10,2)", Decimal("1234.50"), ["1234.5000", "1.2345e3"]),
        ("decimal(38,0)", Decimal("9" * 38), ["9" * 38]),
        ("double", 1.234, ["1.234"]),
        ("double", 0.5, [".5", "0,5", "5e-1"]),
        ("double #.##0,00", 1234.0, ["1.234", "1234,0"]),
        ("double #,##0.00", 1234.0, ["1,234"]),
        ("double 0,00", 1.234, ["1,234"]),
        ("int #.##0", 1234, ["1.234"]),
        ("double 0.00%", 0.125, ["12.5%"]),
        ("boolean", True, ["TRUE", "yes", "Y", "1"]),
        ("boolean", False, ["False", "no", "0"]),
        ("binary", b"hi", ["aGk="]),
        ("date", DAY, ["2021-04-23", "2021/4/23", "20210423", "23/04/2021", "4/23/2021", "23.04.2021", "23-Apr-2021"]),
        ("date", DAY, ["April 23rd, 2021", "Fri, 23 April 2021", "23APR2021", "2021-04-23 00:00:00"]),
        ("date", date(2021, 4, 4), ["04/04/2021"]),
        ("date dd/MM/yyyy", date(2021, 4, 3), ["03/04/2021", "3/4/2021", "2021-04-03", "03/04/2021 00:00"]),
        ("date MM/dd/yy", date(1999, 3, 4), ["03/04/99"]),
        ("date ddMMyyyy", DAY, ["23042021"]),
        ("timestamp", MOMENT, ["2021-04-23 14:05:00", "2021-04-23T14:05:00Z", "2021-04-23T16:05:00+02:00"]),
        ("timestamp", MOMENT, ["2021-04-23 09:05-05", "4/23/2021 2:05 PM", "Fri, 23 Apr 2021 19:35:00 +0530"]),
        ("timestamp", MOMENT, ["2021-04-23T14:05:00.0000000Z", "20210423T140500Z"]),
        ("timestamp", datetime(9999, 12, 31, tzinfo=UTC), ["9999-12-31 00:00:00", "9999-12-31"]),
        ("timestamp dd.MM.yyyy 'um' hh:mm a", MOMENT, ["23.04.2021 um 02:05 pm"]),
        ("timestamp epoch_millis", MOMENT, ["1619186700000"]),
        ("timestamp_ntz", MOMENT.replace(tzinfo=None), ["2021-04-23 14:05:00", "2021-04-23T16:05:00+02:00"]),
        ("date", None, ["", "  "]),
    ],
)
def test_usual_spellings_give_the_same_value(declared, expected, cells):
    assert [values(declared, cell)[0] for cell in cells] == [expected] * len(cells)


@pytest.mark.parametrize(
    ("declared", "cell", "reason"),
    [
        ("int", "2147483648", "range"),
        ("tinyint", "128", "range"),
        ("int", "1e999", "range"),
        ("int", "1.5", "decimal places"),
        ("int", "1.000", "`format`"),
        ("int", "N/A", "null_value"),
        ("int", "1_000", "not a number"),
        ("int", "0x10", "not a number"),
        ("int", "1,2,3", "not a number"),
        ("int", "NaN", "not a number"),
        ("bigint", "4.11111E+15", "scientific"),
        ("decimal(4,2)", "100", "range"),
        ("decimal(4,2)", "0.125", "decimal places"),
        ("double", "1,234", "`format`"),
        ("double", "1e999", "range"),
        ("double", "9007199254740993", "would round"),
        ("float", "1e39", "range"),
        ("double", "12%", "percentage"),
        ("double #.##0,00", "1.5", "another decimal mark"),
        ("boolean", "2", "true or false"),
        ("date", "03/04/2021", "`format`"),
        ("date", "23/04/21", "`format`"),
        ("date", "2021-02-30", "calendar"),
        ("date", "44309", "known spelling"),
        ("date", "2021-04-23 10:00:00", "time of day"),
        ("date dd/MM/yyyy", "04/23/2021", "calendar"),
        ("date dd/MM/yyyy", "03-04-2021", "does not match"),
        ("timestamp", "2021-04-23 25:00:00", "calendar"),
        ("timestamp", "2021-04-23 10:00:00 EST", "known spelling"),
        ("timestamp", "2021-04-23 10:00:00.1234567", "microsecond"),
    ],
)
def test_a_value_is_never_guessed_rounded_or_dropped(declared, cell, reason):
    rows, [bad] = read(column("", cell), f"n; value {declared}")
    assert (rows, bad["position"], bad["column"]) == ([("1", None)], 3, "value")
    assert reason in bad["reason"]


def test_one_impossible_date_spoils_no_other():
    rows, bad = read(column("2021-04-23", "2021-02-30"), "value date")
    assert (rows, len(bad)) == ([(DAY,)], 1)


def test_the_rest_of_a_column_settles_its_decimal_mark():
    assert values("double", "1.234", "2,5") == [1234, 2.5]
    assert values("double", "1,234", "2,5") == [1.234, 2.5]
    assert values("double", "1,234", "1.234", "2.5", sep=";") == [1234, 1.234, 2.5]


def test_a_point_before_three_digits_is_in_doubt_where_semicolons_separate():
    _, [bad] = read(column("1.234", sep=";"), "n; value double")
    assert "`format`" in bad["reason"]


def test_times_without_an_offset_are_in_the_named_zone():
    assert values("timestamp", "2021-04-23 16:05:00", time_zone="Europe/Berlin") == [MOMENT]
    _, [bad] = read(column("2021-10-31 02:30:00"), "value timestamp", time_zone="Europe/Berlin")
    assert "offset" in bad["reason"]
