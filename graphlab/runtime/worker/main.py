"""The worker's main loop."""

import contextlib
import os
import shutil
import sys
import threading
from pathlib import Path
from typing import NoReturn

import psutil

from graphlab.runtime.worker import ipc
from graphlab.runtime.worker.engine import Engine
from graphlab.runtime.worker.shared_arrays import remove_stale_folders


def main(folder: str, kernel: int) -> None:
    """Answer requests until the process `kernel` ends; then remove `folder`, and the kernel's others."""
    # Plugins print to the standard streams, so messages use duplicates of the file descriptors.
    requests, replies = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(OSError):
        # When memory runs out, Linux should end this process and not the kernel.
        Path("/proc/self/oom_score_adj").write_text("1000")

    def shut_down(*, kernel_ended: bool) -> NoReturn:
        shutil.rmtree(folder, ignore_errors=True)
        if kernel_ended:
            remove_stale_folders(kernel)
        os._exit(0)

    def watch() -> None:
        # A separate thread notices that the kernel has died, even during a long inference.
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(kernel).wait()
        shut_down(kernel_ended=True)

    threading.Thread(target=watch, daemon=True).start()
    engine = Engine()
    try:
        while True:
            ipc.send(replies, engine.answer(*engine.bindings.serve(requests, replies)))
    except BaseException as error:
        shut_down(kernel_ended=isinstance(error, EOFError | BrokenPipeError))
