"""Model summaries: a table, a few lines of text, and JSON data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from graphlab.analysis.tables import Report, Table, printable
from graphlab.graph import costs
from graphlab.graph.constants import stored_constant
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Node, Tensor, model_inputs, model_outputs
from graphlab.graph.scopes import scopes
from graphlab.normalization.normalization import Normalization
from graphlab.opset.dtypes import Shape, format_output, shape_of, type_name
from graphlab.runtime import memory
from graphlab.text import format_bytes, format_count, plural

_LISTED = 8


class Row(NamedTuple):
    """The totals for one operator type. A weight is counted for its first consumer."""

    type: str
    operators: int
    parameters: int
    weight_bytes: int
    activation_bytes: int
    multiply_adds: int


class LayerRow(NamedTuple):
    """One operator. A weight is counted once, for its first consumer. A dynamic axis counts as 1."""

    name: str
    type: str
    scope: str
    shape: Shape | None
    """Of the first output, with None for a dynamic axis."""
    parameters: int
    weight_bytes: int
    activation_bytes: int
    multiply_adds: int


@dataclass(frozen=True, repr=False)
class Summary(Report):
    """A model's totals, with one entry in `rows` for each operator type, the most expensive first."""

    rows: list[Row]
    operators: int
    parameters: int
    weight_bytes: int
    activation_bytes: int
    multiply_adds: int
    peak_activation_bytes: int
    peak_node: str | None
    dynamic: bool
    """Whether some axis is dynamic, and was counted as 1."""
    layers: list[LayerRow]
    """A record for each operator, in topological order. `pandas.DataFrame` takes the list as it is."""

    def _totals(self) -> str:
        return (
            f"{plural(self.operators, 'operator')}, {format_count(self.parameters)} parameters, "
            f"{format_bytes(self.weight_bytes)} of weights, {format_count(self.multiply_adds)} MACs"
        )

    def _parts(self) -> list[str | Table]:
        def cells(label: str, row: "Row | Summary") -> list[str]:
            numbers = (row.parameters, row.weight_bytes, row.activation_bytes, row.multiply_adds)
            formats = (format_count, format_bytes, format_bytes, format_count)
            texts = (text(number) if number else "" for text, number in zip(formats, numbers, strict=True))
            return [label, f"{row.operators:,}", *texts]

        headings = ["Operator", "Count", "Parameters", "Weights", "Activations", "MACs"]
        shares = [row.multiply_adds / self.multiply_adds for row in self.rows] if self.multiply_adds else []
        table = Table(headings, "<>>>>>", [cells(r.type, r) for r in self.rows], shares, cells("Total", self))
        note = f"Live activations peak at {format_bytes(self.peak_activation_bytes)}, at {self.peak_node!r}."
        notes = [note] * bool(self.peak_node) + ["Dynamic axes count as 1."] * self.dynamic
        return [self._totals(), table, *filter(None, [self._heaviest(), " ".join(notes)])]

    def _heaviest(self) -> str:
        sentences = []
        for field, words in (("parameters", "parameters"), ("multiply_adds", "MACs")):
            if getattr(self, field):
                layer = max(self.layers, key=attrgetter(field))
                sentences.append(
                    f"{layer.name!r} has the most {words}: {format_count(getattr(layer, field))}."
                )
        return " ".join(sentences)


def summarize(graph: Graph) -> Summary:
    return graph.cached("summary", lambda: _summarize(graph))


def layer_rows(graph: Graph) -> list[LayerRow]:
    """The `layers` of the summary, without the cost of finding the peak of memory."""
    return graph.cached("layer rows", lambda: list(_layer_rows(graph)))


def _layer_rows(graph: Graph) -> Iterator[LayerRow]:
    records, dangling, scope_of = graph.records, graph.dangling, scopes(graph)
    parameters: Counter[str] = Counter()
    stored: Counter[str] = Counter()
    for weight, owner in costs.weight_owners(graph).items():
        parameters[owner] += costs.parameter_count(records[weight])
        stored[owner] += costs.weight_bytes(records[weight])
    for name in graph.all_nodes():
        record = records[name]
        if name in stored or not (name in dangling or record.type in ("Parameter", "Result", "Constant")):
            outputs = [] if record.constant or record.type == "Assign" else graph.outputs(name)
            shape = shape_of(record.op.get_output_partial_shape(0)) if record.op.get_output_size() else None
            sizes = parameters[name], stored[name], memory.amount(graph, outputs).bytes
            yield LayerRow(name, record.type, scope_of[name], shape, *sizes, costs.multiply_adds(record))


def _summarize(graph: Graph) -> Summary:
    layers = layer_rows(graph)
    totals: dict[str, list[int]] = {}
    for layer in layers:
        more = (layer.type != "Constant", *layer[-4:])
        totals[layer.type] = [a + b for a, b in zip(totals.get(layer.type, [0] * 5), more, strict=True)]
    rows = [Row(op_type, *numbers) for op_type, numbers in totals.items()]
    rows.sort(key=lambda row: (-row.multiply_adds, -row.parameters, -row.operators, row.type))
    operators, parameters, weights, activations, macs = (sum(r[k] for r in totals.values()) for k in range(5))
    (peak, exact), node = memory.peak_activations(graph)
    return Summary(
        rows, operators, parameters, weights, activations, macs, peak, node, not exact, list(layers)
    )


def describe(graph: Graph, normalizations: Sequence[Normalization], name: str) -> str:
    """The text of `print(session)`."""
    summary = summarize(graph)
    rows = [*_tensor_rows("input", model_inputs(graph)), *_tensor_rows("output", model_outputs(graph))]
    for found in normalizations:
        if found.input and found._chain:
            rows.append(("normalization", f"{found.input.name}: {found._chain.formula}"))
    if others := Counter(str(found.kind) for found in normalizations if found.kind != "input"):
        rows.append(("inner norms", _format_counts(others)))
    if states := len(graph.model.get_variables()):
        rows.append(("state", plural(states, "variable")))
    if stored := _stored_types(graph):
        sizes = (f"{format_bytes(size)} {element}" for element, size in stored.most_common())
        rows.append(("weights", ", ".join(sizes)))
    if op_types := +Counter({row.type: row.operators for row in summary.rows}):
        rows.append(("operators", _format_counts(op_types)))
    width = max((len(label) for label, _ in rows), default=0)
    lines = [f"{name}: {summary._totals()}", *(f"  {label:{width}}  {text}" for label, text in rows)]
    return "\n".join(map(printable, lines))


def _tensor_rows(label: str, tensors: list[Tensor]) -> list[tuple[str, str]]:
    rows = [(label, f"{tensor.name}  {format_output(tensor._output)}") for tensor in tensors[:_LISTED]]
    return rows + [("", f"and {len(tensors) - _LISTED} more")] * (len(tensors) > _LISTED)


def _format_counts(counts: Counter[str]) -> str:
    listed = ", ".join(f"{number:,} {name}" for name, number in counts.most_common(_LISTED))
    return listed + (f", and {plural(len(counts) - _LISTED, 'more type')}" if len(counts) > _LISTED else "")


def _stored_types(graph: Graph) -> Counter[str]:
    stored: Counter[str] = Counter()
    for record in graph.records.values():
        if costs.parameter_count(record) and record.name not in graph.dangling:
            stored[type_name(stored_constant(record.op).get_element_type())] += costs.weight_bytes(record)
    return stored


def info(graph: Graph, normalizations: Sequence[Normalization]) -> dict[str, Any]:
    """The output of `graphlab info --json`. A dynamic axis, or a size that depends on one, is None."""
    summary = summarize(graph)
    nodes = [Node(graph, name) for name in graph.all_nodes() if memory.is_operator(graph, name)]
    return {
        "inputs": _tensors(model_inputs(graph)),
        "outputs": _tensors(model_outputs(graph)),
        "operators": {row.type: row.operators for row in summary.rows if row.operators},
        "parameters": summary.parameters,
        "weight_bytes": summary.weight_bytes,
        "multiply_adds": summary.multiply_adds,
        "peak_activation_bytes": summary.peak_activation_bytes,
        "dynamic": summary.dynamic,
        "normalizations": [_normalization(found) for found in normalizations],
        "nodes": [
            {"name": n.name, "type": n.type, "inputs": _tensors(n.inputs), "outputs": _tensors(n.outputs)}
            for n in nodes
        ],
    }


def _tensors(tensors: Iterable[Tensor]) -> list[dict[str, Any]]:
    return [
        {
            "name": tensor.name,
            "type": type_name(tensor._output.get_element_type()),
            "shape": None if tensor.shape is None else list(tensor.shape),
            "bytes": tensor.nbytes,
            "node": tensor.node.name,
            "index": tensor.index,
        }
        for tensor in tensors
    ]


def _normalization(found: Normalization) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": found.kind, "nodes": [node.name for node in found.nodes]}
    if found.input and found.mean is not None and found.std is not None:
        data |= {
            "input": found.input.name,
            "mean": found.mean.tolist(),
            "std": found.std.tolist(),
            "channel_order": list(found.channel_order) if found.channel_order else None,
        }
    return data
