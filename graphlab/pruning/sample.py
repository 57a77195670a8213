"""The static shape of every tensor for one size of the inputs, and the values that follow from shapes.

A Reshape from `[?, ?, 64]` to `[?, ?, ?, 16]` does not say where the channels go. With numbers it does.
No data is run.
"""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np
import openvino as ov

from graphlab.edits.validate.input_checks import FAILURES
from graphlab.graph.constants import evaluate_node, read_value
from graphlab.graph.consumers import move_consumers
from graphlab.graph.graph import Graph, TensorRef
from graphlab.opset.dtypes import min_shape, shape_of
from graphlab.opset.traits import CONTROL_FLOW, RANDOM, STATE

Sizes = tuple[int, int, int, int]
"""What dynamic dimensions become: the batch, an image's channels, its height and width, and a length."""

UNKNOWN = 1009
"""Stands for a dimension that stays dynamic, such as the number of detections. It is a prime."""

_CANDIDATES: list[Sizes] = [
    (batch, channels, side, length)
    for (side, length), channels, batch in product(((224, 7), (256, 1), (384, 16000)), (3, 1), (2, 1))
]
_WITH_EMPTY_CACHE: list[Sizes] = [(2, 1, 0, 7), (1, 1, 0, 1)]
"""For a model that takes past keys and values as inputs. Without any, its mask is as long as its tokens."""
_MAX_SHAPE_LENGTH = 16
_NEVER_ON_SHAPES = CONTROL_FLOW | RANDOM | STATE | {"Parameter", "Result"}

Shapes = dict[TensorRef, tuple[int, ...] | None]


def sample_shapes(graph: Graph) -> tuple[Sizes | None, Shapes]:
    """The first sizes that the model accepts, and the shapes for them. None keeps the inputs dynamic."""
    tried = set()
    takes_tokens = any(port.get_element_type() in (ov.Type.i32, ov.Type.i64) for port in graph.model.inputs)
    for sizes in _CANDIDATES + (_WITH_EMPTY_CACHE if takes_tokens else []):
        inputs = tuple(tuple(_static(port.get_partial_shape(), sizes) or ()) for port in graph.model.inputs)
        if inputs not in tried:
            tried.add(inputs)
            if (shapes := shapes_for(graph, sizes)) is not None:
                return sizes, shapes
    return None, shapes_for(graph, None) or {}


def shapes_for(graph: Graph, sizes: Sizes | None) -> Shapes | None:
    """The shapes of the top level's tensors, or None if the model rejects these sizes."""
    model, ops = graph.model, {}
    if sizes and (model.is_dynamic() or model.get_variables()):
        try:
            ops = _with_static_inputs(model.clone(), sizes)
        except FAILURES:
            return None
    shapes: Shapes = {}
    for name in graph.order():
        record = graph.records[name]
        op = record.op if record.constant else ops.get(name, record.op)
        for index in range(op.get_output_size()):
            shape = shape_of(op.get_output_partial_shape(index))
            shapes[name, index] = shape and tuple(UNKNOWN if size is None else size for size in shape)  # type: ignore[assignment]
    return shapes


def _static(shape: ov.PartialShape, sizes: Sizes) -> list[int] | None:
    if shape.rank.is_dynamic:
        return None
    batch, channels, side, length = sizes
    rank, static = len(shape), []
    for axis in range(rank):
        size = batch if axis == 0 else length if rank < 4 else channels if axis == 1 else side
        low, high = shape[axis].get_min_length(), shape[axis].get_max_length()
        static.append(max(low, size if high < 0 else min(size, high)))
    return static


def _with_static_inputs(model: ov.Model, sizes: Sizes) -> dict[str, ov.Node]:
    """The operators by name, as they are in the first inference, when each state has its initial value."""
    parameters = model.get_parameters()
    for parameter in parameters:
        if (shape := _static(parameter.get_partial_shape(), sizes)) is not None:
            parameter.set_partial_shape(ov.PartialShape(shape))
    batch = next((dims[0] for each in parameters if (dims := min_shape(each.get_partial_shape()))), 1)
    ops = {op.get_friendly_name(): op for op in model.get_ordered_ops()}
    ends = [ov.op.Result(sink.input_value(0)) for sink in model.get_sinks()]
    for name, op in ops.items() if model.get_variables() else ():
        if op.get_type_name() == "ReadValue":
            if op.get_input_size():
                initial = ov.opset13.convert(op.input_value(0), op.get_output_element_type(0))
            else:
                empty = _static(op.get_output_partial_shape(0), (batch, 0, 0, 0))
                declared = op.get_output_partial_shape(0) if empty is None else ov.PartialShape(empty)
                parameters.append(initial := ov.op.Parameter(op.get_output_element_type(0), declared))
            move_consumers(op.output(0), initial.output(0))
            ops[name] = initial
    ov.Model([*model.get_results(), *ends], parameters).validate_nodes_and_infer_types()
    return ops


def shape_arithmetic(graph: Graph, shapes: Shapes) -> set[str]:
    """The nodes that compute a few numbers from shapes and constants alone."""
    found: set[str] = set()
    records = graph.records
    for name in graph.order():
        record = records[name]
        if record.constant or record.type in _NEVER_ON_SHAPES:
            continue
        if record.type == "ShapeOf":
            found.add(name)
        elif all(source in found or records[source].constant for source, _ in record.sources):
            # PyTorch's lists of pads pass through rank 2.
            shape, rank = shapes[name, 0], 1 if record.op.get_output_element_type(0).is_real() else 2
            if shape is not None and len(shape) <= rank and math.prod(shape) <= _MAX_SHAPE_LENGTH:
                found.add(name)
    return found


class ShapeValues:
    """The values of constants and of shape arithmetic, if the tensors have the given shapes."""

    def __init__(
        self, graph: Graph, arithmetic: set[str], shapes: Mapping[TensorRef, tuple[int, ...] | None]
    ):
        self._graph, self._arithmetic, self._shapes = graph, arithmetic, shapes
        self._known: dict[TensorRef, np.ndarray | None] = {}

    def __call__(self, ref: TensorRef) -> np.ndarray | None:
        if ref not in self._known:
            self._known[ref] = self._evaluate(ref)
        return self._known[ref]

    def _evaluate(self, ref: TensorRef) -> np.ndarray | None:
        record = self._graph.records[ref[0]]
        if record.constant:
            return read_value(record.op, ref[1])
        if record.name not in self._arithmetic:
            return None
        if record.type == "ShapeOf":
            shape = self._shapes[record.sources[0]]
            wide = record.op.get_output_element_type(0) == ov.Type.i64
            return None if shape is None else np.array(shape, np.int64 if wide else np.int32)
        inputs = [value for source in record.sources if (value := self(source)) is not None]
        outputs = evaluate_node(record.op, inputs) if len(inputs) == len(record.sources) else None
        return None if outputs is None else outputs[ref[1]]
