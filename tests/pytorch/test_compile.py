import subprocess
import sys

import pytest

PROGRAM = """
import gc, os, signal, time
import graphlab, openvino as ov, torch
from graphlab.pytorch.to_torch.fallback import InOpenVINO

x = ov.opset13.parameter([2], ov.Type.f32)
modules = [InOpenVINO(ov.Model([ov.opset13.relu(x)], [x])) for _ in range(2)]
assert all(module(torch.ones(2)).sum() == 2 for module in modules)
while modules:
    del modules[0]
    gc.collect()
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(30)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupt_does_not_kill_a_process_that_has_run_and_freed_two_models():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "interrupted")
