"""Running a model for its outputs, or for any tensors."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphlab.errors import RunError
from graphlab.graph import lookup
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.graph.names import output_name
from graphlab.runtime.compute import compute, output_refs, settings_for
from graphlab.runtime.inputs.feed import feed_for, recent_feed
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.worker.engine import Settings


def run(
    runtime: SessionRuntime,
    inputs: Any = None,
    *,
    tensors: Any = None,
    device: str = "CPU",
    precision: str = "f32",
) -> dict[str, np.ndarray]:
    """`{name: array}` of the outputs, or of `tensors`. A tensor in a branch that did not run is left out."""
    runtime.history.require_valid(RunError, "run the model")
    graph, settings = runtime.graph, settings_for(device, precision)
    wanted = (
        graph.cached("outputs by name", lambda: _outputs(graph))
        if tensors is None
        else _wanted(graph, tensors)
    )
    feed = feed_for(runtime, inputs)
    arrays = compute(runtime, feed, list(wanted.values()), settings)
    result = {name: array for name, array in zip(wanted, arrays, strict=True) if array is not None}
    runtime.ran(feed, result)
    return result


def _outputs(graph: Graph) -> dict[str, TensorRef]:
    return dict(zip(output_names(graph), output_refs(graph), strict=True))


def output_names(graph: Graph) -> list[str]:
    names: dict[str, None] = {}
    for number, result in enumerate(graph.results):
        name = output_name(graph, result)
        names[f"output_{number}" if name in names else name] = None
    return list(names)


def _wanted(graph: Graph, tensors: Any) -> dict[str, TensorRef]:
    """Each tensor under the string that asked for it, or else its name. A node stands for all its outputs."""
    several = isinstance(tensors, Iterable) and not isinstance(tensors, str | Subgraph)
    wanted: dict[str, TensorRef] = {}
    for target in tensors if several else [tensors]:
        if isinstance(target, Subgraph):
            found = lookup.subgraph(graph, target).outputs
        elif isinstance(target, Tensor) or lookup.resolve(graph, target).index is not None:
            found = [lookup.tensor(graph, target)]
        else:
            found = Node(graph, lookup.resolve(graph, target).node).outputs
        spelt = isinstance(target, str) and len(found) == 1
        wanted.update((target if spelt else tensor.name, tensor._ref) for tensor in found)
    return wanted


def tensor_values(runtime: SessionRuntime, refs: Sequence[TensorRef]) -> list[Any]:
    """Tensors' values on the most recent inputs. Observers are not told."""
    return compute(runtime, recent_feed(runtime), refs, Settings())
