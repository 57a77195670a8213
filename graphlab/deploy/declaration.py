"""Keeps the metadata true when an input gets a preprocessing."""

from dataclasses import replace

from graphlab.edits.ops.set_metadata import update_section
from graphlab.edits.transaction import Transaction
from graphlab.graph.metadata import INPUT_NORMALIZATION
from graphlab.normalization.edit import model_info
from graphlab.normalization.input.formula import IDENTITY
from graphlab.normalization.input.metadata import CONVERTER, declared_for, to_json
from graphlab.normalization.input.model_info import REVERSED, ModelInfo
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import Preprocessing


def update_declaration(tx: Transaction, port: Port, steps: Preprocessing, *, normalized: bool) -> None:
    """Take the steps out of what the application is told to do.

    The input must have its new type and its old shape. `normalized`: the graph has a normalization.
    """
    graph, name, info = tx.graph, port.name, ModelInfo(tx.graph)
    mean, std = steps.formula.overall if steps.formula else IDENTITY
    swaps = {steps.order, steps.model_order} == {"RGB", "BGR"}
    axis = steps.formula.axis if steps.formula else None
    warnings = len(tx.warnings)
    model_info.after_adding(
        tx, port.parameter, mean, std, REVERSED if swaps else None, axis=axis, normalized=normalized
    )
    recolors = steps.order != steps.model_order and not swaps
    declared = declared_for(graph, port.parameter)
    asks = declared is not None and declared.source != CONVERTER and not declared.embedded
    if declared and asks:
        rest = declared._formula
        rounds = steps.dtype.kind in "iu" and rest.parts != ["channel_order"]
        if (rounds and len(tx.warnings) == warnings) or (recolors and rest.axis):
            tx.warnings.append(
                f"The metadata still tells the application to apply {rest} to {name!r}, which now cannot "
                "take the result. Make that part of the preprocessing, or delete it from the metadata."
            )
        elif declared.source == INPUT_NORMALIZATION and steps.axis and rest.axis == steps.model_axis:
            update_section(tx, INPUT_NORMALIZATION, {name: to_json(replace(rest, axis=steps.axis))})
    if info.parameter != port.parameter:
        return
    stretches = info.stored.get("resize_type", "standard") == "standard"
    harmless = info.model_type == "Classification" and stretches and steps.axis == -1 and not asks
    if steps.resize and not (info.embedded or harmless) and (info.model_type or (asks and info.stored)):
        tx.warnings.append(
            f"{name!r} now takes any size, so Model API will feed it the image unchanged, as NHWC. It will "
            "ignore the resize and normalization in model_info, and coordinates in its results may be wrong."
        )
    if info.model_type and (recolors or (info.embedded and steps.axis != steps.model_axis)):
        tx.warnings.append(f"Model API will still feed {name!r} the layout and the channels that it had.")
