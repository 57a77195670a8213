"""The kernel's proxy for a model that runs in the worker process."""

import collections
import copy
import itertools
import os
import re
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.errors import RunError, plain_reason
from graphlab.graph.infinite_attributes import make_readable
from graphlab.runtime.worker import ipc
from graphlab.runtime.worker.binding import Shapes
from graphlab.runtime.worker.dynamic_binding import views
from graphlab.runtime.worker.engine import Engine, Kernel
from graphlab.runtime.worker.extra_outputs import TensorId, all_ops
from graphlab.runtime.worker.generation import Generation
from graphlab.runtime.worker.job import Job, Settings, with_inputs
from graphlab.runtime.worker.process import WorkerDied, worker
from graphlab.runtime.worker.shared_arrays import location

_ALIAS = re.compile(r"gl(\d+)op")
_keys = itertools.count()
_dropped: collections.deque[int] = collections.deque()


class Bound(NamedTuple):
    """A binding in the worker, which lasts as long as `ask`."""

    key: int
    ask: Callable[[bytes], list[np.ndarray] | None]
    """Runs a `request` on what the inputs hold. Returns views of the outputs, or None after any error."""

    def request(self, shapes: Shapes) -> bytes:
        return ipc.encode((self.key, shapes))


class RemoteModel:
    """Runs the model that `snapshot` returns. The worker keeps it compiled for as long as this object lives.

    `snapshot` returns a copy that may be modified. It is called whenever the worker has not cached the model.
    """

    def __init__(self, snapshot: Callable[[], ov.Model], extensions: Sequence[Any] = ()) -> None:
        self._snapshot = snapshot
        self._extensions = tuple(
            str(Path(e).absolute()) if isinstance(e, str | os.PathLike) and Path(e).exists() else e
            for e in extensions
        )
        # An extension that is a Python object exists in this process only.
        self._local_engine = None if all(isinstance(e, str) for e in self._extensions) else Engine()
        self._key = next(_keys)
        self._names: list[str] = []
        self._aliases: dict[str, str] = {}
        weakref.finalize(self, _dropped.append, self._key)

    def infer(self, *jobs: Job) -> list[list[Any]]:
        """For each job, the outputs in order, or its `tensors`, computed from the initial state."""
        return self._call("infer", lambda: tuple(map(self._aliased_job, jobs)))

    def start_compiling(self, job: Job) -> None:
        """Have the worker compile the model for such jobs in a thread. The next call gets any error."""
        self._call("start_compiling", lambda: (job,))

    def compile(self, *jobs: Job) -> None:
        self._call("compile", lambda: tuple(map(self._aliased_job, jobs)))

    def start_async(self, *jobs: Job) -> Callable[[], list[list[Any]]]:
        """Start the jobs, and return a function that waits for their outputs.

        Inputs in a `SharedBuffer` must not change until then. The function fails if the worker was restarted.
        """
        return self._start("start_async", *jobs)

    def start_each(self, job: Job, feeds: list[list[Any]]) -> Callable[[], list[list[Any]]]:
        """`start_async` with less work for each of many small feeds. The job's inputs are only an example."""
        return self._start("start_each", job, feeds)

    def _start(self, method: str, *arguments: Any) -> Callable[[], list[list[Any]]]:
        key = next(_keys)

        def wait() -> list[list[Any]]:
            return self._call("wait", lambda: (key,))

        weakref.finalize(wait, _dropped.append, key)
        self._call(method, lambda: (key, *arguments), lasting=True)
        return wait

    def bind(self, job: Job, outputs: list[np.ndarray], used: list[np.ndarray]) -> Bound:
        """Binds the job's inputs and `outputs`, which must be in a `SharedBuffer`. A run returns `used`."""
        return self._bind("bind", job, outputs, lambda _: used)

    def bind_dynamic(self, job: Job, slots: list[np.ndarray]) -> Bound:
        """`bind` with a flat array for each input, then each output. The job's inputs are an example."""
        return self._bind("bind_dynamic", job, slots, partial(views, slots[len(job.inputs) :]))

    def _bind(
        self, method: str, job: Job, arrays: list[np.ndarray], outputs: Callable[[Shapes], list[np.ndarray]]
    ) -> Bound:
        key = next(_keys)
        self._call(method, lambda: (key, job, list(map(location, arrays))), lasting=True)
        with worker() as process:
            ask = process.bound(outputs, polls=job.settings.leaves_a_core)
        weakref.finalize(ask, _dropped.append, key)
        return Bound(key, ask)

    def generate(self, job: Job, plan: Generation) -> list[int]:
        return self._call("generate", lambda: (job, plan))

    def latencies(self, job: Job, budget: float, runs: int = 200) -> list[float]:
        return self._call("latencies", lambda: (self._aliased_job(job), budget, runs))

    def kernels(self, job: Job, budget: float) -> list[Kernel]:
        """The compiled model's kernels. Their `origins` are names of the model's operators."""
        return [
            kernel._replace(origins=[self._names[int(n)] for n in _ALIAS.findall(",".join(kernel.origins))])
            for kernel in self._call("kernels", lambda: (job, budget))
        ]

    def _aliased_job(self, job: Job) -> Job:
        if job.tensors is None:
            return job
        return job._replace(
            tensors=tuple((self._aliases[name], index) for name, index in job.tensors),
            overrides=tuple(((self._aliases[name], index), array) for (name, index), array in job.overrides),
        )

    def accepts(self, shapes: Sequence[tuple[int, ...]]) -> bool:
        """Whether shape inference passes with inputs of these shapes."""
        return self._call("accepts", lambda: (shapes,))

    def sizes(self, shapes: Sequence[tuple[int, ...]]) -> dict[TensorId, int]:
        """The number of elements of each tensor that has a known size, given these input shapes."""
        sizes = self._call("sizes", lambda: (shapes,))
        names = {alias: name for name, alias in self._aliases.items()}
        return {(names[alias], index): size for (alias, index), size in sizes.items() if alias in names}

    def lacking_precision(self, settings: Settings) -> list[str]:
        """The devices of these settings that cannot compute in their precision."""
        return self._call("lacking_precision", lambda: (settings,))

    def unsupported(self, device: str) -> tuple[str | None, dict[str, str]]:
        """Why the device cannot compile the model, or None, and why it cannot compile single operators."""
        error, errors = self._call("unsupported", lambda: (device,))
        named = self._restore_names
        return error and named(error), {named(alias): named(text) for alias, text in errors.items()}

    def compilations(self) -> int:
        """How often the worker has compiled any model."""
        return self._call("compilations", tuple)

    def _call(self, method: str, arguments: Callable[[], tuple[Any, ...]], *, lasting: bool = False) -> Any:
        if self._local_engine is not None:
            if not self._names:
                self._unwrap(
                    self._local_engine.answer("load", self._key, (self._aliased(), self._extensions), [])
                )
            copied = with_inputs(arguments(), copy.deepcopy)
            return copy.deepcopy(self._unwrap(self._local_engine.answer(method, self._key, copied, [])))
        try:
            with worker() as process:

                def ask(drop: list[int]) -> tuple[str, Any]:
                    return process.ask(
                        (method, self._key, process.shared(arguments(), lasting=lasting), drop)
                    )

                drop = [_dropped.popleft() for _ in range(len(_dropped))]
                if self._names and (reply := ask(drop))[0] != "unknown":
                    return self._unwrap(reply)
                with process.transfer_folder() as folder:
                    self._write(path := str(folder / "model.xml"))
                    self._unwrap(process.ask(("load", self._key, (path, self._extensions), drop)))
                return self._unwrap(ask([]))
        except WorkerDied as death:
            raise RunError(
                f"OpenVINO crashed while compiling or running the model ({death}). The session is not "
                "affected. Check the inputs, or undo the last edit."
            ) from None
        except OSError as error:
            raise RunError(
                f"Cannot start or reach the model's worker process: {error}. "
                "It needs a temporary folder with some room, which TMPDIR sets."
            ) from error

    def _write(self, path: str) -> None:
        model = self._aliased()
        try:
            ov.save_model(model, path, compress_to_fp16=False)
            make_readable(Path(path))
        except RuntimeError as error:
            advice = "If the temporary folder is full, set TMPDIR to one with room for the weights."
            raise self._error(
                "Cannot send the model to the worker process: {}. " + advice, str(error)
            ) from error

    def _aliased(self) -> ov.Model:
        """The model with numbered names, since XML changes some characters and plugins split at commas."""
        try:
            model, names = self._snapshot(), []
        except RuntimeError as error:
            raise RunError(f"Cannot run the model during an edit: {plain_reason(error)}.") from error
        # In IR version 10, inputs and outputs would be renamed and converted when the file is read.
        model.set_rt_info(11, "version")
        for number, (op, _) in enumerate(list(all_ops(model))):
            names.append(op.get_friendly_name())
            op.set_friendly_name(f"gl{number}op")
            for output in op.outputs():
                output.get_tensor().set_names(set())
        self._aliases = {name: f"gl{number}op" for number, name in enumerate(names)}
        self._names = names
        return model

    def _unwrap(self, reply: tuple[str, Any]) -> Any:
        status, value = reply
        if status != "done":
            raise self._error("Cannot run the model: {}.", value) from RuntimeError(
                self._restore_names(value)
            )
        return value

    def _restore_names(self, text: str) -> str:
        return _ALIAS.sub(lambda alias: self._names[int(alias[1])], text)

    def _error(self, template: str, text: str) -> RunError:
        """An error for OpenVINO's message `text`, with real node names in place of the aliases."""
        reason = plain_reason(RuntimeError(text))
        failed = re.search(r"friendly_name '(gl\d+op)", text) or re.search(r"(gl\d+op)", text)
        if failed and failed[1] not in reason:
            reason = f"at '{failed[1]}': {reason}"
        return RunError(
            template.format(self._restore_names(reason)),
            nodes=[self._restore_names(failed[1])] if failed else [],
        )
