"""Resizing, and sampling at given coordinates."""

import math
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import Code, UnsupportedError, literal
from graphlab.pytorch.dtypes import is_float
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.convolution import last_axis_first
from graphlab.pytorch.to_torch.operators.templates import Translation, calls

# (mode, coordinate transformation, rounding of `nearest`) -> the same resize in F.interpolate.
NATIVE = {
    ("nearest", "asymmetric", "floor"): "mode='nearest'",
    ("linear_onnx", "half_pixel", None): "mode='{linear}'",
    ("linear_onnx", "align_corners", None): "mode='{linear}', align_corners=True",
    ("linear", "half_pixel", None): "mode='{linear}'",
    ("linear", "align_corners", None): "mode='{linear}', align_corners=True",
}
# Stands for a dynamic axis when two ways to resize are compared.
_LONG_AXIS = 4096


def write_interpolate(op: Op) -> str:
    attrs = op.attrs
    if attrs["mode"] == "linear" and attrs["antialias"]:
        # OpenVINO's CPU plugin applies it for some axes and versions, and ignores it for others.
        raise UnsupportedError("in mode 'linear' with antialias")
    if op.version == 1:
        if attrs["mode"] == "area":
            raise UnsupportedError("in mode 'area'")
        transformation = "align_corners" if attrs["align_corners"] else "asymmetric"
        mode = "linear_onnx" if attrs["mode"] == "linear" else attrs["mode"]
        attrs.update(mode=mode, coordinate_transformation_mode=transformation, nearest_mode="simple")
    if attrs["mode"].endswith("pillow"):
        # The CPU plugin takes Pillow's own coefficient, whatever the attribute says.
        attrs["cube_coeff"] = -0.5
        if op.rank(0) not in (2, 3, 4):
            raise UnsupportedError("in a Pillow mode, on an input whose rank is not 2 to 4")
    by_scales = attrs.get("shape_calculation_mode") == "scales"
    port, axes_port = (2 if by_scales else 1, 3) if op.version == 4 else (1, 2)
    target = op.numbers(port)
    axes = op.numbers(axes_port) if op.count > axes_port else literal(sorted(attrs.get("axes", [])) or None)
    x = str(op[0])
    rank, begin, end = op.rank(0), attrs["pads_begin"], attrs["pads_end"]
    if any(begin + end):
        if rank is None:
            raise UnsupportedError("with padding, on an input of unknown rank")
        x = f"F.pad({x}, {last_axis_first(*([*pads, *[0] * rank][:rank] for pads in (begin, end)))})"
    elif native := native_interpolate(op, port, axes, by_scales):
        return native
    names = ("mode", "coordinate_transformation_mode", "nearest_mode", "cube_coeff")
    return op.call(resize, x, target, axes, by_scales=by_scales, **{n: attrs[n] for n in names if n in attrs})


def native_interpolate(op: Op, port: int, axes: Code, by_scales: bool) -> str | None:
    attrs, rank, scales = op.attrs, op.rank(0), op.known(port)
    rounding = attrs["nearest_mode"] if attrs["mode"] == "nearest" else None
    keywords = NATIVE.get((attrs["mode"], attrs["coordinate_transformation_mode"], rounding))
    if not keywords or rank not in (3, 4, 5) or not is_float(op.element(0)):
        return None
    keywords = keywords.format(linear=("linear", "bilinear", "trilinear")[rank - 3])
    spatial = axes == literal(list(range(2, rank)))
    if rounding and not picks_alike(op, scales, by_scales):
        return None
    if not by_scales:
        return f"F.interpolate({op[0]}, {op.numbers(port)}, {keywords})" if spatial else None
    # Fractional scales give sizes that the two libraries round differently.
    if scales is None or (scales % 1).any():
        return None
    whole = axes in ("None", literal(list(range(rank)))) and (scales[:2] == 1).all()
    factors = literal(scales[2 - rank :])
    return f"F.interpolate({op[0]}, scale_factor={factors}, {keywords})" if spatial or whole else None


def picks_alike(op: Op, targets: np.ndarray | None, by_scales: bool) -> bool:
    """Whether both libraries find the same nearest elements. One divides, and the other multiplies."""
    sizes = (op.shape(0) or ())[2:]
    if targets is None or (None in sizes and not by_scales):
        return False
    for size, target in zip(sizes[::-1], targets.tolist()[::-1], strict=False):
        line = torch.arange(size or _LONG_AXIS, dtype=torch.float32)[None, None]
        native = (
            F.interpolate(line, scale_factor=max(target, 1)) if by_scales else F.interpolate(line, target)
        )
        options: dict[str, Any] = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        if not torch.equal(
            native, resize(line, [target], [2], mode="nearest", by_scales=by_scales, **options)
        ):
            return False
    return True


def source_places(size: int, new: int, scale: Tensor, transformation: str, device: torch.device) -> Tensor:
    """The input coordinate of each output element, along one axis."""
    coords = torch.arange(new, dtype=torch.float32, device=device)
    if transformation == "align_corners":
        return coords * (scale.new_full((), size - 1) / max(new - 1, 1))
    if transformation == "asymmetric":
        return coords / scale
    if transformation == "tf_half_pixel_for_nn":
        return (coords + 0.5) / scale
    if transformation == "pytorch_half_pixel" and new == 1:
        return coords
    return (coords + 0.5) / scale - 0.5


def cubic_weight(distance: Tensor, a: float) -> Tensor:
    near = ((a + 2) * distance - (a + 3)) * distance**2 + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * a
    return torch.where(distance <= 1, near, far) * (distance < 2)


def resize(
    x: Tensor,
    target: list[float],
    axes: list[int] | None,
    *,
    mode: str,
    by_scales: bool = False,
    coordinate_transformation_mode: str = "half_pixel",
    nearest_mode: str = "round_prefer_floor",
    cube_coeff: float = -0.75,
) -> Tensor:
    dtype, pillow = x.dtype, mode.endswith("pillow")
    for axis, wanted in zip(axes or range(x.ndim), target, strict=False):
        size = x.shape[axis]
        new = torch.sym_int(size * wanted + 1e-5 if by_scales else wanted)
        if new == size:
            continue
        # The scale is a float32 in OpenVINO, and its rounding decides which element is the nearest.
        exact = by_scales and not pillow
        scale = torch.full((), wanted if exact else new, dtype=torch.float32, device=x.device)
        scale = scale if exact else scale / size
        transformation = "half_pixel" if pillow else coordinate_transformation_mode
        coords = source_places(size, new, scale, transformation, x.device)
        if mode == "nearest":
            if nearest_mode == "round_prefer_floor":
                coords = (coords - 0.5).ceil()
            elif nearest_mode.startswith("round"):
                coords = (coords + 0.5).floor()
            elif nearest_mode == "ceil" or (nearest_mode == "simple" and new < size):
                coords = coords.ceil()
            x = x.index_select(axis, coords.long().clamp(0, size - 1))
            continue
        if mode == "linear_onnx":
            coords = coords.clamp(0, size - 1)
        # Plain cubic repeats the edge; the other modes renormalize the weights inside the input.
        margin = 2 if mode == "cubic" else 0
        taps = torch.arange(-margin, size + margin, device=x.device)
        distance = (coords[:, None] - taps).abs()
        distance = distance * scale.clamp(max=1) if pillow else distance
        weights = cubic_weight(distance, cube_coeff) if "cubic" in mode else (1 - distance).clamp(min=0)
        weights = weights / weights.sum(1, keepdim=True).clamp(min=1e-12)
        x = x if x.is_floating_point() else x.float()
        x = x.index_select(axis, taps.clamp(0, size - 1)) if margin else x
        x = (x.movedim(axis, -1) @ weights.T.to(x.dtype)).movedim(-1, axis)
    if x.dtype != dtype:
        x = x.round().clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max).to(dtype)
    return x


def roi_align(
    x: Tensor,
    boxes: Tensor,
    images: list[int],
    *,
    pooled_h: int,
    pooled_w: int,
    sampling_ratio: int,
    spatial_scale: float,
    mode: str,
    aligned_mode: str = "asymmetric",
) -> Tensor:
    if aligned_mode == "half_pixel":
        boxes = boxes + 0.5
    boxes = boxes * spatial_scale - (0 if aligned_mode == "asymmetric" else 0.5)
    pooled = [x.new_zeros(0, x.shape[1], pooled_h, pooled_w)]
    for (left, top, right, bottom), image in zip(boxes.tolist(), images, strict=True):
        region = x[image]
        for axis, start, stop, bins in ((1, top, bottom, pooled_h), (2, left, right, pooled_w)):
            length = max(stop - start, 1 if aligned_mode == "asymmetric" else -math.inf)
            size = region.shape[axis]
            count = bins * (sampling_ratio or max(math.ceil(length / bins), 1))
            coords = start + (torch.arange(count, device=x.device) + 0.5) * length / count
            weights = 1 - (coords.clamp(0, size - 1)[:, None] - torch.arange(size, device=x.device)).abs()
            weights = weights.clamp(min=0) * ((coords >= -1) & (coords <= size))[:, None]
            region = (region.movedim(axis, -1) @ weights.T.to(x.dtype)).movedim(-1, axis)
        if mode == "avg":
            pooled.append(F.adaptive_avg_pool2d(region, (pooled_h, pooled_w))[None])
        else:
            # OpenVINO's search for the maximum starts from 0.
            pooled.append(F.adaptive_max_pool2d(region, (pooled_h, pooled_w)).clamp(min=0)[None])
    return torch.cat(pooled)


OPERATORS: dict[str, Translation] = {
    "GridSample 9": "F.grid_sample({0}, {1}, {mode}, {padding_mode}, align_corners={align_corners})",
    "Interpolate 1 4 11": write_interpolate,
    "ROIAlign 3 9": calls(roi_align),
}
