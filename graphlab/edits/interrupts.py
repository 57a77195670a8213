"""Deferring a keyboard interrupt during code that must not stop half-way."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_deferring = False


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Defer an interrupt until the outermost such block ends. Nested blocks are very cheap."""
    global _deferring
    outermost = not _deferring and threading.current_thread() is threading.main_thread()
    previous = signal.getsignal(signal.SIGINT) if outermost else None
    if not callable(previous):
        yield
        return
    deferred = []
    signal.signal(signal.SIGINT, lambda *arguments: deferred.append(arguments))
    _deferring = True
    try:
        yield
    finally:
        _deferring = False
        signal.signal(signal.SIGINT, previous)
        if deferred:
            previous(*deferred[0])
