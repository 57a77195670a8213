"""`Normalization`: what a search found, as users see it."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from graphlab.errors import GraphlabError
from graphlab.graph.graph import Graph
from graphlab.graph.handles import Subgraph, Tensor
from graphlab.graph.names import input_name
from graphlab.normalization.input.detect import Chain
from graphlab.normalization.input.formula import Formula

Kind = Literal["input", "batch", "layer", "rms", "group", "instance", "l2"]


class Normalization(Subgraph):
    """The nodes that normalize a model input, or a tensor inside the network.

    One of kind `"input"` has its numbers: the network sees `(x[channel_order] - mean) / std`. They, `apply`
    and `code` describe the model as it was when this was found, and stay usable after removal. For the
    other kinds, `input`, `channel_order`, `mean` and `std` are None.

    >>> norm = gl.example().normalizations[0]
    >>> norm.kind, norm.frozen, norm.channel_order
    ('input', True, (2, 1, 0))
    >>> norm.mean
    array([123.675, 116.28 , 103.53 ], dtype=float32)
    >>> images, labels = gl.example_data(4)
    >>> norm.apply(images).shape
    (4, 3, 32, 32)
    """

    def __init__(self, graph: Graph, names: Iterable[str], kind: Kind, chain: Chain | None = None) -> None:
        super().__init__(graph, names)
        self._kind = kind
        self._chain = chain
        self._input_name = input_name(graph, chain.parameter) if chain else None

    @property
    def kind(self) -> Kind:
        """`"input"`, `"batch"`, `"layer"`, `"rms"`, `"group"`, `"instance"` or `"l2"`."""
        return self._kind

    @property
    def frozen(self) -> bool:
        """Whether all of its nodes are in the model and frozen."""
        graph = self._graph
        return all(name in graph.records and graph.frozen_by(name) for name in self._names)

    @property
    def input(self) -> Tensor | None:
        """The model input that it normalizes."""
        return Tensor(self._graph, (self._chain.parameter, 0)) if self._chain else None

    @property
    def channel_axis(self) -> int | None:
        """The axis of the input that `mean`, `std` and `channel_order` run along, if the model shows one."""
        if self._chain is None or self._chain.formula.axis is None or self._chain.formula.view:
            return None
        return self._chain.formula.axis + (self._chain.rank or 0)

    @property
    def channel_order(self) -> tuple[int, ...] | None:
        """The input channel behind each channel that the network sees; None if they keep their order."""
        return self._chain.formula.order if self._chain else None

    @property
    def mean(self) -> np.ndarray | None:
        """One value, or one for each channel in the order that the network sees."""
        return self._numbers(0)

    @property
    def std(self) -> np.ndarray | None:
        """The divisor, laid out as `mean` is."""
        return self._numbers(1)

    def _numbers(self, which: int) -> np.ndarray | None:
        if self._chain is None:
            return None
        formula = self._chain.formula
        # Adding zero turns -0.0 into 0.0.
        return (formula.overall[which] + 0.0).astype(formula.working_dtype)

    @property
    def exact(self) -> bool:
        """False if the model also rounds on the way, so that `mean` and `std` do not tell all."""
        return self._chain is None or self._chain.exact

    def apply(self, x: Any) -> np.ndarray:
        """What the model needs in place of `x` once this is removed: a new float array in the same layout.

        >>> s = gl.example()
        >>> images, labels = gl.example_data(4)
        >>> norm = s.remove_normalization()
        >>> s.run(norm.apply(images))["probabilities"].argmax(axis=1).tolist()
        [0, 1, 2, 3]
        """
        return self._formula("apply").apply(x)

    def code(self) -> str:
        """NumPy source that defines `normalize(x)`, which does what `apply` does.

        >>> print(gl.example().normalizations[0].code())
        import numpy as np
        <BLANKLINE>
        <BLANKLINE>
        def normalize(x):
            x = np.asarray(x, np.float32)
            x = np.take(x, [2, 1, 0], axis=-3)
            mean = np.array([123.675, 116.28, 103.53], np.float32).reshape(3, 1, 1)
            std = np.array([58.395, 57.12, 57.375], np.float32).reshape(3, 1, 1)
            x = (x - mean) / std
            return x
        """
        return self._formula("write code for").code()

    def _formula(self, action: str) -> Formula:
        if self._chain is None:
            raise GraphlabError(
                f"Cannot {action} a {self._kind} normalization: only that of an input has a mean and std."
            )
        return self._chain.formula

    def __repr__(self) -> str:
        state = ", frozen" if self.frozen else ""
        if self._chain is None:
            return f"<Normalization {self._kind} at {self._names[-1]!r}{state}>"
        return f"<Normalization of {self._input_name!r}: {self._chain.formula}{state}>"
