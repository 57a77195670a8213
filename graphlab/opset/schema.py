"""Every operator of OpenVINO's opsets, with its ports, attributes, choices and defaults."""

import difflib
import importlib
import inspect
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import openvino as ov
from openvino.utils.node_factory import NodeFactory

from graphlab.errors import EditRejected, Suggestion
from graphlab.opset import headers
from graphlab.opset.aliases import known_as
from graphlab.opset.dtypes import TYPES
from graphlab.opset.headers import Declaration, Declared
from graphlab.opset.traits import CONTROL_FLOW

Kind = Literal["bool", "int", "float", "str", "choice", "type"]

NOT_BUILT = CONTROL_FLOW | {"ReadValue", "Assign", "Result"}
"""Kept and rewired, but never made from attributes: `NodeFactory` crashes on them or returns nonsense."""

# Where the specification differs from both the headers and the Python functions. None: it gives no default.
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
_SPELLINGS = {"SORT_INDICES": "index", "SORT_VALUES": "value", "XNOR_POPCOUNT": "xnor-popcount"}
_ENUM_OF = {
    "AutoBroadcastSpec": "AutoBroadcastType",
    "BroadcastModeSpec": "BroadcastType",
    "direction": "RecurrentSequenceDirection",
}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    many: bool = False
    """Whether the value is a list of that kind."""
    default: Any = None
    """None if the attribute must be given."""
    choices: tuple[str, ...] = ()
    unsigned: bool = False

    @property
    def required(self) -> bool:
        return self.default is None


@dataclass(frozen=True)
class OpSchema:
    type: str
    opset: str
    """The first opset that has this version."""
    ports: tuple[str, ...]
    counts: frozenset[int] | None
    """The numbers of inputs that it takes; None if any number above zero will do."""
    attributes: dict[str, Attribute]

    def takes(self, count: int) -> bool:
        return count > 0 if self.counts is None else count in self.counts

    def port(self, number: int) -> str:
        return self.ports[min(number, len(self.ports) - 1)]

    @property
    def qualified_name(self) -> str:
        """A name that means this version in every later OpenVINO."""
        return f"{self.opset}.{self.type}"


@cache
def _versions() -> dict[str, dict[str, str]]:
    """For each type, oldest first, the C++ namespace of each version and the first opset that has it."""
    found: dict[str, dict[str, str]] = {}
    for opset, table in headers.opsets().items():
        for kind, namespace in table.items():
            found.setdefault(kind, {}).setdefault(namespace, opset)
    return found


@cache
def _by_folded_name() -> dict[str, str]:
    return {kind.lower(): kind for kind in _versions()}


def types() -> list[str]:
    """The types that edits can build, sorted."""
    return sorted(_versions().keys() - NOT_BUILT, key=str.lower)


def versions(kind: str) -> list[OpSchema]:
    """Each version of a type, newest first."""
    return [_describe(kind, namespace) for namespace in reversed(_versions()[kind])]


def operator(name: str) -> OpSchema:
    """The operator that `"Gelu"`, in any letter case, or `"opset1.Pad"` means."""
    opset, _, short = name.strip().lower().rpartition(".")
    kind = _by_folded_name().get(short.replace("_", ""))
    if kind is None:
        near = [_by_folded_name()[each] for each in difflib.get_close_matches(short, _by_folded_name())]
        near = [theirs] if (theirs := known_as(short)) else near
        hint = f". Did you mean {' or '.join(near)}?" if near else ""
        raise EditRejected(f"OpenVINO has no operator named {name!r}{hint}")
    if kind == "Result":
        raise EditRejected(
            "a Result is not a node here", suggestions=[Suggestion.of("add_output", "Use add_output.")]
        )
    if kind in NOT_BUILT:
        raise EditRejected(
            f"{kind} cannot be built from attributes. Pass a function or an ov.Model that holds it"
        )
    if not opset:
        return _describe(kind, next(reversed(_versions()[kind])))
    if kind not in headers.opsets().get(opset, ()):
        known = ", ".join(f"{first}.{kind}" for first in _versions()[kind].values())
        raise EditRejected(f"there is no {kind} in {opset!r}. Its versions are {known}")
    return _describe(kind, headers.opsets()[opset][kind])


def operator_of(op: ov.Node) -> OpSchema | None:
    """The entry for a live operator; None if it cannot be rebuilt, as with control flow and extensions."""
    kind, opset = op.get_type_name(), op.get_type_info().version_id
    namespace = headers.opsets().get(opset, {}).get(kind)
    return None if namespace is None or kind in NOT_BUILT else _describe(kind, namespace)


def is_newest(found: OpSchema) -> bool:
    return found.opset == next(reversed(_versions()[found.type].values()))


@cache
def factory(opset: str) -> NodeFactory:
    return NodeFactory(opset)


@cache
def _describe(kind: str, namespace: str) -> OpSchema:
    opset = _versions()[kind][namespace]
    if kind == "Constant":
        return OpSchema(kind, opset, ("value",), frozenset({1}), {})
    if kind == "Parameter":
        element = Attribute("element_type", "type", default="f32", choices=tuple(TYPES))
        attributes = [Attribute("shape", "int", many=True), element]
        return OpSchema(kind, opset, (), frozenset({0}), {each.name: each for each in attributes})
    declared = headers.declaration(kind, namespace)
    lists = [[each for each in arguments if _is_port(each)] for arguments in declared.constructors]
    fixed = [ports for ports in lists if ports and "Vector" not in ports[0].type]
    placeholders = factory(opset).create(kind).get_attributes()
    arguments = _pair_up(placeholders, declared)
    python = _python_defaults(kind, opset)
    return OpSchema(
        kind,
        opset,
        tuple(port.name for port in max(fixed or lists, key=len)),
        frozenset(len(ports) for ports in fixed) if fixed else None,
        {
            name: _attribute(kind, name, placeholder, arguments[name], declared, python)
            for name, placeholder in placeholders.items()
        },
    )


def _is_port(argument: Declared) -> bool:
    return bool(re.search(r"Output<|OutputVector|NodeVector", argument.type))


def _plain(name: str) -> str:
    return name.removeprefix("m_").replace("-", "_")


def _pair_up(names: dict[str, Any], declared: Declaration) -> dict[str, list[Declared | None]]:
    """For each attribute, the argument that sets it in each constructor."""
    spelt = {each.name for arguments in declared.constructors for each in arguments if not _is_port(each)}
    lone_names = [name for name in names if _plain(name) not in spelt]
    lone_arguments = list(spelt - {_plain(name) for name in names} - {"attrs", "attributes"})
    aliases = (
        dict(zip(lone_names, lone_arguments, strict=True))
        if len(lone_names) == len(lone_arguments) == 1
        else {}
    )
    return {
        name: [
            next((each for each in arguments if each.name == aliases.get(name, _plain(name))), None)
            for arguments in declared.constructors
        ]
        for name in names
    }


def _python_defaults(kind: str, opset: str) -> dict[str, Any]:
    module = importlib.import_module(f"openvino.{opset}")
    for name, function in vars(module).items():
        if name.replace("_", "") == kind.lower() and callable(function):
            parameters = inspect.signature(function).parameters.values()
            return {each.name: each.default for each in parameters if each.default is not each.empty}
    return {}


def _attribute(
    kind: str,
    name: str,
    placeholder: Any,
    arguments: list[Declared | None],
    declared: Declaration,
    python: dict[str, Any],
) -> Attribute:
    given = [each for each in arguments if each]
    fields = [each for each in declared.fields if _plain(each.name) == _plain(name)]
    spelt = " ".join(each.type for each in given + fields)
    many = isinstance(placeholder, list)
    choices = _choices(kind, spelt, placeholder, declared)
    value: Kind
    if "element::Type" in spelt:
        value, choices = "type", tuple(TYPES)
    elif choices:
        value = "choice"
    elif many:
        value = "str" if "string" in spelt else "float" if "float" in spelt or not spelt else "int"
    else:
        value = {bool: "bool", int: "int", float: "float"}.get(type(placeholder), "str")  # type: ignore[assignment]

    written = next(
        (each.default for each in given[::-1] if each.default and not each.default.endswith("()")), None
    )
    # A struct of attributes holds real defaults, and a class's own members only placeholders.
    in_struct = not given and any(
        not each.name.startswith("m_") and (each.default or many) for each in fields
    )
    if (kind, name) in _SPECIFIED:
        default = _SPECIFIED[kind, name]
    elif written:
        default = _literal(written, value, many, choices)
    elif in_struct or (given and None in arguments) or (not given and placeholder == ""):
        default = placeholder
    else:
        default = next((python[each] for each in python if _plain(name).endswith(each)), None)
    unsigned = value == "int" and bool(re.search(r"size_t|uint|unsigned|Strides|Shape|AxisSet", spelt))
    return Attribute(name, value, many, default, choices, unsigned)


def _choices(kind: str, spelt: str, placeholder: Any, declared: Declaration) -> tuple[str, ...]:
    for word in re.findall(r"\w+", spelt) if isinstance(placeholder, str) else ():
        for enum in (word, kind + word, _ENUM_OF.get(word, "")):
            if enum in declared.enums:
                members = (_SPELLINGS.get(member, member.lower()) for member in declared.enums[enum])
                return tuple(member.upper() if placeholder.isupper() else member for member in members)
    return ()


def _literal(text: str, kind: Kind, many: bool, choices: tuple[str, ...]) -> Any:
    """A C++ default as a Python value."""
    if many:
        items = re.findall(r"[^,\s]+", text.partition("{")[2].rpartition("}")[0])
        return [_literal(item, kind, False, choices) for item in items]
    if kind in ("int", "float"):
        return int(text) if kind == "int" else float(text.rstrip("fF"))
    word = re.findall(r"[\w.]+", text)[-1]
    if kind == "bool":
        return word == "true"
    return next((choice for choice in choices if choice.lower() == word.lower()), word)
