"""Makes the pictures in docs/images from the real editor. Run it as `python -m scripts.screenshots`.

They look best with the font Inter installed.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from benchmarks import models
from tests.browser.editing import EditorPage
from tests.browser.jupyter import Jupyter, Notebook, chromium

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save(editor: EditorPage, name: str) -> None:
    editor.page.mouse.move(0, 0)
    editor.page.evaluate(
        "document.activeElement.closest('.graphlab-canvas') && document.activeElement.blur()"
    )
    Image.open(io.BytesIO(editor.settled().root.screenshot())).save(IMAGES / name, optimize=True)
    editor.lab.clear()


def normalization(lab: Notebook) -> None:
    editor = EditorPage(lab, 's = gl.example()\ns.replace("relu1", "Gelu")\ns')
    editor.canvas.node("conv1").locator(".glc-title").click(force=True)
    expect(editor.tool("Replace")).to_be_enabled()
    editor.tab("Normalization")
    save(editor, "editor.png")


def variants(lab: Notebook) -> None:
    editor = EditorPage(
        lab,
        """
        s, (images, labels) = gl.example(), gl.example_data(500)
        s.quantize(images)
        s.checkpoint("int8")
        s.checkout("original")
        s.prune("conv4", 0.75, inputs=images)
        s.checkpoint("pruned")
        s.replace("relu1", "Gelu")
        editor = s.editor()
        editor.layout.height = "670px"
        editor
        """,
    )
    lab.value("s.evaluate(images, labels, checkpoints=True).score")
    editor.tab("Compare")
    editor.side.locator(".glp-plot").scroll_into_view_if_needed()
    save(editor, "variants.png")


def replacing(lab: Notebook) -> None:
    editor = EditorPage(lab, "gl.example()")
    editor.canvas.click("relu2")
    editor.tool("Replace").click()
    editor.dialog.get_by_role("option", name="Clamp", exact=True).click()
    editor.field("Apply to").select_option("all")
    editor.settled().field("min").fill("0")
    editor.field("max").fill("6")
    save(editor, "replace.png")


def comparing(lab: Notebook) -> None:
    editor = EditorPage(lab, 's = gl.example()\ns.replace("relu2", "Tanh")\ns')
    editor.root.get_by_label("Colour by").select_option("Error")
    editor.tab("Compare")
    editor.button("relu2").click()
    expect(editor.canvas.root).to_contain_text("Largest error")
    save(editor, "compare.png")


def transformer(lab: Notebook) -> None:
    lab.theme("dark")
    editor = EditorPage(lab, f"s = gl.load({str(models.path('smollm'))!r})\neditor = s.editor()\neditor")
    weight = 's.find(type="MatMul", scope="*layers.1.mlp.gate_proj")[0].inputs[1].node.name'
    lab.value(f'setattr(editor, "selection", [{weight}])')
    expect(editor.side.get_by_role("img", name="Histogram")).to_be_visible()
    save(editor, "transformer.png")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Jupyter(folder) as server, chromium() as browser:
        notebook = Notebook.open(browser, server, size=(1180, 900), scale=1.5)
        for scene in normalization, variants, replacing, comparing, transformer:
            scene(notebook)
