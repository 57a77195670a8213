"""The methods of a `Session` that read and edit normalizations."""

from typing import Any

from graphlab.edits.registry import edit_op
from graphlab.graph.lookup import Target
from graphlab.normalization.edit import ops as normalizing
from graphlab.normalization.edit.fold import Folding
from graphlab.normalization.input.metadata import DeclaredNormalization, declared_normalization
from graphlab.normalization.normalization import Normalization
from graphlab.session.state import SessionState


class NormalizationMethods(SessionState):
    @property
    def normalizations(self) -> list[Normalization]:
        """The normalization of each input that has one, and then the inner ones. It follows every edit."""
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
