"""Removing, adding and folding the normalization of an input."""

from functools import partial
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build.outputs import replace_all_uses_with
from graphlab.edits.history import History
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditError, EditRejected, RunError
from graphlab.graph.graph import TensorRef
from graphlab.graph.names import input_name
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.edit import arguments
from graphlab.normalization.edit.fold import Folding, fold
from graphlab.normalization.edit.pad_and_clamp import relevel, relevellings
from graphlab.normalization.edit.rewrite import bypass, onlookers, retyped, spell_out
from graphlab.normalization.input.detect import Chain
from graphlab.normalization.input.formula import Formula
from graphlab.normalization.normalization import Normalization
from graphlab.opset.dtypes import holding_dtype
from graphlab.text import join_names


def _of(target: Any) -> str:
    name = getattr(target, "name", target)
    return f" of {name!r}" if isinstance(name, str) else ""


def _begin(
    tx: Transaction, tracker: NormalizationCache, target: Any
) -> tuple[Normalization, Chain, tuple[str, ...]]:
    found = arguments.chosen_normalization(tx.graph, tracker, target)
    assert found._chain and found._input_name
    tx.ignore_locks = True
    return found, found._chain, () if target is None else (found._input_name,)


def remove_normalization(history: History, tracker: NormalizationCache, input: Any = None) -> Normalization:
    history.require_valid(EditError, "remove the normalization")
    with history.edit(f"remove the normalization{_of(input)}") as tx:
        graph = tx.graph
        found, chain, named = _begin(tx, tracker, input)
        formula, parameter = chain.formula, graph.output((chain.parameter, 0))
        if others := [
            name
            for name in onlookers(graph, chain.links, shapes_too=formula.resized)
            if name not in found._names
        ]:
            raise EditRejected(
                f"{join_names(others)} would change too, by consuming the partly normalized input. "
                "Remove or reconnect that first"
            )
        element = parameter.get_element_type()
        wider = _wider_type(element, chain)
        plans = relevellings(graph, chain, retyped(chain, element if wider is None else wider)[0])
        bypass(tx, chain, wider)
        for plan in plans:
            relevel(tx, plan)
        shape = ov.PartialShape(parameter.get_partial_shape())
        if formula.resized and formula.axis:
            shape[len(shape) + formula.axis] = formula.width
        tx.set_parameter(chain.parameter, element=wider, shape=shape)
        tx.feed_through(chain.parameter, formula)
        tx.record_call("remove_normalization", *named)
    return found


def _wider_type(element: ov.Type, chain: Chain) -> ov.Type | None:
    """The type that an input needs for the normalized values; None if its own will do."""
    if element.is_integral():
        return ov.Type.f32
    types = (link.record.op.get_output_element_type(0) for link in chain.links if link.does("arithmetic"))
    widened = element.is_real() and any(each.is_real() and each.bitwidth > element.bitwidth for each in types)
    return ov.Type(chain.formula.dtype) if widened else None


def add_normalization(
    history: History,
    tracker: NormalizationCache,
    mean: Any = 0,
    std: Any = 1,
    *,
    input: Any = None,
    channel_axis: int | None = None,
    channel_order: Any = None,
) -> Normalization | None:
    """Returns the input's whole normalization, with any that it had; None if the two cancel out."""
    history.require_valid(EditError, "add a normalization")
    with history.edit(f"add a normalization{_of(input)}") as tx:
        graph = tx.graph
        parameter = arguments.chosen_input(graph, input)
        mean, std = arguments.numbers("mean", mean), arguments.numbers("std", std)
        order = arguments.permutation(channel_order)
        formula = arguments.wanted_formula(graph, parameter, mean, std, channel_axis, order)
        start = _as_float(tx, (parameter, 0))
        consumers = [each for each in graph.consumers(start) if graph.records[each[0]].type != "ShapeOf"]
        if not consumers:
            raise EditRejected(f"nothing reads the values of {input_name(graph, parameter)!r}")
        made = spell_out(tx, start, formula)
        replace_all_uses_with(tx, start, made[-1], consumers)
        if mismatch := tx.inference.infer_shapes():
            raise EditRejected(mismatch.reason) from mismatch.cause
        name = input_name(graph, parameter)
        whole = next((each for each in tracker.inputs() if each._input_name == name), None)
        for member in {*(ref[0] for ref in made), *(whole._names if whole else ())} - graph.frozen.keys():
            tx.mark(member, True)
        tx.feed_through(
            parameter, partial(_unnormalized, formula, name, graph.output((parameter, 0)).get_element_type())
        )
        keywords = {
            "input": None if input is None else name,
            "channel_axis": None if channel_axis is None else int(channel_axis),
            "channel_order": order,
        }
        given = {key: value for key, value in keywords.items() if value is not None}
        tx.record_call("add_normalization", mean=arguments.plain(mean), std=arguments.plain(std), **given)
    return whole


def _unnormalized(formula: Formula, name: str, element: ov.Type, values: np.ndarray) -> np.ndarray:
    """What an input must now be given, for the network to see the values that it used to be given."""
    raw = formula.undo(values)
    if not element.is_integral():
        return raw
    limits = np.iinfo(holding_dtype(element))
    whole = raw.round().clip(limits.min, limits.max)
    if not np.allclose(whole, raw, rtol=0, atol=1e-3):
        raise RunError(
            f"Cannot compare through the normalization added to {name!r}: no {limits.dtype} values normalize "
            "to those that the original gets. With adapt=False, both models get the same values."
        )
    return whole.astype(limits.dtype)


def _as_float(tx: Transaction, ref: TensorRef) -> TensorRef:
    """The model's own float version of an integer input, if it starts by making one."""
    graph = tx.graph
    consumers = [
        graph.records[name] for name, _ in graph.consumers(ref) if graph.records[name].type != "ShapeOf"
    ]
    if graph.output(ref).get_element_type().is_integral() and [each.type for each in consumers] == [
        "Convert"
    ]:
        converted = consumers[0].name, 0
        return converted if graph.output(converted).get_element_type().is_real() else ref
    return ref


def fold_normalization(history: History, tracker: NormalizationCache, input: Any = None) -> Folding:
    """If nothing can move, the history gets no entry, and the report says why."""
    history.require_valid(EditError, "fold the normalization")
    with history.edit(f"fold the normalization{_of(input)}") as tx:
        _, chain, named = _begin(tx, tracker, input)
        report = fold(tx, chain)
        if report.moved:
            tx.record_call("fold_normalization", *named)
    return report
