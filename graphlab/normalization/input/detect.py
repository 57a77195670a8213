"""Input normalization, found by following an input's values and composing what is done to them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from graphlab.errors import EditRejected
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.graph.names import input_name
from graphlab.graph.shape_subgraphs import with_shape_subgraphs
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.chain import Link, Run, follow, input_labels, is_layer
from graphlab.normalization.input.channel_axis import MOST_COLOURS, find_channels
from graphlab.normalization.input.formula import NOTHING, Formula, Quantize
from graphlab.normalization.input.formula_steps import is_real, plain_quantizer, selected_channels, through
from graphlab.normalization.input.layout_ops import RESIZES, Labels
from graphlab.opset.dtypes import holding_dtype, numpy_dtype, type_name
from graphlab.opset.traits import RESHAPES

_NOT_A_SIGNAL = re.compile(r"(?<![a-z])(masks?|ids?|tokens?|positions?|lengths?)(?![a-z])", re.IGNORECASE)
_ACTIVATIONS = frozenset(
    {"Relu", "PRelu", "Elu", "Selu", "Gelu", "Swish", "HSwish", "Mish", "Sigmoid", "HSigmoid", "Tanh"}
    | {"Softmax", "LogSoftmax"}
)


class Entrance(NamedTuple):
    """The channels as they reach a link."""

    place: int | None
    """Their axis from the end, if it can still be told."""
    width: int | None


@dataclass(frozen=True, eq=False)
class Chain:
    """The way from a model input to the end of its normalization."""

    parameter: str
    rank: int | None
    run: Run
    """All the links after the input, which may go on past the normalization."""
    length: int
    taken: Mapping[TensorRef, Entrance]
    """The outputs of the links whose work the formula does. The others convert or move values."""
    formula: Formula
    exact: bool

    @property
    def links(self) -> list[Link]:
        return self.run.links[: self.length]

    @property
    def end(self) -> TensorRef:
        return self.links[-1].output

    def after(self, probe: Probe, at: int) -> Formula:
        """What the formula does after the link at that position."""
        later = [
            (link, self.taken[link.output]) for link in self.links[at + 1 :] if link.output in self.taken
        ]
        width = later[0][1].width if later else None
        rest = replace(self.formula, channels=width, picked=None, stages=(NOTHING,))
        for link, (place, _) in later:
            if link.role == "move":
                step: Formula | None = rest.pick(selected_channels(probe, link, place, rest.width) or ())
            elif link.role == "quantize" and (plain := plain_quantizer(probe, link)):
                step = rest.then(plain)
            else:
                step = through(probe, link, rest, place, narrow=True)
            if step is None:
                raise EditRejected(f"the numbers after {self.run.links[at].record.name!r} are out of range")
            rest = step
        return rest

    def names(self, graph: Graph) -> list[str]:
        """The nodes from the first that converts or normalizes, in topological order."""
        acts = [link.role == "convert" or link.output in self.taken for link in self.links]
        links = self.links[acts.index(True) :]
        names = with_shape_subgraphs(graph, (name for link in links for name in link.names), set())
        return list(names) if len(names) == len(links) else graph.sorted(names)


def find_chain(graph: Graph, parameter: str) -> Chain | None:
    """The normalization of one model input, if one is visible."""
    probe, start = Probe(graph), (parameter, 0)
    if type_name(graph.output(start).get_element_type()) in ("boolean", "string"):
        return None
    run = follow(probe, start, input_labels(probe, start))
    if (chain := _along(probe, parameter, run)) or len(run.consumers) < 2:
        return chain
    # The raw values may also go round the network, as in super-resolution. A branch that leads straight
    # into a layer is then still the normalization; any other is more likely part of an activation.
    found = []
    for consumer in run.consumers:
        rest = follow(probe, run.end, run.labels[-1], consumer)
        whole = Run(run.links + rest.links, run.labels + rest.labels[1:], rest.end, rest.consumers)
        if _feeds_layer(probe, whole):
            found.append(_along(probe, parameter, whole))
    return found[0] if len(found) == 1 else None


def _feeds_layer(probe: Probe, run: Run) -> bool:
    return any(is_layer(probe, consumer, run.end) for consumer in run.consumers)


def _along(probe: Probe, parameter: str, run: Run) -> Chain | None:
    if all(link.role in ("convert", "quantize") for link in run.links):
        return None
    element = probe.graph.output((parameter, 0)).get_element_type()
    dtype = (numpy_dtype(element) if element.is_real() else None) or np.dtype(np.float32)
    start = Formula(dtype, *find_channels(probe, parameter, run))
    chain = _compose(probe, parameter, run, start, may_resize=False)
    shape = probe.shape((parameter, 0))
    if shape and start.axis and shape[start.axis]:
        # Dropping or repeating channels is taken along only if per-channel arithmetic depends on it,
        # since removing it changes the shape of the input.
        longer = _compose(probe, parameter, run, start, may_resize=True)
        chain = longer if longer and longer.length > (chain.length if chain else 0) else chain
    if viewed := _in_view(probe, parameter, run, dtype):
        chain = viewed if viewed.length > (chain.length if chain else 0) else chain
    if chain is None:
        return None
    mean, std = chain.formula.overall
    acts = chain.formula.order or mean.any() or np.any(std != 1)
    return chain if acts and _is_signal(probe, chain) and not _ends_a_layer(probe, chain) else None


def _in_view(probe: Probe, parameter: str, run: Run, dtype: np.dtype) -> Chain | None:
    """The chain of a flat input, whose colours get an axis only from a Reshape."""
    for at, link in enumerate(run.links, 1):
        if link.before or link.role == "join" or (link.role == "move" and link.record.type not in RESHAPES):
            break
        if link.record.type != "Reshape" or not (shape := probe.shape(link.output)):
            continue
        rest = follow(probe, link.output, input_labels(probe, link.output))
        axis, channels = find_channels(probe, link.record.name, rest)
        if not axis or len(shape) < 3 or None in shape[axis:] or not 1 < (channels or 0) <= MOST_COLOURS:
            continue
        unlabelled: list[Labels] = [(None,) * len(labels) for labels in run.labels[:at]]
        whole = Run(run.links[:at] + rest.links, unlabelled + rest.labels, rest.end, rest.consumers)
        start = Formula(dtype, axis, channels, view=tuple(size or 0 for size in shape[axis:]))
        return _compose(probe, parameter, whole, start, may_resize=False)
    return None


def _compose(probe: Probe, parameter: str, run: Run, formula: Formula, *, may_resize: bool) -> Chain | None:
    """The longest start of the run that a formula describes, and that ends in arithmetic or reordering."""
    rank = probe.rank((parameter, 0))
    element = probe.graph.output((parameter, 0)).get_element_type()
    narrow = element.bitwidth <= 16
    chain, exact, lost, halved = None, True, False, False
    taken: dict[TensorRef, Entrance] = {}
    waiting: dict[TensorRef, tuple[Quantize, Entrance]] = {}
    for length, (link, labels) in enumerate(zip(run.links, run.labels, strict=False), 1):
        visible = formula.axis and formula.axis in labels and not lost
        place = labels.index(formula.axis) - len(labels) if visible else None
        entrance, made = Entrance(place, formula.width), probe.graph.output(link.output).get_element_type()
        halved = halved or (made.is_real() and made.bitwidth == 16 and link.does("arithmetic"))
        if link.role == "convert":
            exact = exact and not (element.is_real() and made.bitwidth == 16 and made != element)
            continue
        if link.role == "quantize" and (plain := plain_quantizer(probe, link)):
            # It belongs to the normalization only if more arithmetic follows.
            waiting[link.output] = plain, entrance
            continue
        if link.role == "move":
            exact = exact and (link.record.type not in RESIZES or is_real(probe, link))
            if place is None or not link.chosen or place + len(labels) not in link.chosen:
                continue
            positions = selected_channels(probe, link, place, formula.width)
            if positions == list(range(formula.width or 0)):
                continue
            drops = link.chosen[place + len(labels)].drops
            if not positions or drops or not (may_resize or _is_permutation(positions, formula.width)):
                lost = True
                continue
            after: Formula | None = formula.pick(positions)
        else:
            if link.does("arithmetic") or link.does("quantize"):
                for ref, (quantize, reached) in waiting.items():
                    formula, taken[ref] = formula.then(quantize), reached
                waiting = {}
            after = through(probe, link, formula, place, narrow=narrow)
        if after is None or (after.width != formula.width and not may_resize):
            break
        formula = after
        taken[link.output] = entrance
        if (
            link.does("arithmetic")
            and element.is_real()
            and made.is_real()
            and made.bitwidth > element.bitwidth
        ):
            # The input's own type would round the normalized values, which the model does not.
            formula = replace(formula, dtype=holding_dtype(made))
        if _can_end(probe, link, formula):
            whole = exact and not formula.quantized and (not halved or _never_rounds(formula))
            chain = Chain(parameter, rank, run, length, dict(taken), formula, whole)
    return chain


def _never_rounds(formula: Formula) -> bool:
    """Whether it only reorders and scales by powers of two, which is exact even in 16 bits."""
    mean, std = formula.overall
    return not mean.any() and bool(np.all(np.abs(np.frexp(std)[0]) == 0.5))


def _is_permutation(positions: list[int] | tuple[int, ...], count: int | None) -> bool:
    return sorted(positions) == list(range(count or 0))


def _can_end(probe: Probe, link: Link, formula: Formula) -> bool:
    if link.does("arithmetic"):
        return is_real(probe, link)
    return link.role != "quantize" and _is_permutation(formula.picked or (), formula.channels)


def _ends_a_layer(probe: Probe, chain: Chain) -> bool:
    """A model that was cut after a convolution starts with that layer's bias or batch norm."""
    wide = max(each.size for each in chain.formula.overall) > MOST_COLOURS
    return wide and not _feeds_layer(probe, chain.run) and any(map(_follows_a_layer, chain.run.consumers))


def _follows_a_layer(consumer: NodeRecord) -> bool:
    """An activation, or the sum with a skip connection."""
    return consumer.type in _ACTIVATIONS or consumer.type == "Add"


def _is_signal(probe: Probe, chain: Chain) -> bool:
    """False for token ids, masks and single settings, whose arithmetic looks the same."""
    (mean, std), consumers = chain.formula.overall, chain.run.consumers
    added = any(link.stated_axis is not None for link in chain.links)
    if added or _feeds_layer(probe, chain.run) or mean.size > 1 or std.size > 1:
        return True
    at_zero, at_one = -mean[0] / std[0], (1 - mean[0]) / std[0]
    masks = (at_zero, at_one) == (1, 0) or (max(at_zero, at_one) == 0 and min(at_zero, at_one) <= -1000)
    indexes = bool(consumers) and all(
        consumer.type == "Convert" and consumer.op.get_output_element_type(0).bitwidth > 16
        for consumer in consumers
    )
    return not (masks or indexes) and may_be_signal(probe, chain.parameter)


def may_be_signal(probe: Probe, parameter: str) -> bool:
    """False if the input's type, shape or name is that of token ids, a mask or a single setting."""
    element = probe.graph.output((parameter, 0)).get_element_type()
    counts = probe.rank((parameter, 0)) == 0 or (element.is_integral() and element.bitwidth > 16)
    return not (counts or _NOT_A_SIGNAL.search(input_name(probe.graph, parameter)))
