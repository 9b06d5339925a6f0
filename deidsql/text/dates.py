"""Calendar dates, and ages over 89. A year alone, a duration and a time of day identify no one."""

import re
from collections.abc import Iterator

from deidsql.text.entities import Find
from deidsql.text.examples import MONTHS, WEEKDAYS
from deidsql.text.labels import is_quantity
from deidsql.text.spans import as_finds, before

MONTH = "|".join([*MONTHS, "sept", *(name[:3] for name in MONTHS)])
WEEKDAY = "|".join([*WEEKDAYS, "tues", "thurs", *(name[:3] for name in WEEKDAYS)])
# For whole dates only: alone, several of these are English words.
_FOREIGN_MONTH = (
    "enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre|janvier|février|mars"
    "|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre|januar|februar|märz|juni|juli|oktober|dezember"
    "|gennaio|febbraio|aprile|maggio|giugno|luglio|settembre|ottobre|dicembre|janeiro|fevereiro|março|maio|junho|julho"
    "|setembro|outubro|novembro|dezembro|januari|februari|maart|mei|augustus"
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL = (
    r"(?:(?:twenty|thirty)[ -])?(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)"
    r"|tenth|eleventh|twelfth|(?:thir|four|fif|six|seven|eigh|nine)teenth|twentieth|thirtieth"
)
_NTH = rf"(?:{_DAY}(?:(?:st|nd|rd|th)\b)?(?!\d)|(?:{_ORDINAL})\b)"
_DAYS = rf"{_NTH}(?:(?: ?- ?| (?:and|to|&) ){_NTH}(?![:/]\d| ?[ap]m))?"
_YEAR = r"(?:1[89]|20)\d\d(?!\d)"
_M = r"(?:1[0-2]|0?[1-9])"
_LEAD = rf"(?<![^\W_])(?:(?:{WEEKDAY})\b\.?,? (?:the )?)?"
_ISO_TIME = r"(?:(?:T\d\d(?::?\d\d){1,2}| \d\d:\d\d:\d\d)(?:[.,]\d{1,9})?(?:Z|[+-]\d\d(?::?\d\d)?)?)"
_NAME = rf"(?:{MONTH})"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TENS = rf"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -](?:{_ONES}))?|ten|eleven|twelve|[a-z]{{3,5}}teen)"
_SAID_YEAR = rf"(?:(?:nineteen|twenty) (?:{_TENS}|oh (?:{_ONES}))|two thousand(?: (?:and )?(?:{_TENS}|{_ONES}))?)\b"
_LATER_YEAR = rf"(?:{_YEAR}|'\d\d\b|{_SAID_YEAR})"
_SHORT_YEAR = rf"\d\d\b(?![:.]\d| \w+s\b| {_NAME}\b)"
_NAMED_FORMS = (
    rf"{_DAY}(?P<gap>[-/.]?){_NAME}(?P=gap)(?:{_YEAR}|\d\d\b)",
    rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}\b",
    rf"{_NAME}[-/]{_DAY}[-/](?:{_YEAR}|\d\d\b)",
    rf"{_DAYS}(?:\.?\s{{0,2}}|-| (?:day )?of ){_NAME}\b(?:\.?,?\s{{1,2}}(?:{_LATER_YEAR}|{_SHORT_YEAR}))?",
    rf"{_NAME}(?:\.?\s{{0,2}}|-| the ){_DAYS}(?![^\W_]|:\d)(?:(?: ?,\s{{0,2}}|\s{{1,2}}| of ){_LATER_YEAR})?",
    rf"{_NAME}(?:\.?,? | of |[-/]){_LATER_YEAR}",
    rf"{_NAME}[-/]\d\d\b",
    rf"{_DAY}\.? (?:de )?(?:{_FOREIGN_MONTH}) (?:de )?{_YEAR}",
)
_NAMED = re.compile(rf"{_LEAD}(?:{'|'.join(_NAMED_FORMS)})", re.I)
_HAS_MONTH = re.compile(rf"(?<![a-z])(?:{MONTH}|{_FOREIGN_MONTH})(?![a-z])")
_NUMERIC = re.compile(
    rf"{_LEAD}(?<!\d[./])(?:{_YEAR}(?P<a>[-/.]){_DAY}(?P=a){_DAY}(?!\d){_ISO_TIME}?"
    rf"|{_DAY}(?P<b> ?[-/.] ?| ){_DAY}(?P=b){_YEAR}"
    rf"|\d\d?(?P<c>[-/]){_DAY}(?P=c)\d\d(?![\d-])|\d\d\.[01]\d\.\d\d(?!\d)"
    rf"|{_YEAR}年{_M}月(?:{_DAY}日)?|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:{_ISO_TIME}|\b(?!-))"
    rf"|(?<!-){_M}/{_YEAR}|(?<!-){_YEAR}-(?:0[1-9]|1[0-2])\b(?!-))(?![./]\d)",
    re.I,
)
_HAS_NUMERIC = re.compile(r"\d ?[-/.年] ?\d|\d{8}|\d \d\d? \d\d")
# Without its label, this is a version or three numbers.
_BIRTH = re.compile(r"\b(?:dob|d\.o\.b|born|birth|birthday)(?: on| is)?\W{1,4}(\d\d?[ .]\d\d?[ .]\d\d)\b", re.I)
# Without a year, 3/4 is as likely a dose or a score.
_SHORT = re.compile(
    r"\b(?:on|since|until|till|dated?|dob|due|born|admitted|discharged|seen|from|by|before|after|through|thru|starting"
    rf"|appt|appointment|visit|scheduled(?: for)?|as of|{WEEKDAY})\W{{1,3}}"
    rf"(?!24/7|1/[234]\b)({_DAY}/{_DAY})(?![\w/])|(?<![\w/])(0[1-9]/[0-3]\d)(?![\w/])"
    rf"|(?<![\w/.])({_M}/(?:1[34789]|2[1236789]|31))(?![\w/])"  # no scale has such a top
    rf"|\b(?:exp|expiry|expires|expiration)(?: date)?\W{{1,3}}({_M}/\d\d)(?![\w/])",
    re.I,
)
# No noun follows, as one does in "on the 3rd floor".
_DAY_ALONE = re.compile(
    rf"\b(?:on|until|till|since|by|before|after|for|{WEEKDAY}),? the ({_DAY}(?:st|nd|rd|th))"
    r"(?=[.,;!?)\n]|$| (?:of (?:this|last|next) month|at|but|so|when|because|i|we)\b)",
    re.I,
)
_HAS_DAY_ALONE = re.compile(r"the \d", re.I)
_WEEK = re.compile(rf"\b{_YEAR}-W[0-5]\d(?:-[1-7])?\b")
_HOLIDAY = re.compile(
    rf"\b(?:christmas|new year'?s|thanksgiving|easter|halloween)(?: day| eve| sunday)?,? {_YEAR}", re.I
)
_VERSION = re.compile(r"(?:version|\bv|build|release|firmware)\W{0,2}$", re.I)
_VERB = re.compile(r"(?:\d\d?|[a-z]+) (?:may|march|mar|dec)|(?:may|march|mar|dec|May) [a-z]+")

_OLD = (
    rf"(?:9\d|1[01]\d|12[0-2])(?:\.\d)?|ninety(?:[ -](?:{_ONES}))?"
    r"|(?:one|a) hundred(?: and \w+)?"
)
_SOMEONE = r"s?he|who|patient|pt|mother|father|mom|mum|dad|grand\w{1,8}|husband|wife|aunt|uncle|sister|brother"
_AGE = re.compile(
    rf"(?<![\w.$])({_OLD})(?=[ -]?(?:(?:years?|yrs?|y)\.?[ -]?(?:old|young|of age)|y/?o[mf]?\b|y\.o\b"
    r"|(?:th|st|nd|rd) birthday|(?:years?|yrs?|y)? ?(?:male|female|man|woman)\b))"
    rf"|(?:\baged?|_age|\bturn(?:ed|s|ing)|\b(?:{_SOMEONE})(?:'s|,|(?-i: [A-Z][a-z]+)? (?:is|was))|\bi(?:'?m| am))"
    rf"(?: (?:of|is|was|now|nearly|almost|just))?[\"':=*|( ]{{1,8}}({_OLD})(?![^\W_]|[%/]|[.,]\d)",
    re.I,
)
# As in "a 93F with" and "Ada Stone, 93, fell".
_AGE_IN_BRIEF = re.compile(
    r"(?:^|[(\n]|\b(?:[Aa]|[Pp]t|[Pp]atient|HPI:) )(9\d|10\d) ?[MF]\b(?! fever)"
    r"|\b(?:his|her|their|my) (?:early |mid-?|late )?(90'?s|nineties)\b"
    r"|\b[A-Z][a-z]{1,20}[.\"]? [A-Z][a-z]{1,20}(?:, (9\d|10\d),| \((9\d|10\d)\))"
)
_HAS_OLD = re.compile(r"(?<!\d)(?:9\d|1[012]\d)(?!\d)|ninet|hundred")


def find_dates(text: str) -> Iterator[Find]:
    if _HAS_MONTH.search(text.lower()):
        for match in _NAMED.finditer(text):
            if not _is_no_date(match):
                yield Find(*match.span(), "DATE_TIME")
    if "20" in text or "19" in text:
        yield from as_finds(_HOLIDAY.finditer(text), "DATE_TIME")
        yield from as_finds(_WEEK.finditer(text) if "-W" in text else (), "DATE_TIME")
    if _HAS_DAY_ALONE.search(text):
        yield from as_finds(_DAY_ALONE.finditer(text), "DATE_TIME")
    if _HAS_NUMERIC.search(text):
        for match in _NUMERIC.finditer(text):
            if not _VERSION.search(before(text, match.start(), 12)):
                yield Find(*match.span(), "DATE_TIME")
        yield from as_finds(_BIRTH.finditer(text), "DATE_TIME")
        if "/" in text:
            yield from (find for find in as_finds(_SHORT.finditer(text), "DATE_TIME") if not is_quantity(text, find))


def _is_no_date(match: re.Match[str]) -> bool:
    """As in "these 2 may fail" and "in March 20 people left"."""
    text = match.string
    if _VERB.fullmatch(match.group()):
        return not re.search(r"\b(?:on|since|until|by|from|born|the|for) $", before(text, match.start(), 8), re.I)
    return len(match.group()) < 13 and text[match.end() - 3] == " " and is_quantity(text, Find(*match.span(), ""))


def find_ages(text: str) -> Iterator[Find]:
    if _HAS_OLD.search(text.lower()):
        for find in as_finds(_AGE.finditer(text), "AGE"):
            if not is_quantity(text, find) or text[find.end : find.end + 2].lstrip(" -").startswith(("y", "Y")):
                yield find
        yield from as_finds(_AGE_IN_BRIEF.finditer(text), "AGE")
