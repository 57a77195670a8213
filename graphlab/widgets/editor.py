"""`Editor`: the toolbar, the canvas, the side panel and the status line."""

from typing import TYPE_CHECKING, Any

import ipywidgets
import traitlets

from graphlab.widgets.view import GraphView

if TYPE_CHECKING:
    from graphlab.session import Session


class Editor(ipywidgets.VBox):
    """What a session displays as.

    >>> editor = gl.example().editor()
    >>> editor.selection = ["conv1"]
    """

    selection = traitlets.List(traitlets.Unicode())

    def __init__(self, session: "Session", *, transient: bool = False) -> None:
        self.view = GraphView(session)
        super().__init__([self.view], _dom_classes=["graphlab-editor"])
        traitlets.link((self.view, "selection"), (self, "selection"))

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data = super()._repr_mimebundle_(**kwargs)
        return data | {"image/svg+xml": self.view.picture(), "text/plain": "Editor"}
