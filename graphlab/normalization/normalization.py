"""`Normalization`, the public handle for a normalization that was found."""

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

    For the kind `"input"`, the network receives `(x[channel_order] - mean) / std`. These values, `apply` and
    `code` describe the model at the time of detection, and remain usable after removal. For the other kinds,
    `input`, `channel_order`, `mean` and `std` are None.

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
        """The channel axis of the input, to which `mean`, `std` and `channel_order` apply, if known."""
        if self._chain is None or self._chain.formula.axis is None or self._chain.formula.view:
            return None
        return self._chain.formula.axis + (self._chain.rank or 0)

    @property
    def channel_order(self) -> tuple[int, ...] | None:
        """For each channel that the network receives, the input channel. None if the order is unchanged."""
        return self._chain.formula.order if self._chain else None

    @property
    def mean(self) -> np.ndarray | None:
        """One value, or one for each channel, in the order in which the network receives them."""
        return self._values(0)

    @property
    def std(self) -> np.ndarray | None:
        """The divisor, in the same layout as `mean`."""
        return self._values(1)

    def _values(self, which: int) -> np.ndarray | None:
        if self._chain is None:
            return None
        formula = self._chain.formula
        # Adding zero turns -0.0 into 0.0.
        return (formula.overall[which] + 0.0).astype(formula.working_dtype)

    @property
    def exact(self) -> bool:
        """False if the model also rounds intermediate values, which `mean` and `std` do not describe."""
        return self._chain is None or self._chain.exact

    def apply(self, x: Any) -> np.ndarray:
        """`x` normalized, as a new float array in the same layout. After removal, the model needs this.

        >>> s = gl.example()
        >>> images, labels = gl.example_data(4)
        >>> norm = s.remove_normalization()
        >>> s.run(norm.apply(images))["probabilities"].argmax(axis=1).tolist()
        [0, 1, 2, 3]
        """
        return self._formula("apply").apply(x)

    def code(self) -> str:
        """NumPy source that defines `normalize(x)`, which is equivalent to `apply`.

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
                f"Cannot {action} a {self._kind} normalization: only input normalization has a formula."
            )
        return self._chain.formula

    def __repr__(self) -> str:
        state = ", frozen" if self.frozen else ""
        if self._chain is None:
            return f"<Normalization {self._kind} at {self._names[-1]!r}{state}>"
        return f"<Normalization of {self._input_name!r}: {self._chain.formula}{state}>"
