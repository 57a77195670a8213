"""Keeps the metadata true when the normalization of an input changes.

The rule: for the same image, the network gets the same values as before. So what an edit takes out of the
graph is declared for the application, and what it puts in is taken out of the declaration.
"""

from dataclasses import replace

import numpy as np

from graphlab.edits.ops.set_metadata import update_section
from graphlab.edits.transaction import Transaction
from graphlab.graph.graph import Graph
from graphlab.graph.image_inputs import is_image
from graphlab.graph.metadata import INPUT_NORMALIZATION, MODEL_INFO
from graphlab.graph.names import input_name
from graphlab.normalization.input.feeding import repeats
from graphlab.normalization.input.formula import Formula, Standardize
from graphlab.normalization.input.metadata import CONVERTER, declared_for, fits, image_formula, to_json
from graphlab.normalization.input.model_info import COLOR_ORDER, REVERSED, ModelInfo, image_identity
from graphlab.opset.dtypes import shape_of

_CLEARED = {"mean_values": "", "scale_values": "", "reverse_input_channels": "False"}
_USUAL_RANGES = ((0, 255), (0, 1), (-1, 1))
_TOLERANCE = 1e-4
_SIZE_IS_UNUSED = ("Classification", "ImageModel", "Segmentation")
"""The other model types scale their results by the size to which the image was resized."""


def after_removing(tx: Transaction, parameter: str, removed: Formula) -> None:
    """Declare that the application must now apply `removed`. Call it once the input has its new type."""
    if tx.as_in_version_1():
        return
    info = ModelInfo(tx.graph)
    before = _asked_of_application(tx.graph, info, parameter, with_intensity=False)
    after: Formula | None = replace(removed, stages=(removed.overall,))
    declared = declared_for(tx.graph, parameter)
    if before and declared and repeats(declared._formula, removed):
        tx.warnings.append(
            "The metadata already declared this normalization, and stays as it is. An application that obeys "
            "it, such as Model API, normalized twice before this edit, and now does it once."
        )
        return
    if before:
        after = before.followed_by(removed) if fits(before) else None
    if after is None:
        _warn_of_stale(tx, parameter, f"it does not fit the input, which now also needs {removed}")
        return
    _declare(tx, info, parameter, after, with_intensity=False)
    if parameter == info.parameter and info.embedded and info.reverses and not removed.order:
        update_section(tx, MODEL_INFO, {COLOR_ORDER: "BGR"})


def after_adding(
    tx: Transaction,
    parameter: str,
    mean: np.ndarray,
    std: np.ndarray,
    order: tuple[int, ...] | None,
    *,
    axis: int | None = None,
    normalized: bool = False,
) -> None:
    """Take `(x[order] - mean) / std` out of the declaration, since the graph now does it first.

    Call it once the input has its new type and layout. `axis` is the channel axis from the end, if the input
    is no image. `normalized` says that the graph had a normalization already, and so took raw values.
    """
    if tx.as_in_version_1():
        return
    graph, info = tx.graph, ModelInfo(tx.graph)
    stage = Standardize(np.ravel(mean).astype(np.float64), np.ravel(std).astype(np.float64))
    count = max(stage.mean.size, stage.std.size, len(order or ()))
    identity = image_identity(graph, parameter)
    if count > 1:
        identity = replace(identity, axis=axis or identity.axis, channels=count)
    added = replace(identity, selected=order, stages=(stage,))
    linear = info.intensity_mode == "scale_to_unit"
    before = _asked_of_application(graph, info, parameter, with_intensity=linear)
    if not added.parts or (before is None and not _is_for_model_api(info, parameter)):
        return
    if before and not (fits(before) and before.followed_by(added)):
        _warn_of_stale(tx, parameter, f"it does not fit the input, to which the model now applies {added}")
        return
    after, name = _without(before or identity, added), input_name(graph, parameter)
    if before is None and not (normalized or info.embedded or _keeps_pixels(after)):
        # Nothing says that the network took raw values. Most likely the new normalization was missing.
        tx.warnings.append(
            f"The metadata's model_info declared no normalization of {name!r}, so Model API fed raw values "
            "to the network. Its results change with this edit."
        )
    elif _declare(tx, info, parameter, after, with_intensity=linear) and not _keeps_pixels(after):
        keys = "model_info/mean_values and model_info/scale_values"
        if (declared := declared_for(graph, parameter)) and declared.source == INPUT_NORMALIZATION:
            keys = f"{INPUT_NORMALIZATION}/{name}"
        tx.warnings.append(
            "This is not the normalization that the metadata asked for. To keep the results, the metadata "
            f"now tells the application to apply {after} to {name!r} first. If the input should take raw "
            f"values, delete the metadata {keys}."
        )


def _is_for_model_api(info: ModelInfo, parameter: str) -> bool:
    return parameter == info.parameter and bool(info.model_type or info.embedded)


def _asked_of_application(
    graph: Graph, info: ModelInfo, parameter: str, *, with_intensity: bool
) -> Formula | None:
    declared = declared_for(graph, parameter)
    if declared is None or declared.embedded:
        return None
    if declared.source == MODEL_INFO and not with_intensity:
        return image_formula(graph, parameter, info.standardize, info.reverses)
    return declared._formula


def _without(declared: Formula, added: Formula) -> Formula:
    """The formula that gives the result of `declared` when `added` follows it."""
    (mean, std), (added_mean, added_std) = declared.overall, added.overall
    std = std / added_std
    shift = added_mean * std
    mean = np.where(np.isclose(mean, shift, rtol=_TOLERANCE, atol=1e-6), 0, mean - shift)
    stage = Standardize(mean, np.where(np.isclose(std, 1, rtol=_TOLERANCE), 1, std))
    layout = {"axis": declared.axis or added.axis, "channels": declared.channels or added.channels}
    result = replace(declared, stages=(stage,), **layout)  # type: ignore[arg-type]
    return result.select(np.argsort(added.order).tolist()) if added.order else result


def _keeps_pixels(formula: Formula) -> bool:
    """Whether it only reorders the channels, or turns pixels from 0 to 255 into another usual range."""
    mean, std = formula.overall
    ends = (np.array([[0], [255]]) - mean) / std
    return any(np.allclose(ends.T, each, rtol=0, atol=(each[1] - each[0]) / 100) for each in _USUAL_RANGES)


def _declare(
    tx: Transaction, info: ModelInfo, parameter: str, formula: Formula, *, with_intensity: bool
) -> bool:
    """Write the formula, and return whether that was possible. `with_intensity`: it includes that step."""
    graph, name = tx.graph, input_name(tx.graph, parameter)
    declared = declared_for(graph, parameter)
    source = declared.source if declared else CONVERTER
    if graph.output((parameter, 0)).get_element_type().is_integral() and not _only_reorders(formula):
        _warn_of_stale(tx, parameter, f"an input of integers cannot take the result of {formula}")
        return False
    if obstacle := _obstacle(graph, info, parameter, formula, source):
        if declared and source == MODEL_INFO and not declared.embedded and not with_intensity:
            formula = _after_intensity(info, formula)
        update_section(tx, INPUT_NORMALIZATION, {name: to_json(formula) if formula.parts else None})
        if formula.parts and (info.model_type or info.embedded or source == MODEL_INFO):
            tx.warnings.append(
                f"Model API will not apply {formula} to {name!r}, because model_info {obstacle}. "
                f"The metadata has it under {INPUT_NORMALIZATION}/{name}, and your application must apply it."
            )
        return True
    values: dict[str, str | None] = {**_settings(formula)}
    if not formula.parts and info.stored.keys() <= _CLEARED.keys():
        values = dict.fromkeys(_CLEARED)
    if info.intensity_mode != "none" and (with_intensity or info.embedded or source == INPUT_NORMALIZATION):
        values["intensity_mode"] = "none"
    if info.embedded:
        values["embedded_processing"] = "False"
        _warn_of_size(tx, info, parameter)
    update_section(tx, MODEL_INFO, values)
    update_section(tx, INPUT_NORMALIZATION, {name: None})
    return True


def _only_reorders(formula: Formula) -> bool:
    return set(formula.parts) <= {"channel_order"}


def _after_intensity(info: ModelInfo, formula: Formula) -> Formula:
    low, high = info.intensity_range or (0, 1)
    return replace(
        formula, stages=(Standardize(np.array([low]), np.array([high - low])).then(formula.overall),)
    )


def _obstacle(graph: Graph, info: ModelInfo, parameter: str, formula: Formula, source: str) -> str | None:
    """Why `model_info` cannot express the formula."""
    if parameter != info.parameter or not (is_image(graph, parameter) or source == MODEL_INFO):
        return "describes only the first image input"
    if formula.resized or formula.order not in (None, REVERSED):
        return "has no other channel order than the reversal of three channels"
    per_channel = formula.order or any(np.ptp(part) for part in formula.overall)
    if formula.view or (per_channel and formula.axis != image_identity(graph, parameter).axis):
        return "has values only for the color channels"
    return None


def _settings(formula: Formula) -> dict[str, str]:
    """All three keys, because some model types have a default for a missing one."""

    def text(values: np.ndarray, neutral: int) -> str:
        values = np.broadcast_to(values, 3) if formula.width == 3 else values
        return " ".join(f"{each + 0.0:.7g}" for each in values) if np.any(values != neutral) else ""

    mean, std = (part if np.ptp(part) else part[:1] for part in formula.overall)
    return dict(zip(_CLEARED, (text(mean, 0), text(std, 1), str(bool(formula.order))), strict=True))


def _warn_of_size(tx: Transaction, info: ModelInfo, parameter: str) -> None:
    shape = shape_of(tx.graph.output((parameter, 0)).get_partial_shape()) or ()
    size = info.number("orig_height"), info.number("orig_width")
    if info.model_type not in _SIZE_IS_UNUSED and None not in size and size not in (shape[1:3], shape[2:]):
        tx.warnings.append(
            "Model API now normalizes the image itself, so embedded_processing is off. It then ignores "
            "orig_height and orig_width, the size to which the model resizes the image, and the coordinates "
            "in its results will be wrong."
        )


def _warn_of_stale(tx: Transaction, parameter: str, reason: str) -> None:
    tx.warnings.append(
        f"The normalization that the metadata declares for {input_name(tx.graph, parameter)!r} cannot be "
        f"updated: {reason}. An application that obeys it, such as Model API, will get other results."
    )
