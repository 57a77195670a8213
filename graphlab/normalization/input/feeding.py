"""What the metadata and the graph together say about the values to feed to an input."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphlab.graph.graph import Graph
from graphlab.graph.metadata import MODEL_INFO
from graphlab.normalization.input.formula import IDENTITY, Formula, Quantize
from graphlab.normalization.input.metadata import CONVERTER, DeclaredNormalization, declared_for, fits
from graphlab.normalization.input.model_info import COLOR_ORDER, ModelInfo


class Feeding(NamedTuple):
    whole: Formula | None = None
    """From the application's raw values to those that the network receives."""
    asked: Formula | None = None
    """The part of it that the application must do."""
    order: str | None = None
    """The color order of the raw values, if the metadata states it."""
    range: tuple[float, float] | None = None
    """Their values for black and white, if the metadata states them."""


def feeding(graph: Graph, parameter: str, inside: Formula | None) -> Feeding:
    """`inside` is the input's normalization in the graph.

    A declaration that only repeats it describes the graph, and is not applied a second time.
    """
    info, declared = ModelInfo(graph), declared_for(graph, parameter)
    is_bgr = info.stored.get(COLOR_ORDER) == "BGR" or (info.embedded and info.reverses)
    result = Feeding(inside, order="BGR" if is_bgr and parameter == info.parameter else None)
    if declared is None or declared.source == CONVERTER or not fits(formula := declared._formula):
        return result
    if declared.embedded or (inside and repeats(formula, inside)):
        return result._replace(whole=inside or formula)
    takes_integers = graph.output((parameter, 0)).get_element_type().is_integral()
    if takes_integers and formula.parts != ["channel_order"]:
        return result
    whole = formula.followed_by(inside) if inside else formula
    if whole is None:
        return result
    return result._replace(whole=whole, asked=_clipping(declared), range=_raw_range(declared))


def repeats(declared: Formula, inside: Formula) -> bool:
    """Whether the graph already does the arithmetic that is declared. Reordering twice can be meant."""
    return declared.parts != ["channel_order"] and agree(declared, inside)


def agree(first: Formula, second: Formula) -> bool:
    def close(ours: np.ndarray, theirs: np.ndarray) -> bool:
        # FP16 constants have a relative error of up to 0.001.
        broadcasts = ours.size == theirs.size or 1 in (ours.size, theirs.size)
        return broadcasts and np.allclose(ours, theirs, rtol=3e-3, atol=1e-6)

    return first.order == second.order and all(map(close, first.overall, second.overall))


def _clipping(declared: DeclaredNormalization) -> Formula:
    """The formula with the clipping of its `intensity_mode`, as a quantizer with very fine steps."""
    formula = declared._formula
    if declared._is_complete or declared._intensity_range is None:
        return formula
    low, high = (np.array([end]) for end in declared._intensity_range)
    return replace(
        formula, stages=(IDENTITY, Quantize(low, high, low, high, np.array([2.0**24])), *formula.stages)
    )


def _raw_range(declared: DeclaredNormalization) -> tuple[float, float] | None:
    if declared.source != MODEL_INFO or declared.intensity_mode == "none":
        return None
    if declared._is_complete:
        return declared._intensity_range
    # Percentiles stretch an image to the range from 0 to 1.
    return (0, 255) if declared._intensity_range else (0, 1)
