"""Whether the data speaks against a declared class."""

from deidsql.project.classes import COARSENED, NEEDS_MACRO, STORED_AS_IS
from deidsql.project.records import SourceTable
from deidsql.recognize.by_name import NEVER_AS_IS, class_by_name
from deidsql.scan.classes.classify import Verdict, by_values
from deidsql.scan.classes.context import Context
from deidsql.scan.classes.profile import Profile

# Classes whose values look like no other's, then classes whose macros go wrong on values of another class.
_UNMISTAKABLE = ("email", "ip", "url", "card", "account")
_READ_BY_MEANING = COARSENED | {"date", "email", "phone", "ip"}


def objections(
    declared: str | None, profile: Profile, context: Context, verdict: Verdict, table: SourceTable
) -> tuple[str | None, str | None]:
    """A contradiction that the data proves, and a caution that is only worth a look. At most one is set."""
    if declared is None or declared == verdict.class_ or not profile.distinct:
        return (_holds_identifiers(profile) if declared in STORED_AS_IS else None), None
    seen = by_values(profile, context)
    if declared not in STORED_AS_IS:
        if not seen or not seen.sure or seen.class_ == declared or declared not in _READ_BY_MEANING:
            return None, None
        is_wrong = seen.class_ in _UNMISTAKABLE or (declared in ("email", "ip") and seen.class_ in NEVER_AS_IS)
        return (_mostly(profile, seen) if is_wrong else None), None
    personal = NEVER_AS_IS | (COARSENED if table.subject else frozenset())
    # Names and places are told by word lists, which a few colours or brands can fool.
    if seen and seen.sure and seen.class_ in personal and (seen.class_ == verdict.class_ or profile.distinct >= 10):
        return _mostly(profile, seen), None
    if found := _holds_identifiers(profile):
        return found, None
    if named := class_by_name(profile.column.name, profile.typed.data_type, declared, table):
        return f"its name is that of the class {named}", None
    stricter = verdict.class_ in NEEDS_MACRO - {"id"} or (declared == "public" and verdict.class_ in ("quasi", "age"))
    return None, f"it looks like {verdict.class_}" if verdict.sure and stricter else None


def _mostly(profile: Profile, seen: Verdict) -> str:
    return f"{profile.share(seen.kind or ''):.0%} of its values are {seen.kind}, of the class {seen.class_}"


def _holds_identifiers(profile: Profile) -> str | None:
    counts = ", ".join(f"{entity} in {count}" for entity, count in profile.identifiers.most_common())
    return f"its values hold identifiers ({counts})" if counts else None
