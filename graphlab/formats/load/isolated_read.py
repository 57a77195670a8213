"""Calling OpenVINO's readers silently, and first in a child process, since a bad file can crash them."""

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
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import openvino as ov
from openvino import opset13

from graphlab.errors import LoadError, plain_reason
from graphlab.formats.load import weights_file
from graphlab.formats.load.input_shapes import convert_with_shapes
from graphlab.graph.control_flow import all_ops
from graphlab.graph.infinite_attributes import needs_read_ir, read_ir

Names = list[list[str]]

_STREAMS = threading.RLock()


@dataclass(frozen=True)
class Reader:
    """Reads one model from its files, with the extensions that it needs."""

    path: Path
    weights: Path | None = None
    extensions: Sequence[Any] = ()
    shapes: Mapping[str, str] = field(default_factory=dict)
    """Input shapes for the converter, as text."""
    meanwhile: Callable[[], object] = lambda: None
    """Called each time that this process is about to wait for OpenVINO, and leaves Python free."""

    def read(self, *, mmap: bool) -> ov.Model:
        """The model, read in this process. Raises OpenVINO's own errors."""
        core = core_with(self.extensions)
        if self.path.suffix.lower() == ".xml" and needs_read_ir(text := self.path.read_bytes()):
            return read_ir(core, text, weights_file.read_weights(self.weights) if self.weights else b"")
        if not mmap and self._large_weights is not None:
            text = self.path.read_bytes()
            self.meanwhile()
            return core.read_model(text, self._large_weights)
        with _suppress_output():
            self.meanwhile()
            if self.shapes:
                extensions = [_library_path(each) for each in self.extensions]
                return convert_with_shapes(self.path, self.shapes, extensions, mmap=mmap)
            return core.read_model(self.path, self.weights, {"ENABLE_MMAP": mmap})

    @property
    def has_large_weights(self) -> bool:
        large = self.weights is not None and self.weights.stat().st_size >= weights_file.LARGE
        return large and self.path.suffix == ".xml"

    @cached_property
    def _large_weights(self) -> ov.Tensor | None:
        return weights_file.read_weights(self.weights) if self.weights and self.has_large_weights else None

    def read_in_child(self, *, mmap: bool, names: bool = True) -> Names | None:
        """The `names_in` the model as a child process read it, or None if no child process could be used.

        Names that OpenVINO generates differ from those of the next `read`. An error or a crash in the child
        is raised here as a `RuntimeError`. `mmap` is that of the next `read`, whose weights are prefetched.
        Without `names`, the result may be empty.
        """
        core_with(self.extensions)
        counter = _next_node_number()
        try:
            output = self._fork(counter, mmap, names) if sys.platform == "linux" else self._spawn(counter)
        except (OSError, subprocess.TimeoutExpired):
            return None
        if output is None:
            return None
        try:
            reply = json.loads(output)
        except ValueError:
            raise RuntimeError("the reader crashed on it, so the file is probably damaged") from None
        if "error" in reply:
            raise (UnicodeError if reply["unicode"] else RuntimeError)(reply["error"])
        return reply["names"]

    def _reply(self, counter: int, names: bool = True) -> bytes:
        # Generated names end in a counter of nodes or models. Advance both, to differ from the parent.
        while _next_node_number() == counter:
            pass
        ov.Model([], [])
        try:
            model = Reader(self.path, self.weights, self.extensions, self.shapes).read(mmap=True)
            reply: dict[str, Any] = {"names": names_in(model) if names else []}
        except Exception as error:
            reply = {"error": str(error), "unicode": isinstance(error, UnicodeError)}
        return json.dumps(reply).encode()

    def _timeout(self) -> float:
        return 60 + self.path.stat().st_size / 2e6

    def _fork(self, counter: int, mmap: bool, names: bool) -> bytes | None:
        """A fork takes milliseconds, unlike a new interpreter, and inherits the extension objects."""
        receive, send = os.pipe()
        with os.fdopen(receive, "rb", buffering=0) as pipe, os.fdopen(send, "wb") as write_end:
            # Python warns that the child may deadlock on other threads' locks. The timeout handles that.
            with _STREAMS, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                pid = os.fork()
            if pid == 0:
                try:
                    faulthandler.disable()
                    _no_core_dump()
                    write_end.write(self._reply(counter, names))
                    write_end.close()
                finally:
                    os._exit(0)
            try:
                write_end.close()
                if not mmap:
                    _ = self._large_weights
                self.meanwhile()
                deadline = time.monotonic() + self._timeout()
                poll, chunks = select.poll(), list[bytes]()
                poll.register(pipe)
                while poll.poll(max(deadline - time.monotonic(), 0) * 1000):
                    if not (chunk := pipe.read(1 << 20)):
                        return b"".join(chunks)
                    chunks.append(chunk)
                return None
            finally:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                # Freeing the child's memory takes as long as reading a small model.
                threading.Thread(target=_reap, args=[pid]).start()

    def _spawn(self, counter: int) -> bytes | None:
        if not all(isinstance(extension, str | os.PathLike) for extension in self.extensions):
            return None
        arguments = [counter, self.path, self.weights or "", json.dumps(self.shapes), *self.extensions]
        command = [sys.executable, "-m", __name__, *map(str, arguments)]
        output = subprocess.run(command, capture_output=True, timeout=self._timeout(), check=False).stdout
        _, started, reply = output.partition(b"started")
        return reply if started else None


def _reap(pid: int) -> None:
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)


def extension_list(extensions: Any) -> list[Any]:
    """`extensions` as a list, whether one or several were given."""
    if extensions is None:
        return []
    return list(extensions) if isinstance(extensions, list | tuple | set) else [extensions]


def core_with(extensions: Any) -> ov.Core:
    """A Core that knows the extensions: paths of libraries, `ov.Extension`s or `ov.Op` classes."""
    core = ov.Core()
    for extension in map(_library_path, extension_list(extensions)):
        try:
            core.add_extension(extension)
        except (RuntimeError, TypeError, AttributeError) as error:
            reason = plain_reason(error) if isinstance(error, RuntimeError) else "it is not a library's path"
            raise LoadError(f"Cannot load the extension {extension!r}: {reason}.") from error
    return core


def _library_path(extension: Any) -> Any:
    if not isinstance(extension, str | os.PathLike):
        return extension
    # The system searches its library path for a name that is not a file here.
    file = Path(extension).expanduser()
    return str(file.absolute() if file.exists() else file)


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
def _suppress_output() -> Iterator[None]:
    """Discard stdout and stderr. Protobuf logs to them directly, and Jupyter shows them in the cell."""
    with _STREAMS, Path(os.devnull).open("wb") as devnull:
        saved = {}
        try:
            for stream in (1, 2):
                with suppress(OSError):
                    saved[stream] = os.dup(stream)
                    os.dup2(devnull.fileno(), stream)
            yield
        finally:
            for stream, copy in saved.items():
                os.dup2(copy, stream)
                os.close(copy)


if __name__ == "__main__":
    _counter, _path, _weights, _shapes, *_extensions = sys.argv[1:]
    print("started", end="", flush=True)
    _reader = Reader(Path(_path), Path(_weights) if _weights else None, _extensions, json.loads(_shapes))
    print(_reader._reply(int(_counter)).decode())
