"""The forms that prepare the model for an application and a device."""

from typing import Any

from graphlab.deploy.preprocessing import doubts, input_port, plan
from graphlab.deploy.preprocessing_arguments import COLORS, DTYPES, Arguments, canonical, layouts
from graphlab.deploy.unsupported import Unsupported
from graphlab.errors import GraphlabError
from graphlab.opset.dtypes import format_output, type_name
from graphlab.runtime.inputs.pixel_format import pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.resize import ALGORITHMS
from graphlab.widgets.forms import parse
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import (
    REDRAW,
    Values,
    choice_field,
    facts,
    limited,
    muted,
    row,
    suggestions,
    tag,
    tail,
    text_field,
)

_ROWS, _NAME = 8, 40
_DEVICES = ("CPU", "GPU", "NPU")


def add_preprocessing(selection: Selection) -> Form:
    session, graph = selection.session, selection.graph
    runtime = session._runtime
    ports = [input_port(runtime, name) for name in (selection.names or graph.parameters)]
    by_name = {port.name: port for port in sorted(ports, key=lambda port: not port.is_image)}

    def chosen(values: Values) -> Port:
        return by_name[values.get("input") or next(iter(by_name))]

    def arguments(values: Values) -> dict[str, Any]:
        keys = ("dtype", "layout", "color", "resize", *(["model_color"] if values.get("color") else []))
        given = {key: values[key] for key in keys if values.get(key)}
        numbers = (key for key in ("mean", "std") if values.get(key, "").strip())
        return given | {
            key: parse.numbers(values[key], f"the {key}", "123.7, 116.3, 103.5") for key in numbers
        }

    def choice(name: str, label: str, unchanged: str, options: Any) -> Any:
        return choice_field(name, label, {"": unchanged} | {each: each for each in options}, live=REDRAW)

    def image_fields(port: Port, values: Values) -> list[Any]:
        names, order = layouts(port), pixel_format(runtime, port.parameter).order
        now = names.pop(port.channel_axis or 0)
        size = port.image_size
        return [
            choice("layout", "Layout", f"{now}, as now", names.values()),
            port.channels != 4 and choice("color", "Colour", "As now", COLORS),
            values.get("color")
            and port.channels == 3
            and choice_field(
                "model_color", "The model takes", {"RGB": "RGB", "BGR": "BGR"}, order, live=REDRAW
            ),
            size
            and choice(
                "resize", "Resize", f"None: always {size[0]} \N{MULTIPLICATION SIGN} {size[1]}", ALGORITHMS
            ),
        ]

    def preview(port: Port, values: Values) -> list[Any]:
        shapes = {"Input now": format_output(graph.output((port.parameter, 0)))}
        try:
            if not (given := arguments(values)):
                return [facts(shapes)]
            checked = canonical(Arguments(**given), port)
            steps, model = plan(runtime, port, checked)
        except GraphlabError as error:
            text = str(error).rstrip(".")
            return [facts(shapes), muted(f"{text[0].upper()}{text[1:]}.")]
        shapes["Afterwards"] = format_output(model.input())
        return [facts(shapes), *map(muted, doubts(runtime, port, checked, steps))]

    def fields(values: Values) -> list[Any]:
        port, element = chosen(values), type_name(chosen(values).element)
        found = runtime.normalization(port.parameter)
        hint = "the model normalizes" if found else "optional"
        return [
            len(by_name) > 1
            and choice_field("input", "Input", {name: name for name in by_name}, live=REDRAW),
            choice("dtype", "Type", f"{element}, as now", [each for each in DTYPES if each != element]),
            port.is_image and image_fields(port, values),
            text_field("mean", "Mean", hint=hint, live=REDRAW),
            text_field("std", "Std", hint=hint, live=REDRAW),
            preview(port, values),
        ]

    def submit(values: Values) -> None:
        session.add_preprocessing(chosen(values).name if graph.parameters[1:] else None, **arguments(values))

    about = "Say what the application will feed. The model then converts it."
    return Form("Add preprocessing", "Add", fields, submit, about)


def check_device(selection: Selection) -> Form:
    session, graph = selection.session, selection.graph
    found: dict[int, Unsupported] = {}
    """The last answer, under the revision of the graph that it is true of."""

    def flagged(_: Values) -> list[str]:
        return list(found.get(graph.revision, ()))

    def fields(values: Values) -> list[Any]:
        def one(name: str) -> Any:
            reason = found[graph.revision][name]
            title = tag("span", tail(name, _NAME), title=name)
            return row(
                title, graph.records[name].type, tag("span", reason[0].upper() + reason[1:], style="muted")
            )

        names, list_id = flagged(values), f"glp-devices-{id(graph)}"
        return [
            text_field("device", "Device", "CPU", list=list_id),
            suggestions(list_id, _DEVICES),
            names and tag("div", limited(names, _ROWS, one), style="fields"),
        ]

    def submit(values: Values) -> Message:
        found.clear()
        answer = found[graph.revision] = session.unsupported(values["device"].strip(), progress=form.progress)
        return Message("warning" if answer else "good", answer.verdict, nodes=list(answer), reveal=True)

    about = "Compiles the model for a device of this machine, and outlines the nodes that it refuses."
    form = Form("Check a device", "Check", fields, submit, about, "Compiling", flagged, stays_open=True)
    return form
