"""The name, element type and shape of a model input."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import openvino as ov

from graphlab.errors import RunError, Suggestion
from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name
from graphlab.opset.dtypes import holding_dtype, type_name


@dataclass(frozen=True)
class Port:
    parameter: str
    name: str
    element: ov.Type
    shape: ov.PartialShape

    @classmethod
    def of(cls, graph: Graph, parameter: str) -> Self:
        output = graph.output((parameter, 0))
        return cls(parameter, input_name(graph, parameter), output.element_type, output.get_partial_shape())

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(str) if self.element == ov.Type.string else holding_dtype(self.element)

    @property
    def bounds(self) -> list[tuple[int, int | None]] | None:
        """The minimum and maximum size of each axis, or None if the rank is dynamic."""
        if self.shape.rank.is_dynamic:
            return None
        return [(axis.min_length, None if axis.max_length < 0 else axis.max_length) for axis in self.shape]

    def fits(self, shape: tuple[int, ...]) -> bool:
        return bool(self.shape.compatible(ov.PartialShape(list(shape))))

    def error(self, reason: str, *suggestions: Suggestion) -> RunError:
        return RunError(reason, nodes=[self.parameter], suggestions=suggestions)

    def __str__(self) -> str:
        element = self.dtype.name if self.element.is_static() else "any type"
        if self.element.is_static() and ov.Type(self.dtype) != self.element:
            element = type_name(self.element)
        shape = "of any shape" if self.bounds is None else f"[{', '.join(map(str, self.shape))}]"
        return f"{element} {shape}"
