import { html, place } from "./dom";
import { closest, idAt } from "./pointer";
import { nodeName } from "./scene";
import type { View } from "./view";

const DELAY_MS = 450;

/** Hovering highlights a tensor at once, and shows full names after a delay. */
export function tooltip(view: View): HTMLElement {
  const { stage } = view;
  const element = html("div", { class: "glc-tooltip", role: "tooltip", hidden: "" });
  let timer = 0;
  const hide = () => {
    clearTimeout(timer);
    element.hidden = true;
  };
  const words = (event: PointerEvent, tensor: number | null): string[] => {
    if (tensor !== null) return stage.scene.tensors[tensor] ?? [];
    const id = idAt(view, event) ?? "";
    const item = stage.items.get(id);
    const name = item?.kind === "output" ? undefined : nodeName(id);
    if (name !== undefined)
      return [
        name,
        item?.kind === "operator"
          ? item.title
          : item?.kind === "quantizer"
            ? `FakeQuantize, ${item.note}`
            : "",
      ];
    return item ? [item.title, item.note] : [];
  };
  stage.element.onpointermove = (event) => {
    hide();
    if (event.buttons) return;
    const found = closest(event.target, "[data-tensor]")?.dataset.tensor;
    const tensor = found === undefined ? null : Number(found);
    stage.highlight(tensor);
    timer = setTimeout(() => {
      const [name, detail] = words(event, tensor);
      if (name === undefined) return;
      element.replaceChildren(html("b", {}, name), detail);
      element.hidden = false;
      place(element, view.root, event.clientX + 12, event.clientY + 18);
    }, DELAY_MS);
  };
  stage.element.onpointerleave = () => {
    hide();
    stage.highlight(null);
  };
  view.root.addEventListener("pointerdown", hide);
  view.on("paint", hide);
  view.signal.addEventListener("abort", hide);
  return element;
}
