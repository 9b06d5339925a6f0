"""What the finders are given to read, and the way back. No pipeline is loaded."""

import json
import random

import pytest

from deidsql.text.entities import Find
from deidsql.text.unwrap import Unwrapped, json_values, lines, markup, spelled, unwrap


def stretches(source, part, entity="PERSON"):
    view = unwrap(source)
    start = view.text.index(part)
    return [source[start:end] for start, end, _ in view.in_source(Find(start, start + len(part), entity))]


@pytest.mark.parametrize(
    "text",
    [
        "The unit hums, then shuts off. One of the two lamps is out.",
        "Die Lampe ist kaputt, schöne Grüße. Otto was due once, at some point in time.",
        "if a<b and x=20 then 5 * 3 * 2, see <PERSON> or ****1234 in snake_case_name",
        "Qty: 120\nPrice: 4500\n1. restart\n2. wait",
        "fıve sıx, fıve sıx",
        "C:\\Users\\nancy has options a, b, c",
    ],
)
def test_plain_text_passes_through(text):
    view = unwrap(text)
    assert (view.text, list(view.fields)) == (text, [])
    assert view.in_source(Find(4, 9, "ID")) == [Find(4, 9, "ID")]


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("five three eight, twenty-two, ninety-one forty", "538229140"),
        ("oh double seven, triple two, nine hundred", "077222900"),
        ("four seven one dash three six", "471-36"),
        ("one hundred and two", "102"),
        ("twenty first of May, two thousand and five", "21st of May, 2005"),
        ("March three nineteen eighty two", "March 3 1982"),
        ("twelve oak street", "12 oak street"),
        ("diecisiete de marzo de mil novecientos sesenta y cuatro", "17 de marzo de 1964"),
        ("siebzehnten März neunzehnhundertvierundsechzig", "17. März 1964"),
        ("zéro six, soixante-douze, quatre-vingt-dix-huit, vingt et un", "06729821"),
        ("noventa e três", "93"),
        ("millenovecentoventotto", "1928"),
        ("drieënnegentig", "93"),
        ("D as in delta, R for romeo, A, Y", "Dray"),
        ("sierra mike india tango hotel", "Smith"),
        ("H-I-L-L", "HILL"),
        ("ana dot ruiz eighty two at g mail dot com", "ana.ruiz82@gmail.com"),
        ("ana punto ruiz arroba ejemplo punto es", "ana.ruiz@ejemplo.es"),
    ],
)
def test_speech_is_read_as_it_would_be_written(said, written):
    assert unwrap(said).text == written


@pytest.mark.parametrize(
    ("source", "part", "expected"),
    [
        ("on <b>415</b>-<b>555</b>-0148.", "415-555-0148", ["415", "555", "-0148"]),
        ("Ren=C3=A9e Fau=\nr=C3=A9", "Renée Fauré", ["Ren=C3=A9e Fau", "r=C3=A9"]),
        ("=?utf-8?B?QW5uIExlZQ==?=", "Lee", ["QW5uIExlZQ=="]),
        ("> SSN 538-22-\n> 9140", "538-22-9140", ["538-22-", "9140"]),
        ('{"a": "Zo\\u00eb", "b": 12345}', "Zoë\nb: 123", ["Zo\\u00eb", "b", "12345"]),
        ('<a title="Ann Lee">x</a>', "Ann Lee", ["Ann Lee"]),
        ("AnnLee_cv.pdf", "Ann Lee", ["AnnLee"]),
        ("Zoe\u0308 Ru\u200biz", "Zoë Ruiz", ["Zoe\u0308 Ru\u200biz"]),
    ],
)
def test_a_find_is_mapped_back_without_the_markup_in_it(source, part, expected):
    assert stretches(source, part) == expected


def test_two_numbers_on_two_lines_are_not_taken_for_one_unexplained_code():
    assert stretches("port 8080\n44312 bytes", "808044312", "ID") == []
    assert stretches("port 8080\n44312 bytes", "808044312", "US_SSN") == ["8080", "44312"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('log {"user": {"city": "<b>H&ouml;pe</b>"}, "cut": "sho', [("Höpe", "user.city", None)]),
        ("<a><x:town> Hope </x:town></a>", [("Hope", "town", None)]),
        ('<input name="city" value="Hope">', [("Hope", "input.city", None)]),
        ("PID|1||7^^^A^MR||^Dawn^^JR", [("7", "PID-3", "MEDICAL_ID"), ("Dawn", "PID-5", "PERSON")]),
        ('{"name": [{"given": ["May"]}]}', [("May", "name.given", "PERSON")]),
        ('{"dose": {"given": "yes"}}', [("yes", "dose.given", None)]),
    ],
)
def test_a_structure_names_its_fields(source, expected):
    view = unwrap(source)
    assert [(view.text[start:end], label, entity) for start, end, label, entity in view.fields] == expected


LONG_WORD = "z" * 2_000_000


@pytest.mark.parametrize(
    ("read", "long", "last", "expected"),
    [
        (lines.read_turns, "A: 1 B: x " * 100_000, "\nCaller: 415\nAgent: yes\nCaller: 555", "415 555"),
        (spelled.read_spelling, "A B, ok " * 20_000 + LONG_WORD, " H-I-L-L", "HILL"),
        (markup.read_rtf, "{\\rtf1" + "{a}" * 200_000, "Zo\\'eb", "Zoë"),
        (markup.read_tags, f"<a {LONG_WORD}=>", "<a title=Zoe>", "title: Zoe"),
    ],
    ids=["turns", "spelling", "rtf", "attributes"],
)
def test_a_text_is_read_to_its_end_that_would_take_hours_if_time_grew_by_the_square(read, long, last, expected):
    assert Unwrapped(long + last, long + last).after(read).text.endswith(expected)


@pytest.mark.parametrize(
    ("read", "source"),
    [
        (json_values.read_json, json.dumps({"k" * 5000: {"a": ["x"] * 100}})),
        (markup.read_tags, f"<{'k' * 5000}>{'<c>x</c>' * 100}</{'k' * 5000}>"),
        (markup.read_tags, f"<a name='{'k' * 5000}'{' value=x' * 100}>"),
    ],
    ids=["key", "element", "attribute"],
)
def test_a_long_key_is_not_copied_whole_for_each_value_under_it(read, source):
    fields = Unwrapped(source, source).after(read).fields
    assert len(fields) == 100
    assert max(len(field.label) for field in fields) < 300


def test_any_mix_of_wrappings_maps_back_into_the_source_and_never_onto_the_syntax_of_json():
    bits = [
        "<b>",
        "</b>",
        "<x a='1'>",
        "</x>",
        "<!--",
        "-->",
        "**",
        "_",
        "\\",
        "\n> ",
        "=\n",
        "=C3=A9",
        "=?a?q?b?=",
        "&amp;",
        "{\\rtf1 ",
        "\\u-10179?",
        "<td>",
        "\n# ",
    ]
    bits += [
        '{"a":',
        '"',
        "[",
        "]",
        "}",
        "PID|1||",
        "^",
        "five ",
        "oh ",
        "A ",
        "B as in boy ",
        " at x dot com",
        "Ann",
        "41",
    ]
    chance = random.Random(1)
    for _ in range(2000):
        inner = "".join(chance.choices(bits, k=chance.randrange(1, 14)))
        for source in (inner, json.dumps({"k": inner})):
            view = unwrap(source)
            assert all(0 <= field.start < field.end <= len(view.text) for field in view.fields), source
            parts = view.in_source(Find(0, len(view.text), "PERSON"))
            assert all(0 <= start < end <= len(source) for start, end, _ in parts), source
        gone = {at for start, end, _ in parts for at in range(start, end)}
        assert len(json.loads("".join("x" if at in gone else c for at, c in enumerate(source)))) == 1, source
