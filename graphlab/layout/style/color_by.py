"""Colours boxes by a measured value or by what changed, instead of by operator category."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from graphlab.errors import NotFoundError
from graphlab.graph import lookup
from graphlab.graph.costs import activation_bytes, weight_bytes, weight_owners
from graphlab.graph.graph import Graph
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


def _colour(level: float) -> str:
    """The colour of the ramp at a level from 0 to 1."""
    place = min(max(level, 0), 1) * (len(RAMP) - 1)
    step = min(int(place), len(RAMP) - 2)
    ends = zip(bytes.fromhex(RAMP[step][1:]), bytes.fromhex(RAMP[step + 1][1:]), strict=True)
    return "#" + bytes(round(low + (high - low) * (place - step)) for low, high in ends).hex()


def _scaled(
    title: str, values: Mapping[VisibleItem, float], state: ViewState, text: _Formatter, *, log: bool = False
) -> Overlay:
    """The scale is linear, which tells the largest values apart. Frames show a value but do not affect it."""
    frames = state.visible.children
    boxes = {item: value for item, value in values.items() if item not in frames and math.isfinite(value)}
    overlay: Overlay = {"title": title, "items": {}, "swatches": []}
    low, high = min(boxes.values(), default=1), max(boxes.values(), default=1)
    low = max(low, high / 1e4) if log else low
    if boxes:
        overlay["highest"] = id_of(max(boxes, key=boxes.__getitem__))
    if boxes and text(low) == text(high):
        low = high
        overlay["swatches"].append((text(high), RAMP[-1]))
    elif boxes:
        overlay["ramp"] = {"colours": RAMP, "low": text(low), "high": text(high)}
    for item, value in values.items():
        if not value < high or low == high:
            level = 1.0
        else:
            level = math.log(max(value, low) / low, high / low) if log else (value - low) / (high - low)
        overlay["items"][id_of(item)] = (_colour(level), text(value))
    return overlay


def _nonzero(values: Mapping[VisibleItem, float]) -> dict[VisibleItem, float]:
    return {item: value for item, value in values.items() if value}


def named_values(graph: Graph, values: Mapping[Any, Any]) -> list[tuple[tuple[str, ...], float]]:
    """The nodes and the number of each entry. Raises for an unknown name, or a value that is no number."""
    found = []
    for target, value in values.items():
        try:
            number = float(None if isinstance(value, str) else value)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise ValueError(f"Cannot colour {target!r} by {value!r:.60}: give one number.") from None
        found.append((lookup.subgraph(graph, target)._names, number))
    return found


def by_values(
    state: ViewState, values: Mapping[Any, Any], title: str = "Values", text: _Formatter | None = None
) -> Overlay:
    """Colours by numbers that are given for nodes, blocks or scopes. Names that an edit removed are skipped.

    A node has the number of the smallest entry that contains it. A group whose nodes have several numbers
    shows their range, in the colour of the largest.
    """
    graph, display, entries = state.graph, state.tree.display, []
    for target, value in values.items():
        with suppress(NotFoundError):
            entries += named_values(graph, {target: value})
    numbers: dict[str, float] = {}
    for names, number in sorted(entries, key=lambda entry: -len(entry[0])):
        # Converters merge equal shape subgraphs, so one may be drawn far from the scope in its name.
        drawn = [name for name in names if name in display.position and name not in display.shape_nodes]
        numbers.update(dict.fromkeys(drawn or [box for n in names for box in state.shown_by(n)], number))
    held = {item: {numbers[n] for n in names if n in numbers} for item, names in _members(state).items()}
    largest = {item: max(found, key=_nan_last) for item, found in held.items() if found}
    text = text or _formatter([number for _, number in entries if math.isfinite(number)])
    overlay = _scaled(title, largest, state, text)
    for item, value in largest.items():
        if len(held[item]) > 1:
            colour, _ = overlay["items"][id_of(item)]
            overlay["items"][id_of(item)] = (
                colour,
                f"{text(min(held[item], key=_nan_last))} to {text(value)}",
            )
    overlay["swatches"] += [("No value", NO_VALUE)] if len(largest) < len(held) else []
    return overlay


def _formatter(numbers: list[float]) -> _Formatter:
    """Scores are often close to each other, so they get the digits that tell the ends of the scale apart."""
    spread, size = max(numbers, default=0) - min(numbers, default=0), max(map(abs, numbers), default=0)
    digits = min(3 + int(math.log10(size / spread)), 9) if 0 < spread < size else 3
    return lambda number: f"{number:,.0f}" if 10**digits <= abs(number) < 1e12 else f"{number:.{digits}g}"


def _nan_last(number: float) -> float:
    return math.inf if math.isnan(number) else number


def by_weight_bytes(state: ViewState) -> Overlay:
    """A weight counts once, for its first consumer."""
    graph = state.graph

    def by_owner() -> Counter[str]:
        sizes: Counter[str] = Counter()
        for weight, owner in weight_owners(graph).items():
            sizes[owner] += weight_bytes(graph.records[weight])
        return sizes

    sizes = graph.cached("stored bytes", by_owner)
    values = {item: sum(sizes[name] for name in names) for item, names in _members(state).items()}
    return _scaled("Weight bytes", _nonzero(values), state, format_bytes)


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
    title = "Activation bytes" + (", with ? as 1" if dynamic else "")
    return _scaled(title, _nonzero(values), state, format_bytes)


def by_time(state: ViewState, seconds: Mapping[str, float] | None, fused: Collection[str]) -> Overlay:
    if seconds is None:
        return {"title": "Time: not measured", "items": {}, "swatches": []}
    members = _members(state)
    values = {item: sum(seconds.get(name, 0) for name in names) for item, names in members.items()}
    overlay = _scaled("Time", _nonzero(values), state, format_time)
    merged = [item for item in members if item in fused and not values[item]]
    overlay["items"].update({id_of(item): (FUSED, "fused") for item in merged})
    overlay["swatches"] += [("Fused into another node", FUSED)] if merged else []
    return overlay


def by_error(state: ViewState, errors: Mapping[str, float] | None) -> Overlay:
    if errors is None:
        return {"title": "Error: not measured", "items": {}, "swatches": []}
    sizes = {name: math.inf if math.isnan(error) else error for name, error in errors.items()}
    values = {item: max(sizes.get(name, 0) for name in names) for item, names in _members(state).items()}
    overlay = _scaled("Largest error", _nonzero(values), state, lambda error: f"{error:.2g}", log=True)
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
