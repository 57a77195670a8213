"""The edits that the typo sweep tries. Each part yields (session, cases)."""

import math
import warnings
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import openvino as ov

import graphlab as gl
from graphlab.edits.validate.runtime_checks import runtime_failure
from graphlab.graph.constants import make_constant
from graphlab.opset import schema
from tests.conftest import SHARED

NUMBERS = [0, -1, 1, 7, -7, 100_000, 2**31 - 1, 2**40, 2**63 - 1, -(2**63)]
FRACTIONS = [0.5, 1e30, math.nan, math.inf]
WRONG_TYPES = [None, "", "x", [[1]], True]


class Case(NamedTuple):
    about: str
    verb: str
    args: tuple
    kwargs: dict

    def __str__(self):
        def format_value(value):
            if isinstance(value, np.ndarray):
                return f"full({value.shape}, {value.flat[0] if value.size else ''})"
            return repr(value)

        arguments = [
            *map(format_value, self.args),
            *(f"{key}={format_value(value)}" for key, value in self.kwargs.items()),
        ]
        return f"{self.about}: {self.verb}({', '.join(arguments)})"


def typos_of(value, choices=()):
    """Values that somebody might type in place of this one."""
    value = list(value) if isinstance(value, tuple) else value
    if isinstance(value, str | bool):
        return [*choices, False, -1, [], *WRONG_TYPES]
    if not isinstance(value, list):
        return [*NUMBERS, *FRACTIONS, value + 1, [], [value], *WRONG_TYPES]
    wrong = [*NUMBERS, *(FRACTIONS if any(isinstance(item, float) for item in value) else ())]
    whole = [[number] * max(len(value), 1) for number in wrong]
    last = [[*value[:-1], number] for number in wrong if len(value) > 1]
    return [*whole, *last, [], value[:-1], [*value, 1], value * 4, value[::-1], [value], 0, 2, "x", None]


def wrong_shapes(shape):
    shape = [1 if axis is None else axis for axis in shape or ()]
    one_axis = [[*shape[:at], size, *shape[at + 1 :]] for at in range(len(shape)) for size in (0, 1, 7)]
    return [[], [0], [1], [3], shape[1:], shape[:2], [*shape, 1], [1] * 9, *one_axis]


def cases_for(node, about):
    """Typos in the node's attributes, and in the value and the shape of each of its inputs."""
    about, operator = f"{about} {node.version}.{node.type}", schema.operator_of(node._record.op)
    for name, value in node.attrs.items():
        choices = operator.attributes[name].choices if operator and name in operator.attributes else ()
        for number, typo in enumerate(typos_of(value, choices)):
            if number % 4 or not operator:
                yield Case(about, "set_attrs", (node,), {name: typo})
            else:
                yield Case(about, "replace", (node, operator.qualified_name), node.attrs | {name: typo})
    for port, tensor in enumerate(node.inputs):
        value, where = tensor.value, f"{about} port {port}"
        # A huge trip count is valid, and the user can interrupt the run.
        endless = node.type == "Loop" and port == 0
        if value is not None and not endless and value.size <= (8 if value.dtype.kind == "f" else 64):
            for typo in typos_of(value.reshape(-1).tolist() if value.ndim else value.item()):
                yield Case(where, "set_value", (tensor, typo), {})
        for shape in wrong_shapes(tensor.shape):
            if math.prod(shape) < 1e6:
                yield Case(where, "connect", (np.ones(shape, np.int64), node, port), {})


def reshapes(session, about):
    for port, tensor in enumerate(session.inputs):
        shape = list(tensor.shape or ())
        others = [None, [None] * len(shape), [100_000] * len(shape), [2**62, *shape[1:]], "x", 3, [-7]]
        for wrong in [*wrong_shapes(shape), *others]:
            yield Case(f"{about} input {port}", "reshape", ({tensor.name: wrong},), {})


def rewires(session, about, rng, count):
    nodes = session.find()
    consumers = [node for node in nodes if node.inputs]
    for _ in range(count):
        node = rng.choice(consumers)
        port, tensor = rng.randrange(len(node.inputs)), rng.choice(rng.choice(nodes).outputs)
        yield Case(f"{about} {node.type}", "connect", (tensor, node, port), {})


def _unfrozen(source):
    session = gl.load(source)
    session._graph.frozen.clear()
    return session


def _distinct_nodes(session, seen):
    """The nodes that differ from all earlier ones in type, version, number of inputs or a mode."""
    for node in session.find():
        modes = [value for key, value in node.attrs.items() if isinstance(value, str) and "type" not in key]
        kind = (node.type, node.version, len(node.inputs), *modes)
        if node.type not in ("Constant", "Parameter") and kind not in seen:
            seen.add(kind)
            yield node


def _real_sessions():
    files = [file for file in (SHARED / "opens").glob("*") if file.suffix not in (".bin", ".pdiparams")]
    yield "fruit", _unfrozen(gl.example().to_openvino())
    for file in sorted(files, key=lambda file: (file.stat().st_size, file.name)):
        yield file.name, _unfrozen(file)


def real(rng):
    seen = set()
    for name, session in _real_sessions():
        cases = [case for node in _distinct_nodes(session, seen) for case in cases_for(node, name)]
        yield session, [*cases, *reshapes(session, name), *rewires(session, name, rng, 300)]


def _single_node_sessions(node, value_of):
    """Sessions of this node alone: on inputs, and on constants, where the kernel computes its value."""
    yield from _rebuilt(node, value_of, on_inputs=True)
    for session, cases in _rebuilt(node, value_of, on_inputs=False):
        yield (
            session,
            [case._replace(about=f"constant {case.about}") for case in cases if case.verb != "connect"],
        )


def _rebuilt(node, value_of, on_inputs):
    operator, inputs = schema.operator_of(node._record.op), []
    if operator is None:
        return
    for port, tensor in enumerate(node.inputs):
        value, element = tensor.value, tensor._output.get_element_type()
        value = value_of(tensor) if value is None else value
        is_data = port == 0 or (tensor.value is None and value.size > 8)
        if on_inputs and is_data and element.is_real():
            inputs.append(ov.op.Parameter(element, ov.PartialShape(list(value.shape))))
        else:
            inputs.append(make_constant(value, element))
    op = schema.factory(operator.opset).create(node.type, inputs, node.attrs)
    op.set_friendly_name("node")
    parameters = [each for each in inputs if each.get_type_name() == "Parameter"]
    session = _unfrozen(ov.Model([ov.op.Result(output) for output in op.outputs()], parameters))
    if not runtime_failure(session._graph, set(session._graph.records)):
        about = " ".join(str(list(each.output(0).get_shape())).replace(" ", "") for each in inputs)
        yield session, [*cases_for(session["node"], about), *reshapes(session, f"{about} {node.type}")]


def alone(rng):
    seen = set()
    for _, session in _real_sessions():
        nodes = [node for node in _distinct_nodes(session, seen) if node.parent is None]
        wanted = [tensor for node in nodes for tensor in node.inputs if tensor.value is None]
        values = session.run(tensors=wanted) if wanted else {}
        for node in nodes:
            yield from _single_node_sessions(node, lambda tensor, values=values: values[tensor.name])


def onnx(rng):
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        suite = [case for case in collect_testcases(None) if "expanded" not in case.name]
    seen, core = set(), ov.Core()
    for case in suite:
        with suppress(RuntimeError, TypeError, AttributeError, KeyError, gl.GraphlabError):
            session = _unfrozen(core.read_model(case.model.SerializeToString()))
            nodes = [node for node in _distinct_nodes(session, seen) if node.parent is None]
            wanted = [tensor for node in nodes for tensor in node.inputs if tensor.value is None]
            values = session.run(list(case.data_sets[0][0]), tensors=wanted) if wanted else {}
            for node in nodes:
                yield from _single_node_sessions(node, lambda tensor, values=values: values[tensor.name])


def _some_value(attribute, rng):
    if attribute.choices:
        return rng.choice(["f32", "i32", "i64"] if attribute.kind == "type" else attribute.choices)
    if attribute.kind in ("bool", "str"):
        one = rng.choice([True, False] if attribute.kind == "bool" else ["", "x", "tanh"])
        return [one] * rng.randrange(4) if attribute.many else one
    number = rng.choice([1, 2] * 8 + [0] * 4 + NUMBERS)
    return [number] * rng.choice([0, 1, 2, 2, 2, 2, 3, 4]) if attribute.many else number


def every_schema(rng, count=60):
    shapes = [[], [4], [2, 4], [2, 3, 4], [1, 4, 6, 6], [4, 4, 3, 3], [1, 2, 2, 3, 3], [1, 0, 6, 6]]
    inputs = [ov.opset13.parameter(shape, np.float32, name=f"f{shape}") for shape in shapes]
    session = _unfrozen(ov.Model([ov.op.Result(each.output(0)) for each in inputs], inputs))
    tensors = [each.get_friendly_name() for each in inputs]
    numbers = [0, 1, 2, -1, 2**40, 0.5, True, [], [0], [1], [-1], [0, 0], [2, 3], [1, 1, 2, 2], [[0, 1]]]
    cases = []
    for operator in (each for kind in schema.types() for each in schema.versions(kind)):
        for _ in range(count if operator.attributes or len(operator.ports) > 2 else count // 4):
            total = rng.choice(sorted(operator.counts or [1, 2, 3, 4, 5]))
            like = rng.choice(tensors)
            pools = [tensors, *(rng.choice([tensors, [like], numbers, numbers]) for _ in range(total))]
            operands = [like if port == 0 else rng.choice(pools[port]) for port in range(total)]
            attributes = {
                name: _some_value(attribute, rng)
                for name, attribute in operator.attributes.items()
                if attribute.required or rng.random() < 0.2
            }
            if operands and operands[0] in tensors and rng.random() < 0.2:
                cases.append(
                    Case("new", "insert", (operands[0], operator.qualified_name, *operands[1:]), attributes)
                )
            else:
                cases.append(Case("new", "add", (operator.qualified_name, *operands), attributes))
    yield session, cases


PARTS = {"real": real, "alone": alone, "onnx": onnx, "schemas": every_schema}
