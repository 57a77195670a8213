/** What the canvas and the panels need from the page: keyboard events, and the connection to the kernel. */

import type { AnyModel } from "@anywidget/types";

const SUPPRESS = "data-lm-suppress-shortcuts";
/** ipywidgets gives this class to its own widgets when their kernel restarts. `theme.css` styles it. */
const GONE = "jupyter-widgets-disconnected";

/** Ctrl+S or Cmd+S. JupyterLab uses `keyCode`, which is the same in every keyboard layout. */
export function saves(event: KeyboardEvent): boolean {
  return (event.ctrlKey || event.metaKey) && !event.altKey && event.keyCode === 83;
}

/** Disable JupyterLab's shortcuts, except saving, for keys that are pressed within `root`. */
export function claimKeys(root: HTMLElement, signal: AbortSignal): void {
  root.setAttribute(SUPPRESS, "");
  // Listen on the window, because JupyterLab may handle the event before it reaches `root`.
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

/** Sends messages while there is a kernel. */
export function lineTo(model: Pick<AnyModel, "send">, el: HTMLElement): Send {
  return (message) => {
    try {
      model.send(message);
    } catch {
      // Only this error tells a standalone widget, or an editor after a crash, that the kernel is gone.
      const whole = el.closest(".graphlab-editor") ?? el;
      whole.classList.add(GONE);
      reflect(whole);
    }
  };
}
