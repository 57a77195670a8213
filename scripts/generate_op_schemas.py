"""Writes graphlab/opset/schemas.json from the installed OpenVINO. Run it after each OpenVINO release:

    .venv/bin/python scripts/generate_op_schemas.py

The C++ headers in OpenVINO's wheel are the only complete source: `openvino.opsetN` has no function for some
operators, and the defaults of `NodeFactory` are often placeholders. Review the diff against the operator
specifications, and put corrections in `_SPECIFIED`.
"""

import importlib
import inspect
import json
import os
import re
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov

from graphlab.opset.schema import NOT_BUILT, SCHEMA_FILE, Attribute, Kind, factory

HEADERS = Path(ov.__file__).parent / "include/openvino"

# Defaults in which the specification differs from the headers and the Python functions. None means required.
_SPECIFIED: dict[tuple[str, str], Any] = {
    ("DetectionOutput", "keep_top_k"): None,
    ("Interpolate", "axes"): None,
    ("Interpolate", "mode"): None,
    ("Interpolate", "shape_calculation_mode"): None,
    ("LogSoftmax", "axis"): 1,
    ("MaxPool", "dilations"): [],
    ("MVN", "reduction_axes"): [],
    ("PSROIPooling", "group_size"): 1,
    ("PSROIPooling", "mode"): "average",
    ("PSROIPooling", "spatial_bins_x"): 1,
    ("PSROIPooling", "spatial_bins_y"): 1,
    ("PriorBoxClustered", "step_h"): 0.0,
    ("PriorBoxClustered", "step_w"): 0.0,
    ("PriorBoxClustered", "variance"): [],
    ("Proposal", "ratio"): None,
    ("Proposal", "scale"): None,
    ("ROIPooling", "output_roi"): [0, 0],
    ("ROIPooling", "output_size"): [0, 0],
    ("RegionYolo", "do_softmax"): True,
    ("RegionYolo", "mask"): [],
    ("Xor", "auto_broadcast"): "numpy",
}
_IR_NAMES = {"SORT_INDICES": "index", "SORT_VALUES": "value", "XNOR_POPCOUNT": "xnor-popcount"}
_ENUM_OF = {
    "AutoBroadcastSpec": "AutoBroadcastType",
    "BroadcastModeSpec": "BroadcastType",
    "direction": "RecurrentSequenceDirection",
}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_CLASS = re.compile(r"^class (?:OPENVINO_API )?(\w+)\b([^;{]*)\{(.*?)^\};", re.DOTALL | re.MULTILINE)
_NAMESPACE = re.compile(r"^namespace (?:\w+::)*(v\d+|util|internal) \{", re.MULTILINE)
_ENUM = re.compile(r"enum (?:class )?(\w+)\s*\{(.*?)\}", re.DOTALL)
_FIELD = re.compile(r"^ +([\w:<>]+(?: int)?) (\w+)(?: = ([^;]+)|(\{[^;]*\}))?;", re.MULTILINE)
_ARGUMENT = re.compile(r"\s*(?:const )?(.+?)[&\s]+(\w+)\s*(?:=\s*(.+?))?\s*", re.DOTALL)


@dataclass(frozen=True)
class Variable:
    """A constructor argument or a class member, as C++ text."""

    type: str
    name: str
    default: str | None


@dataclass(frozen=True)
class Declaration:
    """The C++ class of an operator."""

    constructors: list[list[Variable]]
    fields: list[Variable]
    """The members of the class, of its attribute structs and of its base classes, nearest first."""
    enums: dict[str, list[str]]


def main() -> None:
    if not HEADERS.is_dir():
        raise SystemExit(f"There are no headers in {HEADERS}. Install OpenVINO with pip.")
    lines = ",\n".join(json.dumps(entry) for entry in generate())
    SCHEMA_FILE.write_text(f'{{"openvino": "{release()}", "operators": [\n{lines}\n]}}\n', newline="\n")


def release() -> str:
    """The installed OpenVINO's version, without its build number."""
    return ov.__version__.partition("-")[0]


def opsets() -> dict[tuple[str, str], list[int]]:
    """For each type and C++ namespace, such as `("Gather", "v8")`, the opsets that have that version."""
    tables = {int(file.name[5:-8]): file for file in HEADERS.glob("opsets/opset*_tbl.hpp")}
    found: dict[tuple[str, str], list[int]] = {}
    for number, file in sorted(tables.items()):
        for version in re.findall(r"^_OPENVINO_OP_REG\((\w+), ov::op::(v\d+)", _read(file), re.MULTILINE):
            found.setdefault(version, []).append(number)
    return found


def generate() -> list[dict[str, Any]]:
    """One entry for each operator version, sorted by type and then from oldest to newest."""
    return [
        {"type": op_type, "opsets": numbers, **_describe(op_type, namespace, f"opset{numbers[0]}")}
        for (op_type, namespace), numbers in sorted(opsets().items(), key=lambda item: item[0][0])
        if op_type not in NOT_BUILT
    ]


def _describe(op_type: str, namespace: str, opset: str) -> dict[str, Any]:
    if op_type == "Constant":
        return _entry(["value"], [1], [])
    if op_type == "Parameter":
        shape, element = (
            Attribute("shape", "int", many=True),
            Attribute("element_type", "type", default="f32"),
        )
        return _entry([], [0], [shape, element])
    declared = _declaration(op_type, namespace)
    lists = [[each for each in arguments if _is_port(each)] for arguments in declared.constructors]
    fixed = [ports for ports in lists if ports and "Vector" not in ports[0].type]
    placeholders = factory(opset).create(op_type).get_attributes()
    arguments = _match_arguments(placeholders, declared)
    python = _python_defaults(op_type, opset)
    return _entry(
        [port.name for port in max(fixed or lists, key=len)],
        sorted({len(ports) for ports in fixed}) or None,
        [
            _attribute(op_type, name, placeholder, arguments[name], declared, python)
            for name, placeholder in placeholders.items()
        ],
    )


def _entry(ports: list[str], counts: list[int] | None, attributes: list[Attribute]) -> dict[str, Any]:
    """An attribute's fields are left out where they have their default value."""
    unset = asdict(Attribute("", ""))
    fields = [
        {key: value for key, value in asdict(each).items() if value != unset[key]} for each in attributes
    ]
    return {"ports": ports, "counts": counts, "attributes": fields}


def _read(file: Path) -> str:
    return _COMMENT.sub("", file.read_text(encoding="utf-8"))


@cache
def _sources() -> tuple[dict[tuple[str, str], tuple[str, str]], dict[str, list[str]]]:
    classes, shared_enums = {}, {}
    for file in sorted(HEADERS.glob("op/**/*.hpp")):
        text = _read(file)
        for found in _CLASS.finditer(text):
            if spaces := _NAMESPACE.findall(text, 0, found.start()):
                classes[spaces[-1], found[1]] = (found[2], found[3])
        shared_enums.update(_enums(_CLASS.sub("", text)))
    return classes, shared_enums


def _enums(text: str) -> dict[str, list[str]]:
    # Members that are aliases of other members are left out.
    return {
        name: re.findall(r"(?:^|,)\s*(\w+)\s*(?:=\s*\d+\s*)?(?=,|$)", members.strip())
        for name, members in _ENUM.findall(text)
    }


def _declaration(op_type: str, namespace: str) -> Declaration:
    classes, shared_enums = _sources()
    heading, body = classes.get((namespace, op_type), ("", ""))
    lists = re.findall(rf"^ +(?:explicit )?{op_type}\(([^;]*?)\)\s*(?:;|:\s|\{{)", body, re.MULTILINE)
    bodies = [body]
    while parent := re.search(r"public (?:\w+::)*?(?:(v\d+)::)?(\w+)\s*$", heading):
        heading, inherited = classes.get((parent[1] or "util", parent[2]), ("", ""))
        bodies.append(inherited)
    return Declaration(
        [_arguments(text) for text in lists if text.strip()],
        [Variable(t, name, a or b or None) for text in bodies for t, name, a, b in _FIELD.findall(text)],
        shared_enums | _enums("".join(reversed(bodies))),
    )


def _arguments(text: str) -> list[Variable]:
    parts = re.split(r",(?![^{(<]*[})>])", text)
    return [Variable(*found.groups()) for part in parts if (found := _ARGUMENT.fullmatch(part))]


def _is_port(argument: Variable) -> bool:
    return bool(re.search(r"Output<|OutputVector|NodeVector", argument.type))


def _normalized(name: str) -> str:
    return name.removeprefix("m_").replace("-", "_")


def _match_arguments(names: dict[str, Any], declared: Declaration) -> dict[str, list[Variable | None]]:
    """For each attribute, the argument that sets it in each constructor."""
    in_cpp = {each.name for arguments in declared.constructors for each in arguments if not _is_port(each)}
    unmatched_names = [name for name in names if _normalized(name) not in in_cpp]
    unmatched_arguments = list(in_cpp - {_normalized(name) for name in names} - {"attrs", "attributes"})
    aliases = (
        dict(zip(unmatched_names, unmatched_arguments, strict=True))
        if len(unmatched_names) == len(unmatched_arguments) == 1
        else {}
    )
    return {
        name: [
            next((each for each in arguments if each.name == aliases.get(name, _normalized(name))), None)
            for arguments in declared.constructors
        ]
        for name in names
    }


def _python_defaults(op_type: str, opset: str) -> dict[str, Any]:
    module = importlib.import_module(f"openvino.{opset}")
    for name, function in vars(module).items():
        if name.replace("_", "") == op_type.lower() and callable(function):
            parameters = inspect.signature(function).parameters.values()
            return {each.name: each.default for each in parameters if each.default is not each.empty}
    return {}


def _attribute(
    op_type: str,
    name: str,
    placeholder: Any,
    arguments: list[Variable | None],
    declared: Declaration,
    python: dict[str, Any],
) -> Attribute:
    given = [each for each in arguments if each]
    fields = [each for each in declared.fields if _normalized(each.name) == _normalized(name)]
    cpp_types = " ".join(each.type for each in given + fields)
    many = isinstance(placeholder, list)
    choices = _choices(op_type, cpp_types, placeholder, declared)
    value: Kind
    if "element::Type" in cpp_types:
        value, choices = "type", ()
    elif choices:
        value = "choice"
    elif many:
        value = (
            "str" if "string" in cpp_types else "float" if "float" in cpp_types or not cpp_types else "int"
        )
    else:
        value = {bool: "bool", int: "int", float: "float"}.get(type(placeholder), "str")

    written = next(
        (each.default for each in given[::-1] if each.default and not each.default.endswith("()")), None
    )
    # An attribute struct has real defaults. The class's own members have only placeholders.
    in_struct = not given and any(
        not each.name.startswith("m_") and (each.default or many) for each in fields
    )
    if (op_type, name) in _SPECIFIED:
        default = _SPECIFIED[op_type, name]
    elif written:
        default = _literal(written, value, many, choices)
    elif in_struct or (given and None in arguments) or (not given and placeholder == ""):
        default = placeholder
    else:
        default = next((python[each] for each in python if _normalized(name).endswith(each)), None)
    unsigned = value == "int" and bool(re.search(r"size_t|uint|unsigned|Strides|Shape|AxisSet", cpp_types))
    return Attribute(name, value, many, default, choices, unsigned)


def _choices(op_type: str, cpp_types: str, placeholder: Any, declared: Declaration) -> tuple[str, ...]:
    for word in re.findall(r"\w+", cpp_types) if isinstance(placeholder, str) else ():
        for enum in (word, op_type + word, _ENUM_OF.get(word, "")):
            if enum in declared.enums:
                members = (_IR_NAMES.get(member, member.lower()) for member in declared.enums[enum])
                return tuple(member.upper() if placeholder.isupper() else member for member in members)
    return ()


def _literal(text: str, value_type: Kind, many: bool, choices: tuple[str, ...]) -> Any:
    """A C++ default as a Python value."""
    if many:
        items = re.findall(r"[^,\s]+", text.partition("{")[2].rpartition("}")[0])
        return [_literal(item, value_type, False, choices) for item in items]
    if value_type in ("int", "float"):
        return int(text) if value_type == "int" else float(text.rstrip("fF"))
    word = re.findall(r"[\w.]+", text)[-1]
    if value_type == "bool":
        return word == "true"
    return next((choice for choice in choices if choice.lower() == word.lower()), word)


if __name__ == "__main__":
    main()
