import { html, place } from "./dom";
import { closest, idAt } from "./pointer";
import { nodeName } from "./scene";
import type { View } from "./view";

type Choice = [label: string, keys: string, action: () => void];

function ownChoices(view: View, id: string | undefined): Choice[] {
  const item = view.stage.items.get(id ?? "");
  const parent = view.stage.items.get(item?.parent ?? "");
  const name = item?.kind === "output" ? item.output : (item?.node ?? nodeName(id ?? ""));
  const choices: Choice[] = [];
  if (item?.kind === "group") choices.push(["Expand", "Enter", () => view.toggle(item.id)]);
  if (item && !("rows" in item)) choices.push(["Collapse", "Enter", () => view.toggle(item.id)]);
  if (parent) choices.push([`Collapse ${parent.title}`, "", () => view.toggle(parent.id)]);
  if (name !== undefined) choices.push(["Copy name", "", () => navigator.clipboard?.writeText(name)]);
  if (id === undefined) choices.push(["Fit to view", "F", () => view.camera.fit()]);
  return choices;
}

/** The context menu: the editor's choices, and then the canvas's own. */
export function menu(view: View): HTMLElement {
  const { kernel, root, stage } = view;
  const element = html("div", { class: "glc-menu glc-float", role: "menu", hidden: "" });
  let opened: { event: MouseEvent; serial: number; id?: string } | null = null;

  const close = () => {
    if (element.matches(":focus-within")) root.focus({ preventScroll: true });
    opened = null;
    element.hidden = true;
  };
  const row = ([label, keys, action]: Choice) => {
    const item = html(
      "button",
      { type: "button", role: "menuitem", "aria-label": label },
      html("span", {}, label),
      html("small", {}, keys),
    );
    item.onclick = () => {
      close();
      action();
    };
    return item;
  };
  const fill = () => {
    if (!opened) return;
    const { event, serial, id } = opened;
    const reply = kernel.get("_menu");
    if (reply.serial !== serial) return;
    const given = (reply.items ?? []).map(([label, keys]) =>
      row([label, keys, () => kernel.ask({ kind: "menu", label })]),
    );
    const own = ownChoices(view, id).map(row);
    element.replaceChildren(...given, ...(given.length && own.length ? [html("hr")] : []), ...own);
    element.hidden = false;
    place(element, root, event.clientX, event.clientY);
  };

  stage.element.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
    const id = idAt(view, event);
    const wire = closest(event.target, "[data-wire]");
    if (id !== undefined && !stage.marks.selected.includes(id)) view.select([id]);
    if (wire) view.pick(Number(wire.dataset.wire));
    opened = { event, id, serial: Math.random() };
    const on = wire ? "edge" : id === undefined ? "canvas" : "nodes";
    kernel.ask({ kind: "open_menu", on, serial: opened.serial });
  };
  const key = (event: KeyboardEvent) => {
    if (!opened || event.key === "Enter" || event.key === " ") return;
    const items = [...element.querySelectorAll("button")];
    const at = items.indexOf(document.activeElement as HTMLButtonElement);
    if (event.key === "ArrowDown") items[(at + 1) % items.length]?.focus();
    else if (event.key === "ArrowUp") items.at(Math.max(at, 0) - 1)?.focus();
    else close();
    if (!opened && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("keydown", key, { capture: true });
  stage.element.addEventListener("wheel", close, { passive: true });
  const outside = (event: Event) => element.contains(event.target as Node) || close();
  window.addEventListener("pointerdown", outside, { capture: true, signal: view.signal });
  kernel.watch("_menu", fill);
  return element;
}
