"""`Binding`: inferences whose inputs and outputs stay in the same arrays, like ONNX Runtime's IOBinding."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import openvino as ov
from openvino._pyopenvino import InferRequest as NativeRequest

from graphlab.runtime.worker.compiled import Compiled
from graphlab.runtime.worker.tensors import to_array


class Binding:
    """One infer request for each of `parts` equal parts of the arrays. `models` gives the model of each."""

    def __init__(
        self, models: Iterator[Compiled], inputs: list[np.ndarray], outputs: list[np.ndarray], parts: int
    ) -> None:
        self._requests: list[ov.InferRequest] = []
        self._tensors: list[ov.Tensor] = []
        self._copied: list[tuple[ov.InferRequest, int, np.ndarray]] = []
        for part in zip(*(np.split(array, parts) for array in (*inputs, *outputs)), strict=True):
            self._add(next(models).request.get_compiled_model(), part[: len(inputs)], part[len(inputs) :])

        # The Python class adds conversions, which take several microseconds.
        self._infer_one = partial(NativeRequest.infer, self._requests[0], {}, True, False)

    def _add(
        self, model: ov.CompiledModel, inputs: Sequence[np.ndarray], outputs: Sequence[np.ndarray]
    ) -> None:
        self._requests.append(request := model.create_infer_request())
        for index, array in enumerate(inputs):
            request.set_input_tensor(index, self._shared(array))
        for index, (port, array) in enumerate(zip(model.outputs, outputs, strict=True)):
            if port.partial_shape.is_static and port.element_type == ov.Type(array.dtype):
                request.set_output_tensor(index, self._shared(array.reshape(tuple(port.shape))))
            else:
                self._copied.append((request, index, array))

    def _shared(self, array: np.ndarray) -> ov.Tensor:
        self._tensors.append(ov.Tensor(array, shared_memory=True))
        return self._tensors[-1]

    def infer(self) -> None:
        """Raises if an output has another shape than its array."""
        if len(self._requests) == 1:
            self._infer_one()
        else:
            with ExitStack() as waits:
                for request in self._requests:
                    request.start_async()
                    waits.callback(request.wait)
        for request, index, array in self._copied:
            output = to_array(request.get_output_tensor(index))
            if array.shape not in (output.shape, (1, *output.shape)):
                raise ValueError("an output changed its shape")
            array[...] = output
