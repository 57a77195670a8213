"""What is drawn over a scene: the selection, what changed, colours, and the weights that train."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from graphlab.graph.graph import Graph
from graphlab.layout.groups.group import Group
from graphlab.layout.style import color_by
from graphlab.layout.style.color_by import Overlay
from graphlab.layout.view_state import ViewState
from graphlab.text import format_count, plural
from graphlab.widgets.canvas import precisions
from graphlab.widgets.colouring import Colouring

if TYPE_CHECKING:
    from graphlab.session import Session

COLOURINGS = (
    "family",
    "change",
    "error",
    "time",
    "weight bytes",
    "activation bytes",
    "stored precision",
    "runtime precision",
)


class Measurement(NamedTuple):
    values: Mapping[str, Any]
    fused: Collection[str]


def exact_group(state: ViewState, names: Collection[str]) -> Group | None:
    """The group that consists of exactly these nodes."""
    wanted = set(names)
    boxes = wanted & state.tree.group_of.keys()
    if len(boxes) < 2:
        return None
    for group in state.tree.group_of[min(boxes)].with_ancestors():
        if len(group.members) >= len(boxes) and boxes == state.tree.group_of.keys() & state.nodes(group):
            return group
    return None


def selection_marks(state: ViewState, names: list[str]) -> dict[str, list[str]]:
    wanted, group_of = set(names), state.tree.group_of
    selected = [f"n{name}" for name in names if name not in group_of]
    containing = []
    for box in state.boxes(names):
        if isinstance(box, str):
            selected += [f"n{box}"] * (box in wanted)
        elif wanted.issuperset(state.nodes(box)):
            selected.append(box.id)
        else:
            containing.append(box.id)
    if (group := exact_group(state, names)) in state.visible.children:
        # The frame's outline is enough. An outline around each of many boxes would hide their colours.
        selected = [group.id, *(selected if len(selected) <= 8 else ())]
    return {"selected": selected, "containing": containing}


def overlay(session: "Session", state: ViewState, kind: str, measured: Measurement | None) -> Overlay | None:
    values, fused = measured or (None, ())
    match kind:
        case "change":
            diff = state.graph.cached("drawn diff", session.diff)
            changes = dict.fromkeys(diff.changed, "changed") | dict.fromkeys(diff.added, "added")
            return color_by.by_change(state, changes, len(diff.removed))
        case "error":
            return color_by.by_error(state, values)
        case "time":
            return color_by.by_time(state, values, fused)
        case "weight bytes":
            return color_by.by_weight_bytes(state)
        case "activation bytes":
            return color_by.by_activation_bytes(state)
        case "stored precision":
            return precisions.by_stored_precision(state)
        case "runtime precision":
            return precisions.by_runtime_precision(state, values)
    return None


def of_values(state: ViewState, values: Mapping[str, float], *, edited: bool) -> Overlay:
    """`edited` tells that the model has changed since the values were given."""
    title, text = (values.title, values.text) if isinstance(values, Colouring) else ("Values", None)
    return color_by.by_values(state, values, title + ", before the last edit" * edited, text)


def by_node(graph: Graph, values: Mapping[str, float]) -> Colouring:
    """Each node gets the number of the smallest block or scope that contains it."""
    entries = sorted(color_by.named_values(graph, values), key=lambda entry: -len(entry[0]))
    numbers = {name: number for names, number in entries for name in names}
    if isinstance(values, Colouring):
        return Colouring(numbers, values.title, values.text)
    return Colouring(numbers, "Values")


def training_marks(state: ViewState) -> dict[str, Any]:
    """The rows and collapsed groups that contain a trainable weight, and a line for the legend."""
    from graphlab.pytorch.to_torch.trainable import trainable

    weights = trainable(state.graph)
    groups = [box.id for box in state.boxes(weights) if isinstance(box, Group)]
    label = f"Will train: {plural(len(weights), 'weight')}, {format_count(sum(weights.values()))} values"
    return {"ids": [*groups, *(f"n{name}" for name in weights)], "label": label}
