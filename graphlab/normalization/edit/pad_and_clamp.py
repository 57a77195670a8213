"""Rescales the pad values and clamp bounds that remain when a normalization is removed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.graph import Graph, TensorRef
from graphlab.normalization.edit.rewrite import i64_constant
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.data_path import PathNode
from graphlab.normalization.input.detect import Chain
from graphlab.opset.dtypes import holding_dtype, type_name


class Rescaling(NamedTuple):
    """The new values and element type for one Pad or clamp."""

    node: PathNode
    port: int
    """The port of the data input."""
    rank: int
    element: ov.Type
    fixed_values: list[np.ndarray]
    """Each is one value, or one for each channel in a shape that broadcasts."""


def plan_rescaling(graph: Graph, chain: Chain, elements: list[ov.Type]) -> list[Rescaling]:
    """The Pads and clamps that must change, given each node's new input type. Call this before any edit.

    The arithmetic that followed a Pad or clamp will now come before it, so the same arithmetic is applied
    to its fixed values. Every step is monotonic, so this is exact for bounds too.
    """
    query, found = GraphQuery(graph), []
    for at, (node, element) in enumerate(zip(chain.path.nodes, elements, strict=True)):
        if not node.fixed_values:
            continue
        rest, labels = chain.after(query, at), chain.path.labels[at]
        rest = replace(rest, dtype=rest.working_dtype, axis=-1, view=None)
        with np.errstate(all="ignore"):
            fixed_values = [rest.apply(np.full(rest.channels or 1, value)) for value in node.fixed_values]
        same = all(np.all(new == old) for new, old in zip(fixed_values, node.fixed_values, strict=True))
        if same and element == graph.output(node.output).get_element_type():
            continue
        if len(fixed_values) == 2:
            fixed_values = [np.minimum(*fixed_values), np.maximum(*fixed_values)]
        fixed_values = [
            values[:1].reshape(())
            if np.unique(values).size == 1
            else values.reshape(-1, *[1] * labels[::-1].index(chain.formula.axis))
            for values in fixed_values
        ]
        port, typed = node.record.sources.index(node.source), element if element.is_static() else ov.Type.f32
        found.append(Rescaling(node, port, len(labels), typed, fixed_values))
    return found


def rescale(tx: Transaction, plan: Rescaling) -> None:
    """Replaces the node, and keeps its name."""
    graph, name = tx.graph, plan.node.record.name
    known, source = set(graph.records), graph.records[name].sources[plan.port]
    output = (_pad if plan.node.record.type == "Pad" else _clamp)(tx, plan, source)
    new = sorted(graph.records.keys() - known)
    tx.inference.invalidate(new, same_rank=True)
    replace_node(tx, [name], name, [(plan.node.output, output)], output[0], new)


def _add_node(
    tx: Transaction, plan: Rescaling, make: Callable[..., ov.Node], *sources: TensorRef
) -> TensorRef:
    """Builds a node on a tensor whose new type and shape are not inferred yet."""
    data, *others = map(tx.graph.output, sources)
    placeholder = ops.parameter(ov.PartialShape.dynamic(plan.rank), plan.element)
    op = make(placeholder, *others)
    op.input(0).replace_source_output(data)
    return tx.attach(op, sources), 0


def _pad(tx: Transaction, plan: Rescaling, source: TensorRef) -> TensorRef:
    (fill,), name, element = plan.fixed_values, plan.node.record.name, type_name(plan.element)
    if np.isfinite(plan.node.fixed_values[0]) and np.abs(fill).max() > _largest(plan.element):
        raise EditRejected(f"{name!r} would have to pad with a value too large for {element}", nodes=[name])
    sides = tx.graph.records[name].sources[1:3]

    def padded(ref: TensorRef, value: np.ndarray) -> TensorRef:
        return _add_node(tx, plan, _constant_pad, ref, *sides, tx.constant(value, plan.element))

    if not fill.ndim:
        return padded(source, fill)
    # A Pad has one value for all channels.
    axis = plan.rank - fill.ndim
    split, _ = _add_node(tx, plan, partial(ops.split, num_splits=fill.size), source, i64_constant(tx, axis))
    channels = [padded((split, at), np.array(value)) for at, value in enumerate(fill.flat)]
    return tx.attach(ops.concat(list(map(tx.graph.output, channels)), axis), channels), 0


def _constant_pad(data: ov.Node, begin: ov.Output, end: ov.Output, fill: ov.Output) -> ov.Node:
    return ops.pad(data, begin, end, "constant", fill)


def _clamp(tx: Transaction, plan: Rescaling, source: TensorRef) -> TensorRef:
    largest = _largest(plan.element)
    low, high = (np.asarray(np.clip(values, -largest, largest)) for values in plan.fixed_values)
    if plan.node.record.type == "Clamp" and not low.ndim and not high.ndim:
        return _add_node(tx, plan, partial(ops.clamp, min_value=float(low), max_value=float(high)), source)
    for operator, values, neutral in (ops.maximum, low, -largest), (ops.minimum, high, largest):
        if np.any(values != neutral):
            source = _add_node(tx, plan, operator, source, tx.constant(values, plan.element))
    return source


def _largest(element: ov.Type) -> float:
    return float(np.finfo(holding_dtype(element)).max)
