"""A message arrives whole, however much of it was read before."""

import io

import numpy as np
import pytest

from graphlab.runtime.worker import ipc


@pytest.mark.parametrize("size", [1, 100, 10_000])
@pytest.mark.parametrize("first", [0, 3, 8, 9, ipc.FIRST_READ, 1 << 20])
def test_the_start_of_a_message_may_be_read_first(size, first):
    ipc.send(file := io.BytesIO(), ("name", np.arange(size)))
    file.seek(0)
    name, array = ipc.receive(file, file.read(first))
    assert (name, array.tolist(), file.read()) == ("name", list(range(size)), b"")


def test_only_all_bytes_are_whole():
    encoded = ipc.encode((7, ((1, 2),)))
    assert [end for end in range(len(encoded) + 1) if ipc.is_whole(encoded[:end])] == [len(encoded)]
    assert ipc.receive(io.BytesIO(encoded)) == (7, ((1, 2),))
    with pytest.raises(EOFError):
        ipc.receive(io.BytesIO(), encoded[:-1])
