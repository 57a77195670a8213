"""The Prune form in JupyterLab, against plain OpenVINO on the exported file."""

import openvino as ov
from playwright.sync_api import expect

from tests.browser.editing import EditorPage


def test_the_prune_form_follows_the_slider_while_it_moves(lab):
    editor = EditorPage(lab, "s = gl.example()\ns")
    editor.find("conv2")
    editor.button("More").click()
    editor.button("Prune…").click()
    box = editor.field("Keep").bounding_box()
    mouse, y = lab.page.mouse, box["y"] + box["height"] / 2
    mouse.move(box["x"] + 0.75 * box["width"], y)
    mouse.down()
    mouse.move(box["x"] + 0.3 * box["width"], y, steps=3)
    expect(editor.dialog).to_contain_text(f"{editor.field('Keep').input_value()}%")
    mouse.up()
    editor.settled()
    kept, channels = map(int, editor.dialog.locator("dd").first.inner_text().split(" of "))
    assert kept < channels / 2 and editor.overflowing() == []
    editor.dialog.get_by_role("button", name="Prune", exact=True).click()
    expect(editor.status).to_contain_text("prune")
    lab.run("s.export('pruned.xml');")
    nodes = {op.get_friendly_name(): op for op in ov.Core().read_model(lab.folder / "pruned.xml").get_ops()}
    assert nodes["conv2"].get_output_partial_shape(0)[1] == kept
