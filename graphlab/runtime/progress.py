"""Progress callbacks for long operations."""

from collections.abc import Callable

Progress = Callable[[float, str], object]
"""Called with the fraction that is done, from 0 to 1, and a description of the current step."""


def silent(done: float, step: str) -> None:
    """A `Progress` that reports nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done, step: progress(start + done * (end - start), step)
