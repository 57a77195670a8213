"""How the edited model's nodes and inputs relate to those of the model as loaded."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from graphlab.edits.steps import Rename, Step
from graphlab.graph.graph import Graph, TensorRef

Converter = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Origin:
    """The equivalent data for an input: this tensor of the loaded model, passed through each converter."""

    tensor: TensorRef
    converters: tuple[Converter, ...] = ()


@dataclass(frozen=True)
class InputChange:
    """A step that leaves the graph unchanged, and records how the edit changed the meaning of an input."""

    parameter: str
    tensor: TensorRef | None = None
    """The input replaces this tensor."""
    converter: Converter | None = None
    """The input now expects `converter(x)` where it expected `x`."""
    fixed: np.ndarray | None = None
    """The input became this constant."""

    def apply(self, graph: Graph) -> None:
        pass

    def inverse(self) -> Step:
        return self


@dataclass
class Provenance:
    renamed: dict[str, str] = field(default_factory=dict)
    """For each renamed node, from its current name to its name as loaded."""
    origins: dict[str, Origin] = field(default_factory=dict)
    """By Parameter. A Parameter with no equivalent in the loaded model is left out."""
    fixed: dict[str, np.ndarray] = field(default_factory=dict)
    """The loaded model's Parameters that became constants, with their values."""


def trace(original: Graph, steps: Iterable[Step]) -> Provenance:
    provenance = Provenance(origins={name: Origin((name, 0)) for name in original.parameters})
    origins = provenance.origins
    for step in steps:
        if isinstance(step, Rename):
            if step.same_node:
                provenance.renamed[step.after] = provenance.renamed.pop(step.before, step.before)
            if step.before in origins:
                origins[step.after] = origins.pop(step.before)
        elif not isinstance(step, InputChange):
            continue
        elif step.tensor:
            name = provenance.renamed.get(step.tensor[0], step.tensor[0])
            origins.pop(step.parameter, None)
            if name in original.records and step.tensor[1] < len(original.outputs(name)):
                origins[step.parameter] = Origin((name, step.tensor[1]))
        elif origin := origins.get(step.parameter):
            if step.converter:
                origins[step.parameter] = Origin(origin.tensor, (*origin.converters, step.converter))
            elif step.fixed is not None and not origin.converters and origin.tensor[0] in original.parameters:
                provenance.fixed[origin.tensor[0]] = step.fixed
    return provenance
