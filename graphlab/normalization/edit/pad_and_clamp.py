"""Pads and clamps that stay when a normalization goes, rebuilt for the values that then reach them."""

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
from graphlab.normalization.edit.rewrite import integers
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.chain import Link
from graphlab.normalization.input.detect import Chain
from graphlab.opset.dtypes import holding_dtype, type_name


class Relevelling(NamedTuple):
    """What one pad or clamp must become."""

    link: Link
    port: int
    """Where it reads the input's values."""
    rank: int
    element: ov.Type
    levels: list[np.ndarray]
    """Each is one value, or one for each channel in a shape that broadcasts."""


def relevellings(graph: Graph, chain: Chain, elements: list[ov.Type]) -> list[Relevelling]:
    """Those that must change, given the type that each link of the run will read. Ask before any edit.

    What followed a pad or a clamp will come before it, so its levels go through the same steps. Every step
    is monotonic, which makes that exact for bounds too.
    """
    probe, found = Probe(graph), []
    for at, (link, element) in enumerate(zip(chain.run.links, elements, strict=True)):
        if not link.levels:
            continue
        rest, labels = chain.after(probe, at), chain.run.labels[at]
        rest = replace(rest, dtype=rest.working_dtype, axis=-1, view=None)
        with np.errstate(all="ignore"):
            levels = [rest.apply(np.full(rest.channels or 1, level)) for level in link.levels]
        same = all(np.all(new == old) for new, old in zip(levels, link.levels, strict=True))
        if same and element == graph.output(link.output).get_element_type():
            continue
        if len(levels) == 2:
            levels = [np.minimum(*levels), np.maximum(*levels)]
        levels = [
            values[:1].reshape(())
            if np.unique(values).size == 1
            else values.reshape(-1, *[1] * labels[::-1].index(chain.formula.axis))
            for values in levels
        ]
        port, typed = link.record.sources.index(link.source), element if element.is_static() else ov.Type.f32
        found.append(Relevelling(link, port, len(labels), typed, levels))
    return found


def relevel(tx: Transaction, plan: Relevelling) -> None:
    """Replaces the operator, under its name."""
    graph, name = tx.graph, plan.link.record.name
    known, source = set(graph.records), graph.records[name].sources[plan.port]
    made = (_pad if plan.link.record.type == "Pad" else _clamp)(tx, plan, source)
    new = sorted(graph.records.keys() - known)
    tx.inference.suspect(new, same_rank=True)
    replace_node(tx, [name], name, [(plan.link.output, made)], made[0], new)


def _operate(
    tx: Transaction, plan: Relevelling, make: Callable[..., ov.Node], *sources: TensorRef
) -> TensorRef:
    """An operator on a tensor whose new type and shape are not inferred yet."""
    data, *others = map(tx.graph.output, sources)
    stand_in = ops.parameter(ov.PartialShape.dynamic(plan.rank), plan.element)
    op = make(stand_in, *others)
    op.input(0).replace_source_output(data)
    return tx.attach(op, sources), 0


def _pad(tx: Transaction, plan: Relevelling, source: TensorRef) -> TensorRef:
    (fill,), name = plan.levels, plan.link.record.name
    if np.isfinite(plan.link.levels[0]) and np.abs(fill).max() > _largest(plan.element):
        raise EditRejected(f"{name!r} would have to pad with a value too large for {type_name(plan.element)}")
    sides = tx.graph.records[name].sources[1:3]

    def padded(ref: TensorRef, value: np.ndarray) -> TensorRef:
        return _operate(tx, plan, _constant_pad, ref, *sides, tx.constant(value, plan.element))

    if not fill.ndim:
        return padded(source, fill)
    # A Pad has one value for all channels.
    axis = plan.rank - fill.ndim
    split, _ = _operate(tx, plan, partial(ops.split, num_splits=fill.size), source, integers(tx, axis))
    pieces = [padded((split, at), np.array(value)) for at, value in enumerate(fill.flat)]
    return tx.attach(ops.concat(list(map(tx.graph.output, pieces)), axis), pieces), 0


def _constant_pad(data: ov.Node, begin: ov.Output, end: ov.Output, fill: ov.Output) -> ov.Node:
    return ops.pad(data, begin, end, "constant", fill)


def _clamp(tx: Transaction, plan: Relevelling, source: TensorRef) -> TensorRef:
    largest = _largest(plan.element)
    low, high = (np.asarray(np.clip(values, -largest, largest)) for values in plan.levels)
    if plan.link.record.type == "Clamp" and not low.ndim and not high.ndim:
        return _operate(tx, plan, partial(ops.clamp, min_value=float(low), max_value=float(high)), source)
    for operator, values, neutral in (ops.maximum, low, -largest), (ops.minimum, high, largest):
        if np.any(values != neutral):
            source = _operate(tx, plan, operator, source, tx.constant(values, plan.element))
    return source


def _largest(element: ov.Type) -> float:
    return float(np.finfo(holding_dtype(element)).max)
