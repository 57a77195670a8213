"""The one rule for what crosses the edge of a set of nodes."""

from collections.abc import Sequence

from graphlab.graph.graph import Graph, TensorRef


def boundary(graph: Graph, names: Sequence[str]) -> tuple[list[TensorRef], list[TensorRef]]:
    """The inputs and outputs of nodes given in topological order, each in order of first use.

    Inputs are the non-constant tensors read from outside. Outputs are the tensors that a node
    outside reads, a Result included.
    """
    inside = set(names)
    inputs = dict.fromkeys(
        ref
        for name in names
        for ref in graph.records[name].sources
        if ref[0] not in inside and not graph.records[ref[0]].constant
    )
    outputs = [
        ref
        for name in names
        if not inside.issuperset(graph.successors(name))
        for ref in graph.outputs(name)
        if any(consumer not in inside for consumer, _ in graph.consumers(ref))
    ]
    return list(inputs), outputs
