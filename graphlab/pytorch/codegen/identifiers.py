"""Python identifiers. Text from a model enters generated code only through these functions or `literal`."""

import keyword
import re
from collections.abc import Container

from graphlab.text import unique_name

_GENERATED = re.compile(r"[A-Z][A-Za-z0-9]*(_\d+)*|[\d_]*|.*\d{4}.*")


def identifier(text: str, default: str = "x") -> str:
    """Lower-case ASCII words joined by underscores."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
    name = re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")[-60:].lstrip("_") or default
    return f"{default}_{name}" if name[0].isdigit() else name


def verbatim(text: str, default: str = "x") -> str:
    """The text unchanged if it is a valid identifier, so that `LayerNorm.weight` keeps its PyTorch name."""
    return text if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,79}", text) else identifier(text, default)


def class_name(text: str) -> str:
    return "".join(word.capitalize() for word in identifier(text, "block").split("_"))


def unique(name: str, taken: Container[str], separator: str = "_") -> str:
    return unique_name(name, taken, keyword.kwlist, start=2, separator=separator)


def explicit_name(node: str) -> str | None:
    """The node's name, or None if it looks like one that a converter generated."""
    return None if _GENERATED.fullmatch(node) or "/" in node or "::" in node else node
