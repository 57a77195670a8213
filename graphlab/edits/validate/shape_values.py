"""The tensors whose values, and not only whose shapes, can decide the shape of another tensor."""

from weakref import WeakKeyDictionary

from graphlab.graph.graph import DirtySet, Graph, NodeRecord
from graphlab.opset.traits import (
    ACTIVATIONS,
    CONVOLUTIONS,
    ELEMENTWISE,
    POOLINGS,
    REDUCTIONS,
    RESHAPES,
    SELECTIONS,
)

_ONLY_DATA = (
    ELEMENTWISE
    | ACTIVATIONS
    | {"MatMul", "Concat", "ShapeOf", "ConvertLike", "Assign", "ScaledDotProductAttention"}
    | {"BatchNormInference", "GroupNormalization"}
)
_DATA_PORTS = {
    **dict.fromkeys(POOLINGS | REDUCTIONS | RESHAPES | SELECTIONS, 1),
    **dict.fromkeys(
        ["Transpose", "MVN", "NormalizeL2", "Pad", "Broadcast", "Tile", "TopK", "Interpolate"], 1
    ),
    **dict.fromkeys(CONVOLUTIONS | {"Gather"}, 2),
}
"""How many of the first ports take data. Shape inference may read the value at any other port."""

_known: WeakKeyDictionary[Graph, tuple[set[str], DirtySet]] = WeakKeyDictionary()


def _decides_shape(record: NodeRecord, port: int, deciding: set[str]) -> bool:
    if record.type == "Result":
        return record.parent is not None
    if record.name in deciding and record.type != "ShapeOf":
        return True
    return record.type not in _ONLY_DATA and port >= _DATA_PORTS.get(record.type, 0)


def value_decides_shape(graph: Graph, consumer: str, port: int) -> bool:
    """Whether the value at this port reaches a port, such as a Reshape's target, whose value sets a shape.

    The first call visits every node, and later ones only the changed nodes. A node that once decided a
    shape is never taken out again, which costs at most a needless inference.
    """
    if graph not in _known:
        _known[graph] = set(), graph.watch()
        _known[graph][1].update(graph.records)
    deciding, changed = _known[graph]
    while changed:
        if record := graph.records.get(changed.pop()):
            for number, (source, _) in enumerate(record.sources):
                if source not in deciding and _decides_shape(record, number, deciding):
                    deciding.add(source)
                    changed.add(source)
    return _decides_shape(graph.records[consumer], port, deciding)
