"""Making a `Session` from a file, an `ov.Model` or a PyTorch module."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, cast

import openvino as ov

from graphlab.errors import LoadError, plain_reason
from graphlab.formats.load.isolated_read import extension_list
from graphlab.formats.load.load import read
from graphlab.formats.load.paths import locate
from graphlab.formats.registry import SESSION, format_of
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph
from graphlab.persistence import session_file
from graphlab.persistence.after_export import calls_after_reloading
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
        restore: bool = False,
    ) -> Self:
        extensions = extension_list(extensions)
        if isinstance(source, str | os.PathLike):
            session = cls._from_file(locate(source), weights, extensions, mmap)
            if restore:
                session._restore()
            return session
        if isinstance(source, ov.Model):
            return cls._from_model(source, extensions)
        if is_module(source):
            from graphlab.pytorch.from_torch.convert import from_torch

            model = from_torch(source, example_input)
            # The converter numbers these names from a process-wide counter.
            names = (op.get_friendly_name() for op in all_ops(model))
            generated = {name for name in names if re.fullmatch(r"[A-Z]\w*_\d+(/.*|_\w+)?", name)}
            return cls(Graph(model, generated), type(source).__name__, extensions=extensions)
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
    def _from_file(cls, file: Path, weights: Any, extensions: Sequence[Any], mmap: bool) -> Self:
        if format_of(file, [SESSION]):
            stored = session_file.load(file, extensions)
            session = cls(Graph(stored.model), file.name, frozen=stored.frozen, extensions=extensions)
            session._replay_stored(stored.edits, f"Cannot load '{file}'")
            while len(session.history) > stored.position:
                session.undo()
        else:
            loaded = read(file, weights=weights, extensions=extensions, mmap=mmap)
            graph = Graph(loaded.model, loaded.generated)
            session = cls(graph, file.name, extensions=extensions, stored_inputs=loaded.inputs)
        history = session._history
        autosave = session._autosave = Autosave(file, weights, extensions, history.edits)
        history.observe(lambda: autosave.write(history.edits))
        session._source = file
        return session

    def _exported(self, path: Path) -> None:
        """Tell the autosave of an export, which may have replaced the source."""
        if self._autosave:
            missing = calls_after_reloading(self._graph, self._nodes_that_loading_freezes())
            self._autosave.stored(path, self._history.edits, missing, self._graph.reserved)

    def _session_of(self, other: Any) -> Self:
        """`other` itself if it is a session, or else what `gl.load` makes of it."""
        if isinstance(other, LoadMethods):
            return cast(Self, other)
        return self._load(other, extensions=self._extensions)
