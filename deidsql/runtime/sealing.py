"""Encrypt the raw values that are kept under `private`."""

from functools import partial

from deidsql.runtime.fields import pandas_function
from deidsql.runtime.functions import ColumnFunction
from deidsql.runtime.workspace import Workspace
from deidsql.udfs.batches import guarded, over_distinct, over_rows


def seal(workspace: Workspace, purpose: str, deterministic: bool = False) -> ColumnFunction:
    encrypt = partial(workspace.cipher(purpose).encrypt_all, deterministic=deterministic)
    function: ColumnFunction = pandas_function(guarded(over_rows(encrypt), purpose))
    return function


def unseal(workspace: Workspace, purpose: str) -> ColumnFunction:
    function: ColumnFunction = pandas_function(guarded(over_distinct(workspace.cipher(purpose).decrypt_all), purpose))
    return function
