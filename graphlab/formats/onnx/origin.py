"""Which ONNX node an operator came from. The node owns the operators between its named tensors."""

from contextlib import suppress
from typing import BinaryIO, NamedTuple
from zipfile import BadZipFile

from graphlab.edits.history import History
from graphlab.formats.load.onnx_data import _fields
from graphlab.formats.onnx.source import OnnxSource
from graphlab.graph.traversal import reachable

# Field numbers in onnx.proto: of a model, a graph, a node and a tensor.
_GRAPH = 7
_NODE, _INITIALIZER = 1, 5
_OUTPUT, _NAME, _OP_TYPE = 2, 3, 4
_TENSOR_NAME = 8


class OnnxNode(NamedTuple):
    position: int
    name: str
    op_type: str

    def __str__(self) -> str:
        return f"{self.op_type} {self.name!r}" if self.name else f"{self.op_type} (node {self.position})"


def onnx_node(history: History, source: OnnxSource | None, name: str) -> OnnxNode | None:
    """The node of the source file from which OpenVINO made the node `name`.

    None for inputs, outputs, initializers, nodes in bodies and nodes that an edit made, and if the source
    file is lost.
    """
    if source is None:
        return None
    original, record = history.original, history.graph.records[name]
    old = original.records.get(record.identity)
    if not old or old.type != record.type or old.parent or old.type in ("Parameter", "Result"):
        return None
    producers = original.cached("ONNX producers", lambda: _producers(source))

    def owners(node: str) -> list[OnnxNode | None]:
        names = (each for ref in original.outputs(node) for each in original.output(ref).get_names())
        return [producers[each] for each in names if each in producers]

    for node in reachable([old.name], lambda each: () if owners(each) else original.successors(each)):
        if found := owners(node):
            # A later node with the same tensor, such as an Identity, became no operator.
            return None if None in found else min(each for each in found if each)
    return None


def _producers(source: OnnxSource) -> dict[str, OnnxNode | None]:
    """For each tensor of the main graph its node, or None for an initializer. No weights are read."""
    found: dict[str, OnnxNode | None] = {}
    with suppress(OSError, ValueError, KeyError, BadZipFile), source.model_bytes() as (file, *extent):
        graphs = [(a, b) for number, a, b in _fields(file, *extent) if number == _GRAPH]
        parts = [part for graph in graphs for part in _fields(file, *graph)]
        for _, start, end in (part for part in parts if part[0] == _INITIALIZER):
            found |= dict.fromkeys(_texts(file, start, end, _TENSOR_NAME)[0])
        for position, (_, start, end) in enumerate(part for part in parts if part[0] == _NODE):
            outputs, name, op_type = _texts(file, start, end, _OUTPUT, _NAME, _OP_TYPE)
            found |= dict.fromkeys(outputs, OnnxNode(position, "".join(name), "".join(op_type)))
        return found
    return {}


def _texts(file: BinaryIO, start: int, end: int, *numbers: int) -> list[list[str]]:
    """The values of each of these string fields of a message."""
    texts: dict[int, list[str]] = {number: [] for number in numbers}
    for number, first, last in _fields(file, start, end):
        if number in texts:
            file.seek(first)
            texts[number].append(file.read(last - first).decode(errors="replace"))
    return list(texts.values())
