"""`models:` in project.yml: config for all the models of a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from deidsql.errors import StartError, did_you_mean, each
from deidsql.project.models.config import CONFIG, with_values
from deidsql.project.nodes import Node
from deidsql.project.records import FolderConfig, Model


def read_folders(node: Node, root: Path, project: str, path: tuple[str, ...] = ()) -> list[FolderConfig]:
    """As in dbt, the first level may be the project's name, and a setting's `+` may be left out."""
    settings, folders = {}, {}
    for key, entry in node.mapping().items():
        is_folder = root.joinpath("models", *path, key).is_dir()
        if key.startswith("+") or (key in CONFIG and not is_folder) or not (entry.is_mapping or entry.is_null):
            settings[key.removeprefix("+")] = replace(entry, name=key.removeprefix("+"))
        else:
            folders[key] = entry

    def read(key: str | None) -> list[FolderConfig]:
        if key is None:  # this folder's own settings
            return [FolderConfig(path, replace(node, content=settings).fields(CONFIG), node.place)]
        return read_folders(folders[key], root, "", path if key == project else (*path, key))

    return [one for found in each(read, [None, *folders]) for one in found]


def under_folders(model: Model, folders: Sequence[FolderConfig]) -> Model:
    """The deeper folder wins, and tags add up."""
    config = model.config
    for folder in sorted(folders, key=lambda one: len(one.path)):
        if _parts(model)[: len(folder.path)] == folder.path:
            config = with_values(config, folder.values)
    return replace(model, config=config)


def unknown_folders(folders: Sequence[FolderConfig], models: Mapping[str, Model], root: Path) -> list[StartError]:
    """A misspelt folder would leave its models without their settings, such as a higher k."""
    known = {_parts(model)[:end] for model in models.values() for end in range(len(_parts(model)) + 1)}

    def exists(path: tuple[str, ...]) -> bool:
        return not path or path in known or root.joinpath("models", *path).is_dir()

    return [
        StartError(
            f"there is no folder or model `{'/'.join(one.path)}` in models/",
            did_you_mean(one.path[-1], {path[-1] for path in known if path and path[:-1] == one.path[:-1]}),
            place=one.place,
        )
        for one in folders
        if not exists(one.path) and exists(one.path[:-1])
    ]


def _parts(model: Model) -> tuple[str, ...]:
    return (*PurePosixPath(model.path).parts[1:-1], model.name)
