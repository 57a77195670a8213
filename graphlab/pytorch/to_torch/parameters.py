"""The parameters and buffers of a program: which constants they hold, and their names."""

import math

import numpy as np
import openvino as ov
import torch
from torch import Tensor

from graphlab.errors import ExportError
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph
from graphlab.graph.scopes import scopes
from graphlab.opset.dtypes import type_name
from graphlab.pytorch.codegen.identifiers import explicit_name, identifier, verbatim
from graphlab.pytorch.codegen.ir import FLOAT, Code, Program, StoredTensor, TorchLayer, bare
from graphlab.pytorch.dtypes import DTYPES
from graphlab.pytorch.to_torch.parameter_views import View
from graphlab.pytorch.to_torch.symbolic_shapes import Value
from graphlab.pytorch.to_torch.trainable import learned, trainable

_MAX_LITERAL_SIZE = 16
_LARGEST_EPSILON = 2e-3
_LOWEST_HALF, _HUGE = -65504.0, 1e9


def finite(x: Tensor) -> Tensor:
    """In half precision a huge constant becomes infinite, and zero times that would be NaN."""
    return x.clamp(torch.finfo(x.dtype).min, torch.finfo(x.dtype).max)


class Storage:
    def __init__(self, graph: Graph, program: Program) -> None:
        self.graph, self.program = graph, program
        self.weights, self._training = learned(graph), trainable(graph)
        self._symbols: dict[str, Code] = {}
        self._layers: dict[str, Code] = {}

    def tensor(
        self,
        value: Value,
        output: ov.Output,
        role: str | None = None,
        device: str = f"{FLOAT}.device",
        default: str = "constant",
    ) -> Code:
        """The expression for a tensor. Small constants without a `role` are not in the state dict."""
        if value.code:
            return value.code
        text = self._stored(value, output, role, device, default)
        if not self.is_near_infinite(value):
            return text
        self.program.functions[finite.__name__] = finite
        return Code(f"{finite.__name__}({text})")

    def is_near_infinite(self, value: Value) -> bool:
        """Whether it is a constant with huge but finite floats, as in an attention mask."""
        array = value.known
        if array is None and value.view and value.view.constant not in self.weights:
            op = self.graph.records[value.view.constant].op
            array = read_value(op) if op.get_output_element_type(0).is_real() else None
        if array is None or array.dtype.kind != "f" or not array.size:
            return False
        low, high = float(array.min()), float(array.max())
        return math.isfinite(low) and math.isfinite(high) and (low < _LOWEST_HALF or high >= _HUGE)

    def _stored(self, value: Value, output: ov.Output, role: str | None, device: str, default: str) -> Code:
        dtype, known, view = DTYPES[type_name(output.get_element_type())], value.known, value.view
        small = known is not None and known.size <= (1 if dtype.is_floating_point else _MAX_LITERAL_SIZE)
        if known is not None and (view is None or (small and role is None)):
            tiny = dtype.is_floating_point and known.size == 1 and 0 < known.item() < _LARGEST_EPSILON
            name = (self._own_name(view.constant) if view else None) or ("eps" if tiny else default)
            symbol = self.program.new_symbol("c")
            self.program.stored[symbol] = StoredTensor(name, known.shape, dtype, lambda: known, None)
            return symbol
        if view is None:
            items = np.array(value.items, object).reshape(tuple(output.get_shape())).tolist()
            return Code(f"torch.tensor({bare(items)}, dtype={dtype}, device={device})")
        # The first use decides the stored layout. Later uses reshape or transpose it.
        if view.constant not in self._symbols:
            symbol = self._symbols[view.constant] = self.program.new_symbol("c")
            default = "weight" if view.constant in self.weights else default
            name, trains = self._own_name(view.constant) or role or default, view.constant in self._training
            stored = StoredTensor(name, view.shape, dtype, lambda: self._read(view), view, trains)
            self.program.stored[symbol] = stored
        symbol = self._symbols[view.constant]
        return Code(symbol + (self.program.stored[symbol].view or view).route(view))

    def _own_name(self, constant: str) -> str | None:
        owner, _, attribute = constant.rpartition(".")
        if owner and (constant.startswith("self.") or attribute in ("weight", "bias")):
            return verbatim(attribute) if self.layer_name(constant) is None else identifier(constant)
        name = None if scopes(self.graph)[constant] else explicit_name(constant)
        return name and identifier(name, "constant")

    def layer_name(self, constant: str) -> str | None:
        """The module path in a weight's name, or None if the weight's scope already gives it."""
        owner, _, attribute = constant.rpartition(".")
        if constant.startswith("self.") or attribute not in ("weight", "bias"):
            return None
        return None if scopes(self.graph)[constant].endswith(owner) else owner

    def _read(self, view: View) -> np.ndarray:
        array = read_value(self.graph.records[view.constant].op)
        if array is None:
            raise ExportError(
                f"Cannot convert to PyTorch: OpenVINO cannot decompress {view.constant!r}.",
                nodes=[view.constant],
            )
        return view.apply(array)

    def layer(self, layer: TorchLayer) -> Code:
        """A layer that the graph applies twice stays one layer."""
        key = repr((layer.kind, layer.arguments, layer.tensors))
        if key not in self._layers:
            self._layers[key] = self.program.new_symbol("l")
            self.program.layers[self._layers[key]] = layer
        return self._layers[key]
