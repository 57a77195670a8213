"""`DynamicBinding`: like a `Binding`, for inputs and outputs whose shapes change from run to run."""

import marshal
import math
from functools import lru_cache, partial

import numpy as np
import openvino as ov

from graphlab.runtime.worker.binding import bare_infer, require_types

SHAPE_BYTES = 128

_KNOWN_SHAPES = 256
"""Just after an inference the caches are cold, and making a view takes as long as filling it."""


class Slot:
    """Shared bytes for one array of any shape that fits: its shape, and from `SHAPE_BYTES` on its values."""

    def __init__(self, memory: np.ndarray, dtype: np.dtype) -> None:
        self.memory, self.dtype, self.shape = memory, dtype, memory.data[:SHAPE_BYTES]
        self.view = lru_cache(_KNOWN_SHAPES)(partial(_view, memory, dtype))
        """The values for the bytes of `shape`."""
        self._place = lru_cache(_KNOWN_SHAPES)(partial(_place, memory, dtype))

    def fits(self, array: np.ndarray) -> bool:
        return self._place(array.shape) is not None

    def write(self, array: np.ndarray) -> bool:
        """Whether the array fits, and has the slot's type."""
        place = self._place(array.shape)
        if place is None or array.dtype != self.dtype:
            return False
        self.shape[:], values = place
        values[...] = array
        return True

    def read(self) -> np.ndarray:
        """A view, which the next `write` changes."""
        return self.view(self.shape.tobytes())


def _view(memory: np.ndarray, dtype: np.dtype, shape: bytes) -> np.ndarray:
    return np.ndarray(marshal.loads(shape), dtype, memory, SHAPE_BYTES)


def _place(memory: np.ndarray, dtype: np.dtype, shape: tuple[int, ...]) -> tuple[bytes, np.ndarray] | None:
    encoded = marshal.dumps(shape).ljust(SHAPE_BYTES)
    fits = len(encoded) + math.prod(shape) * dtype.itemsize <= len(memory) and len(encoded) == SHAPE_BYTES
    return (encoded, _view(memory, dtype, encoded)) if fits else None


class DynamicBinding:
    def __init__(self, model: ov.CompiledModel, slots: list[Slot]) -> None:
        """`slots` are for the inputs and then the outputs."""
        require_types(model, [slot.dtype for slot in slots])
        self._inputs = [
            (index, slot.shape, lru_cache(_KNOWN_SHAPES)(partial(_tensor, slot)))
            for index, slot in enumerate(slots[: len(model.inputs)])
        ]
        self._outputs, self._request = slots[len(model.inputs) :], model.create_infer_request()
        self._infer, self._stateful = bare_infer(self._request), bool(self._request.query_state())

    def infer(self) -> None:
        """Raises if the model does not take the inputs' shapes, or if an output does not fit."""
        if self._stateful:
            self._request.reset_state()
        for index, shape, tensor in self._inputs:
            self._request.set_input_tensor(index, tensor(shape.tobytes()))
        outputs = self._infer().values()
        if len(outputs) != len(self._outputs) or not all(map(Slot.write, self._outputs, outputs)):
            raise ValueError("an output does not fit")


def _tensor(slot: Slot, shape: bytes) -> ov.Tensor:
    return ov.Tensor(slot.view(shape), shared_memory=True)
