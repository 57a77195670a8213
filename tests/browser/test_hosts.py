"""What a session displays as, outside JupyterLab."""

from playwright.sync_api import expect

from tests.browser.jupyter import Canvas, Jupyter, Notebook, new_page


def remove_and_undo(canvas):
    canvas.click("relu1").press("Delete")
    expect(canvas.node("relu1")).to_have_count(0)
    expect(canvas.wire("bias1", "pool1")).to_have_count(1)
    canvas.press("Control+z")
    expect(canvas.node("relu1")).to_have_count(1)


def test_the_editor_works_in_notebook_7(browser, server):
    notebook = Notebook.open(browser, server, name="classic.ipynb", app="notebooks")
    remove_and_undo(notebook.show("s = gl.example(); s"))
    assert notebook.value("len(s._history.undone)") == 1
    assert not notebook.errors
    notebook.page.context.close()


def test_the_editor_works_in_voila(browser, tmp_path):
    with Jupyter(tmp_path, "voila") as server:
        server.write_notebook("app.ipynb", "import graphlab as gl\ngl.example()")
        page = new_page(browser, server.origin)
        page.goto(server.url("voila/render/app.ipynb"))
        remove_and_undo(Canvas(page.locator("body")).ready())
        page.context.close()
