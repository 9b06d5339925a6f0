"""Adds lines to a file that the user may have edited, and changes none of its own."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import yaml

from deidsql.errors import StartError


def into_source(source: str, table: str | None, key: str, text: str, items: Sequence[str]) -> str | None:
    """With lines added to a list of a source or of one of its tables. None if that is not written as a block."""
    owner = _named(_entry(yaml.compose(text, yaml.SafeLoader), "sources"), source)
    owner = _named(_entry(owner, "tables"), table) if table else owner
    if not isinstance(owner, yaml.MappingNode) or owner.flow_style:
        return None
    lines, listed = text.split("\n"), _entry(owner, key)
    if listed is None:
        margin, items = owner.start_mark.column, [f"{key}:", *(f"  {item}" for item in items)]
    elif isinstance(listed, yaml.SequenceNode) and not listed.flow_style:
        margin = len(first := lines[listed.start_mark.line]) - len(first.lstrip())
    else:
        return None
    at = _last_line(listed or owner) + 1
    while at < len(lines) and lines[at].startswith(" " * (margin + 1)) and lines[at].lstrip().startswith("#"):
        at += 1  # a comment that belongs to the last entry
    return "\n".join([*lines[:at], *(" " * margin + item if item else "" for item in items), *lines[at:]])


def into_select(sql: str, items: Sequence[str]) -> str | None:
    """With lines added at the top of the select list, where they need no comma in another line.

    None unless just one line starts with `select`, and holds nothing else.
    """
    found = list(re.finditer(r"(?im)^select\b(.*)\n", sql))
    if len(found) != 1 or found[0][1].partition("--")[0].strip():
        return None
    return sql[: found[0].end()] + "".join(f"{item}\n" for item in items) + sql[found[0].end() :]


def rewrite(root: Path, path: str, text: str) -> None:
    """In one step, and with the file's own line endings and permissions."""
    file = (root / path).resolve()
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".") as folder:
            new = Path(folder, "new")
            new.write_text(text, encoding="utf-8", newline="\r\n" if b"\r\n" in file.read_bytes() else "\n")
            shutil.copymode(file, new)
            new.replace(file)
    except OSError as error:
        raise StartError(f"cannot write {path}: {error.strerror}") from None


def _entry(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _named(node: yaml.Node | None, name: str) -> yaml.Node | None:
    items = node.value if isinstance(node, yaml.SequenceNode) else ()
    return next((item for item in items if getattr(_entry(item, "name"), "value", None) == name), None)


def _last_line(node: yaml.Node) -> int:
    """YAML ends a block where the next thing starts, past any comments. So this goes by the block's last value."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _last_line(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.line) - (node.end_mark.column == 0)
