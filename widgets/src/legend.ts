import { html, swatch } from "./dom";
import type { View } from "./view";

function entry(mark: HTMLElement, label: string): HTMLElement {
  return html("span", {}, mark, label);
}

function linkTo(view: View, id: string | undefined, label: string): HTMLElement {
  const link = html("button", { type: "button", title: "Go to the largest value" }, label);
  link.onclick = () => {
    const item = view.stage.items.get(id ?? "");
    if (!item) return;
    view.select([item.id]);
    view.camera.show(item);
    view.root.focus({ preventScroll: true });
  };
  return link;
}

/** What the colours mean: the categories that are on the canvas, or the overlay's scale. */
export function legend(view: View): HTMLElement {
  const element = html("div", { class: "glc-legend glc-float", role: "group", "aria-label": "Legend" });
  view.on("change", () => {
    const { scene, marks } = view.stage;
    const { overlay } = marks;
    const parts: HTMLElement[] = [];
    if (overlay) {
      parts.push(html("b", {}, overlay.title));
      if (overlay.ramp) {
        const { colours, low, high } = overlay.ramp;
        const ramp = html("i", { class: "glc-ramp", style: `background:linear-gradient(90deg,${colours})` });
        parts.push(html("span", {}, low, ramp, linkTo(view, overlay.highest, high)));
      }
      parts.push(...overlay.swatches.map(([label, colour]) => entry(swatch(colour), label)));
    } else {
      const drawn = new Set(
        scene.boxes.flatMap((box) => [box.category, ...(box.mix ?? []).map(([category]) => category)]),
      );
      const categories = scene.categories.filter((category) => category.label && drawn.has(category.key));
      parts.push(...categories.map((category) => entry(swatch(category.colour), category.label)));
    }
    if (marks.trainable)
      parts.push(entry(html("i", { class: "glc-swatch glc-trains" }), marks.trainable.label));
    if (marks.changed.length) parts.push(entry(html("i", { class: "glc-swatch glc-ring" }), "Last edit"));
    element.replaceChildren(...parts);
  });
  return element;
}
