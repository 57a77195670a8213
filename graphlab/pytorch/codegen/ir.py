"""A graph as Python statements, before anything has a name.

The text of a statement refers to variables, stored tensors and submodules by *marks*. A mark is fenced by
NUL characters, which `repr` escapes, so no text that came from a model can pass for one.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from graphlab.pytorch.to_torch.parameter_views import View

MARK = re.compile("\0[a-z]\\d+\0")
# Empty buffers that follow `Module.to`, and so tell the type and device of tensors that `forward` makes.
FLOAT, DOUBLE = "\0a32\0", "\0a64\0"


class Code(str):
    """Python text that can stand as an operand without brackets."""


class Size(Code):
    """A Python integer or truth value that is known only when the module runs."""

    natural = False
    """Whether it is certain not to be negative."""


class NoFormError(Exception):
    """This use of an operator has no PyTorch form. The message says which aspect of it."""


def literal(value: Any) -> Code:
    """Python text for plain data, in which `Code` stands for itself."""
    if isinstance(value, Code):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return literal(value.tolist())
    if isinstance(value, list | tuple):
        return Code(f"[{', '.join(map(bare, value))}]")
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return Code(f'"{ascii(value)[1:-1]}"')
    if isinstance(value, float):
        if not math.isfinite(value):
            return Code(f'float("{value}")')
        if abs(value) < 1e38 and float(np.float32(value)) == value:
            return Code(repr(float(str(np.float32(value)))))
    return Code(ascii(value))


def bare(value: Any) -> str:
    """`literal`, for a place where a formula needs no brackets."""
    return value[1:-1] if isinstance(value, Size) and value.startswith("(") else literal(value)


@dataclass
class Stored:
    """A parameter or buffer."""

    name: str
    shape: tuple[int, ...]
    dtype: torch.dtype
    read: Callable[[], np.ndarray]
    view: View | None
    """The graph's constant that it holds. Without one, its few values are spelt out in the source."""
    trains: bool = False

    def tensor(self) -> torch.Tensor:
        """A fresh copy of the values."""
        held = torch.empty(0, dtype=self.dtype, device="cpu").numpy().dtype
        return torch.from_numpy(np.array(self.read(), dtype=held, order="C"))


@dataclass
class Layer:
    """A layer of `torch.nn`."""

    name: str
    kind: str
    arguments: dict[str, tuple[Any, Any]]
    """Each argument's value and default. Those whose default is None are passed by position."""
    tensors: dict[str, str]
    """The mark of the stored tensor behind each of its attributes."""
    named_by_scope: bool = False


@dataclass
class Statement:
    targets: list[str]
    text: str
    node: str = ""
    scope: tuple[str, ...] = ()
    movable: bool = False
    """Whether the scope is a guess, which may give way to keep another scope in one piece."""
    rearranges: bool = False
    """Whether it only gives a tensor another shape."""
    problem: str | None = None
    """Why the node has no PyTorch form. It counts only if the statement turns out to be needed."""

    def marks(self, kinds: str) -> list[str]:
        return list(dict.fromkeys(mark for mark in MARK.findall(self.text) if mark[1] in kinds))

    @property
    def reads(self) -> list[str]:
        return self.marks("vn")


@dataclass(eq=False)
class Routine:
    """What one `forward` computes: that of the model, of a scope, or of the body of an If or a loop."""

    name: str
    inputs: list[str] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    tupled: bool = False
    """Whether even a single output is returned in a tuple."""


@dataclass
class Program:
    """The model's routine, and all that its marks stand for.

    The kinds of mark are `v` (a tensor), `n` (a size), `c` (a stored tensor), `l` (a layer), `b` (a routine),
    `o` (an operator left to OpenVINO), `s` (a state) and `a` (`FLOAT` and `DOUBLE`).
    """

    main: Routine = field(default_factory=lambda: Routine("Model"))
    input_names: list[str] = field(default_factory=list)
    output_names: list[str] = field(default_factory=list)
    hints: dict[str, str] = field(default_factory=dict)
    """What a variable or a state might be called."""
    stored: dict[str, Stored] = field(default_factory=dict)
    layers: dict[str, Layer] = field(default_factory=dict)
    routines: dict[str, Routine] = field(default_factory=dict)
    fallbacks: dict[str, tuple[str, list[int]]] = field(default_factory=dict)
    """The node's name, and the ports whose tensors it is handed."""
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    _count: int = 0

    def mark(self, kind: str, hint: str | None = None) -> Code:
        self._count += 1
        mark = Code(f"\0{kind}{self._count}\0")
        if hint:
            self.hints[mark] = hint
        return mark
