import { claimKeys, leave, restWithoutKernel } from "../host";
import type { Events } from "./events";

/** When the focused control is removed, the focus stays in the editor and does not go to the notebook. */
export function handOnFocus(root: HTMLElement): void {
  const canvas = root.closest(".graphlab-editor")?.querySelector<HTMLElement>(".graphlab-canvas");
  (canvas ?? root).focus({ preventScroll: true });
}

function onKey(event: KeyboardEvent, events: Events): void {
  const typing = (event.target as Element).matches("textarea, input:not([type=checkbox])");
  const key = event.key.toLowerCase();
  const chord = event.ctrlKey || event.metaKey;
  // To JupyterLab a focused button is a focused cell, which "d d" would delete.
  if (!chord) event.stopPropagation();
  if (typing || !chord || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  event.stopPropagation();
  events.tell(key === "y" || event.shiftKey ? "redo" : "undo");
}

/** The toolbar and the tabs are plain ipywidgets, so the status line handles their keys. */
function adopt(editor: HTMLElement, root: HTMLElement, events: Events, signal: AbortSignal): void {
  editor.addEventListener("keydown", (event) => onKey(event, events), { signal });
  const clicked = ({ target }: MouseEvent) => {
    if ((target as Element).closest(".glp-toolbar button")) handOnFocus(root);
  };
  editor.addEventListener("click", clicked, { signal });
  restWithoutKernel(editor, signal);
  editor.querySelector(".glp-toolbar")?.setAttribute("role", "toolbar");
  editor.querySelector(".glp-toolbar select")?.setAttribute("aria-label", "Colour by");
}

export function listenToKeys(root: HTMLElement, events: Events, signal: AbortSignal): void {
  claimKeys(root, signal);
  root.onkeydown = (event) => {
    if (event.key === "Escape") {
      const closing = root.querySelector<HTMLElement>(".glp-cancel, .glp-more[aria-expanded=true]");
      if (closing) closing.click();
      else leave(root);
    }
    // The box for a constant wraps its lines, but is submitted like any other field. A list of lines is not.
    const submits = (event.target as Element).matches("input, textarea:not([data-lines])");
    if (event.key === "Enter" && !event.isComposing && submits) {
      event.preventDefault();
      (event.target as HTMLInputElement).form?.requestSubmit();
    }
    onKey(event, events);
  };
  const closeMenu = ({ target }: Event) => {
    if (!(target as Element).closest(".glp-menu, .glp-more"))
      root.querySelector<HTMLElement>(".glp-more[aria-expanded=true]")?.click();
  };
  window.addEventListener("pointerdown", closeMenu, { capture: true, signal });
  // A widget is rendered before it is added to the page. Its first resize event shows that it was added.
  const arrival = new ResizeObserver(() => {
    const editor = root.closest(".glp-status")?.closest<HTMLElement>(".graphlab-editor");
    if (editor) adopt(editor, root, events, signal);
    if (root.isConnected) arrival.disconnect();
  });
  arrival.observe(root);
  signal.addEventListener("abort", () => arrival.disconnect());
}
