"""Keyed digests, and the pseudonyms, shifts, noise and samples read off them. Frozen: see docs/formats.md."""

import binascii
import math
import secrets
import struct
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from deidsql.errors import DeidsqlError
from deidsql.udfs.batches import texts_of
from deidsql.udfs.normalize import normalize_all, normalize_ascii

_HEX_DIGITS = 64
_NULL_PART = b"\xff\xff\xff\xff"


def hmac_all(key: bytes, messages: Iterable[bytes]) -> list[bytes]:
    """HMAC-SHA256 of each message. The padded key is hashed once, and that state copied."""
    fresh = HMAC(key, SHA256()).copy
    digests = []
    for message in messages:
        mac = fresh()
        mac.update(message)
        digests.append(mac.finalize())
    return digests


def _in_space(values: Iterable[bytes], entity: str | None) -> Iterable[bytes]:
    """An entity's value is hashed as the list of the entity and the value."""
    if entity is None:
        return values
    start = join_parts([entity.encode()])
    return [start + len(value).to_bytes(4) + value for value in values]


def value_digests(
    subkey: bytes, class_: str | None, values: Sequence[str], phone_region: str, entity: str | None = None
) -> list[bytes | None]:
    """The digest of each normalised value, and None for a blank one."""
    texts = normalize_all(class_, values, phone_region)
    digests = hmac_all(subkey, _in_space(map(str.encode, texts), entity))
    return [digest if text else None for text, digest in zip(texts, digests, strict=True)]


def hex_digests(
    subkey: bytes,
    class_: str | None,
    values: Sequence[str] | pa.Array,
    phone_region: str,
    length: int = _HEX_DIGITS,
    entity: str | None = None,
) -> pa.Array:
    """Pseudonyms under the subkey `pseudonymize`; the vault's look-up digests under `digest`. NULL for a blank."""
    values = values if isinstance(values, pa.Array) else pa.array(values, pa.large_string())
    if (normal := normalize_ascii(class_, values)) is None:
        normal = pa.array(normalize_all(class_, texts_of(values), phone_region), pa.large_binary())
    messages = _in_space(normal.to_numpy(zero_copy_only=False).tolist(), entity)
    # One buffer for the batch: a Python string for each digest would cost half as much again.
    digests = np.frombuffer(b"".join(hmac_all(subkey, messages)), np.uint8).reshape(-1, _HEX_DIGITS // 2)
    size = (length + 1) // 2
    digits = pa.py_buffer(binascii.hexlify(digests[:, :size].tobytes()))
    cut = pa.Array.from_buffers(pa.binary(2 * size), len(normal), [None, digits]).cast(pa.binary())
    cut = (pc.binary_slice(cut, 0, length) if length % 2 else cut).view(pa.string())
    filled = pc.greater(pc.binary_length(normal), 0)
    return pc.if_else(filled, cut, None) if filled.false_count else cut


def composite_pseudonyms(
    subkey: bytes,
    classes: Sequence[str | None],
    columns: Sequence[Sequence[str | None]],
    region: str,
    length: int,
    entities: Sequence[str | None] = (),
) -> list[str | None]:
    """One pseudonym for each row of several columns, and None for a row with nothing in any."""
    rows = list(zip(*(_parts(c, column, region) for c, column in zip(classes, columns, strict=True)), strict=True))
    digests = hmac_all(subkey, (join_parts(_with_entities(row, entities) if entities else row) for row in rows))
    return [digest.hex()[:length] if any(row) else None for row, digest in zip(rows, digests, strict=True)]


def _with_entities(row: Sequence[bytes | None], entities: Sequence[str | None]) -> Iterable[bytes | None]:
    for part, entity in zip(row, entities, strict=True):
        yield from (entity.encode(), part) if entity else (part,)


def join_parts(parts: Iterable[bytes | None]) -> bytes:
    return b"".join([_NULL_PART if part is None else len(part).to_bytes(4) + part for part in parts])


def shift_days(digest: bytes, max_days: int) -> int:
    """From -max_days to max_days, but never zero."""
    days = int.from_bytes(digest[:8]) % (2 * max_days) - max_days
    return days + (days >= 0)


def fraction(digest: bytes) -> float:
    """Even over [0, 1)."""
    return (int.from_bytes(digest[:8]) >> 11) / 2**53


def noises(
    subkey: bytes,
    class_: str | None,
    column: str,
    subjects: Sequence[str | None],
    values: Sequence[str | None],
    phone_region: str,
    entity: str | None = None,
) -> list[float | None]:
    """Laplace noise of scale 1 for each value."""
    name, numbers = column.lower().encode(), [_double(value) for value in values]
    rows = zip(_parts(class_, subjects, phone_region), numbers, strict=True)
    space = (entity.encode(),) if entity else ()
    digests = hmac_all(subkey, (join_parts((*space, subject or None, name, number)) for subject, number in rows))
    return [_laplace(digest) if number else None for number, digest in zip(numbers, digests, strict=True)]


def new_token() -> str:
    """128 random bits, which say nothing of the value that they stand for."""
    return secrets.token_hex(16)


def _parts(class_: str | None, values: Sequence[str | None], phone_region: str) -> list[bytes | None]:
    texts = normalize_all(class_, [value or "" for value in values], phone_region)
    return [None if value is None else text.encode() for value, text in zip(values, texts, strict=True)]


def _double(value: str | None) -> bytes | None:
    """42, 42.0 and 4.2E1 get the same noise, so that a cast gives no second draw to average with."""
    if value is None or not value.strip():
        return None
    try:
        return struct.pack(">d", float(value) + 0.0)  # adding zero turns -0.0 into 0.0
    except ValueError:
        raise DeidsqlError("`noise` met a value that is not a number", "give the column a numeric data_type") from None


def _laplace(digest: bytes) -> float:
    size = -math.log(1 - fraction(digest))
    return -size if digest[8] & 1 else size
