"""`Compiled`: the infer request of a compiled model, with arrays as its inputs and outputs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.runtime.worker.tensors import to_array, to_tensor


class Compiled(NamedTuple):
    request: ov.InferRequest
    input_types: list[ov.Type]
    in_branch: list[bool]
    """For each output, whether it is a tensor in an If branch."""
    inputs: list[ov.Tensor]
    """They own the memory that the request reads."""
    idle: list[ov.InferRequest]
    """More requests of the same compiled model, which are free."""
    hides_errors: bool

    def infer(self) -> None:
        if self.hides_errors:
            self.request.start_async()
            self.request.wait()
        else:
            self.request.infer(share_outputs=True, decode_strings=False)

    def with_idle_request(self) -> "Compiled":
        try:
            request = self.idle.pop()
        except IndexError:
            request = self.request.get_compiled_model().create_infer_request()
        return Compiled(request, self.input_types, self.in_branch, [], self.idle, self.hides_errors)

    def tensors(self, arrays: Sequence[np.ndarray]) -> list[ov.Tensor]:
        return [to_tensor(*each) for each in zip(arrays, self.input_types, strict=True)]

    def set_inputs(self, tensors: list[ov.Tensor]) -> None:
        self.inputs[:] = tensors
        for index, tensor in enumerate(tensors):
            self.request.set_input_tensor(index, tensor)

    def outputs(self, *, copy: bool) -> list[Any]:
        """A tensor in an If branch that did not run is None."""
        arrays: list[Any] = []
        # `request.output_tensors` takes ten times as long.
        for index, in_branch in enumerate(self.in_branch):
            array = to_array(self.request.get_output_tensor(index))
            array = array.copy() if copy else array
            arrays.append((array[0, ...] if len(array) else None) if in_branch else array)
        return arrays
