"""The group of each node. It is computed once and then updated, so that an edit does not regroup nodes."""

from collections import defaultdict
from collections.abc import Iterable

import openvino as ov

from graphlab.graph.graph import BodyRef, NodeRecord
from graphlab.layout.display_graph import DisplayGraph
from graphlab.layout.groups.detect import FLAT, INTERFACE, GroupDetector
from graphlab.layout.groups.group import Group, common_ancestor
from graphlab.opset.traits import CONTROL_FLOW


class Membership:
    """Groups come from module scopes in names, from blocks, from sections and from control-flow bodies."""

    def __init__(self) -> None:
        self.root = Group("", "", None)
        self.group_of: dict[str, Group] = {}
        self._bodies: dict[str, list[Group]] = {}
        self._assigned: dict[str, NodeRecord] = {}
        """The nodes of the last revision, except dangling ones, which may later be connected anywhere."""
        self._removed: dict[ov.Node, Group] = {}
        """The groups of removed or renamed nodes, because undo restores them."""

    def top_group(self, place: BodyRef) -> Group:
        return self.root if place[0] is None else self._bodies[place[0]][place[1]]

    def update(self, display: DisplayGraph, normalization_ids: dict[str, int], pinned: set[str]) -> None:
        """Assign every node to a group. The arguments are those of `GroupDetector`."""
        records, added = display.graph.records, []
        for name in self._assigned.keys() - display.position.keys():
            self._removed[self._assigned[name].op] = self.group_of.pop(name)
        for name in display.names:
            record = records[name]
            if name in self._assigned and self._assigned[name].place == record.place:
                continue
            if record.op in self._removed:
                self.group_of[name] = self._removed.pop(record.op)
            else:
                added.append(name)
        control_flow = {name for name in display.names if records[name].type in CONTROL_FLOW}
        mostly_new = not self._assigned or len(added) > max(FLAT, len(display.names) // 4)
        if mostly_new or control_flow != self._bodies.keys():
            self._regroup(display, normalization_ids, pinned)
        else:
            self._assign_added(display, added)
        dangling = display.graph.dangling
        self._assigned = {name: records[name] for name in display.names if name not in dangling}

    def _assign_added(self, display: DisplayGraph, added: list[str]) -> None:
        """A new node joins the innermost group that contains both a producer and a consumer of it."""
        records, dangling = display.graph.records, display.graph.dangling
        unplaced = set(added)

        def groups_of(names: Iterable[str], place: BodyRef) -> set[Group]:
            near = (name for name in names if name not in unplaced and records[name].place == place)
            return {self._enclosing_group(display, name) for name in near}

        below: dict[str, set[Group]] = {}
        for name in reversed(added):
            consumers = display.consumers(name)
            below[name] = groups_of(consumers, records[name].place)
            below[name].update(*(below.get(each, ()) for each in consumers))
        for name in added:
            record = records[name]
            above = groups_of(display.wired_sources(name), record.place)
            shared = [common_ancestor([upper, lower]) for upper in above for lower in below[name]]
            shared = shared or ([common_ancestor(below[name])] if below[name] else [])
            # Dangling nodes, inputs and outputs stay visible.
            if name in dangling or record.type in INTERFACE or not shared:
                self.group_of[name] = self.top_group(record.place)
            else:
                self.group_of[name] = max(shared, key=lambda group: (group.depth, group.id))
            unplaced.remove(name)

    def _enclosing_group(self, display: DisplayGraph, name: str) -> Group:
        group = self.group_of[name]
        return group.parent if group.parent and display.graph.records[name].type in CONTROL_FLOW else group

    def _regroup(self, display: DisplayGraph, normalization_ids: dict[str, int], pinned: set[str]) -> None:
        records = display.graph.records
        detector = GroupDetector(display, normalization_ids, pinned)
        self.group_of, self._bodies, self._removed = detector.group_of, {}, {}
        places: dict[BodyRef, list[str]] = defaultdict(list)
        for name in display.names:
            places[records[name].place].append(name)
        pending: list[BodyRef] = [(None, 0)]
        for place in pending:
            detector.detect(self.top_group(place), places[place])
            for name in places[place]:
                if (op_type := records[name].type) in CONTROL_FLOW:
                    body = self.group_of[name] = Group(f"gbody {name}", op_type, self.group_of[name], "body")
                    branches = [Group(f"g{side} {name}", side, body, "branch") for side in ("then", "else")]
                    self._bodies[name] = branches if op_type == "If" else [body]
                    pending += [(name, number) for number in range(len(self._bodies[name]))]
