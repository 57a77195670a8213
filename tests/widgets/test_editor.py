import gc
import json
import subprocess
import sys
import threading
import weakref

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from ipywidgets.widgets.widget import _instances

import graphlab as gl
from graphlab.widgets import editor as editor_module
from graphlab.widgets.panels.inspector_pages import Details
from tests.widgets.driver import Screen


def listeners(session):
    return len(session._history._observers) + len(session._runtime._observers)


def test_the_toolbar_offers_what_can_be_done(desk):
    assert desk.tools == ["Remove normalization", "Export"]
    desk.select("relu1")
    assert desk.tools == ["Replace", "Remove", "Freeze", "Remove normalization", "Export"]
    desk.tool("Freeze")
    desk.tool("Remove normalization")
    desk.tool("Undo")
    assert desk.tools == ["Undo", "Redo", "Replace", "Remove", "Unfreeze", "Remove normalization", "Export"]


def test_the_status_line_shows_typed_and_clicked_edits_as_python(desk):
    desk.session.replace("relu1", "Gelu")
    assert desk.status.text == 's.replace("relu1", "Gelu")1 edit'
    desk.select("relu2")
    desk.tool("Remove")
    assert desk.status.text == 's.remove("relu2")2 edits'
    desk.gesture("undo")
    assert desk.status.text == 'Undids.remove("relu2")1 edit'


def test_a_refusal_is_shown_until_the_user_moves_on(desk):
    desk.select("subtract_mean")
    desk.gesture("delete")
    assert "Cannot remove 'subtract_mean'" in desk.status.text
    desk.select("relu1")
    assert "Cannot" not in desk.status.text


def test_a_fault_in_a_callback_is_shown_and_logged(desk, monkeypatch, caplog):
    monkeypatch.setattr(gl.Session, "remove", lambda *_: 1 / 0)
    desk.select("relu1")
    desk.tool("Remove")
    assert "Something went wrong in graphlab: ZeroDivisionError" in desk.status.text
    assert "in remove" in desk.status.text
    assert "ZeroDivisionError" in caplog.text


def test_a_fault_in_drawing_is_shown_and_does_not_fail_the_users_edit(desk, monkeypatch):
    monkeypatch.setattr(Details, "page", lambda _: 1 / 0)
    desk.session.remove("relu1")
    assert "ZeroDivisionError" in desk.inspector.text
    monkeypatch.undo()
    assert desk.select("relu2").text.startswith("Relu")


def test_a_click_does_not_join_the_transaction_of_a_running_cell(desk):
    desk.select("relu1")
    with desk.session.transaction():
        click = threading.Thread(target=desk.tool, args=["Remove"])
        click.start()
        click.join()
        assert "A running cell is editing" in desk.status.text
    assert "relu1" in desk.session


def test_two_editors_share_edits_and_nothing_else(desk, open_desk):
    other = open_desk(desk.session)
    other.select("relu2")
    desk.select("conv1")
    desk.tool("Remove")
    assert "Cannot" not in other.status.text
    desk.select("relu2")
    desk.tool("Replace").fill(Operator="Tanh").press("Replace")
    assert other.inspector.text.startswith("Tanh")
    assert other.status.text == desk.status.text


def test_a_panels_link_keeps_its_tab_and_a_click_on_the_canvas_brings_the_inspector(desk):
    desk.tab("Normalization").press("Show")
    assert (desk.shown_tab, desk.editor.view.group) == ("Normalization", "Input normalization")
    assert desk.editor.selection == desk.editor.view.selection
    desk.session.rename("divide_std", "scale")
    assert desk.shown_tab == "Normalization"
    assert desk.gesture("select", ids=["nrelu1"], mode="only").text.startswith("Relu")
    assert desk.shown_tab == "Inspector"


def test_the_link_from_an_output_to_its_node_leaves_the_output(desk):
    desk.click_output().press("softmax")
    desk.tool("Remove")
    assert desk.edits == ['s.remove("softmax")']


def test_a_hidden_tab_catches_up_when_it_is_shown(desk):
    history = desk.tab("History")
    desk.tab("Inspector")
    desk.session.remove("relu1")
    assert "relu1" not in history.text
    assert "relu1" in desk.tab("History").text


def test_removing_the_normalization_shows_the_code_that_takes_its_place(desk):
    desk.tool("Remove normalization")
    assert desk.shown_tab == "Normalization"
    assert "def normalize(x)" in desk.tab("Normalization").text


def test_with_several_normalized_inputs_the_user_chooses(open_desk):
    inputs = [ops.parameter([1, 3], np.float32, name=name) for name in "ab"]
    scaled = [ops.divide(each, np.float32(255), name=f"{each.friendly_name}_scale") for each in inputs]
    desk = open_desk(ov.Model([ops.concat(scaled, 0)], inputs))
    desk.tool("Remove normalization")
    assert (desk.edits, desk.shown_tab) == ([], "Normalization")
    desk.select("b_scale")
    desk.tool("Remove normalization")
    assert desk.edits == ['s.remove_normalization("b")']


def test_the_context_menu_has_the_verbs_and_opens_their_forms(desk):
    desk.select("relu1")
    desk.tab("History")
    desk.gesture("open_menu", on="nodes", serial=1)
    assert {"Replace", "Remove", "Freeze", "Cut above"} < {
        label for label, _ in desk.editor.view._menu["items"]
    }
    assert "New name" in desk.gesture("menu", label="Rename…").fields
    assert desk.shown_tab == "Inspector"


@pytest.mark.parametrize("kind", ["error", "time"])
def test_colouring_by_a_measurement_makes_it(desk, kind):
    desk.session.replace("relu3", "Tanh")
    desk.editor._toolbar.colour_by.value = kind
    values = desk.editor.view._measurements[kind].values
    assert desk.editor.view.colour_by == kind
    assert (
        (values["relu2"], values["relu3"] > 0) == (0, True) if kind == "error" else sum(values.values()) > 0
    )
    assert {"error": "relu3", "time": "One run takes"}[kind] in desk.tab("Compare").text
    assert desk.status.text.endswith("on random inputs: image [1, 3, 32, 32].")


def test_the_weights_that_will_train_are_marked_and_counted(desk):
    choice, view = desk.editor._toolbar.colour_by, desk.editor.view
    choice.value = "will train"
    assert "10 weights" in json.loads(view._marks)["trainable"]["label"]
    choice.value = "change"
    assert (view.colour_by, view.show_trainable) == ("change", False)
    view.colour_by = "weight bytes"
    assert choice.value == "weight bytes"


@pytest.fixture
def restart(open_desk):
    """Loads a file that an earlier session left two edits to."""
    gl.example().export("model.xml")
    earlier = gl.load("model.xml")
    earlier.remove("relu1")
    earlier.replace("relu2", "Tanh")

    def again():
        desk = open_desk("model.xml")
        offers = [Screen(each, desk.editor._status) for each in desk.editor._bars[1:]]
        return desk, *offers

    return again


def test_unsaved_edits_are_restored_only_when_asked(restart):
    desk, offer = restart()
    assert "2 unsaved edits to model.xml" in offer.text
    assert desk.edits == []
    assert offer.press("Restore").text == ""
    assert desk.edits == ['s.remove("relu1")', 's.replace("relu2", "Tanh")']


def test_edits_that_the_notebook_typed_again_are_not_restored_twice(restart):
    desk, offer = restart()
    desk.session.remove("relu3")
    assert offer.text == ""
    desk.session.undo()
    desk.session.remove("relu1")
    assert "1 unsaved edit " in offer.text
    offer.press("Restore")
    assert len(desk.edits) == 2


def test_a_discarded_offer_does_not_come_back(restart):
    desk, offer = restart()
    assert offer.press("Discard").text == ""
    assert (desk.edits, len(restart())) == ([], 1)


def test_the_output_carries_a_static_picture(desk):
    bundle = desk.editor._repr_mimebundle_()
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


def test_an_editor_off_the_page_rests_and_catches_up_when_it_is_shown_again(desk):
    desk.editor.view.on_page = False
    assert listeners(desk.session) == 0
    desk.session.remove("relu1")
    desk.editor.view.on_page = True
    assert "relu1" in desk.status.text
    assert "Undo" in desk.tools


def test_python_exits_while_an_editor_is_on_display():
    program = "import graphlab as gl; s = gl.example(); s._repr_mimebundle_()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_transient_editor_closes_unless_its_cell_only_moved(monkeypatch, comes_back):
    timers = []
    monkeypatch.setattr(editor_module.threading.Timer, "start", lambda timer: timers.append(timer))
    editor = editor_module.Editor(gl.example(), transient=True)
    editor.view.on_page = False
    editor.view.on_page = comes_back
    timers[0].function(*timers[0].args)
    assert (editor.comm is not None) == comes_back
    editor.close()


def test_the_model_of_a_cell_that_ran_again_is_freed_with_its_editor(monkeypatch):
    timers = []
    monkeypatch.setattr(editor_module.threading.Timer, "start", lambda timer: timers.append(timer))
    editor = editor_module.Editor(gl.example(), transient=True)
    editor.view.on_page = False
    graph = weakref.ref(editor._session._graph)
    del editor
    timers[0].function(*timers[0].args)
    assert graph() is None


def test_a_gesture_sends_the_scene_first_and_each_panel_once(desk, monkeypatch):
    desk.select("relu1")
    sent = []
    monkeypatch.setattr("ipywidgets.Widget._send", lambda widget, *_, **__: sent.append(widget))
    desk.gesture("delete")
    assert sent[0] is desk.editor.view
    assert desk.editor._inspector in sent and len(sent) == len(set(sent))
