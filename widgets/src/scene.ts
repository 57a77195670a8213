/** The JSON data that the kernel sends. `layout/scene.py` and `widgets/canvas/overlays.py` write it. */

export interface Rect {
  x: number;
  y: number;
  w: number;
  h: number;
}

/** A constant operand, or one line about a collapsed group (which has no `id` or `port`). */
export interface Row {
  label: string;
  text: string;
  id?: string;
  port?: number;
  /** A second constant that the row shows, such as the top of a range. */
  also?: string;
}

/** Where a tensor enters or leaves a box. `x` counts from the box's left side; groups have no port numbers. */
export type Port = [x: number, port: number | null, tensor: number];

/** One end of an edge that is too long to draw. */
export type Stub = [label: string, tensor: number, port: number | null];

interface Item extends Rect {
  /** "n" and a node's name, or "g" and a group's key. */
  id: string;
  parent: string;
  title: string;
  note: string;
  category: string;
  lock?: "locked" | "frozen";
  /** The If or loop whose body this group is. */
  node?: string;
}

export interface Box extends Item {
  kind: "operator" | "input" | "output" | "group" | "quantizer";
  rows: Row[];
  ins: Port[];
  outs: Port[];
  /** The shape shown beside each of `outs`. Outputs without consumers come last and have none. */
  shapes: string[];
  stubsIn?: Stub[];
  stubsOut?: Stub[];
  /** The share of each category in a collapsed group. */
  mix?: [category: string, share: number][];
  auxiliary?: boolean;
  dangling?: boolean;
  /** The name of a model output. */
  output?: string;
}

export interface Frame extends Item {
  kind: "scope" | "normalization" | "body";
}

export interface Wire {
  tensor: number;
  from: string;
  to: string;
  /** x, y, x, y, ... Points that differ in x are joined by an S-curve. */
  points: number[];
  auxiliary?: boolean;
}

export interface Category {
  key: string;
  label: string;
  colour: string;
}

export interface Scene {
  serial: number;
  width: number;
  height: number;
  boxes: Box[];
  /** Outer frames come before the frames that they contain. */
  frames: Frame[];
  wires: Wire[];
  /** The name and type of each tensor, for tooltips. */
  tensors: [name: string, type: string][];
  categories: Category[];
  /** The box that the view starts at. */
  start: string;
  /** Null if the model has no shape arithmetic. */
  shapesHidden: boolean | null;
}

export interface Overlay {
  title: string;
  items: Record<string, [colour: string, text: string]>;
  swatches: [label: string, colour: string][];
  /** The box with the largest value. */
  highest?: string;
  ramp?: { colours: string[]; low: string; high: string };
}

export interface Marks {
  selected: string[];
  /** Collapsed groups that contain a part of the selection. */
  containing: string[];
  changed: string[];
  /** What a message or an open form is about. */
  highlighted: string[];
  wire: number | null;
  trainable: { ids: string[]; label: string } | null;
  overlay: Overlay | null;
  /** Each new serial asks to bring these into view. */
  focus: { serial: number; ids: string[]; centre: boolean };
}

export interface Hits {
  query: string;
  count: number;
  /** Which hit was visited last, or -1. */
  index: number;
  first: [name: string, type: string, category: string][];
}

/** The kernel's part of a context menu. */
export interface Menu {
  /** The serial of the request that it answers. */
  serial?: number;
  items?: [label: string, keys: string, submenu: string][];
}

export const HEADER = 26;
export const ROW = 15;

export function nodeName(id: string): string | undefined {
  return id.startsWith("n") ? id.slice(1) : undefined;
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x <= b.x + b.w && b.x <= a.x + a.w && a.y <= b.y + b.h && b.y <= a.y + a.h;
}

export function contains(outer: Rect, inner: Rect): boolean {
  return (
    outer.x <= inner.x &&
    outer.y <= inner.y &&
    inner.x + inner.w <= outer.x + outer.w &&
    inner.y + inner.h <= outer.y + outer.h
  );
}

export function grown(rect: Rect, dx: number, dy = dx): Rect {
  return { x: rect.x - dx, y: rect.y - dy, w: rect.w + 2 * dx, h: rect.h + 2 * dy };
}

export function around(rects: Rect[]): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const rect of rects) {
    left = Math.min(left, rect.x);
    top = Math.min(top, rect.y);
    right = Math.max(right, rect.x + rect.w);
    bottom = Math.max(bottom, rect.y + rect.h);
  }
  return { x: left, y: top, w: right - left, h: bottom - top };
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
