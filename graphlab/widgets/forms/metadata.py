"""The forms for the model's metadata and its labels."""

from typing import Any

from graphlab.graph.metadata import MODEL_INFO, labels_of
from graphlab.text import plural
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import REDRAW, Element, Values, choice_field, flag_field, muted, tag, text_field

LABELS = f"{MODEL_INFO}/labels"
_NEW = ""


def _lines_field(name: str, label: str, text: str, *, key: str = "") -> Element:
    """Enter starts a new line in it. The browser keeps what was typed for as long as `key` stays the same."""
    attributes: dict[str, Any] = {"spellcheck": False, "data_lines": "", "css": "min-height:48px"}
    return tag("textarea", name=name, defaultValue=text, aria_label=label, key=f"{name} {key}", **attributes)


def labels(selection: Selection) -> Form:
    session = selection.session
    old = labels_of(selection.graph.model)

    def submit(values: Values) -> Message | None:
        new = values["labels"].rstrip().splitlines()
        if new or LABELS in session.metadata:
            session.set_metadata(LABELS, new or None)
        shapes = [each.shape for each in session.outputs]
        counts = {shape[1] if shape and len(shape) == 2 else None for shape in shapes}
        if not new or None in counts or len(new) in counts:
            return None
        has = " or ".join(map(str, sorted(counts, key=str)))
        return Message("warning", f"The model has {plural(len(new), 'label')} now, and {has} classes.")

    fields = [
        _lines_field("labels", "Labels", "\n".join(old)),
        muted("A space inside a label becomes an underscore, because Model API splits labels at spaces."),
    ]
    return Form("Labels", "Apply", fields, submit, "One class on each line, in the order of the scores.")


def edit(selection: Selection, key: str = _NEW) -> Form:
    session = selection.session
    metadata = session.metadata
    keys = [*metadata]
    # An ONNX file may have an empty key, so the choices are positions.
    choices = {_NEW: "A new key"} | {str(at): each for at, each in enumerate(keys)}
    first = str(keys.index(key)) if key else _NEW

    def fields(values: Values) -> list[Any]:
        chosen = values.get("chosen", first)
        is_new = chosen == _NEW
        return [
            keys and choice_field("chosen", "Key", choices, first, wide=True, live=REDRAW),
            is_new and text_field("key", "New key", hint="model_info/model_type", wide=True),
            muted("Value"),
            _lines_field("value", "Value", "" if is_new else metadata[keys[int(chosen)]], key=chosen),
            not is_new and flag_field("delete", "Delete this key"),
        ]

    def submit(values: Values) -> None:
        chosen = values.get("chosen", _NEW)
        name = values["key"].strip() if chosen == _NEW else keys[int(chosen)]
        session.set_metadata(name, None if values.get("delete") else values["value"])

    return Form("Metadata", "Apply", fields, submit, "It is exported with the model.")
