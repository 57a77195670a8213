"""The JSON file of a hipDNN bundle: its fields, their limits, and reading it with validation."""

import json
import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import openvino as ov
from pydantic import AliasChoices, BaseModel, Field, StrictBool, ValidationError, model_validator

from graphlab.formats.load.error_messages import FormatError

MAX_JSON_BYTES = 64 << 20
MAX_NODES = 100_000
MAX_RANK = 8
MAX_TENSOR_BYTES = 8 << 30
MAX_TOTAL_BYTES = 64 << 30

DATA_TYPES = {
    "float": ov.Type.f32,
    "half": ov.Type.f16,
    "bfloat16": ov.Type.bf16,
    "double": ov.Type.f64,
    "uint8": ov.Type.u8,
    "int8": ov.Type.i8,
    "int32": ov.Type.i32,
    "int64": ov.Type.i64,
    "boolean": ov.Type.boolean,
}
PORT = "_tensor_uid"
"""The suffix of the keys that refer to a tensor."""

UNARY = {
    **{op_type: op_type.lower() for op_type in ("Abs", "Erf", "Exp", "Floor", "Log", "Sin", "Sqrt", "Tan")},
    **{"Ceiling": "ceil", "Negative": "neg", "Sigmoid": "sigmoid_fwd", "Tanh": "tanh_fwd"},
}
"""hipDNN's pointwise operation for each OpenVINO operator that is exactly equivalent. `BINARY` likewise."""
BINARY = {
    "Add": "add",
    "Divide": "div",
    "Maximum": "max_op",
    "Minimum": "min_op",
    "Multiply": "mul",
    "Subtract": "sub",
}

Uid = Annotated[int, Field(strict=True, ge=-(2**63), lt=2**63)]
Positive = Annotated[int, Field(strict=True, ge=1, lt=2**31)]
Padding = Annotated[int, Field(strict=True, ge=0, lt=2**31)]
Stride = Annotated[int, Field(strict=True, ge=0, lt=2**48)]
Number = Annotated[float, Field(strict=True)]
Text = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]


class TensorSpec(BaseModel):
    uid: Uid
    name: Text = ""
    dims: list[Positive] = Field(max_length=MAX_RANK)
    strides: list[Stride] = Field(max_length=MAX_RANK)
    data_type: Text
    virtual: StrictBool = False
    value: StrictBool | Uid | Number | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.data_type not in DATA_TYPES:
            raise ValueError(f"the data type {self.data_type!r} is not one of {', '.join(DATA_TYPES)}")
        if len(self.strides) != len(self.dims):
            raise ValueError(f"it has {len(self.dims)} dims and {len(self.strides)} strides")
        if self.nbytes > MAX_TENSOR_BYTES:
            raise ValueError(f"it takes {self.nbytes:,} bytes, and the limit is {MAX_TENSOR_BYTES >> 30} GiB")
        if self.value is not None and math.prod(self.dims) != 1:
            raise ValueError(f"it has a value, so it must be a scalar, and its dims are {self.dims}")
        return self

    @property
    def element(self) -> ov.Type:
        return DATA_TYPES[self.data_type]

    @property
    def file_bytes(self) -> int:
        last = sum((size - 1) * stride for size, stride in zip(self.dims, self.strides, strict=True))
        return (1 + last) * int(self.element.size)

    @property
    def nbytes(self) -> int:
        """The larger of the sizes of the file, which may have gaps, and of the array."""
        return max(self.file_bytes, math.prod(self.dims) * int(self.element.size))


class ConvolutionSpec(BaseModel):
    pre_padding: list[Padding]
    post_padding: list[Padding]
    stride: list[Positive]
    dilation: list[Positive]
    conv_mode: Literal["CROSS_CORRELATION"] = "CROSS_CORRELATION"


class PointwiseSpec(BaseModel):
    operation: Text
    relu_lower_clip: Number | None = None
    relu_upper_clip: Number | None = None
    relu_lower_clip_slope: Number | None = None
    swish_beta: Number | None = None
    elu_alpha: Number | None = None
    softplus_beta: Number | None = None


class NodeSpec(BaseModel):
    name: Text = ""
    type: Text
    compute_data_type: Text | None = None
    inputs: dict[str, Any]
    outputs: dict[str, Uid | None]
    parameters: dict[str, Any] | None = None
    normalized_dim_count: Positive | None = None


class GraphSpec(BaseModel):
    name: Text = ""
    compute_data_type: Text = Field(
        "float", validation_alias=AliasChoices("compute_data_type", "compute_type")
    )
    tensors: list[TensorSpec] = Field(max_length=8 * MAX_NODES, fail_fast=True)
    nodes: list[NodeSpec] = Field(min_length=1, max_length=MAX_NODES, fail_fast=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        seen = set()
        for tensor in self.tensors:
            if tensor.uid in seen:
                raise ValueError(f"two tensors have the uid {tensor.uid}")
            seen.add(tensor.uid)
        if (total := sum(t.nbytes for t in self.tensors if not t.virtual)) > MAX_TOTAL_BYTES:
            raise ValueError(
                f"its tensors take {total:,} bytes, and the limit is {MAX_TOTAL_BYTES >> 30} GiB"
            )
        return self


def read_graph(path: Path) -> GraphSpec:
    if (size := path.stat().st_size) > MAX_JSON_BYTES:
        raise FormatError(f"it has {size:,} bytes, and the limit for a graph is {MAX_JSON_BYTES >> 20} MiB")
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise FormatError(f"it is not JSON ({error})" if size else "it is empty") from error
    if not isinstance(data, dict) or not {"nodes", "tensors"} <= data.keys():
        raise FormatError("it is JSON, but not a hipDNN graph, which has the keys 'nodes' and 'tensors'")
    try:
        return GraphSpec.model_validate(data)
    except ValidationError as error:
        raise FormatError(explain(error)) from error


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if isinstance(first["input"], str) and first["input"].startswith("${"):
        return f"it is a template, with {first['input']} in place of {where}. Fill in its placeholders"
    reason = first["msg"].removeprefix("Value error, ")
    return ": ".join(filter(None, [where, reason[0].lower() + reason[1:]]))
