"""The edit operations that remove, add and fold the normalization of an input."""

from typing import Any

import openvino as ov

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.history import History
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditError, EditRejected
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import input_name
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.edit import arguments, model_info, rewrite
from graphlab.normalization.edit.fold import Folding, fold
from graphlab.normalization.edit.pad_and_clamp import plan_rescaling, rescale
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.detect import Chain
from graphlab.normalization.input.formula import InverseFormula
from graphlab.normalization.normalization import Normalization
from graphlab.opset.dtypes import holding_dtype
from graphlab.text import join_names


def _of_target(target: Any) -> str:
    name = getattr(target, "name", target)
    return f" of {name!r}" if isinstance(name, str) else ""


def _detector(tx: Transaction, cache: NormalizationCache) -> NormalizationCache:
    """The cache to edit by. A stored edit must act on the nodes that were detected when it was made."""
    return NormalizationCache(tx.graph, version_1=True) if tx.as_in_version_1() else cache


def _begin(
    tx: Transaction, cache: NormalizationCache, target: Any
) -> tuple[Normalization, Chain, tuple[str, ...]]:
    found = arguments.resolve_normalization(tx.graph, cache, target)
    assert found._chain and found._input_name
    tx.ignore_locks = True
    return found, found._chain, () if target is None else (found._input_name,)


def remove_normalization(history: History, cache: NormalizationCache, input: Any = None) -> Normalization:
    history.require_valid(EditError, "remove the normalization")
    with history.edit(f"remove the normalization{_of_target(input)}") as tx:
        graph = tx.graph
        found, chain, args = _begin(tx, _detector(tx, cache), input)
        formula, parameter = chain.formula, graph.output((chain.parameter, 0))
        _check_consumers(tx, found, chain)
        element = parameter.get_element_type()
        wider = _wider_type(element, chain)
        elements, _ = rewrite.propagate_type(chain, element if wider is None else wider)
        plans = plan_rescaling(graph, chain, elements)
        rewrite.bypass(tx, chain, wider)
        for plan in plans:
            rescale(tx, plan)
        shape = ov.PartialShape(parameter.get_partial_shape())
        if formula.resized and formula.axis:
            shape[len(shape) + formula.axis] = formula.width
        tx.set_parameter(chain.parameter, element=wider, shape=shape)
        tx.record_input_converter(chain.parameter, formula)
        model_info.after_removing(tx, chain.parameter, formula)
        tx.record_call("remove_normalization", *args)
    return found


def _check_consumers(tx: Transaction, found: Normalization, chain: Chain) -> None:
    consumers = rewrite.outside_consumers(tx.graph, chain.nodes, with_shape_of=chain.formula.resized)
    others = [rewrite.display_name(tx.graph, name) for name in consumers if name not in found._names]
    # An earlier release missed an output that has the name of its node, and its files must still open.
    if others and not tx.as_in_version_1():
        raise EditRejected(
            f"{join_names(others)} would change too, by consuming the partly normalized input. "
            "Remove or reconnect that first",
            nodes=[name for name in others if name in tx.graph.records],
        )


def _wider_type(element: ov.Type, chain: Chain) -> ov.Type | None:
    """The element type that the input needs for the normalized values. None if its own type is enough."""
    if element.is_integral():
        return ov.Type.f32
    types = (node.record.op.get_output_element_type(0) for node in chain.nodes if node.has_role("arithmetic"))
    widened = element.is_real() and any(each.is_real() and each.bitwidth > element.bitwidth for each in types)
    return ov.Type(chain.formula.dtype) if widened else None


def add_normalization(
    history: History,
    cache: NormalizationCache,
    mean: Any = 0,
    std: Any = 1,
    *,
    input: Any = None,
    channel_axis: int | None = None,
    channel_order: Any = None,
) -> Normalization | None:
    """Returns the new normalization combined with any existing one, or None if the two cancel out."""
    history.require_valid(EditError, "add a normalization")
    with history.edit(f"add a normalization{_of_target(input)}") as tx:
        graph, cache = tx.graph, _detector(tx, cache)
        parameter = arguments.resolve_input(graph, input)
        mean, std = arguments.parse_values("mean", mean), arguments.parse_values("std", std)
        order = arguments.parse_order(channel_order)
        query = GraphQuery(graph, version_1=cache.version_1)
        formula = arguments.make_formula(query, parameter, mean, std, channel_axis, order)
        start = _as_float(graph, (parameter, 0))
        name = input_name(graph, parameter)
        if not (consumers := rewrite.value_consumers(graph, start)):
            raise EditRejected(f"no node consumes the values of {name!r}", nodes=[parameter])
        normalized = any(each._input_name == name for each in cache.inputs())
        built = rewrite.build_formula(tx, start, formula)
        replace_all_uses_with(tx, start, built[-1], consumers)
        if mismatch := tx.inference.infer_shapes():
            raise EditRejected(mismatch.reason) from mismatch.cause
        combined = next((each for each in cache.inputs() if each._input_name == name), None)
        members = {ref[0] for ref in built}.union(combined._names if combined else ())
        for member in members - graph.frozen.keys():
            tx.mark(member, True)
        element = graph.output((parameter, 0)).get_element_type()
        tx.record_input_converter(parameter, InverseFormula(formula, name, holding_dtype(element)))
        model_info.after_adding(tx, parameter, mean, std, order, axis=formula.axis, normalized=normalized)
        keywords = {
            "mean": arguments.recorded_form(mean),
            "std": arguments.recorded_form(std),
            "input": None if input is None else name,
            "channel_axis": None if channel_axis is None else int(channel_axis),
            "channel_order": order,
        }
        given = {key: value for key, value in keywords.items() if value is not None}
        tx.record_call("add_normalization", **given)
    return combined


def _as_float(graph: Graph, ref: TensorRef) -> TensorRef:
    """The output of the Convert to float, if that is the only consumer of an integer input. Else `ref`."""
    consumers = [graph.records[name] for name, _ in rewrite.value_consumers(graph, ref)]
    if len(consumers) != 1 or consumers[0].type != "Convert":
        return ref
    old, new = consumers[0].op.get_input_element_type(0), consumers[0].op.get_output_element_type(0)
    return (consumers[0].name, 0) if old.is_integral() and new.is_real() else ref


def fold_normalization(history: History, cache: NormalizationCache, input: Any = None) -> Folding:
    """If nothing can be folded, no edit is recorded, and the report gives the reason."""
    history.require_valid(EditError, "fold the normalization")
    with history.edit(f"fold the normalization{_of_target(input)}") as tx:
        cache = _detector(tx, cache)
        _, chain, args = _begin(tx, cache, input)
        report = fold(tx, chain, version_1=cache.version_1)
        if report.moved:
            tx.record_call("fold_normalization", *args)
    return report
