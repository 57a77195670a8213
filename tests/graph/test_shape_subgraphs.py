import numpy as np
import openvino as ov
import openvino.opset13 as ops

from graphlab.graph.graph import Graph
from graphlab.graph.shape_subgraphs import depends_only_on_shapes, evaluate_shape, shape_nodes


def masked():
    x = ops.parameter([-1, 40], np.int64, name="x")
    shape = ops.shape_of(x, name="shape")
    doubled = ops.multiply(shape, np.int64(2), name="doubled")
    width = ops.gather(doubled, np.array([1]), 0, name="width")
    mask = ops.broadcast(np.int64(1), shape, name="mask")
    return Graph(ov.Model([ops.add(x, mask, name="sum"), width], [x]))


def test_a_mask_depends_only_on_shapes_but_is_not_a_shape():
    graph = masked()
    assert shape_nodes(graph) == {"shape", "doubled", "width"}
    assert depends_only_on_shapes(graph, ("mask", 0), set())
    assert not depends_only_on_shapes(graph, ("sum", 0), set())


def test_a_shape_is_evaluated_unless_it_depends_on_an_unknown_dimension():
    graph = masked()
    assert evaluate_shape(graph, ("width", 0), lambda ref, axis: None) == [80]
    assert evaluate_shape(graph, ("doubled", 0), lambda ref, axis: None) is None
    assert evaluate_shape(graph, ("doubled", 0), lambda ref, axis: 3) == [6, 80]
