"""Folding constants, and dropping what is unused."""

import numpy as np

from graphlab.edits.history import History
from graphlab.edits.ops.inline_if import inline_decided
from graphlab.edits.ops.replace import take_over
from graphlab.edits.refusal import Refusal
from graphlab.edits.transaction import Draft
from graphlab.graph.constants import chain, read_value
from graphlab.graph.graph import Graph, Ref
from graphlab.graph.handles import tensor_bytes

_ALWAYS_FOLDED = 1 << 16
"""Bytes. A larger value is folded only if it takes no more room than what it is computed from."""


def fold_constants(history: History) -> None:
    with history.edit("fold the constants") as draft:
        draft.record("fold_constants")
        again = True
        # An If may have hidden shapes, and so the condition of the next.
        while again:
            if mismatch := draft.inference.settle():
                raise Refusal(mismatch.reason) from mismatch.cause
            _fold_shapes(draft)
            again = inline_decided(draft)
        _fold_values(draft)


def _fold_shapes(draft: Draft) -> None:
    graph = draft.graph
    for name in list(graph.everything()):
        entry = graph.entries.get(name)
        if entry is None or entry.type != "ShapeOf" or draft.locks(name) or not graph.successors(name):
            continue
        if (shape := entry.op.get_input_partial_shape(0)).is_static and _is_spare(draft, name):
            _become(draft, (name, 0), np.array(list(shape.to_shape()), np.int64))


def _fold_values(draft: Draft) -> None:
    graph = draft.graph
    for name in reversed(list(graph.everything())):
        entry = graph.entries.get(name)
        if entry and entry.constant and entry.type != "Constant" and not draft.locks(name):
            for ref in graph.outputs(name) if _is_worth_folding(graph, name) else ():
                wanted = graph.entries.get(name) is entry and graph.readers(ref)
                if wanted and (value := read_value(entry.op, ref[1])) is not None:
                    _become(draft, ref, value)


def _is_spare(draft: Draft, name: str) -> bool:
    """Whether folding this ShapeOf leaves every locked node with a reader."""
    graph = draft.graph
    source = graph.entries[name].sources[0][0]
    return len(graph.successors(source)) > 1 or not any(graph.frozen.get(n) for n in graph.upstream([source]))


def _is_worth_folding(graph: Graph, name: str) -> bool:
    """Folding must not undo quantization or compression, nor spell out a large broadcast."""
    parts = chain(graph.entries[name].op)
    for part in parts:
        kind = part.get_type_name()
        widens = kind == "Convert" and part.get_output_element_type(0).is_real()
        if kind in ("FakeQuantize", "FakeConvert") or (
            widens
            and 1 < part.get_input_element_type(0).bitwidth <= 8
            and part.get_input_element_type(0).get_type_name() != "char"
        ):
            return False
    sizes = [tensor_bytes(graph.output(ref)) for ref in graph.outputs(name)]
    stored = sum(part.get_byte_size() for part in parts if part.get_type_name() == "Constant")
    return sum(size or 0 for size in sizes) <= max(_ALWAYS_FOLDED, stored)


def _become(draft: Draft, ref: Ref, value: np.ndarray) -> None:
    graph = draft.graph
    new = draft.constant(value, graph.output(ref).get_element_type(), graph.entries[ref[0]].place)
    take_over(draft, [ref[0]], ref[0], [(ref, new)], new[0], [new[0]])


def remove_unused(history: History) -> None:
    graph = history.graph
    with history.edit("remove what is unused") as draft:
        draft.record("remove_unused")
        draft.drop(list(graph.loose))
        draft.drop([name for name in graph.parameters if not graph.successors(name)])
