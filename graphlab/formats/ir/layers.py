"""What one <layer> of an IR declares: its type, attributes, output tensors and weights."""

import math
from contextlib import suppress
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import openvino as ov

from graphlab.errors import EditRejected
from graphlab.graph.placeholder import Declaration
from graphlab.opset import schema
from graphlab.opset.attributes import partial_shape
from graphlab.opset.dtypes import TYPES, min_shape

_UNKNOWN = ov.Type.dynamic, ov.PartialShape.dynamic()
_PRECISIONS = {"bool": "boolean", "bin": "u1"}
_BOOLEANS = {"true": True, "false": False}


def declare(layer: Element, net: Element) -> Declaration:
    """Before version 10, the type keeps the file's name, since its inputs and attributes were different."""
    op_type, version = layer.get("type", "Unknown"), int(net.attrib["version"])
    opset = layer.get("version", "opset1") if version >= 10 else f"IR {version}"
    op_type = {"Const": "Constant", "Input": "Parameter"}.get(op_type, op_type)
    op_type, known = _look_up(opset, op_type)
    # IR version 2 names the element after the layer, as in <convolution_data>.
    data = {key: text for each in layer if each.tag.endswith("data") for key, text in each.attrib.items()}
    attributes = {name: each.default for name, each in known.items() if not each.required}
    attributes |= {name: _parse(text, known.get(name)) for name, text in data.items()}
    outputs = [tensor_type(port, layer, net) for port in output_ports(layer)] or [_UNKNOWN]
    if op_type in ("Constant", "Parameter") and "element_type" in data:
        # Unlike a port, these attributes can give a range of sizes, or an unknown rank.
        with suppress(EditRejected):
            shape = partial_shape(data["shape"] or []) if "shape" in data else outputs[0][1]
            outputs = [(_element_type(data["element_type"]), shape)]
    size = data.get("size", 0) or sum(int(blob.get("size", 0)) for blob in _blobs(layer))
    return Declaration(op_type, opset, outputs, attributes, int(size) if op_type == "Constant" else 0)


@lru_cache(maxsize=1024)
def _look_up(opset: str, op_type: str) -> tuple[str, dict[str, schema.Attribute]]:
    """OpenVINO's spelling of the type (Relu for the file's ReLU), and the schemas of its attributes."""
    try:
        operator = schema.operator(f"{opset}.{op_type}")
    except EditRejected:  # It is a custom operator, or one of an IR before version 10.
        return op_type, {}
    return operator.type, operator.attributes


def output_ports(layer: Element) -> list[Element]:
    return layer.findall("output/port")


def tensor_type(port: Element, layer: Element, net: Element) -> tuple[ov.Type, ov.PartialShape]:
    sizes = [(dim.text or "").strip() for dim in port.iterfind("dim")]
    return _precision(port, layer, net), ov.PartialShape([int(n) if n.isdecimal() else -1 for n in sizes])


def declare_blobs(layer: Element, owner: Declaration, net: Element) -> dict[str, Declaration]:
    """The weights that a layer before version 10 holds itself, as Constants, by role."""
    found = {}
    for blob in [] if owner.type == "Constant" else _blobs(layer):
        element_type, size = _precision(blob, layer, net), int(blob.get("size", 0))
        count = size * 8 // element_type.bitwidth if element_type.is_static() else -1
        shape = _weight_shape(layer, owner, count) if blob.tag == "weights" else [count]
        output = element_type, ov.PartialShape(shape)
        found[blob.tag] = Declaration("Constant", "opset1", [output], byte_size=size)
    return found


def _blobs(layer: Element) -> list[Element]:
    return [*layer.iterfind("blobs/*"), *layer.iterfind("weights"), *layer.iterfind("biases")]


def _weight_shape(layer: Element, owner: Declaration, count: int) -> list[int]:
    """The file gives only the number of bytes. The shape follows from the channels and the kernel."""
    if owner.type in ("Convolution", "FullyConnected", "Deconvolution") and count > 0:
        inputs = [int(dim.text or 0) for dim in layer.iterfind("input/port[1]/dim")]
        channels = (inputs if owner.type == "Deconvolution" else min_shape(owner.outputs[0][1]))[1:2]
        kernel = owner.attributes.get("kernel", [])
        kernel = kernel if isinstance(kernel, list) else [kernel]
        if channels and (known := math.prod([*channels, *kernel])) > 0 and count % known == 0:
            return [*channels, count // known, *kernel]
    return [count]


def _precision(*elements: Element) -> ov.Type:
    """The first `precision` that these elements give."""
    return _element_type(next(filter(None, (each.get("precision") for each in elements)), ""))


def _element_type(text: str) -> ov.Type:
    name = text.lower().replace("fp", "f")
    return TYPES.get(_PRECISIONS.get(name, name), ov.Type.dynamic)


def _parse(text: str, known: schema.Attribute | None) -> Any:
    """The value in the type of its schema. Without a schema, numbers and lists of them are recognized."""
    kind, many = (known.kind, known.many) if known else (None, "," in text)
    parts = [part.strip() for part in text.split(",") if part.strip()] if many else [text]
    try:
        values = [_scalar(part, kind) for part in parts]
    except ValueError:
        return text
    return values if many else values[0]


def _scalar(text: str, kind: str | None) -> Any:
    if kind in ("str", "choice", "type"):
        return text
    if kind == "bool" or text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()] if text.lower() in _BOOLEANS else bool(int(text))
    if kind != "float" and text.lstrip("-").isdecimal():
        return int(text)
    return float(text)
