/** A searchable list. The best hit is chosen while typing, so that a name and Enter are enough. */

import { h } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

type Item = [name: string, note: string, colour: string, ...synonyms: string[]];

export interface PickerProps {
  name: string;
  label: string;
  items: Item[];
  /** How many of the first items are likely choices. */
  likely: number;
  changed: (control: Element) => void;
}

function matching(items: Item[], query: string): Item[] {
  const wanted = query.toLowerCase().replace(/[\s_]/g, "");
  const rank = ([name, note, , ...synonyms]: Item) => {
    const plain = name.toLowerCase();
    const others = synonyms.map((each) => each.toLowerCase());
    return [
      plain === wanted,
      others.includes(wanted),
      plain.startsWith(wanted),
      plain.includes(wanted),
      others.some((each) => each.startsWith(wanted)),
      note.toLowerCase().includes(query.toLowerCase()),
    ].indexOf(true);
  };
  return items.filter((item) => rank(item) >= 0).sort((a, b) => rank(a) - rank(b));
}

export function Picker({ name, label, items, likely, changed }: PickerProps) {
  const id = useId();
  const root = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const [chosen, choose] = useState("");
  const shown = matching(items, query);
  const at = shown.findIndex(([each]) => each === chosen);

  useLayoutEffect(() => {
    if (!root.current || !(chosen || query)) return;
    root.current.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    changed(root.current);
  }, [chosen]);

  const onInput = (event: Event) => {
    const text = (event.target as HTMLInputElement).value.trim();
    setQuery(text);
    // With no match the kernel gets the text itself, and suggests similar names.
    choose(text && (matching(items, text)[0]?.[0] ?? text));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(shown[at + step]?.[0] ?? chosen);
  };
  const heading = (text: string) => h("div", { class: "glp-group", role: "presentation", key: text }, text);
  const rows = shown.flatMap(([each, note, colour], index) => [
    !query && likely > 0 && index === 0 && heading("Likely"),
    !query && likely > 0 && index === likely && heading("All others"),
    h(
      "div",
      {
        key: each,
        id: `${id}-${index}`,
        role: "option",
        "aria-label": each,
        "aria-selected": index === at,
        // The search field keeps the focus.
        onMouseDown: (event: Event) => event.preventDefault(),
        onClick: () => choose(each),
      },
      h("i", { class: "glp-swatch", style: { background: colour } }),
      h("div", {}, each),
      h("span", {}, note),
    ),
  ]);
  return h(
    "div",
    { class: "glp-picker", ref: root },
    h("input", {
      type: "text",
      role: "combobox",
      placeholder: `Search ${items.length} operators`,
      autocomplete: "off",
      spellcheck: false,
      "aria-label": label,
      "aria-expanded": true,
      "aria-controls": id,
      "aria-activedescendant": at < 0 ? undefined : `${id}-${at}`,
      onInput,
      onKeyDown,
    }),
    h("input", { type: "hidden", name, value: chosen }),
    h(
      "div",
      { id, role: "listbox", tabindex: -1, "aria-label": "Choices" },
      shown.length ? rows : heading("No operator has that name"),
    ),
  );
}
