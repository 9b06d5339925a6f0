"""The functions and recognizers of udfs/. They are read, not run, so that compiling needs none of their imports."""

import ast
import re
from collections.abc import Iterator

from deidsql.errors import Place, StartError
from deidsql.project.classes import CLASSES
from deidsql.project.nodes import Node, Readers
from deidsql.project.records import ProjectUdf, RecognizerClass
from deidsql.project.sources.data_types import read_data_type


def _parse(code: str, path: str) -> ast.Module:
    try:
        return ast.parse(code)
    except SyntaxError as error:
        raise StartError(f"not valid Python: {error.msg}", place=Place(path, error.lineno)) from None


def read_recognizers(code: str, path: str) -> Iterator[RecognizerClass]:
    """Each class that derives from one of Presidio's recognizers, but for private bases of others."""
    module = _parse(code, path)
    nodes = list(ast.walk(module))
    known = {node.asname for node in nodes if isinstance(node, ast.alias) and node.name.endswith("Recognizer")}
    found: dict[str, ast.ClassDef] = {}
    for node in module.body:
        if isinstance(node, ast.ClassDef):
            bases = [ast.unparse(base) for base in node.bases]
            if any(base.endswith("Recognizer") or base in known for base in bases):
                known.add(node.name)
                found = {name: other for name, other in found.items() if not (name in bases and name.startswith("_"))}
                found[node.name] = node
    strings = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    entities = tuple(sorted(string for string in strings if re.fullmatch(r"[A-Z][A-Z0-9_]+", string)))
    return (RecognizerClass(name, Place(path, node.lineno), code, entities) for name, node in found.items())


def read_udfs(code: str, path: str) -> Iterator[ProjectUdf]:
    for function in (node for node in _parse(code, path).body if isinstance(node, ast.FunctionDef)):
        for decorator in function.decorator_list:
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if ast.unparse(called) in ("udf", "deidsql.udf"):
                yield _declared(function.name, decorator, code, Place(path, decorator.lineno))


def _declared(name: str, decorator: ast.expr, code: str, place: Place) -> ProjectUdf:
    usage = "write: @udf(returns='string', protects=['email'], reason='...')"
    if not isinstance(decorator, ast.Call) or decorator.args:
        raise StartError("@udf takes named arguments", usage, place=place)
    try:
        values = {keyword.arg: ast.literal_eval(keyword.value) for keyword in decorator.keywords}
    except ValueError:
        raise StartError("the arguments of @udf must be literals", usage, place=place) from None
    readers: Readers = {
        "returns": read_data_type,
        "protects": lambda node: tuple(Node.of("class", word, place).choice(CLASSES) for word in node.texts()),
        "reason": lambda node: node.text().strip(),
    }
    udf = ProjectUdf(name, place, code, **Node.of("udf", values, place).fields(readers))
    if udf.protects and not udf.reason:
        raise StartError(f"`{name}` claims to protect, so it needs a reason", usage, place=place)
    return udf
