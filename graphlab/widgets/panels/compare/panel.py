"""`ComparePanel`: what the edits did to the outputs, to the score on a data set, and to the speed."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.measure.ablate import Ablation
from graphlab.analysis.measure.evaluate import Evaluation
from graphlab.analysis.profile import Profile
from graphlab.runtime.inputs import recent
from graphlab.widgets.forms import inputs, measure, parse
from graphlab.widgets.forms.precision import Sensitivity
from graphlab.widgets.notifications import Message
from graphlab.widgets.panels import last_inputs
from graphlab.widgets.panels.compare import one_run
from graphlab.widgets.panels.compare.removals import Removals
from graphlab.widgets.panels.compare.scores import scores
from graphlab.widgets.panels.compare.sensitive_layers import SensitiveLayers
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import (
    Action,
    Element,
    Values,
    body,
    buttons,
    link,
    muted,
    section,
    submit,
    tag,
    text_field,
)

_ONE_RUN, _DATA_SET = "On one run", "On a data set"
PAGES = {
    Comparison: _ONE_RUN,
    Profile: _ONE_RUN,
    Evaluation: _DATA_SET,
    Ablation: _DATA_SET,
    Sensitivity: _DATA_SET,
}
"""The kinds of result that the panel shows, and the page of each."""


class _Shown(NamedTuple):
    title: str
    draw: Callable[[bool], Any]
    """It is told whether the model is still the one that was measured."""
    revision: int
    inputs: str


class ComparePanel(Panel):
    """Compares the edited model with the model as loaded, on one run or on a data set, and times it.

    Its links select nodes through `selection`. It also shows the result of a `compare`, `profile` or
    `evaluate` that was typed in a cell.

    >>> from graphlab.widgets import ComparePanel
    >>> s = gl.example()
    >>> panel = ComparePanel(s)
    >>> s.compare().equal
    True
    """

    def _init_state(self) -> None:
        self._page = _ONE_RUN
        self._results: dict[type, _Shown] = {}
        """The last result of each kind, the newest first."""
        self._typed: dict[str, Values] = {_ONE_RUN: {}, _DATA_SET: {}}
        self._defaults = dict(self._typed)
        """What was typed before the fields last left the screen. A new default would take a field's focus."""

    def _turn_to(self, page: str) -> None:
        if page != self._page:
            self._page, self._defaults = page, dict(self._typed)

    def _ran(self, result: Any) -> None:
        if (page := PAGES.get(type(result))) is None:
            return
        draw: Callable[[bool], Any]
        match result:
            case Comparison():
                title, draw = "Verdict", one_run.Verdict(self, result).draw
            case Profile():
                title, draw = "Time", lambda _: one_run.timing(self, result)
            case Evaluation():
                title, draw = "Scores", lambda _: scores(result)
            case Sensitivity():
                title, draw = "Sensitive layers", SensitiveLayers(self, result).draw
            case _:
                title, draw = "Removals", Removals(self, result).draw
        used = (
            recent.describe(self._session._runtime) if page == _ONE_RUN else measure.describe(self._session)
        )
        older = {kind: each for kind, each in self._results.items() if kind is not type(result)}
        self._results = {type(result): _Shown(title, draw, self._graph.revision, used)} | older
        self._turn_to(page)
        self._refresh()

    # Actions

    def _keeping_fields(self, action: Action) -> Action:
        """The fields keep their text while another page or a form is shown."""

        def act(values: Values) -> object:
            self._typed[self._page] = values
            return action(values)

        return act

    def _compare(self, values: Values) -> Message | None:
        given = (name for name in ("rtol", "atol") if values[name].strip())
        tolerances = {name: parse.numbers(values[name], name) for name in given}
        other = values["other"].strip() or None
        return self._run("compare", values, other=other, adapt=values["adapt"], **tolerances)

    def _run(self, method: str, values: Values, **options: Any) -> Message | None:
        if (given := inputs.with_overrides(parse.inputs(values["inputs"]), values)) is not None:
            getattr(self._session, method)(given, progress=self._progress, **options)
            return None
        message = getattr(last_inputs, method)(self._session, progress=self._progress, **options)
        # The panel already says which inputs were used.
        return message if message.tone == "warning" else None

    def _evaluate(self, values: Values) -> None:
        arguments = measure.dataset_arguments(self._session, values)
        if arguments["inputs"] is None:
            raise measure.no_dataset(self._session)
        self._session.evaluate(checkpoints=True, progress=self._progress, **arguments)

    def _try_removing(self, values: Values) -> None:
        self._defaults = dict(self._typed)
        self._open(measure.try_removing(Selection(self._session, self.selection), values))

    # Drawing

    def _draw(self) -> list[Any]:
        pages = (
            link(page, partial(self._turn_to, page), "page", aria_pressed=page == self._page)
            for page in (_ONE_RUN, _DATA_SET)
        )
        form = self._one_run_form() if self._page == _ONE_RUN else self._dataset_form()
        parts = [section("", tag("div", pages, style="pages", role="group", aria_label="Compare on"), form)]
        for kind, shown in self._results.items():
            if PAGES[kind] == self._page:
                stale = shown.revision != self._graph.revision
                content = [shown.inputs and muted(f"On {shown.inputs}."), shown.draw(not stale)]
                style, aside = "fields roomy" + " stale" * stale, "the model has changed since" * stale
                parts.append(section(shown.title, tag("div", content, style=style), aside=aside))
        return [body(parts, key=self._page)]

    def _form_of(self, label: str, action: Action, *content: Any) -> Element:
        act = self._keeping_fields(action)
        return tag("form", content, style="fields roomy", aria_label=label, key=label, action=act)

    def _button(self, label: str, action: Action, hint: str) -> Element:
        act = self._keeping_fields(action)
        return tag("button", label, type="button", style="button", title=hint, action=act)

    def _one_run_form(self) -> Element:
        typed = self._defaults[_ONE_RUN]
        profile = self._button("Profile", partial(self._run, "profile"), "Time the model and each node")
        return self._form_of(
            "Comparison",
            self._compare,
            muted("Runs the model with and without your edits, on your last inputs or else random ones."),
            buttons(submit("Compare"), profile),
            inputs.options(
                text_field("inputs", "Inputs", typed.get("inputs", ""), hint="image or .npy file"),
                measure.other_model_fields(typed),
                [text_field(n, n, typed.get(n, ""), hint="allow for rounding") for n in ("rtol", "atol")],
                inputs.image_fields(typed),
            ),
        )

    def _dataset_form(self) -> Element:
        typed = self._defaults[_DATA_SET]
        sweep = self._button("Try removing each…", self._try_removing, "Score the model without each node")
        return self._form_of(
            "Evaluation",
            self._evaluate,
            measure.dataset_fields(self._session, typed),
            buttons(submit("Evaluate"), sweep),
            measure.dataset_options(self._session, typed),
        )
