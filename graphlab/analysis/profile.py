"""Where the time goes: OpenVINO's counters, laid on the nodes of the graph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from statistics import median
from typing import Any

from graphlab.analysis.tables import Report, Table
from graphlab.errors import RunError
from graphlab.graph.costs import multiply_adds
from graphlab.graph.graph import Graph
from graphlab.runtime.compute import job_for, settings_for
from graphlab.runtime.inputs.feed import feed_for, feed_for_timing
from graphlab.runtime.memory import is_operator, require_room
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress, silent
from graphlab.runtime.worker.engine import Kernel
from graphlab.text import format_time

_SHOWN = 15
_ROUNDS, _ROUND_SECONDS, _COUNTER_SECONDS = 4, 0.05, 0.2


class Profile(Report, Mapping[str, float]):
    """Seconds for each top-level operator, by name, the slowest first.

    A node that OpenVINO ran as part of another has 0, and `fused` names the one that has their joint time.
    `latency` is the whole model's, and `original_latency` that of the model as loaded: None if nothing was
    edited, or if it cannot take these inputs.
    """

    def __init__(self, graph: Graph, kernels: list[Kernel], latency: float, original: float | None) -> None:
        self.latency, self.original_latency = latency, original
        self._seconds, self.fused, self._implementations = _attribute(graph, kernels)
        self._types = {name: graph.records[name].type for name in self._seconds}

    def __getitem__(self, node: Any) -> float:
        return self._seconds[getattr(node, "name", node)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._seconds)

    def __len__(self) -> int:
        return len(self._seconds)

    @property
    def verdict(self) -> str:
        """The latency in words."""
        now, before = self.latency, self.original_latency
        if before is None:
            return f"One run takes {format_time(now)}."
        ratio = max(now, before) / min(now, before)
        change = (
            "about the same" if ratio < 1.05 else f"{ratio:.2f} times as {'fast' if now < before else 'slow'}"
        )
        return f"One run takes {format_time(now)}, and took {format_time(before)} before the edits: {change}."

    def _parts(self) -> list[str | Table]:
        total = sum(self.values()) or 1
        guests = defaultdict(list)
        for name, host in self.fused.items():
            guests[host].append(self._types[name])
        shown = [name for name, seconds in self.items() if seconds][:_SHOWN]
        rows = [
            [
                name,
                self._types[name],
                ", ".join(guests[name][:3])
                + (f" and {len(guests[name]) - 3} more" if guests[name][3:] else ""),
                self._implementations[name],
                format_time(self[name]),
                f"{self[name] / total:.0%}",
            ]
            for name in shown
        ]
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
    require_room(runtime.graph, runtime.graph.results)
    job = job_for(runtime.graph, feed, settings)
    progress(0.0, "Timing each node")
    kernels = runtime.program().kernels(job, _COUNTER_SECONDS)
    runs = [(runtime.program(), job)]
    if runtime.edited:
        progress(0.3, "Compiling the model as loaded")
        with suppress(RunError):
            require_room(runtime.original.graph, runtime.original.graph.results)
            earlier = job_for(runtime.original.graph, feed_for_timing(runtime, feed), settings)
            runtime.original.program().latencies(earlier, 0)
            runs.append((runtime.original.program(), earlier))
    times: list[list[float]] = [[] for _ in runs]
    # In turns, so that a busy spell of the machine falls on both models.
    for number in range(_ROUNDS):
        progress(0.5 + 0.5 * number / _ROUNDS, "Timing the whole model")
        for found, (program, its_job) in zip(times, runs, strict=True):
            found += program.latencies(its_job, _ROUND_SECONDS)
    result = Profile(runtime.graph, kernels, median(times[0]), median(times[1]) if times[1:] else None)
    progress(1.0, "Done")
    runtime.ran(feed, result)
    return result


def _attribute(
    graph: Graph, kernels: list[Kernel]
) -> tuple[dict[str, float], dict[str, str], dict[str, str]]:
    """Each operator's seconds, the host of each fused one, and each host's implementation."""
    operators = [name for name in graph.order() if is_operator(graph, name) and name not in graph.dangling]
    running = {name for name in operators if not graph.records[name].constant}
    members = {kernel.name: [name for name in kernel.origins if name in running] for kernel in kernels}
    group = {name: kernel for kernel, names in members.items() for name in names}
    # A fusion such as RMS keeps only its last node's name, so a node that no step names joins its consumer.
    for name in reversed(operators):
        if name in running and name not in group:
            later = graph.sorted(consumer for consumer in graph.successors(name) if consumer in group)
            if later and graph.records[name].op.get_output_element_type(0).is_real():
                group[name] = group[later[0]]
                members[group[name]].append(name)
    hosts = {
        kernel: max(names, key=lambda name: multiply_adds(graph.records[name]))
        for kernel, names in members.items()
        if names
    }
    implementations: dict[str, str] = {}
    for kernel in sorted(kernels, key=lambda kernel: kernel.seconds):
        if kernel.name in hosts:
            implementations[hosts[kernel.name]] = kernel.implementation
    fused = {name: hosts[group[name]] for name in operators if name in group and name not in implementations}
    # The steps that OpenVINO adds, such as changes of layout, count for the node that needs them.
    for kernel in reversed(kernels):
        if kernel.name in hosts:
            for source in kernel.sources:
                hosts.setdefault(source, hosts[kernel.name])
    seconds = dict.fromkeys(operators, 0.0)
    for kernel in kernels:
        if kernel.name not in hosts and (before := [hosts[s] for s in kernel.sources if s in hosts]):
            hosts[kernel.name] = before[0]
        if kernel.name in hosts:
            seconds[hosts[kernel.name]] += kernel.seconds
    return dict(sorted(seconds.items(), key=lambda item: -item[1])), fused, implementations
