"""Writing a model as a hipDNN bundle, with the values of one run."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
from pydantic import ValidationError

from graphlab.errors import ExportError, RunError, Suggestion
from graphlab.formats.hipdnn.from_openvino import BundleNode, Converter, Operand, convolution_parameters
from graphlab.formats.hipdnn.schema import DATA_TYPES, PORT, GraphSpec, PointwiseSpec, explain
from graphlab.formats.hipdnn.tensors import overlaps, packed_strides, tensor_file, write_tensor
from graphlab.formats.hipdnn.to_openvino import STRIDES, build_model
from graphlab.formats.load.error_messages import FormatError
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import tensor_name
from graphlab.opset.dtypes import type_name
from graphlab.text import join_names

Run = Callable[[Sequence[TensorRef]], Sequence[np.ndarray]]

_TYPE_NAMES = {type_name(element): name for name, element in DATA_TYPES.items()}
_LARGEST = float(np.finfo(np.float32).max)


def export_bundle(graph: Graph, path: Path, run: Run) -> None:
    """`run` returns the values of tensors. It must use the same inputs at each call."""
    converter = Converter(graph)
    outputs = list(dict.fromkeys(graph.records[result].sources[0] for result in graph.results))
    operands = _operands(graph, converter.nodes, outputs)
    refs = list(dict.fromkeys(operand.ref for operand in operands))
    unsupported = converter.unsupported
    for ref in refs:
        if (dtype := type_name(graph.output(ref).get_element_type())) not in _TYPE_NAMES:
            unsupported.setdefault(f"tensors of type {dtype}", []).append(ref[0])
    for name, _ in outputs:
        if graph.records[name].constant or graph.records[name].type == "Parameter":
            unsupported.setdefault("outputs that no node computes", []).append(name)
    if unsupported:
        listed = "; ".join(f"{what} ({join_names(names, 3)})" for what, names in sorted(unsupported.items()))
        raise ExportError(
            f"Cannot export '{path.name}': the export to hipDNN does not support {listed}.",
            nodes=dict.fromkeys(name for names in unsupported.values() for name in names),
            suggestions=[Suggestion.of("cut", "Use `cut` to keep a part without them.")],
        )
    try:
        # Extra outputs change OpenVINO's fusions, so the expected outputs come from a separate run.
        values = dict(zip(outputs, run(outputs), strict=True))
        rest = [ref for ref in refs if ref not in values]
        values.update(zip(rest, run(rest), strict=True))
    except RunError as error:
        raise ExportError(f"Cannot export '{path.name}', which needs the values of a run. {error}") from error
    arrays = {operand: _array(operand, values[operand.ref]) for operand in operands}
    document = _document(graph, converter.nodes, arrays, outputs)
    try:
        spec = GraphSpec.model_validate(document)
        build_model(spec)
    except (ValidationError, FormatError) as error:
        reason = explain(error) if isinstance(error, ValidationError) else error
        raise ExportError(f"Cannot export '{path.name}' as a hipDNN bundle: {reason}.") from error
    for tensor, array in zip(spec.tensors, arrays.values(), strict=True):
        write_tensor(tensor_file(path, tensor), tensor, array)
    path.write_text(json.dumps(document, indent=2) + "\n", "ascii")
    # hipDNN's test harness rejects a bundle that has expected outputs and no such file.
    path.with_suffix(".meta.json").write_text('{"format_version": 1}\n', "ascii")


def _operands(graph: Graph, nodes: list[BundleNode], outputs: list[TensorRef]) -> list[Operand]:
    """Every tensor of the bundle. This order alone preserves the order of the inputs and outputs."""
    ranks = {(name, 0): number - len(graph.parameters) for number, name in enumerate(graph.parameters)}
    ranks |= {ref: 1 + number for number, ref in enumerate(outputs)}
    used = dict.fromkeys(
        operand for node in nodes for operand in (*node.inputs.values(), node.output) if operand
    )
    return sorted(used, key=lambda operand: 0 if operand.role else ranks.get(operand.ref, 0))


def _array(operand: Operand, value: np.ndarray) -> np.ndarray:
    if operand.role:
        return np.full(operand.dims or (1,), operand.fill)
    dims = operand.dims or value.shape
    shaped = value.reshape((1,) * (max(operand.rank, 1) - len(dims)) + dims)
    return shaped.swapaxes(-1, -2) if operand.transposed else shaped


def _document(
    graph: Graph, nodes: list[BundleNode], arrays: dict[Operand, np.ndarray], outputs: list[TensorRef]
) -> dict[str, Any]:
    virtual = {node.output for node in nodes if node.output.ref not in outputs}
    tensors: dict[Operand, dict[str, Any]] = {}
    names: set[str] = set()
    for uid, (operand, array) in enumerate(arrays.items()):
        name = f"{operand.ref[0]}.{operand.role}" if operand.role else tensor_name(graph, operand.ref)
        name = f"{name}_{uid}" if name in names else name
        names.add(name)
        tensors[operand] = {
            "uid": uid,
            "name": name,
            "dims": list(array.shape),
            "strides": _strides(graph, operand, array.shape),
            "data_type": _TYPE_NAMES[type_name(graph.output(operand.ref).get_element_type())],
            "virtual": operand in virtual,
        }
        if operand.role == "epsilon":
            tensors[operand] |= {"data_type": "double", "value_type": "Float64Value", "value": operand.fill}
    compute = "double" if any(node.element == ov.Type.f64 for node in nodes) else "float"
    return {
        "name": graph.model.get_friendly_name(),
        "io_data_type": tensors[Operand(outputs[0])]["data_type"],
        "compute_data_type": compute,
        "intermediate_data_type": next((t["data_type"] for t in tensors.values() if t["virtual"]), compute),
        "tensors": list(tensors.values()),
        "nodes": [_node_json(node, tensors) for node in nodes],
    }


def _strides(graph: Graph, operand: Operand, dims: tuple[int, ...]) -> list[int]:
    """The strides that the tensor had in the bundle that it was loaded from, or else row-major strides."""
    if operand.transposed:
        *batch, rows, columns = packed_strides([*dims[:-2], dims[-1], dims[-2]])
        return [*batch, columns, rows]
    for name in [] if operand.role else [operand.ref[0], *(name for name, _ in graph.consumers(operand.ref))]:
        rt_info = graph.records[name].op.get_rt_info()
        if STRIDES in rt_info:
            stored_dims, strides = json.loads(rt_info[STRIDES].astype(str))
            if stored_dims == list(dims) and not overlaps(dims, strides):
                return list(strides)
    return packed_strides(dims)


def _node_json(node: BundleNode, tensors: dict[Operand, dict[str, Any]]) -> dict[str, Any]:
    ports = {port: operand and tensors[operand] for port, operand in node.inputs.items()}
    entry: dict[str, Any] = {
        "name": node.name,
        "type": node.type,
        "compute_data_type": "double" if node.element == ov.Type.f64 else "float",
        "inputs": {port + PORT: tensor and tensor["uid"] for port, tensor in ports.items()},
        "outputs": {node.output_port + PORT: tensors[node.output]["uid"]},
    }
    match node.type:
        case "PointwiseAttributes":
            # JSON has no infinity, which a Clamp uses for a missing bound.
            options = {
                key: value if isinstance(value, str) else max(-_LARGEST, min(float(value), _LARGEST))
                for key, value in node.options.items()
            }
            entry["inputs"] |= PointwiseSpec.model_validate(options).model_dump() | {"axis" + PORT: None}
        case "ConvolutionFwdAttributes":
            x, w = (tensor["dims"] for tensor in ports.values() if tensor)
            entry["parameters"] = convolution_parameters(node.options, x, w)
        case "LayernormAttributes":
            entry["outputs"] |= {"mean" + PORT: None, "inv_variance" + PORT: None}
            entry |= node.options
    return entry
