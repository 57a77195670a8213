"""How long work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[float, str], object]
"""Called with the share that is done, from 0 to 1, and what is being done now."""


def silent(done: float, doing: str) -> None:
    """The `Progress` of a caller that does not care."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done, doing: progress(start + done * (end - start), doing)
