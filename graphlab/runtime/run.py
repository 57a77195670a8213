"""Running a model to get its outputs or any other tensors."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphlab.errors import RunError
from graphlab.graph import lookup
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.graph.names import output_name
from graphlab.runtime.compute import compute, settings_for, warn_if_precision_ignored
from graphlab.runtime.inputs.feed import feed_for, recent_feed
from graphlab.runtime.inputs.validate import given_images
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.worker.job import Settings
from graphlab.text import unique_name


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
    wanted = named_outputs(graph) if tensors is None else _resolve_tensors(graph, tensors)
    feed = feed_for(runtime, inputs)
    warn_if_precision_ignored(runtime, settings)
    arrays = compute(runtime, feed, list(wanted.values()), settings)
    result = {name: array for name, array in zip(wanted, arrays, strict=True) if array is not None}
    runtime.record_run(feed, result, given=inputs is not None, images=given_images(graph, inputs))
    return result


def named_outputs(graph: Graph) -> dict[str, TensorRef]:
    """The model outputs by name, in order. An output whose name is already used is named by its position."""

    def find() -> dict[str, TensorRef]:
        outputs: dict[str, TensorRef] = {}
        for number, result in enumerate(graph.results):
            name = output_name(graph, result)
            name = unique_name(f"output_{number}", outputs) if name in outputs else name
            outputs[name] = graph.records[result].sources[0]
        return outputs

    return graph.cached("outputs by name", find)


def _resolve_tensors(graph: Graph, tensors: Any) -> dict[str, TensorRef]:
    """The tensors, keyed by the given string or else by their names. A node means all its outputs."""
    several = isinstance(tensors, Iterable) and not isinstance(tensors, str | Subgraph)
    wanted: dict[str, TensorRef] = {}
    for given in tensors if several else [tensors]:
        target = lookup.expand(graph, given)
        if isinstance(target, Subgraph):
            found = lookup.subgraph(graph, target).outputs
        elif isinstance(target, Tensor) or lookup.resolve(graph, target).index is not None:
            found = [lookup.tensor(graph, target)]
        else:
            found = Node(graph, lookup.resolve(graph, target).node).outputs
        given_as_string = isinstance(given, str) and len(found) == 1
        wanted.update((given if given_as_string else tensor.name, tensor._ref) for tensor in found)
    return wanted


def tensor_values(runtime: SessionRuntime, refs: Sequence[TensorRef]) -> list[Any]:
    """The values of tensors on the most recent inputs. Observers are not notified."""
    return compute(runtime, recent_feed(runtime), refs, Settings())
