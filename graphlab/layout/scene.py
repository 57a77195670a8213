"""Writes a layout as the JSON data that `widgets/src/scene.ts` describes."""

from typing import Any

from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import output_name
from graphlab.layout.groups.group import Group
from graphlab.layout.place.nested import NestedLayout, Placement
from graphlab.layout.style.op_categories import CATEGORIES
from graphlab.layout.visible_edges import VisibleItem

Scene = dict[str, Any]


def id_of(item: VisibleItem) -> str:
    return item.id if isinstance(item, Group) else f"n{item}"


def write_scene(layout: NestedLayout, hide_shapes: bool) -> Scene:
    visible, labels, placements = layout.visible, layout.labels, layout.placements
    display, graph = labels.display, labels.graph
    tensors: dict[TensorRef, int] = {}
    dangling = graph.dangling

    def number(ref: TensorRef | None) -> int:
        return -1 if ref is None else tensors.setdefault(ref, len(tensors))

    def common(item: VisibleItem, placed: Placement) -> Scene:
        data = {"id": id_of(item), "parent": visible.parent[item].id, "x": placed.x, "y": placed.y}
        data |= {"w": placed.w, "h": placed.h}
        if graph.frozen and (lock := _lock(graph, item)):
            data["lock"] = lock
        if isinstance(item, Group) and item.node is not None:
            data["node"] = item.node
        return data

    boxes, frames = [], []
    for item in visible.parent:
        placed, label = placements[item], placements[item].label
        if not label:
            assert isinstance(item, Group)
            title, note = labels.heading(item)
            kind = "normalization" if item.normalization else "body" if item.node is not None else "scope"
            heading = {"kind": kind, "title": title, "note": note, "category": "group"}
            frames.append(common(item, placed) | heading)
            continue
        numbered = isinstance(item, str) and label.kind != "output"
        outs = placed.outs | placed.unused
        box = common(item, placed) | {
            "kind": label.kind,
            "title": label.title,
            "note": label.note,
            "category": label.category,
            "rows": label.rows,
            "ins": [(x, port, number(ref)) for (ref, port), x in placed.ins.items()],
            "outs": [(x, ref[1] if numbered else None, number(ref)) for ref, x in outs.items()],
            "shapes": [labels.shape(ref) for ref in placed.outs if label.kind != "quantizer"],
        }
        if placed.stubs_in or placed.stubs_out:
            box["stubsIn"] = [(text, number(ref), port) for text, ref, port in placed.stubs_in]
            box["stubsOut"] = [(text, number(ref), port) for text, ref, port in placed.stubs_out]
        if label.mix:
            box["mix"] = label.mix
        if item in display.shape_nodes:
            box["auxiliary"] = True
        if item in dangling if isinstance(item, str) else dangling.issuperset(item.members):
            box["dangling"] = True
        if label.kind == "output" and isinstance(item, str) and graph.records[item].parent is None:
            box["output"] = output_name(graph, item)
        boxes.append(box)

    wires = [
        {
            "tensor": number(edge.tensor),
            "from": id_of(edge.source),
            "to": id_of(edge.target),
            "points": points,
        }
        | ({"auxiliary": True} if edge.auxiliary else {})
        for edge, points in layout.wires.items()
    ]
    root = placements[visible.tree.root]
    return {
        "width": root.w,
        "height": root.h,
        "boxes": boxes,
        "frames": frames,
        "wires": wires,
        "tensors": [
            (f"{ref[0]}:{ref[1]}" if ref[1] else ref[0], f"{labels.element_type(ref)} {labels.shape(ref)}")
            for ref in tensors
        ],
        "categories": [category._asdict() for category in CATEGORIES.values()],
        "start": _start(layout),
        "shapesHidden": hide_shapes if display.shape_nodes else None,
    }


def _lock(graph: Graph, item: VisibleItem) -> str | None:
    if isinstance(item, str):
        names = [item]
    else:
        names = [item.node] if item.node is not None else item.members
        if item.normalization is not None:
            names = [name for name in item.normalization._names if graph.records[name].type != "Constant"]
    if not all(name in graph.frozen for name in names):
        return None
    return "locked" if all(graph.frozen[name] for name in names) else "frozen"


def _start(layout: NestedLayout) -> str:
    """The id of the main input, which is the one that starts the longest path of wires."""
    placements = layout.placements
    chain: dict[VisibleItem, int] = {}
    for edge in sorted(layout.wires, key=lambda edge: -placements[edge.source].y):
        chain[edge.source] = max(chain.get(edge.source, 0), chain.get(edge.target, 0) + 1)
    boxes = [(item, placed.label) for item, placed in placements.items() if placed.label]
    best = max(boxes, key=lambda box: (box[1].kind == "input", chain.get(box[0], 0)), default=None)
    return id_of(best[0]) if best else ""
