"""The attributes that all methods of a `Session` share."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import openvino as ov

from graphlab.edits.history import History
from graphlab.errors import ExportError
from graphlab.graph.graph import Graph
from graphlab.normalization.cache import NormalizationCache
from graphlab.persistence.autosave import Autosave
from graphlab.runtime.model import SessionRuntime


class SessionState:
    def __init__(
        self,
        graph: Graph,
        name: str,
        *,
        frozen: Mapping[str, bool] | None = None,
        extensions: Sequence[Any] = (),
        stored_inputs: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        if not isinstance(graph, Graph):
            raise TypeError("Make a Session with gl.load(source).")
        self._graph, self._name, self._extensions = graph, name, extensions
        self._stored_inputs = stored_inputs
        self._source: Path | None = None
        self._autosave: Autosave | None = None
        cache = self._normalizations = NormalizationCache(graph)
        if frozen is None:
            frozen = dict.fromkeys(self._nodes_that_loading_freezes(), True)
        self._frozen_on_load = {node: locked for node, locked in frozen.items() if node in graph.records}
        graph.frozen.update(self._frozen_on_load)

        def same_normalization(first: str, second: str) -> bool:
            found = cache.containing(first)
            return found is not None and found is cache.containing(second)

        self._history = History(graph, same_normalization)

    def _nodes_that_loading_freezes(self) -> list[str]:
        return [node.name for found in self._normalizations.inputs() for node in found.nodes]

    def _as_loaded(self) -> Self:
        """A new session on the model as it was before any edit."""
        return type(self)(
            Graph(self._history.loaded.clone()),
            self._name,
            frozen=self._frozen_on_load,
            extensions=self._extensions,
            stored_inputs=self._stored_inputs,
        )

    def _copy_model(self) -> ov.Model:
        self._history.require_valid(ExportError, "copy the model")
        return self._graph.model.clone()

    @cached_property
    def _runtime(self) -> SessionRuntime:
        return SessionRuntime(self._history, self._normalizations, self._extensions, self._stored_inputs)
