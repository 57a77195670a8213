"""The Prune form: a slider, the importance of each channel, and what the edit would save."""

from functools import cache
from typing import Any

import numpy as np

from graphlab.errors import EditError
from graphlab.graph.handles import Subgraph
from graphlab.graph.names import is_node
from graphlab.layout.style.section_titles import module_of
from graphlab.pruning.coupling import LAYER_TYPES
from graphlab.pruning.preview import PrunePreview
from graphlab.pruning.prune import layers_in
from graphlab.text import format_count, plural
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.forms.surgery import sample_fields, samples
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import REDRAW, Element, Values, choice_field, facts, muted, plot, row, tag, tail

_DEFAULT_PERCENT = 75
_WIDTH, _HEIGHT, _BARS = 300, 72, 100
_NAME = 40
_RANKINGS = {"weights": "Weight magnitude", "data": "Effect on a data set"}


def has_layers(selection: Selection) -> bool:
    """With nothing selected, the whole model counts."""
    graph = selection.graph
    names = graph.order() if selection.is_empty else selection.names if selection.is_nodes else ()
    return any(graph.records[name].type in LAYER_TYPES and not graph.records[name].constant for name in names)


def _importance_plot(importance: np.ndarray, kept: list[int]) -> Element:
    """The channels from the most to the least important. A bar of a wide layer stands for several."""
    stays = np.isin(np.arange(importance.size), kept)
    order = np.lexsort((~stays, -importance))
    parts = np.array_split(order, min(order.size, _BARS))
    step, bars = _WIDTH / len(parts), []
    for number, part in enumerate(parts):
        height = max(float(np.nan_to_num(importance[part].mean())) * _HEIGHT, 1)
        box = {"x": number * step, "y": _HEIGHT - height, "width": 0.8 * step, "height": height}
        sizes: dict[str, Any] = {key: round(value, 2) for key, value in box.items()}
        bars.append(tag("rect", style="" if stays[part].mean() >= 0.5 else "dropped", **sizes))
    return plot(
        "Importance of the channels",
        _WIDTH,
        _HEIGHT + 14,
        bars,
        tag("text", "Largest weights", x=0, y=_HEIGHT + 12),
        tag("text", "Smallest weights", x=_WIDTH, y=_HEIGHT + 12, text_anchor="end"),
    )


def _saved(amount: int, total: int) -> str:
    return f"{format_count(amount)} ({amount / (total or 1):.1%} of the model)"


def prune(selection: Selection) -> Form:
    session, graph = selection.session, selection.graph
    target = selection.subgraph
    if selection.is_empty:
        target = Subgraph(graph, [name for name in graph.order() if is_node(graph, name)])
    layers, summary = layers_in(graph, target), session.summary()

    @cache
    def preview(name: str) -> PrunePreview | EditError:
        try:
            return PrunePreview(graph, name)
        except EditError as error:
            return error

    first = next((name for name in layers if isinstance(preview(name), PrunePreview)), layers[0])
    if isinstance(refusal := preview(first), EditError):
        raise refusal

    data_fields = sample_fields(session)
    # A language model has channels with small weights and very large values, and fails without them.
    ranking = "data" if session._runtime.tokenizer else "weights"

    def share(values: Values) -> float:
        return int(values.get("keep", _DEFAULT_PERCENT)) / 100

    def effect(values: Values) -> list[Any]:
        shown = preview(values.get("layer", first))
        if isinstance(shown, EditError):
            return [muted(str(shown))]
        savings, channels = shown.savings(share(values)), shown.importance.size
        coupled = sum(not graph.records[name].constant for name in shown.coupled)
        numbers = {
            "Channels kept": f"{len(savings.kept):,} of {channels:,}",
            "Parameters saved": _saved(savings.parameters, summary.parameters),
            "MACs saved": _saved(savings.multiply_adds, summary.multiply_adds),
        }
        return [
            _importance_plot(shown.importance, savings.kept),
            facts(numbers),
            shown.units < channels and muted(f"They go in {plural(shown.units, 'head')} or groups."),
            muted(f"The canvas outlines the {plural(coupled, 'operator')} with these channels."),
            layers[1:] and muted("The numbers are for pruning this layer alone."),
        ]

    def fields(values: Values) -> list[Any]:
        ends: dict[str, Any] = {"min": 1, "max": 100, "defaultValue": str(_DEFAULT_PERCENT)}
        slider = tag("input", type="range", name="keep", aria_label="Keep", live=REDRAW, **ends)
        names = {name: tail(module_of(name) or name, _NAME) for name in layers}
        by_data = values.get("rank", ranking) == "data"
        return [
            tag("div", row("Keep", f"{share(values):.0%}"), slider, style="slider", key="keep"),
            choice_field("rank", "Rank by", _RANKINGS, ranking, live=REDRAW),
            by_data and data_fields,
            layers[1:] and choice_field("layer", "Preview of", names, first, live=REDRAW),
            effect(values),
            by_data and muted("The plot shows the weights. The data set may choose other channels."),
        ]

    def highlight(values: Values) -> list[str]:
        shown = preview(values.get("layer", first))
        return list(shown.coupled) if isinstance(shown, PrunePreview) else []

    def submit(values: Values) -> Message:
        given = samples(session, values) if values["rank"] == "data" else None
        result = session.prune(
            layers if layers[1:] else first, share(values), inputs=given, progress=form.progress
        )
        text = " ".join([str(result._parts()[0]), *list(result.skipped.values())[:1]])
        return Message("warning" if result.skipped else "good", text, nodes=list(result.skipped))

    whole = "the model" if selection.is_empty else selection.group or "the selection"
    about = f"{plural(len(layers), 'layer')} of {whole}" if layers[1:] else first
    form = Form("Prune", "Prune", fields, submit, about, highlight=highlight)
    return form
