"""Drives a panel as the browser does: reads the tree that it sends, and sends events back."""

import json

import ipywidgets
import numpy as np
import openvino as ov


def walk(tree, form=None):
    """Each element, with the form around it."""
    for node in tree:
        if isinstance(node, list):
            inner = node if node[0] == "form" else form
            yield node, inner
            yield from walk(node[2:], inner)


def text_of(node):
    if isinstance(node, str):
        return node
    inner = node[1].get("text", "") + "".join(map(text_of, node[2:]))
    return inner if node[0] in ("code", "button", "span", "wbr", "b") else f" {inner} "


def label_of(node):
    return node[1].get("aria-label") or node[1].get("label") or text_of(node)


def default_of(node):
    tag, attributes, *children = node
    if tag == "select":
        return next((each for each in children if each[1]["defaultSelected"]), children[0])[1]["value"]
    return attributes.get("defaultChecked", attributes.get("defaultValue", ""))


class PanelDriver:
    """A panel shows an internal error instead of raising it, so each event checks for one."""

    def __init__(self, panel, status=None):
        self.panel, self.status, self.typed = panel, status or panel, {}

    @property
    def elements(self):
        return list(walk(json.loads(self.panel._tree)))

    @property
    def text(self):
        return " ".join("".join(map(text_of, json.loads(self.panel._tree))).split())

    @property
    def buttons(self):
        return [label_of(node) for node, _ in self.elements if node[0] == "button"]

    @property
    def fields(self):
        return {label_of(node): self._value(node) for node, _ in self.elements if "name" in node[1]}

    def find(self, label):
        named = (node for node, _ in self.elements if "name" in node[1] or node[0] in ("img", "copyable"))
        return next(node for node in named if label in (label_of(node), node[1].get("alt")))

    def _value(self, node):
        return self.typed.get((node[1]["name"], default_of(node)), default_of(node))

    def _send(self, key, form):
        fields = [node for node, _ in walk(form[2:] if form else []) if "name" in node[1]]
        values = {node[1]["name"]: self._value(node) for node in fields}
        self.panel._receive(None, {"key": key, "ticket": "", "values": values}, [])
        assert "went wrong" not in self.panel._tree + self.status._tree, (
            self.text + PanelDriver(self.status).text
        )
        if not any(
            node[0] == "form" and node[1].get("key") == form[1].get("key")
            for node, _ in self.elements
            if form
        ):
            self.typed = {}
        return self

    def fill(self, fields=(), **more):
        for label, value in (dict(fields) | more).items():
            node, form = next(
                each for each in self.elements if "name" in each[0][1] and label_of(each[0]) == label
            )
            assert not node[1].get("disabled")
            if node[0] == "select":
                value = next(each[1]["value"] for each in node[2:] if text_of(each).strip().startswith(value))
            self.typed[node[1]["name"], default_of(node)] = value
            if "live" in node[1]:
                self._send(node[1]["live"], form)
        return self

    def press(self, label, index=0):
        if label not in self.buttons and "More" in self.buttons:
            self.press("More")
        found = [each for each in self.elements if each[0][0] == "button" and label_of(each[0]) == label]
        assert found, f"no {label!r} among {self.buttons}"
        node, form = found[index]
        return self._send(node[1].get("act") or form[1]["act"], form)

    def wait(self):
        """Load the lazy content."""
        for node, _ in self.elements:
            if node[0] == "soon":
                self._send(node[1]["act"], None)
        return self


class EditorDriver:
    """A whole editor."""

    def __init__(self, session):
        self.session, self.editor = session, session.editor()
        self.status = PanelDriver(self.editor._status)
        self.inspector = PanelDriver(self.editor._inspector, self.editor._status)

    def select(self, *names):
        self.editor.selection = list(names)
        return self.inspector

    def gesture(self, kind, **request):
        self.editor.view._handle_custom_msg({"kind": kind, "ticket": "", **request}, [])
        return self.inspector

    def click_edge(self, source, target):
        view = self.editor.view
        wires = enumerate(view._view_state.wires)
        wire = next(n for n, each in wires if each.tensor[0] == source and each.links[0].consumer == target)
        return self.gesture("pick", serial=view._serial, wire=wire)

    def click_output(self, index=0):
        return self.gesture("select", ids=[f"n{self.session._graph.results[index]}"], mode="only")

    @property
    def tools(self):
        """The labels of the toolbar's buttons that can be pressed."""
        children = self.editor._toolbar.children
        return [
            each.description for each in children if isinstance(each, ipywidgets.Button) and not each.disabled
        ]

    def tool(self, label):
        assert label in self.tools
        next(each for each in self.editor._toolbar.children if each.description == label).click()
        return self.inspector

    def tab(self, title):
        self.editor._show_tab(title)
        return PanelDriver(self.editor._panel(title), self.editor._status)

    @property
    def shown_tab(self):
        return self.editor._tabs.titles[self.editor._tabs.selected_index]

    @property
    def edits(self):
        return [str(edit) for edit in self.session.history]


def infer(model, *inputs):
    """The outputs, from plain OpenVINO. `model` is a session or a path."""
    model = model.to_openvino() if hasattr(model, "to_openvino") else model
    compiled = ov.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return [np.array(each) for each in compiled(list(inputs)).values()]
