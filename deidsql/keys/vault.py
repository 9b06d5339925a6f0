"""Reads one field of a secret in HashiCorp Vault's KV version 2."""

import os
import re
from typing import Any

from deidsql.errors import StartError, did_you_mean

VAULT_SECONDS = 15


def read_vault(where: str, origin: str) -> bytes:
    parts = re.fullmatch(r"([^/#]+)/([^#]+)#(.+)", where)
    if not parts:
        raise StartError(f"{origin} is not of the form vault:MOUNT/PATH#FIELD", "such as vault:secret/deidsql#key")
    mount, path, field = parts.groups()
    fields = _read_fields(mount, path, origin)
    if field not in fields:
        raise StartError(f"{origin}: that secret has no such field", did_you_mean(field, fields))
    value = fields[field]
    if not isinstance(value, str):
        raise StartError(f"{origin}: that field is not a string")
    return value.encode()


def _setting(name: str, origin: str) -> str:
    # Left to itself, hvac would try localhost and ~/.vault-token.
    if not (value := os.environ.get(name, "").strip()):
        raise StartError(f"{origin} needs {name}, which is not set")
    return value


def _read_fields(mount: str, path: str, origin: str) -> dict[str, Any]:
    address, token = _setting("VAULT_ADDR", origin), _setting("VAULT_TOKEN", origin)
    import hvac  # slow to import, and most projects never need it

    try:
        client = hvac.Client(address, token, timeout=VAULT_SECONDS, namespace=os.environ.get("VAULT_NAMESPACE") or None)
        answer = client.secrets.kv.v2.read_secret_version(path, mount_point=mount, raise_on_deleted_version=True)
        return dict(answer["data"]["data"])
    except Exception as error:  # the libraries' own messages may quote the token
        problem, fix = _explain(error)
        raise StartError(f"{origin}: {problem}", fix) from None


def _explain(error: Exception) -> tuple[str, str]:
    import requests
    from hvac import exceptions

    match error:
        case exceptions.VaultDown():
            return "Vault is sealed or down for maintenance", "unseal it with `vault operator unseal`"
        case exceptions.Forbidden() | exceptions.Unauthorized():
            return "Vault denied access", "VAULT_TOKEN must be alive, and its policy must let it read MOUNT/data/PATH"
        case exceptions.InvalidPath():
            return "Vault has no such secret", "check VAULT_NAMESPACE, and that the mount is KV version 2; omit `data/`"
        case requests.Timeout():
            return f"Vault did not answer within {VAULT_SECONDS} seconds", "check VAULT_ADDR and the network"
        case requests.exceptions.SSLError():
            return "no trusted TLS connection to Vault", "check VAULT_ADDR, and name your authority in VAULT_CACERT"
        case requests.ConnectionError():
            return "cannot reach Vault", "check VAULT_ADDR and the network"
    return f"cannot read from Vault ({type(error).__name__})", "check VAULT_ADDR, with its https://, and VAULT_TOKEN"
