"""Fits a scene to a slide. A model is much taller than it is wide, so it is split into columns."""

from bisect import bisect
from itertools import pairwise

from graphlab.layout.place.nested import stubs_width
from graphlab.layout.render.primitives import WIRE, Primitive, Rect, Text, primitives, tint
from graphlab.layout.scene import Scene
from graphlab.layout.style.op_categories import CATEGORIES
from graphlab.layout.style.text_metrics import width

ASPECT = 16 / 9
SHORT = 700
"""A scene up to this height is not split."""
MARGIN, GUTTER, TAIL = 24, 20, 26


def fit_to_slide(scene: Scene) -> tuple[list[Primitive], int, int]:
    """The primitives, and their total width and height."""
    guess = (ASPECT * scene["height"] / scene["width"]) ** 0.5 if scene["height"] > SHORT else 0
    counts = sorted({max(1, round(guess * more)) for more in (0.8, 1, 1.2, 1.5)})
    choices = (_in_columns(scene, _cuts(scene, count)) for count in counts)
    return min(choices, key=lambda choice: max(choice[1] / ASPECT, choice[2]))


def _in_columns(scene: Scene, cuts: list[int]) -> tuple[list[Primitive], int, int]:
    numbers: dict[int, str] = {}
    shapes: list[Primitive] = []
    x, bottom = MARGIN, 0
    for top, end in pairwise([0, *cuts, scene["height"]]):
        part = _between(scene, top, end)
        left, right = _sides(part)
        dx, dy = x - left, (MARGIN + TAIL - top if top else 0)
        shapes += primitives(_moved(part, dx, dy))
        for wire in part["wires"]:
            for at, y in ((wire["points"][0], wire["points"][1]), (wire["points"][-2], wire["points"][-1])):
                if y in cuts:
                    number = numbers.setdefault(wire["tensor"], str(len(numbers) + 1))
                    shapes += _connector(at + dx, y + dy + (-8 if y == top else 8), number)
        x, bottom = x + right - left + GUTTER, max(bottom, end + dy + (TAIL if end in cuts else 0))
    w = max(x - GUTTER + MARGIN, 320)
    legend, h = _legend(scene, w, bottom + 6)
    return shapes + legend, w, h


def _cuts(scene: Scene, count: int) -> list[int]:
    """Evenly spaced y positions between rows that cross no box, and few frames or wires."""
    free, reach = [], 0
    for box in sorted(scene["boxes"], key=lambda box: box["y"]):
        if 0 < reach <= box["y"] - 28:
            free.append(reach + 20)
        reach = max(reach, box["y"] + box["h"])
    step = scene["height"] / max(count, 1)

    def cost(y: int, ideal: float) -> float:
        frames = [frame for frame in scene["frames"] if frame["y"] < y < frame["y"] + frame["h"]]
        wires = sum(wire["points"][1] < y < wire["points"][-1] for wire in scene["wires"])
        return abs(y - ideal) + 40 * wires + sum(step if f["h"] < step else 30 for f in frames)

    cuts = set()
    for number in range(1, count):
        ideal = number * step
        if near := free[bisect(free, ideal - step / 3) : bisect(free, ideal + step / 3)]:
            cuts.add(min(near, key=lambda y: cost(y, ideal)))
    return sorted(cuts)


def _between(scene: Scene, top: int, end: int) -> Scene:
    frames = []
    for frame in scene["frames"]:
        start, stop = max(frame["y"], top), min(frame["y"] + frame["h"], end)
        if stop - start > 30:
            heading = {} if frame["y"] >= top else {"title": "", "note": ""}
            frames.append(frame | {"y": start, "h": stop - start} | heading)
    wires = []
    for wire in scene["wires"]:
        points = list(zip(wire["points"][::2], wire["points"][1::2], strict=True))
        if points[0][1] < end and points[-1][1] > top:
            # A wire crosses a cut at the x that it had just above it.
            first = [(x, top) for x, y in points if y <= top][-1:]
            last = [(x, end) for x, y in points if y <= end][-1:] if points[-1][1] > end else []
            kept = [*first, *(point for point in points if top < point[1] <= end), *last]
            wires.append(wire | {"points": [value for point in kept for value in point]})
    return {"frames": frames, "wires": wires, "boxes": [b for b in scene["boxes"] if top <= b["y"] < end]}


def _sides(part: Scene) -> tuple[int, int]:
    xs = [x + side for wire in part["wires"] for x in wire["points"][::2] for side in (-8, 8)]
    for item in part["boxes"] + part["frames"]:
        left, right = (stubs_width(item.get(side, [])) for side in ("stubsIn", "stubsOut"))
        xs += [item["x"] - left, item["x"] + item["w"] + right]
        ports = zip(item.get("outs", ()), item.get("shapes", ()), strict=False)
        xs += [item["x"] + x + 6 + width(shape) for (x, _, _), shape in ports]
    return min(xs, default=0), max(xs, default=0)


def _moved(part: Scene, dx: int, dy: int) -> Scene:
    def move(item: Scene) -> Scene:
        if "points" in item:
            return item | {"points": [at + (dy if i % 2 else dx) for i, at in enumerate(item["points"])]}
        return item | {"x": item["x"] + dx, "y": item["y"] + dy}

    return {key: [move(item) for item in items] for key, items in part.items()}


def _connector(x: int, y: int, number: str) -> list[Primitive]:
    circle = Rect(x - 8, y - 8, 16, 16, 8, tint(WIRE, 0.15), WIRE)
    return [circle, Text(x - width(number) / 2, y + 3.5, number)]


def _legend(scene: Scene, w: int, y: int) -> tuple[list[Primitive], int]:
    used = {box["category"] for box in scene["boxes"]}
    used.update(category for box in scene["boxes"] for category, _ in box.get("mix", ()))
    shapes: list[Primitive] = []
    x = MARGIN
    for category in CATEGORIES.values():
        if category.label and category.key in used:
            room = width(category.label) + 30
            if x + room > w:
                x, y = MARGIN, y + 16
            shapes += [Rect(x, y, 9, 9, 3, category.colour), Text(x + 14, y + 8, category.label)]
            x += room
    return shapes, y + 9 + MARGIN
