"""The operands that an operator inherits from the node that it replaces: those that mean the same."""

from graphlab.errors import EditRejected, Suggestion
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.schema import OpSchema
from graphlab.opset.traits import ELEMENTWISE

_DATA = "data"
_SYNONYMS = {
    **dict.fromkeys(["axis", "reduction_axes", "reversed_axes"], "axes"),
    **dict.fromkeys(["filter", "kernel"], "filters"),
    "shape_pattern": "target_shape",
    "coords": "rois",
    "H_t": "initial_hidden_state",
    "BatchNormInference.gamma": "GroupNormalization.scale",
    "BatchNormInference.beta": "bias",
}
_HOMONYMS = frozenset({"alpha", "beta", "gamma", "scale", "shift"})
"""Port names whose meaning depends on the operator: the beta of Swish is not that of HardSigmoid."""
_GIVE_OPERANDS = Suggestion.of("give_operands", "Give all its operands after the operator's name.")


def _meaning(operator: OpSchema, port: int) -> str:
    if operator.type == "Select":
        return _DATA if port else "condition"
    is_binary = operator.type in ELEMENTWISE and operator.counts == {2}
    if port == 0 or is_binary or operator.type in ("MatMul", "Concat"):
        return _DATA
    name = operator.port(port)
    name = f"{operator.type}.{name}" if name in _HOMONYMS else name
    return _SYNONYMS.get(name, name)


def inherited_operands(graph: Graph, old: NodeRecord, was: OpSchema, new: OpSchema) -> list[TensorRef]:
    """Constants without a matching port are left out. Raises if any other input would be."""
    offered: dict[str, list[TensorRef]] = {}
    for port, ref in enumerate(old.sources):
        offered.setdefault(_meaning(was, port), []).append(ref)
    ports = [_meaning(new, port) for port in range(max(new.counts or [len(old.sources)]))]
    if len(offered[_DATA]) > ports.count(_DATA):
        offered[_DATA].sort(key=lambda ref: graph.records[ref[0]].constant)
    found: list[TensorRef] = []
    for meaning in ports:
        if not offered.get(meaning):
            break
        found.append(offered[meaning].pop(0))
    count = next((count for count in range(len(found), 0, -1) if new.takes(count)), 0)
    if not count:
        takes = f"{new.type} takes {min(new.counts or [1])} inputs ({', '.join(new.ports)})"
        missing = f"no input of {old.name!r} means the same as its {new.port(len(found))!r}"
        reason = f"{takes}, and would get {len(found)}: {missing}"
        raise EditRejected(reason, nodes=[old.name], suggestions=[_GIVE_OPERANDS])
    for ref in old.sources:
        if ref not in found[:count] and not graph.records[ref[0]].constant:
            reason = f"{new.type} has no input that means the same as {ref[0]!r} does for {old.name!r}"
            raise EditRejected(reason, nodes=[old.name], suggestions=[_GIVE_OPERANDS])
    return found[:count]
