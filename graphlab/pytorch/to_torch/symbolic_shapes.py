"""What is known of a tensor before the module runs, and the shape arithmetic that needs no tensors.

A graph computes shapes with tensors. Doing the same in PyTorch would be slow, unreadable, and opaque to its
ONNX exporter, so small integer tensors are followed element by element, as Python numbers.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import openvino as ov

from graphlab.opset.dtypes import numpy_dtype, shape_of, type_name
from graphlab.pytorch.codegen.ir import Code, Size, literal
from graphlab.pytorch.to_torch.parameter_views import View

Item = int | Size
SMALL = 64
"""Tensors of up to this many elements are worked out in advance."""


@dataclass
class Value:
    code: Code | None = None
    """The variable that holds the tensor, if one does."""
    known: np.ndarray | None = None
    """The values, if they are few and never change. Those of weights do change."""
    items: list[Item] | None = None
    """The elements of a small integer tensor, flattened."""
    view: View | None = None
    uniform: Item | None = None
    """The integer that all elements have."""
    ratios: list[tuple[Item, Item]] | None = None
    """The elements of a small float tensor that was computed from sizes, as exact fractions."""
    unrounded: "Value | None" = None
    """For quantized integers, the same numbers as floats, which still have their gradient."""


def from_array(array: np.ndarray) -> Value:
    listed = array.dtype.kind in "iub" and array.size <= SMALL
    items = array.ravel().tolist() if listed else None
    return Value(known=array, items=items, uniform=items[0] if items and len(set(items)) == 1 else None)


def from_items(items: list[Item], output: ov.Output) -> Value:
    if any(isinstance(item, Size) for item in items):
        return Value(items=items, uniform=items[0] if len(set(items)) == 1 else None)
    return from_array(
        np.array(items, numpy_dtype(output.get_element_type())).reshape(tuple(output.get_shape()))
    )


def size(text: str, natural: bool = False) -> Size:
    made = Size(text)
    made.natural = natural
    return made


def is_natural(item: Item) -> bool:
    return item.natural if isinstance(item, Size) else item >= 0


# The ports whose elements these operators only move.
_MOVED: dict[str, tuple[int, ...] | None] = {
    **dict.fromkeys(
        ["Broadcast", "Gather", "GatherElements", "Identity", "Reshape", "Reverse", "Slice"], (0,)
    ),
    **dict.fromkeys(
        ["Split", "Squeeze", "StridedSlice", "Tile", "Transpose", "Unsqueeze", "VariadicSplit"], (0,)
    ),
    "ScatterUpdate": (0, 2),
    "Concat": None,
}
_FORMULAS: dict[str, tuple[str, Callable[..., int]]] = {
    "Add": ("({} + {})", operator.add),
    "Subtract": ("({} - {})", operator.sub),
    "Multiply": ("({} * {})", operator.mul),
    "Divide": ("({} // {})", operator.floordiv),
    "FloorMod": ("({} % {})", operator.mod),
    "Mod": ("({} % {})", operator.mod),
    "Maximum": ("torch.sym_max({}, {})", max),
    "Minimum": ("torch.sym_min({}, {})", min),
    "Negative": ("(-{})", operator.neg),
    "Abs": ("abs({})", abs),
    "Equal": ("({} == {})", operator.eq),
    "NotEqual": ("({} != {})", operator.ne),
    "Less": ("({} < {})", operator.lt),
    "LessEqual": ("({} <= {})", operator.le),
    "Greater": ("({} > {})", operator.gt),
    "GreaterEqual": ("({} >= {})", operator.ge),
    "Select": ("({1} if {0} else {2})", lambda condition, yes, no: yes if condition else no),
}
_UNPREDICTABLE = frozenset(
    {"RandomUniform", "Multinomial", "ReadValue", "Assign", "If", "Loop", "TensorIterator"}
)


def work_out(op: ov.Node, kind: str, inputs: list[Value], name: Callable[[Size], Size]) -> list[Value] | None:
    """The operator's outputs, if they follow from sizes and known values. `name` makes a size a variable."""
    if kind == "Convert" and inputs[0].ratios and type_name(op.get_output_element_type(0)) in ("i32", "i64"):
        return [from_items([_formula("Divide", *ratio) for ratio in inputs[0].ratios], op.output(0))]
    if kind in _UNPREDICTABLE or not inputs or any(x.known is None and x.items is None for x in inputs):
        return None
    outputs = op.outputs()
    if any(not _is_small(output) for output in outputs):
        return None
    if all(x.known is not None for x in inputs):
        arrays = _evaluate(op, [x.known for x in inputs])
        return None if arrays is None else [from_array(array) for array in arrays]
    if type_name(outputs[0].get_element_type()) not in ("i32", "i64", "boolean"):
        return None
    if kind in _MOVED:
        return _move(op, _MOVED[kind] or range(len(inputs)), inputs)
    items = _compute(op, kind, inputs)
    if items is None:
        return None
    # A long formula gets a name, or each further step could double its length.
    return [from_items([name(i) if isinstance(i, Size) and len(i) > 40 else i for i in items], outputs[0])]


def ratios_of(op: ov.Node, kind: str, inputs: list[Value]) -> list[tuple[Item, Item]] | None:
    """Follows sizes through floats, as in `int(height * 0.5)`, as long as float32 would be exact too."""
    if kind not in ("Convert", "Multiply", "Divide", "Floor", "Ceiling") or not _is_small(op.output(0)):
        return None
    if op.get_output_element_type(0) != ov.Type.f32 or len(op.get_output_shape(0)) > 1:
        return None
    first, last = _as_ratios(inputs[0]), _as_ratios(inputs[-1])
    if not first or not last or kind == "Convert":
        return first if last else None
    if kind == "Ceiling":
        first = [(_formula("Add", top, _formula("Subtract", bottom, 1)), bottom) for top, bottom in first]
    if kind in ("Floor", "Ceiling"):
        return [(_formula("Divide", top, bottom), 1) for top, bottom in first]
    # A quotient has been rounded, so a further step could fall on the other side of a whole number.
    if not all(isinstance(bottom, int) and bottom.bit_count() == 1 for _, bottom in first + last):
        return None
    count, last = max(len(first), len(last)), [pair[::-1] for pair in last] if kind == "Divide" else last
    pairs = zip(first * (count // len(first)), last * (count // len(last)), strict=True)
    return [(_formula("Multiply", a, c), _formula("Multiply", b, d)) for (a, b), (c, d) in pairs]


def _as_ratios(value: Value) -> list[tuple[Item, Item]] | None:
    if value.items is not None:
        return [(item, 1) for item in value.items] if all(map(is_natural, value.items)) else None
    if value.known is None or not ((value.known > 0) & (value.known < 4096)).all():
        return value.ratios
    fractions = [number.as_integer_ratio() for number in value.known.ravel().tolist()]
    return fractions if all(top < 4096 for top, _ in fractions) else None


def _is_small(output: ov.Output) -> bool:
    shape = output.get_partial_shape()
    return (
        shape.is_static
        and math.prod(shape.to_shape()) <= SMALL
        and numpy_dtype(output.element_type) is not None
    )


def _evaluate(op: ov.Node, arrays: list) -> list[np.ndarray] | None:
    if any(numpy_dtype(port.get_element_type()) is None for port in op.inputs()):
        return None
    # An integer division by zero would end the process.
    if op.get_type_name() in ("Divide", "Mod", "FloorMod") and not arrays[1].all():
        return None
    results = [ov.Tensor(output.get_element_type(), output.get_shape()) for output in op.outputs()]
    try:
        done = op.evaluate(results, [ov.Tensor(np.array(array, order="C")) for array in arrays])
    except RuntimeError:
        return None
    return [result.data.copy() for result in results] if done else None


def _move(op: ov.Node, moved: range | tuple[int, ...], inputs: list[Value]) -> list[Value] | None:
    """Has OpenVINO move each element's place in a list, and then looks the elements up."""
    if op.get_output_element_type(0) == ov.Type.boolean:
        return None
    pool: list[Item] = [0]
    arrays = []
    for port, value in enumerate(inputs):
        if port in moved and value.items is not None:
            places = np.arange(
                len(pool), len(pool) + len(value.items), dtype=numpy_dtype(op.get_input_element_type(port))
            )
            arrays.append(places.reshape(tuple(op.get_input_shape(port))))
            pool += value.items
        elif port not in moved and value.known is not None:
            arrays.append(value.known)
        else:
            return None
    results = _evaluate(op, arrays)
    if results is None:
        return None
    return [
        from_items([pool[i] for i in r.ravel()], out) for r, out in zip(results, op.outputs(), strict=True)
    ]


def _compute(op: ov.Node, kind: str, inputs: list[Value]) -> list[Item] | None:
    lists = [value.items for value in inputs if value.items is not None]
    if kind in ("Floor", "Ceiling"):
        return inputs[0].items
    if kind in ("Convert", "ConvertLike"):
        plain = ov.Type.boolean not in (op.get_input_element_type(0), op.get_output_element_type(0))
        return inputs[0].items if plain else None
    if len(lists) < len(inputs):
        return None
    if kind in ("ReduceProd", "ReduceSum") and len(op.get_input_shape(0)) == 1 and len(lists[1]) == 1:
        total = lists[0][0]
        for item in lists[0][1:]:
            total = _formula("Multiply" if kind == "ReduceProd" else "Add", total, item)
        return [total]
    if kind not in _FORMULAS or not all(
        len(shape_of(port.get_partial_shape()) or ()) < 2 for port in op.inputs()
    ):
        return None
    truncates = kind == "Mod" or (kind == "Divide" and not op.get_attributes()["m_pythondiv"])
    if truncates and not all(is_natural(item) for items in lists for item in items):
        return None
    count = math.prod(op.get_output_shape(0))
    rows = zip(*(items * count if len(items) == 1 else items for items in lists), strict=True)
    return [_formula(kind, *row) for row in rows]


def _formula(kind: str, *items: Item) -> Item:
    first, last = items[0], items[-1]
    natural = all(map(is_natural, items[kind == "Select" :]))
    if kind == "Select" and not isinstance(first, Size):
        return items[1 if first else 2]
    if (kind in ("Add", "Subtract") and last == 0) or (kind in ("Multiply", "Divide") and last == 1):
        return first
    if (kind == "Add" and first == 0) or (kind == "Multiply" and first == 1) or (kind == "Abs" and natural):
        return last
    if kind == "Equal" and is_natural(first) and isinstance(last, int) and last < 0:
        return False
    if all(isinstance(item, int) for item in items) and (kind not in ("Divide", "Mod", "FloorMod") or last):
        return _FORMULAS[kind][1](*items)
    return size(
        _FORMULAS[kind][0].format(*map(literal, items)), natural and kind not in ("Subtract", "Negative")
    )
