"""The methods of a `Session` that write files, or convert the model for other libraries."""

import os
from typing import Any

import openvino as ov

from graphlab.errors import ExportError
from graphlab.formats.registry import export
from graphlab.pytorch.optional import require_torch
from graphlab.runtime.run import tensor_values
from graphlab.session.load import LoadMethods


class FileMethods(LoadMethods):
    def export(self, path: str | os.PathLike[str], *, precision: str | None = None) -> None:
        """Write the model, by suffix: `.xml` IR, `.onnx`, `.py` PyTorch source, or a `.json` hipDNN bundle.

        Existing files are replaced only when the new ones are complete, so you can overwrite the source
        model. An IR's precision changes only with `"fp16"` or `"fp32"`.

        >>> gl.example().export("model.xml")
        """
        self._history.require_valid(ExportError, "export")
        written = export(
            self._graph, path, precision, self._extensions, lambda refs: tensor_values(self._runtime, refs)
        )
        self._exported(written)

    def to_openvino(self) -> ov.Model:
        """An independent `ov.Model`. It shares the weights.

        >>> gl.example().to_openvino().input(0).any_name
        'image'
        """
        return self._copy_model()

    def to_torch(self, *, fallback: bool = False) -> Any:
        """A trainable `torch.nn.Module`. It takes the inputs in order. Frozen constants are its buffers.

        Unsupported operators raise `ExportError`. With `fallback` they run in OpenVINO, without gradients.

        >>> import torch
        >>> gl.example().to_torch()(torch.zeros(2, 3, 32, 32)).shape
        torch.Size([2, 8])
        """
        self._history.require_valid(ExportError, "convert the model")
        require_torch("convert the model to PyTorch")
        from graphlab.pytorch.to_torch.module import to_torch

        return to_torch(self._graph, fallback=fallback)

    def load_weights(self, module: Any) -> None:
        """Take the trained weights of a module from `to_torch`, as one edit. Unchanged ones keep their bytes.

        >>> s = gl.example()
        >>> module = s.to_torch()  # Train it here.
        >>> s.load_weights(module)
        """
        require_torch("load weights from PyTorch")
        from graphlab.pytorch.to_torch.load_weights import load_weights

        load_weights(self._history, module)
