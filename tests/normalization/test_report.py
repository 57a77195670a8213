import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.normalization.input.report import by_kind, explain
from tests.normalization.laws import MEAN, STD, build, conv, f32, imagenet, load
from tests.normalization.test_inputs import two_inputs


def explained(s):
    (explanation,) = explain(s._graph, s._normalizations)
    return explanation


def with_metadata(model, section, **settings):
    for key, value in settings.items():
        model.set_rt_info(value, [section, key])
    return gl.load(model)


@pytest.mark.parametrize(
    ("section", "settings", "formula"),
    [
        ("model_info", {"mean_values": "1 2 3.5", "scale_values": "255"}, "(x - [1, 2, 3.5]) / 255"),
        ("model_info", {"scale_values": 255, "reverse_input_channels": "YES"}, "x[2, 1, 0] / 255"),
        ("model_info", {"mean_values": [1.0, 2.0, 3.0], "reverse_input_channels": False}, "x - [1, 2, 3]"),
        ("conversion_parameters", {"mean_values": "x[1.0,2.0,3.0]", "scale_values": "()"}, "x - [1, 2, 3]"),
        ("conversion_parameters", {"mean_values": "(1, 2, 3)", "scale": "2.0"}, "(x - [1, 2, 3]) / 2"),
        ("conversion_parameters", {"scale_values": "{'renamed': [4]}"}, "x / 4"),
        ("conversion_parameters", {"reverse_input_channels": "True"}, "x[2, 1, 0]"),
        ("framework", {"model_info mean_values": "1 2 3"}, "x - [1, 2, 3]"),
        ("conversion_parameters", {"mean_values": "()", "reverse_input_channels": "False"}, None),
        ("model_info", {"mean_values": "0 0 0", "scale_values": "<b>unknown</b>"}, None),
    ],
)
def test_metadata_is_read_in_each_notation(section, settings, formula):
    s = with_metadata(build(conv), section, **settings)
    assert (s.declared_normalization and s.declared_normalization.formula) == formula
    assert explained(s).answer == ("metadata" if formula else "none")
    assert s.normalizations == []


def test_metadata_is_matched_to_its_input():
    s = with_metadata(two_inputs().to_openvino(), "conversion_parameters", scale_values="right[255],left[2]")
    first = s.declared_normalization
    assert [(each.input, each.std.tolist()) for each in (first, *first.others)] == [
        ("left", [2]),
        ("right", [255]),
    ]
    assert [each.differs for each in explain(s._graph, s._normalizations)] == [True, False]


def test_the_graph_has_priority_over_the_metadata_and_both_are_shown():
    explanation = explained(
        with_metadata(build(lambda x: conv(imagenet(x))), "conversion_parameters", scale_values="255")
    )
    assert (explanation.answer, explanation.differs) == ("graph", True)
    assert explanation.formula == "(x - [123.675, 116.28, 103.53]) / [58.395, 57.12, 57.375]"
    assert "says x / 255" in explanation.notes[-1]


def test_the_example_is_explained_as_imagenet_on_bgr_bytes():
    s = gl.example()
    assert explained(s).notes == (
        "These numbers are ImageNet's mean and std.",
        "They suggest that x runs from 0 to 255, in BGR order.",
    )
    assert by_kind(s._normalizations) == {"input": s.normalizations}


@pytest.mark.parametrize(
    ("mean", "std", "name", "top", "colors"),
    [
        (MEAN, STD, "ImageNet", 255, "RGB"),
        ([0.406, 0.456, 0.485], [0.225, 0.224, 0.229], "ImageNet", 1, "BGR"),
        ([0.4815, 0.4578, 0.4082], [0.2686, 0.2613, 0.2758], "CLIP", 1, "RGB"),
        ([103.939, 116.779, 123.68], 1, "Caffe", 255, "BGR"),
        (127.5, 127.5, "-1 to 1", 255, None),
        (0, 255, "0 to 1", 255, None),
        ([88, 107, 102], 77, None, 255, None),
        (-5, 3, None, None, None),
    ],
)
def test_well_known_numbers_give_the_range_and_the_order_of_colors(mean, std, name, top, colors):
    s = load(conv)
    s.add_normalization(mean, std)
    explanation = explained(s)
    assert name in explanation.well_known if name else explanation.well_known is None
    assert (explanation.value_range, explanation.color_order) == (top and (0, top), colors)


def test_a_table_is_not_mistaken_for_pixels():
    explanation = explained(load(lambda x: ops.relu(ops.subtract(x, f32([100, 90, 80]))), (1, 3)))
    assert (explanation.answer, explanation.value_range) == ("graph", None)


def test_without_a_visible_normalization_the_first_weights_are_suspected_unless_it_takes_ids():
    assert "folded" in explained(load(conv)).notes[0]
    assert "token ids" in explained(load(ops.abs, (1, 8), np.int64)).notes[0]
