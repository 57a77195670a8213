"""Which ONNX node an operator came from. The node owns the operators between its named tensors."""

from importlib.util import find_spec
from typing import NamedTuple

from graphlab.edits.history import History
from graphlab.formats.onnx.source import MODEL, OnnxSource
from graphlab.graph.traversal import reachable


class OnnxNode(NamedTuple):
    position: int
    name: str
    op_type: str

    def __str__(self) -> str:
        return f"{self.op_type} {self.name!r}" if self.name else f"{self.op_type} (node {self.position})"


def onnx_node(history: History, source: OnnxSource | None, name: str) -> OnnxNode | None:
    """The node of the source file from which OpenVINO made the node `name`.

    None for inputs, outputs, initializers, nodes in bodies and nodes that an edit made, and if the onnx
    package is missing.
    """
    if source is None or not find_spec("onnx"):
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
    import onnx

    graph = onnx.ModelProto.FromString((source.contents() or {}).get(MODEL, b"")).graph
    found: dict[str, OnnxNode | None] = {each.name: None for each in graph.initializer}
    for position, node in enumerate(graph.node):
        found |= dict.fromkeys(node.output, OnnxNode(position, node.name, node.op_type))
    return found
