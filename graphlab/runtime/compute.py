"""Computing any tensors of a model from validated inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphlab.errors import RunError, warn
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, TensorRef
from graphlab.runtime.memory import require_memory
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.worker.engine import Job, Settings

_PRECISIONS = {"f32": "f32", "fp32": "f32", "f16": "f16", "fp16": "f16", "bf16": "bf16", "auto": "auto"}


def settings_for(device: str, precision: str | None = "f32") -> Settings:
    known = _PRECISIONS.get(str(precision or "f32").lower())
    if known is None:
        raise RunError(f"There is no precision {precision!r}. Use 'f32', 'f16', 'bf16' or 'auto'.")
    return Settings(str(device).upper(), known)


def warn_if_precision_ignored(model: RunnableModel, settings: Settings) -> None:
    if (
        settings.precision != "auto"
        and settings[:2] != ("CPU", "f32")
        and (devices := model.remote().lacking_precision(settings))
    ):
        warn(
            f"This machine's {' and '.join(devices)} cannot compute in {settings.precision}, so OpenVINO "
            f"uses another precision. The results do not show what {settings.precision} would give."
        )


def job_for(graph: Graph, feed: Feed, settings: Settings) -> Job:
    return Job([feed[name] for name in graph.parameters], settings)


def output_refs(graph: Graph) -> list[TensorRef]:
    return [graph.records[result].sources[0] for result in graph.results]


def compute(
    model: RunnableModel,
    feed: Feed,
    refs: Sequence[TensorRef],
    settings: Settings,
    *,
    overrides: Mapping[TensorRef, np.ndarray] | None = None,
    keep: bool = True,
    together: bool = False,
    earlier: Sequence[Feed] = (),
) -> list[Any]:
    """The value of each tensor, or None for a tensor in an If branch that did not run.

    `overrides` maps tensors to the arrays that their consumers get instead. With `keep=False`, the worker
    does not cache the compiled model. A stateful model first runs on each of the `earlier` feeds.

    In a quantized model, extra outputs change the rounding. So its outputs come from the model as it is, and
    each other tensor from the model cut there. With `together`, one compilation gives all the other tensors,
    and their values may differ by some quantization steps.
    """
    graph, overrides = model.graph, overrides or {}
    require_memory(graph, (name for name, _ in refs))
    values: dict[TensorRef, Any] = {}
    for name, index in refs:
        record = graph.records[name]
        known = read_value(record.op, index) if record.constant else feed.get(name)
        if known is not None:
            # Copied, so that a caller who changes the result cannot change weights or inputs.
            values[name, index] = np.array(known)
    if tensors := [ref for ref in dict.fromkeys(refs) if ref not in values]:
        dangling = [name for name, _ in tensors if name in graph.dangling]
        if in_body := [name for name in dangling if graph.records[name].parent]:
            reason = f"Cannot compute {in_body[0]!r}: it is in a body, and has no consumer there yet."
            raise RunError(reason, nodes=in_body[:1])
        steps = tuple(job_for(graph, each, settings).inputs for each in earlier)
        job, outputs = job_for(graph, feed, settings)._replace(keep=keep, earlier=steps), output_refs(graph)
        inner = [ref for ref in tensors if overrides or ref not in outputs]
        if not inner or (model.quantized and len(inner) < len(tensors)):
            values.update(zip(outputs, model.remote().infer(job), strict=True))
        else:
            inner = tensors
        groups = [[ref] for ref in inner] if model.quantized and not together else [inner]
        for group in filter(None, groups):
            part = job._replace(tensors=tuple(group), overrides=tuple(overrides.items()))
            values.update(zip(group, model.remote(dangling=bool(dangling)).infer(part), strict=True))
    return [values[ref] for ref in refs]
