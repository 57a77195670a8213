"""Names a section, which has no name in the model, after what it holds."""

import re
from collections import Counter

from graphlab.graph.names import input_name, output_name
from graphlab.graph.scopes import stated_scope
from graphlab.layout.display_graph import DisplayGraph
from graphlab.layout.groups.detect import INTERFACE
from graphlab.layout.groups.group import Group
from graphlab.layout.style.op_categories import category_of
from graphlab.layout.style.text_metrics import TIMES, printable, shorten

_TELLING = [
    "other",
    "attention",
    "control",
    "pooling",
    "normalization",
    "activation",
    "arithmetic",
    "movement",
]
"""The categories of operators, those first that say most about a part of a network."""
_RESIZING = "Interpolate"


def module_of(name: str) -> str:
    """The module in a name from PyTorch or its ONNX exporter. Empty for any other name."""
    return (name.startswith(("__module.", "/")) and stated_scope(name)) or ""


def section_title(display: DisplayGraph, section: Group) -> str:
    """For example `layers.0 to layers.9`, `10 residual blocks` or `14 x Convolution, DetectionOutput`."""
    graph, records = display.graph, display.graph.records
    if (end := records[section.members[0]].type) in INTERFACE:
        name_of, noun = (input_name, "inputs") if end == "Parameter" else (output_name, "outputs")
        start = re.split(r"[._]?\d", name_of(graph, section.members[0]))[0]
        return f"{len(section.members):,} {noun} {shorten(start, 20)}".rstrip()
    blocks = sorted(_numbered(section), key=lambda group: display.position[group.members[-1]])
    if len(blocks) > 1 and 2 * sum(len(block.members) for block in blocks) > len(section.members):
        if blocks[0].kind == "block":
            return f"{len(blocks):,} {blocks[0].title.lower()}s"
        return f"{shorten(blocks[0].title, 18)} to {shorten(blocks[-1].title, 18)}"
    names = [name for name in section.members if name not in display.shape_nodes]
    if not names and not all(records[name].constant for name in section.members):
        return "Shape arithmetic"
    names = names or section.members
    if module := _module(section, names):
        return shorten(module, 36)
    counts = Counter([records[name].type for name in names])
    layers = [op_type for op_type, _ in counts.most_common() if category_of(op_type).key == "linear"]
    others = sorted((op_type for op_type in reversed(counts) if op_type not in layers), key=_rank)
    shown = (
        layers[:2] if len(layers) > 1 and (not others or _rank(others[0]) > 3) else [*layers[:1], *others][:2]
    )
    return printable(
        ", ".join(f"{counts[each]:,}{TIMES} {each}" if counts[each] > 1 else each for each in shown)
    )


def _module(section: Group, names: list[str]) -> str:
    """The PyTorch module that all these nodes are named after, unless a group around them has its name."""
    module, *others = {module_of(name) for name in names}
    _, dot, last = module.rpartition(".")
    around = (group.title for group in section.with_ancestors())
    is_new = not last.isdecimal() and not any(title.endswith(last) for title in around)
    return last if dot and is_new and not others else ""


def _numbered(section: Group) -> list[Group]:
    inner = (_numbered(group) if group.kind == "section" else [group] for group in section.groups)
    return [group for groups in inner for group in groups if group.numbered]


def _rank(op_type: str) -> int:
    category = "pooling" if op_type == _RESIZING else category_of(op_type).key
    return _TELLING.index(category) if category in _TELLING else len(_TELLING)
