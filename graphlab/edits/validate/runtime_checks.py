"""Nodes that OpenVINO finds valid, and that then crash a run or read memory that is not theirs."""

import math
from collections.abc import Callable, Iterable, Iterator, Set
from functools import lru_cache

import numpy as np
import openvino as ov

from graphlab.edits.validate.control_flow_checks import body_hazard
from graphlab.edits.validate.input_checks import constant_values, is_empty, overrun_axis
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.dtypes import Shape, format_output, min_shape, shape_of

MAX_TENSOR_BYTES = 1 << 40
MAX_GROWN_CONSTANT = 1 << 30
"""The kernel itself computes constants, so one that a few numbers blow up has a lower limit."""

_READ_EMPTY = frozenset(
    {"Concat", "ShapeOf", "Reshape", "Squeeze", "Unsqueeze", "Result", "Assign", "ReadValue"}
    | {"If", "Loop", "TensorIterator"}
)
_MAKE_EMPTY = _READ_EMPTY | {"Parameter", "Slice", "StridedSlice", "VariadicSplit", "Broadcast", "Range"}
_EMPTY_MEANS_NO_AXES = ("Reduce", "Transpose")

Rule = Callable[[NodeRecord], str | None]


def _shape(node: NodeRecord, port: int) -> Shape:
    """Empty if the number of axes is unknown."""
    return shape_of(node.op.get_input_partial_shape(port)) or ()


def _values(node: NodeRecord, port: int) -> np.ndarray:
    return constant_values(node.op.input_value(port)) if port < len(node.sources) else np.zeros(0)


def _size(node: NodeRecord, axis: int) -> int | None:
    """The size of an axis of the first input, if it is known."""
    shape = _shape(node, 0)
    return shape[axis] if -len(shape) <= axis < len(shape) else None


def _within(node: NodeRecord, port: int, what: str, low: float, high: float | None = None) -> str | None:
    values = _values(node, port)
    if (values >= low).all() and (high is None or (values <= high).all()):
        return None
    return f"needs {what} " + (f"of {low} or more" if high is None else f"from {low} to {high}")


def _indices(node: NodeRecord, port: int, size: int | None, *, from_the_end: bool = False) -> str | None:
    return None if size is None else _within(node, port, "indices", -size * from_the_end, size - 1)


def _axes(node: NodeRecord) -> str | None:
    axes, rank = _values(node, 1).ravel().tolist(), len(_shape(node, 0))
    if not rank:
        return None
    if len({axis % rank for axis in axes}) < len(axes):
        return f"would get an axis twice, in {axes}"
    return None if all(-rank <= axis < rank for axis in axes) else f"needs axes from {-rank} to {rank - 1}"


def _hidden_size(node: NodeRecord) -> str | None:
    recurrent = 3 + node.type.startswith("LSTM") + node.type.endswith("Sequence")
    weights, stated = _shape(node, recurrent), node.op.get_attributes()["hidden_size"]
    if weights and weights[-1] not in (None, stated):
        return f"has a hidden_size of {stated}, and weights for {weights[-1]}"
    return None


def _sequence_lengths(node: NodeRecord) -> str | None:
    return _within(node, 2 + node.type.startswith("LSTM"), "sequence lengths", 0, _size(node, 1))


def _prior_sizes(node: NodeRecord) -> str | None:
    attributes = node.op.get_attributes()
    if len(attributes.get("density", ())) != len(attributes.get("fixed_size", ())):
        return "needs one 'density' for each 'fixed_size'"
    return _within(node, 0, "sizes", 1, 1 << 16)


def _padded_constant(node: NodeRecord) -> str | None:
    attributes = node.op.get_attributes()
    # The code that computes such a constant writes past the end of its buffer.
    padded = node.constant and any([*attributes["pads_begin"], *attributes["pads_end"]])
    return "cannot pad a constant. Put a Pad before it" if padded else None


def _yolo_channels(node: NodeRecord) -> str | None:
    attributes = node.op.get_attributes()
    boxes = attributes["num"] if attributes["do_softmax"] else len(attributes["mask"])
    needed = boxes * (attributes["coords"] + attributes["classes"] + 1)
    return (
        None
        if _size(node, 1) in (None, needed)
        else f"needs {needed} channels and would get {_size(node, 1)}"
    )


def _k(node: NodeRecord) -> str | None:
    return _within(node, 1, "a k", 1, _size(node, node.op.get_attributes()["axis"]))


def _gathered(node: NodeRecord) -> str | None:
    axis = _values(node, 2).ravel()
    return _indices(node, 1, _size(node, int(axis[0])), from_the_end=True) if axis.size else None


def _gathered_elements(node: NodeRecord) -> str | None:
    return _indices(node, 1, _size(node, node.op.get_attributes()["axis"]), from_the_end=True)


def _gathered_slices(node: NodeRecord) -> str | None:
    size = overrun_axis(_values(node, 1), _shape(node, 0)[node.op.get_attributes()["batch_dims"] :])
    return None if size is None else f"has an index outside the axis of size {size}"


_REDUCTIONS = ("Sum", "Mean", "Prod", "Min", "Max", "L1", "L2", "LogicalAnd", "LogicalOr")
_RULES: dict[str, list[Rule]] = {
    "Broadcast": [lambda node: _within(node, 1, "sizes", 0)],
    "Gather": [_gathered],
    "GatherElements": [_gathered_elements],
    "GatherND": [_gathered_slices],
    "Interpolate": [_padded_constant],
    "RegionYolo": [_yolo_channels],
    "ROIAlign": [lambda node: _indices(node, 2, _size(node, 0))],
    "TopK": [_k],
    **{kind: [_prior_sizes] for kind in ("PriorBox", "PriorBoxClustered")},
    **{kind: [_axes] for kind in ("CumSum", "MVN", "NormalizeL2", "LRN")},
    **{f"Reduce{kind}": [_axes] for kind in _REDUCTIONS},
    **{f"{kind}Cell": [_hidden_size] for kind in ("LSTM", "GRU", "RNN")},
    **{f"{kind}Sequence": [_hidden_size, _sequence_lengths] for kind in ("LSTM", "GRU", "RNN")},
}
_NEVER_GROW = frozenset(
    {
        "Transpose",
        "Squeeze",
        "Unsqueeze",
        "Convert",
        "Softmax",
        "MVN",
        "Relu",
        "Gelu",
        "Swish",
        "Sqrt",
        "Negative",
    }
    | {f"Reduce{kind}" for kind in _REDUCTIONS}
)
"""Common types whose rules ignore sizes, and whose output is empty or huge only if their input is."""


def _least_bytes(output: ov.Output) -> int:
    axes = min_shape(output.get_partial_shape())
    return math.prod(axis or 1 for axis in axes) * int(output.element_type.size)


def _sizes(node: NodeRecord) -> str | None:
    for port, source in enumerate(() if node.type in _READ_EMPTY else node.op.input_values()):
        if is_empty(source) and not (port and node.type.startswith(_EMPTY_MEANS_NO_AXES)):
            return f"would read an empty tensor, {format_output(source)}"
    limit = MAX_TENSOR_BYTES
    if node.constant:
        limit = max(MAX_GROWN_CONSTANT, 16 * sum(map(_least_bytes, node.op.input_values())))
    for output in node.op.outputs():
        if _least_bytes(output) > limit:
            return f"would make a tensor that is too large, {format_output(output)}"
        if node.type not in _MAKE_EMPTY and is_empty(output):
            return f"would make an empty tensor, {format_output(output)}"
    return None


@lru_cache(maxsize=4096)
def _is_extreme(shape: str) -> bool:
    """Whether a tensor of this shape is empty, or too large in the widest type."""
    parsed = ov.PartialShape(shape)
    count = math.prod(axis or 1 for axis in min_shape(parsed))
    return 0 in (shape_of(parsed) or ()) or 32 * count > MAX_TENSOR_BYTES


def _of_doubtful_size(graph: Graph, records: Iterable[NodeRecord]) -> set[str]:
    found = set()
    for record in records:
        op = record.op
        for index in range(op.get_output_size()):
            if record.constant or _is_extreme(op.get_output_partial_shape(index).to_string()):
                found.update([record.name, *graph.successors(record.name)])
    return found


def _of(node: NodeRecord, *, sizes: bool = True) -> Iterator[str]:
    rules = [_sizes] * sizes + _RULES.get(node.type, [])
    return (reason for rule in rules if (reason := rule(node)))


def runtime_failure(
    graph: Graph,
    changed: Set[str],
    resized: Set[str] = frozenset(),
    loaded: Callable[[str], NodeRecord | None] = lambda name: None,
) -> str | None:
    """Why one of these nodes must not stay as it is. What the model was loaded with is let through.

    `changed` are new and rewired nodes, with their sources. Of the `resized`, only the sizes of axes can have
    changed. A new input shape makes that of every node, so most are passed over as cheaply as can be.
    """
    if reason := body_hazard(graph, changed | resized, loaded):
        return reason
    records = [record for name in changed if (record := graph.records.get(name))]
    records += [
        record for name in resized if (record := graph.records.get(name)) and record.type not in _NEVER_GROW
    ]
    doubtful = _of_doubtful_size(graph, records)
    for name in sorted(doubtful.union(record.name for record in records if record.type in _RULES)):
        record = graph.records[name]
        looked_at = record.type != "Constant" and (name in changed or name in resized)
        for reason in _of(record, sizes=name in doubtful) if looked_at else ():
            if not ((old := loaded(name)) and any(_of(old))):
                return f"{name!r} {reason}"
    return None
