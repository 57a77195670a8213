/** Mouse, touch and wheel: pan, zoom, select, and drag from an output to a port. */

import { svg } from "./dom";
import { waitingField } from "./operands";
import { around, type Box, nodeName, overlaps } from "./scene";
import { curve } from "./shapes";
import type { View } from "./view";

/** A press that travels less than this many pixels is a click. */
const SLOP = 4;

interface Drag {
  move(event: PointerEvent, dx: number, dy: number): void;
  drop?(event: PointerEvent): void;
}

export function closest(target: EventTarget | null, selector: string): SVGElement | null {
  return target instanceof Element ? target.closest<SVGElement>(selector) : null;
}

/** The id of the weight, box or frame heading under the pointer. */
export function idAt(view: View, event: MouseEvent): string | undefined {
  const weight = closest(event.target, "[data-weight]")?.dataset.weight;
  if (weight !== undefined) return `n${weight}`;
  const drawn = closest(event.target, "[data-id]")?.dataset.id;
  if (drawn !== undefined || view.stage.element.dataset.detail === "text") return drawn;
  return view.stage.boxAt(...view.pointed(event))?.id;
}

function panning(view: View): Drag {
  return { move: (_, dx, dy) => view.camera.pan(dx, dy) };
}

function boxing(view: View, press: PointerEvent): Drag {
  const corner = (event: PointerEvent) => {
    const [x, y] = view.pointed(event);
    return { x, y, w: 0, h: 0 };
  };
  const start = corner(press);
  return {
    move(event) {
      const { x, y, w, h } = around([start, corner(event)]);
      view.stage.sketch.replaceChildren(svg("rect", { x, y, width: w, height: h }));
    },
    drop(event) {
      const band = around([start, corner(event)]);
      const caught = view.stage.scene.boxes.filter((box) => box.kind !== "output" && overlaps(box, band));
      view.select(
        caught.map((box) => box.id),
        "add",
      );
    },
  };
}

/** The port that a dragged edge would join: the one under the pointer, or else the box's nearest. */
function portAt(view: View, event: PointerEvent): { node: string; port: number; element: Element } | null {
  const under = document.elementFromPoint(event.clientX, event.clientY);
  const box = closest(under, ".glc-box[data-node]:not(.glc-group), .glc-box.glc-output");
  if (!box || !view.root.contains(box)) return null;
  const away = (port: Element) => {
    const { left, top, width } = port.getBoundingClientRect();
    return Math.hypot(left + width / 2 - event.clientX, top - event.clientY);
  };
  const nearest = (selector: string) =>
    [...box.querySelectorAll<SVGElement>(selector)].sort((a, b) => away(a) - away(b))[0];
  const element = closest(under, "[data-port]") ?? nearest(".glc-in") ?? nearest("[data-port]");
  const node = nodeName(box.dataset.id as string) as string;
  if (box.matches(".glc-output")) return { node, port: 0, element: element ?? box };
  return element ? { node, port: Number(element.dataset.port), element } : null;
}

function connecting(view: View, box: Box, index: number): Drag {
  const from = [box.x + (box.outs.find(([, port]) => port === index)?.[0] ?? 0), box.y + box.h];
  const node = nodeName(box.id) as string;
  const aim = (event: PointerEvent) => {
    view.root.querySelector(".glc-aimed")?.classList.remove("glc-aimed");
    const target = portAt(view, event);
    return target?.node === node ? null : target;
  };
  return {
    move(event) {
      view.root.dataset.drag = "connect";
      aim(event)?.element.classList.add("glc-aimed");
      view.stage.sketch.replaceChildren(svg("path", { d: curve([...from, ...view.pointed(event)]) }));
    },
    drop(event) {
      const target = aim(event);
      if (target)
        view.kernel.ask({ kind: "connect", source: [node, index], target: [target.node, target.port] });
    },
  };
}

function dragFor(view: View, press: PointerEvent): Drag {
  const output = closest(press.target, "[data-out]");
  const box = view.stage.items.get(idAt(view, press) ?? "");
  if (press.button === 0 && output && box) return connecting(view, box as Box, Number(output.dataset.out));
  return press.shiftKey ? boxing(view, press) : panning(view);
}

/** Go to the producer of a stub's tensor, or from the producer to its first consumer. */
function followStub(view: View, tensor: number, from?: string): void {
  const { boxes } = view.stage.scene;
  const has = (stubs: Box["stubsIn"]) => stubs?.some((stub) => stub[1] === tensor);
  const other =
    boxes.find((box) => box.id !== from && has(box.stubsOut)) ?? boxes.find((box) => has(box.stubsIn));
  if (!other) return;
  view.select([other.id]);
  view.camera.show(other);
}

function click(view: View, press: PointerEvent): void {
  const id = idAt(view, press);
  const wire = closest(press.target, "[data-wire]");
  const stub = closest(press.target, ".glc-stub");
  const adding = press.shiftKey || press.ctrlKey || press.metaKey;
  if (id !== undefined && closest(press.target, ".glc-toggle")) view.toggle(id);
  else if (waitingField(view.root)) view.point(wire ? Number(wire.dataset.wire) : (id ?? null));
  else if (stub) followStub(view, Number(stub.dataset.tensor), id);
  else if (id !== undefined) view.select([id], adding ? "toggle" : "only");
  else if (wire) view.pick(Number(wire.dataset.wire));
  else if (!adding) view.select([]);
}

function followPress(view: View, press: PointerEvent): void {
  const pressed = new AbortController();
  const signal = AbortSignal.any([pressed.signal, view.signal]);
  const drag = dragFor(view, press);
  let last = press;
  const finish = () => {
    pressed.abort();
    view.stage.sketch.replaceChildren();
    delete view.root.dataset.drag;
  };
  const move = (event: PointerEvent) => {
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (event.pointerId !== press.pointerId || (last === press && Math.hypot(dx, dy) < SLOP)) return;
    last = event;
    view.root.dataset.drag ??= "move";
    drag.move(event, dx, dy);
  };
  const release = (event: PointerEvent) => {
    if (last !== press) drag.drop?.(event);
    else if (press.button === 0) click(view, press);
    finish();
  };
  window.addEventListener("pointermove", move, { signal });
  window.addEventListener("pointerup", release, { signal });
  window.addEventListener("pointercancel", finish, { signal });
}

/** The wheel scrolls the page until the canvas is clicked, and again at the ends of the graph. */
function wheel(view: View, event: WheelEvent): void {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
  const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
  if (event.ctrlKey || event.metaKey) {
    const { left, top } = view.stage.element.getBoundingClientRect();
    // A pinch arrives as many small steps, a wheel as few large ones.
    const step = Math.sign(dy) * Math.min(Math.abs(dy), 25);
    view.camera.zoom(Math.exp(-step / 100), event.clientX - left, event.clientY - top);
    event.preventDefault();
  } else if (view.root.matches(":focus-within") || document.fullscreenElement) {
    if (event.shiftKey ? view.camera.pan(-dx - dy, 0) : view.camera.pan(-dx, -dy)) event.preventDefault();
  }
}

export function listenToPointer(view: View): void {
  const { root, stage } = view;
  stage.element.onpointerdown = (event) => {
    root.focus({ preventScroll: true });
    if (event.button !== 2 && event.isPrimary) followPress(view, event);
  };
  // JupyterLab would take a Shift-click as a selection of cells.
  stage.element.onmousedown = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  stage.element.ondblclick = (event) => {
    event.stopPropagation();
    const item = stage.items.get(idAt(view, event) ?? "");
    if (!item || closest(event.target, ".glc-toggle")) return;
    if (item.kind === "group" || !("rows" in item)) view.toggle(item.id);
    else view.camera.show(item);
  };
  stage.element.addEventListener("wheel", (event) => wheel(view, event), { passive: false });
}
