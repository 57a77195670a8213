"""What the worker does: hold models, compile them once, and run them."""

import math
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.runtime.worker.extra_outputs import Probe, places, probed
from graphlab.runtime.worker.tensors import to_array, to_tensor

_MODELS_HELD = 4
_VARIANTS_HELD = 2

_PortChange = tuple[int, tuple[int, ...], np.dtype]


class Settings(NamedTuple):
    device: str = "CPU"
    precision: str = "f32"
    counters: bool = False


class Job(NamedTuple):
    """What to compute: `probes` in place of the outputs, with `pins` fed in place of those tensors."""

    inputs: list[np.ndarray]
    settings: Settings
    probes: tuple[Probe, ...] | None = None
    pins: tuple[tuple[Probe, np.ndarray], ...] = ()
    keep: bool = True
    """Whether the compiled model is worth its memory afterwards."""


class Kernel(NamedTuple):
    """One step of a compiled model: the operators that went into it and the steps that it reads."""

    name: str
    kind: str
    implementation: str
    origins: list[str]
    sources: list[str]
    seconds: float


class _Compiled(NamedTuple):
    request: ov.InferRequest
    input_types: list[ov.Type]
    output_count: int
    in_branch: list[bool]


@dataclass
class _Held:
    core: ov.Core
    model: ov.Model
    ports: list[tuple[ov.PartialShape, ov.Type]]
    compiled: dict[tuple[Any, ...], _Compiled] = field(default_factory=dict)


class Engine:
    """Models by key. The least recently used give way, so memory does not grow with the number of edits."""

    def __init__(self) -> None:
        self._cores: dict[tuple[Any, ...], ov.Core] = {}
        self._held: dict[int, _Held] = {}
        self._compilations = 0

    def answer(self, method: str, key: int, arguments: tuple[Any, ...], drop: list[int]) -> tuple[str, Any]:
        """("done", value), ("failed", OpenVINO's text), or ("unknown", None) if the model must be sent."""
        for old in drop:
            self._held.pop(old, None)
        try:
            if method == "load":
                self._load(key, *arguments)
                return "done", None
            if key not in self._held:
                return "unknown", None
            self._held[key] = self._held.pop(key)
            return "done", getattr(self, method)(self._held[key], *arguments)
        except Exception as error:
            return "failed", str(error) or type(error).__name__

    def _load(self, key: int, source: str | ov.Model, extensions: tuple[Any, ...]) -> None:
        while len(self._held) >= _MODELS_HELD:
            del self._held[next(iter(self._held))]
        if extensions not in self._cores:
            core = ov.Core()
            for extension in extensions:
                core.add_extension(extension)
            self._cores[extensions] = core
        core = self._cores[extensions]
        # The file is deleted next, which Windows refuses while it is mapped.
        mapped = {"ENABLE_MMAP": os.name == "posix"}
        model = core.read_model(source, config=mapped) if isinstance(source, str) else source
        ports = [(port.get_partial_shape(), port.get_element_type()) for port in model.inputs]
        self._held[key] = _Held(core, model, ports)

    def compilations(self, held: _Held) -> int:
        return self._compilations

    def infer(self, held: _Held, job: Job) -> list[np.ndarray | None]:
        """The outputs, or the probed tensors: `None` for one in a branch that did not run."""
        compiled = self._prepare(held, job)
        _run_afresh(compiled.request)
        arrays: list[Any] = [
            to_array(compiled.request.get_output_tensor(index)) for index in range(compiled.output_count)
        ]
        for index, in_branch in enumerate(compiled.in_branch):
            if in_branch:
                arrays[index] = arrays[index][0, ...] if len(arrays[index]) else None
        return arrays

    def latencies(self, held: _Held, job: Job, budget: float) -> list[float]:
        """The seconds that each run took, of as many as fit in `budget` seconds, after one to warm up."""
        request = self._prepare(held, job).request
        _run_afresh(request)
        times, end = [_run_afresh(request)], time.perf_counter() + budget
        while time.perf_counter() + times[-1] < end and len(times) < 200:
            times.append(_run_afresh(request))
        return times

    def kernels(self, held: _Held, job: Job, budget: float) -> list[Kernel]:
        """The compiled model's steps in order, each with its median time."""
        settings = job.settings._replace(counters=True)
        request = self._prepare(held, job._replace(settings=settings, keep=False)).request
        _run_afresh(request)
        runs, end = [_counters(request)], time.perf_counter() + budget
        while len(runs) < 4 or (time.perf_counter() < end and len(runs) < 50):
            _run_afresh(request)
            runs.append(_counters(request))
        times = np.array([[run.get(name, 0.0) for name in runs[-1]] for run in runs])
        if "CPU" in str(request.get_compiled_model().get_property("EXECUTION_DEVICES")):
            # Its counters are running means. Undoing that keeps the first run and stalls out of the result.
            times = np.diff(times * np.arange(1, len(runs) + 1)[:, None], axis=0)
        seconds = dict(zip(runs[-1], np.median(times, axis=0).clip(0).tolist(), strict=True))
        kernels = []
        for op in request.get_compiled_model().get_runtime_model().get_ordered_ops():
            facts, name = op.get_rt_info(), op.get_friendly_name()
            kind, implementation, origins = (
                facts[key].astype(str) if key in facts else ""
                for key in ("layerType", "primitiveType", "originalLayersNames")
            )
            sources = [source.get_node().get_friendly_name() for source in op.input_values()]
            kernels.append(
                Kernel(name, kind, implementation, origins.split(","), sources, seconds.get(name, 0.0))
            )
        return kernels

    def accepts(self, held: _Held, shapes: Sequence[tuple[int, ...]]) -> bool:
        try:
            _with_shapes(held.model, shapes)
        except RuntimeError:
            return False
        return True

    def sizes(self, held: _Held, shapes: Sequence[tuple[int, ...]]) -> dict[Probe, int]:
        """The elements of each tensor whose size follows from these input shapes."""
        return {
            (op.get_friendly_name(), index): math.prod(output.get_shape())
            for op, _ in places(_with_shapes(held.model, shapes))
            for index, output in enumerate(op.outputs())
            if output.get_partial_shape().is_static
        }

    def _prepare(self, held: _Held, job: Job) -> _Compiled:
        changes = tuple(_port_changes(held, job.inputs))
        variant = (job.probes, job.settings, changes, *((pin, array.shape) for pin, array in job.pins))
        compiled = held.compiled.pop(variant, None)
        if compiled is None:
            # Probed variants are seldom wanted twice, so they give way before the plain model does.
            others = sorted(held.compiled, key=lambda other: other[0] is None)
            for other in others[: max(0, len(others) + 1 - _VARIANTS_HELD)]:
                del held.compiled[other]
            compiled = self._compile(held, job, changes)
        if job.keep:
            held.compiled[variant] = compiled
        arrays = [*job.inputs, *(array for _, array in job.pins)]
        for index, (array, element) in enumerate(zip(arrays, compiled.input_types, strict=True)):
            compiled.request.set_input_tensor(index, to_tensor(array, element))
        return compiled

    def _compile(self, held: _Held, job: Job, changes: tuple[_PortChange, ...]) -> _Compiled:
        model, settings = held.model, job.settings
        if changes:
            model = model.clone()
            for index, _, dtype in changes:
                if held.ports[index][1].is_dynamic():
                    model.get_parameters()[index].set_element_type(ov.Type(dtype))
            model.reshape({index: ov.PartialShape(list(shape)) for index, shape, _ in changes})
            model.validate_nodes_and_infer_types()
        pins = {pin: array.shape for pin, array in job.pins}
        model, in_branch = (model, []) if job.probes is None else probed(model, job.probes, pins)
        compiled = held.core.compile_model(model, settings.device, _configuration(held.core, settings))
        self._compilations += 1
        types = [port.get_element_type() for port in compiled.inputs]
        return _Compiled(compiled.create_infer_request(), types, len(compiled.outputs), in_branch)


def _port_changes(held: _Held, inputs: list[np.ndarray]) -> Iterator[_PortChange]:
    """Plugins need each input's rank and type. And `compare` runs an original in the edited model's sizes."""
    for index, ((shape, element), array) in enumerate(zip(held.ports, inputs, strict=True)):
        if shape.rank.is_dynamic or element.is_dynamic():
            yield index, (-1,) * array.ndim, array.dtype
        elif not shape.compatible(ov.PartialShape(list(array.shape))):
            yield index, array.shape, array.dtype


def _with_shapes(model: ov.Model, shapes: Sequence[tuple[int, ...]]) -> ov.Model:
    copy = model.clone()
    for parameter, shape in zip(copy.get_parameters(), shapes, strict=True):
        parameter.set_partial_shape(ov.PartialShape(list(shape)))
    copy.validate_nodes_and_infer_types()
    return copy


def _configuration(core: ov.Core, settings: Settings) -> dict[str, Any]:
    family, _, listed = settings.device.partition(":")
    try:
        supported = core.get_property(family, "SUPPORTED_PROPERTIES")
    except RuntimeError:
        known = ", ".join(core.available_devices)
        raise ValueError(f"there is no device {settings.device!r}; this machine has {known}") from None
    wanted: dict[str, Any] = {"PERF_COUNT": settings.counters}
    if settings.precision != "auto":
        wanted["INFERENCE_PRECISION_HINT"] = settings.precision
    if settings.precision == "f32":
        # Despite the hint, plugins quantize the attention cache, and activations that meet INT8 weights.
        wanted |= {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "0"}
        if family == "CPU":
            wanted["KV_CACHE_PRECISION"] = "f32"
    chosen = {key: value for key, value in wanted.items() if key in supported}
    if family in ("AUTO", "HETERO", "MULTI", "BATCH"):
        # These hand the work to other devices, which would each use their own default precision.
        devices = re.findall(r"(?<![-\w.(])[A-Z][\w.]*", listed) or core.available_devices
        chosen["DEVICE_PROPERTIES"] = {d: _configuration(core, settings._replace(device=d)) for d in devices}
    return chosen


def _run_afresh(request: ov.InferRequest) -> float:
    request.reset_state()
    start = time.perf_counter()
    request.infer(share_outputs=True, decode_strings=False)
    return time.perf_counter() - start


def _counters(request: ov.InferRequest) -> dict[str, float]:
    return {counter.node_name: counter.real_time.total_seconds() for counter in request.get_profiling_info()}
