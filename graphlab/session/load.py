"""Making a `Session` from a file, an `ov.Model` or a PyTorch module."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import openvino as ov

from graphlab.errors import LoadError, plain_reason
from graphlab.formats.load.isolated_read import extension_list
from graphlab.formats.load.load import locate, read
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph
from graphlab.persistence import session_file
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
            f"Cannot load a value of type {type(source).__name__}. Give a path, an ov.Model or a torch.nn.Module."
        )

    @classmethod
    def _from_model(cls, source: ov.Model, extensions: Sequence[Any]) -> Self:
        try:
            model = source.clone()
        except RuntimeError as error:
            raise LoadError(
                f"Cannot load this ov.Model, as it is not valid: {plain_reason(error)}."
            ) from error
        return cls(_graph_of(model, source), model.get_friendly_name(), extensions=extensions)

    @classmethod
    def _from_file(cls, file: Path, weights: Any, extensions: Sequence[Any], mmap: bool) -> Self:
        suffix = file.suffix.lower()
        if suffix == ".graphlab":
            stored = session_file.load(file, extensions)
            session = cls(Graph(stored.model), file.name, frozen=stored.frozen, extensions=extensions)
            session._replay_stored(stored.edits, f"Cannot load '{file}'")
            while len(session.history) > stored.position:
                session.undo()
        elif suffix == ".json":
            from graphlab.formats.hipdnn.read import read_bundle

            model, inputs = read_bundle(file)
            session = cls(_graph_of(model, model), file.name, extensions=extensions, stored_inputs=inputs)
        else:
            loaded = read(file, weights=weights, extensions=extensions, mmap=mmap)
            session = cls(Graph(loaded.model, loaded.generated), file.name, extensions=extensions)
        history = session._history
        autosave = session._autosave = Autosave(file, weights, extensions, history.edits)
        history.observe(lambda: autosave.write(history.edits))
        session._source = file
        return session

    def _session_of(self, other: Any) -> "LoadMethods":
        """`other` itself if it is a session, or else what `gl.load` makes of it."""
        return other if isinstance(other, LoadMethods) else self._load(other, extensions=self._extensions)


def _graph_of(model: ov.Model, source: ov.Model) -> Graph:
    """The graph of `model`, which is `source` or its clone. Nodes that nobody named get stable names."""
    return Graph(model, {op.get_name() for op in all_ops(source) if op.get_friendly_name() == op.get_name()})
