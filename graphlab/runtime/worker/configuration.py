"""The devices and the OpenVINO properties for some `Settings`."""

import re
from typing import Any

import openvino as ov

from graphlab.opset.hidden_errors import NO_STREAM
from graphlab.runtime.worker.job import Settings

_DELEGATING = ("AUTO", "HETERO", "MULTI", "BATCH")


def devices_of(core: ov.Core, device: str) -> list[str]:
    """The devices that may run the model. Raises if this machine lacks one that is named."""
    if device == "CPU":
        # Listing the devices would load every plugin.
        return [device]
    family, _, listed = device.partition(":")
    present = core.available_devices
    named = re.findall(r"(?<![-\w.(])[A-Z][\w.]*", listed) if family in _DELEGATING else [device]
    for name in named:
        # A single GPU is listed as GPU, and several as GPU.0, GPU.1 and so on. GPU means GPU.0.
        if not {name, f"{name}.0", name.removesuffix(".0")}.intersection(present):
            raise ValueError(f"there is no device {name!r}; this machine has {', '.join(present)}")
    return named or present


def configuration(core: ov.Core, settings: Settings) -> dict[str, Any]:
    family, devices = settings.device.partition(":")[0], devices_of(core, settings.device)
    supported = core.get_property(family, "SUPPORTED_PROPERTIES")
    wanted: dict[str, Any] = {"PERF_COUNT": settings.counters}
    if settings.streams > 1:
        wanted["NUM_STREAMS"] = str(settings.streams)
    if settings.threads:
        wanted["INFERENCE_NUM_THREADS"] = settings.threads
    if settings.threads == 1:
        wanted |= NO_STREAM
    if not settings.pinning:
        wanted["ENABLE_CPU_PINNING"] = False
    if settings.precision != "auto":
        wanted["INFERENCE_PRECISION_HINT"] = settings.precision
    if settings.precision == "f32":
        # Even with the hint, plugins quantize the KV cache, and activations multiplied by INT8 weights.
        wanted |= {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "0"}
        if family == "CPU":
            wanted["KV_CACHE_PRECISION"] = "f32"
    chosen = {key: value for key, value in wanted.items() if key in supported}
    if family in _DELEGATING:
        # These delegate to other devices, and each of those would use its own default precision.
        chosen["DEVICE_PROPERTIES"] = {d: configuration(core, settings._replace(device=d)) for d in devices}
    return chosen
