"""A widget in a cell's output: the picture that is saved with it, and when the widget is closed."""

import base64
import gc
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display

_HINT = "Run this cell to bring the editor back."
_PAINT_DELAY = 1.0
"""The most seconds that anything waits for the canvas, which is not painted while it is off screen."""
_COLLECT_DELAY = 2.0
"""Seconds, so that a new editor is painted first."""

# JupyterLab prefers a widget to an image in the same output, even when the widget is gone. So the picture is
# a second output, and these rules show one of the two.
# A notebook that is not trusted loses the rules, and then runs no widget either.
_STYLE = """
body:has(.LIVE) :is(.SAVED, .jp-OutputArea-child:has(.SAVED)),
body:not(:has(.LIVE)) .jp-OutputArea-child:has(+ .jp-OutputArea-child .SAVED) { display: none !important }
"""


def _later(seconds: float, action: Callable[[], object], sooner: threading.Event | None = None) -> None:
    def wait_and_act() -> None:
        (sooner or threading.Event()).wait(seconds)
        action()

    threading.Thread(target=wait_and_act, daemon=True).start()


def after_paint(painted: threading.Event, action: Callable[[], object]) -> None:
    """Run `action` in a thread as soon as `painted` is set, or after a second."""
    _later(_PAINT_DELAY, action, sooner=painted)


def display_with_picture(
    widget: ipywidgets.DOMWidget, picture: Callable[[], str], painted: threading.Event
) -> None:
    """`picture` is called after the widget was sent, and its SVG follows as soon as `painted` is set."""
    painted.clear()
    live, saved = f"graphlab-live-{widget.model_id}", f"graphlab-saved-{widget.model_id}"
    widget.add_class(live)
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display({"text/plain": repr(widget), "application/vnd.jupyter.widget-view+json": view}, raw=True)
    svg = picture()
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    style = _STYLE.replace("LIVE", live).replace("SAVED", saved)
    image = f'<img alt="The graph of the model" src="{source}">'
    html = f'<div class="{saved}"><style>{style}</style><p>{_HINT}</p>{image}</div>'
    bundle = {"text/html": html, "image/svg+xml": svg, "text/plain": _HINT}
    # HTML makes JupyterLab load MathJax, which would delay the editor.
    # nbconvert names no cell, and does not wait for an update.
    if "cellId" in _request_metadata():
        output = display({}, raw=True, display_id=True)
        after_paint(painted, partial(output.update, bundle, raw=True))
    else:
        display(bundle, raw=True)


@dataclass(eq=False)
class _Transient:
    widget: ipywidgets.Widget
    cell: str | None
    is_shown: Callable[[], bool]
    deleted: bool
    """Whether its cell was deleted or cut. It is always True in a front end that does not identify cells."""


_transients: list[_Transient] = []


def _request_metadata() -> dict[str, Any]:
    return getattr(get_ipython(), "parent_header", {}).get("metadata", {})


def preload_controls() -> None:
    """Have the browser fetch and run the code of ipywidgets' controls, which takes it about 0.1 s."""
    if "cellId" in _request_metadata():
        ipywidgets.ButtonStyle().close()


def close_with_its_cell(widget: ipywidgets.Widget, is_shown: Callable[[], bool]) -> None:
    """Close the widget when its cell runs again. If the cell is gone, the next such widget closes it.

    That no output shows it is not enough: the notebook's tab may be closed, or the cell may be cut.
    """
    if shell := get_ipython():
        _close([each for each in _transients if each.deleted and not each.is_shown()])
        cell = _request_metadata().get("cellId")
        _transients.append(_Transient(widget, cell, is_shown, deleted=cell is None))
        shell.events.register("pre_run_cell", _before_cell)


def _before_cell(_: object) -> None:
    request = _request_metadata()
    for each in _transients:
        each.deleted |= each.cell in request.get("deletedCells", ())
    _close([each for each in _transients if each.cell and each.cell == request.get("cellId")])


def _close(transients: list[_Transient]) -> None:
    for each in transients:
        _transients.remove(each)
        each.widget.close()
    if transients:
        # Widgets and sessions form reference cycles, which would keep one model alive per run of a cell.
        _later(_COLLECT_DELAY, gc.collect)
