"""Values that the editor shows, in JupyterLab, against plain OpenVINO on the exported file."""

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import graphlab as gl
from graphlab.examples.fruit import CLASSES
from tests.browser.editing import EditorPage
from tests.widgets.driver import infer


def test_an_image_goes_through_remove_add_and_fold(lab):
    bgr = np.floor(gl.example_data(3)[0][2:])
    rgb = bgr[:, ::-1]
    Image.fromarray(rgb[0].transpose(1, 2, 0).astype(np.uint8)).save(lab.folder / "orange.png")
    editor = EditorPage(lab, "s = gl.example()\ns")

    def check(step, fed, words):
        editor.tab("Inspector")
        expect(editor.side).to_contain_text(f"On 'orange.png' as {words}")
        editor.settled()
        shown = editor.side.get_by_role("table", name="Largest values").locator("td").all_inner_texts()
        lab.run(f"s.export('{step}.xml');")
        [[expected]] = infer(lab.folder / f"{step}.xml", fed.astype(np.float32))
        best = np.argsort(-expected)[:5]
        assert shown[::2] == [f"{CLASSES[at]} ({at})" for at in best]
        np.testing.assert_allclose(np.array(shown[1::2], float), expected[best], rtol=2e-3)
        return expected

    editor.find("softmax")
    editor.button("Run on a file…").click()
    editor.field("File").fill("orange.png")
    editor.dialog.get_by_role("button", name="Run", exact=True).click()
    original = check("loaded", bgr, "BGR from 0 to 255 (")

    editor.tool("Remove normalization").click()
    exec(editor.copy("Copy the code"), names := {})
    check("removed", names["normalize"](bgr), "RGB from 0 to 255, normalized")
    editor.tab("Compare")
    editor.button("Compare").click()
    expect(editor.side.locator(".glp-icon-warning:visible")).to_contain_text("agree only after converting")
    expect(editor.side.locator(".graphlab-panel:visible")).to_contain_text("On 'orange.png'")

    # This normalization does not suit the network, so the outputs must change.
    editor.tab("Normalization")
    editor.button("Add…").click()
    for label, text in {"Mean": "0.9", "Std": "0.9", "Channel order": ""}.items():
        editor.field(label).filter(visible=True).fill(text)
    editor.button("Add").click()
    expect(editor.status).to_contain_text("add_normalization")
    assert np.abs(check("added", rgb / 255, "RGB from 0 to 1 (") - original).max() > 0.1

    editor.tab("Normalization")
    editor.button("Fold").click()
    expect(editor.status).to_contain_text("fold_normalization")
    check("folded", rgb / 255, "RGB from 0 to 1 (")


def test_a_sweep_that_is_interrupted_shows_what_it_has_measured(lab):
    editor = EditorPage(lab, "s = gl.example()\ns.evaluate(*gl.example_data(8))\ns")
    # The third removal reports progress until it is interrupted.
    lab.run(
        "import time\n"
        "from graphlab.analysis.measure.sweep import Sweep\n"
        "gl.analysis.measure.sweep._QUICK_SECONDS = 1e6\n"
        "report = Sweep.report\n"
        "def slow(sweep, step, *more):\n"
        "    while '(3 of' in step: report(sweep, step); time.sleep(0.05)\n"
        "    return report(sweep, step, *more)\n"
        "Sweep.report = slow"
    )
    editor.tab("Compare")
    editor.button("On a data set").click()
    editor.button("Try removing each…").click()
    editor.field("Remove, one at a time").select_option(label="All Relu nodes (4)")
    editor.button("Try").click()
    expect(editor.root).to_contain_text("(3 of 4)Interrupt the kernel to stop")
    lab.page.get_by_role("button", name="Interrupt the kernel").click()
    expect(editor.alert).to_contain_text("Not tried: 'relu3' and 'relu4'")
    expect(editor.side.get_by_role("listitem")).to_have_count(2)
    lab.run("Sweep.report = report")
