"""Building one operator from its name, operands and attributes."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build.operands import Operand, bring, fits, natural_type
from graphlab.edits.refusal import Refusal, counted
from graphlab.edits.transaction import Draft
from graphlab.edits.validate import input_checks
from graphlab.edits.validate.shape_errors import explain_new
from graphlab.graph.constants import make_constant
from graphlab.graph.graph import TOP, Place, Ref
from graphlab.opset import attributes, schema
from graphlab.opset.schema import Operator

_COUNTING_PORT = re.compile(
    r"ax[ei]s|shape|ind[ei]|_idx|_ids|order|pads|crops|begin|^end$|strides|start|stop|step|repeats|length"
    r"|_len|^k$|size|^num_|depth|^shift$|offsets$|max_output"
)
_MOST_TRIES = 48


def build(
    draft: Draft,
    op: str | Operator,
    operands: Sequence[Operand],
    attrs: Mapping[str, Any] | None = None,
    place: Place = TOP,
    *,
    like: Mapping[str, Any] | None = None,
) -> list[Ref]:
    """Add a node, and return its outputs. Arrays become constants of the type that the operator needs.

    `like` holds the attributes of the node that this one replaces. They apply unless `attrs` says otherwise.
    """
    operator = schema.operator(op) if isinstance(op, str) else op
    if not operator.takes(len(operands)):
        reason = f"{operator.type} takes {_spell_counts(operator)}, and would get {len(operands)}"
        surplus = operator.counts is not None and len(operands) > max(operator.counts)
        if surplus and operator.attributes and not attrs and isinstance(operands[-1], np.ndarray):
            reason += f". Its attributes go by name: {', '.join(f'{name}=' for name in operator.attributes)}"
        raise Refusal(reason)
    given = attributes.checked(operator, attrs or {})
    inherited = {name: value for name, value in (like or {}).items() if name in operator.attributes}
    values = attributes.completed(operator, inherited | given)
    if operator.type == "Constant":
        return [_constant(draft, operands[0], place)]
    if operator.type == "Parameter":
        return [_parameter(draft, values, place)]
    input_checks.check_attributes(operator, values, like or {})
    placed = [each if isinstance(each, np.ndarray) else bring(draft, each, place) for each in operands]
    name = _attach(draft, operator, placed, values, place)
    taken = draft.graph.entries[name].op.get_attributes()
    if ignored := [each for each in given if each.startswith("pads_") and taken[each] != given[each]]:
        draft.warnings.append(f"{ignored[0]!r} has no effect while auto_pad is {taken.get('auto_pad')!r}.")
    return draft.graph.outputs(name)


def _spell_counts(operator: Operator) -> str:
    if operator.counts is None:
        return "at least 1 input"
    *fewer, most = sorted(operator.counts)
    names = f" ({', '.join(operator.ports)})" if operator.ports else ""
    return "".join(f"{count} or " for count in fewer) + counted(most, "input") + names


def _constant(draft: Draft, value: Operand, place: Place) -> Ref:
    if not isinstance(value, np.ndarray):
        raise Refusal("a Constant is made of a number, a list or an array")
    return draft.constant(value, natural_type(value), place)


def _parameter(draft: Draft, values: dict[str, Any], place: Place) -> Ref:
    if place != TOP:
        raise Refusal("a body cannot get another input")
    op = ov.op.Parameter(
        attributes.element_type(values["element_type"]), attributes.partial_shape(values["shape"])
    )
    name = draft.attach(op, [])
    draft.set_members("parameter", [*draft.graph.parameters, name])
    return name, 0


def _candidates(array: np.ndarray, port: str, data: ov.Type | None) -> list[ov.Type]:
    """The types that an array might have at this port, likeliest first."""
    own = natural_type(array)
    if array.dtype.kind == "b":
        ordered = [own, data]
    elif _COUNTING_PORT.search(port):
        ordered = [own, data, ov.Type.i64, ov.Type.i32, ov.Type.f32]
    else:
        ordered = [data, own, ov.Type.f32, ov.Type.i64, ov.Type.boolean]
    distinct = {str(each): each for each in ordered if each is not None}
    return [each for each in distinct.values() if fits(array, each)] or [ov.Type.f64]


def data_type(draft: Draft, operands: Sequence[Operand]) -> ov.Type | None:
    """The type of the first tensor that is no condition."""
    tensors = [draft.graph.output(each) for each in operands if not isinstance(each, np.ndarray)]
    kinds = [each.get_element_type() for each in tensors]
    return next((kind for kind in kinds if kind != ov.Type.boolean), kinds[0] if kinds else None)


def _attach(
    draft: Draft, operator: Operator, operands: Sequence[Operand], values: dict[str, Any], place: Place
) -> str:
    data = data_type(draft, operands)
    made: dict[tuple[int, str], ov.Node] = {}

    def output(port: int, element: ov.Type | None) -> ov.Output:
        value = operands[port]
        if not isinstance(value, np.ndarray):
            return draft.graph.output(value)
        if (port, str(element)) not in made:
            made[port, str(element)] = make_constant(value, element)
        return made[port, str(element)].output(0)

    choices = [
        _candidates(each, operator.port(port), data) if isinstance(each, np.ndarray) else [None]
        for port, each in enumerate(operands)
    ]
    first: tuple[list[ov.Output], RuntimeError] | None = None
    for elements in itertools.islice(itertools.product(*choices), _MOST_TRIES):
        inputs = [output(port, element) for port, element in enumerate(elements)]
        try:
            op = input_checks.create(operator, inputs, values)
        except RuntimeError as error:
            first = first or (inputs, error)
        else:
            return _index(draft, op, operands, inputs, place)
    assert first is not None
    if draft.lenient and (op := _on_unknown_shapes(operator, first[0], values)):
        name = _index(draft, op, operands, first[0], place)
        draft.inference.suspect([name])
        return name
    raise Refusal(explain_new(operator.type, operator.type, values, *first)) from first[1]


def _on_unknown_shapes(operator: Operator, inputs: list[ov.Output], values: dict[str, Any]) -> ov.Node | None:
    """The operator, wired to inputs that do not fit it yet. A later step of the transaction may fix them."""
    blanks = [
        ov.op.Parameter(each.get_element_type(), ov.PartialShape.dynamic(each.get_partial_shape().rank))
        for each in inputs
    ]
    try:
        op = input_checks.create(operator, [blank.output(0) for blank in blanks], values)
    except RuntimeError:
        return None
    for port, each in enumerate(inputs):
        op.input(port).replace_source_output(each)
    return op


def _index(
    draft: Draft, op: ov.Node, operands: Sequence[Operand], inputs: list[ov.Output], place: Place
) -> str:
    sources = [
        (draft.attach(made.get_node(), [], place), 0) if isinstance(each, np.ndarray) else each
        for each, made in zip(operands, inputs, strict=True)
    ]
    return draft.attach(op, sources, place)
