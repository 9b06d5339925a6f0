"""Numbers as speech-to-text writes them, made digits. The words are in each language's speech.yml."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from deidsql.text.languages.pack import fold
from deidsql.text.unwrap.rewrite import Rewrite
from deidsql.text.word_lists import Words, either, word_lists

_WORD = re.compile(r"[^\W\d_]{1,60}")
_PAUSE = r"(?:[ ,.-]|\r?\n){1,4}"
_LONGEST = 600  # characters of one number
_DICTATED = re.compile(r"\d(?:-?\d){6}")  # nobody says as many digits in a row, unless they are a code
_DAY = re.compile(r"(0 \d|[0-3]?\d) (0 \d|[0-3]?\d) ((?:19 |20 )?(?:0 \d|\d\d)|\d{4})")  # three fourteen eighty two
_YEARS_OR_SUMS = re.compile(r"(?:19|20)\d\d(?:,(?:19|20)\d\d)+|\d+00(?:,\d+00)+")


class _Counting:
    """One language's numbers."""

    def __init__(self, words: Words) -> None:
        self._words, self.never_alone = words, words["never_alone"]
        said = {key: dict(pair.rsplit(" ", 1) for pair in words[key]) for key in ("numbers", "signs", "endings")}
        self._written = {fold(word): written for pairs in said.values() for word, written in pairs.items()}
        numeral, sign, ending = map(either, said.values())
        joiner, filler = either(words["joiners"]), either(words["fillers"])
        word = rf"(?>{numeral}(?:{joiner}?{numeral}){{0,8}}{ending}?\b)"
        self.word = re.compile(word, re.I)
        self._token = re.compile(rf"\d+|\b(?:{sign}|{filler})\b|{numeral}|{joiner}|{ending}\b|[,.]", re.I)
        gap = rf"{_PAUSE}(?:(?:{filler}|{joiner}){_PAUSE}){{0,2}}"
        self._mixed, self._said = (
            re.compile(rf"(?<![\w'@]){item}(?:{gap}{item}){{0,60}}+(?!@|\.?\w)", re.I)
            for item in (rf"(?:{sign}{_PAUSE}){{0,2}}{one}" for one in (rf"(?:{word}|\d++\b)", word))
        )
        self._next_phrase = re.compile(rf"(?<=\w \w)\w*+([,.] +{either(words['never_alone'])})$", re.I)
        self._month = re.compile(rf"\b{either(words['months'])}\b", re.I)
        self._born = re.compile(rf"\b{either(words['birth'])}\b\W*(?:\w\w?\w?\W+){{0,2}}$", re.I)
        self._street = re.compile(rf"{either(words['streets'])}\b", re.I)

    def read(self, text: str, done: int, place: int) -> Iterator[tuple[int, int, str]]:
        """The numbers around the number word at `place`. The patterns are too slow for all of the text."""
        runs = self._mixed.finditer(text, max(done, place - 16), place + _LONGEST)
        if not (mixed := next((run for run in runs if run.end() > place), None)):
            return
        # Part of a long number may be in digits already. A short one beside a word is another number.
        whole = "".join(self._groups(mixed[0])).replace(",", "")
        is_one = " " not in whole and _DICTATED.search(whole) and len(self.word.findall(mixed[0])) > 1
        for run in [mixed] if is_one else self._said.finditer(text, *mixed.span()):
            start, end = run.span()
            if (tail := self._next_phrase.search(run[0])) and text[end : end + 1] == " ":  # "… oh five. One more"
                end -= len(tail[1])
            if written := self._in_digits(text[max(start - 25, 0) : start], text[start:end], text[end : end + 25]):
                yield start, end, written

    def _in_digits(self, before: str, run: str, after: str) -> str | None:
        groups = self._groups(run)
        digits = "".join(filter(str.isdigit, groups))
        if not digits:  # the pattern takes ı for i
            return None
        if self._born.search(before) and (day := _DAY.fullmatch(" ".join(filter(str.isdigit, groups)))):
            return "/".join(part.replace(" ", "") for part in day.groups())
        # Alone, a number word may be a name or a word of another language: Otto, once, due.
        if (run.isalpha() and int(digits) < 90) or re.fullmatch(r"\d\D+ \d\d?", "".join(groups)):  # the first six
            is_placed = self._month.search(before[-14:] + after[:14]) or self._street.search(before + after)
            if not is_placed or run.lower() in self.never_alone:
                return None
        if self._month.search(before[-14:]) and len(digits) > 4 and "".join(groups[:2]).isdigit():
            groups.insert(1, " ")  # March three nineteen eighty two
        written = "".join(groups).replace(" ,", ",").strip()
        is_code = len(digits) > 6 or (len(digits) > 3 and all(len(group) == 1 for group in groups))
        return written.replace(",", "" if is_code and not _YEARS_OR_SUMS.fullmatch(written) else ", ")

    def _groups(self, run: str) -> list[str]:
        """`twenty-two, oh five` gives "22", ",", "0", "5"."""
        groups: list[str] = []
        room, times, joined = 0, 1, False  # a number below `room` adds to the last, as two does to twenty
        for token in self._token.findall(run):
            written = self._written.get(fold(token).replace("-", " "), "")
            if not (number := re.fullmatch(r"(\d+)(.*)", written)):
                if written.startswith("x"):
                    room, times = 0, int(written[1])
                elif written or token[0] in "0123456789,.":
                    groups += [written or token.replace(".", ",")] * times
                    room, times = 0, 1
                joined = token.lower() in self._words["joiners"]
                continue
            value, last = int(number[1]), int(groups[-1]) if room and groups[-1].isdigit() else 0
            if value in (100, 1000) and 0 < last % 1000 < value:
                groups[-1] = str(last - last % 1000 + last % 1000 * value)
            elif last and (0 < value < room or (joined and self._words["units_first"] and last % 100 < 10 < value)):
                groups[-1] = str(last + value)
            else:
                groups += [","] * joined + [str(value)] * times
            tens = 20 if str(value) in self._words["count_to_nineteen"] else 1 if value % 10 else 10
            room = 1000 if value >= 1000 else 100 if value >= 100 else tens if value >= 20 else 1
            groups += [f"{number[2]} "] if number[2] else []
            times, joined = 1, False
        return groups


@cache
def _languages() -> list[_Counting]:
    return [_Counting(words) for words in word_lists("speech")]


@lru_cache(maxsize=50_000)
def _counting_with(word: str) -> tuple[_Counting, ...]:
    return tuple(language for language in _languages() if language.word.fullmatch(word))


def may_be_a_number(word: str) -> bool:
    return any(
        part.lower() not in language.never_alone for part in _WORD.findall(word) for language in _counting_with(part)
    )


def read_numbers(new: Rewrite) -> None:
    for word in _WORD.finditer(new.source):
        languages = _counting_with(word[0]) if word.start() >= new.done else ()
        runs = [run for language in languages for run in language.read(new.source, new.done, word.start())]
        for start, end, written in sorted(runs, key=lambda run: (run[0], -run[1])):
            new.swap(start, end, written, ("dictated", "ID") if _DICTATED.search(written) else None)
