"""Hides the clock, the time zone and the global random numbers from Faker's providers while they draw."""

import datetime
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

ANCHOR = datetime.datetime(2026, 1, 1, 12, tzinfo=datetime.UTC)
_lock = threading.RLock()


def _stand_in(real: type, **replaced: Any) -> type:
    """A class that builds, and counts as, `real`, but for the class methods given."""

    class Like(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return real(*args, **kwargs)

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, real)

        def __getattr__(cls, name: str) -> Any:
            return getattr(real, name)

    return Like(real.__name__, (), replaced)


def _in_zone(moment: datetime.datetime, tz: datetime.tzinfo | None) -> datetime.datetime:
    return moment.astimezone(tz) if tz else moment.replace(tzinfo=None)


_DATE = _stand_in(datetime.date, today=ANCHOR.date)
_DATETIME = _stand_in(
    datetime.datetime,
    now=lambda tz=None: _in_zone(ANCHOR, tz),
    today=lambda: _in_zone(ANCHOR, None),
    fromtimestamp=lambda seconds, tz=None: _in_zone(datetime.datetime.fromtimestamp(seconds, datetime.UTC), tz),
)
_MODULE = SimpleNamespace(**{**vars(datetime), "date": _DATE, "datetime": _DATETIME})


def find_swaps(source: random.Random) -> list[tuple[dict[str, Any], str, Any]]:
    """Each global name through which a loaded provider reaches outside, with what to put in its place."""
    methods = {name: getattr(source, name) for name in random.__all__ if hasattr(source, name)}
    seeded = SimpleNamespace(**{**vars(random), **methods})
    stand_ins = {id(datetime): _MODULE, id(datetime.date): _DATE, id(datetime.datetime): _DATETIME, id(random): seeded}
    if dates := sys.modules.get("faker.providers.date_time"):
        stand_ins[id(dates._get_local_timezone)] = lambda: datetime.UTC
    with _lock:
        return [
            (vars(module), name, stand_ins[id(value)])
            for path, module in list(sys.modules.items())
            if path.startswith("faker.providers.")
            for name, value in vars(module).items()
            if id(value) in stand_ins
        ]


@contextmanager
def anchored(swaps: list[tuple[dict[str, Any], str, Any]]) -> Iterator[None]:
    """Puts everything back afterwards, since a notebook or a project's UDF may use Faker too."""
    with _lock:
        originals = [(names, name, names[name]) for names, name, _ in swaps]
        try:
            for names, name, stand_in in swaps:
                names[name] = stand_in
            yield
        finally:
            for names, name, original in originals:
                names[name] = original
