"""Where a session is among its edits, and moving from there: undo, redo and checkpoints.

Each edit knows the edit before it, so the edits of all checkpoints form a tree.
"""

import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from graphlab.edits.edit import Edit, path_to
from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.steps import Step
from graphlab.edits.storage.replay import live_steps, new_nodes
from graphlab.edits.storage.snapshot import Snapshot
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.shape_inference import Invalidation, mark_dirty_after, validate
from graphlab.errors import EditError, NotFoundError, Problem, plain_reason, warn
from graphlab.graph.garbage import gc_paused
from graphlab.graph.graph import Graph
from graphlab.text import join_names, unique_name

ORIGINAL = "original"


class Timeline:
    def __init__(self, graph: Graph, loaded: Snapshot | None = None) -> None:
        self.graph = graph
        self._loaded = loaded
        self.edits: list[Edit] = []
        """The applied edits, oldest first."""
        self.undone: list[Edit] = []
        """The edits that redo can apply again. The next one is last."""
        self.checkpoints: dict[str, Edit | None] = {}
        """The last edit of each, without `ORIGINAL`."""
        self._left: Edit | None = None
        """The state that a checkout left, which only redo leads back to."""
        self._live: weakref.WeakKeyDictionary[Edit, tuple[list[Step], Invalidation]] = (
            weakref.WeakKeyDictionary()
        )
        """The steps of each edit that was applied to this graph. One from a file or a copy has none yet."""
        self._transaction: Transaction | None = None
        self._observers: list[Callable[[], None]] = []
        self._muted = False
        # Jupyter may handle a click on another thread while a cell runs. It must not join that cell's edit.
        self._lock = threading.RLock()

    @property
    def loaded(self) -> Snapshot:
        """The model before any edit."""
        return self._loaded or self.keep_loaded()

    def keep_loaded(self) -> Snapshot:
        """Call this before the graph changes. Until then it can wait: the first paint does not need it."""
        with self._lock:
            self._loaded = self._loaded or Snapshot.of(self.graph)
            return self._loaded

    @property
    def original(self) -> Graph:
        """The graph of the model as loaded. Nothing may edit it."""
        return self.loaded.graph

    @property
    def last(self) -> Edit | None:
        return self.edits[-1] if self.edits else None

    def graph_at(self, last: Edit | None) -> Graph:
        """A new graph of the model after that edit, from the stored steps."""
        other = Timeline(self.loaded.new_graph(), self.loaded)
        other.go_to(last, "read an earlier state")
        return other.graph

    def resume(
        self, last: Edit | None, last_undone: Edit | None, checkpoints: Mapping[str, Edit | None]
    ) -> None:
        """Declare the edits that the graph already has, without applying any."""
        self.edits, self.checkpoints = path_to(last), dict(checkpoints)
        self.undone = path_to(last_undone)[len(self.edits) :][::-1]

    def observe(self, callback: Callable[[], None]) -> Callable[[], None]:
        """Call `callback` after each change of the edits or checkpoints. Returns a function to end this."""
        self._observers.append(callback)

        def stop() -> None:
            if callback in self._observers:
                self._observers.remove(callback)

        return stop

    def _notify(self) -> None:
        for callback in [] if self._muted else list(self._observers):
            callback()

    @contextmanager
    def notifying_once(self) -> Iterator[None]:
        """Call the observers at the end of the block, and not after each edit, undo or redo in it."""
        with self._lock:
            before, self._muted = self._muted, True
            try:
                yield
            finally:
                self._muted = before
                self._notify()

    def require_closed(self, what: str) -> None:
        if self._transaction:
            raise EditError(f"Cannot {what} inside a transaction. Do it after the `with` block.")

    # Undo and redo

    def undo(self) -> None:
        with self._lock:
            self.require_closed("undo")
            if not self.edits:
                raise EditError("Cannot undo: there are no edits.")
            self.go_to(self.edits[-1]._parent, "undo")

    def redo(self) -> None:
        with self._lock:
            self.require_closed("redo")
            if not self.undone:
                raise EditError("Cannot redo: nothing has been undone since the last edit.")
            self.go_to(self.undone[-1], "redo")

    def go_to(self, target: Edit | None, what: str = "go to that edit") -> None:
        """Make `target` the last applied edit. The edits that redo can apply after it stay."""
        with self._lock:
            self.require_closed(what)
            self.keep_loaded()
            line, path = [*self.edits, *reversed(self.undone)], path_to(target)
            shared = sum(ours is theirs for ours, theirs in zip(self.edits, path, strict=False))
            try:
                if any(edit not in self._live for edit in self.edits[shared:]):
                    self._rebuild()
                with uninterrupted():
                    self._move(self.edits[shared:], path[shared:])
                    self.edits = path
                    self.undone = line[len(path) :][::-1] if line[: len(path)] == path else []
            except (Problem, LookupError, TypeError, ValueError, RuntimeError) as error:
                reason = f"the stored history does not fit the model ({plain_reason(error)})"
                raise EditError(
                    f"Cannot {what}: {reason}. The model is as it was.", code="history"
                ) from error
            self._notify()

    def _move(self, back: list[Edit], forward: list[Edit]) -> None:
        graph, done, pending = self.graph, list[Step](), Invalidation.NONE
        dirty, replayed = graph.watch(), {}
        nodes = new_nodes(edit._stored for edit in forward if edit._stored and edit not in self._live)
        try:
            for edit, undo in [
                *((each, True) for each in reversed(back)),
                *((each, False) for each in forward),
            ]:
                steps, level = self._live.get(edit) or (None, Invalidation.SHAPES)
                # An edit that changes no shape relies on those of the nodes that it takes out and puts back.
                if pending and level < Invalidation.SHAPES:
                    self._infer(pending, dirty)
                    pending = Invalidation.NONE
                pending, start = max(pending, level), len(done)
                if steps is not None:
                    to_apply = (each.inverse() for each in reversed(steps)) if undo else iter(steps)
                elif stored := edit._stored:
                    to_apply = live_steps(graph, stored, nodes.pop(stored.nodes, None))
                else:
                    raise ValueError("OpenVINO could not copy the new nodes of an edit")
                for step in to_apply:
                    step.apply(graph)
                    done.append(step)
                if steps is None:
                    replayed[edit] = done[start:], level
            if (mismatch := self._infer(pending, dirty)) and replayed:
                raise ValueError(mismatch)
        except BaseException:
            for step in reversed(done):
                step.inverse().apply(graph)
            self._infer(Invalidation.SHAPES, dirty)
            raise
        self._live.update(replayed)

    def _infer(self, level: Invalidation, dirty: set[str]) -> str | None:
        mismatch = validate(self.graph) if level >= Invalidation.VALUES else None
        if level >= Invalidation.SHAPES:
            mark_dirty_after(self.graph, list(dirty))
        return mismatch.reason if mismatch else None

    def _rebuild(self) -> None:
        """Get the live steps of the applied edits, by applying their stored steps to the model as loaded."""
        with gc_paused():
            other = Timeline(self.loaded.new_graph(), self.loaded)
            other._move([], self.edits)
        if other.graph.structure_checksum() != self.graph.structure_checksum():
            raise ValueError("it leads to other nodes")
        with uninterrupted():
            self.graph.take_over(other.graph)
            self._live = other._live

    # Checkpoints

    def checkpoint_edit(self, name: object) -> Edit | None:
        if name != ORIGINAL and not (isinstance(name, str) and name in self.checkpoints):
            known = join_names([ORIGINAL, *self.checkpoints], most=12)
            raise NotFoundError(f"There is no checkpoint named {name!r}. The checkpoints are {known}.")
        return self.checkpoints.get(str(name))

    def checkpoint(self, name: str, *, delete: bool = False) -> None:
        with self._lock:
            self.require_closed("change a checkpoint")
            if not isinstance(name, str) or not name.strip():
                raise EditError("Cannot make a checkpoint: its name must be text, and not empty.")
            if name in (ORIGINAL, "current"):
                state = "as loaded" if name == ORIGINAL else "as it is now"
                raise EditError(f"Cannot change the checkpoint {name!r}: that name means the model {state}.")
            if delete:
                self.checkpoint_edit(name)
                del self.checkpoints[name]
            else:
                others = {key: edit for key, edit in self.checkpoints.items() if key != name}
                if kept := self._name_if_lost(
                    self.checkpoints.get(name), f"{name} (earlier)", self.last, others
                ):
                    warn(f"There was a checkpoint {name!r} with other edits. It is named {kept!r} now.")
                    self.checkpoints[kept] = self.checkpoints[name]
                self.checkpoints[name] = self.last
            self._notify()

    def checkout(self, name: str) -> None:
        with self.notifying_once():
            self.require_closed("check out a checkpoint")
            target, left = self.checkpoint_edit(name), self._left if self._left in self.undone else self.last
            on_the_line = target is None or target in self.edits or target in self.undone
            kept = (
                None if on_the_line else self._name_if_lost(left, "before checkout", target, self.checkpoints)
            )
            if kept:
                warn(f"The edits that you left were in no checkpoint. They are the checkpoint {kept!r} now.")
            self.go_to(target, f"check out {name!r}")
            self._left = left if on_the_line else None
            if kept:
                self.checkpoints[kept] = left

    def checkpoints_to_autosave(self) -> dict[str, Edit | None]:
        """The checkpoints, and one more for edits that a checkout has left and that no checkpoint has."""
        left = self._left if self._left and self._left in self.undone else None
        kept = self._name_if_lost(left, "before checkout", self.last, self.checkpoints)
        return self.checkpoints | ({kept: left} if kept else {})

    def merge(self, last: Edit | None, checkpoints: Mapping[str, Edit | None]) -> str | None:
        """Go to another session's state and take its checkpoints. Returns the one that keeps this state."""
        with self.notifying_once():
            left = self._left if self._left in self.undone else self.last
            self.go_to(last, "apply them")
            for name, edit in checkpoints.items():
                if self.checkpoints.get(name, edit) is not edit:
                    name = unique_name(name, self.checkpoints, start=2, separator=" ")
                self.checkpoints[name] = edit
            if kept := self._name_if_lost(left, "before restore", last, self.checkpoints):
                self.checkpoints[kept] = left
            return kept

    def _name_if_lost(
        self, edit: Edit | None, name: str, last: Edit | None, checkpoints: Mapping[str, Edit | None]
    ) -> str | None:
        """A free checkpoint name, if `edit` leads neither to `last` nor to one of the checkpoints."""
        if edit is None or any(edit in path_to(end) for end in (last, *checkpoints.values())):
            return None
        return unique_name(name, self.checkpoints, start=2, separator=" ")
