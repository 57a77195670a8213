"""Turns a scene into rectangles, lines and text in a light theme, for images made without a browser."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from graphlab.layout.place.nested import STUB
from graphlab.layout.scene import Scene
from graphlab.layout.style.node_labels import HEADER, PAD, ROW, TITLE_SIZE
from graphlab.layout.style.op_categories import CATEGORIES
from graphlab.layout.style.text_metrics import width

INK, MUTED, WIRE, WHITE = "#1b1f24", "#656b73", "#8b929b", "#ffffff"
NORM, BODY = "#008560", "#7a62d9"
_FRAME_COLOURS = {"normalization": NORM, "body": BODY}


class Rect(NamedTuple):
    """A rectangle with round corners."""

    x: float
    y: float
    w: float
    h: float
    radius: float
    fill: str | None
    stroke: str | None = None


class Line(NamedTuple):
    """A start, and three points for each cubic curve."""

    points: list[tuple[float, float]]
    stroke: str


class Arrow(NamedTuple):
    """An arrowhead whose tip points down at (x, y)."""

    x: float
    y: float
    fill: str


class Text(NamedTuple):
    x: float
    y: float
    text: str
    fill: str = MUTED
    title: bool = False
    right: bool = False


Primitive = Rect | Line | Arrow | Text


def tint(colour: str, share: float) -> str:
    """Mix `share` of the colour with white."""
    return "#" + bytes(round(255 - (255 - part) * share) for part in bytes.fromhex(colour[1:])).hex()


def primitives(scene: Scene) -> Iterator[Primitive]:
    """The primitives from back to front."""
    frames = scene["frames"]
    for frame in frames:
        colour = _FRAME_COLOURS.get(frame["kind"])
        fill, stroke = (tint(colour, 0.08), colour) if colour else (tint(WIRE, 0.06), tint(WIRE, 0.5))
        yield Rect(frame["x"], frame["y"], frame["w"], frame["h"], 10, fill, stroke)
    for wire in scene["wires"]:
        yield from _wire(wire["points"], tint(WIRE, 0.5) if wire.get("auxiliary") else WIRE)
    for frame in frames:
        colour = _FRAME_COLOURS.get(frame["kind"])
        room = width(frame["title"], TITLE_SIZE) + 6
        yield Rect(frame["x"] + PAD - 3, frame["y"] + 5, room, 17, 4, tint(colour or WIRE, 0.07))
        note = "frozen" if "lock" in frame else frame["note"]
        yield from _heading(frame | {"note": note}, PAD, colour or INK, colour or MUTED)
    for box in scene["boxes"]:
        yield from _box(box)


def _wire(flat: list[int], colour: str) -> Iterator[Primitive]:
    stops = [*zip(flat[:-2:2], flat[1:-2:2], strict=True), (flat[-2], flat[-1] - 5)]
    points: list[tuple[float, float]] = [stops[0]]
    for x, y in stops[1:]:
        middle = (points[-1][1] + y) / 2
        points += [(points[-1][0], middle), (x, middle), (x, y)]
    yield Line(points, colour)
    yield Arrow(flat[-2], flat[-1], colour)


def _heading(item: dict[str, Any], inset: int, title: str, note: str) -> Iterator[Primitive]:
    yield Text(item["x"] + inset, item["y"] + 17, item["title"], title, title=True)
    yield Text(item["x"] + item["w"] - inset, item["y"] + 17, item["note"], note, right=True)


def _box(box: dict[str, Any]) -> Iterator[Primitive]:
    x, y, w, h = box["x"], box["y"], box["w"], box["h"]
    faint = box.get("auxiliary") or box.get("dangling")
    colour = tint(WIRE, 0.5) if faint else CATEGORIES[box["category"]].colour
    if box["kind"] == "quantizer":
        yield Rect(x, y, w, h, w / 2, tint(colour, 0.45), colour)
        yield Text(x + w + 4, y + 10.5, "" if box.get("stubsOut") else box["note"])
        yield from _stubs(box)
        return
    end = box["kind"] in ("input", "output")
    radius = 13 if end else 6
    end &= box["category"] == "interface"
    cap = "#333b46" if end else tint(colour, 0.2)
    if box["kind"] == "group":
        yield Rect(x + 4, y + 3.5, w - 8, h, radius, WHITE, tint(colour, 0.7))
    yield Rect(x, y, w, h, radius, cap)
    if h > HEADER:
        yield Rect(x, y + HEADER, w, h - HEADER, radius, WHITE)
        yield Rect(x, y + HEADER, w, (h - HEADER) / 2, 0, WHITE)
    yield Rect(x, y, w, h, radius, None, cap if end else tint(colour, 0.72))
    yield from _heading(box, radius + 3, WHITE if end else MUTED if faint else INK, WHITE if end else MUTED)
    for number, row in enumerate(box["rows"]):
        baseline = y + HEADER + 13 + number * ROW
        yield Text(x + PAD, baseline, row["label"])
        yield Text(x + w - PAD, baseline, row["text"], INK, right=True)
    left = x + PAD
    for category, share in box.get("mix", ()):
        length = share * (w - 2 * PAD + 1.5)
        fill = CATEGORIES[category].colour
        yield Rect(round(left, 1), y + h - 9, round(max(length - 1.5, 0.5), 1), 3, 0, fill)
        left += length
    if len(box["shapes"]) < 3:
        for (port, _, _), shape in zip(box["outs"], box["shapes"], strict=False):
            yield Text(x + port + 6, y + h + 15, shape)
    yield from _stubs(box)


def _stubs(box: dict[str, Any]) -> Iterator[Primitive]:
    x, y, w = box["x"], box["y"], box["w"]
    for side in ("stubsIn", "stubsOut"):
        for number, (label, _, _) in enumerate(box.get(side, ())):
            room, top = width(label) + 12, y + 6 + number * STUB
            start, left = (x - 10, x - 10 - room) if side == "stubsIn" else (x + w, x + w + 10)
            yield Line([(start, top + 7), *[(start + 10, top + 7)] * 3], WIRE)
            yield Rect(left, top, room, 14, 7, WHITE, tint(WIRE, 0.6))
            yield Text(left + 6, top + 10.5, label)
