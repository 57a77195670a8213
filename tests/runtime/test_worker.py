import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import psutil
import pytest

import graphlab as gl
from graphlab.runtime.worker import process

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def worker_pid():
    with process.worker() as worker:
        return worker.process.pid


def endless(shape=()):
    """A loop that runs for as many iterations as its input says."""
    iterations, inner = ops.parameter(list(shape), np.int64), ops.parameter([1], np.float32)
    body = ov.Model([ops.result(ops.constant(True)), ops.result(ops.sin(inner))], [inner])
    loop = ops.loop(iterations.output(0), ops.constant(True).output(0))
    loop.set_function(body)
    loop.set_special_body_ports([-1, 0])
    loop.set_merged_input(inner, ops.constant(np.ones(1, np.float32)).output(0), body.output(1))
    return ov.Model([ops.result(loop.get_iter_value(body.output(1), -1))], [iterations])


def test_one_worker_compiles_a_model_once_until_it_changes(s):
    s.run()
    pid, compiled = worker_pid(), s._runtime.remote().compilations()
    s.run(gl.example_data(3)[0])
    s.run(tensors="relu1")
    s.freeze("conv1")
    s.run()
    assert s._runtime.remote().compilations() == compiled + 1
    s.replace("relu1", "Tanh")
    s.run()
    assert (worker_pid(), s._runtime.remote().compilations()) == (pid, compiled + 2)


def test_more_sessions_than_the_worker_holds_each_get_their_own_result(build):
    sessions = [build(lambda x, k=k: x + np.float32([k]), x=[1]) for k in range(6)]
    assert [s.run([0])["output_0"][0] for s in sessions * 2] == [*range(6)] * 2


def test_threads_share_the_worker(s):
    images, results = gl.example_data(4)[0], {}
    expected = s.run(images)["probabilities"]
    threads = [
        threading.Thread(target=lambda k=k: results.update({k: s.run(images[k : k + 1])})) for k in range(4)
    ]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    np.testing.assert_allclose([results[k]["probabilities"][0] for k in range(4)], expected, atol=1e-6)


def once_busy(pid, action):
    """Act from another thread once the worker is busy, however slow the machine is."""
    worker = psutil.Process(pid)
    enough = worker.cpu_times().user + 0.2

    def wait():
        while worker.cpu_times().user < enough:
            time.sleep(0.01)
        action()

    threading.Thread(target=wait, daemon=True).start()


def test_a_crash_is_a_run_error_and_the_next_run_works():
    s = gl.load(endless())
    expected, pid = s.run(3), worker_pid()
    once_busy(pid, lambda: os.kill(pid, signal.SIGSEGV))
    with pytest.raises(gl.RunError, match=r"crashed.*Segmentation fault"):
        s.run(2**31 - 1)
    assert s.run(3) == expected


def interrupt_a_run():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    s, batches = gl.load(endless([1])), np.array([[3], [3], [2**31 - 1]])
    expected = s.run([3])
    for waiting, work in {
        "receive": lambda: s.run(batches[-1]),
        "ask": lambda: s.evaluate(iter(batches), metric=lambda *_: len(batches)),
    }.items():
        once_busy(pid := worker_pid(), lambda: os.kill(os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt) as caught:
            work()
        assert caught.traceback[-1].name == waiting
        assert not psutil.pid_exists(pid)
        assert s.run([3]) == expected


def test_an_interrupt_stops_the_work_and_the_next_run_works():
    # In a process of its own, since a stray interrupt would end pytest's.
    program = "from tests.runtime.test_worker import interrupt_a_run; interrupt_a_run()"
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True, timeout=120)


def test_without_poll_a_thread_waits_for_replies(s, monkeypatch):
    """As on Windows."""
    expected = s.run()["probabilities"]
    process.stop()
    monkeypatch.setattr(process, "select", None)
    try:
        np.testing.assert_array_equal(s.run()["probabilities"], expected)
    finally:
        process.stop()


def test_a_busy_worker_dies_with_a_killed_kernel_and_leaves_no_files(tmp_path):
    ov.save_model(endless(), tmp_path / "endless.xml")
    (temporary := tmp_path / "tmp").mkdir()
    # No `__main__` guard, as in most people's scripts.
    (tmp_path / "kernel.py").write_text(
        "import graphlab as gl\ns = gl.load('endless.xml')\ns.run(1)\n"
        "gl.example().evaluate(*gl.example_data(8))\nprint(flush=True)\ns.run(2**31 - 1)\n"
    )
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(
        [sys.executable, "kernel.py"], cwd=tmp_path, env=environment, stdout=subprocess.PIPE
    ) as kernel:
        try:
            kernel.stdout.readline()
            children = psutil.Process(kernel.pid).children()
            time.sleep(0.2)
        finally:
            kernel.kill()

    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert children and not any(map(alive, children))
    assert list(temporary.iterdir()) == []


def test_no_model_stays_between_runs_and_a_missing_temporary_folder_is_explained(s, tmp_path, monkeypatch):
    process.stop()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    try:
        s.run(np.zeros((20, 3, 32, 32)))
        assert [path.name[:6] for path in tmp_path.glob("*/*")] == ["inputs"]
        process.stop()
        assert list(tmp_path.iterdir()) == []
        tmp_path.rmdir()
        s.replace("relu1", "Tanh")
        with pytest.raises(gl.RunError, match="TMPDIR"):
            s.run()
    finally:
        process.stop()


def test_an_operator_written_in_python_runs_in_this_process():
    class Twice(ov.Op):
        def validate_and_infer_types(self):
            self.set_output_type(0, self.get_input_element_type(0), self.get_input_partial_shape(0))

        def has_evaluate(self):
            return True

        def evaluate(self, outputs, inputs):
            outputs[0].shape = inputs[0].shape
            outputs[0].data[:] = inputs[0].data * 2
            return True

        def __init__(self, inputs=None):
            super().__init__(self, inputs)

    x = ops.parameter([2], np.float32)
    s = gl.load(ov.Model([ops.result(Twice([x]))], [x]), extensions=[ov.OpExtension(Twice)])
    assert s.run([1, 2])[s.outputs[0].name].tolist() == [2, 4]
