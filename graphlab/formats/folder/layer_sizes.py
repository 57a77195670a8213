"""The sizes of a transformer layer, read from the shapes of its weights."""

from collections.abc import Callable, Iterable

from graphlab.graph.graph import Graph
from graphlab.graph.residuals import data_sources, is_layer
from graphlab.graph.traversal import reachable
from graphlab.opset.dtypes import shape_of

_ATTENTION = ("ScaledDotProductAttention", "Softmax")

Sizes = dict[str, int]
"""By the names that a Llama configuration has for them."""


def weight_shapes(graph: Graph) -> dict[str, tuple[int | None, ...]]:
    """For each layer with a weight, the weight's shape. That of a MatMul ends in (inputs, outputs)."""
    found = {}
    for name in data_sources(graph):
        record = graph.records[name]
        if is_layer(graph, name) and (weights := [r for r in record.sources if graph.records[r[0]].constant]):
            shape = shape_of(graph.output(weights[0]).get_partial_shape()) or ()
            transposed = record.type == "MatMul" and record.op.get_attributes()["transpose_b"]
            found[name] = (*shape[:-2], *reversed(shape[-2:])) if transposed else shape
    return found


def layer_sizes(graph: Graph, shapes: dict[str, tuple[int | None, ...]], layers: list[str]) -> Sizes | None:
    """`layers` are the nodes with weights in one block. None unless they are one attention and one MLP."""
    data, records = data_sources(graph), graph.records
    matrices = {name: shapes[name] for name in layers if len(shapes[name]) == 2 and all(shapes[name])}
    if len(matrices) < len(layers):
        return None

    def nearest(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> list[str]:
        """The walk ends at layers with weights, and at attention."""
        first = [to for name in start for to in neighbours(name)]
        return reachable(
            first, lambda n: () if n in shapes or records[n].type in _ATTENTION else neighbours(n)
        )

    def consumers(name: str) -> list[str]:
        return [to for to in graph.successors(name) if to in data]

    ordered = graph.sorted(layers)
    attention = next((n for n in nearest(ordered[:1], consumers) if records[n].type in _ATTENTION), None)
    if attention is None:
        return None
    if records[attention].type == "Softmax":
        products = (n for n in nearest([attention], consumers) if records[n].type == "MatMul")
        attention = next(products, attention)
    outputs = [name for name in nearest([attention], consumers) if name in matrices]
    before = set(reachable([attention], lambda name: () if name in shapes else data[name]))
    projections = [name for name in ordered if name in before]
    mlp = [name for name in ordered if name not in before and name not in outputs]
    head_dim = (shape_of(graph.output((attention, 0)).get_partial_shape()) or (None,))[-1]
    if len(outputs) != 1 or len(mlp) not in (2, 3) or not head_dim:
        return None
    queries, hidden = (size or 0 for size in matrices[outputs[0]])
    keys_and_values = sum(matrices[name][1] or 0 for name in projections) - queries
    if queries % head_dim or keys_and_values % (2 * head_dim):
        return None
    return {
        "hidden_size": hidden,
        "intermediate_size": matrices[mlp[-1]][0] or 0,
        "num_attention_heads": queries // head_dim,
        "num_key_value_heads": keys_and_values // (2 * head_dim),
        "head_dim": head_dim,
    }
