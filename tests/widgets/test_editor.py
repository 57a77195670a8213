import gc
import json
import subprocess
import sys
import threading
import weakref
from types import SimpleNamespace

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from IPython.core.events import EventManager, available_events
from ipywidgets.widgets.widget import _instances

import graphlab as gl
from graphlab.widgets import Editor, cell_output
from graphlab.widgets.colouring import Colouring
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.notifications import Message
from graphlab.widgets.panels.inspector_pages import Details
from tests.widgets.driver import PanelDriver


def listeners(session):
    return len(session._history._observers) + len(session._runtime._observers)


def test_the_toolbar_offers_what_can_be_done(ui):
    assert ui.tools == ["Remove normalization", "Export"]
    ui.select("relu1")
    assert ui.tools == ["Replace", "Remove", "Freeze", "Remove normalization", "Export"]
    ui.tool("Freeze")
    ui.tool("Remove normalization")
    ui.tool("Undo")
    assert ui.tools == ["Undo", "Redo", "Replace", "Remove", "Unfreeze", "Remove normalization", "Export"]


def test_the_status_line_shows_typed_and_clicked_edits_as_python(ui):
    ui.session.replace("relu1", "Gelu")
    assert ui.status.text == 's.replace("relu1", "Gelu")1 edit'
    ui.select("relu2")
    ui.tool("Remove")
    assert ui.status.text == 's.remove("relu2")2 edits'
    ui.gesture("undo")
    assert ui.status.text == 'Undids.remove("relu2")1 edit'


def test_an_error_is_shown_until_the_user_moves_on(ui):
    ui.select("subtract_mean")
    ui.gesture("delete")
    assert "Cannot remove 'subtract_mean'" in ui.status.text
    ui.select("relu1")
    assert "Cannot" not in ui.status.text


def test_an_internal_error_in_a_callback_is_shown_and_logged(ui, monkeypatch, caplog):
    monkeypatch.setattr(gl.Session, "remove", lambda *_: 1 / 0)
    ui.select("relu1")
    ui.tool("Remove")
    assert "Something went wrong in graphlab: ZeroDivisionError" in ui.status.text
    assert "in remove" in ui.status.text
    assert "ZeroDivisionError" in caplog.text


def test_an_internal_error_in_drawing_is_shown_and_does_not_fail_the_users_edit(ui, monkeypatch):
    monkeypatch.setattr(Details, "page", lambda _: 1 / 0)
    ui.session.remove("relu1")
    assert "ZeroDivisionError" in ui.inspector.text
    monkeypatch.undo()
    assert ui.select("relu2").text.startswith("Relu")


def test_a_click_does_not_join_the_transaction_of_a_running_cell(ui):
    ui.select("relu1")
    with ui.session.transaction():
        click = threading.Thread(target=ui.tool, args=["Remove"])
        click.start()
        click.join()
        assert "A running cell is editing" in ui.status.text
    assert "relu1" in ui.session


def test_two_editors_share_edits_and_nothing_else(ui, open_editor):
    other = open_editor(ui.session)
    other.select("relu2")
    ui.select("conv1")
    ui.tool("Remove")
    assert "Cannot" not in other.status.text
    ui.select("relu2")
    ui.tool("Replace").fill(Operator="Tanh").press("Replace")
    assert other.inspector.text.startswith("Tanh")
    assert other.status.text == ui.status.text


def test_a_panels_link_keeps_its_tab_and_a_click_on_the_canvas_brings_the_inspector(ui):
    ui.tab("Normalization").press("Show")
    assert (ui.shown_tab, ui.editor.view.group) == ("Normalization", "Input normalization")
    assert ui.editor.selection == ui.editor.view.selection
    ui.session.rename("divide_std", "scale")
    assert ui.shown_tab == "Normalization"
    assert ui.gesture("select", ids=["nrelu1"], mode="only").text.startswith("Relu")
    assert ui.shown_tab == "Inspector"


def test_the_link_from_an_output_to_its_node_leaves_the_output(ui):
    ui.click_output().press("softmax")
    ui.tool("Remove")
    assert ui.edits == ['s.remove("softmax")']


def test_a_hidden_tab_catches_up_when_it_is_shown(ui):
    history = ui.tab("History")
    ui.tab("Inspector")
    ui.session.remove("relu1")
    assert "relu1" not in history.text
    assert "relu1" in ui.tab("History").text


def test_removing_the_normalization_shows_the_code_that_takes_its_place(ui):
    ui.tool("Remove normalization")
    assert ui.shown_tab == "Normalization"
    assert "def normalize(x)" in ui.tab("Normalization").text


def test_with_several_normalized_inputs_the_user_chooses(open_editor):
    inputs = [ops.parameter([1, 3], np.float32, name=name) for name in "ab"]
    scaled = [ops.divide(each, np.float32(255), name=f"{each.friendly_name}_scale") for each in inputs]
    ui = open_editor(ov.Model([ops.concat(scaled, 0)], inputs))
    ui.tool("Remove normalization")
    assert (ui.edits, ui.shown_tab) == ([], "Normalization")
    ui.select("b_scale")
    ui.tool("Remove normalization")
    assert ui.edits == ['s.remove_normalization("b")']


def test_the_context_menu_has_the_commands_and_opens_their_forms(ui):
    ui.select("relu1")
    ui.tab("History")
    ui.gesture("open_menu", on="nodes", serial=1)
    assert {"Replace", "Remove", "Freeze", "Cut above"} < {
        label for label, *_ in ui.editor.view._menu["items"]
    }
    assert "New name" in ui.gesture("menu", label="Rename…").fields
    assert ui.shown_tab == "Inspector"


@pytest.mark.parametrize("kind", ["error", "time"])
def test_colouring_by_a_measurement_makes_it(ui, kind):
    ui.session.replace("relu3", "Tanh")
    ui.editor._toolbar.colour_by.value = kind
    values = ui.editor.view._measurements[kind].values
    assert ui.editor.view.colour_by == kind
    assert (
        (values["relu2"], values["relu3"] > 0) == (0, True) if kind == "error" else sum(values.values()) > 0
    )
    assert {"error": "relu3", "time": "One run takes"}[kind] in ui.tab("Compare").text
    assert ui.status.text.endswith("on random inputs: image [1, 3, 32, 32].")


def test_the_weights_that_will_train_are_marked_and_counted(ui):
    choice, view = ui.editor._toolbar.colour_by, ui.editor.view
    choice.value = "will train"
    assert "10 weights" in json.loads(view._marks)["trainable"]["label"]
    choice.value = "change"
    assert (view.colour_by, view.show_trainable) == ("change", False)
    view.colour_by = "weight bytes"
    assert choice.value == "weight bytes"


@pytest.fixture
def restart(open_editor):
    """Loads a file that has two unsaved edits from an earlier session."""
    gl.example().export("model.xml")
    earlier = gl.load("model.xml")
    earlier.remove("relu1")
    earlier.replace("relu2", "Tanh")

    def again():
        ui = open_editor("model.xml")
        offers = [PanelDriver(each, ui.editor._status) for each in ui.editor._bars[1:]]
        return ui, *offers

    return again


def test_unsaved_edits_are_restored_only_when_asked(restart):
    ui, offer = restart()
    assert "2 unsaved edits to model.xml" in offer.text
    assert ui.edits == []
    assert offer.press("Restore").text == ""
    assert ui.edits == ['s.remove("relu1")', 's.replace("relu2", "Tanh")']


def test_the_offer_outlasts_other_edits_and_restoring_keeps_them(restart):
    ui, offer = restart()
    ui.session.remove("relu3")
    assert 's.remove("relu1"); s.replace("relu2", "Tanh")' in offer.text
    offer.press("Restore")
    assert len(ui.edits) == 2 and "the checkpoint 'before restore'" in ui.status.text
    ui.tab("History").press("Check out before restore")
    assert ui.edits == ['s.remove("relu3")'] and 's.remove("relu3")' in ui.status.text


def test_each_unsaved_session_has_its_own_buttons(restart):
    gl.load("model.xml").remove("relu4")
    ui, offer = restart()
    assert offer.buttons == ["Restore", "Discard"] * 2
    assert "relu4" not in offer.press("Discard").text
    offer.press("Restore")
    assert len(ui.edits) == 2


def test_the_history_tab_makes_switches_and_deletes_checkpoints(ui):
    ui.session.remove("relu1")
    history = ui.tab("History").fill({"Checkpoint name": "lean"}).press("Add checkpoint")
    history.press("Check out original")
    ui.session.remove("relu2")
    history.press("Add checkpoint").press("Check out lean")
    assert (ui.session.checkpoints, ui.edits) == (["original", "lean", "variant 1"], ['s.remove("relu1")'])
    history.press("Delete the checkpoint variant 1")
    assert ui.session.checkpoints == ["original", "lean"]


def test_a_discarded_offer_does_not_come_back(restart):
    ui, offer = restart()
    assert offer.press("Discard").text == ""
    assert (ui.edits, len(restart())) == ([], 1)


def test_the_output_carries_a_static_image(ui):
    bundle = ui.editor._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert "Convolution" in bundle["image/svg+xml"]


def test_closing_frees_the_listeners_the_widgets_and_the_session():
    s, before = gl.example(), set(_instances)
    editor = s.editor()
    for index in range(4):
        editor._tabs.selected_index = index
    editor.selection = ["conv1"]
    editor.close()
    editor.close()
    assert (listeners(s), set(_instances) - before) == (0, set())
    session = weakref.ref(s)
    del s, editor
    gc.collect()
    assert session() is None


def test_an_editor_off_the_page_stops_listening_and_updates_when_it_is_shown_again(ui):
    ui.editor.view.on_page = False
    assert listeners(ui.session) == 0
    ui.session.remove("relu1")
    ui.editor.view.on_page = True
    assert "relu1" in ui.status.text
    assert "Undo" in ui.tools


def test_a_session_is_displayed_before_its_graph_is_laid_out(monkeypatch):
    states = []

    def display(bundle, raw):
        if view := bundle.get("application/vnd.jupyter.widget-view+json"):
            states.append(_instances[view["model_id"]])
        editor = states[0]
        states.append(
            (bool(editor.view._scene), "fruit.xml" in editor._inspector._tree, "text/html" in bundle)
        )

    monkeypatch.setattr(cell_output, "display", display)
    gl.example()._ipython_display_()
    assert states[1:] == [(False, False, False), (True, True, True)]
    states[0].close()


def test_only_a_kernel_imports_the_widgets_while_it_loads():
    program = """
import gc, sys, threading, graphlab as gl
for _ in range(2):
    gl.load(gl.examples.MODEL)
    print("graphlab.widgets.editor" in sys.modules, threading.active_count(), gc.isenabled())
    sys.modules["ipykernel"] = None
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("False 1 True\nTrue 1 True\n", "")


def test_python_exits_while_an_editor_is_on_display():
    program = "import graphlab as gl; s = gl.example(); s._repr_mimebundle_()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("cell", "request_metadata", "shown", "closes"),
    [
        ("a", {"cellId": "a"}, True, True),
        ("a", {"cellId": "b"}, False, False),
        ("a", {"cellId": "b", "deletedCells": ["a"]}, False, True),
        ("a", {"cellId": "b", "deletedCells": ["a"]}, True, False),
        (None, {}, True, False),
        (None, {}, False, True),
    ],
)
def test_a_transient_editor_is_freed_with_its_cell(monkeypatch, cell, request_metadata, shown, closes):
    shell = SimpleNamespace(events=EventManager(None, available_events), parent_header={})
    shell.parent_header["metadata"] = {"cellId": cell}
    timers = []
    monkeypatch.setattr(cell_output, "get_ipython", lambda: shell)
    monkeypatch.setattr(cell_output, "_transients", [])
    monkeypatch.setattr(cell_output, "_later", lambda seconds, action: timers.append(action))
    editor = Editor(gl.example(), transient=True)
    editor.view.on_page = shown
    shell.parent_header["metadata"] = request_metadata
    shell.events.trigger("pre_run_cell", None)
    assert (editor.comm is None) == (request_metadata.get("cellId") == "a")
    Editor(gl.example(), transient=True).close()
    assert (editor.comm is None) == closes
    editor.close()
    if closes:
        graph = weakref.ref(editor._session._graph)
        del editor
        timers[0]()
        assert graph() is None


def test_a_gesture_sends_the_scene_first_and_each_panel_once(ui, monkeypatch):
    ui.select("relu1")
    sent = []
    monkeypatch.setattr("ipywidgets.Widget._send", lambda widget, *_, **__: sent.append(widget))
    ui.gesture("delete")
    assert sent[0] is ui.editor.view
    assert ui.editor._inspector in sent and len(sent) == len(set(sent))


def test_a_message_and_a_form_highlight_and_colour_nodes(ui):
    def marks():
        return json.loads(ui.editor.view._marks)

    colours = Colouring({"conv1": 2.0, "relu1": 20.0}, "Harm")
    ui.editor._attempt(lambda: Message("good", "Done.", nodes=["conv1"], colours=colours))
    assert marks()["highlighted"] == ["nconv1"] and marks()["overlay"]["title"] == "Harm"
    dropdown = ui.editor._toolbar.colour_by
    assert dropdown.label == "Last values"
    dropdown.value = "family"
    assert marks()["overlay"] is None
    dropdown.label = "Last values"
    ui.session.remove("relu2")
    assert not marks()["highlighted"] and marks()["overlay"]["title"] == "Harm, before the last edit"
    ui.editor._open(Form("Try", "Try", [], print, highlight=lambda _: ["relu1"]))
    assert marks()["highlighted"] == ["nrelu1"]
    ui.inspector.press("Cancel")
    assert not marks()["highlighted"]
