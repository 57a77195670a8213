"""The methods of a `Session` that store its edits."""

import os
from contextlib import nullcontext
from pathlib import Path

from graphlab.errors import ExportError
from graphlab.formats.atomic_write import destination
from graphlab.formats.overwrite import after_writing
from graphlab.persistence import session_file
from graphlab.persistence.autosave import Autosave
from graphlab.persistence.script_file import script_text, write_script
from graphlab.session.state import SessionState


class SaveMethods(SessionState):
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, its history, checkpoints and frozen marks to one `.graphlab` file for `gl.load`.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.save("lesson.graphlab")
        >>> gl.load("lesson.graphlab").history
        [<Edit s.remove("relu1")>]
        """
        history = self._history
        history.require_closed("save")
        history.require_valid(ExportError, "save")
        if not str(path).lower().endswith(".graphlab"):
            raise ExportError(
                f"Cannot save '{path}': the name must end in .graphlab. For a model file, use export."
            )
        written = destination(path)
        with self._unsaved.kept_while_saving(written) if self._unsaved else nullcontext():
            whole = session_file.save(
                written, history, self._extensions, self._source_files, self._onnx_source, self._folder
            )
            self._source_files = after_writing(self._source_files, written)
            if whole:
                self._saved(written)

    def _saved(self, written: Path) -> None:
        history = self._history
        if self._autosave:
            self._autosave.saved(written, history)
        else:
            self._start_autosave(Autosave(written, None, self._extensions, history))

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
        return write_script(self._history, path, self._extensions, self._source_files)
