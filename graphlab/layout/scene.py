"""An arrangement as the plain data that `widgets/src/scene.ts` describes."""

from typing import Any

from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import output_name
from graphlab.layout.groups.group import Group
from graphlab.layout.place.nested import Arrangement, Spot
from graphlab.layout.style.op_categories import CATEGORIES
from graphlab.layout.visible_edges import Shown

Scene = dict[str, Any]


def id_of(item: Shown) -> str:
    return item.id if isinstance(item, Group) else f"n{item}"


def write_scene(arrangement: Arrangement, hiding: bool) -> Scene:
    sight, cards, spots = arrangement.sight, arrangement.cards, arrangement.spots
    flow, graph = cards.flow, cards.graph
    tensors: dict[TensorRef, int] = {}
    dangling = graph.dangling

    def number(ref: TensorRef | None) -> int:
        return -1 if ref is None else tensors.setdefault(ref, len(tensors))

    def common(item: Shown, spot: Spot) -> Scene:
        data = {"id": id_of(item), "parent": sight.parent[item].id, "x": spot.x, "y": spot.y}
        data |= {"w": spot.w, "h": spot.h}
        if graph.frozen and (lock := _lock(graph, item)):
            data["lock"] = lock
        if isinstance(item, Group) and item.node is not None:
            data["node"] = item.node
        return data

    boxes, frames = [], []
    for item in sight.parent:
        spot, card = spots[item], spots[item].card
        if not card:
            assert isinstance(item, Group)
            title, note = cards.heading(item)
            kind = "normalization" if item.normalization else "body" if item.node is not None else "scope"
            frames.append(
                common(item, spot) | {"kind": kind, "title": title, "note": note, "family": "group"}
            )
            continue
        numbered = isinstance(item, str) and card.kind != "output"
        box = common(item, spot) | {
            "kind": card.kind,
            "title": card.title,
            "note": card.note,
            "family": card.family,
            "rows": card.rows,
            "ins": [(x, port, number(ref)) for (ref, port), x in spot.ins.items()],
            "outs": [
                (x, ref[1] if numbered else None, number(ref)) for ref, x in (spot.outs | spot.spare).items()
            ],
            "shapes": [cards.shape(ref) for ref in spot.outs],
        }
        if spot.stubs_in or spot.stubs_out:
            box["stubsIn"] = [(label, number(ref), port) for label, ref, port in spot.stubs_in]
            box["stubsOut"] = [(label, number(ref), port) for label, ref, port in spot.stubs_out]
        if card.mix:
            box["mix"] = card.mix
        if item in flow.quiet:
            box["quiet"] = True
        if item in dangling if isinstance(item, str) else dangling.issuperset(item.members):
            box["loose"] = True
        if card.kind == "output" and isinstance(item, str) and graph.records[item].parent is None:
            box["output"] = output_name(graph, item)
        boxes.append(box)

    wires = [
        {"tensor": number(s.tensor), "from": id_of(s.source), "to": id_of(s.target), "points": points}
        | ({"quiet": True} if s.quiet else {})
        for s, points in arrangement.wires.items()
    ]
    whole = spots[sight.outline.root]
    return {
        "width": whole.w,
        "height": whole.h,
        "boxes": boxes,
        "frames": frames,
        "wires": wires,
        "tensors": [
            (f"{ref[0]}:{ref[1]}" if ref[1] else ref[0], f"{cards.element(ref)} {cards.shape(ref)}")
            for ref in tensors
        ],
        "families": [family._asdict() for family in CATEGORIES.values()],
        "start": _start(arrangement),
        "shapesHidden": hiding if flow.quiet else None,
    }


def _lock(graph: Graph, item: Shown) -> str | None:
    if isinstance(item, str):
        names = [item]
    else:
        names = [item.node] if item.node is not None else item.members
        if item.normalization is not None:
            names = [name for name in item.normalization._names if graph.records[name].type != "Constant"]
    if not all(name in graph.frozen for name in names):
        return None
    return "locked" if all(graph.frozen[name] for name in names) else "frozen"


def _start(arrangement: Arrangement) -> str:
    """The main input: the one from which the longest chain of wires hangs."""
    spots = arrangement.spots
    chain: dict[Shown, int] = {}
    for strand in sorted(arrangement.wires, key=lambda strand: -spots[strand.source].y):
        chain[strand.source] = max(chain.get(strand.source, 0), chain.get(strand.target, 0) + 1)
    boxes = [(item, spot.card) for item, spot in spots.items() if spot.card]
    best = max(boxes, key=lambda box: (box[1].kind == "input", chain.get(box[0], 0)), default=None)
    return id_of(best[0]) if best else ""
