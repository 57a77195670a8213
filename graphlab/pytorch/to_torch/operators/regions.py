"""Two-stage detectors: proposing regions, and pooling the features inside them."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import UnsupportedError
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.arithmetic import round_away
from graphlab.pytorch.to_torch.operators.reduction import ranking
from graphlab.pytorch.to_torch.operators.suppression import survivors
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def base_anchors(base_size: int, ratios: list[float], scales: list[float], pixel: int) -> list[list[float]]:
    """The corners of the anchors of the first cell. With `pixel`, as in Caffe, sizes are rounded."""
    anchors, centre = [], (base_size - 1) / 2 if pixel else 0
    for ratio in ratios:
        width = math.floor(base_size / math.sqrt(ratio) + 0.5) if pixel else base_size / math.sqrt(ratio)
        height = math.floor(width * ratio + 0.5) if pixel else width * ratio
        for scale in scales:
            across, down = (width * scale - pixel) / 2, (height * scale - pixel) / 2
            anchors.append([centre - across, centre - down, centre + across, centre + down])
    return anchors


def proposals(
    scores: Tensor,
    deltas: Tensor,
    image: Tensor,
    *,
    base_size: int,
    pre_nms_topn: int,
    post_nms_topn: int,
    nms_thresh: float,
    feat_stride: int,
    min_size: int,
    ratio: list[float],
    scale: list[float],
    clip_before_nms: bool = True,
    clip_after_nms: bool = False,
    normalize: bool = False,
    box_size_scale: float = 1.0,
    box_coordinate_scale: float = 1.0,
    framework: str = "",
    version: int = 4,
) -> Tensor | tuple[Tensor, Tensor]:
    """`post_nms_topn` rows of (image, corners) for each image, ended by an image of -1. And their scores."""
    # Caffe counts both edge pixels of a box. TensorFlow does not, and puts the row before the column.
    pixel, (batch, _, height, width) = int(framework != "tensorflow"), scores.shape
    rows, columns = (torch.arange(count, device=scores.device) * feat_stride for count in (height, width))
    cells = torch.stack(torch.meshgrid(rows, columns, indexing="ij"), -1).reshape(-1, 1, 2)
    cells, extent = (cells.flip(2), image[:2].flip(0)) if pixel else (cells, image[:2])
    anchors = (
        cells.repeat(1, 1, 2) + scores.new_tensor(base_anchors(base_size, ratio, scale, pixel))
    ).flatten(0, 1)
    if not pixel:
        anchors = torch.minimum(anchors, extent.repeat(2)).clamp(min=0)
    deltas = deltas.detach().permute(0, 2, 3, 1).reshape(batch, -1, 4)
    sizes = anchors[:, 2:] - anchors[:, :2] + pixel
    centres = deltas[..., :2] / box_coordinate_scale * sizes + (anchors[:, :2] + sizes / 2)
    half = (deltas[..., 2:] / box_size_scale).exp() * sizes / 2
    boxes = torch.cat([centres - half, centres + half], -1)
    if clip_before_nms:
        boxes = torch.minimum(boxes, extent.repeat(2) - pixel).clamp(min=0)
    large = (boxes[..., 2:] - boxes[..., :2] + pixel >= min_size * torch.stack([image[-1], image[2]])).all(-1)
    scores = scores.detach().chunk(2, 1)[1].permute(0, 2, 3, 1).flatten(1) * large
    regions, confidences = [], []
    for number, best in enumerate(ranking(scores, min(pre_nms_topn, scores.shape[1]))):
        kept = best[survivors(boxes[number, best], post_nms_topn, nms_thresh, pixel, touching=True)]
        found, spare = boxes[number, kept], post_nms_topn - kept.shape[0]
        found = torch.minimum(found, extent.repeat(2)).clamp(min=0) if clip_after_nms else found
        found = F.pad(found / extent.repeat(2) if normalize else found, [1, 0], value=number)
        end = F.pad(found.new_full((1, 1), -1), [0, 4, 0, post_nms_topn])
        regions.append(torch.cat([found, end])[:post_nms_topn])
        confidences.append(F.pad(scores[number, kept], [0, spare]))
    return torch.cat(regions) if version == 1 else (torch.cat(regions), torch.cat(confidences))


def write_proposals(op: Op) -> str:
    if op.attrs["framework"] not in ("", "tensorflow"):
        raise UnsupportedError(f"for the framework {op.attrs['framework']!r}")
    return calls(proposals)(op)


def running_maxima(x: Tensor, axis: int) -> Tensor:
    """The maxima of the 1, 2, 4, ... elements that start at each place, along a new first axis."""
    size, levels = x.shape[axis], [x]
    while 2 ** len(levels) <= size:
        later = (torch.arange(size, device=x.device) + 2 ** (len(levels) - 1)).clamp(max=size - 1)
        levels.append(torch.maximum(levels[-1], levels[-1].index_select(axis, later)))
    return torch.stack(levels)


def covering_runs(first: Tensor, last: Tensor, bins: int, size: int, levels: int) -> list[Tensor]:
    """For each bin: its length, and the level and the starts of two runs that cover it together."""
    edges = torch.arange(bins + 1, device=first.device) * ((last - first + 1).clamp(min=1)[:, None] / bins)
    start = (first[:, None] + edges[:, :-1].floor()).clamp(0, size).long()
    stop = (first[:, None] + edges[:, 1:].ceil()).clamp(0, size).long()
    lengths = torch.tensor([2**level for level in range(levels)], device=first.device)
    level = (((stop - start)[..., None] >= lengths).sum(-1) - 1).clamp(min=0)
    return [stop - start, level, start.clamp(max=size - 1), (stop - lengths[level]).clamp(min=0)]


def region_maxima(x: Tensor, images: Tensor, corners: Tensor, bins: tuple[int, int]) -> Tensor:
    """Four look-ups for each bin, so that the work does not grow with the size of the regions."""
    table = running_maxima(running_maxima(x, -2), -3)
    rows = covering_runs(corners[:, 1], corners[:, 3], bins[0], x.shape[1], table.shape[0])
    columns = covering_runs(corners[:, 0], corners[:, 2], bins[1], x.shape[2], table.shape[1])
    height, down, *tops = (each[:, :, None] for each in rows)
    width, across, *lefts = (each[:, None] for each in columns)
    parts = [table[down, across, images, top, left] for top in tops for left in lefts]
    return torch.where((height * width > 0)[..., None], torch.stack(parts).amax(0), 0)


def sample_taps(first: Tensor, last: Tensor, bins: int, size: int) -> list[tuple[Tensor, Tensor]]:
    """For each sample, the two nearest places with their weights. A sample outside has no weight."""
    shares = torch.arange(bins, device=first.device) / (bins - 1) if bins > 1 else 0.5
    coords = (first[:, None] * (1 - shares) + last[:, None] * shares) * (size - 1)
    inside, low = (coords >= 0) & (coords <= size - 1), coords.floor()
    taps = (low, 1 - (coords - low)), (low + 1, coords - low)
    return [(place.long().clamp(0, size - 1), weight * inside) for place, weight in taps]


def region_samples(x: Tensor, images: Tensor, corners: Tensor, bins: tuple[int, int]) -> Tensor:
    parts = [
        x[images, top[:, :, None], left[:, None]]
        * (down[:, :, None] * across[:, None])[..., None].to(x.dtype)
        for top, down in sample_taps(corners[:, 1], corners[:, 3], bins[0], x.shape[1])
        for left, across in sample_taps(corners[:, 0], corners[:, 2], bins[1], x.shape[2])
    ]
    return torch.stack(parts).sum(0)


def roi_pooling(
    x: Tensor, regions: Tensor, *, pooled_h: int, pooled_w: int, spatial_scale: float, method: str = "max"
) -> Tensor:
    """Regions are rows of (image, left, top, right, bottom). From an image of -1 on, the result is zero."""
    images, corners = regions[:, :1, None].long(), regions[:, 1:].detach().float()
    used = (images == -1).long().cumsum(0) == 0
    pool = region_maxima if method == "max" else region_samples
    corners = round_away(corners * spatial_scale) if method == "max" else corners
    y = pool(x.permute(0, 2, 3, 1), images.clamp(min=0), corners, (pooled_h, pooled_w))
    return torch.where(used[..., None], y, 0).permute(0, 3, 1, 2)


def write_roi_pooling(op: Op) -> str:
    op.attrs["pooled_h"], op.attrs["pooled_w"] = (op.output_shape() or (0,) * 4)[2:]
    return calls(roi_pooling)(op)


OPERATORS: dict[str, Translation] = {
    "Proposal 1 4": write_proposals,
    "ROIPooling 2": write_roi_pooling,
}
