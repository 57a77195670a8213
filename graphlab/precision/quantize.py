"""`quantize`: INT8 weights and activations, as one edit."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.ops.apply import replace_model
from graphlab.errors import EditError, EditRejected
from graphlab.graph import lookup
from graphlab.graph.constants import make_constant
from graphlab.opset.traits import QUANTIZERS
from graphlab.precision import nncf_calls
from graphlab.precision.stored import computes_on_integers, keeps_fp32
from graphlab.runtime.datasets.dataset import Dataset, Source
from graphlab.runtime.datasets.runner import Runner
from graphlab.runtime.model import SessionRuntime
from graphlab.runtime.progress import Progress

SUBSET_SIZE = 300


def quantize(
    runtime: SessionRuntime,
    inputs: Any,
    ignore: Any,
    subset_size: int,
    options: Mapping[str, Any],
    progress: Progress,
) -> None:
    history, graph = runtime.history, runtime.graph
    history.require_valid(EditError, "quantize the model")
    with history.edit("quantize the model", group="quantize") as tx:
        ignored = set(lookup.subgraph(graph, ignore)._names)
        if inputs is None:
            raise EditRejected("it needs inputs to calibrate on, such as some hundred real samples")
        if not isinstance(subset_size, int) or subset_size < 1:
            raise EditRejected(f"the subset size must be a positive integer, and is {subset_size!r}")
        records = graph.records.values()
        if found := [each.name for each in records if each.type in QUANTIZERS or computes_on_integers(each)]:
            raise EditRejected(
                "it is quantized already. Undo that, or load its float original", nodes=found[:1]
            )
        ignored.update(name for name, each in graph.records.items() if tx.locks(name) or keeps_fp32(each.op))
        progress(0.0, "Reading the inputs")
        # NNCF takes the range of each sample, so a batch would give other statistics.
        runner, dataset = Runner(runtime), Dataset(runtime, Source(inputs), 1)
        if dataset.may_predate_edits:
            tx.warnings.append(
                "The inputs were used as they are, although an edit has changed the input normalization. "
                "Unlike those of evaluate, they must be what the edited model takes."
            )
        runs = (run for batch in dataset for run in runner.runs(batch))
        samples = [[run.feed[name] for name in graph.parameters] for run in islice(runs, subset_size)]
        if any(array.dtype.kind == "f" and np.isnan(array).any() for sample in samples for array in sample):
            raise EditRejected("the inputs hold NaN, which would make the ranges meaningless")
        names = sorted(name for name in ignored if graph.records[name].type != "Constant")
        model = nncf_calls.quantize(graph.model.clone(), samples, names, options, progress)
        if not any(op.get_type_name() in QUANTIZERS for op in model.get_ops()):
            raise EditRejected("NNCF found nothing to quantize outside the ignored and locked nodes")
        _fold_shapes_of_weights(model)
        replace_model(history, model)
        progress(1.0, "Done")


def _fold_shapes_of_weights(model: ov.Model) -> None:
    """NNCF leaves a ShapeOf on the float weights, which would stay in the file beside the INT8 ones."""
    for op in model.get_ordered_ops():
        if op.get_type_name() != "ShapeOf":
            continue
        source = op.input_value(0).get_node()
        if source.get_type_name() == "Convert":
            source = source.input_value(0).get_node()
        if source.get_type_name() == "Constant":
            shape = make_constant(np.array(list(source.shape), np.int64), op.get_output_element_type(0))
            shape.set_friendly_name(op.get_friendly_name())
            op.output(0).replace(shape.output(0))
