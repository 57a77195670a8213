"""`Placeholder`: an operator of a model that is open for viewing only."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import openvino as ov


class Body(NamedTuple):
    """A body of an If or a loop. The descriptions have the fields of OpenVINO's."""

    model: ov.Model
    input_descriptions: list[Any]
    output_descriptions: list[Any]
    special_ports: list[int]


@dataclass(frozen=True)
class Declaration:
    """What a file says about one operator."""

    type: str
    version: str
    outputs: Sequence[tuple[ov.Type, ov.PartialShape]]
    attributes: dict[str, Any] = field(default_factory=dict)
    byte_size: int = 0
    bodies: Sequence[Body] = ()


class Placeholder(ov.Op):
    """Has the declared type, attributes and shapes. It computes nothing, and as a Constant it has no value.

    Only Python sees the declared type. OpenVINO casts a node by its type name, so a Python operator that
    it took for a Constant would crash it.
    """

    def __init__(self, inputs: Sequence[ov.Output], declaration: Declaration) -> None:
        self._declaration = declaration
        self._type_info = ov.DiscreteTypeInfo("Placeholder", declaration.version)
        super().__init__(self, list(inputs))

    def validate_and_infer_types(self) -> None:
        self.set_output_size(len(self._declaration.outputs))
        for index, (element_type, shape) in enumerate(self._declaration.outputs):
            self.set_output_type(index, element_type, shape)

    def clone_with_new_inputs(self, inputs: Sequence[ov.Output]) -> "Placeholder":
        bodies = [body._replace(model=body.model.clone()) for body in self._declaration.bodies]
        return Placeholder(inputs, replace(self._declaration, bodies=bodies))

    def visit_attributes(self, visitor: Any) -> bool:
        return True

    def get_type_info(self) -> ov.DiscreteTypeInfo:
        return self._type_info

    def get_type_name(self) -> str:
        return self._declaration.type

    def get_attributes(self) -> dict[str, Any]:
        return dict(self._declaration.attributes)

    # The methods of Constant, ReadValue, If and the loops that describe a node.

    def get_byte_size(self) -> int:
        return self._declaration.byte_size

    def get_variable_id(self) -> str:
        return str(self._declaration.attributes.get("variable_id", ""))

    def get_function(self, body: int = 0) -> ov.Model:
        return self._declaration.bodies[body].model

    def get_then_body(self) -> ov.Model:
        return self.get_function(0)

    def get_else_body(self) -> ov.Model:
        return self.get_function(1)

    def get_input_descriptions(self, body: int = 0) -> list[Any]:
        return self._declaration.bodies[body].input_descriptions

    def get_output_descriptions(self, body: int = 0) -> list[Any]:
        return self._declaration.bodies[body].output_descriptions

    def get_special_body_ports(self) -> list[int]:
        return self._declaration.bodies[0].special_ports
