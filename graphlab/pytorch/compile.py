"""Compiling a model in this process, for the little that cannot go to the worker."""

from functools import cache
from typing import Any

import openvino as ov


@cache
def _core() -> ov.Core:
    # Each Core's CPU plugin installs a stack for signal handlers, and puts the earlier one back when it is
    # freed. After two are freed out of order, the next interrupt kills the process. So this one stays.
    return ov.Core()


def compile_here(model: ov.Model, settings: dict[str, Any]) -> ov.CompiledModel:
    return _core().compile_model(model, "CPU", settings)
