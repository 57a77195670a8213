"""`ComparePanel`: whether the edits changed the outputs, where they diverge, and the model's speed."""

import math
from typing import Any

from graphlab.analysis.compare.metrics import Distance
from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.profile import Profile
from graphlab.opset.dtypes import format_shape
from graphlab.text import format_time
from graphlab.widgets.forms import parse
from graphlab.widgets.notifications import Message, message_box
from graphlab.widgets.panels import last_inputs
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import (
    Element,
    Values,
    bar,
    body,
    buttons,
    facts,
    limited,
    muted,
    row,
    section,
    submit,
    tag,
    tail,
    text_field,
)

_OUTPUTS, _SLOWEST = 6, 8


class ComparePanel(Panel):
    """Compares the edited model with the model as loaded and shows the verdict. It also runs a profile.

    The verdict links to the first divergence through `selection`. It also shows the result of a
    `compare` or `profile` that was typed in a cell.

    >>> from graphlab.widgets import ComparePanel
    >>> s = gl.example()
    >>> panel = ComparePanel(s)
    >>> s.compare().equal
    True
    """

    def _init_state(self) -> None:
        self._results: dict[type, tuple[Any, int, str]] = {}
        """The last comparison and profile, each with the graph's revision and a description of the inputs."""

    def _ran(self, result: Any) -> None:
        if isinstance(result, Comparison | Profile):
            inputs = last_inputs.describe(self._session._runtime)
            self._results[type(result)] = (result, self._graph.revision, inputs)
            self._refresh()

    def _compare(self, values: Values) -> Message | None:
        tolerances = {name: parse.numbers(values[name], name) for name in ("rtol", "atol")}
        return self._measure("compare", values, other=values["other"].strip() or None, **tolerances)

    def _profile(self, values: Values) -> Message | None:
        return self._measure("profile", values)

    def _measure(self, method: str, values: Values, **options: Any) -> Message | None:
        if (inputs := parse.inputs(values["inputs"])) is not None:
            getattr(self._session, method)(inputs, progress=self._progress, **options)
            return None
        message = getattr(last_inputs, method)(self._session, progress=self._progress, **options)
        # The panel already says which inputs were used.
        return message if message.tone == "warning" else None

    def _draw(self) -> list[Any]:
        options = [
            text_field("inputs", "Inputs", hint="image or .npy file"),
            text_field("other", "Other model", hint="the model as loaded"),
            text_field("rtol", "rtol", "1e-4"),
            text_field("atol", "atol", "1e-5"),
        ]
        profile = tag("button", "Profile", type="button", style="button", action=self._profile)
        controls = tag(
            "form",
            muted("Runs the model with and without your edits, on your last inputs or else random ones."),
            buttons(submit("Compare"), profile),
            tag("details", tag("summary", "Options"), tag("div", options, style="fields")),
            style="fields roomy",
            aria_label="Comparison",
            action=self._compare,
        )
        parts = [section("", controls)]
        for kind, show in ((Comparison, self._verdict), (Profile, self._timing)):
            if kind in self._results:
                result, revision, inputs = self._results[kind]
                stale = revision != self._graph.revision
                title = "Verdict" if kind is Comparison else "Time"
                content = tag(
                    "div", muted(f"On {inputs}."), show(result), style="fields roomy" + " stale" * stale
                )
                parts.append(section(title, content, aside="the model has changed since" * stale))
        return [body(parts)]

    def _verdict(self, comparison: Comparison) -> list[Any]:
        node = comparison.first_divergence
        where = node and [
            " The outputs first diverge at ",
            self._link(node.name),
            f", which {comparison.cause}.",
        ]
        worst_first = sorted(comparison.outputs.items(), key=lambda item: item[1].equal)
        return [
            message_box(Message("good" if comparison.equal else "warning", comparison.verdict), where),
            limited(worst_first, _OUTPUTS, lambda item: _output(*item)),
            [muted(note) for note in comparison.notes],
        ]

    def _timing(self, profile: Profile) -> list[Any]:
        total = sum(profile.values()) or 1
        slowest = [(name, seconds) for name, seconds in profile.items() if seconds][:_SLOWEST]

        def one(name: str, seconds: float) -> Element:
            fused = sum(into == name for into in profile.fused.values())
            label = [
                self._link(name, tail(name, 24)),
                fused and tag("span", f" +{fused} fused", style="muted"),
            ]
            return row(label, f"{format_time(seconds)}, {seconds / total:.0%}", bar(seconds / slowest[0][1]))

        return [tag("b", profile.verdict), [one(*item) for item in slowest]]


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
