"""Detection heads: prior boxes, decoding and suppression. Selecting boxes has no gradient."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import UnsupportedError
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.reduction import ranking
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def tiled_priors(
    grid: list[int],
    image: list[int],
    steps: list[float],
    offset: float,
    sizes: Tensor,
    clip: bool,
    variance: list[float],
) -> Tensor:
    """Boxes of the given (width, height) around the centre of each cell, stacked with their variances."""
    rows, columns = (
        (torch.arange(count, dtype=sizes.dtype, device=sizes.device) + offset) * step
        for count, step in zip(grid, steps, strict=True)
    )
    centres = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1)[:, :, None]
    boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], -1) / sizes.new_tensor([*image[::-1]] * 2)
    boxes = boxes.clamp(0, 1) if clip else boxes
    return torch.stack([boxes.flatten(), sizes.new_tensor(variance or [0.1]).expand_as(boxes).flatten()])


def prior_boxes(
    grid: list[int],
    image: list[int],
    *,
    min_size: list[float],
    max_size: list[float],
    aspect_ratio: list[float],
    flip: bool,
    clip: bool,
    step: float,
    offset: float,
    variance: list[float],
    scale_all_sizes: bool = True,
    min_max_aspect_ratios_order: bool = True,
    dtype: torch.dtype,
    device: torch.device,
) -> Tensor:
    ratios = [1.0]
    for ratio in aspect_ratio:
        if all(abs(ratio - seen) > 1e-6 for seen in ratios):
            ratios += [ratio, 1 / ratio] if flip else [ratio]
    if not scale_all_sizes:
        step = image[0] / grid[0] if step == -1 else step * image[0]
        min_size = [size * image[0] for size in min_size]
    sizes = []
    for index, size in enumerate(min_size):
        larger = [[math.sqrt(size * other)] * 2 for other in max_size[index : index + 1] if scale_all_sizes]
        side = size if scale_all_sizes else min_size[0]
        stretched = [[side * math.sqrt(ratio), side / math.sqrt(ratio)] for ratio in ratios[1:]]
        if not scale_all_sizes and index < len(min_size) - 1:
            stretched = []
        sizes += [[size, size], *(larger + stretched if min_max_aspect_ratios_order else stretched + larger)]
    steps = [step or total / count for total, count in zip(image, grid, strict=True)]
    shapes = torch.tensor(sizes, dtype=dtype, device=device)
    return tiled_priors(grid, image, steps, offset if step else 0.5, shapes, clip, variance)


def write_prior_boxes(op: Op) -> str:
    if op.attrs["fixed_size"] or op.attrs["density"]:
        raise UnsupportedError("with fixed sizes and densities")
    return calls(prior_boxes)(op)


def clustered_prior_boxes(
    grid: list[int],
    image: list[int],
    *,
    width: list[float],
    height: list[float],
    clip: bool,
    step: float,
    step_w: float,
    step_h: float,
    offset: float,
    variance: list[float],
    dtype: torch.dtype,
    device: torch.device,
) -> Tensor:
    steps = [step_h or step, step_w or step]
    if not any(steps):
        steps = [total / count for total, count in zip(image, grid, strict=True)]
    sizes = torch.tensor([width, height], dtype=dtype, device=device).T
    return tiled_priors(grid, image, steps, offset, sizes, clip, variance)


def overlaps(box: Tensor, others: Tensor) -> Tensor:
    """Intersection over union of boxes given by their lowest and highest corners."""
    sides = torch.minimum(box[2:], others[:, 2:]) - torch.maximum(box[:2], others[:, :2])
    shared = sides.clamp(min=0).prod(-1)
    union = (box[2:] - box[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(-1) - shared
    return torch.where(shared > 0, shared / union, 0)


def suppress(
    boxes: Tensor, scores: Tensor, limit: int, overlap: float, floor: float, sigma: float = 0.0
) -> tuple[Tensor, Tensor]:
    """Rows of (image, label, box) that score above `floor`, at most `limit` per label; and their scores."""
    rows, chosen = [], []
    for image, label in (scores > floor).any(2).nonzero().tolist():
        index = (scores[image, label] > floor).nonzero()[:, 0]
        own, active, count = boxes[image, index], scores[image, label, index], 0
        while len(index) and count != limit:
            best = int(active.argmax())
            rows.append((image, label, int(index[best])))
            chosen.append(float(active[best]))
            shared = overlaps(own[best], own)
            if sigma:
                active = active * torch.exp(-0.5 * shared**2 / sigma)
            alive = active > floor if sigma else shared <= overlap
            alive[best] = False
            own, active, index, count = own[alive], active[alive], index[alive], count + 1
    indices = torch.tensor(rows, dtype=torch.int64, device=boxes.device).reshape(-1, 3)
    return indices, scores.new_tensor(chosen)


def non_max_suppression(
    boxes: Tensor,
    scores: Tensor,
    limit: int = 0,
    overlap: float = 0.0,
    floor: float = 0.0,
    sigma: float = 0.0,
    *,
    box_encoding: str = "corner",
    sort_result_descending: bool = True,
    dtype: torch.dtype,
    version: int = 9,
) -> Tensor | tuple[Tensor, Tensor, Tensor]:
    first, second = boxes.detach().chunk(2, -1)
    if box_encoding == "center":
        first, second = first - second / 2, first + second / 2
    corners = torch.cat([torch.minimum(first, second), torch.maximum(first, second)], -1)
    indices, chosen = suppress(corners, scores.detach(), limit, overlap, floor, sigma)
    if sort_result_descending:
        order = ranking(chosen, chosen.shape[0])
        indices, chosen = indices[order], chosen[order]
    indices = indices.to(dtype)
    if version < 5:
        # These versions declare a fixed length, but OpenVINO runs them as the newest, without padding.
        return indices
    scored = torch.cat([indices[:, :2].to(chosen.dtype), chosen[:, None]], 1)
    return indices, scored, indices.new_full([1], indices.shape[0])


def decode_boxes(offsets: Tensor, priors: Tensor, code_type: str) -> Tensor:
    if code_type.upper().endswith("CORNER"):
        return priors + offsets
    sizes = priors[..., 2:] - priors[..., :2]
    centres = (priors[..., :2] + priors[..., 2:]) / 2 + offsets[..., :2] * sizes
    half = offsets[..., 2:].exp() * sizes / 2
    return torch.cat([centres - half, centres + half], -1)


def detection_output(
    offsets: Tensor,
    confidences: Tensor,
    priors: Tensor,
    *,
    background_label_id: int,
    top_k: int,
    keep_top_k: list[int],
    code_type: str,
    nms_threshold: float,
    confidence_threshold: float,
    variance_encoded_in_target: bool = False,
    share_location: bool = True,
    clip_before_nms: bool = False,
    clip_after_nms: bool = False,
    decrease_label_id: bool = False,
    normalized: bool = True,
    input_height: int = 1,
    input_width: int = 1,
) -> Tensor:
    """Rows of (image, label, confidence, left, top, right, bottom), ended by one whose image is -1."""
    batch, count = offsets.shape[0], priors.shape[2] // (4 if normalized else 5)
    offsets = offsets.detach().reshape(batch, count, -1, 4)
    confidences = confidences.detach().reshape(batch, count, -1)
    corners = priors[:, 0].detach().reshape(priors.shape[0], count, 1, -1)[..., -4:]
    if not normalized:
        corners = corners / corners.new_tensor([input_width, input_height] * 2)
    if not variance_encoded_in_target:
        offsets = offsets * priors[:, 1, : count * 4].detach().reshape(-1, count, 1, 4)
    boxes = decode_boxes(offsets, corners, code_type)
    boxes = boxes.clamp(0, 1) if clip_before_nms else boxes
    classes, keep = confidences.shape[2], keep_top_k[0]
    boxes = boxes.transpose(1, 2).expand(batch, classes, count, 4)
    scores = contenders(confidences.transpose(1, 2), background_label_id, top_k, decrease_label_id)
    survivors, chosen = suppress(
        boxes.reshape(-1, count, 4), scores.reshape(-1, 1, count), keep, nms_threshold, confidence_threshold
    )
    scores = torch.full_like(scores, -math.inf).flatten()
    scores = scores.scatter(0, survivors[:, 0] * count + survivors[:, 2], chosen).reshape(batch, -1)
    length = keep if keep > 0 else classes * (top_k if keep == -1 and top_k > 0 else count)
    boxes = boxes.clamp(0, 1) if clip_after_nms else boxes
    return detection_rows(boxes, scores, length, -1 if decrease_label_id else 0)


def contenders(scores: Tensor, background: int, top_k: int, best_only: bool) -> Tensor:
    """The scores by image, label and box, with minus infinity for boxes that are not candidates."""
    labels, count = torch.arange(scores.shape[1], device=scores.device)[:, None], scores.shape[2]
    competing, ranked = labels != background, scores
    if best_only:
        # As in MXNet, a box is a candidate only in its best class, and `top_k` counts across the classes.
        ranked, best = scores[:, 1:].max(1, keepdim=True)
        competing = competing & (labels == best + 1)
    if 0 <= top_k < count:
        competing = competing & (torch.zeros_like(ranked).scatter(2, ranking(ranked, top_k), 1.0) > 0)
    return scores.masked_fill(~competing, -math.inf)


def detection_rows(boxes: Tensor, scores: Tensor, length: int, first_label: int) -> Tensor:
    """The best `length` boxes of each image, ordered by image, label and score."""
    batch, classes, count, _ = boxes.shape
    index = ranking(scores, min(length, classes * count))
    best, labels = scores.gather(1, index), index // count
    images = torch.arange(batch, device=boxes.device)[:, None].expand_as(labels)
    corners = boxes.reshape(batch, -1, 4).gather(1, index[..., None].expand(-1, -1, 4))
    columns = [images.to(best.dtype), (labels + first_label).to(best.dtype), best]
    rows, found = torch.cat([torch.stack(columns, 2), corners], 2).flatten(0, 1), (best > -math.inf).flatten()
    keys = torch.where(found, (images * classes + labels).flatten(), batch * classes)
    order = ranking(keys, found.shape[0], 0, False)
    rows = F.pad(torch.where(found[:, None], rows, 0)[order], [0, 0, 0, batch * length - found.shape[0]])
    end = torch.arange(batch * length, device=boxes.device) == found.sum()
    return (rows - F.pad(end[:, None].to(rows.dtype), [0, 6]))[None, None]


def write_detection_output(op: Op) -> str:
    if op.count > 3:
        raise UnsupportedError("with refinement inputs")
    return calls(detection_output)(op)


def region_yolo(
    x: Tensor, *, coords: int, classes: int, do_softmax: bool, axis: int, end_axis: int
) -> Tensor:
    cells = x.reshape(x.shape[0], -1, coords + 1 + classes, *x.shape[2:])
    centre, extent, presence, labels = cells.split([2, coords - 2, 1, classes], 2)
    labels = labels.softmax(2) if do_softmax else labels.sigmoid()
    y = torch.cat([centre.sigmoid(), extent, presence.sigmoid(), labels], 2).reshape(x.shape)
    return y.flatten(axis, end_axis) if do_softmax else y


def reorg_yolo(x: Tensor, *, stride: list[int]) -> Tensor:
    batch, channels, height, width = x.shape
    step = stride[0]
    blocks = x.reshape(batch, channels // step**2, height, step, width, step).permute(0, 3, 5, 1, 2, 4)
    return blocks.reshape(batch, channels * step**2, height // step, width // step)


OPERATORS: dict[str, Translation] = {
    "DetectionOutput 1 8": write_detection_output,
    "NonMaxSuppression 1 3 4 5 9": calls(non_max_suppression),
    "PriorBox 1 8": write_prior_boxes,
    "PriorBoxClustered 1": calls(clustered_prior_boxes),
    "RegionYolo 1": calls(region_yolo),
    "ReorgYolo 2": calls(reorg_yolo),
}
