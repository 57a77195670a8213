import { html } from "./dom";
import { contains, HEADER } from "./scene";
import type { View } from "./view";

/** Names the frames around the centre of the view when their own headings are not visible. */
export function breadcrumbs(view: View): HTMLElement {
  const element = html("nav", { class: "glc-breadcrumbs glc-float", "aria-label": "Enclosing groups" });
  let shown = "";
  view.on("paint", () => {
    const { x, y, w, h } = view.camera.view;
    const middle = { x: x + w / 2, y: y + h / 2, w: 0, h: 0 };
    const around = view.stage.scene.frames.filter((frame) => contains(frame, middle));
    const frames = around.some((frame) => frame.y + HEADER < y || frame.x < x) ? around.slice(-3) : [];
    const key = frames.map((frame) => frame.id).join();
    if (key === shown) return;
    shown = key;
    element.replaceChildren(
      ...frames.map((frame) => {
        const label = `Collapse ${frame.title} and go to it`;
        const step = html("button", { type: "button", title: label, "aria-label": label }, frame.title);
        step.onclick = () => {
          view.root.focus({ preventScroll: true });
          view.toggle(frame.id);
        };
        return step;
      }),
    );
  });
  return element;
}
