"""The check that a pruned model is right: it must equal the original with the removed channels zeroed.

Both models run in plain OpenVINO. Zeroed means that no layer and no normalization reads those channels.
graphlab says only where they are. If it is wrong about that, the two models compute different things.
"""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.graph import Graph
from graphlab.pruning.coupling import coupling_of
from graphlab.pruning.removal import Removal

_FLOAT = {"INFERENCE_PRECISION_HINT": "f32", "LP_TRANSFORMS_MODE": False, "INFERENCE_NUM_THREADS": 1}
_EXACT = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": 0, "KV_CACHE_PRECISION": "f32"}
_STATISTICS = {"MVN", "NormalizeL2", "ReduceMean", "ReduceSum", "ReduceL1", "ReduceL2", "ReduceMax"}


def compiled(model: ov.Model) -> ov.CompiledModel:
    return ov.Core().compile_model(model, "CPU", _FLOAT | _EXACT)


def zeroed(original: ov.Model, kept: Mapping[str, Sequence[int]]) -> ov.Model:
    """A copy of the model in which the channels that are not in `kept` are computed, but never read."""
    graph = Graph(original.clone())
    coupling = coupling_of(graph)
    gone = [np.delete(coupling.layer_units(name), list(indices)) for name, indices in kept.items()]
    removal = Removal(coupling, np.concatenate(gone))
    for name in graph.order():
        record = graph.records[name]
        if layer := coupling.layers.get(name):
            port, axes = 1 - layer.weight_port, [layer.data_axis]
        elif record.type == "GroupNormalization":
            port, axes = 0, [1]
        elif record.type in _STATISTICS and not record.constant and name not in coupling.arithmetic:
            port, axes = 0, list(np.ravel(coupling.values(record.sources[1])))  # type: ignore[arg-type]
        else:
            continue
        tensor, masks = coupling.tensors[record.sources[port]], []
        for axis in axes:
            if (stay := removal.kept(tensor[axis])) is not None:
                size = (coupling.shapes[record.sources[port]] or ())[axis]
                masks.append(np.isin(np.arange(size), stay).reshape(-1, *[1] * (-1 - axis % -len(tensor))))
        if masks:
            _ignore_channels(record.op, port, reduce(np.logical_and, masks))
    return graph.model


def _ignore_channels(op: ov.Node, port: int, mask: np.ndarray) -> None:
    x, kind, attrs = op.input_value(port), op.get_type_name(), op.get_attributes()

    def number(value: object) -> ov.Node:
        return ops.convert(ops.constant(np.array(value, np.float32)), x.get_element_type())

    def masked(tensor: ov.Output | ov.Node, fill: float = 0) -> ov.Node:
        return ops.select(ops.constant(mask), tensor, number(fill))

    def mean(tensor: ov.Output | ov.Node, keep_dims: bool = True) -> ov.Node:
        ones = masked(ops.broadcast(number(1), ops.shape_of(tensor)))
        if kind == "GroupNormalization":
            shape = [0, attrs["num_groups"], -1]
            total, count = (ops.reshape(each, shape, True) for each in (masked(tensor), ones))
            ratio = ops.reduce_sum(total, [2], True) / ops.reduce_sum(count, [2], True)
            return ops.reshape(ops.broadcast(ratio, ops.shape_of(total)), ops.shape_of(tensor), False)
        total, count = (ops.reduce_sum(each, op.input_value(1), keep_dims) for each in (masked(tensor), ones))
        return total / count

    if kind == "ReduceMean":
        new = mean(x, attrs["keep_dims"])
    elif kind in ("MVN", "GroupNormalization"):
        new = ops.subtract(x, mean(x))
        variance, epsilon = mean(new * new), number(attrs.get("eps", attrs.get("epsilon")))
        if attrs.get("normalize_variance", True):
            outside = attrs.get("eps_mode", "").lower() == "outside_sqrt"
            new = new / (ops.sqrt(variance) + epsilon if outside else ops.sqrt(variance + epsilon))
        if kind == "GroupNormalization":
            scale, bias = (ops.reshape(op.input_value(each), list(mask.shape), False) for each in (1, 2))
            new = new * scale + bias
    else:
        op.input(port).replace_source_output(masked(x, -1e30 if kind == "ReduceMax" else 0).output(0))
        return
    for consumer in op.output(0).get_target_inputs():
        consumer.replace_source_output(new.output(0))


def worst_error(
    original: ov.Model, pruned: ov.Model, kept: Mapping[str, Sequence[int]], inputs: Sequence[np.ndarray]
) -> float:
    """The largest relative L2 error at the output of any convolution or MatMul, on the channels that stay.

    The model's outputs count too, unless they are sorted, as detections are.
    """
    reference = zeroed(original, kept)
    types = {op.get_friendly_name(): op.get_type_name() for op in pruned.get_ordered_ops()}
    names = [op.get_friendly_name() for op in reference.get_ordered_ops()]
    layers = [name for name in names if name in kept or types.get(name) in ("Convolution", "MatMul")]
    sorts = not {"DetectionOutput", "NonMaxSuppression", "TopK"}.isdisjoint(types.values())

    def run(model: ov.Model) -> list[np.ndarray]:
        nodes = {op.get_friendly_name(): op for op in model.get_ordered_ops()}
        results = [ops.result(nodes[name]) for name in layers] + ([] if sorts else model.get_results())
        probed = ov.Model(results, model.get_sinks(), model.get_parameters())
        return list(compiled(probed)(list(inputs)).to_tuple())

    errors = []
    for number, (expected, actual) in enumerate(zip(run(reference), run(pruned.clone()), strict=True)):
        if number < len(layers) and expected.shape != actual.shape:
            if layers[number] not in kept:
                continue
            (axis,) = np.flatnonzero(np.not_equal(expected.shape, actual.shape))
            expected = expected.take(kept[layers[number]], axis)
        expected = expected.astype(np.float64)
        errors.append(np.linalg.norm(actual - expected) / (np.linalg.norm(expected) or 1))
    return float(np.max(errors))
