"""The table of commands behind the toolbar, the inspector and the context menu.

To add a command, add a row to `COMMANDS`. If it needs arguments, its `run` is a function in `forms/` that
takes the `Selection` and returns a `Form`. Conditions that several rows share are properties of `Selection`.
"""

from collections.abc import Callable
from enum import Flag, auto
from typing import NamedTuple

from graphlab.widgets import actions
from graphlab.widgets.forms import edit, file, operator
from graphlab.widgets.panels.history import one_line
from graphlab.widgets.selection import Selection


class Place(Flag):
    TOOLBAR = auto()
    INSPECTOR = auto()
    MORE = auto()
    """The inspector hides the command behind "More" if there are many."""
    MENU = auto()
    BACKGROUND = auto()
    """The context menu, but only while nothing is selected."""
    VIEW = auto()
    """The context menu of a `GraphView` without an editor has it too. Such a view cannot open a form."""


_USUAL = Place.INSPECTOR | Place.MENU
_RARE = _USUAL | Place.MORE


class Command(NamedTuple):
    label: str
    hint: str | Callable[[Selection], str]
    when: Callable[[Selection], object]
    """Whether the command applies to the selection."""
    run: Callable[[Selection], object]
    """Makes the edit and may return a `Message`, or returns the `Form` that makes the edit."""
    places: Place = _USUAL
    keys: str = ""
    tab: str = ""
    """The tab of the side panel to show afterwards."""
    icon: str = ""
    """The CSS classes of the toolbar button."""
    disabled_hint: str = "Select a node first"
    replaces: str = ""
    """The label of the command whose toolbar button this one uses."""

    def tooltip(self, selection: Selection) -> str:
        return self.hint if isinstance(self.hint, str) else self.hint(selection)


_REMOVE_NORMALIZATION = Command(
    "Remove normalization",
    "Remove the input's normalization, and show it as NumPy code",
    lambda s: s.session._normalizations.inputs(),
    actions.remove_normalization,
    Place.TOOLBAR,
    tab="Normalization",
    icon="icon-normalization apart",
    disabled_hint="No normalization of an input is visible",
)

COMMANDS = (
    Command(
        "Undo",
        lambda s: f"Undo {one_line(str(s.session._history.edits[-1]))}",
        lambda s: s.session._history.edits,
        lambda s: s.session.undo(),
        Place.TOOLBAR | Place.BACKGROUND | Place.VIEW,
        keys="Ctrl+Z",
        icon="icon-undo",
        disabled_hint="There is nothing to undo",
    ),
    Command(
        "Redo",
        lambda s: f"Redo {one_line(str(s.session._history.undone[-1]))}",
        lambda s: s.session._history.undone,
        lambda s: s.session.redo(),
        Place.TOOLBAR | Place.BACKGROUND | Place.VIEW,
        keys="Ctrl+Shift+Z",
        icon="icon-redo",
        disabled_hint="There is nothing to redo",
    ),
    _REMOVE_NORMALIZATION._replace(
        when=lambda s: s.normalization and s.normalization.kind == "input", places=Place.MENU
    ),
    Command(
        "Replace",
        "Put another operator in its place",
        lambda s: s.is_nodes and s.op_type not in ("Parameter", "Assign"),
        operator.replace,
        _USUAL | Place.TOOLBAR,
        icon="icon-replace apart",
    ),
    Command(
        "Remove",
        lambda s: f"Remove it, and {'connect its neighbours' if s.is_nodes else 'what only it needs'}",
        lambda s: s.names,
        lambda s: actions.remove(s.session, s.names, s.output),
        _USUAL | Place.TOOLBAR | Place.VIEW,
        keys="Delete",
        icon="icon-remove",
    ),
    Command(
        "Freeze",
        "Lock it, and exclude it from training",
        lambda s: s.is_nodes and not s.frozen,
        lambda s: s.session.freeze(*s.nodes),
        _USUAL | Place.TOOLBAR | Place.VIEW,
        icon="icon-freeze",
    ),
    Command(
        "Unfreeze",
        "Allow edits and training again",
        lambda s: s.is_nodes and s.frozen,
        lambda s: s.session.unfreeze(*s.frozen_by()),
        _USUAL | Place.TOOLBAR | Place.VIEW,
        icon="icon-unfreeze",
        replaces="Freeze",
    ),
    _REMOVE_NORMALIZATION,
    Command(
        "Export",
        "Write the model, the session, the script or an image",
        lambda _: True,
        lambda s: file.export(s.session),
        Place.TOOLBAR,
        icon="icon-export",
    ),
    Command("Add a node…", "Add an operator, a constant or an input", lambda s: s.is_empty, operator.add),
    Command("Insert…", "Put a new node after this", lambda s: s.tensors, operator.insert),
    Command(
        "Join…", "Add a consumer, such as a Concat", lambda s: s.tensors[1:] and not s.node, operator.add
    ),
    Command("Rewire…", "Change one of its inputs", lambda s: s.node and s.node.inputs, edit.connect, _RARE),
    Command("Rename…", "Give it another name", lambda s: s.node or s.output is not None, edit.rename),
    Command(
        "Load from .npy…", "Read its value from a file", lambda s: s.op_type == "Constant", edit.load_value
    ),
    Command("Change shape…", "Batch or image size", lambda s: s.is_input or s.is_empty, edit.reshape),
    Command("Fix to a value…", "Make it a constant", lambda s: s.is_input, edit.fix_input),
    Command(
        "Mark as output",
        "Make it an output of the model too",
        lambda s: len(s.new_outputs) == 1,
        lambda s: s.session.add_output(s.new_outputs[0]),
        _USUAL | Place.VIEW,
    ),
    Command("Mark as output", "Choose one of its outputs", lambda s: s.new_outputs[1:], edit.mark_output),
    Command(
        "Drop output",
        "Remove it from the model's outputs",
        lambda s: len(s.model_outputs) == 1,
        lambda s: s.session.remove_output(s.tensors[0] if s.output else s.model_outputs[0]),
    ),
    Command("Cut above", "Make this the start of the model", lambda s: s.can_cut_above, actions.cut_above),
    Command(
        "Cut below",
        "Make this the end of the model",
        lambda s: s.can_cut_below,
        lambda s: s.session.cut(outputs=s.activations),
    ),
    Command(
        "Keep only this",
        "Cut above and below",
        lambda s: s.names[1:] and s.can_cut_above and s.can_cut_below,
        lambda s: actions.cut_above(s, s.activations),
    ),
    Command(
        "Split here…", "Write two halves", lambda s: s.can_cut_below and s.new_outputs, file.split, _RARE
    ),
    Command(
        "Remove with options…",
        "Choose which input passes through, or remove all that follows too",
        lambda s: s.is_operators and (s.in_main_graph or s.inputs[1:]),
        edit.remove,
        _RARE,
    ),
    Command(
        "Don't train",
        "Exclude its weights from training, without locking it against edits",
        lambda s: s.is_operators and not s.frozen and s.has_float_constants,
        lambda s: s.session.freeze(*s.nodes, lock=False),
        _RARE,
    ),
    Command("Append a model…", "Feed the outputs to another model", lambda s: s.is_empty, file.append),
    Command("Fold constants", "Precompute constant subgraphs", lambda s: s.is_empty, actions.fold_constants),
    Command("Remove unused", "Remove dead nodes and inputs", lambda s: s.is_empty, actions.remove_unused),
)


def available(selection: Selection, places: Place) -> list[Command]:
    """The commands for any of `places` that apply to the selection, in the order of the table."""
    if Place.MENU in places and selection.is_empty:
        places |= Place.BACKGROUND
    return [each for each in COMMANDS if each.places & places and each.when(selection)]
