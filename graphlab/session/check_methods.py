"""The methods of a `Session` that run the model, or compare it with another."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graphlab.analysis.compare.compare import compare
from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.diff import Diff, diff
from graphlab.analysis.profile import Profile, profile
from graphlab.errors import RunError
from graphlab.runtime.run import run
from graphlab.session.load import LoadMethods


class CheckMethods(LoadMethods):
    def run(
        self, inputs: Any = None, *, tensors: Any = None, device: str = "CPU", precision: str = "f32"
    ) -> dict[str, np.ndarray]:
        """`{name: array}` of the outputs, or of any `tensors`. The model runs in a worker process.

        `inputs` is an array, an image file, or a list or dict of them. The default is seeded random data.

        >>> images, labels = gl.example_data(4)
        >>> gl.example().run(images)["probabilities"].argmax(1).tolist()
        [0, 1, 2, 3]
        """
        self._history.require_valid(RunError, "run the model")
        return run(self._runtime, inputs, tensors=tensors, device=device, precision=precision)

    def compare(
        self,
        inputs: Any = None,
        *,
        other: Any = None,
        adapt: bool = True,
        rtol: float | None = None,
        atol: float | None = None,
        steps: int = 3,
        device: str = "CPU",
        progress: Callable[..., None] | None = None,
    ) -> Comparison:
        """Compare the outputs with those of the model as loaded, or of `other`, and find where they diverge.

        `inputs` are for the original model. With `adapt`, they are converted for the edited model.
        The default tolerances allow for rounding. A stateful model runs for `steps` steps.

        >>> s = gl.example()
        >>> _ = s.remove_normalization()
        >>> s.compare().equal, s.compare().drop_in
        (True, False)
        """
        against = None if other is None else self._session_of(other)._runtime
        return compare(
            self._runtime,
            inputs,
            other=against,
            adapt=adapt,
            rtol=rtol,
            atol=atol,
            steps=steps,
            device=device,
            progress=progress,
        )

    def diff(self, other: Any = None) -> Diff:
        """The nodes that were added, removed and changed, against the model as loaded or `other`.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.diff().removed
        ['relu1']
        """
        against = None if other is None else self._session_of(other)._runtime
        for runtime in (self._runtime, against or self._runtime):
            if reason := runtime.history.view_only:
                raise RunError(f"Cannot compare the graphs: {reason}.", code="view_only")
        return diff(self._runtime, against)

    def profile(
        self,
        inputs: Any = None,
        *,
        device: str = "CPU",
        precision: str = "f32",
        progress: Callable[..., None] | None = None,
    ) -> Profile:
        """The seconds that each node takes, and the whole model's latency before and after the edits.

        >>> gl.example().profile()["conv1"] >= 0
        True
        """
        return profile(self._runtime, inputs, device=device, precision=precision, progress=progress)
