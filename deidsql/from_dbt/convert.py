"""Writes the new project. It is made in a temporary folder, so that a failure leaves nothing half done."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from deidsql.compiler.render.jinja import Renderer
from deidsql.errors import Place, StartError, each
from deidsql.from_dbt.config import VIEW, config_of_test, model_config, plain
from deidsql.from_dbt.jinja import convert
from deidsql.from_dbt.original import CHANGED, FILE, LEFT_OUT, TO_EDIT, Original, listed, name_of
from deidsql.from_dbt.outline import Outline, outline_models
from deidsql.from_dbt.properties import Entry, leave_out_tests, model_entry, unit_test
from deidsql.from_dbt.sources import Table, add_columns, seed_table, source_tables
from deidsql.from_dbt.yaml_text import as_yaml
from deidsql.macros.catalog import MACROS
from deidsql.project.files import read_text
from deidsql.project.models.data_tests import BUILT_IN
from deidsql.project.nodes import Node
from deidsql.project.records import SEEDS, Project, Settings
from deidsql.project.scaffold import ignore_outputs
from deidsql.project.schema import editor_line, write_schemas

NOTES = "from_dbt.txt"
_PARTS = ("project.yml", "models", "macros", SEEDS, "tests", NOTES)
_READ = ("name", "vars", "models", SEEDS)
# Settings that change nothing of what is built, and so need no note.
_IDLE = re.compile(r"version|config-version|require-dbt-version|clean-targets|profile|flags|.*-paths?")
_NO_PLACE = (("model", ".py", "Python models"), ("snapshot", ".sql", "snapshots"), ("analysis", ".sql", "analyses"))
_DEFINES = re.compile(r"\{%-?\s*(macro|test)\s+(\w+)")
_Level = tuple[str, ...]  # folders, and perhaps a file without its ending


def convert_project(original: Path, folder: Path, today: date, note: Callable[[str], None]) -> str:
    """Gives what the user must know. It never overwrites."""
    if taken := [part for part in _PARTS if (folder / part).exists()]:
        raise StartError(f"{folder / taken[0]} is there already", "name a new or empty folder")
    dbt = Original(original.resolve())
    with tempfile.TemporaryDirectory() as draft:
        _Conversion(dbt, Path(draft)).write(today, note)
        (Path(draft) / NOTES).write_text(dbt.notes(), encoding="utf-8")
        shutil.copytree(draft, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    write_schemas(folder)
    ignore_outputs(folder)
    return dbt.notes()


class _Conversion:
    def __init__(self, dbt: Original, root: Path) -> None:
        self.dbt, self.root = dbt, root
        self.sql: dict[str, str] = {}  # by path
        self.yaml: dict[str, Entry] = {}
        self.described: list[tuple[str, Entry]] = []  # each model's YAML, with its file
        self.models = {below.stem: (file, below) for file, below in dbt.files("model", ".sql")}
        # What dbt materializes each as: by folder or model, from project.yml; by model, from its YAML, and its SQL.
        self.by_folder: dict[_Level, str] = {}
        self.by_yaml: dict[str, str] = {}
        self.by_sql: dict[str, str] = {}

    def write(self, today: date, note: Callable[[str], None]) -> None:
        self._macros_and_tests()
        self._settings(today)
        for name, (file, below) in self.models.items():
            self._convert(file, f"models/{below}", partial(self._sql_config, name))
        self._properties(note)
        self._what_has_no_place()
        self._save()
        found = outline_models(self.root, self.dbt)
        self._settle_views(found)
        self._drop_absent_columns(found.columns)
        self._save()

    def _convert(self, file: Path, path: str, carry: Callable[[Mapping[str, Any], Place], Entry]) -> None:
        text, place = read_text(self.dbt.root, file), self.dbt.place(file)
        if re.search(r"\btarget\.name\b", text):
            self.dbt.note(TO_EDIT, "`target.name` is `default` until project.yml lists `targets`", place)
        self.sql[path] = convert(text, self.dbt, place, carry)

    def _macros_and_tests(self) -> None:
        dbt = self.dbt
        ours = Renderer(Project(self.root, Settings(""), {}, {}), {})
        dbt.tests = {*BUILT_IN, *(f"dbt_utils.{name[5:]}" for name in ours.dbt_utils.macros if name[:5] == "test_")}
        files = {file: f"{kind}s/{below}" for kind in ("macro", "test") for file, below in dbt.files(kind, ".sql")}
        kept = {}
        for file in (file for file, path in files.items() if not path.startswith("tests/fixtures/")):
            text = read_text(dbt.root, file)
            if re.search(r"\{%-?\s*materialization\b", text):
                dbt.note(LEFT_OUT, "a file that defines a materialization", dbt.place(file))
                continue
            kept[file] = files[file]
            for kind, name in _DEFINES.findall(text):
                if kind == "test" or name.startswith("test_"):
                    dbt.tests.add(name if kind == "test" else name.removeprefix("test_"))
                elif name in (*MACROS, "protect_all", "ref", "source", "is_incremental"):
                    dbt.renamed[name] = f"own_{name}"
                    why = f"deidsql has a `{name}` of its own, so yours is `own_{name}` now; it protects nothing"
                    dbt.note(CHANGED, why, dbt.place(file))
        for file, path in kept.items():
            self._convert(file, path, partial(config_of_test, dbt))

    def _settings(self, today: date) -> None:
        dbt, folders = self.dbt, dict[str, Any]()
        for key, node in dbt.settings.items():
            if key not in _READ and not _IDLE.fullmatch(key):
                dbt.note(LEFT_OUT, f"`{key}` of the project", node.place)
        for path, node in _by_folder(dbt, "models", [below for _, below in self.models.values()]):
            if node.is_mapping and any(key.startswith("+") for key in node.mapping()):
                dbt.note(LEFT_OUT, f"the config under `{node.name}`, which is no folder of models", node.place)
                continue
            config = model_config(dbt, {node.name: plain(dbt, node)}, node.place)
            self.by_folder |= {path: config["materialized"]} if "materialized" in config else {}
            for key, value in _without_view(config).items():
                _at(folders, (dbt.name, *path))[f"+{key}"] = value
        variables = plain(dbt, Node.of("vars", dbt.vars, Place(FILE)))
        settings = {"name": dbt.name, "as_of": today, "vars": variables, "models": folders}
        self.yaml["project.yml"] = {key: value for key, value in settings.items() if value}

    def _sql_config(self, name: str, given: Mapping[str, Any], place: Place) -> Entry:
        config = model_config(self.dbt, given, place)
        self.by_sql |= {name: config["materialized"]} if "materialized" in config else {}
        return {key: value for key, value in config.items() if (key, value) != ("materialized", VIEW)}

    def _properties(self, note: Callable[[str], None]) -> None:
        dbt = self.dbt
        kinds = ("model", "seed", "snapshot", "test", "macro")
        files = {file: f"models/{below}" for kind in kinds for file, below in dbt.files(kind, ".yml", ".yaml")}
        sections = ("version", "anchors", "models", "sources", SEEDS, "unit_tests", "macros")
        documents = each(lambda file: (files[file], dbt.entries(dbt.yaml(file), "a YAML file", sections)), files)

        def entries(section: str) -> list[tuple[str, Node]]:
            return [(path, node) for path, found in documents if section in found for node in found[section].items()]

        described = {name_of(node): node for _, node in entries(SEEDS)}
        seeds = self._seeds(described)
        sources = [(path, *source_tables(dbt, node, seeds)) for path, node in entries("sources")]
        # Where only a source reads a seed, its columns need their classes once, at the source.
        texts = "".join([*self.sql.values(), *(read_text(dbt.root, file) for file in files)])
        named = {*described, *re.findall(r"""ref\([^)]*?(\w+)['"]\s*\)""", texts)}
        read = {table.file for *_, own in sources for table in own}
        seeds = {name: seed for name, seed in seeds.items() if name in named or seed.file not in read}
        tables = [*seeds.values(), *(table for *_, own in sources for table in own)]
        add_columns(dbt, tables, [read_text(dbt.root, file) for file, _ in self.models.values()], note)
        for path, source, own in sources:
            if kept := [table.entry for table in own if table.entry["columns"]]:
                self._add(path, "sources", source | {"tables": kept})
        for table in seeds.values():
            self._add(f"{SEEDS}/{SEEDS}.yml", SEEDS, table.entry if table.entry["columns"] else None)
        for path, node in entries("models"):
            if name_of(node) not in self.models:
                leave_out_tests(dbt, node, f"`{name_of(node)}` is no SQL model")
                continue
            entry = model_entry(dbt, node)
            if config := entry.pop("config", None):
                self.by_yaml |= {entry["name"]: config["materialized"]} if "materialized" in config else {}
                entry["config"] = _without_view(config)
            self._add(path, "models", entry)
            self.described.append((path, entry))
        for _, node in entries("snapshots"):
            leave_out_tests(dbt, node, f"`{name_of(node)}` is a snapshot")
        relations = {*self.models, *seeds, *(one.id for one in tables if one.entry["columns"])}
        for path, node in entries("unit_tests"):
            self._add(path, "unit_tests", unit_test(dbt, node, relations))

    def _seeds(self, described: Mapping[str, Node]) -> dict[str, Table]:
        dbt, seeds = self.dbt, {}
        files = dict(dbt.files("seed", ".csv"))
        settings = list(_by_folder(dbt, SEEDS, files.values()))
        for file, below in files.items():
            config = {node.name: plain(dbt, node) for level in _levels(below) for at, node in settings if at == level}
            path = f"{SEEDS}/{below}"
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self.root / path)
            seeds[file.stem] = seed_table(dbt, file, path, described.get(file.stem), config)
        for name in described.keys() - seeds.keys():
            leave_out_tests(dbt, described[name], f"there is no seed `{name}`")
        return seeds

    def _what_has_no_place(self) -> None:
        dbt = self.dbt
        for kind, ending, what in _NO_PLACE:
            for file, _ in dbt.files(kind, ending):
                dbt.note(LEFT_OUT, what, dbt.place(file))
        for file in (dbt.root / name for name in ("packages.yml", "dependencies.yml") if (dbt.root / name).is_file()):
            for package in listed(dbt.yaml(file), "packages"):
                # The address of a git repository may hold a token.
                name = package.mapping()["package"].text() if "package" in package.mapping() else ""
                if not name.endswith("/dbt_utils"):
                    dbt.note(LEFT_OUT, f"the package {name}".strip(), package.place)

    def _settle_views(self, found: Outline) -> None:
        dbt, raw = self.dbt, self.models.keys() - found.public
        for name, (_, below) in self.models.items():
            stated = (self.by_yaml.get(name), *map(self.by_folder.get, reversed(_levels(below))))
            inherited = next(filter(None, stated), None)
            if (self.by_sql.get(name) or inherited or VIEW) != VIEW:
                continue
            kind, path = "ephemeral" if name in raw else "table", f"models/{below}"
            if kind != ("ephemeral" if inherited == VIEW else inherited or "table"):  # what it would inherit here
                self.sql[path] = f"<< config(materialized='{kind}') >>\n{self.sql[path]}"
            if name in raw and name not in found.read:
                todo = "to publish it, set materialized='table' and protect its columns"
                dbt.note(TO_EDIT, f"a view that no model reads is ephemeral, so not stored: {todo}", Place(path))
            else:
                why = "may hold raw values is ephemeral" if name in raw else "holds only public columns is a table"
                dbt.note(CHANGED, f"a view that {why}", Place(path))

    def _drop_absent_columns(self, columns: Mapping[str, set[str]]) -> None:
        """dbt lets the YAML describe a column that the model lacks. One with a test stays, for `compile` to name."""
        for path, entry in (one for one in self.described if one[1]["name"] in columns):
            for column in list(entry.get("columns", ())):
                if column["name"].lower() not in columns[entry["name"]] and "data_tests" not in column:
                    entry["columns"].remove(column)
                    what = f"the description of {entry['name']}.{column['name']}, as the model has no such column"
                    self.dbt.note(LEFT_OUT, what, Place(path))

    def _add(self, path: str, section: str, entry: Entry | None) -> None:
        if entry:
            self.yaml.setdefault(path, {}).setdefault(section, []).append(entry)

    def _save(self) -> None:
        dumped = {path: editor_line(path) + as_yaml(data) for path, data in self.yaml.items()}
        for path, text in (self.sql | dumped).items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, encoding="utf-8")


def _levels(file: PurePath) -> list[_Level]:
    """Where dbt_project.yml may configure a file: the whole project, each folder on its way, and the file itself."""
    return [(*file.parts[:-1], file.stem)[:end] for end in range(len(file.parts) + 1)]


def _by_folder(dbt: Original, section: str, files: Iterable[PurePath]) -> Iterator[tuple[_Level, Node]]:
    """Each setting of a section such as `models:`. A key that names no folder or file is a setting."""
    known = {(dbt.name,), *((dbt.name, *level) for file in files for level in _levels(file))}

    def settings(node: Node, path: _Level) -> Iterator[tuple[_Level, Node]]:
        for key, entry in node.mapping().items():
            if (*path, key) in known:
                yield from settings(entry, (*path, key))
            else:
                yield path[1:], Node(key.removeprefix("+").replace("-", "_"), entry.place, entry.content)

    return settings(dbt.section(section), ())


def _at(tree: dict[str, Any], path: _Level) -> dict[str, Any]:
    return _at(tree.setdefault(path[0], {}), path[1:]) if path else tree


def _without_view(config: Entry) -> Entry:
    return config | {"materialized": "ephemeral"} if config.get("materialized") == VIEW else config
