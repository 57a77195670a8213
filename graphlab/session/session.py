"""`Session`: a model with its history, and the methods that check it, copy it and write it."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import openvino as ov

from graphlab.analysis.compare.compare import compare
from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.diff import Diff, diff
from graphlab.analysis.profile import Profile, profile
from graphlab.edits.edit import VERBS
from graphlab.edits.history import History
from graphlab.edits.ops import cut
from graphlab.errors import EditError, ExportError, GraphlabWarning, LoadError, RunError
from graphlab.formats.registry import export
from graphlab.graph.graph import Graph
from graphlab.normalization.cache import NormalizationCache
from graphlab.persistence import session_file
from graphlab.persistence.after_export import calls_after_reloading
from graphlab.persistence.autosave import Autosave
from graphlab.persistence.renumbering import renumbered
from graphlab.persistence.script_file import script_text, write_script
from graphlab.persistence.serialize import Recorded, recorded
from graphlab.pytorch.optional import require_torch
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.run import run, tensor_values
from graphlab.session.edit_methods import EditMethods

if TYPE_CHECKING:
    from graphlab.widgets import Editor


class Session(EditMethods):
    """A model, and the edits made to it. `gl.load` makes one. In a notebook it displays as the editor.

    An edit happens whole, or is refused with an `EditError` and changes nothing.

    >>> s = gl.example()
    >>> s.replace("relu1", "Gelu")
    <Gelu 'relu1'>
    >>> s.compare().first_divergence
    <Gelu 'relu1'>
    """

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
        tracker = self._normalizations = NormalizationCache(graph)
        if frozen is None:
            frozen = dict.fromkeys(self._nodes_that_loading_freezes(), True)
        self._frozen_on_load = {node: locked for node, locked in frozen.items() if node in graph.records}
        graph.frozen.update(self._frozen_on_load)

        def together(first: str, second: str) -> bool:
            found = tracker.containing(first)
            return found is not None and found is tracker.containing(second)

        self._history = History(graph, together)

    def _nodes_that_loading_freezes(self) -> list[str]:
        return [node.name for found in self._normalizations.inputs() for node in found.nodes]

    # Copying and joining

    def copy(self) -> "Session":
        """An independent session with the same history. It shares the weights.

        >>> s = gl.example()
        >>> other = s.copy()
        >>> other.remove("relu1")
        >>> "relu1" in s
        True
        """
        self._history.require_closed("copy the session")
        twin = self._as_loaded()
        twin._replay(recorded(self._history.edits))
        return twin

    def _as_loaded(self) -> "Session":
        return Session(
            Graph(self._history.loaded.clone()),
            self._name,
            frozen=self._frozen_on_load,
            extensions=self._extensions,
            stored_inputs=self._stored_inputs,
        )

    def __copy__(self) -> "Session":
        return self.copy()

    def __deepcopy__(self, _: object) -> "Session":
        return self.copy()

    def split(self, at: Any) -> tuple["Session", "Session"]:
        """Two new sessions: up to a tensor, or a list of them, and after. This one stays as it is.

        Every tensor that crosses, such as a skip connection, has the same name in both.

        >>> head, tail = gl.example().split("relu2")
        >>> [tensor.name for tensor in head.outputs] == [tensor.name for tensor in tail.inputs]
        True
        """
        cuts = cut.halves(self._graph, at)
        head, tail = self.copy(), self.copy()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", GraphlabWarning)
            head.cut(outputs=cuts.head_outputs)
            tail.cut(cuts.tail_inputs, cuts.tail_outputs)
        return head, tail

    def append(self, other: Any, connect: Mapping[Any, Any] | None = None) -> None:
        """Feed this model's outputs to another's inputs: in order, or by `{output: input}`.

        `other` is a `Session`, or anything that `gl.load` opens. Its outputs replace those that feed it.

        >>> head, tail = gl.example().split("relu2")
        >>> head.append(tail)
        >>> head.compare(other=gl.example()).equal
        True
        """
        frozen = dict(other._graph.frozen) if isinstance(other, Session) else {}
        model = other if isinstance(other, ov.Model) else self._session_of(other).to_openvino()
        with self._history.edit("append that model", group="append"):
            names = cut.append(self._history, model, connect)
            for lock in (True, False):
                kept = (names.get(name) for name in frozen if frozen[name] == lock)
                self.freeze([self[name] for name in kept if name in self._graph.records], lock=lock)

    def _session_of(self, other: Any) -> "Session":
        from graphlab.session.load import load

        return other if isinstance(other, Session) else load(other, extensions=self._extensions)

    # Replaying

    def _replay(self, edits: Iterable[Recorded]) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", GraphlabWarning)
            for label, calls in edits:
                with self._history.edit("repeat an edit", group=label, accepted=True):
                    for call in calls:
                        if call.verb not in VERBS:
                            raise EditError(f"Cannot repeat an edit: {call.verb!r} is no verb.")
                        getattr(self, call.verb)(*call.args, **call.kwargs)

    def _replay_stored(self, edits: Sequence[Recorded], failure: str) -> None:
        """Replay edits from a file, all or none."""
        history = self._history
        earlier, kept = recorded(history.edits), len(history.edits)
        for number, (label, calls) in enumerate(edits, 1):
            try:
                if calls:
                    self._replay([(label, calls)])
                else:  # The journal's `UNDO`.
                    history.undo()
                    kept = min(kept, len(history.edits))
            except Exception as error:  # The arguments in a damaged file may be anything.
                while len(history.edits) > kept:
                    history.undo()
                history.undone.clear()
                self._replay(earlier[kept:])
                raise LoadError(f"{failure}: edit {number} of {len(edits)} does not fit. {error}") from error

    @property
    def _restorable(self) -> list[Recorded]:
        """The unsaved edits that an earlier kernel made to this file."""
        return self._autosave.pending(partial(renumbered, self)) if self._autosave else []

    def _restore(self) -> None:
        if self._autosave:
            self._autosave.warn_if_outdated()
        self._replay_stored(self._restorable, f"Cannot restore the edits to '{self._name}'")
        self._decline_restore()

    def _decline_restore(self) -> None:
        if self._autosave:
            self._autosave.discard()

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

    # Checking

    @cached_property
    def _runtime(self) -> SessionRuntime:
        return SessionRuntime(self._history, self._normalizations, self._extensions, self._stored_inputs)

    def run(
        self, inputs: Any = None, *, tensors: Any = None, device: str = "CPU", precision: str = "f32"
    ) -> dict[str, np.ndarray]:
        """`{name: array}` of the outputs, or of any `tensors`. The model runs in a worker process.

        `inputs` is an array, a picture file, or a list or dict of them. Without it they are seeded values.

        >>> images, labels = gl.example_data(4)
        >>> gl.example().run(images)["probabilities"].argmax(1).tolist()
        [0, 1, 2, 3]
        """
        self._history.require_valid(RunError, "run the model")
        return run(self._runtime, inputs, tensors=tensors, device=device, precision=precision)

    def compare(
        self,
        inputs: Any = None,
        *,
        other: Any = None,
        adapt: bool = True,
        rtol: float = 1e-4,
        atol: float = 1e-5,
        device: str = "CPU",
        progress: Callable[..., None] | None = None,
    ) -> Comparison:
        """How far the outputs are from those of the model as loaded, or of `other`, and where that begins.

        `inputs` are the original's. With `adapt`, the edited model gets their equivalent.

        >>> s = gl.example()
        >>> _ = s.remove_normalization()
        >>> s.compare().equal, s.compare(adapt=False).equal
        (True, False)
        """
        against = None if other is None else self._session_of(other)._runtime
        return compare(
            self._runtime,
            inputs,
            other=against,
            adapt=adapt,
            rtol=rtol,
            atol=atol,
            device=device,
            progress=progress,
        )

    def diff(self, other: Any = None) -> Diff:
        """The nodes that were added, removed and changed, against the model as loaded or `other`.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.diff().removed
        ['relu1']
        """
        return diff(self._runtime, None if other is None else self._session_of(other)._runtime)

    def profile(
        self,
        inputs: Any = None,
        *,
        device: str = "CPU",
        precision: str = "f32",
        progress: Callable[..., None] | None = None,
    ) -> Profile:
        """The seconds that each node takes, and the whole model's latency before and after the edits.

        >>> gl.example().profile()["conv1"] >= 0
        True
        """
        return profile(self._runtime, inputs, device=device, precision=precision, progress=progress)

    # Exporting

    def export(self, path: str | os.PathLike[str], *, precision: str | None = None) -> None:
        """Write the model, by suffix: `.xml` IR, `.onnx`, `.py` PyTorch source, or a `.json` hipDNN bundle.

        Earlier files are replaced only once the new ones are whole, so exporting over the loaded file is
        safe. An IR's precision changes only with `"fp16"` or `"fp32"`.

        >>> gl.example().export("model.xml")
        """
        self._history.require_valid(ExportError, "export")
        written = export(
            self._graph, path, precision, self._extensions, lambda refs: tensor_values(self._runtime, refs)
        )
        if self._autosave:
            missing = calls_after_reloading(self._graph, self._nodes_that_loading_freezes())
            self._autosave.stored(written, self._history.edits, missing, self._graph.reserved)

    def to_openvino(self) -> ov.Model:
        """An independent `ov.Model`. It shares the weights.

        >>> gl.example().to_openvino().input(0).any_name
        'image'
        """
        self._history.require_valid(ExportError, "copy the model")
        return self._graph.model.clone()

    def to_torch(self, *, fallback: bool = False) -> Any:
        """A trainable `torch.nn.Module`. It takes the inputs in order. Frozen constants are its buffers.

        Operators with no PyTorch form raise `ExportError`. With `fallback` they run in OpenVINO, without
        gradients.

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

    # Displaying

    def editor(self) -> "Editor":
        """A new editor, which is what the session displays as. All open ones follow every edit.

        >>> editor = gl.example().editor()
        >>> editor.selection = ["conv1"]
        """
        from graphlab.widgets import Editor

        return Editor(self)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from graphlab.widgets import Editor

        return Editor(self, transient=True)._repr_mimebundle_(**options)
