"""Importing the widgets in a thread of the kernel, so that the first editor need not wait for that."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from graphlab.graph.garbage import gc_paused
from graphlab.runtime.progress import ipython_shell


def _import_widgets() -> None:
    # The first editor raises the error again.
    with suppress(Exception):
        import graphlab.widgets  # noqa: F401


_thread = threading.Thread(target=_import_widgets, name="graphlab-import")


def _start(_: object = None) -> None:
    if "ipykernel" in sys.modules and _thread.ident is None:
        _thread.start()


def _wait() -> None:
    if _thread.is_alive():
        _thread.join()


def import_after_this_cell() -> None:
    if (shell := ipython_shell()) is not None:
        shell.events.register("post_run_cell", _start)


@contextmanager
def importing_widgets() -> Iterator[Callable[[], object]]:
    """Gives a function that starts the import, for the time in which OpenVINO reads without the GIL.

    No import is in progress before or after the block, since a reader forks first. If the widgets are
    imported already, the browser prepares for them during the block.
    """
    _wait()
    if cell_output := sys.modules.get("graphlab.widgets.cell_output"):
        cell_output.preload_controls()
    if "ipykernel" not in sys.modules or _thread.ident is not None:
        yield lambda: None
        return
    with gc_paused():
        try:
            yield _start
        finally:
            _wait()
