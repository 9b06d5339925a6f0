"""Has a hardware module wrap and unwrap a secret, by AES-GCM under a key that never leaves the module."""

import base64
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from deidsql.errors import StartError
from deidsql.keys.pkcs11_uri import Uri

_CONTEXT = b"deidsql/v1/wrapped"
_NONCE_BYTES, _TAG_BYTES = 12, 16
_ONE_LOGIN = threading.Lock()  # a process is logged in to a token as a whole, and a logout ends every session's access

_PROBLEMS = {
    "PinIncorrect": ("the PIN is wrong", "check it before you try again: modules lock after a few tries"),
    "PinLocked": ("the PIN is locked", "the module's security officer can set a new one"),
    "MechanismInvalid": ("the module does not allow AES-GCM with that key", "allow CKM_AES_GCM for it"),
}


def wrap(uri: Uri, pin: str | None, secret: bytes, origin: str) -> str:
    """Base64 of the nonce, the ciphertext and the tag."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    with _wrapping_key(uri, pin, origin, "encrypt") as key:
        sealed = key.encrypt(secret, **_gcm(nonce))
    wrapped = base64.b64encode(nonce + sealed)
    # A module may let a key encrypt and not decrypt. Better to learn that before the other copies are deleted.
    if unwrap(uri, pin, wrapped, origin) != secret:
        raise StartError(f"{origin}: the module does not give back what it wrapped")
    return wrapped.decode()


def unwrap(uri: Uri, pin: str | None, wrapped: bytes, origin: str) -> bytes:
    try:
        packed = base64.b64decode(wrapped.strip(), validate=True)
    except ValueError:
        packed = b""
    if len(packed) <= _NONCE_BYTES + _TAG_BYTES:
        raise StartError(f"the `wrapped-file` of {origin} holds no wrapped key", "`deidsql keys wrap` makes one")
    with _wrapping_key(uri, pin, origin, "decrypt") as key:
        try:
            return bytes(key.decrypt(packed[_NONCE_BYTES:], **_gcm(packed[:_NONCE_BYTES])))
        except RuntimeError as error:  # modules do not agree on the code for a wrong tag
            hint = "the file was changed or wrapped by another key, or the key may not decrypt with AES-GCM"
            raise StartError(f"{origin} cannot unwrap its `wrapped-file` ({type(error).__name__})", hint) from None


def _gcm(nonce: bytes) -> dict[str, Any]:
    from pkcs11.mechanisms import GCMParams, Mechanism

    return {"mechanism": Mechanism.AES_GCM, "mechanism_param": GCMParams(nonce, _CONTEXT, 8 * _TAG_BYTES)}


@contextmanager
def _wrapping_key(uri: Uri, pin: str | None, origin: str, use: str) -> Iterator[Any]:
    try:
        import pkcs11
    except ImportError:
        raise StartError(f"{origin} needs: pip install 'deidsql[pkcs11]'") from None
    with _ONE_LOGIN:
        try:
            library = pkcs11.lib(uri.module)
        except RuntimeError:
            hint = "it must be the PKCS #11 library of the module's maker, set up for this machine"
            raise StartError(f"{origin}: cannot load its `module-path`", hint) from None
        try:
            token = _token(library, uri.token, origin)
            if pin is None and token.flags & pkcs11.TokenFlag.LOGIN_REQUIRED:
                raise StartError(f"{origin} needs a PIN", "add pin-source=env:NAME")
            with token.open(user_pin=pin) as session:
                key = _key(session, uri, origin)
                if not hasattr(key, use):
                    raise StartError(f"{origin}: that key may not {use}", "make one that may encrypt and decrypt")
                yield key
        except pkcs11.PKCS11Error as error:
            name = type(error).__name__
            problem, fix = _PROBLEMS.get(name, (f"the module failed ({name})", "see the module's own log"))
            raise StartError(f"{origin}: {problem}", fix) from None


def _key(session: Any, uri: Uri, origin: str) -> Any:
    """Not `session.get_key`, which leaves its search open if several keys fit, and fails in closing it later."""
    from pkcs11 import Attribute, KeyType, ObjectClass

    named = {name: value for name, value in ((Attribute.LABEL, uri.label), (Attribute.ID, uri.id)) if value}
    aes_keys = {Attribute.CLASS: ObjectClass.SECRET_KEY, Attribute.KEY_TYPE: KeyType.AES}
    found = list(session.get_objects(aes_keys | named))
    if not found:
        raise StartError(f"{origin}: the token has no such AES key", "check `object` and `id`")
    if len(found) > 1:
        raise StartError(f"{origin}: the token has several such keys", "add the `id` of one")
    return found[0]


def _token(library: Any, wanted: Mapping[str, str], origin: str) -> Any:
    """Just one, since a PIN that is tried on another token counts towards locking it."""
    from pkcs11 import TokenFlag

    tokens = library.get_tokens(token_flags=TokenFlag.TOKEN_INITIALIZED)
    found = [token for token in tokens if wanted.items() <= _attributes(library, token).items()]
    if not found:
        raise StartError(f"{origin}: the module has no such token", "`pkcs11-tool --list-slots` lists them")
    if len(found) > 1:
        raise StartError(f"{origin}: {len(found)} tokens fit", "name one with `token` or `serial`")
    return found[0]


def _attributes(library: Any, token: Any) -> dict[str, str]:
    return {
        "token": token.label,
        "manufacturer": token.manufacturer_id,
        "serial": token.serial.decode(errors="replace"),
        "model": token.model,
        "slot-id": str(token.slot.slot_id),
        "slot-description": token.slot.slot_description,
        "slot-manufacturer": token.slot.manufacturer_id,
        "library-manufacturer": library.manufacturer_id,
        "library-description": library.library_description,
        "library-version": ".".join(map(str, library.library_version)),
    }
