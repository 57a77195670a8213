"""The inputs that Model API takes for images: those of rank 4."""

from graphlab.graph.graph import Graph


def images_first(graph: Graph) -> list[str]:
    """The Parameters of rank 4, and then the others."""
    return sorted(graph.parameters, key=lambda name: not is_image(graph, name))


def is_image(graph: Graph, parameter: str) -> bool:
    return bool(graph.output((parameter, 0)).get_partial_shape().rank == 4)
