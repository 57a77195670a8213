"""Which dynamic axes of inner tensors are as long as an axis of a model input.

Converters measure the batch on whichever tensor is at hand, often inside the first block, which then differs
from the others and hands sizes out. Measured on the inputs, the blocks stay alike.
"""

import openvino as ov

from graphlab.graph.graph import Graph


def input_axes(graph: Graph) -> dict[tuple[str, int], tuple[str, int]]:
    """From a top-level ShapeOf and an axis, to a Parameter and an axis."""
    measuring = {
        name
        for name in graph.order()
        if graph.records[name].type == "ShapeOf"
        and graph.records[name].op.get_input_partial_shape(0).is_dynamic
    }
    if not measuring:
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
        if op.get_friendly_name() in measuring and op.get_input_partial_shape(0).rank.is_static:
            for axis, length in enumerate(op.get_input_partial_shape(0)):
                if length.has_symbol():
                    same = [place for symbol, place in symbols if symbol == length.get_symbol()]
                    if same:
                        found[op.get_friendly_name(), axis] = same[0]
    return found
