"""Diagnosing why a file cannot be read as a model, and what the user can do about it."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import openvino as ov

from graphlab.errors import Problem, Suggestion, plain_reason
from graphlab.formats.load.input_shapes import UNKNOWN_INPUT, dynamic_inputs
from graphlab.formats.load.paths import PASS_WEIGHTS, ir_version
from graphlab.formats.registry import READABLE, format_of, list_formats
from graphlab.opset.dtypes import format_shape, shape_of

NEWEST_IR = 11
_OPENVINO = f"OpenVINO {ov.get_version().split('-')[0]}"
_PASS_EXTENSIONS = Suggestion.of(
    "pass_extensions", 'Pass the library that implements it: gl.load(path, extensions=["libcustom.so"]).'
)
_PASS_MODULE = Suggestion.of(
    "pass_module", "Build the module, and pass it: gl.load(module, example_input=x)."
)
_READER_NOISE = re.compile(
    r".*CALLBACK HAS THROWN:|FrontEnd API failed with \w+:|(Loading|Converting) input model"
)
# In each of these, the second wording is that of OpenVINO 2025.4.
_FIRST_FAILURE = re.compile("(?:with a message:|^Errors during ONNX translation:)(.+?)(?: -- | Summary:|$)")
_EXTERNAL_DATA = re.compile(r"(?:externally stored data in file \(|data_full_path: )(.+?), offset")
_UNKNOWN_OPERATORS = re.compile(
    "(?:No conversion rule found for|does not support the following ONNX) operations: "
    "(.+?)(?: --| To facilitate| Errors during|$)"
)
_PYTORCH_FILES = {
    **dict.fromkeys([".pt", ".pth", ".pt2", ".ckpt"], "it is a PyTorch file"),
    ".safetensors": "it holds only weights",
}
_KERAS = "it is a Keras file. Export it as a SavedModel or to ONNX, and load that"
_ARCHIVE = "it is an archive. Unpack it, and load the model inside"
_OTHER_FORMATS = {
    **dict.fromkeys([".h5", ".keras"], _KERAS),
    **dict.fromkeys([".zip", ".gz", ".tgz", ".tar", ".7z"], _ARCHIVE),
    ".blob": "it is a model compiled for one device. Load the IR that it was compiled from",
}


class FormatError(Problem):
    """A file's content is invalid. The reason follows "Cannot load 'path': "."""

    viewable = False
    """Whether the file is an .xml that still opens with `weights=False`."""


def impostor(path: Path) -> str | None:
    """What a failed download left in place of the file, as words that follow "is". None if it is not one."""
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        return "empty (0 bytes). Download or export it again"
    if head.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer, not the file itself. Run 'git lfs pull' in its repository"
    if re.match(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype html|html[\s>])", head, re.I):
        return "a saved web page, not the file that the page shows. Download the raw file"
    return None


def weights_size(text: bytes) -> int | None:
    """The number of bytes of its .bin that an IR refers to. None if a regular expression cannot tell."""
    spans = re.findall(rb' offset="(\d{1,18})"[^>]*? size="(\d{1,18})"', text)
    if not spans or len(spans) < text.count(b' type="Const"'):
        return None
    return max(int(offset) + int(size) for offset, size in spans)


def explain(
    path: Path, weights: Path | None, error: BaseException, *, with_shapes: bool = False
) -> FormatError:
    """The cause of an error from OpenVINO's reader."""
    reason, suffix = plain_reason(error), path.suffix.lower()
    known = None if suffix == ".xml" else format_of(path, READABLE)
    if suffix == ".xml" and (cause := _explain_ir(path, weights, reason)):
        return cause
    if found := _EXTERNAL_DATA.search(reason):
        data = path.parent / found[1]
        state = impostor(data) if data.is_file() else "missing. Put it beside the model"
        return FormatError(f"its external weights file '{found[1]}' is {state or 'truncated'}")
    if reason.startswith(UNKNOWN_INPUT):
        return FormatError(reason)
    if found := _UNKNOWN_OPERATORS.search(reason):
        return _custom_operator(f"it uses a custom operator, or one that {_OPENVINO} lacks: {found[1]}")
    if suffix == ".pdmodel" and weights and re.search("weight file doesn't|wasn't successfully read", reason):
        return _explain_weights(weights, None)
    if re.search("Unable to read the model|FlatBuffer verification failed|Model can't be parsed", reason):
        if known:
            return FormatError(
                f"it is damaged or truncated, or is not in {known.label} format. Download or export it again"
            )
        if suffix in _PYTORCH_FILES:
            return FormatError(_PYTORCH_FILES[suffix], suggestions=[_PASS_MODULE])
        unknown = f"it is not in a format that graphlab reads: {list_formats(READABLE)}"
        return FormatError(_OTHER_FORMATS.get(suffix, unknown))
    if isinstance(error, UnicodeError):
        return FormatError("a name in it is not UTF-8, so it is damaged or was saved in another encoding")
    if (failed := _failed_operators(reason)) and (inputs := dynamic_inputs(path)):
        return _needs_shapes(failed, reason, inputs)
    reason = " ".join(_READER_NOISE.sub("", reason).split())[:600]
    if not known:
        return FormatError(f"{_OPENVINO} cannot read it: {reason}")
    advice = "Export it again from its framework, or try a newer OpenVINO"
    advice = "Check the shapes that you gave" if with_shapes else advice
    return FormatError(f"{_OPENVINO} cannot read this {known.label} model: {reason}. {advice}")


def _failed_operators(reason: str) -> str:
    if summary := re.search("Conversion is failed for: (.+)", reason):
        return summary[1]
    # OpenVINO 2025.4 gives no summary.
    return ", ".join(dict.fromkeys(re.findall(r"While validating ONNX node '<Node\((\w+)\)", reason)))


def _needs_shapes(operators: str, reason: str, inputs: dict[str, ov.PartialShape]) -> FormatError:
    first = _FIRST_FAILURE.search(_READER_NOISE.sub("", reason))
    detail = f" ({' '.join(first[1].split())[:300]})" if first else ""
    listed = ", ".join(f"{name!r}: {format_shape(shape_of(shape))}" for name, shape in inputs.items())
    advice = f"It may only need the sizes of its inputs. Pass shapes={{{listed}}}, with a size for each ?."
    return FormatError(
        f"{_OPENVINO} cannot convert {operators}{detail}", suggestions=[Suggestion.of("pass_shapes", advice)]
    )


def _custom_operator(reason: str, *nodes: str) -> FormatError:
    return FormatError(reason, nodes=nodes, suggestions=[_PASS_EXTENSIONS])


def _explain_weights(weights: Path, needed: int | None) -> FormatError:
    subject = f"its weights file '{weights.name}'"
    if not weights.is_file():
        return FormatError(f"{subject} is missing. Put it beside the model", suggestions=[PASS_WEIGHTS])
    sizes = f" ({weights.stat().st_size:,} bytes, where the model needs {needed:,})" if needed else ""
    too_short = f"too short{sizes}. It is truncated, or belongs to another model or precision"
    return FormatError(f"{subject} is {impostor(weights) or too_short}")


def parse_ir(path: Path) -> ElementTree.Element:
    """The <net> element of an IR of any version."""
    try:
        net = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        cause = "It is damaged or truncated, or its encoding is not UTF-8"
        raise FormatError(f"it is not well-formed XML ({error}). {cause}") from error
    if net.tag.lower() != "net":
        raise FormatError(f"it is XML, but not an OpenVINO IR: it starts with <{net.tag}>, not <net>")
    if not ir_version(path):
        raise FormatError('its <net> tag gives no IR version, such as version="11"')
    return net


def _explain_ir(path: Path, weights: Path | None, reason: str) -> FormatError | None:
    try:
        net = parse_ir(path)
    except FormatError as error:
        return error
    if missing := _explain_what_is_missing(net, weights, reason):
        missing.viewable = True
        return missing
    return next(map(FormatError, filter(None, map(explain_edges, net.iterfind(".//layers/..")))), None)


def _explain_what_is_missing(
    net: ElementTree.Element, weights: Path | None, reason: str
) -> FormatError | None:
    version = int(net.attrib["version"])
    if version < 10:
        return FormatError(
            f"it is an IR of version {version}, and OpenVINO reads only version 10 and later. "
            "Convert the original model again, with ovc or openvino.convert_model"
        )
    if version > NEWEST_IR:
        return FormatError(
            f"it is an IR of version {version}, newer than {_OPENVINO} reads. Upgrade OpenVINO"
        )
    if found := re.search(r"Cannot create (\S+) layer (.*) id:\d+ from unsupported opset: (\S+)", reason):
        op_type, name, opset = found.groups()
        if re.fullmatch(r"opset\d+", opset):
            newer = f"{opset}, which is newer than {_OPENVINO}"
            return FormatError(f"'{name}' is a {op_type} of {newer}. Upgrade OpenVINO", nodes=[name])
        return _custom_operator(f"'{name}' is a custom operator, {op_type} (of '{opset}')", name)
    if found := re.search(r"Opset (\S+) doesn't contain the operation with type: (\S+)", reason):
        return _custom_operator(f"it uses {found[2]}, a custom operator that {found[1]} does not have")
    spans = [(data.get("offset", ""), data.get("size", "")) for data in net.iter("data")]
    needed = max((int(a) + int(b) for a, b in spans if a.isdecimal() and b.isdecimal()), default=0)
    if weights and needed and (not weights.is_file() or weights.stat().st_size < needed):
        return _explain_weights(weights, needed)
    return None


def explain_edges(net: ElementTree.Element) -> str | None:
    layers = net.findall("layers/layer")
    names = {layer.get("id"): layer.get("name") for layer in layers}
    for number, count in Counter(layer.get("id") for layer in layers).items():
        if count > 1:
            return f"{count} layers have the id {number}, among them '{names[number]}'"
    edges = [(edge.get("from-layer", ""), edge.get("to-layer", "")) for edge in net.iterfind("edges/edge")]
    for end in (end for edge in edges for end in edge if end not in names):
        return f"an edge refers to the layer id '{end}', which no layer has"
    for group in nx.strongly_connected_components(graph := nx.DiGraph(edges)):
        if len(group) > 1 or graph.has_edge(min(group), min(group)):
            return f"its edges form a cycle through '{names[min(group)]}'"
    return None
