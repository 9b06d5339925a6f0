"""Checks of a macro's arguments. Each gives the value back, or raises a ValueError that says what it must be."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from deidsql.macros.values import Value
from deidsql.project.secret_specs import secret_spec

Check = Callable[[Any], Any]


def must_be(what: str, test: Callable[[Any], Any]) -> Check:
    def check(value: Any) -> Any:
        if not test(value):
            raise ValueError(what)
        return value

    return check


def _has_words(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


boolean = must_be("true or false", lambda value: isinstance(value, bool))
text = must_be("text in quotes", lambda value: isinstance(value, str))
reason = must_be("a text that says why, for the audit", _has_words)
# The macro's builder gets this SQL as a traced value.
expression = must_be("a column or an SQL expression in quotes, such as 'email'", _has_words)


def expressions(value: Any) -> str | list[str]:
    """One expression, or a list of them."""
    return [expression(item) for item in value] if isinstance(value, list | tuple) else str(expression(value))


def day(value: Any) -> str:
    """An expression, or a date, which SQL would read as a subtraction."""
    return f"DATE '{value}'" if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)) else str(expression(value))


TRACED = (expression, expressions, day)


def integer(low: int, high: int) -> Check:
    return must_be(f"a whole number from {low} to {high:,}", lambda value: type(value) is int and low <= value <= high)


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e38 and math.isfinite(value)


def positive(high: float = math.inf) -> Check:
    what = "a number above 0" + (f" and at most {high}" if high < math.inf else "")
    return must_be(what, lambda value: is_number(value) and 0 < value <= high)


def choice(*choices: str) -> Check:
    known = must_be(f"one of {', '.join(choices)}", lambda value: isinstance(value, str) and value.lower() in choices)
    return lambda value: known(value).lower()


def texts(value: Any) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("a list of texts, such as ['a', 'b']")
    return list(items)


def calendar_day(value: Any, what: str = "a date, such as '2025-12-31'") -> str:
    try:
        return date.fromisoformat(str(value)).isoformat()
    except ValueError:
        raise ValueError(what) from None


# A macro names a parameter's check only where the parameter's name or type does not give it.
BY_NAME: dict[str, Check] = {"max_days": integer(1, 36500), "reason": reason, "key": secret_spec, "at": day}
BY_TYPE: dict[Any, Check] = {
    **dict.fromkeys((Value, Value | None), expression),
    **dict.fromkeys((Value | list[Value], Value | list[Value] | None, Value | Sequence[Value]), expressions),
    **dict.fromkeys((str, str | None), text),
    **dict.fromkeys((Sequence[str], Sequence[str] | None), texts),
    bool: boolean,
}
