"""Starting, calling and stopping the worker process."""

import atexit
import contextlib
import itertools
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

from graphlab.runtime.caches import remember
from graphlab.runtime.worker import ipc
from graphlab.runtime.worker.job import with_inputs
from graphlab.runtime.worker.shared_arrays import (
    SharedBuffer,
    can_share,
    location,
    private_folder,
    remove_stale_folders,
)

T = TypeVar("T")

_SMALL, _BUFFER_BYTES = 128 << 10, 64 << 20
"""Inputs between these sizes go through a file. The pipe is as quick for less, and the file never shrinks."""

_WAIT_SECONDS = 0.05

_numbers = itertools.count()

# A new interpreter, because `multiprocessing` would run the user's script again. It skips two unneeded
# imports that would double its start-up time: `graphlab/__init__.py` and OpenVINO's model converter.
_START = """
import importlib.util, sys
sys.path[:] = sys.argv[3:]
sys.modules["graphlab"] = importlib.util.module_from_spec(importlib.util.find_spec("graphlab"))
sys.modules["openvino.tools.ovc"] = None
from graphlab.runtime.worker.main import main
main(sys.argv[1], int(sys.argv[2]))
"""


class WorkerDied(Exception):
    """The process ended before it answered. The message says how."""


class Worker:
    """The worker process. It exits when its parent does, even if the parent is killed."""

    def __init__(self) -> None:
        remove_stale_folders()
        self._folder = private_folder()
        self._buffer: SharedBuffer | None = None
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        import_paths = [*filter(None, sys.path), str(Path(__file__).parents[3])]
        # In its own process group, it survives a signal to the kernel's group and can remove its files.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, self._folder, str(os.getpid()), *import_paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        _enlarge_pipes(self.process)
        self._receive = _receiver(self.process.stdout)

    def ask(self, request: object) -> Any:
        """Send a request and return the reply. An interrupt or error during the wait stops the process."""
        try:
            with contextlib.suppress(OSError):  # Receiving reports a dead process.
                ipc.send(self.process.stdin, request)
            try:
                return self._receive()
            except EOFError:
                raise WorkerDied(self._exit_reason()) from None
        except BaseException:
            self.stop()
            raise

    def bound(self, meaning: Callable[[Any], T], *, polls: bool) -> Callable[[bytes], T | None]:
        """A function that sends an encoded request to run a binding, and returns the `meaning` of the reply.

        It gives None after any error. It does far less than `ask`, and needs no `worker()` block.
        An interrupt stops the process.
        """
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        known: dict[bytes, T] = {}
        poll = ipc.poller(replies) if polls else None

        def ask(request: bytes) -> T | None:
            with _lock:
                if requests.closed:
                    return None
                try:
                    requests.write(request)
                    if poll:
                        poll()
                    start = replies.read(ipc.FIRST_READ)
                    if start in known:
                        return known[start]
                    reply = ipc.receive(replies, start)
                except BaseException as error:
                    self.stop()
                    if isinstance(error, OSError | EOFError):
                        return None
                    raise
            if reply is None:
                return None
            return remember(known, start, meaning(reply)) if ipc.is_whole(start) else meaning(reply)

        return ask

    def _exit_reason(self) -> str:
        code = self.process.wait()
        if code < 0:
            short_of_memory = ", as happens when memory runs out" if -code == signal.SIGKILL else ""
            return f"{signal.strsignal(-code)}{short_of_memory}"
        self._log.seek(0)
        last_line = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        return ": ".join([f"exit status {code}", *last_line])

    def shared(self, arguments: tuple[Any, ...], *, lasting: bool = False) -> tuple[Any, ...]:
        """The arguments of the next request, with inputs in the form that reaches the worker soonest.

        With `lasting`, a later request does not overwrite them.
        """
        if self._buffer is not None:
            self._buffer.clear()
        located = with_inputs(arguments, lambda inputs: list(map(location, inputs)))
        return located if lasting else with_inputs(located, lambda inputs: list(map(self._share, inputs)))

    def _share(self, value: Any) -> Any:
        if not can_share(value) or value.nbytes < _SMALL:
            return value
        # A program that cleans the temporary folder may have removed the file.
        if self._buffer is None or not Path(self._buffer.path).exists():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._buffer = SharedBuffer.create(str(self._folder / f"inputs{next(_numbers)}"), _BUFFER_BYTES)
        if not self._buffer.has_room([value.nbytes]):
            return value
        copy = self._buffer.empty(value.shape, value.dtype)
        copy[...] = value
        return location(copy)

    @contextlib.contextmanager
    def transfer_folder(self) -> Iterator[Path]:
        """A private folder that exists during the block. If one process dies, the other removes it."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.close_pipes()
        self._buffer = None
        shutil.rmtree(self._folder, ignore_errors=True)

    def close_pipes(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        self.process.stdout.close()
        self._log.close()


def _receiver(pipe: Any) -> Callable[[], Any]:
    """A function that returns the next message. It waits in steps, since some interrupts end no wait."""
    if hasattr(select, "poll"):
        readable = select.poll()
        readable.register(pipe, select.POLLIN)

        def receive() -> Any:
            while not readable.poll(_WAIT_SECONDS * 1000):
                pass
            return ipc.receive(pipe)

    else:
        # On Windows, a read from a pipe has no timeout.
        thread = ThreadPoolExecutor(1, "graphlab-worker")

        def receive() -> Any:
            message = thread.submit(ipc.receive, pipe)
            while not wait([message], _WAIT_SECONDS).done:
                pass
            return message.result()

    return receive


def _enlarge_pipes(process: "subprocess.Popen[bytes]") -> None:
    """With Linux's default of 64 kB, the two processes would take turns dozens of times for one batch."""
    if sys.platform == "linux":
        import fcntl

        for pipe in filter(None, (process.stdin, process.stdout)):
            with contextlib.suppress(OSError):  # The system may set a lower limit.
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


_worker: Worker | None = None
_lock = threading.RLock()


@contextlib.contextmanager
def worker() -> Iterator[Worker]:
    """The shared worker, started if needed. The calling thread has exclusive use of it in the block."""
    global _worker
    with _lock:
        if _worker is None or _worker.process.poll() is not None:
            stop()
            _worker = Worker()
        yield _worker


@atexit.register
def stop() -> None:
    global _worker
    if _worker is not None:
        _worker.stop()
        _worker = None


def _reset_after_fork() -> None:
    """A forked child starts its own worker, and must not keep its parent's pipe open."""
    global _worker, _lock
    if _worker is not None:
        _worker.close_pipes()
        _worker.process.returncode = 0
    _worker, _lock = None, threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_reset_after_fork)
