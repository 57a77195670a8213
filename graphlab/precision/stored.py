"""In which precision a node's weights are stored, and which of its inputs are quantized."""

from functools import cache
from typing import Any

import numpy as np
import openvino as ov

from graphlab.graph.constants import evaluate_node, read_value, stored_bytes, stored_constant
from graphlab.graph.costs import parameter_count
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.dtypes import type_name
from graphlab.opset.traits import QUANTIZERS, WEIGHTS

_MARKED_IR = """<net name="mark" version="11"><layers>
<layer id="0" name="x" type="Parameter" version="opset1"><data shape="" element_type="f32"/>
<rt_info><attribute name="precise" version="0"/></rt_info>
<output><port id="0" precision="FP32"/></output></layer>
<layer id="1" name="y" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/></edges></net>"""


@cache
def fp32_mark() -> dict[str, Any]:
    """The `rt_info` that asks devices to keep a node in FP32. Python can get it only from a file."""
    model = ov.Core().read_model(_MARKED_IR.encode(), ov.Tensor(ov.Type.u8, [0]))
    return dict(model.get_parameters()[0].get_rt_info().items())


def keeps_fp32(op: ov.Node) -> bool:
    return any(key in op.get_rt_info() for key in ("precise_0", *fp32_mark()))


def computes_on_integers(record: NodeRecord) -> bool:
    """Whether this is a layer of ONNX's dynamic quantization, which has no FakeQuantize."""
    return record.type in WEIGHTS and not record.op.get_output_element_type(0).is_real()


def weight_ports(graph: Graph, record: NodeRecord) -> list[int]:
    """The input ports that have floating-point constants. A quantizer's limits are not weights."""
    sources = record.sources[:1] if record.type in QUANTIZERS else record.sources
    return [
        port
        for port, ref in enumerate(sources)
        if graph.records[ref[0]].constant and graph.output(ref).get_element_type().is_real()
    ]


def weight_record(graph: Graph, ref: TensorRef) -> NodeRecord:
    """The Constant node with the values of a constant tensor, past any Transpose, Reshape or quantizer."""
    record = graph.records[ref[0]]
    while record.sources:
        record = graph.records[record.sources[0][0]]
    return record


def stored_precision(graph: Graph, ref: TensorRef) -> str:
    """`"int8"`, `"int4"`, `"f16"`, `"f32"` and so on. A quantizer on float values counts too."""
    record = graph.records[ref[0]]
    while record.sources:
        if record.type == "FakeQuantize":
            return f"int{(record.op.get_attributes()['levels'] - 1).bit_length()}"
        record = graph.records[record.sources[0][0]]
    element = stored_constant(record.op).get_element_type()
    return (
        f"int{element.bitwidth}"
        if element.is_integral() or type_name(element) == "nf4"
        else type_name(element)
    )


def is_quantized(graph: Graph, ref: TensorRef) -> bool:
    return stored_precision(graph, ref).startswith(("int", "f8", "f4"))


def unrounded_value(graph: Graph, ref: TensorRef) -> np.ndarray | None:
    """A constant tensor's value without its quantizers. None if its values are stored as integers."""
    record = graph.records[ref[0]]
    if not record.sources:
        return None if is_quantized(graph, ref) else read_value(record.op, ref[1])
    if (first := unrounded_value(graph, record.sources[0])) is None or record.type in QUANTIZERS:
        return first
    others = [read_value(graph.records[name].op, index) for name, index in record.sources[1:]]
    known = [value for value in others if value is not None]
    outputs = evaluate_node(record.op, [first, *known]) if len(known) == len(others) else None
    return outputs[ref[1]] if outputs else None


def quantized_layers(graph: Graph) -> list[str]:
    """The convolutions and matrix products that have quantized weights, or consume a quantizer."""

    def quantized(ref: TensorRef) -> bool:
        source = graph.records[ref[0]]
        return is_quantized(graph, ref) if source.constant else source.type in QUANTIZERS

    records = (graph.records[name] for name in graph.all_nodes())
    return [
        r.name for r in records if r.type in WEIGHTS and not r.constant and any(map(quantized, r.sources))
    ]


def bytes_for_fp32(graph: Graph, name: str) -> int:
    """How many bytes the file grows by if this node's weights are stored in FP32."""
    record, growth = graph.records[name], 0
    for port in weight_ports(graph, record):
        weight = weight_record(graph, record.sources[port])
        shared = any(len(graph.successors(each)) > 1 for each in (weight.name, record.sources[port][0]))
        if stored_precision(graph, record.sources[port]) != "f32":
            growth += 4 * parameter_count(weight) - (0 if shared else stored_bytes(weight.op))
    return growth
