"""Nodes that hand a tensor on unchanged or merely rearranged, and so need no statement of their own."""

from graphlab.graph.constants import read_value
from graphlab.graph.graph import Entry, Graph, Ref
from graphlab.opset.dtypes import type_name
from graphlab.pytorch.to_torch.parameter_views import View
from graphlab.pytorch.to_torch.trainable import learned

RESHAPES = frozenset({"Reshape", "Squeeze", "Unsqueeze"})


def unchanged_port(graph: Graph, entry: Entry) -> int | None:
    """The port whose tensor is the node's result, as in the `1 * x` that converters leave for an `alpha`."""
    if entry.type == "Convert":
        # OpenVINO computes both in float32 on a CPU, and does not round in between.
        elements = {
            type_name(entry.op.get_input_element_type(0)),
            type_name(entry.op.get_output_element_type(0)),
        }
        return 0 if elements <= {"f32", "f16"} else None
    if entry.type not in ("Add", "Multiply"):
        return None
    for port in (0, 1):
        other = graph.entries[entry.sources[1 - port][0]]
        if other.type == "Constant" and other.name not in learned(graph):
            shape, rank = other.op.get_output_shape(0), entry.op.get_input_partial_shape(port).rank
            is_lone = set(shape) <= {1} and len(shape) <= (rank.get_length() if rank.is_static else 0)
            if is_lone and read_value(other.op) == (entry.type == "Multiply"):
                return port
    return None


def view_of(graph: Graph, ref: Ref) -> View | None:
    """The constant that this tensor is a rearrangement of, if it is one."""
    entries = [graph.entries[ref[0]]]
    while entries[-1].type != "Constant":
        entry = entries[-1]
        port = 0 if entry.type in RESHAPES or entry.type == "Transpose" else unchanged_port(graph, entry)
        if port is None or not entry.op.get_output_partial_shape(0).is_static:
            return None
        entries.append(graph.entries[entry.sources[port][0]])
    constant = entries.pop()
    view = View(constant.name, tuple(constant.op.get_output_shape(0)))
    for entry in reversed(entries):
        if entry.type != "Transpose":
            view = view.reshaped(tuple(entry.op.get_output_shape(0)))
            continue
        source = graph.entries[entry.sources[1][0]]
        order = read_value(source.op, entry.sources[1][1]) if source.constant else None
        if order is None:
            return None
        view = view.permuted(tuple(order.tolist() or range(len(view.shape))[::-1]))
    return view
