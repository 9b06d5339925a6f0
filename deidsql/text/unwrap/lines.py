"""Lines that a mail program wrapped or quoted, and words that a file name or CamelCase runs together."""

import re
from itertools import chain, pairwise, repeat

import regex

from deidsql.text.faker_lists import given_names
from deidsql.text.languages.pack import LANGUAGES, fold, pack
from deidsql.text.spans import before
from deidsql.text.unwrap.rewrite import BREAK, Part, Rewrite, joined

_QUOTE = r"(?:[ \t]*+(?:>|\| (?![^|\n]*+\|)))"
_QUOTED = re.compile(rf"{_QUOTE}++ ?")
_LINE_END = re.compile(rf"(?<![ \t])[ \t]*+(?:\r\n?|\n){_QUOTE}*+[ \t]*+")
# A label, an item of a list, or a line of a log.
_STARTS_ANEW = re.compile(
    r"[^\W\d][\w .'/#-]{0,24}[:=]|[*•-] |\d\d?[.)] |\[?\d{4}-\d\d-\d\d[ T]\d|\d\d:\d\d|\d\d\.\d\d\.\d{4}"
)
_TABLE = re.compile(r"[|\t]|[,;]\S*[,;]\S")
# A form has a box for each group of a phone, card or social security number.
SPLIT_OVER_CELLS = regex.compile(
    r"(?<![\w.-])(?:\(?\d{3}\)?(?P<mark>\t)\d{2,3}|\d{4}(?:(?P<mark>\t)\d{4}){2})(?P<mark>\t)\d{4}(?![\w.])"
)
# A program's comment marks each of its lines, as a quotation does.
COMMENTS = regex.compile(r"(?m)^[ \t]*+(?P<mark>(#|//|--|;|\*(?<=/\*.*\n[ \t]+\*)) ).*+(?:\n[ \t]*+(?P<mark>\2 ).*+)++")
# Two words on either side of a line break that may be one number or one email.
_ONE_WORD = re.compile(
    r"[\dA-Z]\n[\dA-Z](?![a-z])|[-/@_]\n|\n[-@.]\S|\d\.\n\d|@[\w-]*(?:\.\w?|\.co)?\n[a-z]|\w[._]\w*\n[a-z\d][\w.]*@"
)
_STARTS_A_STREET = re.compile(r"\b\d{1,5}(?: [A-Z][a-z]+){1,2}$")
# After a speaker's digits come a reply with none but its time, and the same speaker. Or else the next subtitle comes.
_CLOCK = r"[\[(]?\d\d?:[\d:.,]*\d[\])]?"
_REPLY = rf"(?!{BREAK})\s(?:(?>{_CLOCK})|\d(?=:)|[^\d{BREAK}]){{0,70}}?"
_NEXT_TURN = rf"{_REPLY}\b(?P<speaker>[^\W\d]\w{{0,20}}+(?: \d)?)(?: {_CLOCK})?: "
_NEXT_SUBTITLE = r"\s++(?:\d++\s++)?[\d:.,]++ --> [\d:.,]++\s++"
_MORE_DIGITS = re.compile(rf"(?<=\d)[.,]?(?:{_NEXT_SUBTITLE}|{_NEXT_TURN})(?P<more>\d++(?:[ -]\d++)*+)")
_REACH = 48  # how much of the two lines is read across their joint

_ENDINGS = "pdf|docx?|xlsx?|pptx?|od[ts]|txt|rtf|csv|jpe?g|png|gif|tiff?|heic|zip|eml|msg|mp[34]|mov|wav|dcm|vcf"
_FILE = rf"[\w.+-]++(?<=\w\.(?i:{_ENDINGS})\.?)"
_CAMEL = r"(?=\w{0,60}?\p{L}\p{Ll}_?\p{Lu}\p{Ll}|\p{Lu}\p{Lu}\p{Ll}{3}|\p{Lu}\p{Ll}++_)\w++(?![@(\w]|\.\w)"
_RUN_TOGETHER = regex.compile(rf"(?<![\w.+@-])(?:{_FILE}(?![@\w])|{_CAMEL}(?<!Error|Exception|Warning))")
_PART = regex.compile(r"(?:Ma?c|O(?=\p{Lu}\p{Ll}))?\p{Lu}?\p{Ll}++|\p{Lu}+(?!\p{Ll})|\d++(?:[.-]\d++)*+")
MAY_RUN_TOGETHER = re.compile(rf"[^\W\d][A-ZÀ-Þ][^\W\dA-Z]|[a-z]_[A-Z]|[A-Z][a-z]{{1,30}}_|\.(?i:{_ENDINGS})\b")


def read_lines(new: Rewrite) -> None:
    """Wrapped prose is joined. Where else a number or an email may go on in the next line, that is read aside."""
    source, new.asides_are_joints = new.source, True
    if quoted := _QUOTED.match(source):
        new.drop(*quoted.span())
    ends = list(_LINE_END.finditer(source, new.done))
    edges = [new.done, *chain.from_iterable(end.span() for end in ends), len(source)]
    lines = list(zip(edges[::2], edges[1::2], strict=True))
    joints: list[list[Part]] = []  # each is the lines that one value may run over
    for line_end, (above, below) in zip(ends, pairwise(lines), strict=True):
        left, right = source[slice(*above)].rpartition(BREAK)[2], source[slice(*below)].partition(BREAK)[0]
        goes_on = left and right and not (_STARTS_ANEW.match(right) or _TABLE.search(f"{left[-200:]} {right[:200]}"))
        words = f"{left[-_REACH:].rpartition(' ')[2]}\n{right[:_REACH].partition(' ')[0]}"
        if goes_on and left[-1] == "-" and left[-3:-1].isalpha() and right[0].islower():
            new.drop(above[1] - 1, below[0])
        elif goes_on and _is_prose(left, right):
            new.drop(*line_end.span(), "" if left[-1] in "-/@" else " ")
        elif line_end[0].strip():
            new.drop(*line_end.span(), "\n")
        if goes_on and (re.search(r"[\d@]", words) or _STARTS_A_STREET.search(left[-_REACH:])):
            if not (joints and joints[-1][-1] == above):
                joints.append([(above[1] - min(len(left), _REACH), above[1])])
            joints[-1] += ["" if _ONE_WORD.search(words) else " ", (below[0], below[0] + min(len(right), _REACH))]
    for parts in joints:
        new.aside(*parts)
        if "" in parts:
            new.aside(*(part or " " for part in parts))


def _is_prose(left: str, right: str) -> bool:
    has_ended = not (left[-1].isalnum() or left[-1] in ",-/@") or ": " in left[:25]
    return not has_ended and left.count(" ") > 3 and (len(left) > 50 or right[0].islower())


def read_turns(new: Rewrite) -> None:
    """A caller gives a number in parts, between the agent's replies or over two subtitles."""
    new.asides_are_joints = True
    runs: list[list[tuple[int, int]]] = []
    for part in _MORE_DIGITS.finditer(new.source):
        end, speaker = part.start(), part["speaker"]
        line = before(new.source, end, 2000).rpartition("\n")[2].rpartition(BREAK)[2]
        if not speaker or (speaker in line and re.search(rf"{speaker}(?: {_CLOCK})?: ", line)):
            if not (runs and runs[-1][-1][1] == end and len(runs[-1]) < 7):
                runs.append([(end - min(len(line), _REACH), end)])
            runs[-1].append(part.span("more"))
    for run in runs:
        new.aside(*joined(run, repeat(" ")))


def drop_marks(pattern: "regex.Pattern[str]", gap: str, new: Rewrite) -> None:
    for match in pattern.finditer(new.source):
        for mark in match.spans("mark"):
            new.drop(*mark, gap)


def read_run_together(new: Rewrite) -> None:
    """`AnnLee_cv.pdf` is also read as `Ann Lee cv`."""
    for word in _RUN_TOGETHER.finditer(new.source):
        stem, is_file, _ = word[0].rstrip(".").rpartition(".")
        parts = list(_PART.finditer(new.source, word.start(), word.start() + len(stem or word[0])))
        is_key = word[0][0].islower() and new.source.startswith(":", word.end())
        if 0 < len(parts) < 12 and not is_key and (is_file or _may_name_someone([fold(part[0]) for part in parts])):
            new.aside(*joined((part.span() for part in parts), repeat(" ")))


def _may_name_someone(parts: list[str]) -> bool:
    """Short words run together are mostly a product or a unit, whose half would pass for a name: PayPal, mmHg."""
    is_titled = any(parts[0] in pack(code).words["title"] for code in LANGUAGES)
    names = [part for at, part in enumerate(parts) if part in given_names() and (at == 0 or len(part) > 3)]
    return is_titled or bool(names) or max(map(len, parts)) > 5
