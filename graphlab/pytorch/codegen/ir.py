"""The intermediate representation: a graph as Python statements, before identifiers are assigned.

The text of a statement refers to variables, stored tensors and submodules by *symbols*. A symbol is enclosed
in NUL characters, which `repr` escapes, so text from a model can never be mistaken for one.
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

SYMBOL = re.compile("\0[a-z]\\d+\0")
# Empty buffers that follow `Module.to`, and so give the dtype and device of tensors that `forward` creates.
FLOAT, DOUBLE = "\0a32\0", "\0a64\0"


class Code(str):
    """A Python expression that needs no parentheses as an operand."""


class Size(Code):
    """A Python integer or boolean that is known only when the module runs."""

    nonnegative = False
    """Whether it is guaranteed to be 0 or more."""


class UnsupportedError(Exception):
    """The operator has no PyTorch translation. The message names the unsupported option, if there is one."""


def literal(value: Any) -> Code:
    """Python source for plain data. `Code` is left as it is."""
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
    """`literal` without outer parentheses, for use as an argument or a list element."""
    return value[1:-1] if isinstance(value, Size) and value.startswith("(") else literal(value)


@dataclass
class StoredTensor:
    """A parameter or buffer."""

    name: str
    shape: tuple[int, ...]
    dtype: torch.dtype
    read: Callable[[], np.ndarray]
    view: View | None
    """The graph's constant that it holds. If None, the values are a literal in the source."""
    trains: bool = False

    def tensor(self) -> torch.Tensor:
        """A new copy of the values."""
        held = torch.empty(0, dtype=self.dtype, device="cpu").numpy().dtype
        return torch.from_numpy(np.array(self.read(), dtype=held, order="C"))


@dataclass
class TorchLayer:
    """A layer of `torch.nn`."""

    name: str
    kind: str
    arguments: dict[str, tuple[Any, Any]]
    """Each argument's value and default. Those whose default is None are passed by position."""
    tensors: dict[str, str]
    """The symbol of the stored tensor behind each of its attributes."""
    named_by_scope: bool = False


@dataclass
class Statement:
    targets: list[str]
    text: str
    node: str = ""
    scope: tuple[str, ...] = ()
    movable: bool = False
    """Whether the scope is a guess, which may be changed to keep another scope contiguous."""
    rearranges: bool = False
    """Whether it only reshapes or transposes a tensor."""
    problem: str | None = None
    """Why the node has no translation. It is reported only if the statement is not dead code."""

    def symbols(self, kinds: str) -> list[str]:
        return list(dict.fromkeys(symbol for symbol in SYMBOL.findall(self.text) if symbol[1] in kinds))

    @property
    def reads(self) -> list[str]:
        return self.symbols("vn")


@dataclass(eq=False)
class Routine:
    """One `forward` method: of the model, of a scope, or of the body of an If or a loop."""

    name: str
    inputs: list[str] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    tupled: bool = False
    """Whether even a single output is returned in a tuple."""


@dataclass
class Program:
    """The model's routine, and the symbol tables.

    A symbol's kind is its letter, `symbol[1]`: `v` (a tensor), `n` (a size), `c` (a stored tensor), `l` (a
    layer), `b` (a routine), `o` (a fallback to OpenVINO), `s` (a state) or `a` (`FLOAT` and `DOUBLE`).
    """

    main: Routine = field(default_factory=lambda: Routine("Model"))
    input_names: list[str] = field(default_factory=list)
    output_names: list[str] = field(default_factory=list)
    hints: dict[str, str] = field(default_factory=dict)
    """Suggested names for variables and states."""
    stored: dict[str, StoredTensor] = field(default_factory=dict)
    layers: dict[str, TorchLayer] = field(default_factory=dict)
    routines: dict[str, Routine] = field(default_factory=dict)
    fallbacks: dict[str, tuple[str, list[int]]] = field(default_factory=dict)
    """The node's name, and the input ports that are passed to it."""
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    _count: int = 0

    def new_symbol(self, kind: str, hint: str | None = None) -> Code:
        self._count += 1
        symbol = Code(f"\0{kind}{self._count}\0")
        if hint:
            self.hints[symbol] = hint
        return symbol
