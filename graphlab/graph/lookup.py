"""Resolving what users pass (strings, handles, lists) to nodes and tensors of one graph."""

from collections.abc import Iterable
from typing import Any

from graphlab.errors import NotFoundError, Suggestion
from graphlab.graph import blocks
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.graph.names import ResolvedName, input_name, is_node, not_found, output_name, resolve_name
from graphlab.graph.residuals import data_sources, is_layer
from graphlab.graph.scopes import scope_members, scopes_named
from graphlab.graph.traversal import reachable
from graphlab.text import join_names, plural

Target = str | Node | Tensor


def named_subgraph(graph: Graph, text: str) -> Subgraph | None:
    """The block or scope that a string stands for. None if it names a node, a tensor, or nothing."""
    if resolve_name(graph, text):
        return None
    if text.startswith(blocks.PREFIX):
        for block in blocks.blocks(graph):
            if block.name == text:
                return Subgraph(graph, block.names, text)
    paths = scopes_named(graph, text)
    return Subgraph(graph, scope_members(graph)[paths[0]], text) if len(paths) == 1 else None


def expand(graph: Graph, target: Any) -> Any:
    """The `Subgraph` if the target is the name of a block or scope, or else the target itself."""
    return (named_subgraph(graph, target) if isinstance(target, str) else None) or target


def _not_a_node(graph: Graph, text: str) -> NotFoundError:
    if found := named_subgraph(graph, text):
        advice = Suggestion.of("pick_node", f"Pick one, such as {found._names[-1]!r}.")
        count = plural(len(found), "node")
        return NotFoundError(f"{text!r} stands for {count}, and one node is needed.", suggestions=[advice])
    if paths := scopes_named(graph, text):
        advice = Suggestion.of("longer_scope", f"Give more of the path: {join_names(paths)}.")
        return NotFoundError(f"{len(paths):,} scopes end in {text!r}.", suggestions=[advice])
    return not_found(graph, text)


def resolve(graph: Graph, target: Any) -> ResolvedName:
    """What a string or handle stands for. A handle from another session resolves by its name."""
    if isinstance(target, str):
        if found := resolve_name(graph, target):
            return found
        raise _not_a_node(graph, target)
    if isinstance(target, Node):
        found = ResolvedName(target._name)
    elif isinstance(target, Tensor):
        found = ResolvedName(*target._ref, target._result_now if target._graph is graph else None)
    else:
        kind = type(target).__name__
        raise NotFoundError(f"Expected a node, a tensor or the name of one, and got a value of type {kind}.")
    if target._graph is graph and is_node(graph, found.node):
        _ = (target if isinstance(target, Node) else target.node)._record  # Raises for a stale handle.
    if not is_node(graph, found.node) or (found.index or 0) >= len(graph.outputs(found.node)):
        raise not_found(graph, found.node)
    return found


def node(graph: Graph, target: Target) -> Node:
    """The node itself, or the producer of the tensor."""
    return Node(graph, resolve(graph, target).node)


def tensor(graph: Graph, target: Target | Subgraph) -> Tensor:
    """The tensor itself, the only output of the node or subgraph, or the main output of a block or scope."""
    target = expand(graph, target)
    if isinstance(target, Subgraph):
        outputs = subgraph(graph, target).outputs
        if target._label and len(outputs) > 1:
            refs = main_outputs(graph, set(target._names), [each._ref for each in outputs])
            outputs = [Tensor(graph, ref) for ref in refs]
        if len(outputs) != 1:
            advice = Suggestion.of("pick_output", "Pick one of its `outputs`.")
            raise NotFoundError(f"{target!r} has {len(outputs)} outputs.", suggestions=[advice])
        return outputs[0]
    name, index, result = resolve(graph, target)
    if result is None and graph.records[name].type == "Assign":
        raise NotFoundError(f"{name!r} writes a state, and gives no tensor. Use its input tensor.")
    if index is None and (count := len(graph.outputs(name))) != 1:
        raise NotFoundError(f"{name!r} has {count} outputs. Say which, as in {name + ':0'!r}.")
    return Tensor(graph, (name, index or 0), result)


def main_outputs(graph: Graph, members: set[str], outputs: list[TensorRef]) -> list[TensorRef]:
    """The outputs in which a subgraph ends. Shapes, state, and tensors on the way to another do not count."""
    records, data = graph.records, data_sources(graph)

    def is_data(ref: TensorRef) -> bool:
        types = {records[name].type for name, _ in graph.consumers(ref) if name not in members}
        return (ref[0] in data or records[ref[0]].parent is not None) and not types <= {"ShapeOf", "Assign"}

    def producers(name: str) -> list[str]:
        return [source for source, _ in records[name].sources if source in members]

    found = [ref for ref in outputs if is_data(ref)] or outputs
    earlier = set(reachable([source for name, _ in found for source in producers(name)], producers))
    found = [ref for ref in found if ref[0] not in earlier]
    # A mask that is only named after this block has passed none of its layers.
    computed = [ref for ref in found if any(is_layer(graph, name) for name in reachable([ref[0]], producers))]
    return computed or found


def subgraph(graph: Graph, targets: Any) -> Subgraph:
    """All the nodes that a target, a subgraph or nested lists of them stand for."""
    names: list[str] = []
    stack = [targets := expand(graph, targets)]
    while stack:
        item = expand(graph, stack.pop())
        if isinstance(item, Iterable) and not isinstance(item, str | bytes):
            stack += item
        else:
            names.append(resolve(graph, item).node)
    return Subgraph(graph, graph.sorted(names), targets._label if isinstance(targets, Subgraph) else None)


def parameter(graph: Graph, target: Target) -> str:
    """The name of the Parameter behind a model input."""
    name = resolve(graph, target).node
    if name not in graph.parameters:
        known = ", ".join(repr(input_name(graph, each)) for each in graph.parameters)
        raise NotFoundError(f"{name!r} is not an input of the model. The inputs are {known or 'none'}.")
    return name


def result(graph: Graph, target: Target) -> str:
    """The name of the Result behind a model output."""
    found = tensor(graph, target)
    for name in [found._result] if found._result else graph.results:
        if graph.records[name].sources == [found._ref]:
            return name
    known = ", ".join(repr(output_name(graph, each)) for each in graph.results)
    raise NotFoundError(f"{found.name!r} is not an output of the model. The outputs are {known}.")
