"""Nodes that hand a tensor on unchanged or merely rearranged, and so need no statement of their own."""

from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.dtypes import type_name
from graphlab.opset.traits import RESHAPES
from graphlab.pytorch.to_torch.parameter_views import View
from graphlab.pytorch.to_torch.trainable import learned


def unchanged_port(graph: Graph, record: NodeRecord) -> int | None:
    """The port whose tensor is the node's result, as in the `1 * x` that converters leave for an `alpha`."""
    if record.type == "Convert":
        # OpenVINO computes both in float32 on a CPU, and does not round in between.
        elements = {
            type_name(record.op.get_input_element_type(0)),
            type_name(record.op.get_output_element_type(0)),
        }
        return 0 if elements <= {"f32", "f16"} else None
    if record.type not in ("Add", "Multiply"):
        return None
    for port in (0, 1):
        other = graph.records[record.sources[1 - port][0]]
        if other.type == "Constant" and other.name not in learned(graph):
            shape, rank = other.op.get_output_shape(0), record.op.get_input_partial_shape(port).rank
            is_lone = set(shape) <= {1} and len(shape) <= (rank.get_length() if rank.is_static else 0)
            if is_lone and read_value(other.op) == (record.type == "Multiply"):
                return port
    return None


def view_of(graph: Graph, ref: TensorRef) -> View | None:
    """The constant that this tensor is a rearrangement of, if it is one."""
    records = [graph.records[ref[0]]]
    while records[-1].type != "Constant":
        record = records[-1]
        port = 0 if record.type in RESHAPES or record.type == "Transpose" else unchanged_port(graph, record)
        if port is None or not record.op.get_output_partial_shape(0).is_static:
            return None
        records.append(graph.records[record.sources[port][0]])
    constant = records.pop()
    view = View(constant.name, tuple(constant.op.get_output_shape(0)))
    for record in reversed(records):
        if record.type != "Transpose":
            view = view.reshaped(tuple(record.op.get_output_shape(0)))
            continue
        source = graph.records[record.sources[1][0]]
        order = read_value(source.op, record.sources[1][1]) if source.constant else None
        if order is None:
            return None
        view = view.permuted(tuple(order.tolist() or range(len(view.shape))[::-1]))
    return view
