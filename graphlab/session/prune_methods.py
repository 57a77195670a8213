"""The methods of a `Session` that remove channels."""

from functools import partial
from typing import Any

from graphlab.edits.registry import edit_op
from graphlab.graph.handles import Subgraph
from graphlab.pruning import prune as pruning
from graphlab.pruning.activations import input_energy
from graphlab.pruning.result import Pruning
from graphlab.runtime.progress import Progress, displayed
from graphlab.session.load import LoadMethods


class PruneMethods(LoadMethods):
    @edit_op
    def prune(
        self, targets: Any, keep: Any, *, inputs: Any = None, progress: Progress | None = None
    ) -> Pruning:
        """Remove output channels of convolutions and MatMuls, and all that is coupled to them.

        `keep` is the share of the channels to keep, the indices to keep for one target, or a mapping from
        targets to indices. Channels are ranked by weight magnitude, or by their effect on `inputs`.
        Attention goes by whole heads. The model's inputs and outputs, and locked nodes, never change, and
        compressed weights stay compressed. A target that cannot be pruned is skipped, or raises if it is
        the only one.

        >>> s = gl.example()
        >>> s.prune("conv2", [0, 2, 5]).kept
        {'conv2': [0, 2, 5]}
        >>> s["conv3"].inputs[1].shape[1]
        3
        """
        with displayed(progress) as report:
            measure = None if inputs is None else partial(input_energy, self._runtime, inputs, report)
            return pruning.prune(self._history, targets, keep, measure)

    def coupled(self, target: Any) -> Subgraph:
        """The nodes that share the output channels of a convolution or MatMul, with their weights.

        >>> s = gl.example()
        >>> [node.name for node in s.coupled("conv4") if node.type in ("Convolution", "MatMul")]
        ['conv4', 'dense']
        """
        return pruning.coupled(self._history, target)
