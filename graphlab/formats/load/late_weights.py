"""Reading the weights of an IR after `load` has returned, so that the first paint need not wait for them.

The model maps its weights file, so it has the right values from the start. A Linux file lease makes any
writer wait until a copy in memory has replaced that mapping, at the same address.

A child process makes the copy and holds the lease. A thread could not end the lease while `ov.save_model`
waits for it, since that function holds the GIL.
"""

import ctypes
import mmap
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import openvino as ov
import psutil

from graphlab.errors import warn
from graphlab.formats.load.isolated_read import Reader

_COPY = Path(__file__).with_name("copy_leased.py")
_MAP_FIXED = 0x10
_LOCAL = {"btrfs", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}
"""On other file systems, a writer on another machine may not see the lease."""


def read_before_weights(reader: Reader) -> "tuple[ov.Model, LateWeights] | None":
    """None if the file is not on a local disk, or the system gives no lease on it."""
    if sys.platform != "linux":
        return None
    import fcntl

    assert reader.weights
    with reader.weights.open("rb") as source, suppress(OSError):
        if _file_system(reader.weights) in _LOCAL:
            deadline = time.monotonic_ns() + int(Path("/proc/sys/fs/lease-break-time").read_text()) * 10**9
            # The default signal that tells of a waiting writer would end this process.
            fcntl.fcntl(source, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(source, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            status, model = os.fstat(source.fileno()), reader.read(mmap=True)
            if mapping := _mapping(model, status.st_size):
                return model, LateWeights(source, status, deadline, *mapping)
    return None


def _file_system(file: Path) -> str | None:
    types = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    file = file.resolve()
    return next((types[path] for path in (file, *file.parents) if path in types), None)


def _mapping(model: ov.Model, size: int) -> tuple[int, ov.Node] | None:
    """The address at which the model maps a file of this size, and a constant that keeps it mapped."""
    length, starts = size + -size % mmap.PAGESIZE, []
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, _, offset, _, inode = line.split()[:5]
        start, end = (int(each, 16) for each in addresses.split(b"-"))
        if int(inode) and not int(offset, 16) and end - start == length:
            starts.append(start)
    for op in model.get_ops():
        if op.get_type_name() == "Constant" and op.get_element_type() != ov.Type.string:
            address = op.get_tensor_view().data.ctypes.data
            if found := [start for start in starts if start <= address < start + size]:
                return found[0], op
    return None


class LateWeights:
    """The copy in progress."""

    def __init__(
        self, source: BinaryIO, status: os.stat_result, deadline: int, address: int, owner: ov.Node
    ) -> None:
        self._name, self._problem = Path(source.name).name, ""
        with ExitStack() as on_error:
            target = os.memfd_create("graphlab-weights")
            on_error.callback(os.close, target)
            os.ftruncate(target, status.st_size)
            files = source.fileno(), target
            # In its own session, it does not get the signal that interrupts a cell.
            self._child = subprocess.Popen(
                [sys.executable, "-I", "-S", _COPY, *map(str, (*files, status.st_mtime_ns, deadline))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                pass_fds=files,
                start_new_session=True,
            )
            on_error.pop_all()
        arguments = target, address, status.st_size, owner
        self._thread = threading.Thread(target=self._replace, args=arguments, daemon=True)
        self._thread.start()

    def _replace(self, target: int, address: int, size: int, owner: ov.Node) -> None:
        # `PyDLL` keeps the GIL, so no Python code runs on the old mapping after the lease has ended.
        remap = ctypes.PyDLL(None).mmap
        remap.restype = ctypes.c_void_p
        remap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
        access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED
        with self._child as child:
            copied = child.stdout and child.stdout.read(1)
            # Even a bad copy is mapped, since reading a file that was cut short would end the process.
            if remap(address, size, access, flags, target, 0) != address or not copied:
                self._problem = f"'{self._name}' changed while it was being read, or memory ran out"
            child.kill()
        os.close(target)
        if self._problem:
            warn(f"The weights are wrong: {self._problem}. Load the model again.")

    def wait(self) -> str:
        """Finish the copy now. Returns why the weights cannot be used, or "" if they are right."""
        if self._thread.is_alive() and self._child.stdin:
            with suppress(OSError, ValueError):  # The copy has just ended.
                self._child.stdin.write(b"1")
            self._thread.join()
        return self._problem
