"""Finds and checks Faker's providers. Free of pandas, since compiling asks."""

import datetime
import inspect
import random
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from faker import Factory
from faker.config import AVAILABLE_LOCALES

from deidsql.errors import did_you_mean
from deidsql.udfs.anchor import anchored, find_swaps

DEFAULT_LOCALE = "en_US"
# A bool is an int and a datetime is a date, so the narrower types come first.
_TYPES = (str, bool, int, float, Decimal, datetime.datetime, datetime.date, datetime.time)
_TRIALS = 20


def check_provider(provider: str, locale: str | None, args: Mapping[str, Any]) -> type:
    """The type of what it yields. Raises ValueError, in words for the model's author."""
    function = _find(provider, locale)
    parameters = inspect.signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for name in sorted(args.keys() - parameters.keys()):
            hint = did_you_mean(name, parameters) or "it takes none"
            raise ValueError(f"Faker's `{provider}` has no argument `{name}`; {hint}")
    try:
        values = [value for value in draw_values(provider, locale, args, range(_TRIALS)) if value is not None]
    except Exception as error:
        raise ValueError(f"Faker's `{provider}` fails with these arguments: {error}") from None
    if not values or not all(isinstance(value, _TYPES) for value in values):
        raise ValueError(f"Faker's `{provider}` does not give one text, number or date, so no column can hold it")
    kinds: set[type] = {next(kind for kind in _TYPES if isinstance(value, kind)) for value in values}
    if len(kinds) == 1:
        return kinds.pop()
    return float if kinds <= {int, float, Decimal} else str


def draw_values(provider: str, locale: str | None, args: Mapping[str, Any], seeds: Iterable[int]) -> list[Any]:
    """One value for each seed, which alone decides it."""
    function = _find(provider, locale)
    generator, swaps = _generator(locale)
    arguments = {name: _argument(name, value) for name, value in args.items()}
    seed_with = generator.random.seed
    values = []
    with anchored(swaps):
        for seed in seeds:
            seed_with(seed)
            values.append(function(**arguments))
    return values


@cache
def _generator(locale: str | None) -> tuple[Any, Any]:
    locale = (locale or DEFAULT_LOCALE).replace("-", "_")
    if locale not in AVAILABLE_LOCALES:
        raise ValueError(f"Faker has no locale `{locale}`; {did_you_mean(locale, AVAILABLE_LOCALES)}")
    generator = Factory.create(locale)
    if locale == "it_IT":  # Faker lists these from a set, whose order changes with the process
        addresses: Any = generator.provider("faker.providers.address")
        addresses.cities = sorted(addresses.cities)
    source: random.Random = generator.seed_instance(0).random
    return generator, find_swaps(source)


def _find(provider: str, locale: str | None) -> Callable[..., Any]:
    # A generator's own methods, such as `seed` and `parse`, are on its class; only providers are on the instance.
    members = vars(_generator(locale)[0])
    providers = {name: member for name, member in members.items() if inspect.isroutine(member) and name[0] != "_"}
    if provider not in providers:
        hint = did_you_mean(provider, providers)
        raise ValueError(f"Faker has no provider `{provider}` for {locale or DEFAULT_LOCALE}; {hint}")
    return providers[provider]


def _argument(name: str, value: Any) -> Any:
    """A template cannot write a date object, which is the only way to give Faker a fixed day."""
    if isinstance(value, str) and "date" in name and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return datetime.date.fromisoformat(value)
    return value
