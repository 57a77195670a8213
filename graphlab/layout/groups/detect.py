"""Finding the groups of a model: from the scopes in its names, and from what repeats."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

import networkx as nx

from graphlab.graph.blocks import SMALLEST, find_blocks
from graphlab.graph.scopes import scopes
from graphlab.layout.display_graph import Flow
from graphlab.layout.groups.tree import Nest
from graphlab.opset.traits import CONTROL_FLOW

DEEPEST_SCOPE = 16
FLAT = 100
"""A model or body with no more boxes than this is not searched for blocks."""
LONG_LEVEL = 40
WIDEST_LEVEL, BUNDLE = 300, 100
LARGEST_SIDE = 150
SHARED = "shared tensors"
ENDS = frozenset({"Parameter", "Result"})

Path = tuple[str, ...]
Unit = tuple[str, list[str]]
"""A title and its boxes; a single box has no title."""


class Divider:
    """Splits the boxes of one model or body into nests, from the top down."""

    def __init__(self, flow: Flow, together: dict[str, int], home: dict[str, Nest]) -> None:
        self.flow, self.together, self.home = flow, together, home
        records = flow.graph.records
        self.sources = {name: self._sources(name) for name in flow.names}
        self.counted = {n for n in flow.names if n not in flow.quiet and records[n].type not in ENDS}
        self.paths = self._paths()
        self.keys: Counter[str] = Counter()

    def _sources(self, name: str) -> list[str]:
        records = self.flow.graph.records
        if records[name].type in CONTROL_FLOW:
            return [source for source, _ in records[name].sources if source in self.flow.position]
        return [] if records[name].type == "Parameter" else self.flow.wired_sources(name)

    def _paths(self) -> dict[str, Path]:
        flow, records, stated = self.flow, self.flow.graph.records, scopes(self.flow.graph)
        split = {scope: tuple(scope.split(".")[:DEEPEST_SCOPE]) for scope in set(stated.values())}
        split[""] = ()
        paths = {name: split[stated[name]] for name in flow.names}
        for name in reversed(flow.names):
            kind, consumers = records[name].type, [link.consumer for link in flow.outgoing[name]]
            if kind in ENDS:
                continue
            if consumers and (name in flow.quiet or kind == "ReadValue"):
                # Converters merge equal shape arithmetic, so that its name may be that of any layer.
                paths[name] = paths[min(consumers, key=flow.position.__getitem__)]
            elif not paths[name] or kind == "Assign":
                near = [paths[each] for each in self.sources[name] + consumers]
                paths[name] = _shared_start(near) if near and self.sources[name] else ()
        for side in self._side_computations():
            consumers = [
                link.consumer for name in side for link in flow.outgoing[name] if link.consumer not in side
            ]
            base = _shared_start([paths[name] for name in consumers])
            for name in side:
                paths[name] = (*base, SHARED, *paths[name])
        return paths

    def _side_computations(self) -> list[set[str]]:
        """The small pieces that only serve to make hubs, such as an attention mask and rotary tables."""
        flow, records = self.flow, self.flow.graph.records
        side, hubs = nx.Graph(), {name for name, _ in flow.hubs}
        for name in reversed(flow.names) if hubs else ():
            consumers = [link.target for link in flow.outgoing[name] if link not in flow.stubs]
            data = [consumer for consumer in consumers if records[consumer].type != "ShapeOf"]
            serves = name in hubs or (data and all(consumer in side for consumer in data))
            if serves and records[name].type not in ENDS and records[name].parent is None:
                side.add_edges_from([(name, name), *((name, each) for each in consumers if each in side)])
        largest = min(LARGEST_SIDE, len(flow.names) // 4)
        return [piece for piece in nx.connected_components(side) if len(piece) <= largest]

    def size(self, names: Iterable[str]) -> int:
        return len(self.counted.intersection(names))

    def divide(self, top: Nest, names: list[str]) -> None:
        whole, searched = self.size(names), len(names) > FLAT
        pending = [(top, names)]
        while pending:
            nest, members = pending.pop()
            parts = self._by_scope(members, whole)
            units = self._in_order(members, parts)
            singles = sum(len(unit) == 1 for _, unit in units)
            if searched and nest.kind != "block" and singles > (LONG_LEVEL if nest is top else FLAT):
                units = self._blocks(units)
            self._settle(nest, units, pending)

    def _by_scope(self, members: list[str], whole: int) -> list[Unit]:
        """The members' next scopes. What a title uses up is taken off the front of `paths`."""
        paths, size = self.paths, self.size(members)
        while True:
            parts = self._heads(members)
            wrapper = next(
                (
                    part
                    for head, part in parts.items()
                    if (count := self.size(part))
                    and (count >= 0.8 * whole or size - count < SMALLEST)
                    and not self._is_list(part)
                    and head != SHARED
                ),
                None,
            )
            if not wrapper:
                break
            for name in wrapper:
                paths[name] = paths[name][1:]
        titled = []
        for head, part in parts.items():
            listed = self._is_list(part)
            for name in part:
                paths[name] = paths[name][1:]
            for number, piece in self._heads(part).items() if listed else [("", part)]:
                start = _shared_start([paths[name] for name in piece])
                if len(start) > listed and self._is_list(piece, len(start)):
                    start = start[:-1]
                for name in piece if start else ():
                    paths[name] = paths[name][len(start) :]
                if SHARED in (head, number) and len(piece) >= SMALLEST:
                    titled.append((SHARED, piece))
                elif self.size(piece) >= SMALLEST:
                    titled.append((".".join([head, *start]) or ".", piece))
        return titled

    def _heads(self, names: list[str]) -> dict[str, list[str]]:
        parts = defaultdict(list)
        for name in names:
            if path := self.paths[name]:
                parts[path[0]].append(name)
        return parts

    def _is_list(self, part: list[str], depth: int = 1) -> bool:
        """Whether the scope is no more than a list of layers, which then stand for themselves."""
        numbers = {step for name in part for step in self.paths[name][depth : depth + 1]} - {SHARED}
        if len(numbers) < 2 or not all(map(str.isdecimal, numbers)):
            return False
        return self.size(part) >= SMALLEST * len(numbers)

    def _in_order(self, members: list[str], parts: list[Unit]) -> list[Unit]:
        """Parts and single boxes in topological order. A part that is left and entered again is split."""
        if not parts:
            return [("", [name]) for name in members]
        unit = {name: (index, 0) for index, name in enumerate(members)}
        titles = {}
        for title, part in parts:
            # Numbered by its last box, a part comes after what feeds its middle.
            titles[unit[part[-1]][0]] = title
            unit.update(dict.fromkeys(part, unit[part[-1]]))
        try:
            TopologicalSorter(self._feeders(members, unit)).prepare()
        except CycleError:
            self._split_cycles(members, unit)
        held = defaultdict(list)
        for name in members:
            held[unit[name]].append(name)
        found: list[Unit] = []
        for key in _depth_first(self._feeders(members, unit)):
            title = titles.get(key[0], "")
            if title == SHARED or (title and self.size(held[key]) >= SMALLEST):
                found.append((title, held[key]))
            else:
                found += [("", [name]) for name in held[key]]
        return found

    def _feeders(self, members: list[str], unit: dict[str, tuple[int, int]]) -> dict[tuple, set[tuple]]:
        feeders: dict[tuple, set[tuple]] = {unit[name]: set() for name in members}
        records = self.flow.graph.records
        for name in members:
            if records[name].type != "ShapeOf":
                own = unit[name]
                feeders[own].update([unit[s] for s in self.sources[name] if unit.get(s, own) != own])
        return feeders

    def _split_cycles(self, members: list[str], unit: dict[str, tuple[int, int]]) -> None:
        knots = nx.strongly_connected_components(nx.DiGraph(self._feeders(members, unit)))
        knot = {key[0]: number for number, keys in enumerate(knots) for key in keys}
        for name in members:
            own = unit[name][0]
            before = [unit[source] for source in self.sources[name] if source in unit]
            crossings = [stage + (other != own) for other, stage in before if knot[other] == knot[own]]
            unit[name] = (own, max(crossings, default=0))

    def _blocks(self, units: list[Unit]) -> list[Unit]:
        """Merge the units of each block that `find_blocks` sees."""
        records, flow = self.flow.graph.records, self.flow
        aside = [unit for unit in units if unit[0] == SHARED or records[unit[1][0]].type in ENDS]
        # Quiet boxes join the block of their first consumer afterwards: merged ones would hide the repeats.
        loud = [(title, names) for title, names in units if title != SHARED and self.size(names)]
        at = {name: index for index, (_, names) in enumerate(loud) for name in names}
        blocks = find_blocks(
            [records[names[-1]].type if len(names) == 1 else len(names) for _, names in loud],
            [self.size(names) for _, names in loud],
            *self._ties(loud, at),
        )
        owner = list(range(len(loud)))
        merged = [(title, list(names)) for title, names in loud]
        for number, block in enumerate(blocks, 1):
            owner[block.start : block.stop] = [block.start] * len(block)
            merged[block.start] = (f"block {number}", [name for index in block for name in loud[index][1]])
        for name in reversed([names[0] for title, names in units if not title and names[0] in flow.quiet]):
            consumers = [at[link.consumer] for link in flow.outgoing[name] if link.consumer in at]
            if consumers:
                at[name] = min(consumers)
            if consumers and merged[owner[at[name]]][0]:
                merged[owner[at[name]]][1].append(name)
            else:
                aside.append(("", [name]))
        position = flow.position.__getitem__
        kept = [(merged[index][0], sorted(merged[index][1], key=position)) for index in dict.fromkeys(owner)]
        return sorted(aside + kept, key=lambda unit: position(unit[1][-1]))

    def _ties(self, units: list[Unit], at: dict[str, int]) -> tuple[list[int], set[int]]:
        """Where each unit is last read, and the positions at which no block may start."""
        last_read, outside = list(range(len(units))), defaultdict(list)
        for name, index in at.items():
            for source in self.sources[name]:
                if source in at:
                    last_read[at[source]] = max(last_read[at[source]], index)
                elif source not in self.flow.quiet:
                    outside[source].append(index)
        marks = [self.together.get(names[0], -index - 1) for index, (_, names) in enumerate(units)]
        glued = {index for index in range(1, len(units)) if marks[index] == marks[index - 1]}
        for consumers in outside.values():
            if max(consumers) - min(consumers) < LONG_LEVEL:
                glued.update(range(min(consumers) + 1, max(consumers) + 1))
        return last_read, glued

    def _settle(
        self, nest: Nest, units: list[Unit], pending: list[tuple[Nest, list[str]]], first: int = 1
    ) -> None:
        if len(units) > WIDEST_LEVEL:
            step = BUNDLE
            while len(units) > step * WIDEST_LEVEL:
                step *= BUNDLE
            for start in range(0, len(units), step):
                bundle = units[start : start + step]
                title = f"parts {first + start:,} to {first + start + len(bundle) - 1:,}"
                self._settle(self._nest(nest, title, "bundle"), bundle, pending, first + start)
            return
        for title, names in units:
            if not title:
                self.home[names[0]] = nest
            else:
                kind = "side" if title == SHARED else "block" if title.startswith("block ") else "scope"
                pending.append((self._nest(nest, title, kind), names))

    def _nest(self, parent: Nest, title: str, kind: str) -> Nest:
        key = f"{parent.key}/{title}"
        self.keys[key] += 1
        again = f" ({self.keys[key]})" if self.keys[key] > 1 else ""
        return Nest(key + again, title + again, parent, kind, title[-1].isdecimal())


def _shared_start(paths: list[Path]) -> Path:
    if not paths:
        return ()
    low, high = min(paths), max(paths)
    return low[: next((i for i, (a, b) in enumerate(zip(low, high, strict=False)) if a != b), len(low))]


def _depth_first(feeders: dict[tuple, set[tuple]]) -> list[tuple]:
    """A topological order that is as near to the keys' own as can be."""
    done: dict[tuple, None] = {}
    for key in sorted(feeders):
        stack = [key]
        while stack:
            if waiting := [feeder for feeder in feeders[stack[-1]] if feeder not in done]:
                stack += sorted(waiting, reverse=True)
            else:
                done[stack.pop()] = None
    return list(done)
