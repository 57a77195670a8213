"""Measuring the inputs of layers on a data set, to rank channels by their effect."""

from typing import Any

import numpy as np

from graphlab.analysis.measure.statistics import Activations
from graphlab.errors import EditRejected
from graphlab.graph.graph import TensorRef
from graphlab.pruning.coupling import Coupling
from graphlab.pruning.ranking import layers_sharing, sum_of_squares
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress


def input_energy(
    runtime: SessionRuntime, inputs: Any, progress: Progress, coupling: Coupling, units: np.ndarray
) -> tuple[dict[str, np.ndarray], list[str]]:
    """The sum of squares of each input channel of the consumers of these units, and what was guessed."""
    consumers: dict[TensorRef, list[str]] = {}
    for name, _, consumes in layers_sharing(coupling, units):
        if consumes:
            source = coupling.graph.records[name].sources[1 - coupling.layers[name].weight_port]
            consumers.setdefault(source, []).append(name)
    activations, sums = Activations(runtime, inputs), dict[str, np.ndarray]()
    for ref, array in activations.read(list(consumers), progress) if consumers else ():
        if not np.isfinite(array).all():
            raise EditRejected(f"{ref[0]!r} gives NaN or infinity on these inputs", nodes=[ref[0]])
        for name in consumers[ref]:
            sums[name] = sums.get(name, 0) + sum_of_squares(array, [coupling.layers[name].data_axis])
    progress(1.0, "Done")
    return sums, activations.conditions
