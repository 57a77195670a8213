"""`NormalizationPanel`: the normalizations of the inputs, with their values, and those inside the model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import openvino as ov

from graphlab.graph import lookup
from graphlab.graph.scopes import scopes
from graphlab.normalization.input.formula import Formula
from graphlab.normalization.input.metadata import fits
from graphlab.normalization.input.report import TITLES, Explanation, by_kind, explain
from graphlab.normalization.normalization import Kind, Normalization
from graphlab.session import Session
from graphlab.text import plural
from graphlab.widgets.forms import parse
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.notifications import Message
from graphlab.widgets.panels.panel import Panel
from graphlab.widgets.vdom import (
    Element,
    Values,
    badge,
    body,
    button,
    buttons,
    choice_field,
    copyable,
    formula,
    link,
    muted,
    row,
    section,
    tag,
    tail,
    text_field,
)

_CARDS = 3
"""If more inputs than this have no normalization, as with a KV cache, they share one card."""
_PAGE = 100


class NormalizationPanel(Panel):
    """Shows each input's normalization as a formula, and lists the inner normalizations.

    It can freeze, remove, fold, add or copy one. A click on one sets `selection`, which can be linked to a
    `GraphView`'s.

    >>> from graphlab.widgets import NormalizationPanel
    >>> panel = NormalizationPanel(gl.example())
    """

    def _init_state(self) -> None:
        self._listed: dict[Kind, int] = {}
        """For each kind, the number of rows that are listed."""

    def _draw(self) -> list[Any]:
        session = self._session
        answers, removed = explain(self._graph, session._normalizations), _removed(session)
        plain = [each for each in answers if each.answer == "none" and each.input not in removed]
        plain = plain if len(plain) > _CARDS else []
        kinds = {kind: found for kind, found in by_kind(session._normalizations).items() if kind != "input"}
        cards = [
            self._card(each, removed.get(each.input), len(answers) > 1)
            for each in answers
            if each.input not in {other.input for other in plain}
        ]
        if plain:
            add = self._add_button([each for each in plain if self._can_add(each)], None)
            cards.append(
                section(plural(len(plain), "input"), muted("No normalization of these is visible."), add)
            )
        inner = [self._kind(kind, found) for kind, found in kinds.items()]
        none = muted("There is no batch, layer, RMS, group, instance or L2 normalization.")
        return [body(cards, section("Inside the network", inner or none))]

    def _add_button(self, answers: list[Explanation], removed: Formula | None) -> Element | None:
        add = button("Add…", lambda: self._open(_add_form(self._session, answers, removed)))
        return buttons(add) if answers else None

    def _card(self, answer: Explanation, removed: Formula | None, several: bool) -> Element:
        session, found, title = self._session, answer.normalization, tail(answer.input, 30)
        # With one input, the script does not need its name.
        target = [answer.input] * several
        add = self._add_button([answer] * self._can_add(answer), removed)
        asked = answer.declared if answer.declared and not answer.declared.embedded else None
        if found is None and removed:
            return section(
                "Input",
                tag("b", f"The normalization of {answer.input!r} was removed."),
                muted("Your own pipeline must now do this:"),
                copyable(removed.code(), "Copy the code"),
                asked and muted(f"An export declares it in the metadata, under {asked.source}."),
                add,
                aside=title,
            )
        explained = [
            tag("b", answer.headline),
            answer.formula and formula(answer.formula),
            answer.notes and muted(" ".join(answer.notes)),
        ]
        if found is None:
            usable = asked and asked._is_complete and fits(asked._formula)
            code = asked and usable and copyable(asked._formula.code(), "Copy the code")
            return section("Input", explained, code, add, aside=title)

        def fold() -> Message:
            report = session.fold_normalization(*target)
            return Message("warning" if report.stayed else "good", str(report))

        toggle = "Unfreeze" if found.frozen else "Freeze"
        actions: list[tuple[str, str, Callable[[], object]]] = [
            ("Show", "Select it on the canvas", partial(self._show, [found])),
            (toggle, "A frozen one is locked against edits", lambda: getattr(session, toggle.lower())(found)),
            ("Remove", "Leave it to your own pipeline", lambda: session.remove_normalization(*target)),
            ("Fold", "Fold into the first weights where the result stays the same", fold),
        ]
        controls = (
            button(label, action, title=hint, aria_label=f"{label} {answer.input}" if several else None)
            for label, hint, action in actions
        )
        return section(
            "Input",
            explained,
            buttons(controls),
            tag("details", tag("summary", "As NumPy code"), copyable(found.code(), "Copy the code")),
            aside=title + (", frozen" if found.frozen else ""),
        )

    def _can_add(self, answer: Explanation) -> bool:
        """False for token ids and masks."""
        element = lookup.tensor(self._graph, answer.input)._output.get_element_type()
        return bool(element.is_real() or (element.bitwidth <= 16 and element != ov.Type.boolean))

    def _show(self, found: list[Normalization]) -> None:
        self._select([name for each in found for name in each._names])

    def _freeze_button(self, found: list[Normalization], what: str, words: str = "") -> Element:
        toggle = "Unfreeze" if all(each.frozen for each in found) else "Freeze"
        action = getattr(self._session, toggle.lower())
        make = button if words else link
        return make(toggle + words, lambda: action(found), aria_label=f"{toggle} {what}")

    def _kind(self, kind: Kind, found: list[Normalization]) -> list[Any]:
        title, listed, frozen = TITLES[kind], self._listed.get(kind, 0), sum(each.frozen for each in found)

        def expand(count: int) -> None:
            self._listed[kind] = count
            if not listed:
                self._show(found)

        def one(each: Normalization) -> Element:
            name = each._names[-1]
            scope = scopes(self._graph)[name]
            shown = link(tail(scope or name, 34), partial(self._show, [each]), title=name)
            return row(shown, self._freeze_button([each], name))

        heading = link(title, lambda: expand(0 if listed else _PAGE), aria_expanded=bool(listed))
        count = (
            badge(f"{frozen:,} of {len(found):,} frozen", "frozen") if frozen else badge(f"{len(found):,}")
        )
        rest = len(found) > listed > 0 and link("Show more", lambda: expand(listed + _PAGE))
        everything = self._freeze_button(found, f"all {title}", " all")
        return [
            buttons(tag("b", heading), count, tag("span", style="grow"), everything),
            listed and tag("div", map(one, found[:listed]), rest, style="fields nested"),
        ]


def _removed(session: Session) -> dict[str, Formula]:
    """For each input, the formula that the applied edits removed. The user's pipeline must now apply it."""
    found: dict[str, Formula] = {}
    if any(call.verb == "remove_normalization" for edit in session.history for call in edit._calls):
        origins = session._history.input_origins()
        for tensor in session.inputs:
            converters = origins[tensor.node.name].converters if tensor.node.name in origins else ()
            if converters and isinstance(last := converters[-1], Formula):
                found[tensor.name] = last
    return found


def _add_form(session: Session, answers: list[Explanation], removed: Formula | None) -> Form:
    """The initial values are those that were removed, or else those in the model's metadata."""
    declared, several = answers[0].declared, len(session.inputs) > 1
    mean, std, order = ("0", "1", None)
    if removed:
        mean, std = (parse.format_value(each.astype(removed.working_dtype) + 0.0) for each in removed.overall)
        order = removed.order
    elif declared:
        mean, std, order = (
            parse.format_value(declared.mean),
            parse.format_value(declared.std),
            declared.channel_order,
        )
    inputs = {each.input: each.input for each in answers}
    fields = [
        len(inputs) > 1 and choice_field("input", "Input", inputs),
        text_field("mean", "Mean", mean, wide=True),
        text_field("std", "Std", std, wide=True),
        text_field(
            "order", "Channel order", parse.format_value(order) if order else "", hint="BGR or 2, 1, 0"
        ),
        text_field("axis", "Channel axis", hint="automatic"),
    ]

    def submit(values: Values) -> None:
        given = {}
        if values["order"].strip():
            given["channel_order"] = parse.channel_order(values["order"])
        if values["axis"].strip():
            given["channel_axis"] = parse.numbers(
                values["axis"], "the channel axis", "1 or -1", integers=True
            )
        mean, std = (parse.numbers(values[name], f"the {name}") for name in ("mean", "std"))
        target = values.get("input", answers[0].input) if several else None
        session.add_normalization(mean, std, input=target, **given)

    return Form("Add normalization", "Add", fields, submit, "The network will see (x[order] - mean) / std.")
