"""The run of operators after a model input that could be preprocessing, judged by structure alone."""

import re
from typing import Literal, NamedTuple

from graphlab.graph.graph import NodeRecord, TensorRef
from graphlab.normalization.edit.pad_and_clamp_values import Levels, bounds, fill
from graphlab.normalization.graph_view import Probe
from graphlab.normalization.input.layout_ops import MOVES, RESIZES, Labels, carry, pads
from graphlab.normalization.input.slices import Pick, advanced_indexing, picks
from graphlab.opset.traits import ARITHMETIC, CLAMPS, CONVOLUTIONS, SELECTIONS

Role = Literal["arithmetic", "convert", "quantize", "move", "join"]

LONGEST_RUN = 256
"""Far beyond any real preprocessing. It keeps loading quick whatever follows the input."""

STATED_AXIS = "graphlab_channel_axis"
"""The `rt_info` key of an added normalization, which must be found whatever its input looks like."""

# Constants broadcast from the last axis, so made-up axes can stand in for an unknown rank.
_ANY_RANK = 8


class Link(NamedTuple):
    """One operator on the way, or a Concat with the strands that lead to it from one tensor."""

    role: Role
    record: NodeRecord
    source: TensorRef
    output: TensorRef
    strands: tuple[tuple["Link", ...], ...] = ()
    chosen: dict[int, Pick] | None = None
    """What it selects from each axis of the source, if it is a selection that can be read."""
    before: tuple[str, ...] = ()
    """The nodes before `entry`, where it takes several to spell one selection."""
    levels: Levels = ()
    """What a move pads with or clamps to. It would not shift along with the values."""

    @property
    def names(self) -> list[str]:
        inner = (link.record.name for strand in self.strands for link in strand)
        return [*self.before, *dict.fromkeys(inner), self.record.name]

    @property
    def stated_axis(self) -> int | None:
        """Its channel axis from the end, or 0 for none, if `add_normalization` made it."""
        notes = self.record.op.get_rt_info()
        stated = str(notes[STATED_AXIS].value) if STATED_AXIS in notes else ""
        return int(stated) if re.fullmatch(r"0|-\d+", stated) else None

    def does(self, role: Role) -> bool:
        return self.role == role or any(link.role == role for strand in self.strands for link in strand)


class Run(NamedTuple):
    """Links in a row. `labels` are those of each link's source, and then of the end."""

    links: list[Link]
    labels: list[Labels]
    end: TensorRef
    consumers: list[NodeRecord]


def data_port(record: NodeRecord) -> int:
    # The first version of BatchNormInference takes gamma and beta before the data.
    old = record.type == "BatchNormInference" and record.op.get_type_info().version_id == "opset1"
    return 2 if old else 0


def as_link(probe: Probe, record: NodeRecord, output: int = 0) -> Link | None:
    """The operator as a link, if its output holds the values of one tensor, moved, clamped or rescaled."""
    made = (record.name, output)
    if record.type in ARITHMETIC:
        operands = probe.operands(record)
        by_numpy = record.op.get_attributes()["auto_broadcast"] != "pdpd"
        return Link("arithmetic", record, operands[0], made) if operands and by_numpy else None
    if record.type in ("BatchNormInference", "Negative", "FakeQuantize"):
        others = list(record.sources)
        source = others.pop(data_port(record))
        role: Role = "quantize" if record.type == "FakeQuantize" else "arithmetic"
        return (
            Link(role, record, source, made) if all(probe.producer(ref).constant for ref in others) else None
        )
    if record.type == "Convert":
        old, new = record.op.get_input_element_type(0), record.op.get_output_element_type(0)
        widens = old.is_integral() and new.is_signed() and new.bitwidth > old.bitwidth
        keeps = old == new or widens or (new.is_real() and new.bitwidth >= 16)
        return Link("convert", record, record.sources[0], made) if keeps else None
    if record.type == "Concat" and len(record.sources) == 1:
        return Link("move", record, record.sources[0], made)
    if record.type in CLAMPS:
        clamped = bounds(probe, record)
        return Link("move", record, clamped[0], made, levels=clamped[1]) if clamped else None
    if record.type == "Pad" and pads(probe, record):
        levels = fill(probe, record)
        return Link("move", record, record.sources[0], made, levels=levels) if levels else None
    if record.type in MOVES and not (record.type in RESIZES and pads(probe, record)):
        chosen = picks(probe, record, output) if record.type in SELECTIONS else None
        return Link("move", record, record.sources[0], made, chosen=chosen)
    return None


def _next_link(probe: Probe, ref: TensorRef, consumers: list[NodeRecord]) -> Link | None:
    consumer = consumers[0]
    if len(consumers) > 1 or consumer.op.get_output_size() > 1 or consumer.sources.count(ref) > 1:
        return _join(probe, ref, consumers)
    if consumer.type == "Transpose" and (indexing := advanced_indexing(probe, consumer)):
        (*before, last), chosen = indexing
        return Link("move", last, ref, (last.name, 0), (), chosen, tuple(record.name for record in before))
    return as_link(probe, consumer)


def _join(probe: Probe, fork: TensorRef, consumers: list[NodeRecord]) -> Link | None:
    """The Concat at which all that reads `fork` comes together again, and nothing else does."""
    record = consumers[0]
    while record.type != "Concat":
        after = [consumer for ref in probe.graph.outputs(record.name) for consumer in probe.consumers(ref)]
        if not after or not as_link(probe, record):
            return None
        record = after[0]
    strands = []
    for ref in record.sources:
        strand: list[Link] = []
        while ref != fork:
            if not (link := as_link(probe, probe.producer(ref), ref[1])):
                return None
            strand.insert(0, link)
            ref = link.source
        strands.append(tuple(strand))
    join = Link("join", record, fork, (record.name, 0), tuple(strands))
    *pieces, _ = inside = join.names
    tensors = [fork, *(ref for name in pieces for ref in probe.graph.outputs(name))]
    closed = {consumer.name for ref in tensors for consumer in live_consumers(probe, ref)}.issubset(inside)
    return join if closed and probe.rank(fork) == probe.rank(join.output) else None


def live_consumers(probe: Probe, ref: TensorRef) -> list[NodeRecord]:
    dangling = probe.graph.dangling
    return [consumer for consumer in probe.consumers(ref) if consumer.name not in dangling]


def input_labels(probe: Probe, ref: TensorRef) -> Labels:
    rank = probe.rank(ref)
    return tuple(range(-(_ANY_RANK if rank is None else rank), 0))


def follow(probe: Probe, ref: TensorRef, labels: Labels, first: NodeRecord | None = None) -> Run:
    """The links after a tensor, for as long as all of its values take one way. `first` picks the way."""
    links: list[Link] = []
    trail = [labels]
    while consumers := [first] if first else live_consumers(probe, ref):
        link, first = _next_link(probe, ref, consumers), None
        if not link or link.source != ref or len(links) == LONGEST_RUN:
            break
        if link.role == "move" and link.record.type not in CLAMPS:
            moved = labels if link.before else carry(probe, link.record, labels)
        elif probe.rank(ref) is None:
            moved = None if link.role == "join" or link.record.type == "BatchNormInference" else labels
        else:
            moved = (None,) * ((probe.rank(link.output) or 0) - len(labels)) + labels
        if moved is None:
            break
        links.append(link)
        trail.append(labels := moved)
        ref = link.output
    return Run(links, trail, ref, consumers)


def is_layer(probe: Probe, record: NodeRecord, ref: TensorRef) -> bool:
    """Whether the operator multiplies this tensor by weights."""
    weighted = record.type in CONVOLUTIONS or record.type == "MatMul"
    return (
        weighted
        and record.sources[0] == ref
        and (record.type != "MatMul" or probe.producer(record.sources[1]).constant)
    )
