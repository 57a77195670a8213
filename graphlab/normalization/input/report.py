"""The answer to "is the preprocessing inside this model?", in numbers and plain sentences."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name
from graphlab.normalization.cache import NormalizationCache
from graphlab.normalization.input.channel_axis import MOST_COLOURS
from graphlab.normalization.input.metadata import DeclaredNormalization, declared
from graphlab.normalization.input.unrecognized import unread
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


class _Recipe(NamedTuple):
    """Published numbers, for pixels from 0 to 1 and in RGB order. Without `std`, pixels stay 0 to 255."""

    name: str
    mean: tuple[float, ...]
    std: tuple[float, ...] | None


_RECIPES = (
    _Recipe("ImageNet's mean and std", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    _Recipe("CLIP's mean and std", (0.48145, 0.45783, 0.40821), (0.26863, 0.26130, 0.27578)),
    _Recipe("CIFAR-10's mean and std", (0.4914, 0.4822, 0.4465), (0.2470, 0.2435, 0.2616)),
    _Recipe("CIFAR-10's mean and std", (0.4914, 0.4822, 0.4465), (0.2023, 0.1994, 0.2010)),
    _Recipe("MNIST's mean and std", (0.1307,), (0.3081,)),
    _Recipe("ImageNet's mean, as Caffe and VGG use it", (0.485, 0.458, 0.408), None),
    _Recipe("the scaling to -1 to 1 that Inception and MobileNet use", (0.5,), (0.5,)),
)


@dataclass(frozen=True)
class Explanation:
    """What is known of one model input. All text is plain, and may hold names from the model."""

    input: str
    answer: Literal["graph", "metadata", "none"]
    headline: str
    normalization: Normalization | None
    declared: DeclaredNormalization | None
    formula: str | None = None
    """The graph's formula, or else the metadata's."""
    differs: bool = False
    """Whether the graph and the metadata both give numbers, and not the same."""
    value_range: tuple[float, float] | None = None
    """The range of `x` that the formula's numbers suggest."""
    colours: str | None = None
    """`"RGB"` or `"BGR"`: the order of `x`, where well-known numbers give it away."""
    well_known: str | None = None
    notes: tuple[str, ...] = ()
    """The fields above and any caveats, as sentences to show under the formula."""


def by_kind(tracker: NormalizationCache) -> dict[Kind, list[Normalization]]:
    """The kinds that the model has, in the order of `TITLES`."""
    found = tracker.all()
    return {kind: same for kind in TITLES if (same := [each for each in found if each.kind == kind])}


def explain(graph: Graph, tracker: NormalizationCache) -> list[Explanation]:
    """One explanation for each model input, in order."""
    first = declared(graph)
    stated = {each.input: each for each in reversed((first, *first.others))} if first else {}
    found = {each._input_name: each for each in tracker.inputs()}
    names = {parameter: input_name(graph, parameter) for parameter in graph.parameters}
    return [
        _explain(graph, parameter, found.get(name), stated.get(name)) for parameter, name in names.items()
    ]


def _explain(
    graph: Graph, parameter: str, found: Normalization | None, stated: DeclaredNormalization | None
) -> Explanation:
    name, output = input_name(graph, parameter), graph.output((parameter, 0))
    element, numbers = output.get_element_type(), found or stated
    if numbers is None:
        whole = element.is_integral() and element.bitwidth != 8 and element.bitwidth != 16
        note = (
            "It takes whole numbers, such as token ids or a mask, which are not normalized."
            if whole or type_name(element) == "boolean"
            else "The model may expect normalized values, or a converter may have folded the normalization "
            "into the first weights. Only the model's documentation, or its accuracy on real data, can tell."
        )
        if not whole and (hidden := unread(graph, parameter)):
            note = f"The model may still normalize it: {hidden}."
        return Explanation(
            name, "none", f"No normalization of {name!r} is visible.", None, None, notes=(note,)
        )

    assert numbers.mean is not None and numbers.std is not None
    shape = shape_of(output.get_partial_shape()) or ()
    picture = len(shape) > 2 and any((size or 0) <= MOST_COLOURS for size in shape[-3:])
    title, top, colours = _recognize(numbers.mean, numbers.std, picture)
    if colours and numbers.channel_order:
        whole_picture = sorted(numbers.channel_order) == [0, 1, 2]
        colours = "".join(colours[at] for at in np.argsort(numbers.channel_order)) if whole_picture else None
    top = 255 if found and type_name(element) == "u8" else top
    differs = bool(found and stated and not _agree(found, stated))

    notes = [f"These numbers are {title}."] if title else []
    if top:
        order = f", in {colours} order" if colours else ""
        notes.append(f"{'They' if title else 'These numbers'} suggest that x runs from 0 to {top}{order}.")
    if numbers.channel_order and not colours:
        swapped = numbers.channel_order == (2, 1, 0)
        notes.append(
            "The channels are reversed first, as from BGR to RGB." * swapped
            or "The channels are reordered first."
        )
    if found and not found.exact:
        notes.append("The model also rounds on the way, which the formula leaves out.")
    if found and (hidden := unread(graph, parameter, found._chain)):
        notes.append(f"The formula may not be all: {hidden}.")
    if found and stated and differs:
        notes.append(f"The metadata ({stated.source}) says {stated.formula}. The graph is what runs.")
    if found:
        assert found._chain
        headline, formula = (
            f"The model normalizes {name!r} itself: feed it raw values.",
            str(found._chain.formula),
        )
    else:
        assert stated
        headline, formula = f"Only the metadata declares a normalization of {name!r}.", stated.formula
        notes.append(
            "It is in model_info, which tells the application what to do: normalize before feeding the model."
            if stated.source == "model_info"
            else "The converter was told to build it in. Unless it was removed since, it is folded into the "
            "first weights, and the model takes raw values."
        )
    answer: Literal["graph", "metadata"] = "graph" if found else "metadata"
    value_range = (0, top) if top else None
    return Explanation(
        name, answer, headline, found, stated, formula, differs, value_range, colours, title, tuple(notes)
    )


def _close(values: np.ndarray | None, wanted: np.ndarray, tolerance: float) -> bool:
    if values is None or (values.size != wanted.size and 1 not in (values.size, wanted.size)):
        return False
    return bool(np.allclose(values, wanted, rtol=tolerance, atol=1e-6))


def _agree(found: Normalization, stated: DeclaredNormalization) -> bool:
    # FP16 constants are off by up to a thousandth.
    same = _close(found.mean, stated.mean, 3e-3) and _close(found.std, stated.std, 3e-3)
    return same and found.channel_order == stated.channel_order


def _recognize(mean: np.ndarray, std: np.ndarray, picture: bool) -> tuple[str | None, int | None, str | None]:
    """The numbers' name, the largest pixel value that they are meant for, and their order of colours."""
    for recipe in _RECIPES:
        for top in (1, 255) if recipe.std else (255,):
            divisor = np.multiply(recipe.std, top) if recipe.std else np.ones(1)
            for colours, step in ("RGB", 1), ("BGR", -1):
                fits = _close(mean, np.multiply(recipe.mean, top)[::step], 0.008)
                if fits and _close(std, divisor[::step], 0.008) and (picture or len(recipe.mean) > 1):
                    return recipe.name, top, colours if len(recipe.mean) > 1 else None
    if not picture or max(mean.size, std.size) > MOST_COLOURS or mean.min() < 0 or mean.max() > 255:
        return None, None, None
    if not mean.any() and _close(std, np.array([255.0]), 0.005):
        return "the usual scaling of pixels to 0 to 1", 255, None
    if mean.max() > 32 or std.min() > 32:
        return None, 255, None
    return None, 1 if 0 < mean.max() < 1 and 0 < std.max() < 1 else None, None
