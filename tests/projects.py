"""Write small projects for tests."""

import base64
import textwrap

KEY = base64.b64encode(b"canary-key-0123456789abcdefghijk").decode()


def write_project(root, files):
    """Write `files` ({path: text or bytes}) under `root`, with a project.yml unless there is one."""
    defaults = {} if (root / "project.yml").exists() else {"project.yml": "name: test\nas_of: 2026-01-01\n"}
    for name, content in (defaults | files).items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
    return root
