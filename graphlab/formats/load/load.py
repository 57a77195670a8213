"""Reading a model file with the reader of its format, and the reader for the formats of OpenVINO."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import openvino as ov

from graphlab.errors import EditRejected, LoadError, Suggestion, warn
from graphlab.formats.ir.view import read_for_viewing, view_only_reason
from graphlab.formats.load.error_messages import NEWEST_IR, FormatError, explain, impostor, weights_size
from graphlab.formats.load.isolated_read import Names, Reader, extension_list, names_in
from graphlab.formats.load.late_weights import LateWeights, read_before_weights
from graphlab.formats.load.onnx_data import with_data_beside
from graphlab.formats.load.paths import ir_version, locate, user_path, weights_of
from graphlab.formats.registry import FORMATS, READABLE, format_of, list_formats
from graphlab.graph.control_flow import all_ops
from graphlab.opset.attributes import partial_shape

_VIEW_ONLY = Suggestion.of("view_only", "To view the graph only, pass weights=False.")
# Above this size of .xml, a second read in a child process makes loading noticeably slower.
_LARGE_XML = 4_000_000
# An empty name, an empty keep_top_k, or a stride or dilation of 0.
_KNOWN_FAULTS = re.compile(
    rb'="(?:(?<= name=")"|(?<= keep_top_k=")"|(?:(?<=strides=")|(?<=dilations="))(?:[^"]*[ ,])?0)'
)


@dataclass(frozen=True)
class Loaded:
    """A model, its file, and the node names that OpenVINO generated, which differ on the next read."""

    model: ov.Model
    path: Path
    generated: set[str] = field(default_factory=set)
    inputs: dict[str, Any] = field(default_factory=dict)
    """Input values that were stored with the model, by name."""
    late_weights: LateWeights | None = None


def read(
    path: str | os.PathLike[str],
    *,
    weights: str | os.PathLike[str] | None = None,
    extensions: Any = (),
    mmap: bool = False,
    shapes: Mapping[str, Any] | None = None,
    meanwhile: Callable[[], object] = lambda: None,
    late: bool = False,
) -> Loaded:
    """Read a model, or raise a `LoadError` that names the cause. Prints nothing.

    `shapes` are only for a file that `takes_shapes`. For `meanwhile`, see `Reader`. With `late`, large
    weights may be read after this returns.
    """
    file = locate(path)
    companion = weights_of(file)
    if weights is not None:
        if companion is None:
            supported = list_formats(each for each in READABLE if each.weights)
            raise LoadError(f"Cannot load '{file}': a separate weights file is only for {supported}.")
        companion = user_path(weights)
        if not companion.is_file():
            raise LoadError(f"Cannot load '{file}': there is no weights file '{companion}'.")
    known = format_of(file, READABLE)
    # OpenVINO also reads SavedModel folders, and recognizes some files by their content.
    reader = resolve_name(known.read) if known and known.read else read_with_openvino
    with _as_load_error(file):
        options: dict[str, Any] = {}
        if reader is read_with_openvino:
            options |= {"meanwhile": meanwhile, "late": late}
        if shapes:
            options["shapes"] = {str(name): partial_shape(each).to_string() for name, each in shapes.items()}
        loaded: Loaded = reader(file, companion, extension_list(extensions), mmap=mmap, **options)
        _require_outputs(loaded.model)
    return loaded


def read_without_weights(file: Path) -> tuple[ov.Model, str]:
    """A model of placeholders from an IR's .xml alone, and the reason that it can only be viewed."""
    with _as_load_error(file):
        if not format_of(file, [FORMATS["ir"]]):
            raise FormatError("weights=False is only for the .xml of an OpenVINO IR")
        if problem := impostor(file):
            raise FormatError(f"it is {problem}")
        model = read_for_viewing(file)
        _require_outputs(model)
    return model, view_only_reason(file, model)


def takes_shapes(file: Path) -> bool:
    """Whether `read` applies input shapes while it converts this file."""
    return file.is_dir() or any(each.takes_shapes and format_of(file, [each]) for each in READABLE)


@contextmanager
def _as_load_error(file: Path) -> Iterator[None]:
    try:
        yield
    except (FormatError, EditRejected) as error:
        if isinstance(error, FormatError) and error.viewable:
            error.suggestions.append(_VIEW_ONLY)
        raise error._wrapped(LoadError, f"Cannot load '{file}': ") from error.__cause__
    except OSError as error:
        raise LoadError(f"Cannot load '{error.filename or file}': {error.strerror}.") from error


def _require_outputs(model: ov.Model) -> None:
    if not model.outputs and not model.sinks:
        raise FormatError("the model in it has no outputs, so it computes nothing")


def read_with_openvino(
    file: Path,
    companion: Path | None,
    extensions: list[Any],
    *,
    mmap: bool,
    shapes: Mapping[str, str] | None = None,
    meanwhile: Callable[[], object] = lambda: None,
    late: bool = False,
) -> Loaded:
    """Read with OpenVINO's reader. `companion` is the path of the weights file, which may be missing."""
    weights = companion if companion and companion.is_file() else None
    if problem := impostor(file / "saved_model.pb" if file.is_dir() else file):
        raise FormatError(f"it is {problem}")
    # A small model would read a Git LFS pointer as its weights. A model without weights has an empty .bin.
    if weights and weights.stat().st_size and (problem := impostor(weights)):
        raise FormatError(f"its weights file '{weights.name}' is {problem}")
    text = file.read_bytes() if file.suffix.lower() == ".xml" and ir_version(file) else b""
    try:
        readable = with_data_beside if format_of(file, [FORMATS["onnx"]]) else _with_lower_case_suffix
        with readable(file) as path:
            reader = Reader(path, weights, extensions, shapes or {}, meanwhile)
            late = late and not mmap and reader.has_large_weights
            earlier = None
            if not _is_safe_ir(text):
                earlier = reader.read_in_child(mmap=mmap or late) or names_in(reader.read(mmap=True))
            elif len(text) <= _LARGE_XML:
                reader.read_in_child(mmap=mmap or late, names=False)
            early = read_before_weights(reader) if late else None
            model, late_weights = early or (reader.read(mmap=mmap), None)
            generated = _stabilize_names(model, earlier, file.stem) if earlier else set()
    except (RuntimeError, ValueError, IndexError, OverflowError, MemoryError) as error:
        raise explain(file, companion, error, with_shapes=bool(shapes)) from error
    if weights and (needed := weights_size(text)) and weights.stat().st_size > needed * 1.01 + 4096:
        warn(
            f"'{weights.name}' has {weights.stat().st_size:,} bytes, but '{file.name}' uses only {needed:,}. "
            "If it belongs to another model or precision, the weights are wrong."
        )
    return Loaded(model, file, generated, late_weights=late_weights)


def _is_safe_ir(text: bytes) -> bool:
    """Whether an IR names all its nodes, and has none of the faults that are known to crash the reader."""
    try:
        text.decode()
    except UnicodeDecodeError:
        return False
    header = re.search(rb'<net name="[^"]+" version="%d">' % NEWEST_IR, text[:4096])
    if not header or _KNOWN_FAULTS.search(text) or re.search(rb'<layer (?!id="\d+" name=")', text):
        return False
    # If every edge goes to a higher layer id, there is no cycle.
    edges = re.findall(rb'<edge from-layer="(\d+)" from-port="\d+" to-layer="(\d+)"', text)
    return len(edges) == text.count(b"from-port=") and all(int(start) < int(end) for start, end in edges)


@contextmanager
def _with_lower_case_suffix(file: Path) -> Iterator[Path]:
    """A path to the file with a lower-case suffix, for the readers that require one."""
    lower = file.with_suffix(file.suffix.lower())
    if lower.suffix not in (".tflite", ".pdmodel", ".pbtxt"):
        yield file
    elif lower.exists() and lower.samefile(file):
        yield lower
    else:
        with tempfile.TemporaryDirectory() as folder:
            link = Path(folder, lower.name)
            link.symlink_to(file)
            yield link


def _stabilize_names(model: ov.Model, earlier: Names, stem: str) -> set[str]:
    """Replace generated model and tensor names by stable ones, and return the generated node names."""
    if [model.get_friendly_name()] != earlier[0]:
        model.set_friendly_name(stem)
    all_earlier = {name for names in earlier[1:] for name in names}

    def is_generated(name: str, before: list[str]) -> bool:
        # "Constant_7" may be in both reads by chance, on different nodes.
        return name not in before and (
            name not in all_earlier or re.sub(r"\d+", "", name) in (re.sub(r"\d+", "", old) for old in before)
        )

    generated, renamed = set[str](), dict[str, str]()
    for op, before in zip(list(all_ops(model)), earlier[1:], strict=False):
        if is_generated(op.get_friendly_name(), before):
            generated.add(op.get_friendly_name())
        for output in op.outputs():
            if unstable := {name for name in output.get_names() if is_generated(name, before)}:
                for name in sorted(unstable - renamed.keys()):
                    fresh = f"tensor_{len(renamed)}"
                    while fresh in all_earlier:
                        fresh += "_"
                    renamed[name] = fresh
                output.get_tensor().set_names({renamed.get(name, name) for name in output.get_names()})
    return generated
