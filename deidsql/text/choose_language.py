"""Which language each stretch of a text is in.

CLD2 knows some eighty languages, but says nothing of a few words, and overlooks a short sentence in a second language.
There the packs' commonest words and labels decide.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import pycld2
import regex

from deidsql.text.faker_lists import everyday_words
from deidsql.text.languages.pack import LANGUAGES, Role, pack

_WORD = re.compile(r"[^\W\d_]+")
# A full stop after a number, a letter or a short form ends no sentence.
_SENTENCE_END = regex.compile(r"""(?:(?<=\p{Ll}{5})\.\s|(?<=\b\p{Ll}{2,4})\.\s(?=\p{Lu})|[!?:\n"«»„。])\s*|\Z""")
# Links, codes and the like say nothing of a language, and CLD2 refuses control characters.
_NO_PROSE = re.compile(
    r"(?<![!-~])[!-~]*?(?:[\d@_=\\]|[a-z][./][a-z]|[a-z][A-Z])[!-~]*+|[\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
_UNASSIGNED = regex.compile(r"\p{Cn}")
_CAPITALISED = regex.compile(r"(?<![.!?] |^)\b\p{Lu}\p{L}+|\b\p{Lu}\p{L}+(?= \p{Lu})")
# The small words within a name, as in "Chiclana de la Frontera".
_IN_A_NAME = regex.compile(
    r"(?<=\p{Lu}\p{Ll}+)(?: \p{Ll}{2,3}){1,2}(?= \p{Lu})|(?<!^|[.!?] )\b\p{Lu}(?:\p{Ll}{1,2}\b(?!\.)|\b)"
)
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]{2}", regex.V1)
# Scripts with no spaces. A name in one has at most four characters, or is written in katakana.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_TELLING: tuple[Role, ...] = ("honorific", "birth", "name_field", "greeting", "specific", "street_before", "password")
_NO_ONES = ("un", "xx", "la", "ia", "ie", "vo", "tlh", "zzp")  # unknown, or what CLD2 takes jargon for
_NUMBER = re.compile(r"(?<!\S)\d{1,6}\b(?![ ./-]\d)")
_LABEL = re.compile(r"\b([A-Z]{2,5}|[^\W\d]{6,30}|[a-z]{3}(?=\.))[ :.#]{1,3}[^\s\d]{0,20}\d")  # before a number
_SAMPLE = 2000  # characters


class Stretch(NamedTuple):
    start: int
    end: int
    language: str
    hinted: bool = False  # by one word, such as "CP" or "geb.": enough to try its patterns, but not to read it all


def choose(text: str, languages: Sequence[str]) -> list[Stretch]:
    """Where two of `languages` are as likely, the text is given in both. With no sign at all it is in the first.

    Only prose that is surely in another language is given in that.
    """
    first, hits = languages[0], _hits(text[:_SAMPLE], LANGUAGES)
    # Most texts show nothing but the first language, which saves asking CLD2.
    is_plain = text.isascii() and len(hits) > 1 and len(hits) * 40 > len(text)
    if is_plain and all(first in codes for codes in hits) and hits.count((first,)) > 1 + len(text) // 100:
        return [Stretch(0, len(text), first)]
    main, hinted = _languages_of(text[:_SAMPLE], languages)
    by_word, everyday = _languages_by_word(tuple(languages)), everyday_words(main[0])
    for label in sorted({match[1].lower() for match in _LABEL.finditer(text)} - everyday):
        codes = by_word.get(label, ())
        hinted += [code for code in codes[:2] if main[0] not in codes and code not in (*main, *hinted)]
    stretches: list[Stretch] = []
    for start, end, code, _ in _sentences(text, languages, main[0]):
        is_same = bool(stretches) and stretches[-1].language == code
        stretches.append(Stretch(stretches.pop().start if is_same else start, end, code))
    others = [Stretch(0, len(text), code, code in hinted) for code in main[1:] + hinted]
    return (stretches or [Stretch(0, len(text), main[0])]) + others


def _sentences(text: str, languages: Sequence[str], main: str) -> Iterator[Stretch]:
    for start, end in pairwise([0, *(match.end() for match in _SENTENCE_END.finditer(text))]):
        if start < end:
            is_apart = 8 <= end - start < len(text)
            yield Stretch(start, end, _of_sentence(text[start:end][:_SAMPLE], languages, main) if is_apart else main)


def _languages_of(text: str, languages: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those to read it in, and those that are only hinted at."""
    first, prose = languages[0], _NO_PROSE.sub(" ", text)
    votes, guess = _votes(_IN_A_NAME.sub("", prose), languages), _guess(prose)
    if guess and guess not in languages and _is_foreign_prose(text, prose, guess, votes):
        return [guess], []
    best = max(languages, key=votes.__getitem__)
    likely = [code for code in languages if votes[code] == votes[best] > votes[first]][:2]
    if guess in languages and (votes[guess] or len(_plain_words(prose)) > 1):
        if votes[guess] >= votes[best] - 1:
            return [guess], likely if guess == first else []
        return [best], [guess]
    # With nothing that is the first language's alone, CLD2's leaning is enough beside a word, an accent or a clause.
    words = _plain_words(prose)
    is_unfamiliar = len(words) > 2 and votes[first] <= votes[best] and votes[first] < 2
    is_unfamiliar = is_unfamiliar and len(everyday_words(first).intersection(words)) <= votes[first]
    if (likely and not votes[first]) or is_unfamiliar or not "".join(words).isascii():
        guess = _guess(prose, at_all_costs=True)
        if guess in likely or (guess in languages and votes[guess] >= max(votes[first], votes[best] - 1)):
            return [guess], []
    return (likely, []) if votes[best] > votes[first] + 1 or (likely and is_unfamiliar) else ([first], likely)


def _of_sentence(text: str, languages: Sequence[str], main: str) -> str:
    """A sentence needs clear signs to differ from the rest of its text."""
    prose = _NO_PROSE.sub(" ", text)
    votes = _votes(_IN_A_NAME.sub("", prose), languages)
    best = max(languages, key=votes.__getitem__)
    if votes[main] >= max(votes[best], 2) and votes[main] * 40 > len(text) and not _OTHER_SCRIPT.search(text):
        return main
    guess = _guess(prose)
    if guess and guess not in languages and _is_foreign_prose(text, prose, guess, votes):
        return guess if main not in languages or guess not in pack(main).words["neighbour"] else main
    code = guess if guess in languages else best
    enough = 1 if code == guess and len(_plain_words(prose)) > 1 else 2 if main in languages else len(text)
    return code if votes[code] - votes[main] >= enough + (votes[main] > 1) else main


def _guess(prose: str, at_all_costs: bool = False) -> str:
    """Empty where CLD2 is unsure."""
    # Text in another script is surely in none of ours, so there the best guess is enough.
    others = " ".join(word for word in prose.split() if _OTHER_SCRIPT.search(word)) if not prose.isascii() else ""
    is_other = len(others) * 3 > len(prose.replace(" ", ""))
    sample = prose if prose.isascii() else _UNASSIGNED.sub(" ", others if is_other else prose)
    is_reliable, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=is_other or at_all_costs)
    code: str = guesses[0][1].partition("-")[0]
    if is_other:
        return code if code not in _NO_ONES else "und"
    return code if is_reliable and code not in _NO_ONES else ""


def _is_foreign_prose(text: str, prose: str, guess: str, votes: Counter[str]) -> bool:
    """A name, an address or a line of a log is no prose."""
    words, familiar = _plain_words(prose), max(votes.values(), default=0)
    if unspaced := len(_UNSPACED.findall(prose)):
        return unspaced > max(5, familiar * 3)
    if _OTHER_SCRIPT.search(prose):
        others = [word for word in words if _OTHER_SCRIPT.search(word)]
        # A script with no capitals does not show which words are a name.
        return len(others) > max(1 if any(map(str.islower, others)) else 3, len(words) / 2 - 1)
    is_near = any(guess in pack(code).words["neighbour"] for code in votes)
    enough = (25 if is_near else 5 if prose.isascii() else 4) + familiar + len(_NUMBER.findall(text))
    return len(words) >= enough and _guess(" ".join(words)) == guess


def _plain_words(prose: str) -> list[str]:
    return list(filter(_WORD.search, _CAPITALISED.sub(" ", prose.lower() if prose.isupper() else prose).split()))


def _votes(prose: str, languages: Sequence[str]) -> Counter[str]:
    return Counter(code for codes in _hits(prose, tuple(languages)) for code in codes)


def _hits(text: str, languages: tuple[str, ...]) -> list[tuple[str, ...]]:
    """For each telling word, the languages that have it."""
    return list(filter(None, map(_languages_by_word(languages).get, _WORD.findall(text.lower()))))


@cache
def _languages_by_word(languages: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    found = defaultdict[str, tuple[str, ...]](tuple)
    for code in languages:
        own = pack(code)
        labels = {word for word in (*own.labels, *own.fields) if len(word) > 4}
        cues = {word for role in _TELLING for word in own.words[role] if len(word) > 2 or role == "specific"}
        for word in labels | cues | own.words["function"]:
            found[word] += (code,)
    return {word: codes for word, codes in found.items() if len(codes) < max(len(languages), 2)}
