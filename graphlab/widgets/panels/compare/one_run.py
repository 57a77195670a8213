"""The results of one run: the verdict with the errors of each layer, and the profile."""

import math
from functools import partial
from typing import Any

from graphlab.analysis.compare.layers import Layers
from graphlab.analysis.compare.metrics import Distance
from graphlab.analysis.compare.result import NEEDS_CONVERSION, Comparison
from graphlab.analysis.profile import Profile
from graphlab.layout.style.text_metrics import shorten_name
from graphlab.opset.dtypes import format_shape
from graphlab.text import format_time
from graphlab.widgets.notifications import Message, message_box
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.panels.table import table
from graphlab.widgets.sqnr import by_sqnr, format_sqnr
from graphlab.widgets.vdom import (
    Element,
    bar,
    button,
    buttons,
    copyable,
    facts,
    limited,
    link,
    muted,
    row,
    tag,
)

_OUTPUTS, _SLOWEST, _LAYERS, _NAME = 6, 8, 10, 24
_RATIOS = {"own_sqnr": "Own SQNR", "sqnr": "SQNR"}


class Verdict:
    def __init__(self, panel: Panel, comparison: Comparison) -> None:
        self._panel, self._comparison = panel, comparison
        self._layers: Layers | None = None

    def draw(self, current: bool) -> list[Any]:
        comparison = self._comparison
        node = comparison.first_divergence
        where = node and [
            " The outputs first diverge at ",
            self._panel._link(node.name),
            f", which {comparison.cause}.",
        ]
        good = comparison.equal and not comparison.converted and not comparison.unmatched
        code = comparison.conversion
        worst_first = sorted(comparison.outputs.items(), key=lambda item: item[1].equal)
        hint = "Find where the error arises, and colour the graph by it"
        by_layer = button("Errors by layer", partial(self._colour_by, "own_sqnr"), title=hint)
        return [
            message_box(Message("good" if good else "warning", comparison.verdict), where),
            code and [muted(NEEDS_CONVERSION), copyable(code, "Copy the conversion")],
            self._layer_table(current) if self._layers is not None else None,
            self._layers is None and current and comparison.max_error > 0 and buttons(by_layer),
            limited(worst_first, _OUTPUTS, lambda item: _output(*item)),
            [muted(note) for note in comparison.notes],
        ]

    def _colour_by(self, ratio: str) -> None:
        self._layers = self._comparison._compute_layers(self._panel._progress)
        decibels = {name: getattr(error, ratio) for name, error in self._layers.items()}
        self._panel._colour(by_sqnr(decibels, _RATIOS[ratio]))

    def _layer_table(self, current: bool) -> list[Any]:
        assert self._layers is not None
        adding = [(name, error) for name, error in self._layers.items() if error.own_sqnr != math.inf]
        if not adding:
            return [muted("No node adds an error of its own.")]
        headings = [
            link(text, partial(self._colour_by, ratio), title="Colour the graph by it") if current else text
            for ratio, text in _RATIOS.items()
        ]
        rows = [
            [
                self._panel._link(name, shorten_name(name, _NAME)),
                format_sqnr(error.own_sqnr),
                format_sqnr(error.sqnr),
            ]
            for name, error in adding[:_LAYERS]
        ]
        more = f" These are the worst of {len(adding):,} nodes." * (len(adding) > _LAYERS)
        return [
            table("Errors by layer", ["Node", *headings], rows),
            muted(
                f"A lower SQNR is a larger error. Own SQNR counts only the error that the node adds.{more}"
            ),
        ]


def _output(name: str, output: Distance) -> list[Element]:
    heading = row(tag("b", name), format_shape(output.shape))
    if output.shape != output.original_shape:
        return [heading, muted(f"Its shape was {format_shape(output.original_shape)}.")]
    metrics = {
        "Largest error": f"{output.max_error:.3g}",
        "Mean error": f"{output.mean_error:.3g}",
        "Cosine similarity": not math.isnan(output.cosine) and f"{output.cosine:.6f}",
        "Top-1 agreement": output.top1 is not None and f"{math.floor(output.top1 * 1000) / 10:g}%",
    }
    return [heading, facts(metrics)]


def timing(panel: Panel, profile: Profile) -> list[Any]:
    total = sum(profile.values()) or 1
    slowest = [(name, seconds) for name, seconds in profile.items() if seconds][:_SLOWEST]

    def one(name: str, seconds: float) -> Element:
        fused = sum(into == name for into in profile.fused.values())
        label = [
            panel._link(name, shorten_name(name, _NAME)),
            fused and tag("span", f" +{fused} fused", style="muted"),
        ]
        return row(label, f"{format_time(seconds)}, {seconds / total:.0%}", bar(seconds / slowest[0][1]))

    return [tag("b", profile.verdict), [one(*item) for item in slowest]]
