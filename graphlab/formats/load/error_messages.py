"""Why a file cannot be read as a model, in words that say what to do."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import openvino as ov

from graphlab.errors import Problem, plain_reason
from graphlab.formats.load.paths import ir_version
from graphlab.formats.registry import READABLE, format_of, list_formats

NEWEST_IR = 11
_OPENVINO = f"OpenVINO {ov.get_version().split('-')[0]}"
_EXTENSIONS = 'Pass the library that implements it: gl.load(path, extensions=["libcustom.so"])'
_READER_NOISE = re.compile(
    r".*CALLBACK HAS THROWN:|FrontEnd API failed with \w+:|(Loading|Converting) input model"
)
_PYTORCH = "it is a PyTorch file. Build the module, and pass it: gl.load(module, example_input=x)"
_KERAS = "it is a Keras file. Export it as a SavedModel or to ONNX, and load that"
_ARCHIVE = "it is an archive. Unpack it, and load the model inside"
_OTHER_FORMATS = {
    **dict.fromkeys([".pt", ".pth", ".pt2", ".ckpt"], _PYTORCH),
    **dict.fromkeys([".h5", ".keras"], _KERAS),
    **dict.fromkeys([".zip", ".gz", ".tgz", ".tar", ".7z"], _ARCHIVE),
    ".safetensors": "it holds only weights. Build the module, and pass it: gl.load(module, example_input=x)",
    ".blob": "it is a model compiled for one device. Load the IR that it was compiled from",
}


class FormatError(Problem):
    """A file's content is invalid. The reason follows "Cannot load 'path': "."""


Unreadable = FormatError


def impostor(path: Path) -> str | None:
    """What a failed download left in place of the file, to follow "is"; None if it may be the real thing."""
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
    """How many bytes of its .bin an IR refers to, or None if that cannot be told at a glance."""
    spans = re.findall(rb' offset="(\d{1,18})"[^>]*? size="(\d{1,18})"', text)
    if not spans or len(spans) != text.count(b' offset="'):
        return None
    return max(int(offset) + int(size) for offset, size in spans)


def explain(path: Path, weights: Path | None, error: BaseException) -> str:
    """The cause of a reader's failure, as sentences that follow "Cannot load 'path': "."""
    reason, suffix = plain_reason(error), path.suffix.lower()
    known = None if suffix == ".xml" else format_of(path, READABLE)
    if suffix == ".xml" and (cause := _explain_ir(path, weights, reason)):
        return cause
    if found := re.search(r"externally stored data in file \((.+?), offset", reason):
        data = path.parent / found[1]
        if not data.is_file():
            return f"its external weights file '{found[1]}' is missing. Put it beside the model"
        if fake := impostor(data):
            return f"its external weights file '{found[1]}' is {fake}"
        return f"its external weights file '{found[1]}' is cut short, or is a link out of the model's folder"
    if found := re.search(r"No conversion rule found for operations: (.+?)(?: --| To facilitate|$)", reason):
        return f"it uses a custom operator, or one that {_OPENVINO} lacks: {found[1]}. {_EXTENSIONS}"
    if suffix == ".pdmodel" and weights and re.search("weight file doesn't|wasn't successfully read", reason):
        return _explain_weights(weights, None)
    if re.search("Unable to read the model|FlatBuffer verification failed|Model can't be parsed", reason):
        if known:
            return (
                f"it is damaged or truncated, or is not in {known.label} format. Download or export it again"
            )
        return _OTHER_FORMATS.get(
            suffix, f"it is not in a format that graphlab reads: {list_formats(READABLE)}"
        )
    if isinstance(error, UnicodeError):
        return "a name in it is not UTF-8 text, so it is damaged or was saved in another encoding"
    reason = _READER_NOISE.sub("", reason)
    reason = " ".join(reason.split())
    if not known:
        return f"{_OPENVINO} cannot read it: {reason[:600]}"
    return (
        f"{_OPENVINO} cannot read this {known.label} model: {reason[:600]}. "
        "Export it again from its framework, or try a newer OpenVINO"
    )


def _explain_weights(weights: Path, needed: int | None) -> str:
    if not weights.is_file():
        return f"its weights file '{weights.name}' is missing. Put it beside the model, or pass weights="
    if fake := impostor(weights):
        return f"its weights file '{weights.name}' is {fake}"
    sizes = f" ({weights.stat().st_size:,} bytes, where the model needs {needed:,})" if needed else ""
    return (
        f"its weights file '{weights.name}' is too short{sizes}. "
        "It was cut short, or belongs to another model or precision"
    )


def _explain_ir(path: Path, weights: Path | None, reason: str) -> str | None:
    version = ir_version(path)
    if version is not None and 0 < version < 10:
        return (
            f"it is an IR of version {version}, and OpenVINO reads only version 10 and later. "
            "Convert the original model again, with ovc or openvino.convert_model"
        )
    if version is not None and version > NEWEST_IR:
        return f"it is an IR of version {version}, newer than {_OPENVINO} reads. Upgrade OpenVINO"
    try:
        net = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        return (
            f"it is not well-formed XML ({error}). "
            "It is damaged or cut short, or was saved in another encoding than UTF-8"
        )
    if version is None:
        return f"it is XML, but not an OpenVINO IR: it starts with <{net.tag}>, not <net>"
    if version == 0:
        return 'its <net> tag gives no IR version, such as version="11"'
    if found := re.search(r"Cannot create (\S+) layer (.*) id:\d+ from unsupported opset: (\S+)", reason):
        kind, name, opset = found.groups()
        if re.fullmatch(r"opset\d+", opset):
            return f"'{name}' is a {kind} of {opset}, which is newer than {_OPENVINO}. Upgrade OpenVINO"
        return f"'{name}' is a custom operator, {kind} (of '{opset}'). {_EXTENSIONS}"
    if found := re.search(r"Opset (\S+) doesn't contain the operation with type: (\S+)", reason):
        return f"it uses {found[2]}, a custom operator that {found[1]} does not have. {_EXTENSIONS}"
    spans = [(data.get("offset", ""), data.get("size", "")) for data in net.iter("data")]
    needed = max((int(a) + int(b) for a, b in spans if a.isdecimal() and b.isdecimal()), default=0)
    if weights and needed and (not weights.is_file() or weights.stat().st_size < needed):
        return _explain_weights(weights, needed)
    return next(filter(None, map(_explain_wiring, net.iterfind(".//layers/.."))), None)


def _explain_wiring(net: ElementTree.Element) -> str | None:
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
