"""Converting a graph to hipDNN nodes. `write.py` adds the shapes and values from a run."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.formats.hipdnn.schema import BINARY, UNARY
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.dtypes import shape_of
from graphlab.opset.traits import RESHAPES


class Operand(NamedTuple):
    """A tensor of the bundle: a model tensor in the shape that a port needs, or a new constant."""

    ref: TensorRef
    dims: tuple[int, ...] | None = None
    transposed: bool = False
    role: str = ""
    """For a new constant, its port. `fill` is then its value, and `ref` the output of its node."""
    fill: float = 0.0
    rank: int = 0
    """Axes of size 1 are put in front, up to this rank."""


@dataclass
class BundleNode:
    type: str
    inputs: dict[str, Operand | None]
    output_port: str
    options: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    element: ov.Type = ov.Type.f32
    output: Operand = field(default=Operand(("", 0)))


class Unsupported(Exception):
    """hipDNN has no equivalent. The message, if any, says which variant of the operator is meant."""


_OPERATIONS = UNARY | BINARY | {"Relu": "relu_fwd", "SoftPlus": "softplus_fwd"}
_OPERATIONS |= dict.fromkeys(["Convert", "Identity"], "identity")
_POWERS = {-1.0: "reciprocal", -0.5: "rsqrt", 0.5: "sqrt", 1.0: "identity"}
_INFERENCE = 1


def pointwise(operation: str, *operands: Operand, **options: float) -> BundleNode:
    ports = dict(zip(("in_0", "in_1", "in_2"), (*operands, None, None), strict=False))
    return BundleNode("PointwiseAttributes", ports, "out_0", {"operation": operation, **options})


class Converter:
    """Visits nodes in reverse topological order, so that a node can be fused with its producers."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.nodes: list[BundleNode] = []
        self.unsupported: dict[str, list[str]] = {}
        needed = {graph.records[result].sources[0][0] for result in graph.results}
        for name in reversed(graph.order()):
            record = graph.records[name]
            used = name in needed or record.type == "Assign"
            if not used or record.constant or record.type == "Parameter":
                continue
            try:
                node = self._convert(record)
            except Unsupported as reason:
                self.unsupported.setdefault(f"{record.type} {reason}".strip(), []).insert(0, name)
                needed.update(source for source, _ in record.sources)
                continue
            node.output = Operand((name, 0))
            self.nodes.append(node)
            needed.update(operand.ref[0] for operand in node.inputs.values() if operand and not operand.role)
        self.nodes.reverse()

    def _convert(self, record: NodeRecord) -> BundleNode:
        # Each port has its own data type, so a Convert is fused into its producer.
        if record.type == "Convert" and (before := self._fusable(record.sources[0])):
            with suppress(Unsupported):
                if before.type != "Convert" and before.op.get_output_element_type(0) == ov.Type.f32:
                    return self._convert(before)
        convert: Callable[[NodeRecord], BundleNode] = {
            "Add": self._add,
            "BatchNormInference": self._batch_norm,
            "Convolution": self._convolution,
            "GroupConvolution": self._convolution,
            "MatMul": self._matmul,
            "MVN": self._layer_norm,
        }.get(record.type, self._pointwise)
        node = convert(record)
        node.name, node.element = record.name, record.op.get_output_element_type(0)
        return node

    def _fusable(self, ref: TensorRef, op_type: str | None = None) -> NodeRecord | None:
        """The tensor's producer, if it is an operator and the tensor has only one consumer."""
        record = self._graph.records[ref[0]]
        fusable = len(self._graph.consumers(ref)) == 1 and not record.constant and record.type != "Parameter"
        return record if fusable and op_type in (None, record.type) else None

    def _shape(self, ref: TensorRef) -> tuple[Any, ...]:
        shape = shape_of(self._graph.output(ref).get_partial_shape())
        if shape is None:
            raise Unsupported("of unknown rank")
        return shape

    def _operand(self, ref: TensorRef, *, rank: int = 0) -> Operand:
        record = self._graph.records[ref[0]]
        if record.constant:
            shape = self._shape(ref)
            return Operand(ref, (1,) * (rank - len(shape)) + shape if rank > len(shape) else None)
        if record.type == "Convert" and record.op.get_output_element_type(0) == ov.Type.f32:
            return Operand(record.sources[0])
        return Operand(ref)

    def _view(
        self, ref: TensorRef, dims: tuple[Any, ...] | None, what: str, *, transposed: bool = False
    ) -> Operand:
        """A constant or an input in another shape. hipDNN has no node that reshapes a computed tensor."""
        record = self._graph.records[ref[0]]
        if dims and record.type in RESHAPES and not record.constant:
            ref = record.sources[0]
        ref = self._operand(ref).ref
        record = self._graph.records[ref[0]]
        if not transposed and dims == self._shape(ref):
            return Operand(ref)
        if (dims and None in dims) or not (record.constant or record.type == "Parameter"):
            raise Unsupported(f"with {what} computed in the model")
        return Operand(ref, dims, transposed)

    def _scalar(self, ref: TensorRef, what: str) -> float:
        record = self._graph.records[ref[0]]
        value = read_value(record.op, ref[1]) if record.constant else None
        if value is None or len(np.unique(value)) != 1:
            raise Unsupported(f"whose {what} is not one constant")
        return float(value.flat[0])

    def _pointwise(self, record: NodeRecord) -> BundleNode:
        op_type = record.type
        if op_type not in {*_OPERATIONS, "Clamp", "Elu", "Gelu", "Power", "PRelu", "Swish"}:
            raise Unsupported
        attrs, rank = record.op.get_attributes(), len(self._shape((record.name, 0)))
        x, *rest = (self._operand(ref, rank=rank) for ref in record.sources)
        if attrs.get("auto_broadcast") == "pdpd":
            raise Unsupported("with Paddle's broadcasting")
        if op_type == "Divide" and not record.op.get_output_element_type(0).is_real():
            raise Unsupported("of integers")
        match op_type:
            case "Clamp":
                return pointwise("relu_fwd", x, relu_lower_clip=attrs["min"], relu_upper_clip=attrs["max"])
            case "Elu":
                return pointwise("elu_fwd", x, elu_alpha=attrs["alpha"])
            case "Gelu":
                tanh = attrs.get("approximation_mode", "erf").lower() == "tanh"
                return pointwise("gelu_approx_tanh_fwd" if tanh else "gelu_fwd", x)
            case "PRelu":
                slope = self._scalar(record.sources[1], "slope")
                return pointwise("relu_fwd", x, relu_lower_clip_slope=slope)
            case "Swish":
                beta = self._scalar(record.sources[1], "beta") if rest else 1.0
                return pointwise("swish_fwd", x, swish_beta=beta)
            case "Power":
                exponent = self._scalar(record.sources[1], "exponent")
                broadcasts = self._shape(record.sources[0]) != self._shape((record.name, 0))
                if exponent not in (2, *_POWERS) or broadcasts:
                    raise Unsupported(f"with the exponent {exponent:g}")
                return pointwise("mul", x, x) if exponent == 2 else pointwise(_POWERS[exponent], x)
        return pointwise(_OPERATIONS[op_type], x, *rest)

    def _add(self, record: NodeRecord) -> BundleNode:
        """An Add may be the last node of a decomposed layer norm or batch norm, which is one hipDNN node."""
        scaled = self._fusable(record.sources[0], "Multiply")
        inner = scaled and self._fusable(scaled.sources[0])
        if scaled and inner:
            affine = scaled.sources[1], record.sources[1]
            with suppress(Unsupported):
                if inner.type == "MVN":
                    return self._layer_norm(inner, affine)
                if inner.type == "Multiply" and (centered := self._fusable(inner.sources[0], "Subtract")):
                    x, mean = centered.sources
                    return self._inverse_batch_norm(x, mean, inner.sources[1], *affine)
        return self._pointwise(record)

    def _channels(self, x: TensorRef) -> tuple[Any, ...]:
        shape = self._shape(x)
        return (1, *shape[1:2], *[1] * (len(shape) - 2))

    def _inverse_batch_norm(self, x: TensorRef, *operands: TensorRef) -> BundleNode:
        if len(self._shape(x)) < 3 or any(self._shape(ref) != self._channels(x) for ref in operands):
            raise Unsupported
        ports = zip(("x", "mean", "inv_variance", "scale", "bias"), (x, *operands), strict=True)
        return BundleNode("BatchnormInferenceAttributes", {p: self._operand(ref) for p, ref in ports}, "y")

    def _epsilon(self, record: NodeRecord, value: float) -> Operand:
        return Operand((record.name, 0), (1,), role="epsilon", fill=value)

    def _batch_norm(self, record: NodeRecord) -> BundleNode:
        x, scale, bias, mean, variance = record.sources
        operands = {"mean": mean, "variance": variance, "scale": scale, "bias": bias}
        inputs: dict[str, Operand | None] = {
            "x": self._operand(x),
            **{port: self._view(ref, self._channels(x), f"its {port}") for port, ref in operands.items()},
            "epsilon": self._epsilon(record, record.op.get_attributes()["epsilon"]),
        }
        return BundleNode("BatchnormInferenceAttributesVarianceExt", inputs, "y")

    def _layer_norm(
        self, record: NodeRecord, affine: tuple[TensorRef, TensorRef] | None = None
    ) -> BundleNode:
        attrs, shape = record.op.get_attributes(), self._shape(record.sources[0])
        rank = len(shape)
        if len(record.sources) == 1:
            axes = set(range(1 if attrs["across_channels"] else 2, rank))
        else:
            source = self._graph.records[record.sources[1][0]]
            given = read_value(source.op, record.sources[1][1]) if source.constant else None
            axes = set() if given is None else {int(axis) % rank for axis in given.flat}
        is_layer_norm = (
            attrs["normalize_variance"] and attrs.get("eps_mode", "inside_sqrt").lower() == "inside_sqrt"
        )
        dims = (1,) * (rank - len(axes)) + shape[rank - len(axes) :]
        if not is_layer_norm or not axes or axes != set(range(rank - len(axes), rank)) or None in dims:
            raise Unsupported("that is not a layer normalization over the last axes")
        inputs: dict[str, Operand | None] = {"x": self._operand(record.sources[0])}
        for port, ref, fill in zip(("scale", "bias"), affine or (None, None), (1.0, 0.0), strict=True):
            if ref is None:
                inputs[port] = Operand((record.name, 0), dims, role=port, fill=fill)
            elif (1,) * (rank - len(self._shape(ref))) + self._shape(ref) == dims:
                inputs[port] = self._operand(ref, rank=rank)
            else:
                raise Unsupported
        inputs["epsilon"] = self._epsilon(record, attrs["eps"])
        options = {"normalized_dim_count": len(axes), "forward_phase": _INFERENCE}
        return BundleNode("LayernormAttributes", inputs, "y", options)

    def _convolution(self, record: NodeRecord) -> BundleNode:
        x, w = record.sources
        weights, dims = self._operand(w), self._shape(w)
        if record.type == "GroupConvolution":
            merged = None if None in dims[:2] else dims[0] * dims[1]
            weights = self._view(w, (merged, *dims[2:]), "weights")
        inputs: dict[str, Operand | None] = {"x": self._operand(x), "w": weights}
        return BundleNode("ConvolutionFwdAttributes", inputs, "y", record.op.get_attributes())

    def _matmul(self, record: NodeRecord) -> BundleNode:
        attrs, rank = record.op.get_attributes(), len(self._shape((record.name, 0)))
        inputs: dict[str, Operand | None] = {}
        for port, ref in zip("ab", record.sources, strict=True):
            if len(self._shape(ref)) < 2:
                raise Unsupported("of a vector")
            operand = self._operand(ref, rank=rank)
            if attrs[f"transpose_{port}"]:
                operand = self._view(ref, operand.dims, "a transposed operand", transposed=True)
            # hipDNN requires equal ranks.
            if len(operand.dims or self._shape(ref)) < rank:
                if self._graph.records[operand.ref[0]].type != "Parameter":
                    raise Unsupported("with an operand of lower rank computed in the model")
                operand = operand._replace(rank=rank)
            inputs[port] = operand
        return BundleNode("MatmulAttributes", inputs, "c")


def convolution_parameters(attrs: dict[str, Any], x: list[int], w: list[int]) -> dict[str, Any]:
    """hipDNN has no auto_pad, so the pads are computed for these dims."""
    before, after, mode = list(attrs["pads_begin"]), list(attrs["pads_end"]), attrs["auto_pad"].lower()
    if mode == "valid":
        before = after = [0] * len(x[2:])
    elif mode.startswith("same"):
        totals = [
            max(0, (math.ceil(size / stride) - 1) * stride + (kernel - 1) * dilation + 1 - size)
            for size, kernel, stride, dilation in zip(
                x[2:], w[2:], attrs["strides"], attrs["dilations"], strict=True
            )
        ]
        small, large = [total // 2 for total in totals], [total - total // 2 for total in totals]
        before, after = (small, large) if mode == "same_upper" else (large, small)
    return {
        "conv_mode": "CROSS_CORRELATION",
        "pre_padding": before,
        "post_padding": after,
        "stride": list(attrs["strides"]),
        "dilation": list(attrs["dilations"]),
    }
