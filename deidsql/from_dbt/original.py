"""The dbt project as it is read, and the list of what could not be carried over."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from deidsql.errors import Place, StartError
from deidsql.project.files import parse_yaml, read_text
from deidsql.project.nodes import Node

FILE = "dbt_project.yml"
TESTS, LEFT_OUT, TO_EDIT, CHANGED = "Tests that were not carried over", "Not carried over", "Needs an edit", "Changed"
_DOCS = re.compile(r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs\s*-?%\}", re.DOTALL)


class Original:
    def __init__(self, root: Path) -> None:
        if not (root / FILE).is_file():
            raise StartError(f"there is no {FILE} in {root}", "give --from-dbt the folder that holds it")
        self.root = root
        # Under each heading, each remark with the places that it is about.
        self._notes: dict[str, dict[str, list[Place]]] = {one: {} for one in (TESTS, LEFT_OUT, TO_EDIT, CHANGED)}
        self.settings = self.yaml(root / FILE).mapping(required=["name"])
        self.name = self.settings["name"].text()
        self.renamed: dict[str, str] = {}  # macros whose names deidsql has
        self.tests: set[str] = set()  # the names of all generic tests that will be there
        self.docs = {
            name: re.sub(r"\{%-?\s*(end)?raw\s*-?%\}", "", text).strip()
            for kind in ("model", "seed", "macro", "docs")
            for file, _ in self.files(kind, ".md")
            for name, text in _DOCS.findall(read_text(root, file))
        }

    def note(self, heading: str, remark: str, place: Place) -> None:
        self._notes[heading].setdefault(remark, []).append(place)

    def notes(self) -> str:
        return "\n".join(
            f"{heading}:\n"
            + "".join(f"  - {text} ({', '.join(dict.fromkeys(map(str, at)))})\n" for text, at in remarks.items())
            for heading, remarks in self._notes.items()
            if remarks
        )

    @property
    def vars(self) -> dict[str, Any]:
        """Those under the project's name override the others."""
        given = {name: node.plain() for name, node in self.section("vars").mapping().items()}
        own = given.pop(self.name) if isinstance(given.get(self.name), dict) else {}
        return given | own

    def section(self, name: str) -> Node:
        return self.settings.get(name) or Node.of(name, None, Place(FILE))

    def yaml(self, file: Path) -> Node:
        return parse_yaml(read_text(self.root, file), self.place(file).path, None)

    def place(self, file: Path) -> Place:
        return Place(file.relative_to(self.root).as_posix())

    def files(self, kind: str, *endings: str) -> Iterator[tuple[Path, PurePosixPath]]:
        """Those of the `model-paths` or the like, each with its path below that folder."""
        usual = "analyses" if kind == "analysis" else f"{kind}s"
        for folder in self.section(f"{kind}-paths").texts() or [usual]:
            for file in sorted((self.root / folder).rglob("*")):
                below = PurePosixPath(*file.relative_to(self.root / folder).parts)
                if file.suffix.lower() in endings and file.is_file() and not any(p[0] == "." for p in below.parts):
                    yield file, below

    def entries(self, node: Node, of: str, carried: Collection[str]) -> dict[str, Node]:
        """The node's entries. Any that is not among `carried` is noted as left out. `of` says what the node is."""
        for key, entry in node.mapping().items():
            if key not in carried:
                self.note(LEFT_OUT, f"`{key}` of {of}", entry.place)
        return node.mapping()


def name_of(node: Node) -> str:
    return node.mapping(required=["name"])["name"].text()


def listed(node: Node, key: str) -> list[Node]:
    """The list under a key, which may be missing."""
    return entry.items() if (entry := node.mapping().get(key)) else []
