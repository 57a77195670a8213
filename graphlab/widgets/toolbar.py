"""The editor's toolbar, of plain ipywidgets."""

from collections.abc import Callable

import ipywidgets

from graphlab.widgets import commands
from graphlab.widgets.canvas.view import GraphView
from graphlab.widgets.panels.history import one_line
from graphlab.widgets.selection import Focus

TRAINING = "will train"
"""A choice of "Colour by" that the canvas shows as marks."""

# Each button's CSS classes, and its tooltip while there is nothing for it to do.
_BUTTONS = {
    "Undo": ("icon-undo", "There is nothing to undo"),
    "Redo": ("icon-redo", "There is nothing to redo"),
    "Replace": ("icon-replace apart", "Select a node first"),
    "Remove": ("icon-remove", "Select a node first"),
    "Freeze": ("icon-freeze", "Select a node first"),
    "Remove normalization": ("icon-normalization apart", "No normalization of an input is visible"),
    "Export": ("icon-export", ""),
}


class Toolbar(ipywidgets.HBox):
    def __init__(self, pressed: Callable[[str], None], layout: ipywidgets.Layout) -> None:
        """`pressed` gets a button's label. All share one layout and one style, since each is a widget too."""
        self.button_style = ipywidgets.ButtonStyle()
        self.buttons = {
            label: ipywidgets.Button(
                description=label,
                layout=layout,
                style=self.button_style,
                _dom_classes=[f"glp-{each}" for each in classes.split()],
            )
            for label, (classes, _) in _BUTTONS.items()
        }
        for button in self.buttons.values():
            button.on_click(lambda button: pressed(button.description))
        options = [(each.capitalize(), each) for each in (*GraphView.COLOURINGS, TRAINING)]
        self.colour_by = ipywidgets.Dropdown(description="Colour by", options=options, layout=layout)
        *edits, export = self.buttons.values()
        super().__init__([*edits, self.colour_by, export], layout=layout, _dom_classes=["glp-toolbar"])

    def follow(self, focus: Focus) -> None:
        session, history = focus.session, focus.session._history
        hints = {offer.label: offer.hint for offer in commands.main(focus)}
        hints["Export"] = "Write the model, the session, the script or a picture"
        if history.edits:
            hints["Undo"] = f"Undo {one_line(str(history.edits[-1]))}"
        if history.undone:
            hints["Redo"] = f"Redo {one_line(str(history.undone[-1]))}"
        if session._normalizations.inputs():
            hints["Remove normalization"] = "Take the input's normalization out, and show it as NumPy code"
        for name, button in self.buttons.items():
            label = "Unfreeze" if name == "Freeze" and "Unfreeze" in hints else name
            with button.hold_sync():
                button.description, button.disabled = label, label not in hints
                button.tooltip = hints.get(label, _BUTTONS[name][1])
                if name == "Freeze":
                    button._dom_classes = [f"glp-icon-{label.lower()}"]

    def close(self) -> None:
        if self.comm is not None:
            for part in (*self.buttons.values(), self.button_style, self.colour_by.style, self.colour_by):
                part.close()
        super().close()
