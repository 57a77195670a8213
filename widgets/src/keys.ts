import { claimKeys, saves } from "./host";
import type { Box, Frame, Rect } from "./scene";
import { handle } from "./stage";
import type { View } from "./view";

type Direction = "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight";

function neighbours(view: View, from: Box | Frame, direction: Direction): (Box | Frame)[] {
  const { scene, items } = view.stage;
  const side = direction === "ArrowLeft" ? -1 : 1;
  if (direction === "ArrowLeft" || direction === "ArrowRight") {
    return scene.boxes.filter(
      (box) =>
        side * (box.x + box.w / 2 - from.x - from.w / 2) > from.w / 2 && Math.abs(box.y - from.y) < 400,
    );
  }
  const down = direction === "ArrowDown";
  if (!("rows" in from)) return scene.boxes.filter((box) => (down ? box.y > from.y : box.y < from.y));
  const wired = scene.wires.filter((wire) => (down ? wire.from : wire.to) === from.id);
  if (wired.length) return wired.flatMap((wire) => items.get(down ? wire.to : wire.from) ?? []);
  const tensors = new Set((down ? from.stubsOut : from.stubsIn)?.map((stub) => stub[1]));
  return scene.boxes.filter((box) =>
    (down ? box.stubsIn : box.stubsOut)?.some((stub) => tensors.has(stub[1])),
  );
}

function go(view: View, item: Box | Frame | undefined): void {
  if (!item) return;
  view.select([item.id]);
  view.camera.include(handle(item));
}

/** Up and down follow edges, to the nearest box; left and right cross to the next branch. */
function walk(view: View, direction: Direction): void {
  const { items, marks, scene } = view.stage;
  const from = view.current();
  if (marks.wire !== null) {
    const wire = scene.wires[marks.wire];
    go(view, items.get(direction === "ArrowUp" ? wire.from : wire.to));
  } else if (!from) go(view, items.get(scene.start));
  // A weight's consumer is the box that shows it.
  else if (direction === "ArrowDown" && ![...marks.selected, ...marks.containing].includes(from.id))
    go(view, from);
  else {
    const away = (to: Rect) => Math.hypot(to.x + to.w / 2 - from.x - from.w / 2, 3 * (to.y - from.y));
    go(view, neighbours(view, from, direction).sort((a, b) => away(a) - away(b))[0]);
  }
}

/** The next edge that leaves the selected box, or the box from which the selected edge comes. */
function nextEdge(view: View): void {
  const { marks, scene } = view.stage;
  const from = view.current()?.id;
  const edges = [...scene.wires.keys()].filter((index) => scene.wires[index].from === from);
  if (edges.length) view.pick(edges[(edges.indexOf(marks.wire ?? -1) + 1) % edges.length]);
}

function nextWeight(view: View): void {
  const box = view.current();
  if (!box || !("rows" in box)) return;
  const ids = [box.id, ...new Set(box.rows.flatMap((row) => [row.id ?? [], row.also ?? []].flat()))];
  view.select([ids[(ids.indexOf(view.stage.marks.selected[0]) + 1) % ids.length]]);
}

/** On a node, it collapses the group around the node. */
function toggleCurrent(view: View): void {
  const item = view.current();
  const isGroup = item && (item.kind === "group" || !("rows" in item));
  const group = isGroup ? item : view.stage.items.get(item?.parent ?? "");
  if (group) view.toggle(group.id);
}

/** `extra` holds the keys of the floating controls. */
export function listenToKeys(view: View, extra: Record<string, () => void>): void {
  const { kernel, camera, root } = view;
  const actions: Record<string, () => void> = {
    ArrowUp: () => walk(view, "ArrowUp"),
    ArrowDown: () => walk(view, "ArrowDown"),
    ArrowLeft: () => walk(view, "ArrowLeft"),
    ArrowRight: () => walk(view, "ArrowRight"),
    Enter: () => toggleCurrent(view),
    Delete: () => kernel.ask({ kind: "delete" }),
    Backspace: () => kernel.ask({ kind: "delete" }),
    "Ctrl+z": () => kernel.ask({ kind: "undo" }),
    "Ctrl+Shift+z": () => kernel.ask({ kind: "redo" }),
    "Ctrl+y": () => kernel.ask({ kind: "redo" }),
    "+": () => camera.zoom(1.25),
    "=": () => camera.zoom(1.25),
    "-": () => camera.zoom(0.8),
    e: () => nextEdge(view),
    w: () => nextWeight(view),
    f: () => camera.fit(),
    ...extra,
  };
  claimKeys(root, view.signal);
  root.onkeydown = (event) => {
    if (saves(event)) return;
    event.stopPropagation();
    const typing = event.target instanceof HTMLInputElement;
    const pressing = event.target instanceof HTMLButtonElement && event.key === "Enter";
    if (typing || pressing || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const chord = event.ctrlKey || event.metaKey ? `Ctrl+${event.shiftKey ? "Shift+" : ""}` : "";
    const action = actions[chord + key];
    if (!action) return;
    event.preventDefault();
    action();
  };
}
