"""The verbs that suit what is selected. The toolbar, the inspector and the context menu all show these."""

from collections.abc import Callable
from typing import NamedTuple

from graphlab.graph.handles import Node
from graphlab.opset import schema
from graphlab.widgets import remove_unused
from graphlab.widgets.canvas import commands
from graphlab.widgets.forms import edit, file
from graphlab.widgets.forms.operator import add, insert, replace
from graphlab.widgets.selection import Focus

ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_RARE = ("Rewire", "Split", "Remove with", "Don't train")


class Offer(NamedTuple):
    label: str
    hint: str
    action: Callable[[], object]
    """Makes the edit, or returns the `Form` that will."""
    keys: str = ""
    rare: bool = False
    """Whether the inspector keeps it behind "More"."""


def port_names(node: Node) -> list[str]:
    operator, count = schema.operator_of(node._record.op), len(node._record.sources)
    named = operator.ports if operator and operator.counts else ()
    return [named[port] if port < len(named) else f"input {port}" for port in range(count)]


def main(focus: Focus) -> list[Offer]:
    """Those that the toolbar has buttons for."""
    session, found = focus.session, []
    if not focus.names:
        return []

    def remove() -> None:
        commands.remove(session, focus.names, focus.output)

    if focus.output is not None:
        return [Offer("Remove", "Drop this output, and what only it needs", remove, "Delete")]
    if focus.node is None or focus.node.type not in ("Parameter", "Assign"):
        found.append(Offer("Replace", "Put another operator in its place", lambda: replace(focus)))
    found.append(Offer("Remove", "Take it out, and join its neighbours", remove, "Delete"))
    if focus.frozen:
        found.append(
            Offer("Unfreeze", "Let it change and train again", lambda: session.unfreeze(*focus.frozen_by()))
        )
    else:
        found.append(
            Offer("Freeze", "Lock it, and keep it from training", lambda: session.freeze(*focus.nodes))
        )
    return found


def further(focus: Focus) -> list[Offer]:
    if not focus.names and not focus.edge:
        return _for_the_model(focus)
    session, graph, node, tensors = focus.session, focus.graph, focus.node, focus.tensors
    on_top = graph.records[focus.names[0] if focus.names else tensors[0]._ref[0]].parent is None
    varying = [each for each in tensors if not each.node._record.constant]
    is_input = node is not None and node.name in graph.parameters
    outputs = [each for each in session.outputs if each in tensors]
    starts = tensors if focus.edge else [] if focus.output is not None else focus.piece.inputs
    inner = [each for each in starts if each.node.type != "Parameter" and not each.node._record.constant]
    found: list[Offer] = []

    def offer(when: object, label: str, hint: str, action: Callable[[], object]) -> None:
        if when:
            found.append(Offer(label, hint, action, rare=label.startswith(_RARE)))

    offer(tensors, f"Insert{ELLIPSIS}", "Put a new node after this", lambda: insert(focus))
    offer(
        len(tensors) > 1 and not node,
        f"Join{ELLIPSIS}",
        "Add a node that reads these outputs, such as a Concat",
        lambda: add(focus),
    )
    if node:
        offer(
            node.inputs,
            f"Rewire{ELLIPSIS}",
            "Make a port read another tensor, or numbers",
            lambda: edit.connect(session, node, port_names(node)),
        )
        named = tensors[0] if is_input else node
        offer(True, f"Rename{ELLIPSIS}", "Give it another name", lambda: edit.rename(session, named))
        offer(
            node.type == "Constant",
            f"Load from .npy{ELLIPSIS}",
            "Take its value from a file",
            lambda: edit.load_value(session, tensors[0]),
        )
    if focus.output is not None:
        offer(True, f"Rename{ELLIPSIS}", "Rename this output", lambda: edit.rename(session, tensors[0]))
    offer(is_input, f"Change shape{ELLIPSIS}", "Batch or image size", lambda: edit.reshape(session, tensors))
    offer(
        is_input,
        f"Fix to a value{ELLIPSIS}",
        "Make it a constant",
        lambda: edit.fix_input(session, tensors[0]),
    )
    unmarked = [each for each in varying if each not in outputs]
    offer(
        on_top and unmarked,
        "Mark as output",
        "Make it an output of the model too",
        lambda: edit.mark_output(session, unmarked) if unmarked[1:] else session.add_output(unmarked[0]),
    )
    offer(
        len(outputs) == 1,
        "Drop output",
        "Take it off the model's outputs",
        lambda: session.remove_output(tensors[0] if focus.output else outputs[0]),
    )
    offer(
        on_top and inner,
        "Cut above",
        "Make this the start of the model",
        lambda: remove_unused.cut(session, starts),
    )
    ends = on_top and varying and not is_input and len(outputs) < len(session.outputs)
    offer(ends, "Cut below", "Make this the end of the model", lambda: session.cut(outputs=varying))
    offer(
        ends and inner and len(focus.names) > 1,
        "Keep only this",
        "Cut above and below",
        lambda: remove_unused.cut(session, starts, varying),
    )
    offer(
        ends and unmarked,
        f"Split here{ELLIPSIS}",
        "Write the two halves of the model",
        lambda: file.split(session, varying),
    )
    editable = focus.names and focus.output is None and varying and not is_input
    offer(
        editable and (on_top or len(starts) > 1),
        f"Remove with options{ELLIPSIS}",
        "Choose what passes through, or remove all that follows too",
        lambda: edit.remove(focus),
    )
    offer(
        editable and not focus.frozen and any(_reads_a_constant(each) for each in focus.nodes),
        "Don't train",
        "Keep its weights from training, without locking it against edits",
        lambda: session.freeze(*focus.nodes, lock=False),
    )
    return found


def _reads_a_constant(node: Node) -> bool:
    return any(each.node._record.constant and each._output.element_type.is_real() for each in node.inputs)


def _for_the_model(focus: Focus) -> list[Offer]:
    session = focus.session
    return [
        Offer(
            f"Add a node{ELLIPSIS}",
            "Add an operator, a constant or an input",
            lambda: add(focus),
        ),
        Offer(
            f"Change shape{ELLIPSIS}", "Batch or image size", lambda: edit.reshape(session, session.inputs)
        ),
        Offer(
            f"Append a model{ELLIPSIS}",
            "Feed the outputs to another model",
            lambda: file.append(session),
        ),
        Offer(
            "Fold constants",
            "Compute ahead whatever depends only on constants",
            lambda: remove_unused.tidy(
                session, "fold the constants", session.fold_constants, "There was nothing to fold."
            ),
        ),
        Offer(
            "Remove unused",
            "Drop loose nodes and unread inputs",
            lambda: remove_unused.tidy(
                session, "remove what is unused", session.remove_unused, "Nothing was unused."
            ),
        ),
    ]
