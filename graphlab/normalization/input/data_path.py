"""The path of operators after a model input that could be preprocessing, judged only by structure."""

import re
from typing import Literal, NamedTuple

import numpy as np

from graphlab.graph.control_flow import input_descriptions, output_descriptions
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.assignments import assignment_nodes
from graphlab.normalization.input.layout_ops import MOVES, RESIZES, Labels, pads, propagate_labels
from graphlab.normalization.input.slices import AxisSlice, advanced_indexing, axis_slices
from graphlab.opset.traits import ARITHMETIC, CLAMPS, CONVOLUTIONS, SELECTIONS

Role = Literal["arithmetic", "convert", "quantize", "move", "concat"]

LAYERS = CONVOLUTIONS | {"MatMul"}

MAX_PATH_LENGTH = 256
"""Much longer than real preprocessing. The limit keeps loading fast for any model."""

CHANNEL_AXIS_KEY = "graphlab_channel_axis"
"""The `rt_info` key that marks an added normalization, so that it is found on any input."""

# Constants broadcast from the last axis, so any large rank can replace an unknown rank.
_ANY_RANK = 8

FixedValues = tuple[float, ...]
"""The pad value of a Pad, or the lower and upper bound of a clamp."""


class PathNode(NamedTuple):
    """One operator on the path, or a Concat together with its branches, which all start at one tensor."""

    role: Role
    record: NodeRecord
    source: TensorRef
    output: TensorRef
    branches: tuple[tuple["PathNode", ...], ...] = ()
    slices: dict[int, AxisSlice] | None = None
    """What it selects from each axis of the source, if it is a selection with known axes."""
    preceding: tuple[str, ...] = ()
    """The nodes before `record`, if one selection or assignment is decomposed into several nodes."""
    fixed_values: FixedValues = ()
    """The pad value or the clamp bounds. They do not change when the data is shifted or scaled."""
    cropped: frozenset[int] | None = None
    """For an If, the axes that either branch slices."""

    @property
    def names(self) -> list[str]:
        inner = (node.record.name for branch in self.branches for node in branch)
        return [*self.preceding, *dict.fromkeys(inner), self.record.name]

    @property
    def recorded_axis(self) -> int | None:
        """If `add_normalization` built this node: the channel axis from the end, or 0 for none."""
        rt_info = self.record.op.get_rt_info()
        recorded = str(rt_info[CHANNEL_AXIS_KEY].value) if CHANNEL_AXIS_KEY in rt_info else ""
        return int(recorded) if re.fullmatch(r"0|-\d+", recorded) else None

    @property
    def assigns(self) -> bool:
        """Whether it is a run of assignments, as in `x[:, 0] = (x[:, 0] - mean) / std`."""
        return self.role == "arithmetic" and bool(self.preceding)

    def has_role(self, role: Role) -> bool:
        return self.role == role or any(node.role == role for branch in self.branches for node in branch)


class DataPath(NamedTuple):
    """Consecutive nodes. `labels` has an entry for the source of each node, and one for `end`."""

    nodes: list[PathNode]
    labels: list[Labels]
    end: TensorRef
    consumers: list[NodeRecord]


def as_path_node(query: GraphQuery, record: NodeRecord, output: int = 0) -> PathNode | None:
    """The operator as a path node, if it only moves, clamps or rescales the values of one tensor."""
    result = (record.name, output)
    if record.type in ARITHMETIC:
        operands = query.operands(record)
        by_numpy = record.op.get_attributes()["auto_broadcast"] != "pdpd"
        return PathNode("arithmetic", record, operands[0], result) if operands and by_numpy else None
    if record.type in ("BatchNormInference", "Negative", "FakeQuantize"):
        others = list(record.sources)
        # The first version of BatchNormInference takes gamma and beta before the data.
        data_last = record.type == "BatchNormInference" and record.op.get_type_info().version_id == "opset1"
        source = others.pop(2 if data_last else 0)
        role: Role = "quantize" if record.type == "FakeQuantize" else "arithmetic"
        constant = all(query.producer(ref).constant for ref in others)
        return PathNode(role, record, source, result) if constant else None
    if record.type == "Convert":
        old, new = record.op.get_input_element_type(0), record.op.get_output_element_type(0)
        widens = old.is_integral() and new.is_signed() and new.bitwidth > old.bitwidth
        lossless = old == new or widens or (new.is_real() and new.bitwidth >= 16)
        return PathNode("convert", record, record.sources[0], result) if lossless else None
    if record.type == "Concat" and len(record.sources) == 1:
        return PathNode("move", record, record.sources[0], result)
    if record.type in CLAMPS:
        clamped = _clamp_bounds(query, record)
        return PathNode("move", record, clamped[0], result, fixed_values=clamped[1]) if clamped else None
    if record.type == "Pad" and pads(query, record):
        value = query.value(record.sources[3]) if len(record.sources) > 3 else np.zeros(1)
        if value is None:
            return None
        return PathNode("move", record, record.sources[0], result, fixed_values=(float(value.flat[0]),))
    if record.type in MOVES and not (record.type in RESIZES and pads(query, record)):
        slices = axis_slices(query, record, output) if record.type in SELECTIONS else None
        return PathNode("move", record, record.sources[0], result, slices=slices)
    return None


def _next_node(query: GraphQuery, ref: TensorRef, consumers: list[NodeRecord]) -> PathNode | None:
    consumer = consumers[0]
    if len(consumers) > 1 or consumer.op.get_output_size() > 1 or consumer.sources.count(ref) > 1:
        if not query.version_1 and len(run := assignment_nodes(query, ref)) > 1:
            last = query.producer((run[-1], 0))
            return PathNode("arithmetic", last, ref, (last.name, 0), preceding=tuple(run[:-1]))
        return _match_concat(query, ref, consumers)
    if consumer.type == "Transpose" and (indexing := advanced_indexing(query, consumer)):
        (*preceding, last), slices = indexing
        names = tuple(record.name for record in preceding)
        return PathNode("move", last, ref, (last.name, 0), slices=slices, preceding=names)
    if consumer.type == "If":
        return None if query.version_1 else _crop_in_branches(query, consumer, ref)
    return as_path_node(query, consumer)


def _crop_in_branches(query: GraphQuery, record: NodeRecord, ref: TensorRef) -> PathNode | None:
    """An If whose branches only slice the tensor. Model API's crop chooses the height or the width."""
    cropped: set[int] = set()
    for body in (0, 1):
        parameters = {
            each.parameter.get_friendly_name(): each.port for each in input_descriptions(record.op, body)
        }
        (output,) = output_descriptions(record.op, body)
        inner = query.producer(query.producer((output.result.get_friendly_name(), 0)).sources[0])
        while inner.type in ("Slice", "StridedSlice"):
            slices = axis_slices(query, inner)
            if slices is None or any(each.drops_axis for each in slices.values()):
                return None
            cropped.update(slices)
            inner = query.producer(inner.sources[0])
        if inner.name not in parameters or record.sources[parameters[inner.name]] != ref:
            return None
    return PathNode("move", record, ref, (record.name, 0), cropped=frozenset(cropped))


def _match_concat(query: GraphQuery, fork: TensorRef, consumers: list[NodeRecord]) -> PathNode | None:
    """The Concat that joins all branches from `fork`, if the branches have no other inputs or consumers."""
    record = consumers[0]
    while record.type != "Concat":
        after = [consumer for ref in query.graph.outputs(record.name) for consumer in query.consumers(ref)]
        if not after or not as_path_node(query, record):
            return None
        record = after[0]
    branches = []
    for ref in record.sources:
        branch: list[PathNode] = []
        while ref != fork:
            if not (node := as_path_node(query, query.producer(ref), ref[1])):
                return None
            branch.insert(0, node)
            ref = node.source
        branches.append(tuple(branch))
    concat = PathNode("concat", record, fork, (record.name, 0), tuple(branches))
    *inner, _ = inside = concat.names
    tensors = [fork, *(ref for name in inner for ref in query.graph.outputs(name))]
    closed = {consumer.name for ref in tensors for consumer in live_consumers(query, ref)}.issubset(inside)
    return concat if closed and query.rank(fork) == query.rank(concat.output) else None


def live_consumers(query: GraphQuery, ref: TensorRef) -> list[NodeRecord]:
    dangling = query.graph.dangling
    return [consumer for consumer in query.consumers(ref) if consumer.name not in dangling]


def follow_path(
    query: GraphQuery, ref: TensorRef, labels: Labels | None = None, first: NodeRecord | None = None
) -> DataPath:
    """The path after a tensor, until its values branch or reach an operator that is not preprocessing.

    By default the tensor's own axes are the labels. `first` selects one of its consumers.
    """
    if labels is None:
        rank = query.rank(ref)
        labels = tuple(range(-(_ANY_RANK if rank is None else rank), 0))
    nodes: list[PathNode] = []
    all_labels = [labels]
    while consumers := [first] if first else live_consumers(query, ref):
        node, first = _next_node(query, ref, consumers), None
        if not node or node.source != ref or len(nodes) == MAX_PATH_LENGTH:
            break
        moved: Labels | None
        if node.cropped is not None:
            moved = tuple(None if axis in node.cropped else label for axis, label in enumerate(labels))
        elif node.role == "move" and node.record.type not in CLAMPS:
            moved = labels if node.preceding else propagate_labels(query, node.record, labels)
        elif query.rank(ref) is None:
            moved = None if node.role == "concat" or node.record.type == "BatchNormInference" else labels
        else:
            moved = (None,) * ((query.rank(node.output) or 0) - len(labels)) + labels
        if moved is None:
            break
        nodes.append(node)
        all_labels.append(labels := moved)
        ref = node.output
    return DataPath(nodes, all_labels, ref, consumers)


def is_layer(query: GraphQuery, record: NodeRecord, ref: TensorRef) -> bool:
    """Whether the operator multiplies this tensor by weights."""
    if record.type not in LAYERS or record.sources[0] != ref:
        return False
    return record.type != "MatMul" or query.producer(record.sources[1]).constant


def _clamp_bounds(query: GraphQuery, record: NodeRecord) -> tuple[TensorRef, FixedValues] | None:
    """The data input of a Clamp, Maximum or Minimum, and its bounds if they are scalars."""
    if record.type == "Clamp":
        attrs = record.op.get_attributes()
        source, low, high = record.sources[0], attrs["min"], attrs["max"]
        fractional = (low, high) != (np.ceil(low), np.ceil(high))
        if fractional and record.op.get_output_element_type(0).is_integral():
            # Devices differ in whether they round such bounds.
            return None
    else:
        source, limit = sorted(record.sources, key=lambda ref: query.producer(ref).constant)
        value = query.value(limit) if set(query.shape(limit) or ()) <= {1} else None
        if value is None or query.rank(source) != query.rank((record.name, 0)):
            return None
        low, high = (value.item(), np.inf) if record.type == "Maximum" else (-np.inf, value.item())
    # ONNX represents a missing bound by the largest float.
    largest = float(np.finfo(np.float32).max)
    fixed_values = (-np.inf if low <= -largest else float(low), np.inf if high >= largest else float(high))
    return (source, fixed_values) if low <= high else None
