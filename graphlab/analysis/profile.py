"""Profiling: OpenVINO's performance counters, attributed to the nodes of the graph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from statistics import median
from typing import Any

from graphlab.analysis.tables import Report, Table
from graphlab.errors import RunError
from graphlab.graph.costs import multiply_adds
from graphlab.graph.graph import Graph
from graphlab.runtime.compute import job_for, settings_for, warn_if_precision_ignored
from graphlab.runtime.inputs.feed import feed_for, feed_for_timing
from graphlab.runtime.inputs.validate import given_images
from graphlab.runtime.memory import is_operator, require_memory
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress, silent
from graphlab.runtime.worker.engine import Kernel
from graphlab.text import format_time

_SHOWN = 15
_ROUNDS, _ROUND_SECONDS, _COUNTER_SECONDS = 4, 0.05, 0.2


class Profile(Report, Mapping[str, float]):
    """Seconds for each top-level operator, by name, the slowest first.

    A node that OpenVINO fused into another has 0, and `fused` maps it to the node that has their total time.
    `latency` is the time of the whole model. `original_latency` is that of the model as loaded, or None if
    nothing was edited or the original cannot take these inputs. `precisions` gives the element type that
    each node's kernel computes in, such as `"f32"` or `"u8"`.
    """

    def __init__(self, graph: Graph, kernels: list[Kernel], latency: float, original: float | None) -> None:
        self.latency, self.original_latency = latency, original
        self._seconds, self.fused, self._kernels = _attribute(graph, kernels)
        self.precisions = {
            name: kernel.precision.lower()
            for name in self._seconds
            if (kernel := self._kernels.get(self.fused.get(name, name))) and kernel.precision
        }
        self._types = {name: graph.records[name].type for name in self._seconds}

    def __getitem__(self, node: Any) -> float:
        return self._seconds[getattr(node, "name", node)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._seconds)

    def __len__(self) -> int:
        return len(self._seconds)

    @property
    def verdict(self) -> str:
        """The latency, as a sentence."""
        now, before = self.latency, self.original_latency
        if before is None:
            return f"One run takes {format_time(now)}."
        ratio = max(now, before) / min(now, before)
        speed = "fast" if now < before else "slow"
        change = "about the same" if ratio < 1.05 else f"{ratio:.2f} times as {speed}"
        return f"One run takes {format_time(now)}, and took {format_time(before)} before the edits: {change}."

    def _parts(self) -> list[str | Table]:
        total = sum(self.values()) or 1
        fused_types = defaultdict(list)
        for name, main in self.fused.items():
            fused_types[main].append(self._types[name])
        shown = [name for name, seconds in self.items() if seconds][:_SHOWN]
        rows = []
        for name in shown:
            types, seconds = fused_types[name], self[name]
            fused = ", ".join(types[:3]) + (f" and {len(types) - 3} more" if types[3:] else "")
            timing = format_time(seconds), f"{seconds / total:.0%}"
            rows.append([name, self._types[name], fused, self._kernels[name].implementation, *timing])
        headings = ["Node", "Type", "Fused with", "Kernel", "Time", "Share"]
        parts: list[str | Table] = [self.verdict, Table(headings, "<<<<>>", rows, [self[n] for n in shown])]
        if (rest := total - sum(self[name] for name in shown)) > 1e-7 and shown:
            parts.append(f"All other nodes together take {format_time(rest)} ({rest / total:.0%}).")
        return parts


def profile(
    runtime: SessionRuntime,
    inputs: Any = None,
    *,
    device: str = "CPU",
    precision: str = "f32",
    progress: Progress | None = None,
) -> Profile:
    runtime.history.require_valid(RunError, "profile the model")
    progress = progress or silent
    settings, feed = settings_for(device, precision), feed_for(runtime, inputs)
    require_memory(runtime.graph, runtime.graph.results)
    warn_if_precision_ignored(runtime, settings)
    job = job_for(runtime.graph, feed, settings)
    progress(0.0, "Timing each node")
    kernels = runtime.remote().kernels(job, _COUNTER_SECONDS)
    runs = [(runtime.remote(), job)]
    if runtime.edited:
        progress(0.3, "Compiling the model as loaded")
        with suppress(RunError):
            require_memory(runtime.original.graph, runtime.original.graph.results)
            original_job = job_for(runtime.original.graph, feed_for_timing(runtime, feed), settings)
            runtime.original.remote().latencies(original_job, 0)
            runs.append((runtime.original.remote(), original_job))
    times: list[list[float]] = [[] for _ in runs]
    # The models alternate, so that other load on the machine affects both equally.
    for number in range(_ROUNDS):
        progress(0.5 + 0.5 * number / _ROUNDS, "Timing the whole model")
        for found, (remote, model_job) in zip(times, runs, strict=True):
            found += remote.latencies(model_job, _ROUND_SECONDS)
    result = Profile(runtime.graph, kernels, median(times[0]), median(times[1]) if times[1:] else None)
    progress(1.0, "Done")
    runtime.record_run(feed, result, given=inputs is not None, images=given_images(runtime.graph, inputs))
    return result


def _attribute(
    graph: Graph, kernels: list[Kernel]
) -> tuple[dict[str, float], dict[str, str], dict[str, Kernel]]:
    """Each operator's time, the main node of each fused operator, and each main node's kernel."""
    operators = [name for name in graph.order() if is_operator(graph, name) and name not in graph.dangling]
    running = {name for name in operators if not graph.records[name].constant}
    members = {kernel.name: [name for name in kernel.origins if name in running] for kernel in kernels}
    group = {name: kernel for kernel, names in members.items() for name in names}
    # A fusion such as RMS keeps only its last node's name, so a node in no kernel joins its consumer's.
    for name in reversed(operators):
        if name in running and name not in group:
            later = graph.sorted(consumer for consumer in graph.successors(name) if consumer in group)
            if later and graph.records[name].op.get_output_element_type(0).is_real():
                group[name] = group[later[0]]
                members[group[name]].append(name)
    mains = {
        kernel: max(names, key=lambda name: multiply_adds(graph.records[name]))
        for kernel, names in members.items()
        if names
    }
    chosen: dict[str, Kernel] = {}
    for kernel in sorted(kernels, key=lambda kernel: (kernel.layer_type != "Reorder", kernel.seconds)):
        if kernel.name in mains:
            chosen[mains[kernel.name]] = kernel
    fused = {name: mains[group[name]] for name in operators if name in group and name not in chosen}
    # Kernels that OpenVINO adds, such as layout reorders, are attributed to the node that needs them.
    for kernel in reversed(kernels):
        if kernel.name in mains:
            for source in kernel.sources:
                mains.setdefault(source, mains[kernel.name])
    seconds = dict.fromkeys(operators, 0.0)
    for kernel in kernels:
        if kernel.name not in mains and (before := [mains[s] for s in kernel.sources if s in mains]):
            mains[kernel.name] = before[0]
        if kernel.name in mains:
            seconds[mains[kernel.name]] += kernel.seconds
    return dict(sorted(seconds.items(), key=lambda item: -item[1])), fused, chosen
