"""Compiling a model in this process, for the few cases that cannot use the worker process."""

from functools import cache
from typing import Any

import openvino as ov

from graphlab.opset.hidden_errors import NO_STREAM, hides_errors


@cache
def _core() -> ov.Core:
    # Each Core's CPU plugin installs a stack for signal handlers, and restores the previous one when it is
    # freed. If two are freed out of order, the next interrupt kills the process. So this one is never freed.
    return ov.Core()


def compile_here(model: ov.Model, settings: dict[str, Any]) -> ov.CompiledModel:
    compiled = _core().compile_model(model, "CPU", settings)
    return _core().compile_model(model, "CPU", settings | NO_STREAM) if hides_errors(compiled) else compiled
