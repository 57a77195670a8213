"""Reshaped and transposed views of constants, so that a parameter is stored in the layout PyTorch needs."""

from dataclasses import dataclass, replace

import numpy as np

from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.dtypes import type_name
from graphlab.opset.traits import RESHAPES
from graphlab.pytorch.to_torch.trainable import learned

Axes = tuple[int, ...]


@dataclass(frozen=True)
class View:
    constant: str
    shape: Axes
    steps: tuple[tuple[str, Axes, Axes], ...] = ()
    """Each step is `reshape` or `permute`, its argument, and the argument of its inverse."""

    def reshaped(self, shape: Axes) -> "View":
        steps, before = self.steps, self.shape
        if steps and steps[-1][0] == "reshape":
            steps, before = steps[:-1], steps[-1][2]
        steps = steps if shape == before else (*steps, ("reshape", shape, before))
        return replace(self, shape=shape, steps=steps)

    def permuted(self, order: Axes) -> "View":
        shape = tuple(self.shape[axis] for axis in order)
        step = ("permute", order, tuple(np.argsort(order).tolist()))
        cancels = self.steps and self.steps[-1] == ("permute", step[2], step[1])
        return replace(self, shape=shape, steps=self.steps[:-1] if cancels else (*self.steps, step))

    def apply(self, array: np.ndarray) -> np.ndarray:
        """From the constant's value to the view's."""
        for method, forward, _ in self.steps:
            array = array.reshape(forward) if method == "reshape" else array.transpose(forward)
        return array

    def undo(self, array: np.ndarray) -> np.ndarray:
        """From the view's value to the constant's."""
        for method, _, backward in reversed(self.steps):
            array = array.reshape(backward) if method == "reshape" else array.transpose(backward)
        return array

    def route(self, other: "View") -> str:
        """The method calls that turn this view of a constant into another."""
        if self == other:
            return ""
        back = [f".{method}({list(backward)})" for method, _, backward in reversed(self.steps)]
        return "".join(back + [f".{method}({list(forward)})" for method, forward, _ in other.steps])


def identity_port(graph: Graph, record: NodeRecord) -> int | None:
    """The input that the node returns unchanged, as in the `1 * x` that converters emit for an `alpha`."""
    if record.type == "Convert":
        # OpenVINO computes both in float32 on a CPU, and does not round in between.
        elements = set(map(type_name, (record.op.get_input_element_type(0), record.op.get_element_type())))
        return 0 if elements <= {"f32", "f16"} else None
    if record.type not in ("Add", "Multiply"):
        return None
    for port in (0, 1):
        other = graph.records[record.sources[1 - port][0]]
        if other.type == "Constant" and other.name not in learned(graph):
            shape, rank = other.op.get_output_shape(0), record.op.get_input_partial_shape(port).rank
            is_scalar = set(shape) <= {1} and len(shape) <= (rank.get_length() if rank.is_static else 0)
            if is_scalar and read_value(other.op) == (record.type == "Multiply"):
                return port
    return None


def view_of(graph: Graph, ref: TensorRef) -> View | None:
    """The tensor as a view of a constant, or None if it is not one."""
    records = [graph.records[ref[0]]]
    while records[-1].type != "Constant":
        record = records[-1]
        port = 0 if record.type in RESHAPES or record.type == "Transpose" else identity_port(graph, record)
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
