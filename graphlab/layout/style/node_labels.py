"""The text in each box. The sizes match those in `widgets/src/shapes.ts`."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import openvino as ov

from graphlab.graph.blocks import REPEATED
from graphlab.graph.constants import read_value, stored_constant
from graphlab.graph.control_flow import input_descriptions, output_descriptions
from graphlab.graph.costs import parameter_count
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.names import input_name, output_name
from graphlab.graph.residuals import is_layer
from graphlab.graph.scopes import stated_scope
from graphlab.layout.display_graph import NodeLink
from graphlab.layout.groups.detect import INTERFACE
from graphlab.layout.groups.group import Group
from graphlab.layout.groups.tree import GroupTree, normalization_title
from graphlab.layout.style.op_categories import category_of
from graphlab.layout.style.section_titles import section_title
from graphlab.layout.style.text_metrics import TIMES, format_axes, printable, shorten, width
from graphlab.opset.dtypes import min_shape, type_name
from graphlab.opset.traits import WINDOWED
from graphlab.text import format_count, plural

HEADER, ROW, PAD = 26, 15, 9
MARK = 14
"""The width and height of a quantizer."""
MAX_ROWS = 8
VALUE_WIDTH = 44
"""Space in every heading for the value that `colour_by` shows there."""
TITLE_SIZE = 12.4
"""12 pixels, plus a little for the bold font."""

_PORTS = {
    name: ports.split()
    for names, ports in {
        "Add": "bias bias",
        "Multiply": "scale scale",
        "Subtract": "from minus",
        "Divide": "numerator divisor",
        "Power": "base exponent",
        "PRelu": "data slope",
        "Swish": "data beta",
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
_GENERATED = re.compile(r"[A-Za-z0-9]+(_\d+)+|\d+")


@dataclass(slots=True)
class NodeLabel:
    kind: str
    """operator, quantizer, input, output or group."""
    title: str
    note: str
    category: str
    rows: list[dict[str, Any]] = field(default_factory=list)
    mix: list[tuple[str, float]] = field(default_factory=list)
    min_width: int = 160

    @property
    def w(self) -> int:
        if self.kind == "quantizer":
            return MARK
        heading = width(self.title, TITLE_SIZE) + max(width(self.note) + 8, VALUE_WIDTH)
        heading += {"group": 28, "operator": 0}.get(self.kind, 14)
        rows = [width(row["label"]) + width(row["text"]) + 16 for row in self.rows]
        step = 32 if self.kind == "operator" else 16
        return max(self.min_width, -(-(max([heading, *rows]) + 2 * PAD) // step) * step)

    @property
    def h(self) -> int:
        if self.kind == "quantizer":
            return MARK
        return HEADER + (len(self.rows) * ROW + 5 if self.rows else 0) + (9 if self.mix else 0)


class NodeLabels:
    """The labels of one `GroupTree`. Each is built when it is first shown."""

    def __init__(self, tree: GroupTree, earlier: "NodeLabels | None" = None) -> None:
        self.tree, self.display, self.graph = tree, tree.display, tree.display.graph
        self._cache: dict[tuple[str | Group, bool], NodeLabel] = {}
        # An edit replaces a Constant and never changes it, so these caches stay valid.
        self._constants: dict[ov.Node, str] = earlier._constants if earlier else {}
        self._counts: dict[ov.Node, int] = earlier._counts if earlier else {}
        self._shapes: dict[TensorRef, str] = {}

    def label(self, item: str | Group, hide_shapes: bool) -> NodeLabel:
        """With `hide_shapes`, an input from a shape subgraph gets a row, because it has no wire."""
        key = item, hide_shapes
        if key not in self._cache:
            label = self._of_group(item) if isinstance(item, Group) else self._of_node(item, hide_shapes)
            self._cache[key] = label
        return self._cache[key]

    def shape(self, ref: TensorRef) -> str:
        if ref not in self._shapes:
            self._shapes[ref] = format_axes(self.graph.records[ref[0]].op.get_output_partial_shape(ref[1]))
        return self._shapes[ref]

    def element_type(self, ref: TensorRef) -> str:
        return type_name(self.graph.records[ref[0]].op.get_output_element_type(ref[1]))

    def category(self, name: str) -> str:
        if name in self.tree.normalization_ids:
            return "normalization"
        return category_of(self.graph.records[name].type).key

    def stub_label(self, ref: TensorRef) -> str:
        """The tensor's most useful name. PyTorch records the names of the variables that held it."""
        record = self.graph.records[ref[0]]
        if record.type == "Parameter":
            return shorten(input_name(self.graph, record.name), 20)
        names = {re.sub(r"[._]\d+$", "", name) for name in self.graph.output(ref).get_names()}
        words = [name for name in names if name.isidentifier() and name != "input"]
        if words:
            return shorten(min(words, key=lambda word: (len(word), word)), 20)
        if record.name in self.display.shape_nodes and not record.constant:
            return "shape"
        for group in list(self.tree.group_of[record.name].with_ancestors())[-1:]:
            leaves = (
                group not in self.tree.group_of[self.display.outgoing[record.name][0].target].with_ancestors()
            )
            if leaves and group.kind == "scope" and self.tree.is_main_data(ref):
                return shorten(group.title, 20)
        return shorten(self._name(record) or record.name, 20)

    def _name(self, record: NodeRecord) -> str:
        """The part of the node's name that its type and the titles of its groups do not already show."""
        name = record.name
        if _GENERATED.fullmatch(name) and (name[0].isdigit() or name[0].isupper()):
            return name if name.startswith(record.type) and name not in self.graph.reserved else ""
        scope = stated_scope(name)
        if scope is None or not (name.startswith(("__module.", "/")) or "::" in name):
            return _shorten_path(name, 16)
        words = scope.split(".")
        last = ".".join(words[-2:] if words[-1].isdecimal() else words[-1:])
        titles = (group.title for group in self.tree.group_of[name].with_ancestors())
        return "" if any(title.endswith(last) for title in titles) else shorten(last, 22)

    def _of_node(self, name: str, hide_shapes: bool) -> NodeLabel:
        record = self.graph.records[name]
        op_type = record.type
        dtype = self.element_type((name, 0)) if op_type in INTERFACE else ""
        end = "interface" if record.parent is None else "control"
        if op_type == "Parameter":
            title = shorten(input_name(self.graph, name), 32)
            return NodeLabel("input", title, dtype, end, min_width=96)
        if name in self.display.quantizers:
            return NodeLabel("quantizer", "", _levels(record), "precision")
        rows = self._rows(record, hide_shapes)
        if op_type == "Result":
            title = _body_output_title(self.graph, record) if record.parent else output_name(self.graph, name)
            return NodeLabel("output", shorten(title, 32), dtype, end, rows, min_width=96)
        note = "" if name in self.display.shape_nodes else self._name(record)
        min_width = 96 if name in self.display.shape_nodes else 160 if note else 128
        return NodeLabel("operator", printable(op_type), note, self.category(name), rows, min_width=min_width)

    def _rows(self, record: NodeRecord, hide_shapes: bool) -> list[dict[str, Any]]:
        if record.type == "Constant":
            return [{"label": "value", "text": self._constant(record.name)}]
        labels, rows = _PORTS.get(record.type, ()), []
        for port, (source, _) in enumerate(record.sources):
            if source not in self.display.position:
                text = self._constant(source)
            elif hide_shapes and source in self.display.shape_nodes:
                text = self.shape(record.sources[port]) if self.graph.records[source].constant else "computed"
            else:
                continue
            label = labels[port] if port < len(labels) else f"input {port}"
            rows.append({"label": label, "text": text, "id": f"n{source}", "port": port})
        if record.type == "FakeQuantize" and [row["port"] for row in rows[-4:]] == [1, 2, 3, 4]:
            rows[-4:] = [self._range("in", *rows[-4:-2]), self._range("out", *rows[-2:])]
        if len(rows) > MAX_ROWS:
            rows[MAX_ROWS - 1 :] = [{"label": f"and {len(rows) - MAX_ROWS + 1:,} more", "text": ""}]
        return rows + self._attribute_rows(record)

    @staticmethod
    def _range(label: str, low: dict[str, Any], high: dict[str, Any]) -> dict[str, Any]:
        text = low["text"] if low["text"] == high["text"] else f"{low['text']} to {high['text']}"
        return {**low, "label": label, "text": text, "also": high["id"]}

    @staticmethod
    def _attribute_rows(record: NodeRecord) -> list[dict[str, Any]]:
        if record.type in WINDOWED:
            attrs = record.op.get_attributes()
            sizes = {"window": attrs.get("kernel", ()), "stride": attrs.get("strides", ())}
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
        """The values of a small constant. For a large one, its shape and any stored type but f32."""
        op = self.graph.records[name].op
        if op not in self._constants:
            element_type = op.get_output_element_type(0)
            count = math.prod(min_shape(op.get_output_partial_shape(0)))
            value = read_value(op) if 0 < count <= (4 if element_type.is_real() else 6) else None
            if value is not None and value.dtype.kind in "biuf":
                text = ", ".join(map(_number, value.ravel().tolist()))
            else:
                stored = type_name(stored_constant(op).get_output_element_type(0))
                text = self.shape((name, 0)) + ("" if stored == "f32" else f" {stored}")
            if (record := self.graph.records[name]).type == "FakeQuantize":
                text = f"{self.shape((name, 0))}, {_levels(record)}"
            self._constants[op] = text
        return self._constants[op]

    def _count(self, weight: NodeRecord) -> int:
        if weight.type == "FakeQuantize":
            weight = self.graph.records[weight.sources[0][0]]
        if weight.op not in self._counts:
            self._counts[weight.op] = parameter_count(weight)
        return self._counts[weight.op]

    def operators(self, group: Group) -> list[str]:
        records = self.graph.records
        return [name for name in group.members if records[name].type not in INTERFACE]

    def heading(self, group: Group) -> tuple[str, str]:
        """A group's title and note."""
        title = shorten(group.title, 36)
        if group.kind == "section" or group.title == REPEATED:
            title = section_title(self.display, group)
        if group.kind == "block":
            return title, _shorten_path(group.note, 16)
        if group.node is not None:
            return title, shorten(group.node, 22)
        if group.normalization is not None and group.kind == "scope":
            return title, normalization_title(group.normalization.kind)
        return title, "" if group.normalization is not None else plural(len(self.operators(group)), "op")

    def _of_group(self, group: Group) -> NodeLabel:
        records, display, names = self.graph.records, self.display, self.operators(group)
        weights = {source for name in names for source, _ in records[name].sources}
        parameters = sum([self._count(records[name]) for name in weights if name not in display.position])
        inside, members = set(group.members), group.members
        inputs = [link for name in members for link in display.incoming[name] if link.tensor[0] not in inside]
        inputs = [link for link in inputs if link not in display.stubs]
        outputs = [link for name in members for link in display.outgoing[name] if link.target not in inside]
        rows = [{"label": plural(len(names), "operator"), "text": ""}]
        if parameters:
            rows[0]["text"] = f"{format_count(parameters)} parameter{'s' * (parameters > 1)}"
        shapes = [self._format_shapes(inputs), self._format_shapes(outputs)]
        rows.append({"label": "", "text": " \N{RIGHTWARDS ARROW} ".join(shapes).strip() * any(shapes)})
        title, note = self.heading(group)
        if group.normalization is not None:
            return NodeLabel("group", title, note, "normalization", rows, min_width=176)
        shares = self._categories([name for name in names if name not in display.shape_nodes])
        mix = [(category, round(count / shares.total(), 3)) for category, count in shares.most_common()]
        category = "group" if group.node is None else "control"
        if group.kind == "section" and not any(each.numbered for each in group.groups):
            note = next((self._name(records[name]) for name in names if is_layer(self.graph, name)), "")
        elif group.node is None and group.kind != "block":
            note = ""
        return NodeLabel("group", title, note, category, rows, mix, min_width=208)

    def _categories(self, names: list[str]) -> Counter[str]:
        records, normalized = self.graph.records, self.tree.normalization_ids
        found: Counter[str] = Counter()
        for op_type, count in Counter([None if n in normalized else records[n].type for n in names]).items():
            found["normalization" if op_type is None else category_of(op_type).key] += count
        return found

    def _format_shapes(self, links: list[NodeLink]) -> str:
        refs = list(dict.fromkeys(link.tensor for link in links if not self.display.is_auxiliary(link)))
        return "" if not refs else self.shape(refs[0]) + (f" +{len(refs) - 1}" if len(refs) > 1 else "")


def _levels(quantizer: NodeRecord) -> str:
    """A symmetric range leaves one level out, so 255 levels are 8 bits too."""
    levels = int(quantizer.op.get_attributes().get("levels", 0))
    bits = (levels - 1).bit_length()
    return f"{bits} bit" if levels > 1 and 2**bits - levels <= 1 else plural(levels, "level")


def _shorten_path(name: str, most: int) -> str:
    """Shorten a path to the parts from the last numbered one: `conv1/bn` for `conv1/bn/variance/Add`."""
    steps = name.split("/")[:-1]
    if len(name) <= most or not steps:
        return shorten(name, most)
    steps = steps[max((i for i, step in enumerate(steps) if re.search(r"\d", step)), default=-1) :]
    while len(steps) > 1 and len("/".join(steps)) > most:
        steps.pop()
    return shorten("/".join(steps), most)


def _body_output_title(graph: Graph, result: NodeRecord) -> str:
    """Says how the If or loop uses one Result of its body."""
    assert result.parent is not None
    owner, body = graph.records[result.parent], graph.model_at(result.place)
    index = [end.get_friendly_name() for end in body.get_results()].index(result.name)
    if owner.type == "Loop" and owner.op.get_special_body_ports()[1] == index:
        return "condition"
    for description in input_descriptions(owner.op, result.body):
        if description.carried and description.carried.get_friendly_name() == result.name:
            return f"next {input_name(graph, description.parameter.get_friendly_name())}"
    for output in output_descriptions(owner.op, result.body):
        if output.result.get_friendly_name() == result.name:
            return f"output {output.output}"
    return "unused"


def _number(value: float) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    # Converters write "to the end" as the largest integer.
    return str(value) if abs(value) < 2**31 - 1 else "max" if value > 0 else "min"
