import { claimKeys, saves } from "./host";
import type { Box, Frame, Rect } from "./scene";
import { handle } from "./stage";
import type { View } from "./view";

type Direction = "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight";

function current(view: View): Box | Frame | undefined {
  const { items, marks } = view.stage;
  const chosen = [...marks.selected, ...marks.containing].flatMap((id) => items.get(id) ?? []);
  // Selecting a frame also selects its contents.
  return chosen.find((item) => !("rows" in item)) ?? chosen.at(-1);
}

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

/** Up and down follow edges, to the nearest box; left and right cross to the next branch. */
function walk(view: View, direction: Direction): void {
  const from = current(view);
  const start = view.stage.items.get(view.stage.scene.start);
  const away = (to: Rect) =>
    from ? Math.hypot(to.x + to.w / 2 - from.x - from.w / 2, 3 * (to.y - from.y)) : 0;
  const choices = from ? neighbours(view, from, direction).filter((item) => item.kind !== "output") : [];
  const next = from ? choices.sort((a, b) => away(a) - away(b))[0] : start;
  if (!next) return;
  view.select([next.id]);
  view.camera.include(handle(next));
}

function toggleCurrent(view: View): void {
  const item = current(view);
  if (item && (item.kind === "group" || !("rows" in item))) view.toggle(item.id);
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
