"""Colours boxes by a measured value or by what changed, instead of by operator category."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

from graphlab.graph.costs import activation_bytes, weight_bytes, weights_of
from graphlab.layout.groups.group import Group
from graphlab.layout.scene import id_of
from graphlab.layout.view_state import ViewState
from graphlab.layout.visible_edges import VisibleItem
from graphlab.opset.dtypes import min_shape
from graphlab.text import format_bytes, format_time

Overlay = dict[str, Any]
_Formatter = Callable[[float], str]

# From light to dark as well as from yellow to purple, so that it is readable without colour vision.
RAMP = ["#f3e79b", "#fac484", "#f8976b", "#ea6468", "#ce3f7e", "#9c2f96"]
NO_VALUE = "#9aa3ad"
FUSED = "#56b4e9"
CHANGES = {"added": "#009e73", "changed": "#9b5de5"}
"""Orange is not used here, because it outlines the last edit."""


def _members(state: ViewState) -> dict[VisibleItem, list[str]]:
    return {item: item.members if isinstance(item, Group) else [item] for item in state.visible.parent}


def _scaled(title: str, values: Mapping[VisibleItem, float], state: ViewState, text: _Formatter) -> Overlay:
    """The scale is logarithmic, as values span magnitudes. Frames show a value but do not affect it."""
    frames = state.visible.children
    sizes = [value for item, value in values.items() if 0 < value < math.inf and item not in frames]
    overlay: Overlay = {"title": title, "items": {}, "swatches": []}
    high = max(sizes, default=1)
    low = max(min(sizes, default=1), high / 1e4)
    if sizes and text(low) == text(high):
        low = high
        overlay["swatches"].append((text(high), RAMP[-1]))
    elif sizes:
        overlay["ramp"] = {"colours": RAMP, "low": text(low), "high": text(high)}
    for item, value in values.items():
        if value != 0:
            level = math.log(max(value, low) / low, high / low) if value < high and low < high else 1
            overlay["items"][id_of(item)] = (RAMP[round(level * (len(RAMP) - 1))], text(value))
    return overlay


def by_weight_bytes(state: ViewState) -> Overlay:
    """A weight that several nodes of a group share counts once."""
    graph, members = state.graph, _members(state)
    sizes = graph.cached("stored bytes", lambda: {n: weight_bytes(e) for n, e in graph.records.items()})
    values = {item: sum(sizes[w] for w in weights_of(graph, names)) for item, names in members.items()}
    return _scaled("Weight bytes", values, state, format_bytes)


def by_activation_bytes(state: ViewState) -> Overlay:
    """A dynamic dimension counts as 1, as it does for MACs."""
    graph, sizes, dynamic = state.graph, {}, False
    for name in state.tree.group_of:
        size = activation_bytes(graph.records[name])
        if size is None:
            dynamic, size = True, 0
            for output in graph.records[name].op.outputs():
                shape = output.get_partial_shape()
                axes = [axis or 1 for axis in min_shape(shape)] if shape.rank.is_static else [0]
                size += math.prod(axes) * output.get_element_type().bitwidth // 8
        sizes[name] = size
    values = {item: sum(sizes[name] for name in names) for item, names in _members(state).items()}
    return _scaled("Activation bytes" + (", with ? as 1" if dynamic else ""), values, state, format_bytes)


def by_time(state: ViewState, seconds: Mapping[str, float] | None, fused: Collection[str]) -> Overlay:
    if seconds is None:
        return {"title": "Time: not measured", "items": {}, "swatches": []}
    members = _members(state)
    values = {item: sum(seconds.get(name, 0) for name in names) for item, names in members.items()}
    overlay = _scaled("Time", values, state, format_time)
    merged = [item for item in members if item in fused and not values[item]]
    overlay["items"].update({id_of(item): (FUSED, "fused") for item in merged})
    overlay["swatches"] += [("Fused into another node", FUSED)] if merged else []
    return overlay


def by_error(state: ViewState, errors: Mapping[str, float] | None) -> Overlay:
    if errors is None:
        return {"title": "Error: not measured", "items": {}, "swatches": []}
    sizes = {name: math.inf if math.isnan(error) else error for name, error in errors.items()}
    values = {item: max(sizes.get(name, 0) for name in names) for item, names in _members(state).items()}
    overlay = _scaled("Largest error", values, state, lambda error: f"{error:.2g}")
    overlay["swatches"] += [("None, or not compared", NO_VALUE)]
    return overlay


def by_change(state: ViewState, changes: Mapping[str, str], removed: int) -> Overlay:
    """`changes` gives a key of `CHANGES` for each node that differs from the model as loaded."""
    kinds = {drawn: changes.get(drawn, "changed") for name in changes for drawn in state.shown_by(name)}
    items = {}
    for item, names in _members(state).items():
        if found := [kinds[name] for name in names if name in kinds]:
            kind = found[0] if len(set(found)) == 1 else "changed"
            items[id_of(item)] = (CHANGES[kind], kind if isinstance(item, str) else f"{len(found):,} {kind}")
    swatches = [(kind.capitalize(), colour) for kind, colour in CHANGES.items()]
    title = "Since loading" + (f": {removed:,} removed" if removed else "")
    return {"title": title, "items": items, "swatches": [*swatches, ("As loaded", NO_VALUE)]}
