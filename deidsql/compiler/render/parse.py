"""SQL text to a syntax tree that says what was written. sqlglot normalises functions and literals, at times into
something that Spark reads differently, so calls are left alone and literals pass through it in hex."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.spark import Spark
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.parsers.spark import SparkParser
from sqlglot.tokenizer_core import Token

from deidsql.compiler.plan import HIDDEN
from deidsql.errors import DeidsqlError, Place

MAX_SQL_LENGTH = 1_000_000
MAX_BRACKETS = 100
MAX_DEPTH = 1000

_STRING = r"""(?:(?<!\w)r'[^']*+'|(?<!\w)r"[^"]*+"|'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
_UNIT = r"(?:year|month|week|day|hour|minute|second|millisecond|microsecond)s?\b"
_AMOUNT = rf"\s*+(?:[+-]\s*+)?(?:[0-9.]++|{_STRING})\s*+{_UNIT}"
_PIECES = re.compile(
    rf"""(?P<literal>(?:\b(?:date|time|timestamp(?:_ntz|_ltz)?|x)\s*+(?=['"]))?{_STRING}(?:\s*+{_STRING})*+
        |\binterval\b(?:(?:{_AMOUNT})++(?:\s++to\s++{_UNIT})?|\s*+{_STRING})
        |(?<![\w.])(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]++)?(?:bd|[lsydf])\b)
    |(?P<windowed>\b(?:session_)?window\s*+\()
    |(?P<kept>`(?:[^`]|``)*+`|\w++)
    |(?P<comment>--[^\n]*+)
    |(?P<block>/\*)
    |(?P<foreign>\{{[{{%\#]|\$\{{|\|>|['"`])
    |(?P<bracket>[()\[\]])""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_COMMENT_ENDS = re.compile(r"/\*|\*/")
_FOREIGN = {
    "{": ("Jinja is written with other brackets here", "write << ref('orders') >>, <% if … %> and <# a comment #>"),
    "$": ("Spark's `${…}` is not expanded", "write << var('name') >>"),
    "|": ("the leak check does not read pipe syntax", "write a SELECT with CTEs"),
}
_DIALECT = Spark()
_KEYWORDS = Spark.tokenizer_class.KEYWORDS.keys() - {"FROM", "WHERE", "SELECT"}
Locate = Callable[[int | None], Place]


class _Parser(SparkParser):
    STRICT_CAST = True
    ADD_JOIN_ON_TRUE = False
    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    EXTRACT_FUNCTIONS: ClassVar[dict[str, Any]] = {}
    ARRAY_CONSTRUCTORS: ClassVar[dict[str, Any]] = {}
    PLACEHOLDER_PARSERS: ClassVar[dict[Any, Any]] = {}  # or `payload:id` is `payload` under the alias `:id`
    NO_PAREN_FUNCTIONS: ClassVar[dict[Any, Any]] = {}
    NO_PAREN_FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {"CASE": SparkParser.NO_PAREN_FUNCTION_PARSERS["CASE"]}
    # Only the functions that have a syntax of their own.
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {
        name: SparkParser.FUNCTION_PARSERS[name]
        for name in ("CAST", "TRY_CAST", "EXTRACT", "TRIM", "SUBSTRING", "SUBSTR", "POSITION", "OVERLAY")
    }

    def _warn_unsupported(self) -> None:
        """sqlglot would log a statement that it cannot read, with its literals. Our error says enough."""

    def _replace_lambda(self, node: exp.Expr | None, expressions: list[exp.Expr]) -> exp.Expr | None:
        return node  # the tracer resolves a lambda's variables, in any letter case

    # sqlglot tries each of the next two readings and goes back, which doubles its time at every level.

    def _parse_types(self, check_func: bool = False, *args: Any, **kwargs: Any) -> exp.Expr | None:
        """In an expression, `date(…)` and `struct(…)` are calls."""
        return None if check_func else super()._parse_types(check_func, *args, **kwargs)

    def _parse_joins(self, *_args: Any, **_kwargs: Any) -> Iterator[exp.Join]:
        """Spark has no `a JOIN b JOIN c ON … ON …`."""
        return iter(())

    def _parse_table_joins(self, this: exp.Expr, alias_tokens: Any = None) -> exp.Expr:
        for join in super()._parse_joins(alias_tokens):
            this = self._append_table_join(this, join)
        return this


def too_long() -> DeidsqlError:
    return DeidsqlError(f"its SQL is longer than {MAX_SQL_LENGTH:,} characters", "split it into several models")


def too_deep() -> DeidsqlError:
    return DeidsqlError(
        f"its SQL is nested deeper than {MAX_BRACKETS} brackets or {MAX_DEPTH:,} operators", "split it into CTEs"
    )


def parse(sql: str, locate: Locate) -> exp.Expr:
    """One statement or expression."""
    if len(sql) > MAX_SQL_LENGTH:
        raise too_long()
    if "\0" in sql:
        raise DeidsqlError("its SQL holds a NUL character", "save the file as UTF-8")
    text = _shield(sql, locate)
    try:
        trees = [tree for tree in _Parser(dialect=_DIALECT).parse(_DIALECT.tokenize(text), text) if tree]
    except SqlglotError as error:
        raise _syntax_error(error, locate) from None
    if len(trees) != 1:
        raise DeidsqlError(f"a file holds one SELECT, and this one has {len(trees)} statements")
    level, depth = [trees[0]], 0
    while level := [child for node in level for child in node.iter_expressions()]:
        if (depth := depth + 1) > MAX_DEPTH:
            raise too_deep()
    return trees[0]


def tokens(sql: str, locate: Locate) -> list[Token]:
    """Without comments, and with each literal as one token of hex digits."""
    return _DIALECT.tokenize(_shield(sql, locate))


def spelling(node: exp.Literal) -> str:
    """A literal as it was written."""
    return bytes.fromhex(node.name).decode() if node.is_string else node.name


def as_written(node: exp.Expr) -> str:
    """An expression for a hint, as it was written but for spaces and the letter case of keywords."""
    if isinstance(node, exp.Column):
        return ".".join(f"`{part.name}`" if part.args.get("quoted") else part.name for part in node.parts)
    sql = node.sql("spark", normalize_functions=False)
    return re.sub(r"'((?:[0-9a-f]{2})+)'", lambda found: bytes.fromhex(found[1]).decode(errors="replace"), sql)


def string_value(node: exp.Expr) -> str | None:
    """The text of a plain string literal."""
    found = re.fullmatch(r"""'([^'\\]*)'|"([^"\\]*)\"""", spelling(node)) if isinstance(node, exp.Literal) else None
    return found and (found[1] or found[2])


def line_of(node: exp.Expr) -> int | None:
    return next((int(inner.meta["line"]) for inner in node.dfs() if "line" in inner.meta), None)


def check_known(node: exp.Expr, *known: str) -> None:
    """Refuses a clause that would otherwise be dropped without a word."""
    for name, value in node.args.items():
        if name not in known and value not in (None, False, []):
            raise unknown(value if isinstance(value, exp.Expr) else node)


def unknown(node: exp.Expr) -> DeidsqlError:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(node).__name__).upper()
    return DeidsqlError(
        f"the leak check cannot follow this form of {words}", "rewrite it in the SQL that docs/leak-check.md lists"
    )


def _shield(sql: str, locate: Locate) -> str:
    """Without comments, with each literal in hex, and with every line where it was."""
    pieces, position, brackets = [], 0, 0
    while found := _PIECES.search(sql, position):
        pieces.append(sql[position : found.start()])
        piece, position = found[0], found.end()
        if found.lastgroup == "block":
            position = _comment_end(sql, position)
            piece = sql[found.start() : position]
        if problem := _problem(found, closed=position >= 0):
            raise DeidsqlError(*problem, place=locate(sql.count("\n", 0, found.start()) + 1))
        if found.lastgroup == "bracket" and (brackets := brackets + (1 if piece in "([" else -1)) > MAX_BRACKETS:
            raise too_deep()
        if found.lastgroup == "literal":
            piece = f" '{piece.encode().hex()}' " + "\n" * piece.count("\n")
        elif found.lastgroup in ("comment", "block") and not re.fullmatch(r"/\*\+[\w\s(),.`]*\*/", piece):
            piece = " " + "\n" * piece.count("\n")
        pieces.append(piece)
    return "".join([*pieces, sql[position:]])


def _problem(found: re.Match[str], closed: bool) -> tuple[str, ...] | None:
    if found.lastgroup == "foreign" or not closed:
        return _FOREIGN.get(found[0][0], (f"this {found[0]} is never closed",))
    if found.lastgroup == "windowed":
        return "the leak check does not read `window()`", "group by date_trunc() or time_bucket() instead"
    if found.lastgroup == "literal" and re.search(rf"{HIDDEN}macro_\d", found[0]):
        return "a macro stands inside quotes, where it is only text", "drop the quotes around << … >>"
    return None


def _comment_end(sql: str, position: int) -> int:
    """Spark's comments nest."""
    depth = 1
    for found in _COMMENT_ENDS.finditer(sql, position):
        if not (depth := depth + (1 if found[0] == "/*" else -1)):
            return found.end()
    return -1


def _syntax_error(error: SqlglotError, locate: Locate) -> DeidsqlError:
    details = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
    near = str(details.get("highlight") or "")
    where = f"near `{near}`" if near and not near.startswith(("'", "_deidsql_")) else "here"
    expecting = re.match(r"Expect(?:ing|ed) [^<']{1,40}", details.get("description") or "")
    hint = expecting[0].lower() if expecting else "look for a missing or extra comma, bracket or keyword"
    if near == ":":
        hint = "for a field of a VARIANT or JSON text, write variant_get() or get_json_object()"
    is_keyword = near.isalpha() and near.upper() in _KEYWORDS
    quoting = "a column that is named like a keyword goes in backticks" if is_keyword else ""
    return DeidsqlError(f"this is not valid Spark SQL {where}", hint, quoting, place=locate(details.get("line")))


@contextmanager
def deep_stack() -> Iterator[None]:
    """Room for the deepest SQL that `parse` lets through. Calls between Python functions use no C stack."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 10 * MAX_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
