"""Whether a metric function is pure, so that it gives the same results if batches are read in advance."""

import dis
import re
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

_LIBRARIES = re.compile(r"(math|numpy|sklearn\.metrics)($|\.)")
"""PyTorch is left out, since no name tells which of its functions draw random numbers."""

_BUILTINS = frozenset(
    """abs all any bool dict enumerate filter float int isinstance iter len list map max min next pow range
    reversed round set sorted str sum tuple zip""".split()  # noqa: SIM905
)

_IMPURE = re.compile("^_|rand|load|save|file|txt|regex|memmap")
"""The libraries' names for private values, random numbers and files."""


def is_pure(function: Any) -> bool:
    """True only if it names nothing but its arguments, some built-in functions and the numeric libraries.

    Any other name gives False, even that of a number, since a generator may assign it for each batch.
    """
    if type(function) is not FunctionType:
        return False
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    if not all(type(each) in (bool, int, float, str, type(None)) for each in defaults):
        return False
    try:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        return False
    return all(map(_from_library, function.__code__.co_freevars, cells)) and all(
        _allowed(each, function.__globals__) for each in _instructions(function.__code__)
    )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """With those of its comprehensions and inner functions."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _allowed(instruction: dis.Instruction, variables: dict[str, Any]) -> bool:
    name = instruction.argval
    if instruction.opcode not in dis.hasname:
        return True
    if instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
        return not _IMPURE.search(name)
    if instruction.opname != "LOAD_GLOBAL":
        return False
    return _from_library(name, variables[name]) if name in variables else name in _BUILTINS


def _from_library(name: str, value: Any) -> bool:
    """Whether this is a module of the libraries, or something that was imported from one by this name."""
    if isinstance(value, ModuleType):
        module = value.__name__
    else:
        module = str(getattr(value, "__module__", None))
        if value is not getattr(sys.modules.get(module), name, None):
            return False
    return bool(_LIBRARIES.match(module)) and not _IMPURE.search(f"{module}.{name}")
