"""Making a `Session` from a file, an `ov.Model` or a PyTorch module."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openvino as ov

from graphlab.errors import LoadError, plain_reason
from graphlab.examples import MODEL
from graphlab.formats.load.isolated_read import extension_list
from graphlab.formats.load.load import locate, read
from graphlab.graph.control_flow import all_ops
from graphlab.graph.graph import Graph
from graphlab.persistence import session_file
from graphlab.persistence.autosave import Autosave
from graphlab.pytorch.optional import is_module
from graphlab.session.session import Session


def load(
    source: Any,
    *,
    weights: str | os.PathLike[str] | None = None,
    example_input: Any = None,
    extensions: Any = (),
    mmap: bool = False,
    restore: bool = False,
) -> Session:
    """Open a model, with its input normalization frozen. The source is never changed.

    `source` is a path (IR, ONNX, TFLite, TensorFlow, Paddle, hipDNN JSON or `.graphlab`), an `ov.Model`, or a
    `torch.nn.Module` with an `example_input`. `weights` names an IR's `.bin` if it is not beside the `.xml`.
    `extensions` are OpenVINO extensions for custom operators. `mmap` loads faster, but nothing else may then
    write to the weights file. `restore` replays the unsaved edits that an earlier kernel made to this file.

    >>> gl.example().export("fruit.xml")
    >>> gl.load("fruit.xml").inputs
    [<Tensor 'image' f32 [?, 3, 32, 32]>]
    """
    extensions = extension_list(extensions)
    if isinstance(source, str | os.PathLike):
        session = _from_file(locate(source), weights, extensions, mmap)
        if restore:
            session._restore()
        return session
    if isinstance(source, ov.Model):
        return _from_model(source, extensions)
    if is_module(source):
        from graphlab.pytorch.from_torch.convert import from_torch

        model = from_torch(source, example_input)
        # The converter numbers these from a counter of the whole process.
        names = (op.get_friendly_name() for op in all_ops(model))
        generated = {name for name in names if re.fullmatch(r"[A-Z]\w*_\d+(/.*|_\w+)?", name)}
        return Session(Graph(model, generated), type(source).__name__, extensions=extensions)
    raise LoadError(
        f"Cannot load a value of type {type(source).__name__}. Give a path, an ov.Model or a torch.nn.Module."
    )


def _from_model(source: ov.Model, extensions: Sequence[Any]) -> Session:
    generated = {op.get_name() for op in all_ops(source) if op.get_friendly_name() == op.get_name()}
    try:
        model = source.clone()
    except RuntimeError as error:
        raise LoadError(f"Cannot load this ov.Model, as it is not valid: {plain_reason(error)}.") from error
    return Session(Graph(model, generated), model.get_friendly_name(), extensions=extensions)


def _from_file(file: Path, weights: Any, extensions: Sequence[Any], mmap: bool) -> Session:
    suffix = file.suffix.lower()
    if suffix == ".graphlab":
        stored = session_file.load(file, extensions)
        session = Session(Graph(stored.model), file.name, frozen=stored.frozen, extensions=extensions)
        session._replay_stored(stored.edits, f"Cannot load '{file}'")
        while len(session.history) > stored.position:
            session.undo()
    elif suffix == ".json":
        from graphlab.formats.hipdnn.read import read_bundle

        model, inputs = read_bundle(file)
        generated = {op.get_name() for op in all_ops(model) if op.get_friendly_name() == op.get_name()}
        session = Session(Graph(model, generated), file.name, extensions=extensions, stored_inputs=inputs)
    else:
        loaded = read(file, weights=weights, extensions=extensions, mmap=mmap)
        session = Session(Graph(loaded.model, loaded.generated), file.name, extensions=extensions)
    history = session._history
    journal = session._autosave = Autosave(file, weights, extensions, history.edits)
    history.observe(lambda: journal.write(history.edits))
    session._source = file
    return session


def example() -> Session:
    """A session on the bundled model: a small classifier of fruit, with its normalization baked in.

    >>> gl.example().normalizations[0].channel_order
    (2, 1, 0)
    """
    return Session(Graph(ov.Core().read_model(MODEL)), MODEL.name)
