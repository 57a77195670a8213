import { button, html, icon, swatch } from "./dom";
import type { View } from "./view";

const PAUSE_MS = 120;

/** Typing lists the results. Groups are expanded only when the user goes to a result. */
export function search(view: View): { element: HTMLElement; focus: () => void } {
  const { kernel } = view;
  const field = html("input", {
    type: "text",
    role: "searchbox",
    placeholder: "Search",
    "aria-label": "Search by name, type or scope",
    spellcheck: "false",
    autocomplete: "off",
  });
  const count = html("span", { class: "glc-count", "aria-live": "polite" });
  const list = html("div", {
    class: "glc-hits glc-float",
    role: "listbox",
    "aria-label": "Search results",
    hidden: "",
  });
  let timer = 0;
  let at = -1;

  const go = (index: number | null) => {
    clearTimeout(timer);
    at = index ?? -1;
    list.hidden = index !== null;
    kernel.ask({ kind: "search", query: field.value, index });
  };
  const step = (by: number) => go(at === -1 && by < 0 ? -1 : at + by);
  const steps = html(
    "span",
    { class: "glc-steps", hidden: "" },
    count,
    button("Previous hit", "up", () => step(-1)),
    button("Next hit", "down", () => step(1)),
  );

  kernel.watch("_hits", () => {
    const hits = kernel.get("_hits");
    if (hits.query !== field.value) return;
    at = hits.index;
    const colours = new Map(view.stage.scene.categories.map((category) => [category.key, category.colour]));
    count.textContent = !hits.count ? "No hits" : at < 0 ? `${hits.count}` : `${at + 1} of ${hits.count}`;
    list.replaceChildren(
      ...hits.first.map(([name, type, category], index) => {
        const words = [html("b", {}, type), html("span", {}, html("bdi", {}, name))];
        const option = html(
          "div",
          { role: "option", title: name },
          swatch(colours.get(category) ?? "gray"),
          ...words,
        );
        option.onclick = () => go(index);
        return option;
      }),
    );
  });

  field.oninput = () => {
    clearTimeout(timer);
    at = -1;
    steps.hidden = !field.value;
    timer = setTimeout(() => go(null), PAUSE_MS);
  };
  field.onkeydown = (event) => {
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") step(event.key === "ArrowUp" ? -1 : 1);
    else if (event.key === "Escape") view.root.focus({ preventScroll: true });
    else return;
    event.preventDefault();
  };
  field.onblur = () => {
    clearTimeout(timer);
    list.hidden = true;
  };
  // Keep the focus in the field. Losing it would hide the list before the click arrives.
  list.onmousedown = (event) => event.preventDefault();
  view.signal.addEventListener("abort", () => clearTimeout(timer));

  const bar = html("label", { class: "glc-float glc-field" }, icon("search"), field, steps);
  return { element: html("div", { class: "glc-search" }, bar, list), focus: () => field.select() };
}
