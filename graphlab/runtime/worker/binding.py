"""`Binding`: inferences whose inputs and outputs stay in the same arrays, like ONNX Runtime's IOBinding."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import openvino as ov

from graphlab.runtime.worker.compiled import Compiled


class Binding:
    """One infer request for each of `parts` equal parts of the arrays. `models` gives the model of each.

    It raises unless each array has the element type of its input or output.
    """

    def __init__(
        self, models: Iterator[Compiled], inputs: list[np.ndarray], outputs: list[np.ndarray], parts: int
    ) -> None:
        self._requests: list[ov.InferRequest] = []
        self._inputs: list[ov.Tensor] = []
        self._outputs: list[tuple[ov.InferRequest, int, np.ndarray]] = []
        for part in zip(*(np.split(array, parts) for array in (*inputs, *outputs)), strict=True):
            model = next(models).request.get_compiled_model()
            ports = (*model.inputs, *model.outputs)
            if [port.element_type for port in ports] != [ov.Type(array.dtype) for array in part]:
                raise ValueError("an array needs a conversion")
            self._requests.append(request := model.create_infer_request())
            for index, array in enumerate(part[: len(inputs)]):
                self._inputs.append(ov.Tensor(array, shared_memory=True))
                request.set_input_tensor(index, self._inputs[-1])
            self._outputs += [(request, *each) for each in enumerate(part[len(inputs) :])]

    def infer(self) -> None:
        """Raises if an output has another shape than its array."""
        if len(self._requests) == 1:
            self._requests[0].infer(share_outputs=True)
        else:
            with ExitStack() as waits:
                for request in self._requests:
                    request.start_async()
                    waits.callback(request.wait)
        # With `set_output_tensor`, the CPU plugin would fill only one of two outputs of the same tensor.
        for request, index, array in self._outputs:
            output = request.get_output_tensor(index).data
            if array.shape != output.shape and array.shape != (1, *output.shape):
                raise ValueError("an output changed its shape")
            array[...] = output
