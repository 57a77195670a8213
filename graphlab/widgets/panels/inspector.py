"""`Inspector`: all about what is selected, and the verbs that apply to it."""

from functools import partial
from typing import Any

import traitlets

from graphlab.graph.graph import TensorRef
from graphlab.widgets import commands
from graphlab.widgets.canvas.commands import Edge
from graphlab.widgets.commands import Offer
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.panels.inspector_pages import Details
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.selection import Focus
from graphlab.widgets.vdom import body, button, tag

_FEW = 5
"""So many verbs fit in two rows."""


class Inspector(Panel):
    """Shows the nodes in `selection`, or the whole model if there are none, and edits them.

    A node has its attributes in typed fields, and links to its neighbours. A weight has its types,
    statistics and histogram, and so has any tensor after a run.

    >>> import ipywidgets
    >>> from graphlab.widgets import GraphView, Inspector
    >>> s = gl.example()
    >>> view, inspector = GraphView(s), Inspector(s)
    >>> _ = ipywidgets.link((view, "selection"), (inspector, "selection"))
    >>> view.selection = ["conv1"]
    >>> inspector.selection
    ['conv1']
    """

    _picked = traitlets.Tuple((None, None, None))
    """What the canvas knows beyond the selection: the output, the edge and the group."""

    def _begin(self) -> None:
        self._all_verbs = False
        self._offered: list[Offer] = []
        self._taken: tuple[str, list[Offer]] | None = None
        """The last verb that was pressed for this selection, and all that were on offer then."""
        self._asked: TensorRef | None = None
        """The tensor for whose sake the model was run."""

    @traitlets.observe("_picked")
    def _repicked(self, _: object) -> None:
        self._taken = None
        self._open(None)

    def _selected(self, change: object) -> None:
        self._taken = None
        super()._selected(change)

    def _pick(self, names: list[str], output: str | None, edge: Edge | None, group: str | None) -> None:
        hidden, self._hidden = self._hidden, True
        try:
            self._picked, self.selection = (output, edge, group), names
        finally:
            self._hidden = hidden

    def _ran(self, result: Any) -> None:
        self._forget()
        self._refresh()

    def _take(self, offer: Offer) -> object:
        self._taken = (offer.label, self._offered)
        result = offer.action()
        if isinstance(result, Form):
            self._open(result)
        return result

    def _in_their_places(self, verbs: list[Offer]) -> list[Offer]:
        """A verb that has used itself up keeps its place, or a second click there would run its neighbour."""
        label, before = self._taken or ("", [])
        now, earlier = [each.label for each in verbs], [each.label for each in before]
        # A new verb, such as Drop output after Mark as output, takes the place by itself.
        if label in now or label not in earlier or not set(earlier).issuperset(now):
            return verbs
        fresh = {each.label: each for each in verbs}
        return [fresh.get(each.label, each) for each in before]

    def _toggle_verbs(self) -> None:
        self._all_verbs = not self._all_verbs

    def _draw(self) -> list[Any]:
        focus = Focus(self._session, self.selection, *self._picked)
        live = [*([] if self._in_editor else commands.main(focus)), *commands.further(focus)]
        verbs = self._offered = self._in_their_places(live)
        rare = [each for each in verbs if each.rare] if len(verbs) > _FEW else []
        verbs = [each for each in verbs if each not in rare] + rare * self._all_verbs
        controls = [
            button(each.label, partial(self._take, each), title=each.hint)
            if each in live
            else tag("button", each.label, type="button", style="button", disabled=True)
            for each in verbs
        ]
        if rare:
            controls.append(button("Less" if self._all_verbs else "More", self._toggle_verbs, "quiet"))
        about = str((focus.names[:1], len(focus.names), focus.output, focus.edge))
        return [
            body(Details(self, focus).page(), key=about),
            controls and tag("div", controls, style="footer", role="group", aria_label="Edit"),
        ]
