"""A FakeQuantize's range over the histogram of the values that it gets, with the share that is clipped."""

from typing import Any

import numpy as np

from graphlab.analysis.measure.statistics import Activations, Histogram, histogram
from graphlab.graph.handles import Node
from graphlab.runtime.inputs import recent
from graphlab.runtime.run import tensor_values
from graphlab.text import plural
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.forms.surgery import sample_fields, samples
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import Element, Values, button, buttons, facts, muted, plot, section, tag

_WIDTH, _HEIGHT, _BINS = 300, 72, 64


def _plot(found: Histogram, low: float, high: float) -> Element:
    """The counts have a log scale, so that the few clipped values are visible."""
    start, end = min(low, float(found.edges[0])), max(high, float(found.edges[-1]))

    def x(value: float) -> float:
        return round(float(value - start) / (end - start or 1) * _WIDTH, 2)

    heights = np.log1p(found.counts) / np.log1p(found.counts.max() or 1) * (_HEIGHT - 4)
    bars = (
        tag(
            "rect",
            x=x(left),
            y=round(_HEIGHT - height, 2),
            width=round(max(x(right) - x(left) - 0.5, 0.5), 2),
            height=round(height, 2),
            style="" if low <= (left + right) / 2 <= high else "clipped",
        )
        for left, right, height in zip(found.edges, found.edges[1:], heights.tolist(), strict=False)
        if height
    )
    return plot(
        "The range over the histogram",
        _WIDTH,
        _HEIGHT + 14,
        tag("rect", x=x(low), y=0, width=x(high) - x(low), height=_HEIGHT, style="range"),
        bars,
        [tag("line", x1=x(each), x2=x(each), y1=0, y2=_HEIGHT, style="limit") for each in (low, high)],
        tag("text", f"{start:.4g}", x=0, y=_HEIGHT + 12),
        tag("text", "counts on a log scale", x=_WIDTH / 2, y=_HEIGHT + 12, text_anchor="middle"),
        tag("text", f"{end:.4g}", x=_WIDTH, y=_HEIGHT + 12, text_anchor="end"),
    )


def range_section(panel: Panel, node: Node, *, on_request: bool) -> Element | None:
    """The values are a weight's own, or else those of the last data set, or else those of the last run."""
    session, runtime, (data, *limits) = panel._session, panel._session._runtime, node.inputs[:3]
    first, second = (each.value for each in limits)
    if first is None or second is None:
        return None
    low, high = np.minimum(first, second), np.maximum(first, second)
    is_weight, dataset = data.node._record.constant, session._last_dataset

    def clipped(array: np.ndarray) -> int:
        return int(np.count_nonzero((array < low) | (array > high)))

    def show(found: Histogram, count: int, size: int, source: str) -> list[Any]:
        share = f"{100 * count / (size or 1):.3g}% ({count:,} of {size:,})"
        return [_plot(found, float(low.min()), float(high.max())), facts({"Clipped": share}), muted(source)]

    def of_array() -> list[Any]:
        array = data.value if is_weight else tensor_values(runtime, [data._ref])[0]
        if array is None:
            return [muted("Its input has no value.")]
        found = Histogram(*np.histogram(array[np.isfinite(array)].astype(np.float64), _BINS), [])
        source = "Of the weights." if is_weight else f"On {recent.describe(runtime)}."
        return show(found, clipped(array), array.size, source)

    def of_dataset() -> list[Any]:
        assert dataset is not None
        activations, count, size = Activations(runtime, dataset.inputs), 0, 0
        for _, array in activations.read([data._ref]):
            count, size = count + clipped(array), size + array.size
        found = histogram(runtime, data._ref, dataset.inputs, _BINS)
        source = "; ".join([f"On {plural(activations.samples, 'sample')}", *found.conditions])
        return show(found, count, size, f"{source}.")

    def choose(values: Values) -> None:
        given = samples(session, values)
        Activations(runtime, given)
        session._remember_dataset(given, None)
        panel._clear_cache()

    def ask() -> None:
        panel._open(Form("Choose a data set", "Choose", sample_fields(session), choose, node.name))

    key = f"range of {node.name}"
    if is_weight or (dataset is None and runtime.last_run):
        content = panel._lazy(key, of_array, "Show the histogram" if on_request else None)
    elif dataset:
        content = panel._lazy(f"{key} on a data set", of_dataset, "Show the histogram")
    else:
        content = muted("To see what is clipped, choose a data set or run the model.")
    return section(
        "Range",
        content,
        max(low.size, high.size) > 1 and muted("Each channel has its own range. The lines show the widest."),
        not is_weight and buttons(button("Choose a data set…", ask)),
        aside=f"{low.min():.4g} to {high.max():.4g}",
    )
