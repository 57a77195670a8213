"""The `Session` methods that are edits. Only these are replayed, so a stored file can call nothing else."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

_Method = TypeVar("_Method", bound=Callable[..., Any])

EDIT_OPS: dict[str, list[str]] = {}
"""The name of each edit method, with the names of its parameters after `self`."""


def edit_op(method: _Method) -> _Method:
    """Declare a `Session` method as an edit that scripts and stored files may call.

    The edit must call `Transaction.record_call` with the method's name. A parameter named `op` holds an
    operator, which scripts write without its opset if it is the newest version.
    """
    EDIT_OPS[method.__name__] = list(inspect.signature(method).parameters)[1:]
    return method
