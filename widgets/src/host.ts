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

/** `navigator.clipboard` is missing on a page that is served without HTTPS, as many Jupyter servers are. */
export function copy(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  window.addEventListener("copy", fill, true);
  const done = document.execCommand("copy");
  window.removeEventListener("copy", fill, true);
  return done;
}

/** Give the keys back to the notebook, which takes them only while a cell has the focus. */
export function leave(root: HTMLElement): void {
  (document.activeElement as HTMLElement).blur();
  root.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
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

interface Signal<T> {
  connect(slot: (sender: unknown, value: T) => void): void;
  disconnect(slot: (sender: unknown, value: T) => void): void;
}

/** JupyterLab's widget manager. Other hosts have no `kernel`. */
interface Manager {
  kernel?: { disposed?: Signal<void>; statusChanged?: Signal<string> } | null;
}

/** Sends messages while there is a kernel, and dims the widget when there is none. */
export function lineTo(
  model: Pick<AnyModel, "send" | "widget_manager">,
  el: HTMLElement,
  signal: AbortSignal,
): Send {
  const gone = () => {
    const whole = el.closest(".graphlab-editor") ?? el;
    whole.classList.add(GONE);
    reflect(whole);
  };
  // ipywidgets notices a restart, but neither a shutdown nor a crash.
  const { disposed, statusChanged } = (model.widget_manager as Manager | undefined)?.kernel ?? {};
  const changed = (_: unknown, status: string) =>
    (status === "dead" || status.endsWith("restarting")) && gone();
  disposed?.connect(gone);
  statusChanged?.connect(changed);
  signal.addEventListener("abort", () => {
    disposed?.disconnect(gone);
    statusChanged?.disconnect(changed);
  });
  return (message) => {
    try {
      model.send(message);
    } catch {
      gone();
    }
  };
}
