"""The fixed values that an operator mixes with its input: the fill of a Pad, and the bounds of a clamp."""

import numpy as np

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.graph_view import Probe

Levels = tuple[float, ...]
"""A Pad's fill, or a clamp's lower and upper bound, on the scale of the values that it reads."""


def fill(probe: Probe, pad: NodeRecord) -> Levels | None:
    """None if only a run could tell."""
    value = probe.value(pad.sources[3]) if len(pad.sources) > 3 else np.zeros(1)
    return None if value is None else (float(value.flat[0]),)


def bounds(probe: Probe, record: NodeRecord) -> tuple[TensorRef, Levels] | None:
    """The tensor that one of `CLAMPS` reads and its bounds, if those are the same for all of its values."""
    if record.type == "Clamp":
        attrs = record.op.get_attributes()
        source, low, high = record.sources[0], attrs["min"], attrs["max"]
        if record.op.get_output_element_type(0).is_integral() and (low, high) != (
            np.ceil(low),
            np.ceil(high),
        ):
            # Devices differ in whether they round such bounds.
            return None
    else:
        source, limit = sorted(record.sources, key=lambda ref: probe.producer(ref).constant)
        value = probe.value(limit) if set(probe.shape(limit) or ()) <= {1} else None
        if value is None or probe.rank(source) != probe.rank((record.name, 0)):
            return None
        low, high = (value.item(), np.inf) if record.type == "Maximum" else (-np.inf, value.item())
    # ONNX spells a missing bound as the largest float.
    largest = float(np.finfo(np.float32).max)
    levels = (-np.inf if low <= -largest else float(low), np.inf if high >= largest else float(high))
    return (source, levels) if low <= high else None
