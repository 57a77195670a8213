"""A graph as the text of one Python file, which both `to_torch` and the export of source use."""

import dis
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from graphlab.pytorch.codegen.emit_class import name_classes, stored_paths, write_class
from graphlab.pytorch.codegen.ir import Program, Stored
from graphlab.pytorch.codegen.members import Instance, classify
from graphlab.pytorch.codegen.submodules import nest

_IMPORTED = ("math", "torch", "F", "nn", "Tensor", "Any", "Path", "load_model", "load", "frozen", "WEIGHTS")
_BUILT_IN = ("self", "abs", "bool", "enumerate", "float", "int", "len", "list", "range", "tuple", "_")


@dataclass
class Text:
    program: Program
    root: Instance
    definitions: str
    """The functions and classes, without imports."""

    def tensors(self) -> list[tuple[Stored, list[str]]]:
        """Each parameter and buffer, with its dotted names."""
        paths = stored_paths(self.program, self.root)
        return [
            (self.program.stored[mark], [".".join(path) for path in found]) for mark, found in paths.items()
        ]


def write_text(program: Program) -> Text:
    nest(program)
    kinds = classify(program)
    reserved = {*_IMPORTED, *_BUILT_IN, *_with_callees(list(program.functions.values()))}
    name_classes(kinds, reserved)
    classes = "\n\n".join(write_class(program, kind, reserved) for kind in kinds)
    # A function may have been asked for by a statement that turned out not to be needed.
    words = set(re.findall(r"(?<![\w.])\w+", classes))
    used = _with_callees([function for name, function in program.functions.items() if name in words])
    return Text(program, kinds[-1].instances[0], "\n\n".join([*map(_source, used.values()), classes]))


def imports(definitions: str, *, loading: bool = False) -> str:
    """The imports that this text needs. `loading` adds those for reading weights from a file."""
    words = set(re.findall(r"\w+", definitions))
    standard = {
        "import math": "math" in words,
        "from pathlib import Path": loading,
        "from typing import Any": "Any" in words,
    }
    others = {
        "import torch": "torch" in words,
        "import torch.nn.functional as F": "F" in words,
        "from safetensors.torch import load_model": loading,
        "from torch import Tensor, nn": True,
    }
    groups = (
        "".join(f"{line}\n" for line, needed in group.items() if needed) for group in (standard, others)
    )
    return "\n".join(filter(None, groups))


def _with_callees(functions: list[Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    found: dict[str, Callable[..., Any]] = {}
    for function in functions:
        callees = [function.__globals__.get(name) for name in _names(function.__code__)]
        own = [f for f in callees if isinstance(f, FunctionType) and f.__module__.startswith("graphlab.")]
        found.update(_with_callees([callee for callee in own if callee is not function]))
        found[function.__name__] = function
    return found


@cache
def _names(code: CodeType) -> list[str]:
    """The global names that the code reads."""
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)]


@cache
def _source(function: Callable[..., Any]) -> str:
    return re.sub(r" *# type: ignore.*", "", inspect.getsource(function))
