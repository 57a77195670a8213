"""The worker's side: caching, compiling and running models."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.opset.dtypes import shape_of
from graphlab.opset.hidden_errors import hides_errors
from graphlab.runtime.worker.async_inference import start_each, start_job
from graphlab.runtime.worker.binding import Binding
from graphlab.runtime.worker.bindings import Bindings
from graphlab.runtime.worker.compiled import Compiled
from graphlab.runtime.worker.configuration import configuration, devices_of
from graphlab.runtime.worker.device_support import unsupported
from graphlab.runtime.worker.dynamic_binding import DynamicBinding
from graphlab.runtime.worker.extra_outputs import TensorId, all_ops, with_outputs
from graphlab.runtime.worker.generation import Generation, greedy
from graphlab.runtime.worker.job import Job, Settings, with_inputs

_MAX_MODELS = 4
_MAX_VARIANTS = 2
_CAPABILITIES = {"f32": "FP32", "f16": "FP16", "bf16": "BF16"}

_PortChange = tuple[int, tuple[int, ...], np.dtype]


class Kernel(NamedTuple):
    """A node of OpenVINO's runtime model, with the operators fused into it and the kernels that feed it."""

    name: str
    layer_type: str
    implementation: str
    origins: list[str]
    sources: list[str]
    seconds: float
    precision: str = ""


@dataclass
class _CachedModel:
    core: ov.Core
    model: ov.Model
    ports: list[tuple[ov.PartialShape, ov.Type]]
    compiled: dict[tuple[Any, ...], Compiled] = field(default_factory=dict)
    compiling: Future[Compiled] | None = None
    turns: Iterator[int] = field(default_factory=count)


class Engine:
    """An LRU cache of models by key, so that memory does not grow with the number of edits."""

    def __init__(self) -> None:
        self._cores: dict[tuple[Any, ...], ov.Core] = {}
        self._models: dict[int, _CachedModel] = {}
        self._started: dict[int, Callable[[], list[list[Any]]]] = {}
        self.bindings = Bindings()
        self._compilations = 0
        self._threads = ThreadPoolExecutor(2)
        # Two for each stream, so that a stream has work while a thread copies outputs.
        self._stream_threads = ThreadPoolExecutor(4)

    def answer(self, method: str, key: int, arguments: tuple[Any, ...], drop: list[int]) -> tuple[str, Any]:
        """Returns ("done", value), ("failed", message), or ("unknown", None) if the model is not cached."""
        for old in drop:
            self._models.pop(old, None)
            self._started.pop(old, None)
            self.bindings.drop(old)
        try:
            if method == "load":
                self._load(key, *arguments)
                return "done", None
            if key not in self._models:
                return "unknown", None
            cached = self._models[key] = self._models.pop(key)
            if compiling := cached.compiling:
                cached.compiling = None
                compiling.result()
            arguments = with_inputs(arguments, lambda inputs: list(map(np.asarray, inputs)))
            return "done", getattr(self, method)(cached, *arguments)
        except Exception as error:
            # After its shape inference fails, a compiled model of the CPU plugin may refuse good inputs too.
            if key in self._models:
                self._models[key].compiled.clear()
            return "failed", str(error) or type(error).__name__

    def _load(self, key: int, source: str | ov.Model, extensions: tuple[Any, ...]) -> None:
        while len(self._models) >= _MAX_MODELS:
            del self._models[next(iter(self._models))]
        if extensions not in self._cores:
            core = ov.Core()
            for extension in extensions:
                core.add_extension(extension)
            self._cores[extensions] = core
        core = self._cores[extensions]
        # The file is deleted next, and Windows cannot delete a memory-mapped file.
        mapped = {"ENABLE_MMAP": os.name == "posix"}
        model = core.read_model(source, config=mapped) if isinstance(source, str) else source
        ports = [(port.get_partial_shape(), port.get_element_type()) for port in model.inputs]
        self._models[key] = _CachedModel(core, model, ports)

    def compilations(self, cached: _CachedModel) -> int:
        return self._compilations

    def start_compiling(self, cached: _CachedModel, job: Job) -> None:
        """The next request for this model waits for the result. Requests for other models do not."""
        cached.compiling = self._threads.submit(self._compiled, cached, job)

    def compile(self, cached: _CachedModel, *jobs: Job) -> None:
        """Compile the model for each of these jobs, in parallel."""
        for each in wait([self._threads.submit(self._compiled, cached, job) for job in jobs]).done:
            each.result()

    def start_async(self, cached: _CachedModel, key: int, *jobs: Job) -> None:
        started = []
        # Finding the compiled model takes as long as a quick inference.
        for _, group in groupby(jobs, _without_values):
            similar = list(group)
            models = self._in_turn(cached, similar[0])
            started += [start_job(self._stream_threads, models, job) for job in similar]
        # In this order, the thread wakes up only once.
        self._started[key] = lambda: [outputs() for outputs in reversed(started)][::-1]

    def start_each(self, cached: _CachedModel, key: int, job: Job, feeds: list[list[np.ndarray]]) -> None:
        self._started[key] = start_each(self._stream_threads, self._in_turn(cached, job), feeds)

    def _in_turn(self, cached: _CachedModel, job: Job) -> Iterator[Compiled]:
        settings = filter(None, (job.settings, job.alternate))
        models = [self._compiled(cached, job._replace(settings=each)) for each in settings]
        return (models[turn % len(models)] for turn in cached.turns)

    def wait(self, cached: _CachedModel, key: int) -> list[list[Any]]:
        """The outputs of the jobs or feeds that were started with this key."""
        return self._started.pop(key)()

    def bind(self, cached: _CachedModel, key: int, job: Job, outputs: list[Any]) -> None:
        parts = len(job.inputs[0]) // job.batch_size if job.batch_size else 1
        arrays = list(map(np.asarray, outputs))
        binding = Binding(self._in_turn(cached, job), job.inputs, arrays, parts)
        self.bindings.add(key, binding, polls=job.settings.leaves_a_core)

    def bind_dynamic(self, cached: _CachedModel, key: int, job: Job, slots: list[Any]) -> None:
        model, count = self._compiled(cached, job).request.get_compiled_model(), len(job.inputs)
        arrays, shapes = list(map(np.asarray, slots)), tuple(array.shape for array in job.inputs)
        binding = DynamicBinding(model, arrays[:count], arrays[count:], shapes)
        self.bindings.add(key, binding, polls=job.settings.leaves_a_core)

    def infer(self, cached: _CachedModel, *jobs: Job) -> list[list[Any]]:
        """For each job, the outputs, or `job.tensors`. The jobs differ only in their inputs."""
        results: list[list[Any]] = []
        # Python is slow just after an inference has filled the caches, so all that can be done before is.
        for _, group in groupby(jobs, lambda job: tuple(_port_changes(cached, job))):
            similar = list(group)
            compiled = self._compiled(cached, similar[0])
            steps = [
                [compiled.tensors(job.with_overrides(each)) for each in (*job.earlier, job.inputs)]
                for job in similar
            ]
            for feeds in steps:
                compiled.request.reset_state()
                for tensors in feeds:
                    compiled.set_inputs(tensors)
                    compiled.infer()
                # The next job overwrites the request's memory.
                results.append(compiled.outputs(copy=len(results) + 1 < len(jobs)))
        return results

    def generate(self, cached: _CachedModel, job: Job, plan: Generation) -> list[int]:
        return greedy(self._prepare(cached, job), job.inputs, plan)

    def latencies(self, cached: _CachedModel, job: Job, budget: float, runs: int) -> list[float]:
        """The time of each run, for up to `runs` runs that fit in `budget` seconds after one warm-up run.

        A run that is longer than the budget needs no warm-up, if the one before it had the same shapes.
        """
        before = [tensor.shape for each in cached.compiled.values() for tensor in each.inputs]
        compiled = self._prepare(cached, job)
        if (first := _reset_and_infer(compiled)) > budget and before == [t.shape for t in compiled.inputs]:
            return [first]
        times, end = [_reset_and_infer(compiled)], time.perf_counter() + budget
        while time.perf_counter() + times[-1] < end and len(times) < runs:
            times.append(_reset_and_infer(compiled))
        return times

    def kernels(self, cached: _CachedModel, job: Job, budget: float) -> list[Kernel]:
        """The compiled model's kernels in order, each with its median time."""
        settings = job.settings._replace(counters=True)
        compiled = self._prepare(cached, job._replace(settings=settings, keep=False))
        request = compiled.request
        _reset_and_infer(compiled)
        runs, end = [_counters(request)], time.perf_counter() + budget
        while len(runs) < 4 or (time.perf_counter() < end and len(runs) < 50):
            _reset_and_infer(compiled)
            runs.append(_counters(request))
        times = np.array([[run.get(name, 0.0) for name in runs[-1]] for run in runs])
        if "CPU" in str(request.get_compiled_model().get_property("EXECUTION_DEVICES")):
            # CPU counters are running means. Per-run times let the median ignore warm-up and stalls.
            times = np.diff(times * np.arange(1, len(runs) + 1)[:, None], axis=0)
        seconds = dict(zip(runs[-1], np.median(times, axis=0).clip(0).tolist(), strict=True))
        kernels = []
        for op in request.get_compiled_model().get_runtime_model().get_ordered_ops():
            rt_info, name = op.get_rt_info(), op.get_friendly_name()
            kind, primitive, origins, precision = (
                rt_info[key].astype(str) if key in rt_info else ""
                for key in ("layerType", "primitiveType", "originalLayersNames", "runtimePrecision")
            )
            sources = [source.get_node().get_friendly_name() for source in op.input_values()]
            took = seconds.get(name, 0.0)
            kernels.append(Kernel(name, kind, primitive, origins.split(","), sources, took, precision))
        return kernels

    def lacking_precision(self, cached: _CachedModel, settings: Settings) -> list[str]:
        core, wanted = cached.core, _CAPABILITIES[settings.precision]
        devices = devices_of(core, settings.device)
        return [
            name for name in devices if wanted not in core.get_property(name, "OPTIMIZATION_CAPABILITIES")
        ]

    def unsupported(self, cached: _CachedModel, device: str) -> tuple[str | None, dict[str, str]]:
        devices_of(cached.core, device)
        return unsupported(cached.core, cached.model, device)

    def accepts(self, cached: _CachedModel, shapes: Sequence[tuple[int, ...]]) -> bool:
        try:
            _with_shapes(cached.model, shapes)
        except RuntimeError:
            return False
        return True

    def sizes(self, cached: _CachedModel, shapes: Sequence[tuple[int, ...]]) -> dict[TensorId, int]:
        """The number of elements of each tensor whose shape is static for these input shapes."""
        return {
            (op.get_friendly_name(), index): math.prod(output.get_shape())
            for op, _ in all_ops(_with_shapes(cached.model, shapes))
            for index, output in enumerate(op.outputs())
            if output.get_partial_shape().is_static
        }

    def _prepare(self, cached: _CachedModel, job: Job) -> Compiled:
        compiled = self._compiled(cached, job)
        compiled.set_inputs(compiled.tensors(job.with_overrides(job.inputs)))
        return compiled

    def _compiled(self, cached: _CachedModel, job: Job) -> Compiled:
        changes = tuple(_port_changes(cached, job))
        variant = (job.tensors, job.settings, changes, *((ref, array.shape) for ref, array in job.overrides))
        compiled = cached.compiled.pop(variant, None)
        if compiled is None:
            # Variants with extra outputs are rarely reused, so they are evicted before the plain model.
            others = sorted(cached.compiled, key=lambda other: other[0] is None)
            for other in others[: max(0, len(others) + 1 - _MAX_VARIANTS)]:
                cached.compiled.pop(other, None)
            compiled = self._compile(cached, job, changes)
        if job.keep:
            cached.compiled[variant] = compiled
        return compiled

    def _compile(self, cached: _CachedModel, job: Job, changes: tuple[_PortChange, ...]) -> Compiled:
        model, settings = cached.model, job.settings
        if changes:
            model = model.clone()
            for index, _, dtype in changes:
                if cached.ports[index][1].is_dynamic():
                    model.get_parameters()[index].set_element_type(ov.Type(dtype))
            model.reshape({index: ov.PartialShape(list(shape)) for index, shape, _ in changes})
            model.validate_nodes_and_infer_types()
        overrides = {ref: array.shape for ref, array in job.overrides}
        in_branch = [False] * len(model.outputs)
        if job.tensors is not None:
            model, in_branch = with_outputs(model, job.tensors, overrides)
        compiled = cached.core.compile_model(model, settings.device, configuration(cached.core, settings))
        self._compilations += 1
        types = [port.get_element_type() for port in compiled.inputs]
        return Compiled(compiled.create_infer_request(), types, in_branch, [], [], hides_errors(compiled))


def _without_values(job: Job) -> Job:
    return job._replace(inputs=[(array.shape, array.dtype) for array in job.inputs])


def _port_changes(cached: _CachedModel, job: Job) -> Iterator[_PortChange]:
    """The inputs to change: plugins need a static rank and type, and `compare` may use other sizes."""
    for index, ((shape, element), array) in enumerate(zip(cached.ports, job.inputs, strict=True)):
        given = (job.batch_size, *array.shape[1:]) if job.batch_size else array.shape
        if job.batch_size and shape[0].is_dynamic:
            rest = (-1 if axis is None else axis for axis in (shape_of(shape) or ())[1:])
            yield index, (job.batch_size, *rest), array.dtype
        elif shape.rank.is_dynamic or element.is_dynamic():
            yield index, (-1,) * array.ndim, array.dtype
        elif not shape.compatible(ov.PartialShape(list(given))):
            yield index, given, array.dtype


def _with_shapes(model: ov.Model, shapes: Sequence[tuple[int, ...]]) -> ov.Model:
    copy = model.clone()
    for parameter, shape in zip(copy.get_parameters(), shapes, strict=True):
        parameter.set_partial_shape(ov.PartialShape(list(shape)))
    copy.validate_nodes_and_infer_types()
    return copy


def _reset_and_infer(compiled: Compiled) -> float:
    compiled.request.reset_state()
    start = time.perf_counter()
    compiled.infer()
    return time.perf_counter() - start


def _counters(request: ov.InferRequest) -> dict[str, float]:
    return {counter.node_name: counter.real_time.total_seconds() for counter in request.get_profiling_info()}
