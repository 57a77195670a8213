"""Nodes that pass OpenVINO's validation, but crash or read out of bounds when they run."""

import math
from collections.abc import Callable, Iterable, Iterator, Set
from functools import lru_cache

import numpy as np
import openvino as ov

from graphlab.edits.validate.control_flow_checks import control_flow_failure
from graphlab.edits.validate.input_checks import constant_values, is_empty, out_of_range_axis
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.dtypes import Shape, format_output, min_shape, shape_of
from graphlab.opset.traits import CONTROL_FLOW, REDUCTIONS, RESHAPES, STATE

MAX_TENSOR_BYTES = 1 << 40
MAX_GROWN_CONSTANT = 1 << 30
"""A lower limit for a constant computed from small inputs, because the Jupyter kernel evaluates it."""

_EMPTY_INPUT_ALLOWED = RESHAPES | STATE | CONTROL_FLOW | {"Concat", "ShapeOf", "Result"}
_EMPTY_OUTPUT_ALLOWED = _EMPTY_INPUT_ALLOWED | {
    "Parameter",
    "Slice",
    "StridedSlice",
    "VariadicSplit",
    "Broadcast",
    "Range",
}
_EMPTY_MEANS_NO_AXES = ("Reduce", "Transpose")

Rule = Callable[[NodeRecord], str | None]


def _shape(node: NodeRecord, port: int) -> Shape:
    """Empty if the rank is dynamic."""
    return shape_of(node.op.get_input_partial_shape(port)) or ()


def _values(node: NodeRecord, port: int) -> np.ndarray:
    return constant_values(node.op.input_value(port)) if port < len(node.sources) else np.zeros(0)


def _size(node: NodeRecord, axis: int) -> int | None:
    """The size of an axis of the first input, if it is known."""
    shape = _shape(node, 0)
    return shape[axis] if -len(shape) <= axis < len(shape) else None


def _check_range(node: NodeRecord, port: int, what: str, low: float, high: float | None = None) -> str | None:
    values = _values(node, port)
    if (values >= low).all() and (high is None or (values <= high).all()):
        return None
    return f"needs {what} " + (f"of {low} or more" if high is None else f"from {low} to {high}")


def _check_indices(node: NodeRecord, port: int, size: int | None, *, negative: bool = False) -> str | None:
    return None if size is None else _check_range(node, port, "indices", -size * negative, size - 1)


def _check_axes(node: NodeRecord) -> str | None:
    axes, rank = _values(node, 1).ravel().tolist(), len(_shape(node, 0))
    if not rank:
        return None
    if len({axis % rank for axis in axes}) < len(axes):
        return f"would get an axis twice, in {axes}"
    return None if all(-rank <= axis < rank for axis in axes) else f"needs axes from {-rank} to {rank - 1}"


def _check_hidden_size(node: NodeRecord) -> str | None:
    recurrent = 3 + node.type.startswith("LSTM") + node.type.endswith("Sequence")
    weights, stated = _shape(node, recurrent), node.op.get_attributes()["hidden_size"]
    if weights and weights[-1] not in (None, stated):
        return f"has a hidden_size of {stated}, and weights for {weights[-1]}"
    return None


def _check_lengths(node: NodeRecord) -> str | None:
    return _check_range(node, 2 + node.type.startswith("LSTM"), "sequence lengths", 0, _size(node, 1))


def _check_prior_box(node: NodeRecord) -> str | None:
    attributes = node.op.get_attributes()
    if len(attributes.get("density", ())) != len(attributes.get("fixed_size", ())):
        return "needs one 'density' for each 'fixed_size'"
    return _check_range(node, 0, "sizes", 1, 1 << 16)


def _check_interpolate(node: NodeRecord) -> str | None:
    attributes = node.op.get_attributes()
    # Constant folding of a padded Interpolate writes past the end of its buffer.
    padded = node.constant and any([*attributes["pads_begin"], *attributes["pads_end"]])
    return "cannot pad a constant. Put a Pad before it" if padded else None


def _check_region_yolo(node: NodeRecord) -> str | None:
    attributes = node.op.get_attributes()
    boxes = attributes["num"] if attributes["do_softmax"] else len(attributes["mask"])
    needed = boxes * (attributes["coords"] + attributes["classes"] + 1)
    channels = _size(node, 1)
    return None if channels in (None, needed) else f"needs {needed} channels and would get {channels}"


def _check_top_k(node: NodeRecord) -> str | None:
    return _check_range(node, 1, "a k", 1, _size(node, node.op.get_attributes()["axis"]))


def _check_gather(node: NodeRecord) -> str | None:
    axis = _values(node, 2).ravel()
    return _check_indices(node, 1, _size(node, int(axis[0])), negative=True) if axis.size else None


def _check_gather_elements(node: NodeRecord) -> str | None:
    return _check_indices(node, 1, _size(node, node.op.get_attributes()["axis"]), negative=True)


def _check_gather_nd(node: NodeRecord) -> str | None:
    size = out_of_range_axis(_values(node, 1), _shape(node, 0)[node.op.get_attributes()["batch_dims"] :])
    return None if size is None else f"has an index outside the axis of size {size}"


_RULES: dict[str, list[Rule]] = {
    "Broadcast": [lambda node: _check_range(node, 1, "sizes", 0)],
    "Gather": [_check_gather],
    "GatherElements": [_check_gather_elements],
    "GatherND": [_check_gather_nd],
    "Interpolate": [_check_interpolate],
    "RegionYolo": [_check_region_yolo],
    "ROIAlign": [lambda node: _check_indices(node, 2, _size(node, 0))],
    "TopK": [_check_top_k],
    **{op_type: [_check_prior_box] for op_type in ("PriorBox", "PriorBoxClustered")},
    **{op_type: [_check_axes] for op_type in ("CumSum", "MVN", "NormalizeL2", "LRN", *REDUCTIONS)},
    **{f"{op_type}Cell": [_check_hidden_size] for op_type in ("LSTM", "GRU", "RNN")},
    **{f"{op_type}Sequence": [_check_hidden_size, _check_lengths] for op_type in ("LSTM", "GRU", "RNN")},
}
_NEVER_GROW = (
    REDUCTIONS
    | {"Transpose", "Squeeze", "Unsqueeze", "Convert"}
    | {"Softmax", "MVN", "Relu", "Gelu", "Swish", "Sqrt", "Negative"}
)
"""Common types whose rules ignore sizes, and whose output is empty or huge only if their input is."""


def _min_bytes(output: ov.Output) -> int:
    axes = min_shape(output.get_partial_shape())
    return math.prod(axis or 1 for axis in axes) * int(output.element_type.size)


def _check_sizes(node: NodeRecord) -> str | None:
    for port, source in enumerate(() if node.type in _EMPTY_INPUT_ALLOWED else node.op.input_values()):
        if is_empty(source) and not (port and node.type.startswith(_EMPTY_MEANS_NO_AXES)):
            return f"would read an empty tensor, {format_output(source)}"
    limit = MAX_TENSOR_BYTES
    if node.constant:
        limit = max(MAX_GROWN_CONSTANT, 16 * sum(map(_min_bytes, node.op.input_values())))
    for output in node.op.outputs():
        if _min_bytes(output) > limit:
            return f"would make a tensor that is too large, {format_output(output)}"
        if node.type not in _EMPTY_OUTPUT_ALLOWED and is_empty(output):
            return f"would make an empty tensor, {format_output(output)}"
    return None


@lru_cache(maxsize=4096)
def _is_empty_or_huge(shape: str) -> bool:
    """Whether a tensor of this shape is empty, or too large in the widest type."""
    parsed = ov.PartialShape(shape)
    count = math.prod(axis or 1 for axis in min_shape(parsed))
    return 0 in (shape_of(parsed) or ()) or 32 * count > MAX_TENSOR_BYTES


def _need_size_check(graph: Graph, records: Iterable[NodeRecord]) -> set[str]:
    found = set()
    for record in records:
        op = record.op
        for index in range(op.get_output_size()):
            if record.constant or _is_empty_or_huge(op.get_output_partial_shape(index).to_string()):
                found.update([record.name, *graph.successors(record.name)])
    return found


def _failures(node: NodeRecord, *, sizes: bool = True) -> Iterator[str]:
    rules = [_check_sizes] * sizes + _RULES.get(node.type, [])
    return (reason for rule in rules if (reason := rule(node)))


def runtime_failure(
    graph: Graph,
    changed: Set[str],
    resized: Set[str] = frozenset(),
    loaded: Callable[[str], NodeRecord | None] = lambda name: None,
) -> str | None:
    """Why one of these nodes would fail at run time. A node that already failed when loaded is accepted.

    `changed` are new and rewired nodes, with their producers. In `resized` nodes, only the sizes of axes may
    have changed. A new input shape resizes every node, so most of them are skipped by a cheap test.
    """
    if reason := control_flow_failure(graph, changed | resized, loaded):
        return reason
    records = [record for name in changed if (record := graph.records.get(name))]
    records += [
        record for name in resized if (record := graph.records.get(name)) and record.type not in _NEVER_GROW
    ]
    size_checked = _need_size_check(graph, records)
    for name in sorted(size_checked.union(record.name for record in records if record.type in _RULES)):
        record = graph.records[name]
        affected = record.type != "Constant" and (name in changed or name in resized)
        for reason in _failures(record, sizes=name in size_checked) if affected else ():
            if not ((old := loaded(name)) and any(_failures(old))):
                return f"{name!r} {reason}"
    return None
