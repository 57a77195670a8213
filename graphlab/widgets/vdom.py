"""The virtual DOM of a panel: a tree of elements, some with an action. Its strings are never HTML."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Values = Mapping[str, Any]
"""The fields of a form by name: text, or a bool for a checkbox."""
Action = Callable[[Values], object]

REDRAW = "redraw"
"""The event of a field that decides which other fields its form has."""


@dataclass
class Element:
    tag: str
    attributes: dict[str, Any]
    children: list["Element | str"]
    action: Action | None = None

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def label(self) -> str:
        """The accessible name."""
        return self.attributes.get("aria-label") or self.text


def flatten(children: Iterable[Any]) -> Iterator[Element | str]:
    """Flatten nested lists, and drop the items that are empty, None or False."""
    for child in children:
        if child and isinstance(child, Element | str):
            yield child
        elif child:
            yield from flatten(child)


def tag(name: str, /, *children: Any, style: str = "", action: Action | None = None, **more: Any) -> Element:
    """`style` lists CSS classes, without their prefix. `css` is an inline style."""
    attributes = {
        "style" if key == "css" else key.replace("_", "-"): value
        for key, value in more.items()
        if value is not None
    }
    if style:
        attributes["class"] = " ".join(f"glp-{each}" for each in style.split())
    return Element(name, attributes, list(flatten(children)), action)


def serialize(elements: Iterable[Any]) -> tuple[str, dict[str, Element]]:
    """The tree as JSON, and the elements that have an action, by key.

    Keys come from labels, not from positions. The browser may still show the previous tree, and a click
    there must not reach a different control.
    """
    actions: dict[str, Element] = {}
    seen: Counter[str] = Counter()

    def plain(element: Element | str) -> Any:
        if isinstance(element, str):
            return element
        attributes = element.attributes
        if element.action:
            seen[element.label] += 1
            key = f"{element.label}#{seen[element.label]}"
            actions[key], attributes = element, attributes | {"act": key}
        return [element.tag, attributes, *map(plain, element.children)]

    return json.dumps([plain(each) for each in flatten(elements)], separators=(",", ":")), actions


def plain_text(elements: Iterable[Any]) -> str:
    """The text of the tree without its controls, for front ends that do not run widgets."""

    def text_of(element: Element | str) -> str:
        if isinstance(element, str):
            return element
        attributes, name = element.attributes, element.tag
        if (
            name in ("details", "datalist", "select", "svg")
            or "glp-button " in attributes.get("class", "") + " "
        ):
            return ""
        text = attributes.get("text", attributes.get("defaultValue", "")) + "".join(
            map(text_of, element.children)
        )
        if name == "h4":
            return ": ".join(text_of(each).strip() for each in element.children) + "\n"
        if name in ("span", "dt", "label", "h3"):
            return text + "  "
        return text if name in ("wbr", "i") or attributes.get("class") == "glp-link" else text + "\n"

    lines = "".join(map(text_of, flatten(elements))).replace("\N{ZERO WIDTH SPACE}", "").splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip())


# Text and layout


def tail(name: str, most: int) -> str:
    """Shorten a name from the start, since names differ at the end. The cut moves to a nearby separator."""
    if len(name) <= most:
        return name
    end = name[-most:]
    cut = re.search(r"[./]", end[: most // 2])
    return "\N{HORIZONTAL ELLIPSIS}" + end[cut.end() if cut else 1 :]


def full_name(name: str) -> Element:
    """A name that wraps after `.` and `/`."""
    return tag("code", ([part, tag("wbr")] for part in re.split(r"(?<=[./])", name)), style="muted")


def muted(*children: Any) -> Element:
    return tag("p", children, style="muted")


def badge(text: str, style: str = "") -> Element:
    return tag("span", text, style=f"badge {style}")


def header(title: str, *below: Any, colour: str | None = None, badges: Any = ()) -> Element:
    swatch = colour and tag("i", style="swatch", css=f"background:{colour}")
    return tag("header", tag("div", swatch, tag("h3", title), badges), below)


def section(title: str, *children: Any, aside: str = "") -> Element:
    return tag(
        "section", title and tag("h4", title, aside and tag("span", aside)), children, key=title or None
    )


def body(*children: Any, key: str | None = None) -> Element:
    """The part that scrolls. A new `key` scrolls it to the top."""
    return tag("div", children, style="body", key=key)


def facts(pairs: Mapping[str, Any], style: str = "") -> Element:
    """Labels with their values. Empty values are left out."""
    items = ((tag("dt", label), tag("dd", value)) for label, value in pairs.items() if value)
    return tag("dl", items, style=f"facts {style}")


def row(start: Any, end: Any = None, below: Any = None) -> Element:
    rest = (end and tag("span", end, style="end"), below and tag("div", below, style="below"))
    return tag("div", tag("span", start), rest, style="row")


def bar(share: float, **attributes: Any) -> Element:
    return tag("div", style="bar", css=f"--share:{share:.1%}", **attributes)


def formula(text: str) -> Element:
    """A normalization's formula. The line breaks before the division, so that no list is split."""
    return tag("pre", text.replace(") / [", ")\n/ ["), aria_label="Formula", style="formula")


def copyable(text: str, label: str) -> Element:
    return tag("copyable", text=text, label=label)


def limited(items: list[Any], most: int, show: Callable[[Any], Any]) -> list[Any]:
    """The first items, and a line that counts the rest."""
    return [*map(show, items[:most]), len(items) > most and muted(f"and {len(items) - most:,} more")]


def plot(label: str, width: int, height: int, *children: Any) -> Element:
    """An SVG that fills the panel's width. Its children are tags such as `line`, `text` and `mark`."""
    return tag("svg", children, viewBox=f"0 0 {width} {height}", role="group", aria_label=label, style="plot")


def mark(shape: str, label: str, action: Callable[[], object], **attributes: Any) -> Element:
    """A shape in a `plot` that acts as a button. `label` is also its tooltip."""
    button: dict[str, Any] = {"role": "button", "tabindex": 0, "aria_label": label}
    return tag(shape, tag("title", label), action=lambda _: action(), **button, **attributes)


# Controls


def button(label: str, action: Callable[[], object], style: str = "", **attributes: Any) -> Element:
    return link(label, action, f"button {style}", **attributes)


def link(label: str, action: Callable[[], object], style: str = "link", **attributes: Any) -> Element:
    return tag("button", label, type="button", style=style, action=lambda _: action(), **attributes)


def buttons(*children: Any, style: str = "") -> Element:
    return tag("div", children, style=f"buttons {style}")


def submit(label: str, style: str = "primary") -> Element:
    return tag("button", label, type="submit", style=f"button {style}")


def inline_form(label: str, key: str, action: Action, *fields: Any) -> Element:
    """Fields that are edited in place. Their button appears with the first change."""
    apply = buttons(submit("Apply"), style="when-changed")
    return tag(
        "form", fields, apply, style="fields", action=action, aria_label=label, key=key, data_draft=key
    )


def _field(label: str, control: Element, default: object, wide: bool = False) -> Element:
    # The browser keeps what was typed for as long as the key stays the same.
    key = f"{control.attributes['name']}={default}"
    control.attributes["aria-label"] = label
    # A narrow column may break a long name after each underscore.
    caption = tag("label", label.replace("_", "_\N{ZERO WIDTH SPACE}"), aria_hidden="true")
    return tag("div", caption, control, style="field wide" if wide else "field", key=key)


def text_field(
    name: str, label: str, default: str = "", *, hint: str = "", wide: bool = False, **attributes: Any
) -> Element:
    plain: dict[str, Any] = {"autocomplete": "off", "spellcheck": False}
    control = tag(
        "input", type="text", name=name, defaultValue=default, placeholder=hint, **plain, **attributes
    )
    return _field(label, control, default, wide)


def choice_field(
    name: str, label: str, options: Mapping[str, str], default: str = "", *, wide: bool = False, **more: Any
) -> Element:
    """`options` has the text for each value."""
    items = (
        tag("option", text, value=each, defaultSelected=each == default) for each, text in options.items()
    )
    return _field(label, tag("select", items, name=name, **more), (default, *options), wide)


def flag_field(name: str, label: str, default: bool = False, **attributes: Any) -> Element:
    """A checkbox in the column of values."""
    return _field(
        label, tag("input", type="checkbox", name=name, defaultChecked=default, **attributes), default
    )


def suggestions(list_id: str, values: Iterable[str]) -> Element:
    """The completions for a text field with `list=list_id`."""
    return tag("datalist", (tag("option", value=value) for value in values), id=list_id, key=list_id)
