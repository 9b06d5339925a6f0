"""Keys that keep their range or shape, and values that look like real ones."""

import json
import re
import string
import uuid
from itertools import pairwise, product

import pytest

from deidsql.errors import WorkerError
from deidsql.storage.codes import Coding, codes_for
from deidsql.udfs.alike.kinds import KINDS, UNIQUE_KINDS
from deidsql.udfs.bind import UdfContext
from tests.compiler.compiling import columns, compiled, project_of, refusal
from tests.udfs.calls import KEY, OTHER_KEY, call, one


def coded(values, **params):
    return call("permute_integer" if "below" in params else "permute_text", params, list(map(str, values)))


def alike(kind, values, by=None, unique=False, length=0, **context):
    params = {"kind": kind, "unique": unique, "length": length}
    return call("lookalike", params, values, *[by] * bool(by), **context)


def inside(document, fields, days=3):
    return one("lookalike_inside", {"fields": fields}, document, str(days))


@pytest.mark.parametrize("below", [2, 128, 1000, 32768])
def test_numbers_below_a_bound_are_permuted_and_keep_their_sign(below):
    new = list(map(int, coded(range(-below, below), below=below)))
    assert sorted(new[:below]) == list(range(-below, 0)) and new[below] == 0
    assert sorted(new[below + 1 :]) == list(range(1, below))
    assert list(map(int, coded(range(1, below), below=below))) == new[below + 1 :]  # the quick way agrees


@pytest.mark.parametrize("below", [10**7, 10**7 + 2, 2**31, 2**64])
def test_large_ranges_have_no_collision_and_no_order(below):
    new = list(map(int, coded([*range(1, 2000), below - 1], below=below)))
    assert len(set(new)) == 2000 and min(new) > 0 and below / 2 < max(new) < below
    assert 900 < sum(a < b for a, b in pairwise(new)) < 1100


def test_a_number_out_of_range_stops_the_run_unseen():
    with pytest.raises(WorkerError, match="raise `below`") as caught:
        coded([7, 123456], below=1000)
    assert "123456" not in str(caught.value)


def test_short_texts_are_permuted_within_their_shape():
    codes = [f"{letter}-{a}{b}" for letter, a, b in product(string.ascii_uppercase, string.digits, string.digits)]
    new = coded(codes)
    assert sorted(new) == codes and sum(map(str.__eq__, new, codes)) < 10
    assert coded(map(str.lower, codes)) == list(map(str.lower, new))  # so a collation that ignores case agrees
    assert coded(codes, entity="store") != new
    assert coded(["", " ", "-"]) == ["", " ", "-"]


def test_text_keys_keep_leading_zeros_and_show_no_letter_of_any_script():
    new = coded([f"{n:07}" for n in range(999_500, 1_000_500)])
    assert [one[0] == "0" for one in new] == [True] * 500 + [False] * 500
    for name in ("王小明李", "Иванова", "김민준박", "محمدعلي"):
        assert len(new := coded([name])[0]) == len(name) and sum(map(str.__eq__, new, name)) <= 1


def test_uuids_stay_uuids():
    ids = [str(uuid.UUID(int=n)) for n in range(1000)]
    new = coded(ids)
    assert new[0] == ids[0] and len(set(new) - set(ids)) == 999
    assert all(uuid.UUID(one).version == 4 and str(uuid.UUID(one)) == one for one in new[1:])
    assert coded([ids[10].upper()]) == [new[10].upper()]


def test_erase_finds_the_codes_of_a_smallint_and_rebuilds_for_text():
    project = project_of({"t": columns("a id smallint, b id")})
    small, text = compiled(
        "select << pseudonymize('a', keep_type=true) >>, << pseudonymize('b', keep_type=true) >> from @t", project
    ).columns
    found = codes_for(Coding.planned(small, "").call, UdfContext(project.settings, KEY), ["42", "99999", "x"])
    assert found == {*coded([42], below=32768)} and small.protection.is_pseudonym
    assert not Coding.planned(text, "").protection.is_pseudonym


def test_keys_of_different_ranges_do_not_join():
    project = project_of({"t": columns("a id smallint, b id int")})
    sql = "select 1 n from @t where << pseudonymize('a', keep_type=true) >> = "
    sql += "<< pseudonymize('b', keep_type=true{}) >>"
    assert "cannot be right" in refusal(sql.format(""), project)
    assert compiled(sql.format(", below=32768"), project)


@pytest.mark.parametrize("kind", KINDS)
def test_a_lookalike_fits_is_keyed_and_leaves_blanks(kind):
    real = {"number": "1234567.50", "degrees": "42.36012", "phone": "+44 20 7946 0958"}.get(kind, "Ada Canary 0117")
    [new, *blanks] = alike(kind, [real, "", " ", None])
    assert blanks == ["", " ", None] and new != real and "Canary" not in new
    assert new == alike(kind, [real])[0] != alike(kind, [real], key=OTHER_KEY)[0]
    for length in (1, 5, 13, 30) if kind not in ("number", "degrees") else ():
        assert 0 < len(alike(kind, [real], length=length)[0]) <= length


@pytest.mark.parametrize("kind", UNIQUE_KINDS)
def test_unique_ones_differ_in_any_case_even_for_one_person_in_the_least_room(kind):
    real = [f"{start}{n}@canary.org" for n in range(5000) for start in ("a", "A")]
    new = alike(kind, real, ["Ada Canary"] * len(real), unique=True, length=UNIQUE_KINDS[kind])
    assert len(set(map(str.lower, new))) == len(real) and max(map(len, new)) <= UNIQUE_KINDS[kind]


def test_one_persons_values_agree_and_hold_none_of_their_names():
    people = [f"{first} {last}" for first in ("Mary", "JAMES", "Ann") for last in ("Smith", "Lee")]
    people += [f"Mary Smith{n}" for n in range(3000)]
    first, last, full, email = (
        alike(kind, ["x"] * len(people), people) for kind in ("first_name", "last_name", "name", "email")
    )
    assert full == [f"{a} {b}" for a, b in zip(first, last, strict=True)] == alike("name", people)
    assert all(one.startswith(name.lower().replace(" ", ".")) for one, name in zip(email, full, strict=True))
    assert "Mary" not in first[6:] and "Smith" not in last[6:] and len(set(first)) > 500


@pytest.mark.parametrize(
    ("kind", "real", "pattern"),
    [
        ("phone", "(617) 253-1000", r"\([2-9]\d\d\) 555-\d{4}"),
        ("phone", "+4915112345678", r"\+49\d{11}"),
        ("phone", "ask Ada 6172531000", r"(?!ask)[a-z]{3} (?!Ada)\w{3} \d{10}"),
        ("ip", "2a00:1450::1", r"2001:db8(:[0-9a-f]{4}){6}"),
        ("shape", "08:00:2B:01:02:03", r"([0-9a-f]{2}:){5}[0-9a-f]{2}"),
        ("shape", "Žofia 李-07", r"[a-z]{5} [a-z]-0\d"),
        ("number", "-120.50", r"-[1-9]\d\d\.\d\d"),
        ("number", "NaN", "NaN"),
        ("first_name", "MARY", "[A-Z]+"),
        ("words", "Call Ada at noon", "[A-Z][a-z ]{14}[a-z]"),
    ],
)
def test_forms(kind, real, pattern):
    assert re.fullmatch(pattern, alike(kind, [real])[0])


def test_json_keeps_what_is_named_and_hides_the_rest():
    document = """{"Theme": "dark", "price": 1.10, "on": true, "none": null, "user_id": 42,
        "seen": "2024-03-02T10:00:00Z",
        "friends": [{"mail": "ada@canary.org"}], "canary@canary.org": {"theme": "canary", "n": 5550123}}"""
    fields = {"theme": "keep", "price": "keep", "on": "keep", "none": "keep", "seen": "date"}
    text = inside(document, fields | {"user_id": "key user below 1000", "friends[].mail": "email"})
    new = json.loads(text)
    assert text.startswith('{"Theme": "dark", "price": 1.10, "on": true, "none": null') and len(new) == 8
    assert "canary" not in text and "5550123" not in text and new["seen"] == "2024-02-28T10:00:00Z"
    assert [str(new["user_id"])] == coded([42], below=1000, entity="user")
    assert [new["friends"][0]["mail"]] == alike("email", ["ada@canary.org"])


@pytest.mark.parametrize("document", ['"ada@canary.org"', "6172531000", '"+1 617-253-1000"', "canary {"])
def test_a_kept_field_still_hides_what_looks_like_an_identifier(document):
    assert not re.search(r"canary|253.?1000", inside(document, {"": "keep"}))


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ('["2024-03-01 10:00:00+00",infinity)', '["2024-02-28 10:00:00+00",infinity)'),
        ("{[2024-01-02,2024-01-05)}", "{[2023-12-31,2024-01-03)}"),
        *((same, same) for same in ("0000-00-00 00:00:00", "9999-12-31", "1970-01-01", "empty", "")),
    ],
)
def test_dates_in_a_text_move_back(text, new):
    assert one("backdate_text", {}, text, "2") == new


def test_a_date_in_another_spelling_is_hidden():
    assert not re.search(
        "03/04/2021|Ada", "".join(call("backdate_text", {}, ["03/04/2021", "Ada 2021-03-04"], ["2"] * 2))
    )


@pytest.mark.parametrize(
    ("kind", "real", "new"),
    [
        ("first_name", "Ada", "Damon"),
        ("last_name", "Ada", "Henderson"),
        ("email", "ada@canary.org", "rebekah.hawkins.g2l3pt6elrb2@example.com"),
        ("street", "1 Elm Road", "7820 Cervantes Road"),
        ("phone", "+1 (415) 200-0123", "+1 (256) 555-7867"),
        ("phone", "+44 20 7946 0958 x12", "+44 80 2617 2882 x86"),
        ("ip", "73.0.0.1", "198.18.164.175"),
    ],
)
def test_lookalikes_do_not_change_unnoticed(kind, real, new):
    assert alike(kind, [real]) == [new]
