"""Whether the number of threads changes what a quantized model rounds.

Some kernels give each thread a part of a sum, which changes its last bits. Rounding seldom turns that into a
whole step, so the outputs of a few samples would not show it. The tensors before the rounding do.
"""

import numpy as np

from graphlab.errors import RunError
from graphlab.graph.graph import Graph, NodeRecord
from graphlab.opset.traits import QUANTIZERS
from graphlab.runtime.compute import job_for, output_refs
from graphlab.runtime.inputs.random import random_feed
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.worker.job import Settings

_ROUNDING = QUANTIZERS | {"Round"}
"""Dynamic quantization from ONNX is arithmetic with a Round."""

_SHUFFLES = 12
"""A single sum can have the same bits in two orders by chance."""


def quantizers(graph: Graph) -> list[NodeRecord]:
    """The nodes that round activations."""
    return [each for each in graph.records.values() if each.type in _ROUNDING and not each.constant]


def rounds_alike(model: RunnableModel, feed: Feed, first: Settings, second: Settings) -> bool:
    """Whether both settings give the same bits to each quantizer and output, for inputs of these shapes."""
    graph, random = model.graph, np.random.default_rng(0)
    nodes = quantizers(graph)
    # A tensor in a body cannot be read for each iteration.
    if any(each.parent for each in nodes):
        return False
    refs = tuple(
        dict.fromkeys(
            [*(each.sources[0] for each in nodes if each.name not in graph.dangling), *output_refs(graph)]
        )
    )
    # The user's first batch may be all zeros, and random values may be outside the quantizers' range.
    sources = feed, random_feed(model, ports(graph), {name: array.shape for name, array in feed.items()})
    feeds = [
        {name: random.permutation(array.ravel()).reshape(array.shape) for name, array in source.items()}
        for source in sources * _SHUFFLES
    ]
    jobs = [[job_for(graph, each, side)._replace(tensors=refs) for each in feeds] for side in (first, second)]
    try:
        model.remote().compile(*(each[0] for each in jobs))
        results = [model.remote().infer(*each) for each in jobs]
    except RunError:
        return False
    return all(all(map(np.array_equal, *pair)) for pair in zip(*results, strict=True))
