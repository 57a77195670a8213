"""The commands that edit single nodes and write files."""

from graphlab.widgets import actions
from graphlab.widgets.commands.command import RARE, USUAL, Command, Place
from graphlab.widgets.forms import edit, file, operator
from graphlab.widgets.panels.history import one_line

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
        USUAL | Place.TOOLBAR,
        icon="icon-replace apart",
    ),
    Command(
        "Remove",
        lambda s: f"Remove it, and {'connect its neighbours' if s.is_nodes else 'what only it needs'}",
        lambda s: s.names,
        actions.remove,
        USUAL | Place.TOOLBAR | Place.VIEW,
        keys="Delete",
        icon="icon-remove",
    ),
    Command(
        "Freeze",
        "Lock it, and exclude it from training",
        lambda s: s.is_nodes and not s.frozen,
        lambda s: s.session.freeze(*s.targets),
        USUAL | Place.TOOLBAR | Place.VIEW,
        icon="icon-freeze",
    ),
    Command(
        "Unfreeze",
        "Allow edits and training again",
        lambda s: s.is_nodes and s.frozen,
        lambda s: s.session.unfreeze(*(s.targets if isinstance(s.target, str) else s.frozen_by())),
        USUAL | Place.TOOLBAR | Place.VIEW,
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
    Command("Rewire…", "Change one of its inputs", lambda s: s.node and s.node.inputs, edit.connect, RARE),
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
        lambda s: actions.mark_output(s.session, s.new_outputs[0]),
        USUAL | Place.VIEW,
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
    Command("Split here…", "Write two halves", lambda s: s.can_cut_below and s.new_outputs, file.split, RARE),
    Command(
        "Remove with options…",
        "Choose which input passes through, or remove all that follows too",
        lambda s: s.is_operators and (s.in_main_graph or s.inputs[1:]),
        edit.remove,
        RARE,
    ),
    Command(
        "Don't train",
        "Exclude its weights from training, without locking it against edits",
        lambda s: s.is_operators and not s.frozen and s.has_float_constants,
        lambda s: s.session.freeze(*s.targets, lock=False),
        RARE,
    ),
    Command("Append a model…", "Feed the outputs to another model", lambda s: s.is_empty, file.append, RARE),
    Command(
        "Fold constants", "Precompute constant subgraphs", lambda s: s.is_empty, actions.fold_constants, RARE
    ),
    Command(
        "Remove unused", "Remove dead nodes and inputs", lambda s: s.is_empty, actions.remove_unused, RARE
    ),
)
