/** The SVG for one box, frame or wire. Sizes match `graphlab/layout/style/node_labels.py`. */

import { ICONS, svg } from "./dom";
import { type Box, type Frame, HEADER, nodeName, ROW, type Stub, type Wire } from "./scene";

export interface Look {
  colour: string;
  /** Written in place of the item's own note. */
  note?: string;
  categories: Map<string, string>;
  trainable: Set<string>;
}

const PAD = 9;
const STUB = 17;
const FONT = 'Inter, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif';
const TITLE = `600 12px ${FONT}`;
const SMALL = `10px ${FONT}`;
const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

const widths = new Map<string, number>();

function measure(text: string, font: string): number {
  let width = widths.get(font + text);
  if (width === undefined) {
    ruler.font = font;
    width = ruler.measureText(text).width;
    widths.set(font + text, width);
  }
  return width;
}

/** The kernel can only estimate widths, as it does not know the browser's font. */
function fitted(text: string, font: string, room: number): string {
  const width = measure(text, font);
  if (width <= room) return text;
  const letters = [...text];
  const kept = Math.floor((letters.length * room) / width) - 2;
  return kept > 0 ? `${letters.slice(0, kept).join("")}…` : "";
}

function label(kind: string, x: number, y: number, text: string): SVGElement {
  return svg("text", { class: kind, x, y }, text);
}

function glyph(name: keyof typeof ICONS, x: number, y: number, kind = "glc-glyph"): SVGElement {
  return svg("path", { class: kind, d: ICONS[name], transform: `translate(${x} ${y}) scale(.85)` });
}

function toggle(item: Box | Frame, open: boolean): SVGElement {
  return svg(
    "g",
    { class: "glc-toggle", role: "button", "aria-label": `${open ? "Collapse" : "Expand"} ${item.title}` },
    svg("rect", { x: 3, y: 3, width: 20, height: 20, rx: 5 }),
    glyph(open ? "down" : "right", 6, 6.2),
  );
}

function heading(item: Box | Frame, left: number, note: string): SVGElement[] {
  const right = item.w - PAD - (item.lock ? 13 : 0);
  const title = fitted(item.title, TITLE, right - left + 3);
  const rest = fitted(note, SMALL, right - left - measure(title, TITLE) - 5);
  const parts = [label("glc-title", left, 17.2, title), label("glc-note", right, 17, rest)];
  if (item.lock) parts.push(glyph(item.lock, item.w - 20, 6, `glc-lock glc-${item.lock}`));
  return parts;
}

function rows(box: Box, look: Look): SVGElement[] {
  return box.rows.map((row, index) => {
    const y = HEADER + 2 + index * ROW;
    const trains = look.trainable.has(row.id ?? (box.kind === "group" && !index ? box.id : ""));
    const left = PAD + (trains ? 9 : 0);
    const text = fitted(row.text, SMALL, box.w - left - PAD);
    const name = fitted(row.label, SMALL, box.w - left - PAD - measure(text, SMALL) - 3);
    const parts = [label("glc-key", left, y + 11, name), label("glc-value", box.w - PAD, y + 11, text)];
    if (trains) parts.push(svg("circle", { class: "glc-trains", cx: PAD + 2.5, cy: y + 7.5, r: 2.8 }));
    if (row.id === undefined) return svg("g", {}, ...parts);
    const back = svg("rect", { x: 3, y, width: box.w - 6, height: ROW, rx: 3 });
    return svg(
      "g",
      { class: "glc-row", "data-weight": nodeName(row.id), "data-also": row.also, "data-port": row.port },
      back,
      ...parts,
    );
  });
}

function stubs(list: Stub[], box: Box, incoming: boolean): SVGElement[] {
  return list.map(([text, tensor, port], index) => {
    const width = measure(text, SMALL) + 12;
    const y = 6 + index * STUB;
    const x = incoming ? -width - 10 : box.w + 10;
    const tip = incoming ? 0 : x;
    return svg(
      "g",
      { class: "glc-stub", "data-tensor": tensor, "data-port": incoming ? (port ?? undefined) : undefined },
      svg("path", { d: `M${tip - 10} ${y + 7}h9m-3.5 -2.5l3.5 2.5l-3.5 2.5` }),
      svg("rect", { x, y, width, height: 14, rx: 7 }),
      label("", x + 6, y + 10.4, text),
    );
  });
}

function mix(box: Box, look: Look, height = 3): SVGElement[] {
  let x = PAD;
  return (box.mix ?? []).map(([category, share]) => {
    const width = share * (box.w - 2 * PAD + 1.5);
    x += width;
    const size = { width: Math.max(width - 1.5, 0.5), height, rx: 1.5 };
    return svg("rect", {
      class: "glc-mix",
      x: x - width,
      y: box.h - 6 - height,
      ...size,
      fill: look.categories.get(category),
    });
  });
}

function ports(box: Box): SVGElement[] {
  const parts: SVGElement[] = [];
  box.outs.forEach(([x, port], index) => {
    const room = index + 1 < box.shapes.length ? box.outs[index + 1][0] - x - 9 : Infinity;
    if (index < box.shapes.length)
      parts.push(label("glc-shape", x + 6, box.h + 14, fitted(box.shapes[index], SMALL, room)));
    if (port !== null)
      parts.push(svg("circle", { class: "glc-out", "data-out": port, cx: x, cy: box.h, r: 4 }));
  });
  for (const [x, port] of box.ins) {
    if (port !== null) parts.push(svg("circle", { class: "glc-in", "data-port": port, cx: x, cy: 0, r: 4 }));
  }
  return parts;
}

function shell(item: Box | Frame, kind: string, look: Look): SVGGElement {
  const node = item.kind === "output" ? undefined : nodeName(item.id);
  return svg("g", {
    class: `${kind} glc-${item.kind}`,
    transform: `translate(${item.x} ${item.y})`,
    style: `--c:${look.colour}`,
    "data-id": item.id,
    "data-node": node ?? (item.kind === "group" ? item.node : undefined),
    "data-output": "output" in item ? item.output : undefined,
    "data-group": item.id.startsWith("g") ? item.title : undefined,
  });
}

export function boxShape(box: Box, look: Look, detailed: boolean): SVGGElement {
  const element = shell(box, "glc-box", look);
  element.classList.toggle("glc-interface", box.category === "interface");
  element.classList.toggle("glc-blank", look.note === undefined);
  element.classList.toggle("glc-auxiliary", !!box.auxiliary);
  element.classList.toggle("glc-dangling", !!box.dangling);
  const { w, h } = box;
  const round = box.kind === "input" || box.kind === "output" ? 13 : 6;
  const card = { width: w, height: h, rx: round };
  if (!detailed) {
    element.append(svg("rect", { class: "glc-solid", ...card }), ...mix(box, look, h / 3));
    return element;
  }
  if (box.kind === "quantizer") {
    const pill = { ...card, rx: h / 2 };
    element.append(
      svg("rect", { class: "glc-cap", ...pill }),
      svg("rect", { class: "glc-outline", ...pill }),
    );
    element.append(label("glc-shape glc-bits", w + 5, h / 2 + 3.5, look.note ?? box.note), ...ports(box));
    element.append(...stubs(box.stubsIn ?? [], box, true), ...stubs(box.stubsOut ?? [], box, false));
    return element;
  }
  const group = box.kind === "group";
  const corner = `a${round} ${round} 0 0 1 ${round}`;
  const cap = `M0 ${HEADER}V${round}${corner} ${-round}H${w - round}${corner} ${round}V${HEADER}z`;
  if (group) element.append(svg("rect", { class: "glc-sheet", ...card, x: 4, y: 3.5, width: w - 8 }));
  element.append(
    svg("rect", { class: h > HEADER ? "glc-card" : "glc-cap", ...card }),
    ...(h > HEADER ? [svg("path", { class: "glc-cap", d: cap })] : []),
    svg("rect", { class: "glc-outline", ...card }),
    ...heading(box, group ? 24 : round + 3, look.note ?? box.note),
    ...rows(box, look),
    ...mix(box, look),
    ...stubs(box.stubsIn ?? [], box, true),
    ...stubs(box.stubsOut ?? [], box, false),
    ...ports(box),
  );
  if (group) element.append(toggle(box, false));
  return element;
}

export function frameShape(frame: Frame): SVGElement {
  const { x, y, w, h } = frame;
  return svg("rect", {
    class: `glc-frame glc-${frame.kind}`,
    x,
    y,
    width: w,
    height: h,
    rx: 10,
    "data-frame": frame.id,
  });
}

/** Drawn separately from the frame, because wires pass over the frame and under its heading. */
export function frameHeading(frame: Frame, look: Look): SVGElement {
  const element = shell(frame, "glc-heading", look);
  element.append(
    svg("rect", { class: "glc-bar", width: frame.w, height: HEADER, rx: 10 }),
    svg("rect", { class: "glc-backing", x: 20, y: 5, width: measure(frame.title, TITLE) + 8, height: 17 }),
    ...heading(frame, 24, look.note ?? frame.note),
    toggle(frame, true),
  );
  return element;
}

export function curve(points: number[]): string {
  let path = `M${points[0]} ${points[1]}`;
  for (let i = 2; i < points.length; i += 2) {
    const [fromX, fromY, x, y] = [points[i - 2], points[i - 1], points[i], points[i + 1]];
    const middle = (fromY + y) / 2;
    path += fromX === x ? `V${y}` : `C${fromX} ${middle} ${x} ${middle} ${x} ${y}`;
  }
  return path;
}

export function wireShape(wire: Wire, index: number): SVGElement {
  const [x, y] = wire.points.slice(-2);
  const line = curve([...wire.points.slice(0, -1), y - 4]);
  return svg(
    "g",
    {
      class: wire.auxiliary ? "glc-wire glc-auxiliary" : "glc-wire",
      "data-wire": index,
      "data-tensor": wire.tensor,
      "data-from": nodeName(wire.from),
      "data-to": nodeName(wire.to),
    },
    svg("path", { class: "glc-reach", d: line }),
    svg("path", { class: "glc-line", d: line }),
    svg("path", { class: "glc-arrow", d: `M${x} ${y - 0.5}l-3.2 -6h6.4z` }),
  );
}
