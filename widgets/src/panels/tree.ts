/** From the kernel's tree to elements. Strings only ever become text nodes, so names cannot be markup. */

import { type ComponentChild, h } from "preact";
import { useEffect, useState } from "preact/hooks";
import { copy } from "../host";
import type { Events } from "./events";
import { Picker, type PickerProps } from "./picker";

type Attributes = Record<string, unknown> & { act?: string; live?: string };
export type Tree = string | [tag: string, attributes: Attributes, ...children: Tree[]];

/** Sends a costly request after a short delay, so that clicking through nodes stays fast. */
function Soon({ ask }: { ask: () => void }) {
  useEffect(() => {
    const timer = setTimeout(ask, 250);
    return () => clearTimeout(timer);
  }, []);
  return h("div", { class: "glp-soon", role: "progressbar", "aria-label": "Working" });
}

function Code({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState<string | null>(null);
  // A wrapped line continues at its own indentation.
  const lines = text
    .trimEnd()
    .split("\n")
    .map((line) => h("span", { style: `--indent:${line.search(/\S|$/) + 2}ch` }, `${line}\n`));
  const onClick = () => copy(text) && setCopied(text);
  return h(
    "div",
    { class: "glp-code" },
    h(
      "button",
      { type: "button", class: "glp-button", "aria-label": label, onClick },
      copied === text ? "Copied" : "Copy",
    ),
    h("pre", {}, lines),
  );
}

/** An error must not be hidden below the edge of the window. */
function reveal(alert: HTMLElement | null): void {
  queueMicrotask(() => {
    if (alert?.closest(".graphlab-editor:focus-within")) alert.scrollIntoView({ block: "nearest" });
  });
}

/** Scrolls a list, and not the page, to its current row. The list may be in a tab that is shown only later. */
function keepInSight(row: HTMLElement | null): (() => void) | undefined {
  if (!row) return undefined;
  const watcher = new ResizeObserver(() => {
    const list = row.closest(".glp-steps, .glp-body");
    if (!list) return;
    const heading = list.querySelector("thead")?.offsetHeight ?? 0;
    const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
    list.scrollTop +=
      Math.min(inner.top - outer.top - heading, 0) || Math.max(inner.bottom - outer.bottom, 0);
  });
  watcher.observe(row);
  return () => watcher.disconnect();
}

/** An error below a form takes room from its fields, and must not hide the one that is being typed in. */
function keepFieldInSight(body: Element): void {
  new ResizeObserver(() => {
    const field = body.querySelector("input:focus")?.getBoundingClientRect();
    if (field) body.scrollTop += Math.max(field.bottom + 4 - body.getBoundingClientRect().bottom, 0);
  }).observe(body);
}

function focusFirstField(form: HTMLFormElement | null): void {
  // After Preact has put the form on the page.
  queueMicrotask(() => {
    const body = form?.querySelector(".glp-body");
    if (body) keepFieldInSight(body);
    // Another view of the same editor opens the form too, and must not take the focus.
    const elsewhere = document.activeElement?.closest(".graphlab-editor, .graphlab-panel");
    if (elsewhere && !elsewhere.contains(form)) return;
    const first = form?.querySelector<HTMLElement>("input:not([type=hidden]), select, [type=submit]");
    first?.focus({ preventScroll: true });
    // In a narrow cell the panel is below the canvas. The form grows, so the whole panel must be in sight.
    if (elsewhere) form?.closest(".graphlab-panel")?.scrollIntoView({ block: "nearest" });
    if (first instanceof HTMLInputElement) first.select();
  });
}

export function build(tree: Tree, events: Events): ComponentChild {
  if (typeof tree === "string") return tree;
  const [tag, { act = "", live, ...given }, ...children] = tree;
  const props: Record<string, unknown> = given;
  if (tag === "soon") return h(Soon, { key: props.key as string, ask: () => events.tell(act) });
  if (tag === "copyable") return h(Code, props as { text: string; label: string });
  if (tag === "picker") {
    const changed = (control: Element) => events.tell(live ?? "", control);
    return h(Picker, { ...(props as unknown as PickerProps), changed });
  }
  if (live) {
    const tell = (event: Event) => events.tell(live, event.target as Element);
    props[props.type === "search" || props.type === "range" ? "onInput" : "onChange"] = tell;
  }
  if (props.role === "alert") props.ref = reveal;
  if (props["aria-current"]) props.ref = keepInSight;
  if (tag === "form") {
    props.onSubmit = (event: Event) => {
      event.preventDefault();
      events.press(act, event.target as Element);
    };
    props.onInput = (event: Event) => events.keepDraft(event.currentTarget as HTMLFormElement);
    if (props["data-draft"]) props.ref = events.restoreDraft;
    // For `operands.ts`: a click on the canvas takes the focus away before it can ask.
    props.onFocusIn = ({ target, currentTarget }: FocusEvent) => {
      (currentTarget as HTMLElement).dataset.field = (target as HTMLInputElement).name;
    };
    if (props.role === "dialog") props.ref = focusFirstField;
  } else if (act) {
    props.onClick = (event: Event) => events.press(act, event.currentTarget as Element);
    if (props.role === "button")
      props.onKeyDown = ({ key, currentTarget }: KeyboardEvent) =>
        key === "Enter" && events.press(act, currentTarget as Element);
  }
  return h(tag, props, ...children.map((child) => build(child, events)));
}
