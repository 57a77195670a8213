"""A model as the worker holds it: plain `ov.Model` in, arrays out."""

import collections
import copy
import itertools
import os
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.analysis.worker.engine import Engine, Kernel, Settings
from graphlab.analysis.worker.probes import Probe, places
from graphlab.analysis.worker.process import WorkerDied, worker
from graphlab.errors import RunError, plain_reason

_ALIAS = re.compile(r"gl(\d+)op")
_keys = itertools.count()
_dropped: collections.deque[int] = collections.deque()


class Program:
    """Runs the model that `snapshot` returns. The worker keeps it compiled for as long as this object lives.

    `snapshot` gives a copy that may be changed, and is called whenever the worker does not hold the model.
    """

    def __init__(self, snapshot: Callable[[], ov.Model], extensions: Sequence[Any] = ()) -> None:
        self._snapshot = snapshot
        self._extensions = tuple(os.fspath(e) if isinstance(e, os.PathLike) else e for e in extensions)
        # An extension that is a Python object exists in this process only.
        self._here = None if all(isinstance(e, str) for e in self._extensions) else Engine()
        self._key = next(_keys)
        self._names: list[str] = []
        self._aliases: dict[str, str] = {}
        weakref.finalize(self, _dropped.append, self._key)

    def infer(
        self, inputs: list[np.ndarray], settings: Settings, probes: Sequence[Probe] | None = None
    ) -> list[Any]:
        """The outputs in order, or the (operator name, output index) `probes`, from fresh state."""
        if probes is None:
            return self._call("infer", lambda: (inputs, None, settings))
        return self._call(
            "infer", lambda: (inputs, tuple((self._aliases[name], index) for name, index in probes), settings)
        )

    def latencies(self, inputs: list[np.ndarray], settings: Settings, budget: float) -> list[float]:
        return self._call("latencies", lambda: (inputs, settings, budget))

    def kernels(self, inputs: list[np.ndarray], settings: Settings, budget: float) -> list[Kernel]:
        """The compiled model's steps, whose `origins` are names of the model's operators."""
        return [
            kernel._replace(origins=[self._names[int(n)] for n in _ALIAS.findall(",".join(kernel.origins))])
            for kernel in self._call("kernels", lambda: (inputs, settings, budget))
        ]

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
            raise RunError(f"Cannot start the model's worker process: {error}.") from error

    def _write(self, path: str) -> str:
        try:
            ov.save_model(self._aliased(), path, compress_to_fp16=False)
        except RuntimeError as error:
            raise RunError(
                f"Cannot hand the model to the worker process: {self._reason(str(error))}. If the temporary "
                "folder is full, set TMPDIR to one with room for the weights."
            ) from error
        return path

    def _aliased(self) -> ov.Model:
        """The model with numbers for names: XML changes some characters, and plugins join names with commas."""
        model, names = self._snapshot(), []
        for number, (op, _) in enumerate(list(places(model))):
            names.append(op.get_friendly_name())
            op.set_friendly_name(f"gl{number}op")
        self._aliases = {name: f"gl{number}op" for number, name in enumerate(names)}
        self._names = names
        return model

    def _checked(self, reply: tuple[str, Any]) -> Any:
        status, value = reply
        if status != "done":
            raise RunError(f"Cannot run the model: {self._reason(value)}.") from RuntimeError(self._named(value))
        return value

    def _named(self, text: str) -> str:
        return _ALIAS.sub(lambda alias: self._names[int(alias[1])], text)

    def _reason(self, text: str) -> str:
        reason = plain_reason(RuntimeError(text))
        culprit = re.search(r"friendly_name '(gl\d+op)", text) or re.search(r"(gl\d+op)", text)
        if culprit and culprit[1] not in reason:
            reason = f"at '{culprit[1]}': {reason}"
        return self._named(reason)
