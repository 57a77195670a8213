"""The attributes that all methods of a `Session` share."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import openvino as ov

from graphlab.edits.edit import Edit
from graphlab.edits.history import History
from graphlab.errors import ExportError
from graphlab.formats.folder.companions import ModelFolder
from graphlab.formats.load.source_files import Source
from graphlab.formats.onnx.source import OnnxSource
from graphlab.graph.graph import Graph
from graphlab.normalization.cache import NormalizationCache
from graphlab.persistence.autosave import Autosave
from graphlab.persistence.restore import UnsavedSessions
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.text.tokenizer import Tokenizer


class SessionState:
    def __init__(
        self,
        graph: Graph | History,
        name: str,
        *,
        frozen: Mapping[str, bool] | None = None,
        extensions: Sequence[Any] = (),
        stored_inputs: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        """Without `frozen` or a `History`, the input normalization is frozen."""
        if not isinstance(graph, Graph | History):
            raise TypeError("Make a Session with gl.load(source).")
        self._graph = graph if isinstance(graph, Graph) else graph.graph
        self._name, self._extensions, self._stored_inputs = name, extensions, stored_inputs
        self._onnx_source: OnnxSource | None = None
        self._source: Path | None = None
        self._source_files: Source | None = None
        self._folder = ModelFolder()
        self._autosave: Autosave | None = None
        cache = self._normalizations = NormalizationCache(self._graph)
        if isinstance(graph, Graph):
            if frozen is None:
                frozen = {node.name: True for found in cache.inputs() for node in found.nodes}
            graph.frozen.update({node: locked for node, locked in frozen.items() if node in graph.records})
        self._history = History(graph) if isinstance(graph, Graph) else graph

        def same_normalization(first: str, second: str) -> bool:
            found = cache.containing(first)
            return found is not None and found is cache.containing(second)

        self._history.same_normalization = same_normalization

    def _copy_at(self, last: Edit | None) -> Self:
        """A copy in which that edit is the last applied one. It is not autosaved."""
        history = self._history.copy_at(last)
        other = type(self)(
            history, self._name, extensions=self._extensions, stored_inputs=self._stored_inputs
        )
        other._source, other._source_files = self._source, self._source_files
        other._onnx_source, other._folder = self._onnx_source, self._folder
        return other

    def _copy(self) -> Self:
        return self._copy_at(self._history.last)

    def _at(self, checkpoint: str) -> Self:
        return self._copy_at(self._history.checkpoint_edit(checkpoint))

    def _start_autosave(self, autosave: Autosave) -> None:
        history = self._history
        self._autosave = autosave
        history.observe(lambda: autosave.write(history))

    def _autosave_copy(self, other: Self) -> Self:
        """Have a copy of this session autosaved, if this one is."""
        if self._autosave:
            other._start_autosave(self._autosave.for_copy(other._history))
        return other

    @cached_property
    def _unsaved(self) -> UnsavedSessions | None:
        """The autosaves that other sessions have left for this file."""
        return UnsavedSessions(self._autosave, self._history, self._copy_at) if self._autosave else None

    def _copy_model(self) -> ov.Model:
        self._history.require_valid(ExportError, "copy the model")
        return self._graph.model.clone()

    @cached_property
    def _runtime(self) -> SessionRuntime:
        runtime = SessionRuntime(self._history, self._normalizations, self._extensions, self._stored_inputs)
        runtime.tokenizer = Tokenizer(self._folder.files)
        return runtime
