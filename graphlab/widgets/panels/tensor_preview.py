"""The inspector's view of an array: statistics, a histogram, first values and feature maps."""

import base64
from typing import Any

import numpy as np

from graphlab.analysis.tensor_stats import Statistics, feature_maps, statistics
from graphlab.widgets.forms import parse
from graphlab.widgets.vdom import Element, facts, muted, tag

_FIRST = 12
_SMALL = 16
"""An array of up to this size is shown in full, without a histogram."""


def _format(value: float) -> str:
    return f"{value:.0f}" if float(value).is_integer() and abs(value) < 1e9 else f"{value:.4g}"


def _histogram(found: Statistics) -> list[Element]:
    tallest, width = max(found.counts) or 1, (found.maximum - found.minimum) / len(found.counts)
    bars = (
        tag(
            "i",
            css=f"height:{max(count / tallest, 0.03 * bool(count)):.1%}",
            title=f"{count:,} from {_format(found.minimum + number * width)}",
        )
        for number, count in enumerate(found.counts)
    )
    ends = tag("div", tag("span", _format(found.minimum)), tag("span", _format(found.maximum)), style="axis")
    return [tag("div", bars, style="histogram", role="img", aria_label="Histogram"), ends]


def stats(array: np.ndarray) -> list[Any]:
    """Empty for strings, and for an array that is small enough to be shown in full."""
    found = statistics(array) if array.size > _SMALL else None
    if found is None:
        return []
    if found.not_finite == found.size:
        return [muted("All values are NaN or infinite.")]
    pairs = {
        "Min": _format(found.minimum),
        "Max": _format(found.maximum),
        "Mean": _format(found.mean),
        "Std": _format(found.std),
        "Values": f"{found.size:,}",
        "Zeros": f"{100 * found.zeros / found.size:.3g}%",
        "NaN or inf": found.not_finite and f"{found.not_finite:,}",
    }
    return [_histogram(found), facts(pairs, "pairs")]


def first_values(array: np.ndarray) -> Element:
    first = array.flat[: _SMALL if array.size <= _SMALL else _FIRST]
    words = [_format(each) if array.dtype.kind == "f" else parse.format_value(each) for each in first]
    text = ", ".join(words + ["\N{HORIZONTAL ELLIPSIS}"] * (array.size > len(words)))
    return tag("pre", text or "It is empty.", aria_label="First values")


def activation(array: np.ndarray | None) -> list[Any]:
    if array is None:
        return [muted("It has no value: its branch did not run.")]
    maps = feature_maps(array)
    if maps is None:
        return [stats(array), first_values(array)]
    source = f"data:image/png;base64,{base64.b64encode(maps.png).decode()}"
    which = f"The first {maps.shown} of {maps.channels:,} channels. " * (maps.shown < maps.channels)
    image = tag("img", src=source, alt="Feature maps")
    return [stats(array), image, muted(f"{which}Red is above zero, and blue below.")]
