"""How the edited model's nodes and inputs relate to those of the model as loaded."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from graphlab.edits.steps import Rename, Step
from graphlab.graph.graph import Graph, TensorRef

Converter = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Origin:
    """What to feed an input, for the same meaning: the loaded model's tensor, through each converter."""

    tensor: TensorRef
    converters: tuple[Converter, ...] = ()


@dataclass(frozen=True)
class Note:
    """A step that changes nothing, and says what the steps around it meant for an input."""

    parameter: str
    tensor: TensorRef | None = None
    """The input now stands where this tensor stood."""
    converter: Converter | None = None
    """The input now expects this function of what it expected."""
    fixed: np.ndarray | None = None
    """The input became this constant."""

    def apply(self, graph: Graph) -> None:
        pass

    def inverse(self) -> Step:
        return self


@dataclass
class Provenance:
    renamed: dict[str, str] = field(default_factory=dict)
    """Present names that differ from the node's name as loaded, each with that name."""
    origins: dict[str, Origin] = field(default_factory=dict)
    """By Parameter. One that the loaded model has no equivalent of is missing."""
    fixed: dict[str, np.ndarray] = field(default_factory=dict)
    """The loaded model's Parameters that became constants, with their values."""


def trace(original: Graph, steps: Iterable[Step]) -> Provenance:
    found = Provenance(origins={name: Origin((name, 0)) for name in original.parameters})
    origins = found.origins
    for step in steps:
        if isinstance(step, Rename):
            if step.same_node:
                found.renamed[step.after] = found.renamed.pop(step.before, step.before)
            if step.before in origins:
                origins[step.after] = origins.pop(step.before)
        elif not isinstance(step, Note):
            continue
        elif step.tensor:
            name = found.renamed.get(step.tensor[0], step.tensor[0])
            origins.pop(step.parameter, None)
            if name in original.records and step.tensor[1] < len(original.outputs(name)):
                origins[step.parameter] = Origin((name, step.tensor[1]))
        elif origin := origins.get(step.parameter):
            if step.converter:
                origins[step.parameter] = Origin(origin.tensor, (*origin.converters, step.converter))
            elif step.fixed is not None and not origin.converters and origin.tensor[0] in original.parameters:
                found.fixed[origin.tensor[0]] = step.fixed
    return found
