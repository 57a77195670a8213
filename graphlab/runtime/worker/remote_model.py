"""A model as the worker holds it: plain `ov.Model` in, arrays out."""

import collections
import copy
import itertools
import os
import re
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import openvino as ov

from graphlab.errors import RunError, plain_reason
from graphlab.runtime.worker.engine import Engine, Job, Kernel
from graphlab.runtime.worker.extra_outputs import Probe, places
from graphlab.runtime.worker.process import WorkerDied, worker

_ALIAS = re.compile(r"gl(\d+)op")
_keys = itertools.count()
_dropped: collections.deque[int] = collections.deque()


class Program:
    """Runs the model that `snapshot` returns. The worker keeps it compiled for as long as this object lives.

    `snapshot` gives a copy that may be changed, and is called whenever the worker does not hold the model.
    """

    def __init__(self, snapshot: Callable[[], ov.Model], extensions: Sequence[Any] = ()) -> None:
        self._snapshot = snapshot
        self._extensions = tuple(
            str(Path(e).absolute()) if isinstance(e, str | os.PathLike) and Path(e).exists() else e
            for e in extensions
        )
        # An extension that is a Python object exists in this process only.
        self._here = None if all(isinstance(e, str) for e in self._extensions) else Engine()
        self._key = next(_keys)
        self._names: list[str] = []
        self._aliases: dict[str, str] = {}
        weakref.finalize(self, _dropped.append, self._key)

    def infer(self, job: Job) -> list[Any]:
        """The outputs in order, or the (operator name, output index) probes, from fresh state."""
        return self._call("infer", lambda: (self._aliased_job(job),))

    def latencies(self, job: Job, budget: float) -> list[float]:
        return self._call("latencies", lambda: (self._aliased_job(job), budget))

    def kernels(self, job: Job, budget: float) -> list[Kernel]:
        """The compiled model's steps, whose `origins` are names of the model's operators."""
        return [
            kernel._replace(origins=[self._names[int(n)] for n in _ALIAS.findall(",".join(kernel.origins))])
            for kernel in self._call("kernels", lambda: (job, budget))
        ]

    def _aliased_job(self, job: Job) -> Job:
        if job.probes is None:
            return job
        return job._replace(
            probes=tuple((self._aliases[name], index) for name, index in job.probes),
            pins=tuple(((self._aliases[name], index), array) for (name, index), array in job.pins),
        )

    def accepts(self, shapes: Sequence[tuple[int, ...]]) -> bool:
        """Whether shape inference passes with inputs of these shapes."""
        return self._call("accepts", lambda: (shapes,))

    def sizes(self, shapes: Sequence[tuple[int, ...]]) -> dict[Probe, int]:
        """The number of elements of each tensor that has a known size, given these input shapes."""
        sizes = self._call("sizes", lambda: (shapes,))
        names = {alias: name for name, alias in self._aliases.items()}
        return {(names[alias], index): size for (alias, index), size in sizes.items() if alias in names}

    def compilations(self) -> int:
        """How often the worker has compiled any model."""
        return self._call("compilations", tuple)

    def _call(self, method: str, arguments: Callable[[], tuple[Any, ...]]) -> Any:
        if self._here is not None:
            if not self._names:
                self._checked(self._here.answer("load", self._key, (self._aliased(), self._extensions), []))
            return copy.deepcopy(self._checked(self._here.answer(method, self._key, arguments(), [])))
        try:
            with worker() as process:
                drop = [_dropped.popleft() for _ in range(len(_dropped))]
                if self._names:
                    reply = process.ask(method, self._key, arguments(), drop)
                    if reply[0] != "unknown":
                        return self._checked(reply)
                with process.handover() as folder:
                    path = self._write(str(folder / "model.xml"))
                    self._checked(process.ask("load", self._key, (path, self._extensions), drop))
                return self._checked(process.ask(method, self._key, arguments(), []))
        except WorkerDied as death:
            raise RunError(
                f"OpenVINO crashed while compiling or running the model ({death}). The session is unharmed: "
                "check the inputs, or undo the last edit."
            ) from None
        except OSError as error:
            raise RunError(
                f"Cannot start the model's worker process: {error}. "
                "It needs a temporary folder, which TMPDIR sets."
            ) from error

    def _write(self, path: str) -> str:
        model = self._aliased()
        try:
            ov.save_model(model, path, compress_to_fp16=False)
        except RuntimeError as error:
            raise RunError(
                f"Cannot hand the model to the worker process: {self._reason(str(error))}. If the temporary "
                "folder is full, set TMPDIR to one with room for the weights."
            ) from error
        return path

    def _aliased(self) -> ov.Model:
        """The model with numbers for names: XML changes some characters, and plugins split at commas."""
        try:
            model, names = self._snapshot(), []
        except RuntimeError as error:
            raise RunError(
                f"Cannot run the model in the middle of an edit: {plain_reason(error)}."
            ) from error
        # As version 10, the file's inputs and outputs would be renamed and converted when it is read.
        model.set_rt_info(11, "version")
        for number, (op, _) in enumerate(list(places(model))):
            names.append(op.get_friendly_name())
            op.set_friendly_name(f"gl{number}op")
            for output in op.outputs():
                output.get_tensor().set_names(set())
        self._aliases = {name: f"gl{number}op" for number, name in enumerate(names)}
        self._names = names
        return model

    def _checked(self, reply: tuple[str, Any]) -> Any:
        status, value = reply
        if status != "done":
            raise RunError(f"Cannot run the model: {self._reason(value)}.") from RuntimeError(
                self._named(value)
            )
        return value

    def _named(self, text: str) -> str:
        return _ALIAS.sub(lambda alias: self._names[int(alias[1])], text)

    def _reason(self, text: str) -> str:
        reason = plain_reason(RuntimeError(text))
        culprit = re.search(r"friendly_name '(gl\d+op)", text) or re.search(r"(gl\d+op)", text)
        if culprit and culprit[1] not in reason:
            reason = f"at '{culprit[1]}': {reason}"
        return self._named(reason)
