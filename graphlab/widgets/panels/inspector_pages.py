"""The inspector's pages: for the model, a node, several nodes, and a tensor."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from graphlab.edits.build.operands import SMALL
from graphlab.formats.onnx.origin import onnx_node
from graphlab.graph.constants import stored_bytes, stored_constant
from graphlab.graph.costs import multiply_adds
from graphlab.graph.handles import Node, Tensor
from graphlab.graph.metadata import labels_of
from graphlab.layout.style.op_categories import CATEGORIES, category_of
from graphlab.normalization.input.report import TITLES
from graphlab.opset import schema
from graphlab.opset.dtypes import format_output, type_name
from graphlab.pytorch.to_torch.trainable import trainable, weights
from graphlab.runtime import memory
from graphlab.runtime.inputs import recent
from graphlab.runtime.run import tensor_values
from graphlab.text import format_bytes, format_count, plural
from graphlab.widgets.forms import edit, inputs, metadata, parse
from graphlab.widgets.panels import quantizer, readings, tensor_preview
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import (
    Element,
    Values,
    badge,
    button,
    buttons,
    choice_field,
    facts,
    formula,
    full_name,
    header,
    inline_form,
    limited,
    link,
    muted,
    row,
    section,
    tag,
    tail,
)

_ROWS, _CONSUMERS, _KEYS = 12, 6, 100
_NAME, _LINE, _ASIDE, _VALUE = 42, 44, 16, 90
"""Lengths in characters."""
_QUICK_VALUES = 4_000_000
"""The statistics of a larger weight are slow, so they are computed on request."""
_QUICK_NODES = 600
"""A larger model is compiled for one tensor only on request."""
_SUMMED_AT_ONCE, _SUMMED_NODES = 100, 4000
"""From the first number of nodes, totals load after drawing. Above the second, they load on request."""


def _shortened(text: str) -> str:
    return text if len(text) <= _VALUE else text[:_VALUE] + "\N{HORIZONTAL ELLIPSIS}"


class Details:
    """Builds the page for one selection."""

    def __init__(self, panel: Panel, selection: Selection) -> None:
        self.panel, self.selection, self.session, self.graph = (
            panel,
            selection,
            selection.session,
            selection.graph,
        )

        self.view_only = selection.session._history.view_only

    def page(self) -> list[Any]:
        selection = self.selection
        if selection.edge or selection.output is not None:
            return self._tensor(selection.tensors[0])
        if selection.node:
            return self._node(selection.node)
        return self._subgraph() if selection.names else self._model()

    def _link(self, name: str, label: str | None = None) -> Element:
        return self.panel._link(name, tail(label or name, _NAME))

    def _tensor_link(self, tensor: Tensor, name: str) -> list[Any]:
        """If the canvas draws the tensor as stubs, the link has their label, followed by the name."""
        label = self.panel._stub_label(tensor._ref)
        if label in (None, name):
            return [self._link(tensor.node.name, name)]
        return [self._link(tensor.node.name, label), tag("span", f" {tail(name, _ASIDE)}", style="muted")]

    def _tensor_rows(self, title: str, tensors: list[Tensor], aside: str = "") -> Element | None:
        def one(tensor: Tensor) -> Element:
            return row(self._tensor_link(tensor, tensor.name), format_output(tensor._output))

        return section(title, limited(tensors, _ROWS, one), aside=aside) if tensors else None

    # The model

    def _model(self) -> list[Any]:
        session, panel = self.session, self.panel
        count = len(self.graph.records)
        label = "Compute the totals" if count > _SUMMED_NODES else None
        return [
            header(session._name, muted("Select a node or an edge to inspect it.")),
            self._tensor_rows("Inputs", session.inputs),
            self._tensor_rows("Outputs", session.outputs),
            section(
                "Size",
                self._totals() if count < _SUMMED_AT_ONCE else panel._lazy("totals", self._totals, label),
            ),
            self._metadata(),
        ]

    def _metadata(self) -> Element | None:
        entries, labels = self.session.metadata, labels_of(self.graph.model)

        def opens(label: str, form: Callable[[Selection], edit.Form]) -> Element:
            if self.view_only:
                return tag("span", label)
            return link(label, lambda: self.panel._open(form(self.selection)), title=f"Edit {label}")

        def one(key: str) -> Element:
            return row(opens(key, partial(metadata.edit, key=key)), below=_shortened(entries[key]))

        if not entries:
            return None
        listed = limited([*entries], _KEYS, one)
        return section(
            "Metadata",
            labels
            and row(opens("Labels", metadata.labels), f"{len(labels):,}", _shortened(", ".join(labels))),
            tag("details", tag("summary", plural(len(entries), "key")), listed),
        )

    def _totals(self) -> list[Any]:
        summary, panel = self.session.summary(), self.panel
        peak = format_bytes(summary.peak_activation_bytes)
        totals = {
            "Operators": f"{summary.operators:,}",
            "Parameters": format_count(summary.parameters),
            "Weights": format_bytes(summary.weight_bytes),
            "MACs": format_count(summary.multiply_adds),
            "Peak activations": summary.peak_node and panel._link(summary.peak_node, peak),
        }
        if not self.view_only:
            training = trainable(self.graph)
            totals["Weights that train"] = f"{len(training):,} of {len(weights(self.graph)):,}"
            totals["Values that train"] = format_count(sum(training.values()))
        return [facts(totals), summary.dynamic and muted("A dynamic axis counts as 1.")]

    # One node

    def _marks(self) -> Any:
        if not self.selection.frozen:
            return None
        locked = any(self.graph.frozen[node.name] for node in self.selection.frozen_by())
        return badge("Frozen" if locked else "Won't train", "frozen")

    def _node(self, node: Node) -> list[Any]:
        record, graph = node._record, self.graph
        norm = self.selection.normalization
        norm_link = norm and link(TITLES[norm.kind].lower(), lambda: self.panel._select(list(norm._names)))
        origin = onnx_node(self.session._history, self.session._onnx_source, node.name)
        return [
            header(
                "Input" if self.selection.is_input else node.type,
                full_name(node.name),
                norm_link and muted("Part of the ", norm_link, "."),
                origin and muted(f"From the ONNX node {origin}."),
                record.parent and muted("In a body of ", self._link(record.parent), "."),
                node.name in graph.dangling
                and muted("Dangling: it is not exported until it has a consumer."),
                colour=category_of(node.type).colour,
                badges=[self._marks(), node.type not in ("Constant", "Parameter") and badge(node.version)],
            ),
            node.type == "FakeQuantize"
            and not self.view_only
            and quantizer.range_section(self.panel, node, on_request=len(graph.records) >= _QUICK_NODES),
            self._weight(node) if node.type == "Constant" else self._attributes(node),
            self._inputs(node),
            self._outputs(node.outputs, multiply_adds(record)),
            self._body(node),
            not record.constant and [self._values(each, len(node.outputs) > 1) for each in node.outputs[:4]],
        ]

    def _locked(self, node: Node) -> bool:
        return any(self.graph.frozen[name] for name in self.graph.frozen_by(node.name))

    def _attributes(self, node: Node) -> Element | None:
        operator, values = schema.operator_of(node._record.op), node.attrs
        if node.type == "Parameter":
            values["shape"] = node._record.op.get_partial_shape().to_string().replace(",", ", ")
        if not values:
            return None
        if operator is None or self.view_only or (node.type == "Parameter" and node.parent):
            return section(
                "Attributes", facts({name: parse.format_value(each) for name, each in values.items()})
            )
        known = {name: each for name, each in operator.attributes.items() if name in values}
        locked = self._locked(node) and node.type != "Parameter"

        def apply(given: Values) -> None:
            changed = {
                name: parse.attribute_value(each, given[name])
                for name, each in known.items()
                if given[name] != parse.format_attribute(each, values[name])
            }
            if changed:
                self.session.set_attrs(node, **changed)

        fields = [
            parse.attribute_field(n, each, values[n], disabled=locked or None) for n, each in known.items()
        ]
        form = inline_form("Attributes", f"{node.name} {self.graph.revision}", apply, fields)
        return section("Attributes", form, aside="Unfreeze to edit" if locked else "")

    def _inputs(self, node: Node) -> Element | None:
        def parts(port: str, tensor: Tensor) -> tuple[str, str, str, str]:
            small = tensor.node.type == "Constant" and math.prod(tensor._output.get_shape()) <= 6
            value = tensor.value if small else None
            label = tensor.node.name + (f":{tensor.index}" if len(tensor.node.outputs) > 1 else "")
            equals = (
                ""
                if value is None
                else f" = {parse.format_value(value.ravel() if value.ndim else value[()])}"
            )
            return port, label, equals, format_output(tensor._output)

        ports = list(zip(edit.port_names(node), node.inputs, strict=True))
        on_one_line = all(len("".join(parts(*each))) <= _LINE for each in ports[: 2 * _ROWS])

        def one(item: tuple[str, Tensor]) -> Element:
            port, label, equals, shape = parts(*item)
            source = self._tensor_link(item[1], label)
            if on_one_line:
                return row([tag("span", port, style="port"), source, equals], shape)
            return row([port, equals], shape, source)

        return section("Inputs", limited(ports, 2 * _ROWS, one)) if ports else None

    def _consumers(self, tensor: Tensor) -> list[Any]:
        consumers = tensor.consumers
        shown: list[Any] = [self._link(each.name) for each in consumers[:_CONSUMERS]]
        shown += [f"{len(consumers) - _CONSUMERS:,} more"] * (len(consumers) > _CONSUMERS)
        shown += [f"the output {each.name}" for each in self.session.outputs if each == tensor]
        if tensor.node.parent and any(
            self.graph.records[name].type == "Result" for name, _ in self.graph.consumers(tensor._ref)
        ):
            shown.append("the body's output")
        return [[", " if n else "to ", each] for n, each in enumerate(shown)] or ["It has no consumers."]

    def _outputs(self, tensors: list[Tensor], work: int = 0) -> Element:
        def one(tensor: Tensor) -> Element:
            number = f"{tensor.index}: " * (len(tensors) > 1)
            size = str(memory.amount(self.graph, [tensor._ref]))
            label = self.panel._stub_label(tensor._ref)
            below = [label and f"as {label}, ", self._consumers(tensor)]
            return row(number + format_output(tensor._output), size, below)

        aside = f"{format_count(work)} MACs" if work else ""
        return section("Outputs" if len(tensors) > 1 else "Output", limited(tensors, _ROWS, one), aside=aside)

    def _body(self, node: Node) -> Element | None:
        records = self.graph.records
        inside = [name for name in self.graph.order(node.name) if memory.is_operator(self.graph, name)]
        rows = limited(inside, _ROWS, lambda name: row(self._link(name), records[name].type))
        return section("Body", rows) if inside else None

    def _weight(self, node: Node) -> list[Element]:
        if self.view_only:
            return [section("Values", muted("The weights were not loaded."))]
        op, tensor = node._record.op, node.outputs[0]
        size, element = math.prod(tensor._output.get_shape()), type_name(tensor._output.element_type)
        stored = type_name(stored_constant(op).get_element_type())
        trains = "No: it is frozen" if node.frozen else "Yes"
        storage = {
            "Stored as": f"{stored}, {format_bytes(stored_bytes(op))}",
            "Decompressed to": stored != element and f"{element}, {format_bytes(tensor.nbytes or 0)}",
            "Will train": trains if node.name in weights(self.graph) else "No",
        }

        def values() -> list[Any]:
            array = tensor.value
            if array is None:
                return [muted("OpenVINO cannot compute the values.")]
            editable = size <= SMALL and array.dtype.kind in "biuf"
            return [
                tensor_preview.stats(array),
                self._editable(tensor) if editable else tensor_preview.first_values(array),
            ]

        content = (
            values() if size <= _QUICK_VALUES else self.panel._lazy(node.name, values, "Show the values")
        )
        locked = size <= SMALL and self._locked(node)
        return [section("", facts(storage)), section("Values", content, aside="Unfreeze to edit" * locked)]

    def _editable(self, tensor: Tensor) -> Element:
        session, array = self.session, tensor.value
        assert array is not None
        # One value for each channel is easier to read without the axes of size 1.
        flat = array.ndim > 1 and array.size > 1 and max(array.shape) == array.size
        text = parse.format_value(array.ravel() if flat else array[()])
        consumers = [each for each in self.graph.consumers(tensor._ref) if each[0] not in self.graph.results]
        options = {"all": f"All {len(consumers)} consumers"} | {
            str(number): f"Only {name}, port {port}" for number, (name, port) in enumerate(consumers)
        }

        def apply(values: Values) -> None:
            value = parse.numbers(values["value"], "the value", integers=array.dtype.kind != "f")
            if values.get("consumer", "all") != "all":
                name, port = consumers[int(values["consumer"])]
                session.connect(value, Node(self.graph, name), port)
            elif values["value"] != text:
                session.set_value(tensor, value)

        locked = (self._locked(tensor.node) and len(consumers) < 2) or None
        field = tag(
            "textarea", name="value", defaultValue=text, aria_label="Value", spellcheck=False, disabled=locked
        )
        consumer_field = len(consumers) > 1 and choice_field("consumer", "Change for", options)
        return inline_form("Constant", f"{tensor.name} {self.graph.revision}", apply, field, consumer_field)

    def _values(self, tensor: Tensor, numbered: bool = False) -> Element | None:
        if self.view_only:
            return None
        session, runtime, panel = self.session, self.session._runtime, self.panel
        title = f"Values of output {tensor.index}" if numbered else "Values"

        def ran() -> None:
            panel._run_for = tensor._ref

        def run() -> None:
            panel._progress(0.2, "Running the model")
            session.run()
            ran()

        on_file = button("Run on a file…", lambda: panel._open(inputs.run(session, ran)))
        if runtime.last_run is None:
            return section(title, buttons(button("Run", run, title="Run on random inputs"), on_file))
        quick = len(self.graph.records) < _QUICK_NODES or self.panel._run_for == tensor._ref

        def values() -> list[Any]:
            array = tensor_values(runtime, [tensor._ref])[0]
            numbers = readings.as_numbers(self.graph, tensor._ref, array)
            return [muted(f"On {recent.describe(runtime)}."), numbers, tensor_preview.activation(array)]

        content = self.panel._lazy(f"values of {tensor._ref}", values, None if quick else "Show the values")
        return section(title, content, buttons(on_file))

    # A tensor

    def _tensor(self, tensor: Tensor) -> list[Any]:
        title = "Tensor" if self.selection.output is None else "Output"
        return [
            header(title, full_name(tensor.name), colour=CATEGORIES["interface"].colour),
            section(
                "",
                row(format_output(tensor._output), str(memory.amount(self.graph, [tensor._ref]))),
                muted("from ", self._link(tensor.node.name)),
                muted(self._consumers(tensor)),
            ),
            self._values(tensor),
        ]

    # Several nodes

    def _subgraph(self) -> list[Any]:
        selection, graph = self.selection, self.graph
        norm, cost = selection.normalization, memory.cost(graph, selection.names)
        norm = norm if norm and len(norm) == len(selection.names) else None
        entering, leaving = memory.crossing(graph, selection.names)
        totals = {
            "Operators": f"{cost.operators:,}",
            "Parameters": cost.parameters and format_count(cost.parameters),
            "Weights": cost.weight_bytes and format_bytes(cost.weight_bytes),
            "MACs": cost.multiply_adds and format_count(cost.multiply_adds),
            "Activations": str(cost.activations),
        }
        operators = [name for name in selection.names if graph.records[name].type != "Constant"]
        return [
            header(
                TITLES[norm.kind] if norm else tail(selection.title, 2 * _NAME),
                colour=CATEGORIES["normalization" if norm else "group"].colour,
                badges=self._marks(),
            ),
            norm and norm._chain and section("Formula", formula(str(norm._chain.formula))),
            self._tensor_rows("Going in", selection.inputs, str(entering)),
            self._tensor_rows("Coming out", selection.activations, str(leaving)),
            section("Size", facts(totals)),
            section("Nodes", limited(operators, _ROWS, lambda n: row(self._link(n), graph.records[n].type))),
            len(selection.activations) == 1 and self._values(selection.activations[0]),
        ]
