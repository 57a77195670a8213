"""The models that a session runs (the edited one and the original), and the inputs of the last run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.edits.history import History
from graphlab.edits.ops.reshape import reshaped_copy
from graphlab.edits.provenance import Origin
from graphlab.graph.graph import Graph
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.normalization import Normalization
from graphlab.runtime.text.tokenizer import Tokenizer
from graphlab.runtime.worker.remote_model import RemoteModel

if TYPE_CHECKING:
    from graphlab.runtime.inputs.images import Images

Feed = dict[str, np.ndarray]
"""An array for each Parameter, by node name."""


class RunnableModel:
    """A graph and its compiled copy in the worker. The copy is replaced after the graph changes."""

    def __init__(
        self,
        graph: Graph,
        normalizations: NormalizationCache | None,
        extensions: Sequence[Any],
        stored: Mapping[str, np.ndarray],
    ) -> None:
        self.graph = graph
        self.stored = stored
        """The input values that were stored with the model file, by input name."""
        self.tokenizer = Tokenizer({})
        self._normalizations = normalizations
        self.extensions = extensions
        self._remotes: dict[bool, RemoteModel] = {}
        self._revision = graph.revision
        self._reshaped: tuple[object, RunnableModel] | None = None

    def for_feed(self, feed: Feed) -> "RunnableModel":
        """This model if the feed fits it. Otherwise, a copy that `reshape` has adapted to the feed."""
        graph = self.graph
        shapes = {
            name: array.shape
            for name, array in feed.items()
            if not graph.output((name, 0)).get_partial_shape().compatible(ov.PartialShape(list(array.shape)))
        }
        if not shapes:
            return self
        key = graph.revision, shapes
        if self._reshaped is None or self._reshaped[0] != key:
            model = reshaped_copy(graph.model, shapes)
            self._reshaped = key, _ReshapedModel(self, model) if model else self
        return self._reshaped[1]

    def remote(self, *, dangling: bool = False) -> RemoteModel:
        """The model in the worker. With `dangling`, it includes the nodes that no output depends on."""
        graph = self.graph
        if self._revision != graph.revision:
            self._remotes, self._revision = {}, graph.revision
        if dangling not in self._remotes:
            snapshot = (lambda: _with_dangling_nodes(graph)) if dangling else graph.model.clone
            self._remotes[dangling] = RemoteModel(snapshot, self.extensions)
        return self._remotes[dangling]

    def release(self) -> None:
        """Let the worker free the compiled model. The next run compiles it again."""
        self._remotes = {}

    @property
    def quantized(self) -> bool:
        """Whether the model quantizes activations, and not only weights."""
        records = self.graph.records.values()
        return self.graph.cached(
            "quantized", lambda: any(r.type == "FakeQuantize" and not r.constant for r in records)
        )

    def normalization(self, parameter: str) -> Normalization | None:
        """The input normalization that is detected after this Parameter."""
        if self._normalizations is None:
            self._normalizations = NormalizationCache(self.graph)
        detected = self._normalizations.inputs()
        return next((found for found in detected if found.input and found.input.node.name == parameter), None)


class _ReshapedModel(RunnableModel):
    """Runs a reshaped copy of its graph's model. The nodes of the copy have the same names."""

    def __init__(self, source: RunnableModel, model: ov.Model) -> None:
        super().__init__(source.graph, source._normalizations, source.extensions, source.stored)
        self._remote = RemoteModel(model.clone, self.extensions)

    def remote(self, *, dangling: bool = False) -> RemoteModel:
        return super().remote(dangling=True) if dangling else self._remote


def _with_dangling_nodes(graph: Graph) -> ov.Model:
    model = graph.model
    ends = [name for name in graph.dangling if not graph.successors(name) and not graph.records[name].parent]
    results = [ov.op.Result(graph.output((name, 0))) for name in ends]
    return ov.Model([*model.get_results(), *results], model.get_sinks(), model.get_parameters()).clone()


class LastRun(NamedTuple):
    feed: Feed
    origins: Mapping[str, Origin]
    """The origin of each input at the time of the run."""
    source: Feed | None
    """The equivalent inputs for the original model, if it was run too."""
    given: bool
    """False if these were the default inputs."""
    images: Mapping[str, "Images"]
    """The inputs that were read from images, by Parameter name."""
    converted: dict[int, Feed]
    """The feed for a later revision of the graph."""


class SessionRuntime(RunnableModel):
    """The current model of a session, with its history."""

    def __init__(
        self,
        history: History,
        normalizations: NormalizationCache,
        extensions: Sequence[Any] = (),
        stored_inputs: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        super().__init__(history.graph, normalizations, extensions, stored_inputs or {})
        self.history = history
        self.last_run: LastRun | None = None
        self._observers: list[Callable[[Any], None]] = []

    @cached_property
    def original(self) -> RunnableModel:
        """The model as loaded."""
        original = RunnableModel(self.history.original, None, self.extensions, self.stored)
        original.tokenizer = self.tokenizer
        return original

    @property
    def edited(self) -> bool:
        return bool(self.history.edits) or self.history._transaction is not None

    @property
    def origins(self) -> Mapping[str, Origin]:
        """For each input, the tensor of the original model that it corresponds to."""
        if not self.edited:
            # Avoids indexing the original model, which a session without edits never needs.
            return {name: Origin((name, 0)) for name in self.graph.parameters}
        return self.history.input_origins()

    @property
    def last_feed(self) -> Feed | None:
        """The inputs of the last `run`, `compare` or `profile`, or None before the first."""
        return self.last_run.feed if self.last_run else None

    @contextmanager
    def keeping_last_run(self) -> Iterator[None]:
        """Restore `last_run` after the block, so that a run on other inputs does not replace the user's."""
        last = self.last_run
        try:
            yield
        finally:
            self.last_run = last or self.last_run

    def observe(self, callback: Callable[[Any], None]) -> Callable[[], None]:
        """Call `callback` with each result that the editor shows. Returns `unsubscribe`."""
        self._observers = [*self._observers, callback]

        def unsubscribe() -> None:
            self._observers = [other for other in self._observers if other is not callback]

        return unsubscribe

    def record_run(
        self,
        feed: Feed,
        result: Any,
        source: Feed | None = None,
        *,
        given: bool = True,
        images: Mapping[str, "Images"] | None = None,
    ) -> None:
        origins, kept = self.origins, dict(images or {})
        for name, each in kept.items():
            if name in origins and each.overrides.converters is None:
                kept[name] = replace(
                    each, overrides=each.overrides._replace(converters=origins[name].converters)
                )
        self.last_run = LastRun(feed, origins, source, given, kept, {})
        self.notify(result)

    def notify(self, result: Any) -> None:
        for callback in self._observers:
            callback(result)
