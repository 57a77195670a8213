"""Python names. Text from a model gets into generated code through these functions or as a literal."""

import keyword
import re
from collections.abc import Container

_MADE_UP = re.compile(r"[A-Z][A-Za-z0-9]*(_\d+)*|[\d_]*|.*\d{4}.*")


def identifier(text: str, default: str = "x") -> str:
    """Lower-case ASCII words joined by underscores."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
    name = re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")[-60:].lstrip("_") or default
    return f"{default}_{name}" if name[0].isdigit() else name


def verbatim(text: str, default: str = "x") -> str:
    """The text itself if it is a plain name, so that `LayerNorm.weight` stays what it was in PyTorch."""
    return text if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,79}", text) else identifier(text, default)


def class_name(text: str) -> str:
    return "".join(word.capitalize() for word in identifier(text, "block").split("_"))


def unique(name: str, taken: Container[str], joint: str = "_") -> str:
    candidate, number = name, 1
    while candidate in taken or keyword.iskeyword(candidate):
        number += 1
        candidate = f"{name}{joint}{number}"
    return candidate


def chosen_name(node: str) -> str | None:
    """A node's name if a person chose it, and not a converter."""
    return None if _MADE_UP.fullmatch(node) or "/" in node or "::" in node else node
