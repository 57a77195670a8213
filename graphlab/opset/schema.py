"""The ports, attributes, choices and defaults of each operator version in OpenVINO's opsets.

They are loaded from `schemas.json`, which `scripts/generate_op_schemas.py` writes. Operators and attributes
that the installed OpenVINO lacks are left out. An operator that is newer than the file is treated like an
extension: it is shown, rewired and exported, but not built.
"""

import difflib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import openvino as ov
from openvino.utils.node_factory import NodeFactory

from graphlab.errors import EditRejected, Suggestion
from graphlab.opset.aliases import openvino_type
from graphlab.opset.dtypes import TYPES
from graphlab.opset.traits import CONTROL_FLOW, STATE

Kind = Literal["bool", "int", "float", "str", "choice", "type"]

SCHEMA_FILE = Path(__file__).with_name("schemas.json")

NOT_BUILT = CONTROL_FLOW | STATE | {"Result"}
"""Types that are never built from attributes: `NodeFactory` crashes on them, or returns an invalid node."""


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    many: bool = False
    """Whether the value is a list."""
    default: Any = None
    """None if the attribute is required."""
    choices: tuple[str, ...] = ()
    unsigned: bool = False

    @property
    def required(self) -> bool:
        return self.default is None


@dataclass(frozen=True)
class OpSchema:
    type: str
    opsets: tuple[str, ...]
    """The opsets that have this version, oldest first."""
    ports: tuple[str, ...]
    counts: frozenset[int] | None
    """The valid numbers of inputs. None means one or more."""
    attributes: dict[str, Attribute]

    def takes(self, count: int) -> bool:
        return count > 0 if self.counts is None else count in self.counts

    def port(self, number: int) -> str:
        return self.ports[min(number, len(self.ports) - 1)]

    @property
    def opset(self) -> str:
        """The opset that introduced this version."""
        return self.opsets[0]

    @property
    def qualified_name(self) -> str:
        """A name that means this version in every later OpenVINO."""
        return f"{self.opset}.{self.type}"


@cache
def factory(opset: str) -> NodeFactory:
    return NodeFactory(opset)


@cache
def _registry() -> dict[str, list[OpSchema]]:
    """The versions of each type that the installed OpenVINO has, newest first."""
    registry: dict[str, list[OpSchema]] = {}
    for entry in json.loads(SCHEMA_FILE.read_bytes())["operators"]:
        if installed := _as_installed(_parse(entry)):
            registry.setdefault(installed.type, []).insert(0, installed)
    return registry


def _parse(entry: dict[str, Any]) -> OpSchema:
    attributes = {}
    for fields in entry["attributes"]:
        choices = TYPES if fields["kind"] == "type" else fields.get("choices", ())
        attributes[fields["name"]] = Attribute(**fields | {"choices": tuple(choices)})
    opsets = tuple(f"opset{number}" for number in entry["opsets"])
    counts = None if entry["counts"] is None else frozenset(entry["counts"])
    return OpSchema(entry["type"], opsets, tuple(entry["ports"]), counts, attributes)


def _as_installed(schema: OpSchema) -> OpSchema | None:
    """The schema without the attributes that this OpenVINO would ignore. None if it lacks the operator."""
    if schema.type in ("Constant", "Parameter"):
        return schema
    try:
        op = factory(schema.opset).create(schema.type)
    except RuntimeError:
        return None
    if op.get_type_info().version_id not in schema.opsets:
        return None
    try:
        names = op.get_attributes()
    except RuntimeError:
        # Older releases leave some enum members uninitialized in a node that has no inputs.
        return schema
    return replace(
        schema, attributes={name: each for name, each in schema.attributes.items() if name in names}
    )


def _version(op_type: str, opset: str) -> OpSchema | None:
    return next((each for each in _registry().get(op_type, ()) if opset in each.opsets), None)


def types() -> list[str]:
    """The types that edits can build, sorted."""
    return sorted(_registry(), key=str.lower)


def versions(op_type: str) -> list[OpSchema]:
    """Each version of a type, newest first."""
    return list(_registry()[op_type])


def is_newest(schema: OpSchema) -> bool:
    return schema.opset == _registry()[schema.type][0].opset


def operator(name: str) -> OpSchema:
    """The schema for a name such as `"Gelu"` or `"opset1.Pad"`, in any letter case."""
    opset, _, short = name.strip().lower().rpartition(".")
    known = {op_type.lower(): op_type for op_type in (*_registry(), *NOT_BUILT)}
    op_type = known.get(short.replace("_", ""))
    if op_type is None:
        alias = openvino_type(short)
        near = [alias] if alias else [known[each] for each in difflib.get_close_matches(short, known)]
        hint = f". Did you mean {' or '.join(near)}?" if near else ""
        raise EditRejected(f"OpenVINO has no operator named {name!r}{hint}")
    if op_type == "Result":
        raise EditRejected(
            "a Result is not a node here", suggestions=[Suggestion.of("add_output", "Use add_output.")]
        )
    if op_type in NOT_BUILT:
        raise EditRejected(
            f"{op_type} cannot be built from attributes. Pass a function or an ov.Model that contains it"
        )
    if schema := _version(op_type, opset) if opset else _registry()[op_type][0]:
        return schema
    names = ", ".join(each.qualified_name for each in reversed(_registry()[op_type]))
    raise EditRejected(f"there is no {op_type} in {opset!r}. Its versions are {names}")


def operator_of(op: ov.Node) -> OpSchema | None:
    """The schema of a node. None if it cannot be rebuilt, for the reason that `no_schema_reason` gives."""
    return _version(op.get_type_name(), op.get_type_info().version_id)


def no_schema_reason(op: ov.Node) -> str:
    op_type = op.get_type_name()
    if op_type in NOT_BUILT:
        return f"a {op_type} is kept as it is, and cannot be rebuilt from attributes"
    return (
        f"{op.get_type_info().version_id}.{op_type} is an extension, or is newer than graphlab's operator "
        "schemas. It can be rewired and exported, but it cannot be rebuilt from attributes"
    )
