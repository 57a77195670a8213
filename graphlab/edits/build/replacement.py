"""Building nodes from the `op` argument of `replace`, `insert` and `add`: a name, a function or a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.build.inline_model import inline, require_input_count
from graphlab.edits.build.node import build, data_type
from graphlab.edits.build.operands import Operand, natural_type
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.constants import make_constant
from graphlab.graph.graph import BodyRef, TensorRef
from graphlab.graph.tracing import trace
from graphlab.opset import attributes, schema
from graphlab.opset.dtypes import signature
from graphlab.opset.schema import OpSchema


@dataclass(frozen=True)
class Convertible:
    """An `op` from another framework, as a function that converts it to a model for the given inputs."""

    convert: Callable[[list[ov.Output]], ov.Model]


@dataclass(frozen=True)
class BuildResult:
    outputs: list[TensorRef]
    new: list[str]
    op: str | ov.Model
    operands: list[Any]
    attrs: dict[str, Any]
    """With `op` and `operands`, the arguments of a call that builds the same nodes."""


def resolve(op: Any, attrs: Mapping[str, Any]) -> OpSchema | ov.Model | Convertible | Callable[..., Any]:
    if isinstance(op, str):
        return schema.operator(op)
    if not isinstance(op, ov.Model | Convertible) and (not callable(op) or isinstance(op, type)):
        raise EditRejected(
            f"expected an operator's name, a function, an ov.Model or a torch.nn.Module, and got {op!r:.60}"
        )
    if attrs:
        raise EditRejected(f"attributes such as {next(iter(attrs))!r} go only with an operator's name")
    return op.clone() if isinstance(op, ov.Model) else op


def make(
    tx: Transaction,
    op: Any,
    inputs: Sequence[Operand],
    attrs: Mapping[str, Any],
    place: BodyRef,
    like: Mapping[str, Any] | None = None,
) -> BuildResult:
    """Add the nodes of a resolved `op`. The caller must discard those that get no consumer."""
    if tx.inference.stale:
        tx.inference.infer_valid_shapes()
    if isinstance(op, OpSchema):
        outputs = build(tx, op, inputs, attrs, place, like=like)
        sources = tx.graph.records[outputs[0][0]].sources or outputs * len(inputs)
        args = [operands.serialize(tx, each, made) for each, made in zip(inputs, sources, strict=True)]
        return BuildResult(outputs, [outputs[0][0]], op.qualified_name, args, attributes.checked(op, attrs))
    model = op if isinstance(op, ov.Model) else convert(tx, op, inputs)
    require_input_count(model, len(inputs))
    sources = [
        operands.constant(tx, each, port.get_element_type(), place)
        if isinstance(each, np.ndarray)
        else operands.into_body(tx, each, place)
        for each, port in zip(inputs, model.inputs, strict=True)
    ]
    args = [operands.serialize(tx, each, made) for each, made in zip(inputs, sources, strict=True)]
    inlined = inline(tx, model, sources, place)
    tx.discard(*(source[0] for source, given in zip(sources, inputs, strict=True) if source is not given))
    if tx.inference.stale:
        tx.inference.infer_valid_shapes()
    return BuildResult(inlined.outputs, inlined.names, model, args, {})


def convert(tx: Transaction, op: Convertible | Callable[..., Any], inputs: Sequence[Operand]) -> ov.Model:
    data = data_type(tx, inputs)

    def attempt(as_data: str) -> ov.Model:
        outputs = [
            make_constant(each, data if data and each.dtype.kind in as_data else natural_type(each)).output(0)
            if isinstance(each, np.ndarray)
            else tx.graph.output(each)
            for each in inputs
        ]
        return op.convert(outputs) if isinstance(op, Convertible) else trace(op, [*map(signature, outputs)])

    try:
        return attempt("f" if data and data.is_real() else "")
    except EditRejected:
        # Integers may be axes or data, such as factors. Retry with the data's element type.
        if not any(isinstance(each, np.ndarray) and each.dtype.kind in "iu" for each in inputs):
            raise
        return attempt("iuf")
