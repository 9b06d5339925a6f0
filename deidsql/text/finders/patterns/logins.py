"""User names and passwords, by their labels or their parts."""

import re
from collections.abc import Iterator
from functools import cache

from deidsql.text.finders import Passage
from deidsql.text.languages.pack import Pack, Role
from deidsql.text.lexicon import ORDINARY, Lexicon
from deidsql.text.resolve import LIKELY, SURE, Evidence, by_shape

# Between a label and its value stands a sign or a space, or else a few words that end in a verb.
_LINKS = (
    r"""(?i)(?P<verb>)(?:(?P<sign>["'*]{0,3} {0,20}(?:=>|[:=|>])[* ]{0,20}\s?)|, | \(| )""",
    r"(?i)(?P<sign>),? (?:[^\W\d]+[ ']){0,4}?(?P<verb><<is>>):? ",
)
_QUOTED = r"""["'`](?P<quoted>[^\s"'`\0][^"'`\n\0]{0,199})["'`]"""
_SECRET = rf"(?:{_QUOTED}|(?P<bare>(?=(?P<name>[a-z_]{{3,20}}=)\w|)[^\s\"'`\0<{{\[]{{3,4000}}+))"
_USER = r"[\"'`(]?(?P<name>\w[\w.\\#-]{0,62}\w)(?![\w@(]| ?[:=])"
_WORDS = re.compile(r"[a-z]{3,12}(?: [a-z]{3,12}){2,7}(?=[.,;]|$)", re.M)
_ENDINGS = ("ed", "ing", "ly")
_SIGN_WITHIN = re.compile(r"\S[!#$%^&*@]\S")
_PLAIN_WORD = re.compile(r"[^\W\d_][a-zà-ÿß]*(?:[-/'_][a-z]+)?\W*|[A-Z]+\W*|\W*+[\d-]{1,3}\W*|\d+-[a-z]+")
_COMPOUND = re.compile(
    r"(?<![\w.@/-])(?:(?:19|20)\d\d)?[A-Za-z]++(?:[._][A-Za-z]++){0,3}+(?:[._]?\d{1,6}+[a-z]?)?(?![\w(])"
)
_MAY_BE_COMPOUND = re.compile(r"\d{4}[a-z]|[a-z][A-Z\d_]|[A-Za-z]\.[A-Za-z]{3}|[A-Z][\d_]")
_SURNAME = re.compile(r"[A-Z][a-z]{1,2}[A-Z][a-z]+")
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|txt|csv|jpe?g|png|zip)$", re.I)
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")


@cache
def _label(pack: Pack, sure: Role, possible: Role) -> re.Pattern[str]:
    """For text in lower case. The words of a label may be joined in any way."""
    first, second = (pack.any_of(role).replace("(?i:", "(?:").replace(r"\ ", "[ _-]?") for role in (sure, possible))
    return re.compile(rf"(?:(?P<sure>{first})|{second})(?![a-z])")


def _labelled(text: str, pack: Pack, sure: Role, possible: Role, value: str) -> Iterator[tuple[re.Match[str], bool]]:
    lower = text.lower() if text.isascii() else text.replace("İ", "I").lower()  # the one letter that grows
    for label in _label(pack, sure, possible).finditer(lower):
        start = label.start()
        is_a_hump = text[start].isupper() and not text[start - 1 : start + 2].isupper()  # as in dbPassword
        if is_a_hump or not text[start - 1 : start].isalpha():
            matches = (pack.compiled(link + value).match(text, label.end()) for link in _LINKS)
            yield from ((match, bool(label["sure"])) for match in matches if match)


def find_secrets(passage: Passage) -> Iterator[Evidence]:
    text, done = passage.text, 0
    for match, is_password in _labelled(text, passage.pack, "password", "secret", _SECRET):
        if match.start() >= done and (found := _secret(match, is_password, passage.lexicon)):
            done = found.end
            yield found


def _secret(match: re.Match[str], is_password: bool, lexicon: Lexicon) -> Evidence | None:
    if match["quoted"]:
        return Evidence(*match.span("quoted"), "SECRET", SURE, "its label")
    text, words, sign = match.string, lexicon.pack.words, match["sign"] or ""
    # Without a cookie's name, and what belongs to the sentence, the query string or the markup around it.
    start = match.start("bare") + (0 if is_password else len(match["name"] or ""))
    value = re.split(r"[&;,]\w+=|</", text[start : match.end()], maxsplit=1)[0].rstrip(".,;:)]}")
    found, is_inflected = Evidence(start, start + len(value), "SECRET", SURE, "its label"), value.endswith(_ENDINGS)
    is_stated = is_password and (sign or (match["verb"] and not is_inflected))
    if is_stated and (phrase := _WORDS.match(text, found.start)):
        is_a_state = is_inflected or (phrase[0].count(" ") < 3 and value in words["status"])
        if not is_a_state and all(lexicon.entry(word).kind != "stop" for word in phrase[0].split()):
            return found._replace(end=phrase.end())
    if len(value) < 3 or value.lower() in words["status"] or not any(map(str.isalnum, value)):
        return None
    if not _PLAIN_WORD.fullmatch(value):
        return found if is_password or sign or len(value) > 7 or _SIGN_WITHIN.search(value) else None
    # A word is a password in "my password is sunshine.", but not in "the password is expired" or "is too short".
    is_last = not re.match(r" +\w", text[found.end : found.end + 4])
    is_said = is_stated and is_last and (sign or match["verb"].lower() in words["auxiliary"])
    return found if "=" in sign or is_said else None


def find_users(passage: Passage) -> Iterator[Evidence]:
    text, lexicon = passage.rest, passage.lexicon
    for match, is_specific in _labelled(text, passage.pack, "login", "user", _USER):
        if _is_user(match, is_specific, lexicon):
            yield Evidence(*match.span("name"), "USERNAME", LIKELY, "its label")
    compounds = _COMPOUND.finditer(text) if _MAY_BE_COMPOUND.search(text) else ()
    yield from by_shape((match for match in compounds if _is_made_of_names(match[0], lexicon)), "USERNAME", LIKELY)


def _is_user(match: re.Match[str], is_specific: bool, lexicon: Lexicon) -> bool:
    name = match["name"]
    if name.lower() in (*lexicon.pack.words["status"], "e.g", "i.e") or name.lower().endswith("user_id"):
        return False
    if not name.replace("-", "").isalpha():
        return len(name) > 3 and any(map(str.isalpha, name))
    if name.istitle() and (not is_specific or re.match(r" [A-Z]", match.string[match.end() : match.end() + 2])):
        return False  # a person's name, which is found whole later on
    is_odd = any(lexicon.entry(part).kind in ("unknown", "name") for part in name.lower().split("-"))
    return is_odd or bool(is_specific and match["sign"])


def _is_made_of_names(token: str, lexicon: Lexicon) -> bool:
    """As in maria_lopez, JohnSmith and jmoravec82, but not in max_size or McDonald. A file's words are read apart."""
    parts = _PARTS.findall(token)
    is_a_word = token.isalpha() and (len(parts) == 1 or _SURNAME.fullmatch(token))
    if is_a_word or _FILE.search(token) or (token.isupper() and len(parts) == 1):
        return False
    entries = [lexicon.entry(part.lower()) for part in parts if len(part) > 2]
    if not entries or lexicon.entry(token.lower()).kind not in ("unknown", "name"):
        return False
    first, plain = entries[0], sum(entry.kind in ORDINARY for entry in entries)
    names = sum(entry.sure and (entry.kind == "name" or (entry.kind == "unknown" and not plain)) for entry in entries)
    is_rare = first.kind == "name" or (len(parts[0]) > 5 and (first.kind == "unknown" or not first.sure))
    is_a_pair = not plain and len(entries) == 2 and first.given and entries[1].surname
    return (names >= max(plain, 1) and len(token) > 5) or is_a_pair or (is_rare and token[-2:].isdigit())
