"""Prior boxes, proposals, pooling of regions, and suppression."""

import numpy as np

from tests.pytorch.random_cases.draw import F32, Fixed, generates


def scores(r, *shape):
    """Distinct, because the order of equal scores is not specified."""
    return (r.distinct(*shape) + 3.5) / F32(np.prod(shape))


def variances(r):
    return r.pick([], [0.3], [0.1, 0.1, 0.2, 0.2])


@generates("PriorBox")
def prior_box(r):
    count, all_sizes = r.int(1, 3), r.flag(0.7)
    sizes = r.uniform(4, 12, count) / (1 if all_sizes else 40)
    attrs = {
        "min_size": sizes.tolist(),
        "max_size": (sizes * 2).tolist() * (all_sizes and r.flag()),
        "variance": variances(r),
    }
    attrs |= {
        "aspect_ratio": r.pick([], [2.0], [1.0, 2.0, 3.0], [2.0, 0.5]),
        "flip": r.flag(),
        "clip": r.flag(),
    }
    attrs |= {"step": r.pick(0.0, 9.0) if all_sizes else r.pick(-1.0, 0.2), "offset": r.pick(0.5, 0.3)}
    attrs |= {"scale_all_sizes": all_sizes} | (
        {"min_max_aspect_ratios_order": r.flag()} if r.version == 8 else {}
    )
    return [r.ints(2, 1, 4), r.ints(2, 30, 50)], attrs


@generates("PriorBoxClustered")
def clustered(r):
    width, height = r.uniform(4, 20, 2, r.int(1, 3)).tolist()
    attrs = {key: r.pick(0.0, r.real(5, 9)) for key in ("step", "step_w", "step_h")}
    attrs |= {"width": width, "height": height, "clip": r.flag(), "offset": r.real(0, 1)}
    return [r.ints(2, 1, 4), r.ints(2, 30, 50)], {**attrs, "variance": variances(r)}


@generates("DetectionOutput")
def detection_output(r):
    batch, classes, count = r.int(1, 2), r.int(2, 4), r.int(3, 9)
    flags = (
        "variance_encoded_in_target",
        "share_location",
        "clip_before_nms",
        "clip_after_nms",
        "normalized",
    )
    attrs = {key: r.flag() for key in flags} | ({"num_classes": classes} if r.version == 1 else {})
    attrs["background_label_id"] = r.pick(0, 0, 1, -1)
    # With another background, the CPU plugin reads boxes that it has not decoded.
    attrs["decrease_label_id"] = attrs["background_label_id"] == 0 and r.flag()
    attrs |= {
        "top_k": r.pick(-1, 2, 20),
        "keep_top_k": [r.pick(-1, 3, 50)],
        "input_height": 30,
        "input_width": 40,
    }
    attrs |= {"nms_threshold": r.real(0.1, 0.6), "confidence_threshold": r.real(0, 0.5)}
    attrs["code_type"] = "caffe.PriorBoxParameter." + r.pick("CORNER", "CENTER_SIZE")
    priors = r.boxes(r.pick(1, batch), 1, count, size=1 if attrs["normalized"] else 30)
    priors = priors if attrs["normalized"] else np.insert(priors, 0, 0, -1)
    if not attrs["variance_encoded_in_target"]:
        priors = np.concatenate([priors, r.uniform(0.1, 0.2, *priors.shape)], 1)
    offsets = r.normal(batch, count * 4 * (1 if attrs["share_location"] else classes)) / 20
    return [offsets, scores(r, batch, count * classes), priors.reshape(*priors.shape[:2], -1)], attrs


@generates("NonMaxSuppression")
def non_max_suppression(r):
    batch, classes, count = r.int(1, 2), r.int(1, 3), r.int(1, 9)
    attrs = {"box_encoding": r.pick("corner", "center"), "sort_result_descending": r.flag()}
    attrs |= {"output_type": r.pick("i32", "i64")} if r.version > 1 else {}
    boxes = r.boxes(batch, count)[..., r.pick([0, 1, 2, 3], [2, 1, 0, 3])]
    limits = [r.int(1, 10), F32(r.real(0.05, 0.7)), F32(r.real(0, 0.5))]
    limits += [F32(r.pick(0, 0.4))] * (r.version >= 5 and r.flag())
    return [boxes, scores(r, batch, classes, count), *map(Fixed, limits)], attrs


@generates("MatrixNms MulticlassNms")
def class_wise_suppression(r):
    batch, classes, count = r.int(1, 3), r.int(1, 3), r.int(2, 9)
    attrs = {
        "sort_result_type": r.pick("classid", "score", "none"),
        "sort_result_across_batch": r.flag(),
        "output_type": r.pick("i32", "i64"),
        "score_threshold": r.pick(0.0, r.real(0, 0.6)),
        "nms_top_k": r.pick(-1, 3, 20),
        "keep_top_k": r.pick(-1, 4, 50),
        "background_class": r.pick(-1, -1, 0, 1),
        "normalized": r.flag(),
    }
    size = 1 if attrs["normalized"] else 12
    operands = [r.boxes(batch, count, size=size), scores(r, batch, classes, count)]
    if r.type == "MatrixNms":
        attrs |= {"decay_function": r.pick("gaussian", "linear"), "gaussian_sigma": r.real(0.5, 3)}
        return operands, {**attrs, "post_threshold": r.pick(0.0, r.real(0, 0.5))}
    if r.version == 9 and r.flag(0.4):
        counts = r.integers(0, 5, batch, dtype=np.int32) + np.eye(batch, dtype=np.int32)[0]
        operands = [r.boxes(classes, counts.sum(), size=size), scores(r, classes, counts.sum()), counts]
    return operands, {**attrs, "iou_threshold": r.real(0.05, 0.8), "nms_eta": r.pick(1.0, 1.0, 0.7)}


@generates("Proposal")
def proposal(r):
    # The CPU plugin crashes on fewer than 8 candidates.
    ratios, scales = r.pick([1.0], [0.5, 1.0, 2.0], [2.67]), r.pick([2.0], [1.0, 3.0])
    batch, anchors, grid = r.int(1, 2), len(ratios) * len(scales), r.ints(2, 3, 4)
    attrs = {"ratio": ratios, "scale": scales, "base_size": r.pick(5, 8, 16), "feat_stride": r.pick(8, 16)}
    attrs |= {"pre_nms_topn": r.pick(8, 30, 600), "post_nms_topn": r.pick(3, 12), "min_size": r.pick(1, 1, 5)}
    attrs |= {key: r.flag() for key in ("clip_before_nms", "clip_after_nms", "normalize")}
    attrs |= {"box_size_scale": r.pick(1.0, 5.0), "box_coordinate_scale": r.pick(1.0, 10.0)}
    attrs |= {"nms_thresh": r.real(0.1, 0.8), "framework": r.pick("", "tensorflow")}
    image = F32([*(np.array(grid) * attrs["feat_stride"]), *r.uniform(0.5, 1, r.int(1, 2))])
    return [scores(r, batch, 2 * anchors, *grid), r.normal(batch, 4 * anchors, *grid) / 5, image], attrs


@generates("ROIPooling")
def roi_pooling(r):
    count, method, scale = r.int(1, 4), r.pick("max", "bilinear"), r.pick(1.0, 0.25, 0.0625)
    boxes = r.boxes(count, size=1.1 if method == "bilinear" else 12 / scale) - F32(r.pick(0, 0.1))
    regions = np.concatenate([r.integers(0, 1, count, 1, dtype=F32), boxes], 1)
    # OpenVINO ignores the regions from the first whose image is -1.
    regions[-1, 0] = -1 if count > 1 and r.flag(0.3) else regions[-1, 0]
    sizes = r.ints(2, 1, 7)
    attrs = {"output_size": sizes, "pooled_h": sizes[0], "pooled_w": sizes[1], "spatial_scale": scale}
    return [r.normal(2, r.int(1, 3), *r.ints(2, 6, 12)), regions], {**attrs, "method": method}


@generates("ROIAlign")
def roi_align(r):
    count, scale = r.int(1, 3), r.pick(1.0, 0.25, 8.0)
    attrs = {"pooled_h": r.int(1, 3), "pooled_w": r.int(1, 3), "sampling_ratio": r.int(0, 2)}
    attrs |= {"spatial_scale": scale, "mode": r.pick("avg", "max")}
    attrs |= (
        {"aligned_mode": r.pick("asymmetric", "half_pixel_for_nn", "half_pixel")} if r.version == 9 else {}
    )
    boxes = r.boxes(count, size=r.pick(3, 10) / scale)
    return [r.normal(2, 2, *r.ints(2, 6, 9)), boxes, r.integers(0, 1, count)], attrs


@generates("RegionYolo")
def region_yolo(r):
    classes, count, softmax = r.int(1, 3), r.int(2, 3), r.flag()
    attrs = {"coords": 4, "classes": classes, "num": count, "do_softmax": softmax, "mask": [0, 1]}
    attrs |= {"axis": r.pick(1, 2, -3), "end_axis": r.pick(3, 2, -1), "anchors": [1.0] * 2 * count}
    return [r.normal(r.int(1, 2), (count if softmax else 2) * (5 + classes), *r.ints(2, 1, 3))], attrs


@generates("ReorgYolo")
def reorg_yolo(r):
    step = r.int(1, 3)
    sizes = np.array(r.ints(3, 1, 2)) * [step**2, step, step]
    return [r.normal(r.int(1, 2), *sizes)], {"stride": [step, step]}
