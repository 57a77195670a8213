"""What a session holds and an IR does not, as calls that bring it back."""

from collections.abc import Collection, Iterator

from graphlab.edits.calls import Call
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node
from graphlab.graph.names import serialize_node, serialize_tensor
from graphlab.opset import schema


def calls_after_reloading(graph: Graph, frozen_on_load: Collection[str]) -> Iterator[Call]:
    """Calls that give the graph's exported model its loose nodes and frozen marks again."""
    lost: set[str] = set()
    for name in graph.dangling_order():
        record = graph.records[name]
        if record.type == "Constant" and record.parent is None:
            yield Call("add", ("Constant", read_value(record.op)), {"name": name})
        elif (
            record.parent is None
            and (operator := schema.operator_of(record.op))
            and not (lost.intersection(source for source, _ in record.sources))
        ):
            operands = (serialize_tensor(graph, ref) for ref in record.sources)
            yield Call("add", (operator.qualified_name, *operands), {"name": name, **Node(graph, name).attrs})
        else:
            lost.add(name)

    marks = {name: locked for name, locked in graph.frozen.items() if name not in lost}
    if thawed := [name for name in frozen_on_load if name not in marks]:
        yield Call("unfreeze", tuple(serialize_node(graph, name) for name in thawed))
    for lock in (True, False):
        names = [name for name in marks if marks[name] == lock and not (lock and name in frozen_on_load)]
        if names:
            yield Call("freeze", tuple(serialize_node(graph, name) for name in names), {"lock": lock})
