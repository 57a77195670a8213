"""`Binding`: inferences whose inputs and outputs stay in the same arrays, like ONNX Runtime's IOBinding."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import openvino as ov

from graphlab.opset.hidden_errors import hides_errors
from graphlab.runtime.worker import ipc
from graphlab.runtime.worker.compiled import Compiled

Shapes = tuple[tuple[int, ...], ...]


class Binding:
    """One infer request for each of `parts` equal parts of the arrays. `models` gives the model of each."""

    def __init__(
        self, models: Iterator[Compiled], inputs: list[np.ndarray], outputs: list[np.ndarray], parts: int
    ) -> None:
        self._requests: list[ov.InferRequest] = []
        self._inputs: list[ov.Tensor] = []
        self._static: list[tuple[memoryview, memoryview]] = []
        self._dynamic: list[tuple[ov.InferRequest, int, np.ndarray]] = []
        for part in zip(
            *(np.split(array, parts) if parts > 1 else [array] for array in (*inputs, *outputs)), strict=True
        ):
            model = next(models).request.get_compiled_model()
            require_types(model, [array.dtype for array in part])
            self._requests.append(request := model.create_infer_request())
            for index, array in enumerate(part[: len(inputs)]):
                self._inputs.append(ov.Tensor(array, shared_memory=True))
                request.set_input_tensor(index, self._inputs[-1])
            for index, array in enumerate(part[len(inputs) :]):
                if model.output(index).get_partial_shape().is_static:
                    self._static.append((_bytes(_output(request, index, array)), _bytes(array)))
                else:
                    self._dynamic.append((request, index, array))
        self._infer = bare_infer(request) if parts == 1 else None
        self._stateful = self._requests if request.query_state() else []
        self._reply = ipc.encode(())

    def for_shapes(self, shapes: Shapes) -> Callable[[], bytes]:
        """As for a `DynamicBinding`. The shapes are always the same, so the reply has none."""
        return self._infer_all

    def _infer_all(self) -> bytes:
        """Raises if an output has another shape than its array."""
        for request in self._stateful:
            request.reset_state()
        if self._infer:
            self._infer()
        else:
            self._infer_parts()
        # With `set_output_tensor`, the CPU plugin would fill only one of two outputs of the same tensor.
        for output, place in self._static:
            place[:] = output
        for request, index, array in self._dynamic:
            array[...] = _output(request, index, array)
        return self._reply

    def _infer_parts(self) -> None:
        try:
            for request in self._requests:
                request.start_async()
            # In this order, the thread wakes up only once.
            for request in reversed(self._requests):
                request.wait()
        except RuntimeError:
            # The inputs must not be freed while a request reads them.
            for request in self._requests:
                with suppress(RuntimeError):
                    request.wait()
            raise


def require_types(model: ov.CompiledModel, dtypes: list[np.dtype]) -> None:
    """Raises unless the inputs and then the outputs have these types."""
    if [port.element_type for port in (*model.inputs, *model.outputs)] != list(map(ov.Type, dtypes)):
        raise ValueError("an array needs a conversion")


def bare_infer(request: ov.InferRequest) -> Callable[[], dict[Any, np.ndarray]]:
    """An `infer` without the conversions of the Python class. It shares outputs, and hides no error."""
    model = request.get_compiled_model()
    if not hides_errors(model):
        return partial(super(ov.InferRequest, request).infer, {}, True, False)
    outputs = range(len(model.outputs))

    def infer() -> dict[Any, np.ndarray]:
        request.start_async()
        request.wait()
        return {index: request.get_output_tensor(index).data for index in outputs}

    return infer


def _bytes(array: np.ndarray) -> memoryview:
    """A view of a contiguous array, which is quicker to copy than the array."""
    return array.reshape(-1).view(np.uint8).data


def _output(request: ov.InferRequest, index: int, array: np.ndarray) -> np.ndarray:
    """The request's memory for an output, which must fit `array`. It moves only if the shape is dynamic."""
    output = request.get_output_tensor(index).data
    if array.shape != output.shape and array.shape != (1, *output.shape):
        raise ValueError("an output changed its shape")
    return output
