"""Fetches a secret from the place that a spec such as `env:NAME` names, and from no other."""

import os
import re
import shlex
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from deidsql.errors import StartError
from deidsql.keys.key import Key, new_key, parse_key
from deidsql.keys.vault import read_vault
from deidsql.project.records import Project

KEY_VARIABLE = "DEIDSQL_KEY"
KEY_FILE = ".deidsql/key"
COMMAND_SECONDS = 60.0
MAX_SECRET_BYTES = 65_536

_KINDS = ("env", "file", "vault", "command")
_PASTED_KEY = re.compile(r"[A-Za-z0-9+/]{42,}=+|[A-Za-z0-9+]{43,}")


def describe(spec: str) -> str:
    """As much of a spec as is safe to show: it may be a pasted key, and a command's arguments may hold a token."""
    kind, _, where = spec.partition(":")
    if kind not in _KINDS:
        return "the key setting"
    where = where.strip()
    if kind == "command":
        where = next(iter(where.split()), "")
    return f"{kind}:{'…' if _PASTED_KEY.fullmatch(where) or '=' in where else where}"


def fetch_secret(spec: str, root: Path) -> bytes:
    kind, _, where = spec.partition(":")
    where, origin = where.strip(), describe(spec)
    if kind not in _KINDS or not where:
        raise StartError(
            "a key setting must say where the key is, and never hold the key itself",
            "write env:NAME, file:PATH, vault:MOUNT/PATH#FIELD or command:PROGRAM ARGUMENTS",
        )
    if kind == "env":
        secret = _read_variable(where, origin)
    elif kind == "file":
        secret = _without_line_end(_read_file(root / os.path.expanduser(where), origin))
    elif kind == "vault":
        secret = read_vault(where, origin)
    else:
        secret = _without_line_end(_run(where, root, origin))
    if not secret:
        raise StartError(f"{origin} is empty", "put the key there; `deidsql keys new` makes a new one")
    if len(secret) > MAX_SECRET_BYTES:
        raise StartError(f"{origin} holds more than {MAX_SECRET_BYTES:,} bytes, so it is no key")
    return secret


def load_key(spec: str, root: Path) -> Key:
    return parse_key(fetch_secret(spec, root), describe(spec))


def default_key(root: Path) -> Key | None:
    """The key of a project with no `key` setting. A variable that is set but empty is an error, as in a broken CI."""
    if KEY_VARIABLE in os.environ:
        return load_key(f"env:{KEY_VARIABLE}", root)
    return load_key(f"file:{KEY_FILE}", root) if os.path.lexists(root / KEY_FILE) else None


def project_key(project: Project) -> Key | None:
    spec = project.settings.key
    return load_key(spec, project.root) if spec else default_key(project.root)


def required(key: Key | None) -> Key:
    if key is None:
        raise StartError("there is no key", "set DEIDSQL_KEY, or `key:` in project.yml; `deidsql keys new` makes one")
    return key


def create_key_file(root: Path) -> Key:
    """Makes the default key file. Of two runs that race, both get the winner's key."""
    path = root / KEY_FILE
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        (path.parent / ".gitignore").write_text("*\n")
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(f"{new_key()}\n")
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)  # unlike a rename, a link never replaces a key
    except OSError as error:
        raise StartError(
            f"cannot create {KEY_FILE}: {error.strerror}", f"set {KEY_VARIABLE} to the output of `deidsql keys new`"
        ) from None
    return load_key(f"file:{KEY_FILE}", root)


def _read_variable(name: str, origin: str) -> bytes:
    if name not in os.environ:
        raise StartError(f"{origin} is not set", "export that variable; `deidsql keys new` makes a new key")
    return os.fsencode(os.environ[name])


def _read_file(path: Path, origin: str) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(2 * MAX_SECRET_BYTES)
    except OSError as error:
        raise StartError(
            f"cannot read {origin}: {error.strerror}", "a relative path starts at the project's folder"
        ) from None


def _run(command: str, root: Path, origin: str) -> bytes:
    try:
        done = subprocess.run(
            shlex.split(command),
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=COMMAND_SECONDS,
        )
    except ValueError:
        raise StartError(f"{origin} has a quote that is never closed") from None
    except OSError as error:
        raise StartError(f"cannot start {origin}: {error.strerror}", "it runs without a shell") from None
    except subprocess.TimeoutExpired:
        raise StartError(
            f"{origin} did not end within {COMMAND_SECONDS:g} seconds", "it gets no input, so sign in beforehand"
        ) from None
    if done.returncode:
        raise StartError(
            f"{origin} failed with exit status {done.returncode}",
            "run it yourself to see why: its output may hold a secret, so it is not shown",
        )
    return done.stdout


def _without_line_end(secret: bytes) -> bytes:
    """Editors and `echo` end text with a line break. In a binary secret, that byte is a part of it."""
    try:
        return secret.decode().rstrip("\r\n").encode()
    except UnicodeDecodeError:
        return secret
