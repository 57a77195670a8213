"""Extends a formula by one node of the data path. `dim` is the node's channel axis, counted from the end."""

import numpy as np

from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.assignments import assigned_channels
from graphlab.normalization.input.channel_axis import varying_axes
from graphlab.normalization.input.data_path import PathNode
from graphlab.normalization.input.formula import IDENTITY, Formula, Quantize, Standardize
from graphlab.opset.traits import RESHAPES


def is_real(query: GraphQuery, node: PathNode) -> bool:
    element = query.element_type(node.output)
    return bool(element.is_real() or element.is_dynamic())


def selected_channels(
    query: GraphQuery, node: PathNode, dim: int | None, width: int | None
) -> list[int] | None:
    """The channels that a node selects, if it selects along no other axis."""
    if node.slices is None or dim is None or not width:
        return None
    axis = dim + (query.rank(node.source) or 0)
    if node.slices.keys() != {axis}:
        return None
    return node.slices[axis].positions(query, node.source, axis, width) or None


def extend_formula(
    query: GraphQuery, node: PathNode, formula: Formula, dim: int | None, *, narrow: bool
) -> Formula | None:
    """The formula after arithmetic, a FakeQuantize or a Concat. None if no formula describes the result."""
    if node.assigns:
        if not (dim and formula.width and is_real(query, node)):
            return None
        effect = assigned_channels(query, node.source, node.names, dim, formula.width)
        return effect and formula.select(effect[0]).then(effect[1])
    if node.role == "concat":
        if dim is None or not formula.width:
            return None
        rank = query.rank(node.source) or 0
        if node.record.op.get_attributes()["axis"] % rank != dim + rank:
            return None
        formulas = [_branch_formula(query, branch, formula, dim, narrow) for branch in node.branches]
        return None if None in formulas else Formula.join([each for each in formulas if each])
    if not is_real(query, node):
        # Integer division rounds, and other integer arithmetic can overflow unless the type was widened.
        widened = narrow and query.element_type(node.output).bitwidth > 16
        if node.record.type == "Divide" or not widened:
            return None
    vectors = _vectors(query, node, dim)
    if vectors is None:
        return None
    width = max(vector.size for vector in vectors)
    if width > 1 and formula.width != width:
        if formula.width != 1:
            return None
        formula = formula.select([0] * width)
    with np.errstate(all="ignore"):
        stage = _stage(node, vectors)
        mean, std = formula.then(stage).overall
        usable = np.isfinite(np.float32(mean)).all() and np.isfinite(np.float32(std)).all() and std.all()
    if isinstance(stage, Quantize) and np.any(stage.low >= stage.high):
        return None
    return formula.then(stage) if usable else None


def _branch_formula(
    query: GraphQuery, branch: tuple[PathNode, ...], formula: Formula, dim: int, narrow: bool
) -> Formula | None:
    """The formula of one Concat input. Inside the branch, a single channel may have no channel axis."""
    flat = False
    for node in branch:
        if node.role == "convert":
            continue
        after: Formula | None = None
        if node.role != "move":
            if query.rank(node.source) == query.rank(node.output):
                after = extend_formula(query, node, formula, None if flat else dim, narrow=narrow)
        elif node.record.type in RESHAPES:
            after = formula if _toggles_axis(query, node, dim, flat) else None
            flat = not flat
        elif node.slices == {}:
            continue
        elif node.slices and not flat and (positions := selected_channels(query, node, dim, formula.width)):
            after, flat = formula.select(positions), any(each.drops_axis for each in node.slices.values())
        if after is None:
            return None
        formula = after
    return None if flat else formula


def _toggles_axis(query: GraphQuery, node: PathNode, dim: int, flat: bool) -> bool:
    """Whether a reshape only removes or restores a channel axis of size 1."""
    before, after = query.shape(node.source), query.shape(node.output)
    full, squeezed = (after, before) if flat else (before, after)
    if not full or squeezed is None or len(full) != len(squeezed) + 1:
        return False
    axis = dim + len(full)
    if node.record.type != "Reshape" and len(node.record.sources) > 1:
        return query.axes(node.record.sources[1], len(full)) == [axis]
    return full[:axis] + full[axis + 1 :] == squeezed and squeezed.count(None) < 2


def _vectors(query: GraphQuery, node: PathNode, dim: int | None) -> list[np.ndarray] | None:
    """The node's constants, as scalars or per-channel vectors. None if one varies along another axis."""
    record = node.record
    if record.type == "Negative":
        return [np.array([-1.0])]
    before, after = query.shape(node.source) or (), query.shape(node.output) or ()
    for axis in range(-len(after), 0):
        old = before[axis] if -axis <= len(before) else 1
        if old == 1 and after[axis] != 1 and axis != dim:
            return None
    vectors = []
    for ref in record.sources:
        if ref == node.source:
            continue
        values = query.broadcast_value(ref)
        if values is None or not values.size:
            return None
        if record.type == "BatchNormInference":
            values = values.reshape(-1, *[1] * (len(before) - 2))
        axes = varying_axes(values)
        if axes == [dim] or (dim and -dim <= values.ndim and not axes):
            vector = np.moveaxis(values, dim or 0, 0).reshape(values.shape[dim or 0], -1)[:, 0]
        elif np.all(values == values.flat[0]):
            vector = values.ravel()[:1]
        else:
            return None
        vectors.append(vector.astype(np.float64))
    return vectors


def _stage(node: PathNode, vectors: list[np.ndarray]) -> Standardize | Quantize:
    record, (zero, one), first = node.record, IDENTITY, vectors[0]
    if record.type == "FakeQuantize":
        return Quantize(*vectors, np.array([record.op.get_attributes()["levels"] - 1.0]))  # type: ignore[call-arg]
    if record.type == "BatchNormInference":
        gamma, beta, mean, variance = vectors
        std = np.sqrt(variance + record.op.get_attributes()["epsilon"]) / gamma
        return Standardize(mean - beta * std, std)
    if record.type == "Add":
        return Standardize(-first, one)
    if record.type == "Subtract":
        return Standardize(first, one if record.sources[0] == node.source else -one)
    return Standardize(zero, first if record.type == "Divide" else 1 / first)


def rounding_quantizer(query: GraphQuery, node: PathNode) -> Quantize | None:
    """The FakeQuantize, if it only rounds and is per-tensor, so that it commutes with channel reordering."""
    vectors = _vectors(query, node, None)
    if vectors is None:
        return None
    stage = _stage(node, vectors)
    assert isinstance(stage, Quantize)
    return stage if stage.low < stage.high and stage.only_rounds() else None
