"""The forms for language models."""

import numpy as np

import graphlab as gl
from tests.formats.test_folder import PROMPT, VOCABULARY, summing_model, sums, words
from tests.widgets.driver import EditorDriver


def test_a_prompt_shows_both_continuations(tmp_path):
    s = summing_model(tmp_path)
    s.set_value(
        s.find(type="Gather")[0].inputs[0].node, np.eye(VOCABULARY, dtype=np.float32)[[7] * VOCABULARY]
    )
    form = EditorDriver(s).select().press("Generate text…")
    form.fill({"Prompt": PROMPT, "New tokens": "3"}).press("Generate")
    shown = form.text
    assert (
        shown.index("Original")
        < shown.index(words(sums(3)))
        < shown.index("Edited")
        < shown.index("w7 w7 w7")
    )


def test_the_folder_is_exported_and_overwritten_only_after_asking(tmp_path):
    inspector, out = EditorDriver(summing_model(tmp_path)).select(), tmp_path / "out"
    inspector.press("Export folder…").fill(Folder=str(out)).press("Export")
    assert gl.load(out).generate(PROMPT, max_new_tokens=2) == words(sums(2))
    inspector.press("Export folder…").fill(Folder=str(out)).press("Export")
    assert "already has" in inspector.text and "Overwrite" in inspector.buttons


def test_a_model_without_a_tokenizer_has_neither_form():
    assert not {"Generate text…", "Export folder…"}.intersection(EditorDriver(gl.example()).select().buttons)
