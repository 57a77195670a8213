"""Colours boxes by the precision in which their weights are stored, or in which they run."""

from collections.abc import Iterable, Mapping

from graphlab.graph.costs import parameter_count
from graphlab.graph.graph import Graph
from graphlab.layout.scene import id_of
from graphlab.layout.style.color_by import NO_VALUE, Overlay, _members
from graphlab.layout.view_state import ViewState
from graphlab.opset.traits import CONVOLUTIONS
from graphlab.precision.stored import stored_precision, weight_ports, weight_record

_COLOURS = {"f32": "#56b4e9", "bf16": "#0f8b8d", "f16": "#009e73", "int8": "#9b5de5", "int4": "#ce3f7e"}
"""Orange is not used here, because it outlines the last edit."""
_OTHER, _MIXED = "#8c6d31", "#b5b021"
_LAYERS = CONVOLUTIONS | {"MatMul"}
_RUNTIME_NAMES = {"u8": "int8", "i8": "int8", "i32": "int32", "i64": "int64"}


def _overlay(state: ViewState, title: str, precisions: Mapping[str, Iterable[str]], without: str) -> Overlay:
    items, swatches, records = {}, {}, state.graph.records
    for item, names in _members(state).items():
        # Biases stay in float, so with them every group of a quantized model would have several precisions.
        layers = [name for name in names if records[name].type in _LAYERS and precisions.get(name)]
        if found := sorted({each for name in layers or names for each in precisions.get(name, ())}):
            label = "Several" if found[1:] else found[0]
            swatches[label] = _MIXED if found[1:] else _COLOURS.get(label, _OTHER)
            items[id_of(item)] = (swatches[label], ", ".join(found))
    return {"title": title, "items": items, "swatches": [*sorted(swatches.items()), (without, NO_VALUE)]}


def _stored(graph: Graph) -> dict[str, set[str]]:
    return {
        record.name: {
            stored_precision(graph, ref)
            for ref in (record.sources[port] for port in weight_ports(graph, record))
            if parameter_count(weight_record(graph, ref))
        }
        for record in graph.records.values()
        if not record.constant
    }


def by_stored_precision(state: ViewState) -> Overlay:
    graph = state.graph
    return _overlay(
        state, "Weights are stored in", graph.cached("stored", lambda: _stored(graph)), "No weights"
    )


def by_runtime_precision(state: ViewState, precisions: Mapping[str, str] | None) -> Overlay:
    if precisions is None:
        return {"title": "Runtime precision: not measured", "items": {}, "swatches": []}
    names = {name: [_RUNTIME_NAMES.get(each, each)] for name, each in precisions.items()}
    return _overlay(state, "In the last profile, ran in", names, "Not reported")
