"""The project's key, and the subkeys that do all of its work."""

import base64
import secrets
from dataclasses import dataclass, field

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from deidsql.errors import StartError

KEY_BYTES = 32
ID_BYTES = 8
PURPOSES = (
    "pseudonymize",
    "integer",
    "encrypt",
    "encrypt_format",
    "fake",
    "shift",
    "noise",
    "sample",
    "digest",
    "vault",
    "quarantine",
    "watermark",
    "erasure",
)


@dataclass(frozen=True)
class Key:
    material: bytes = field(repr=False)

    @property
    def id(self) -> str:
        """Names the key in metadata and ciphertexts, and is safe to show."""
        return derive(self.material, b"deidsql/v1/id/")[:ID_BYTES].hex()

    def subkey(self, purpose: str, scope: str) -> bytes:
        if purpose not in PURPOSES:
            raise ValueError(f"unknown purpose {purpose!r}")
        return derive(self.material, f"deidsql/v1/{purpose}/{scope}".encode())


def derive(material: bytes, info: bytes, salt: bytes | None = None, length: int = KEY_BYTES) -> bytes:
    return HKDF(SHA256(), length, salt, info).derive(material)


def parse_key(text: str | bytes, origin: str) -> Key:
    """Reads base64. `origin` says where the text came from, and is all that an error shows."""
    hint = "make one with `deidsql keys new`"
    try:
        # `openssl rand -base64` breaks long output into lines.
        lines = (text.encode() if isinstance(text, str) else text).strip().splitlines()
        material = base64.b64decode(b"".join(lines), validate=True)
    except ValueError:
        raise StartError(f"the key in {origin} is not base64", hint) from None
    if len(material) < KEY_BYTES:
        raise StartError(f"the key in {origin} is too short: {len(material)} bytes, where {KEY_BYTES} are needed", hint)
    return Key(material)


def new_key() -> str:
    return base64.b64encode(secrets.token_bytes(KEY_BYTES)).decode()
