"""`Job`: what the kernel asks the worker to run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from graphlab.runtime.worker.extra_outputs import TensorId


class Settings(NamedTuple):
    device: str = "CPU"
    precision: str = "f32"
    counters: bool = False
    streams: int = 1
    threads: int = 0
    """0 leaves the number to the plugin."""
    pinning: bool = True
    """False turns off the CPU plugin's default, which binds each thread to a core."""

    @property
    def leaves_a_core(self) -> bool:
        """Whether the kernel and the worker can both run during an inference."""
        return self.threads == 1


class Job(NamedTuple):
    """One inference. `tensors` replace the model outputs, and `overrides` give values for inner tensors."""

    inputs: list[Any]
    """Arrays, or `SharedArray`s."""
    settings: Settings
    tensors: tuple[TensorId, ...] | None = None
    overrides: tuple[tuple[TensorId, np.ndarray], ...] = ()
    keep: bool = True
    """Whether to cache the compiled model afterwards."""
    earlier: tuple[list[np.ndarray], ...] = ()
    """The inputs of the steps that a stateful model runs first."""
    batch_size: int = 0
    """If not 0, the model gets this static batch size, and `start_async` fits the inputs to it."""
    alternate: Settings | None = None
    """For `start_async`, the settings of a second compiled model, which takes turns with the first."""

    def with_overrides(self, inputs: list[Any]) -> list[Any]:
        return [*inputs, *(array for _, array in self.overrides)]


def with_inputs(arguments: tuple[Any, ...], change: Callable[[list[Any]], list[Any]]) -> tuple[Any, ...]:
    """The arguments of a request, with `change` applied to the inputs of its job."""
    return tuple(a._replace(inputs=change(a.inputs)) if isinstance(a, Job) else a for a in arguments)
