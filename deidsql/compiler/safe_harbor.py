"""What HIPAA's Safe Harbor method lets a column hold, as far as lineage can tell."""

from collections.abc import Iterator, Sequence

from deidsql.compiler.draft import Output
from deidsql.errors import DeidsqlError
from deidsql.project.records import Model
from deidsql.transforms.dates import OLDEST
from deidsql.transforms.defaults import default_call
from deidsql.transforms.values import Form, Role, Step, Trace

_OPEN_ENDED = 120  # a last bucket that reaches this age holds everyone


def check_safe_harbor(model: Model, columns: Sequence[Output]) -> Iterator[DeidsqlError]:
    for waiver in model.waivers:
        yield DeidsqlError(f"Safe Harbor allows no waiver, and `{waiver.column}` has one", place=waiver.place)
    for column in columns:
        for trace in column.value.traces:
            if problem := _problem(trace):
                fix = f"use {default_call(trace.class_, trace.column, safe_harbor=True)}"
                yield DeidsqlError(
                    f"column `{column.name}` breaks Safe Harbor: {problem}",
                    " → ".join([*trace.path, column.name]),
                    "" if trace.class_ in ("public", "quasi", "sensitive") else fix,
                    place=column.place,
                )
                break


def _problem(trace: Trace) -> str | None:
    steps = trace.steps
    if not trace.source or any(map(_unrelated, steps)):
        return None
    if waived := next((step for step in steps if step.waiver), None):
        return f"`{waived.macro}` is a waiver here, and it allows none"
    if any(step.macro == "shift_date" or step.params.get("shift_dates") for step in steps):
        return "a shifted date keeps more than the year"
    if trace.class_ in ("public", "quasi", "sensitive") and not trace.step("scrub"):
        return None
    if any(_allowed(trace, step) for step in steps):
        return None
    if trace.class_ == "age":
        return f"ages of {OLDEST} and over must be one group"
    last = steps[-1]
    if last.hides or last.macro == "scrub":
        return f"`{last.macro}` gives a code that is derived from an identifier"
    return _RULES.get(trace.class_, f"`{last.macro}` keeps a part of an identifier")


_UPSTREAM = ", in a model that is itself under the standard"
_RULES = {
    "date": "a date may keep only its year",
    "birth_date": f"a birth date may give only an age band, or its year{_UPSTREAM}",
    "postal_code": f"a ZIP code may keep only three digits{_UPSTREAM}",
    "location": "no place smaller than a state may be kept",
}


def _unrelated(step: Step) -> bool:
    """Whether the result says nothing of the value."""
    at_random = step.macro == "fake" and not step.params["consistent"]
    return at_random or step.macro in ("redact", "tokenize", "detect_pii") or (step.macro == "mask" and step.hides)


def _allowed(trace: Trace, step: Step) -> bool:
    class_, params = trace.class_, step.params
    match step.macro:
        case "scrub":
            return not step.keyed
        case "generalize_date":
            return params["unit"] == "year" and (class_ == "date" or step.safe_harbor)
        case "time_between":
            return class_ == "date"
        case "age_band":
            return step.given is Form.WHOLE or trace.role is Role.CONDITION
        case "postal_prefix":
            return params["length"] < 3 or (params["length"] == 3 and step.safe_harbor)
        case "generalize" if class_ == "age":
            *inner, last = params["bins"]
            return step.given is Form.WHOLE and inner[-1] <= OLDEST and not OLDEST <= last < _OPEN_ENDED
    return False
