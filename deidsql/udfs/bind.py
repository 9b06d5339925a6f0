"""Makes the function for a UdfCall. Each closure holds the subkeys that it needs, and never the key."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from deidsql.errors import StartError
from deidsql.keys.key import Key
from deidsql.keys.sources import describe
from deidsql.project.records import ProjectUdf, Settings
from deidsql.udfs import digests, ff1
from deidsql.udfs.alike.inside import Inside, earlier
from deidsql.udfs.alike.keys import KeyCoder
from deidsql.udfs.alike.values import Lookalikes
from deidsql.udfs.batches import (
    BatchFunction,
    decoded,
    guarded,
    over_distinct,
    over_distinct_array,
    over_distinct_rows,
    over_rows,
)
from deidsql.udfs.call import UdfCall
from deidsql.udfs.cipher import PartnerCipher, make_cipher, make_partner_cipher
from deidsql.udfs.needs import keyed_styles
from deidsql.udfs.normalize import normalize_all
from deidsql.udfs.project import call_project_udf
from deidsql.udfs.sealed_text import restore

_PSEUDONYM_LENGTH = 32
_Params = Mapping[str, Any]


@dataclass(frozen=True)
class UdfContext:
    settings: Settings
    key: Key | None
    previous_keys: tuple[Key, ...] = ()
    secrets: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # by spec
    project_udfs: Mapping[str, ProjectUdf] = field(default_factory=dict)
    is_erased: Callable[[str, str], bool] | None = None  # of a class and a value; `scrub` writes just their type

    @property
    def keys(self) -> tuple[Key, ...]:
        """The current key, then the previous ones."""
        if self.key is None:
            raise StartError("this needs the project's key, and there is none", "set DEIDSQL_KEY, or `key`")
        return (self.key, *self.previous_keys)

    def subkey(self, purpose: str) -> bytes:
        return self.keys[0].subkey(purpose, self.settings.scope)


@dataclass(frozen=True)
class Bound:
    function: BatchFunction
    returns: str  # Spark's DDL


def bind(call: UdfCall, context: UdfContext) -> Bound:
    if call.kind == "project":
        udf = context.project_udfs[call.params["udf"]]
        return Bound(guarded(lambda *columns: call_project_udf(udf, columns), udf.name), udf.returns)
    if "scope" in call.params:
        context = replace(context, settings=replace(context.settings, scope=call.params["scope"]))
    make, returns = _KINDS[call.kind]
    return Bound(guarded(decoded(make(call.params, context)), call.kind), returns)


def _pseudonymize(params: _Params, context: UdfContext) -> BatchFunction:
    subkey, region = context.subkey("pseudonymize"), context.settings.phone_region
    classes, length = tuple(params["classes"]), params.get("length", _PSEUDONYM_LENGTH)
    entity, entities = params.get("entity"), tuple(params.get("entities", ()))
    if params.get("composite") or len(classes) > 1:
        return over_rows(
            lambda *columns: digests.composite_pseudonyms(subkey, classes, columns, region, length, entities)
        )
    return over_distinct_array(lambda values: digests.hex_digests(subkey, classes[0], values, region, length, entity))


def _vault_digest(params: _Params, context: UdfContext) -> BatchFunction:
    subkey, class_, region = context.subkey("digest"), params["class"], context.settings.phone_region
    return over_distinct_array(
        lambda values: digests.hex_digests(subkey, class_, values, region, entity=params.get("entity"))
    )


def _hmac(params: _Params, context: UdfContext) -> BatchFunction:
    secret = context.secrets[params["key"]]
    return over_distinct(lambda values: [digest.hex() for digest in digests.hmac_all(secret, map(str.encode, values))])


def _permute_integer(params: _Params, context: UdfContext) -> BatchFunction:
    subkey = context.subkey("integer")
    if below := params.get("below"):
        return over_distinct_array(partial(KeyCoder(subkey, params.get("entity")).numbers, below=below))
    return over_distinct(lambda values: [ff1.permute_integer(subkey, value, params.get("entity")) for value in values])


def _permute_text(params: _Params, context: UdfContext) -> BatchFunction:
    coder = KeyCoder(context.subkey("integer"), params.get("entity"))
    return over_distinct(lambda values: list(map(coder.binary if params.get("hex") else coder.text, values)))


def _encrypt_format(params: _Params, context: UdfContext) -> BatchFunction:
    subkey = context.subkey(ff1.FORMAT_PURPOSE)
    return over_distinct(lambda values: [ff1.encrypt_format(subkey, value, params.get("entity")) for value in values])


def _partner(spec: str, context: UdfContext) -> PartnerCipher:
    return make_partner_cipher(context.secrets[spec], describe(spec))


def _encrypt(params: _Params, context: UdfContext) -> BatchFunction:
    spec, deterministic = params.get("key"), bool(params.get("deterministic"))
    if spec:
        return over_rows(_partner(spec, context).encrypt_all)
    cipher = make_cipher(context.keys[:1], context.settings.scope)
    encrypt = partial(cipher.encrypt_all, deterministic=deterministic, entity=params.get("entity"))
    return over_distinct(encrypt) if deterministic else over_rows(encrypt)


def _decrypt(params: _Params, context: UdfContext) -> BatchFunction:
    spec = params.get("key")
    cipher = _partner(spec, context) if spec else make_cipher(context.keys, context.settings.scope)
    if params.get("in_text"):
        return over_distinct(lambda texts: [restore(text, cipher.decrypt) for text in texts])
    return over_distinct(cipher.decrypt_all)


def _fake(params: _Params, context: UdfContext) -> BatchFunction:
    from deidsql.udfs.fake import Fake  # Faker takes a worker half a second to import

    fake = Fake(params["provider"], params.get("locale"), dict(params.get("args") or {}))
    class_, region = params["class"], context.settings.phone_region

    def draw(chosen: list[str | None]) -> list[str | None]:
        drawn = iter(fake.draw_all((digest, 0) for digest in chosen if digest))
        return [next(drawn) if digest else None for digest in chosen]

    def at_random(values: list[str | None]) -> list[str | None]:
        texts = normalize_all(class_, [value or "" for value in values], region)
        return draw([digests.new_token() if text else None for text in texts])

    if not params.get("consistent", True):
        return over_rows(at_random)
    choose = partial(
        digests.hex_digests, context.subkey("fake"), class_, phone_region=region, entity=params.get("entity")
    )
    return over_distinct(lambda values: draw(choose(values).to_pylist()))


def _lookalike(params: _Params, context: UdfContext) -> BatchFunction:
    fakes = Lookalikes(context.subkey("fake"))
    return over_distinct_rows(partial(fakes.make, params["kind"], unique=params["unique"], length=params["length"]))


def _lookalike_inside(params: _Params, context: UdfContext) -> BatchFunction:
    inside = Inside(params["fields"], Lookalikes(context.subkey("fake")), context.subkey("integer"))
    return over_distinct_rows(lambda text, days, *key: inside.replace(text, int(days), *key))


def _backdate_text(params: _Params, context: UdfContext) -> BatchFunction:
    fakes = Lookalikes(context.subkey("fake"))
    return over_distinct_rows(lambda text, days: earlier(text, int(days), fakes))


def _read_off_digest(purpose: str, read: Callable[[bytes], Any], params: _Params, context: UdfContext) -> BatchFunction:
    subkey, region, entity = context.subkey(purpose), context.settings.phone_region, params.get("entity")
    digest_all = partial(digests.value_digests, subkey, params["class"], phone_region=region, entity=entity)
    return over_distinct(lambda values: [digest and read(digest) for digest in digest_all(values)])


def _shift_days(params: _Params, context: UdfContext) -> BatchFunction:
    return _read_off_digest("shift", partial(digests.shift_days, max_days=params["max_days"]), params, context)


def _days_back(params: _Params, context: UdfContext) -> BatchFunction:
    return _read_off_digest("shift", lambda mac: int.from_bytes(mac[8:16]) % params["max_days"] + 1, params, context)


def _sample(params: _Params, context: UdfContext) -> BatchFunction:
    return _read_off_digest("sample", digests.fraction, params, context)


def _noise(params: _Params, context: UdfContext) -> BatchFunction:
    subkey, region = context.subkey("noise"), context.settings.phone_region
    return over_rows(
        partial(
            digests.noises, subkey, params["class"], params["column"], phone_region=region, entity=params.get("entity")
        )
    )


def _scrub(params: _Params, context: UdfContext) -> BatchFunction:
    from deidsql.udfs.scrub import TextKeys, scrubber  # only a project with free text should pay for these imports

    styles = keyed_styles(params)
    keys = TextKeys(
        context.subkey("pseudonymize") if "pseudonym" in styles else None,
        context.subkey("fake") if "fake" in styles else None,
        make_cipher(context.keys[:1], context.settings.scope) if "encrypt" in styles else None,
        context.is_erased,
    )
    return scrubber(params, context.settings.text, context.settings.phone_region, keys)


_KINDS: Mapping[str, tuple[Callable[[_Params, UdfContext], BatchFunction], str]] = {
    "pseudonymize": (_pseudonymize, "string"),
    "permute_integer": (_permute_integer, "string"),
    "permute_text": (_permute_text, "string"),
    "hmac": (_hmac, "string"),
    "encrypt": (_encrypt, "string"),
    "decrypt": (_decrypt, "string"),
    "encrypt_format": (_encrypt_format, "string"),
    "fake": (_fake, "string"),
    "lookalike": (_lookalike, "string"),
    "lookalike_inside": (_lookalike_inside, "string"),
    "backdate_text": (_backdate_text, "string"),
    "days_back": (_days_back, "int"),
    "vault_digest": (_vault_digest, "string"),
    "shift_days": (_shift_days, "int"),
    "noise": (_noise, "double"),
    "sample": (_sample, "double"),
    "scrub": (_scrub, "struct<text: string, found: map<string, int>, language: string>"),
}
