"""Operators without a PyTorch translation, which OpenVINO runs inside the module."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import openvino as ov
import torch
from torch import Tensor, nn

from graphlab.errors import RunError, plain_reason
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph
from graphlab.graph.infinite_attributes import read_ir
from graphlab.opset.dtypes import holding_dtype, type_name
from graphlab.pytorch.compile import compile_here
from graphlab.pytorch.dtypes import DTYPES


class InOpenVINO(nn.Module):
    """One operator, on the CPU and without gradients. Results go to the device of its inputs."""

    like: Tensor

    def __init__(self, model: ov.Model) -> None:
        super().__init__()
        self.model = model
        self.compiled: Any = None
        self.register_buffer("like", torch.empty(0), persistent=False)

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, ...]:
        arrays = [_array(x, port) for x, port in zip(inputs, self.model.inputs, strict=True)]
        try:
            if self.compiled is None:
                self.compiled = compile_here(self.model, {"INFERENCE_PRECISION_HINT": "f32"})
            results = self.compiled(arrays).to_tuple()
        except RuntimeError as error:
            raise RunError(f"OpenVINO cannot run {self.extra_repr()}: {plain_reason(error)}.") from error
        outputs = tuple(map(self._tensor, results, self.model.outputs))
        return outputs[0] if len(outputs) == 1 else outputs

    def _tensor(self, array: np.ndarray, port: ov.Output) -> Tensor:
        dtype = DTYPES[type_name(port.element_type)]
        dtype = self.like.dtype if dtype == torch.float32 else dtype
        return torch.from_numpy(np.array(array)).to(self.like.device, dtype)

    def extra_repr(self) -> str:
        return repr(self.model.get_friendly_name())

    def __getstate__(self) -> dict[str, Any]:
        with TemporaryDirectory() as folder:
            ov.save_model(self.model, Path(folder, "op.xml"), compress_to_fp16=False)
            files = [Path(folder, name).read_bytes() for name in ("op.xml", "op.bin")]
        return {**super().__getstate__(), "model": files, "compiled": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({**state, "model": read_ir(ov.Core(), *state["model"])})


def _array(x: Tensor, port: ov.Output) -> np.ndarray:
    x = x.double() if x.is_floating_point() else x
    return x.numpy(force=True).astype(holding_dtype(port.element_type))


def fallback_modules(graph: Graph, nodes: list[tuple[str, list[int]]]) -> list[InOpenVINO]:
    """A module for each node, which takes the tensors at the given ports. Other inputs are constant."""
    copies = {op.get_friendly_name(): op for op in all_ops(graph.model.clone())} if nodes else {}
    modules = []
    for name, ports in nodes:
        op = copies[name]
        parameters = []
        for port in map(op.input, ports):
            parameters.append(ov.opset13.parameter(port.get_partial_shape(), port.get_element_type()))
            port.replace_source_output(parameters[-1].output(0))
        modules.append(InOpenVINO(ov.Model(op.outputs(), parameters, name).clone()))
    return modules
