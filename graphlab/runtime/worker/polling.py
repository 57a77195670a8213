"""Waiting for a pipe without sleeping.

Two processes that wake each other end up on one core, and switching between them takes as long as a tiny
inference. Processes that poll stay on their own cores. If other programs need a core, polling is slower.
"""

import os
import select
import time
from collections.abc import Callable
from typing import Any

_POLL_SECONDS, _PAUSE_SECONDS = 0.001, 0.1


def poller(pipe: Any) -> Callable[[], None]:
    """A function to call before a read that blocks. It returns when the pipe is readable, or gives up.

    A long wait means that the other process is slow or the cores are busy, so polling then stops for a while.
    """
    if not hasattr(select, "poll"):
        return lambda: None
    readable, resume = select.poll(), 0.0
    readable.register(pipe, select.POLLIN)

    def poll() -> None:
        nonlocal resume
        if (start := time.monotonic()) < resume:
            return
        while not readable.poll(0):
            os.sched_yield()
            if (now := time.monotonic()) - start > _POLL_SECONDS:
                resume = now + _PAUSE_SECONDS
                return

    return poll
