/** Building elements. Text is only ever added as text nodes, so no name from a model can become markup. */

type Attributes = Record<string, string | number | undefined>;
type Child = Node | string;

function filled<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[K] {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Strokes on a 16-pixel grid. */
export const ICONS = {
  search: "M11.5 7a4.5 4.5 0 1 1-9 0a4.5 4.5 0 0 1 9 0M10.4 10.4L14 14",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  fit: "M2.5 5.5v-3h3M10.5 2.5h3v3M13.5 10.5v3h-3M5.5 13.5h-3v-3M6 6h4v4H6z",
  expand: "M5 5.5l3-3l3 3M5 10.5l3 3l3-3",
  collapse: "M5 3l3 3l3-3M5 13l3-3l3 3",
  shapes: "M5 3H3v10h2M11 3h2v10h-2M6.3 6.3l3.4 3.4M9.7 6.3L6.3 9.7",
  legend: "M3 4h1M3 8h1M3 12h1M7 4h6M7 8h6M7 12h6",
  map: "M2.5 4l3.5-1.5l4 1.5l3.5-1.5V12L10 13.5L6 12l-3.5 1.5zM6 2.5V12M10 4v9.5",
  help: "M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2C8.4 8.4 8 8.9 8 9.8M8 12.6v.1",
  screen: "M9.5 2.5h4v4M13.5 2.5L9.5 6.5M6.5 13.5h-4v-4M2.5 13.5l4-4",
  up: "M4.5 10L8 6.5l3.5 3.5",
  down: "M4.5 6.5L8 10l3.5-3.5",
  right: "M6.5 4.5L10 8l-3.5 3.5",
  locked: "M4 7.5h8V13H4zM5.7 7.5V5.3a2.3 2.3 0 0 1 4.6 0v2.2",
  frozen: "M8 2.5v11M3.2 5.2l9.6 5.6M12.8 5.2l-9.6 5.6",
};

export function icon(name: keyof typeof ICONS): SVGSVGElement {
  return svg(
    "svg",
    { class: "glc-icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );
}

export function button(label: string, name: keyof typeof ICONS, action: () => void): HTMLButtonElement {
  const element = html(
    "button",
    { type: "button", class: "glc-button", title: label, "aria-label": label },
    icon(name),
  );
  element.onclick = action;
  return element;
}

export function swatch(colour: string): HTMLElement {
  return html("i", { class: "glc-swatch", style: `background:${colour}` });
}

/** Put a floating element at a point of the page, as near as it fits inside `within`. */
export function place(element: HTMLElement, within: HTMLElement, clientX: number, clientY: number): void {
  const bounds = within.getBoundingClientRect();
  const left = Math.min(clientX - bounds.left, bounds.width - element.offsetWidth - 6);
  const top = Math.min(clientY - bounds.top, bounds.height - element.offsetHeight - 6);
  element.style.translate = `${Math.round(Math.max(6, left))}px ${Math.round(Math.max(6, top))}px`;
}
