"""What a table's name and its other columns say about one of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deidsql.recognize.hints import meaning, meanings_of, words_of
from deidsql.scan.classes import digits
from deidsql.scan.classes.profile import Profile

_CLINICAL = frozenset({"patient", "diagnosis", "icd", "encounter", "mrn"})


@dataclass(frozen=True)
class Context:
    columns: Sequence[Profile]
    of_people: bool  # a row describes a person
    of_things: bool
    has_people: bool  # a row belongs to a person, as an order does
    of_health: bool
    has_places: bool
    beside_place: bool = False  # an address, town or state stands next to it
    beside_degrees: bool = False  # the column before or after it may be a coordinate too


def contexts(table: str, profiles: Sequence[Profile]) -> list[Context]:
    meant = meanings_of(table)
    hints = {profile.hint for profile in profiles}
    of_people = "person" in meant or bool(hints & {"birth_date", "national_id", "age"})
    clinical = any(_CLINICAL.intersection(words_of(profile.column.name)) for profile in profiles)
    of_health = clinical or bool(meant & {"health", "sensitive"})
    places = [False, *map(_holds_places, profiles), False]
    degrees = [False, *(digits.are_degrees(profile.values) for profile in profiles), False]
    lists_kinds = any(meaning(word) in ("kind", "category") for word in words_of(table)[-1:])
    of_things = ("thing" in meant or lists_kinds) and not of_people
    has_people = of_people or of_health or any(map(_points_to_people, profiles))
    whole = Context(profiles, of_people, of_things, has_people, of_health, any(places))
    return [
        replace(whole, beside_place=places[at] or places[at + 2], beside_degrees=degrees[at] or degrees[at + 2])
        for at in range(len(profiles))
    ]


def _points_to_people(profile: Profile) -> bool:
    named = profile.hint in ("id", "name") and "person" in meanings_of(profile.column.name)
    return named or profile.hint in ("person", "email", "account", "card") or profile.share("emails") > 0


def _holds_places(profile: Profile) -> bool:
    if profile.is_numeric or not profile.may_hold_words:
        return False
    towns = max(profile.share("towns"), profile.share("states or countries"))
    streets = profile.share("addresses") >= 0.4 or profile.share("words beside a number") >= 0.9
    return profile.hint in ("address", "location") or streets or (towns >= 0.3 and towns > profile.share("names"))
