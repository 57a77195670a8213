"""Messages over an unbuffered pipe. Large arrays are sent as out-of-band pickle buffers, to avoid a copy."""

import pickle
import struct
from typing import Any

import numpy as np

_LENGTH = struct.Struct("<q")
_SMALL = 8 << 10
"""Copying fewer bytes is quicker than a write and a read of their own."""


def short(number: int) -> bytes:
    """A whole message, which is received as this integer of 0 or more. It is only a negative length."""
    return _LENGTH.pack(~number)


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


def receive(pipe: Any) -> Any:
    """The next message. Raises `EOFError` once the other end is closed."""
    start = pipe.read(_LENGTH.size)
    if len(start) < _LENGTH.size:
        start += _read(pipe, _LENGTH.size - len(start))
    (length,) = _LENGTH.unpack(start)
    if length < 0:
        return ~length
    body, sizes = pickle.loads(_read(pipe, length))
    return pickle.loads(body, buffers=[_read(pipe, size) for size in sizes])


def _read(pipe: Any, size: int) -> memoryview:
    buffer = rest = np.empty(size, np.uint8).data
    while rest.nbytes:
        count = pipe.readinto(rest)
        if not count:
            raise EOFError
        rest = rest[count:]
    return buffer
