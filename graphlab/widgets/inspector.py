"""`Inspector`: all about what is selected, and the verbs that apply to it."""

from functools import partial
from typing import Any

import traitlets

from graphlab.graph.index import Ref
from graphlab.widgets import offers
from graphlab.widgets.details import Details
from graphlab.widgets.focus import Focus
from graphlab.widgets.forms import Form
from graphlab.widgets.markup import body, button, tag
from graphlab.widgets.offers import Offer
from graphlab.widgets.panel import Panel
from graphlab.widgets.view_actions import Edge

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
        self._asked: Ref | None = None
        """The tensor for whose sake the model was run."""

    @traitlets.observe("_picked")
    def _repicked(self, _: object) -> None:
        self._open(None)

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
        result = offer.action()
        if isinstance(result, Form):
            self._open(result)
        return result

    def _toggle_verbs(self) -> None:
        self._all_verbs = not self._all_verbs

    def _draw(self) -> list[Any]:
        focus = Focus(self._session, self.selection, *self._picked)
        verbs = [*([] if self._in_editor else offers.main(focus)), *offers.further(focus)]
        rare = [each for each in verbs if each.rare] if len(verbs) > _FEW else []
        verbs = [each for each in verbs if each not in rare] + rare * self._all_verbs
        controls = [button(each.label, partial(self._take, each), title=each.hint) for each in verbs]
        if rare:
            controls.append(button("Less" if self._all_verbs else "More", self._toggle_verbs, "quiet"))
        about = str((focus.names[:1], len(focus.names), focus.output, focus.edge))
        return [
            body(Details(self, focus).page(), key=about),
            controls and tag("div", controls, style="footer", role="group", aria_label="Edit"),
        ]
