/** From the kernel's tree to elements. Strings only ever become text nodes, so names cannot be markup. */

import { type ComponentChild, h } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Events } from "./events";
import { Picker, type PickerProps } from "./picker";

type Attributes = Record<string, unknown> & { act?: string; live?: string };
export type Tree = string | [tag: string, attributes: Attributes, ...children: Tree[]];

/** Asks for something costly once the user has stayed a moment, so that clicking through stays quick. */
function Soon({ ask }: { ask: () => void }) {
  useEffect(() => {
    const timer = setTimeout(ask, 250);
    return () => clearTimeout(timer);
  }, []);
  return h("div", { class: "glp-soon", role: "progressbar", "aria-label": "Working" });
}

function Code({ text, label }: { text: string; label: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState<string | null>(null);
  const copy = () => {
    // A page that is served without HTTPS has no clipboard object, but may copy a selection.
    if (block.current) getSelection()?.selectAllChildren(block.current);
    if (!document.execCommand("copy")) return;
    getSelection()?.removeAllRanges();
    setCopied(text);
  };
  return h(
    "div",
    { class: "glp-code" },
    h("pre", { ref: block }, text),
    h(
      "button",
      { type: "button", class: "glp-button", "aria-label": label, onClick: copy },
      copied === text ? "Copied" : "Copy",
    ),
  );
}

function focusFirstField(form: HTMLFormElement | null): void {
  // After Preact has put the form on the page.
  queueMicrotask(() => {
    const first = form?.querySelector<HTMLElement>("input:not([type=hidden]), select, [type=submit]");
    first?.focus({ preventScroll: true });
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
  if (live) props.onChange = (event: Event) => events.tell(live, event.target as Element);
  if (tag === "form") {
    props.onSubmit = (event: Event) => {
      event.preventDefault();
      events.press(act, event.target as Element);
    };
    props.onInput = (event: Event) => (event.currentTarget as Element).setAttribute("data-dirty", "");
    if (props.role === "dialog") props.ref = focusFirstField;
  } else if (act) {
    props.onClick = (event: Event) => events.press(act, event.currentTarget as Element);
  }
  return h(tag, props, ...children.map((child) => build(child, events)));
}
