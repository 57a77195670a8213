"""`DynamicBinding`: like a `Binding`, for inputs and outputs whose shapes change from run to run."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import openvino as ov

from graphlab.runtime.caches import remember
from graphlab.runtime.worker import ipc
from graphlab.runtime.worker.binding import Shapes, bare_infer, require_types


def views(slots: Sequence[np.ndarray], shapes: Sequence[tuple[int, ...]]) -> list[np.ndarray]:
    """The start of each flat array, in its shape. Raises `ValueError` if one is too short."""
    return [slot[: math.prod(shape)].reshape(shape) for slot, shape in zip(slots, shapes, strict=True)]


class DynamicBinding:
    """Each input and output is at the start of a flat array. `first` has shapes that the model takes."""

    def __init__(
        self, model: ov.CompiledModel, inputs: list[np.ndarray], outputs: list[np.ndarray], first: Shapes
    ) -> None:
        require_types(model, [slot.dtype for slot in (*inputs, *outputs)])
        self._request, self._outputs = model.create_infer_request(), outputs
        # Changing the shape of a tensor is quicker than setting another tensor.
        self._inputs = [ov.Tensor(slot, shared_memory=True) for slot in inputs]
        for index, (tensor, shape) in enumerate(zip(self._inputs, first, strict=True)):
            tensor.set_shape(ov.Shape(list(shape)))
            self._request.set_input_tensor(index, tensor)
        self._infer, self._stateful = bare_infer(self._request), bool(self._request.query_state())
        self._replies: dict[Shapes, tuple[bytes, list[np.ndarray]]] = {}

    def for_shapes(self, shapes: Shapes) -> Callable[[], bytes]:
        """The model must take these input shapes. The function's reply has the shapes of the outputs."""
        inputs = [(each, ov.Shape(list(shape))) for each, shape in zip(self._inputs, shapes, strict=True)]

        def infer() -> bytes:
            if self._stateful:
                self._request.reset_state()
            for tensor, shape in inputs:
                tensor.set_shape(shape)
            outputs = self._infer().values()
            found: Shapes = ()
            for array in outputs:
                found += (array.shape,)
            reply, places = self._replies.get(found) or self._reply(found)
            for place, array in zip(places, outputs):  # noqa: B905
                place[...] = array
            return reply

        return infer

    def _reply(self, shapes: Shapes) -> tuple[bytes, list[np.ndarray]]:
        return remember(self._replies, shapes, (ipc.encode(shapes), views(self._outputs, shapes)))
