import base64
import pickle
import re

import pytest

from deidsql.errors import DeidsqlError, StartError, WorkerError
from deidsql.udfs.cipher import make_cipher, make_partner_cipher
from deidsql.udfs.digests import new_token
from deidsql.udfs.ff1 import decrypt_format, encrypt_format
from tests.udfs.calls import KEY, OTHER_KEY, SECRET, SPEC, bound, call, one

VALUES = ["Ada", "Ada", "", None, " 李\0 "]
FORMS = [{}, {"deterministic": True}, {"key": SPEC}]
SUBKEY = KEY.subkey("encrypt_format", "")


@pytest.mark.parametrize("params", FORMS)
def test_each_form_turns_back_and_only_the_deterministic_one_joins(params):
    stored = call("encrypt", params, VALUES)
    assert call("decrypt", {"key": params.get("key")}, stored) == VALUES
    assert (stored[0] == stored[1]) == ("deterministic" in params)


def test_each_batch_has_its_own_salt():
    assert len({base64.b64decode(one("encrypt", {}, "Ada"))[10:26] for _ in range(3)}) == 3


@pytest.mark.parametrize("params", FORMS)
def test_any_changed_or_missing_character_is_an_error(params):
    stored = one("encrypt", params, "Adam")
    cipher = make_partner_cipher(SECRET, SPEC) if "key" in params else make_cipher([KEY], "")
    for at in range(len(stored)):
        neighbour = chr(ord(stored[at]) + 1)
        for damaged in (stored[:at] + neighbour + stored[at + 1 :], stored[:at] or "é"):
            with pytest.raises(DeidsqlError, match=r"changed|under the key with id"):
                cipher.decrypt(damaged)


def test_a_previous_key_decrypts_and_a_missing_one_is_named():
    old = one("encrypt", {}, "Ada", key=OTHER_KEY)
    assert call("decrypt", {}, [old, one("encrypt", {}, "Bo")], previous_keys=(OTHER_KEY,)) == ["Ada", "Bo"]
    with pytest.raises(WorkerError, match=f"(?s){OTHER_KEY.id}.*{KEY.id}.*previous_keys"):
        one("decrypt", {}, old)


@pytest.mark.parametrize(("scope", "purpose"), [("", "encrypt"), ("other", "vault")])
def test_one_purpose_or_scope_cannot_open_another(scope, purpose):
    vault = pickle.loads(pickle.dumps(make_cipher([KEY], "", "vault")))
    assert vault.decrypt(vault.encrypt("Ada")) == "Ada"
    with pytest.raises(DeidsqlError, match="does not decrypt"):
        make_cipher([KEY], scope, purpose).decrypt(vault.encrypt("Ada"))


@pytest.mark.parametrize("secret", [b"not base64!", base64.b64encode(bytes(16)), base64.b64encode(bytes(48))])
def test_a_partners_secret_is_32_bytes(secret):
    with pytest.raises(StartError, match=SPEC):
        bound("encrypt", {"key": SPEC}, secrets={SPEC: secret})


@pytest.mark.parametrize("value", ["000000", "+1 (415) 555\u20110123", "4111 1111 1111 1111", "7" * 256])
def test_format_preserving_encryption_changes_digits_alone_and_turns_back(value):
    stored = encrypt_format(SUBKEY, value)
    assert stored != value
    assert re.sub(r"\d", "0", stored) == re.sub(r"\d", "0", value)
    assert decrypt_format(SUBKEY, stored) == value


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("AB123456", "a letter"),
        ("123456李", "a letter"),
        ("123456٧٨٩", "0-9"),
        ("12-345", "fewer"),
        ("1" * 257, "more"),
    ],
)
def test_format_preserving_encryption_refuses_what_it_would_leave_bare(value, words):
    with pytest.raises(WorkerError, match=words) as caught:
        one("encrypt_format", {}, value)
    assert value not in str(caught.value)


def test_tokens_are_random():
    assert len({token for _ in range(100) if re.fullmatch("[0-9a-f]{32}", token := new_token())}) == 100
