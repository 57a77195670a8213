"""Replacing a file and its companion files atomically, so that the old ones are never lost.

One rename is atomic, but an IR is two files. Between two renames, a new .bin would be beside the old
.xml, and OpenVINO would read that pair without an error. So each name first becomes a symbolic link
through `current`, which points to the old files. One rename points `current` to the new files. Then each
link is replaced by its file. At every moment, the names refer to one complete set of files.

Without links (FAT, Windows), the old files are moved to a backup folder, the main file first. They are
moved back unless all the new files are in place.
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
    errno.EACCES: "the folder is read-only, or another program has the file open. Choose another folder",
    errno.EPERM: "the folder is read-only, or another program has the file open. Choose another folder",
    errno.EROFS: "the folder is read-only. Choose another folder",
    errno.EEXIST: "part of that path is a file, not a folder",
    errno.ENOTDIR: "part of that path is a file, not a folder",
}


def destination(path: str | os.PathLike[str]) -> Path:
    """The absolute path, with `~` expanded."""
    try:
        return Path(path).expanduser().absolute()
    except (TypeError, RuntimeError) as error:
        raise ExportError(f"Cannot write to {path!r}: give the path of a file.") from error


@contextmanager
def staged(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path of the same name in an empty folder. On success, move that folder's files beside `path`.

    After any failure, `path` and its companions are either all old or all new. Subfolders of the empty
    folder are deleted. Missing parents of `path` are created. An `OSError` becomes an `ExportError`.
    """
    target = destination(path)
    with as_export_error(target):
        _reject_folder(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        recover(target.parent)
        uncache(target)
        with scratch_folder(target.parent) as new:
            yield new / target.name
            _commit(new.parent, target.name)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty hidden folder on `parent`'s disk. It is removed afterwards, or by `recover` after a kill."""
    folder = parent / f"{_PREFIX}{secrets.token_hex(6)}"
    lock = FileLock(folder / "lock")
    try:
        folder.mkdir()
        # Some network disks have no locks. On those, `recover` never cleans up the folder.
        with suppress(NotImplementedError, OSError):
            lock.acquire(blocking=False)
        (folder / "new").mkdir()
        yield folder / "new"
    finally:
        _finish(folder, lock)


@contextmanager
def as_export_error(target: Path) -> Iterator[None]:
    """Turn an `OSError` into an `ExportError` with advice."""
    if "\0" in str(target):
        raise ExportError(f"Cannot write to {str(target)!r}: a file name cannot hold a null character.")
    try:
        yield
    except OSError as error:
        reason = _ADVICE.get(error.errno or 0) or error.strerror or error
        raise ExportError(f"Cannot write '{target}': {reason}.") from error


def link_or_copy(file: Path, copy: Path) -> None:
    """Give a file a second name. FAT and some network disks have no hard links, so it is copied there."""
    try:
        copy.hardlink_to(file)
    except OSError:
        shutil.copy2(file, copy)


def uncache(file: Path) -> None:
    """Drop a file that is about to be replaced from the page cache. The file is not changed.

    The new file then reuses that memory. Memory that was unused for some time can be several times slower
    to write to, especially in a virtual machine.
    """
    with suppress(OSError):
        if hasattr(os, "posix_fadvise") and file.is_file():
            with file.open("rb") as earlier:
                os.posix_fadvise(earlier.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def recover(parent: Path) -> None:
    """Complete or roll back the writes of killed processes in a folder. Running writers are skipped."""
    with suppress(OSError):
        for folder in list(parent.resolve().glob(f"{_PREFIX}*")):
            with suppress(NotImplementedError, OSError, RuntimeError):
                # A writer takes its lock before it makes `new`.
                started = (folder / "new").is_dir() or time.time() - folder.stat().st_mtime > _GRACE_SECONDS
                # The folder may be part of a download, so it is skipped if a link points outside it.
                if started and all(part.resolve().is_relative_to(folder) for part in folder.iterdir()):
                    lock = FileLock(folder / "lock")
                    lock.acquire(blocking=False)
                    _finish(folder, lock)


def _reject_folder(target: Path) -> None:
    if target.is_dir():
        raise ExportError(f"Cannot write '{target}': it is a folder. Give the name of a file.")


def _files(folder: Path) -> list[str]:
    return sorted(file.name for file in folder.iterdir() if not file.is_dir()) if folder.is_dir() else []


def _commit(folder: Path, main: str) -> None:
    parent, new = folder.parent, folder / "new"
    if not (new / main).is_file():
        raise ExportError(f"Cannot write '{parent / main}': the writer created no file.")
    names = sorted(_files(new), key=lambda name: name == main)
    for name in names:
        _reject_folder(parent / name)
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
    if os.name == "nt":  # Windows cannot rename over a link to a folder.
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


def _resolve_links(folder: Path) -> None:
    """Put regular files at the target paths, wherever `_commit` or an earlier call was interrupted."""
    parent, pending = folder.parent, _files(folder / "new")
    for name in pending:
        target, file = parent / name, folder / "current" / name
        if target.is_symlink() and target.readlink() == Path(folder.name, "current", name):
            if file.exists():
                file.replace(target)
            else:
                target.unlink()
    for main in _files(folder / "aside-main"):
        if main in pending and not os.path.lexists(parent / main):
            for name in _files(folder / "aside"):
                (folder / "aside" / name).replace(parent / name)
            (folder / "aside-main" / main).replace(parent / main)


def _finish(folder: Path, lock: FileLock) -> None:
    # The folder may hold the only copy of a file, so it is deleted only after `_resolve_links` has completed.
    resolved = False
    try:
        try:
            _resolve_links(folder)
            resolved = True
        except BaseException:
            _resolve_links(folder)
            resolved = True
            raise
    finally:
        lock.release()
        if resolved:
            shutil.rmtree(folder, ignore_errors=True)
