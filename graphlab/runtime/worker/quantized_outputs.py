"""Reading the inner tensors of a quantized model without changing how the model is computed.

The plugin fuses a quantized layer with its bias, its activation and the next quantizer. A second consumer
inside such a group changes the rounding, and directly after the layer it gives wrong results. So only the
tensors between groups get a new consumer. Any other tensor is computed again, by its own copy of the group.
"""

from collections.abc import Callable, Sequence

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.traversal import post_order
from graphlab.opset.traits import ARITHMETIC, CONTROL_FLOW, RANDOM, RESHAPES, SELECTIONS, STATE, WEIGHTS

_NEVER_COPIED = CONTROL_FLOW | RANDOM | STATE | {"Parameter", "ShapeOf"}
_KEEP_INTEGERS = RESHAPES | SELECTIONS | {"MaxPool", "Concat", "Transpose", "Pad", "Interpolate"}
_DEQUANTIZE = ("Convert", "Subtract", "Multiply")


class QuantizedOutputs:
    """The groups of one model. They depend on the model alone, and not on the tensors that are read."""

    def __init__(self, ordered: Sequence[ov.Node]) -> None:
        self._copies = 0
        self._computed: set[ov.Node] = set()
        self._quantizers: dict[ov.Node, list[ov.Node]] = {}
        """The nodes of each quantizer, by its last node."""
        self._consumers: dict[ov.Node, list[ov.Node]] = {}
        for op in ordered:
            kind, producers = op.get_type_name(), _producers(op)
            if kind in _NEVER_COPIED or not self._computed.isdisjoint(producers):
                self._computed.add(op)
                for producer in dict.fromkeys(producers) if kind != "ShapeOf" else ():
                    self._consumers.setdefault(producer, []).append(op)
        for op in self._computed:
            if op.get_type_name() == "FakeQuantize":
                nodes = self._with_dequantization(op)
                self._quantizers[nodes[-1]] = nodes
        self.quantized = bool(self._quantizers)

    def _with_dequantization(self, quantizer: ov.Node) -> list[ov.Node]:
        """ONNX and TFLite models convert to integers and back after a FakeQuantize."""
        nodes = [quantizer]
        while (
            len(after := self._consumers.get(nodes[-1], [])) == 1 and after[0].get_type_name() in _DEQUANTIZE
        ):
            nodes += after
            if nodes[-1].get_type_name() == "Multiply":
                return nodes if nodes[1].get_output_element_type(0).is_integral() else nodes[:1]
        return nodes[:1]

    def _ends_a_group(self, op: ov.Node) -> bool:
        consumers = [consumer.get_type_name() for consumer in self._consumers.get(op, [])]
        if op not in self._computed or op.get_type_name() in _NEVER_COPIED or not consumers:
            return True
        if op in self._quantizers:
            # The plugin merges a quantizer into the sum or product that is its only consumer.
            return len(consumers) > 1 or consumers[0] not in ARITHMETIC
        if self._holds_integers(op):
            return False
        return len(consumers) > 1 or consumers[0] == "Result" or consumers[0] in WEIGHTS

    def _holds_integers(self, op: ov.Node) -> bool:
        """Whether the node passes on the values of a quantizer."""
        while op.get_type_name() in _KEEP_INTEGERS:
            op = op.input_value(0).get_node()
        return op in self._quantizers

    def read(self, output: ov.Output) -> ov.Output:
        """A tensor with the values of `output`, to which a Result can be attached."""
        last = output.get_node()
        if not self.quantized or self._ends_a_group(last):
            return output
        group = post_order([last], lambda op: [p for p in _producers(op) if not self._ends_a_group(p)])
        return self._copy(group, output, self._separated)

    def _copy(
        self, group: list[ov.Node], output: ov.Output, source_for: Callable[[ov.Output], ov.Output]
    ) -> ov.Output:
        """A copy of these nodes and their constants. It reads `source_for(x)` for each other tensor `x`."""
        inputs = [(port, port.get_source_output()) for op in group for port in op.inputs()]
        outside = self._computed.intersection(x.get_node() for _, x in inputs).difference(group)
        entering = [(port, x) for port, x in inputs if x.get_node() in outside]
        parameters = [ops.parameter(x.get_partial_shape(), x.get_element_type()) for _, x in entering]
        # Python can copy nodes only by cloning a model.
        for (port, _), parameter in zip(entering, parameters, strict=True):
            port.replace_source_output(parameter.output(0))
        clone = ov.Model([ops.result(output)], parameters).clone()
        for (port, source), parameter in zip(entering, clone.get_parameters(), strict=True):
            port.replace_source_output(source)
            for consumer in parameter.output(0).get_target_inputs():
                consumer.replace_source_output(source_for(source))
        return clone.get_results()[0].input_value(0)

    def _separated(self, source: ov.Output) -> ov.Output:
        """The same values from another node, since OpenVINO merges equal nodes that have the same inputs."""
        node = source.get_node()
        if node not in self._computed or source.get_element_type() != ov.Type.f32:
            return source
        self._copies += 1
        value = ops.maximum(source, np.float32(np.finfo(np.float32).min * (1 - self._copies * 2.0**-22)))
        # Quantized again, which changes no value, so that the copy also runs in integers.
        match self._quantizers.get(node):
            case None:
                return value.output(0)
            case [quantizer]:
                limits, levels = quantizer.input_values()[3:], quantizer.get_attributes()["levels"]
                return ops.fake_quantize(value, *limits, *limits, levels).output(0)
            case nodes:
                return self._copy(nodes, source, lambda _: value.output(0))


def _producers(op: ov.Node) -> list[ov.Node]:
    return [source.get_node() for source in op.input_values()]
