"""Keys that keep their range or shape, one to one. Frozen: see docs/formats.md."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC
from fastfpe import ff1
from numpy.typing import NDArray

from deidsql.errors import DeidsqlError
from deidsql.keys.key import derive

# FF1 is safe only for a million values or more. Fewer are shuffled, and so are numbers while that is the quicker way.
_SHUFFLED_TEXTS, _SHUFFLED_NUMBERS = 999_999, 10_000_000
_PLACE_BITS = 24
_AT_ONCE = 8192  # so many ranks stay in the processor's cache
_POSITIVE, _NEGATIVE, _TEXT, _HEX, _BYTES = (bytes([mark]) for mark in range(2, 7))
_LONGEST = 4096
_UUID = re.compile("-".join(f"[0-9a-fA-F]{{{digits}}}" for digits in (8, 4, 4, 4, 12)))
_LONG_HEX = re.compile(r"(?=.*[a-f])[0-9a-f]{24,64}", re.IGNORECASE | re.ASCII)
_NIL = "00000000-0000-0000-0000-000000000000"
# Each is a first code point and a count: digits, both cases of letters, Chinese characters and Korean syllables.
_ALPHABETS = ((0x30, 10), (0x41, 26), (0x61, 26), (0x4E00, 0x5200), (0xAC00, 0x2C00))


@lru_cache(maxsize=8)  # a worker serves many tasks
def _shuffle(subkey: bytes, tweak: bytes, size: int) -> NDArray[np.int32]:
    """The numbers below `size`, sorted by five bytes each of AES's key stream."""
    key = derive(subkey, b"deidsql/v1/shuffle" + size.to_bytes(4) + tweak)
    stream = Cipher(algorithms.AES(key), modes.CTR(bytes(16))).encryptor()
    ranks, places = np.empty(size, np.uint64), np.uint64(2**_PLACE_BITS - 1)
    for start in range(0, size, _AT_ONCE):
        numbers = np.arange(start, min(start + _AT_ONCE, size), dtype=np.uint64)
        ranks[start : start + _AT_ONCE] = np.frombuffer(stream.update(bytes(numbers.nbytes)), ">u8") & ~places | numbers
    ranks.sort()
    ranks &= places
    return ranks.astype(np.int32)


class KeyCoder:
    """Gives each key of one entity its code."""

    def __init__(self, subkey: bytes, entity: str | None) -> None:
        self._subkey, self._entity = subkey, (entity or "").encode()
        self._shuffles: dict[tuple[bytes, int], NDArray[np.int32]] = {}

    def numbers(self, values: pa.Array, below: int) -> pa.Array:
        """`number` for each of some integers. They come and go as text."""
        if below - 1 <= _SHUFFLED_NUMBERS:
            with suppress(pa.ArrowInvalid):  # beyond a BIGINT
                numbers = values.cast(pa.large_string()).cast(pa.int64()).to_numpy()
                if len(numbers) and numbers.min() >= 0 and numbers.max() < below:
                    codes = self._shuffled(_POSITIVE, below - 1)[numbers - 1] + 1
                    return pa.array(np.where(numbers, codes, 0)).cast(pa.string())
        return pa.array([str(self.number(int(value), below)) for value in values.to_numpy(False)], pa.string())

    def number(self, number: int, below: int) -> int:
        """Zero stays zero, and the others keep their sign."""
        if not -below <= number < below:
            raise DeidsqlError(
                f"`pseudonymize(below={below})` met a number that is out of that range",
                "raise `below` to one number in every model that holds this key",
            )
        if number > 0:
            return self._mixed(_POSITIVE, number - 1, below - 1, _SHUFFLED_NUMBERS) + 1
        return number and ~self._mixed(_NEGATIVE, ~number, below, _SHUFFLED_NUMBERS)

    def text(self, value: str) -> str:
        """A digit for each digit and a letter for each letter, in the same case."""
        if is_hex(value):
            mac = self._mac.copy()
            mac.update(_HEX + value.lower().encode() + self._entity)
            return hex_like(value, mac.finalize())
        _check_length(value)
        if value.isascii() and value.isdigit() and value[0] != "0":  # the commonest case, and a short cut to the same
            least = 10 ** (len(value) - 1)
            return str(self._mixed(_TEXT, int(value) - least, 9 * least, _SHUFFLED_TEXTS) + least)
        points = list(map(ord, value))
        alphabets = list(map(_alphabet, points))
        # A number that does not start with a zero must not get one, so a first digit keeps to 1-9, or stays 0.
        if (first := next((at for at, (_, count) in enumerate(alphabets) if count > 1), None)) is None:
            return value
        if alphabets[first][1] == 10:
            alphabets[first] = (0x30, 1) if value[first] == "0" else (0x31, 9)
        number, size = 0, 1
        for point, (start, count) in zip(points, alphabets, strict=True):
            number, size = number * count + point - start, size * count
        number, new = self._mixed(_TEXT, number, size, _SHUFFLED_TEXTS), []
        for start, count in reversed(alphabets):
            number, digit = divmod(number, count)
            new.append(chr(start + digit))
        return "".join(reversed(new))

    def binary(self, digits: str) -> str:
        """Bytes come and go in hex."""
        _check_length(digits)
        number = self._mixed(_BYTES, int(digits or "0", 16), 16 ** len(digits), _SHUFFLED_TEXTS)
        return f"{number:0{len(digits)}x}" if digits else ""

    @cached_property  # not before a worker has the coder, since it cannot be pickled
    def _mac(self) -> HMAC:
        return HMAC(self._subkey, SHA256())

    def _mixed(self, mark: bytes, number: int, size: int, most_shuffled: int) -> int:
        """A permutation of the numbers below `size`."""
        if size <= most_shuffled:
            return self._shuffled(mark, size).item(number)
        key, tweak, bits = self._subkey.hex(), (mark + self._entity).hex(), (size - 1).bit_length()
        digits = f"{number:0{bits}b}"
        while True:
            digits = ff1.encrypt(key, tweak, "01", digits)
            if (number := int(digits, 2)) < size:
                return number

    def _shuffled(self, mark: bytes, size: int) -> NDArray[np.int32]:
        if (mark, size) not in self._shuffles:
            self._shuffles[mark, size] = _shuffle(self._subkey, mark + self._entity, size)
        return self._shuffles[mark, size]


def is_hex(value: str) -> bool:
    """Whether it is a UUID, or a hash or an object's id in hex."""
    return len(value) >= 24 and bool(_UUID.fullmatch(value) or _LONG_HEX.fullmatch(value))


def hex_like(value: str, digest: bytes) -> str:
    """The digest in the form and case of the value. A UUID is one of version 4, and the nil UUID stays."""
    new = digest.hex()[: len(value)]
    if value[8] == "-":
        variant = "89ab"[digest[8] >> 4 & 3]
        new = value if value == _NIL else f"{new[:8]}-{new[8:12]}-4{new[13:16]}-{variant}{new[17:20]}-{new[20:32]}"
    return new.upper() if value.isupper() else new


@lru_cache(maxsize=4096)
def _alphabet(point: int) -> tuple[int, int]:
    """Letters of other scripts stay in their block of 64, and punctuation stays as it is."""
    others = (point - point % 64, 64) if point >= 0xC0 else (point, 1)
    return next((one for one in _ALPHABETS if 0 <= point - one[0] < one[1]), others)


def _check_length(value: str) -> None:
    if len(value) > _LONGEST:
        raise DeidsqlError(
            f"`pseudonymize(keep_type=true)` met a key of more than {_LONGEST:,} characters", "leave `keep_type` out"
        )
