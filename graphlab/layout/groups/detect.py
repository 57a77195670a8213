"""Finds the groups of a model from the scopes in its node names, and from repeated blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

import networkx as nx

from graphlab.graph.repeats import MIN_BLOCK, find_blocks
from graphlab.graph.scopes import scopes
from graphlab.graph.traversal import post_order
from graphlab.layout.display_graph import DisplayGraph
from graphlab.layout.groups.group import Group
from graphlab.opset.traits import CONTROL_FLOW

MAX_SCOPE_DEPTH = 16
FLAT = 100
"""A model or body with no more boxes than this is not searched for blocks."""
LONG_LEVEL = 40
MAX_CHILDREN, BUNDLE = 300, 100
MAX_SHARED = 150
SHARED = "shared tensors"
INTERFACE = frozenset({"Parameter", "Result"})

Path = tuple[str, ...]
Unit = tuple[str, list[str]]
"""A title and its nodes. A single node has an empty title."""


class GroupDetector:
    """Splits the nodes of one model or body into groups, outermost first."""

    def __init__(self, display: DisplayGraph, normalization_ids: dict[str, int]) -> None:
        self.display, self.normalization_ids = display, normalization_ids
        self.types = {name: display.graph.records[name].type for name in display.names}
        self.group_of: dict[str, Group] = {}
        self.sources = {name: self._sources(name) for name in display.names}
        self.counted = {n for n in display.names if self.types[n] not in INTERFACE} - display.shape_nodes
        self.paths = self._paths()
        self.keys: Counter[str] = Counter()

    def _sources(self, name: str) -> list[str]:
        if self.types[name] in CONTROL_FLOW:
            return [source for source, _ in self.display.graph.records[name].sources if source in self.types]
        return [] if self.types[name] == "Parameter" else self.display.wired_sources(name)

    def _paths(self) -> dict[str, Path]:
        display, scope_of = self.display, scopes(self.display.graph)
        split = {scope: tuple(scope.split(".")[:MAX_SCOPE_DEPTH]) for scope in set(scope_of.values())}
        split[""] = ()
        paths = {name: split[scope_of[name]] for name in display.names}
        for name in reversed(display.names):
            op_type, consumers = self.types[name], display.consumers(name)
            if op_type in INTERFACE:
                continue
            if consumers and (name in display.shape_nodes or op_type == "ReadValue"):
                # Converters merge equal shape subgraphs, so such a node may be named after any layer.
                paths[name] = paths[min(consumers, key=display.position.__getitem__)]
            elif not paths[name] or op_type == "Assign":
                near = [paths[each] for each in self.sources[name] + consumers]
                paths[name] = _common_prefix(near) if near and self.sources[name] else ()
        for shared in self._shared_subgraphs():
            outside = {consumer for name in shared for consumer in display.consumers(name)} - shared
            base = _common_prefix([paths[name] for name in outside])
            for name in shared:
                paths[name] = (*base, SHARED, *paths[name])
        return paths

    def _shared_subgraphs(self) -> list[set[str]]:
        """The small subgraphs that only compute high fan-out tensors, such as masks and rotary tables."""
        display, records = self.display, self.display.graph.records
        shared, high_fan_out = nx.Graph(), {name for name, _ in display.high_fan_out}
        for name in reversed(display.names) if high_fan_out else ():
            consumers = [link.target for link in display.outgoing[name] if link not in display.stubs]
            data = [consumer for consumer in consumers if records[consumer].type != "ShapeOf"]
            is_shared = name in high_fan_out or (data and all(consumer in shared for consumer in data))
            if is_shared and records[name].type not in INTERFACE and records[name].parent is None:
                shared.add_edges_from([(name, name), *((name, each) for each in consumers if each in shared)])
        largest = min(MAX_SHARED, len(display.names) // 4)
        return [subgraph for subgraph in nx.connected_components(shared) if len(subgraph) <= largest]

    def size(self, names: Iterable[str]) -> int:
        return len(self.counted.intersection(names))

    def detect(self, top: Group, names: list[str]) -> None:
        total, searched = self.size(names), len(names) > FLAT
        pending = [(top, names)]
        while pending:
            group, members = pending.pop()
            units = self._in_order(members, self._by_scope(members, total))
            singles = sum(len(unit) == 1 for _, unit in units)
            if searched and group.kind != "block" and singles > (LONG_LEVEL if group is top else FLAT):
                units = self._blocks(units)
            pending += self._assign(group, units)

    def _by_scope(self, members: list[str], total: int) -> list[Unit]:
        """Split the members by their next scope. The part used in a title is removed from `paths`."""
        paths, size = self.paths, self.size(members)

        def is_wrapper(head: str, part: list[str]) -> bool:
            """A scope that contains almost everything would be a useless group."""
            count = self.size(part)
            dominant = count > 0 and (count >= 0.8 * total or size - count < MIN_BLOCK)
            return dominant and head != SHARED and not self._is_list(part)

        parts = self._by_first_scope(members)
        while wrapper := next((part for head, part in parts.items() if is_wrapper(head, part)), None):
            self._drop_scopes(wrapper, 1)
            parts = self._by_first_scope(members)
        titled = []
        for head, part in parts.items():
            listed = self._is_list(part)
            self._drop_scopes(part, 1)
            for number, subgraph in self._by_first_scope(part).items() if listed else [("", part)]:
                start = _common_prefix([paths[name] for name in subgraph])
                if len(start) > listed and self._is_list(subgraph, len(start)):
                    start = start[:-1]
                self._drop_scopes(subgraph, len(start))
                if SHARED in (head, number) and len(subgraph) >= MIN_BLOCK:
                    titled.append((SHARED, subgraph))
                elif self.size(subgraph) >= MIN_BLOCK:
                    titled.append((".".join([head, *start]) or ".", subgraph))
        return titled

    def _drop_scopes(self, names: list[str], count: int) -> None:
        self.paths.update((name, self.paths[name][count:]) for name in names)

    def _by_first_scope(self, names: list[str]) -> dict[str, list[str]]:
        parts = defaultdict(list)
        for name in names:
            if path := self.paths[name]:
                parts[path[0]].append(name)
        return parts

    def _is_list(self, part: list[str], depth: int = 1) -> bool:
        """Whether the scope only lists numbered layers. Then each layer is a group, not the list."""
        numbers = {step for name in part for step in self.paths[name][depth : depth + 1]} - {SHARED}
        numbered = len(numbers) > 1 and all(map(str.isdecimal, numbers))
        return numbered and self.size(part) >= MIN_BLOCK * len(numbers)

    def _in_order(self, members: list[str], parts: list[Unit]) -> list[Unit]:
        """Parts and single nodes in topological order. A part that is on a cycle of parts is split."""
        if not parts:
            return [("", [name]) for name in members]
        unit = {name: (index, 0) for index, name in enumerate(members)}
        titles = {}
        for title, part in parts:
            # A part takes the position of its last node, so it comes after all its producers.
            titles[unit[part[-1]][0]] = title
            unit.update(dict.fromkeys(part, unit[part[-1]]))
        try:
            TopologicalSorter(self._predecessors(members, unit)).prepare()
        except CycleError:
            self._split_cycles(members, unit)
        contents = defaultdict(list)
        for name in members:
            contents[unit[name]].append(name)
        found: list[Unit] = []
        predecessors = self._predecessors(members, unit)
        # The topological order that is closest to the order of the keys.
        for key in post_order(sorted(predecessors), lambda key: sorted(predecessors[key])):
            title = titles.get(key[0], "")
            if title == SHARED or (title and self.size(contents[key]) >= MIN_BLOCK):
                found.append((title, contents[key]))
            else:
                found += [("", [name]) for name in contents[key]]
        return found

    def _predecessors(self, members: list[str], unit: dict[str, tuple[int, int]]) -> dict[tuple, set[tuple]]:
        predecessors: dict[tuple, set[tuple]] = {unit[name]: set() for name in members}
        for name in members:
            if self.types[name] != "ShapeOf":
                own = unit[name]
                predecessors[own].update([unit[s] for s in self.sources[name] if unit.get(s, own) != own])
        return predecessors

    def _split_cycles(self, members: list[str], unit: dict[str, tuple[int, int]]) -> None:
        components = nx.strongly_connected_components(nx.DiGraph(self._predecessors(members, unit)))
        component = {key[0]: number for number, keys in enumerate(components) for key in keys}
        for name in members:
            own = unit[name][0]
            before = [unit[source] for source in self.sources[name] if source in unit]
            stages = [stage + (other != own) for other, stage in before if component[other] == component[own]]
            unit[name] = (own, max(stages, default=0))

    def _blocks(self, units: list[Unit]) -> list[Unit]:
        """Merge the units of each block that `find_blocks` returns."""
        types, display = self.types, self.display
        ungrouped = [unit for unit in units if unit[0] == SHARED or types[unit[1][0]] in INTERFACE]
        # Shape nodes join their first consumer's block later: merged ones would hide the repeats.
        data_units = [(title, names) for title, names in units if title != SHARED and self.size(names)]
        at = {name: index for index, (_, names) in enumerate(data_units) for name in names}
        blocks = find_blocks(
            [types[names[-1]] if len(names) == 1 else len(names) for _, names in data_units],
            [self.size(names) for _, names in data_units],
            *self._block_constraints(data_units, at),
        )
        owner = list(range(len(data_units)))
        merged = [(title, list(names)) for title, names in data_units]
        for number, block in enumerate(blocks, 1):
            owner[block.start : block.stop] = [block.start] * len(block)
            members = [name for index in block for name in data_units[index][1]]
            merged[block.start] = (f"block {number}", members)
        shape_nodes = [names[0] for title, names in units if not title and names[0] in display.shape_nodes]
        for name in reversed(shape_nodes):
            consumers = [at[consumer] for consumer in display.consumers(name) if consumer in at]
            if consumers:
                at[name] = min(consumers)
            if consumers and merged[owner[at[name]]][0]:
                merged[owner[at[name]]][1].append(name)
            else:
                ungrouped.append(("", [name]))
        position = display.position.__getitem__
        kept = [(merged[index][0], sorted(merged[index][1], key=position)) for index in dict.fromkeys(owner)]
        return sorted(ungrouped + kept, key=lambda unit: position(unit[1][-1]))

    def _block_constraints(self, units: list[Unit], at: dict[str, int]) -> tuple[list[int], set[int]]:
        """The position of each unit's last consumer, and the positions at which no block may start."""
        last_use, outside = list(range(len(units))), defaultdict(list)
        for name, index in at.items():
            for source in self.sources[name]:
                if source in at:
                    last_use[at[source]] = max(last_use[at[source]], index)
                elif source not in self.display.shape_nodes:
                    outside[source].append(index)
        marks = [self.normalization_ids.get(names[0], -index - 1) for index, (_, names) in enumerate(units)]
        no_split = {index for index in range(1, len(units)) if marks[index] == marks[index - 1]}
        for consumers in outside.values():
            if max(consumers) - min(consumers) < LONG_LEVEL:
                no_split.update(range(min(consumers) + 1, max(consumers) + 1))
        return last_use, no_split

    def _assign(self, group: Group, units: list[Unit], first: int = 1) -> Iterator[tuple[Group, list[str]]]:
        """Put the single nodes in `group`, and yield a new group with its nodes for each other unit."""
        if len(units) > MAX_CHILDREN:
            step = BUNDLE
            while len(units) > step * MAX_CHILDREN:
                step *= BUNDLE
            for start in range(0, len(units), step):
                bundle = units[start : start + step]
                title = f"parts {first + start:,} to {first + start + len(bundle) - 1:,}"
                yield from self._assign(self._new_group(group, title, "bundle"), bundle, first + start)
            return
        for title, names in units:
            if not title:
                self.group_of[names[0]] = group
            else:
                kind = "shared" if title == SHARED else "block" if title.startswith("block ") else "scope"
                yield self._new_group(group, title, kind), names

    def _new_group(self, parent: Group, title: str, kind: str) -> Group:
        key = f"{parent.id or 'g'}/{title}"
        self.keys[key] += 1
        suffix = f" ({self.keys[key]})" if self.keys[key] > 1 else ""
        return Group(key + suffix, title + suffix, parent, kind, title[-1].isdecimal())


def _common_prefix(paths: list[Path]) -> Path:
    low, high = min(paths, default=()), max(paths, default=())
    return low[: next((i for i, (a, b) in enumerate(zip(low, high, strict=False)) if a != b), len(low))]
