"""Checks for the optional PyTorch dependency, which do not import it."""

import sys
from importlib.util import find_spec

from graphlab.errors import ExportError


def is_module(value: object) -> bool:
    # If torch was never imported, the value cannot be a module.
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def require_torch(what: str) -> None:
    if find_spec("torch") is None:
        raise ExportError(
            f'Cannot {what}: PyTorch is not installed. In graphlab\'s folder, run: pip install ".[torch]"'
        )
