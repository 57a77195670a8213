/** What the canvas and the panels need from the page around them: its keys, and its line to the kernel. */

import type { AnyModel } from "@anywidget/types";

const SUPPRESS = "data-lm-suppress-shortcuts";
/** ipywidgets gives this class to its own widgets when their kernel restarts. `theme.css` styles it. */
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

function reflect(whole: Element): void {
  for (const part of whole.children) part.toggleAttribute("inert", whole.classList.contains(GONE));
}

/** An editor without a kernel takes no input. */
export function restWithoutKernel(editor: HTMLElement, signal: AbortSignal): void {
  const watcher = new MutationObserver(() => reflect(editor));
  watcher.observe(editor, { attributeFilter: ["class"] });
  signal.addEventListener("abort", () => watcher.disconnect());
  reflect(editor);
}

/** Sends for as long as there is a kernel. */
export function lineTo(model: Pick<AnyModel, "send">, el: HTMLElement): Send {
  return (message) => {
    try {
      model.send(message);
    } catch {
      // A part that stands alone learns of it only in this way, and so does an editor after a crash.
      const whole = el.closest(".graphlab-editor") ?? el;
      whole.classList.add(GONE);
      reflect(whole);
    }
  };
}
