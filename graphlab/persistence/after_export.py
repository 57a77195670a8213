"""What a session holds and an IR does not, as calls that bring it back."""

from collections.abc import Collection, Iterator

from graphlab.edits.edit import Call
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node
from graphlab.graph.names import spell_node, spell_tensor
from graphlab.opset import schema


def calls_after_reloading(graph: Graph, frozen_on_load: Collection[str]) -> Iterator[Call]:
    """Calls that give the graph's exported model its loose nodes and frozen marks again."""
    lost: set[str] = set()
    for name in graph.loose_order():
        entry = graph.entries[name]
        if entry.type == "Constant" and entry.parent is None:
            yield Call("add", ("Constant", read_value(entry.op)), {"name": name})
        elif (
            entry.parent is None
            and (operator := schema.operator_of(entry.op))
            and not (lost.intersection(source for source, _ in entry.sources))
        ):
            operands = (spell_tensor(graph, ref) for ref in entry.sources)
            yield Call("add", (operator.spelling, *operands), {"name": name, **Node(graph, name).attrs})
        else:
            lost.add(name)

    marks = {name: locked for name, locked in graph.frozen.items() if name not in lost}
    if thawed := [name for name in frozen_on_load if name not in marks]:
        yield Call("unfreeze", tuple(spell_node(graph, name) for name in thawed))
    for lock in (True, False):
        names = [name for name in marks if marks[name] == lock and not (lock and name in frozen_on_load)]
        if names:
            yield Call("freeze", tuple(spell_node(graph, name) for name in names), {"lock": lock})
