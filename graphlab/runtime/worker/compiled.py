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
    inputs: list[ov.Tensor]
    """They own the memory that the request reads."""

    def tensors(self, arrays: Sequence[np.ndarray]) -> list[ov.Tensor]:
        return [to_tensor(*each) for each in zip(arrays, self.input_types, strict=True)]

    def set_inputs(self, tensors: list[ov.Tensor]) -> None:
        self.inputs[:] = tensors
        for index, tensor in enumerate(tensors):
            self.request.set_input_tensor(index, tensor)

    def outputs(self, *, copy: bool) -> list[Any]:
        """A tensor in an If branch that did not run is None."""
        arrays: list[Any] = [to_array(tensor) for tensor in self.request.output_tensors]
        arrays = [array.copy() for array in arrays] if copy else arrays
        for index, in_branch in enumerate(self.in_branch):
            if in_branch:
                arrays[index] = arrays[index][0, ...] if len(arrays[index]) else None
        return arrays
