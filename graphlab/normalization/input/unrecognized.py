"""Arithmetic between an input and its first weights that no formula accounts for."""

from graphlab.graph.graph import Graph
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.chain import LONGEST_RUN, live_consumers
from graphlab.normalization.input.detect import Chain, may_be_signal
from graphlab.opset.traits import ARITHMETIC, CONVOLUTIONS

_WEIGHTED = CONVOLUTIONS | {"MatMul"}


def unread(graph: Graph, parameter: str, chain: Chain | None = None) -> str | None:
    """A clause that names the first such node after the input, or after its chain; None if there is none."""
    probe = Probe(graph)
    if not may_be_signal(probe, parameter):
        return None
    reached = [chain.end if chain else (parameter, 0)]
    seen: set[str] = set()
    for ref in reached:
        for entry in live_consumers(probe, ref):
            looks_up = entry.type == "Gather" and entry.sources[0] != ref
            mixes = entry.type in ARITHMETIC and not probe.operands(entry)
            if entry.name in seen or entry.type in _WEIGHTED or looks_up or mixes or len(seen) == LONGEST_RUN:
                continue
            seen.add(entry.name)
            computes = entry.type in ARITHMETIC or entry.type == "BatchNormInference"
            if computes and graph.output(ref).get_element_type().is_real():
                return (
                    f"{entry.name!r} does arithmetic with constants before the first weights, in a form or "
                    "at a place that graphlab cannot read as a mean and std"
                )
            reached += graph.outputs(entry.name)
    return None
