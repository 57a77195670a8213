"""Shape subgraphs: the nodes that compute with shapes and constants, and never with a tensor's values."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, TensorRef
from graphlab.opset.dtypes import min_shape, shape_of
from graphlab.opset.traits import CONTROL_FLOW, STATE

_MAX_DEPTH = 16
_MAX_SHAPE_LENGTH = 16
_NEVER_ON_SHAPES = CONTROL_FLOW | STATE | {"Parameter", "Result"}

# NumPy is used because OpenVINO kills the process on an integer division by zero.
_NUMPY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Subtract": np.subtract,
    "Multiply": np.multiply,
    "Divide": np.floor_divide,
    "Mod": np.fmod,
    "FloorMod": np.mod,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "Greater": np.greater,
    "Less": np.less,
    "Select": np.where,
    "Convert": lambda values: values.astype(np.int64),
    "Concat": lambda *parts: np.concatenate(parts),
    "Gather": lambda values, indices, axis: values[indices],
    "Broadcast": np.broadcast_to,
    "Reshape": np.reshape,
    "Squeeze": lambda values, *axes: values.squeeze(),
    "Unsqueeze": lambda values, axes: values[None],
}
_SHAPE_OPS = (
    _NUMPY_FUNCTIONS.keys()
    | {"ConvertLike", "Equal", "Negative", "Power", "Range", "ReduceProd", "Sqrt"}
    | {"Slice", "StridedSlice", "Tile"}
)


def shape_nodes(graph: Graph) -> set[str]:
    """All nodes that compute a shape, or a constant that another node consumes. Constants are not included.

    A large tensor is data even if it is computed from shapes alone, as an attention mask is.
    """
    found: set[str] = set()
    records = graph.records
    for name in graph.all_nodes():
        record = records[name]
        if record.type == "ShapeOf":
            found.add(name)
        elif record.constant:
            if record.type != "Constant" and graph.successors(name):
                found.add(name)
        elif record.type not in _NEVER_ON_SHAPES:
            producers = [source for source, _ in record.sources if records[source].type != "Constant"]
            if producers and found.issuperset(producers):
                shape = record.op.get_output_partial_shape(0)
                if shape.is_static and len(shape) <= 1 and sum(min_shape(shape)) <= _MAX_SHAPE_LENGTH:
                    found.add(name)
    return found


def depends_only_on_shapes(graph: Graph, ref: TensorRef, visited: set[str], depth: int = _MAX_DEPTH) -> bool:
    """Whether a tensor of any size is computed from shapes and constants alone, like the count in a mean.

    Only nearby nodes are examined. Their names are added to `visited`.
    """
    visited.add(ref[0])
    record = graph.records[ref[0]]
    if record.constant or record.type == "ShapeOf":
        return True
    if not depth or record.type not in _SHAPE_OPS:
        return False
    # Start with the last operand: the first is often a skip connection, which leads far back.
    return all(depends_only_on_shapes(graph, source, visited, depth - 1) for source in record.sources[::-1])


def with_shape_subgraphs(graph: Graph, names: Iterable[str], visited: set[str]) -> tuple[str, ...]:
    """The nodes, followed by the shape computations that no other node consumes.

    The result therefore has no shape among its inputs. The examined nodes are added to `visited`.
    """
    members = dict.fromkeys(names)
    stack = list(members)
    while stack:
        for ref in graph.records[stack.pop()].sources:
            visited.add(name := ref[0])
            if name in members or graph.records[name].constant:
                continue
            exclusive = graph.successors(name).keys() <= members.keys()
            if exclusive and depends_only_on_shapes(graph, ref, visited):
                members[name] = None
                stack.append(name)
    return tuple(members)


def evaluate_shape(
    graph: Graph, ref: TensorRef, dimension: Callable[[TensorRef, int], int | None]
) -> list[int] | None:
    """The elements of an integer tensor that is computed from shapes, or None if they are unknown.

    `dimension(tensor, axis)` gives the size to assume for a dynamic dimension. Where it gives None, two
    arbitrary sizes are tried, and the result is None if they give different elements.
    """

    def evaluate(ref: TensorRef, default: int, depth: int) -> np.ndarray:
        record = graph.records[ref[0]]
        value = read_value(record.op, ref[1]) if record.constant else None
        if value is not None and value.dtype.kind in "iub":
            return value
        if record.type == "ShapeOf":
            source = record.sources[0]
            if (shape := shape_of(graph.output(source).get_partial_shape())) is not None:
                sizes = (size or dimension(source, axis) or default for axis, size in enumerate(shape))
                return np.fromiter(sizes, np.int64)
        if not depth or record.op.get_output_element_type(0).is_real():
            raise LookupError(record.name)
        function = _NUMPY_FUNCTIONS[record.type]
        return np.asarray(function(*(evaluate(source, default, depth - 1) for source in record.sources)))

    try:
        with np.errstate(all="ignore"):
            first, second = (evaluate(ref, default, _MAX_DEPTH) for default in (1009, 2003))
    except (LookupError, ValueError, TypeError):
        return None
    return [int(number) for number in first.flat] if np.array_equal(first, second) else None
