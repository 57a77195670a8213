"""The inputs of a stateful model after its first step."""

import numpy as np

from graphlab.graph.graph import Graph
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import Feed


def feed_at_step(graph: Graph, first: Feed, step: int) -> Feed:
    """The same inputs again, at a step counted from 0. Masks and positions also cover the KV cache."""
    grows = any(variable.get_info().data_shape.is_dynamic for variable in graph.model.get_variables())
    feed = dict(first)
    for port in ports(graph) if grows and step else ():
        value, name = first[port.parameter], port.name.lower()
        if not port.auxiliary or not value.ndim or not value.size:
            continue
        if "position" in name:
            feed[port.parameter] = value + step * (value.max(axis=-1, keepdims=True) + 1)
        elif "mask" in name and port.fits((longer := np.tile(value, step + 1)).shape):
            feed[port.parameter] = longer
    return feed
