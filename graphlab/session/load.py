"""Making a `Session` from a file, an `ov.Model` or a PyTorch module."""

import os
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, cast

import openvino as ov

from graphlab.edits.history import History
from graphlab.edits.ops.reshape import reshape
from graphlab.errors import GraphlabError, GraphlabWarning, LoadError, plain_reason
from graphlab.formats.folder.companions import read_folder
from graphlab.formats.load.error_messages import FormatError
from graphlab.formats.load.isolated_read import extension_list
from graphlab.formats.load.load import read, read_without_weights, takes_shapes
from graphlab.formats.load.paths import locate
from graphlab.formats.load.source_files import Source
from graphlab.formats.onnx.source import OnnxSource
from graphlab.formats.registry import SESSION, format_of
from graphlab.graph.control_flow import all_ops
from graphlab.graph.garbage import gc_paused
from graphlab.graph.graph import Graph
from graphlab.persistence import session_file, version_1
from graphlab.persistence.autosave import Autosave
from graphlab.pytorch.optional import is_module
from graphlab.session.history_methods import HistoryMethods


class LoadMethods(HistoryMethods):
    @classmethod
    def _load(
        cls,
        source: Any,
        weights: Any = None,
        example_input: Any = None,
        extensions: Any = (),
        mmap: bool = False,
        restore: bool | int = False,
        shapes: Any = None,
        meanwhile: Callable[[], object] = lambda: None,
        late: bool = False,
    ) -> Self:
        """With `late`, large weights may be read after this returns."""
        extensions = extension_list(extensions)
        if shapes is not None and not isinstance(shapes, Mapping):
            raise LoadError(f"Cannot load with shapes={shapes!r}. Give a dictionary: {{input: shape}}.")
        if weights is False:
            return cls._for_viewing(source, shapes)
        if isinstance(source, str | os.PathLike):
            with gc_paused():
                file = locate(source)
                session = cls._from_file(file, weights, extensions, mmap, shapes, meanwhile, late)
            session._start_autosave(Autosave(file, weights, extensions, session._history))
            if restore and session._unsaved:
                session._unsaved.restore_recent(int(restore))
            return session
        if isinstance(source, ov.Model):
            return cls._from_model(source, extensions)._with_shapes(shapes)
        if is_module(source):
            from graphlab.pytorch.from_torch.convert import from_torch

            model = from_torch(source, example_input)
            # The converter numbers these names from a process-wide counter.
            names = (op.get_friendly_name() for op in all_ops(model))
            generated = {name for name in names if re.fullmatch(r"[A-Z]\w*_\d+(/.*|_\w+)?", name)}
            session = cls(Graph(model, generated), type(source).__name__, extensions=extensions)
            return session._with_shapes(shapes)
        raise LoadError(
            f"Cannot load a value of type {type(source).__name__}. "
            "Give a path, an ov.Model or a torch.nn.Module."
        )

    @classmethod
    def _from_model(cls, source: ov.Model, extensions: Sequence[Any]) -> Self:
        try:
            model = source.clone()
        except RuntimeError as error:
            raise LoadError(
                f"Cannot load this ov.Model, as it is not valid: {plain_reason(error)}."
            ) from error
        generated = {op.get_name() for op in all_ops(source) if op.get_friendly_name() == op.get_name()}
        return cls(Graph(model, generated), model.get_friendly_name(), extensions=extensions)

    @classmethod
    def _for_viewing(cls, source: Any, shapes: Any) -> Self:
        if not isinstance(source, str | os.PathLike):
            raise LoadError("Cannot load this model: weights=False is only for the .xml of an OpenVINO IR.")
        file = locate(source)
        with gc_paused():
            model, reason = read_without_weights(file)
            session = cls(Graph(model), file.name, frozen={})
        session._history.view_only = reason
        session._source, session._source_files = file, Source.of(file)
        return session._with_shapes(shapes)

    @classmethod
    def _from_file(
        cls,
        file: Path,
        weights: Any,
        extensions: Sequence[Any],
        mmap: bool,
        shapes: Any = None,
        meanwhile: Callable[[], object] = lambda: None,
        late: bool = False,
    ) -> Self:
        files = Source.of(file, weights)
        if format_of(file, [SESSION]):
            if shapes:
                raise LoadError(f"Cannot load '{file}' with shapes: it is a session. Use reshape on it.")
            session = cls._from_session_file(file, extensions)
        else:
            during, after = (shapes, None) if takes_shapes(file) else (None, shapes)
            loaded = read(
                file,
                weights=weights,
                extensions=extensions,
                mmap=mmap,
                shapes=during,
                meanwhile=meanwhile,
                late=late,
            )
            graph = Graph(loaded.model, loaded.generated)
            session = cls(graph, file.name, extensions=extensions, stored_inputs=loaded.inputs)
            if loaded.late_weights:
                session._history.wait_for_weights = loaded.late_weights.wait
            session = session._with_shapes(after)
            session._folder = read_folder(file)
        session._source, session._source_files = file, files
        session._onnx_source = OnnxSource.of(file, files, shapes)
        return session

    @classmethod
    def _from_session_file(cls, file: Path, extensions: Sequence[Any]) -> Self:
        stored = session_file.load(file, extensions)
        if not isinstance(stored, version_1.SessionFile):
            session = cls(stored.history, file.name, extensions=extensions)
            session._folder = stored.folder
            return session
        session = cls(Graph(stored.model), file.name, frozen=stored.frozen, extensions=extensions)
        try:
            version_1.replay(session, stored.edits)
        except FormatError as error:
            raise error._wrapped(LoadError, f"Cannot load '{file}': ") from error.__cause__
        session._history.go_to([None, *session.history][stored.position])
        return session

    def _with_shapes(self, shapes: Any) -> Self:
        """A session without a history, on this one's model with these input shapes."""
        if not shapes:
            return self
        try:
            with warnings.catch_warnings(action="ignore", category=GraphlabWarning):
                reshape(self._history, shapes)
        except GraphlabError as error:
            raise error._wrapped(LoadError, f"Cannot load '{self._name}' with these shapes. ") from error
        return type(self)(Graph(self._copy_model()), self._name, extensions=self._extensions)

    def _exported(self, path: Path) -> None:
        """Tell the autosave of an export, which may have replaced the source."""
        from_file, extensions = self._from_file, self._extensions

        def load_again(file: Path) -> History:
            with warnings.catch_warnings(action="ignore", category=GraphlabWarning):
                return from_file(file, None, extensions, True)._history

        if self._autosave:
            self._autosave.exported_to(path, self._history, load_again)

    def _session_of(self, other: Any) -> Self:
        """`other` itself if it is a session, or else what `gl.load` makes of it."""
        if isinstance(other, LoadMethods):
            return cast(Self, other)
        return self._load(other, extensions=self._extensions)
