"""`DynamicBinding`: like a `Binding`, for inputs and outputs whose shapes change from run to run."""

import marshal
import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
import openvino as ov

from graphlab.runtime.worker.binding import bare_infer, require_types
from graphlab.runtime.worker.shared_arrays import SharedBuffer, location

SHAPE_BYTES = 128
"""The room for the shape of each array."""

_KNOWN_SHAPES = 256
"""Just after an inference the caches are cold, and making a view takes as long as filling it."""

Shapes = tuple[tuple[int, ...], ...]


class Slots:
    """Shared memory for some arrays of any shapes that fit. `header` holds their shapes."""

    def __init__(self, header: np.ndarray, memory: Sequence[np.ndarray]) -> None:
        """`memory` has a flat array for each."""
        self._header_array, self.header, self.memory = header, header.data, memory
        self.places = lru_cache(_KNOWN_SHAPES)(partial(_places, len(header), memory))
        """For some `Shapes`, the header and a view of each array. None if they do not fit."""
        self.views = lru_cache(_KNOWN_SHAPES)(partial(_views, memory))
        """For the bytes of a header, a view of each array."""

    @classmethod
    def of(cls, buffer: SharedBuffer, arrays: Sequence[tuple[int, np.dtype]]) -> Self:
        """`arrays` has the most values that each may have, and its type."""
        header = buffer.empty((SHAPE_BYTES * len(arrays),), np.dtype(np.uint8))
        return cls(header, [buffer.empty((size,), dtype) for size, dtype in arrays])

    def __reduce__(self) -> tuple[Any, ...]:
        """The other process gets the same memory."""
        return _mapped, tuple(map(location, (self._header_array, *self.memory)))


def _mapped(header: Any, *memory: Any) -> Slots:
    return Slots(np.asarray(header), list(map(np.asarray, memory)))


def _views(memory: Sequence[np.ndarray], header: bytes) -> list[np.ndarray]:
    shapes = marshal.loads(header)
    return [flat[: math.prod(shape)].reshape(shape) for flat, shape in zip(memory, shapes, strict=True)]


def _places(room: int, memory: Sequence[np.ndarray], shapes: Shapes) -> tuple[bytes, list[np.ndarray]] | None:
    header = marshal.dumps(shapes).ljust(room)
    fit = all(math.prod(shape) <= len(flat) for flat, shape in zip(memory, shapes, strict=True))
    return (header, _views(memory, header)) if fit and len(header) == room else None


class DynamicBinding:
    """The caller checks that the model takes the shapes of each inference. `first` has such shapes."""

    def __init__(self, model: ov.CompiledModel, inputs: Slots, outputs: Slots, first: Shapes) -> None:
        require_types(model, [flat.dtype for flat in (*inputs.memory, *outputs.memory)])
        self._header, self._outputs, self._request = inputs.header, outputs, model.create_infer_request()
        # Changing the shape of a tensor is quicker than setting another tensor.
        tensors = [ov.Tensor(flat, shared_memory=True) for flat in inputs.memory]
        self._shapes = lru_cache(_KNOWN_SHAPES)(partial(_with_shapes, tensors))
        for index, (tensor, shape) in enumerate(zip(tensors, first, strict=True)):
            tensor.set_shape(ov.Shape(list(shape)))
            self._request.set_input_tensor(index, tensor)
        self._infer, self._stateful = bare_infer(self._request), bool(self._request.query_state())

    def infer(self) -> None:
        """Raises if the outputs do not fit."""
        if self._stateful:
            self._request.reset_state()
        for tensor, shape in self._shapes(self._header.tobytes()):
            tensor.set_shape(shape)
        outputs = self._infer().values()
        if not (found := self._outputs.places(tuple([array.shape for array in outputs]))):
            raise ValueError("an output does not fit")
        self._outputs.header[:], places = found
        for place, array in zip(places, outputs):  # noqa: B905
            place[...] = array


def _with_shapes(tensors: list[ov.Tensor], header: bytes) -> list[tuple[ov.Tensor, ov.Shape]]:
    return [(each, ov.Shape(list(shape))) for each, shape in zip(tensors, marshal.loads(header), strict=True)]
