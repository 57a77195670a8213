"""The methods of a `Session` that prepare the model for an application and a device."""

from typing import Any

from graphlab.deploy.preprocessing import add_preprocessing
from graphlab.deploy.preprocessing_arguments import Arguments
from graphlab.deploy.unsupported import Unsupported, unsupported
from graphlab.edits.registry import edit_op
from graphlab.graph.lookup import Target
from graphlab.runtime.progress import Progress, displayed
from graphlab.session.load import LoadMethods


class DeployMethods(LoadMethods):
    @edit_op
    def add_preprocessing(
        self,
        input: Target | None = None,
        *,
        dtype: Any = None,
        layout: str | None = None,
        color: str | None = None,
        resize: str | None = None,
        mean: Any = None,
        std: Any = None,
        model_color: str | None = None,
    ) -> None:
        """Make an input take what the application will feed. It keeps its name, and no weight changes.

        `color` is `"RGB"`, `"BGR"` or `"GRAY"`. The model is taken to expect RGB, unless its normalization
        or `model_color` says BGR. With `resize`, such as `"linear"`, an image may have any size. `mean` and
        `std` are in the units that the application feeds, and in the channel order that the model expects.

        >>> s = gl.example()
        >>> s.add_preprocessing(dtype="u8", layout="NHWC", resize="linear")
        >>> s.inputs[0].name, s.inputs[0].shape
        ('image', (None, None, None, 3))
        >>> s.compare().equal
        True
        """
        add_preprocessing(
            self._runtime, input, Arguments(dtype, layout, color, resize, mean, std, model_color)
        )

    def unsupported(self, device: str, *, progress: Progress | None = None) -> Unsupported:
        """From node name to reason, for what a device of this machine cannot compile in the exported IR.

        It is empty if the whole model compiles, with the device's default settings.

        >>> s = gl.example()
        >>> dict(s.unsupported("CPU"))
        {}
        >>> node = s.insert("relu1", "LRN", [0, 2], alpha=1, beta=1, bias=1, size=3)
        >>> list(s.unsupported("CPU")) == [node.name]
        True
        """
        with displayed(progress) as report:
            return unsupported(self._runtime, device, report)
