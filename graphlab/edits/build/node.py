"""Building one operator from its name, operands and attributes."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.build.operands import Operand, fits, into_body, natural_type
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate import input_checks
from graphlab.edits.validate.shape_errors import explain
from graphlab.errors import EditRejected
from graphlab.graph.constants import make_constant
from graphlab.graph.graph import TOP_LEVEL, BodyRef, TensorRef
from graphlab.opset import attributes, schema
from graphlab.opset.schema import OpSchema
from graphlab.text import plural

_INTEGER_PORT = re.compile(
    r"ax[ei]s|shape|ind[ei]|_idx|_ids|order|pads|crops|begin|^end$|strides|start|stop|step|repeats|length"
    r"|_len|^k$|size|^num_|depth|^shift$|offsets$|max_output"
)
_MAX_ATTEMPTS = 48


def build(
    tx: Transaction,
    op: str | OpSchema,
    operands: Sequence[Operand],
    attrs: Mapping[str, Any] | None = None,
    place: BodyRef = TOP_LEVEL,
    *,
    like: Mapping[str, Any] | None = None,
) -> list[TensorRef]:
    """Add a node, and return its outputs. Arrays become constants of the type that the operator needs.

    `like` holds the attributes of the node that this one replaces. `attrs` overrides them.
    """
    operator = schema.operator(op) if isinstance(op, str) else op
    if not operator.takes(len(operands)):
        reason = f"{operator.type} takes {_format_input_counts(operator)}, and would get {len(operands)}"
        too_many = operator.counts is not None and len(operands) > max(operator.counts)
        if too_many and operator.attributes and not attrs and isinstance(operands[-1], np.ndarray):
            reason += f". Its attributes go by name: {', '.join(f'{name}=' for name in operator.attributes)}"
        raise EditRejected(reason)
    given = attributes.checked(operator, attrs or {})
    inherited = {name: value for name, value in (like or {}).items() if name in operator.attributes}
    values = attributes.completed(operator, inherited | given)
    if operator.type == "Constant":
        return [_constant(tx, operands[0], place)]
    if operator.type == "Parameter":
        return [_parameter(tx, values, place)]
    input_checks.check_attributes(operator, values, like or {})
    placed = [each if isinstance(each, np.ndarray) else into_body(tx, each, place) for each in operands]
    # `like` may have attributes that are newer than the schema, and they must keep their values.
    name = _create_and_add(tx, operator, placed, {**(like or {}), **values}, place)
    actual = tx.graph.records[name].op.get_attributes()
    if ignored := [each for each in given if each.startswith("pads_") and actual[each] != given[each]]:
        tx.warnings.append(f"{ignored[0]!r} has no effect while auto_pad is {actual.get('auto_pad')!r}.")
    return tx.graph.outputs(name)


def _format_input_counts(operator: OpSchema) -> str:
    if operator.counts is None:
        return "at least 1 input"
    *fewer, most = sorted(operator.counts)
    names = f" ({', '.join(operator.ports)})" if operator.ports else ""
    return "".join(f"{count} or " for count in fewer) + plural(most, "input") + names


def _constant(tx: Transaction, value: Operand, place: BodyRef) -> TensorRef:
    if not isinstance(value, np.ndarray):
        raise EditRejected("a Constant needs a number, a list or an array")
    return tx.constant(value, natural_type(value), place)


def _parameter(tx: Transaction, values: dict[str, Any], place: BodyRef) -> TensorRef:
    if place != TOP_LEVEL:
        raise EditRejected("a body cannot get another input")
    op = ov.op.Parameter(
        attributes.element_type(values["element_type"]), attributes.partial_shape(values["shape"])
    )
    name = tx.attach(op, [])
    tx.set_members("parameter", [*tx.graph.parameters, name])
    return name, 0


def _candidate_types(array: np.ndarray, port: str, data: ov.Type | None) -> list[ov.Type]:
    """The element types to try for an array at this port, the most likely first."""
    own = natural_type(array)
    if array.dtype.kind == "b":
        ordered = [own, data]
    elif _INTEGER_PORT.search(port):
        ordered = [own, data, ov.Type.i64, ov.Type.i32, ov.Type.f32]
    else:
        ordered = [data, own, ov.Type.f32, ov.Type.i64, ov.Type.boolean]
    distinct = {str(each): each for each in ordered if each is not None}
    return [each for each in distinct.values() if fits(array, each)] or [ov.Type.f64]


def data_type(tx: Transaction, operands: Sequence[Operand]) -> ov.Type | None:
    """The element type of the first tensor operand. A boolean one counts only if all are boolean."""
    tensors = [tx.graph.output(each) for each in operands if not isinstance(each, np.ndarray)]
    elements = [each.get_element_type() for each in tensors]
    return next(
        (element for element in elements if element != ov.Type.boolean), elements[0] if elements else None
    )


def _create_and_add(
    tx: Transaction, operator: OpSchema, operands: Sequence[Operand], values: dict[str, Any], place: BodyRef
) -> str:
    data = data_type(tx, operands)
    made: dict[tuple[int, str], ov.Node] = {}

    def output(port: int, element: ov.Type | None) -> ov.Output:
        value = operands[port]
        if not isinstance(value, np.ndarray):
            return tx.graph.output(value)
        if (port, str(element)) not in made:
            made[port, str(element)] = make_constant(value, element)
        return made[port, str(element)].output(0)

    choices = [
        _candidate_types(each, operator.port(port), data) if isinstance(each, np.ndarray) else [None]
        for port, each in enumerate(operands)
    ]
    # The schemas do not give the element types of ports, so OpenVINO's validation chooses among them.
    first: tuple[list[ov.Output], RuntimeError] | None = None
    for elements in itertools.islice(itertools.product(*choices), _MAX_ATTEMPTS):
        inputs = [output(port, element) for port, element in enumerate(elements)]
        try:
            op = input_checks.create(operator, inputs, values)
        except RuntimeError as error:
            first = first or (inputs, error)
        else:
            return _add_to_graph(tx, op, operands, inputs, place)
    assert first is not None
    if tx.defer_checks and (op := _create_unvalidated(operator, first[0], values)):
        name = _add_to_graph(tx, op, operands, first[0], place)
        tx.inference.invalidate([name])
        return name
    raise EditRejected(explain(operator.type, operator.type, values, *first)) from first[1]


def _create_unvalidated(
    operator: OpSchema, inputs: list[ov.Output], values: dict[str, Any]
) -> ov.Node | None:
    """Build on dynamic shapes, then connect the real inputs. A later edit may make their shapes valid."""
    placeholders = [
        ov.op.Parameter(each.get_element_type(), ov.PartialShape.dynamic(each.get_partial_shape().rank))
        for each in inputs
    ]
    try:
        op = input_checks.create(operator, [placeholder.output(0) for placeholder in placeholders], values)
    except RuntimeError:
        return None
    for port, each in enumerate(inputs):
        op.input(port).replace_source_output(each)
    return op


def _add_to_graph(
    tx: Transaction, op: ov.Node, operands: Sequence[Operand], inputs: list[ov.Output], place: BodyRef
) -> str:
    sources = [
        (tx.attach(made.get_node(), [], place), 0) if isinstance(each, np.ndarray) else each
        for each, made in zip(operands, inputs, strict=True)
    ]
    return tx.attach(op, sources, place)
