"""Finds the groups of a model: the scopes in its node names, its blocks, and sections of long levels."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import networkx as nx

from graphlab.graph.blocks import PREFIX, SCOPE, blocks
from graphlab.graph.names import input_name, output_name
from graphlab.graph.repeats import MIN_BLOCK
from graphlab.graph.residuals import is_layer
from graphlab.graph.scopes import scopes
from graphlab.graph.traversal import post_order
from graphlab.layout.display_graph import DisplayGraph
from graphlab.layout.groups import sections
from graphlab.layout.groups.group import Group
from graphlab.opset.traits import CONTROL_FLOW, STATE

MAX_SCOPE_DEPTH = 16
OVERVIEW = 42
"""The most boxes in the first view. A quantizer is a mark, and does not count."""
LARGE, FLAT = 30, 100
"""The most boxes directly inside a group that the first view may expand, and inside any other."""
MAX_CONTRACTED = 2000
"""A longer level, and the deep levels of a larger model, are cut into equal sections, which is faster."""
MAX_SHARED = 150
MAX_NORMALIZATION = 20
MAX_ALIKE = 8
"""More inputs or outputs than this with the same start of their names, such as past keys, are a group."""
SHARED = "shared tensors"
INTERFACE = frozenset({"Parameter", "Result"})

Path = tuple[str, ...]


class Unit(NamedTuple):
    """A future group, or a single node, which has an empty title."""

    title: str
    names: list[str]
    parts: "list[Unit] | None" = None
    """The units of a section."""


class GroupDetector:
    """Splits the nodes of one model or body into groups, outermost first."""

    def __init__(self, display: DisplayGraph, normalization_ids: dict[str, int], pinned: set[str]) -> None:
        """`pinned` nodes, those of an input normalization, join no group here."""
        self.display, self.normalization_ids, self.pinned = display, normalization_ids, pinned
        self.block_kinds: dict[str, str] = {}
        self.types = {name: display.graph.records[name].type for name in display.names}
        self.group_of: dict[str, Group] = {}
        self.sources = {name: self._sources(name) for name in display.names}
        self.counted = {n for n in display.names if self.types[n] not in INTERFACE} - display.shape_nodes
        self.counted -= display.quantizers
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
        listed = {scope for scope, path in split.items() if any(map(str.isdecimal, path))}
        # Where most operators are in numbered modules, the blocks are scopes, and need no search.
        in_modules = (name for name in self.counted if name.startswith(("__module.", "/")))
        if 2 * sum(scope_of[name] in listed for name in in_modules) < len(self.counted):
            self._add_blocks(paths)
        has_paths = any(paths.values())
        for name in reversed(display.names) if has_paths else ():
            op_type = self.types[name]
            if op_type in INTERFACE or (paths[name] and name in self.counted and op_type not in STATE):
                continue
            consumers = display.consumers(name)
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
        return paths | dict.fromkeys(self.pinned, ())

    def _add_blocks(self, paths: dict[str, Path]) -> None:
        """Give the nodes of each block that is no scope the block's name as their innermost scope."""
        found = [block for block in blocks(self.display.graph) if block.kind != SCOPE]
        for block in found if len(found) > 1 or len(self.counted) > OVERVIEW else ():
            names = [name for name in block.names if name in paths]
            outer = _common_prefix([paths[name] for name in names if name in self.counted])
            paths.update(dict.fromkeys(names, (*outer, block.name)))
            self.block_kinds[block.name] = block.kind

    def _shared_subgraphs(self) -> list[set[str]]:
        """The small subgraphs that only compute high fan-out tensors, such as masks and rotary tables."""
        display, records = self.display, self.display.graph.records
        shared, high_fan_out = nx.Graph(), {name for name, _ in display.high_fan_out}
        feeding: set[str] = set()
        for name in reversed(display.names) if high_fan_out else ():
            if name not in high_fan_out and name not in feeding:
                continue
            consumers = [link.target for link in display.outgoing[name] if link not in display.stubs]
            data = [consumer for consumer in consumers if records[consumer].type != "ShapeOf"]
            is_shared = name in high_fan_out or (data and all(consumer in shared for consumer in data))
            if is_shared and records[name].type not in INTERFACE and records[name].parent is None:
                shared.add_edges_from([(name, name), *((name, each) for each in consumers if each in shared)])
                feeding.update(link.tensor[0] for link in display.incoming[name])
        largest = min(MAX_SHARED, len(display.names) // 4)
        return [subgraph for subgraph in nx.connected_components(shared) if len(subgraph) <= largest]

    def size(self, names: Iterable[str]) -> int:
        return len(self.counted.intersection(names))

    def detect(self, top: Group, names: list[str]) -> None:
        total = self.size(names)
        pending = [(top, Unit("", names))]
        while pending:
            group, (_, members, parts) = pending.pop()
            if len(members) < 2 * MIN_BLOCK and group is not top and not self.block_kinds:
                # A scope inside would be too small, or leave too little beside it.
                self.group_of.update(dict.fromkeys(members, group))
                continue
            units = parts or self._in_order(members, self._by_scope(members, total))
            is_large = 3 * self.size(members) > total
            most = OVERVIEW if group.parent is None else LARGE if is_large else FLAT
            pending += self._assign(group, self._in_sections(units, most))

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
                start = tuple(takewhile(lambda step: step not in self.block_kinds, start))
                if len(start) > listed and self._is_list(subgraph, len(start)):
                    start = start[:-1]
                self._drop_scopes(subgraph, len(start))
                if SHARED in (head, number) and len(subgraph) >= MIN_BLOCK:
                    titled.append(Unit(SHARED, subgraph))
                elif self.size(subgraph) >= MIN_BLOCK or head in self.block_kinds:
                    titled.append(Unit(".".join([head, *start]) or ".", subgraph))
        return titled

    def _drop_scopes(self, names: list[str], count: int) -> None:
        paths = self.paths
        for name in names if count else ():
            paths[name] = paths[name][count:]

    def _by_first_scope(self, names: list[str]) -> dict[str, list[str]]:
        parts = defaultdict(list)
        for name in names:
            if path := self.paths[name]:
                parts[path[0]].append(name)
        return parts

    def _is_list(self, part: list[str], depth: int = 1) -> bool:
        """Whether the scope only lists numbered layers. Then each layer is a group, not the list."""
        paths = set(map(self.paths.__getitem__, part))
        numbers = {path[depth] for path in paths if len(path) > depth} - {SHARED}
        numbered = len(numbers) > 1 and all(map(str.isdecimal, numbers))
        return numbered and self.size(part) >= MIN_BLOCK * len(numbers)

    def _in_order(self, members: list[str], parts: list[Unit]) -> list[Unit]:
        """Parts and single nodes in topological order. A part that is on a cycle of parts is split."""
        if not parts:
            return [Unit("", [name]) for name in members]
        at = {name: index for index, name in enumerate(members)}
        unit = {name: (index, 0) for name, index in at.items()}
        titles = {}
        for title, part, _ in parts:
            # A part takes the position of its last node, so it comes after all its producers.
            titles[at[part[-1]]] = title
            unit.update(dict.fromkeys(part, unit[part[-1]]))
        order = None
        # Parts of consecutive nodes are in order already, as in most layers.
        if any(at[part[-1]] - at[part[0]] >= len(part) for _, part, _ in parts):
            order = self._sorted(members, unit)
        contents = defaultdict(list)
        for name in members:
            contents[unit[name]].append(name)
        found: list[Unit] = []
        for key in order or contents:
            title = titles.get(key[0], "")
            if (
                title == SHARED
                or title in self.block_kinds
                or (title and self.size(contents[key]) >= MIN_BLOCK)
            ):
                found.append(Unit(title, contents[key]))
            else:
                found += [Unit("", [name]) for name in contents[key]]
        return found

    def _sorted(self, members: list[str], unit: dict[str, tuple[int, int]]) -> list[tuple]:
        """The units in the topological order that is closest to that of their keys. Splits cycles."""
        predecessors = self._predecessors(members, unit)
        order = post_order(sorted(predecessors), lambda key: sorted(predecessors[key]))
        place = {key: index for index, key in enumerate(order)}
        if any(place[source] > place[key] for key, sources in predecessors.items() for source in sources):
            self._split_cycles(members, unit)
            predecessors = self._predecessors(members, unit)
            order = post_order(sorted(predecessors), lambda key: sorted(predecessors[key]))
        return order

    def _predecessors(self, members: list[str], unit: dict[str, tuple[int, int]]) -> dict[tuple, set[tuple]]:
        predecessors: dict[tuple, set[tuple]] = {unit[name]: set() for name in members}
        for name in members:
            if self.types[name] != "ShapeOf":
                own = unit[name]
                for source in self.sources[name]:
                    if (other := unit.get(source, own)) != own:
                        predecessors[own].add(other)
        return predecessors

    def _split_cycles(self, members: list[str], unit: dict[str, tuple[int, int]]) -> None:
        components = nx.strongly_connected_components(nx.DiGraph(self._predecessors(members, unit)))
        component = {key[0]: number for number, keys in enumerate(components) for key in keys}
        for name in members:
            own = unit[name][0]
            before = [unit[source] for source in self.sources[name] if source in unit]
            stages = [stage + (other != own) for other, stage in before if component[other] == component[own]]
            unit[name] = (own, max(stages, default=0))

    def _in_sections(self, units: list[Unit], most: int) -> list[Unit]:
        """The units, with as many merged into sections as is needed to leave `most` boxes."""

        def too_many() -> bool:
            return len(units) > most and self._boxes(units) > most

        if not too_many():
            return units
        units = self._with_ends_grouped(units) if most == OVERVIEW else units
        layers = [index for index, unit in enumerate(units) if unit.title and self._is_block(unit)]
        if len(layers) > most - 6 and too_many():
            units = self._in_runs(units, layers, 10 ** math.ceil(math.log10(len(layers) / (most - 12))))
        is_quick = len(self.types if most == FLAT else units) <= MAX_CONTRACTED
        if is_quick and too_many():
            units = self._contracted(units, most)
        if too_many():
            units = self._in_runs(units, range(len(units)), max(math.ceil(len(units) / 24), most // 2))
        return units

    def _boxes(self, units: list[Unit]) -> int:
        """A normalization inside the model is one box, however many nodes it has."""
        single = {unit.names[0] for unit in units if not unit.title} - self.display.quantizers
        norms = [
            self.normalization_ids[name] for name in (single - self.pinned) & self.normalization_ids.keys()
        ]
        return sum(bool(unit.title) for unit in units) + len(single) - len(norms) + len(set(norms))

    def _is_block(self, unit: Unit) -> bool:
        return unit.title in self.block_kinds or unit.title.rpartition(".")[2].isdecimal()

    def _is_pinned(self, unit: Unit) -> bool:
        name = unit.names[0]
        return unit.title == SHARED or self.types[name] in INTERFACE or name in self.pinned

    def _with_ends_grouped(self, units: list[Unit]) -> list[Unit]:
        graph, alike = self.display.graph, defaultdict(list)
        for index, (title, (name, *_), _) in enumerate(units):
            if not title and self.types[name] in INTERFACE and graph.records[name].parent is None:
                shown = (
                    input_name(graph, name) if self.types[name] == "Parameter" else output_name(graph, name)
                )
                alike[self.types[name], re.split(r"[._]?\d", shown)[0]].append(index)
        families = [indices for indices in alike.values() if len(indices) > MAX_ALIKE]
        grouped = {index for indices in families for index in indices}
        inputs = [indices for indices in families if self.types[units[indices[0]].names[0]] == "Parameter"]
        others = [[index] for index in range(len(units)) if index not in grouped]
        return self._merged(units, [*inputs, *others, *(each for each in families if each not in inputs)])

    def _in_runs(self, units: list[Unit], counted: Sequence[int], step: int) -> list[Unit]:
        skipped = {index for index, unit in enumerate(units) if self._is_pinned(unit)}
        breaks = {index for index in skipped if units[index].names[0] in self.pinned}
        return self._merged(units, sections.runs(len(units), counted, step, skipped, breaks))

    def _contracted(self, units: list[Unit], most: int) -> list[Unit]:
        graph, norms = self.display.graph, self.normalization_ids
        at = {name: index for index, unit in enumerate(units) for name in unit.names}
        edges = {
            (at[source], index)
            for name, index in at.items()
            for source in (self.sources[name] if self.types[name] != "ShapeOf" else ())
            if at.get(source, index) != index
        }
        sizes = [self.size(unit.names) for unit in units]
        large = sum(sizes) / 8
        fixed = {
            index
            for index, unit in enumerate(units)
            if self._is_pinned(unit) or self._is_block(unit) or sizes[index] > large
        }
        followers = [
            i for i, (title, names, _) in enumerate(units) if not (title or is_layer(graph, names[0]))
        ]
        first: dict[int, int] = {}
        together = [
            (first.setdefault(norms[names[0]], index), index)
            for index, (title, names, _) in enumerate(units)
            if not title and names[0] in norms and index not in fixed
        ]
        wanted = min(most, max(20, len(fixed) + 6))
        found = sections.contract(sizes, edges, fixed, together, followers, most, wanted)
        return self._merged(units, found)

    def _merged(self, units: list[Unit], found: list[list[int]]) -> list[Unit]:
        """The units with a section for each list of indices. One box with its quantizers needs none."""
        merged = []
        for indices in found:
            parts = [units[index] for index in indices]
            if (
                len(parts) == 1
                or len(parts) == len(units)
                or (len(parts) < MAX_NORMALIZATION and self._boxes(parts) <= 1)
            ):
                merged += parts
            else:
                names = sorted(
                    (name for part in parts for name in part.names), key=self.display.position.__getitem__
                )
                merged.append(Unit(f"section {names[0]}", names, parts))
        return merged

    def _assign(self, group: Group, units: list[Unit]) -> Iterator[tuple[Group, Unit]]:
        """Put the single nodes in `group`, and yield a new group for each other unit."""
        for unit in units:
            if unit.title:
                yield self._new_group(group, unit), unit
            else:
                self.group_of[unit.names[0]] = group

    def _new_group(self, parent: Group, unit: Unit) -> Group:
        title, key = unit.title, f"{parent.id or 'g'}/{unit.title}"
        self.keys[key] += 1
        suffix = f" ({self.keys[key]})" if self.keys[key] > 1 else ""
        if unit.parts:
            return Group(key + suffix, "Section", parent, "section")
        if title in self.block_kinds:
            return Group(
                key + suffix, self.block_kinds[title], parent, "block", True, title.removeprefix(PREFIX)
            )
        kind = "shared" if title == SHARED else "scope"
        return Group(key + suffix, title + suffix, parent, kind, title[-1].isdecimal())


def _common_prefix(paths: list[Path]) -> Path:
    low, high = min(paths, default=()), max(paths, default=())
    return low[: next((i for i, (a, b) in enumerate(zip(low, high, strict=False)) if a != b), len(low))]
