"""`Form`, and the forms of the simple edits. Each form calls public `Session` methods."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node
from graphlab.graph.names import is_node
from graphlab.opset import schema
from graphlab.opset.dtypes import format_output
from graphlab.runtime.progress import Progress, silent
from graphlab.widgets.forms import parse
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import REDRAW, Element, Values, choice_field, muted, suggestions, text_field

_SUGGESTED = 150
OPERAND_HINT = "tensor or numbers"
CLICK_TO_FILL = "Click a field and then a node to fill it in."


class Question(NamedTuple):
    """`submit` returns this to ask for confirmation. It is called again with `values["agreed"] == text`."""

    text: str
    answer: str


@dataclass
class Form:
    title: str
    button: str
    fields: Element | list[Any] | Callable[[Values], Any]
    """The fields, or a function that builds them from the values entered so far, which may be empty."""
    submit: Callable[[Values], object]
    about: str = ""
    progress_text: str = ""
    highlight: Callable[[Values], Sequence[str]] = lambda _: ()
    """The nodes that the canvas highlights while the form is open, from the values entered so far."""
    stays_open: bool = False
    """The form shows its own result."""
    progress: Progress = silent
    """The panel that shows the form sets it, for `submit` to call."""


def nearby_tensors(graph: Graph, name: str | None) -> tuple[str, Element]:
    """Completions for an operand, and their list's id: the tensors around a node, or else the last ones."""
    order = graph.order(graph.records[name].parent if name else None)
    names = [
        each for each in order if is_node(graph, each) and (not graph.records[each].constant or each == name)
    ]
    at = names.index(name) if name in names else len(names)
    near = names[max(0, at - _SUGGESTED) : at + _SUGGESTED // 3]
    # The id must be the same in each drawing, and differ between the forms on one page.
    list_id = f"glp-tensors-{id(graph)}-{at}"
    refs = (ref for each in reversed(near) for ref in graph.outputs(each))
    return list_id, suggestions(list_id, (parse.operand_text(graph, ref) for ref in refs))


def path_field(name: str, label: str, *suffixes: str, hint: str = "", default: str = "") -> list[Element]:
    """A path on the kernel's machine. The files in its working folder are suggested."""
    list_id = f"glp-files-{secrets.token_hex(4)}"
    files = sorted(file.name for suffix in suffixes for file in Path().glob(f"*{suffix}"))
    field = text_field(name, label, default, hint=hint, wide=True, list=list_id)
    return [field, suggestions(list_id, files[:_SUGGESTED])]


def port_names(node: Node) -> list[str]:
    operator, count = schema.operator_of(node._record.op), len(node._record.sources)
    named = operator.ports if operator and operator.counts else ()
    return [named[port] if port < len(named) else f"input {port}" for port in range(count)]


def rename(selection: Selection) -> Form:
    target = selection.node if selection.node and not selection.is_input else selection.tensors[0]
    session, name = selection.session, target.name
    field = text_field("name", "New name", name, wide=True)

    def submit(values: Values) -> None:
        if values["name"] != name:
            session.rename(target, values["name"])

    return Form("Rename", "Rename", field, submit, name)


def mark_output(selection: Selection) -> Form:
    session, tensors = selection.session, selection.new_outputs
    options = {str(number): tensor.name for number, tensor in enumerate(tensors)}
    fields = [
        choice_field("tensor", "Tensor", options, "0"),
        text_field("name", "Output name", hint="the tensor's"),
    ]

    def submit(values: Values) -> None:
        session.add_output(tensors[int(values["tensor"])], values["name"] or None)

    return Form("Mark as output", "Mark", fields, submit, "It becomes the model's last output.")


def remove(selection: Selection) -> Form:
    """Asks which input passes through, when that is ambiguous or the user wants another one."""
    session, target, inputs = selection.session, selection.target, selection.inputs
    options = {
        str(number): f"Let {each.name} pass through: {format_output(each._output)}"
        for number, each in enumerate(inputs)
    }
    options["after"] = "Remove all that follows too"

    def submit(values: Values) -> None:
        if values["how"] == "after":
            session.remove(target, downstream=True)
        else:
            session.remove(target, keep=inputs[int(values["how"])])

    field = choice_field("how", "What takes its place", options, next(iter(options)), wide=True)
    return Form("Remove", "Remove", field, submit, selection.title)


def connect(selection: Selection) -> Form:
    session, graph, node = selection.session, selection.graph, selection.nodes[0]
    sources = [parse.operand_text(graph, ref) for ref in node._record.sources]

    def fields(values: Values) -> list[Any]:
        list_id, listed = nearby_tensors(graph, node.name)
        now = sources[int(values.get("port", 0))]
        options = {str(number): f"{number}: {name}" for number, name in enumerate(port_names(node))}
        return [
            choice_field("port", "Port", options, "0", live=REDRAW),
            text_field("source", "Reads", now, hint=OPERAND_HINT, list=list_id, data_operand="needed"),
            listed,
            muted(CLICK_TO_FILL),
            muted("Numbers make a constant for this port alone. You can also drag from an output to a port."),
        ]

    def submit(values: Values) -> None:
        if values["source"] != sources[port := int(values["port"])]:
            session.connect(parse.operand(values["source"]), node, port)

    return Form("Rewire", "Connect", fields, submit, node.name)


def load_value(selection: Selection) -> Form:
    session, tensor = selection.session, selection.tensors[0]
    return Form(
        "Load from .npy",
        "Load",
        path_field("path", "File", ".npy", hint="weights.npy"),
        lambda values: session.set_value(tensor, parse.read_npy(values["path"])),
        f"The new value of {tensor.name}",
    )


def reshape(selection: Selection) -> Form:
    session, inputs = selection.session, selection.tensors or selection.session.inputs
    before = {each.name: each._output.get_partial_shape().to_string().replace(",", ", ") for each in inputs}
    fields = [text_field(f"shape {n}", name, before[name], wide=True) for n, name in enumerate(before)]
    fields.append(muted("A question mark makes an axis dynamic, and 1..8 bounds it."))

    def submit(values: Values) -> None:
        given = {name: values[f"shape {number}"] for number, name in enumerate(before)}
        if changed := {name: parse.shape(text) for name, text in given.items() if text != before[name]}:
            session.reshape(changed)

    return Form("Change shape", "Change", fields, submit)


def fix_input(selection: Selection) -> Form:
    session, tensor = selection.session, selection.tensors[0]
    return Form(
        "Fix to a value",
        "Fix",
        text_field("value", "Value", hint="a number, a list or a .npy file", wide=True),
        lambda values: session.fix_input(tensor, parse.numbers(values["value"], "the value")),
        f"{tensor.name} becomes a constant. One number fills all of it.",
    )
