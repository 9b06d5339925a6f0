"""A project's folder in, its records out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from deidsql.errors import DeidsqlError, Item, Place, StartError, gathering, together
from deidsql.project.files import parse_yaml, read_text, templated_lines
from deidsql.project.models.config import MODEL_NAME
from deidsql.project.models.entries import describe_model
from deidsql.project.models.folders import under_folders, unknown_folders
from deidsql.project.models.unit_tests import read_unit_test
from deidsql.project.nodes import NAME_RULE, Node
from deidsql.project.records import SEEDS, Model, Project, ProjectUdf, Settings, SourceTable, Template
from deidsql.project.settings import FILE, read_settings
from deidsql.project.sources.tables import read_seed, read_source
from deidsql.project.udfs import read_recognizers, read_udfs

Record = TypeVar("Record")
_SECTIONS = ("sources", SEEDS, "models", "unit_tests")

# The settings that can make sound SQL fail if they fall back to their defaults, with words of those errors.
_SYMPTOMS = {
    "vars": "there is no var",
    "as_of": "`as_of:`",
    "k_anonymity": "anonymity",
    "scope": "`scope`",
    "text": "knows no type",
}


class FaultyProject(StartError):
    """All that is wrong with a project's files."""

    rest: Project | None = None  # what could be read, if that is enough to check its SQL
    unread: Set[str] = frozenset()  # the sources and models that `rest` lacks; `*.t` is any source's table `t`
    symptoms: Set[str] = frozenset()  # words of the errors that a faulty setting or file of udfs/ would cause

    def follows_from_it(self, error: DeidsqlError) -> bool:
        missing = re.fullmatch(r"there is no (?:model|source table|model or source) `(.*)`", error.message)
        name = missing[1] if missing else ""
        if error.place and error.place.path.endswith(".sql") and any(words in str(error) for words in self.symptoms):
            return True
        return bool(missing and {name, f"{SEEDS}.{name}", f"*.{name.rpartition('.')[2]}"} & self.unread)


def load_project(root: Path | str, target: str | None = None, variables: Mapping[str, Any] | None = None) -> Project:
    reader = _Reader(root := Path(root).resolve())
    if not (root / FILE).is_file():
        raise StartError(f"there is no {FILE} in {root}", "give --project-dir, or start one: deidsql init NAME")
    project = reader.project(target, variables or {})
    if not reader.errors:
        return project
    faults = FaultyProject("")
    faults.rest, faults.unread = project if reader.complete else None, reader.unread
    faults.symptoms = reader.symptoms
    errors = [one for one in reader.errors if not faults.follows_from_it(one) and one.place not in reader.unsure]
    if _SYMPTOMS["vars"] in reader.symptoms:
        errors = [one for one in errors if one.place == errors[0].place or _SYMPTOMS["vars"] not in one.message]
    joined = together(errors)
    faults.message, faults.hints, faults.place = joined.message, joined.hints, joined.place
    faults.parts = joined.parts or (joined,)
    raise faults


class _Reader:
    """Goes on after a fault, so that one try shows all of them."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.errors: list[DeidsqlError] = []
        self.unread: set[str] = set()
        self.symptoms: set[str] = set()
        self.unsure: set[Place] = set()  # lines whose templates lack the right vars or target
        self.complete = True  # false once something is missing that `unread` cannot name

    def project(self, target: str | None, variables: Mapping[str, Any]) -> Project:
        settings = self._settings(target, variables)
        sections = self._sections(settings)
        models = self._models(settings, sections["models"])
        sources = self._sources(sections)
        programs = self._files("udfs", ".py")
        udfs = chain(*self._all(self._udfs, programs))
        recognizers = chain(*self._all(lambda file: read_recognizers(file.text, file.path), programs))
        test_files = self._files("tests", ".sql")
        return Project(
            root=self.root,
            settings=replace(settings, text=replace(settings.text, recognizer_classes=tuple(recognizers))),
            sources=sources,
            models=models,
            macros=(*self._files("macros", ".sql"), *(one for one in test_files if _folder(one) == "generic")),
            udfs=self._by_name("UDF", ((udf.name, udf.place, udf) for udf in udfs)),
            sql_tests=_sql_tests(test_files),
            unit_tests=tuple(self._all(lambda item: read_unit_test(item, models, sources), sections["unit_tests"])),
        )

    def _settings(self, target: str | None, variables: Mapping[str, Any]) -> Settings:
        settings, faulty = Settings(""), {"vars"}
        with gathering(self.errors, FILE):
            settings, faulty = read_settings(self.root, target, variables, self.errors)
        self.symptoms |= {_SYMPTOMS[name] for name in faulty & _SYMPTOMS.keys()}
        # These can change any model's SQL, or make it ephemeral.
        self.complete = faulty.isdisjoint(("vars", "models", "target", "targets"))
        return settings

    def _udfs(self, file: Template) -> list[ProjectUdf]:
        try:
            return list(read_udfs(file.text, file.path))
        except StartError:
            for name in re.findall(r"def\s+(\w+)", file.text):
                self.symptoms |= {f"function `{name.lower()}`", f"'{name}' is undefined"}
            self.symptoms.add(_SYMPTOMS["text"])
            raise

    def _sections(self, settings: Settings) -> dict[str, list[Node]]:
        sections: dict[str, list[Node]] = {name: [] for name in _SECTIONS}
        for file in (file for folder in ("models", SEEDS) for file in self._files(folder, ".yml", ".yaml")):
            if _SYMPTOMS["vars"] in self.symptoms:
                self.unsure |= templated_lines(file.text, file.path)
            with gathering(self.errors, FILE):
                document = parse_yaml(file.text, file.path, settings.vars, settings.as_target)
                for name, node in document.mapping().items():
                    sections.get(name, []).extend(node.items() if name in sections else ())
                document.mapping(["version", *_SECTIONS])
                continue
            # A file that cannot be read may declare or configure whatever it names.
            self.unread |= {name for word in re.findall(r"\w+", file.text) for name in (word, f"*.{word}")}
        return sections

    def _models(self, settings: Settings, entries: list[Node]) -> dict[str, Model]:
        found = self._all(lambda file: under_folders(_model(file), settings.folders), self._files("models", ".sql"))
        models = self._by_name("model", ((model.name, Place(model.path), model) for model in found))
        self.errors += unknown_folders(settings.folders, models, self.root)
        described = []
        for entry in entries:
            if one := self._all(lambda node: describe_model(node, models), [entry]):
                described.append((one[0].name, entry.place, one[0]))
            elif (name := _name_in(entry)) in models:
                # Its SQL can still be checked if its config is sound.
                kept = {key: node for key, node in entry.mapping().items() if key in ("name", "config")}
                try:
                    models[name] = describe_model(replace(entry, content=kept), models)
                except StartError:
                    self.unread.add(name)
        models |= self._by_name("YAML of model", described)
        return {name: model for name, model in models.items() if name not in self.unread}

    def _sources(self, sections: Mapping[str, list[Node]]) -> dict[str, SourceTable]:
        tables = self._all(lambda entry: read_seed(entry, self.root), sections[SEEDS])
        self.unread |= {f"{SEEDS}.{_name_in(entry)}" for entry in sections[SEEDS]}
        for entry in sections["sources"]:
            whole = self._all(lambda node: read_source(node, self.root), [entry])
            tables += whole[0] if whole else self._readable_tables(entry)
        self.unread -= {table.id for table in tables}
        return self._by_name("source", ((table.id, table.place, table) for table in tables))

    def _readable_tables(self, source: Node) -> list[SourceTable]:
        """Of a source that has a fault, those that can be read on their own."""
        found = []
        with suppress(StartError, KeyError):
            entries = source.mapping()
            for table in entries["tables"].items():
                self.unread.add(f"{_name_in(source)}.{_name_in(table)}")
                with suppress(StartError):
                    alone = entries | {"tables": replace(entries["tables"], content=[table])}
                    found += read_source(replace(source, content=alone), self.root)
        return found

    def _files(self, folder: str, *endings: str) -> list[Template]:
        def read(path: Path) -> Template:
            return Template(path.stem, path.relative_to(self.root).as_posix(), read_text(self.root, path))

        paths = (path for path in sorted((self.root / folder).rglob("*")) if path.suffix.lower() in endings)
        visible = (path for path in paths if not any(part[0] == "." for part in path.relative_to(self.root).parts))
        files = [path for path in visible if path.is_file() and not path.is_relative_to(self.root / "tests/fixtures")]
        found = self._all(read, files)
        self.complete &= len(found) == len(files)
        return found

    def _all(self, read: Callable[[Item], Record], items: Iterable[Item]) -> list[Record]:
        """Of the items that can be read."""
        found = []
        for item in items:
            with gathering(self.errors, FILE):
                found.append(read(item))
        return found

    def _by_name(self, kind: str, records: Iterable[tuple[str, Place, Record]]) -> dict[str, Record]:
        places: dict[str, Place] = {}
        found = {}
        for name, place, record in records:
            if first := places.get(name.lower()):
                self.errors.append(StartError(f"the {kind} `{name}` is also at {first}", "keep one", place=place))
            else:
                places[name.lower()], found[name] = place, record
        return found


def _name_in(entry: Node) -> str:
    with suppress(StartError, KeyError):
        return entry.mapping()["name"].text()
    return ""


def _folder(test: Template) -> str:
    return test.path.split("/")[1]


def _sql_tests(files: Iterable[Template]) -> tuple[Template, ...]:
    """As in dbt, tests/generic/ holds definitions. Tests of the same name are called after their paths."""
    tests = [file for file in files if _folder(file) != "generic"]
    uses = Counter(file.name for file in tests)
    return tuple(
        replace(file, name=file.path[len("tests/") : -len(".sql")]) if uses[file.name] > 1 else file for file in tests
    )


def _model(file: Template) -> Model:
    if not re.fullmatch(MODEL_NAME, file.name):
        raise StartError(f"a model's name is {NAME_RULE}", "rename the file", place=Place(file.path))
    return Model(file.name, file.path, file.text)
