"""Where autosaves are kept, which source each belongs to, and when it is deleted."""

import hashlib
import os
import secrets
import shutil
import time
import weakref
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from graphlab.formats.load.source_files import source_files

KEPT_DAYS = 30
KEPT_PER_FILE = 40
KEPT_PER_PROCESS = 10
"""Of one file's closed sessions, so that a loop which loads the file again displaces only its own."""

LOG = "log.jsonl"
_READ_WHOLE = 32 << 20
_PROCESS = secrets.token_hex(4)


@dataclass(eq=False)
class Folder:
    """The folder of an open session. It is not deleted while this object exists."""

    path: Path


_open: weakref.WeakSet[Folder] = weakref.WeakSet()


def home_of(source: Path) -> Path:
    """The folder that has the autosaves of all sessions on this path."""
    cache = os.environ.get("GRAPHLAB_CACHE_DIR") or platformdirs.user_cache_dir("graphlab", appauthor=False)
    key = hashlib.sha256(os.fsencode(os.path.realpath(source))).hexdigest()[:24]
    return Path(cache, "journals", key).absolute()


def weights_file(folder: Path, number: int) -> Path:
    return folder / f"edit-{number}.bin"


def fingerprint(source: Path, weights: Any) -> list[str | None]:
    return [_checksum(file) for file in source_files(source, weights)]


def _checksum(file: Path) -> str | None:
    """For a large file, it covers samples and the time of the last change."""
    try:
        status = file.stat()
        if status.st_size <= _READ_WHOLE:
            return f"{status.st_size}:{zlib.crc32(file.read_bytes())}"
        checksum = 0
        with file.open("rb") as stream:
            for offset in range(0, status.st_size, status.st_size // 64):
                stream.seek(offset)
                checksum = zlib.crc32(stream.read(1 << 14), checksum)
        return f"{status.st_size}:{checksum}:{status.st_mtime_ns}"
    except OSError:
        return None


def changed_at(folder: Path) -> int:
    try:
        return folder.stat().st_mtime_ns
    except OSError:
        return 0


def newest_first(home: Path) -> list[Path]:
    try:
        return sorted(home.iterdir(), key=changed_at, reverse=True)
    except OSError:
        return []


def new_folder(home: Path) -> Folder:
    home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    process = f"{_PROCESS}{os.getpid()}-"
    _delete_old(home, process)
    folder = Folder(home / f"{process}{secrets.token_hex(4)}")
    folder.path.mkdir(parents=True)
    _open.add(folder)
    return folder


def move(folder: Path, home: Path) -> None:
    """Give an autosave to another source. If that fails, it stays where it is."""
    with suppress(OSError):
        home.mkdir(exist_ok=True)
        folder.rename(home / folder.name)


def _delete_old(home: Path, process: str) -> None:
    oldest = time.time_ns() - KEPT_DAYS * 86_400 * 10**9
    in_use = {folder.path for folder in _open}
    homes = newest_first(home.parent)
    closed = [folder for folder in newest_first(home) if folder not in in_use]
    for folder in (
        *(folder for each in homes for folder in newest_first(each) if changed_at(folder) < oldest),
        *[folder for folder in closed if folder.name.startswith(process)][KEPT_PER_PROCESS - 1 :],
        *[folder for folder in closed if not folder.name.startswith(process)][KEPT_PER_FILE:],
    ):
        shutil.rmtree(folder, ignore_errors=True)
    for other in homes:
        if other != home:
            with suppress(OSError):
                other.rmdir()
