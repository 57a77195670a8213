"""Computing any tensors of a model from validated inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphlab.errors import RunError, warn
from graphlab.graph.constants import read_value
from graphlab.graph.graph import Graph, TensorRef
from graphlab.runtime.memory import require_memory
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.worker.job import Job, Settings
from graphlab.runtime.worker.remote_model import RemoteModel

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
    model: RunnableModel, feed: Feed, refs: Sequence[TensorRef], settings: Settings, **options: Any
) -> list[Any]:
    """`compute_each` for one feed."""
    return compute_each(model, [feed], refs, settings, **options)[0]


def compute_each(
    model: RunnableModel,
    feeds: Sequence[Feed],
    refs: Sequence[TensorRef],
    settings: Settings,
    *,
    overrides: Mapping[TensorRef, np.ndarray] | None = None,
    keep: bool = True,
    together: bool = False,
    earlier: Sequence[Feed] = (),
) -> list[list[Any]]:
    """For each feed, the value of each tensor, or None for a tensor in an If branch that did not run.

    `overrides` maps tensors to the arrays that their consumers get instead. With `keep=False`, the worker
    does not cache the compiled model. A stateful model first runs on each of the `earlier` feeds.

    In a quantized model, extra outputs change the rounding. So its outputs come from the model as it is, and
    each other tensor from the model cut there. With `together`, one compilation gives all the other tensors,
    and their values may differ by some quantization steps.
    """
    graph, overrides = model.graph, overrides or {}
    require_memory(graph, (name for name, _ in refs))
    results = [_known(graph, feed, refs) for feed in feeds]

    def infer(remote: RemoteModel, found: Sequence[TensorRef], **fields: Any) -> None:
        steps = tuple(job_for(graph, each, settings).inputs for each in earlier)
        jobs = [job_for(graph, feed, settings)._replace(keep=keep, earlier=steps, **fields) for feed in feeds]
        for values, arrays in zip(results, remote.infer(*jobs), strict=True):
            values.update(zip(found, arrays, strict=True))

    if tensors := [ref for ref in dict.fromkeys(refs) if ref not in results[0]]:
        dangling = [name for name, _ in tensors if name in graph.dangling]
        if in_body := [name for name in dangling if graph.records[name].parent]:
            reason = f"Cannot compute {in_body[0]!r}: it is in a body, and has no consumer there yet."
            raise RunError(reason, nodes=in_body[:1])
        outputs = output_refs(graph)
        inner = [ref for ref in tensors if overrides or ref not in outputs]
        if not inner or (model.quantized and len(inner) < len(tensors)):
            infer(model.remote(), outputs)
        else:
            inner = tensors
        groups = [[ref] for ref in inner] if model.quantized and not together else [inner]
        for group in filter(None, groups):
            remote = model.remote(dangling=bool(dangling))
            infer(remote, group, tensors=tuple(group), overrides=tuple(overrides.items()))
    return [[values[ref] for ref in refs] for values in results]


def _known(graph: Graph, feed: Feed, refs: Sequence[TensorRef]) -> dict[TensorRef, Any]:
    """The constants and inputs among `refs`, copied so that a caller cannot change the originals."""
    values = {}
    for name, index in refs:
        record = graph.records[name]
        known = read_value(record.op, index) if record.constant else feed.get(name)
        if known is not None:
            values[name, index] = np.array(known)
    return values
