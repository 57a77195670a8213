"""Taking an input's normalization out of a draft, and spelling one into it."""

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
from graphlab.normalization.input.chain import STATED_AXIS, Link
from graphlab.normalization.input.detect import Chain
from graphlab.normalization.input.formula import Formula


def onlookers(graph: Graph, links: Sequence[Link], *, shapes_too: bool = False) -> list[str]:
    """The nodes and model outputs that read a tensor before the last link's output, without being links."""
    inside = {name for link in links for name in link.names}
    made = (ref for name in inside - {links[-1].record.name} for ref in graph.outputs(name))
    consumers = {consumer for ref in (links[0].source, *made) for consumer, _ in graph.consumers(ref)}
    return [
        output_name(graph, name) if graph.records[name].type == "Result" else name
        for name in graph.sorted(consumers - inside - graph.dangling)
        if shapes_too or graph.records[name].type != "ShapeOf"
    ]


def operate(tx: Transaction, operator: str, *sources: TensorRef, **attrs: object) -> TensorRef:
    outputs = map(tx.graph.output, sources)
    return tx.attach(getattr(ops, operator)(*outputs, **attrs), sources), 0


def integers(tx: Transaction, values: ArrayLike) -> TensorRef:
    return tx.constant(np.array(values), ov.Type.i64)


def spell_out(tx: Transaction, ref: TensorRef, formula: Formula) -> list[TensorRef]:
    """Adds the operators of a formula after a tensor, and returns their outputs. Nothing reads them yet."""
    made = [ref]
    element = tx.graph.output(ref).get_element_type()
    if element.is_integral():
        element = ov.Type.f32
        made.append(operate(tx, "convert", ref, destination_type=element))
    if formula.order and formula.axis:
        order, rank = formula.order, tx.graph.output(ref).get_partial_shape().rank
        # OpenVINO 2026.5 fuses a Gather on axis 1 into a following Convolution backwards. That shows only
        # in an order that is not its own inverse, and does not happen to an axis counted from the end.
        harmless = np.array_equal(np.argsort(order), order)
        axis = formula.axis + (rank.get_length() if harmless and rank.is_static else 0)
        made.append(operate(tx, "gather", made[-1], integers(tx, order), integers(tx, axis)))
    mean, std = formula.overall
    for operator, values, neutral in ("subtract", mean, 0), ("divide", std, 1):
        if np.any(values != neutral):
            if element == ov.Type.f16 and not _fits_half(values):
                raise EditRejected("its numbers are too large or too small for an input of type f16")
            made.append(operate(tx, operator, made[-1], tx.constant(formula.shaped(values), element)))
    graph = tx.graph
    graph.records[made[-1][0]].op.set_rt_info(str(formula.axis or 0), STATED_AXIS)
    graph.mark_dirty(made[-1][0])
    return made[1:]


def _fits_half(values: np.ndarray) -> bool:
    sizes, half = np.abs(values[values != 0]), np.finfo(np.float16)
    return bool(np.all((sizes >= half.smallest_subnormal) & (sizes <= half.max)))


def retyped(chain: Chain, element: ov.Type, start: int = 0) -> tuple[list[ov.Type], set[TensorRef]]:
    """With a wider type given to the link at `start`: what each then reads, and the Converts left idle."""
    elements, idle, wider = [], set(), True
    for link in chain.run.links[start:]:
        elements.append(element)
        if link.role == "convert":
            made = link.record.op.get_output_element_type(0)
            if wider and (made.is_integral() or made in (element, link.record.op.get_input_element_type(0))):
                idle.add(link.output)
                wider = made != element
            else:
                element, wider = made, False
    return elements, idle


def bypass(tx: Transaction, chain: Chain, wider: ov.Type | None, *, start: int = 0) -> None:
    """Joins the neighbours of every link whose work the formula does, and unfreezes the others.

    If the values reach the link at `start` in a `wider` type than before, the Converts to it go too.
    """
    graph = tx.graph
    for name in chain.names(graph):
        tx.mark(name, None)
    idle = set() if wider is None else retyped(chain, wider, start)[1]
    going = [link for link in chain.run.links[start:] if link.output in chain.taken or link.output in idle]
    ranks = [
        [graph.output(ref).get_partial_shape().rank for ref in (link.source, link.output)] for link in going
    ]
    for link, (before, after) in zip(reversed(going), reversed(ranks), strict=True):
        source = link.source
        if before.is_static and (added := after.get_length() - before.get_length()):
            # A constant with more axes than the input also added those axes.
            source = operate(tx, "unsqueeze", source, integers(tx, range(added)))
        replace_all_uses_with(tx, link.output, source)
        tx.discard(link.record.name)
