"""The methods of a `Session` that undo, group, copy and replay its edits."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Self

from graphlab.edits.edit import Edit
from graphlab.edits.registry import EDIT_OPS
from graphlab.errors import EditError, GraphlabWarning, LoadError
from graphlab.persistence.renumbering import renumbered
from graphlab.persistence.serialize import Recorded, recorded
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
    def transaction(self) -> Iterator[None]:
        """Group the edits in the block into one undo step. Shapes and types are checked only at its end.

        An exception rolls all of it back. A nested transaction joins the outermost.

        >>> s = gl.example()
        >>> with s.transaction():  # Keep 8 of the last convolution's channels.
        ...     s.set_value("conv4_w", s["conv4_w"].outputs[0].value[:8])
        ...     s.set_value("conv4_b", s["conv4_b"].outputs[0].value[:, :8])
        ...     s.set_value("dense_w", s["dense_w"].outputs[0].value[:, :8])
        >>> s["average"].outputs[0].shape
        (None, 8)
        """
        with self._history.edit("finish the transaction", group="transaction"):
            yield

    def copy(self) -> Self:
        """An independent session with the same history. It shares the weights.

        >>> s = gl.example()
        >>> other = s.copy()
        >>> other.remove("relu1")
        >>> "relu1" in s
        True
        """
        self._history.require_closed("copy the session")
        session = self._as_loaded()
        session._replay(recorded(self._history.edits))
        return session

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def _replay(self, edits: Iterable[Recorded]) -> None:
        with warnings.catch_warnings(action="ignore", category=GraphlabWarning):
            for label, calls in edits:
                with self._history.edit("repeat an edit", group=label, accepted=True):
                    for call in calls:
                        if call.verb not in EDIT_OPS:
                            raise EditError(f"Cannot repeat an edit: {call.verb!r} is not an edit.")
                        getattr(self, call.verb)(*call.args, **call.kwargs)

    def _replay_stored(self, edits: Sequence[Recorded], failure: str) -> None:
        """Replay edits from a file, all or none."""
        history = self._history
        earlier, kept = recorded(history.edits), len(history.edits)
        for number, (label, calls) in enumerate(edits, 1):
            try:
                if calls:
                    self._replay([(label, calls)])
                else:  # The autosave's `UNDO`.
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
