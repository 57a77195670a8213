"""Lists of strings and text files as a data set."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import RunError, warn
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel
from graphlab.runtime.text.token_inputs import TokenInputs


def texts_of(model: RunnableModel, inputs: Any) -> Sequence[str] | None:
    """The lines of a text file, or strings for a model that takes tokens. Other strings are file names."""
    known = ports(model.graph)
    takes_tokens = any(port.dtype.kind == "i" and len(port.bounds or ()) == 2 for port in known)
    takes_other = any(port.element == ov.Type.string or port.name == "pixel_values" for port in known)
    if takes_other or not takes_tokens:
        return None
    if isinstance(inputs, str | os.PathLike) and Path(inputs).suffix.lower() == ".txt":
        return _lines(Path(inputs))
    strings = isinstance(inputs, list | tuple) and bool(inputs) and all(isinstance(x, str) for x in inputs)
    return inputs if strings else None


def _lines(file: Path) -> list[str]:
    try:
        return [line for line in file.expanduser().read_text("utf-8-sig").split("\n") if line.strip()]
    except OSError as error:
        raise RunError(f"Cannot read '{file}': {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise RunError(f"Cannot read '{file}': it is not UTF-8 text. Save it in that encoding.") from error


def tokenize(model: RunnableModel, texts: Sequence[str]) -> Iterator[dict[str, np.ndarray]]:
    """The inputs for each text, by name, with a batch axis of size 1."""
    inputs = TokenInputs.of(model.graph)
    shortest, longest = inputs.lengths
    limit = min(filter(None, (longest, model.tokenizer.max_length)), default=None)
    for text in texts:
        tokens = model.tokenizer.encode(text, limit)
        if not tokens.ids:
            raise RunError(f"Cannot run the model on {text!r}: this text has no tokens.")
        if tokens.overflowing:
            warn(f"The model takes {limit:,} tokens, so longer texts are cut to that length.")
        if len(tokens.ids) < shortest and not inputs.mask:
            raise RunError(
                f"Cannot run the model on {text[:40]!r}: it takes {shortest:,} tokens, and has no mask "
                f"for padding. This text has {len(tokens.ids):,}."
            )
        tokens.pad(shortest)
        mask = {inputs.mask.name: np.array([tokens.attention_mask])} if inputs.mask else {}
        yield {inputs.ids.name: np.array([tokens.ids]), **mask}
