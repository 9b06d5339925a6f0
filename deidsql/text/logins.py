"""User names, handles, passwords and keys."""

import re
from collections.abc import Iterator

from deidsql.text.entities import Find
from deidsql.text.examples import word_set
from deidsql.text.lexicon import ORDINARY, Kind, Lexicon
from deidsql.text.spans import as_finds

_LINK = (
    r"""(?:(?P<sign>["'*]{0,3} {0,20}(?:=>|[:=|>])[* ]{0,20}\s?)"""
    r"|,? (?:[a-z]+ ){0,4}?(?P<verb>is|was|to|as|be):? | )"
)
_QUOTED = r"""["'`](?P<quoted>[^\s"'`\0][^"'`\n\0]{0,199})["'`]"""
_SECRET = re.compile(
    r"(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))(?:(?P<password>pass(?:word|wd|code|phrase)|pwd?|pass(?=[=:]))|secret|token"
    r"|(?:api|access|secret|private|license|licence|product|auth|encryption|ssh)[ _-]?key|credentials?|bearer|cookie"
    rf"|authorization: basic|(?:security|secret) answer){_LINK}(?:{_QUOTED}|(?P<bare>[^\s\"'`\0<{{\[]{{3,4000}}))",
    re.I,
)
_MAY_BE_SECRET = re.compile(r"pass|pw|secret|token|key|credential|bearer|cookie|basic|answer")
_KEYS = re.compile(
    r"-----BEGIN [A-Z ]{1,40}-----[\w\s+/=:,]*+(?:-----END [A-Z ]{1,40}-----)?"
    r"|(?<![\w-])(?:eyJ[\w-]{8,}+\.[\w-]++\.[\w-]*+|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}"
    r"|(?:[a-z]{2,6}_(?:live|test|prod)_(?=[a-z]*[A-Z0-9])|gh[pousr]_|github_pat_|xox[a-z]-|sk-(?=[\w-]{20})|glpat-)[\w-]{8,})"
    r"|(?<![\w+/])(?=[a-z0-9+/]{0,9}[A-Z])(?=[A-Za-z+/]{0,19}\d)[A-Za-z0-9+/]{40,}+={0,2}"
)
_LIKE_A_PASSWORD = re.compile(
    r"(?<!\S)(?=[^\s\d]{0,40}\d)(?=\S{0,40}[A-Za-z]{2})(?=\S{0,40}[^\s*][!@#$%^&])[^\s\0\"=:]{7,40}+(?!\S)"
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:[-/'_][a-z]+)?\W*|[A-Z]+\W*|\W*[\d-]{1,3}\W*|\d+-[a-z]+")
_STATES = word_set("""
    incorrect invalid wrong correct valid empty blank null none true false weak strong long short reset set lost fine ok
    okay good bad right same different unknown secure safe case-sensitive mandatory optional below attached here gone
""")
_SERVICES = "instagram|insta|twitter|skype|discord|telegram|snapchat|tiktok|github"
_USER = re.compile(
    r"(?<![a-z])(?:(?P<specific>(?:user|screen|login)[ _-]?(?:name|id)|gamertag|nickname)|user|login|logon|handle|uid"
    r"|alias|author|owner|assignee|(?:created|modified|updated)[ _]?by|(?:logged|signed) in|(?:password|publickey) for"
    rf"|{_SERVICES}){_LINK}[\"'`(]?(?P<name>\w[\w.\\#-]{{0,62}}\w)(?![\w@(]| ?[:=])",
    re.I,
)
_MAY_BE_USER = re.compile(rf"user|name|log|handle|uid|alias|author|owner|sign|ed.?by|[dy] for|gamer|{_SERVICES}")
_HANDLE = re.compile(
    r"(?<![\w@])@(?!\d+(?:[ap]m)?\b)\w(?:[\w.-]{0,38}\w)?|(?:^|(?<=RT ))@ \w{2,30}|(?<![\w/])/?u(?:/| / )[\w-]{3,30}"
    r"|(?:/home/|/[Uu]sers/(?!me\b)|(?i:\\users\\{1,2}|\\documents and settings\\{1,2}))(\w[\w.-]*(?: \w+(?=[\\/]))?)"
)
_COMPOUND = re.compile(r"(?<![\w.@/-])[A-Za-z]++(?:[._][A-Za-z]++){0,3}+(?:[._]?\d{1,6}+[a-z]?)?(?![\w(])")
_MAY_BE_COMPOUND = re.compile(r"[a-z][A-Z\d_]|[A-Za-z]\.[A-Za-z]{3}|[A-Z][\d_]")
_SURNAME = re.compile(r"[A-Z][a-z]{1,2}[A-Z][a-z]+")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")


def find_secrets(text: str) -> Iterator[Find]:
    yield from as_finds(_KEYS.finditer(text), "SECRET")
    lower = text.lower()
    if not _MAY_BE_SECRET.search(lower):
        return
    position = 0
    while match := _SECRET.search(text, position):
        find = _secret(match)
        position = find.end if find else match.start() + 2
        if find:
            yield find
    if "passw" in lower:
        yield from (_trimmed(text, *match.span()) for match in _LIKE_A_PASSWORD.finditer(text))


def _secret(match: re.Match[str]) -> Find | None:
    if match["quoted"]:
        return Find(*match.span("quoted"), "SECRET")
    find = _trimmed(match.string, *match.span("bare"))
    value = match.string[find.start : find.end]
    if len(value) < 3 or value.lower() in _STATES or not any(map(str.isalnum, value)):
        return None
    sign = match["sign"] or ""
    if not _PLAIN_WORD.fullmatch(value):
        return find if match["password"] or sign or len(value) > 7 else None
    # A word is a password in "my password is sunshine.", but not in "the password is expired" or "is too short".
    is_last = not re.match(r" +\w", match.string[find.end : find.end + 4])
    is_stated = sign or (match["verb"] in ("is", "was") and not value.rstrip("!?").endswith(("ed", "ing", "ly")))
    return find if "=" in sign or (match["password"] and is_stated and is_last) else None


def _trimmed(text: str, start: int, end: int) -> Find:
    """Without what belongs to the sentence, the query string or the markup around it."""
    value = re.split(r"[&;,]\w+=|</", text[start:end], maxsplit=1)[0]
    return Find(start, start + len(value.rstrip(".,;:)]}")), "SECRET")


def find_users(text: str, lexicon: Lexicon) -> Iterator[Find]:
    if "@" in text or "/" in text or "\\" in text:
        yield from as_finds(_HANDLE.finditer(text), "USERNAME")
    if _MAY_BE_USER.search(text.lower()):
        position = 0
        while match := _USER.search(text, position):
            position = match.start() + 2
            if _is_user(match, lexicon):
                yield Find(*match.span("name"), "USERNAME")
    if _MAY_BE_COMPOUND.search(text):
        for match in _COMPOUND.finditer(text):
            if _is_made_of_names(match.group(), lexicon):
                yield Find(*match.span(), "USERNAME")


def _is_user(match: re.Match[str], lexicon: Lexicon) -> bool:
    name = match["name"]
    if name.lower() in _STATES or name.lower() in ("user_id", "e.g", "i.e"):
        return False
    if not name.replace("-", "").isalpha():
        return len(name) > 3 and any(map(str.isalpha, name))
    if name.istitle() and (not match["specific"] or re.match(r" [A-Z]", match.string[match.end() : match.end() + 2])):
        return False  # a person's name, which is found whole later on
    if match["specific"] and match["sign"]:
        return True
    is_odd = any(lexicon.entry(part).kind in (Kind.UNKNOWN, Kind.NAME) for part in name.lower().split("-"))
    return is_odd and bool(match["specific"] or match["verb"] in (None, "is", "as"))


def _is_made_of_names(token: str, lexicon: Lexicon) -> bool:
    """As in maria_lopez, JohnSmith and jmoravec82, but not in max_size or McDonald."""
    if token.isalpha() and (token.islower() or token.isupper() or token.istitle() or _SURNAME.fullmatch(token)):
        return False
    parts = _PARTS.findall(token)
    if lexicon.entry(token.lower()).kind not in (Kind.UNKNOWN, Kind.NAME) or (token.isupper() and len(parts) == 1):
        return False
    entries = [lexicon.entry(part.lower()) for part in parts if len(part) > 2]
    if any(entry.kind in (Kind.NAME, Kind.UNKNOWN) and entry.sure for entry in entries) and len(token) > 5:
        return True
    if len(entries) == 2 and all(entry.kind not in ORDINARY for entry in entries):
        return entries[0].given and entries[1].surname
    return token[-2:].isdigit() and len(parts[0]) > 5 and entries[0].kind == Kind.UNKNOWN
