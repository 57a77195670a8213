"""Putting the branch that an If always takes in its place."""

from graphlab.edits.build.inline_model import inline
from graphlab.edits.ops.replace import replace_node
from graphlab.edits.transaction import Transaction
from graphlab.graph.constants import read_value
from graphlab.graph.control_flow import bodies, input_descriptions, output_descriptions
from graphlab.graph.graph import Graph, NodeRecord


def inline_decided(tx: Transaction) -> bool:
    """Dissolve each If whose condition is constant, and say whether there was one."""
    graph, done = tx.graph, False
    for name in graph.sorted(record.name for record in graph.control_flow if record.type == "If"):
        record = graph.records.get(name)
        if record and record.type == "If" and (body := _taken(tx, record)) is not None:
            _inline(tx, record, body)
            done = True
    return done


def _taken(tx: Transaction, choice: NodeRecord) -> int | None:
    graph, (source, index) = tx.graph, choice.sources[0]
    if not graph.records[source].constant or not graph.successors(choice.name):
        return None
    inside = graph.with_bodies([choice.name])
    if tx.locks(choice.name) or not inside.isdisjoint(graph.frozen):
        return None
    if any(graph.records[name].type in ("ReadValue", "Assign") for name in inside):
        return None
    value = read_value(graph.records[source].op, index)
    if value is None or value.size != 1:
        return None
    body = int(not value.item())
    return None if _would_drop_a_lock(graph, choice, body) else body


def _would_drop_a_lock(graph: Graph, choice: NodeRecord, body: int) -> bool:
    """What only the condition or the other branch reads goes with them."""
    read = [
        tie.port
        for tie in input_descriptions(choice.op, body)
        if graph.successors(tie.parameter.get_friendly_name())
    ]
    kept, going = {choice.sources[port][0] for port in read}, {choice.name}
    for name in reversed(graph.sorted(graph.upstream(going) - kept)):
        if going.issuperset(graph.successors(name)):
            going.add(name)
    return any(graph.frozen.get(name) for name in going)


def _inline(tx: Transaction, choice: NodeRecord, body: int) -> None:
    graph, model = tx.graph, bodies(choice.op)[body]
    fed = {
        tie.parameter.get_friendly_name(): choice.sources[tie.port]
        for tie in input_descriptions(choice.op, body)
    }
    sources = [fed[each.get_friendly_name()] for each in model.get_parameters()]
    grafted = inline(tx, model, sources, choice.place, keep_names=True)
    made = dict(zip((each.get_friendly_name() for each in model.get_results()), grafted.outputs, strict=True))
    pairs = [
        ((choice.name, tie.output), made[tie.result.get_friendly_name()])
        for tie in output_descriptions(choice.op, body)
    ]
    replace_node(tx, [choice.name], choice.name, pairs, choice.name, grafted.names)
    # The copies could not have their names while the originals were there.
    for old, new in grafted.renamed.items():
        if new in graph.records and old not in graph.records:
            tx.rename(new, old)
