"""Which models differ from those of an earlier manifest, for `state:modified` and `state:new`."""

import json
from pathlib import Path
from typing import Any

from deidsql.compiler.manifest import manifest
from deidsql.compiler.plan import Plan
from deidsql.errors import StartError


def states(plan: Plan, earlier: Path) -> dict[str, tuple[str, ...]]:
    """By model: which of `new` and `modified` it is. As in dbt, a new model counts as modified too."""
    file = earlier / "manifest.json" if earlier.is_dir() else earlier
    try:
        before = _entries(json.loads(file.read_text(encoding="utf-8")))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise StartError(f"{file} is not a manifest of deidsql", "`deidsql compile` writes one to target/") from None
    now = _entries(json.loads(json.dumps(manifest(plan), default=str)))
    return {
        name: ("new", "modified") if name not in before else ("modified",) * (before[name] != entry)
        for name, entry in now.items()
    }


def _entries(whole: dict[str, Any]) -> dict[str, Any]:
    """Each model with the sources that it names and the tests that can hold it back."""
    tests = [*whole["sql_tests"].values(), *whole.get("generic_tests", {}).values()]
    entries = {}
    for name, model in whole["models"].items():
        sources = [whole["sources"][source] for source in model["sources"]]
        guarding = sorted(json.dumps(test) for test in tests if name in test.get("guards", ()))
        entries[name] = _unplaced([model, sources, guarding])
    return entries


def _unplaced(value: Any) -> Any:
    """Without what edits elsewhere change: a line that is added to a YAML file moves all that stands below it."""
    if isinstance(value, dict):
        own = (key for key, item in value.items() if key not in ("place", "guards", "asked") or isinstance(item, dict))
        return {key: _unplaced(value[key]) for key in own}
    return list(map(_unplaced, value)) if isinstance(value, list) else value
