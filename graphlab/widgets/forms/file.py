"""The forms that write files, or read another model. Each asks before it overwrites."""

import re
from pathlib import Path

from graphlab.errors import EditError, ExportError
from graphlab.formats.atomic_write import destination
from graphlab.formats.export import export_format
from graphlab.formats.registry import READABLE, WRITABLE, Format, check_option, format_of
from graphlab.session import Session
from graphlab.widgets.forms.edit import Form, Question, path_field
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import REDRAW, Element, Values, choice_field, muted, text_field

_PRECISIONS = {"": "As it is", "fp16": "FP16", "fp32": "FP32"}


def _stem(session: Session) -> str:
    return re.sub(r"[^\w.-]+", "_", Path(session._name).stem).strip("._") or "model"


def script_stem(session: Session) -> str:
    return f"{_stem(session)}-edits"


def _target(text: str, chosen: Format) -> tuple[Path, Format]:
    """A known suffix overrides the chosen format. Any other name gets the chosen format's suffix."""
    if not text.strip():
        raise ExportError("Give the name of a file.")
    path = destination(text.strip())
    if found := format_of(path, (chosen, *WRITABLE.values())):
        return path, found
    if format_of(path, READABLE):
        export_format(path)  # Raises, and says which formats can be written.
    if path.is_dir():
        raise ExportError(f"Cannot write to '{path}': it is a folder. Add a file name.")
    return path.with_name(path.name + chosen.suffixes[0]), chosen


def _listed(files: list[Path]) -> str:
    names = list(dict.fromkeys(file.name for file in files))
    return " and ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more files"


def _ask_to_overwrite(
    session: Session, targets: list[tuple[Path, Format]], values: Values
) -> Question | None:
    found = [session._would_overwrite(path, kind) for path, kind in targets]
    sentences = []
    if files := [file for each in found for file in each.changed]:
        sentences.append(
            f"The model changed on disk after you loaded it. {_listed(files)} will be kept as .bak."
        )
    kept = [file for each in found for file in each.unrelated]
    if files := [*(file for each in found for file in each.replaced), *kept]:
        exist = "exist" if files[1:] else "exists"
        sentences.append(f"{_listed(files)} already {exist} in {files[0].parent}.")
    if kept:
        sentences.append(f"{_listed(kept)} will be kept as .bak.")
    text = " ".join(sentences)
    return Question(text, "Overwrite") if text and values.get("agreed") != text else None


def _suggested(session: Session, typed: str, kind: Format) -> str:
    """The file name to show: the typed name with the format's suffix, or else a default name."""
    defaults = {
        each: (script_stem(session) if each.method == "script" else f"{_stem(session)}-edited")
        + each.suffixes[0]
        for each in WRITABLE.values()
    }
    if not typed or typed in defaults.values():
        return defaults[kind]
    suffix = Path(typed).suffix
    other_suffixes = {end for each in defaults for end in each.suffixes}.difference(kind.suffixes)
    return typed.removesuffix(suffix) + kind.suffixes[0] if suffix.lower() in other_suffixes else typed


def export(session: Session, first: str = "ir") -> Form:
    def fields(values: Values) -> list[Element | bool]:
        key = values.get("format", first)
        kind = WRITABLE[key]
        path = text_field("path", "File", _suggested(session, values.get("path", ""), kind), wide=True)
        # The browser keeps the typed text until the format changes.
        path.attributes["key"] = key
        options = {key: f"{each.label} ({each.suffixes[0]})" for key, each in WRITABLE.items()}
        return [
            path,
            choice_field("format", "Format", options, first, live=REDRAW),
            "precision" in kind.options and choice_field("precision", "Precision", _PRECISIONS),
            muted(kind.about),
            muted("A file name with the suffix of another format gets that format."),
        ]

    def submit(values: Values) -> Message | Question:
        path, kind = _target(values["path"], WRITABLE[values["format"]])
        if question := _ask_to_overwrite(session, [(path, kind)], values):
            return question
        options = {"precision": values["precision"]} if values.get("precision") else {}
        if options:
            check_option(path, kind, "precision")
        getattr(session, kind.method)(path, **options)
        return Message("good", f"Wrote {path}")

    return Form(
        "Export", "Export", fields, submit, "Paths start from the kernel's working folder.", "Writing"
    )


def split(selection: Selection) -> Form:
    session, at = selection.session, selection.activations
    fields = [
        text_field("head", "First half", f"{_stem(session)}-1.xml", wide=True),
        text_field("tail", "Second half", f"{_stem(session)}-2.xml", wide=True),
        muted("A tensor at the split has the same name in both halves. This model is not changed."),
    ]

    def submit(values: Values) -> Message | Question:
        targets = [_target(values[half], WRITABLE["ir"]) for half in ("head", "tail")]
        if question := _ask_to_overwrite(session, targets, values):
            return question
        session._export_together(session.split(at), [path for path, _ in targets])
        return Message("good", f"Wrote {targets[0][0]} and {targets[1][0]}")

    about = f"After {', '.join(tensor.name for tensor in at)}"
    return Form("Split in two", "Split", fields, submit, about, "Writing the two halves")


def append(selection: Selection) -> Form:
    session = selection.session
    outputs = [tensor.name for tensor in session.outputs]
    suffixes = (suffix for each in READABLE if each.found_in_folders for suffix in each.suffixes)
    fields = [
        path_field("path", "Model file", *suffixes, hint="head.xml"),
        muted("Outputs feed its inputs in order, unless you name the input for each."),
        [text_field(f"input {number}", name, hint="its input") for number, name in enumerate(outputs)],
    ]

    def submit(values: Values) -> None:
        if not values["path"].strip():
            raise EditError("Give the path of the model to append.")
        links = {name: given for number, name in enumerate(outputs) if (given := values[f"input {number}"])}
        session.append(values["path"].strip(), links or None)

    return Form("Append a model", "Append", fields, submit, progress_text="Reading the model")
