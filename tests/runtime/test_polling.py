"""Polling ends when a message comes, when the other end closes, and after a long wait."""

import itertools
import os
import select

import pytest

from graphlab.runtime.worker import polling

pytestmark = pytest.mark.skipif(not hasattr(select, "poll"), reason="this system cannot poll a pipe")


@pytest.fixture
def pipe(monkeypatch):
    """With a clock that advances by 0.4 ms whenever it is read."""
    monkeypatch.setattr(polling, "time", type("Clock", (), {"monotonic": itertools.count(1, 4e-4).__next__}))
    read, write = os.pipe()
    with os.fdopen(read, "rb", 0) as reader, os.fdopen(write, "wb", 0) as writer:
        yield reader, writer


@pytest.mark.parametrize("end", [lambda writer: writer.write(b"x"), lambda writer: writer.close()])
def test_it_ends_when_a_read_would_not_block(pipe, monkeypatch, end):
    yields = []
    monkeypatch.setattr(os, "sched_yield", lambda: yields.append(end(pipe[1])))
    polling.poller(pipe[0])()
    assert len(yields) == 1


def test_it_pauses_after_a_long_wait(pipe, monkeypatch):
    yields, poll = [], polling.poller(pipe[0])
    monkeypatch.setattr(os, "sched_yield", lambda: yields.append(None))
    for calls, expected in ((1, 3), (200, 3), (100, 6)):
        for _ in range(calls):
            poll()
        assert len(yields) == expected
