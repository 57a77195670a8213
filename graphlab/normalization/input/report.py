"""Explains, in numbers and sentences, whether the preprocessing of each input is inside the model."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from graphlab.graph.graph import Graph
from graphlab.graph.metadata import MODEL_INFO
from graphlab.graph.names import input_name
from graphlab.normalization.cache import NEEDS_WEIGHTS, NormalizationCache
from graphlab.normalization.input.channel_axis import MAX_COLOR_CHANNELS
from graphlab.normalization.input.feeding import agree, feeding
from graphlab.normalization.input.metadata import CONVERTER, DeclaredNormalization, declared_for
from graphlab.normalization.normalization import Kind, Normalization
from graphlab.opset.dtypes import shape_of, type_name

TITLES: dict[Kind, str] = {
    "input": "Input normalization",
    "batch": "Batch norm",
    "layer": "Layer norm",
    "rms": "RMS norm",
    "group": "Group norm",
    "instance": "Instance norm",
    "l2": "L2 norm",
}


class _Preset(NamedTuple):
    """Published values, for RGB pixels from 0 to 1. If `std` is None, pixels range from 0 to 255."""

    name: str
    mean: tuple[float, ...]
    std: tuple[float, ...] | None


_PRESETS = (
    _Preset("ImageNet's mean and std", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    _Preset("CLIP's mean and std", (0.48145, 0.45783, 0.40821), (0.26863, 0.26130, 0.27578)),
    _Preset("CIFAR-10's mean and std", (0.4914, 0.4822, 0.4465), (0.2470, 0.2435, 0.2616)),
    _Preset("CIFAR-10's mean and std", (0.4914, 0.4822, 0.4465), (0.2023, 0.1994, 0.2010)),
    _Preset("MNIST's mean and std", (0.1307,), (0.3081,)),
    _Preset("ImageNet's mean, as Caffe and VGG use it", (0.485, 0.458, 0.408), None),
    _Preset("the scaling to -1 to 1 that Inception and MobileNet use", (0.5,), (0.5,)),
)


@dataclass(frozen=True)
class Explanation:
    """What is known about one model input. The text is not escaped, and may contain names from the model."""

    input: str
    answer: Literal["graph", "metadata", "none"]
    headline: str
    normalization: Normalization | None
    declared: DeclaredNormalization | None
    formula: str | None = None
    """The formula in the graph or, if there is none, the formula in the metadata."""
    differs: bool = False
    """Whether the graph and the metadata both give a formula, and the two differ."""
    value_range: tuple[float, float] | None = None
    """The range of `x` that the mean and std suggest."""
    color_order: str | None = None
    """The channel order of `x`, `"RGB"` or `"BGR"`, if a well-known mean and std show it."""
    well_known: str | None = None
    notes: tuple[str, ...] = ()
    """The fields above and any warnings, as sentences to show under the formula."""


def by_kind(cache: NormalizationCache) -> dict[Kind, list[Normalization]]:
    """The model's normalizations, grouped by kind in the order of `TITLES`."""
    found = cache.all()
    return {kind: same for kind in TITLES if (same := [each for each in found if each.kind == kind])}


def explain(graph: Graph, cache: NormalizationCache) -> list[Explanation]:
    """One explanation for each model input, in order."""
    found = {each._input_name: each for each in cache.inputs()}
    names = {parameter: input_name(graph, parameter) for parameter in graph.parameters}
    if cache.without_weights:
        return [Explanation(name, "none", NEEDS_WEIGHTS, None, None, notes=()) for name in names.values()]
    return [
        _explain(graph, each, found.get(name), declared_for(graph, each), cache.unrecognized(each))
        for each, name in names.items()
    ]


def _explain(
    graph: Graph,
    parameter: str,
    found: Normalization | None,
    stated: DeclaredNormalization | None,
    unrecognized: str | None,
) -> Explanation:
    name, output = input_name(graph, parameter), graph.output((parameter, 0))
    element, numbers = output.get_element_type(), found or stated
    if numbers is None:
        integers = element.is_integral() and element.bitwidth not in (8, 16)
        note = (
            "It takes integers, such as token ids or a mask, which are not normalized."
            if integers or type_name(element) == "boolean"
            else "The model may expect normalized values, or a converter may have folded the normalization "
            "into the first weights. Check the model's documentation, or its accuracy on real data."
        )
        if not integers and unrecognized:
            note = f"The model may still normalize it: {unrecognized}."
        headline = f"No normalization of {name!r} is visible."
        return Explanation(name, "none", headline, None, None, notes=(note,))

    assert numbers.mean is not None and numbers.std is not None
    shape = shape_of(output.get_partial_shape()) or ()
    is_image = len(shape) > 2 and any((size or 0) <= MAX_COLOR_CHANNELS for size in shape[-3:])
    inside = found._chain.formula if found and found._chain else None
    declared = feeding(graph, parameter, inside)
    whole = declared.whole or (stated._formula if stated else None)
    assert whole
    title, maximum, colors = _recognize(*whole.overall, is_image)
    if colors and whole.order:
        is_permutation = sorted(whole.order) == [0, 1, 2]
        colors = "".join(colors[at] for at in np.argsort(whole.order)) if is_permutation else None
    colors = declared.order or colors
    maximum = 255 if found and type_name(element) == "u8" else maximum
    differs = bool(inside and stated and not agree(inside, stated._formula))
    both = bool(inside and declared.asked)
    if both:
        # The name and the range would be those of two formulas together.
        title, maximum, colors = None, None, None

    notes = [f"These numbers are {title}."] if title else []
    if maximum:
        order = f", in {colors} order" if colors else ""
        subject = "They" if title else "These numbers"
        notes.append(f"{subject} suggest that x runs from 0 to {maximum}{order}.")
    if numbers.channel_order and not colors:
        swapped = numbers.channel_order == (2, 1, 0)
        change = "reversed first, as from BGR to RGB" if swapped else "reordered first"
        notes.append(f"The channels are {change}.")
    if found and not found.exact:
        notes.append("The model also rounds intermediate values, which the formula does not show.")
    if found and unrecognized:
        notes.append(f"The formula may be incomplete: {unrecognized}.")
    if inside:
        headline, formula = f"The model normalizes {name!r} itself: feed it raw values.", str(inside)
        if stated and both:
            headline = f"The model does only part of the normalization of {name!r}."
            reverses = stated._formula.parts == ["channel_order"] and stated.channel_order == (2, 1, 0)
            action = "reverse the channels, as from BGR to RGB," if reverses else f"apply {stated.formula}"
            reader = "Model API" if stated.source == MODEL_INFO else "the application"
            notes.append(f"The metadata ({stated.source}) tells {reader} to {action} first.")
        elif stated and differs:
            notes.append(f"The metadata ({stated.source}) says {stated.formula}. The graph has priority.")
        elif stated and not stated.embedded:
            notes.append(
                f"The metadata ({stated.source}) tells the application to do the same, so Model API would "
                "normalize twice. Delete its mean and scale."
            )
    else:
        assert stated
        headline, formula = f"Only the metadata declares a normalization of {name!r}.", stated.formula
        if stated.source == CONVERTER:
            notes.append(
                "The converter was told to build it in. Unless it was removed since, it is folded into the "
                "first weights, and the model takes raw values."
            )
        elif stated.embedded:
            headline = f"The metadata says that the model normalizes {name!r} itself: feed it raw values."
            notes.append("Its embedded_processing is set. The normalization may be folded into the weights.")
        else:
            headline = f"Only the metadata declares a normalization of {name!r}: feed it normalized values."
            notes.append(
                f"The metadata ({stated.source}) tells the application to normalize before feeding the model."
            )
    answer: Literal["graph", "metadata"] = "graph" if found else "metadata"
    value_range = (0, maximum) if maximum else None
    return Explanation(
        name, answer, headline, found, stated, formula, differs, value_range, colors, title, tuple(notes)
    )


def _close(values: np.ndarray | None, wanted: np.ndarray, tolerance: float) -> bool:
    if values is None or (values.size != wanted.size and 1 not in (values.size, wanted.size)):
        return False
    return bool(np.allclose(values, wanted, rtol=tolerance, atol=1e-6))


def _recognize(
    mean: np.ndarray, std: np.ndarray, is_image: bool
) -> tuple[str | None, int | None, str | None]:
    """The name of a well-known mean and std, the largest pixel value for them, and their color order."""
    for preset in _PRESETS:
        for maximum in (1, 255) if preset.std else (255,):
            divisor = np.multiply(preset.std, maximum) if preset.std else np.ones(1)
            for colors, step in ("RGB", 1), ("BGR", -1):
                fits = _close(mean, np.multiply(preset.mean, maximum)[::step], 0.008)
                if fits and _close(std, divisor[::step], 0.008) and (is_image or len(preset.mean) > 1):
                    return preset.name, maximum, colors if len(preset.mean) > 1 else None
    if not is_image or max(mean.size, std.size) > MAX_COLOR_CHANNELS or mean.min() < 0 or mean.max() > 255:
        return None, None, None
    if not mean.any() and _close(std, np.array([255.0]), 0.005):
        return "the usual scaling of pixels to 0 to 1", 255, None
    if mean.max() > 32 or std.min() > 32:
        return None, 255, None
    return None, 1 if 0 < mean.max() < 1 and 0 < std.max() < 1 else None, None
