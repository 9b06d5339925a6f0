"""Faker's lists of names, places and everyday words. They need no spaCy pipeline."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from deidsql.text.languages.pack import fold, pack


@cache
def given_names() -> frozenset[str]:
    return faker_lists("person", ("first_names", "first_romanized_names"))


@cache
def surnames() -> frozenset[str]:
    return faker_lists("person", ("last_names", "last_romanized_names"))


@cache
def common_names(language: str = "en") -> frozenset[str]:
    """The commonest names of a language's speakers. Almost any short word is a name in some other language."""
    return faker_lists("person", ("first_names", "last_names"), pack(language).locales)


@cache
def regions(language: str = "en") -> frozenset[str]:
    """Places of a state's size or more, which identify no one."""
    listed = faker_lists("address", ("countries",), pack(language).locales)
    if language == "en":  # elsewhere, most states and provinces bear the name of a town
        listed |= faker_lists("address", ("countries", "states", "provinces"), ("en_US", "en_CA", "en_AU", "en_IN"))
    towns_too = {"new york", "washington"}
    return frozenset(name for name in listed if len(name) > 3) - towns_too | pack(language).words["region"]


@cache
def everyday_words(language: str) -> frozenset[str]:
    return faker_lists("lorem", ("word_list",), (f"{language}_",)) | pack(language).words["everyday"]


def faker_lists(topic: str, prefixes: tuple[str, ...], locales: tuple[str, ...] = ("",)) -> frozenset[str]:
    package = import_module(f"faker.providers.{topic}")
    words: set[str] = set()
    for locale in iter_modules(package.__path__):
        if locale.name.startswith(locales):
            provider = import_module(f"{package.__name__}.{locale.name}").Provider
            for name in dir(provider):
                if name.startswith(prefixes) and isinstance(listed := getattr(provider, name), tuple | list | dict):
                    words.update(word for word in listed if isinstance(word, str))
    return frozenset(map(fold, words))
