"""What an edit acts on: a node, a subgraph, or a list of either."""

from collections.abc import Iterable
from typing import Any

from graphlab.edits import script_queries
from graphlab.edits.calls import Query, QueryResult, SubgraphArgument
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected, NotFoundError
from graphlab.graph import lookup
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Subgraph
from graphlab.graph.names import is_node, not_found, serialize_node, serialize_tensor
from graphlab.graph.residuals import data_sources, is_layer
from graphlab.graph.traversal import boundary, reachable
from graphlab.opset.traits import QUANTIZERS
from graphlab.text import join_names

_NO_SKIP = frozenset({"ShapeOf", "ScaledDotProductAttention"})
_ROUNDING = QUANTIZERS | {"Round"}
"""ONNX's DynamicQuantizeLinear becomes arithmetic with a Round."""


def is_list(target: Any) -> bool:
    return isinstance(target, Iterable) and not isinstance(target, str | bytes | Subgraph | SubgraphArgument)


class LabelledNames(list[str]):
    """The nodes of a block or scope, with the name that messages and scripts show for them."""

    def __init__(self, names: Iterable[str], label: str) -> None:
        super().__init__(names)
        self.label = label


def subgraphs(graph: Graph, target: Any) -> list[list[str]]:
    """The node names of each target, in topological order. A single node is a subgraph of one."""
    found = [_names(graph, item) for item in (target if is_list(target) else [target])]
    if not all(found):
        raise NotFoundError("The subgraph is empty.")
    return list({tuple(names): names for names in found}.values())


def _names(graph: Graph, target: Any) -> list[str]:
    target = lookup.expand(graph, target)
    if not isinstance(target, Subgraph | SubgraphArgument):
        return [lookup.node(graph, target).name]
    found = lookup.subgraph(graph, target)
    label = current_label(found)
    return LabelledNames(found._names, label) if label else list(found._names)


def without_last_quantizer(graph: Graph, names: list[str]) -> list[str]:
    """A block without the quantizer of its result, if later nodes take that result in float too.

    Such a quantizer is named after the block, but serves the layers of the next one.
    """
    members, records = set(names), graph.records
    if not isinstance(names, LabelledNames) or not any(records[name].type in _ROUNDING for name in names):
        return names
    data = data_sources(graph)
    for name, _ in inputs_and_outputs(graph, names)[1]:
        tail = set(reachable([name], lambda each: members.intersection(graph.successors(each)))) - {name}
        types = {records[each].type for each in tail}
        only_from_it = {source for each in tail for source in data.get(each, ())} - tail == {name}
        layers = {each in tail for each in names if is_layer(graph, each)}
        if types & _ROUNDING and "Assign" not in types and only_from_it and layers == {False}:
            return LabelledNames((each for each in names if each not in tail), names.label)
    return names


def current_label(found: Subgraph) -> str | None:
    """The name of a block or scope, if it still stands for exactly these nodes."""
    return (
        found._label if found._label and lookup.named_subgraph(found._graph, found._label) == found else None
    )


def title(found: list[list[str]]) -> str:
    """The targets, as the object of `Cannot remove ...`."""
    if len(found) == 1 and len(found[0]) > 1 and not isinstance(found[0], LabelledNames):
        return f"the {len(found[0])} nodes from {found[0][0]!r} to {found[0][-1]!r}"
    shown = (names.label if isinstance(names, LabelledNames) else names[-1] for names in found)
    return join_names(shown) or "an empty list"


def tensor_title(graph: Graph, target: Any) -> str:
    """A tensor as the user named it, or else by its producer. Its own name needs a search of the model."""
    ref = lookup.tensor(graph, target)._ref
    return repr(target if isinstance(target, str) else serialize_tensor(graph, ref))


def serialize(graph: Graph, found: list[list[str]], as_list: bool) -> Any:
    """The targets as a call's argument."""
    items: list[Any] = []
    for names in found:
        serialized = tuple(serialize_node(graph, name) for name in names)
        if isinstance(names, LabelledNames):
            items.append(SubgraphArgument(serialized, Query("subgraph", (names.label,), {})))
            continue
        # A query for each subgraph of a long list would be slow.
        query = script_queries.of_subgraph(graph, names) if len(found) == 1 else None
        items.append(serialized[0] if len(serialized) == 1 else SubgraphArgument(serialized, query))
    if not as_list:
        return items[0]
    single = all(len(names) == 1 for names in found)
    query = script_queries.of_list(graph, [names[0] for names in found]) if single else None
    return QueryResult(items, query) if query else items


def require_editable(tx: Transaction, names: list[str]) -> None:
    graph = tx.graph
    for name in names:
        if not is_node(graph, name):
            raise not_found(graph, name)
    tx.mention(*names)
    # A shared constant stays for its other consumers, so its lock does not matter here.
    tx.require_unlocked(*(n for n in names if len(names) == 1 or not graph.records[n].constant))
    members = set(names)
    places = {graph.records[name].place for name in names if graph.records[name].parent not in members}
    if len(places) > 1:
        raise EditRejected("the nodes are in different bodies", nodes=names)


def inputs_and_outputs(graph: Graph, names: list[str]) -> tuple[list[TensorRef], list[TensorRef]]:
    """A subgraph's data inputs and its outputs. Constants that other nodes share are not outputs."""
    members = set(names)
    names = [name for name in names if graph.records[name].parent not in members]
    inputs, outputs = boundary(graph, names)
    if all(graph.records[name].constant for name in names):
        sources = [ref for name in names for ref in graph.records[name].sources if ref[0] not in members]
        return sources[:1], outputs
    return inputs, [ref for ref in outputs if not graph.records[ref[0]].constant]


def main_inputs(
    graph: Graph, names: list[str], inputs: list[TensorRef], output: TensorRef
) -> list[TensorRef]:
    """The inputs of the output's rank from which skip connections lead to it, around the layers."""
    members, records = set(names), graph.records
    if not any(is_layer(graph, name) for name in names):
        return []

    def sources(ref: TensorRef) -> list[TensorRef]:
        record = records[ref[0]]
        ends = ref[0] not in members or is_layer(graph, ref[0]) or record.type in _NO_SKIP
        return [] if ends else record.sources

    skipped, rank = set(reachable([output], sources)), graph.output(output).get_partial_shape().rank
    data = data_sources(graph)
    found = [ref for ref in inputs if ref[0] in data and graph.output(ref).get_partial_shape().rank == rank]
    return [ref for ref in found if ref in skipped]


def main_path(graph: Graph, names: list[str]) -> tuple[TensorRef, TensorRef] | None:
    """The ends of the skip connection, for a block that also reads masks or writes state. Otherwise None."""
    inputs, outputs = inputs_and_outputs(graph, names)
    if not isinstance(names, LabelledNames) or len(inputs) + len(outputs) <= 2:
        return None
    ends = lookup.main_outputs(graph, set(names), outputs)
    starts = main_inputs(graph, names, inputs, ends[0]) if len(ends) == 1 else []
    return (starts[0], ends[0]) if len(starts) == 1 else None
