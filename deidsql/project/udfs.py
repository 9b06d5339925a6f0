"""The functions of udfs/. They are read, not run, so that compiling needs none of their imports."""

import ast
from collections.abc import Iterator

from deidsql.errors import Place, StartError
from deidsql.project.classes import CLASSES
from deidsql.project.data_types import spark_type
from deidsql.project.nodes import Node
from deidsql.project.records import ProjectUdf


def read_udfs(code: str, path: str) -> Iterator[ProjectUdf]:
    try:
        module = ast.parse(code)
    except SyntaxError as error:
        raise StartError(f"not valid Python: {error.msg}", place=Place(path, error.lineno)) from None
    for function in module.body:
        if isinstance(function, ast.FunctionDef):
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
    entries = Node.of("udf", values, place).mapping(["returns", "protects", "reason"])
    try:
        returns = spark_type(entries["returns"].text()) if "returns" in entries else "string"
    except ValueError as error:
        raise StartError("`returns` is not a Spark type", str(error), place=place) from None
    listed = entries["protects"].texts() if "protects" in entries else ()
    protects = tuple(Node.of("class", word, place).choice(CLASSES) for word in listed)
    reason = entries["reason"].text().strip() if "reason" in entries else None
    if protects and not reason:
        raise StartError(f"`{name}` claims to protect, so it needs a reason", usage, place=place)
    return ProjectUdf(name, place, code, returns, protects, reason)
