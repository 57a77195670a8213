"""The results of "Find sensitive layers": a list, the most gain first, from which a layer returns to FP32."""

from functools import partial
from typing import Any

from graphlab.text import format_bytes, plural
from graphlab.widgets.forms.precision import Sensitivity
from graphlab.widgets.panels.compare.removals import Removals
from graphlab.widgets.panels.compare.scores import score_text
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import Element, button, buttons, limited, muted, row, tag

_MOST, _REFUSALS = 500, 20


class SensitiveLayers(Removals):
    def __init__(self, panel: Panel, sensitivity: Sensitivity) -> None:
        super().__init__(panel, sensitivity.ablation)
        self._sensitivity = sensitivity

    def draw(self, current: bool) -> list[Any]:
        ablation, names = self._ablation, list(self._ablation)
        refused = limited(list(ablation.refused.items()), _REFUSALS, lambda each: row(each[0], None, each[1]))
        heading = tag("summary", f"{plural(len(ablation.refused), 'layer')} refused")
        more = len(names) > self._shown < _MOST
        return [
            tag("p", ablation.verdict),
            names and row(tag("span", "Most gain first", style="muted"), f"Cost, {ablation._metric.label}"),
            names and tag("div", map(self._layer, names[: self._shown]), style="removals", role="list"),
            len(names) > self._shown == _MOST and muted(f"and {len(names) - _MOST:,} more"),
            more and buttons(button(f"Show all {len(names):,}", partial(setattr, self, "_shown", _MOST))),
            ablation.refused and tag("details", heading, tag("div", refused, style="fields"), open=not names),
            [muted(note) for note in ablation.notes],
        ]

    def _layer(self, name: str) -> Element:
        chosen, session = name == self._chosen and self._exists(name), self._panel._session
        edit = partial(session.set_precision, name, "f32", weights_from=self._sensitivity.weights_from)
        return tag(
            "div",
            tag("span", self._name(name), style="grow"),
            chosen and button("To FP32", edit, aria_label=f"Return {name} to FP32"),
            tag("span", f"+{format_bytes(self._sensitivity.costs[name])}", style="score muted"),
            tag("span", score_text(self._ablation._metric)(self._ablation[name]), style="score"),
            style="chosen" * chosen,
            role="listitem",
            key=name,
        )
