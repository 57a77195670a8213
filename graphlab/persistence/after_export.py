"""A session's edits as edits to the file that it exported over its source."""

import warnings
import weakref
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from graphlab.edits.calls import Call
from graphlab.edits.edit import Edit
from graphlab.edits.history import History
from graphlab.edits.ops.apply import replace_model
from graphlab.errors import GraphlabWarning
from graphlab.graph.graph import Graph
from graphlab.graph.names import serialize_node
from graphlab.persistence.serialize import edits_to


class ExportedSource:
    """Each state up to the export becomes one edit from the new file, and later edits follow it unchanged.

    For the exported state itself, that edit brings back what the file does not hold, such as frozen marks.
    """

    def __init__(self, history: History, loaded: History, load: Callable[[], History], path: Path) -> None:
        """`loaded` is what loading the new file gives, and `load` loads it again."""
        self._up_to_export = {None, *history.edits}
        self._load, self._reserved = load, loaded.graph.reserved
        # An IR has all the runtime info that a later export would have.
        self._rt_info = path.suffix.lower() != ".xml"
        self._roots = {history.last: self._edit_to(history.graph, loaded)}
        self._later: weakref.WeakKeyDictionary[Edit, Edit] = weakref.WeakKeyDictionary()

    def translate(self, edit: Edit | None, history: History) -> Edit | None:
        if edit in self._up_to_export:
            if edit not in self._roots:
                self._roots[edit] = self._edit_to(history.graph_at(edit), self._load())
            return self._roots[edit]
        assert edit is not None
        for each in edits_to([edit], self._later):
            if each not in self._up_to_export:
                parent = self.translate(each._parent, history)
                self._later[each] = replace(each, _parent=parent)._with_reserved(self._reserved)
        return self._later[edit]

    def _edit_to(self, target: Graph, loaded: History) -> Edit | None:
        with (
            warnings.catch_warnings(action="ignore", category=GraphlabWarning),
            loaded.edit("store the edits", accepted=True),
        ):
            replace_model(loaded, target, rt_info=self._rt_info)
        edit = loaded.edits[-1]
        steps = edit._stored.steps if edit._stored else None
        if steps is None or any(step["step"] != "mark" for step in steps):
            return edit
        calls = []
        for locked in (None, True, False):
            if names := tuple(serialize_node(target, s["name"]) for s in steps if s["locked"] is locked):
                options = {"lock": False} if locked is False else {}
                calls.append(Call("unfreeze" if locked is None else "freeze", names, options))
        return replace(edit, verb="transaction", _calls=tuple(calls)) if calls else None
