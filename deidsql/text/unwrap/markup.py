"""HTML, XML, Markdown and RTF. Attributes, comments and the targets of links are read after the text."""

import re

from deidsql.text.faker_lists import given_names
from deidsql.text.languages.pack import word_set
from deidsql.text.unwrap.health import is_fhir_code, meaning_of
from deidsql.text.unwrap.rewrite import BREAK, LabelledSpan, Rewrite

# html.parser takes <ann@example.com> and <Ann Lee> for tags, and is quadratic on unclosed ones before Python 3.13.
_TAG = re.compile(
    r"<!--(?P<comment>(?:(?!-->|<!--).)*+)-->|<!\[CDATA\[|\]\]>"
    r"""|<(?P<close>/)?(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>(?:\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?/?)>""",
    re.S,
)
_ATTRIBUTE = re.compile(r"""(?:([^\s="'/]++)\s*+=\s*+)?+(?:"([^"]*+)"|'([^']*+)'|([^\s"'/][^\s"']*+|))""")
_LOOKS = word_set("align bgcolor class color dir face lang rel role style target type valign")
_MORE_THAN_LOOKS = re.compile(r"@|url|content|\d(?:-?\d){6}")
_CLOSED = re.compile(r"</([\w:-]++)")
_SPACE = re.compile(r"[ \t\r\n]*")
_INLINE = (
    "a abbr b bdi big cite code del em font i img ins kbd label mark nobr s small span strong sub sup time tt u wbr"
)
_BLOCKS = """article blockquote body br button caption center dd div dl dt footer form h1 h2 h3 h4 h5 h6 head
    header hr html input li link meta o:p ol option p pre script section style table tbody textarea tfoot thead title
    tr ul v"""
_GAPS = dict.fromkeys(_INLINE.split(), "") | dict.fromkeys(_BLOCKS.split(), "\n") | {"td": "\t", "th": "\t"}

_MARKDOWN = re.compile(
    # A terminal's colours and BBCode's tags go as an escape does.
    r"(?P<escape>\\(?=[!#()*+.<>@\[\]_`{|}~-])|\x1b\[[\d;]*+[mK]|\[/?(?:[bisu]|code|color|size)(?:=#[\da-f]{3,6})?\])"
    r"|(?P<link>\[)[^\[\]\n]{1,200}+(?P<target>\]\([^()\n]{1,2000}+\))"
    r"|(?P<mark>(?<![*~])(?:\*\*\*?|~~)|(?<![\w*`])(?:\*|_{1,3}|`))(?=[^\s*~`])(?!(?<=_)_)"
    rf"[^\n{BREAK}]{{1,120}}?(?<=[^\s\\])(?P<end>(?P=mark))(?:(?<=\*\*|~~)|(?![^\W_]))"
)
MAY_BE_MARKDOWN = re.compile(r"[\\*_`~\]\x1b]")

_OPENS_RTF = re.compile(r"\{\\rtf(?!\d? [a-z])|\A\{\\rtf")  # not "starts with {\rtf1 and ends"
_RTF = re.compile(
    r"\\(?:'(?P<byte>[0-9a-fA-F]{2})|u(?P<code>-?\d{1,5}) ?(?:\\'\w\w|\?)?|(?P<word>[a-z]++)(?:-?\d{1,10})? ?"
    r"|(?P<sign>[\\~_*-]|[{}](?!\\rtf))|(?P<path>[A-Z][^\s{}]*+))|[{}]"
)
_RTF_GAPS = dict.fromkeys(["par", "line", "row", "sect", "page", "author", "operator", "title", "company"], "\n")
_RTF_GAPS |= {"tab": "\t", "cell": "\t", "rquote": "'", "endash": "-", "_": "-", "~": " ", "*": " ", "\\": "\\"}


def read_tags(new: Rewrite) -> None:
    source, closed = new.source, set(_CLOSED.findall(new.source))
    path: list[str] = []  # of XML elements
    since = None  # where the text of the innermost one starts
    for tag in _TAG.finditer(source):
        name, (start, end) = tag["name"], tag.span()
        if not name:
            new.drop(start, end)
            if tag["comment"]:
                new.aside(tag.span("comment"))
            continue
        gap, local = _GAPS.get(name.lower()), name.rpartition(":")[2]
        if gap is None and name not in closed and not tag["attributes"].endswith("/"):
            continue
        _read_attributes(new, tag, [*path[-2:], local])
        if gap == "":
            parts_words = not tag["close"] and new.written_before(start).islower() and source[end : end + 1].isupper()
            new.drop(start, end, " " if parts_words else "")
            continue
        start = new.done + len(source[new.done : start].rstrip(" \t\r\n"))
        if tag["close"] and path[-1:] == [local]:
            if since is not None:
                new.fields.append(LabelledSpan(since, start, *meaning_of(path[-3:], source[since:start])))
            path.pop()
        since, after = None, _SPACE.match(source, end).end()  # type: ignore[union-attr]
        if gap is None and not (tag["close"] or tag["attributes"].endswith("/")):  # <surname>Hope reads "surname: Hope"
            new.drop(start, tag.start("name"), BREAK)
            new.drop(tag.end("name"), since := after, ": ")
            path.append(local)
        else:
            counts = name.lower() == "br" or (gap == "\t" and tag["close"])  # even if its line or cell is empty
            is_spare = not counts and new.written_before(start) in ("", gap, "\n", BREAK)
            new.drop(start, after, "" if is_spare else gap or BREAK)


def _read_attributes(new: Rewrite, tag: re.Match[str], path: list[str]) -> None:
    attributes = [one for one in _ATTRIBUTE.finditer(new.source, *tag.span("attributes")) if one[0]]
    names = [one[one.lastindex or 0] for one in attributes if one[1] in ("name", "id")]
    has_value = any(one[1] in ("value", "content") for one in attributes)
    for one in attributes:
        key, span = one[1] or "", one.span(one.lastindex or 0)
        value = new.source[slice(*span)]
        keys = [*path, *names[:1]] if key in ("value", "content") else [*path, key]
        if not key or (key == "name" and has_value):  # in <input name="city" value="Hope">, the name is a label
            new.aside(span)
        elif not (is_fhir_code(keys, value) or _is_for_looks(key.lower(), value)):
            new.aside(one.span(1), ": ", span, field=meaning_of(keys, value))


def _is_for_looks(key: str, value: str) -> bool:
    """Fonts and classes, such as Calibri and MsoNormal, would pass for people."""
    words = re.findall("[A-Za-z][a-z]{3,}", value) if key == "class" else ()
    return key in _LOOKS and not _MORE_THAN_LOOKS.search(value) and given_names().isdisjoint(map(str.lower, words))


def read_markdown(new: Rewrite) -> None:
    marks, position = [], 0
    while match := _MARKDOWN.search(new.source, position):
        opening = next(name for name in ("escape", "link", "mark") if match[name])
        marks += [match.span(name) for name in (opening, "target", "end") if match[name]]
        position = match.end(opening)  # marks nest
        if match["target"]:
            new.aside((match.start("target") + 2, match.end() - 1))
    for start, end in sorted(marks):
        new.drop(start, end)


def read_rtf(new: Rewrite) -> None:
    depth = 0  # of braces. Outside them, a backslash is the text's own.
    for mark in _RTF.finditer(new.source):
        if mark["path"] or not (depth or _OPENS_RTF.match(new.source, mark.start())):
            continue
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark["byte"]:
            new.swap(*mark.span(), bytes.fromhex(mark["byte"]).decode("cp1252", "replace"))
        elif mark["code"]:
            new.swap(*mark.span(), chr(int(mark["code"]) % 2**16))
        else:
            new.drop(*mark.span(), _RTF_GAPS.get(mark["word"] or mark["sign"], ""))
