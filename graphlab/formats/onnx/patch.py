"""Building the ONNX model from the nodes of the source that stay and the operators that are new."""

from collections.abc import Iterable
from typing import Any

import onnx
import openvino as ov

from graphlab.errors import LoadError
from graphlab.formats.onnx.files import (
    all_graphs,
    converted,
    copy_of,
    defined_names,
    input_names,
    is_large,
    opset_of,
    subgraphs,
)
from graphlab.formats.onnx.interface import inputs_of, outputs_of, value_info
from graphlab.formats.onnx.match import Conversion, Producer, key
from graphlab.formats.onnx.plan import Plan
from graphlab.formats.onnx.translate import write_operators
from graphlab.formats.onnx.writer import CannotWrite, Writer
from graphlab.graph.graph import Graph
from graphlab.graph.traversal import post_order
from graphlab.text import unique_name


def patched(graph: Graph, source: Conversion, extensions: Any) -> onnx.ModelProto:
    """The source, changed to compute `graph`. Raises `CannotWrite`.

    A node stays with other shapes or constants only if OpenVINO then reads it as the graph's operators.
    """
    if graph.model.get_variables():
        raise CannotWrite("the model has state")
    inputs, outputs = inputs_of(graph, source.proto), outputs_of(graph, source.proto)
    rejected, exact = set[Producer](), False
    while True:
        plan = Plan(source, graph.model, inputs, outputs, rejected, exact)
        if not (wrong := plan.impossible):
            patch = _Patch(graph, plan, inputs, outputs)
            try:
                wrong = patch.misread_nodes(extensions)
            except LoadError:
                # A node does not accept its new inputs, and OpenVINO's message need not say which.
                wrong, exact = plan.doubtful if exact else set(), True
            else:
                if not wrong:
                    patch.check()
                    return patch.model
        rejected |= wrong


class _Patch:
    def __init__(
        self, graph: Graph, plan: Plan, inputs: dict[str, ov.Output], outputs: dict[str, ov.Output]
    ) -> None:
        self.graph, self.plan, self.source = graph, plan, plan.source
        self.inputs, self.outputs, old = inputs, outputs, plan.source.proto
        self.taken = {*inputs, *outputs, *(n for g in all_graphs(old.graph) for n in defined_names(g))}
        self.renamed: dict[str, str] = {}
        self.names = dict(plan.names)
        self._name_tensors()
        writer = Writer(opset_of(old), self.names, self.taken, plan.hints)
        nodes = {p: self._node(p) for p in sorted(p for p in plan.kept if isinstance(p, int))}
        writer.node_names.update(node.name for node in nodes.values())
        write_operators(
            writer, [op for op in graph.model.get_ordered_ops() if op.get_instance_id() in plan.new]
        )
        for name, tensor in outputs.items():
            if (present := self._name_of(tensor, name)) != name:
                writer.add("Identity", present, output=name)
        self.model = copy_of(old)
        self._set_nodes(list(nodes.values()), writer)
        self._set_interface()

    def _name_tensors(self) -> None:
        plan, interface = self.plan, self.outputs | self.inputs
        for name in (name for producer in plan.kept for name in self.source.outputs(producer)):
            moved = name in interface and not (name in plan.tensors and plan.provides(name, interface[name]))
            self.renamed[name] = unique_name(name, self.taken) if moved or name in self.inputs else name
            self.taken.add(self.renamed[name])
        parameters = {key(tensor) for tensor in self.inputs.values()}
        self.names.update((at, self.renamed[name]) for at, name in plan.names.items() if at not in parameters)
        inner = (name for g in list(all_graphs(self.source.proto.graph))[1:] for name in defined_names(g))
        used = {"", *self.inputs, *self.renamed.values(), *inner}
        for op in plan.new.values():
            for tensor in op.outputs():
                own = [name for name, output in self.outputs.items() if key(output) == key(tensor)]
                others = [*plan.hints.get(key(tensor), ()), *sorted(tensor.get_names())]
                free = [n for n in (*own, *(n for n in others if n not in interface)) if n not in used]
                name = free[0] if free else unique_name(op.get_friendly_name(), self.taken, used)
                self.names[key(tensor)] = name
                used.add(name)
                self.taken.add(name)

    def _name_of(self, tensor: ov.Output, wanted: str) -> str:
        if wanted in self.plan.tensors and self.plan.provides(wanted, tensor):
            return self.renamed[wanted]
        return self.names[key(tensor)]

    def _node(self, position: int) -> onnx.NodeProto:
        node, bound = copy_of(self.source.nodes[position]), self.plan.kept[position]
        names = {name: self._name_of(tensor, name) for name, tensor in bound.items()}
        _rename_inputs(node, {n: names.get(n) or self.renamed.get(n, n) for n in input_names(node)})
        for name in node.output:
            if name in self.plan.tensors and not self.source.is_alias(name):
                before, now = (
                    t[name].get_node().get_friendly_name() for t in (self.source.tensors, self.plan.tensors)
                )
                if before == node.name and now in self.graph.records and now not in self.graph.reserved:
                    node.name = now
        if node.op_type == "Conv" and position in self.plan.doubtful:
            _fit_convolution(node, [bound.get(name) for name in self.source.nodes[position].input[:2]])
        node.output[:] = [self.renamed.get(name, name) for name in node.output]
        return node

    def _set_nodes(self, kept: list[onnx.NodeProto], writer: Writer) -> None:
        graph, nodes = self.model.graph, [*kept, *writer.nodes]
        producers = {name: position for position, node in enumerate(nodes) for name in node.output if name}

        def positions(names: Iterable[str]) -> list[int]:
            return [producers[name] for name in names if name in producers]

        order = post_order(
            [*range(len(kept)), *positions(self.outputs)], lambda i: positions(input_names(nodes[i]))
        )
        del graph.node[:]
        graph.node.extend(nodes[position] for position in order)
        read = {*self.outputs, *(name for position in order for name in input_names(nodes[position]))}
        new = {each.name: each for each in writer.initializers if each.name in read}
        for position, each in reversed(list(enumerate(graph.initializer))):
            if each.name in self.plan.kept:
                each.name = self.renamed[each.name]
            elif each.name in new:
                each.CopyFrom(new.pop(each.name))
            else:
                del graph.initializer[position]
        graph.initializer.extend(new.values())

    def _set_interface(self) -> None:
        graph, old, plan = self.model.graph, self.source.proto.graph, self.plan
        declared = {each.name: each for each in (*old.value_info, *old.output, *old.input)}
        declared |= self._renamed_ports(old.input, self.inputs) | self._renamed_ports(
            old.output, self.outputs
        )
        inputs = {
            n: value_info(n, tensor, declared.get(n), is_input=True) for n, tensor in self.inputs.items()
        }
        stored = {each.name for each in old.initializer}
        for each in graph.initializer:
            # Before version 4 of the format, each initializer had to be an input too.
            if self.model.ir_version < 4 and each.name not in plan.kept:
                inputs[each.name] = onnx.helper.make_tensor_value_info(each.name, each.data_type, each.dims)
        for position, each in enumerate(old.input):
            unused = each.name not in self.source.tensors and each.name not in stored
            if each.name not in inputs and (unused or self.renamed.get(each.name) == each.name):
                items = list(inputs.items())
                inputs = dict([*items[:position], (each.name, each), *items[position:]])
        outputs = [
            declared[name]
            if name in {each.name for each in old.output} and plan.has_old_shape(name, tensor)
            else value_info(name, tensor, declared.get(name))
            for name, tensor in self.outputs.items()
        ]
        infos = [each for each in old.value_info if self._is_still_true(each.name)]
        for field, values in (
            (graph.input, inputs.values()),
            (graph.output, outputs),
            (graph.value_info, infos),
        ):
            del field[:]
            field.extend(values)

    def _renamed_ports(
        self, old: Iterable[onnx.ValueInfoProto], ports: dict[str, ov.Output]
    ) -> dict[str, onnx.ValueInfoProto]:
        """The old declaration of each renamed input or output under its new name, for its axis names."""
        plan, found = self.plan, {}
        gone = {each.name: each for each in old if each.name not in ports}
        for name, tensor in ports.items():
            for former in (*plan.hints.get(key(tensor), ()), plan.names.get(key(tensor))):
                if former in gone and name not in self.source.tensors and plan.has_old_shape(former, tensor):
                    found[name] = copy_of(gone[former])
                    found[name].name = name
        return found

    def _is_still_true(self, name: str) -> bool:
        """Whether a tensor's declared shape holds. Equal axis names may no longer mean equal sizes."""
        tensor = self.plan.tensors.get(name)
        return self.renamed.get(name) == name and (
            name in self.plan.unchanged
            or (
                tensor is not None
                and tensor.get_partial_shape().is_static
                and self.plan.has_old_shape(name, tensor)
            )
        )

    def misread_nodes(self, extensions: Any) -> set[Producer]:
        """The doubtful nodes that OpenVINO does not read from the patch as the expected operators."""
        plan, wrong = self.plan, set[Producer]()
        if not plan.doubtful:
            return wrong
        again = Conversion(self.model, converted(self.model, extensions))
        for producer in plan.doubtful:
            expected = {self._name_of(t, name): key(t) for name, t in plan.kept[producer].items()}
            for name in plan.tensors.keys() & self.source.outputs(producer):
                bound = again.match(self.renamed[name], plan.tensors[name], "values")
                if bound is None or any(expected.get(n) != key(tensor) for n, tensor in bound.items()):
                    wrong.add(producer)
        return wrong

    def check(self) -> None:
        edited = self.plan.new or self.plan.doubtful
        if edited and (problem := _problem(self.model)) and not _problem(self.source.proto):
            raise CannotWrite(f"ONNX's checker refuses the result ({problem})")


def _problem(model: onnx.ModelProto) -> str | None:
    try:
        if not is_large(model):
            onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error).strip().partition("\n")[0][:200]
    return None


def _rename_inputs(node: onnx.NodeProto, names: dict[str, str]) -> None:
    node.input[:] = [names.get(name, name) for name in node.input]
    for graph in subgraphs(node):
        local = set(defined_names(graph))
        for inner in graph.node:
            _rename_inputs(inner, {old: new for old, new in names.items() if old not in local})


def _fit_convolution(node: onnx.NodeProto, operands: list[ov.Output | None]) -> None:
    """Update the attributes that repeat what the shapes of the data and the weight say."""
    data, weight = operands
    if data is None or weight is None or weight.get_partial_shape().is_dynamic:
        return
    shape, sizes = data.get_partial_shape(), list(weight.get_shape())
    for each in node.attribute:
        if each.name == "kernel_shape":
            each.ints[:] = sizes[2:]
        elif each.name == "group" and shape.rank.is_static and shape[1].is_static:
            each.i = max(shape[1].get_length() // sizes[1], 1)
