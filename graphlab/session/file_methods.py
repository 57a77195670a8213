"""The methods of a `Session` that write files, or convert the model for other libraries."""

import os
from collections.abc import Iterable
from typing import Any, Self

import openvino as ov

from graphlab.errors import ExportError
from graphlab.formats.atomic_write import destination
from graphlab.formats.export import Export, export, export_format
from graphlab.formats.folder.export import companions_to_write, names_folder, warn_of_outdated_config
from graphlab.formats.overwrite import Overwrite, after_writing, plan_overwrite
from graphlab.formats.registry import Format
from graphlab.pytorch.optional import require_torch
from graphlab.runtime.run import tensor_values
from graphlab.session.load import LoadMethods


class FileMethods(LoadMethods):
    def export(
        self, path: str | os.PathLike[str], *, precision: str | None = None, opset: int | None = None
    ) -> None:
        """Write the model, by suffix: `.xml` IR, `.onnx`, `.py` PyTorch source, or a `.json` hipDNN bundle.

        Existing files are replaced only when the new ones are complete, so you can overwrite the source
        model. An unrelated file with a companion's name, such as `model.bin`, is kept as `model.bin.bak`.
        An IR's precision changes only with `"fp16"` or `"fp32"`.
        A model from ONNX is written as a patch of that file, in its opset unless `opset` is given.
        A folder, or a path that ends in a slash, also gets the tokenizer and an updated `config.json`.

        >>> gl.example().export("model.xml")
        """
        request = self._export_to(path, precision=precision, opset=opset)
        (written,) = export([request], self._source_files)
        if request.beside is None:
            warn_of_outdated_config(self._folder, self._history, written)
        self._source_files = after_writing(self._source_files, written)
        self._exported(written)

    def _export_together(self, sessions: Iterable[Self], paths: Iterable[str | os.PathLike[str]]) -> None:
        """Export sessions that were made from this one, such as the halves of a split: all or none."""
        export(
            [each._export_to(path) for each, path in zip(sessions, paths, strict=True)], self._source_files
        )

    def _export_to(self, path: str | os.PathLike[str], **arguments: Any) -> Export:
        self._history.require_valid(ExportError, "export")
        context = {
            "extensions": self._extensions,
            "run": lambda refs: tensor_values(self._runtime, refs),
            "onnx_source": self._onnx_source,
        }
        if not names_folder(path):
            return Export(self._graph, path, arguments, context)
        folder = destination(path)
        beside = companions_to_write(self._folder, self._history, folder)
        return Export(self._graph, folder / self._folder.model, arguments, context, beside)

    def _would_overwrite(self, path: str | os.PathLike[str], chosen: Format | None = None) -> Overwrite:
        """What writing `path` would do to existing files. Raises `ExportError` if it would be refused."""
        return plan_overwrite(path, chosen or export_format(destination(path)), self._source_files)

    def to_openvino(self) -> ov.Model:
        """An independent `ov.Model`. It shares the weights.

        >>> gl.example().to_openvino().input(0).any_name
        'image'
        """
        return self._copy_model()

    def to_torch(self, *, fallback: bool = False, batch_norm: bool = False) -> Any:
        """A trainable `torch.nn.Module`. It takes the inputs in order. Frozen constants are its buffers.

        Unsupported operators raise `ExportError`. With `fallback` they run in OpenVINO, without gradients.
        With `batch_norm`, batch norms are `nn.BatchNorm` layers, which follow `train()` and `eval()`.

        >>> import torch
        >>> gl.example().to_torch()(torch.zeros(2, 3, 32, 32)).shape
        torch.Size([2, 8])
        """
        self._history.require_valid(ExportError, "convert the model")
        require_torch("convert the model to PyTorch")
        from graphlab.pytorch.to_torch.module import to_torch

        return to_torch(self._graph, fallback=fallback, batch_norm=batch_norm)

    def load_weights(self, module: Any) -> None:
        """Take the trained weights of a module from `to_torch`, as one edit. Unchanged ones keep their bytes.

        >>> s = gl.example()
        >>> module = s.to_torch()  # Train it here.
        >>> s.load_weights(module)
        """
        require_torch("load weights from PyTorch")
        from graphlab.pytorch.to_torch.load_weights import load_weights

        load_weights(self._history, module)
