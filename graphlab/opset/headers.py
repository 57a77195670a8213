"""What OpenVINO's C++ headers say about its operators. They ship with the Python package.

They are the only complete source: `openvino.opsetN` lacks a function for some operators, and the
defaults that `NodeFactory` shows are often placeholders.
"""

import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import openvino as ov

from graphlab.errors import GraphlabError

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_CLASS = re.compile(r"^class (?:OPENVINO_API )?(\w+)\b([^;{]*)\{(.*?)^\};", re.DOTALL | re.MULTILINE)
_NAMESPACE = re.compile(r"^namespace (?:\w+::)*(v\d+|util|internal) \{", re.MULTILINE)
_ENUM = re.compile(r"enum (?:class )?(\w+)\s*\{(.*?)\}", re.DOTALL)
_FIELD = re.compile(r"^ +([\w:<>]+(?: int)?) (\w+)(?: = ([^;]+)|(\{[^;]*\}))?;", re.MULTILINE)
_ARGUMENT = re.compile(r"\s*(?:const )?(.+?)[&\s]+(\w+)\s*(?:=\s*(.+?))?\s*", re.DOTALL)


@dataclass(frozen=True)
class Declared:
    """A constructor's argument, or a field: C++ text, all of it."""

    type: str
    name: str
    default: str | None


@dataclass(frozen=True)
class Declaration:
    """An operator's class."""

    constructors: list[list[Declared]]
    fields: list[Declared]
    """Members of the class and of its parents, nearest first, with those of structs of attributes."""
    enums: dict[str, list[str]]


@cache
def _folder() -> Path:
    # pip puts the headers in the package, and conda in the environment.
    for root in (Path(ov.__file__).parent, Path(sys.prefix), Path(sys.prefix, "Library")):
        if (root / "include/openvino/opsets").is_dir():
            return root / "include/openvino"
    raise GraphlabError(
        "This OpenVINO lacks the headers that list its operators. Install it with: pip install openvino"
    )


@cache
def opsets() -> dict[str, dict[str, str]]:
    """Each opset, oldest first, with the C++ namespace (such as `v8`) of each of its operator types."""
    tables = {int(file.name[5:-8]): file for file in _folder().glob("opsets/opset*_tbl.hpp")}
    return {
        f"opset{number}": dict(re.findall(r"^_OPENVINO_OP_REG\((\w+), ov::op::(v\d+)", _read(file), re.M))
        for number, file in sorted(tables.items())
    }


def _read(file: Path) -> str:
    return _COMMENT.sub("", file.read_text(encoding="utf-8"))


@cache
def _sources() -> tuple[dict[tuple[str, str], tuple[str, str]], dict[str, list[str]]]:
    classes, shared_enums = {}, {}
    for file in sorted(_folder().glob("op/**/*.hpp")):
        text = _read(file)
        for found in _CLASS.finditer(text):
            if spaces := _NAMESPACE.findall(text, 0, found.start()):
                classes[spaces[-1], found[1]] = (found[2], found[3])
        shared_enums.update(_enums(_CLASS.sub("", text)))
    return classes, shared_enums


def _enums(text: str) -> dict[str, list[str]]:
    # A member that is set to another one's name is an alias.
    return {
        name: re.findall(r"(?:^|,)\s*(\w+)\s*(?:=\s*\d+\s*)?(?=,|$)", members.strip())
        for name, members in _ENUM.findall(text)
    }


def declaration(kind: str, namespace: str) -> Declaration:
    classes, shared_enums = _sources()
    heading, body = classes.get((namespace, kind), ("", ""))
    lists = re.findall(rf"^ +(?:explicit )?{kind}\(([^;]*?)\)\s*(?:;|:\s|\{{)", body, re.MULTILINE)
    bodies = [body]
    while parent := re.search(r"public (?:\w+::)*?(?:(v\d+)::)?(\w+)\s*$", heading):
        heading, inherited = classes.get((parent[1] or "util", parent[2]), ("", ""))
        bodies.append(inherited)
    return Declaration(
        [_arguments(text) for text in lists if text.strip()],
        [Declared(t, name, a or b or None) for text in bodies for t, name, a, b in _FIELD.findall(text)],
        shared_enums | _enums("".join(reversed(bodies))),
    )


def _arguments(text: str) -> list[Declared]:
    pieces = re.split(r",(?![^{(<]*[})>])", text)
    return [Declared(*found.groups()) for piece in pieces if (found := _ARGUMENT.fullmatch(piece))]
