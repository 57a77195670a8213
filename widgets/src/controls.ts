/** The buttons that float over the canvas, with the help that explains them. */

import { button, html, type ICONS } from "./dom";
import { type Box, overlaps, type Rect } from "./scene";
import type { View } from "./view";

const HELP = [
  ["Drag", "Pan"],
  ["Wheel", "Pan, once the canvas is clicked"],
  ["Ctrl + wheel, + and −", "Zoom"],
  ["F", "Fit to view"],
  ["Click", "Select a node, weight, group or edge"],
  ["Shift + click or drag", "Select more"],
  ["Arrow keys", "Walk along the edges"],
  ["E, W", "Select a node's next edge, next weight"],
  ["Double-click, Enter", "Collapse or expand a group"],
  ["Drag from an output", "Connect it to a port or a model output"],
  ["Right-click, M", "Menu"],
  ["/", "Search by name, type or scope"],
  ["Delete", "Remove the selection"],
  ["Ctrl + Z", "Undo"],
  ["Ctrl + Shift + Z", "Redo"],
  ["Esc", "Deselect, then leave the canvas"],
];

export function help(): HTMLElement {
  const rows = HELP.flatMap(([keys, effect]) => [html("b", {}, keys), html("span", {}, effect)]);
  return html(
    "div",
    { class: "glc-help glc-float", role: "dialog", "aria-label": "Mouse and keys", hidden: "" },
    html("div", {}, ...rows),
  );
}

/** A button that shows and hides `panel`. */
function switchFor(label: string, name: keyof typeof ICONS, panel: HTMLElement): HTMLElement {
  const control = button(label, name, () => {
    panel.hidden = !panel.hidden;
  });
  const reflect = () => control.setAttribute("aria-pressed", String(!panel.hidden));
  new MutationObserver(reflect).observe(panel, { attributeFilter: ["hidden"] });
  reflect();
  return control;
}

function withStubs(box: Box): Rect {
  const [left, right] = [box.stubsIn, box.stubsOut].map((stubs) => (stubs?.length ? 80 : 0));
  return { ...box, x: box.x - left, w: box.w + left + right };
}

/** The legend and the minimap start hidden where they would lie over a box. Their buttons bring them back. */
export function hideCoveringPanels(view: View, legend: HTMLElement, minimap: HTMLElement): void {
  const { camera, stage } = view;
  const covers = (panel: HTMLElement) => {
    if (!panel.offsetParent || panel.matches(".glc-needless")) return false;
    const [x, y] = camera.toScene(panel.offsetLeft, panel.offsetTop);
    const area = { x, y, w: panel.offsetWidth / camera.scale, h: panel.offsetHeight / camera.scale };
    return stage.scene.boxes.some((box) => overlaps(withStubs(box), area));
  };
  // Only the category colours can be understood without the legend.
  const needed = () => stage.marks.overlay !== null || stage.marks.trainable !== null;
  let hiddenAtStart = false;
  view.on("open", () => {
    hiddenAtStart = !needed() && covers(legend);
    minimap.hidden = covers(minimap);
    legend.hidden = hiddenAtStart;
  });
  view.on("change", () => {
    if (hiddenAtStart && needed()) legend.hidden = hiddenAtStart = false;
  });
}

function fullScreen(view: View): void {
  if (document.fullscreenElement) document.exitFullscreen();
  else (view.root.closest(".graphlab-editor") ?? view.root).requestFullscreen();
}

export function controls(
  view: View,
  panels: Record<"legend" | "minimap" | "help", HTMLElement>,
): HTMLElement {
  const { camera, kernel, stage } = view;
  const shapes = button("Hide shape arithmetic", "shapes", () =>
    kernel.ask({ kind: "hide_shapes", hidden: !stage.scene.shapesHidden }),
  );
  const expand = button("Expand all", "expand", () => kernel.ask({ kind: "expand_all" }));
  const collapse = button("Collapse to the overview", "collapse", () => view.collapseAll());
  const screen = button("Full screen", "screen", () => fullScreen(view));
  screen.hidden = !document.fullscreenEnabled;
  view.on("change", () => {
    const { shapesHidden, boxes } = stage.scene;
    shapes.hidden = shapesHidden === null;
    shapes.setAttribute("aria-pressed", String(shapesHidden === true));
    expand.disabled = !boxes.some((box) => box.kind === "group");
  });
  const cluster = (...buttons: HTMLElement[]) => html("div", { class: "glc-float" }, ...buttons);
  return html(
    "div",
    { class: "glc-controls", role: "toolbar", "aria-label": "View" },
    cluster(
      button("Zoom in", "plus", () => camera.zoom(1.25)),
      button("Zoom out", "minus", () => camera.zoom(0.8)),
      button("Fit to view", "fit", () => camera.fit()),
    ),
    cluster(expand, collapse, shapes),
    cluster(
      switchFor("Show legend", "legend", panels.legend),
      switchFor("Show minimap", "map", panels.minimap),
      switchFor("Help", "help", panels.help),
      screen,
    ),
  );
}

/** Messages from the kernel, such as a rejected edit in a view without an editor. */
export function toast(view: View): HTMLElement {
  const element = html("div", { class: "glc-toast glc-float", role: "alert", hidden: "" });
  view.kernel.watch("_notice", () => {
    element.textContent = view.kernel.get("_notice")[1];
    element.hidden = false;
  });
  for (const event of ["pointerdown", "keydown"]) {
    view.root.addEventListener(event, (cause) => {
      element.hidden ||= cause.target !== element;
    });
  }
  return element;
}
