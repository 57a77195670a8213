"""A graph as the source of one Python file. `to_torch` executes it, and `export` writes it."""

import dis
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from graphlab.graph.traversal import post_order
from graphlab.pytorch.codegen.emit_class import name_classes, stored_paths, write_class
from graphlab.pytorch.codegen.ir import Program, StoredTensor
from graphlab.pytorch.codegen.members import Instance, classify
from graphlab.pytorch.codegen.submodules import split_by_scope

_IMPORTED = ("math", "torch", "F", "nn", "Tensor", "Any", "Path", "load_model", "load", "frozen", "WEIGHTS")
_BUILT_IN = ("self", "abs", "bool", "enumerate", "float", "int", "len", "list", "range", "tuple", "_")


@dataclass
class Source:
    program: Program
    root: Instance
    definitions: str
    """The functions and classes, without imports."""

    def tensors(self) -> list[tuple[StoredTensor, list[str]]]:
        """Each parameter and buffer, with its dotted names."""
        paths = stored_paths(self.program, self.root).items()
        return [(self.program.stored[symbol], list(map(".".join, found))) for symbol, found in paths]


def write_source(program: Program) -> Source:
    split_by_scope(program)
    classes = classify(program)
    reserved = {*_IMPORTED, *_BUILT_IN, *_with_callees(list(program.functions.values()))}
    name_classes(classes, reserved)
    class_source = "\n\n".join(write_class(program, cls, reserved) for cls in classes)
    # Skip functions that only dead statements called.
    words = set(re.findall(r"(?<![\w.])\w+", class_source))
    used = _with_callees([function for name, function in program.functions.items() if name in words])
    definitions = "\n\n".join([*map(_source, used.values()), class_source])
    return Source(program, classes[-1].instances[0], definitions)


def imports(definitions: str, *, loading: bool = False) -> str:
    """The imports that these definitions need. `loading` adds those for reading weights from a file."""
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
    groups = ("".join(f"{line}\n" for line in group if group[line]) for group in (standard, others))
    return "\n".join(filter(None, groups))


def _with_callees(functions: list[Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    return {function.__name__: function for function in post_order(functions, _callees)}


def _callees(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    values = [function.__globals__.get(name) for name in _names(function.__code__)]
    return [f for f in values if isinstance(f, FunctionType) and f.__module__.startswith("graphlab.")]


@cache
def _names(code: CodeType) -> list[str]:
    """The global names that the code reads."""
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)]


@cache
def _source(function: Callable[..., Any]) -> str:
    return re.sub(r" *# type: ignore.*", "", inspect.getsource(function))
