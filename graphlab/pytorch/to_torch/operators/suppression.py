"""PaddlePaddle's suppression for each class: MulticlassNms and MatrixNms. Selecting boxes has no gradient."""

import torch
from torch import Tensor

from graphlab.pytorch.to_torch.operators.reduction import ranking
from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def pairwise_overlaps(first: Tensor, second: Tensor, pixel: int, touching: bool) -> Tensor:
    """Intersection over union. With `pixel`, a box includes its edges. With `touching`, a gap means 0."""
    sides = torch.minimum(first[:, None, 2:], second[:, 2:]) - torch.maximum(
        first[:, None, :2], second[:, :2]
    )
    shared = (sides + pixel).clamp(min=0).prod(-1) * ((sides >= 0).all(-1) | (not touching))
    own, other = ((boxes[:, 2:] - boxes[:, :2] + pixel).prod(-1) for boxes in (first, second))
    return torch.where(shared > 0, shared / (own[:, None] + other - shared), 0)


def survivors(
    boxes: Tensor, limit: int, overlap: float, pixel: int, *, touching: bool = False, eta: float = 1.0
) -> Tensor:
    """The indices of the boxes, best first, that overlap no earlier survivor by more than the threshold."""
    kept: list[int] = []
    worst, start = boxes.new_zeros(len(boxes)), 0
    while len(kept) != limit and (free := (worst[start:] <= overlap).nonzero()[:1].tolist()):
        kept.append(start + free[0][0])
        worst = torch.maximum(worst, pairwise_overlaps(boxes[kept[-1:]], boxes, pixel, touching)[0])
        start, overlap = kept[-1] + 1, overlap * eta if overlap > 0.5 else overlap
    return torch.tensor(kept, dtype=torch.int64, device=boxes.device)


def best_boxes(scores: Tensor, allowed: Tensor, limit: int) -> Tensor:
    order = ranking(scores, len(scores))
    return order[allowed[order]][: None if limit < 0 else limit]


def detections(
    images: list[list[tuple[int, Tensor, Tensor, Tensor]]],
    keep_top_k: int,
    sort_result_type: str,
    sort_result_across_batch: bool,
    output_type: str,
    like: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """Rows of (label, score, corners), their indices and counts, from (label, scores, boxes, indices)."""
    rows, indices = [], []
    for classes in images:
        parts = [
            torch.cat([torch.full_like(s, label)[:, None], s[:, None], b], 1) for label, s, b, _ in classes
        ]
        found = torch.cat([like.new_zeros(0, 6), *parts])
        order = ranking(found[:, 1], len(found))[: None if keep_top_k < 0 else keep_top_k]
        if sort_result_type == "classid":
            order = order[ranking(found[order, 0], len(order), largest=False)]
        rows.append(found[order])
        indices.append(torch.cat([order[:0], *(each[3] for each in classes)])[order])
    dtype = torch.int32 if output_type == "i32" else torch.int64
    counts = torch.tensor([len(each) for each in rows], dtype=dtype, device=like.device)
    table, index = torch.cat(rows), torch.cat(indices).to(dtype)[:, None]
    if not sort_result_across_batch or sort_result_type == "none":
        return table, index, counts
    by_score = sort_result_type == "score"
    order = ranking(table[:, int(by_score)], len(table), largest=by_score)
    return table[order], index[order], counts


def multiclass_nms(
    boxes: Tensor,
    scores: Tensor,
    counts: list[int] | None = None,
    *,
    sort_result_type: str = "none",
    sort_result_across_batch: bool = False,
    output_type: str = "i64",
    iou_threshold: float = 0.0,
    score_threshold: float = 0.0,
    nms_top_k: int = -1,
    keep_top_k: int = -1,
    background_class: int = -1,
    nms_eta: float = 1.0,
    normalized: bool = True,
) -> tuple[Tensor, Tensor, Tensor]:
    """With scores of rank 2, each class has its own boxes, and `counts` divides them among the images."""
    boxes, scores = boxes.detach(), scores.detach()
    if scores.ndim == 3:
        numbers = torch.arange(boxes[..., 0].numel(), device=boxes.device).reshape(len(boxes), 1, -1)
        batch = [boxes[:, None].expand(*scores.shape, 4), scores, numbers.expand_as(scores)]
    else:
        numbers = torch.arange(scores.numel(), device=boxes.device).reshape(-1, len(scores)).T
        batch = [each[:, : sum(counts or [])].split(counts, 1) for each in (boxes, scores, numbers)]
    images = []
    for image in zip(*batch, strict=True):
        classes = []
        for label, (corners, own, index) in enumerate(zip(*image, strict=True)):
            best = best_boxes(own, (own >= score_threshold) & (label != background_class), nms_top_k)
            kept = best[survivors(corners[best], -1, iou_threshold, int(not normalized), eta=nms_eta)]
            classes.append((label, own[kept], corners[kept], index[kept]))
        images.append(classes)
    return detections(images, keep_top_k, sort_result_type, sort_result_across_batch, output_type, boxes)


def matrix_nms(
    boxes: Tensor,
    scores: Tensor,
    *,
    sort_result_type: str = "none",
    sort_result_across_batch: bool = False,
    output_type: str = "i64",
    score_threshold: float = 0.0,
    nms_top_k: int = -1,
    keep_top_k: int = -1,
    background_class: int = -1,
    decay_function: str = "linear",
    gaussian_sigma: float = 2.0,
    post_threshold: float = 0.0,
    normalized: bool = True,
) -> tuple[Tensor, Tensor, Tensor]:
    """Each score decays by its overlap with the better boxes, less so where those are overlapped too."""
    images = []
    for number, (corners, image) in enumerate(zip(boxes.detach(), scores.detach(), strict=True)):
        classes = []
        for label, own in enumerate(image):
            best = best_boxes(own, (own > score_threshold) & (label != background_class), nms_top_k)
            if len(best):
                shared = pairwise_overlaps(corners[best], corners[best], int(not normalized), True).triu(1)
                worst = shared.amax(0)[:, None]
                if decay_function == "linear":
                    decay = (1 - shared) / (1 - worst + 1e-10)
                else:
                    decay = torch.exp((worst**2 - shared**2) * gaussian_sigma)
                decayed = own[best] * decay.amin(0)
                kept = decayed > post_threshold
                classes.append(
                    (label, decayed[kept], corners[best[kept]], number * len(corners) + best[kept])
                )
        images.append(classes)
    # OpenVINO's CPU plugin sorts by class only across the batch.
    order = sort_result_type if sort_result_across_batch else "score"
    return detections(images, keep_top_k, order, sort_result_across_batch, output_type, boxes)


OPERATORS: dict[str, Translation] = {
    "MatrixNms 8": calls(matrix_nms),
    "MulticlassNms 8 9": calls(multiclass_nms),
}
