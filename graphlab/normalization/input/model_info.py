"""The preprocessing that Model API does for a `model_info` section.

It resizes the image, scales the intensity, reverses the channels, subtracts the mean and divides by the
scale, in this order. With `embedded_processing` it does none of this, and the keys describe the graph.
"""

from dataclasses import replace

import numpy as np
import openvino as ov

from graphlab.graph.graph import Graph
from graphlab.graph.image_inputs import images_first
from graphlab.graph.metadata import MODEL_INFO, read_metadata, section
from graphlab.normalization.input.channel_axis import MAX_COLOR_CHANNELS
from graphlab.normalization.input.formula import Formula, Standardize
from graphlab.opset.dtypes import shape_of

REVERSED = (2, 1, 0)
COLOR_ORDER = "image_color_order"
"""A key of graphlab's own, `BGR`, if the reversal of the channels is hidden in the weights."""

_TRUE = ("True", "YES")
_LARGEST = {"u8": 255.0, "u16": 65535.0, "i16": 32767.0, "f32": 1.0}
_YOLO = {"scale_values": "255", "reverse_input_channels": "True"}
_DEFAULTS = {"YOLOv5": _YOLO, "YOLOv8": _YOLO, "YOLO11": _YOLO, "YOLO-seg": {"scale_values": "255"}}
"""The model types for which a missing key has an effect."""


def parse_numbers(text: str) -> np.ndarray | None:
    try:
        values = np.array(text.strip(" []()").replace(",", " ").split(), np.float64)
    except ValueError:
        return None
    return values if values.size and np.all(np.abs(values) <= np.finfo(np.float32).max) else None


def image_identity(graph: Graph, parameter: str) -> Formula:
    """The formula without effect, with the channel axis that Model API would take for this input."""
    op, result = graph.records[parameter].op, Formula(np.dtype(np.float32))
    shape = shape_of(op.get_output_partial_shape(0))
    if shape is None or len(shape) not in (3, 4):
        return result
    axis = -3 if 0 < (shape[-3] or 0) <= MAX_COLOR_CHANNELS else -1
    if isinstance(op, ov.op.Parameter) and ov.layout_helpers.has_channels(op.get_layout()):
        axis = ov.layout_helpers.channels_idx(op.get_layout()) % len(shape) - len(shape)
    return replace(result, axis=axis, channels=shape[axis])


class ModelInfo:
    def __init__(self, graph: Graph) -> None:
        self.stored = section(read_metadata(graph.model), MODEL_INFO)
        self.model_type = self.stored.get("model_type", "")
        self._values = _DEFAULTS.get(self.model_type, {}) | self.stored
        self.parameter = next(iter(images_first(graph)), None)
        """The input that the section is about."""
        self.embedded = self._values.get("embedded_processing") in _TRUE
        self.reverses = self._values.get("reverse_input_channels") in _TRUE
        mode = self._values.get("intensity_mode", "")
        self.intensity_mode = "none" if mode in ("", "None") else mode

    def number(self, key: str, default: float | None = None) -> float | None:
        values = parse_numbers(self._values.get(key, ""))
        return default if values is None else float(values[0])

    @property
    def standardize(self) -> Standardize:
        """The step after that of the intensity."""
        mean, std = (parse_numbers(self._values.get(key, "")) for key in ("mean_values", "scale_values"))
        return Standardize(np.zeros(1) if mean is None else mean, np.ones(1) if std is None else std)

    @property
    def intensity_range(self) -> tuple[float, float] | None:
        """The values that become 0 and 1. None if there is no such step, or if they depend on the image."""
        low, high = None, None
        if self.intensity_mode == "scale_to_unit":
            largest = _LARGEST.get(self._values.get("input_dtype", "u8"))
            low, high = 0.0, self.number("intensity_max_value", largest)
        elif self.intensity_mode == "window":
            center, width = self.number("intensity_window_center"), self.number("intensity_window_width")
            if center is not None and width is not None:
                low, high = center - width / 2, center + width / 2
        elif self.intensity_mode == "range_scale" and (factor := self.number("intensity_scale_factor", 1)):
            ends = self.number("intensity_min_value", 0), self.number("intensity_max_value")
            low, high = (None if end is None else end / factor for end in ends)
        return (low, high) if low is not None and high is not None and low < high else None
