"""A program that copies a leased file: `copy_leased.py SOURCE TARGET MODIFIED DEADLINE`.

The arguments are two open file descriptors, the time of the source's last change, and the monotonic time at
which Linux may end the lease for a waiting writer. Times are in nanoseconds.

It starts after a second, or sooner if its input gets a byte or a writer waits for the lease. It prints a byte
when the copy is good. The lease ends with this process, which its parent then kills.
"""

import fcntl
import os
import select
import sys
import time


def _wait(source: int, seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end and fcntl.fcntl(source, fcntl.F_GETLEASE) == fcntl.F_RDLCK:
        if select.select([0], [], [], 0.02)[0]:
            return


def _copy(source: int, target: int, modified: int, deadline: int) -> bool:
    size, done = os.fstat(target).st_size, 0
    while done < size and (part := os.pread(source, 1 << 20, done)):
        done += os.pwrite(target, part, done)
    return done == size and (time.monotonic_ns() < deadline or os.fstat(source).st_mtime_ns == modified)


if __name__ == "__main__":
    _source, _target, _modified, _deadline = map(int, sys.argv[1:])
    _parent = os.getppid()
    _wait(_source, 1)
    if _copy(_source, _target, _modified, _deadline):
        os.write(1, b"1")
        # If the parent does not end this process now, it is stopped in a call that holds the GIL.
        while os.getppid() == _parent and fcntl.fcntl(_source, fcntl.F_GETLEASE) == fcntl.F_RDLCK:
            time.sleep(0.05)
        time.sleep(1)
