"""After a subgraph is bypassed, the shapes that were read from it are read from tensors that stay.

A converter keeps one of all equal ShapeOf nodes. So a language model reads its sequence length from a tensor
of its first layer, and its past length from that layer's state. They would keep the layer in the model.
"""

from collections.abc import Collection, Iterator
from functools import cache

import networkx as nx
import numpy as np

from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.state import assigns_by_variable, variables_by_read_value
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import attributes
from graphlab.graph.residuals import data_sources, is_layer
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import signature
from graphlab.opset.traits import CONTROL_FLOW, ELEMENTWISE, RANDOM, REDUCTIONS
from graphlab.text import join_names

_NORMALIZATIONS = frozenset({"MVN", "NormalizeL2", "GroupNormalization", "BatchNormInference", "RMS"})
_SHAPE_FROM_SHAPES = ELEMENTWISE | {"Concat", "PRelu", "ScaledDotProductAttention"}
"""The shape of the output does not depend on the values of any input."""
_SHAPE_FROM_VALUES = (
    CONTROL_FLOW
    | {"Parameter", "NonZero", "Unique", "Range"}
    | {"NonMaxSuppression", "MatrixNms", "MulticlassNms"}
)


def release_shared(tx: Transaction, names: list[str], keep: TensorRef) -> None:
    """Let go of the nodes that are needed for a shape only, and warn of those that still compute.

    Call it once the consumers of the main output have moved. `keep` is the main input.
    """
    graph = tx.graph
    if graph.records[keep[0]].parent is None:
        _read_shapes_elsewhere(tx, names, keep)
    members = {name for name in names if graph.records[name].type != "ShapeOf"}
    computed = set(reachable([keep[0]], lambda name: members.intersection(graph.successors(name))))
    needed = _needed_nodes(graph, through_shapes=True)
    if staying := [name for name in names if name in computed and name in needed]:
        verb = "stays" if len(staying) == 1 else "stay"
        tx.warnings.append(f"{join_names(staying)} {verb} in the model for other consumers.")


def _needed_nodes(graph: Graph, *, through_shapes: bool) -> set[str]:
    """The nodes that an output depends on, in this inference or through state."""
    assigns, variables = assigns_by_variable(graph), variables_by_read_value(graph)

    def producers(name: str) -> list[str]:
        record = graph.records[name]
        if record.type == "ShapeOf" and not through_shapes:
            return []
        return [source for source, _ in record.sources] + assigns.get(variables.get(name, ""), [])

    return set(reachable(graph.results, producers))


def _read_shapes_elsewhere(tx: Transaction, names: Collection[str], keep: TensorRef) -> None:
    """Rewire each ShapeOf that alone keeps one of the nodes, or their state, where an equal shape stays."""
    graph = tx.graph
    needed = _needed_nodes(graph, through_shapes=False)
    unused = graph.upstream(names) - needed
    for name in graph.sorted(name for name in needed if graph.records[name].type == "ShapeOf"):
        old = graph.records[name].sources[0]
        if old[0] in unused:
            later = graph.downstream([name])
            equal = [keep] if _gives_same_sizes(graph, name, keep) else _counterparts(graph, old, needed)
            if new := next((ref for ref in equal if ref[0] not in later), None):
                tx.connect(name, 0, new)


def _gives_same_sizes(graph: Graph, shape_of: str, keep: TensorRef) -> bool:
    """Whether the consumers of a ShapeOf would get the same values if it read `keep`."""
    records, kept = graph.records, graph.output(keep).get_partial_shape()
    if kept.rank.is_dynamic:
        return False
    leading = list(kept)[:-1]

    @cache
    def has_leading_axes(ref: TensorRef) -> bool:
        """Whether all axes but the last have the sizes that they have in `keep`."""
        record, shape = records[ref[0]], graph.output(ref).get_partial_shape()
        if ref == keep:
            return True
        if shape.rank != kept.rank or list(shape)[:-1] != leading:
            return False
        data = [source for source in record.sources if not records[source[0]].constant]
        if record.type == "MatMul":
            fits = data == record.sources[:1] and not record.op.get_attributes()["transpose_a"]
        else:
            fits = record.type in ELEMENTWISE | REDUCTIONS | _NORMALIZATIONS
        return fits and bool(data) and all(map(has_leading_axes, data))

    def takes_leading_axes(consumer: str) -> bool:
        record = records[consumer]
        indices = records[record.sources[1][0]] if record.type == "Gather" else None
        values = read_value(indices.op) if indices and indices.constant else None
        return values is not None and bool((values % len(kept) < len(leading)).all())

    source = records[shape_of].sources[0]
    shape = graph.output(source).get_partial_shape()
    if shape.is_static and shape == kept:
        return True
    if not has_leading_axes(source):
        return False
    same_last_axis = shape == kept and all(axis.is_static for axis in list(kept)[-1:])
    return same_last_axis or all(map(takes_leading_axes, graph.successors(shape_of)))


def _counterparts(graph: Graph, ref: TensorRef, needed: set[str]) -> Iterator[TensorRef]:
    """The needed tensors that are computed as `ref` is, with other weights or a state that grows alike."""
    records, data = graph.records, data_sources(graph)

    @cache
    def same_shape(a: TensorRef, b: TensorRef) -> bool:
        if a == b:
            return True
        one, other = records[a[0]], records[b[0]]
        if a[0] not in data or b[0] not in data:
            return same_values(a, b)
        if not alike(a, b) or one.type in _SHAPE_FROM_VALUES:
            return False
        if one.type == "ReadValue":
            return _update(graph, one.name) == _update(graph, other.name) != []
        if one.type in _SHAPE_FROM_SHAPES or is_layer(graph, one.name):
            return all(map(same_operand_shape, one.sources, other.sources))
        first, *rest = zip(one.sources, other.sources, strict=True)
        return same_shape(*first) and all(same_values(*pair) for pair in rest)

    def same_operand_shape(a: TensorRef, b: TensorRef) -> bool:
        shape = graph.output(a).get_partial_shape()
        return shape == graph.output(b).get_partial_shape() if shape.is_static else same_shape(a, b)

    @cache
    def same_values(a: TensorRef, b: TensorRef) -> bool:
        one, other = records[a[0]], records[b[0]]
        if a == b or a[0] in data or b[0] in data:
            return a == b
        if one.constant and other.constant:
            values = read_value(one.op, a[1]), read_value(other.op, b[1])
            return values[0] is not None and values[1] is not None and np.array_equal(values[0], values[1])
        compare = same_shape if one.type == "ShapeOf" else same_values
        return alike(a, b) and one.type not in RANDOM and all(map(compare, one.sources, other.sources))

    def alike(a: TensorRef, b: TensorRef) -> bool:
        one, other = records[a[0]], records[b[0]]
        return (
            (one.type, len(one.sources), a[1]) == (other.type, len(other.sources), b[1])
            and signature(graph.output(a)) == signature(graph.output(b))
            and (one.type == "ReadValue" or attributes(one) == attributes(other))
        )

    same_type = graph.sorted(name for name in needed if records[name].type == records[ref[0]].type)
    return (
        (name, ref[1])
        for name in same_type
        if (name, ref[1]) in graph.outputs(name) and same_shape(ref, (name, ref[1]))
    )


def _update(graph: Graph, read_value: str) -> list[tuple[str, object]]:
    """The type and output of each node on the way from a ReadValue to the Assign of its state."""
    assigns = assigns_by_variable(graph).get(graph.records[read_value].op.get_variable_id())
    if not assigns or not nx.has_path(graph.nx, read_value, assigns[0]):
        return []
    way = nx.shortest_path(graph.nx, read_value, assigns[0])
    return [(graph.records[name].type, signature(graph.output((name, 0)))) for name in way]
