import statistics
import subprocess
import sys
import traceback

import pytest
from pyspark import cloudpickle

from deidsql.errors import Place, StartError, WorkerError
from deidsql.keys.key import PURPOSES
from deidsql.project.records import ProjectUdf
from deidsql.udfs.call import UdfCall
from deidsql.udfs.needs import needs_key
from tests.udfs.calls import KEY, OTHER_KEY, SPEC, bound, call, one, pseudonym

ID = {"class": "id"}
# Kind, parameters, arguments, and the purpose of the one subkey that it holds.
UDFS = [
    ("pseudonymize", {"classes": ["id"]}, 1, "pseudonymize"),
    ("pseudonymize", {"classes": ["id", "phone"], "composite": True}, 2, "pseudonymize"),
    ("permute_integer", {}, 1, "integer"),
    ("hmac", {"key": SPEC}, 1, None),
    ("encrypt", {}, 1, "encrypt"),
    ("encrypt", {"deterministic": True}, 1, "encrypt"),
    ("encrypt_format", {}, 1, "encrypt_format"),
    ("fake", {**ID, "provider": "uuid4"}, 1, "fake"),
    ("fake", {**ID, "provider": "uuid4", "consistent": False}, 1, None),
    ("vault_digest", ID, 1, "digest"),
    ("shift_days", {**ID, "max_days": 365}, 1, "shift"),
    ("noise", {**ID, "column": "pay"}, 2, "noise"),
    ("sample", ID, 1, "sample"),
]
each_udf = pytest.mark.parametrize(("kind", "params", "arguments", "purpose"), UDFS)
PEOPLE = [str(number) for number in range(4000)]


def failure(kind, params, *values, **context):
    with pytest.raises(WorkerError) as caught:
        one(kind, params, *values, **context)
    return "".join(traceback.format_exception(caught.value))


@each_udf
def test_nulls_blanks_and_empty_batches_pass(kind, params, arguments, purpose):
    assert call(kind, params, *[[]] * arguments) == []
    assert call(kind, params, *[[None, float("nan")]] * arguments) == [None, None]
    result = call(kind, params, *[["1234567", None, "", " ", "1234567"]] * arguments)
    assert [result[0] is None, result[1] is None, result[4] is None] == [False, True, False]


@each_udf
def test_a_closure_is_small_and_holds_its_own_subkey_alone(kind, params, arguments, purpose):
    udf = bound(kind, params, previous_keys=(OTHER_KEY,))
    pickled = cloudpickle.dumps(udf.function)
    held = [(key, name) for key in (KEY, OTHER_KEY) for name in PURPOSES if key.subkey(name, "") in pickled]
    assert held == ([(KEY, purpose)] if purpose else [])
    assert KEY.material not in pickled
    assert len(pickled) < 10_000
    assert "\\x" not in repr(udf)
    assert needs_key(UdfCall("f", kind, params)) == bool(purpose)


@pytest.mark.parametrize(("kind", "params", "arguments"), [udf[:3] for udf in UDFS if udf[3]])
def test_another_key_or_scope_gives_another_result(kind, params, arguments):
    contexts = ({}, {"scope": "b"}, {"key": OTHER_KEY})
    assert len({one(kind, params, *["1234567"] * arguments, **context) for context in contexts}) == 3
    with pytest.raises(StartError, match="needs the project's key"):
        bound(kind, params, key=None)


@each_udf
def test_bad_utf8_fails_without_its_value(kind, params, arguments, purpose):
    value = b"cana" + b"ry\xff"
    text = failure(kind, params, *[value] * arguments)
    assert "not valid UTF-8" in text
    assert "canary" not in text


def test_binary_input_agrees_with_text():
    assert call("pseudonymize", {"classes": ["name"]}, ["Zoë".encode(), None]) == [pseudonym("name", "Zoë"), None]


def test_repeats_and_values_that_differ_after_a_nul_keep_their_own_pseudonyms():
    values = ["a\0b", "a\0c", None, "a\0b", "a", " "]
    result = call("pseudonymize", {"classes": ["id"]}, values)
    assert result == [pseudonym("id", value) for value in values]
    assert len(set(result)) == 4


def test_length_cuts_the_same_pseudonym():
    assert one("pseudonymize", {"classes": ["id"], "length": 24}, "7") == pseudonym("id", "7")[:24]


def test_the_parts_of_a_list_never_run_together():
    rows = [("ab", "c"), ("a", "bc"), ("abc", ""), ("abc", None), (None, "abc"), ("", "abc"), (" ", None)]
    result = call("pseudonymize", {"classes": ["id", "id"], "composite": True}, *zip(*rows, strict=True))
    assert len(set(result)) == len(rows)
    assert result[-1] is None


def test_integers_keep_their_sign_and_range_and_never_collide():
    edges = (0, 2**31, -(2**31), 2**63 - 500, -(2**63) + 500)
    numbers = [edge + step for edge in edges for step in range(-500, 500)]
    result = [int(text) for text in call("permute_integer", {}, map(str, numbers))]

    def kind(number):
        return number < 0, -(2**31) <= number < 2**31, -(2**63) <= number < 2**63

    assert len(set(result)) == len(numbers)
    assert list(map(kind, result)) == list(map(kind, numbers))
    assert not set(result) & set(numbers)


def test_a_bigint_that_lands_among_the_ints_walks_on(monkeypatch):
    landings = iter([5, 2**40])  # one real value in 2^32 does this
    monkeypatch.setattr("fastfpe.ff1.encrypt", lambda *_: f"{next(landings):063b}")
    assert one("permute_integer", {}, str(2**31)) == str(2**40)


@pytest.mark.parametrize("value", ["9223372036854775808", "1_000", "4.25", "canary"])
def test_what_is_no_integer_is_refused_unseen(value):
    text = failure("permute_integer", {}, value)
    assert "not an INT or BIGINT" in text
    assert value not in text


def test_a_shift_is_any_day_in_range_but_zero():
    assert set(call("shift_days", {**ID, "max_days": 3}, PEOPLE)) == {-3, -2, -1, 1, 2, 3}


def test_a_sample_takes_its_share():
    assert statistics.mean(draw < 0.1 for draw in call("sample", ID, PEOPLE)) == pytest.approx(0.1, abs=0.02)


def test_noise_is_centred_with_scale_one():
    noise = call("noise", {**ID, "column": "pay"}, PEOPLE, ["100"] * len(PEOPLE))
    assert statistics.mean(noise) == pytest.approx(0, abs=0.08)
    assert statistics.mean(map(abs, noise)) == pytest.approx(1, abs=0.08)


def test_noise_follows_subject_column_and_number():
    def noise(subject="1", column="pay", value="100"):
        return one("noise", {**ID, "column": column}, subject, value)

    assert noise() == noise(value="100.00") == noise(value="1.0E2") == noise(column="PAY")
    assert len({noise(), noise("2"), noise(None), noise(column="tax"), noise(value="101"), None}) == 6


@pytest.mark.parametrize(
    ("kind", "params", "needed"),
    [
        ("scrub", {"replacement": "type"}, False),
        ("scrub", {"replacement": "pseudonym"}, True),
        ("scrub", {"replacement": {"PERSON": "pseudonym"}}, True),
        ("encrypt", {"key": SPEC}, False),
        ("decrypt", {"key": None}, True),
        ("project", {"udf": "f"}, False),
    ],
)
def test_only_what_uses_the_key_needs_it(kind, params, needed):
    assert needs_key(UdfCall("f", kind, params)) is needed


def test_what_compiling_asks_imports_no_pandas():
    code = "import sys, deidsql.udfs.needs, deidsql.udfs.providers as p; p.check_provider('name', None, {})"
    assert subprocess.run([sys.executable, "-c", f"{code}; sys.exit('pandas' in sys.modules)"]).returncode == 0


def own(code):
    return {"project_udfs": {"f": ProjectUdf("f", Place("udfs/own.py", 1), code)}}


def test_a_projects_file_runs_once_a_worker():
    code = "seen = []\ndef f(a, b):\n    seen.append(1)\n    return a + b + str(len(seen))"
    assert [one("project", {"udf": "f"}, "x", "y", **own(code)) for _ in range(2)] == ["xy1", "xy2"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def f(a):\n    return a.map(int)", "udfs/own.py:2: the UDF `f` raised ValueError"),
        ("def f(a):\n    raise SystemExit(a[0])", "udfs/own.py:2: the UDF `f` raised SystemExit"),
        ("from deidsql.errors import *\ndef f(a):\n    raise WorkerError(a[0])", "own.py:3: the UDF `f` raised Worker"),
        ("\nimport sibling", "no other file of the project"),
        ("def f(a):\n    return a[0]", "must return a pandas Series"),
        ("def f(a):\n    return a[:0]", "as long as its input"),
    ],
)
def test_a_projects_udf_fails_with_its_place_and_no_value(code, words):
    value = "cana" + "ry"
    text = failure("project", {"udf": "f"}, value, **own(code))
    assert words in text
    assert value not in text
