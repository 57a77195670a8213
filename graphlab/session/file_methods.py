"""The methods of a `Session` that write files, or convert the model for other libraries."""

import os
from typing import Any

import openvino as ov

from graphlab.errors import ExportError
from graphlab.formats.registry import export
from graphlab.persistence import session_file
from graphlab.persistence.after_export import calls_after_reloading
from graphlab.persistence.script_file import script_text, write_script
from graphlab.persistence.serialize import recorded
from graphlab.pytorch.optional import require_torch
from graphlab.runtime.run import tensor_values
from graphlab.session.state import SessionState


class FileMethods(SessionState):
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
        if self._autosave:
            missing = calls_after_reloading(self._graph, self._nodes_that_loading_freezes())
            self._autosave.stored(written, self._history.edits, missing, self._graph.reserved)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, its history and its frozen marks to one `.graphlab` file, which `gl.load` opens.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.save("lesson.graphlab")
        >>> gl.load("lesson.graphlab").history
        [<Edit s.remove("relu1")>]
        """
        history = self._history
        history.require_closed("save")
        if not str(path).lower().endswith(".graphlab"):
            raise ExportError(
                f"Cannot save '{path}': the name must end in .graphlab. For a model file, use export."
            )
        edits = recorded([*history.edits, *reversed(history.undone)])
        stored = session_file.Stored(history.loaded, self._frozen_on_load, edits, len(history.edits))
        written = session_file.save(path, stored, self._extensions)
        if self._autosave:
            self._autosave.stored(written, history.edits)

    def script(self, path: str | os.PathLike[str] | None = None) -> str:
        """Python that defines `edit(s)`, which repeats the history on a freshly loaded session.

        With `path` it is also written there. Large arrays and converted graphs go in files beside it.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> 's.remove("relu1")' in s.script()
        True
        """
        if path is None:
            return script_text(self._history)
        return write_script(self._history, path, self._extensions)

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
