"""dbt's Jinja with our delimiters. Jinja's own lexer finds them, so braces in a string or a dict stay as they are."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from jinja2 import TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from deidsql.errors import Place
from deidsql.from_dbt.original import TO_EDIT, Original

_DBT = SandboxedEnvironment(keep_trailing_newline=True)
_OURS = {"{{": "<<", "}}": ">>", "{%": "<%", "%}": "%>", "{#": "<#", "#}": "#>"}
_CALLS_OF_DBT = ("ref", "source", "config", "var", "env_var", "is_incremental")


class Expression(NamedTuple):
    """An argument of `config()` that is no constant."""

    source: str


Carry = Callable[[Mapping[str, Any], Place], Mapping[str, Any]]


class _Token(NamedTuple):
    line: int
    kind: str  # as Jinja's lexer says, or `call` for the name of a function
    text: str


def convert(text: str, dbt: Original, place: Place, carry: Carry | None = None) -> str:
    """`carry` is given the arguments of each `config()`, and gives those that it gets here."""
    try:
        tokens = _with_our_calls(list(_tokens(text)), dbt)
    except TemplateSyntaxError as error:
        dbt.note(TO_EDIT, "its Jinja cannot be read, so it was copied as it is", Place(place.path, error.lineno))
        return text
    pieces, rest = [], iter(tokens)
    for token in rest:
        if carry and (token.kind, token.text) == ("call", "config"):
            kept = carry(_arguments(rest), Place(place.path, token.line))
            written = {key: one.source if isinstance(one, Expression) else repr(one) for key, one in kept.items()}
            pieces.append(f"config({', '.join(f'{key}={source}' for key, source in written.items())})")
        else:
            pieces.append(token.text)
    return re.sub(r"<<\s*config\(\)\s*>>\n*", "", "".join(pieces))


def as_text(text: str) -> str:
    """Escapes what would open one of our tags, even together with a tag that follows the text."""
    return re.sub(r"<[<%#]|<$", lambda found: f"<< '{found[0]}' >>", text)


def evaluate(source: str, variables: Mapping[str, Any]) -> Any:
    """An expression that needs only `var`. None if it needs more."""
    try:
        return _DBT.compile_expression(source)(var=variables.get)
    except Exception:
        return None


def _tokens(text: str) -> Iterator[_Token]:
    at, raw = 0, False
    for line, kind, value in _DBT.lex(text):
        start = text.index(value, at)
        if start > at:  # the spaces that `{%-` strips
            yield _Token(line, "data", text[at:start])
        at, raw = start + len(value), kind == "raw_begin" or (raw and kind != "raw_end")
        if kind.endswith(("_begin", "_end")):
            value = re.sub(r"\{[{%#]|[}%#]\}", lambda found: _OURS[found[0]], value)
        elif kind == "comment":
            value = value.replace("#>", "# >")
        elif kind == "data" and not raw:
            value = as_text(value)
        yield _Token(line, kind, value)


def _with_our_calls(tokens: list[_Token], dbt: Original) -> list[_Token]:
    """Takes the project's name from before its macros, and renames those that had the name of one of deidsql's."""
    before = ""
    for at, after in pairwise(at for at, token in enumerate(tokens) if token.kind != "whitespace"):
        line, kind, text = tokens[at]
        if kind == "name" and text == dbt.name and tokens[after].text == "." and before != ".":
            tokens[at] = tokens[after] = _Token(line, "dropped", "")
        elif kind == "name" and tokens[after].text == "(" and before != ".":
            is_macro = before == "macro" or (before != "|" and text not in _CALLS_OF_DBT)
            tokens[at] = _Token(line, "call", dbt.renamed.get(text, text) if is_macro else text)
        before = tokens[at].text
    return tokens


def _arguments(tokens: Iterator[_Token]) -> dict[str, Any]:
    """Reads from a call's name up to its closing bracket."""
    next(token for token in tokens if token.text == "(")
    arguments, depth = [""], 0
    for token in tokens:
        sign = token.text if token.kind == "operator" else ""
        if (depth := depth + (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))) < 0:
            break
        if sign == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += token.text
    given: dict[str, Any] = {}
    for argument in filter(None, map(str.strip, arguments)):
        if named := re.fullmatch(r"(\w+)\s*=\s*(.*)", argument, re.DOTALL):
            given[named[1]] = _value(named[2])
        else:
            given |= whole if isinstance(whole := _value(argument), dict) else {argument[:40]: whole}
    return given


def _value(source: str) -> Any:
    try:
        [output] = _DBT.parse("{{ " + source + " }}").find_all(nodes.Output)
        return output.nodes[0].as_const(nodes.EvalContext(_DBT))
    except (nodes.Impossible, TemplateSyntaxError):
        return Expression(source)
