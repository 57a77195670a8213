"""The parameters, bytes and multiply-adds of a node."""

import math
from collections.abc import Iterable

import openvino as ov

from graphlab.graph.constants import stored_bytes
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.handles import tensor_bytes
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import min_shape, shape_of


def parameter_count(record: NodeRecord) -> int:
    """The number of values in a float weight or an INT8 matrix. 0 for others, such as an epsilon."""
    if record.type != "Constant":
        return 0
    element = record.op.get_output_element_type(0)
    if not (element.is_real() or element in (ov.Type.i8, ov.Type.u8)):
        return 0
    shape = min_shape(record.op.get_output_partial_shape(0))
    count = math.prod(shape)
    return count if count > 1 and (len(shape) > 1 or element.is_real()) else 0


def weight_bytes(record: NodeRecord) -> int:
    """The size of a weight in a file. 0 for any other node."""
    return stored_bytes(record.op) if record.type == "Constant" else 0


def activation_bytes(record: NodeRecord) -> int | None:
    """The bytes of a node's outputs: 0 if they are constant, and None if a shape is dynamic."""
    if record.constant or record.type in ("Result", "Assign"):
        return 0
    sizes = [tensor_bytes(output) for output in record.op.outputs()]
    return None if None in sizes else sum(size or 0 for size in sizes)


def weights_of(graph: Graph, names: Iterable[str]) -> set[str]:
    """The weights among these nodes, and those that they consume directly or through constant arithmetic."""
    records = graph.records
    found = reachable(
        names, lambda name: [each for each, _ in records[name].sources if records[each].constant]
    )
    return {name for name in found if records[name].type == "Constant"}


def weight_owners(graph: Graph) -> dict[str, str]:
    """For each weight, the one node that it counts for: its first consumer, past constant arithmetic.

    A weight that is only a model output counts for itself. A dangling weight is left out.
    """

    def collect() -> dict[str, str]:
        records, dangling = graph.records, graph.dangling
        owners: dict[str, str] = {}
        for name in graph.all_nodes():
            record = records[name]
            if not record.constant and name not in dangling:
                stack = [source for source, _ in record.sources if records[source].constant]
                while stack:
                    if (source := stack.pop()) not in owners:
                        owners[source] = name
                        stack += [each for each, _ in records[source].sources]
        return {
            name: records[owner].sources[0][0] if records[owner].type == "Result" else owner
            for name, owner in owners.items()
            if records[name].type == "Constant"
        }

    return graph.cached("weight owners", collect)


def _sizes(shape: ov.PartialShape) -> list[int]:
    if (axes := shape_of(shape)) is None:
        raise LookupError
    return [1 if axis is None else axis for axis in axes]


def multiply_adds(record: NodeRecord) -> int:
    """The multiply-adds of a convolution, matrix product, attention or recurrent node; 0 for the rest.

    A dynamic axis counts as 1, so the count is for one image, or one token.
    """
    op, op_type = record.op, record.type

    def port(index: int) -> list[int]:
        return _sizes(op.get_input_partial_shape(index))

    def output_size() -> int:
        return math.prod(_sizes(op.get_output_partial_shape(0)))

    try:
        match op_type:
            case _ if record.constant:
                return 0
            case "Convolution" | "BinaryConvolution" | "FullyConnected":
                return output_size() * math.prod(port(1)[1:])
            case "DeformableConvolution":
                return output_size() * math.prod(port(2)[1:])
            case "GroupConvolution":
                return output_size() * math.prod(port(1)[2:])
            case "ConvolutionBackpropData" | "Deconvolution":
                return math.prod(port(0)) * math.prod(port(1)[1:])
            case "GroupConvolutionBackpropData":
                return math.prod(port(0)) * math.prod(port(1)[2:])
            case "MatMul":
                flags, left, right = op.get_attributes(), port(0), port(1)
                inner_left = left[-2 if flags["transpose_a"] and len(left) > 1 else -1]
                inner_right = right[-1 if flags["transpose_b"] or len(right) == 1 else -2]
                return output_size() * max(inner_left, inner_right)
            case "ScaledDotProductAttention":
                query, key, value = port(0), port(1), port(2)
                return math.prod(query[:-1]) * key[-2] * (query[-1] + value[-1])
            case "LSTMSequence" | "GRUSequence" | "RNNSequence" | "LSTMCell" | "GRUCell" | "RNNCell":
                first = 2 + op_type.startswith("LSTM") + op_type.endswith("Sequence")
                return math.prod(port(0)[:-1]) * (math.prod(port(first)) + math.prod(port(first + 1)))
    except LookupError:
        pass  # The rank is unknown.
    return 0
