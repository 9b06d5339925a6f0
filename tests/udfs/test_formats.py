"""The stored formats are frozen: deidsql, the code in docs/formats.md and that page's answers all agree."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from faker import Faker
from fastfpe import ff1

from deidsql.keys.key import PURPOSES, derive
from deidsql.udfs.cipher import make_cipher
from deidsql.udfs.digests import hmac_all
from deidsql.udfs.ff1 import encrypt_format
from tests.udfs.calls import KEY, SECRET, SPEC, call, one, pseudonym

PAGE = (Path(__file__).parents[2] / "docs/formats.md").read_text()
ANSWERS = dict(re.findall(r"^\| (.+) \| `(.+)` \|$", PAGE.partition("## Known answers")[2], re.MULTILINE))
names = {}
exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
page = SimpleNamespace(**names)
K, ADA, TYPED, EMAIL = KEY.material, b"ada@example.com", " Ada@Example.com", {"class": "email"}


def vectors(name):
    return json.loads((Path(__file__).parent / "vectors" / f"{name}.json").read_text())["vectors"]


def stock_ff1(purpose, tweak, alphabet, text):
    return ff1.encrypt(page.subkey(K, purpose).hex(), tweak, alphabet, text)


def stock_fake(provider):
    faker = Faker()
    faker.seed_instance(page.fake_seed(page.digest(K, "fake", ADA), provider))
    return getattr(faker, provider)()


BOTH_WAYS = {
    "key id": lambda: (KEY.id, page.key_id(K)),
    "subkey `pseudonymize`": lambda: (KEY.subkey("pseudonymize", "").hex(), page.subkey(K, "pseudonymize").hex()),
    "pseudonym of the email `Ada@Example.com`": lambda: (pseudonym("email", TYPED), page.pseudonym(K, ADA)),
    "the same in the scope `study`": lambda: (
        pseudonym("email", TYPED, scope="study"),
        page.pseudonym(K, ADA, scope="study"),
    ),
    "pseudonym of the phone `(415) 555-0123`": lambda: (
        pseudonym("phone", "(415) 555-0123"),
        page.pseudonym(K, b"+14155550123"),
    ),
    "pseudonym of the name `Zoë Strauß`": lambda: (
        pseudonym("name", "Zoë Strauß"),
        page.pseudonym(K, "zoë strauss".encode()),
    ),
    "pseudonym of the ids `42`, NULL and `''`": lambda: (
        one("pseudonymize", {"classes": ["id"] * 3, "composite": True}, "42", None, ""),
        page.pseudonym(K, page.parts(b"42", None, b"")),
    ),
    "integer 42": lambda: (one("permute_integer", {}, "42"), int(stock_ff1("integer", "00", "01", f"{42:031b}"), 2)),
    "integer -42": lambda: (
        one("permute_integer", {}, "-42"),
        -int(stock_ff1("integer", "01", "01", f"{41:031b}"), 2) - 1,
    ),
    "integer 2147483648": lambda: (
        one("permute_integer", {}, "2147483648"),
        int(stock_ff1("integer", "00", "01", f"{2**31:063b}"), 2),
    ),
    **{
        f"integer {n} below {below}": lambda n=n, below=below: (
            one("permute_integer", {"below": below}, str(n)),
            page.integer_below(K, n, below),
        )
        for n, below in ((42, 32768), (-42, 32768), (42, 1_000_000_000))
    },
    "integer 42 below 1000, of the entity `customer`": lambda: (
        one("permute_integer", {"below": 1000, "entity": "customer"}, "42"),
        page.integer_below(K, 42, 1000, b"customer"),
    ),
    **{
        f"key `{text}`": lambda text=text, stock=stock: (one("permute_text", {}, text), stock(K, text))
        for text, stock in (
            ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", page.hex_key),
            ("507f1f77bcf86cd799439011", page.hex_key),
            ("QX-7", page.text_key),
            ("02118", page.text_key),
            ("+44 20 7946 0958", page.text_key),
            ("Zoë_李", page.text_key),
        )
    },
    "key of the bytes `00ff5c`": lambda: (
        one("permute_text", {"hex": True}, "00FF5C"),
        f"{page.permute(K, bytes([6]), 0x00FF5C, 256**3, 999_999):06x}",
    ),
    "days back of that email, `max_days` 30": lambda: (
        one("days_back", {**EMAIL, "max_days": 30}, TYPED),
        page.days_back(K, ADA),
    ),
    "`encrypt_format` of `123-45-6789`": lambda: (
        one("encrypt_format", {}, "123-45-6789"),
        re.sub("(...)(..)", r"\1-\2-", stock_ff1("encrypt_format", "", "0123456789", "123456789"), count=1),
    ),
    "shift of that email, `max_days` 365": lambda: (
        one("shift_days", {**EMAIL, "max_days": 365}, TYPED),
        page.shift_days(K, ADA),
    ),
    "sample fraction of that email": lambda: (one("sample", EMAIL, TYPED), page.sample(K, ADA)),
    "noise of that email, column `income`, value 1000": lambda: (
        round(one("noise", {**EMAIL, "column": "Income"}, TYPED, "1000"), 12),
        round(page.noise(K, ADA, "income", 1000), 12),
    ),
    "vault digest of that email": lambda: (one("vault_digest", EMAIL, TYPED), page.digest(K, "digest", ADA).hex()),
    "fake `random_int` of that email": lambda: (
        one("fake", {**EMAIL, "provider": "random_int"}, TYPED),
        stock_fake("random_int"),
    ),
}


@pytest.mark.parametrize("what", [what for what in ANSWERS if not what.startswith("`Zoë`")])
def test_known_answer(what):
    ours, stock = BOTH_WAYS[what]()
    assert str(ours) == str(stock) == ANSWERS[what]


def test_the_page_answers_every_case_and_lists_every_purpose():
    assert BOTH_WAYS.keys() <= ANSWERS.keys()
    assert [purpose for purpose in PURPOSES if f"`{purpose}`" not in PAGE] == []


def test_known_ciphertexts_still_decrypt():
    siv = ANSWERS["`Zoë`, encrypted deterministically"]
    assert one("encrypt", {"deterministic": True}, "Zoë") == siv
    assert call("decrypt", {}, [siv, ANSWERS["`Zoë`, encrypted (one of many)"]]) == ["Zoë", "Zoë"]
    assert one("decrypt", {"key": SPEC}, ANSWERS["`Zoë`, encrypted for a partner (one of many)"]) == "Zoë"


def test_a_known_text_still_decrypts():
    text = '{"to": "Zoë", "id": 42}'
    stored = ANSWERS[f"`Zoë` and 42, encrypted in `{text}` (one of many)"]
    assert one("decrypt", {"in_text": True}, stored) == page.decrypt_text(K, stored) == text


@pytest.mark.parametrize("value", ["Zoë 李", "", " a\0b "])
def test_the_page_and_cryptography_alone_decrypt(value):
    for params in ({}, {"deterministic": True}, {"deterministic": True, "entity": "invoice"}):
        assert page.decrypt(K, one("encrypt", params, value, scope="study"), "study") == value
    assert page.decrypt_as_partner(SECRET.decode(), one("encrypt", {"key": SPEC}, value)) == value
    assert page.decrypt(K, make_cipher([KEY], "", "vault").encrypt(value), purpose="vault") == value


@pytest.mark.parametrize("vector", vectors("rfc4231_hmac_sha256"), ids=lambda vector: vector["case"])
def test_hmac_of_rfc_4231(vector):
    [mac] = hmac_all(bytes.fromhex(vector["key_hex"]), [bytes.fromhex(vector["data_hex"])])
    assert mac[: vector["mac_bytes"]].hex() == vector["mac_hex"]


def test_keyed_hash_is_stock_hmac_of_the_value_as_it_is():
    vector = vectors("rfc4231_hmac_sha256")[1]
    values = ["what do ya want for nothing?", "what do ya want for nothing? "]
    plain, spaced = call("hmac", {"key": SPEC}, values, key=None, secrets={SPEC: b"Jefe"})
    assert plain == vector["mac_hex"] != spaced


@pytest.mark.parametrize(
    "vector", [v for v in vectors("rfc5869_hkdf") if v["hash"] == "SHA-256"], ids=lambda v: v["case"]
)
def test_hkdf_of_rfc_5869(vector):
    material, info, salt = (bytes.fromhex(vector[f"{name}_hex"]) for name in ("ikm", "info", "salt"))
    assert derive(material, info, salt or None, vector["length"]).hex() == vector["okm_hex"]


@pytest.mark.parametrize("vector", vectors("nist_ff1"), ids=lambda vector: vector["sample"])
def test_ff1_of_nist(vector):
    setup = vector["key_hex"], vector["tweak_hex"], vector["alphabet"]
    assert ff1.encrypt(*setup, vector["plaintext"]) == vector["ciphertext"]
    assert ff1.decrypt(*setup, vector["ciphertext"]) == vector["plaintext"]
    if vector["radix"] == 10 and not vector["tweak_hex"]:
        assert encrypt_format(bytes.fromhex(vector["key_hex"]), vector["plaintext"]) == vector["ciphertext"]


@pytest.mark.parametrize("below", [2, 100, 8194, 10**9, 2**64])
@pytest.mark.parametrize("more", [[], [0], [-1, -2]])
def test_a_batch_of_integers_gets_what_the_page_gives_each(below, more):
    numbers = [1, below // 2, below - 1, *more]
    codes = call("permute_integer", {"below": below, "entity": "user"}, list(map(str, numbers)))
    assert codes == [str(page.integer_below(K, number, below, b"user")) for number in numbers]


def test_a_key_of_digits_gets_what_the_page_gives():
    keys = ["0", "1", "9", "10", "099", "1000", "9999", "1000000", "9" * 30, "٣٤", "4²"]
    assert call("permute_text", {}, keys) == [page.text_key(K, key) for key in keys]
