"""Which group each box belongs to. It is worked out once and then kept, so that an edit regroups nothing."""

from collections import defaultdict
from collections.abc import Iterable

import openvino as ov

from graphlab.graph.graph import BodyRef, NodeRecord
from graphlab.layout.display_graph import Flow
from graphlab.layout.groups.detect import ENDS, FLAT, Divider
from graphlab.layout.groups.tree import Nest, common
from graphlab.opset.traits import CONTROL_FLOW


class Nesting:
    """Module scopes where names have them, repeated blocks where they do not, and bodies."""

    def __init__(self) -> None:
        self.root = Nest("", "", None)
        self.home: dict[str, Nest] = {}
        self._bodies: dict[str, list[Nest]] = {}
        self._settled: dict[str, NodeRecord] = {}
        """The boxes of the last revision, without the loose ones, which may yet be wired in anywhere."""
        self._former: dict[ov.Node, Nest] = {}
        """The homes of nodes that are gone or renamed, since undo brings them back."""

    def place(self, place: BodyRef) -> Nest:
        return self.root if place[0] is None else self._bodies[place[0]][place[1]]

    def update(self, flow: Flow, together: dict[str, int]) -> None:
        """Give every box a home. Boxes with the same number in `together` stay in one block."""
        records, fresh = flow.graph.records, []
        for name in self._settled.keys() - flow.position.keys():
            self._former[self._settled[name].op] = self.home.pop(name)
        for name in flow.names:
            record = records[name]
            if name in self._settled and self._settled[name].place == record.place:
                continue
            if record.op in self._former:
                self.home[name] = self._former.pop(record.op)
            else:
                fresh.append(name)
        loops = {name for name in flow.names if records[name].type in CONTROL_FLOW}
        if not self._settled or len(fresh) > max(FLAT, len(flow.names) // 4) or loops != self._bodies.keys():
            self._start_afresh(flow, together)
        else:
            self._adopt(flow, fresh)
        dangling = flow.graph.dangling
        self._settled = {name: records[name] for name in flow.names if name not in dangling}

    def _adopt(self, flow: Flow, fresh: list[str]) -> None:
        """A new node joins the innermost group that it both reads from and feeds."""
        records, dangling = flow.graph.records, flow.graph.dangling
        unplaced = set(fresh)

        def homes(names: Iterable[str], place: BodyRef) -> set[Nest]:
            near = (name for name in names if name not in unplaced and records[name].place == place)
            return {self._outside(flow, name) for name in near}

        below: dict[str, set[Nest]] = {}
        for name in reversed(fresh):
            consumers = [link.consumer for link in flow.outgoing[name]]
            below[name] = homes(consumers, records[name].place).union(
                *(below.get(each, ()) for each in consumers)
            )
        for name in fresh:
            record = records[name]
            above = homes(flow.wired_sources(name), record.place)
            shared = [common([upper, lower]) for upper in above for lower in below[name]]
            shared = shared or ([common(below[name])] if below[name] else [])
            # A loose node stays in sight, as do inputs and outputs.
            if name in dangling or record.type in ENDS or not shared:
                self.home[name] = self.place(record.place)
            else:
                self.home[name] = max(shared, key=lambda nest: (nest.depth, nest.key))
            unplaced.remove(name)

    def _outside(self, flow: Flow, name: str) -> Nest:
        home = self.home[name]
        return home.parent if home.parent and flow.graph.records[name].type in CONTROL_FLOW else home

    def _start_afresh(self, flow: Flow, together: dict[str, int]) -> None:
        records = flow.graph.records
        self.home, self._bodies, self._former = {}, {}, {}
        places: dict[BodyRef, list[str]] = defaultdict(list)
        for name in flow.names:
            places[records[name].place].append(name)
        divider = Divider(flow, together, self.home)
        pending: list[BodyRef] = [(None, 0)]
        for place in pending:
            divider.divide(self.place(place), places[place])
            for name in places[place]:
                if (kind := records[name].type) in CONTROL_FLOW:
                    nest = self.home[name] = Nest(f"body {name}", kind, self.home[name], "body")
                    sides = [Nest(f"{side} {name}", side, nest, "branch") for side in ("then", "else")]
                    self._bodies[name] = sides if kind == "If" else [nest]
                    pending += [(name, number) for number in range(len(self._bodies[name]))]
