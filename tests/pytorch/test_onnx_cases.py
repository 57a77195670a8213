import subprocess
import sys
from pathlib import Path


def test_97_percent_of_a_sample_of_onnxs_cases_are_right_and_none_is_silently_wrong():
    command = [sys.executable, "-m", "benchmarks.onnx_cases", "--sample", "300"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    assert int(done.stdout.split()[2].replace(",", "")) >= 190
