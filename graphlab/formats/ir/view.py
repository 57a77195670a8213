"""Reading an IR's .xml alone, of any version, as a model of placeholders for viewing."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from xml.etree.ElementTree import Element

import networkx as nx
import openvino as ov
from openvino import opset13
from openvino.op.util import Variable, VariableInfo

from graphlab.formats.ir.layers import declare, declare_blobs, output_ports, tensor_type
from graphlab.formats.load.error_messages import NEWEST_IR, FormatError, explain_edges, parse_ir
from graphlab.formats.load.paths import ir_version, weights_of
from graphlab.graph.control_flow import MAX_NESTING, all_ops
from graphlab.graph.placeholder import Body, Placeholder
from graphlab.opset.schema import NOT_BUILT, operator_of
from graphlab.opset.traits import CONTROL_FLOW
from graphlab.text import join_names

Port = tuple[str, str | None]
"""A layer's id and a port's id. The port is None for a Parameter or Result layer."""


def read_for_viewing(file: Path) -> ov.Model:
    """The graph, with the shapes and attributes that the file declares. No weights file is read."""
    net = parse_ir(file)
    try:
        model = _Network(net, net, 0).model()
    except (RuntimeError, ValueError, TypeError, LookupError, OverflowError) as error:
        raise FormatError(f"it is not a valid IR: {error!r}") from error
    model.set_friendly_name(net.get("name") or file.stem)
    for entry in [*net.iterfind("meta_data/*"), *net.iterfind("rt_info/*")]:
        _set_metadata(model, entry, [])
    return model


def view_only_reason(file: Path, model: ov.Model) -> str:
    """Why the model cannot be edited, run or exported: what is missing for a normal load."""
    start = f"'{file.name}' is open for viewing only"
    if not 10 <= (version := ir_version(file) or 0) <= NEWEST_IR:
        return f"{start}. It is an IR of version {version}, which this OpenVINO cannot read"
    ops = [op for op in all_ops(model) if isinstance(op, Placeholder)]
    missing = []
    if any(op.get_byte_size() for op in ops) and (weights := weights_of(file)) and not weights.is_file():
        missing.append(f"its weights file '{weights.name}'")
    if unknown := {op.get_type_name() for op in ops if not operator_of(op)} - NOT_BUILT - {"Constant"}:
        missing.append(f"an extension that implements {join_names(sorted(unknown))}")
    if not missing:
        return f"{start}, and its weights were not read. Load it without weights=False"
    return f"{start}. It needs {' and '.join(missing)}"


def _set_metadata(model: ov.Model, entry: Element, parents: list[str]) -> None:
    keys = [*parents, entry.get("name", entry.tag) if entry.tag == "info" else entry.tag]
    if keys == ["cli_parameters"]:  # OpenVINO's reader gives these the name that they have in newer files.
        keys = ["conversion_parameters"]
    if "value" in entry.attrib:
        model.set_rt_info(entry.attrib["value"], keys)
    elif len(keys) < MAX_NESTING:
        for inner in entry:
            _set_metadata(model, inner, keys)


class _Network:
    """The nodes of the <net>, or of one body."""

    def __init__(self, element: Element, net: Element, depth: int) -> None:
        if depth > MAX_NESTING:
            raise FormatError(f"its If and Loop bodies nest more than {MAX_NESTING} deep")
        if problem := explain_edges(element):
            raise FormatError(problem)
        self._net, self._depth = net, depth
        self._legacy = int(net.attrib["version"]) < 10
        self._layers = {layer.get("id", ""): layer for layer in element.iterfind("layers/layer")}
        self._edges = {
            (edge.get("to-layer"), edge.get("to-port")): (edge.get("from-layer", ""), edge.get("from-port"))
            for edge in element.iterfind("edges/edge")
        }
        self._tensors: dict[Port, ov.Output] = {}
        self._parameters: dict[Port, ov.Node] = {}
        self._results: dict[Port, ov.Node] = {}
        self._sinks: list[ov.Node] = []
        graph = nx.DiGraph([(source[0], target[0]) for target, source in self._edges.items()])
        graph.add_nodes_from(self._layers)
        position = {key: index for index, key in enumerate(self._layers)}
        for key in nx.lexicographical_topological_sort(graph, key=position.__getitem__):
            self._add(key, self._layers[key])
        self._results = dict(sorted(self._results.items(), key=lambda item: position[item[0][0]]))
        if self._legacy:  # Before version 10, every tensor without a consumer is an output.
            consumed = set(self._edges.values())
            for port in [port for port in self._tensors if port not in consumed]:
                self._result_index(port)

    def model(self) -> ov.Model:
        results, parameters = list(self._results.values()), list(self._parameters.values())
        ends = [*(op.output(0) for op in parameters), *(op.input_value(0) for op in results)]
        if not self._depth and int(self._net.attrib["version"]) < 11:
            # Before version 11, inputs and outputs had the names of their layers.
            for tensor in ends:
                node = tensor.get_node()
                index = f".{tensor.get_index()}" if node.get_output_size() > 1 else ""
                tensor.set_names(tensor.get_names() or {node.get_friendly_name() + index})
        unnamed = [op for op in (*parameters, *results) if not op.output(0).get_names()]
        model = ov.Model(results, self._sinks, parameters)
        for op in unnamed:  # The constructor has named them.
            op.output(0).set_names(set())
        return model

    def _add(self, key: str, layer: Element) -> None:
        name = layer.get("name") or f"layer_{key}"
        inputs = [self._input(key, name, port) for port in _by_id(layer.iterfind("input/port"))]
        declaration = declare(layer, self._net)
        if declaration.type == "Parameter":
            node = self._parameters[key, None] = ov.op.Parameter(*declaration.outputs[0])
        elif declaration.type == "Result":
            node = self._results[key, None] = ov.op.Result(inputs[0])
        elif declaration.type == "Assign":
            node = _assign(inputs[0], str(declaration.attributes.get("variable_id", name)))
            self._sinks.append(node)
        else:
            for role, blob in declare_blobs(layer, declaration, self._net).items():
                inputs.append((constant := Placeholder([], blob)).output(0))
                constant.set_friendly_name(f"{name}/{role}")
            if declaration.type in CONTROL_FLOW:
                declaration = replace(declaration, bodies=self._bodies(layer, declaration.type))
            node = Placeholder(inputs, declaration)
        node.set_friendly_name(name)
        ports = output_ports(layer)
        for port, output in zip(ports, node.outputs(), strict=False):
            self._tensors[key, port.get("id")] = output
            if names := port.get("names"):
                output.set_names({each.replace("\\,", ",") for each in re.split(r"(?<!\\),", names)})
        if not ports and isinstance(node, Placeholder):
            # An ov.Model holds only what leads to an output. An example is the Memory layer that writes.
            self._tensors[key, ""] = node.output(0)
            self._result_index((key, ""))

    def _input(self, key: str, name: str, port: Element) -> ov.Output:
        number = port.get("id")
        if (source := self._edges.get((key, number))) in self._tensors:
            return self._tensors[source]
        if source or not (self._legacy and self._depth):
            raise FormatError(f"no edge leads from an existing port to the input port {number} of '{name}'")
        # Before version 10, a body has no Parameter layers.
        parameter = ov.op.Parameter(*tensor_type(port, self._layers[key], self._net))
        parameter.set_friendly_name(f"{name}/input_{number}")
        self._parameters[key, number] = parameter
        return parameter.output(0)

    def _result_index(self, port: Port) -> int:
        if port not in self._results:
            output = self._tensors[port]
            name, index = output.get_node().get_friendly_name(), output.get_index()
            self._results[port] = ov.op.Result(output)
            self._results[port].set_friendly_name(f"{name}/sink_port_{index}")
        return list(self._results).index(port)

    def _bodies(self, layer: Element, op_type: str) -> list[Body]:
        found = []
        for prefix in ("then_", "else_") if op_type == "If" else ("",):
            if (element := layer.find(f"{prefix}body")) is None:
                raise FormatError(f"the {op_type} '{layer.get('name')}' has no <{prefix}body>")
            found.append(_Network(element, self._net, self._depth + 1)._as_body(layer, prefix))
        return found

    def _as_body(self, owner: Element, prefix: str) -> Body:
        def port(entry: Element, layer: str, number: str) -> Port:
            return entry.attrib[layer], entry.get(number) if self._legacy else None

        back_edges = {
            port(edge, "to-layer", "to-port"): port(edge, "from-layer", "from-port")
            for edge in owner.iterfind("back_edges/edge")
        }
        ids = [each.get("id") for each in _by_id(owner.iterfind("input/port"))]
        inputs, outputs, special = list[SimpleNamespace](), list[SimpleNamespace](), [-1, -1]
        for entry in sorted(owner.iterfind(f"{prefix}port_map/*"), key=_external_port):
            inner = port(entry, "internal_layer_id", "internal_port_id")
            is_input, external = entry.tag == "input", _external_port(entry)
            index = list(self._parameters).index(inner) if is_input else self._result_index(inner)
            if external < 0:
                special[0 if is_input else 1] = index
            elif is_input:
                fields = {"input_index": ids.index(str(external)), "body_parameter_index": index}
                if inner in back_edges:
                    fields["body_value_index"] = self._result_index(back_edges[inner])
                inputs.append(SimpleNamespace(**fields, **_slicing(entry)))
            else:
                fields = {"output_index": len(outputs), "body_value_index": index}
                outputs.append(SimpleNamespace(**fields, **_slicing(entry)))
        return Body(self.model(), inputs, outputs, special)


def _by_id(ports: Iterable[Element]) -> list[Element]:
    return sorted(ports, key=lambda port: int(port.get("id", 0)))


def _external_port(entry: Element) -> int:
    return int(entry.get("external_port_id", -1))


def _slicing(entry: Element) -> dict[str, int]:
    defaults = {"axis": 0, "start": 0, "end": -1, "stride": 1, "part_size": 1}
    return {key: int(entry.get(key, value)) for key, value in defaults.items() if "axis" in entry.attrib}


def _assign(value: ov.Output, variable_id: str) -> ov.Node:
    """A real Assign, because a Placeholder cannot be a sink of the model."""
    info = VariableInfo()
    info.variable_id = variable_id
    info.data_shape, info.data_type = value.get_partial_shape(), value.get_element_type()
    # The constructor takes a node, so it cannot take one of several outputs.
    assign = opset13.assign(ov.op.Parameter(info.data_type, info.data_shape), Variable(info))
    assign.input(0).replace_source_output(value)
    return assign
