"""The results of "Try removing each": a list, the least harm first, from which a removal is made."""

import math
from functools import partial
from typing import Any

from graphlab.analysis.measure.ablate import Ablation
from graphlab.graph.names import is_node
from graphlab.layout.style.text_metrics import shorten_name
from graphlab.text import plural
from graphlab.widgets.forms.measure import harm
from graphlab.widgets.panels.compare.scores import score_text
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import Element, bar, button, buttons, limited, link, muted, row, tag

_FIRST, _MOST, _REFUSALS, _NAME = 12, 500, 20, 26


class Removals:
    def __init__(self, panel: Panel, ablation: Ablation) -> None:
        self._panel, self._ablation, self._harm = panel, ablation, harm(ablation, ablation._metric)
        self._chosen: str | None = None
        self._shown = _FIRST

    def draw(self, current: bool) -> list[Any]:
        ablation, names = self._ablation, list(self._ablation)
        # The bars start at the score with nothing removed.
        [baseline] = harm({"": ablation.baseline}, ablation._metric).values()
        finite = [value for value in (baseline, *self._harm.values()) if math.isfinite(value)]
        low, high = min(finite, default=0), max(finite, default=0)

        def one(name: str) -> Element:
            value = self._harm[name]
            return self._row(name, (value - low) / (high - low or 1) if math.isfinite(value) else 1)

        def refusal(item: tuple[str, str]) -> Element:
            return row(self._name(item[0]), None, item[1])

        refused = limited(list(ablation.refused.items()), _REFUSALS, refusal)
        heading = tag("summary", f"{plural(len(ablation.refused), 'removal')} refused")
        colour = partial(self._panel._colour, self._harm)
        more = len(names) > self._shown == _FIRST
        return [
            tag("p", ablation.verdict),
            names and row(tag("span", "Least harm first", style="muted"), f"Harm, {ablation._metric.label}"),
            names and tag("div", map(one, names[: self._shown]), style="removals", role="list"),
            len(names) > self._shown == _MOST and muted(f"and {len(names) - _MOST:,} more"),
            names
            and buttons(
                more and button(f"Show all {len(names):,}", partial(setattr, self, "_shown", _MOST)),
                self._panel._in_editor and current and button("Colour by harm", colour),
            ),
            ablation.refused and tag("details", heading, tag("div", refused, style="fields"), open=not names),
            [muted(note) for note in ablation.notes],
        ]

    def _exists(self, name: str) -> bool:
        return all(is_node(self._panel._graph, node) for node in self._ablation.nodes[name])

    def _name(self, name: str) -> Element:
        label = shorten_name(name, _NAME)
        return link(label, partial(self._choose, name), title=name) if self._exists(name) else tag("s", label)

    def _row(self, name: str, share: float) -> Element:
        chosen = name == self._chosen and self._exists(name)
        remove = partial(self._panel._session.remove, name)
        return tag(
            "div",
            tag("span", self._name(name), style="grow"),
            chosen and button("Remove", remove, aria_label=f"Remove {name}"),
            bar(share),
            tag("span", score_text(self._ablation._metric)(self._ablation[name]), style="score"),
            style="chosen" * chosen,
            role="listitem",
            key=name,
        )

    def _choose(self, name: str) -> None:
        self._chosen = name
        self._panel._select(list(self._ablation.nodes[name]))
