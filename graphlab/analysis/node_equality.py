"""Whether two nodes do the same computation, ignoring their names and their producers."""

from collections.abc import Hashable

import numpy as np
import openvino as ov

from graphlab.graph.constants import chain, stored_constant
from graphlab.graph.control_flow import port_map
from graphlab.graph.graph import NodeRecord
from graphlab.graph.handles import attributes
from graphlab.opset import dtypes
from graphlab.opset.dtypes import format_output, type_name
from graphlab.opset.traits import CONTROL_FLOW

_CHUNK = 1 << 22


def signature(record: NodeRecord) -> Hashable:
    """A key that is equal for equal nodes. It only samples weights, so `difference` is the exact test."""
    if record.type == "Constant":
        return tuple(_sample(part) for part in chain(record.op))
    return record.type, _version(record), repr(sorted(_attributes(record).items()))


def _sample(op: ov.Node) -> Hashable:
    if op.get_type_name() != "Constant":
        return op.get_type_name(), format_output(op.output(0))
    data = _bytes(op)
    return format_output(op.output(0)), data[:: max(1, data.size // 61) | 1].tobytes()


def _bytes(constant: ov.Node) -> np.ndarray:
    if constant.get_element_type() == ov.Type.string:
        return np.frombuffer(repr(constant.get_value_strings()).encode(), np.uint8)
    return constant.data.reshape(-1).view(np.uint8)


def _version(record: NodeRecord) -> str:
    return str(record.op.get_type_info().version_id)


def _attributes(record: NodeRecord) -> dict[str, object]:
    # A variable id is only a name, and converters generate it.
    return {} if record.type in ("Result", "ReadValue", "Assign") else attributes(record)


def difference(old: NodeRecord, new: NodeRecord) -> str | None:
    """How the node has changed, as a phrase that follows its name, or None if it has not."""
    if old.type != new.type:
        return f"is now {new.type}, and was {old.type}"
    if old.type == "Constant":
        return _weight_difference(old.op, new.op)
    if _version(old) != _version(new):
        return f"is now from {_version(new)}, and was from {_version(old)}"
    if old.type == "Parameter":
        was, now = old.op.output(0), new.op.output(0)
        same = dtypes.signature(was) == dtypes.signature(now)
        return None if same else f"now takes {format_output(now)}, and took {format_output(was)}"
    if old.type in CONTROL_FLOW and port_map(old.op) != port_map(new.op):
        return "now has a different port map"
    before, after = _attributes(old), _attributes(new)
    changes = [
        f"{key}={after.get(key)!r:.60}, and had {before.get(key)!r:.60}"
        for key in sorted(before.keys() | after.keys())
        if repr(before.get(key)) != repr(after.get(key))
    ]
    return f"now has {'; '.join(changes)}" if changes else None


def _weight_difference(old: ov.Node, new: ov.Node) -> str | None:
    olds, news = chain(old), chain(new)
    if len(olds) == len(news) and all(map(_same_part, olds, news)):
        return None
    if format_output(old.output(0)) != format_output(new.output(0)):
        return f"is now {format_output(new.output(0))}, and was {format_output(old.output(0))}"
    was, now = (type_name(stored_constant(op).get_element_type()) for op in (old, new))
    return "has other values" if was == now else f"is now stored as {now}, and was stored as {was}"


def _same_part(old: ov.Node, new: ov.Node) -> bool:
    was, now = ((op.get_type_name(), dtypes.signature(op.output(0))) for op in (old, new))
    if was != now:
        return False
    if old.get_type_name() != "Constant":
        return True
    a, b = _bytes(old), _bytes(new)
    # Weights that a session shares with its original have the same address, and are not read.
    chunks = (np.array_equal(a[at : at + _CHUNK], b[at : at + _CHUNK]) for at in range(0, a.size, _CHUNK))
    return a.size == b.size and (a.ctypes.data == b.ctypes.data or all(chunks))
