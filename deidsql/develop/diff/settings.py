"""Whether the settings of a model, a source or the project protect more than they did, or less.

A setting that has no rule here cannot be compared, so a new one is never passed over.
"""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from deidsql.develop.diff.changes import Entry, Finding, Verdict, by_sets, code
from deidsql.project.classes import COARSENED, IDENTIFIERS, NEEDS_MACRO, QUASI
from deidsql.project.sources.class_by import folded

Rule = Callable[[Any, Any], Verdict] | None  # None for a setting that has no bearing on privacy, or is told elsewhere


def higher(before: Any, after: Any) -> Verdict:
    return Verdict.STRONGER if (after or 0) > (before or 0) else Verdict.WEAKER


def lower(before: Any, after: Any) -> Verdict:
    return higher(*(math.inf if one is None else one for one in (after, before)))


def _set(before: Any, after: Any) -> Verdict:
    """One that protects by being set at all."""
    return Verdict.UNKNOWN if before and after else Verdict.STRONGER if after else Verdict.WEAKER


def _changed(_before: Any, _after: Any) -> Verdict:
    return Verdict.CHANGED


def _unknown(_before: Any, _after: Any) -> Verdict:
    return Verdict.UNKNOWN


def _promises(class_: str) -> set[str]:
    kinds = {
        "is personal": class_ != "public",
        "needs a macro": class_ in NEEDS_MACRO,
        "counts for k": class_ in QUASI | COARSENED | IDENTIFIERS | {"address", "secret"},
        "is looked for in every table": class_ in IDENTIFIERS | {"address", "secret"},
    }
    return {promise for promise, holds in kinds.items() if holds}


def _rules(*ignored: str, **rules: Rule) -> dict[str, Rule]:
    return dict.fromkeys(ignored) | rules


MODEL = _rules(
    *("enabled", "publish", "scope", "tags", "partition_by", "tblproperties", "utility_target"),
    *("unique_key", "watermark", "lookback", "max_lateness", "alias"),
    materialized=_changed,
    k_anonymity=higher,
    k_counts=lambda _, after: Verdict.STRONGER if after == "subjects" else Verdict.WEAKER,
    l_diversity=higher,
    t_closeness=lower,
    aggregate=higher,
    coarsening=_unknown,
    standard=_set,
    suppress_small_groups=_changed,
    max_suppressed=_changed,
)
SOURCE = _rules(
    *("place", "columns", "format", "owner", "on_bad_row", "max_bad_rows", "dialect"),
    *("references", "freshness", "tests", "rows", "found_by"),
    subject=_set,
    retention_days=lower,
)
SOURCE_COLUMN = _rules(
    *("place", "format", "entity", "until", "class", "class_by", "hierarchy"),
    data_type=_changed,
    quasi=higher,
)
TEXT = _rules("recognizers", "recognizer_classes", phone_region=_unknown)
PROJECT = _rules("defaults", "text", key=_unknown, as_of=_unknown)
SAID = {
    "key": "`key` names another key, which others may hold",
    "as_of": "`as_of` is another day, so whoever has both copies learns more of the dates that are counted to it",
}


def compare_settings(rules: Mapping[str, Rule], before: Entry, after: Entry) -> Iterator[tuple[str, Finding]]:
    for name in after:
        if name in before and before[name] != after[name] and (rule := rules.get(name, _unknown)):
            was, now = (_spelled(entry[name]) for entry in (before, after))
            yield name, (rule(before[name], after[name]), f"{code(name)} is {now}, where it was {was}")


def compare_classes(before: Entry, after: Entry) -> Iterator[Finding]:
    """Of a source's column. With `class_by`, those of each code are compared too."""
    rules = [column["class_by"] or {"values": ()} for column in (before, after)]
    old, new = ({folded(spelled): class_ for spelled, class_ in rule["values"]} for rule in rules)
    changed: dict[tuple[Any, Any], list[str]] = {}
    for one in dict.fromkeys(["", *old, *new]):
        changed.setdefault((old.get(one, before["class"]), new.get(one, after["class"])), []).append(one)
    for (was, now), codes in changed.items():
        if was != now:
            what = f"the class under {code(codes[0])}{' and others' * (len(codes) > 1)}" if codes[0] else "`class`"
            yield by_sets(_promises(was), _promises(now)), f"{what} is {code(now)}, where it was {code(was)}"
    if old and new and (was := rules[0]["column"].lower()) != (now := rules[1]["column"].lower()):
        yield Verdict.UNKNOWN, f"`class_by` goes by {code(now)}, where it went by {code(was)}"


def compare_references(before: list[Entry], after: list[Entry]) -> Iterator[Finding]:
    def links(references: list[Entry]) -> set[str]:
        keys = ((one["to"], sorted(zip(one["columns"], one["to_columns"], strict=True))) for one in references)
        return {
            f"from {code(', '.join(a for a, _ in key))} to {code(to)} ({code(', '.join(b for _, b in key))})"
            for to, key in keys
        }

    for link in sorted(links(before) - links(after)):
        yield Verdict.WEAKER, f"the reference {link} is gone, so it is not tested, and `erase` does not follow it"
    tested, still = (links([one for one in some if one.get("enforced", True)]) for some in (before, after))
    for link in sorted((tested - still) & links(after)):
        yield Verdict.WEAKER, f"the reference {link} is no longer enforced, so it is not tested"
    for link in sorted((still - tested) & links(before)):
        yield Verdict.STRONGER, f"the reference {link} is now enforced"
    for link in sorted(links(after) - links(before)):
        yield Verdict.STRONGER, f"the reference {link} is new"


def _spelled(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "not set" if value in (None, "", [], {}) else code(text if len(text) <= 80 else f"{text[:79]}…")


def compare_recognizers(before: Entry, after: Entry) -> Iterator[Finding]:
    def finds(text: Entry, entity: str) -> set[tuple[str, str]]:
        """Each pattern with a word that it needs near it, or with none."""
        own = [one for one in text["recognizers"] if one["entity"] == entity]
        cued = {(found, cue) for one in own for found in one["patterns"] for cue in one["context"] or [""]}
        return cued | {(word, "") for one in own for word in one["words"]}

    for entity in dict.fromkeys(one["entity"] for text in (before, after) for one in text["recognizers"]):
        old, new = finds(before, entity), finds(after, entity)
        if any((found, "") not in new for found, _ in old - new):
            yield Verdict.WEAKER, f"the recognizer {code(entity)} {'may find less than it did' if new else 'is gone'}"
        elif new - old:
            yield Verdict.STRONGER, f"the recognizer {code(entity)} {'finds more' if old else 'is new'}"
    old_classes, new_classes = before["recognizer_classes"], after["recognizer_classes"]
    for name, meaning in old_classes.items():
        if meaning not in new_classes.values():
            verdict, said = (Verdict.UNKNOWN, "has changed") if name in new_classes else (Verdict.WEAKER, "is gone")
            yield verdict, f"the recognizer {code(name)} {said}"
    for name, meaning in new_classes.items():
        if name not in old_classes and meaning not in old_classes.values():
            yield Verdict.STRONGER, f"the recognizer {code(name)} is new"


def compare_spaces(before: Mapping[str, str], after: Mapping[str, str], what: str) -> Iterator[tuple[str, Finding]]:
    """Each maps tables to their scopes, or ids to their entities. Codes join within one, and '' is the default."""
    kept = [name for name in after if name in before]
    for name in (name for name in kept if before[name] != after[name]):
        said = f"{code(what)} is {_spelled(after[name])}, where it was {_spelled(before[name])}"
        met = [other for other in kept if after[other] == after[name] and before[other] != before[name]]
        parted = any(after[other] != after[name] and before[other] == before[name] for other in kept)
        if met:
            yield name, (Verdict.WEAKER, f"{said}, so its codes now match those of {code(met[0])}")
        elif not after[name]:
            yield name, (Verdict.WEAKER, f"{said}, so its codes now match any others that have none")
        else:
            yield name, (Verdict.STRONGER if parted or not before[name] else Verdict.CHANGED, said)
