"""Folds a batch norm with fixed statistics into the weights and bias of the layer before it."""

from typing import NamedTuple

import numpy as np

from graphlab.graph.constants import stored_constant
from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.edit.replacement import Replacement, data_ends
from graphlab.normalization.edit.rewrite import value_consumers
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.inner.affine import SCALES, SHIFTS, AffineStep, as_affine_step
from graphlab.normalization.inner.formula import NotFusable
from graphlab.opset.dtypes import type_name
from graphlab.opset.traits import ARITHMETIC, CONVOLUTIONS, GROUPED, WEIGHTS

EPSILON = 1e-5
"""PyTorch's default."""


class ScaleAndShift(NamedTuple):
    """`x * scale + shift`, with one value for each channel."""

    axis: int
    """Counted from the end."""
    scale: np.ndarray
    shift: np.ndarray


def fuse_batch_norm(replacement: Replacement) -> tuple[str, str]:
    """Returns the node that computes it now, and what it became."""
    query = GraphQuery(replacement.tx.graph)
    source, end = data_ends(query, replacement.names)
    records = [query.producer((name, 0)) for name in replacement.names]
    records = [record for record in records if not query.is_broadcast_constant((record.name, 0))]
    records = [record for record in records if not query.is_from_shapes((record.name, 0))]
    effect = _effect(query, records)
    try:
        for record in records[:-1]:
            _require_one_consumer(query, (record.name, 0))
        layer = _fold(replacement, query, effect, source, end)
    except NotFusable:
        if _fuse_statistics(replacement, query, records, source, end):
            return end[0], "BatchNormInference"
        raise
    return layer, f"the weights of {layer!r}"


def _vector(query: GraphQuery, ref: TensorRef) -> np.ndarray:
    value = query.broadcast_value(ref) if query.is_broadcast_constant(ref) else None
    if value is None:
        raise NotFusable(f"{ref[0]!r} is known only at run time")
    if value.size != max(value.shape, default=1):
        raise NotFusable(f"{ref[0]!r} varies along more than the channel axis")
    return value.astype(np.float64).ravel()


def _constant_of(step: AffineStep) -> TensorRef:
    return step.record.sources[step.record.sources[0] == step.source]


def _effect(query: GraphQuery, records: list[NodeRecord]) -> ScaleAndShift:
    axis, scale, shift = 0, np.ones(1), np.zeros(1)
    for record in records:
        if record.type == "BatchNormInference":
            # The first version takes gamma and beta before the data.
            data = record.sources[2 if record.op.get_type_info().version_id == "opset1" else 0]
            gamma, beta, mean, variance = (_vector(query, ref) for ref in record.sources if ref != data)
            with np.errstate(all="ignore"):
                scale = gamma / np.sqrt(variance + record.op.get_attributes()["epsilon"])
            order = query.integers(records[0].sources[1]) if len(records) > 1 else None
            axis, shift = (order[1] if order else 1) - (query.rank(data) or 0), beta - mean * scale
        elif record.type in ARITHMETIC and (step := as_affine_step(query, record)):
            function, vector = getattr(np, record.type.lower()), _vector(query, _constant_of(step))
            if query.rank(step.source) != query.rank((record.name, 0)):
                raise NotFusable(f"{record.name!r} adds axes by broadcasting")
            with np.errstate(all="ignore"):
                scale = function(scale, vector) if record.type in SCALES else scale
                axis, shift = min(step.axes, default=axis), function(shift, vector)
        elif record.type != "Transpose":
            verb = "quantizes" if record.type == "FakeQuantize" else "converts"
            raise NotFusable(f"{record.name!r} {verb} its intermediate values")
    if not np.isfinite(scale).all() or not np.isfinite(shift).all():
        raise NotFusable("its scale or shift is not finite")
    return ScaleAndShift(axis, *np.broadcast_arrays(scale, shift))


def _require_one_consumer(query: GraphQuery, ref: TensorRef) -> None:
    if len(value_consumers(query.graph, ref)) > 1:
        raise NotFusable(f"another node or a model output consumes {ref[0]!r}, and would change too")


def _bias(query: GraphQuery, record: NodeRecord, axis: int) -> AffineStep | None:
    """The node, if it adds a constant that varies at most along the channel axis."""
    step = as_affine_step(query, record) if record.type == "Add" else None
    fits = step and step.axes <= {axis} and query.shape(step.source) == query.shape((record.name, 0))
    return step if step and fits and query.broadcast_value(_constant_of(step)) is not None else None


def _fold(
    replacement: Replacement, query: GraphQuery, effect: ScaleAndShift, source: TensorRef, end: TensorRef
) -> str:
    axis, scale, shift = effect
    bias = _bias(query, query.producer(source), axis)
    layer = query.producer(bias.source if bias else source)
    if layer.type not in (*CONVOLUTIONS, "MatMul") or not query.producer(layer.sources[1]).constant:
        raise NotFusable(f"it follows {layer.name!r}, a {layer.type}, and not a layer with weights")
    if query.producer(layer.sources[1]).type == "FakeQuantize":
        raise NotFusable(f"the weights of {layer.name!r} are quantized at run time, to fixed ranges")
    for ref in {source, (layer.name, 0)}:
        _require_one_consumer(query, ref)
    replacement.require_unlocked(layer.name, source[0], layer.sources[1][0])
    element = query.element_type(source)
    weights = query.value(layer.sources[1])
    if weights is None or not element.is_real():
        raise NotFusable(f"the weights of {layer.name!r} cannot be read as real numbers")
    factors = _factors(query, layer, weights.shape, effect)
    scaled = weights * factors
    if (
        element.bitwidth < 32
        and np.abs(scaled).max() > np.finfo(np.float16).max
        and type_name(element) == "f16"
    ):
        raise NotFusable(f"the weights of {layer.name!r} would be too large for f16")

    output, shape = source, (1,) * ((query.rank(source) or 0) + axis) + (-1,) + (1,) * (-axis - 1)
    if bias:
        shift = shift + _vector(query, _constant_of(bias)) * scale
    elif len(after := value_consumers(query.graph, end)) == 1 and not replacement.tx.locks(after[0][0]):
        # The layer's own bias comes after a batch norm that was put directly on the layer.
        later = _bias(query, query.graph.records[after[0][0]], axis)
        if later and not _starts_batch_norm(query, later):
            bias, shift = later, shift + _vector(query, _constant_of(later))
    if np.any(np.abs(scale - 1) > 1e-6):
        replacement.set_operand(layer, 1, _new_weights(replacement, layer, scaled, factors))
    if bias:
        new = replacement.constant(shift.reshape(shape), element, like=_constant_of(bias))
        replacement.set_operand(bias.record, bias.record.sources.index(_constant_of(bias)), new)
    else:
        output = replacement.add("add", source, replacement.constant(shift.reshape(shape), element))
    replacement.finish(source, end, output)
    return layer.name


def _new_weights(
    replacement: Replacement, layer: NodeRecord, scaled: np.ndarray, factors: np.ndarray
) -> TensorRef:
    graph, ref = replacement.tx.graph, layer.sources[1]
    if stored_constant(graph.records[ref[0]].op).get_element_type().bitwidth > 8:
        return replacement.constant(scaled, graph.output(ref).get_element_type(), like=ref)
    weight = graph.records[ref[0]]
    full = np.broadcast_to(factors, scaled.shape)
    if weight.type == "Constant" and (new := replacement.rescaled(weight, full)):
        return new
    raise NotFusable(f"the weights of {layer.name!r} are quantized, and have no float32 scales of their own")


def _starts_batch_norm(query: GraphQuery, step: AffineStep) -> bool:
    """Whether a per-channel scale follows, so that the Add may be the mean of another batch norm."""
    scales = [each for each in query.consumers((step.record.name, 0)) if each.type in SCALES]
    return any(as_affine_step(query, each) for each in scales)


def _factors(
    query: GraphQuery, layer: NodeRecord, shape: tuple[int, ...], effect: ScaleAndShift
) -> np.ndarray:
    """The scale in a shape that broadcasts over the layer's weights."""
    if layer.type == "MatMul":
        axes = [len(shape) - 1 - layer.op.get_attributes()["transpose_b"]] if len(shape) > 1 else []
        channel_axis = -1
    else:
        axes = [0] * (layer.type in GROUPED) + [WEIGHTS[layer.type].output_axis or 0]
        channel_axis = 1 - (query.rank((layer.name, 0)) or 0)
    sizes = [size if axis in axes else 1 for axis, size in enumerate(shape)]
    if not axes or effect.axis != channel_axis or np.prod(sizes) != effect.scale.size:
        raise NotFusable(f"its channels are not the output channels of {layer.name!r}")
    return effect.scale.reshape(sizes)


def _fuse_statistics(
    replacement: Replacement, query: GraphQuery, records: list[NodeRecord], source: TensorRef, end: TensorRef
) -> bool:
    """Makes `(x - mean) / std * gamma + beta` one operator. A bare scale and shift has no statistics."""
    steps = [step for record in records if (step := as_affine_step(query, record))]
    kinds = [step.record.type in SHIFTS for step in steps]
    if kinds != [True, False, False, True] or steps[0].axes != {1 - (query.rank(source) or 0)}:
        return False
    shift, scale, gamma, beta = (_effect(query, [step.record]) for step in steps)
    with np.errstate(all="ignore"):
        square = scale.scale**-2
    element = query.element_type(source)
    if not (np.all(scale.scale > 0) and square.max() < np.finfo(np.float32).max and element.bitwidth >= 32):
        return False
    epsilon = min(EPSILON, float(square.min()) / 2)
    vectors = [gamma.scale, beta.shift, -shift.shift, square - epsilon]
    constants = [replacement.constant(vector, element) for vector in vectors]
    replacement.finish(
        source, end, replacement.add("batch_norm_inference", source, *constants, epsilon=epsilon)
    )
    return True
