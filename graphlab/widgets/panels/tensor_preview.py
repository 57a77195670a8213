"""An array as the inspector shows it: figures, a histogram, first values and feature maps."""

import base64
from typing import Any

import numpy as np

from graphlab.analysis.tensor_stats import Statistics, feature_maps, statistics
from graphlab.widgets.forms import parse
from graphlab.widgets.vdom import Element, facts, muted, tag

_FIRST = 12
_SPELT_OUT = 16
"""An array this small is read more easily than its histogram."""


def figure(value: float) -> str:
    return f"{value:.0f}" if float(value).is_integer() and abs(value) < 1e9 else f"{value:.4g}"


def _histogram(found: Statistics) -> list[Element]:
    tallest, width = max(found.counts) or 1, (found.maximum - found.minimum) / len(found.counts)
    bars = (
        tag(
            "i",
            css=f"height:{max(count / tallest, 0.03 * bool(count)):.1%}",
            title=f"{count:,} from {figure(found.minimum + number * width)}",
        )
        for number, count in enumerate(found.counts)
    )
    ends = tag("div", tag("span", figure(found.minimum)), tag("span", figure(found.maximum)), style="axis")
    return [tag("div", bars, style="histogram", role="img", aria_label="Histogram"), ends]


def figures(array: np.ndarray) -> list[Any]:
    """Nothing for text, or for so few values that they can be shown themselves."""
    found = statistics(array) if array.size > _SPELT_OUT else None
    if found is None:
        return []
    if found.not_finite == found.size:
        return [muted("All values are NaN or infinite.")]
    pairs = {
        "Min": figure(found.minimum),
        "Max": figure(found.maximum),
        "Mean": figure(found.mean),
        "Std": figure(found.std),
        "Values": f"{found.size:,}",
        "Zeros": f"{100 * found.zeros / found.size:.3g}%",
        "NaN or inf": found.not_finite and f"{found.not_finite:,}",
    }
    return [_histogram(found), facts(pairs, "pairs")]


def first_values(array: np.ndarray) -> Element:
    first = array.flat[: _SPELT_OUT if array.size <= _SPELT_OUT else _FIRST]
    words = [figure(each) if array.dtype.kind == "f" else parse.spelt(each) for each in first]
    text = ", ".join(words + ["\N{HORIZONTAL ELLIPSIS}"] * (array.size > len(words)))
    return tag("pre", text or "It is empty.", aria_label="First values")


def activation(array: np.ndarray | None) -> list[Any]:
    if array is None:
        return [muted("It has no value: its branch did not run.")]
    maps = feature_maps(array)
    if maps is None:
        return [figures(array), first_values(array)]
    source = f"data:image/png;base64,{base64.b64encode(maps.png).decode()}"
    which = f"The first {maps.shown} of {maps.channels:,} channels. " * (maps.shown < maps.channels)
    picture = tag("img", src=source, alt="Feature maps")
    return [figures(array), picture, muted(f"{which}Red is above zero, and blue below.")]
