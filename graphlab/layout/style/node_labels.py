"""What each box says. The sizes agree with `widgets/src/shapes.ts`."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import openvino as ov

from graphlab.graph.constants import read_value, stored_constant
from graphlab.graph.control_flow import input_descriptions, output_descriptions
from graphlab.graph.costs import parameter_count
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.names import input_name, output_name
from graphlab.graph.scopes import stated_scope
from graphlab.layout.groups.group import Group, Outline, normalization_title
from graphlab.layout.style.op_categories import category_of
from graphlab.layout.style.text_metrics import TIMES, printable, shorten, spell_axes, width
from graphlab.opset.dtypes import min_shape, type_name
from graphlab.text import format_count, plural

HEADER, ROW, PAD = 26, 15, 9
MOST_ROWS = 8
FIGURE = 44
"""Room in every heading for the figure that a colouring puts there."""
TITLE_SIZE = 12.4
"""Twelve pixels, and a little for the bold face."""

_PORTS = {
    name: ports.split()
    for names, ports in {
        "Add": "bias bias",
        "Multiply": "scale scale",
        "Subtract": "from minus",
        "Divide": "numerator divisor",
        "Power": "base exponent",
        "PRelu": "data slope",
        "MatMul Convolution GroupConvolution BinaryConvolution": "weights weights",
        "ConvolutionBackpropData GroupConvolutionBackpropData": "data weights shape",
        "BatchNormInference": "data gamma beta mean variance",
        "GroupNormalization": "data scale bias",
        "Reshape Broadcast": "data shape axes",
        "Transpose": "data order",
        "Squeeze Unsqueeze MVN NormalizeL2 ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd": "data axes",
        "Gather": "table indices axis",
        "Slice": "data start stop step axes",
        "StridedSlice": "data begin end stride",
        "Split VariadicSplit": "data axis lengths",
        "Range": "start stop step",
        "Pad": "data before after value",
        "Select": "condition then else",
        "Interpolate": "data size scales axes",
        "ScaledDotProductAttention": "query key value mask scale",
        "LSTMSequence": "data hidden cell lengths W R bias",
        "GRUSequence RNNSequence": "data hidden lengths W R bias",
        "ShapeOf": "of",
        "Loop": "trips condition",
        "If": "condition",
        "Result ReadValue": "value",
    }.items()
    for name in names.split()
}
_WINDOWED = frozenset({"Convolution", "GroupConvolution", "ConvolutionBackpropData", "MaxPool", "AvgPool"})
_GENERATED = re.compile(r"[A-Za-z0-9]+(_\d+)+|\d+")


@dataclass(slots=True)
class Card:
    kind: str
    """operator, input, output or group."""
    title: str
    note: str
    family: str
    rows: list[dict[str, Any]] = field(default_factory=list)
    mix: list[tuple[str, float]] = field(default_factory=list)
    narrowest: int = 160

    @property
    def w(self) -> int:
        heading = width(self.title, TITLE_SIZE) + max(width(self.note) + 8, FIGURE)
        heading += {"group": 28, "operator": 0}.get(self.kind, 14)
        rows = [width(row["label"]) + width(row["text"]) + 16 for row in self.rows]
        step = 32 if self.kind == "operator" else 16
        return max(self.narrowest, -(-(max([heading, *rows]) + 2 * PAD) // step) * step)

    @property
    def h(self) -> int:
        return HEADER + (len(self.rows) * ROW + 5 if self.rows else 0) + (9 if self.mix else 0)


class Cards:
    """The cards of one outline, each made when it is first shown."""

    def __init__(self, outline: Outline, earlier: "Cards | None" = None) -> None:
        self.outline, self.flow, self.graph = outline, outline.flow, outline.flow.graph
        self._cards: dict[tuple[str | Group, bool], Card] = {}
        # An edit replaces a weight's operator and never changes it, so what is known of one stays true.
        self._constants: dict[ov.Node, str] = earlier._constants if earlier else {}
        self._counts: dict[ov.Node, int] = earlier._counts if earlier else {}
        self._shapes: dict[TensorRef, str] = {}

    def card(self, item: str | Group, hiding: bool) -> Card:
        """`hiding` says that shape arithmetic is not drawn, so that its consumers need a row for it."""
        if (item, hiding) not in self._cards:
            made = (
                self._group(item) if isinstance(item, Group) else self._node(self.graph.records[item], hiding)
            )
            self._cards[item, hiding] = made
        return self._cards[item, hiding]

    def shape(self, ref: TensorRef) -> str:
        if ref not in self._shapes:
            self._shapes[ref] = spell_axes(self.graph.records[ref[0]].op.get_output_partial_shape(ref[1]))
        return self._shapes[ref]

    def element(self, ref: TensorRef) -> str:
        return type_name(self.graph.records[ref[0]].op.get_output_element_type(ref[1]))

    def family(self, name: str) -> str:
        if name in self.outline.normalizing:
            return "normalization"
        return category_of(self.graph.records[name].type).key

    def stub_label(self, ref: TensorRef) -> str:
        """The tensor's most telling name: PyTorch leaves those of the variables that held it."""
        record = self.graph.records[ref[0]]
        if record.type == "Parameter":
            return shorten(input_name(self.graph, record.name), 20)
        names = {re.sub(r"[._]\d+$", "", name) for name in self.graph.output(ref).get_names()}
        words = [name for name in names if name.isidentifier()]
        if words:
            return shorten(min(words, key=lambda word: (len(word), word)), 20)
        if record.name in self.flow.quiet and not record.constant:
            return "shape"
        return shorten(self._name(record) or record.name, 20)

    def _name(self, record: NodeRecord) -> str:
        """What the node's name adds to its type and its group's title."""
        name = record.name
        if _GENERATED.fullmatch(name) and (name[0].isdigit() or name[0].isupper()):
            return name if name.startswith(record.type) and name not in self.graph.reserved else ""
        scope = stated_scope(name)
        if scope is None or not (name.startswith(("__module.", "/")) or "::" in name):
            return _brief(name, 16)
        words = scope.split(".")
        last = ".".join(words[-2:] if words[-1].isdecimal() else words[-1:])
        titles = (group.nest.title for group in self.outline.home[name].provenance())
        return "" if any(title.endswith(last) for title in titles) else shorten(last, 22)

    def _node(self, record: NodeRecord, hiding: bool) -> Card:
        name, kind = record.name, record.type
        end = "interface" if record.parent is None else "control"
        if kind == "Parameter":
            title = shorten(input_name(self.graph, name), 32)
            return Card("input", title, self.element((name, 0)), end, narrowest=96)
        rows = self._rows(record, hiding)
        if kind == "Result":
            title = shorten(_role(self.graph, record) if record.parent else output_name(self.graph, name), 32)
            return Card("output", title, self.element((name, 0)), end, rows, narrowest=96)
        if name in self.flow.quiet:
            return Card("operator", printable(kind), "", self.family(name), rows, narrowest=96)
        note = self._name(record)
        return Card(
            "operator", printable(kind), note, self.family(name), rows, narrowest=160 if note else 128
        )

    def _rows(self, record: NodeRecord, hiding: bool) -> list[dict[str, Any]]:
        if record.type == "Constant":
            return [{"label": "value", "text": self._constant(record.name)}]
        labels, rows = _PORTS.get(record.type, ()), []
        for port, (source, _) in enumerate(record.sources):
            if source not in self.flow.position:
                text = self._constant(source)
            elif hiding and source in self.flow.quiet:
                text = self.shape(record.sources[port]) if self.graph.records[source].constant else "computed"
            else:
                continue
            label = labels[port] if port < len(labels) else f"input {port}"
            rows.append({"label": label, "text": text, "id": f"n{source}", "port": port})
        if record.type == "FakeQuantize" and [row["port"] for row in rows[-4:]] == [1, 2, 3, 4]:
            rows[-4:] = [self._range("in", *rows[-4:-2]), self._range("out", *rows[-2:])]
        if len(rows) > MOST_ROWS:
            rows[MOST_ROWS - 1 :] = [{"label": f"and {len(rows) - MOST_ROWS + 1:,} more", "text": ""}]
        return rows + self._settings(record)

    @staticmethod
    def _range(label: str, low: dict[str, Any], high: dict[str, Any]) -> dict[str, Any]:
        text = low["text"] if low["text"] == high["text"] else f"{low['text']} to {high['text']}"
        return {**low, "label": label, "text": text, "also": high["id"]}

    @staticmethod
    def _settings(record: NodeRecord) -> list[dict[str, Any]]:
        if record.type in _WINDOWED:
            attrs = record.op.get_attributes()
            sizes = {"window": attrs.get("kernel", ()), "stride": attrs["strides"]}
            return [
                {"label": label, "text": TIMES.join(map(str, size))}
                for label, size in sizes.items()
                if any(axis != 1 for axis in size)
            ]
        if record.type == "Convert":
            return [{"label": "to", "text": type_name(record.op.get_output_element_type(0))}]
        if record.type in ("ReadValue", "Assign"):
            return [{"label": "state", "text": shorten(record.op.get_variable_id(), 24)}]
        return []

    def _constant(self, name: str) -> str:
        """A few numbers in full; otherwise the shape, with the stored type where that is narrower."""
        op = self.graph.records[name].op
        if op not in self._constants:
            element, count = (
                op.get_output_element_type(0),
                math.prod(min_shape(op.get_output_partial_shape(0))),
            )
            value = read_value(op) if 0 < count <= (4 if element.is_real() else 6) else None
            if value is not None and value.dtype.kind in "biuf":
                text = ", ".join(map(_number, value.ravel().tolist()))
            else:
                stored = type_name(stored_constant(op).get_output_element_type(0))
                text = self.shape((name, 0)) + ("" if stored == "f32" else f" {stored}")
            self._constants[op] = text
        return self._constants[op]

    def _count(self, weight: NodeRecord) -> int:
        if weight.op not in self._counts:
            self._counts[weight.op] = parameter_count(weight)
        return self._counts[weight.op]

    def operators(self, group: Group) -> list[str]:
        records = self.graph.records
        return [name for name in group.members if records[name].type not in ("Parameter", "Result")]

    def heading(self, group: Group) -> tuple[str, str]:
        """A group's title and note."""
        title, size = shorten(group.nest.title, 36), plural(len(self.operators(group)), "op")
        if group.node is not None:
            return title, shorten(group.node, 22)
        if group.normalization is not None and group.nest.kind == "scope":
            return title, normalization_title(group.normalization.kind)
        return title, "" if group.normalization is not None else size

    def _group(self, group: Group) -> Card:
        records, flow, names = self.graph.records, self.flow, self.operators(group)
        weights = {source for name in names for source, _ in records[name].sources}
        parameters = sum([self._count(records[name]) for name in weights if name not in flow.position])
        inside = set(group.members)
        crossing = [
            [
                link.tensor
                for name in group.members
                for link in links[name]
                if (link.target not in inside or link.tensor[0] not in inside)
                and link.tensor[0] not in flow.quiet
                and link.target not in flow.quiet
                and (links is flow.outgoing or link not in flow.stubs)
            ]
            for links in (flow.incoming, flow.outgoing)
        ]
        rows = [{"label": plural(len(names), "operator"), "text": ""}]
        if parameters:
            rows[0]["text"] = f"{format_count(parameters)} parameter{'s' * (parameters > 1)}"
        shapes = [self._some_shapes(list(dict.fromkeys(refs))) for refs in crossing]
        rows.append({"label": "", "text": " \N{RIGHTWARDS ARROW} ".join(shapes).strip()})
        title, note = self.heading(group)
        if group.normalization is not None:
            return Card("group", title, note, "normalization", rows, narrowest=176)
        shares = Counter([self.family(name) for name in names if name not in flow.quiet])
        mix = [(family, round(count / shares.total(), 3)) for family, count in shares.most_common()]
        family = "group" if group.node is None else "control"
        if group.node is None:
            weighty = (records[name] for name in names if self.family(name) == "linear")
            note = next(map(self._name, weighty), "") if group.nest.kind == "block" else ""
        return Card("group", title, note, family, rows, mix, narrowest=208)

    def _some_shapes(self, refs: list[TensorRef]) -> str:
        return "" if not refs else self.shape(refs[0]) + (f" +{len(refs) - 1}" if len(refs) > 1 else "")


def _brief(name: str, most: int) -> str:
    """Of a long path, the steps from the last numbered one on: `conv1/bn` for `conv1/bn/variance/Add`."""
    steps = name.split("/")[:-1]
    if len(name) <= most or not steps:
        return shorten(name, most)
    steps = steps[max((i for i, step in enumerate(steps) if re.search(r"\d", step)), default=-1) :]
    while len(steps) > 1 and len("/".join(steps)) > most:
        steps.pop()
    return shorten("/".join(steps), most)


def _role(graph: Graph, result: NodeRecord) -> str:
    """What becomes of one output of a body."""
    assert result.parent is not None
    owner, body = graph.records[result.parent], graph.model_at(result.place)
    index = [end.get_friendly_name() for end in body.get_results()].index(result.name)
    if owner.type == "Loop" and owner.op.get_special_body_ports()[1] == index:
        return "condition"
    for inlet in input_descriptions(owner.op, result.body):
        if inlet.carried and inlet.carried.get_friendly_name() == result.name:
            return f"next {input_name(graph, inlet.parameter.get_friendly_name())}"
    for outlet in output_descriptions(owner.op, result.body):
        if outlet.result.get_friendly_name() == result.name:
            return f"output {outlet.output}"
    return "unused"


def _number(value: float) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    # Converters spell "to the end" as the largest integer.
    return str(value) if abs(value) < 2**31 - 1 else "max" if value > 0 else "min"
