"""The editor when its tab, its cell or its kernel goes away."""

import nbformat
import psutil
from playwright.sync_api import expect

from tests.browser.editing import EditorPage
from tests.browser.jupyter import Canvas, Notebook


def shows_only_the_picture(page):
    picture = page.get_by_role("img", name="The graph of the model").locator("visible=true")
    expect(picture).to_have_js_property("complete", True)
    assert picture.evaluate("image => image.naturalWidth") > 200
    shown = page.locator(".jp-Notebook:visible").inner_text()
    assert "Run this cell to bring the editor back." in shown
    assert "Error displaying" not in shown and "Loading widget" not in shown


def test_the_editor_outlives_its_tab_and_its_picture_outlives_the_kernel(browser, server):
    lab = Notebook.open(browser, server, name="saved.ipynb")
    page = lab.page
    lab.run("gl.widgets.cell_output._PAINT_DELAY = 1000  # The painted canvas must ask for the picture.")
    EditorPage(lab, "s = gl.example()\ns")
    canvas = Canvas(page.locator(".jp-Notebook"))
    expect(page.get_by_alt_text("The graph of the model")).to_be_attached()
    expect(page.get_by_alt_text("The graph of the model")).to_be_hidden()

    lab.command("notebook:cut-cell")
    expect(canvas.root).to_have_count(0)
    lab.until("not s._history._observers")
    lab.run("pass")
    lab.command("notebook:paste-cell-below")
    canvas.ready().click("relu1").press("Delete")
    expect(canvas.node("relu1")).to_have_count(0)

    lab.reopen("saved.ipynb")
    lab.run("pass")
    canvas.ready().click("relu2").press("Delete")
    expect(page.get_by_role("status").get_by_text('s.remove("relu2")')).to_be_visible()

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(page.locator(".graphlab-editor > :not([inert])")).to_have_count(0)
    for connected in False, True:
        lab.reopen("saved.ipynb", connected)
        shows_only_the_picture(page)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    # A notebook from someone else is not trusted.
    handout = nbformat.read(lab.folder / "saved.ipynb", 4)
    handout.cells[0].source = "# From the teacher"
    nbformat.write(handout, lab.folder / "handout.ipynb")
    lab.open_tab("handout.ipynb", connected=False)
    shows_only_the_picture(page)
    assert not lab.errors
    page.context.close()


def test_clicked_edits_are_offered_after_a_kill_although_a_cell_edits_again(browser, server):
    lab = Notebook.open(browser, server, name="killed.ipynb")
    lab.run('gl.example().export("killed.xml")')
    editor = EditorPage(lab, 'import graphlab as gl\ns = gl.load("killed.xml")\ns')
    for name in "relu1", "relu2", "relu3":
        editor.canvas.click(name).press("Delete")
    typed = lab.run('s.replace("relu4", "Tanh")')

    psutil.Process(lab.value("__import__('os').getpid()")).kill()
    lab.page.locator(".jp-Dialog").get_by_role("button").click()
    expect(editor.root.locator("> :not([inert])")).to_have_count(0)
    lab.rerun(editor.cell)
    lab.rerun(typed)
    editor.root.scroll_into_view_if_needed()
    expect(editor.status).to_contain_text("1 edit")
    offer = editor.root.get_by_role("listitem")
    expect(offer).to_contain_text("4 unsaved edits to killed.xml")
    offer.get_by_role("button", name="Restore").click()
    expect(offer).to_have_count(0)
    assert lab.value("[node.type for node in s.find(name='relu*')]") == ["Tanh"]

    editor.tab("History")
    editor.field("Checkpoint name").fill("mine")
    editor.button("Add checkpoint").click()
    editor.button("Check out mine").wait_for()
    editor.button("Check out before restore").click()
    expect(editor.canvas.node("relu1")).to_have_count(1)
    assert lab.value("s.checkpoints, len(s.history)") == [["original", "before restore", "mine"], 1]
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    lab.page.context.close()
