"""What a panel is made of: a tree of elements, some with an action. Strings in it are always text."""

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


def flattened(children: Iterable[Any]) -> Iterator[Element | str]:
    """Nested lists as one, without whatever is empty, None or False."""
    for child in children:
        if child and isinstance(child, Element | str):
            yield child
        elif child:
            yield from flattened(child)


def tag(kind: str, /, *children: Any, style: str = "", action: Action | None = None, **more: Any) -> Element:
    """`style` lists CSS classes, without their prefix. `css` is an inline style."""
    attributes = {
        "style" if key == "css" else key.replace("_", "-"): value
        for key, value in more.items()
        if value is not None
    }
    if style:
        attributes["class"] = " ".join(f"glp-{each}" for each in style.split())
    return Element(kind, attributes, list(flattened(children)), action)


def serialized(elements: Iterable[Any]) -> tuple[str, dict[str, Element]]:
    """The tree as JSON, and the elements that have an action, by key.

    Keys are made of labels and not of positions: the browser may be a drawing behind, and a click there
    must never reach another control.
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

    return json.dumps([plain(each) for each in flattened(elements)], separators=(",", ":")), actions


def plain_text(elements: Iterable[Any]) -> str:
    """What the tree says, without its controls, for where widgets do not run."""

    def said(element: Element | str) -> str:
        if isinstance(element, str):
            return element
        attributes, kind = element.attributes, element.tag
        if kind in ("details", "datalist", "select") or "glp-button " in attributes.get("class", "") + " ":
            return ""
        text = attributes.get("text", attributes.get("defaultValue", "")) + "".join(
            map(said, element.children)
        )
        if kind == "h4":
            return ": ".join(said(each).strip() for each in element.children) + "\n"
        if kind in ("span", "dt", "label", "h3"):
            return text + "  "
        return text if kind in ("wbr", "i") or attributes.get("class") == "glp-link" else text + "\n"

    lines = "".join(map(said, flattened(elements))).replace("\N{ZERO WIDTH SPACE}", "").splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip())


# Text and layout


def tail(name: str, most: int) -> str:
    """Names differ at their ends, so a long one loses its start, up to a separator if one is near."""
    if len(name) <= most:
        return name
    end = name[-most:]
    cut = re.search(r"[./]", end[: most // 2])
    return "\N{HORIZONTAL ELLIPSIS}" + end[cut.end() if cut else 1 :]


def full_name(name: str) -> Element:
    """Wraps after its separators."""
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
    """The part that scrolls. A new `key` starts it from the top."""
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
    """A normalization's formula. A long one is broken before its division, and not within a list."""
    return tag("pre", text.replace(") / [", ")\n/ ["), aria_label="Formula", style="formula")


def copyable(text: str, label: str) -> Element:
    return tag("copyable", text=text, label=label)


def limited(items: list[Any], most: int, show: Callable[[Any], Any]) -> list[Any]:
    """The first items, and a line that counts the rest."""
    return [*map(show, items[:most]), len(items) > most and muted(f"and {len(items) - most:,} more")]


# Controls


def button(label: str, action: Callable[[], object], style: str = "", **attributes: Any) -> Element:
    return tag(
        "button", label, type="button", style=f"button {style}", action=lambda _: action(), **attributes
    )


def link(label: str, action: Callable[[], object], **attributes: Any) -> Element:
    return tag("button", label, type="button", style="link", action=lambda _: action(), **attributes)


def buttons(*children: Any, style: str = "") -> Element:
    return tag("div", children, style=f"buttons {style}")


def submit(label: str, style: str = "primary") -> Element:
    return tag("button", label, type="submit", style=f"button {style}")


def inline_form(label: str, key: str, action: Action, *fields: Any) -> Element:
    """Fields that are edited in place. Their button appears with the first change."""
    apply = buttons(submit("Apply"), style="when-changed")
    return tag("form", fields, apply, style="fields", action=action, aria_label=label, key=key)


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


def checkbox(name: str, label: str, default: bool = False, **attributes: Any) -> Element:
    control = tag("input", type="checkbox", name=name, defaultChecked=default, aria_label=label, **attributes)
    return tag("label", control, label, style="check", key=f"{name}={default}")


def suggestions(identity: str, values: Iterable[str]) -> Element:
    """What a text field with `list=identity` offers while the user types."""
    return tag("datalist", (tag("option", value=value) for value in values), id=identity, key=identity)
