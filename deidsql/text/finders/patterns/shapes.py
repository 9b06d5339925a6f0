"""The shapes that languages/finds.yml and a pack list: emails, links, keys, dates, ages over 89 and the like."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from deidsql.text.entities import ENTITIES
from deidsql.text.finders import Passage
from deidsql.text.finders.patterns.labels import with_doubt
from deidsql.text.languages.pack import Pack
from deidsql.text.leaks import find_leaks
from deidsql.text.resolve import LIKELY, SURE, WEAK, Evidence, by_shape
from deidsql.text.spans import before

_OLD = r"[91](?<!\d\d)\d\d?(?!\d)(?<!\D1\d)"
_WEIGHTS = {"weak": WEAK, "likely": LIKELY, "sure": SURE}


def find_shapes(passage: Passage) -> Iterator[Evidence]:
    text, pack = passage.text, passage.pack
    for needed, finds in _finds_by_need(pack):
        for find in finds if needed.search(text) else ():
            matches = pack.compiled(find["pattern"]).finditer(text)
            for found in by_shape(matches, find["type"], _WEIGHTS[find.get("weight", "sure")]):
                if not pack.compiled(find.get("not_after", "(?!)")).search(before(text, found.start, 20)):
                    yield from with_doubt(text, found, pack)


@cache
def _finds_by_need(pack: Pack) -> list[tuple[re.Pattern[str], list[dict[str, str]]]]:
    by_need = defaultdict(list)
    for find in pack.finds:
        by_need[find["needs"]].append(find)
    for entity in sorted(ENTITIES.intersection(pack.patterns)):
        needs, weight = (_OLD, "likely") if entity == "AGE" else (r"\d", "sure")
        by_need[needs] += [{"type": entity, "pattern": one, "weight": weight} for one in pack.patterns[entity]]
    return [(pack.compiled(needed), finds) for needed, finds in by_need.items()]


def find_leak_shapes(passage: Passage) -> Iterator[Evidence]:
    """Those of `no_pii_patterns`. In a script with no spaces, its pattern for an email runs on into the sentence."""
    for start, end, entity in find_leaks(passage.text):
        if entity != "EMAIL_ADDRESS" or "@" in passage.rest[start:end]:
            yield Evidence(start, end, entity)
