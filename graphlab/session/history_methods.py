"""The methods of a `Session` that undo and group its edits, and keep variants of the model."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from graphlab.edits.edit import Edit
from graphlab.edits.ops.apply import apply
from graphlab.edits.registry import edit_op
from graphlab.edits.timeline import ORIGINAL
from graphlab.session.state import SessionState


class HistoryMethods(SessionState):
    @property
    def history(self) -> list[Edit]:
        """The applied edits, oldest first, whether clicked or typed."""
        return list(self._history.edits)

    def undo(self) -> None:
        """Undo the last edit. Raises `EditError` if there is none.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.undo()
        >>> s["relu1"]
        <Relu 'relu1'>
        """
        self._history.undo()

    def redo(self) -> None:
        """Apply the last undone edit again. A new edit clears the edits that could be redone.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.undo()
        >>> s.redo()
        >>> "relu1" in s
        False
        """
        self._history.redo()

    @contextmanager
    def transaction(self, *, reserved: Iterable[str] | None = None) -> Iterator[None]:
        """Group the edits in the block into one undo step. Shapes and types are checked only at its end.

        An exception rolls all of it back. A nested transaction joins the outermost. Scripts use
        `reserved`: the names that new nodes avoid, in place of the names in the model as loaded.

        >>> s = gl.example()
        >>> with s.transaction():  # Keep 8 of the last convolution's channels.
        ...     s.set_value("conv4_w", s["conv4_w"].outputs[0].value[:8])
        ...     s.set_value("conv4_b", s["conv4_b"].outputs[0].value[:, :8])
        ...     s.set_value("dense_w", s["dense_w"].outputs[0].value[:, :8])
        >>> s["average"].outputs[0].shape
        (None, 8)
        """
        names = None if reserved is None else frozenset(reserved)
        with self._history.edit("finish the transaction", group="transaction", reserved=names):
            yield

    def copy(self) -> Self:
        """An independent session with the same history and checkpoints. It shares the weights.

        >>> s = gl.example()
        >>> other = s.copy()
        >>> other.remove("relu1")
        >>> "relu1" in s
        True
        """
        return self._autosave_copy(self._copy())

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    @property
    def checkpoints(self) -> list[str]:
        """The names of the checkpoints, in the order of their making. `"original"` is the model as loaded."""
        return [ORIGINAL, *self._history.checkpoints]

    def checkpoint(self, name: str, *, delete: bool = False) -> None:
        """Name the present state, so that `checkout` leads back to it whatever you edit or undo.

        Checkpoints share their weights, and are saved and autosaved. With `delete`, the name is removed.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.checkpoint("no relu1")
        >>> s.checkpoints
        ['original', 'no relu1']
        """
        self._history.checkpoint(name, delete=delete)

    def checkout(self, name: str) -> None:
        """Go to a checkpoint. `history` and `script()` then describe the way there.

        If redo cannot lead back to the edits that you leave, they are kept as a checkpoint, with a warning.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.checkpoint("no relu1")
        >>> s.checkout("original")
        >>> "relu1" in s
        True
        """
        self._history.checkout(name)

    @edit_op
    def apply(self, function: Any) -> None:
        """Change the whole model with a function, as one edit: NNCF, `PrePostProcessor` or a pass.

        The function gets an independent `ov.Model`, and changes it or returns another. Nodes that keep their
        names keep their frozen marks, and unchanged weights stay shared. It warns if a locked node changed.
        Given an `ov.Model` or a `Session` in place of a function, the model becomes equal to that.

        >>> s = gl.example()
        >>> s.apply(lambda model: model.reshape([2, 3, 32, 32]))
        >>> s.outputs[0].shape
        (2, 8)
        """
        apply(self._history, function._graph if isinstance(function, SessionState) else function)
