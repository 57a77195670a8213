"""Lists of strings as a data set."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import RunError
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel


def is_text(model: RunnableModel, inputs: Any) -> bool:
    """Whether these are strings for a model that takes tokens. For other models, strings are file names."""
    known = ports(model.graph)
    takes_tokens = any(port.dtype.kind == "i" and len(port.bounds or ()) == 2 for port in known)
    takes_other = any(port.element == ov.Type.string or port.name == "pixel_values" for port in known)
    strings = isinstance(inputs, list | tuple) and bool(inputs) and all(isinstance(x, str) for x in inputs)
    return strings and takes_tokens and not takes_other


def tokenize(model: RunnableModel, texts: Sequence[str]) -> Iterator[dict[str, np.ndarray]]:
    """The inputs for each text, by name, with a batch axis of size 1."""
    raise RunError("Cannot run the model on text: it has no tokenizer. Give arrays of token ids.")
