"""Which group each box belongs to. It is worked out once and then kept, so that an edit regroups nothing."""

from collections import defaultdict

from graphlab.graph.bodies import CONTROL_FLOW
from graphlab.graph.index import Place
from graphlab.layout.dividing import ENDS, FLAT, Divider
from graphlab.layout.flow import Flow
from graphlab.layout.nests import Nest, common


class Nesting:
    """Module scopes where names have them, repeated blocks where they do not, and bodies."""

    def __init__(self) -> None:
        self.root = Nest("", "", None)
        self.home: dict[str, Nest] = {}
        """Also remembers nodes that are gone, since undo brings them back."""
        self._bodies: dict[str, list[Nest]] = {}
        self._places: dict[str, Place] = {}

    def rename(self, old: str, new: str) -> None:
        if old in self.home:
            self.home[new], self._places[new] = self.home[old], self._places[old]

    def place(self, place: Place) -> Nest:
        return self.root if place[0] is None else self._bodies[place[0]][place[1]]

    def update(self, flow: Flow, together: dict[str, int]) -> None:
        """Give every box a home. Boxes with the same number in `together` stay in one block."""
        entries = flow.graph.entries
        fresh = [name for name in flow.names if self._places.get(name) != entries[name].place]
        loops = {name for name in flow.names if entries[name].type in CONTROL_FLOW}
        if not self.home or len(fresh) > max(FLAT, len(flow.names) // 4) or loops != self._bodies.keys():
            self._start_afresh(flow, together)
        else:
            self._adopt(flow, fresh)
        self._places.update((name, entries[name].place) for name in fresh)

    def _adopt(self, flow: Flow, fresh: list[str]) -> None:
        entries, unplaced = flow.graph.entries, set(fresh)
        for name in fresh:
            entry = entries[name]
            near = flow.wired_sources(name) + [link.target for link in flow.outgoing[name]]
            near = [each for each in near if each not in unplaced and entries[each].place == entry.place]
            homes = [self._outside(flow, each) for each in near if entries[each].type not in ENDS]
            # A loose node stays in sight, and so does one at the very start or end.
            inner = homes and len(homes) == len(near) and flow.outgoing[name] and entry.type not in ENDS
            self.home[name] = common(homes) if inner else self.place(entry.place)
            unplaced.remove(name)

    def _outside(self, flow: Flow, name: str) -> Nest:
        home = self.home[name]
        return home.parent if home.parent and flow.graph.entries[name].type in CONTROL_FLOW else home

    def _start_afresh(self, flow: Flow, together: dict[str, int]) -> None:
        entries = flow.graph.entries
        self.home, self._bodies = {}, {}
        places: dict[Place, list[str]] = defaultdict(list)
        for name in flow.names:
            places[entries[name].place].append(name)
        divider = Divider(flow, together, self.home)
        pending: list[Place] = [(None, 0)]
        for place in pending:
            divider.divide(self.place(place), places[place])
            for name in places[place]:
                if (kind := entries[name].type) in CONTROL_FLOW:
                    nest = self.home[name] = Nest(f"body {name}", kind, self.home[name], "body")
                    sides = [Nest(f"{side} {name}", side, nest, "branch") for side in ("then", "else")]
                    self._bodies[name] = sides if kind == "If" else [nest]
                    pending += [(name, number) for number in range(len(self._bodies[name]))]
