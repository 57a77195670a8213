"""The editor when its tab, its cell or its kernel goes away."""

import nbformat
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
    EditorPage(lab, "s = gl.example()\ns")
    canvas = Canvas(page.locator(".jp-Notebook"))
    expect(page.get_by_alt_text("The graph of the model")).to_be_hidden()

    lab.command("notebook:cut-cell")
    expect(canvas.root).to_have_count(0)
    lab.until("not s._history._observers")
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
