"""Running a model for its outputs, or for any tensors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from graphlab.analysis.defaults import default_feed
from graphlab.analysis.inputs import complete, given_values, ports
from graphlab.analysis.subject import Feed, Runnable, Subject
from graphlab.analysis.worker.engine import Job, Settings
from graphlab.errors import RunError
from graphlab.graph import lookup
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.graph.index import Graph, Ref
from graphlab.graph.names import output_name
from graphlab.graph.weights import read_value

_PRECISIONS = {"f32": "f32", "fp32": "f32", "f16": "f16", "fp16": "f16", "bf16": "bf16", "auto": "auto"}


def run(
    subject: Subject, inputs: Any = None, *, tensors: Any = None, device: str = "CPU", precision: str = "f32"
) -> dict[str, np.ndarray]:
    """`{name: array}` of the outputs, or of `tensors`. A tensor in a branch that did not run is left out."""
    graph, settings = subject.graph, settings_for(device, precision)
    wanted = None if tensors is None else _wanted(graph, tensors)
    feed = feed_for(subject, inputs)
    if wanted is None:
        names = graph.cached("output names", lambda: _output_names(graph))
        arrays = subject.program().infer(job_for(graph, feed, settings))
    else:
        names, arrays = list(wanted), compute(subject, feed, list(wanted.values()), settings)
    result = {name: array for name, array in zip(names, arrays, strict=True) if array is not None}
    subject.ran(feed, result)
    return result


def settings_for(device: str, precision: str | None = "f32") -> Settings:
    known = _PRECISIONS.get(str(precision or "f32").lower())
    if known is None:
        raise RunError(f"There is no precision {precision!r}. Use 'f32', 'f16', 'bf16' or 'auto'.")
    family, colon, rest = str(device).partition(":")
    return Settings(family.upper() + colon + rest.upper(), known)


def feed_for(model: Runnable, inputs: Any) -> Feed:
    if inputs is None:
        return default_feed(model)
    return complete(model, given_values(model.graph, inputs), ports(model.graph))


def job_for(graph: Graph, feed: Feed, settings: Settings) -> Job:
    return Job([feed[port.parameter] for port in ports(graph)], settings)


def _output_names(graph: Graph) -> list[str]:
    names: dict[str, None] = {}
    for number, result in enumerate(graph.results):
        name = output_name(graph, result)
        names[f"output_{number}" if name in names else name] = None
    return list(names)


def _wanted(graph: Graph, tensors: Any) -> dict[str, Ref]:
    """Each tensor under the string that asked for it, or else its name. A node stands for all its outputs."""
    several = isinstance(tensors, Iterable) and not isinstance(tensors, str | Subgraph)
    wanted: dict[str, Ref] = {}
    for target in tensors if several else [tensors]:
        if isinstance(target, Subgraph):
            found = lookup.subgraph(graph, target).outputs
        elif isinstance(target, Tensor) or lookup.resolve(graph, target).index is not None:
            found = [lookup.tensor(graph, target)]
        else:
            found = Node(graph, lookup.resolve(graph, target).node).outputs
        spelt = isinstance(target, str) and len(found) == 1
        wanted.update((target if spelt else tensor.name, tensor._ref) for tensor in found)
    return wanted


def compute(
    model: Runnable,
    feed: Feed,
    refs: Sequence[Ref],
    settings: Settings,
    *,
    pins: Mapping[Ref, np.ndarray] | None = None,
    keep: bool = True,
) -> list[Any]:
    """These tensors' values, None for one in a branch that did not run. `pins` stand in for other tensors."""
    graph, pins = model.graph, pins or {}
    values: dict[Ref, Any] = {(name, 0): array for name, array in feed.items()} | dict(pins)
    for name, index in refs:
        entry = graph.entries[name]
        if (
            entry.constant
            and (name, index) not in values
            and (value := read_value(entry.op, index)) is not None
        ):
            values[name, index] = value
    probes = tuple(dict.fromkeys(ref for ref in refs if ref not in values))
    # The caller may change what it gets, and must not reach the inputs that way.
    values = {ref: np.array(values[ref]) for ref in refs if ref in values}
    if probes:
        loose = [name for name, _ in probes if name in graph.loose]
        if inner := [name for name in loose if graph.entries[name].parent]:
            raise RunError(f"Cannot compute {inner[0]!r}: it is in a body, and nothing there reads it yet.")
        job = job_for(graph, feed, settings)._replace(keep=keep)
        if pins or list(probes) != [graph.entries[result].sources[0] for result in graph.results]:
            job = job._replace(probes=probes, pins=tuple(pins.items()))
        values.update(zip(probes, model.program(loose=bool(loose)).infer(job), strict=True))
    return [values[ref] for ref in refs]


def recent_feed(subject: Subject) -> Feed:
    """What the model was last run on, if it still takes that; or else the default inputs."""
    last = subject.last_feed or {}
    known = ports(subject.graph)
    if all(
        (x := last.get(p.parameter)) is not None and p.fits(x.shape) and x.dtype == p.dtype for p in known
    ):
        return last
    return default_feed(subject)


def tensor_values(subject: Subject, refs: Sequence[Ref]) -> list[Any]:
    """Tensors' values on the most recent inputs. Observers are not told."""
    return compute(subject, recent_feed(subject), refs, Settings())
