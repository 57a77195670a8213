"""A session as the checks see it: a model to run, the model as loaded, and what the last run was fed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.edits.history import History
from graphlab.edits.ops.reshape import reshaped_copy
from graphlab.edits.provenance import Origin
from graphlab.graph.graph import Graph
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.normalization import Normalization
from graphlab.runtime.worker.remote_model import Program

Feed = dict[str, np.ndarray]
"""An array for each Parameter, by its node's name."""


class RunnableModel:
    """A graph, and the worker's compiled copy of it, which is replaced once the graph has changed."""

    def __init__(
        self,
        graph: Graph,
        tracker: NormalizationCache | None,
        extensions: Sequence[Any],
        stored: Mapping[str, np.ndarray],
    ) -> None:
        self.graph = graph
        self.stored = stored
        """The inputs that came with the file, by input name."""
        self._tracker = tracker
        self._extensions = extensions
        self._programs: dict[bool, Program] = {}
        self._revision = graph.revision
        self._resized: tuple[object, RunnableModel] | None = None

    def taking(self, feed: Feed) -> "RunnableModel":
        """Itself; or a copy in the shapes of this feed, with the repairs that `reshape` makes."""
        graph = self.graph
        shapes = {
            name: array.shape
            for name, array in feed.items()
            if not graph.output((name, 0)).get_partial_shape().compatible(ov.PartialShape(list(array.shape)))
        }
        if not shapes:
            return self
        key = graph.revision, shapes
        if self._resized is None or self._resized[0] != key:
            model = reshaped_copy(graph.model, shapes)
            self._resized = key, _Resized(self, model) if model else self
        return self._resized[1]

    def program(self, *, dangling: bool = False) -> Program:
        """With `loose`, one that also holds the nodes that no output depends on."""
        graph = self.graph
        if self._revision != graph.revision:
            self._programs, self._revision = {}, graph.revision
        if dangling not in self._programs:
            snapshot = (lambda: _with_loose_nodes(graph)) if dangling else graph.model.clone
            self._programs[dangling] = Program(snapshot, self._extensions)
        return self._programs[dangling]

    def normalization(self, parameter: str) -> Normalization | None:
        """The normalization that is visible after this input."""
        if self._tracker is None:
            self._tracker = NormalizationCache(self.graph)
        return next(
            (found for found in self._tracker.inputs() if found.input and found.input.node.name == parameter),
            None,
        )


class _Resized(RunnableModel):
    """It runs another model than its graph's, in which the nodes have the same names."""

    def __init__(self, source: RunnableModel, model: ov.Model) -> None:
        super().__init__(source.graph, source._tracker, source._extensions, source.stored)
        self._program = Program(model.clone, self._extensions)

    def program(self, *, dangling: bool = False) -> Program:
        return super().program(dangling=True) if dangling else self._program


def _with_loose_nodes(graph: Graph) -> ov.Model:
    model = graph.model
    ends = [
        name for name in graph.dangling if not graph.successors(name) and graph.records[name].parent is None
    ]
    results = [ov.op.Result(graph.output((name, 0))) for name in ends]
    return ov.Model([*model.get_results(), *results], model.get_sinks(), model.get_parameters()).clone()


class LastRun(NamedTuple):
    feed: Feed
    origins: Mapping[str, Origin]
    """What the inputs stood for at the time."""
    source: Feed | None
    """The same inputs for the model as loaded, if they are known."""


class SessionRuntime(RunnableModel):
    """The model as it is now, with its history."""

    def __init__(
        self,
        history: History,
        tracker: NormalizationCache,
        extensions: Sequence[Any] = (),
        stored_inputs: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        super().__init__(history.graph, tracker, extensions, stored_inputs or {})
        self.history = history
        self.last_run: LastRun | None = None
        self._observers: list[Callable[[Any], None]] = []

    @cached_property
    def original(self) -> RunnableModel:
        """The model as loaded."""
        return RunnableModel(self.history.original, None, self._extensions, self.stored)

    @property
    def edited(self) -> bool:
        return bool(self.history.edits) or self.history._transaction is not None

    @property
    def origins(self) -> Mapping[str, Origin]:
        """What each input is to the model as loaded."""
        if not self.edited:
            # The history would index the model as loaded, which a session that only runs never needs.
            return {name: Origin((name, 0)) for name in self.graph.parameters}
        return self.history.input_origins()

    @property
    def last_feed(self) -> Feed | None:
        """What the model was given by the last `run`, `compare` or `profile`; None before the first."""
        return self.last_run.feed if self.last_run else None

    @contextmanager
    def keeping_last_run(self) -> Iterator[None]:
        """For measuring on other inputs than the user's, which then stay the last ones."""
        last = self.last_run
        try:
            yield
        finally:
            self.last_run = last or self.last_run

    def observe(self, callback: Callable[[Any], None]) -> Callable[[], None]:
        """Call back with the result of each `run`, `compare` and `profile`. Returns what unsubscribes."""
        self._observers = [*self._observers, callback]

        def unsubscribe() -> None:
            self._observers = [other for other in self._observers if other is not callback]

        return unsubscribe

    def ran(self, feed: Feed, result: Any, source: Feed | None = None) -> None:
        origins = self.origins
        if source is None and not any(origin.converters for origin in origins.values()):
            source = {origin.tensor[0]: feed[name] for name, origin in origins.items()}
            if self.edited and source.keys() != set(self.original.graph.parameters):
                source = None
        self.last_run = LastRun(feed, origins, source)
        for callback in self._observers:
            callback(result)
