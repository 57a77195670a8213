import type { Camera } from "./camera";
import { svg } from "./dom";
import {
  type Box,
  contains,
  type Frame,
  grown,
  HEADER,
  type Marks,
  overlaps,
  type Rect,
  type Scene,
  type Wire,
} from "./scene";
import { boxShape, curve, frameHeading, frameShape, type Look, wireShape } from "./shapes";

/** Below this scale text is unreadable, so only colours are drawn. */
const LEGIBLE = 0.4;
/** With more boxes near the viewport than this, all boxes of one colour become a single path. */
const MAX_SEPARATE_BOXES = 250;
/** A scene with at most this many boxes is drawn completely. */
const SMALL = 80;
const NO_VALUE = "#9aa3ad";

type Detail = "text" | "colour" | "merged";

function extent({ points }: Wire): Rect {
  let [left, right] = [points[0], points[0]];
  for (let i = 2; i < points.length; i += 2) {
    left = Math.min(left, points[i]);
    right = Math.max(right, points[i]);
  }
  return { x: left, y: points[1], w: right - left, h: points[points.length - 1] - points[1] };
}

/** The elements of one kind in the document. It builds those near the viewport, and removes the rest. */
class Layer<T> {
  readonly element = svg("g");
  drawn = new Map<T, SVGElement>();

  show(items: T[], build: (item: T) => SVGElement): void {
    const next = new Map<T, SVGElement>();
    for (const item of items) {
      next.set(item, this.drawn.get(item) ?? this.element.appendChild(build(item)));
      this.drawn.delete(item);
    }
    for (const gone of this.drawn.values()) gone.remove();
    this.drawn = next;
  }

  clear(): void {
    this.element.replaceChildren();
    this.drawn.clear();
  }
}

/** Reuse the elements of boxes that a new scene only moved, because laying out their text again is slow. */
function carry(layer: Layer<Box>, items: Map<string, Box | Frame>): void {
  const content = (item: Box | Frame) => JSON.stringify({ ...item, x: 0, y: 0 });
  const kept = new Map<Box, SVGElement>();
  for (const [box, element] of layer.drawn) {
    const now = items.get(box.id);
    if (now && "rows" in now && content(now) === content(box)) {
      if (now.x !== box.x || now.y !== box.y)
        element.setAttribute("transform", `translate(${now.x} ${now.y})`);
      kept.set(now, element);
    } else element.remove();
  }
  layer.drawn = kept;
}

/** Draws the part of a scene that is near the viewport. */
export class Stage {
  private readonly frames = new Layer<Frame>();
  private readonly wires = new Layer<number>();
  private readonly headings = new Layer<Frame>();
  private readonly boxes = new Layer<Box>();
  private readonly merged = svg("g", { class: "glc-merged" });
  /** For what follows the pointer, in scene coordinates. */
  readonly sketch = svg("g", { class: "glc-sketch" });
  private readonly world = svg("g", {}, this.frames.element, this.wires.element, this.merged);
  readonly element = svg("svg", { class: "glc-stage" }, this.world);

  scene!: Scene;
  marks!: Marks;
  items = new Map<string, Box | Frame>();
  private categories = new Map<string, string>();
  private trainable = new Set<string>();
  private extents: Rect[] = [];
  private drawn: { reach: Rect; scale: number; detail: Detail } | null = null;
  private highlighted: number | null = null;

  constructor(private readonly camera: Camera) {
    this.world.append(this.headings.element, this.boxes.element, this.sketch);
  }

  setScene(scene: Scene): void {
    this.scene = scene;
    this.items = new Map([...scene.frames, ...scene.boxes].map((item) => [item.id, item]));
    this.categories = new Map(scene.categories.map((category) => [category.key, category.colour]));
    this.extents = scene.wires.map(extent);
    this.highlighted = null;
    for (const layer of [this.frames, this.wires, this.headings]) layer.clear();
    carry(this.boxes, this.items);
    this.drawn = this.drawn && { ...this.drawn, scale: 0 };
  }

  setMarks(marks: Marks): void {
    const colours = (of?: Marks) => JSON.stringify([of?.overlay, of?.trainable]);
    if (colours(marks) !== colours(this.marks)) this.clear();
    this.marks = marks;
    this.trainable = new Set(marks.trainable?.ids);
    this.element.classList.toggle("glc-overlaid", marks.overlay !== null);
    this.drawn = this.drawn && { ...this.drawn, scale: 0 };
  }

  colour(item: Box | Frame): string {
    const { overlay } = this.marks;
    return (overlay ? overlay.items[item.id]?.[0] : this.categories.get(item.category)) ?? NO_VALUE;
  }

  boxAt(x: number, y: number): Box | undefined {
    const point = grown({ x, y, w: 0, h: 0 }, 3 / this.camera.scale);
    return this.scene.boxes.find((box) => overlaps(box, point));
  }

  /** Highlight every wire and stub of one tensor. */
  highlight(tensor: number | null): void {
    if (tensor === this.highlighted) return;
    this.highlighted = tensor;
    this.decorate();
  }

  paint(): void {
    const { x, y, scale, view } = this.camera;
    this.world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    const { drawn } = this;
    const sameDetail = drawn && (drawn.detail === "text") === scale >= LEGIBLE;
    if (drawn && sameDetail && contains(drawn.reach, view) && Math.abs(Math.log(scale / drawn.scale)) < 0.4)
      return;
    this.draw(grown(view, view.w / 4, view.h / 4));
  }

  private clear(): void {
    for (const layer of [this.frames, this.wires, this.headings, this.boxes]) layer.clear();
    this.drawn = null;
  }

  private look(item: Box | Frame): Look {
    const { categories, trainable } = this;
    return {
      colour: this.colour(item),
      note: this.marks.overlay?.items[item.id]?.[1] || undefined,
      categories,
      trainable,
    };
  }

  private draw(reach: Rect): void {
    const { scene, extents } = this;
    const { scale } = this.camera;
    // Stubs and shapes are written outside their box.
    const wide = grown(reach, 140, 20);
    const near = (rect: Rect) => scene.boxes.length <= SMALL || overlaps(rect, wide);
    const boxes = scene.boxes.filter(near);
    const frames = scene.frames.filter((frame) => near(frame) && frame.h * scale > 8);
    const wires = [...extents.keys()].filter((index) => near(extents[index]));
    const detail = scale >= LEGIBLE ? "text" : boxes.length > MAX_SEPARATE_BOXES ? "merged" : "colour";
    if (detail !== this.drawn?.detail) this.clear();
    this.drawn = { reach, scale, detail };
    this.element.dataset.detail = detail;

    const text = detail === "text";
    this.frames.show(frames, frameShape);
    this.headings.show(text ? frames : [], (frame) => frameHeading(frame, this.look(frame)));
    this.wires.show(text ? wires : [], (index) => wireShape(scene.wires[index], index));
    this.boxes.show(detail === "merged" ? [] : boxes, (box) => boxShape(box, this.look(box), text));
    this.merged.replaceChildren();
    if (!text) {
      const long = wires.filter((index) => extents[index].h * scale > 2);
      const d = long.map((index) => curve(scene.wires[index].points)).join("");
      this.merged.append(svg("path", { class: "glc-thin-wires", d }));
    }
    if (detail === "merged") this.merged.append(...this.mergedPaths(boxes, scale));
    this.decorate();
  }

  /** One path for each colour. A box has a minimum size, and boxes on the same pixel are drawn once. */
  private mergedPaths(boxes: Box[], scale: number): SVGElement[] {
    const selected = new Set(this.marks.selected);
    const paths = new Map<string, string>();
    const taken = new Set<number>();
    for (const box of boxes) {
      const chosen = selected.has(box.id);
      const pixel = Math.round(box.y * scale) * 1e5 + Math.round((box.x * scale) / 3);
      if (taken.has(pixel) && !chosen) continue;
      taken.add(pixel);
      const colour = chosen ? "var(--gl-accent)" : this.colour(box);
      const [w, h] = [Math.max(box.w, 4 / scale), Math.max(box.h, 1 / scale)].map(Math.round);
      paths.set(colour, `${paths.get(colour) ?? ""}M${box.x + (box.w - w) / 2} ${box.y}h${w}v${h}h${-w}z`);
    }
    return [...paths].map(([colour, d]) => svg("path", { d, style: `fill:${colour}` }));
  }

  private decorate(): void {
    const { marks, scene, highlighted } = this;
    const lists = [marks.selected, marks.containing, marks.changed, marks.highlighted];
    const [selected, containing, changed, outlined] = lists.map((ids) => new Set(ids));
    for (const layer of [this.frames, this.headings, this.boxes]) {
      for (const [{ id }, element] of layer.drawn) {
        element.classList.toggle("glc-selected", selected.has(id));
        element.classList.toggle("glc-containing", containing.has(id));
        element.classList.toggle("glc-changed", changed.has(id));
        element.classList.toggle("glc-highlighted", outlined.has(id));
      }
    }
    for (const row of this.boxes.element.querySelectorAll<SVGElement>(".glc-row")) {
      row.classList.toggle(
        "glc-selected",
        selected.has(`n${row.dataset.weight}`) || selected.has(row.dataset.also ?? ""),
      );
    }
    for (const stub of this.boxes.element.querySelectorAll<SVGElement>(".glc-stub")) {
      stub.classList.toggle("glc-highlighted", Number(stub.dataset.tensor) === highlighted);
    }
    for (const [index, element] of this.wires.drawn) {
      const wire = scene.wires[index];
      element.classList.toggle("glc-highlighted", wire.tensor === highlighted);
      element.classList.toggle("glc-selected", index === marks.wire);
      element.classList.toggle("glc-touching", selected.has(wire.from) || selected.has(wire.to));
    }
  }
}

/** The heading of a frame, which represents it. */
export function handle(item: Box | Frame): Rect {
  return "rows" in item ? item : { ...item, h: HEADER };
}
