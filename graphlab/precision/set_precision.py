"""`set_precision`: compressing the weights of some nodes, or returning those nodes to float."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.history import History
from graphlab.edits.ops import targets
from graphlab.edits.ops.apply import replace_model
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.steps import Attach
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditError, EditRejected, GraphlabWarning
from graphlab.graph.constants import make_constant, read_value
from graphlab.graph.costs import parameter_count
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.traversal import reachable
from graphlab.precision import nncf_calls
from graphlab.precision.stored import (
    QUANTIZERS,
    is_quantized,
    stored_precision,
    weight_ports,
    weight_record,
)
from graphlab.precision.to_float import ToFloat, convertible
from graphlab.text import join_names, unique_name

_PRECISIONS = {"f32": "f32", "fp32": "f32", "f16": "f16", "fp16": "f16", "int8": "int8", "int4": "int4"}
_COMPRESSIBLE = frozenset(
    {
        "MatMul",
        "Convolution",
        "GroupConvolution",
        "ConvolutionBackpropData",
        "GroupConvolutionBackpropData",
        "Gather",
    }
)


def set_precision(
    history: History,
    target: Any,
    precision: Any,
    source: Graph | Mapping[str, Any] | None,
    group_size: int | None,
) -> None:
    graph = history.graph
    history.require_valid(EditError, "set a precision")
    found = targets.subgraphs(graph, target)
    with history.edit(f"set the precision of {targets.title(found)}") as tx:
        if (wanted := _PRECISIONS.get(str(precision).lower())) is None:
            raise EditRejected(f'the precision must be "f32", "f16", "int8" or "int4", not {precision!r}')
        if source is not None and wanted != "f32":
            raise EditRejected('float weights from another model go only with the precision "f32"')
        if group_size is not None and wanted != "int4":
            raise EditRejected('a group size goes only with the precision "int4"')
        argument = targets.serialize(graph, found, targets.is_list(target))
        chosen = graph.sorted(graph.with_bodies(name for names in found for name in names))
        tx.mention(*chosen[:1], *chosen[-1:])
        options: dict[str, Any] = {} if group_size is None else {"group_size": group_size}
        if wanted == "f32":
            if isinstance(source, Mapping):
                source = {name: operands.numbers(values) for name, values in source.items()}
            conversion = ToFloat(tx, history, source)
            conversion.run(_nodes_for_float(tx, chosen))
            if source is not None:
                options["weights_from"] = {
                    name: np.array(values) for name, values in conversion.taken.items()
                }
        elif wanted == "f16":
            _store_as_f16(tx, _weights_to_compress(tx, chosen, wanted))
        else:
            _compress(tx, history, chosen, wanted, group_size)
        tx.record_call("set_precision", argument, wanted, **options)


def _consumers(graph: Graph, name: str) -> list[str]:
    """The nodes that compute with a constant or a quantizer's output, past any constant operators."""
    reached = reachable(
        [name], lambda each: graph.successors(each) if each == name or graph.records[each].constant else ()
    )
    return [each for each in reached[1:] if not graph.records[each].constant]


def _nodes_for_float(tx: Transaction, chosen: list[str]) -> list[str]:
    graph = tx.graph
    names = [name for name in chosen if convertible(graph, name)]
    if not names:
        # A weight or a quantizer stands for the nodes that consume it.
        inputs = [
            name for name in chosen if graph.records[name].constant or graph.records[name].type in QUANTIZERS
        ]
        names = graph.sorted(
            each for name in inputs for each in _consumers(graph, name) if convertible(graph, each)
        )
    if not names:
        raise EditRejected("none of them computes in floating point")
    tx.require_unlocked(*names)
    return names


def _weights_to_compress(tx: Transaction, chosen: list[str], precision: str) -> list[NodeRecord]:
    graph = tx.graph
    records = [graph.records[name] for name in chosen]
    if precision != "f16":
        layers = {
            name
            for each in records
            for name in (_consumers(graph, each.name) if each.constant else [each.name])
        }
        records = [
            graph.records[name] for name in graph.sorted(layers) if graph.records[name].type in _COMPRESSIBLE
        ]
    refs = [
        each.sources[port]
        for each in records
        if each.type not in QUANTIZERS
        for port in weight_ports(graph, each)
    ]
    refs += [
        (each.name, 0)
        for each in records
        if each.type == "Constant"
        and not QUANTIZERS.intersection(graph.records[name].type for name in graph.successors(each.name))
    ]
    refs = [ref for ref in refs if parameter_count(weight_record(graph, ref)) or len(chosen) == 1]
    if not (refs := [ref for ref in refs if graph.output(ref).get_element_type().is_real()]):
        raise EditRejected(
            "there are no weights to compress"
            + (" in a convolution, MatMul or Gather" if precision != "f16" else "")
        )
    pending = [ref for ref in refs if stored_precision(graph, ref) != precision]
    if quantized := [ref[0] for ref in pending if is_quantized(graph, ref)]:
        layers = {name for each in quantized for name in _consumers(graph, each)}
        reason = f'the weights of {join_names(graph.sorted(layers))} are quantized already. Set "f32" first'
        raise EditRejected(reason, nodes=graph.sorted(layers))
    weights = list(dict.fromkeys(weight_record(graph, ref) for ref in pending))
    tx.require_unlocked(*(weight.name for weight in weights))
    return weights


def _store_as_f16(tx: Transaction, weights: list[NodeRecord]) -> None:
    graph, too_large = tx.graph, []
    for weight in weights:
        values, element = read_value(weight.op), weight.op.get_output_element_type(0)
        if values is None or element.bitwidth <= 16:
            continue
        with np.errstate(over="ignore"):
            half = values.astype(np.float16)
        if not np.array_equal(np.isinf(half), np.isinf(values)) or (values.any() and not half.any()):
            too_large.append(weight.name)
            continue
        stored = make_constant(half, ov.Type.f16)
        stored.set_friendly_name(unique_name(f"{weight.name}_compressed", graph.records))
        op = ov.opset13.convert(stored, element)
        # Without this, OpenVINO folds the Convert when it compiles, and keeps the weights in FP32.
        op.set_rt_info("", "decompression_0")
        tx.do(Attach(new := NodeRecord(tx.unique_name("Constant"), op, "Constant", [], *weight.place)))
        pairs = [((weight.name, 0), (new.name, 0))] if graph.successors(weight.name) else []
        replace_node(tx, [weight.name], weight.name, pairs, new.name, [new.name])
    if too_large:
        reason = f"The values of {join_names(too_large)} are outside the range of FP16, and stay as they are."
        tx.warnings.append(GraphlabWarning(reason, code="precision_not_reached", nodes=too_large))


def _compress(
    tx: Transaction, history: History, chosen: list[str], precision: str, group_size: int | None
) -> None:
    graph = tx.graph
    # A shared weight, such as a tied embedding, is compressed for all its consumers.
    layers = {
        name
        for weight in _weights_to_compress(tx, chosen, precision)
        for name in _consumers(graph, weight.name)
    }
    if not layers:
        return
    ignored = [
        name for name, each in graph.records.items() if each.type in _COMPRESSIBLE and name not in layers
    ]
    model = nncf_calls.compress_weights(graph.model.clone(), precision, ignored, group_size)
    replace_model(history, model, record_call=False)
    records = [graph.records[name] for name in graph.sorted(layers & graph.records.keys())]
    missed = {
        each.name: stored
        for each in records
        for port in weight_ports(graph, each)
        if each.type in _COMPRESSIBLE and (stored := stored_precision(graph, each.sources[port])) != precision
    }
    if missed:
        stored = " or ".join(sorted(set(missed.values())))
        reason = (
            f"NNCF cannot store the weights of {join_names(missed)} in {precision}. They are in {stored}."
        )
        tx.warnings.append(GraphlabWarning(reason, code="precision_not_reached", nodes=missed))
