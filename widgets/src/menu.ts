import { html, place } from "./dom";
import { copy } from "./host";
import { closest, idAt } from "./pointer";
import { nodeName } from "./scene";
import { handle } from "./stage";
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
  if (name !== undefined) choices.push(["Copy name", "", () => copy(name)]);
  if (id === undefined) choices.push(["Fit to view", "F", () => view.camera.fit()]);
  return choices;
}

/** The context menu: the editor's choices, and then the canvas's own. */
export function menu(view: View): { element: HTMLElement; openAtSelection: () => void } {
  const { kernel, root, stage } = view;
  const element = html("div", { class: "glc-menu glc-float", role: "menu", hidden: "" });
  let opened: { x: number; y: number; serial: number; id?: string } | null = null;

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
  const list = (...items: HTMLElement[]) => {
    const focused = element.matches(":focus-within");
    element.replaceChildren(...items);
    element.hidden = false;
    if (opened) place(element, root, opened.x, opened.y);
    if (focused) element.querySelector("button")?.focus({ preventScroll: true });
  };
  const fill = () => {
    const { serial, items = [] } = kernel.get("_menu");
    if (!opened || opened.serial !== serial) return;
    const under = (heading: string) =>
      items
        .filter(([, , submenu]) => submenu === heading)
        .map(([label, keys]) => row([label, keys, () => kernel.ask({ kind: "menu", label })]));
    const headings = [...new Set(items.map(([, , submenu]) => submenu))].filter(Boolean);
    const more = row(["More", "\u203a", () => {}]);
    more.onclick = () => list(...headings.flatMap((text) => [html("h6", {}, text), ...under(text)]));
    const given = [...under(""), ...(headings.length ? [more] : [])];
    const own = ownChoices(view, opened.id).map(row);
    list(...given, ...(given.length && own.length ? [html("hr")] : []), ...own);
  };
  const open = (x: number, y: number, id: string | undefined, onWire: boolean) => {
    opened = { x, y, id, serial: Math.random() };
    const on = onWire ? "edge" : id === undefined ? "canvas" : "nodes";
    kernel.ask({ kind: "open_menu", on, serial: opened.serial });
  };
  const openAtSelection = () => {
    const { camera } = view;
    const { selected, containing, wire } = stage.marks;
    const item = view.current();
    const { x, y, w } = item ? handle(item) : { ...camera.view, y: camera.view.y + camera.view.h / 3 };
    const { left, top } = root.getBoundingClientRect();
    const at = [left + camera.x + (x + w / 2) * camera.scale, top + camera.y + (y + 13) * camera.scale];
    open(at[0], at[1], selected[0] ?? containing[0], wire !== null);
  };

  // The browser's own keys for a context menu, such as Shift+F10, send this event to the focused element.
  root.oncontextmenu = (event) => {
    if (event.target !== root) return;
    event.preventDefault();
    openAtSelection();
  };
  stage.element.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
    const id = idAt(view, event);
    const wire = closest(event.target, "[data-wire]");
    if (id !== undefined && !stage.marks.selected.includes(id)) view.select([id]);
    if (wire) view.pick(Number(wire.dataset.wire));
    open(event.clientX, event.clientY, id, wire !== null);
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
  return { element, openAtSelection };
}
