"""OpenVINO's readers, kept quiet, and tried in a child process because a damaged file can crash them."""

import faulthandler
import json
import os
import select
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import openvino as ov
from openvino import opset13

from graphlab.errors import LoadError, plain_reason
from graphlab.formats.load import weights_file
from graphlab.graph.control_flow import all_ops

Names = list[list[str]]

_STREAMS = threading.RLock()


@dataclass(frozen=True)
class Reader:
    """One model's files, and the extensions that it needs."""

    path: Path
    weights: Path | None = None
    extensions: Sequence[Any] = ()

    def read(self, *, mmap: bool) -> ov.Model:
        """The model, read in this process. Raises OpenVINO's own errors."""
        core = core_with(self.extensions)
        if not mmap and self._large_weights is not None:
            return core.read_model(self.path.read_bytes(), self._large_weights)
        with _quiet():
            return core.read_model(self.path, self.weights, {"ENABLE_MMAP": mmap})

    @cached_property
    def _large_weights(self) -> ov.Tensor | None:
        if self.weights and self.path.suffix == ".xml" and self.weights.stat().st_size >= weights_file.LARGE:
            return weights_file.read_weights(self.weights)
        return None

    def trial(self, *, mmap: bool) -> Names | None:
        """`names_in` the model as a child process read it, or None if no child could try.

        Names that OpenVINO makes up come out different from those of the next `read`. A failure or a
        crash of the reader is raised here as a `RuntimeError`. `mmap` is that of the next `read`, whose
        weights are fetched meanwhile.
        """
        core_with(self.extensions)
        counter = _next_node_number()
        try:
            outcome = self._fork(counter, mmap) if sys.platform == "linux" else self._spawn(counter)
        except (OSError, subprocess.TimeoutExpired):
            return None
        if outcome is None:
            return None
        try:
            answer = json.loads(outcome)
        except ValueError:
            raise RuntimeError("the reader crashed on it, so the file is probably damaged") from None
        if "error" in answer:
            raise (UnicodeError if answer["unicode"] else RuntimeError)(answer["error"])
        return answer["names"]

    def _answer(self, counter: int) -> bytes:
        # Made-up names end in a count of the nodes, or models, made so far. Step out of line with the parent.
        while _next_node_number() == counter:
            pass
        ov.Model([], [])
        try:
            answer: dict[str, Any] = {"names": names_in(self.read(mmap=True))}
        except Exception as error:
            answer = {"error": str(error), "unicode": isinstance(error, UnicodeError)}
        return json.dumps(answer).encode()

    def _patience(self) -> float:
        return 60 + self.path.stat().st_size / 2e6

    def _fork(self, counter: int, mmap: bool) -> bytes | None:
        """Takes milliseconds, unlike a new interpreter, and has the caller's extension objects."""
        receive, send = os.pipe()
        with os.fdopen(receive, "rb", buffering=0) as pipe, os.fdopen(send, "wb") as childs_end:
            # The warning is about locks that other threads hold. The deadline covers that.
            with _STREAMS, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                pid = os.fork()
            if pid == 0:
                try:
                    faulthandler.disable()
                    _no_core_dump()
                    childs_end.write(self._answer(counter))
                    childs_end.flush()
                finally:
                    os._exit(0)
            try:
                childs_end.close()
                if not mmap:
                    _ = self._large_weights
                deadline = time.monotonic() + self._patience()
                poll, chunks = select.poll(), list[bytes]()
                poll.register(pipe)
                while poll.poll(max(deadline - time.monotonic(), 0) * 1000):
                    if not (chunk := pipe.read(1 << 20)):
                        return b"".join(chunks)
                    chunks.append(chunk)
                return None
            finally:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)

    def _spawn(self, counter: int) -> bytes | None:
        if not all(isinstance(extension, str | os.PathLike) for extension in self.extensions):
            return None
        arguments = [counter, self.path, self.weights or "", *self.extensions]
        command = [sys.executable, "-m", __name__, *map(str, arguments)]
        output = subprocess.run(command, capture_output=True, timeout=self._patience(), check=False).stdout
        _, started, answer = output.partition(b"started")
        return answer if started else None


def extension_list(extensions: Any) -> list[Any]:
    """`extensions` as a list, whether one or several were given."""
    if extensions is None:
        return []
    return list(extensions) if isinstance(extensions, list | tuple | set) else [extensions]


def core_with(extensions: Any) -> ov.Core:
    """A Core that knows the extensions: paths of libraries, `ov.Extension`s or `ov.Op` classes."""
    core = ov.Core()
    for extension in extension_list(extensions):
        if isinstance(extension, str | os.PathLike):
            # A bare name is left for the system's library search.
            file = Path(extension).expanduser()
            extension = str(file.absolute() if file.exists() else file)
        try:
            core.add_extension(extension)
        except (RuntimeError, TypeError, AttributeError) as error:
            reason = plain_reason(error) if isinstance(error, RuntimeError) else "it is not a library's path"
            raise LoadError(f"Cannot load the extension {extension!r}: {reason}.") from error
    return core


def names_in(model: ov.Model) -> Names:
    """The model's name, and then for each node its name and those of its tensors."""
    return [[model.get_friendly_name()]] + [
        [op.get_friendly_name(), *(name for port in op.outputs() for name in port.get_names())]
        for op in all_ops(model)
    ]


def _next_node_number() -> int:
    return opset13.parameter([], ov.Type.f32).get_instance_id()


def _no_core_dump() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@contextmanager
def _quiet() -> Iterator[None]:
    """Protobuf logs straight to the process's streams, and Jupyter shows those in the cell."""
    with _STREAMS, Path(os.devnull).open("wb") as nowhere:
        saved = {}
        try:
            for stream in (1, 2):
                with suppress(OSError):
                    saved[stream] = os.dup(stream)
                    os.dup2(nowhere.fileno(), stream)
            yield
        finally:
            for stream, copy in saved.items():
                os.dup2(copy, stream)
                os.close(copy)


if __name__ == "__main__":
    _counter, _path, _weights, *_extensions = sys.argv[1:]
    print("started", end="", flush=True)
    _reader = Reader(Path(_path), Path(_weights) if _weights else None, _extensions)
    print(_reader._answer(int(_counter)).decode())
