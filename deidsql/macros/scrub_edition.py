"""What decides how a text is scrubbed, beside the project's settings."""

import hashlib
from importlib.metadata import version
from pathlib import Path

from deidsql import text

# Raise it whenever a change of code in text/ may scrub the same text differently.
_CODE = "8"
# Lists of names and places, phone metadata, national numbers, and the choice of language.
_LIBRARIES = ("faker", "phonenumbers", "presidio-analyzer", "pycld2")
_FOLDER = Path(text.__file__).parent


def scrub_edition() -> str:
    digest = hashlib.sha256(" ".join(map(version, _LIBRARIES)).encode())
    for file in sorted(_FOLDER.rglob("*.yml"), key=Path.as_posix):
        digest.update(file.read_text(encoding="utf-8").encode())  # as text, so that line endings do not count
    return f"{_CODE}-{digest.hexdigest()[:8]}"
