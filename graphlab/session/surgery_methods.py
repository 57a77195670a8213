"""The methods of a `Session` that work on patterns."""

from typing import Any

from graphlab.graph import search
from graphlab.graph.handles import Subgraph
from graphlab.session.load import LoadMethods


class SurgeryMethods(LoadMethods):
    def match(self, *pattern: Any) -> list[Subgraph]:
        """Every place where a pattern occurs, in topological order. `replace` takes the list.

        - A `Subgraph` finds those with the same operators, wiring and attributes, itself included. Weights
          and sizes may differ. Axes and single numbers, such as an exponent, must agree.
        - A function written with `openvino.opset*` is a pattern whose parameters match any tensor, constants
          too. They are the match's `inputs`, in that order. The function's own numbers must agree.
        - Operator types find every chain of those types, each node a consumer of the one before.

        The matches of a subgraph or function do not overlap. Commutative operands may come in either order.

        >>> import openvino.opset13 as ops
        >>> s = gl.example()
        >>> s.match(s.subgraph(["relu1", "pool1"]))
        [<Subgraph of 2: 'relu1', 'pool1'>, <Subgraph of 2: 'relu3', 'pool2'>]
        >>> [tensor.name for tensor in s.match(lambda x, bias: ops.relu(ops.add(x, bias)))[0].inputs]
        ['conv1', 'conv1_b']
        >>> s.match("Relu", "MaxPool")[0]
        <Subgraph of 2: 'relu1', 'pool1'>
        """
        return search.match(self._graph, pattern)
