"""Progress callbacks for long operations."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any

_DELAY, _INTERVAL = 1.0, 0.25

Progress = Callable[[float, str], object]
"""Called with the fraction that is done, from 0 to 1, and a description of the current step."""


def silent(done: float, step: str) -> None:
    """A `Progress` that reports nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done, step: progress(start + done * (end - start), step)


def ipython_shell() -> Any:
    """The running shell or None, without importing IPython."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def in_notebook() -> bool:
    return hasattr(ipython_shell(), "kernel")


@contextmanager
def displayed(progress: Progress | None) -> Iterator[Progress]:
    """`progress` itself. For None, a line in the notebook or terminal that appears after a second."""
    if progress is not None or not (in_notebook() or (sys.stderr and sys.stderr.isatty())):
        yield progress or silent
        return
    show = _notebook_line() if in_notebook() else _terminal_line
    due, shown = time.monotonic() + _DELAY, False

    def report(done: float, step: str) -> None:
        nonlocal due, shown
        if (now := time.monotonic()) >= due:
            due, shown = now + _INTERVAL, True
            show(f"{done:4.0%} {step}")

    try:
        yield report
    finally:
        if shown:
            show("")


def _terminal_line(text: str) -> None:
    width = shutil.get_terminal_size().columns - 1
    line = "".join(filter(str.isprintable, text))[:width]
    print(f"\r{line:{width}}\r", end="", file=sys.stderr, flush=True)


def _notebook_line() -> Callable[[str], None]:
    from IPython.display import DisplayHandle

    handle = DisplayHandle()
    send = chain([handle.display], repeat(handle.update))
    return lambda text: next(send)({"text/plain": text} if text else {}, raw=True)
