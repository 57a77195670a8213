"""Converting an ONNX or TensorFlow model with the input shapes that the user gave."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import openvino as ov
from openvino.frontend import FrontEndManager

from graphlab.text import join_names

UNKNOWN_INPUT = "a shape is given for"
"""The start of the error's text. Only the text of an error comes back from the child process."""


def convert_with_shapes(
    path: Path, shapes: Mapping[str, str], extensions: Sequence[Any], *, mmap: bool
) -> ov.Model:
    """As `read_model` would. `convert_model` also takes shapes, but it folds batch norms and other nodes."""
    frontend = _frontend(path)
    for each in extensions:
        frontend.add_extension(ov.OpExtension(each) if isinstance(each, type) else each)
    model = frontend.load(str(path), mmap)
    inputs = {name: place for place in model.get_inputs() for name in place.get_names()}
    for name, shape in shapes.items():
        # TensorFlow names the tensor of the input x as x:0.
        if (place := inputs.get(name, inputs.get(f"{name}:0"))) is None:
            raise RuntimeError(f"{UNKNOWN_INPUT} {name!r}, but its inputs are {join_names(inputs, 20)}")
        model.set_partial_shape(place, ov.PartialShape(shape))
    return frontend.convert(model)


def dynamic_inputs(path: Path) -> dict[str, ov.PartialShape]:
    """The inputs whose shapes the file leaves open. The model is not converted."""
    with suppress(RuntimeError):
        model = _frontend(path).load(str(path))
        shapes = {place.get_names()[0]: model.get_partial_shape(place) for place in model.get_inputs()}
        return {name: shape for name, shape in shapes.items() if shape.is_dynamic}
    return {}


def _frontend(path: Path) -> Any:
    if (frontend := FrontEndManager().load_by_model(str(path))) is None:
        raise RuntimeError("Unable to read the model")
    return frontend
