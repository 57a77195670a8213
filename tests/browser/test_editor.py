"""What only a browser can show of the toolbar and the panels."""

import json
import re

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from playwright.sync_api import expect

from graphlab.formats.load import late_weights
from tests.browser.editing import EditorPage
from tests.browser.jupyter import Notebook

EXAMPLE = "s = gl.example()\ns"
HOSTILE = '<img src=x onerror="window.injected=1"> $x$ \'\\ \U0001f34e'


def test_every_tab_fits_a_cell_of_900_pixels(lab):
    editor = EditorPage(
        lab,
        """
        s = gl.example()
        s.rename("conv1", "a_long_name_without_any_place_to_break_it" * 3)
        s.replace(s.find(type="Relu"), "Clamp", min=0, max=6)
        editor = s.editor()
        s.compare(), s.profile()
        editor.layout.width = "900px"
        editor.selection = [s.find(type="Convolution")[0].name]
        editor
        """,
    )
    for tab in "Inspector", "Layers", "Normalization", "History", "Compare":
        editor.tab(tab)
        assert editor.settled().overflowing() == [], tab
    assert editor.tool("Undo").bounding_box()["y"] == editor.tool("Export").bounding_box()["y"]


def test_fields_keep_what_is_typed_and_jupyterlab_takes_none_of_the_keys(lab):
    editor = EditorPage(lab, EXAMPLE)
    keyboard, cells = lab.page.keyboard, lab.page.locator(".jp-Cell")
    editor.canvas.click("conv1")
    expect(editor.button("Apply")).to_be_hidden()
    editor.field("strides").fill("0, 0")
    keyboard.press("Enter")
    expect(editor.alert).to_contain_text("Cannot change the attributes of 'conv1'")
    expect(editor.field("strides")).to_have_value("0, 0")
    editor.field("strides").fill("2, 2")
    editor.button("Apply").click()
    expect(editor.status).to_contain_text('s.set_attrs("conv1", strides=[2, 2])')
    keyboard.press("Control+z")
    expect(editor.field("strides")).to_have_value("[1, 1]")

    editor.tool("Export").focus()
    keyboard.type("dda")
    keyboard.press("Enter")
    expect(editor.dialog).to_be_visible()
    keyboard.press("Escape")
    expect(editor.dialog).to_have_count(0)
    editor.button("Rename…").focus()
    keyboard.press("Enter")
    expect(editor.field("New name")).to_be_focused()
    expect(cells).to_have_count(2)


def test_a_node_is_inserted_from_the_context_menu_with_the_list_of_operators(lab):
    editor = EditorPage(lab, EXAMPLE)
    editor.canvas.click_edge("conv1", "bias1", button="right")
    editor.root.get_by_role("menuitem", name="Insert…").click()
    expect(editor.field("Operator")).to_be_focused()
    lab.page.keyboard.press("ArrowDown")
    lab.page.keyboard.press("ArrowDown")
    expect(editor.dialog.get_by_role("option", name="Clamp", exact=True)).to_have_attribute(
        "aria-selected", "true"
    )
    expect(editor.field("min")).to_be_visible()
    editor.dialog.get_by_role("option", name="Multiply", exact=True).click()
    editor.field("arg1").fill("2")
    editor.button("Insert").click()
    expect(editor.status).to_contain_text('s.insert("conv1", "Multiply", 2)')
    expect(editor.canvas.node("Multiply_1")).to_be_visible()


def test_the_list_of_operators_knows_the_names_of_other_frameworks(lab):
    editor = EditorPage(lab, EXAMPLE)
    editor.canvas.click_edge("conv1", "bias1", button="right")
    editor.root.get_by_role("menuitem", name="Insert…").click()
    for typed, found in ("leaky", "PRelu"), ("relu6", "Clamp"), ("relu", "Relu"):
        editor.field("Operator").fill(typed)
        expect(editor.dialog.get_by_role("option", selected=True)).to_have_accessible_name(found)


def test_a_long_history_shows_its_current_edit(lab):
    editor = EditorPage(lab, 's = gl.example()\nfor _ in range(30): s.insert("relu1", "Abs")\ns')
    editor.tab("History")
    current = editor.root.locator("[aria-current=step]")
    expect(current).to_contain_text("30")
    expect(current).to_be_in_viewport(ratio=0.9)


def test_an_edit_is_found_by_comparing_and_its_tensor_is_shown_as_an_image(lab):
    editor = EditorPage(lab, 's = gl.example()\ns.replace("relu3", "Tanh")\ns')
    editor.tab("Compare")
    editor.button("Compare").click()
    editor.button("relu3").click()
    expect(editor.canvas.node("relu3")).to_be_in_viewport()
    editor.root.get_by_label("Colour by").select_option("Error")
    expect(editor.canvas.root).to_contain_text("Largest error")
    editor.tab("Inspector")
    expect(editor.side.get_by_role("img", name="Feature maps")).to_be_attached()
    editor.tab("History")
    assert editor.copy("Copy the script") == lab.value("s.script()")
    editor.button("Go to 0: As loaded").click()
    expect(editor.canvas.node("relu3")).to_contain_text("Relu")


def test_names_from_a_model_stay_text_in_every_panel(lab):
    code = f"s = gl.example()\nname = {HOSTILE!r}\ns.rename('image', name + '!')\ns.rename('conv1', name)\n"
    editor = EditorPage(
        lab, code + "s.set_attrs(name, dilations=[2, 2])\neditor = s.editor()\ns.compare()\neditor"
    )
    editor.canvas.click(HOSTILE)
    expect(editor.side.locator("header code")).to_have_text(HOSTILE)
    expect(editor.status).to_contain_text(json.dumps(HOSTILE, ensure_ascii=False))
    editor.tool("Remove").click()
    expect(editor.alert).to_contain_text("<img src=x")
    for tab in "Normalization", "History", "Compare":
        editor.tab(tab)
        expect(editor.side.locator(".graphlab-panel:visible")).to_contain_text("<img src=x")
    expect(editor.root.locator('img[src="x"], mjx-container')).to_have_count(0)


def test_parts_work_alone_and_beside_an_editor(lab):
    editor = EditorPage(lab, EXAMPLE)
    parts = lab.show(
        """
        import ipywidgets
        from graphlab.widgets import Inspector
        view, inspector = GraphView(s), Inspector(s)
        ipywidgets.link((view, "selection"), (inspector, "selection"))
        ipywidgets.HBox([view, inspector])
        """
    )
    parts.click("conv1")
    parts.cell.get_by_role("button", name="Remove", exact=True).click()
    expect(parts.cell.get_by_role("alert").last).to_contain_text("Cannot remove 'conv1'")
    parts.cell.get_by_role("button", name="Freeze", exact=True).click()
    expect(editor.status).to_contain_text('s.freeze("conv1")')
    expect(editor.alert).to_have_count(0)
    expect(editor.tool("Remove")).to_be_disabled()


def test_running_a_cell_again_frees_the_earlier_editor(lab):
    lab.run("from ipywidgets.widgets.widget import _instances\ns = gl.example()")
    editor = EditorPage(lab, "s")
    editor.tab("History")
    editors = "sum(type(w).__name__ == 'Editor' and w._session is s for w in list(_instances.values()))"
    lab.rerun(editor.cell)
    editor.canvas.ready()
    lab.until(f"{editors} == 1")
    lab.command("notebook:delete-cell")
    lab.show("gl.example()")
    lab.until(f"{editors} == 0 and not s._history._observers and not s._runtime._observers")


def test_unsaved_edits_are_offered_and_export_asks_before_it_overwrites(lab):
    lab.run('gl.example().export("kept.xml")\ngl.load("kept.xml").remove("relu1")')
    editor = EditorPage(lab, 's = gl.load("kept.xml")\ns')
    expect(editor.root).to_contain_text("1 unsaved edit to kept.xml")
    assert lab.value("len(s.history)") == 0
    editor.root.get_by_role("button", name="Restore").click()
    expect(editor.status).to_contain_text('s.remove("relu1")')
    editor.tool("Export").click()
    editor.field("File").fill("kept.xml")
    editor.button("Export").click()
    expect(editor.dialog).to_contain_text("kept.xml and kept.bin already exist")
    assert 'name="relu1"' in (lab.folder / "kept.xml").read_text()
    editor.button("Overwrite").click()
    expect(editor.alert).to_contain_text("Wrote")
    assert 'name="relu1"' not in (lab.folder / "kept.xml").read_text()


def test_ctrl_s_saves_the_notebook_from_the_canvas_and_from_a_panel(lab):
    editor = EditorPage(lab, EXAMPLE)
    editor.canvas.click("conv1")
    places = [editor.canvas.root, editor.root.get_by_role("searchbox"), editor.field("strides")]
    lab.page.evaluate(
        """() => {
            window.saves = 0;
            jupyterapp.commands.commandExecuted.connect((_, {id}) => saves += id === "docmanager:save");
        }"""
    )
    for count, place in enumerate([*places, editor.button("Rename…"), editor.tool("Export")], 1):
        place.focus()
        lab.page.keyboard.press("Control+s")
        assert lab.page.evaluate("window.saves") == count
        lab.page.keyboard.type("dd")
    expect(lab.page.locator(".jp-Cell")).to_have_count(2)


def test_a_click_on_the_canvas_fills_in_the_field_that_waits_for_a_tensor(lab):
    editor = EditorPage(lab, EXAMPLE)
    editor.button("Add a node…").click()
    editor.choose("Multiply")
    editor.field("arg1").click()
    editor.canvas.click("relu1")
    expect(editor.field("arg1")).to_have_value("relu1")
    expect(editor.field("arg1")).to_be_focused()
    editor.field("Name").fill("product")
    editor.canvas.click_edge("conv1", "bias1")
    expect(editor.field("arg0")).to_have_value("conv1")
    lab.page.keyboard.press("Enter")
    expect(editor.status).to_contain_text('s.add("Multiply", "conv1", "relu1", name="product")')


def test_a_cut_stays_in_view_and_a_second_click_does_nothing(lab):
    editor = EditorPage(lab, EXAMPLE)
    editor.canvas.click("relu2")
    place = editor.button("Cut above").bounding_box()
    editor.button("Cut above").click()
    expect(editor.alert).to_contain_text("The input 'image' stays")
    expect(editor.button("Cut above")).to_be_disabled()
    assert editor.button("Cut above").bounding_box()["x"] == place["x"]
    editor.settled()
    for name in "relu2", "bias2":
        expect(editor.canvas.node(name)).to_be_in_viewport(ratio=0.99)


def test_after_a_restart_the_editor_is_dimmed_and_sends_nothing(browser, server):
    lab = Notebook.open(browser, server, name="restart.ipynb")
    alone = lab.show("GraphView(gl.example())")
    editor = EditorPage(lab, 'gl.example().export("again.xml")\ngl.load("again.xml")')
    lab.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(editor.root.locator("> :not([inert])")).to_have_count(0)
    notes = editor.root.evaluate(
        """root => [root, ...root.querySelectorAll(".jupyter-widgets-disconnected")]
            .map(each => getComputedStyle(each, "::before"))
            .filter(style => style.display !== "none" && style.content !== '""')
            .map(style => style.content)"""
    )
    assert len(notes) == 1 and "restore your edits" in notes[0]
    assert editor.root.locator(".glp-toolbar").bounding_box()["height"] < 50
    expect(alone.root).to_have_attribute("inert", "")
    lab.clear()
    assert not lab.errors
    lab.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    lab.page.context.close()


def test_forms_keep_what_is_typed_ask_about_commas_and_open_in_sight(lab):
    editor = EditorPage(lab, EXAMPLE)
    editor.canvas.click("conv1")
    editor.field("strides").fill("2,2")
    editor.button("Run").click()
    expect(editor.side.get_by_role("img", name="Feature maps")).to_be_attached()
    editor.button("Run on a file…").click()
    editor.button("Cancel").click()
    expect(editor.field("strides")).to_have_value("2,2")
    editor.button("Apply").click()
    expect(editor.status).to_contain_text("strides=[2, 2]")

    editor.canvas.click(editor.canvas.weight("dense_b"))
    for typed, answer in ("-3,2", "Is the value -3.2, or the list [-3, 2]?"), ("nan", "There is a NaN"):
        editor.field("Value").fill(typed)
        editor.button("Apply").click()
        expect(editor.alert).to_contain_text(answer)

    editor.canvas.click("dense", button="right")
    editor.root.get_by_role("menuitem", name="More").click()
    editor.root.get_by_role("menuitem", name="Rewire…").click()
    editor.button("Cancel").click()
    editor.button("More").click()
    expect(editor.button("Split here…")).to_be_in_viewport()
    lab.page.keyboard.press("Escape")
    expect(editor.button("Split here…")).to_have_count(0)

    lab.page.set_viewport_size({"width": 700, "height": 700})
    try:
        editor.tool("Export").click()
        expect(editor.field("File")).to_be_in_viewport(ratio=1)
        expect(editor.button("Export")).to_be_in_viewport(ratio=1)
    finally:
        lab.page.set_viewport_size({"width": 1280, "height": 900})


def test_in_a_narrow_cell_an_error_leaves_its_field_in_sight(lab):
    editor = EditorPage(lab, EXAMPLE)
    lab.page.set_viewport_size({"width": 700, "height": 900})
    try:
        editor.canvas.click("relu1")
        editor.tool("Replace").click()
        editor.settled()
        lab.page.keyboard.type("Elu")
        editor.side.get_by_role("option").first.click()
        editor.field("alpha").fill("0,5")
        editor.field("alpha").press("Enter")
        expect(editor.side).to_contain_text("or the list")
        expect(editor.field("alpha")).to_be_in_viewport(ratio=0.99)
    finally:
        lab.page.set_viewport_size({"width": 1280, "height": 900})


def test_the_table_of_layers_does_not_push_the_input_out_of_view(lab, shared):
    path = shared / "refused/MobileNetSSD_deploy.v5.xml"
    editor = EditorPage(lab, f"s = gl.load({str(path)!r}, weights=False)\ns")
    editor.tab("Layers")
    expect(editor.side.locator("tbody tr").first).to_be_visible()
    expect(editor.settled().canvas.node("data")).to_be_in_viewport(ratio=1)
    expect(lab.page.locator(".jp-Cell").last).not_to_contain_text("GraphlabWarning")


def test_an_expected_error_in_a_cell_has_a_short_traceback(lab):
    with pytest.raises(RuntimeError) as raised:
        lab.run("x = 1\ngl.load('missing.xml')")
    where, what = str(raised.value).splitlines()
    assert where == "Cell, line 2: gl.load('missing.xml')" and what.startswith("LoadError: Cannot load")


def test_the_table_and_the_legend_lead_to_the_heaviest_layer(lab):
    editor = EditorPage(lab, "s = gl.example()\neditor = s.editor()\neditor")
    heaviest = lab.value("max(s.summary().layers, key=lambda row: row.weight_bytes).name")
    editor.root.get_by_label("Colour by").select_option("Weight bytes")
    editor.canvas.root.get_by_title("Go to the largest value").click()
    expect(editor.canvas.node(heaviest)).to_be_in_viewport()
    editor.tab("Layers")
    rows = editor.side.locator("tbody tr")
    editor.button("Sort by Bytes").click()
    expect(rows.first).to_contain_text(heaviest)
    expect(rows.first).to_have_attribute("aria-selected", "true")
    editor.field("Filter").press_sequentially("relu")
    expect(rows).to_have_count(4)
    editor.button("Select all").click()
    expect(editor.side.get_by_role("row", selected=True)).to_have_count(4)
    editor.button("relu1").click()
    expect(editor.canvas.node("relu1")).to_be_in_viewport()
    editor.settled().canvas.click("relu2")
    expect(editor.side.get_by_role("row", selected=True)).to_contain_text("relu2")
    lab.value("setattr(editor.view, 'colour_by', {'relu1': 0.25, 'relu2': 7})")
    expect(rows.first).to_contain_text("0.25")
    expect(editor.canvas.node("relu2").locator(".glc-note")).to_have_text("7")


def test_the_graph_stays_centred_after_an_edit_and_export_is_legible_in_the_dark(lab):
    editor = EditorPage(lab, EXAMPLE)
    editor.tool("Remove normalization").click()
    expect(editor.status).to_contain_text("remove_normalization")
    editor.settled()
    graph, frame = (
        each.bounding_box() for each in (editor.root.locator(".glc-stage > g"), editor.canvas.root)
    )
    assert graph["x"] + graph["width"] / 2 == pytest.approx(frame["x"] + frame["width"] / 2, abs=25)
    lab.theme("dark")
    try:
        style = "button => [getComputedStyle(button).color, getComputedStyle(button).backgroundColor]"
        colours = [re.findall(r"\d+", each) for each in editor.tool("Export").evaluate(style)]
        text, back = ((np.array(colours, float) / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
        assert (text + 0.05) / (back + 0.05) >= 4.5
    finally:
        lab.theme("light")


def test_the_graph_is_drawn_while_large_weights_are_still_unread(lab):
    if late_weights._file_system(lab.folder) not in late_weights._LOCAL:
        pytest.skip("needs a local disk on Linux")
    x, weight = ops.parameter([1, 2100], np.float32), np.ones((2100, 2100), np.float32)
    model = ov.Model([ops.matmul(x, weight, False, False, name="dense")], [x])
    ov.save_model(model, lab.folder / "large.xml", compress_to_fp16=False)
    # This copy starts only when it is asked to.
    program = late_weights._COPY.read_text().replace("_wait(_source, 1)", "_wait(_source, 1000)")
    (lab.folder / "slow_copy.py").write_text(program)
    lab.run("from graphlab.formats.load import late_weights as w; kept, w._COPY = w._COPY, 'slow_copy.py'")
    editor = EditorPage(lab, "s = gl.load('large.xml'); w._COPY = kept\ns")
    expect(editor.canvas.node("dense")).to_be_visible()
    assert lab.value("'large.bin' in open('/proc/self/maps').read()")

    (lab.folder / "large.bin").write_bytes(b"")
    assert lab.value("float(list(s.run([[1] * 2100]).values())[0].min())") == 2100
