"""Reading a large weights file into memory."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openvino as ov

LARGE = 16_000_000
"""For a file of at least this many bytes, `read_weights` is faster than OpenVINO's reader."""
_PART = 8_000_000


def read_weights(file: Path) -> ov.Tensor:
    """The file's bytes. Page faults take most of the time, so threads read parts in parallel."""
    tensor = ov.Tensor(ov.Type.u8, [file.stat().st_size])
    memory = tensor.data

    def read_part(start: int) -> None:
        part = memory[start : start + _PART]
        with file.open("rb") as source:
            source.seek(start)
            if source.readinto(part) < len(part):
                raise RuntimeError("its weights file changed while it was being read")

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
        list(threads.map(read_part, range(0, len(memory), _PART)))
    return tensor
