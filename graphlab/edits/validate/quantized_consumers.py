"""Quantized layers with several consumers. OpenVINO's CPU plugin can compute wrong results for them."""

from collections.abc import Callable, Iterable

from graphlab.graph.graph import Graph
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import CONVOLUTIONS, RESHAPES, SELECTIONS
from graphlab.text import join_names

_LAYERS = CONVOLUTIONS | {"MatMul"}
_KEEP_INTEGERS = RESHAPES | SELECTIONS | {"MaxPool", "AvgPool", "Concat", "Transpose", "Pad", "Interpolate"}
_DEQUANTIZE = {"Convert", "Subtract", "Multiply"}


def shared_quantized_layers(graph: Graph, names: Iterable[str]) -> list[str]:
    """Those of the nodes that are quantized convolutions or matrix products with several consumers."""
    layers = (name for name in names if name in graph.records and graph.records[name].type in _LAYERS)
    return [name for name in layers if _consumer_count(graph, name) > 1 and _is_quantized(graph, name)]


def _consumer_count(graph: Graph, name: str) -> int:
    consumers = [each for each, _ in graph.consumers((name, 0)) if graph.records[each].type != "ShapeOf"]
    return len(consumers) if len(consumers) < 2 else sum(each not in graph.dangling for each in consumers)


def _is_quantized(graph: Graph, layer: str) -> bool:
    def data_input(name: str) -> list[str]:
        record = graph.records[name]
        passes = name == layer or record.type in _KEEP_INTEGERS or record.type in _DEQUANTIZE
        return [record.sources[0][0]] if passes else []

    return any(graph.records[name].type == "FakeQuantize" for name in reachable([layer], data_input))


def second_consumer_warning(graph: Graph, dirty: Iterable[str], original: Callable[[], Graph]) -> str | None:
    """A warning if an edit that changed the `dirty` nodes gave a quantized layer a second consumer."""
    changed = {name for name in dirty if name in graph.records}
    producers = {source for name in changed for source, _ in graph.records[name].sources}
    found = shared_quantized_layers(graph, sorted(producers))
    if not (layers := [name for name in found if not shared_quantized_layers(original(), [name])]):
        return None
    return (
        f"The output of the quantized layer {join_names(layers)} now has more than one consumer. OpenVINO's "
        "CPU plugin can then compute wrong values for all outputs of the model. Use the tensor after the "
        "bias or the activation, and check the result with a comparison."
    )
