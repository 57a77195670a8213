"""Flattening a module's nested inputs and outputs into lists of named tensors."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import openvino as ov
import torch
from torch import Tensor, nn

from graphlab.pytorch.codegen.identifiers import unique, verbatim
from graphlab.pytorch.torch_internals import copy_members
from graphlab.text import join_names

_Argument = inspect.Parameter


class UntraceableError(Exception):
    """Why a module cannot be converted, as a clause that completes an error message."""


class ExampleCall:
    """A module with its example. Tensors, arrays and numbers are inputs, and the rest is passed unchanged."""

    def __init__(self, module: nn.Module, example: Any) -> None:
        self.module = module
        self.inputs: dict[str, Tensor] = {}
        self.left_out: list[str] = []
        """The results of the last run that are not tensors."""
        self._bound = _bind(module, example)
        for argument, value in self._bound.arguments.items():
            by_keyword = self._bound.signature.parameters[argument].kind is _Argument.VAR_KEYWORD
            for path, leaf in _leaves(value, () if by_keyword else (argument,)):
                if _is_input(leaf):
                    name = unique(verbatim("_".join(map(str, path))), self.inputs)
                    self.inputs[name] = leaf.detach() if isinstance(leaf, Tensor) else _tensor(leaf)

    def copies(self) -> list[Tensor]:
        """Copies of the inputs, for a module that may change them in place."""
        return [tensor.clone() for tensor in self.inputs.values()]

    def fits(self, model: ov.Model) -> bool:
        """Whether the model has exactly these inputs. A script module also keeps omitted arguments."""
        ranks = [port.get_partial_shape().rank for port in model.inputs]
        return ranks == [ov.Dimension(tensor.ndim) for tensor in self.inputs.values()]

    def run(self, tensors: Sequence[Tensor]) -> dict[str, Tensor] | tuple[Tensor, ...]:
        """The tensors that the module returns, by key if it returns a mapping."""
        supply = iter(tensors)
        arguments = _rebuilt(self._bound.arguments, lambda leaf: next(supply) if _is_input(leaf) else leaf)
        bound = inspect.BoundArguments(self._bound.signature, arguments)
        returned = self.module(*bound.args, **bound.kwargs)
        found: dict[str, Tensor] = {}
        self.left_out = []
        for path, leaf in _leaves(returned, () if isinstance(returned, Mapping) else ("output",)):
            name = "_".join(map(str, path))
            if isinstance(leaf, Tensor):
                found[unique(name, found) if name in found else name] = leaf
            elif leaf is not None:
                self.left_out.append(f"{name!r} (a {type(leaf).__name__})")
        return found if isinstance(returned, Mapping) else tuple(found.values())

    def outputs(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        returned = self.run([tensor.clone() for tensor in tensors])
        return list(returned.values() if isinstance(returned, dict) else returned)

    def flattened(self) -> nn.Module:
        """A module for the tracer. It shares the members, because a wrapper would prefix their names."""

        def forward(*tensors: Tensor) -> Any:
            returned = self.run(tensors)
            return returned[0] if isinstance(returned, tuple) and len(returned) == 1 else returned

        arguments = [_Argument(name, _Argument.POSITIONAL_OR_KEYWORD) for name in self.inputs]
        vars(forward)["__signature__"] = inspect.Signature(arguments)
        root, own = copy_members(self.module), vars(self.module)
        vars(root)["forward"] = forward
        if "config" in own:
            # The converter reads from it how a Hugging Face model is quantized.
            vars(root)["config"] = own["config"]
        return root


def _bind(module: nn.Module, example: Any) -> inspect.BoundArguments:
    signature = _signature(module)
    if example is None:
        return signature.bind_partial()
    try:
        if not isinstance(example, Mapping):
            return signature.bind(*(example if isinstance(example, tuple | list) else [example]))
        unknown = [key for key in example if key not in signature.parameters]
        if unknown and all(each.kind is not each.VAR_KEYWORD for each in signature.parameters.values()):
            raise TypeError(f"there is no argument {join_names(unknown)}")
        return signature.bind(**example)
    except TypeError as error:
        takes = ", ".join(signature.parameters)
        raise UntraceableError(f"the input does not fit its forward({takes}): {error}") from error


def _signature(module: nn.Module) -> inspect.Signature:
    schema = getattr(module.forward, "schema", None)
    if schema is None:
        return inspect.signature(module.forward)
    arguments = []
    for each in schema.arguments[1:]:
        default = each.default_value if each.has_default_value() else _Argument.empty
        arguments.append(_Argument(each.name, _Argument.POSITIONAL_OR_KEYWORD, default=default))
    return inspect.Signature(arguments)


def _is_input(leaf: Any) -> bool:
    return isinstance(leaf, Tensor | np.ndarray | np.number) or type(leaf) in (int, float)


def _tensor(leaf: Any) -> Tensor:
    return torch.tensor(leaf) if type(leaf) in (int, float) else torch.from_numpy(np.array(leaf, order="C"))


def _leaves(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(value, Mapping | tuple | list):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(part, (*path, key))
    else:
        yield path, value


def _rebuilt(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _rebuilt(part, change) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))([_rebuilt(part, change) for part in value])
    return change(value)
