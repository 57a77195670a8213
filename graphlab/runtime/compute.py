"""Any tensors of a model, from arrays that are already checked."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphlab.errors import RunError
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, TensorRef
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.memory import require_room
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.worker.engine import Job, Settings

_PRECISIONS = {"f32": "f32", "fp32": "f32", "f16": "f16", "fp16": "f16", "bf16": "bf16", "auto": "auto"}


def settings_for(device: str, precision: str | None = "f32") -> Settings:
    known = _PRECISIONS.get(str(precision or "f32").lower())
    if known is None:
        raise RunError(f"There is no precision {precision!r}. Use 'f32', 'f16', 'bf16' or 'auto'.")
    return Settings(str(device).upper(), known)


def job_for(graph: Graph, feed: Feed, settings: Settings) -> Job:
    return Job([feed[port.parameter] for port in ports(graph)], settings)


def output_refs(graph: Graph) -> list[TensorRef]:
    return [graph.records[result].sources[0] for result in graph.results]


def compute(
    model: RunnableModel,
    feed: Feed,
    refs: Sequence[TensorRef],
    settings: Settings,
    *,
    pins: Mapping[TensorRef, np.ndarray] | None = None,
    keep: bool = True,
) -> list[Any]:
    """The tensors' values; None for one in a branch that did not run.

    The consumers of a tensor in `pins` get the array there in its place. Without `keep`, the worker drops
    the compiled model afterwards.
    """
    graph, pins = model.graph, pins or {}
    require_room(graph, (name for name, _ in refs))
    values: dict[TensorRef, Any] = {}
    for name, index in refs:
        record = graph.records[name]
        known = read_value(record.op, index) if record.constant else feed.get(name)
        if known is not None:
            # The caller may change what it gets, and must not reach weights or inputs that way.
            values[name, index] = np.array(known)
    if probes := [ref for ref in dict.fromkeys(refs) if ref not in values]:
        dangling = [name for name, _ in probes if name in graph.dangling]
        if inner := [name for name in dangling if graph.records[name].parent]:
            raise RunError(f"Cannot compute {inner[0]!r}: it is in a body, and nothing there reads it yet.")
        job = job_for(graph, feed, settings)._replace(keep=keep)
        if not pins and set(refs) == set(output_refs(graph)):
            probes = output_refs(graph)
        else:
            job = job._replace(probes=tuple(probes), pins=tuple(pins.items()))
        values.update(zip(probes, model.program(dangling=bool(dangling)).infer(job), strict=True))
    return [values[ref] for ref in refs]
