"""Chooses a column's class. One good sign is enough to protect it; for `public`, name and values must agree."""

from dataclasses import dataclass
from datetime import UTC, datetime

from deidsql.project.classes import NEEDS_MACRO, STORED_AS_IS
from deidsql.reading.fields import TIMESTAMP
from deidsql.recognize.by_name import PREMISES, is_personal_name
from deidsql.recognize.hints import is_generic, is_understood, words_of
from deidsql.recognize.shapes import SPELLINGS, words
from deidsql.scan.classes import digits
from deidsql.scan.classes.context import Context
from deidsql.scan.classes.profile import INSTITUTIONS, Profile
from deidsql.scan.types import read_as

MOST = 0.6
# Other numbers and codes can look like these, so a column's name that says otherwise wins.
_EASILY_MISTAKEN = ("phones", "postal codes", "national ids", "card numbers")
_NOT_PERSONAL = ("money", "measure", "result", "category", "kind", "code", "flag", "label", "thing")

# The kind of values that each class has.
_KINDS = {class_: kind for kind, (class_, _) in SPELLINGS.items()} | {"address": "addresses", "location": "towns"}
# Each word list's class, and a bonus that breaks ties: Georgia counts as a state, not a name, and Lincoln as a name.
_LISTS = {
    "personal traits": ("quasi", 0.1),
    "beliefs or blood types": ("sensitive", 0.1),
    "states or countries": ("quasi", 0.1),
    "jobs": ("quasi", 0.1),
    "names": ("name", 0.01),
    "towns": ("location", 0.0),
}


@dataclass(frozen=True)
class Verdict:
    class_: str | None
    sure: bool = True
    kind: str | None = None  # the kind of values that supports it, such as "emails"
    reason: str | None = None  # any other evidence, in words that hold no value


def classify(profile: Profile, context: Context) -> Verdict:
    # The first rule with a verdict wins, so the weak signs come last.
    strong = (_empty, _spelling, _dates, _named_identifier, _addresses, _prose, _words)
    weak = (_named_person, _named_attribute, _postal_codes, _numbers, _rest)
    verdict = _unless_institutions(next(filter(None, (rule(profile, context) for rule in (*strong, *weak)))), profile)
    if verdict.class_ in STORED_AS_IS and profile.identifiers:
        worded = not profile.is_numeric and max(len(value.split()) for value in profile.values) > 2
        return Verdict("text" if worded else None, worded and verdict.sure, reason="some values hold identifiers")
    if verdict.class_ == "public" and verdict.sure and (doubt := _doubt(profile, context)):
        return Verdict("public", sure=False, reason=doubt)
    return verdict


def _doubt(profile: Profile, context: Context) -> str | None:
    """A reason to doubt `public`, although the name's last word and most values point to it."""
    if profile.has_long_numbers:
        return "some numbers are long enough to identify"
    impersonal = profile.hint == "money" or (context.of_things and not context.has_people)
    return None if impersonal or is_understood(profile.column.name) else "a word of its name is unknown"


def by_values(profile: Profile, context: Context) -> Verdict | None:
    """What the values say alone, whatever the column is called."""
    rules = (_spelling, _dates, _addresses, _prose, _words)
    seen = next(filter(None, (rule(profile.unnamed, context) for rule in rules)), None) if profile.distinct else None
    return seen and _unless_institutions(seen, profile)


def _unless_institutions(verdict: Verdict, profile: Profile) -> Verdict:
    """Hospitals are often named after people. They count as places, since they tell where their patients live."""
    if verdict.class_ != "name" or profile.share(INSTITUTIONS) < 0.5:
        return verdict
    # Under a header such as `hospital`, `Johns Hopkins` is one too. Under any other it may be a doctor.
    name = profile.column.name
    is_named_so = not PREMISES.isdisjoint(words_of(name)) and not is_personal_name(name)
    has_people = profile.share("full names") > (0.2 if is_named_so else 0)
    return verdict if has_people else Verdict("location", kind=INSTITUTIONS)


def _empty(profile: Profile, context: Context) -> Verdict | None:
    if profile.distinct:
        return None
    hint = {"person": "id", "description": "text"}.get(profile.hint or "", profile.hint)
    if hint in NEEDS_MACRO or hint in STORED_AS_IS:
        return Verdict(hint)
    return Verdict(_as_is_class(profile, context) if hint else None, sure=False)


def _spelling(profile: Profile, context: Context) -> Verdict | None:
    if profile.typed.is_temporal or profile.hint == "secret":
        return None
    kind = max(SPELLINGS, key=profile.share)
    class_, share = SPELLINGS[kind][0], profile.share(kind)
    if share < (0.4 if kind in ("phones", "postal codes", "emails") and profile.hint in (None, class_) else MOST):
        return None
    if kind == "card numbers" and profile.distinct < 3 and profile.hint != "card":
        return None  # one number in ten passes Luhn's check
    vague = {"text", "name", class_, *(("id", "card") if kind == "national ids" else ())}
    if (kind in _EASILY_MISTAKEN or class_ == "id") and profile.hint in NEEDS_MACRO - vague:
        return None
    if profile.hint in (*_NOT_PERSONAL, "sensitive") and kind in _EASILY_MISTAKEN and profile.repeats:
        return None if kind == "postal codes" or context.of_health else Verdict(class_, False, kind)
    return Verdict(class_, kind=kind)


def _dates(profile: Profile, context: Context) -> Verdict | None:
    typed = profile.typed
    if not typed.is_temporal and profile.share("dates") < MOST:
        return None
    if profile.hint in ("date", "birth_date"):
        return Verdict(profile.hint, kind="dates")
    if _are_like_births(profile):
        return Verdict("birth_date", kind="dates", reason="days spread over decades, long ago")
    return Verdict("date", kind="dates")


def _are_like_births(profile: Profile) -> bool:
    pattern = profile.typed.format or ("dd/MM/yyyy" if profile.typed.doubt else None)
    read = read_as(profile.values, TIMESTAMP, profile.options, pattern)
    moments: list[datetime] = sorted(read.to_pylist()) if read is not None else []
    if len(moments) < 3 or any(moment.hour or moment.minute for moment in moments):
        return False
    middle_age = datetime.now(UTC).year - moments[len(moments) // 2].year
    return middle_age >= 25 and moments[-1].year - moments[0].year >= 20


def _named_identifier(profile: Profile, context: Context) -> Verdict | None:
    """A name that asks for protection is believed, unless the values cannot be that."""
    hint = profile.hint
    if not hint or hint not in NEEDS_MACRO - {"text", "name"} or profile.typed.data_type == "boolean":
        return None
    if hint in ("date", "birth_date"):
        epoch = digits.epoch_format(profile.integers)
        if hint == "date" and profile.is_numeric and not epoch and not digits.may_be_days(profile.values):
            return Verdict("public", sure=False, reason="numbers, not dates")
        reason = "counted from 1970" if epoch else "in no spelling that is read as a date"
        return Verdict(hint, bool(epoch), reason=reason)
    if hint in ("email", "url", "ip") and profile.share(_KINDS[hint]) < 0.1:
        return None
    if hint in ("national_id", "account", "card") and profile.share("names") >= MOST:
        return None  # a `driver`, and not a licence
    if hint == "location" and (found := _addresses(profile, context)) and found.sure:
        return found
    return Verdict(hint, kind=_KINDS.get(hint))


def _addresses(profile: Profile, context: Context) -> Verdict | None:
    if profile.is_numeric:
        return None
    share, numbered = profile.share("addresses"), profile.share("words beside a number")
    of_things = profile.hint in ("label", "description", "text", "sensitive", "category", "kind", "code")
    if share >= (0.8 if of_things else 0.5):
        return Verdict("address", kind="addresses")
    if numbered < 0.7 or of_things or profile.share("medical terms") >= 0.2:
        return None
    if share < 0.15 and (profile.hint is not None or profile.distinct < 5):
        return None
    # `Room 12` and `Plan 3` have few words and many numbers; streets have many of both.
    varied = len({tuple(words(value)) for value in profile.values}) > max(len(profile.values) / 3, 4)
    return Verdict("address", share >= 0.15 or varied, "words beside a number")


def _prose(profile: Profile, context: Context) -> Verdict | None:
    if profile.is_numeric:
        return None
    if profile.hint == "text":
        return Verdict("text", kind="sentences")
    medical = profile.share("medical terms") >= 0.3
    if medical and profile.repeats and profile.hint in (None, "description", "result", "sensitive"):
        return Verdict("sensitive", kind="medical terms")
    if profile.hint == "description" and context.of_health and (profile.repeats or profile.share("sentences") < 0.5):
        return Verdict("sensitive", reason="a list of terms in a table about health")
    if profile.hint == "description" or (profile.share("sentences") >= 0.4 and not (profile.repeats and profile.hint)):
        return Verdict("text", kind="sentences")
    return None


def _words(profile: Profile, context: Context) -> Verdict | None:
    if profile.is_numeric or profile.typed.data_type == "boolean":
        return None
    hint = profile.hint
    kind = max(_LISTS, key=lambda kind: profile.share(kind) + _LISTS[kind][1] + 0.25 * (_LISTS[kind][0] == hint))
    if kind == "states or countries" and hint is None and profile.distinct >= 10 and profile.share("towns") >= 0.8:
        kind = "towns"  # provinces that are named after their capitals, or those capitals
    class_, share = _LISTS[kind][0], profile.share(kind)
    if hint in STORED_AS_IS and (class_ in STORED_AS_IS or share < 0.8 or profile.distinct < 10):
        return None
    if hint in _NOT_PERSONAL:
        return Verdict(class_, profile.distinct >= 10 or class_ in STORED_AS_IS, kind) if share >= MOST else None
    if share < (0.2 if class_ == hint else 0.4):
        return None
    if hint == "name" and (not context.of_things or is_personal_name(profile.column.name)):
        return Verdict("name", kind="names")
    return Verdict(class_, share >= 0.5 or class_ not in STORED_AS_IS, kind)


def _named_person(profile: Profile, context: Context) -> Verdict | None:
    if profile.hint == "person" and profile.typed.data_type != "boolean":
        if profile.is_numeric or profile.share("codes") >= MOST:
            return Verdict("id")
        return Verdict("name", not profile.repeats, "names")
    if profile.hint != "name" or profile.typed.data_type == "boolean":
        return None
    of_things = context.of_things and not is_personal_name(profile.column.name)
    if of_things and profile.share("names") < 0.2 and not profile.is_numeric:
        return Verdict("public", reason="the names of things")
    return Verdict("name", not profile.is_numeric, "names")


def _named_attribute(profile: Profile, context: Context) -> Verdict | None:
    is_count = profile.hint == "tally" and profile.typed.is_number and "[]" not in profile.column.name
    hint = "measure" if is_count else profile.hint
    if hint not in (*STORED_AS_IS, *_NOT_PERSONAL):
        return None
    class_ = hint if hint in STORED_AS_IS else _as_is_class(profile, context)
    long_keys = profile.is_unique and profile.integers and (digits.usual_length(profile.values) or 0) >= 7
    coded = profile.is_numeric or profile.share("codes") >= MOST
    if long_keys and not (context.of_health and class_ == "sensitive"):
        return Verdict("id", sure=False, reason="long numbers that seldom repeat")
    if hint == "age":
        return Verdict("age" if profile.is_numeric else "quasi", profile.is_numeric or profile.repeats)
    if hint in ("money", "measure") and profile.typed.data_type != "boolean":
        return Verdict(class_, profile.is_numeric, reason="numbers" if profile.is_numeric else "not numbers")
    if hint in ("thing", "code") and coded and class_ == "public":
        return Verdict("id") if hint == "thing" or not profile.repeats else Verdict("public", profile.distinct <= 50)
    if hint == "result" and class_ == "public":
        return Verdict(class_, profile.is_numeric and context.of_things)
    few = profile.repeats or profile.distinct <= 12
    return Verdict(class_, few or hint == "label" or class_ != "public", reason="a short list" if few else None)


def _as_is_class(profile: Profile, context: Context) -> str:
    if context.of_health and profile.hint in ("code", "kind", "result", "description", "label", "flag", "thing"):
        return "sensitive"
    personal = context.has_people if profile.hint == "result" else context.of_people and profile.hint == "money"
    return "sensitive" if personal else "public"


def _postal_codes(profile: Profile, context: Context) -> Verdict | None:
    """Bare digits could be anything, so the table's other columns decide."""
    numbers, length = profile.integers, digits.usual_length(profile.values)
    if profile.share("short codes") < 0.8 or max(map(len, profile.values)) > 10:
        return None
    if not numbers:
        likely = context.beside_place or (context.has_places and profile.share("postal codes") >= 0.1)
        return Verdict("postal_code", kind="short codes", reason="near a place") if likely else None
    counter = profile.is_unique and digits.is_sequence(numbers, profile.distinct)
    if counter or digits.are_years(numbers) or (profile.distinct > 5 and digits.are_round(numbers)):
        return None
    zeros = any(value[0] == "0" for value in profile.values)
    nameless = is_generic(profile.column.name)  # a name that we do not know still says that it is something else
    if context.beside_place and max(numbers) < 10**7 and (length or min(numbers) > 999 or zeros):
        return Verdict("postal_code", zeros or nameless or bool(length and length > 3), "short codes", "beside a place")
    if length == 5 or (length in (4, 6) and context.has_places):
        sure = zeros or (nameless and context.has_places and length == 5)
        return Verdict("postal_code", sure, reason=f"codes of {length} digits")
    return None


def _numbers(profile: Profile, context: Context) -> Verdict | None:
    if digits.are_degrees(profile.values):
        return Verdict("location", context.beside_degrees, reason="numbers like degrees")
    if profile.share("phones or long numbers") >= 0.8 and profile.share("phones") >= 0.1:
        return Verdict("phone", kind="phones or long numbers")
    if not (numbers := profile.integers):
        return None
    length = digits.usual_length(profile.values) or 0
    zeros = sum(len(value) > 1 and value[0] == "0" for value in profile.values) / len(profile.values)
    if digits.is_sequence(numbers, profile.distinct) and profile.distinct >= (5 if profile.is_unique else 150):
        return Verdict("id", profile.is_unique or is_generic(profile.column.name), reason="a counter")
    if digits.epoch_format(numbers) and not zeros:
        return Verdict("date", sure=False, reason="like times counted from 1970")
    if region := digits.phone_region(profile.values):
        return Verdict("phone", reason=f"numbers that fit the phones of {region}")
    if length >= 7 and not profile.repeats:
        return Verdict("phone" if zeros >= MOST and length <= 13 else "id", reason=f"numbers of {length} digits")
    if min(numbers) >= 10 and 40 <= max(numbers) <= 115 and profile.distinct >= 10:
        return Verdict("age", sure=False, reason="numbers like ages")
    return None


def _rest(profile: Profile, context: Context) -> Verdict:
    if profile.is_numeric or profile.typed.data_type == "boolean":
        return Verdict("public", sure=False, reason="nothing tells what it measures")
    if profile.share("codes") >= MOST:
        return Verdict("id", not profile.repeats or profile.distinct > 50, "codes")
    if profile.distinct > 12 and profile.share("unknown proper nouns") >= 0.7:
        # Our list of towns is nearly complete and our lists of names are not, so an unlisted word is likelier a name.
        names, towns = profile.share("names"), profile.share("towns")
        if towns >= 0.2 and towns > 1.2 * names:
            return Verdict("location", kind="towns", reason="proper nouns")
        return Verdict("name", names >= 0.1, "names", "proper nouns")
    if profile.repeats:
        likeliest = "sensitive" if context.of_health else "public"
        return Verdict(likeliest, sure=False, reason="a short list of unknown kind")
    return Verdict("text", sure=False)
