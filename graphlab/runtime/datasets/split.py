"""Splitting a large batch into runs whose activations stay in the processor's cache."""

import math
import os
from collections.abc import Iterator, Sequence

from graphlab.edits.validate.input_checks import constant_values
from graphlab.graph.graph import Graph, NodeRecord, TensorRef
from graphlab.opset.dtypes import shape_of
from graphlab.opset.traits import CONVOLUTIONS, ELEMENTWISE, POOLINGS, QUANTIZERS, REDUCTIONS, RESHAPES
from graphlab.runtime.datasets.batch import activation_bytes
from graphlab.runtime.datasets.runner import Run

_CORES = os.cpu_count() or 1
_BYTES_PER_CORE, _SAMPLES_PER_CORE = 8 << 20, 16
"""A run is split only if it has more than both."""

_PER_SAMPLE = CONVOLUTIONS | POOLINGS | {"BatchNormInference", "PRelu"}


def split(graph: Graph, run: Run) -> Iterator[Run]:
    """Runs of about equal size. The model must keep its samples apart."""
    parts = min(
        run.size // (_SAMPLES_PER_CORE * _CORES),
        math.ceil(activation_bytes(graph, run.feed) / (_BYTES_PER_CORE * _CORES)),
    )
    if parts < 2 or any(len(array) != run.samples for array in run.feed.values()):
        yield run
        return
    size = math.ceil(run.samples / parts)
    for start in range(0, run.samples, size):
        count = min(size, run.samples - start)
        yield Run({name: array[start : start + count] for name, array in run.feed.items()}, count, count)


def keeps_samples_apart(graph: Graph, refs: Sequence[TensorRef]) -> bool:
    """Whether each row of these tensors is known to depend only on the same row of the inputs."""
    records = graph.records
    if any(records[name].constant or index for name, index in refs):
        return False
    names = graph.upstream(name for name, _ in refs) | set(graph.parameters)
    return all(records[name].constant or _keeps_apart(graph, records[name]) for name in names)


def _keeps_apart(graph: Graph, record: NodeRecord) -> bool:
    kind, op = record.type, record.op
    shape = shape_of(op.get_output_partial_shape(0)) if op.get_output_size() else None
    if not shape or shape[0] is not None or kind in QUANTIZERS:
        return False
    varying = [port for port, (name, _) in enumerate(record.sources) if not graph.records[name].constant]
    shapes = [shape_of(op.get_input_partial_shape(port)) or () for port in varying]
    # A second output, such as the indices of a MaxPool, may count through the whole batch.
    if any(record.sources[port][1] for port in varying):
        return False
    if kind == "Parameter":
        return op.get_output_partial_shape(0)[0].get_min_length() <= 1
    if kind in ELEMENTWISE:
        return all(len(each) == len(shape) for each in shapes)
    if kind == "Concat":
        return len(varying) == len(record.sources) and op.get_attributes()["axis"] % len(shape) > 0
    if varying != [0] or len(before := shapes[0]) < 2:
        return False
    if kind in RESHAPES:
        sizes = [None if None in each[1:] else math.prod(filter(None, each[1:])) for each in (before, shape)]
        return sizes[0] is not None and sizes[0] == sizes[1]
    if kind == "MatMul":
        return len(op.get_input_partial_shape(1)) == 2 and not op.get_attributes()["transpose_a"]
    if kind in ("Softmax", "LogSoftmax"):
        axes = [op.get_attributes()["axis"]]
    elif kind in REDUCTIONS or (kind == "Gather" and not op.get_attributes().get("batch_dims")):
        axes = constant_values(op.input_value(len(record.sources) - 1)).ravel().tolist()
    else:
        return kind in _PER_SAMPLE
    return bool(axes) and all(axis % len(before) for axis in axes)
