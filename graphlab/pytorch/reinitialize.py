"""`reinitialize`: fresh weights from the distributions of `torch.nn`'s layers. Needs no torch."""

import math
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from graphlab.edits.build.weights import ConstantBuilder
from graphlab.edits.history import History
from graphlab.edits.ops import targets as target_lists
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditError, EditRejected
from graphlab.graph.constants import stored_constant
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import shape_of, type_name
from graphlab.opset.traits import GROUPED, WEIGHTS
from graphlab.pytorch.to_torch.trainable import learned, uses, weights
from graphlab.text import join_names

Draw = Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]

_RECURRENT = frozenset(cell + kind for cell in ("GRU", "LSTM", "RNN") for kind in ("Cell", "Sequence"))
_BETWEEN_LAYER_AND_BIAS = frozenset({"BatchNormInference", "Convert", "FakeQuantize", "Reshape", "Transpose"})


def reinitialize(history: History, targets: Any, seed: Any, in_normalization: Callable[[str], bool]) -> None:
    history.require_valid(EditError, "reinitialize")
    graph = history.graph
    found = target_lists.subgraphs(graph, targets)
    with history.edit(f"reinitialize {target_lists.title(found)}") as tx:
        if not isinstance(seed, int | np.integer) or isinstance(seed, bool) or seed < 0:
            raise EditRejected(f"the seed must be an integer of 0 or more, and is {seed!r}")
        named = [name for names in found for name in names]
        tx.mention(*named)
        argument = target_lists.serialize(graph, found, target_lists.is_list(targets))
        draws = _plan(tx, graph.with_bodies(named), in_normalization)
        widened = [name for name, draw in draws.items() if _write(tx, name, draw, int(seed))]
        if draws:
            tx.record_call("reinitialize", argument, seed=int(seed))
        if widened:
            tx.warnings.append(f"The weights {join_names(widened)} were quantized, and are now floats.")


def _plan(tx: Transaction, nodes: set[str], in_normalization: Callable[[str], bool]) -> dict[str, Draw]:
    """How to draw each constant of these nodes."""
    graph = tx.graph
    statistics = {
        ref[0]
        for record in graph.records.values()
        if record.type == "BatchNormInference"
        for ref in record.sources[3:]
        if graph.records[ref[0]].type == "Constant"
    }
    draws, frozen, unknown, shared = {}, [], [], []
    for name in graph.sorted([*learned(graph), *statistics]):
        used = uses(graph, name, math.prod(graph.output((name, 0)).get_shape()))
        own = [(consumer, port) for consumer, port in used if name in nodes or consumer.name in nodes]
        if not own:
            continue
        if any(map(graph.frozen_by, [name, *(each.name for each, _ in used)])) or (
            name not in statistics and name not in weights(graph)
        ):
            frozen.append(name)
        elif draw := _distribution(graph, *own[0], in_normalization):
            draws[name] = draw
            shared += [consumer.name for consumer, port in used if (consumer, port) not in own]
        else:
            unknown.append(name)
    if not (draws or frozen or unknown) and nodes:
        raise EditRejected("there are no weights there")
    if frozen and not draws:
        tx.warnings.append(f"Nothing changed in {join_names(frozen)}: frozen weights are left alone.")
    if unknown:
        tx.warnings.append(f"PyTorch has no default for {join_names(unknown)}, so the values stayed.")
    if shared:
        tx.warnings.append(f"The new weights are shared with {join_names(dict.fromkeys(shared))}.")
    return draws


def _distribution(
    graph: Graph, consumer: NodeRecord, port: int, in_normalization: Callable[[str], bool]
) -> Draw | None:
    op_type, attrs = consumer.type, consumer.op.get_attributes()
    if op_type == "BatchNormInference":
        gamma = 0 if consumer.op.get_type_info().version_id == "opset1" else 1
        return _filled(port in (gamma, 4))
    if op_type == "GroupNormalization":
        return _filled(port == 1)
    if op_type == "PRelu":
        return _filled(0.25)
    if op_type == "Gather" or op_type.startswith("Embedding"):
        return lambda random, shape: random.standard_normal(shape, np.float32)
    if op_type in _RECURRENT:
        is_bias = port == {"LSTMSequence": 6, "GRUCell": 4, "RNNCell": 4}.get(op_type, 5)
        return _recurrent(attrs["hidden_size"], is_bias, attrs.get("linear_before_reset", False))
    if op_type in ("Add", "Subtract", "Multiply", "Divide") and in_normalization(consumer.name):
        return _filled(op_type in ("Multiply", "Divide"))
    if op_type == "Add":
        consumer = _layer_before(graph, consumer.sources[1 - port][0])
        port = 1 if consumer.type not in WEIGHTS else WEIGHTS[consumer.type].port
    fan_in = _fan_in(consumer, port) if consumer.type in WEIGHTS else None
    return _uniform(fan_in) if fan_in else None


def _layer_before(graph: Graph, name: str) -> NodeRecord:
    def before(name: str) -> list[str]:
        record = graph.records[name]
        return [record.sources[0][0]] if record.type in _BETWEEN_LAYER_AND_BIAS else []

    return graph.records[reachable([name], before)[-1]]


def _fan_in(layer: NodeRecord, port: int) -> int | None:
    """The size of PyTorch's weight without its first axis. A transposed convolution counts its outputs."""
    shape = shape_of(layer.op.get_input_partial_shape(port))
    if not shape or None in shape:
        return None
    if layer.type == "MatMul":
        transposed = layer.op.get_attributes()["transpose_b" if port else "transpose_a"]
        return shape[-1 if len(shape) == 1 or transposed == bool(port) else -2]
    return math.prod(size or 0 for size in shape[1 + (layer.type in GROUPED) :])


def _filled(value: float) -> Draw:
    return lambda _, shape: np.full(shape, value, np.float32)


def _uniform(fan_in: int) -> Draw:
    bound = np.float32(fan_in**-0.5)
    return lambda random, shape: (random.random(shape, np.float32) * 2 - 1) * bound


def _recurrent(hidden_size: int, is_bias: bool, linear_before_reset: bool) -> Draw:
    def draw(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        values = _uniform(hidden_size)(random, shape)
        # OpenVINO stores the sum of PyTorch's two biases, except for the last gate of PyTorch's GRU.
        summed = values[..., : 2 * hidden_size] if linear_before_reset else values
        summed += _uniform(hidden_size)(random, summed.shape) if is_bias else 0
        return values

    return draw


def _write(tx: Transaction, name: str, draw: Draw, seed: int) -> bool:
    """Returns whether the weight was quantized."""
    graph, old = tx.graph, (name, 0)
    # A weight's values do not depend on the other targets.
    random = np.random.default_rng([seed, zlib.crc32(name.encode())])
    values = np.asarray(draw(random, tuple(graph.output(old).get_shape())))
    stored = stored_constant(graph.records[name].op).get_element_type()
    if type_name(stored) == "f16":
        # Random numbers are as good when they are rounded, and then the weight stays compressed.
        values = values.astype(np.float16).astype(np.float32)
    builder, record = ConstantBuilder(tx), graph.records[name]
    fresh = builder.stored_like(record.op, values, record.op.get_element_type())
    new = builder.attach(fresh.output(0), record.place)
    replace_node(tx, [name], name, [(old, new)], new[0], [new[0]])
    return stored.bitwidth <= 8 < stored_constant(graph.records[name].op).get_element_type().bitwidth
