"""Finds input normalization by following an input's values and composing the operations on them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from graphlab.errors import EditRejected
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import input_name
from graphlab.graph.shape_subgraphs import with_shape_subgraphs
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input import compose, data_path
from graphlab.normalization.input.channel_axis import MAX_COLOR_CHANNELS, Channels, find_channels
from graphlab.normalization.input.data_path import DataPath, PathNode, follow_path, is_layer
from graphlab.normalization.input.formula import IDENTITY, Formula, Quantize
from graphlab.normalization.input.layout_ops import RESIZES, Labels
from graphlab.opset.dtypes import holding_dtype, numpy_dtype, type_name
from graphlab.opset.traits import ACTIVATIONS, ARITHMETIC, RESHAPES

_NEVER_NORMALIZED = re.compile(r"(?<![a-z])(masks?|ids?|tokens?|positions?|lengths?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Chain:
    """The path from a model input to the end of its normalization, and the formula that it computes."""

    parameter: str
    rank: int | None
    path: DataPath
    """The whole path after the input. It may continue after the normalization."""
    length: int
    absorbed: Mapping[TensorRef, Channels]
    """The outputs of the nodes that the formula replaces, each with the channels at its input."""
    formula: Formula
    exact: bool

    @property
    def nodes(self) -> list[PathNode]:
        return self.path.nodes[: self.length]

    @property
    def end(self) -> TensorRef:
        return self.nodes[-1].output

    def after(self, query: GraphQuery, at: int) -> Formula:
        """The part of the formula that comes after the node at that index."""
        later = [node for node in self.nodes[at + 1 :] if node.output in self.absorbed]
        width = self.absorbed[later[0].output].length if later else None
        rest = replace(self.formula, channels=width, selected=None, stages=(IDENTITY,))
        for node in later:
            dim = self.absorbed[node.output].axis
            if node.role == "move":
                positions = compose.selected_channels(query, node, dim, rest.width)
                step: Formula | None = rest.select(positions or ())
            elif node.role == "quantize" and (quantizer := compose.rounding_quantizer(query, node)):
                step = rest.then(quantizer)
            else:
                step = compose.extend_formula(query, node, rest, dim, narrow=True)
            if step is None:
                name = self.path.nodes[at].record.name
                raise EditRejected(f"the constants after {name!r} are out of range", nodes=[name])
            rest = step
        return rest

    def names(self, graph: Graph) -> list[str]:
        """The node names in topological order, from the first node that converts or normalizes."""
        active = [node.role == "convert" or node.output in self.absorbed for node in self.nodes]
        nodes = self.nodes[active.index(True) :]
        names = with_shape_subgraphs(graph, (name for node in nodes for name in node.names), set())
        return list(names) if len(names) == len(nodes) else graph.sorted(names)


def find_chain(graph: Graph, parameter: str, *, version_1: bool = False) -> Chain | None:
    """The normalization of one model input, if one is visible."""
    query, start = GraphQuery(graph, version_1=version_1), (parameter, 0)
    if type_name(query.element_type(start)) in ("boolean", "string"):
        return None
    path = follow_path(query, start)
    if (chain := _chain_on_path(query, parameter, path)) or len(path.consumers) < 2:
        return chain
    # The raw values may also bypass the network, as in super-resolution. A branch that leads directly
    # into a layer is then still the normalization. Any other branch is probably part of an activation.
    found = []
    for consumer in path.consumers:
        rest = follow_path(query, path.end, path.labels[-1], consumer)
        joined = DataPath(path.nodes + rest.nodes, path.labels + rest.labels[1:], rest.end, rest.consumers)
        if _feeds_layer(query, joined):
            found.append(_chain_on_path(query, parameter, joined))
    return found[0] if len(found) == 1 else None


def _feeds_layer(query: GraphQuery, path: DataPath) -> bool:
    return any(is_layer(query, consumer, path.end) for consumer in path.consumers)


def _chain_on_path(query: GraphQuery, parameter: str, path: DataPath) -> Chain | None:
    if all(node.role in ("convert", "quantize") for node in path.nodes):
        return None
    element = query.element_type((parameter, 0))
    dtype = (numpy_dtype(element) if element.is_real() else None) or np.dtype(np.float32)
    start = Formula(dtype, *find_channels(query, parameter, path))
    chains = [_compose(query, parameter, path, start, may_resize=False)]
    shape = query.shape((parameter, 0))
    if shape and start.axis and shape[start.axis]:
        # Dropping or repeating channels is included only if per-channel arithmetic depends on it,
        # because removing it changes the shape of the input.
        chains.append(_compose(query, parameter, path, start, may_resize=True))
    chains.append(_chain_of_flat_input(query, parameter, path, dtype))
    chain = max(filter(None, chains), key=lambda each: each.length, default=None)
    if chain is None or not chain.formula.parts:
        return None
    return chain if _is_normalization(query, chain) and not _is_end_of_layer(query, chain) else None


def _chain_of_flat_input(query: GraphQuery, parameter: str, path: DataPath, dtype: np.dtype) -> Chain | None:
    """The chain of a flat input, which gets its channel axis from a Reshape."""
    for at, node in enumerate(path.nodes, 1):
        reorders = node.role == "move" and node.record.type not in RESHAPES
        if reorders or node.preceding or node.role == "concat":
            break
        if node.record.type != "Reshape" or not (shape := query.shape(node.output)):
            continue
        rest = follow_path(query, node.output)
        axis, channels = find_channels(query, node.record.name, rest)
        is_image = len(shape) > 2 and 1 < (channels or 0) <= MAX_COLOR_CHANNELS
        if not axis or not is_image or None in shape[axis:]:
            continue
        unlabelled: list[Labels] = [(None,) * len(labels) for labels in path.labels[:at]]
        joined = DataPath(path.nodes[:at] + rest.nodes, unlabelled + rest.labels, rest.end, rest.consumers)
        start = Formula(dtype, axis, channels, view=tuple(size or 0 for size in shape[axis:]))
        return _compose(query, parameter, joined, start, may_resize=False)
    return None


def _compose(
    query: GraphQuery, parameter: str, path: DataPath, formula: Formula, *, may_resize: bool
) -> Chain | None:
    """The longest prefix of the path that a formula describes, and that ends in arithmetic or reordering."""
    rank = query.rank((parameter, 0))
    element = query.element_type((parameter, 0))
    narrow = element.bitwidth <= 16
    chain, exact, axis_lost, in_16_bits = None, True, False, False
    absorbed: dict[TensorRef, Channels] = {}
    pending: dict[TensorRef, tuple[Quantize, Channels]] = {}
    for length, (node, labels) in enumerate(zip(path.nodes, path.labels, strict=False), 1):
        visible = formula.axis and formula.axis in labels and not axis_lost
        dim = labels.index(formula.axis) - len(labels) if visible else None
        channels, output_type = Channels(dim, formula.width), query.element_type(node.output)
        half = output_type.is_real() and output_type.bitwidth == 16
        in_16_bits = in_16_bits or (half and node.has_role("arithmetic"))
        if node.role == "convert":
            narrows = element.is_real() and output_type.bitwidth == 16 and output_type != element
            exact = exact and not narrows
            continue
        if node.role == "quantize" and (quantizer := compose.rounding_quantizer(query, node)):
            # It belongs to the normalization only if more arithmetic follows.
            pending[node.output] = quantizer, channels
            continue
        if node.role == "move":
            exact = exact and (node.record.type not in RESIZES or compose.is_real(query, node))
            if dim is None or not node.slices or dim + len(labels) not in node.slices:
                continue
            positions = compose.selected_channels(query, node, dim, formula.width)
            if positions == list(range(formula.width or 0)):
                continue
            drops = node.slices[dim + len(labels)].drops_axis
            if not positions or drops or not (may_resize or _is_permutation(positions, formula.width)):
                axis_lost = True
                continue
            after: Formula | None = formula.select(positions)
        else:
            if node.has_role("arithmetic") or node.has_role("quantize"):
                for ref, (quantize, reached) in pending.items():
                    formula, absorbed[ref] = formula.then(quantize), reached
                pending = {}
            after = compose.extend_formula(query, node, formula, dim, narrow=narrow)
        if after is None or (after.width != formula.width and not may_resize):
            break
        formula = after
        absorbed[node.output] = channels
        wider = element.is_real() and output_type.is_real() and output_type.bitwidth > element.bitwidth
        if wider and node.has_role("arithmetic"):
            # The input's own type would round the normalized values, which the model does not.
            formula = replace(formula, dtype=holding_dtype(output_type))
        if _can_end(query, node, formula):
            is_exact = exact and not formula.quantized and (not in_16_bits or _never_rounds(formula))
            chain = Chain(parameter, rank, path, length, dict(absorbed), formula, is_exact)
    return chain


def _never_rounds(formula: Formula) -> bool:
    """Whether it only reorders and scales by powers of two, which is exact even in 16 bits."""
    mean, std = formula.overall
    return not mean.any() and bool(np.all(np.abs(np.frexp(std)[0]) == 0.5))


def _is_permutation(positions: list[int] | tuple[int, ...], count: int | None) -> bool:
    return sorted(positions) == list(range(count or 0))


def _can_end(query: GraphQuery, node: PathNode, formula: Formula) -> bool:
    if node.has_role("arithmetic"):
        return compose.is_real(query, node)
    return node.role != "quantize" and _is_permutation(formula.selected or (), formula.channels)


def _is_end_of_layer(query: GraphQuery, chain: Chain) -> bool:
    """Whether the chain is a bias or batch norm, as at the start of a model cut after a convolution."""
    wide = max(each.size for each in chain.formula.overall) > MAX_COLOR_CHANNELS
    # An Add here is the sum with a skip connection.
    activated = any(each.type in ACTIVATIONS or each.type == "Add" for each in chain.path.consumers)
    return wide and activated and not _feeds_layer(query, chain.path)


def _is_normalization(query: GraphQuery, chain: Chain) -> bool:
    """False for token ids, masks and scalar settings, whose arithmetic resembles a normalization."""
    (mean, std), consumers = chain.formula.overall, chain.path.consumers
    added = any(node.recorded_axis is not None for node in chain.nodes)
    if added or _feeds_layer(query, chain.path) or mean.size > 1 or std.size > 1:
        return True
    at_zero, at_one = -mean[0] / std[0], (1 - mean[0]) / std[0]
    masks = (at_zero, at_one) == (1, 0) or (max(at_zero, at_one) == 0 and min(at_zero, at_one) <= -1000)
    indexes = bool(consumers) and all(
        each.type == "Convert" and each.op.get_output_element_type(0).bitwidth > 16 for each in consumers
    )
    return not (masks or indexes) and may_be_normalized(query, chain.parameter)


def may_be_normalized(query: GraphQuery, parameter: str) -> bool:
    """False if the input's type, shape or name suggests token ids, a mask or a scalar setting."""
    element = query.element_type((parameter, 0))
    discrete = query.rank((parameter, 0)) == 0 or (element.is_integral() and element.bitwidth > 16)
    return not (discrete or _NEVER_NORMALIZED.search(input_name(query.graph, parameter)))


def unrecognized_arithmetic(
    graph: Graph, parameter: str, chain: Chain | None, is_inner: Callable[[str], bool]
) -> str | None:
    """A clause for messages that names the first arithmetic before the weights that is not in `chain`.

    The network begins at a node of an inner normalization, for which `is_inner` is true.
    """
    query = GraphQuery(graph)
    if not may_be_normalized(query, parameter):
        return None
    reached = [chain.end if chain else (parameter, 0)]
    visited: set[str] = set()
    for ref in reached:
        for record in data_path.live_consumers(query, ref):
            looks_up = record.type == "Gather" and record.sources[0] != ref
            mixes = record.type in ARITHMETIC and not query.operands(record)
            in_network = record.type in data_path.LAYERS or looks_up or mixes or is_inner(record.name)
            if in_network or record.name in visited or len(visited) == data_path.MAX_PATH_LENGTH:
                continue
            visited.add(record.name)
            computes = record.type in ARITHMETIC or record.type == "BatchNormInference"
            if computes and query.element_type(ref).is_real():
                return (
                    f"{record.name!r} does arithmetic with constants before the first weights, in a form or "
                    "position that graphlab cannot express as a mean and std"
                )
            reached += graph.outputs(record.name)
    return None
