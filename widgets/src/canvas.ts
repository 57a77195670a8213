/** The anywidget module of `GraphView`. It draws and reports events. The kernel decides everything else. */

import type { RenderProps } from "@anywidget/types";
import { breadcrumbs } from "./breadcrumbs";
import { controls, help, hideCoveringPanels, toast } from "./controls";
import { leave, lineTo } from "./host";
import { Kernel, type Traits } from "./kernel";
import { listenToKeys } from "./keys";
import { legend } from "./legend";
import { menu } from "./menu";
import { minimap } from "./minimap";
import { fillIn } from "./operands";
import { listenToPointer } from "./pointer";
import { search } from "./search";
import { tooltip } from "./tooltip";
import { View } from "./view";

function build(kernel: Kernel, signal: AbortSignal): HTMLElement {
  const view = new View(kernel, signal);
  const finder = search(view);
  const panels = { legend: legend(view), minimap: minimap(view), help: help() };
  hideCoveringPanels(view, panels.legend, panels.minimap);
  view.kernel.watch(
    "_pointed",
    () => view.root.matches(":focus") && fillIn(view.root, view.kernel.get("_pointed")[1]),
  );
  // The kernel answers with the saved picture, which must not delay the frame that shows the graph.
  view.on("open", () => requestAnimationFrame(() => requestAnimationFrame(() => kernel.tell("painted"))));
  const commands = menu(view);
  listenToPointer(view);
  listenToKeys(view, {
    "/": finder.focus,
    "Ctrl+f": finder.focus,
    m: commands.openAtSelection,
    ContextMenu: commands.openAtSelection,
    "?": () => {
      panels.help.hidden = !panels.help.hidden;
    },
    Escape: () => {
      const { selected, containing, wire } = view.stage.marks;
      if (!panels.help.hidden) panels.help.hidden = true;
      else if (selected.length || containing.length || wire !== null) view.select([]);
      else leave(view.root);
    },
  });
  view.stage.element.addEventListener("pointerdown", () => {
    panels.help.hidden = true;
  });
  view.root.append(
    breadcrumbs(view),
    finder.element,
    controls(view, panels),
    ...Object.values(panels),
    toast(view),
    tooltip(view),
    commands.element,
  );
  return view.root;
}

function render({ model, el }: RenderProps<Traits>): () => void {
  const life = new AbortController();
  const kernel = new Kernel(model, lineTo(model, el, life.signal), life.signal);
  let root: HTMLElement | undefined;
  // A new editor is displayed before its graph is laid out.
  const start = () => {
    if (kernel.get("_scene")) root ??= el.appendChild(build(kernel, life.signal));
  };
  kernel.watch("_scene", start);
  start();
  el.classList.add("graphlab-view");
  return () => {
    life.abort();
    root?.remove();
  };
}

export default { render };
