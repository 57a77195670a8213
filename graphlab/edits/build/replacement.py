"""The `op` of `replace`, `insert` and `add`, whichever form it has, made into nodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build import operands
from graphlab.edits.build.inline_model import graft, trace
from graphlab.edits.build.node import build, data_type
from graphlab.edits.build.operands import Operand, natural_type
from graphlab.edits.refusal import Refusal, counted
from graphlab.edits.transaction import Draft
from graphlab.graph.constants import make_constant
from graphlab.graph.graph import Place, Ref
from graphlab.opset import attributes, schema
from graphlab.opset.dtypes import signature
from graphlab.opset.schema import Operator


@dataclass(frozen=True)
class Convertible:
    """An `op` from another framework, with the function that makes a model of it for these inputs."""

    convert: Callable[[list[ov.Output]], ov.Model]


@dataclass(frozen=True)
class Made:
    outputs: list[Ref]
    new: list[str]
    op: str | ov.Model
    operands: list[Any]
    attrs: dict[str, Any]
    """With `op` and `operands`, the arguments of a call that makes the same nodes."""


def resolve(op: Any, attrs: Mapping[str, Any]) -> Operator | ov.Model | Convertible | Callable[..., Any]:
    if isinstance(op, str):
        return schema.operator(op)
    if not isinstance(op, ov.Model | Convertible) and (not callable(op) or isinstance(op, type)):
        raise Refusal(
            f"expected an operator's name, a function, an ov.Model or a torch.nn.Module, and got {op!r:.60}"
        )
    if attrs:
        raise Refusal(f"attributes such as {next(iter(attrs))!r} go only with an operator's name")
    return op.clone() if isinstance(op, ov.Model) else op


def make(
    draft: Draft,
    op: Any,
    inputs: Sequence[Operand],
    attrs: Mapping[str, Any],
    place: Place,
    like: Mapping[str, Any] | None = None,
) -> Made:
    """Add the nodes of a resolved `op`. Those that nothing comes to read are the caller's to discard."""
    if draft.inference.stale:
        draft.inference.settle_what_fits()
    if isinstance(op, Operator):
        outputs = build(draft, op, inputs, attrs, place, like=like)
        sources = draft.graph.entries[outputs[0][0]].sources or outputs * len(inputs)
        spelt = [operands.spell(draft, each, made) for each, made in zip(inputs, sources, strict=True)]
        return Made(outputs, [outputs[0][0]], op.spelling, spelt, attributes.checked(op, attrs))
    model = op if isinstance(op, ov.Model) else _convert(draft, op, inputs)
    if len(inputs) != len(model.inputs):
        raise Refusal(
            f"the new model takes {counted(len(model.inputs), 'input')}, and would get {len(inputs)}"
        )
    sources = [
        operands.constant(draft, each, port.get_element_type(), place)
        if isinstance(each, np.ndarray)
        else operands.bring(draft, each, place)
        for each, port in zip(inputs, model.inputs, strict=True)
    ]
    spelt = [operands.spell(draft, each, made) for each, made in zip(inputs, sources, strict=True)]
    grafted = graft(draft, model, sources, place)
    draft.discard(*(source[0] for source, given in zip(sources, inputs, strict=True) if source is not given))
    if draft.inference.stale:
        draft.inference.settle_what_fits()
    return Made(grafted.outputs, grafted.names, model, spelt, {})


def _convert(draft: Draft, op: Convertible | Callable[..., Any], inputs: Sequence[Operand]) -> ov.Model:
    data = data_type(draft, inputs)

    def convert(as_data: str) -> ov.Model:
        outputs = [
            make_constant(each, data if data and each.dtype.kind in as_data else natural_type(each)).output(0)
            if isinstance(each, np.ndarray)
            else draft.graph.output(each)
            for each in inputs
        ]
        return op.convert(outputs) if isinstance(op, Convertible) else trace(op, [*map(signature, outputs)])

    try:
        return convert("f" if data and data.is_real() else "")
    except Refusal:
        # Whole numbers are axes to one function, and factors to another.
        if not any(isinstance(each, np.ndarray) and each.dtype.kind in "iu" for each in inputs):
            raise
        return convert("iuf")
