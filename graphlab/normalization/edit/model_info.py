"""Keeps `model_info` true when a normalization is added. Model API applies what that section declares."""

from typing import Any

import numpy as np

from graphlab.edits.steps import SetMetadata
from graphlab.edits.transaction import Transaction
from graphlab.graph.metadata import metadata_entries, read_metadata
from graphlab.graph.names import input_name
from graphlab.normalization.input.metadata import declared_normalization, is_embedded

_CLEARED = {"mean_values": "", "scale_values": "", "scale": "", "reverse_input_channels": "False"}


def after_adding(
    tx: Transaction, parameter: str, mean: np.ndarray, std: np.ndarray, order: tuple[int, ...] | None
) -> None:
    """Clear the declaration if the added normalization is the declared one. Otherwise, warn."""
    graph = tx.graph
    first = declared_normalization(graph)
    declared = [each for each in (first, *first.others) if each.source == "model_info"] if first else []
    own = next((each for each in declared if each.input == input_name(graph, parameter)), None)
    if own is None or is_embedded(graph) or tx.as_in_version_1():
        return
    same = _equal(own.mean, mean) and _equal(own.std, std) and own.channel_order == order
    if same and len(declared) == 1:
        tx.do(SetMetadata(metadata_entries(graph.model), _without_declaration(read_metadata(graph.model))))
    else:
        tx.warnings.append(
            f"The metadata's model_info still tells the application to apply {own.formula} to {own.input!r}. "
            "An application that obeys it, such as Model API, will normalize twice."
        )


def after_removing(tx: Transaction) -> None:
    if is_embedded(tx.graph) and not tx.as_in_version_1():
        tx.warnings.append(
            "The metadata's model_info still has embedded_processing set. "
            "An application that obeys it, such as Model API, will not normalize the input."
        )


def _equal(declared: np.ndarray, added: np.ndarray) -> bool:
    broadcasts = declared.size == added.size or 1 in (declared.size, added.size)
    return broadcasts and np.allclose(declared, added.ravel(), rtol=1e-4, atol=1e-6)


def _without_declaration(metadata: dict[str, Any]) -> dict[str, Any]:
    # An ONNX file has flat metadata, in which Model API joins the two names with a space.
    for section, prefix in (("model_info", ""), ("framework", "model_info ")):
        if isinstance(entries := metadata.get(section), dict):
            entries |= {prefix + key: value for key, value in _CLEARED.items() if prefix + key in entries}
    return metadata
