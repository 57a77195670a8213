"""Converting a validated hipDNN graph to an `ov.Model`."""

import json
import math
from collections.abc import Callable

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from pydantic import ValidationError

from graphlab.errors import plain_reason
from graphlab.formats.hipdnn import schema
from graphlab.formats.hipdnn.schema import PORT, GraphSpec, NodeSpec, PointwiseSpec, TensorSpec
from graphlab.formats.load.error_messages import FormatError
from graphlab.graph.constants import make_constant

STRIDES = "hipdnn_strides"
"""The rt_info key under which a Parameter or Result keeps its dims and strides, for the next export."""


class _Ports:
    """One node's ports. Indexing gives an input, converted to the node's compute type."""

    def __init__(self, node: NodeSpec, builder: "_Builder") -> None:
        self.node = node
        self._builder = builder
        self.outputs = {
            key.removesuffix(PORT): builder.spec(uid) for key, uid in node.outputs.items() if uid is not None
        }
        self._inputs = {
            key.removesuffix(PORT): builder.spec(uid)
            for key, uid in node.inputs.items()
            if key.endswith(PORT) and key != "axis" + PORT and uid is not None
        }
        stored = [
            spec.element for spec in (*self._inputs.values(), *self.outputs.values()) if spec.value is None
        ]
        if stored and all(element == stored[0] for element in stored):
            self.element = stored[0]
        else:
            wide = (node.compute_data_type or builder.graph.compute_data_type) == "double"
            self.element = ov.Type.f64 if wide else ov.Type.f32

    def spec(self, port: str) -> TensorSpec:
        if port not in self._inputs:
            raise FormatError(f"it has no input {port + PORT!r}")
        return self._inputs[port]

    def __getitem__(self, port: str) -> ov.Node:
        spec = self.spec(port)
        if spec.value is not None:
            return self.number(spec.value, spec.dims)
        source = self._builder.source(spec, port)
        return source if spec.element == self.element else ops.convert(source, self.element)

    def number(self, value: float, dims: list[int] | None = None) -> ov.Node:
        with np.errstate(all="ignore"):
            return make_constant(np.full(dims or [], value), self.element)

    def per_channel(self, port: str, rank: int) -> ov.Node:
        """The input as `[C]` for a rank of 1, or else as `[1, C, 1, ...]`."""
        dims, x = self.spec(port).dims, self.spec("x").dims
        if len(x) < 2 or math.prod(dims) != x[1]:
            raise FormatError(f"its {port} has the dims {dims}, not one value for each channel of {x}")
        return _reshaped(self[port], [x[1]] if rank == 1 else [1, x[1], *[1] * (rank - 2)])


def _reshaped(node: ov.Node, dims: list[int]) -> ov.Node:
    return (
        node if list(node.get_output_shape(0)) == dims else ops.reshape(node, np.array(dims, np.int64), False)
    )


def _rsqrt(p: _Ports, x: ov.Node) -> ov.Node:
    return ops.power(x, p.number(-0.5))


def _batch_norm(p: _Ports) -> dict[str, ov.Node]:
    rank = len(p.spec("x").dims)
    if p.node.type == "BatchnormInferenceAttributes":
        inverse = p.per_channel("inv_variance", rank)
    elif (epsilon := p.spec("epsilon").value) is None:
        inverse = _rsqrt(p, ops.add(p.per_channel("variance", rank), p["epsilon"]))
    else:
        operands = (p.per_channel(port, 1) for port in ("scale", "bias", "mean", "variance"))
        return {"y": ops.batch_norm_inference(p["x"], *operands, float(epsilon))}
    normalized = ops.multiply(ops.subtract(p["x"], p.per_channel("mean", rank)), inverse)
    return {"y": ops.add(ops.multiply(normalized, p.per_channel("scale", rank)), p.per_channel("bias", rank))}


def _convolution(p: _Ports) -> dict[str, ov.Node]:
    spec = schema.ConvolutionSpec.model_validate(p.node.parameters or {})
    x, w = p.spec("x").dims, p.spec("w").dims
    lists = (spec.stride, spec.pre_padding, spec.post_padding, spec.dilation)
    if len(x) not in (3, 4, 5) or len(w) != len(x):
        raise FormatError(f"x and w need the same rank, of 3, 4 or 5, and their dims are {x} and {w}")
    if any(len(values) != len(x) - 2 for values in lists):
        raise FormatError(f"its paddings, stride and dilation need {len(x) - 2} values each")
    groups, rest = divmod(x[1], w[1])
    if rest or w[0] % groups:
        raise FormatError(f"weights of dims {w} do not divide {x[1]} channels into groups")
    if groups == 1:
        return {"y": ops.convolution(p["x"], p["w"], *lists)}
    return {"y": ops.group_convolution(p["x"], _reshaped(p["w"], [groups, w[0] // groups, *w[1:]]), *lists)}


def _layer_norm(p: _Ports) -> dict[str, ov.Node]:
    x, dims, scale = p["x"], p.spec("x").dims, p.spec("scale").dims
    leading_ones = next((axis for axis, size in enumerate(scale) if size != 1), len(scale) - 1)
    count = p.node.normalized_dim_count or len(scale) - leading_ones
    if count > len(dims):
        raise FormatError(f"it normalizes {count} axes of a tensor of rank {len(dims)}")
    axes = np.arange(len(dims) - count, len(dims), dtype=np.int64)
    mean = ops.reduce_mean(x, axes, True)
    centered = ops.subtract(x, mean)
    variance = ops.reduce_mean(ops.multiply(centered, centered), axes, True)
    inverse = _rsqrt(p, ops.add(variance, p["epsilon"]))
    epsilon = p.spec("epsilon").value
    normalized = (
        ops.multiply(centered, inverse)
        if epsilon is None
        else ops.mvn(x, axes, True, float(epsilon), "inside_sqrt")
    )
    built = {"y": ops.add(ops.multiply(normalized, p["scale"]), p["bias"])}
    for port, statistic in (("mean", mean), ("inv_variance", inverse)):
        if port in p.outputs:
            built[port] = _reshaped(statistic, p.outputs[port].dims)
    return built


def _relu(p: _Ports, spec: PointwiseSpec, x: ov.Node) -> ov.Node:
    lower, upper, slope = spec.relu_lower_clip or 0.0, spec.relu_upper_clip, spec.relu_lower_clip_slope or 0.0
    if upper is None and lower == 0:
        return ops.prelu(x, p.number(slope, [1])) if slope else ops.relu(x)
    clipped = ops.maximum(x, p.number(lower)) if upper is None else ops.clamp(x, lower, upper)
    if not slope:
        return clipped
    below = ops.minimum(ops.subtract(x, p.number(lower)), p.number(0))
    return ops.add(clipped, ops.multiply(below, p.number(slope)))


def _softplus(p: _Ports, spec: PointwiseSpec, x: ov.Node) -> ov.Node:
    if spec.softplus_beta in (None, 1):
        return ops.softplus(x)
    beta = p.number(spec.softplus_beta)
    return ops.divide(ops.softplus(ops.multiply(x, beta)), beta)


def _or_one(option: float | None) -> float:
    return 1.0 if option is None else option


_UNARY = {operation: getattr(ops, op_type.lower()) for op_type, operation in schema.UNARY.items()}
_BINARY = {operation: getattr(ops, op_type.lower()) for op_type, operation in schema.BINARY.items()}
_WITH_OPTIONS: dict[str, Callable[[_Ports, PointwiseSpec, ov.Node], ov.Node]] = {
    "elu_fwd": lambda p, spec, x: ops.elu(x, _or_one(spec.elu_alpha)),
    "gelu_approx_tanh_fwd": lambda p, spec, x: ops.gelu(x, "tanh"),
    "gelu_fwd": lambda p, spec, x: ops.gelu(x, "erf"),
    "identity": lambda p, spec, x: ops.convert(x, p.element),
    "reciprocal": lambda p, spec, x: ops.power(x, p.number(-1)),
    "relu_fwd": _relu,
    "rsqrt": lambda p, spec, x: _rsqrt(p, x),
    "softplus_fwd": _softplus,
    "swish_fwd": lambda p, spec, x: ops.swish(x, p.number(_or_one(spec.swish_beta))),
}


def _pointwise(p: _Ports) -> dict[str, ov.Node]:
    spec = PointwiseSpec.model_validate(p.node.inputs)
    operation = spec.operation.lower()
    if operation in _BINARY:
        return {"out_0": _BINARY[operation](p["in_0"], p["in_1"])}
    if operation in _UNARY:
        return {"out_0": _UNARY[operation](p["in_0"])}
    if operation in _WITH_OPTIONS:
        return {"out_0": _WITH_OPTIONS[operation](p, spec, p["in_0"])}
    raise FormatError(f"graphlab does not know the pointwise operation {spec.operation!r}")


_NODES: dict[str, Callable[[_Ports], dict[str, ov.Node]]] = {
    "BatchnormInferenceAttributes": _batch_norm,
    "BatchnormInferenceAttributesVarianceExt": _batch_norm,
    "ConvolutionFwdAttributes": _convolution,
    "LayernormAttributes": _layer_norm,
    "MatmulAttributes": lambda p: {"c": ops.matmul(p["a"], p["b"], False, False)},
    "PointwiseAttributes": _pointwise,
}


def _with_strides(spec: TensorSpec, op: ov.Node) -> ov.Node:
    op.set_rt_info(json.dumps([spec.dims, spec.strides]), STRIDES)
    return op


class _Builder:
    def __init__(self, graph: GraphSpec) -> None:
        self.graph = graph
        self.specs = {spec.uid: spec for spec in graph.tensors}
        self.built: dict[int, ov.Node] = {}
        self.inputs: dict[int, str] = {}
        self._produced = {uid for node in graph.nodes for uid in node.outputs.values()}
        self._declared_names = {spec.name for spec in graph.tensors}
        self._used_names: set[str] = set()

    def spec(self, uid: object) -> TensorSpec:
        if type(uid) is not int or uid not in self.specs:
            raise FormatError(f"it names the tensor {uid!r:.40}, which is not in 'tensors'")
        return self.specs[uid]

    def source(self, spec: TensorSpec, port: str) -> ov.Node:
        if spec.uid not in self.built:
            if spec.uid in self._produced:
                raise FormatError(f"it reads tensor {spec.uid} before the node that produces it")
            parameter = _with_strides(spec, ops.parameter(spec.dims, spec.element))
            self.inputs[spec.uid] = self._register(spec, port, parameter)
            parameter.set_friendly_name(self.inputs[spec.uid])
        return self.built[spec.uid]

    def _register(self, spec: TensorSpec, port: str, node: ov.Node) -> str:
        name = spec.name or port
        while name in self._used_names or (name != spec.name and name in self._declared_names):
            name = f"{name}_{spec.uid}"
        self._used_names.add(name)
        node.output(0).get_tensor().set_names({name})
        self.built[spec.uid] = node
        return name

    def add(self, node: NodeSpec) -> None:
        ports = _Ports(node, self)
        built = _NODES[node.type](ports)
        first = next(iter(built))
        if first not in ports.outputs or not ports.outputs.keys() <= built.keys():
            raise FormatError(f"its outputs should be {first + PORT!r}, and are {list(node.outputs)}")
        if node.name:
            built[first].set_friendly_name(node.name)
        for port, spec in ports.outputs.items():
            if spec.uid in self.built or spec.value is not None:
                raise FormatError(f"it writes tensor {spec.uid}, which already has a value")
            result = built[port]
            if (dims := list(result.get_output_shape(0))) != spec.dims:
                raise FormatError(
                    f"it gives the dims {dims}, and tensor {spec.uid} is declared as {spec.dims}"
                )
            self._register(
                spec, port, result if spec.element == ports.element else ops.convert(result, spec.element)
            )


def build_model(graph: GraphSpec) -> tuple[ov.Model, dict[int, str]]:
    """The model, and by uid the input name of each tensor that no node produces."""
    if unknown := sorted({node.type for node in graph.nodes} - _NODES.keys()):
        raise FormatError(
            f"graphlab cannot read nodes of type {', '.join(unknown)}. It knows {', '.join(_NODES)}"
        )
    builder = _Builder(graph)
    for number, node in enumerate(graph.nodes):
        try:
            builder.add(node)
        except (FormatError, ValidationError, RuntimeError) as error:
            reason = schema.explain(error) if isinstance(error, ValidationError) else plain_reason(error)
            raise FormatError(
                f"node {repr(node.name) if node.name else number} ({node.type}): {reason}"
            ) from error
    used = [spec for spec in graph.tensors if spec.uid in builder.built]
    outputs = [spec for spec in used if spec.uid not in builder.inputs and not spec.virtual]
    results = [_with_strides(spec, ops.result(builder.built[spec.uid])) for spec in outputs]
    if not results:
        raise FormatError("it has no output: every tensor that a node produces is virtual")
    parameters = [builder.built[spec.uid] for spec in used if spec.uid in builder.inputs]
    model = ov.Model(results, parameters, graph.name or "hipdnn")
    # OpenVINO's default names contain a process-wide counter, so they would differ on the next load.
    for number, op in enumerate(model.get_ordered_ops()):
        if op.get_friendly_name() == op.get_name():
            op.set_friendly_name(f"{op.get_type_name()}_{number}")
    return model, builder.inputs
