"""The edits of a session: applying each one atomically, undo and redo."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from functools import cache

import numpy as np

from graphlab.edits.build.dead_state import drop_dead_state
from graphlab.edits.calls import RESULT_OF_EDIT, Call
from graphlab.edits.edit import Edit
from graphlab.edits.interrupts import uninterrupted
from graphlab.edits.provenance import Origin, Provenance, trace
from graphlab.edits.steps import SetParameter, Step
from graphlab.edits.storage.snapshot import Snapshot
from graphlab.edits.storage.stored_steps import store
from graphlab.edits.timeline import Timeline
from graphlab.edits.transaction import Transaction
from graphlab.edits.validate.control_flow_cache import BranchInputs
from graphlab.edits.validate.control_flow_checks import unread_slice_warnings
from graphlab.edits.validate.quantized_consumers import second_consumer_warning
from graphlab.edits.validate.runtime_checks import runtime_failure
from graphlab.edits.validate.shape_inference import Invalidation
from graphlab.edits.validate.state import fixed_state_warning, require_fitting_state, unread_variables
from graphlab.errors import EditError, EditRejected, FrozenError, GraphlabError, warn
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.graph.names import output_name
from graphlab.opset.dtypes import format_output


class History(Timeline):
    def __init__(self, graph: Graph, loaded: Snapshot | None = None) -> None:
        super().__init__(graph, loaded)
        self.same_normalization: Callable[[str, str], bool] = lambda first, second: False
        """Whether two nodes belong to one normalization. A higher layer knows that."""
        self.view_only = ""
        """If not empty, the reason why the model cannot be edited, run or exported."""
        self.wait_for_weights: Callable[[], str] = lambda: ""
        """Returns once the weights are in memory, with "" or the reason why they cannot be used."""
        self._write_only = unread_variables(graph)

    def copy_at(self, last: Edit | None) -> "History":
        """An independent history with the same checkpoints, in which that edit is the last applied one."""
        with self._lock:
            self.require_closed("copy the session")
            present = last is self.last
            other = History((Snapshot.of(self.graph) if present else self.loaded).new_graph(), self.loaded)
            other.resume(last if present else None, None, self.checkpoints)
        other.view_only, other.wait_for_weights = self.view_only, self.wait_for_weights
        other.go_to(last, "copy the session")
        return other

    def provenance(self) -> Provenance:
        steps: list[Step] = []
        for edit in self.edits:
            steps += edit._stored.provenance if edit._stored else self._live[edit][0]
        return trace(self.original, [*steps, *(self._transaction.steps if self._transaction else ())])

    def loaded_names(self) -> dict[str, str]:
        """From current names to names as loaded. It includes replacements, but not added nodes."""
        renamed, known = self.provenance().renamed, self.original.records
        moved = set(renamed.values())
        return {
            name: old
            for name in self.graph.records
            if (old := renamed.get(name, name)) in known and (name in renamed or name not in moved)
        }

    def input_origins(self) -> dict[str, Origin]:
        origins = self.provenance().origins
        return {name: origins[name] for name in self.graph.parameters if name in origins}

    def fixed_inputs(self) -> dict[str, np.ndarray]:
        return self.provenance().fixed

    @contextmanager
    def edit(
        self, what: str, *, group: str | None = None, accepted: bool = False, reserved: Set[str] | None = None
    ) -> Iterator[Transaction]:
        """Open one edit. An exception rolls back, and `EditRejected` becomes `Cannot <what>: <reason>.`.

        With `group`, the edits inside are stored as one under that name, and validated only at the end.
        `accepted` is for an edit that was accepted before, as one of format version 1 was: it skips the
        runtime checks. `reserved` replaces the names that new nodes avoid.
        """
        self._require_weights(EditError, what)
        with self._lock, self._open_transaction(what, group, accepted) as tx:
            if reserved is not None:
                tx.reserved = reserved
            yield tx

    @contextmanager
    def _open_transaction(self, what: str, group: str | None, accepted: bool) -> Iterator[Transaction]:
        self.keep_loaded()
        outermost = self._transaction is None
        tx = self._transaction or Transaction(self.graph, self.same_normalization)
        tx.accepted |= outermost and accepted
        outputs, dirty = (self._outputs(), self.graph.watch()) if outermost else ({}, set[str]())
        short_loops = unread_slice_warnings(self.graph) if outermost else {}
        savepoint = len(tx.steps), len(tx.calls), len(tx.warnings)
        branches = BranchInputs(self.graph)
        flags = tx.defer_checks, tx.ignore_locks
        tx.defer_checks |= group is not None
        try:
            self._transaction = tx
            yield tx
            tx.drop_dangling()
            if outermost:
                rewired = set(dirty)  # Shape inference adds every node that gets another shape.
                self._check(tx, dirty)
                if not tx.accepted and (
                    text := second_consumer_warning(self.graph, rewired, lambda: self.original)
                ):
                    tx.warnings.append(text)
                self._warn(tx, outputs, short_loops)
                if change := branches.change():
                    tx.steps.append(change)
            else:
                tx.inference.infer_valid_shapes()
        except BaseException as error:
            with uninterrupted():
                self._roll_back(tx, branches, *savepoint, outermost=outermost)
            if isinstance(error, EditRejected):
                error_type = FrozenError if error.code == FrozenError.code else EditError
                rejected = error._wrapped(error_type, f"Cannot {what}: ")
                rejected.nodes = rejected.nodes or list(tx.named)
                raise rejected from error.__cause__
            raise
        else:
            if outermost and tx.calls:
                with uninterrupted():
                    self._keep(tx, group or tx.calls[0].verb)
        finally:
            tx.defer_checks, tx.ignore_locks = flags
            tx.freed_names.clear()
            if outermost:
                self._transaction = None
        if outermost and tx.calls:
            self._notify()

    def _keep(self, tx: Transaction, verb: str) -> None:
        calls = tuple(tx.calls)
        if [call.verb for call in calls] == ["apply"]:
            # The stored steps have the new model already.
            calls = (Call("apply", (RESULT_OF_EDIT,)),)
        try:
            stored = store(self.graph, tx.steps)
        except RuntimeError:
            stored = None
        edit = Edit(verb, calls, stored, tx.named, self.last, None, tx.new_names)._with_reserved(
            self.graph.reserved
        )
        self._live[edit] = tx.steps, tx.inference.invalidation
        self.edits.append(edit)
        self.undone.clear()

    def _outputs(self) -> dict[str, str]:
        graph = self.graph
        return {
            output_name(graph, name): format_output(graph.output(graph.records[name].sources[0]))
            for name in graph.results
        }

    def _check(self, tx: Transaction, dirty: set[str]) -> None:
        if not self.graph.results:
            raise EditRejected("the model would have no outputs")
        drop_dead_state(tx, self._write_only)
        changed = dirty if tx.inference.ranks_changed else set(dirty)
        mismatch, graph = tx.inference.infer_shapes(), self.graph
        shapes = {name: graph.output((name, 0)).get_partial_shape() for name in graph.results if mismatch}
        if [name for name, shape in shapes.items() if tx.drop_layout_unless_it_fits(name, shape)]:
            mismatch = tx.inference.infer_shapes()
        if mismatch:
            hint = f". {tx.hint}" if tx.hint and not tx.defer_checks else ""
            raise EditRejected(mismatch.reason + hint, nodes=mismatch.nodes) from mismatch.cause
        if tx.inference.invalidation is Invalidation.SHAPES:
            require_fitting_state(graph)
        if not tx.accepted:
            self._run_runtime_checks(changed, dirty - changed)

    def _warn(self, tx: Transaction, outputs: dict[str, str], short_loops: dict[NodeRecord, str]) -> None:
        """`outputs` and `short_loops` are from before the edit."""
        tx.warnings += sorted(
            f"The Loop {loop.name!r} {how}. Change its trip count to read them all."
            for loop, how in unread_slice_warnings(self.graph).items()
            if short_loops.get(loop) != how
        )
        reshaped = any(isinstance(step, SetParameter) for step in tx.steps)
        if reshaped and (warning := fixed_state_warning(self.graph)):
            tx.warnings.append(warning)
        moved = [
            f"{name!r} from {outputs[name]} to {now}"
            for name, now in self._outputs().items()
            if outputs.get(name, now) != now
        ]
        if moved:
            more = f", and {len(moved) - 3} more" if len(moved) > 3 else ""
            tx.warnings.append(f"This edit changed the output {', '.join(moved[:3])}{more}.")
        # Before the edit is kept, so that a warning turned into an error leaves the model as it was.
        for message in {str(each): each for each in tx.warnings}.values():
            warn(message)

    def _run_runtime_checks(self, changed: set[str], resized: set[str]) -> None:
        names = cache(self.loaded_names)

        def as_loaded(name: str) -> NodeRecord | None:
            return self.original.records[names()[name]] if name in names() else None

        if reason := runtime_failure(self.graph, changed, resized, as_loaded):
            raise EditRejected(reason)

    def _roll_back(
        self,
        tx: Transaction,
        branches: BranchInputs,
        steps: int,
        calls: int,
        warnings: int,
        *,
        outermost: bool,
    ) -> None:
        dirty = self.graph.watch()
        tx.roll_back(steps)
        if change := branches.change():
            change.inverse().apply(self.graph)
        del tx.calls[calls:], tx.warnings[warnings:]
        if outermost:
            self._infer(tx.inference.invalidation, dirty)
        elif dirty and tx.inference.invalidation:
            tx.inference.invalidate(dirty)
            tx.inference.infer_valid_shapes()

    def _require_weights(self, error: type[GraphlabError], what: str) -> None:
        if reason := self.view_only or self.wait_for_weights():
            raise error(f"Cannot {what}: {reason}.", code="view_only")

    def require_valid(self, error: type[GraphlabError], what: str) -> None:
        """Raise if the model has no weights, or an open transaction has left a shape or type mismatch."""
        self._require_weights(error, what)
        if self._transaction and (mismatch := self._transaction.inference.infer_shapes()):
            raise error(f"Cannot {what} in the middle of this transaction: {mismatch.reason}.")
