"""`set_metadata`, and the step by which other edits keep the metadata true."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from graphlab.edits.history import History
from graphlab.edits.steps import SetMetadata
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.control_flow import MAX_NESTING
from graphlab.graph.metadata import (
    MODEL_INFO,
    Path,
    find_path,
    metadata_entries,
    new_path,
    read_metadata,
    section,
    value_at,
    with_section,
    with_value,
)

_PREPROCESSING = (
    "mean_values",
    "scale_values",
    "reverse_input_channels",
    "intensity_mode",
    "embedded_processing",
)
_NO_EFFECT = ("", "none", "None", "False", "NO")


def set_metadata(history: History, key: Any, value: Any, *, onnx: bool) -> None:
    """`onnx` says whether the model came from an ONNX file. If nothing changes, no edit is recorded."""
    with history.edit(f"{'delete' if value is None else 'set'} the metadata {key!r:.80}") as tx:
        if not isinstance(key, str):
            raise EditRejected("the key must be a string, such as 'model_info/labels'")
        metadata, plain = read_metadata(tx.graph.model), _plain(value)
        path = find_path(metadata, key)
        if path is None:
            path = _checked_path(metadata, key, onnx)
            if value is None:
                raise EditRejected("there is no such key")
        text = None if plain is None else _storable(_as_text(plain))
        if _replace(tx, with_value(metadata, path, text)):
            tx.record_call("set_metadata", key, plain)


def update_section(tx: Transaction, name: str, values: Mapping[str, str | None]) -> None:
    """Set these keys of a section of the metadata. None deletes one."""
    _replace(tx, with_section(read_metadata(tx.graph.model), name, values))


def forget_preprocessing(tx: Transaction) -> None:
    """Delete what `model_info` says about preprocessing, after another input has become the first image."""
    stored = section(read_metadata(tx.graph.model), MODEL_INFO)
    stated = [key for key in _PREPROCESSING if stored.get(key, "") not in _NO_EFFECT]
    if stated and not tx.as_in_version_1():
        update_section(tx, MODEL_INFO, dict.fromkeys(stated))
        tx.warnings.append(
            "The preprocessing in the metadata's model_info was for the old input, and was deleted."
        )


def _replace(tx: Transaction, metadata: dict[str, Any]) -> bool:
    if changed := metadata != read_metadata(tx.graph.model):
        tx.do(SetMetadata(metadata_entries(tx.graph.model), metadata))
    return changed


def _checked_path(metadata: Mapping[str, Any], key: str, onnx: bool) -> Path:
    path = new_path(_storable(key), onnx=onnx)
    if not all(part.strip() for part in path):
        raise EditRejected("the key must not be empty, and neither must a part between its slashes")
    if len(path) > MAX_NESTING:
        raise EditRejected(f"the key has more than {MAX_NESTING} parts")
    for length in range(1, len(path)):
        if isinstance(value_at(metadata, path[:length]), str):
            raise EditRejected(f"{'/'.join(path[:length])!r} has a value, so it cannot also be a section")
    if inner := value_at(metadata, path) or value_at(metadata, tuple(key.split("/"))):
        raise EditRejected(f"it is a section, with keys such as {key + '/' + next(iter(inner))!r}")
    return path


def _storable(text: str) -> str:
    # An IR would end the text at a null character, and UTF-8 has no lone surrogates.
    if bad := next((each for each in text if each == "\0" or "\ud800" <= each <= "\udfff"), None):
        raise EditRejected(f"a model file cannot store the character {bad!r}")
    return text


def _plain(value: Any) -> Any:
    """The value as the history records it: None, a string, a bool, a number, or a list of those."""
    if isinstance(value, np.ndarray):
        value = value[()] if value.ndim == 0 else list(value)
    if isinstance(value, list | tuple):
        return [_scalar(each) for each in value]
    return None if value is None else _scalar(value)


def _scalar(value: Any) -> str | float:
    if isinstance(value, np.floating):
        # Through text, so that a float32 0.229 stays 0.229.
        return float(str(value))
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | Real):
        raise EditRejected(
            f"the value must be a string, a number, a bool, or a flat list of those, and not {value!r:.60}"
        )
    if isinstance(value, int):
        return value if isinstance(value, bool) else int(value)
    return str(value) if isinstance(value, str) else float(value)


def _as_text(value: Any) -> str:
    """Model API splits a list at white space, so white space inside an item becomes an underscore."""
    if not isinstance(value, list):
        return str(value)
    items = ["_".join(str(each).split()) for each in value]
    if "" in items:
        raise EditRejected(f"the item at index {items.index('')} is empty, so later items would move up")
    return " ".join(items)
