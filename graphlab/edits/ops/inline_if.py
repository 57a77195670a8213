"""Putting the branch that an If always takes in its place."""

from graphlab.edits.build.inline_model import graft
from graphlab.edits.ops.replace import take_over
from graphlab.edits.transaction import Draft
from graphlab.graph.constants import read_value
from graphlab.graph.control_flow import bodies
from graphlab.graph.graph import Entry, Graph
from graphlab.graph.ties import inlets, outlets


def inline_decided(draft: Draft) -> bool:
    """Dissolve each If whose condition is constant, and say whether there was one."""
    graph, done = draft.graph, False
    for name in graph.sorted(entry.name for entry in graph.control_flow if entry.type == "If"):
        entry = graph.entries.get(name)
        if entry and entry.type == "If" and (body := _taken(draft, entry)) is not None:
            _inline(draft, entry, body)
            done = True
    return done


def _taken(draft: Draft, choice: Entry) -> int | None:
    graph, (source, index) = draft.graph, choice.sources[0]
    if not graph.entries[source].constant or not graph.successors(choice.name):
        return None
    inside = graph.with_bodies([choice.name])
    if draft.locks(choice.name) or not inside.isdisjoint(graph.frozen):
        return None
    if any(graph.entries[name].type in ("ReadValue", "Assign") for name in inside):
        return None
    value = read_value(graph.entries[source].op, index)
    if value is None or value.size != 1:
        return None
    body = int(not value.item())
    return None if _would_drop_a_lock(graph, choice, body) else body


def _would_drop_a_lock(graph: Graph, choice: Entry, body: int) -> bool:
    """What only the condition or the other branch reads goes with them."""
    read = [
        tie.port for tie in inlets(choice.op, body) if graph.successors(tie.parameter.get_friendly_name())
    ]
    kept, going = {choice.sources[port][0] for port in read}, {choice.name}
    for name in reversed(graph.sorted(graph.upstream(going) - kept)):
        if going.issuperset(graph.successors(name)):
            going.add(name)
    return any(graph.frozen.get(name) for name in going)


def _inline(draft: Draft, choice: Entry, body: int) -> None:
    graph, model = draft.graph, bodies(choice.op)[body]
    fed = {tie.parameter.get_friendly_name(): choice.sources[tie.port] for tie in inlets(choice.op, body)}
    sources = [fed[each.get_friendly_name()] for each in model.get_parameters()]
    grafted = graft(draft, model, sources, choice.place, keep_names=True)
    made = dict(zip((each.get_friendly_name() for each in model.get_results()), grafted.outputs, strict=True))
    pairs = [
        ((choice.name, tie.output), made[tie.result.get_friendly_name()]) for tie in outlets(choice.op, body)
    ]
    take_over(draft, [choice.name], choice.name, pairs, choice.name, grafted.names)
    # The copies could not have their names while the originals were there.
    for old, new in grafted.renamed.items():
        if new in graph.entries and old not in graph.entries:
            draft.rename(new, old)
