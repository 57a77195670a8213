"""Messages over an unbuffered pipe. Large arrays are sent as out-of-band pickle buffers, to avoid a copy."""

import io
import os
import pickle
import select
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

_LENGTH = struct.Struct("<q")
_SMALL = 8 << 10
"""Copying fewer bytes is quicker than a write and a read of their own."""

FIRST_READ = 448
"""Enough for a short message, and so few bytes that Python allocates them itself."""

_POLLS = 300
"""They take about half a millisecond."""


def poller(pipe: Any) -> Callable[[], None] | None:
    """A function that waits a little for a message, without sleeping. None on Windows.

    If both processes have a core, this is quicker than to wake one that sleeps.
    """
    if not hasattr(select, "poll"):
        return None
    readable = select.poll()
    readable.register(pipe, select.POLLIN)

    def poll() -> None:
        for _ in range(_POLLS):
            if readable.poll(0):
                return
            os.sched_yield()

    return poll


def encode(message: object) -> bytes:
    """The bytes of a message without large arrays, which `receive` can read."""
    head = pickle.dumps((pickle.dumps(message), ()))
    return _LENGTH.pack(len(head)) + head


def is_whole(start: bytes) -> bool:
    """Whether these first bytes of a message without large arrays are all of it."""
    return len(start) > _LENGTH.size and _LENGTH.unpack_from(start) == (len(start) - _LENGTH.size,)


def send(pipe: Any, message: object) -> None:
    buffers: list[pickle.PickleBuffer] = []

    def in_band(buffer: pickle.PickleBuffer) -> bool:
        if not (small := buffer.raw().nbytes < _SMALL):
            buffers.append(buffer)
        return small

    body = pickle.dumps(message, protocol=5, buffer_callback=in_band)
    head = pickle.dumps((body, [buffer.raw().nbytes for buffer in buffers]))
    for part in (memoryview(_LENGTH.pack(len(head)) + head), *(buffer.raw() for buffer in buffers)):
        while part.nbytes:
            part = part[pipe.write(part) :]


def receive(pipe: Any, start: bytes = b"") -> Any:
    """The next message, of which `start` was read before. Raises `EOFError` once the other end is closed."""
    if is_whole(start) and not (head := pickle.loads(start[_LENGTH.size :]))[1]:
        return pickle.loads(head[0])
    before = io.BytesIO(start)

    def read(size: int) -> memoryview:
        buffer = rest = np.empty(size, np.uint8).data
        while rest.nbytes:
            count = before.readinto(rest) or pipe.readinto(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return buffer

    (length,) = _LENGTH.unpack(read(_LENGTH.size))
    body, sizes = pickle.loads(read(length))
    return pickle.loads(body, buffers=[read(size) for size in sizes])
