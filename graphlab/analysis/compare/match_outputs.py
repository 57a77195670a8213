"""Finding the tensor of the old model that each output of the new one is compared with."""

from collections.abc import Container
from typing import NamedTuple

from graphlab.analysis.compare.paired_run import Pair
from graphlab.analysis.node_mapping import NodeMapping
from graphlab.edits.history import History
from graphlab.graph.graph import TensorRef
from graphlab.graph.names import interface, resolve_name
from graphlab.graph.traversal import reachable
from graphlab.runtime.run import named_outputs


class OutputPairs(NamedTuple):
    shared: dict[str, Pair]
    """Outputs of both models."""
    inner: dict[str, Pair]
    """Outputs of the new model that are inner tensors of the old one."""
    states: dict[str, Pair]
    """The next values of the variables that an edit can affect."""


def match_outputs(mapping: NodeMapping, history: History | None) -> OutputPairs:
    """`history` is that of the edits from the old model to the new one, if there is one."""
    old, new = mapping.old, mapping.new
    calls = [call for edit in history.edits for call in edit._calls] if history else []
    chosen = {call.args[1] for call in calls if call.verb in ("add_output", "rename") and call.args[1:]}
    found = OutputPairs({}, {}, {})
    for result, (name, ref) in zip(new.results, named_outputs(new).items(), strict=True):
        named = (interface(old).get(alias) for alias in [name, *sorted(new.output((result, 0)).get_names())])
        was = next((each.result for each in named if each and each.result), None)
        old_tensor = _by_name(mapping, name, ref, chosen)
        if was is None and (was := mapping.pairs.get(result)) and old_tensor and not history:
            shape = old.output((was, 0)).get_partial_shape()
            was = was if shape.compatible(new.output(ref).get_partial_shape()) else None
        if was:
            found.shared[name] = Pair(old.records[was].sources[0], ref)
        elif old_tensor := old_tensor or _by_producer(mapping, ref):
            found.inner[name] = Pair(old_tensor, ref)
    for sink in new.model.get_sinks():
        name = sink.get_friendly_name()
        if name in mapping.affected and (was := mapping.pairs.get(name)):
            pair = Pair(old.records[was].sources[0], new.records[name].sources[0])
            found.states[f"state {sink.get_variable_id()}"] = pair
    return found


def _by_name(mapping: NodeMapping, name: str, ref: TensorRef, chosen: Container[str]) -> TensorRef | None:
    """The old tensor with this name, unless the user chose the name or that tensor is now somewhere else."""
    old, new = mapping.old, mapping.new
    found = None if name in chosen else resolve_name(old, name)
    if not found or old.records[found.node].parent is not None:
        return None

    def producers(node: str) -> list[str]:
        return [] if node in mapping.pairs else [source for source, _ in new.records[node].sources]

    now = next((each for each, was in mapping.pairs.items() if was == found.node), None)
    elsewhere = now is not None and now not in new.dangling and now not in reachable([ref[0]], producers)
    return None if elsewhere else (found.node, found.index or 0)


def _by_producer(mapping: NodeMapping, ref: TensorRef) -> TensorRef | None:
    record = mapping.new.records[ref[0]]
    renames = ref[0] not in mapping.pairs and record.type == "Identity"
    return mapping.counterpart(record.sources[0] if renames else ref)
