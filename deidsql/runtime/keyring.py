"""Hold a warehouse to one key."""

from contextlib import nullcontext

from deidsql.errors import StartError
from deidsql.keys.sources import KEY_FILE, create_key_file
from deidsql.project.settings import is_uri
from deidsql.runtime.inventory import stored_tables
from deidsql.runtime.rules import KEY_ID
from deidsql.runtime.workspace import Workspace

KEY_MARK, ROTATION_MARK = "key", "rotation"
_SEALED = ("vault", "quarantine", "erasures.json", "state")


def keys_in_use(workspace: Workspace) -> set[str]:
    """By the tables' own properties, and by what is sealed under `private`."""
    ids = {table.properties().get(KEY_ID) for table in stored_tables(workspace).values()}
    if any((workspace.private / name).exists() for name in _SEALED):
        ids.add(workspace.mark(KEY_MARK).read())
    return {key_id for key_id in ids if key_id}


def check_key(workspace: Workspace, needed: bool) -> None:
    """Refuse another key than the warehouse's. If one is needed and there is none, make the first."""
    if workspace.mark(ROTATION_MARK).exists():
        raise StartError(
            "a key rotation was cut short, so the warehouse has mixed keys", "finish it: deidsql keys rotate"
        )
    key = workspace.key_if_any
    if (key is None and not needed) or (key and workspace.mark(KEY_MARK).read() == key.id):
        return
    # Two first runs must not each settle on a key of their own.
    with workspace.leases.turn("_key") if needed else nullcontext():
        _settle_key(workspace, needed)


def _settle_key(workspace: Workspace, needed: bool) -> None:
    key, used = workspace.key_if_any, keys_in_use(workspace)
    if key is None:
        if used or is_uri(workspace.settings.warehouse):
            known = f", and the warehouse's has the id {min(used)}" if used else ""
            raise StartError(f"there is no key{known}", "set DEIDSQL_KEY, or `key:` in project.yml")
        key = workspace.given_key = create_key_file(workspace.project.root)
        workspace.listener.note(f"Made a new key in {KEY_FILE}. Back it up: no other key gives the same pseudonyms.")
    if others := used - {key.id}:
        raise StartError(
            f"wrong key: its id is {key.id}, and the warehouse was made with {min(others)}",
            "use that key; or, to change keys, list it under `previous_keys` and run `deidsql keys rotate`",
        )
    if needed:
        workspace.mark(KEY_MARK).write(key.id)
