"""Finding an ONNX node in an edited model. The node owns the operators between its named tensors."""

from typing import Any, Literal

import numpy as np
import onnx
import openvino as ov

from graphlab.formats.onnx.files import input_names
from graphlab.graph.constants import evaluate_node, read_value
from graphlab.graph.control_flow import bodies, port_map
from graphlab.opset.traits import CONTROL_FLOW, RANDOM, STATE

Key = tuple[int, int]
"""Identifies an `ov.Output`."""

Producer = int | str
"""The position of an ONNX node, or the name of an initializer."""

Sizes = Literal["operators", "values", "nothing"]


def key(tensor: ov.Output) -> Key:
    return tensor.get_node().get_instance_id(), tensor.get_index()


def computed_from_data(model: ov.Model) -> set[int]:
    """The operators that depend on the values of inputs. A converter may read the value of any other."""
    found = set[int]()
    for op in model.get_ordered_ops():
        op_type = op.get_type_name()
        reads_data = op_type != "ShapeOf" and any(key(source)[0] in found for source in op.input_values())
        if reads_data or op_type == "Parameter" or op_type in RANDOM | STATE:
            found.add(op.get_instance_id())
    return found


class Conversion:
    """An ONNX model, and the model that OpenVINO reads from it."""

    def __init__(self, proto: onnx.ModelProto, model: ov.Model) -> None:
        self.proto, self.model, self.nodes = proto, model, list(proto.graph.node)
        self.producers: dict[str, Producer] = {each.name: each.name for each in proto.graph.initializer}
        self.producers |= {name: i for i, node in enumerate(self.nodes) for name in node.output if name}
        self.tensors: dict[str, ov.Output] = {}
        self.names_by_operator: dict[tuple[str, int], list[str]] = {}
        self._from_data = computed_from_data(model)
        for op in model.get_ordered_ops():
            for output in op.outputs():
                tensor = op.input_value(0) if op.get_type_name() == "Result" else output
                for name in sorted(output.get_names() - self.tensors.keys()):
                    self.tensors[name] = tensor
                    place = tensor.get_node().get_friendly_name(), tensor.get_index()
                    self.names_by_operator.setdefault(place, []).append(name)

    def inputs(self, producer: Producer) -> list[str]:
        return [] if isinstance(producer, str) else input_names(self.nodes[producer])

    def outputs(self, producer: Producer) -> list[str]:
        return [producer] if isinstance(producer, str) else [n for n in self.nodes[producer].output if n]

    def is_alias(self, name: str) -> bool:
        """Whether the tensor comes from a node that became no operator, as an Identity may."""
        if name not in self.tensors or name not in self.producers:
            return False
        sources = (self.tensors.get(each) for each in self.inputs(self.producers[name]))
        return any(each is not None and key(each) == key(self.tensors[name]) for each in sources)

    def match(self, name: str, tensor: ov.Output, sizes: Sizes = "operators") -> dict[str, ov.Output] | None:
        """The tensors that stand for a node's inputs, if its operators for output `name` compute `tensor`.

        An input whose value the converter has read is missing. `sizes` says what is compared where `tensor`
        has an integer constant inside the node: pruning stores sizes there that the converter computes.
        """
        if name not in self.tensors or name not in self.producers:
            return None
        producer = self.producers[name]
        inputs: dict[Key, list[str]] = {}
        for each in self.inputs(producer):
            if each in self.tensors:
                inputs.setdefault(key(self.tensors[each]), []).append(each)
        bound: dict[str, ov.Output] = {}
        pending, seen = [(self.tensors[name], tensor)], set[tuple[Key, Key]]()
        while pending:
            old, new = pending.pop()
            if (pair := (key(old), key(new))) in seen:
                continue
            seen.add(pair)
            if old.get_element_type() != new.get_element_type():
                return None
            if pair[0] in inputs:
                if old.get_partial_shape().rank != new.get_partial_shape().rank:
                    return None
                if any(key(bound.setdefault(each, new)) != pair[1] for each in inputs[pair[0]]):
                    return None
                continue
            first, second = old.get_node(), new.get_node()
            owners = {self.producers[each] for each in old.get_names() if each in self.producers}
            foreign = owners and producer not in owners and pair[0][0] in self._from_data
            if foreign or first.get_type_name() == "Parameter":
                return None
            inner_integer = not owners and old.get_element_type().is_integral()
            if sizes != "operators" and inner_integer and second.get_type_name() == "Constant":
                value = _static_value(old)
                if value is not None and (sizes == "nothing" or np.array_equal(value, second.data)):
                    continue
            if old.get_index() != new.get_index() or not _equal(first, second):
                return None
            pending += zip(first.input_values(), second.input_values(), strict=True)
        return bound


def _static_value(tensor: ov.Output) -> np.ndarray | None:
    """The value of a tensor that is computed from constants and static shapes."""
    op = tensor.get_node()
    if op.get_type_name() == "Constant":
        return read_value(op)
    if op.get_type_name() == "ShapeOf":
        static = op.get_input_partial_shape(0).is_static
        return np.array(list(op.get_input_shape(0)), tensor.get_element_type().to_dtype()) if static else None
    operands = []
    for source in op.input_values():
        if not source.get_element_type().is_integral() or (value := _static_value(source)) is None:
            return None
        operands.append(value)
    results = evaluate_node(op, operands) if operands and tensor.get_partial_shape().is_static else None
    return results[tensor.get_index()] if results else None


def _equal(first: ov.Node, second: ov.Node) -> bool:
    if _description(first) != _description(second):
        return False
    if first.get_type_name() != "Constant":
        return all(map(_equal_bodies, bodies(first), bodies(second)))
    if first.get_element_type() == ov.Type.string:
        return bool(first.get_value_strings() == second.get_value_strings())
    ours, theirs = (np.ascontiguousarray(op.data).ravel().view(np.uint8) for op in (first, second))
    return np.array_equal(ours, theirs)


def _description(op: ov.Node) -> str:
    op_type = op.get_type_name()
    facts: list[Any] = [op_type, op.get_type_info().version_id, op.get_input_size(), op.get_output_size()]
    if op_type == "Constant":
        facts += [op.get_element_type(), op.get_output_partial_shape(0)]
    elif op_type in CONTROL_FLOW:
        facts.append(port_map(op))
    else:
        facts.append(sorted(op.get_attributes().items()))
    return repr(facts)


def _equal_bodies(first: ov.Model, second: ov.Model) -> bool:
    if (len(first.inputs), len(first.outputs)) != (len(second.inputs), len(second.outputs)):
        return False
    seen = {(key(a), key(b)) for a, b in zip(first.inputs, second.inputs, strict=True)}
    results = zip(first.get_results(), second.get_results(), strict=True)
    pending = [(a.input_value(0), b.input_value(0)) for a, b in results]
    while pending:
        old, new = pending.pop()
        if (pair := (key(old), key(new))) not in seen:
            seen.add(pair)
            a, b = old.get_node(), new.get_node()
            if a.get_type_name() == "Parameter" or old.get_index() != new.get_index() or not _equal(a, b):
                return False
            pending += zip(a.input_values(), b.input_values(), strict=True)
    return True
