"""Writing a file, or a file and its companions, so that the earlier ones are never lost.

One rename is atomic, but an IR is two files. Between two renames a new .bin would lie beside the old
.xml, and OpenVINO would read that pair without complaint. So each name first becomes a link through
`current`, which leads to the earlier files; one rename turns `current` to the new files; and then
each link gives way to its file. At every moment the names lead to one whole set.

Where there are no links (FAT, Windows) the earlier files are moved aside, main file first, and moved
back if the new ones do not all arrive.
"""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from graphlab.errors import ExportError

_PREFIX = ".graphlab-writing-"
_GRACE_SECONDS = 60
_ADVICE = {
    errno.ENOSPC: "the disk is full. Free some space or choose another folder",
    errno.EDQUOT: "your disk quota is used up. Free some space or choose another folder",
    errno.EFBIG: "the file is larger than this disk allows. Choose another folder",
    errno.EACCES: "the folder is read-only, or another program holds the file. Choose another folder",
    errno.EPERM: "the folder is read-only, or another program holds the file. Choose another folder",
    errno.EROFS: "the folder is read-only. Choose another folder",
    errno.EEXIST: "part of that path is a file, not a folder",
    errno.ENOTDIR: "part of that path is a file, not a folder",
}


def destination(path: str | os.PathLike[str]) -> Path:
    """The absolute path that a user means, with `~` expanded."""
    try:
        return Path(path).expanduser().absolute()
    except (TypeError, RuntimeError) as error:
        raise ExportError(f"Cannot write to {path!r}: give the path of a file.") from error


@contextmanager
def staged(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a path of the same name in an empty folder; on success, move all files made there beside `path`.

    Whatever stops the work, `path` and its companions are all the earlier files or all the new ones.
    Subfolders made there are scratch, and are dropped. Missing folders above `path` are made.
    An `OSError` becomes an `ExportError`.
    """
    target = destination(path)
    if "\0" in str(target):
        raise ExportError(f"Cannot write to {path!r}: a file name cannot hold a null character.")
    try:
        _refuse_folder(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        recover(target.parent)
        uncache(target)
        folder = target.parent / f"{_PREFIX}{secrets.token_hex(6)}"
        lock = FileLock(folder / "lock")
        try:
            folder.mkdir()
            # Some network disks have no locks. Their leftovers are then never taken for abandoned.
            with suppress(NotImplementedError, OSError):
                lock.acquire(blocking=False)
            (folder / "new").mkdir()
            yield folder / "new" / target.name
            _move_in(folder, target.name)
        finally:
            _finish(folder, lock)
    except OSError as error:
        reason = _ADVICE.get(error.errno or 0) or error.strerror or error
        raise ExportError(f"Cannot write '{target}': {reason}.") from error


def uncache(file: Path) -> None:
    """Let the system forget what it has cached of a file that is about to be replaced. The file stays.

    The new file's pages then take over that memory. Memory that has lain unused can be several times slower
    to write to, in a virtual machine above all.
    """
    with suppress(OSError):
        if hasattr(os, "posix_fadvise") and file.is_file():
            with file.open("rb") as earlier:
                os.posix_fadvise(earlier.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def recover(parent: Path) -> None:
    """Put in order what killed processes left half-written in a folder. Live writers are left alone."""
    with suppress(OSError):
        for folder in list(parent.resolve().glob(f"{_PREFIX}*")):
            with suppress(NotImplementedError, OSError, RuntimeError):
                # A writer takes its lock before it makes `new`.
                begun = (folder / "new").is_dir() or time.time() - folder.stat().st_mtime > _GRACE_SECONDS
                # The folder may have come with a download, so no link may lead out of it.
                if begun and all(part.resolve().is_relative_to(folder) for part in folder.iterdir()):
                    lock = FileLock(folder / "lock")
                    lock.acquire(blocking=False)
                    _finish(folder, lock)


def _refuse_folder(target: Path) -> None:
    if target.is_dir():
        raise ExportError(f"Cannot write '{target}': it is a folder. Give the name of a file.")


def _files(folder: Path) -> list[str]:
    return sorted(file.name for file in folder.iterdir() if not file.is_dir()) if folder.is_dir() else []


def _move_in(folder: Path, main: str) -> None:
    parent, new = folder.parent, folder / "new"
    if not (new / main).is_file():
        raise ExportError(f"Cannot write '{parent / main}': nothing was produced.")
    names = sorted(_files(new), key=lambda name: name == main)
    for name in names:
        _refuse_folder(parent / name)
        with suppress(OSError):
            shutil.copymode(parent / name, new / name)
    if len(names) > 1 and (parent / main).exists():
        if _prepare_links(folder, names):
            for name in names:
                (folder / "links" / name).replace(parent / name)
            (folder / "next").replace(folder / "current")
            return
        for name in reversed(names):
            if os.path.lexists(parent / name):
                aside = folder / ("aside-main" if name == main else "aside")
                aside.mkdir(exist_ok=True)
                (parent / name).replace(aside / name)
    for name in names:
        (new / name).replace(parent / name)


def _prepare_links(folder: Path, names: list[str]) -> bool:
    if os.name == "nt":  # It cannot rename over a link to a folder.
        return False
    try:
        (folder / "earlier").mkdir()
        (folder / "links").mkdir()
        for name in names:
            if (folder.parent / name).exists():
                (folder / "earlier" / name).hardlink_to((folder.parent / name).resolve())
            (folder / "links" / name).symlink_to(Path(folder.name, "current", name))
        (folder / "next").symlink_to("new")
        (folder / "current").symlink_to("earlier")
    except OSError:
        return False
    return True


def _settle(folder: Path) -> None:
    """Leave real files under the users' names, from any point of `_move_in` or of an earlier call."""
    parent, waiting = folder.parent, _files(folder / "new")
    for name in waiting:
        target, file = parent / name, folder / "current" / name
        if target.is_symlink() and target.readlink() == Path(folder.name, "current", name):
            if file.exists():
                file.replace(target)
            else:
                target.unlink()
    for main in _files(folder / "aside-main"):
        if main in waiting and not os.path.lexists(parent / main):
            for name in _files(folder / "aside"):
                (folder / "aside" / name).replace(parent / name)
            (folder / "aside-main" / main).replace(parent / main)


def _finish(folder: Path, lock: FileLock) -> None:
    # The folder may hold the only copy of a file, so it goes only once `_settle` has run to its end.
    settled = False
    try:
        try:
            _settle(folder)
            settled = True
        except BaseException:
            _settle(folder)
            settled = True
            raise
    finally:
        lock.release()
        if settled:
            shutil.rmtree(folder, ignore_errors=True)
