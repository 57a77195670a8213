"""Writes primitives as an image. SVG is written directly, and Graphviz renders PNG and PDF."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring

import pygraphviz

from graphlab.layout.place.straighten import GRAPHVIZ_LOCK
from graphlab.layout.render.primitives import WHITE, Arrow, Line, Primitive, Rect, Text, primitives
from graphlab.layout.scene import Scene

THUMBNAIL = (760, 520)
FONT = "Inter, 'Segoe UI', Helvetica, Arial, sans-serif"
PAINTED_FONT = "Arial,Helvetica,Liberation Sans,sans-serif"
MAX_SIDE, MAX_PIXELS = 30_000, 40e6
"""Cairo rejects a bitmap with a side over 32,767 pixels."""


def thumbnail(scene: Scene) -> str:
    """An SVG of the part of the scene around the main input."""
    w, h = min(scene["width"], THUMBNAIL[0]), min(scene["height"], THUMBNAIL[1])
    start = next((box for box in scene["boxes"] if box["id"] == scene["start"]), {"x": 0, "y": 0, "w": 0})
    x = max(0, min(start["x"] + (start["w"] - w) // 2, scene["width"] - w))
    y = max(0, min(start["y"] - 24, scene["height"] - h))

    def near(left: int, top: int, right: int, bottom: int) -> bool:
        return left < x + w and right > x - 100 and top < y + h and bottom > y

    seen = {
        key: [e for e in scene[key] if near(e["x"], e["y"], e["x"] + e["w"], e["y"] + e["h"])]
        for key in ("boxes", "frames")
    }
    ids = {box["id"] for box in seen["boxes"]}
    seen["wires"] = [wire for wire in scene["wires"] if wire["from"] in ids][:100]
    return to_svg(primitives(seen), w, h, x, y)


def to_svg(shapes: Iterable[Primitive], w: int, h: int, x: int = 0, y: int = 0) -> str:
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(w), height=str(h))
    root.attrib |= {"viewBox": f"{x} {y} {w} {h}", "font-family": FONT, "font-size": "10", "fill": "none"}

    def add(tag: str, **attributes: object) -> Element:
        formatted = {name.replace("_", "-"): str(value) for name, value in attributes.items() if value}
        return SubElement(root, tag, formatted)

    add("rect", x=x, y=y, width=w, height=h, fill=WHITE)
    for shape in shapes:
        match shape:
            case Rect(left, top, wide, high, radius, fill, stroke):
                add("rect", x=left, y=top, width=wide, height=high, rx=radius, fill=fill, stroke=stroke)
            case Line([first, *rest], stroke):
                curves = " ".join(f"{a:.7g} {b:.7g}" for a, b in rest)
                add("path", d=f"M{first[0]} {first[1]}C{curves}", stroke=stroke, stroke_width=1.2)
            case Arrow(left, top, fill):
                add("path", d=f"M{left} {top}l-3.2 -6h6.4z", fill=fill)
            case Text(left, top, text, fill, title, right) if text:
                style = {"font_size": 12, "font_weight": 600} if title else {"text_anchor": right and "end"}
                add("text", x=left, y=top, fill=fill, **style).text = text
    return tostring(root, encoding="unicode")


def to_png_or_pdf(shapes: Iterable[Primitive], w: int, h: int, kind: str) -> bytes:
    """Render the primitives as an empty graph's background. A PNG is scaled by 2 if it stays small."""
    scale = min(2, MAX_SIDE / max(w, h), (MAX_PIXELS / (w * h)) ** 0.5) if kind == "png" else 1
    sheet = pygraphviz.AGraph(pad=0, margin=0, dpi=72 * scale, bb=f"0,0,{w},{h}")
    sheet.graph_attr["_background"] = " ".join(_xdot(shape, h) for shape in shapes)
    for corner in ("0,0", f"{w},{h}"):
        sheet.add_node(corner, pos=corner, shape="point", style="invis", width=0)
    with GRAPHVIZ_LOCK:
        return sheet.draw(format=kind, prog="nop2")


def _xdot(shape: Primitive, height: int) -> str:
    def text(string: str) -> str:
        return f"{len(string.encode())} -{string}"

    def path(points: list[tuple[float, float]]) -> str:
        return f"{len(points)} " + " ".join(f"{x:.1f} {height - y:.1f}" for x, y in points)

    def colours(fill: str | None, stroke: str | None) -> str:
        return f"C {text(fill or '#ffffff00')} c {text(stroke or '#ffffff00')}"

    match shape:
        case Rect(x, y, w, h, radius, fill, stroke):
            return f"{colours(fill, stroke)} b {path(_rounded(x, y, w, h, radius))}"
        case Line(points, stroke):
            return f"{colours(None, stroke)} B {path(points)}"
        case Arrow(x, y, fill):
            return f"{colours(fill, None)} P {path([(x, y), (x - 3.2, y - 6), (x + 3.2, y - 6)])}"
        case Text(x, y, string, fill, title, right) if string:
            font = f"F {12 if title else 10} {text(PAINTED_FONT + (' Bold' if title else ''))}"
            return f"{font} c {text(fill)} T {x} {height - y} {1 if right else -1} 0 {text(string)}"
    return ""


def _rounded(x: float, y: float, w: float, h: float, radius: float) -> list[tuple[float, float]]:
    points = [(x + radius, y)]
    for (cx, cy), (dx, dy) in zip(
        [(x + w, y), (x + w, y + h), (x, y + h), (x, y)], [(1, 0), (0, 1), (-1, 0), (0, -1)], strict=True
    ):
        before, after = (cx - dx * radius, cy - dy * radius), (cx - dy * radius, cy + dx * radius)
        handles = [(px + 0.55 * (cx - px), py + 0.55 * (cy - py)) for px, py in (before, after)]
        points += [points[-1], before, before, *handles, after]
    return points
