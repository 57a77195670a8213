"""The worker's side of `unsupported`: finding the operators that a device cannot compile.

The answer comes from compiling. `Core.query_model` accepts some operators that do not compile, such as an
Add of u1, rejects the inputs of a rejected operator, and gives no reasons.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress

import openvino as ov

from graphlab.graph.control_flow import bodies
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import STATE

_SMALL = 64


def unsupported(core: ov.Core, model: ov.Model, device: str) -> tuple[str | None, dict[str, str]]:
    """OpenVINO's error for the whole model, or None if it compiles, and its error for each operator."""
    if (error := _compile_error(core, model, device)) is None:
        return None, {}
    accepted: dict[str, str] = {}
    with suppress(RuntimeError):
        accepted = core.query_model(model, device)
    copy = model.clone()
    found = dict(_failures(core, copy, device, {}))
    for op in copy.get_ordered_ops():
        name = op.get_friendly_name()
        # An operator that fails alone may be fused with those before it.
        if name in found and name in accepted and _compiles_with_its_sources(core, op, device):
            del found[name]
    return error, found


def _compile_error(core: ov.Core, model: ov.Model, device: str) -> str | None:
    try:
        core.compile_model(model, device)
    except RuntimeError as error:
        return str(error)
    return None


def _failures(
    core: ov.Core, model: ov.Model, device: str, tried: dict[Hashable, str | None]
) -> Iterator[tuple[str, str]]:
    """Compiles each operator alone. `tried` has the outcomes so far, since most operators repeat."""
    varying = set[int]()
    for op in model.get_ordered_ops():
        op_type, sources = op.get_type_name(), _sources(op)
        reads_data = any(source.get_instance_id() in varying for source in sources)
        if op_type in ("Parameter", "ReadValue") or (reads_data and op_type != "ShapeOf"):
            varying.add(op.get_instance_id())
        if op_type in ("Result", *STATE) or op.get_instance_id() not in varying:
            continue
        if (key := _signature(op)) not in tried:
            tried[key] = _compile_error(core, _alone(op, varying), device)
        if error := tried[key]:
            yield op.get_friendly_name(), error
            for body in bodies(op):
                yield from _failures(core, body, device, tried)


def _sources(op: ov.Node) -> list[ov.Node]:
    return [value.get_node() for value in op.input_values()]


def _upstream(op: ov.Node, stop: set[int]) -> list[ov.Node]:
    """The operator and those before it, without those in `stop` and what only they need."""
    ops = {op.get_instance_id(): op}

    def before(number: int) -> list[int]:
        sources = {each.get_instance_id(): each for each in _sources(ops[number])}
        ops.update(sources)
        return [each for each in sources if each not in stop]

    return [ops[number] for number in reachable(list(ops), before)]


def _signature(op: ov.Node) -> Hashable:
    if bodies(op):
        return op.get_instance_id()
    facts: list[object] = [op.get_type_info().name, op.get_type_info().version_id, op.get_attributes()]
    for value in (*op.input_values(), *op.outputs()):
        source = value.get_node()
        is_small = source.get_type_name() == "Constant" and source.get_byte_size() <= _SMALL
        facts += [value.get_element_type(), value.get_partial_shape(), source.get_type_name()]
        facts.append(is_small and source.get_value_strings())
    return repr(facts)


def _alone(op: ov.Node, varying: set[int]) -> ov.Model:
    """A model of the operator, with its weights and shape subgraphs. New inputs give it the other tensors."""
    if op.get_type_name() == "Parameter":
        return ov.Model([ov.op.Result(op.output(0))], [op]).clone()
    ports = [port for each in _upstream(op, varying) for port in each.inputs()]
    cut = [
        (port, value)
        for port in ports
        if (value := port.get_source_output()).get_node().get_instance_id() in varying
    ]
    parameters = [ov.op.Parameter(value.get_element_type(), value.get_partial_shape()) for _, value in cut]
    for (port, _), parameter in zip(cut, parameters, strict=True):
        port.replace_source_output(parameter.output(0))
    alone = ov.Model([ov.op.Result(output) for output in op.outputs()], parameters).clone()
    for port, value in cut:
        port.replace_source_output(value)
    return alone


def _compiles_with_its_sources(core: ov.Core, op: ov.Node, device: str) -> bool:
    parameters = [each for each in _upstream(op, set()) if each.get_type_name() == "Parameter"]
    model = ov.Model([ov.op.Result(output) for output in op.outputs()], parameters)
    return _compile_error(core, model.clone(), device) is None
