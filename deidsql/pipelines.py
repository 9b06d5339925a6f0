"""Where a spaCy pipeline is on this machine, and downloading one that is not."""

import asyncio
import importlib.util
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from deidsql.errors import StartError

# A pipeline runs only on the minor version of spaCy that trained it.
SPACY = "3.8"
_CHANNEL = "conda-forge"
FOLDER_VARIABLE = "DEIDSQL_PIPELINES"
_PACKAGE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def licence(model: str) -> str:
    """As a pipeline that is on this machine states it."""
    return str(json.loads((_folder_of(model) / "meta.json").read_bytes()).get("license") or "no licence stated")


def gather(model: str, progress: Callable[[str], None]) -> str:
    """As `locate`, but an installed package is copied to the folder of pipelines too, for other machines."""
    if locate(model, progress) == model and _PACKAGE_NAME.fullmatch(model) and os.environ.get(FOLDER_VARIABLE):
        return str(shutil.copytree(_folder_of(model), _cache_folder(model), dirs_exist_ok=True))
    return locate(model, progress)


def _folder_of(model: str) -> Path:
    found = str(on_disk(model))
    package = importlib.util.find_spec(found) if _PACKAGE_NAME.fullmatch(found) else None
    return next(Path(str(package.origin)).parent.rglob("config.cfg")).parent if package else Path(found)


def is_present(model: str) -> bool:
    """Whether the pipeline can be loaded without a download."""
    return on_disk(model) is not None


def locate(model: str, progress: Callable[[str], None]) -> str:
    """The package's name or the folder to load, after one download if this machine has neither."""
    if found := on_disk(model):
        return found
    if not _PACKAGE_NAME.fullmatch(model):
        raise StartError(
            f"`text.model` names {model}, which is not a spaCy pipeline", "name the folder that holds its config.cfg"
        )
    folder = _cache_folder(model)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not is_present(model):
                # On a thread of its own, because a notebook's thread already runs an event loop.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _download(model, folder, progress)).result()
    except StartError:
        raise
    except Exception as error:  # rattler's errors share no base class
        raise StartError(
            f"could not download the spaCy pipeline `{model}` into {folder.parent} ({type(error).__name__})",
            *offline_fix(model),
        ) from None
    return str(folder)


def on_disk(model: str) -> str | None:
    if not _PACKAGE_NAME.fullmatch(model):
        return model if Path(model, "config.cfg").is_file() else None
    package = importlib.util.find_spec(model)
    if package and package.origin and Path(package.origin).with_name("meta.json").is_file():
        return model
    folder = _cache_folder(model)
    return str(folder) if (folder / "config.cfg").is_file() else None


def _cache_folder(model: str) -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("deidsql") / "spacy", f"{model}-{SPACY}")


def offline_fix(model: str) -> tuple[str, ...]:
    return (
        f"run `deidsql pipelines --to FOLDER` online, copy the folder to each machine and set {FOLDER_VARIABLE}",
        f"or install the package `{model}` there; `text: {{languages: [...]}}` narrows what is needed",
    )


async def _download(model: str, folder: Path, progress: Callable[[str], None]) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    # Beside its final place, so that one rename makes it appear whole.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".download-") as scratch:
        progress(f"Looking up the spaCy pipeline {model} on {_CHANNEL}")
        spec = f"spacy-model-{model.lower()} {SPACY}.*"
        answers = await Gateway(cache_dir=Path(scratch, "index")).query([_CHANNEL], ["noarch"], [spec], recursive=False)
        records = [record for answer in answers for record in answer]
        if not records:
            raise StartError(
                f"{_CHANNEL} has no spaCy {SPACY} pipeline named `{model}`",
                f"check the spelling of `text.model`, or install the package `{model}` on every machine",
            )
        record = max(records, key=lambda candidate: (candidate.version, candidate.build_number))
        progress(f"Downloading {model} ({(record.size or 0) / 1e6:.0f} MB), once, into {folder.parent}")
        package = Path(scratch, "package")
        await download_and_extract(Client(), record.url, package, record.sha256)
        next(package.rglob("config.cfg")).parent.rename(folder)
