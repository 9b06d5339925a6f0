"""`replacement='encrypt'` and `'fake'`, without Spark."""

import json
import re

import pandas as pd
import pytest
from faker.providers.person.de_DE import Provider as German
from faker.providers.person.en_US import Provider as English

from deidsql.errors import WorkerError
from deidsql.keys.key import Key
from deidsql.project.records import Settings
from deidsql.text.languages.pack import pack
from deidsql.text.shift import shift_date
from deidsql.udfs.bind import UdfContext, bind
from deidsql.udfs.call import UdfCall
from deidsql.udfs.surrogate_mark import is_surrogate
from tests.text.scrubbing import MARKED, read_marked, scrub_all

KEY, OTHER_KEY = Key(bytes(range(32))), Key(bytes(range(1, 33)))
NOTE = "Ana Ruiz wrote from ana@example.com on 3 May 2021."


def scrub(texts, replacement, key=KEY, is_erased=None, days=None, **params):
    call = UdfCall("scrub", "scrub", {"replacement": replacement, **params})
    function = bind(call, UdfContext(Settings("test"), key, is_erased=is_erased)).function
    return function(pd.Series(texts, dtype=object), pd.Series([days] * len(texts)))["text"].tolist()


def decrypt(texts, key=KEY):
    call = UdfCall("decrypt", "decrypt", {"in_text": True})
    return bind(call, UdfContext(Settings("test"), key)).function(pd.Series(texts, dtype=object)).tolist()


@pytest.mark.parametrize(
    "text",
    [
        NOTE,
        "",
        "nothing personal",
        "<p>Call <b>415</b>-<b>555</b>-<b>0148</b>, Dr&nbsp;Marsh</p>",
        '{"phone": 4155550132, "name": "Zo\\u00eb \\"Z\\" Ruiz", "ssn": "536-22-8841", "n": 3}',
        "> her SSN is 538-22-\r\n> 9140",
        "my number is four one five, five five five, oh one two nine",
        f'<PERSON:{"A" * 44}> and "<ID#{"b" * 60}==>" and <PERSON> and <PERSON:short> met Ana Ruiz',
    ],
)
def test_decrypt_restores_a_text_exactly(text):
    [sealed] = scrub([text], "encrypt")
    assert not re.search(r"Ruiz|Marsh|ana@|\b(0148|4155550132|9140)\b|oh one", sealed)
    assert decrypt([sealed]) == [text]


def test_decrypt_restores_every_wrapping():
    texts = [re.sub("[«»]", "", marked) for marked in read_marked(MARKED.with_name("wrappings.txt"))]
    assert decrypt(scrub(texts, "encrypt")) == texts


def test_a_text_that_holds_real_markers_comes_back_with_them():
    once = scrub([NOTE, '{"phone": 4155550132}'], "encrypt")
    assert decrypt(scrub(once, "encrypt")) == once
    assert decrypt(scrub(once, {"AGE": "encrypt"}, entities=["AGE"])) == once


def test_a_marker_names_the_type_and_json_stays_valid():
    note, document = scrub([NOTE, '{"phone": 4155550132}'], "encrypt")
    assert re.sub(r":\S+>", ">", note) == "<PERSON> wrote from <EMAIL_ADDRESS> on <DATE_TIME>."
    assert json.loads(document)["phone"].startswith("<PHONE_NUMBER#")


def test_equal_texts_get_different_ciphertexts():
    assert len(set(scrub([NOTE, NOTE], "encrypt"))) == 2


def test_each_text_of_an_array_is_restored_without_the_arrays_escapes():
    texts = ['ask "Ana\tRuiz"', "SSN 538-22-\n9140", "password: a\\b9Xq!z", '{"phone": 4155550132}']
    [sealed] = scrub([json.dumps(texts)], "encrypt", in_array=True)
    assert decrypt(json.loads(sealed)) == texts


def test_another_key_or_a_changed_marker_does_not_decrypt():
    [sealed] = scrub([NOTE], "encrypt")
    with pytest.raises(WorkerError, match="encrypted under the key with id"):
        decrypt([sealed], OTHER_KEY)
    with pytest.raises(WorkerError, match="does not decrypt"):
        decrypt([sealed[:60] + ("A" if sealed[60] != "A" else "B") + sealed[61:]])


@pytest.mark.parametrize("style", ["encrypt", "fake"])
def test_someone_who_was_erased_gets_no_keyed_stand_in(style):
    [text] = scrub(["from ana@example.com to bo@example.com"], style, is_erased=lambda _, value: "ana" in value)
    assert text.startswith("from <EMAIL_ADDRESS> to ")
    assert not text.endswith("<EMAIL_ADDRESS>")


def test_a_person_has_one_surrogate_in_every_text_case_and_wrapping():
    texts = ["We met Maria Garcia today.", "We met MARIA GARCIA today.", "We met Maria&nbsp;Garcia today."]
    full, capitals, wrapped, surname = scrub([*texts, "We met Mrs Garcia today."], "fake")
    given, family = full.split()[2:4]
    assert given in English.first_names_female and family in English.last_names
    assert given != "Maria" and family != "Garcia"
    assert (wrapped, capitals) == (full, f"We met {given.upper()} {family.upper()} today.")
    assert surname == f"We met Mrs {family} today."
    assert scrub(texts[:1], "fake") == [full] != scrub(texts[:1], "fake", OTHER_KEY)


@pytest.mark.parametrize(
    ("value", "shape"),
    [
        ("ana@example.com", r"[a-z]+\.[a-z]+\d+@example\.org"),
        ("(415) 555-0132", r"\(4\d\d\) 1\d\d-\d{4}"),
        ("+44 7700 900812", r"\+44 7\d{3} \d{6}"),
        ("536-22-8841", r"9\d\d-\d\d-\d{4}"),
        ("4111 1111 1111 1111", r"4\d{3}( \d{4}){3}"),
        ("DE89 3704 0044 0532 0130 00", r"DE\d\d( \d{4}){4} \d\d"),
        ("203.0.113.9", r"198\.18\.\d+\.\d+"),
        ("3 May 2021", r"\d\d? [A-Z][a-z]+ 20[12]\d"),
        ("March 3rd", r"[A-Z][a-z]+ \d\d?th"),
        ("03/04/2024", r"\d\d/\d\d/202\d"),
        ("12 Oak Street", r"\d+ [A-Z].*"),
        ("https://ana.example.com/cv", r"https://example\.org/\S+"),
    ],
)
def test_a_surrogate_is_of_the_same_kind(value, shape):
    [text] = scrub([f"We have {value}, as you know."], "fake")
    assert re.fullmatch(f"We have {shape}, as you know.", text)
    assert value not in text


def test_one_phone_has_one_surrogate_however_it_is_written():
    texts = scrub(["call (415) 555-0132", "call +1 415 555 0132", "call <b>415</b>-<b>555</b>-<b>0132</b>"], "fake")
    assert len({re.sub(r"\D", "", text)[-10:] for text in texts}) == 1
    assert re.fullmatch(r"call <b>\d{3}</b>-<b>\d{3}</b>-<b>\d{4}</b>", texts[2])


def test_surrogates_are_known_as_ours_and_real_values_are_not():
    real = [value for n in range(100) for value in (f"ana{n}@example.org", f"415-555-01{n:02}", f"536-22-88{n:02}")]
    assert all(map(is_surrogate, scrub(real, "fake")))
    assert sum(map(is_surrogate, real)) <= 2  # one in 997, by chance


def test_among_shifted_dates_none_is_invented():
    assert scrub(["on 2024-02-20, not on 3 May"], "fake", days="10") == ["on 2024-03-01, not on <DATE_TIME>"]


@pytest.mark.parametrize("day", ["9999-12-31", "1900-01-01", "1899-12-30"])
def test_a_date_that_stands_for_open_or_unknown_does_not_show_the_shift(day):
    assert shift_date(day, 10) == day


@pytest.mark.parametrize(
    ("text", "shifted"),
    [
        ("Die Patientin kam am {} zur Kontrolle.", {"27. März 2021": "6. April 2021", "03.04.2021": "13.04.2021"}),
        (
            "La paciente ingresó el {} por dolor.",
            {"25 de abril de 2021": "5 de mayo de 2021", "03/04/2021": "<DATE_TIME>"},
        ),
        ("Elle est arrivée le {} avec sa fille.", {"1er août 2021": "11 août 2021"}),
        ("Zij is op {} met haar dochter gekomen.", {"25 april 2021": "5 mei 2021"}),
        ("She came on {} with her son.", {"April twenty fifth twenty twenty one": "May 5th 2021"}),
    ],
)
def test_a_date_is_shifted_in_its_own_language(text, shifted):
    assert scrub(list(map(text.format, shifted)), "type", days="10") == list(map(text.format, shifted.values()))


def test_a_surrogate_is_in_the_language_of_its_text():
    [text] = scrub(["Wir haben am 17. März mit Sabine Müller über die Rechnung gesprochen."], "fake")
    month, _, given, family = text.split()[4:8]
    assert given in German.first_names_female and family in German.last_names
    assert month.lower() in {spellings[0] for spellings in pack("de").months} - {"märz"}


def test_prose_that_cannot_be_read_is_counted_by_language_and_comes_back_if_encrypted():
    text = "Dzień dobry, nazywam się Jan Kowalski (jan@example.com) i chciałbym zapytać, kiedy otrzymam zamówienie."
    for replacement in ("type", "fake", "pseudonym", "[x]"):
        assert scrub([text], replacement) == ["<TEXT>"]
    assert decrypt(scrub([text], "encrypt")) == [text]
    assert scrub_all([text], entities=["US_SSN"])["found"][0] == {"TEXT:pl": 1}
    assert "(<EMAIL_ADDRESS>) i " in scrub([text], "type", other_languages="patterns")[0]
