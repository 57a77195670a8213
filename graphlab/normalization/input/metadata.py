"""The preprocessing that a model's metadata declares. It may be out of date, so the graph has priority."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import openvino as ov

from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name, resolve_name
from graphlab.normalization.input.formula import Formula, Standardize

_TRUE = ("true", "yes", "1")
_LIST = re.compile(r"(?P<name>[^\[\](),]*)[\[(]+(?P<numbers>[^\[\]()]*)[\])]+")


@dataclass(frozen=True, eq=False, repr=False)
class DeclaredNormalization:
    """The preprocessing `(x[channel_order] - mean) / std` that the metadata states for one input."""

    source: str
    """`"model_info"`, which instructs the application, or the converter's `"conversion_parameters"`."""
    input: str
    mean: np.ndarray
    std: np.ndarray
    channel_order: tuple[int, ...] | None
    others: tuple["DeclaredNormalization", ...] = ()
    """The declarations for other inputs, or from the other section."""

    @property
    def formula(self) -> str:
        stages = (Standardize(self.mean, self.std),)
        return str(Formula(self.mean.dtype, selected=self.channel_order, stages=stages))

    def __repr__(self) -> str:
        more = f", and {len(self.others)} more" if self.others else ""
        return f"<Declared in {self.source} for {self.input!r}: {self.formula}{more}>"


def declared_normalization(graph: Graph) -> DeclaredNormalization | None:
    found = [*_declarations(graph, "model_info"), *_declarations(graph, "conversion_parameters")]
    return replace(found[0], others=tuple(found[1:])) if found else None


def is_embedded(graph: Graph) -> bool:
    """Whether `model_info` says that the graph does the preprocessing, so that Model API does none."""
    return _setting(graph.model, "model_info", "embedded_processing").lower() in _TRUE


def _setting(model: ov.Model, section: str, key: str) -> str:
    # An ONNX file has flat metadata, in which Model API joins the two names with a space.
    for path in ([section, key], ["framework", f"{section} {key}"]):
        value: Any = model.get_rt_info()
        for part in path:
            value = value[part] if isinstance(value, dict | ov.RTMap) and part in value else None
            value = value.value if isinstance(value, ov.OVAny) else value
        if value is not None:
            return str(value).strip()
    return ""


def _parse_numbers(text: str) -> np.ndarray | None:
    try:
        values = np.array(text.replace(",", " ").split(), np.float32)
    except ValueError:
        return None
    return values if values.size and np.isfinite(values).all() else None


def _by_input(graph: Graph, text: str, unnamed: list[str]) -> dict[str, np.ndarray]:
    """Parses `data[1,2,3],info[4]`, `[1,2,3],[4]` and `1 2 3`."""
    lists = [(found["name"].strip(" {}:'\""), found["numbers"]) for found in _LIST.finditer(text)]
    by_input = {}
    for number, (name, numbers) in enumerate(lists or [("", text)]):
        known = resolve_name(graph, name) if name else None
        if known and known.node in graph.parameters:
            parameter: str | None = known.node
        else:
            # If there is only one input, it may have been renamed after conversion.
            usable = number < len(unnamed) and (not name or len(lists) == len(graph.parameters) == 1)
            parameter = unnamed[number] if usable else None
        if parameter and (values := _parse_numbers(numbers)) is not None:
            by_input[parameter] = values
    return by_input


def _declarations(graph: Graph, source: str) -> Iterator[DeclaredNormalization]:
    def setting(key: str) -> str:
        return _setting(graph.model, source, key)

    parameters = graph.parameters
    images = [name for name in parameters if graph.output((name, 0)).get_partial_shape().rank == 4]
    unnamed = images + [name for name in parameters if name not in images]
    means = _by_input(graph, setting("mean_values"), unnamed)
    stds = _by_input(graph, setting("scale_values") or setting("scale"), unnamed)
    reverses = setting("reverse_input_channels").lower() in _TRUE
    for parameter in unnamed:
        mean = means.get(parameter, np.zeros(1, np.float32))
        std = stds.get(parameter, np.ones(1, np.float32))
        order = (2, 1, 0) if reverses and parameter in (images or unnamed[:1]) else None
        if order or mean.any() or np.any(std != 1):
            yield DeclaredNormalization(source, input_name(graph, parameter), mean, std, order)
