"""A language is a folder that holds a `pack.yml`. What is true in every language stands beside them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, cast, get_args

import yaml

# What a word can tell of its neighbours. en/pack.yml explains each.
Role = Literal[
    "function", "article", "the", "a", "my", "and", "in", "at", "to", "from", "of", "by", "with", "near", "is",
    "auxiliary", "modal", "letter", "elision", "short_form", "everyday", "calendar", "region",
    "title", "honorific", "greeting", "kin", "person", "name_field", "name_part", "named_thing", "header",
    "introduction", "wish", "telling", "addressing", "action", "credential", "particle", "suffix", "post",
    "abbreviation", "lettered", "eponym", "namesake", "named_after", "only_named_after",
    "care", "site", "landscape", "premises", "saint", "ward", "stay", "home", "travel", "settlement", "compass",
    "town_prefix", "town", "street", "way", "street_before", "way_before", "way_after", "street_ending", "way_ending",
    "flat", "floor", "box", "address", "marker", "filler", "link", "specific", "speaker", "not_postal", "status",
    "measure", "count", "ordinal", "date_link", "range", "on_date", "birth", "version", "password", "secret",
    "login", "user", "plural", "neighbour", "assistant", "also_a_name", "also_a_noun", "it_is", "again", "body",
    "month", "weekday", "foreign_month", "small",  # these four are worked out from the rest
]  # fmt: skip
Roles = frozenset[Role]

FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(file.parent.name for file in FOLDER.glob("*/pack.yml")))


class Pack:
    """A language with no folder, for which a project names a pipeline, has only what is shared."""

    def __init__(self, code: str) -> None:
        own = _read(f"{code}/pack.yml") if code in LANGUAGES else {}
        self._files = (_read("shared.yml"), _read("shapes.yml"), _read("finds.yml"), own)
        self.code = code
        self.pipeline: str = own.get("pipeline", "")
        # Faker's, which list the language's names and countries.
        self.locales: tuple[str, ...] = tuple(own.get("locales", "en_US").split())
        self.locale = self.locales[0]
        self.traits = frozenset(own.get("traits", ()))
        self.capitalises_headings = "headings_take_capitals" in self.traits
        self.capitalises_nouns = "nouns_take_capitals" in self.traits
        # The spellings of each, the full name first.
        self.months = tuple(tuple(_spellings(line.split())) for line in own.get("months", ()))
        self.weekdays = tuple(tuple(_spellings(line.split())) for line in own.get("weekdays", ()))
        self.words = self._words_by_role()
        self.roles: dict[str, Roles] = {}
        for role, words in self.words.items():
            for word in (word.rstrip("/") for word in words):  # "c/" is read as the word "c"
                self.roles[word] = self.roles.get(word, frozenset()) | {role}
        # The type of number that a label announces, and that of a field whose value is words.
        self.labels = {fold(label): entity for entity, label in self._entries("labels")}
        self.fields = {fold(label): entity for entity, label in self._entries("fields")}
        self.examples = self._section("examples")  # of each sense, for the pipeline's vectors to generalise from
        self.things = {word: sense for sense, word in self._entries("things")}  # which the vectors lack or mistake
        self.recognizers = {name: entity for entity, name in self._entries("recognizers")}  # Presidio's
        self.finds: list[dict[str, str]] = [find for file in self._files for find in file.get("finds", ())]
        self.patterns: dict[str, list[str]] = {}
        for name, patterns in (item for file in self._files for item in file.get("patterns", {}).items()):
            self.patterns.setdefault(name, []).extend(patterns)

    def _entries(self, section: str) -> Iterator[tuple[str, str]]:
        """Each word after its key, the language's own last."""
        lists = (item for file in self._files for item in file.get(section, {}).items())
        return ((key, word) for key, words in lists for word in word_set(words))

    def _section(self, section: str) -> dict[str, set[str]]:
        merged = defaultdict(set)
        for key, word in self._entries(section):
            merged[key].add(word)
        return merged

    def _words_by_role(self) -> dict[Role, frozenset[str]]:
        listed = self._section("words")
        if unknown := listed.keys() - set(get_args(Role)):
            raise ValueError(f"the pack `{self.code}` has no such roles: {sorted(unknown)}")
        listed["title"] |= listed["honorific"]
        listed["person"] |= listed["kin"]
        listed["calendar"] |= {names[0] for names in self.months + self.weekdays}
        listed["month"], listed["weekday"] = set(sum(self.months, ())), set(sum(self.weekdays, ()))
        calendars = (_read(f"{other}/pack.yml").get("months", ()) for other in LANGUAGES)
        listed["foreign_month"] = {line.split()[0] for lines in calendars for line in lines}
        listed["small"] = {word for word in listed["function"] - listed["particle"] if len(word) < 5}
        return {role: frozenset(_spellings(listed[role])) for role in get_args(Role)}

    def any_of(self, *roles: Role) -> str:
        """A pattern for any word that has one of these roles, in any letter case."""
        return any_of(word for role in roles for word in self.words[role])

    def written_out(self, pattern: str) -> str:
        """With the roles and the other patterns that it names in their places."""

        def part(match: re.Match[str]) -> str:
            if match[1]:
                return self.any_of(*match[1].split())
            return f"(?:{self.written_out('|'.join(self.patterns[match[2]]))})"

        return re.sub(r"<<([\w ]+)>>|\{\{(\w+)\}\}", part, pattern)

    @cache  # noqa: B019, since a pack lives as long as the process
    def shape(self, name: str) -> re.Pattern[str]:
        return self.compiled("|".join(self.patterns[name]))

    @cache  # noqa: B019
    def shapes(self, name: str) -> list[re.Pattern[str]]:
        """The alternatives apart. To search for each in turn is faster than for all at once."""
        return [self.compiled(pattern) for pattern in self.patterns[name]]

    @cache  # noqa: B019
    def compiled(self, pattern: str) -> re.Pattern[str]:
        source = self.written_out(pattern)
        if r"\p{" not in source and "(?r)" not in source:
            return re.compile(source)
        import regex  # it knows letters by their case and reads backwards, but is slower

        return cast("re.Pattern[str]", regex.compile(source))


def any_of(words: Iterable[str]) -> str:
    """Grouped by first letter, which is much faster. The longest come first, so that none hides another."""
    groups = groupby(sorted(set(words), key=lambda word: (word[0], -len(word), word)), key=lambda word: word[0])
    branches = [f"{re.escape(first)}(?:{'|'.join(re.escape(word[1:]) for word in rest)})" for first, rest in groups]
    return f"(?i:{'|'.join(branches)})" if branches else "(?!)"


def fold(word: str) -> str:
    """Without letter case and accents, as people often type a name."""
    return word.lower() if word.isascii() else unaccented(word.casefold())


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def word_set(words: str) -> frozenset[str]:
    """Words apart by spaces; an underscore stands for a space within one."""
    return frozenset(word.replace("_", " ") for word in words.split())


pack = cache(Pack)


def _spellings(words: Iterable[str]) -> Iterable[str]:
    """People leave accents out. In a short word the accent may be all that tells it from another."""
    return dict.fromkeys(form for word in words for form in (word, fold(word) if len(word) > 3 else word))


@cache
def _read(name: str) -> dict[str, Any]:
    # The base loader reads `no` and `on` as words.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return dict(yaml.load((FOLDER / name).read_text(encoding="utf-8"), loader))
