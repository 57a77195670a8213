/** What the canvas and the panels need from the page around them: its keys, and its line to the kernel. */

import type { AnyModel } from "@anywidget/types";

const SUPPRESS = "data-lm-suppress-shortcuts";
/** ipywidgets gives this class to each widget whose kernel has restarted. `theme.css` styles it. */
const GONE = "jupyter-widgets-disconnected";

/** Ctrl+S or Cmd+S. JupyterLab goes by `keyCode`, which holds in every alphabet. */
export function saves(event: KeyboardEvent): boolean {
  return (event.ctrlKey || event.metaKey) && !event.altKey && event.keyCode === 83;
}

/** Keep JupyterLab's shortcuts off the keys that are pressed within `root`, but for saving. */
export function claimKeys(root: HTMLElement, signal: AbortSignal): void {
  root.setAttribute(SUPPRESS, "");
  // On the window, since JupyterLab may listen before the event has come down to `root`.
  const decide = (event: KeyboardEvent) => root.toggleAttribute(SUPPRESS, !saves(event));
  window.addEventListener("keydown", decide, { capture: true, signal });
}

export type Send = (message: object) => void;

/** Once the kernel is gone nothing is sent, and the widget, or the editor around it, takes no input. */
export function lineTo(model: Pick<AnyModel, "send">, el: HTMLElement, signal: AbortSignal): Send {
  const gone = () => el.classList.contains(GONE);
  const whole = () => el.closest(".graphlab-editor") ?? el;
  const watcher = new MutationObserver(() => {
    for (const part of whole().children) part.toggleAttribute("inert", gone());
  });
  watcher.observe(el, { attributeFilter: ["class"] });
  signal.addEventListener("abort", () => watcher.disconnect());
  return (message) => {
    try {
      if (!gone()) model.send(message);
    } catch {
      // A kernel that was shut down, or that crashed, shows only in this way.
      for (const each of [el, whole()]) each.classList.add(GONE);
    }
  };
}
