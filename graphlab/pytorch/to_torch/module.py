"""`to_torch`: the generated source, executed and filled with the graph's weights."""

import hashlib
import linecache
import sys
from types import ModuleType
from typing import Any

import torch
from torch import nn

from graphlab.graph.graph import Graph
from graphlab.pytorch.codegen.emit_file import Text, imports, write_text
from graphlab.pytorch.codegen.ir import DOUBLE
from graphlab.pytorch.to_torch.fallback import leave_to_openvino
from graphlab.pytorch.to_torch.lowering import Lowering


def to_torch(graph: Graph, *, fallback: bool = False) -> nn.Module:
    text = write_text(Lowering(graph, fallback=fallback).run())
    module = build(text)
    found = [
        (".".join(path), text.program.fallbacks[m.mark]) for path, m in text.root.walk() if m.mark[1] == "o"
    ]
    for (name, _), operator in zip(found, leave_to_openvino(graph, [node for _, node in found]), strict=True):
        module.set_submodule(name, operator)
    return module


def build(text: Text, overrides: dict[str, Any] | None = None) -> nn.Module:
    """`overrides` take the place of the source's functions of the same names."""
    source = f"{imports(text.definitions)}\n\n{text.definitions}"
    # The comment gives this text a namespace of its own.
    namespace = _execute(f"{source}# Overridden: {', '.join(overrides)}\n" if overrides else source)
    vars(namespace).update(overrides or {})
    # Without memory, so that initial values take no time, and none of the user's random numbers.
    with torch.device("meta"):
        module: nn.Module = namespace.Model()
    tensors = [
        (nn.Parameter(stored.tensor()) if stored.trains else stored.tensor(), names)
        for stored, names in text.tensors()
    ]
    tensors += [
        (
            torch.empty(0, dtype=torch.float64 if member.mark == DOUBLE else torch.float32, device="cpu"),
            [".".join(path)],
        )
        for path, member in text.root.walk()
        if member.mark[1] == "a"
    ]
    for tensor, names in tensors:
        for name in names:
            owner, _, attribute = name.rpartition(".")
            setattr(module.get_submodule(owner), attribute, tensor)
    return module


def _execute(source: str) -> Any:
    """The source as a Python module, whose lines show in tracebacks, debuggers and `inspect`."""
    name = f"graphlab_model_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    if name not in sys.modules:
        namespace = ModuleType(name)
        namespace.__file__ = file = f"{name}.py"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        exec(compile(source, file, "exec"), vars(namespace))

        def reduce(self: nn.Module, protocol: int) -> tuple[Any, ...]:
            # Another process cannot import these classes, so a pickle carries their source.
            return blank, (source, type(self).__name__), self.__getstate__()

        for value in vars(namespace).values():
            if isinstance(value, type) and value.__module__ == name:
                value.__reduce_ex__ = reduce  # type: ignore[assignment, method-assign]
        sys.modules[name] = namespace
    return sys.modules[name]


def blank(source: str, name: str) -> nn.Module:
    """An instance of a generated class, for `pickle` to fill. Stored pickles name this function."""
    return object.__new__(getattr(_execute(source), name))
