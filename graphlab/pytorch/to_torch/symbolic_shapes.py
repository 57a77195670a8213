"""Constant propagation, and shape arithmetic with Python integers.

A graph computes shapes with tensors. In PyTorch that would be slow, hard to read, and opaque to the ONNX
exporter. So each element of a small integer tensor is tracked as a Python expression.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import openvino as ov

from graphlab.graph.constants import evaluate_node
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import numpy_dtype, shape_of, type_name
from graphlab.opset.traits import CONTROL_FLOW, RANDOM, RESHAPES, SELECTIONS, STATE
from graphlab.pytorch.codegen.ir import Code, Size, literal
from graphlab.pytorch.to_torch.parameter_views import View

Item = int | Size
SMALL = 64
"""Tensors of up to this many elements are evaluated at conversion time."""


@dataclass
class Value:
    code: Code | None = None
    """The variable that holds the tensor, if one does."""
    known: np.ndarray | None = None
    """The values of a small constant that is not a weight. Those of weights do change."""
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
    array = np.array(items, numpy_dtype(output.get_element_type()))
    return from_array(array.reshape(tuple(output.get_shape())))


def size(text: str, nonnegative: bool = False) -> Size:
    made = Size(text)
    made.nonnegative = nonnegative
    return made


def is_nonnegative(item: Item) -> bool:
    return item.nonnegative if isinstance(item, Size) else item >= 0


# Operators that only rearrange elements, with their data ports. None means all ports.
_MOVED: dict[str, tuple[int, ...] | None] = {
    **dict.fromkeys(RESHAPES | (SELECTIONS - {"Roll"}), (0,)),
    **dict.fromkeys(["Broadcast", "GatherElements", "Identity", "Tile", "Transpose"], (0,)),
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
_DIVISIONS = ("Divide", "Mod", "FloorMod")
_NOT_FOLDABLE = RANDOM | STATE | CONTROL_FLOW


def propagate(
    op: ov.Node, op_type: str, inputs: list[Value], name: Callable[[Size], Size]
) -> list[Value] | None:
    """The outputs, if they depend only on sizes and constants. `name` assigns a size to a variable."""
    if op_type == "Convert" and inputs[0].ratios and type_name(op.get_element_type()) in ("i32", "i64"):
        return [from_items([_formula("Divide", *ratio) for ratio in inputs[0].ratios], op.output(0))]
    if op_type in _NOT_FOLDABLE or not inputs or any(x.known is None and x.items is None for x in inputs):
        return None
    outputs = op.outputs()
    if any(not _is_small(output) for output in outputs):
        return None
    known = [x.known for x in inputs if x.known is not None]
    if len(known) == len(inputs):
        arrays = evaluate_node(op, known)
        return None if arrays is None else [from_array(array) for array in arrays]
    if type_name(outputs[0].get_element_type()) not in ("i32", "i64", "boolean"):
        return None
    if op_type in _MOVED:
        return _move(op, _MOVED[op_type] or range(len(inputs)), inputs)
    items = _compute(op, op_type, inputs)
    if items is None:
        return None
    # A long formula gets a name, or each further step could double its length.
    return [from_items([name(i) if isinstance(i, Size) and len(i) > 40 else i for i in items], outputs[0])]


def ratios_of(op: ov.Node, op_type: str, inputs: list[Value]) -> list[tuple[Item, Item]] | None:
    """Track sizes through float arithmetic, as in `int(height * 0.5)`, while float32 is exact too."""
    if op_type not in ("Convert", "Multiply", "Divide", "Floor", "Ceiling") or not _is_small(op.output(0)):
        return None
    if op.get_output_element_type(0) != ov.Type.f32 or len(op.get_output_shape(0)) > 1:
        return None
    first, last = _as_ratios(inputs[0]), _as_ratios(inputs[-1])
    if not first or not last or op_type == "Convert":
        return first if last else None
    if op_type == "Ceiling":
        first = [(_formula("Add", top, _formula("Subtract", bottom, 1)), bottom) for top, bottom in first]
    if op_type in ("Floor", "Ceiling"):
        return [(_formula("Divide", top, bottom), 1) for top, bottom in first]
    # Other quotients are rounded in float32, so a further step could give a different integer.
    if not all(isinstance(bottom, int) and bottom.bit_count() == 1 for _, bottom in first + last):
        return None
    count, last = max(len(first), len(last)), [pair[::-1] for pair in last] if op_type == "Divide" else last
    pairs = zip(first * (count // len(first)), last * (count // len(last)), strict=True)
    return [(_formula("Multiply", a, c), _formula("Multiply", b, d)) for (a, b), (c, d) in pairs]


def _as_ratios(value: Value) -> list[tuple[Item, Item]] | None:
    if value.items is not None:
        return [(item, 1) for item in value.items] if all(map(is_nonnegative, value.items)) else None
    if value.known is None or not ((value.known > 0) & (value.known < 4096)).all():
        return value.ratios
    fractions = [number.as_integer_ratio() for number in value.known.ravel().tolist()]
    return fractions if all(top < 4096 for top, _ in fractions) else None


def _is_small(output: ov.Output) -> bool:
    shape, dtype = output.get_partial_shape(), numpy_dtype(output.element_type)
    return shape.is_static and math.prod(shape.to_shape()) <= SMALL and dtype is not None


def _move(op: ov.Node, moved: range | tuple[int, ...], inputs: list[Value]) -> list[Value] | None:
    """Evaluate the operator on indices into a list of the elements, and then look the elements up."""
    if op.get_output_element_type(0) == ov.Type.boolean:
        return None
    pool: list[Item] = [0]
    arrays = []
    for port, value in enumerate(inputs):
        if port in moved and value.items is not None:
            dtype, shape = numpy_dtype(op.get_input_element_type(port)), tuple(op.get_input_shape(port))
            arrays.append(np.arange(len(pool), len(pool) + len(value.items), dtype=dtype).reshape(shape))
            pool += value.items
        elif port not in moved and value.known is not None:
            arrays.append(value.known)
        else:
            return None
    results = evaluate_node(op, arrays)
    if results is None:
        return None
    return [from_items([pool[i] for i in result.flat], op.output(n)) for n, result in enumerate(results)]


def _compute(op: ov.Node, op_type: str, inputs: list[Value]) -> list[Item] | None:
    lists = [value.items for value in inputs if value.items is not None]
    if op_type in ("Floor", "Ceiling"):
        return inputs[0].items
    if op_type in ("Convert", "ConvertLike"):
        plain = ov.Type.boolean not in (op.get_input_element_type(0), op.get_output_element_type(0))
        return inputs[0].items if plain else None
    if len(lists) < len(inputs):
        return None
    if op_type in ("ReduceProd", "ReduceSum") and len(op.get_input_shape(0)) == 1 and len(lists[1]) == 1:
        total = lists[0][0]
        for item in lists[0][1:]:
            total = _formula("Multiply" if op_type == "ReduceProd" else "Add", total, item)
        return [total]
    if op_type not in _FORMULAS or any(len(shape_of(x.get_partial_shape()) or ()) > 1 for x in op.inputs()):
        return None
    truncates = op_type == "Mod" or (op_type == "Divide" and not op.get_attributes()["m_pythondiv"])
    if truncates and not all(is_nonnegative(item) for items in lists for item in items):
        return None
    count = math.prod(op.get_output_shape(0))
    rows = zip(*(items * count if len(items) == 1 else items for items in lists), strict=True)
    return [_formula(op_type, *row) for row in rows]


def _formula(op_type: str, *items: Item) -> Item:
    first, last = items[0], items[-1]
    nonnegative = all(map(is_nonnegative, items[op_type == "Select" :]))
    if op_type == "Select" and not isinstance(first, Size):
        return items[1 if first else 2]
    if (op_type in ("Add", "Subtract") and last == 0) or (op_type in ("Multiply", "Divide") and last == 1):
        return first
    if (op_type, first) in (("Add", 0), ("Multiply", 1)) or (op_type == "Abs" and nonnegative):
        return last
    if op_type == "Equal" and is_nonnegative(first) and isinstance(last, int) and last < 0:
        return False
    if all(isinstance(item, int) for item in items) and (op_type not in _DIVISIONS or last):
        return _FORMULAS[op_type][1](*items)
    text = _FORMULAS[op_type][0].format(*map(literal, items))
    return size(text, nonnegative and op_type not in ("Subtract", "Negative"))


def input_axes(graph: Graph) -> dict[tuple[str, int], tuple[str, int]]:
    """Maps a top-level (ShapeOf, axis) to the (Parameter, axis) that has the same dynamic size.

    Converters read the batch size from any tensor, often inside the first block. That block then returns
    sizes, and differs from the others. Reading sizes from the model inputs keeps the blocks identical.
    """
    shape_ofs = (graph.records[name] for name in graph.order() if graph.records[name].type == "ShapeOf")
    dynamic = {record.name for record in shape_ofs if record.op.get_input_partial_shape(0).is_dynamic}
    if not dynamic:
        return {}
    model, symbols = graph.model.clone(), []
    for parameter in model.get_parameters():
        shape = parameter.get_partial_shape()
        if shape.rank.is_static:
            lengths = list(shape)
            for axis, length in enumerate(lengths):
                if length.is_dynamic:
                    length.set_symbol(ov.Symbol())
                    symbols.append((length.get_symbol(), (parameter.get_friendly_name(), axis)))
            parameter.set_partial_shape(ov.PartialShape(lengths))
    model.validate_nodes_and_infer_types()
    found = {}
    for op in model.get_ordered_ops():
        if op.get_friendly_name() in dynamic and op.get_input_partial_shape(0).rank.is_static:
            for axis, length in enumerate(op.get_input_partial_shape(0)):
                same = [place for own, place in symbols if length.has_symbol() and own == length.get_symbol()]
                if same:
                    found[op.get_friendly_name(), axis] = same[0]
    return found
