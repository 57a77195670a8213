"""The editor's toolbar, made of plain ipywidgets."""

from collections.abc import Callable

import ipywidgets

from graphlab.widgets.canvas.view import GraphView
from graphlab.widgets.commands import COMMANDS, Place, available
from graphlab.widgets.selection import Selection

TRAINING = "will train"
"""The choice of "Colour by" that the canvas shows as marks."""
VALUES = "last values"
"""The choice of "Colour by" for a mapping. It is listed once there is one."""

_BUTTONS = {each.label: each for each in COMMANDS if Place.TOOLBAR in each.places and not each.replaces}


def _button_traits(selection: Selection) -> dict[str, dict[str, object]]:
    view_only = "The model is open for viewing only" * bool(selection.session._history.view_only)
    enabled = {each.replaces or each.label: each for each in available(selection, Place.TOOLBAR)}
    return {
        label: {
            "description": command.label,
            "disabled": label not in enabled,
            "tooltip": command.tooltip(selection) if label in enabled else view_only or command.disabled_hint,
            "_dom_classes": [f"glp-{each}" for each in command.icon.split()],
        }
        for label, command in (_BUTTONS | enabled).items()
    }


class Toolbar(ipywidgets.HBox):
    def __init__(
        self, on_click: Callable[[str], None], selection: Selection, layout: ipywidgets.Layout
    ) -> None:
        """`on_click` gets a button's label. The buttons share a layout and a style, which are widgets too."""
        self.button_style = ipywidgets.ButtonStyle()
        self.buttons = {
            label: ipywidgets.Button(layout=layout, style=self.button_style, **traits)
            for label, traits in _button_traits(selection).items()
        }
        for button in self.buttons.values():
            button.on_click(lambda button: on_click(button.description))
        options = [(each.capitalize(), each) for each in (*GraphView.COLOURINGS, TRAINING)]
        # A description would make JupyterLab load MathJax first. The style sheet writes the label.
        self.colour_by = ipywidgets.Dropdown(options=options, layout=layout)
        self.updating = False
        *edits, export = self.buttons.values()
        super().__init__([*edits, self.colour_by, export], layout=layout, _dom_classes=["glp-toolbar"])

    def update(self, selection: Selection) -> None:
        for label, traits in _button_traits(selection).items():
            with self.buttons[label].hold_sync():
                for name, value in traits.items():
                    setattr(self.buttons[label], name, value)

    def show_colouring(self, colouring: str) -> None:
        dropdown = self.colour_by
        if colouring == VALUES and VALUES not in dict(dropdown.options).values():
            # New options reset the value, which must not be taken for the user's choice.
            self.updating = True
            dropdown.options = [*dropdown.options, (VALUES.capitalize(), VALUES)]
            self.updating = False
        dropdown.value = colouring

    def close(self) -> None:
        if self.comm is not None:
            for part in (*self.buttons.values(), self.button_style, self.colour_by.style, self.colour_by):
                part.close()
        super().close()
