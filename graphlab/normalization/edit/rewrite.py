"""Removes the nodes of an input normalization from the graph, or builds the nodes for a formula."""

from collections.abc import Sequence

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from numpy.typing import ArrayLike

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import output_name
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.data_path import CHANNEL_AXIS_KEY, PathNode
from graphlab.normalization.input.detect import Chain
from graphlab.normalization.input.formula import Formula


def outside_consumers(graph: Graph, nodes: Sequence[PathNode], *, with_shape_of: bool = False) -> list[str]:
    """The nodes outside `nodes`, Results included, that consume their source or an intermediate tensor."""
    inside = {name for node in nodes for name in node.names}
    outputs = (ref for name in inside - {nodes[-1].record.name} for ref in graph.outputs(name))
    consumers = {consumer for ref in (nodes[0].source, *outputs) for consumer, _ in graph.consumers(ref)}
    others = graph.sorted(consumers - inside - graph.dangling)
    return [name for name in others if with_shape_of or graph.records[name].type != "ShapeOf"]


def display_name(graph: Graph, name: str) -> str:
    """A node's name for messages. A Result is shown by the name of its model output."""
    return output_name(graph, name) if graph.records[name].type == "Result" else name


def value_consumers(graph: Graph, ref: TensorRef) -> list[tuple[str, int]]:
    return [(name, port) for name, port in graph.consumers(ref) if graph.records[name].type != "ShapeOf"]


def add_node(tx: Transaction, operator: str, *sources: TensorRef, **attrs: object) -> TensorRef:
    outputs = map(tx.graph.output, sources)
    return tx.attach(getattr(ops, operator)(*outputs, **attrs), sources), 0


def i64_constant(tx: Transaction, values: ArrayLike) -> TensorRef:
    return tx.constant(np.array(values), ov.Type.i64)


def build_formula(tx: Transaction, ref: TensorRef, formula: Formula) -> list[TensorRef]:
    """Builds the nodes of a formula after a tensor, and returns their outputs, which have no consumer yet."""
    outputs = [ref]
    element = tx.graph.output(ref).get_element_type()
    if element.is_integral():
        element = ov.Type.f32
        outputs.append(add_node(tx, "convert", ref, destination_type=element))
    if formula.order and formula.axis:
        order, rank = formula.order, tx.graph.output(ref).get_partial_shape().rank
        # OpenVINO 2026.5 inverts the order when it fuses a Gather on axis 1 into a following Convolution.
        # An order that is its own inverse is not affected, and neither is a negative axis.
        own_inverse = np.array_equal(np.argsort(order), order)
        axis = formula.axis + (rank.get_length() if own_inverse and rank.is_static else 0)
        outputs.append(add_node(tx, "gather", outputs[-1], i64_constant(tx, order), i64_constant(tx, axis)))
    mean, std = formula.overall
    for operator, values, neutral in ("subtract", mean, 0), ("divide", std, 1):
        if np.any(values != neutral):
            if element == ov.Type.f16 and not _fits_half(values):
                raise EditRejected("its values are too large or too small for an input of type f16")
            outputs.append(add_node(tx, operator, outputs[-1], tx.constant(formula.shaped(values), element)))
    tx.graph.records[outputs[-1][0]].op.set_rt_info(str(formula.axis or 0), CHANNEL_AXIS_KEY)
    tx.graph.mark_dirty(outputs[-1][0])
    return outputs[1:]


def _fits_half(values: np.ndarray) -> bool:
    sizes, half = np.abs(values[values != 0]), np.finfo(np.float16)
    return bool(np.all((sizes >= half.smallest_subnormal) & (sizes <= half.max)))


def propagate_type(chain: Chain, element: ov.Type, start: int = 0) -> tuple[list[ov.Type], set[TensorRef]]:
    """If the node at `start` receives a wider type: each node's input type, and the redundant Converts."""
    elements, redundant, wider = [], set(), True
    for node in chain.path.nodes[start:]:
        elements.append(element)
        if node.role == "convert":
            converted = node.record.op.get_output_element_type(0)
            unchanged = converted in (element, node.record.op.get_input_element_type(0))
            if wider and (converted.is_integral() or unchanged):
                redundant.add(node.output)
                wider = converted != element
            else:
                element, wider = converted, False
    return elements, redundant


def bypass(tx: Transaction, chain: Chain, wider: ov.Type | None, *, start: int = 0) -> None:
    """Removes the nodes that the formula replaces, and unfreezes the other nodes of the chain.

    If the node at `start` now receives a `wider` type, the Converts that become redundant are removed too.
    """
    graph = tx.graph
    for name in chain.names(graph):
        tx.mark(name, None)
    redundant = set() if wider is None else propagate_type(chain, wider, start)[1]
    outputs = redundant.union(chain.absorbed)
    removed = [node for node in chain.path.nodes[start:] if node.output in outputs]
    rank = GraphQuery(graph).rank
    ranks = [(rank(node.source), rank(node.output)) for node in removed]
    for node, (before, after) in zip(reversed(removed), reversed(ranks), strict=True):
        source = node.source
        if before is not None and after is not None and (added := after - before):
            # A constant of higher rank than the input also added leading axes, by broadcasting.
            source = add_node(tx, "unsqueeze", source, i64_constant(tx, range(added)))
        replace_all_uses_with(tx, node.output, source)
        tx.discard(node.record.name)
