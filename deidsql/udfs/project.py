"""Runs a project's own UDF from its source text, so that udfs/ need not be shipped to the executors."""

import hashlib
import sys
import traceback
from functools import cache
from types import ModuleType

import pandas as pd

from deidsql.errors import DeidsqlError, Place
from deidsql.project.records import ProjectUdf


def call_project_udf(udf: ProjectUdf, columns: tuple[pd.Series, ...]) -> pd.Series | pd.DataFrame:
    path = udf.place.path
    try:
        result = getattr(_load(path, udf.code), udf.name)(*columns)
    except (Exception, SystemExit) as error:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path]
        hint = "its message may hold a value, so it is not shown; try the function on invented values"
        if isinstance(error, ImportError):
            hint = "a file of udfs/ can import what is installed on the executors, but no other file of the project"
        place = Place(path, lines[-1] if lines else udf.place.line)
        raise DeidsqlError(f"the UDF `{udf.name}` raised {type(error).__name__}", hint, place=place) from None
    if not isinstance(result, pd.Series | pd.DataFrame) or (columns and len(result) != len(columns[0])):
        raise DeidsqlError(f"the UDF `{udf.name}` must return a pandas Series as long as its input", place=udf.place)
    return result


@cache
def _load(path: str, code: str) -> ModuleType:
    module = ModuleType(f"_deidsql_udf_{hashlib.sha256(f'{path}:{code}'.encode()).hexdigest()[:16]}")
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    exec(compile(code, path, "exec"), vars(module))
    return module
