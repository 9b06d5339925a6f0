"""User names, handles, passwords and keys."""

import re
from collections.abc import Iterator

from deidsql.text.entities import Find
from deidsql.text.examples import STATUSES
from deidsql.text.lexicon import ORDINARY, Kind, Lexicon
from deidsql.text.spans import as_finds

# Between a label and its value stands a sign or a space, or else a few words that end in a verb.
_LINKS = (
    r"""(?P<verb>)(?:(?P<sign>["'*]{0,3} {0,20}(?:=>|[:=|>])[* ]{0,20}\s?)|, | \(| )""",
    r"(?P<sign>),? (?:[a-z]+ ){0,4}?(?P<verb>is|was|to|as|be):? ",
)
_SECRET_LABEL = re.compile(
    r"(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))(?:(?P<password>pass(?:word|wd|code|phrase)|pwd?|pass(?=[=:])"
    r"|(?:security|secret) (?:answer|question))|secret|token|(?:(?<=temp )|(?<=my )|(?<=new ))pass\b"
    r"|credentials?|bearer|cookie|authorization: basic"
    r"|(?:api|access|secret|private|license|licence|product|auth|encryption|ssh)[ _-]?key)",
    re.I,
)
_QUOTED = r"""["'`](?P<quoted>[^\s"'`\0][^"'`\n\0]{0,199})["'`]"""
_SECRETS = [re.compile(rf"{link}(?:{_QUOTED}|(?P<bare>[^\s\"'`\0<{{\[]{{3,4000}}+))", re.I) for link in _LINKS]
_PHRASE = re.compile(
    r"(?:(?:seed|recovery|pass) ?phrase|mnemonic)(?: is:?|:) ([a-z]{3,12}(?: [a-z]{3,12}){2,23})\b", re.I
)
_PAIR = re.compile(r"\b(?:login|logon|creds):? \w[\w.-]{1,40}+ ?/ ?((?=[^\s\d]{0,30}\d)\S{5,40}+)", re.I)
_MAY_BE_SECRET = re.compile(r"pass|phrase|mnemonic|pw|secret|token|key|credential|bearer|cookie|basic|answer")
_KEYS = re.compile(
    r"-----BEGIN [A-Z ]{1,40}-----[\w\s+/=:,]*+(?:-----END [A-Z ]{1,40}-----)?"
    r"|(?<![\w-])(?:eyJ[\w-]{8,}+\.[\w-]++\.[\w-]*+|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}"
    r"|(?:[a-z]{2,6}_(?:live|test|prod)_(?=[a-z]*[A-Z0-9])|gh[pousr]_|github_pat_|xox[a-z]-|sk-(?=[\w-]{20})|glpat-)[\w-]{8,})"
    r"|(?<![\w+/])(?=[a-z0-9+/]{0,9}[A-Z])(?=[A-Za-z+/]{0,19}\d)[A-Za-z0-9+/]{40,}+={0,2}"
)
_LIKE_A_PASSWORD = re.compile(
    r"(?<!\S)(?=[^\s\d]{0,40}\d)(?=\S{0,40}[A-Za-z]{2})(?=\S{0,40}[^\s*][!@#$%^&])[^\s\0\"=:]{7,40}+(?!\S)"
)
# Both cases, a digit, and a sign within: no label is needed.
_SURELY_A_PASSWORD = re.compile(
    r"(?<!\S)(?=[^\s\d]{0,30}\d)(?=[^\sa-z]{0,30}[a-z])(?=[^\sA-Z]{0,30}[A-Z])(?=\S{0,30}[^\s*][!@#$%^&*][^\s*.,!])"
    r"[\w!@#$%^&*()+?~-]{8,32}+(?=[.,]?(?!\S))"
)
_SIGN_WITHIN = re.compile(r"\S[!#$%^&*@]\S")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:[-/'_][a-z]+)?\W*|[A-Z]+\W*|\W*+[\d-]{1,3}\W*|\d+-[a-z]+")
_SERVICES = "instagram|insta|twitter|skype|discord|telegram|snapchat|tiktok|github|steam|\\big(?=:)"
_USER_LABEL = re.compile(
    r"(?<![a-z])(?:(?P<specific>(?:user|screen|login)[ _-]?(?:name|id)|gamertag|nickname)|user|login|logon|handle|uid"
    r"|alias|author|owner|assignee|(?:created|modified|updated)[ _]?by|(?:logged|signed)(?: in)?"
    rf"|(?:password|publickey) for|{_SERVICES})",
    re.I,
)
_USERS = [re.compile(rf"{link}[\"'`(]?(?P<name>\w[\w.\\#-]{{0,62}}\w)(?![\w@(]| ?[:=])", re.I) for link in _LINKS]
_MAY_BE_USER = re.compile(rf"user|name|log|handle|uid|alias|author|owner|sign|ed.?by|[dy] for|gamer|{_SERVICES}")
_HANDLE = re.compile(
    r"(?<![\w@])@(?!\d+(?:[ap]m)?\b)\w(?:[\w.-]{0,38}\w)?(?![\w(])|(?<![\w/])/?u/[\w-]{3,30}"
    r"|(?:/home/|/[Uu]sers/(?!me\b)|(?i:\\users\\{1,2}|\\documents and settings\\{1,2}))(\w[\w.-]*(?: \w+(?=[\\/]))?)"
)
_COMPOUND = re.compile(r"(?<![\w.@/-])[A-Za-z]++(?:[._][A-Za-z]++){0,3}+(?:[._]?\d{1,6}+[a-z]?)?(?![\w(])")
_MAY_BE_COMPOUND = re.compile(r"[a-z][A-Z\d_]|[A-Za-z]\.[A-Za-z]{3}|[A-Z][\d_]")
_SURNAME = re.compile(r"[A-Z][a-z]{1,2}[A-Z][a-z]+")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")


def find_secrets(text: str) -> Iterator[Find]:
    yield from as_finds(_KEYS.finditer(text), "SECRET")
    if _SIGN_WITHIN.search(text):
        yield from as_finds(_SURELY_A_PASSWORD.finditer(text), "SECRET")
    lower = text.lower()
    if "/" in text:
        yield from (_trimmed(text, *match.span(1)) for match in _PAIR.finditer(text))
    if not _MAY_BE_SECRET.search(lower):
        return
    position = 0
    while label := _SECRET_LABEL.search(text, position):
        position = label.end()
        values = filter(None, (pattern.match(text, position) for pattern in _SECRETS))
        if find := next(filter(None, (_secret(value, bool(label["password"])) for value in values)), None):
            position = find.end
            yield find
    yield from as_finds(_PHRASE.finditer(text), "SECRET")
    if "passw" in lower:
        yield from (_trimmed(text, *match.span()) for match in _LIKE_A_PASSWORD.finditer(text))


def _secret(match: re.Match[str], is_password: bool) -> Find | None:
    if match["quoted"]:
        return Find(*match.span("quoted"), "SECRET")
    find = _trimmed(match.string, *match.span("bare"))
    value = match.string[find.start : find.end]
    if len(value) < 3 or value.lower() in STATUSES or not any(map(str.isalnum, value)):
        return None
    sign = match["sign"] or ""
    if not _PLAIN_WORD.fullmatch(value):
        return find if is_password or sign or len(value) > 7 or _SIGN_WITHIN.search(value) else None
    # A word is a password in "my password is sunshine.", but not in "the password is expired" or "is too short".
    is_last = not re.match(r" +\w", match.string[find.end : find.end + 4])
    is_stated = sign or (match["verb"] in ("is", "was") and not value.rstrip("!?").endswith(("ed", "ing", "ly")))
    return find if "=" in sign or (is_password and is_stated and is_last) else None


def _trimmed(text: str, start: int, end: int) -> Find:
    """Without what belongs to the sentence, the query string or the markup around it."""
    value = re.split(r"[&;,]\w+=|</", text[start:end], maxsplit=1)[0]
    return Find(start, start + len(value.rstrip(".,;:)]}")), "SECRET")


def find_users(text: str, lexicon: Lexicon) -> Iterator[Find]:
    if "@" in text or "/" in text or "\\" in text:
        yield from as_finds(_HANDLE.finditer(text), "USERNAME")
    if _MAY_BE_USER.search(text.lower()):
        for label in _USER_LABEL.finditer(text):
            for match in filter(None, (pattern.match(text, label.end()) for pattern in _USERS)):
                if _is_user(match, bool(label["specific"]), lexicon):
                    yield Find(*match.span("name"), "USERNAME")
    if _MAY_BE_COMPOUND.search(text):
        for match in _COMPOUND.finditer(text):
            if _is_made_of_names(match.group(), lexicon):
                yield Find(*match.span(), "USERNAME")


def _is_user(match: re.Match[str], is_specific: bool, lexicon: Lexicon) -> bool:
    name = match["name"]
    if name.lower() in STATUSES or name.lower() in ("user_id", "e.g", "i.e"):
        return False
    if not name.replace("-", "").isalpha():
        return len(name) > 3 and any(map(str.isalpha, name))
    if name.istitle() and (not is_specific or re.match(r" [A-Z]", match.string[match.end() : match.end() + 2])):
        return False  # a person's name, which is found whole later on
    if is_specific and match["sign"]:
        return True
    is_odd = any(lexicon.entry(part).kind in (Kind.UNKNOWN, Kind.NAME) for part in name.lower().split("-"))
    return is_odd and (is_specific or match["verb"] in ("", "is", "as"))


def _is_made_of_names(token: str, lexicon: Lexicon) -> bool:
    """As in maria_lopez, JohnSmith and jmoravec82, but not in max_size or McDonald."""
    if token.isalpha() and (token.islower() or token.isupper() or token.istitle() or _SURNAME.fullmatch(token)):
        return False
    parts = _PARTS.findall(token)
    if lexicon.entry(token.lower()).kind not in (Kind.UNKNOWN, Kind.NAME) or (token.isupper() and len(parts) == 1):
        return False
    entries = [lexicon.entry(part.lower()) for part in parts if len(part) > 2]
    plain = sum(entry.kind in ORDINARY for entry in entries)
    names = sum(
        entry.sure and (entry.kind == Kind.NAME or (entry.kind == Kind.UNKNOWN and not plain)) for entry in entries
    )
    if names >= max(plain, 1) and len(token) > 5:
        return True
    if len(entries) == 2 and all(entry.kind not in ORDINARY for entry in entries):
        return entries[0].given and entries[1].surname
    if not token[-2:].isdigit() or not entries:
        return False
    is_rare = entries[0].kind in (Kind.UNKNOWN, Kind.NAME) or (entries[0].kind != Kind.THING and not entries[0].sure)
    return (is_rare and len(parts[0]) > 5) or (entries[0].given and entries[0].kind == Kind.NAME)
