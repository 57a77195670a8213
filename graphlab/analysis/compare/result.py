"""The result of comparing two models."""

import math
from dataclasses import dataclass, field
from html import escape

from graphlab.analysis.compare.layers import Layers, layer_errors
from graphlab.analysis.compare.metrics import Distance
from graphlab.analysis.compare.paired_run import PairedRun
from graphlab.analysis.tables import Report, Table
from graphlab.errors import RunError
from graphlab.graph.handles import Node
from graphlab.opset.dtypes import format_shape
from graphlab.runtime.progress import Progress, silent
from graphlab.text import join_names, plural

_SHOWN = 20
NEEDS_CONVERSION = "An application that fed the original must now convert its inputs like this:"


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Report):
    """How far a model's outputs are from the original's, and where they first diverge.

    `outputs` has, for each output's name, its `max_error`, `mean_error`, `cosine` similarity, `top1`
    agreement and whether it is `equal` within the tolerance. `first_divergence` is None if all are.

    >>> s = gl.example()
    >>> s.compare().equal
    True
    >>> _ = s.replace("relu2", "Tanh")
    >>> comparison = s.compare()
    >>> comparison.equal, comparison.first_divergence, comparison.cause
    (False, <Tanh 'relu2'>, 'is now Tanh, and was Relu')
    >>> comparison.outputs["probabilities"].max_error == comparison.max_error
    True
    """

    outputs: dict[str, Distance]
    first_divergence: Node | None
    cause: str | None
    """How `first_divergence` has changed, as a phrase that follows its name."""
    notes: list[str]
    """Sentences that say which inputs were adapted and what was not compared."""
    drop_in: bool
    """Whether the models agree on the very same inputs, with nothing converted."""
    converted: list[str]
    """The inputs whose values were converted, because their normalization or preprocessing differs."""
    unmatched: list[str]
    """The inputs for which the original has no equivalent."""
    conversion: str | None
    """NumPy source that converts the original's inputs to those that this model needs."""
    _caveats: list[str]
    _differs: str
    """Why inputs were converted: "normalization" or "preprocessing"."""
    _run: PairedRun
    _revisions: tuple[int, int]
    _layers: list[Layers] = field(default_factory=list)

    @property
    def layers(self) -> Layers:
        """From node name to `sqnr`, `cosine`, `max_error` and `own_sqnr`, with the worst `own_sqnr` first.

        `own_sqnr` measures the error that arises at the node itself. All are computed on first use.

        >>> s = gl.example()
        >>> _ = s.replace("relu2", "Tanh")
        >>> layers = s.compare().layers
        >>> next(iter(layers)), layers["conv3"].sqnr < 20, layers["conv3"].own_sqnr
        ('relu2', True, inf)
        """
        return self._compute_layers()

    def _compute_layers(self, progress: Progress | None = None) -> Layers:
        """`layers`, with a function that gets the fraction done and a description of the step."""
        if not self._layers:
            self._layers.append(layer_errors(self._current_run(), progress or silent))
        return self._layers[0]

    def _current_run(self) -> PairedRun:
        if self._revisions != (self._run.old.graph.revision, self._run.new.graph.revision):
            raise RunError("The model has changed since this comparison. Compare again.")
        return self._run

    @property
    def equal(self) -> bool:
        """Whether the models have outputs in common, and all of those agree within the tolerance."""
        return bool(self.outputs) and all(output.equal for output in self.outputs.values())

    @property
    def max_error(self) -> float:
        """The largest absolute error in any output. It is infinite if shapes or NaNs differ."""
        return max((output.max_error for output in self.outputs.values()), default=math.inf)

    @property
    def verdict(self) -> str:
        """The outcome. It first says what had to be converted or guessed."""
        first, names = [], join_names(self.converted)
        if names and self.equal:
            first = [
                f"The models agree only after converting {names}, so this one is not a drop-in replacement."
            ]
        elif names:
            first = [f"The values for {names} had to be converted, since the {self._differs} differs."]
        before = (
            [*self._caveats[:1], *first, *self._caveats[1:]] if self.unmatched else [*first, *self._caveats]
        )
        return " ".join([*before, self._outcome()])

    def _outcome(self) -> str:
        if not self.outputs:
            return "The models have no output in common."
        if self.equal:
            if self.max_error == 0:
                return "The outputs are identical."
            return f"The outputs agree: the largest error is {self.max_error:.2g}."
        differing = [output for output in self.outputs.values() if not output.equal]
        subject = "The outputs differ"
        if len(differing) < len(self.outputs):
            verb = "differs" if len(differing) == 1 else "differ"
            subject = f"{len(differing)} of {plural(len(self.outputs), 'output')} {verb}"
        if any(output.shape != output.original_shape for output in differing):
            return f"{subject} in shape."
        if math.isinf(self.max_error):
            return f"{subject}: one model gives NaN or infinity where the other does not."
        return f"{subject} by up to {self.max_error:.3g}."

    def __repr__(self) -> str:
        return super().__repr__() + (
            f"\n{NEEDS_CONVERSION}\n\n{self.conversion.rstrip()}" if self.conversion else ""
        )

    def _repr_html_(self) -> str:
        code = f"<div>{NEEDS_CONVERSION}</div><pre>{escape(self.conversion)}</pre>" if self.conversion else ""
        return super()._repr_html_().removesuffix("</div>") + code + "</div>"

    def _parts(self) -> list[str | Table]:
        headline = self.verdict
        if self.first_divergence is not None:
            headline += f" The outputs first diverge at {self.first_divergence.name!r}: it {self.cause}."
        if not self.outputs:
            return [headline, *self.notes]
        worst_first = sorted(self.outputs.items(), key=lambda item: item[1].equal)
        headings = ["Output", "Shape", "Largest error", "Mean error", "Cosine", "Top-1", "Equal"]
        table = Table(headings, "<<>>>>>", [_row(*item) for item in worst_first[:_SHOWN]])
        more = [f"And {len(worst_first) - _SHOWN} more, in `outputs`."] if worst_first[_SHOWN:] else []
        return [headline, table, *more, *self.notes]


def _row(name: str, output: Distance) -> list[str]:
    shape, equal = format_shape(output.shape), "yes" if output.equal else "no"
    if output.shape != output.original_shape:
        return [name, f"{shape}, was {format_shape(output.original_shape)}", "", "", "", "", equal]
    cosine = "" if math.isnan(output.cosine) else f"{output.cosine:.6f}"
    top1 = "" if output.top1 is None else f"{math.floor(output.top1 * 1000) / 10:g}%"
    return [name, shape, f"{output.max_error:.3g}", f"{output.mean_error:.3g}", cosine, top1, equal]
