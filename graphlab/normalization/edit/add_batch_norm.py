"""`add_batch_norm`: batch norms that change nothing until they are trained."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.edits.build import operands
from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.history import History
from graphlab.edits.ops import targets as target_lists
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditError, EditRejected, Suggestion
from graphlab.graph import lookup
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Tensor
from graphlab.graph.names import serialize_tensor
from graphlab.normalization.edit.fuse_batch_norm import EPSILON
from graphlab.normalization.edit.rewrite import value_consumers
from graphlab.normalization.graph_query import GraphQuery
from graphlab.opset.dtypes import format_shape, holding_dtype, type_name
from graphlab.opset.traits import ACTIVATIONS, ELEMENTWISE
from graphlab.text import join_names, plural, unique_name

Measure = Callable[[dict[TensorRef, int]], dict[TensorRef, np.ndarray]]
"""From tensors and their channel axes to the mean and variance of each channel, as an array [2, channels]."""

_KEEPS_AXES = ELEMENTWISE | ACTIVATIONS | {"MVN", "NormalizeL2"}


def add_batch_norm(
    history: History, targets: Any, measure: Measure | None, channel_axis: Any, statistics: Any
) -> list[str]:
    """Returns the names of the BatchNormInference nodes."""
    history.require_valid(EditError, "add a batch norm")
    graph, several = history.graph, target_lists.is_list(targets)
    refs = list(dict.fromkeys(_output_of(graph, each) for each in (targets if several else [targets])))
    what = f"add a batch norm after {join_names(name for name, _ in refs) or 'an empty list'}"
    # The model runs between two transactions, so that wrong targets are refused before that long work.
    with history.edit(what) as tx:
        if (measure is None) == (statistics is None):
            raise EditRejected("it needs either inputs to measure the statistics on, or the statistics")
        axes = {ref: _checked_axis(tx, ref, channel_axis) for ref in refs}
    measured = measure(axes) if measure and axes else {}
    with history.edit(what) as tx:
        given = [measured[ref] for ref in refs] if measure else statistics if several else [statistics]
        if not isinstance(given, Sequence | np.ndarray) or len(given) != len(refs):
            raise EditRejected(
                f"the statistics must be a list with an entry for {plural(len(refs), 'target')}"
            )
        values = [
            _checked_statistics(graph, ref, axes[ref], each) for ref, each in zip(refs, given, strict=True)
        ]
        names = [serialize_tensor(graph, ref) for ref in refs]
        added = [_insert(tx, ref, axes[ref], each) for ref, each in zip(refs, values, strict=True)]
        if refs:
            keywords = {} if channel_axis is None else {"channel_axis": int(channel_axis)}
            recorded = (names, values) if several else (names[0], values[0])
            tx.record_call("add_batch_norm", recorded[0], **keywords, statistics=recorded[1])
    return added


def _output_of(graph: Graph, target: Any) -> TensorRef:
    if not isinstance(target, Tensor):
        try:
            (names,) = target_lists.subgraphs(graph, target)
        except LookupError:
            names = []
        if len(names) > 1:
            outputs = target_lists.inputs_and_outputs(graph, names)[1]
            data = [ref for ref in outputs if graph.output(ref).get_element_type().is_real()]
            if len(data) != 1:
                title = target_lists.title([names])
                raise EditError(
                    f"Cannot add a batch norm after {title}: they have {plural(len(data), 'output')}."
                )
            return data[0]
    return lookup.tensor(graph, target)._ref


def _checked_axis(tx: Transaction, ref: TensorRef, axis: Any) -> int:
    """The channel axis, counted from the start."""
    graph, query, name = tx.graph, GraphQuery(tx.graph), ref[0]
    tx.mention(name)
    record, rank, element = graph.records[name], query.rank(ref), query.element_type(ref)
    if record.constant or not element.is_real():
        kind = "constant" if record.constant else f"of type {type_name(element)}"
        raise EditRejected(f"{name!r} is {kind}, and has no statistics to normalize", nodes=[name])
    if rank is None or rank < 2:
        shape = format_shape(query.shape(ref))
        raise EditRejected(
            f"{name!r} has the shape {shape}, and needs a batch axis and a channel axis", nodes=[name]
        )
    if not value_consumers(graph, ref):
        raise EditRejected(f"no node consumes {name!r}", nodes=[name])
    for consumer, port in value_consumers(graph, ref):
        tx.require_rewirable(consumer, port)
    if axis is None:
        return _likely_axis(query, ref, rank)
    if not isinstance(axis, int | np.integer) or not -rank < axis < rank or axis == 0:
        advice = Suggestion.of("channel_axis", "Give another channel_axis.")
        reason = f"{name!r} has rank {rank}, so {axis!r} cannot be its channel axis"
        raise EditRejected(reason, nodes=[name], suggestions=[advice])
    return int(axis) % rank


def _likely_axis(query: GraphQuery, ref: TensorRef, rank: int) -> int:
    """The last axis after a matrix product or an embedding, and axis 1 otherwise."""
    record = query.producer(ref)
    while record.type in _KEEPS_AXES:
        data = [each for each in record.sources if not query.is_broadcast_constant(each)]
        if not (full := [each for each in data if query.rank(each) == rank]):
            break
        record = query.producer(full[0])
    looks_up = record.type == "Gather" and query.producer(record.sources[0]).constant
    return rank - 1 if record.type == "MatMul" or looks_up else 1


def _checked_statistics(graph: Graph, ref: TensorRef, axis: int, given: Any) -> np.ndarray:
    values, output, name = operands.numbers(given), graph.output(ref), ref[0]
    channels = output.get_partial_shape()[axis]
    if values.ndim != 2 or len(values) != 2 or not channels.compatible(ov.Dimension(values.shape[1])):
        reason = f"{name!r} needs a mean and a variance for each of its {channels} channels"
        raise EditRejected(f"{reason}, and got the shape {format_shape(values.shape)}", nodes=[name])
    with np.errstate(all="ignore"):
        values = values.astype(holding_dtype(output.get_element_type()))
    if not np.isfinite(values).all() or np.any(values[1] < 0):
        element = type_name(output.get_element_type())
        reason = f"the statistics of {name!r} must be finite in {element}, and no variance may be negative"
        raise EditRejected(reason, nodes=[name])
    return values


def _insert(tx: Transaction, ref: TensorRef, axis: int, statistics: np.ndarray) -> str:
    graph = tx.graph
    place, output = graph.records[ref[0]].place, graph.output(ref)
    element, rank = output.get_element_type(), len(output.get_partial_shape())
    consumers, name = value_consumers(graph, ref), unique_name(f"{ref[0]}_bn", graph.records, graph.reserved)

    def named(node: str, suffix: str) -> TensorRef:
        tx.rename(node, wanted := unique_name(name + suffix, graph.records, graph.reserved))
        return wanted, 0

    def transposed(data: TensorRef, order: Any) -> TensorRef:
        if axis == 1:
            return data
        sources = [data, tx.constant(np.array(order), ov.Type.i64, place)]
        return tx.attach(ops.transpose(*map(graph.output, sources)), sources, place), 0

    # The scale and shift undo the standardization.
    mean, variance = statistics
    parts = {"weight": np.sqrt(variance.astype(np.float64) + EPSILON), "bias": mean}
    parts |= {"running_mean": mean, "running_var": variance}
    # BatchNormInference has its channels on axis 1.
    order = [0, axis, *(each for each in range(1, rank) if each != axis)]
    sources = [transposed(ref, order)]
    sources += [named(tx.constant(values, element, place)[0], f"_{part}") for part, values in parts.items()]
    norm = named(
        tx.attach(ops.batch_norm_inference(*map(graph.output, sources), EPSILON), sources, place), ""
    )
    replace_all_uses_with(tx, ref, transposed(norm, np.argsort(order)), consumers)
    return norm[0]
