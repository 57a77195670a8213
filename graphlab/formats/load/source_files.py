"""The files that a model is loaded from, and whether they have changed since."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, Self

from graphlab.formats.load.paths import user_path, weights_of
from graphlab.formats.registry import READABLE, format_of


def source_files(path: Path, weights: str | os.PathLike[str] | None = None) -> list[Path]:
    """The model file, then its weights file if the format has one, then the other files that it refers to.

    `path` is a result of `locate`. No weights are read, and a file in the list may be missing.
    """
    if path.is_dir():
        return [path / "saved_model.pb", *sorted(path.glob("variables/variables.*"))]
    if separate := user_path(weights) if weights else weights_of(path):
        return [path, separate]
    known = format_of(path, READABLE)
    return [path, *(resolve_name(known.refers_to)(path) if known and known.refers_to else ())]


class Source(NamedTuple):
    """A model's files as they were at one moment, the model file first."""

    stamps: dict[Path, tuple[int, ...] | None]

    @classmethod
    def of(cls, path: Path, weights: str | os.PathLike[str] | None = None) -> Self:
        return cls({file: _stamp(file) for file in source_files(path, weights)})

    @property
    def files(self) -> list[Path]:
        return list(self.stamps)

    def changed(self) -> list[Path]:
        """The files that were written or replaced since. A deleted file is not listed."""
        return [file for file, stamp in self.stamps.items() if _stamp(file) not in (stamp, None)]


def _stamp(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    # Two writes can fall in one tick of the file system's clock, but a replaced file has another inode.
    return status.st_size, status.st_mtime_ns, status.st_ino
