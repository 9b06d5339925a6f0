"""The files inside a .zip."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from deidsql.errors import DeidsqlError
from deidsql.reading.listing import may_hold_rows, other_ending
from deidsql.reading.options import MEGABYTE, Layout

# Tables shrink to a tenth or so. An archive that would unpack to far more is damaged, or is a zip bomb.
_MOST_SHRUNK = 100


def unpacked(data: IO[bytes], layout: Layout, file: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file of an archive, named as in `a.zip/b.csv`; any other file as it is. Read them within `zip_faults`."""
    if not file.lower().endswith(".zip"):
        yield file, data
        return
    most = max(layout.options.max_file_mb * MEGABYTE, _MOST_SHRUNK * data.seek(0, 2))
    with open_zip(data, file, most) as archive:
        for member in archive.infolist():
            steps = member.filename.replace("\\", "/").removeprefix("./").split("/")
            if not member.file_size or not all(map(may_hold_rows, steps)):
                continue
            name = f"{file}/{member.filename}"
            if other_ending(name, layout.format) or name.lower().endswith(".zip"):
                raise DeidsqlError(f"{name} is no {layout.format} file, and may hold rows", "pack it without that file")
            with archive.open(member) as inner:
                yield name, inner


def open_zip(data: IO[bytes], file: str, most: int) -> zipfile.ZipFile:
    """The sizes can be believed: zipfile reads no more of a member than the archive says that it has."""
    archive = zipfile.ZipFile(data)
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise DeidsqlError(f"{file} has a password", "save it without one")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise DeidsqlError(f"{file} is packed by another method than Deflate", "unpack it, or pack it with gzip")
    if sum(member.file_size for member in members) > most:
        raise DeidsqlError(
            f"{file} unpacks to more than {most // MEGABYTE:,} MB",
            "land it as plain CSV or JSON, or raise `options: {max_file_mb: }`",
        )
    return archive


@contextmanager
def zip_faults(file: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise DeidsqlError(
            f"{file} is damaged, has a password, or is not what its ending says", "copy or save it again"
        ) from None
