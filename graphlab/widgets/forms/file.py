"""The forms that write files, or read another model. Each asks before it overwrites."""

import glob
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from graphlab.errors import EditError, ExportError
from graphlab.formats.atomic_write import destination
from graphlab.session import Session
from graphlab.text import join_names
from graphlab.widgets.forms.edit import Form, Question, path_field
from graphlab.widgets.notifications import Message
from graphlab.widgets.selection import Selection
from graphlab.widgets.vdom import REDRAW, Element, Values, choice_field, muted, text_field


class Format(NamedTuple):
    label: str
    method: str
    """The `Session` method that writes it."""
    suffixes: tuple[str, ...]
    beside: tuple[str, ...]
    """Patterns for the files that go with it, after the stem."""
    about: str


FORMATS = {
    "ir": Format("OpenVINO IR", "export", (".xml",), (".bin",), "The weights go in a .bin file beside it."),
    "onnx": Format(
        "ONNX",
        "export",
        (".onnx",),
        (".onnx.data",),
        "It goes through PyTorch, so the operators are expressed anew.",
    ),
    "torch": Format(
        "PyTorch source",
        "export",
        (".py",),
        (".safetensors",),
        "Trainable source and a .safetensors file. They need neither graphlab nor OpenVINO.",
    ),
    "hipdnn": Format(
        "hipDNN bundle",
        "export",
        (".json",),
        (".tensor*.bin",),
        "A test case for kernel authors: the graph, its inputs and the expected outputs.",
    ),
    "session": Format(
        "Session",
        "save",
        (".graphlab",),
        (),
        "The model, its history and its frozen marks. gl.load opens it.",
    ),
    "script": Format(
        "Script of the edits",
        "script",
        (".py",),
        (".operand-*",),
        "Python that repeats the edits on a freshly loaded model.",
    ),
    "picture": Format("Picture", "draw", (".svg", ".png", ".pdf"), (), "SVG, PNG or PDF, by the suffix."),
}
_PRECISIONS = {"": "As it is", "fp16": "FP16", "fp32": "FP32"}


def _stem(session: Session) -> str:
    return re.sub(r"[^\w.-]+", "_", Path(session._name).stem).strip("._") or "model"


def script_stem(session: Session) -> str:
    return f"{_stem(session)}-edits"


def _target(text: str, chosen: Format) -> tuple[Path, Format]:
    """A known suffix outranks the chosen format, and a name without one gets the format's."""
    if not text.strip():
        raise ExportError("Give the name of a file.")
    path = destination(text.strip())
    for each in (chosen, *FORMATS.values()):
        if path.suffix.lower() in each.suffixes:
            return path, each
    if path.is_dir():
        raise ExportError(f"Cannot write to '{path}': it is a folder. Add a file name.")
    return path.with_name(path.name + chosen.suffixes[0]), chosen


def _objection(targets: Iterable[tuple[Path, Format]], values: Values) -> Question | None:
    taken = [
        file
        for path, kind in targets
        for pattern in [glob.escape(path.name), *(glob.escape(path.stem) + end for end in kind.beside)]
        for file in sorted(path.parent.glob(pattern))
    ]
    if not taken:
        return None
    names = [file.name for file in taken]
    files = " and ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more files"
    text = f"{files} already {'exists' if len(names) == 1 else 'exist'} in {taken[0].parent}."
    return None if values.get("agreed") == text else Question(text, "Overwrite")


def _suggested(session: Session, typed: str, kind: Format) -> str:
    """What was typed stays, with a suffix that suits the format."""
    usual = {
        each: (script_stem(session) if each.method == "script" else f"{_stem(session)}-edited")
        + each.suffixes[0]
        for each in FORMATS.values()
    }
    if not typed or typed in usual.values():
        return usual[kind]
    suffix = Path(typed).suffix
    foreign = {end for each in usual for end in each.suffixes}.difference(kind.suffixes)
    return typed.removesuffix(suffix) + kind.suffixes[0] if suffix.lower() in foreign else typed


def export(session: Session, first: str = "ir") -> Form:
    def fields(values: Values) -> list[Element | bool]:
        key = values.get("format", first)
        kind = FORMATS[key]
        path = text_field("path", "File", _suggested(session, values.get("path", ""), kind), wide=True)
        # Only another format may overwrite what the field holds.
        path.attributes["key"] = key
        options = {key: f"{each.label} ({each.suffixes[0]})" for key, each in FORMATS.items()}
        return [
            path,
            choice_field("format", "Format", options, first, live=REDRAW),
            key == "ir" and choice_field("precision", "Precision", _PRECISIONS),
            muted(kind.about),
        ]

    def submit(values: Values) -> Message | Question:
        path, kind = _target(values["path"], FORMATS[values["format"]])
        if question := _objection([(path, kind)], values):
            return question
        options = {"precision": values["precision"]} if values.get("precision") else {}
        if options and kind is not FORMATS["ir"]:
            raise ExportError(
                f"Cannot export '{path.name}' with another precision: that is only for IR (.xml)."
            )
        getattr(session, kind.method)(path, **options)
        return Message("good", f"Wrote {path}")

    return Form(
        "Export", "Export", fields, submit, "Paths start from the kernel's working folder.", "Writing"
    )


def split(selection: Selection) -> Form:
    session, at = selection.session, selection.activations

    def fields(_: Values) -> list[Element]:
        return [
            text_field("head", "First half", f"{_stem(session)}-1.xml", wide=True),
            text_field("tail", "Second half", f"{_stem(session)}-2.xml", wide=True),
            muted("Each tensor that crosses has the same name in both. This model stays as it is."),
        ]

    def submit(values: Values) -> Message | Question:
        targets = [_target(values[half], FORMATS["ir"]) for half in ("head", "tail")]
        if targets[0][0] == targets[1][0]:
            raise ExportError("Give the two halves different names.")
        if question := _objection(targets, values):
            return question
        for half, (path, kind) in zip(session.split(at), targets, strict=True):
            getattr(half, kind.method)(path)
        return Message("good", f"Wrote {targets[0][0]} and {targets[1][0]}")

    about = f"After {', '.join(tensor.name for tensor in at)}"
    return Form("Split in two", "Split", fields, submit, about, "Writing the two halves")


def append(selection: Selection) -> Form:
    session = selection.session
    outputs = [tensor.name for tensor in session.outputs]
    fields = [
        path_field("path", "Model file", ".xml", ".onnx", ".tflite", ".graphlab", hint="head.xml"),
        muted("Outputs feed its inputs in order, unless you name the input for each."),
        [text_field(f"input {number}", name, hint="its input") for number, name in enumerate(outputs)],
    ]

    def submit(values: Values) -> None:
        if not values["path"].strip():
            raise EditError("Give the path of the model to append.")
        links = {name: given for number, name in enumerate(outputs) if (given := values[f"input {number}"])}
        try:
            session.append(path := values["path"].strip(), links or None)
        except EditError as error:
            reason, advice, _ = str(error).partition(" Say which go together")
            if not advice:
                raise
            theirs = join_names((each.name for each in session._session_of(path).inputs), 20)
            raise EditError(
                f"{reason} Its inputs are {theirs}. Beside each output, type the input that it feeds."
            ) from error

    return Form("Append a model", "Append", lambda _: fields, submit, doing="Reading the model")
