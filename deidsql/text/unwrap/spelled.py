"""Words and codes that a caller spells out, and emails said in words."""

import re
from itertools import pairwise

import regex

from deidsql.text.languages.pack import fold
from deidsql.text.unwrap.rewrite import Rewrite
from deidsql.text.word_lists import Words, either, in_any_language, word_lists


def _words(key: str) -> str:
    return either(in_any_language("speech", key))


_SIGNS = dict(pair.rsplit(" ", 1) for pair in in_any_language("speech", "signs"))
_TWICE = either(word for word, sign in _SIGNS.items() if sign == "x2")
_DIGITS = {fold(pair[:-2]): pair[-1] for words in word_lists("speech") for pair in words["numbers"] if pair[-2] == " "}
_ALPHABET = frozenset(in_any_language("speech", "alphabet"))
_PAUSE = r"(?:[ ,.;-]|\r?\n){1,4}"
# An "and" goes on only after a letter that was explained.
_UNITS = regex.compile(
    rf"(?P<unit>(?:{_words('case')} )?(?:(?P<twice>{_TWICE}) )?"
    rf"(?:(?P<word>{either(_ALPHABET)})|(?P<digits>\d++|{either(_DIGITS)})"
    rf"|(?P<letter>[^\W\d_])(?P<example>,? {_words('as_in')} (?:an? )?(?P=letter)[\w-]++)?))(?![\w'])"
    rf"(?:{_PAUSE}(?:(?:{_words('fillers')}|(?(example){_words('joiners')}|(?!)))(?<=\w\w){_PAUSE}){{0,2}})?",
    regex.I,
)
_STARTS = re.compile(
    rf"(?<![\w'.@/-])(?:\w(?=[ ,.-]{{1,3}}(?:\w\b|{_TWICE}|{_words('case')}|\d+ \w\b))"
    rf"|([^\W\d])(?=,? \w\w(?:[\w ]{{0,8}}) \1))",
    re.I,
)
_FIRST_WORD = re.compile(rf"\b{either(_ALPHABET)}\b", re.I)
_ANNOUNCED = re.compile(rf"\b{_words('spell')}\b", re.I)

_ENDINGS = "com|org|net|edu|gov|info|biz|io|co|uk|us|ca|au|nz|ie|eu|de|at|ch|fr|be|es|mx|ar|pt|br|it|nl"
_IN_EMAIL = {fold(pair[:-2]): pair[-1] for pair in in_any_language("speech", "in_email")}
_IN_EMAIL |= dict.fromkeys(map(fold, in_any_language("speech", "at")), "@")


def _email_of(words: Words) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """How an email is said, and what stands between its parts."""
    sign, at = f" {either(pair[:-2] for pair in words['in_email'])} ", f",? {either(words['at'])} "
    dot = f" {either(pair[:-2] for pair in words['in_email'] if pair[-1] == '.')} "
    local = rf"(?<![\w.'])(?:[b-df-hj-np-tv-x] )?\w++(?:(?:{sign}|\.| (?=\d)|(?<=\d) )\w++){{0,6}}"
    email = rf"{local}{at}[\w-]++(?: \w++)??(?:{sign}[\w-]++){{0,3}}{dot}(?:{_ENDINGS})\b(?!{at}\w+{dot})"
    return re.compile(email, re.I), re.compile(f"{at}|{sign}| ", re.I)


_EMAILS = [_email_of(words) for words in word_lists("speech")]


def is_a_dot(word: str) -> bool:
    return _IN_EMAIL.get(word.lower()) == "."


def may_be_spelled(word: str) -> bool:
    """A letter or digit on its own, unless it is a word too, or a word of a spelling alphabet."""
    word = word.strip(',.;:!?()"').lower()
    return word in _ALPHABET or bool(re.fullmatch(r"[b-df-hj-np-xz1-9]|\w([,-]\w)+", word))


def read_spelling(new: Rewrite) -> None:
    source = new.source
    starts = [match.start() for match in _STARTS.finditer(source)]
    if len(set(source.lower().replace(",", " ").split()).intersection(_ALPHABET)) > 1:
        starts += [match.start() for match in _FIRST_WORD.finditer(source)]
    end = 0
    for start in sorted(starts):
        units = list(iter(_UNITS.scanner(source, start).match, None)) if start >= end else []
        if len(units) > 1:
            end = units[-1].end("unit")
            # The first letter of "a U S B cable" is a word, and so is the last of "D R A Y, I am calling".
            first = bool(re.match("[a-z] [A-Z]", source[start:end]))
            last = bool(re.search(r"[^,.-] \w[,.] [Ia] $|[a-z] I $", source[start : end + 1]))
            _write(new, units[first : len(units) - last] or units)


def _write(new: Rewrite, units: "list[regex.Match[str]]") -> None:
    start, end = units[0].start(), units[-1].end("unit")
    said, before = new.source[start:end], new.source[max(start - 60, 0) : start]
    spelled, kinds = "", ""  # a capital letter is L, an explained one LL, a small one s, and digits are d
    for unit in units:
        letter = (unit["letter"] or unit["word"] or "")[:1]
        spelled += (letter.upper() or _DIGITS.get(fold(unit["digits"]), unit["digits"])) * (2 if unit["twice"] else 1)
        kinds += "LL" if unit["example"] else "d" if not letter else "s" if unit["letter"] == letter.lower() else "L"
    is_explained = sum(2 if unit["example"] else bool(unit["word"]) for unit in units) > 1
    is_sure = is_explained or len(units) > 4 or _ANNOUNCED.search(before) or fold(spelled) in fold(before)
    is_spelling = re.search("[Ls]{3}|LLd|dLL", kinds) or (len(spelled) == len(kinds) > 6 and spelled.isdigit())
    is_series = len({ord(b) - ord(a) for a, b in pairwise(spelled)}) == 1 and not is_explained  # a, b, c
    if is_spelling and not is_series and not re.search(r"\w\.\w" if is_sure else "[,.]", said):
        field = ("spelled", "PERSON" if spelled.isalpha() else "ID") if is_sure and not spelled.isdigit() else None
        new.swap(start, end, spelled.title() if spelled.isalpha() and is_sure else spelled, field)


def read_emails(new: Rewrite) -> None:
    said = [(email, between) for pattern, between in _EMAILS for email in pattern.finditer(new.source)]
    for email, between in sorted(said, key=lambda one: one[0].start()):
        new.swap(*email.span(), between.sub(lambda gap: _IN_EMAIL.get(fold(gap[0].strip(" ,")), ""), email[0]))
