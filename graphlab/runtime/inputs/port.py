"""The name, element type and shape of a model input."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import openvino as ov

from graphlab.errors import RunError, Suggestion
from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name
from graphlab.opset.dtypes import holding_dtype, shape_of, type_name

_NUMBERED = ("position", "beam", "token_type", "segment")


@dataclass(frozen=True)
class Port:
    parameter: str
    name: str
    element: ov.Type
    shape: ov.PartialShape
    layout: str = ""
    """As the Parameter declares it, such as `[N,H,W,C]`."""

    @classmethod
    def of(cls, graph: Graph, parameter: str) -> Self:
        output = graph.output((parameter, 0))
        name, layout = input_name(graph, parameter), graph.records[parameter].op.get_layout().to_string()
        return cls(parameter, name, output.element_type, output.get_partial_shape(), layout)

    @cached_property
    def dtype(self) -> np.dtype:
        return np.dtype(str) if self.element == ov.Type.string else holding_dtype(self.element)

    @cached_property
    def bounds(self) -> list[tuple[int, int | None]] | None:
        """The minimum and maximum size of each axis, or None if the rank is dynamic."""
        if self.shape.rank.is_dynamic:
            return None
        return [(axis.min_length, None if axis.max_length < 0 else axis.max_length) for axis in self.shape]

    @cached_property
    def any_batch(self) -> "Port":
        """This input with a dynamic first axis."""
        return replace(self, shape=ov.PartialShape([ov.Dimension(-1), *list(self.shape)[1:]]))

    @property
    def channel_axis(self) -> int | None:
        """The channel axis, -3 or -1, or None if the shape is not that of an image."""
        bounds = self.bounds
        if bounds is None:
            return -3
        if len(bounds) not in (3, 4):
            return None
        fixed = [low if low == high else None for low, high in bounds]
        if self.layout.endswith("H,W,C]") and fixed[-1] in (1, 3, 4):
            return -1
        for channels in ((3,), (1, 4), (None,) * (len(bounds) == 4)):
            for axis in (-3, -1):
                if fixed[axis] in channels:
                    return axis
        return None

    @property
    def is_image(self) -> bool:
        return self.bounds is not None and self.channel_axis is not None

    @property
    def image_size(self) -> tuple[int, int] | None:
        """The height and width of an image input, if both are static."""
        shape = shape_of(self.shape) or ()
        height, width = shape[-2:] if self.channel_axis == -3 else shape[-3:-1]
        return (height, width) if height and width else None

    @property
    def channels(self) -> int:
        """The number of channels of an image for this input: 1, 3 or 4."""
        bounds, axis = self.bounds, self.channel_axis
        return bounds[axis][0] if bounds and axis and bounds[axis] in ((1, 1), (4, 4)) else 3

    @cached_property
    def auxiliary(self) -> bool:
        """Whether it is named like an input that has a usual value, such as a mask of ones."""
        name = self.name.lower()
        numbered = self.dtype.kind in "iu" and any(word in name for word in _NUMBERED)
        return numbered or "past" in name or ("mask" in name and len(self.bounds or ()) <= 2)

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
