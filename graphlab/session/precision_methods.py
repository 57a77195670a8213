"""The methods of a `Session` that quantize the model or change its precision."""

from collections.abc import Mapping
from typing import Any

from graphlab.edits.registry import edit_op
from graphlab.errors import EditError
from graphlab.precision.quantize import SUBSET_SIZE, quantize
from graphlab.precision.set_precision import set_precision
from graphlab.runtime.progress import Progress, displayed
from graphlab.session.load import LoadMethods


class PrecisionMethods(LoadMethods):
    def quantize(
        self,
        inputs: Any,
        *,
        ignore: Any = (),
        subset_size: int = SUBSET_SIZE,
        progress: Progress | None = None,
        **options: Any,
    ) -> None:
        """Quantize weights and activations to INT8 with NNCF, as one edit.

        `inputs` is any data set that `evaluate` takes, for the current model. Its first `subset_size` samples
        are used. The targets in `ignore` stay in float, as do locked nodes and those that are set to `"f32"`.
        `options` go to `nncf.quantize`, such as `model_type` or `preset`.

        >>> s = gl.example()
        >>> s.quantize(gl.example_data(8)[0], ignore=["dense"])
        >>> s["conv2"].inputs[0].node.type != "Relu" and s.find(type="FakeQuantize") != []
        True
        """
        with displayed(progress) as report:
            quantize(self._runtime, inputs, ignore, subset_size, options, report)

    @edit_op
    def set_precision(
        self, targets: Any, precision: str, *, weights_from: Any = None, group_size: int | None = None
    ) -> None:
        """Store the weights of these nodes in `"int8"`, `"int4"` or `"f16"`, or return the nodes to `"f32"`.

        With `"f32"`, their quantizers go, for these nodes alone, and devices are asked to keep them in FP32.
        The float weights come from the session's own history, or from `weights_from`: a session, a file, or
        a dict of arrays by node name. `group_size` is for `"int4"`, and is NNCF's 128 by default.

        >>> s = gl.example()
        >>> before = s.summary().weight_bytes
        >>> s.set_precision(s.find(type="Convolution"), "f16")
        >>> s.summary().weight_bytes < 0.6 * before
        True
        """
        if not (weights_from is None or isinstance(weights_from, Mapping)):
            other = self._session_of(weights_from)
            other._history.require_valid(EditError, "take weights from that model")
            weights_from = other._graph
        set_precision(self._history, targets, precision, weights_from, group_size)
