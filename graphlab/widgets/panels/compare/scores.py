"""An `Evaluation` as a table, and as a plot of score against latency."""

import math
from collections.abc import Callable
from typing import Any

from graphlab.analysis.measure.evaluate import Evaluation, Row
from graphlab.analysis.measure.metrics import Metric
from graphlab.text import format_bytes, format_count, format_time
from graphlab.widgets.panels.table import table
from graphlab.widgets.sqnr import format_sqnr
from graphlab.widgets.vdom import Element, muted, plot, tag, tail

_WIDTH, _HEIGHT = 304, 164
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 296, 26, 140
_MARGIN, _LINE, _LETTER = 10, 11, 5.6
"""In pixels: between the points and the frame, and the height and the width of a label's letter."""
_NAME = 18


def score_text(metric: Metric) -> Callable[[float], str]:
    return format_sqnr if metric.name == "sqnr" else metric.format


def scores(evaluation: Evaluation) -> list[Any]:
    text = score_text(evaluation._metric)

    def cells(name: str, row: Row) -> list[Any]:
        size = f"{format_count(row.parameters)} parameters, {format_count(row.multiply_adds)} MACs"
        return [
            tag("b" if name == "current" else "span", name),
            "none" if row.score is None else text(row.score),
            tag("span", format_bytes(row.weight_bytes), title=size),
            "" if row.latency is None else format_time(row.latency),
        ]

    headings = ["Model", evaluation._metric.label, "Weights", "Latency"]
    return [
        tag("p", evaluation.verdict),
        table("Scores", headings, (cells(*item) for item in evaluation.items())),
        _plot(evaluation),
        [muted(note) for note in evaluation.notes],
    ]


def _plot(evaluation: Evaluation) -> Element | None:
    """Latency starts at zero, so that noise in the timing does not look like a difference."""
    metric, text = evaluation._metric, score_text(evaluation._metric)
    points = {
        name: (row.latency, row.score)
        for name, row in evaluation.items()
        if row.latency and row.score is not None and row.score > -math.inf
    }
    # A model that equals the original has the same measurement, and shares its point.
    names: dict[tuple[float, float], list[str]] = {}
    for name, point in points.items():
        names.setdefault(point, []).append(name)
    if len(names) < 2:
        return None
    slowest = max(latency for latency, _ in names)
    heights = _heights({score for _, score in names})

    def x_of(latency: float) -> float:
        return round(_LEFT + (_RIGHT - _MARGIN - _LEFT) * latency / slowest, 1)

    parts = [
        tag("text", metric.label, x=0, y=10),
        tag("line", x1=_LEFT, y1=_BOTTOM, x2=_RIGHT, y2=_BOTTOM),
        tag("line", x1=_LEFT, y1=_TOP - _MARGIN, x2=_LEFT, y2=_BOTTOM),
        tag("text", "0", x=_LEFT, y=_BOTTOM + 14, text_anchor="middle"),
        tag("text", "Latency", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 14, text_anchor="middle"),
        tag("line", x1=x_of(slowest), y1=_BOTTOM, x2=x_of(slowest), y2=_BOTTOM + 4),
        tag("text", format_time(slowest), x=_WIDTH, y=_BOTTOM + 14, text_anchor="end"),
    ]
    finite = [score for score in heights if score < math.inf]
    for score in {*finite[:1], *finite[-1:], max(heights)}:
        y = heights[score]
        parts.append(tag("line", x1=_LEFT, y1=y, x2=_RIGHT, y2=y, style="grid"))
        parts.append(tag("text", text(score), x=_LEFT - 5, y=y + 3, text_anchor="end"))
    taken: list[tuple[float, float, float]] = []
    for (latency, score), models in names.items():
        x, y, label = x_of(latency), heights[score], tail(", ".join(models), _NAME)
        about = tag("title", f"{', '.join(models)}: {text(score)}, {format_time(latency)}")
        style = "current" if "current" in models else "earlier"
        left, baseline = _free_place(x, y, len(label) * _LETTER, taken)
        parts.append(tag("circle", about, cx=x, cy=y, r=4, style=style))
        parts.append(tag("text", label, x=left, y=baseline, style=style))
    return plot(f"{metric.label} against latency", _WIDTH, _HEIGHT, parts)


def _heights(values: set[float]) -> dict[float, float]:
    """The y of each score, the lowest score first. An infinite score is above the scale."""
    finite = sorted(values - {math.inf})
    top, bottom = _TOP + 3 * _MARGIN * (math.inf in values), _BOTTOM - _MARGIN
    spread = finite[-1] - finite[0] if finite else 0
    shares = {score: (score - finite[0]) / spread if spread else 0.5 for score in finite}
    heights = {score: round(bottom - share * (bottom - top), 1) for score, share in shares.items()}
    return heights | ({math.inf: _TOP} if math.inf in values else {})


def _free_place(
    x: float, y: float, width: float, taken: list[tuple[float, float, float]]
) -> tuple[float, float]:
    """The start and the baseline of a label: above its point, or else on the nearest free line."""
    left = round(max(_LEFT + 3, min(x - width / 2, _WIDTH - width)), 1)
    near = [baseline for start, end, baseline in taken if start < left + width and left < end]
    step = _LINE if y < (_TOP + _BOTTOM) / 2 else -_LINE
    start = y + 15 if step > 0 else y - 7 - _LINE
    tries = [y - 7, *(start + step * count for count in range(2 * len(near) + 1))]
    baseline = next(each for each in tries if all(abs(each - other) >= _LINE - 0.1 for other in near))
    taken.append((left, left + width, baseline))
    return left, baseline
