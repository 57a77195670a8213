"""`to_torch`: the generated source, executed and filled with the graph's weights."""

import hashlib
import linecache
import sys
from types import ModuleType
from typing import Any

import torch
from torch import nn

from graphlab.errors import warn
from graphlab.graph.graph import Graph
from graphlab.pytorch.codegen.emit_file import Source, imports, write_source
from graphlab.pytorch.codegen.ir import DOUBLE, Program
from graphlab.pytorch.to_torch.fallback import fallback_modules
from graphlab.pytorch.to_torch.lowering import Lowering
from graphlab.text import join_names

BATCH_COUNTER = "num_batches_tracked"
"""A buffer of `nn.BatchNorm` that has no constant in the graph."""


def to_torch(graph: Graph, *, fallback: bool = False, batch_norm: bool = False) -> nn.Module:
    program = Lowering(graph, fallback=fallback, batch_norm=batch_norm).run()
    if batch_norm:
        _warn_of_fixed_statistics(graph, program)
    generated = write_source(program)
    module = build(generated)
    nodes, members = generated.program.fallbacks, generated.root.walk()
    found = {".".join(path): nodes[member.symbol] for path, member in members if member.symbol in nodes}
    for name, operator in zip(found, fallback_modules(graph, list(found.values())), strict=True):
        module.set_submodule(name, operator)
    return module


def _warn_of_fixed_statistics(graph: Graph, program: Program) -> None:
    types = {name: record.type for name, record in graph.records.items()}
    statements = [s for routine in (program.main, *program.routines.values()) for s in routine.statements]
    norms = [s for s in statements if types.get(s.node) == "BatchNormInference"]
    fixed = [s.node for s in norms if not s.symbols("l") and not graph.frozen_by(s.node)]
    if not norms:
        warn("The model has no batch norm with running statistics. Add some with add_batch_norm.")
    elif fixed:
        warn(
            f"The statistics of {join_names(fixed)} stay fixed in train(). nn.BatchNorm needs float32 "
            "constants that no other node uses, an epsilon above 0, and an input of rank 2 to 5."
        )


def build(generated: Source, overrides: dict[str, Any] | None = None) -> nn.Module:
    """`overrides` replace the functions of the same names in the source."""
    source = f"{imports(generated.definitions)}\n\n{generated.definitions}"
    # The comment changes the hash, so that the overrides get their own namespace.
    namespace = _execute(f"{source}# Overridden: {', '.join(overrides)}\n" if overrides else source)
    vars(namespace).update(overrides or {})
    # On the meta device, initialization takes no time and does not advance the user's random generator.
    with torch.device("meta"):
        module: nn.Module = namespace.Model()
    tensors = [
        (nn.Parameter(stored.tensor()) if stored.trains else stored.tensor(), names)
        for stored, names in generated.tensors()
    ]
    for path, member in generated.root.walk():
        if member.symbol[1] == "a":
            dtype = torch.float64 if member.symbol == DOUBLE else torch.float32
            tensors.append((torch.empty(0, dtype=dtype, device="cpu"), [".".join(path)]))
        elif member.symbol[1] == "l" and "running_mean" in generated.program.layers[member.symbol].tensors:
            tensors.append((torch.tensor(0, device="cpu"), [".".join((*path, BATCH_COUNTER))]))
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
            # Another process cannot import these classes, so a pickle contains their source.
            return blank, (source, type(self).__name__), self.__getstate__()

        for value in vars(namespace).values():
            if isinstance(value, type) and value.__module__ == name:
                value.__reduce_ex__ = reduce  # type: ignore[assignment, method-assign]
        sys.modules[name] = namespace
    return sys.modules[name]


def blank(source: str, name: str) -> nn.Module:
    """An instance of a generated class, for `pickle` to fill. Stored pickles name this function."""
    return object.__new__(getattr(_execute(source), name))
