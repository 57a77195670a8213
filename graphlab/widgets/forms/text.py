"""The forms for language models and model folders."""

from graphlab.errors import ExportError, RunError
from graphlab.formats.atomic_write import destination
from graphlab.formats.folder.companions import companions_in
from graphlab.runtime.progress import part_of
from graphlab.runtime.text.generate import generate as continuation
from graphlab.runtime.worker.job import Settings
from graphlab.text import join_names
from graphlab.widgets.forms.edit import Form, Question, path_field
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import Element, Values, muted, tag, text_field

_COLUMNS = "display:grid;grid-auto-flow:column;grid-auto-columns:1fr;gap:12px;grid-column:1/-1"


def generate(selection: Selection) -> Form:
    session = selection.session
    shown: dict[int, Element] = {}
    """The last continuations, under the revision of the graph that they are true of."""

    def fields(values: Values) -> list[Element | None]:
        return [
            text_field("prompt", "Prompt", "The capital of France is", wide=True),
            text_field("count", "New tokens", "32"),
            shown.get(session._graph.revision),
        ]

    def submit(values: Values) -> None:
        prompt, count = values["prompt"], values["count"].strip()
        shown.clear()
        if not count.isdecimal():
            raise RunError("The number of new tokens must be an integer.")
        runtime, texts = session._runtime, {}
        half = 0.5 if runtime.edited else 1.0
        texts["Edited" if runtime.edited else "Original"] = session.generate(
            prompt, max_new_tokens=int(count), progress=part_of(form.progress, 0, half)
        )
        if runtime.edited:
            progress = part_of(form.progress, half, 1)
            texts = {
                "Original": continuation(runtime.original, prompt, int(count), Settings(), progress)
            } | texts
        columns = [_column(title, text) for title, text in texts.items()]
        shown[session._graph.revision] = tag("div", columns, css=_COLUMNS, role="status")

    about = "Each new token is the most likely one."
    form = Form("Generate text", "Generate", fields, submit, about, "Generating", stays_open=True)
    return form


def _column(title: str, text: str) -> Element:
    body = tag("p", text, css="white-space:pre-wrap;overflow-wrap:anywhere;margin:4px 0")
    return tag("div", tag("strong", title), body if text else muted("The model ends the text at once."))


def export_folder(selection: Selection) -> Form:
    session = selection.session
    default = f"{session._source.parent.name}-edited" if session._source else "edited"

    def submit(values: Values) -> Message | Question:
        if not values["path"].strip():
            raise ExportError("Give the name of a folder.")
        folder = destination(values["path"].strip())
        model = session._would_overwrite(folder / session._folder.model)
        if files := [*model.replaced, *model.unrelated, *model.changed, *companions_in(folder)]:
            text = f"{folder} already has {join_names((file.name for file in files), 3)}."
            if values.get("agreed") != text:
                return Question(text, "Overwrite")
        session.export(f"{folder}/")
        return Message("good", f"Wrote {folder}")

    fields = [
        path_field("path", "Folder", "/", default=default),
        muted("It gets the model, its tokenizer, and a config.json with the new number of layers and sizes."),
    ]
    return Form(
        "Export folder", "Export", fields, submit, "Paths start from the kernel's working folder.", "Writing"
    )
