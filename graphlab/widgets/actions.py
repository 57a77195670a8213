"""The commands that have no form, but take more than one line."""

from collections.abc import Callable

import networkx as nx

from graphlab.graph.handles import Tensor
from graphlab.graph.names import input_name, interface, tensor_name
from graphlab.session import Session
from graphlab.text import join_names
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection


def remove(selection: Selection) -> None:
    """A connected selection goes as one subgraph, and any other node by node."""
    session, target = selection.session, selection.target
    if selection.output is not None:
        session.remove_output(selection.output)
    elif selection.names:
        as_one = isinstance(target, str) or nx.is_weakly_connected(
            selection.graph.nx.subgraph(selection.names)
        )
        session.remove(target if as_one else selection.nodes)


def mark_output(session: Session, tensor: Tensor) -> None:
    """The output gets the node's name, since a converter often gives tensors only a number."""
    name = tensor.node.name
    keeps_name = (
        len(tensor.node.outputs) > 1 or tensor.node.type == "Parameter" or name in interface(session._graph)
    )
    session.add_output(tensor, None if keeps_name or name == tensor.name else name)


def remove_normalization(selection: Selection) -> Message | None:
    found, selected = selection.session._normalizations.inputs(), selection.normalization
    if len(found) > 1 and selected not in found:
        return Message("warning", "Several inputs are normalized. Choose which one to remove.")
    selection.session.remove_normalization(selected.input if selected and len(found) > 1 else None)
    return None


def _unless_no_change(session: Session, edit: Callable[[], object], text: str) -> Message | None:
    before = len(session.history)
    edit()
    return Message("good", text) if len(session.history) == before else None


def fold_constants(selection: Selection) -> Message | None:
    return _unless_no_change(
        selection.session, selection.session.fold_constants, "There was nothing to fold."
    )


def remove_unused(selection: Selection) -> Message | None:
    return _unless_no_change(selection.session, selection.session.remove_unused, "Nothing was unused.")


def cut_above(selection: Selection, outputs: list[Tensor] | None = None) -> Message | None:
    """If an old model input is still needed after the cut, the message says why."""
    graph = selection.graph
    others = set(graph.parameters) - {each._ref[0] for each in selection.inputs}
    selection.session.cut(inputs=selection.inputs, outputs=outputs)
    if not (kept := [name for name in graph.parameters if name in others]):
        return None
    new = [name for name in graph.parameters if name not in others]
    below = {*new, *graph.downstream(new)}
    around = {*kept, *graph.downstream(kept)} - below
    bypasses = (
        f"{name!r} reads {tensor_name(graph, ref)!r}, which bypasses the cut"
        for name in graph.sorted(below)
        for ref in graph.records[name].sources
        if ref[0] in around
    )
    names = join_names(input_name(graph, name) for name in kept)
    start = f"The inputs {names} stay" if kept[1:] else f"The input {names} stays"
    return Message("warning", f"{start}: {next(bypasses, 'an output is reached without passing the cut')}.")
