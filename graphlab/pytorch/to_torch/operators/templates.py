"""The three ways to translate an operator to PyTorch.

- A template, `"F.relu({0})"`, in which `{0}` is the first input and `{alpha}` an attribute.
- `calls(function)`, for an ordinary PyTorch function that is copied into the generated source.
- A writer: a function from an `Op` to the text of an expression. It runs once, when the module is built,
  so it can choose the fastest expression for the known shapes and values.
"""

import inspect
from collections.abc import Callable
from typing import Any

from graphlab.pytorch.codegen.ir import literal
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.symbolic_shapes import Value

Writer = Callable[[Op], str | list[str] | Value]
Translation = str | Writer


def fill(template: str, op: Op) -> str:
    return template.format(*op.tensors(), **{name: literal(value) for name, value in op.attrs.items()})


def calls(function: Callable[..., Any]) -> Callable[[Op], str]:
    """A writer that calls `function`, with arguments chosen by its signature.

    Positional parameters take the inputs: as Python values if annotated `int`, `float`, `list[int]` or
    `list[float]`, and otherwise as tensors. Keyword-only parameters take the attributes of the same name,
    or the output's `dtype`, the module's `device` and the operator's `version`.
    """
    parameters = inspect.signature(function).parameters.values()
    positional = [p for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    named = [p for p in parameters if p.kind is p.KEYWORD_ONLY]

    def argument(op: Op, port: int) -> str:
        annotation = positional[port].annotation
        if annotation in (int, float, int | None, float | None):
            return op.number(port)
        if annotation in (list[int], list[float], list[int] | None):
            return op.numbers(port)
        name = positional[port].name
        role = name if op.is_weight(port) else None
        return op[port] if name == "x" else op.tensor(port, role, default=name)

    def write(op: Op) -> str:
        offered = {**op.attrs, "device": op.device, "version": op.version}
        if any(p.name == "dtype" for p in named):
            offered["dtype"] = op.dtype()
        keywords = {p.name: offered[p.name] for p in named if p.name in offered}
        return op.call(function, *(argument(op, port) for port in range(op.count)), **keywords)

    return write
