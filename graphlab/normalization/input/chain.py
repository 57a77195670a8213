"""The run of operators after a model input that could be preprocessing, judged by structure alone."""

import re
from typing import Literal, NamedTuple

from graphlab.graph.graph import Entry, Ref
from graphlab.normalization.edit.pad_and_clamp_values import CLAMPS, Levels, bounds, fill
from graphlab.normalization.graph_view import ARITHMETIC, CONVOLUTIONS, Probe
from graphlab.normalization.input.layout_ops import MOVES, RESIZES, Labels, carry, pads
from graphlab.normalization.input.slices import SELECTIONS, Pick, advanced_indexing, picks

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
    entry: Entry
    source: Ref
    output: Ref
    strands: tuple[tuple["Link", ...], ...] = ()
    chosen: dict[int, Pick] | None = None
    """What it selects from each axis of the source, if it is a selection that can be read."""
    before: tuple[str, ...] = ()
    """The nodes before `entry`, where it takes several to spell one selection."""
    levels: Levels = ()
    """What a move pads with or clamps to. It would not shift along with the values."""

    @property
    def names(self) -> list[str]:
        inner = (link.entry.name for strand in self.strands for link in strand)
        return [*self.before, *dict.fromkeys(inner), self.entry.name]

    @property
    def stated_axis(self) -> int | None:
        """Its channel axis from the end, or 0 for none, if `add_normalization` made it."""
        notes = self.entry.op.get_rt_info()
        stated = str(notes[STATED_AXIS].value) if STATED_AXIS in notes else ""
        return int(stated) if re.fullmatch(r"0|-\d+", stated) else None

    def does(self, role: Role) -> bool:
        return self.role == role or any(link.role == role for strand in self.strands for link in strand)


class Run(NamedTuple):
    """Links in a row. `labels` are those of each link's source, and then of the end."""

    links: list[Link]
    labels: list[Labels]
    end: Ref
    readers: list[Entry]


def data_port(entry: Entry) -> int:
    # The first version of BatchNormInference takes gamma and beta before the data.
    old = entry.type == "BatchNormInference" and entry.op.get_type_info().version_id == "opset1"
    return 2 if old else 0


def as_link(probe: Probe, entry: Entry, output: int = 0) -> Link | None:
    """The operator as a link, if its output holds the values of one tensor, moved, clamped or rescaled."""
    made = (entry.name, output)
    if entry.type in ARITHMETIC:
        operands = probe.operands(entry)
        by_numpy = entry.op.get_attributes()["auto_broadcast"] != "pdpd"
        return Link("arithmetic", entry, operands[0], made) if operands and by_numpy else None
    if entry.type in ("BatchNormInference", "Negative", "FakeQuantize"):
        others = list(entry.sources)
        source = others.pop(data_port(entry))
        role: Role = "quantize" if entry.type == "FakeQuantize" else "arithmetic"
        return Link(role, entry, source, made) if all(probe.maker(ref).constant for ref in others) else None
    if entry.type == "Convert":
        old, new = entry.op.get_input_element_type(0), entry.op.get_output_element_type(0)
        widens = old.is_integral() and new.is_signed() and new.bitwidth > old.bitwidth
        keeps = old == new or widens or (new.is_real() and new.bitwidth >= 16)
        return Link("convert", entry, entry.sources[0], made) if keeps else None
    if entry.type == "Concat" and len(entry.sources) == 1:
        return Link("move", entry, entry.sources[0], made)
    if entry.type in CLAMPS:
        clamped = bounds(probe, entry)
        return Link("move", entry, clamped[0], made, levels=clamped[1]) if clamped else None
    if entry.type == "Pad" and pads(probe, entry):
        levels = fill(probe, entry)
        return Link("move", entry, entry.sources[0], made, levels=levels) if levels else None
    if entry.type in MOVES and not (entry.type in RESIZES and pads(probe, entry)):
        chosen = picks(probe, entry, output) if entry.type in SELECTIONS else None
        return Link("move", entry, entry.sources[0], made, chosen=chosen)
    return None


def _next_link(probe: Probe, ref: Ref, readers: list[Entry]) -> Link | None:
    reader = readers[0]
    if len(readers) > 1 or reader.op.get_output_size() > 1 or reader.sources.count(ref) > 1:
        return _join(probe, ref, readers)
    if reader.type == "Transpose" and (indexing := advanced_indexing(probe, reader)):
        (*before, last), chosen = indexing
        return Link("move", last, ref, (last.name, 0), (), chosen, tuple(entry.name for entry in before))
    return as_link(probe, reader)


def _join(probe: Probe, fork: Ref, readers: list[Entry]) -> Link | None:
    """The Concat at which all that reads `fork` comes together again, and nothing else does."""
    entry = readers[0]
    while entry.type != "Concat":
        after = [reader for ref in probe.graph.outputs(entry.name) for reader in probe.readers(ref)]
        if not after or not as_link(probe, entry):
            return None
        entry = after[0]
    strands = []
    for ref in entry.sources:
        strand: list[Link] = []
        while ref != fork:
            if not (link := as_link(probe, probe.maker(ref), ref[1])):
                return None
            strand.insert(0, link)
            ref = link.source
        strands.append(tuple(strand))
    join = Link("join", entry, fork, (entry.name, 0), tuple(strands))
    *pieces, _ = inside = join.names
    tensors = [fork, *(ref for name in pieces for ref in probe.graph.outputs(name))]
    closed = {reader.name for ref in tensors for reader in live_readers(probe, ref)}.issubset(inside)
    return join if closed and probe.rank(fork) == probe.rank(join.output) else None


def live_readers(probe: Probe, ref: Ref) -> list[Entry]:
    loose = probe.graph.loose
    return [reader for reader in probe.readers(ref) if reader.name not in loose]


def input_labels(probe: Probe, ref: Ref) -> Labels:
    rank = probe.rank(ref)
    return tuple(range(-(_ANY_RANK if rank is None else rank), 0))


def follow(probe: Probe, ref: Ref, labels: Labels, first: Entry | None = None) -> Run:
    """The links after a tensor, for as long as all of its values take one way. `first` picks the way."""
    links: list[Link] = []
    trail = [labels]
    while readers := [first] if first else live_readers(probe, ref):
        link, first = _next_link(probe, ref, readers), None
        if not link or link.source != ref or len(links) == LONGEST_RUN:
            break
        if link.role == "move" and link.entry.type not in CLAMPS:
            moved = labels if link.before else carry(probe, link.entry, labels)
        elif probe.rank(ref) is None:
            moved = None if link.role == "join" or link.entry.type == "BatchNormInference" else labels
        else:
            moved = (None,) * ((probe.rank(link.output) or 0) - len(labels)) + labels
        if moved is None:
            break
        links.append(link)
        trail.append(labels := moved)
        ref = link.output
    return Run(links, trail, ref, readers)


def is_layer(probe: Probe, entry: Entry, ref: Ref) -> bool:
    """Whether the operator multiplies this tensor by weights."""
    weighted = entry.type in CONVOLUTIONS or entry.type == "MatMul"
    return (
        weighted
        and entry.sources[0] == ref
        and (entry.type != "MatMul" or probe.maker(entry.sources[1]).constant)
    )
