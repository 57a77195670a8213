"""`Panel`: a widget that shows a session, redraws after each edit, and can show a form."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import traitlets

from graphlab.graph.graph import TensorRef
from graphlab.graph.handles import Node
from graphlab.graph.names import is_node
from graphlab.session import Session
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.forms.edit import Form, Question
from graphlab.widgets.notifications import (
    BUSY,
    Message,
    between_edits,
    internal_error,
    message_box,
    run_action,
)
from graphlab.widgets.selection import node_names
from graphlab.widgets.vdom import (
    REDRAW,
    Element,
    Values,
    body,
    button,
    buttons,
    header,
    link,
    muted,
    plain_text,
    serialize,
    submit,
    tag,
)

_STATIC = Path(__file__).parents[1] / "static"
_CACHE_SIZE = 16


def require_session(session: object, widget: object) -> None:
    if not isinstance(session, Session):
        raise TypeError(f"{type(widget).__name__} takes a Session. Make one with gl.load(source).")


class Host(NamedTuple):
    """The editor's callbacks for its panels."""

    report: Callable[[Message | None], None]
    select: Callable[[list[str]], None]
    stub_label: Callable[[TensorRef], str | None] = lambda _: None
    """The canvas's label for a tensor whose edges are drawn as stubs."""
    highlight: Callable[[Sequence[str]], None] = lambda _: None
    """Outlines nodes without selecting them, until the next edit or highlight."""
    colour: Callable[[Colouring], None] = lambda _: None


class Panel(anywidget.AnyWidget):
    """A subclass implements `_draw`. An exception in it or in a control's action is shown to the user."""

    _esm = (_STATIC / "panels.js").read_text("utf-8")
    _css = (_STATIC / "theme.css").read_text("utf-8") + (_STATIC / "panels.css").read_text("utf-8")

    selection = traitlets.List(traitlets.Unicode())
    """Node names. Link it to a `GraphView`'s, and the panel's links show their nodes there."""
    _following = traitlets.Bool(True)
    """False while no output shows the panel. The session then holds no reference to it."""
    _hidden = traitlets.Bool(False)
    """True while another tab is shown. The panel is then not drawn."""
    _tree = traitlets.Unicode("[]").tag(sync=True)

    def __init__(self, session: Session, *, _host: Host | None = None, **traits: Any) -> None:
        require_session(session, self)
        self._session, self._graph = session, session._graph
        self._in_editor = _host is not None
        host = _host or Host(self._show_message, partial(setattr, self, "selection"))
        self._report, self._select, self._stub_label, self._highlight, self._colour = host
        self._message: Message | None = None
        self._form: Form | None = None
        self._values: Values = {}
        self._reply: Message | Question | None = None
        self._actions: dict[str, Element] = {}
        self._highlighted: Sequence[str] = ()
        self._selected_ops: dict[str, Any] = {}
        self._cache: dict[str, Any] = {}
        self._epoch = 0
        self._run_for: TensorRef | None = None
        """The tensor from whose page the model was run."""
        self._pages: set[str] = set()
        self._unsubscribe: list[Callable[[], None]] = []
        self._init_state()
        super().__init__(**traits)
        self.observe(self._selected, "selection")
        self.observe(self._follow, "_following")
        self.observe(lambda _: self._refresh(), "_hidden")
        self.on_msg(self._receive)
        self._remember_selection()
        self._follow()

    def close(self) -> None:
        if getattr(self, "_unsubscribe", None):
            self._following = False
        self._actions = {}
        super().close()

    def __repr__(self) -> str:
        return type(self).__name__

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"text/plain": plain_text(self._draw()) or repr(self)}, metadata

    # For subclasses

    def _init_state(self) -> None:
        """Called before the first `_draw`."""

    def _draw(self) -> list[Any]:
        raise NotImplementedError

    def _ran(self, result: Any) -> None:
        """Called with the result of each run, compare and profile, from a cell or from a click."""

    def _link(self, name: str, label: str | None = None) -> Element:
        """A link that selects a node, or plain text if the node no longer exists."""
        if not is_node(self._graph, name):
            return tag("span", label or name)
        return link(label or name, lambda: self._select([name]), title=name)

    def _lazy(self, key: str, compute: Callable[[], Any], button_label: str | None = None) -> Any:
        """Slow content, cached until the next edit or run. It loads after drawing, or from a button."""

        def load(_: object = None) -> None:
            def keep() -> None:
                self._cache = dict(list(self._cache.items())[-_CACHE_SIZE:]) | {key: compute()}

            if failure := run_action(self._session, keep):
                self._cache.setdefault(key, message_box(failure))
            self._refresh()

        if key in self._cache:
            return self._cache[key]
        if button_label:
            return buttons(button(button_label, load))
        return tag("soon", action=load, aria_label=key, key=f"{key} {self._epoch}")

    def _clear_cache(self) -> None:
        self._cache, self._epoch = {}, self._epoch + 1

    def _progress(self, done: float, text: str) -> None:
        self._report(Message("progress", text, done))

    def _attempt(self, action: Callable[[], object]) -> None:
        self._report(run_action(self._session, action))
        self._refresh()

    # Following the session

    @traitlets.validate("selection")
    def _as_node_names(self, proposal: Any) -> list[str]:
        return node_names(self._graph, proposal["value"])

    def _follow(self, _: object = None) -> None:
        while self._unsubscribe:
            self._unsubscribe.pop()()
        if self._following:
            session = self._session
            self._unsubscribe = [session._history.observe(self._edited), session._runtime.observe(self._ran)]
            self._edited()

    def _remember_selection(self) -> None:
        records = self._graph.records
        self._selected_ops = {name: records[name].op for name in self.selection if name in records}

    def _selected(self, _: object) -> None:
        self._remember_selection()
        self._form = None
        self._refresh()

    def _edited(self) -> None:
        records, kept = self._graph.records, []
        for name, op in self._selected_ops.items():
            renamed = records.get(op.get_friendly_name())
            kept.append(renamed.name if renamed and renamed.op is op else name)
        self._form = self._message = None
        self._clear_cache()
        self.selection = [name for name in kept if is_node(self._graph, name)]
        self._remember_selection()
        self._refresh()

    # Drawing

    def _show_message(self, message: Message | None) -> None:
        self._message = message
        self._refresh()

    def _refresh(self) -> None:
        if self._hidden or not self._following:
            return
        message = self._message and message_box(self._message, dismiss=lambda: self._show_message(None))
        try:
            content = [self._dialog(self._form)] if self._form else [self._draw(), message]
            tree, self._actions = serialize(content)
            highlighted = self._form.highlight(self._values) if self._form else ()
            if highlighted != self._highlighted:
                self._highlighted = highlighted
                self._highlight(highlighted)
        except Exception as error:
            # This may run inside the user's own edit, which has succeeded and must not seem to fail.
            self._form = None
            tree, self._actions = serialize([message_box(internal_error(error))])
        self._tree = tree

    def _receive(self, _: object, event: dict[str, Any], __: object) -> None:
        if "shown" in event:
            (self._pages.add if event["shown"] else self._pages.discard)(event["view"])
            self._following = bool(self._pages)
            return
        key, control = event["key"], self._actions.get(event["key"])
        try:
            with between_edits(self._session) as free:
                if free:
                    self._handle(key, control, event["values"])
                elif not (control and control.tag == "soon"):
                    self._report(BUSY)
        finally:
            self.send({"ticket": event["ticket"]})

    def _handle(self, key: str, control: Element | None, values: Values) -> None:
        if key == REDRAW:
            self._values, self._reply = values, None
            self._refresh()
        elif key in ("undo", "redo"):
            self._attempt(getattr(self._session, key))
        elif control and (action := control.action):
            # Forms report for themselves, and lazy content must not clear a message.
            if self._form or control.tag == "soon":
                action(values)
            else:
                self._attempt(lambda: action(values))

    # Forms

    def _open(self, form: Form | None) -> None:
        self._form, self._values, self._reply = form, {}, None
        self._refresh()

    def _dialog(self, form: Form) -> Element:
        reply, cancel = self._reply, button("Cancel", lambda: self._open(None), "cancel")
        notice: Element | None
        if isinstance(reply, Question):

            def agree(values: Values) -> None:
                self._submit(form, {**values, "agreed": reply.text})

            answer = tag("button", reply.answer, type="button", style="button", action=agree)
            notice = message_box(Message("warning", reply.text), buttons(answer))
        else:
            notice = reply and message_box(reply)
        return tag(
            "form",
            header(form.title, form.about and muted(form.about)),
            body(form.fields(self._values) if callable(form.fields) else form.fields),
            notice,
            tag("div", cancel, submit(form.button), style="footer"),
            style="dialog",
            role="dialog",
            aria_label=form.title,
            key=str(id(form)),
            action=lambda values: self._submit(form, values),
        )

    def _submit(self, form: Form, values: Values) -> None:
        self._values, self._reply = values, None

        def execute() -> object:
            if form.progress_text:
                self._progress(0.1, form.progress_text)
            form.progress = self._progress
            result = form.submit(values)
            if isinstance(result, Question):
                self._reply = result
            elif isinstance(result, Node):
                self._select([result.name])
            return result

        result = run_action(self._session, execute)
        if result and result.tone == "refusal" and self._form:
            self._reply = result
        self._form = self._form if self._reply or form.stays_open else None
        self._report(result if self._in_editor or not self._reply else None)
        self._refresh()
