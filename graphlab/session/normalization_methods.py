"""The methods of a `Session` that read and edit normalizations."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from graphlab.analysis.channel_moments import channel_moments
from graphlab.analysis.fusion import Fusion
from graphlab.edits.ops.targets import is_list
from graphlab.edits.registry import edit_op
from graphlab.errors import warn
from graphlab.graph.handles import Node
from graphlab.graph.lookup import Target
from graphlab.normalization.cache import NEEDS_WEIGHTS
from graphlab.normalization.edit import ops as normalizing
from graphlab.normalization.edit.add_batch_norm import add_batch_norm
from graphlab.normalization.edit.fold import Folding
from graphlab.normalization.edit.fuse import fuse_normalization
from graphlab.normalization.input.metadata import DeclaredNormalization, declared_normalization
from graphlab.normalization.normalization import Normalization
from graphlab.pytorch.reinitialize import reinitialize
from graphlab.session.state import SessionState


class NormalizationMethods(SessionState):
    @property
    def normalizations(self) -> list[Normalization]:
        """The normalization of each input that has one, and then the inner ones. It follows every edit."""
        if self._normalizations.without_weights:
            warn(NEEDS_WEIGHTS)
        return self._normalizations.all()

    @property
    def declared_normalization(self) -> DeclaredNormalization | None:
        """The preprocessing that the model's metadata declares, or None."""
        return declared_normalization(self._graph)

    @edit_op
    def remove_normalization(self, input: Target | None = None) -> Normalization:
        """Remove an input's normalization, and return it. Then `new(norm.apply(x))` equals `old(x)`.

        >>> s = gl.example()
        >>> s.remove_normalization().channel_order
        (2, 1, 0)
        """
        return normalizing.remove_normalization(self._history, self._normalizations, input)

    @edit_op
    def add_normalization(
        self,
        mean: Any = 0,
        std: Any = 1,
        *,
        input: Target | None = None,
        channel_axis: int | None = None,
        channel_order: Any = None,
    ) -> Normalization | None:
        """Bake `(x[channel_order] - mean) / std` into the model, frozen. Returns the input's normalization.

        >>> s = gl.example()
        >>> norm = s.remove_normalization()
        >>> s.add_normalization(norm.mean, norm.std, channel_order=norm.channel_order).frozen
        True
        """
        return normalizing.add_normalization(
            self._history,
            self._normalizations,
            mean,
            std,
            input=input,
            channel_axis=channel_axis,
            channel_order=channel_order,
        )

    @edit_op
    def fold_normalization(self, input: Target | None = None) -> Folding:
        """Fold into the first layer's weights all that folds exactly. The report says what stayed and why.

        >>> s = gl.example()
        >>> report = s.fold_normalization()
        >>> s.compare().equal
        True
        """
        return normalizing.fold_normalization(self._history, self._normalizations, input)

    @edit_op
    def fuse_normalization(self, targets: Target | Iterable[Target] | None = None) -> Fusion:
        """Make each decomposed inner normalization one operator, and fold batch norms into the layer before.

        The outputs stay the same, up to rounding. `targets` limits it to the normalizations that have a node
        among them. The report says what stayed, and why.

        >>> s = gl.example()
        >>> norm = s.add_batch_norm("relu1", gl.example_data(8)[0])
        >>> s.fuse_normalization().stayed
        {'relu1_bn': "it follows 'relu1', a Relu, and not a layer with weights"}
        """
        return Fusion(fuse_normalization(self._history, self._normalizations, targets))

    @edit_op
    def add_batch_norm(
        self,
        targets: Target | Iterable[Target],
        inputs: Any = None,
        *,
        channel_axis: int | None = None,
        statistics: Any = None,
        progress: Any = None,
    ) -> Node | list[Node]:
        """Put a batch norm after each target, with the statistics of `inputs`. The outputs stay the same.

        The channels are on the last axis after a MatMul or an embedding, and otherwise on axis 1.
        `statistics` replaces `inputs`: the means and the variances, or a list of these for a list of targets.

        >>> s = gl.example()
        >>> s.add_batch_norm("bias1", gl.example_data(8)[0])
        <BatchNormInference 'bias1_bn'>
        """
        several = is_list(targets)
        measure = (
            None if inputs is None else partial(channel_moments, self._runtime, inputs, progress=progress)
        )
        added = add_batch_norm(self._history, targets, measure, channel_axis, statistics)
        return [Node(self._graph, name) for name in added] if several else Node(self._graph, added[0])

    @edit_op
    def reinitialize(self, targets: Target | Iterable[Target], *, seed: int = 0) -> None:
        """Give the targets fresh weights, from the distributions of PyTorch's layers. Frozen ones stay.

        >>> s = gl.example()
        >>> s.reinitialize(["dense", "logits"], seed=1)
        >>> s.compare().first_divergence
        <MatMul 'dense'>
        """
        containing = self._normalizations.containing
        reinitialize(self._history, targets, seed, lambda name: containing(name) is not None)
