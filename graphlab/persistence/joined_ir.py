"""Joining the XML of many small IRs into one, and splitting the model that OpenVINO reads from it."""

import re
from collections.abc import Sequence

import openvino as ov

from graphlab.opset.traits import CONTROL_FLOW, STATE

# OpenVINO wrote the text. It escapes `<` and `"` in names and values, so these patterns match only tags.
_PARTS = re.compile(r"<layers>(.*)</layers>\s*<edges>(.*)</edges>", re.DOTALL)
_LAYER = re.compile(r'<layer id="(\d+)" name="')
_END_OF_EDGE = re.compile(r'(?<=-layer=")\d+')
_NOT_JOINED = re.compile(f' type="({"|".join(sorted(CONTROL_FLOW | STATE))})"')


def can_join(xml: str) -> bool:
    """A body numbers its own layers, and the variables of two models may have the same name."""
    as_written = xml.count("<layer ") == len(_LAYER.findall(xml)) > 0
    return (
        as_written and xml.count("<layers>") == 1 and bool(_PARTS.search(xml)) and not _NOT_JOINED.search(xml)
    )


def join(texts: Sequence[str]) -> str:
    """One IR, in which each layer's name starts with the number of its text."""
    layers, edges = [], []
    for number, xml in enumerate(texts):
        own_layers, own_edges = _renumbered(xml, number, len(texts))
        layers.append(own_layers)
        edges.append(own_edges)
    content = f"<layers>{''.join(layers)}</layers><edges>{''.join(edges)}</edges>"
    return f'<net name="nodes" version="11">{content}</net>'


def _renumbered(xml: str, number: int, count: int) -> tuple[str, str]:
    def new_id(old: str) -> str:
        return str(int(old) * count + number)

    ((layers, edges),) = _PARTS.findall(xml)
    return (
        _LAYER.sub(lambda layer: f'<layer id="{new_id(layer[1])}" name="{number}/', layers),
        _END_OF_EDGE.sub(lambda end: new_id(end[0]), edges),
    )


def split(whole: ov.Model, count: int) -> list[ov.Model]:
    """The models that were joined, with their own node names."""
    members: list[dict[str, list[ov.Node]]] = [{"Result": [], "Parameter": []} for _ in range(count)]
    for op in whole.get_ops():
        number, _, name = op.get_friendly_name().partition("/")
        op.set_friendly_name(name)
        members[int(number)].setdefault(op.get_type_name(), []).append(op)
    return [ov.Model(each["Result"], each["Parameter"]) for each in members]
