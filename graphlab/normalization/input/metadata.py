"""The preprocessing that a model's metadata declares. It may be out of date, so the graph has priority."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from graphlab.graph.graph import Graph
from graphlab.graph.image_inputs import images_first, is_image
from graphlab.graph.metadata import INPUT_NORMALIZATION, MODEL_INFO, read_metadata, section
from graphlab.graph.names import input_name, resolve_name
from graphlab.normalization.input.formula import IDENTITY, Formula, Standardize
from graphlab.normalization.input.model_info import (
    REVERSED,
    ModelInfo,
    image_identity,
    parse_numbers,
)
from graphlab.opset.dtypes import shape_of

CONVERTER = "conversion_parameters"
_LIST = re.compile(r"(?P<name>[^\[\](),]*)[\[(]+(?P<numbers>[^\[\]()]*)[\])]+")


@dataclass(frozen=True, eq=False, repr=False)
class DeclaredNormalization:
    """The preprocessing `(x[channel_order] - mean) / std` that the metadata states for one input."""

    source: str
    """The section: `"model_info"`, `"input_normalization"`, or the converter's `"conversion_parameters"`."""
    input: str
    embedded: bool
    """True if the metadata says that the model does this itself. If False, the application must do it."""
    _formula: Formula
    intensity_mode: str = "none"
    """Model API's step before the mean. `mean` and `std` include it, apart from clipping and percentiles."""
    _intensity_range: tuple[float, float] | None = None
    others: tuple["DeclaredNormalization", ...] = ()
    """The declarations for other inputs, or from other sections."""

    @property
    def mean(self) -> np.ndarray:
        return self._formula.overall.mean.astype(np.float32)

    @property
    def std(self) -> np.ndarray:
        return self._formula.overall.std.astype(np.float32)

    @property
    def channel_order(self) -> tuple[int, ...] | None:
        return self._formula.order

    @property
    def _is_complete(self) -> bool:
        """Whether the mean, std and channel order describe all of it."""
        linear = self.intensity_mode == "scale_to_unit" and self._intensity_range is not None
        return linear or self.intensity_mode == "none"

    @property
    def formula(self) -> str:
        if self._is_complete:
            return str(self._formula)
        if self._intensity_range is None:
            return f"{self._formula}, where x is the result of intensity_mode={self.intensity_mode}"
        return "{}, where x is clipped to the range from {:g} to {:g}".format(
            self._formula, *self._intensity_range
        )

    def __repr__(self) -> str:
        more = f", and {len(self.others)} more" if self.others else ""
        embedded = " as embedded" * (self.embedded and self.source == MODEL_INFO)
        return f"<Declared{embedded} in {self.source} for {self.input!r}: {self.formula}{more}>"


def declared_normalization(graph: Graph) -> DeclaredNormalization | None:
    found = _declarations(graph)
    return replace(found[0], others=tuple(found[1:])) if found else None


def declared_for(graph: Graph, parameter: str) -> DeclaredNormalization | None:
    """The declaration that has priority for one input."""
    name = input_name(graph, parameter)
    return next((each for each in _declarations(graph) if each.input == name), None)


def fits(formula: Formula) -> bool:
    """Whether a declared formula can be applied to the channels that it is declared for."""
    sizes = {part.size for stage in formula.stages for part in stage} - {1}
    if not sizes and not formula.order:
        return bool(formula.overall.std.all())
    in_range = max(formula.order or (0,)) < (formula.channels or 0)
    return bool(formula.axis and in_range and sizes <= {formula.width} and formula.overall.std.all())


def _declarations(graph: Graph) -> list[DeclaredNormalization]:
    return graph.cached(
        "declared normalizations",
        lambda: [*_in_own_section(graph), *_in_model_info(graph), *_of_converter(graph)],
    )


def image_formula(graph: Graph, parameter: str, stage: Standardize, reverses: bool) -> Formula:
    formula = image_identity(graph, parameter)
    count = 3 if reverses else max(part.size for part in stage)
    channels = formula.channels or (count if count > 1 else None)
    return replace(formula, channels=channels, selected=REVERSED if reverses else None, stages=(stage,))


def _in_model_info(graph: Graph) -> Iterator[DeclaredNormalization]:
    info = ModelInfo(graph)
    if info.parameter is None:
        return
    stage, ends = info.standardize, info.intensity_range
    if ends:
        stage = Standardize(np.array(ends[:1]), np.diff(ends)).then(stage)
    formula = image_formula(graph, info.parameter, stage, info.reverses)
    name = input_name(graph, info.parameter)
    declared = DeclaredNormalization(MODEL_INFO, name, info.embedded, formula, info.intensity_mode, ends)
    if formula.parts or not declared._is_complete:
        yield declared


def to_json(formula: Formula) -> str:
    """The value for `input_normalization`."""
    mean, std = ([float(f"{value + 0.0:.7g}") for value in part] for part in formula.overall)
    layout = {
        "channel_order": formula.order,
        "channel_axis": formula.axis,
        "channels": formula.channels,
        "shape": formula.view,
    }
    return json.dumps({"mean": mean, "std": std} | {key: value for key, value in layout.items() if value})


def _from_json(text: str) -> Formula | None:
    try:
        data = json.loads(text)
        mean, std = (np.array(data[key], np.float64).ravel() for key in ("mean", "std"))
        axis, channels = (int(data[key]) if key in data else None for key in ("channel_axis", "channels"))
        order, view = (tuple(map(int, data.get(key, ()))) or None for key in ("channel_order", "shape"))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None
    finite = all(part.size and np.isfinite(part).all() for part in (mean, std))
    valid = finite and -8 <= (axis or -1) < 0 and min((*(order or ()), *(view or ()), channels or 0)) >= 0
    formula = Formula(np.dtype(np.float32), axis, channels, order, (Standardize(mean, std),), view)
    return formula if valid and (channels or 0) < 2**20 and fits(formula) else None


def _in_own_section(graph: Graph) -> Iterator[DeclaredNormalization]:
    entries = section(read_metadata(graph.model), INPUT_NORMALIZATION)
    for parameter in graph.parameters if entries else ():
        name = input_name(graph, parameter)
        formula = _from_json(entries.get(name, ""))
        shape = shape_of(graph.output((parameter, 0)).get_partial_shape())
        if formula and (shape is None or formula.view or -(formula.axis or 0) <= len(shape)):
            yield DeclaredNormalization(INPUT_NORMALIZATION, name, False, formula)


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
        if parameter and (values := parse_numbers(numbers)) is not None:
            by_input[parameter] = values
    return by_input


def _of_converter(graph: Graph) -> Iterator[DeclaredNormalization]:
    flags, unnamed = section(read_metadata(graph.model), CONVERTER), images_first(graph)
    means = _by_input(graph, flags.get("mean_values", ""), unnamed)
    stds = _by_input(graph, flags.get("scale_values") or flags.get("scale", ""), unnamed)
    reverses = flags.get("reverse_input_channels", "").strip().lower() in ("true", "yes", "1")
    for parameter in unnamed if flags else ():
        stage = Standardize(means.get(parameter, IDENTITY.mean), stds.get(parameter, IDENTITY.std))
        has_colors = is_image(graph, parameter) or parameter == unnamed[0]
        formula = image_formula(graph, parameter, stage, reverses and has_colors)
        if formula.parts:
            yield DeclaredNormalization(CONVERTER, input_name(graph, parameter), True, formula)
