"""After `add_preprocessing`, the metadata is still true, also for the real Model API."""

import numpy as np
import pytest
from PIL import Image

import graphlab as gl
from tests.normalization.laws import MEAN, STD
from tests.normalization.test_model_info import DECLARED, SQUARE, assert_same_results, exported, network

pytestmark = pytest.mark.filterwarnings("error::graphlab.GraphlabWarning")


@pytest.mark.parametrize("color", ["BGR", None])
def test_model_api_does_not_normalize_twice(color, tmp_path):
    source = exported(gl.load(network(**DECLARED)), tmp_path / "source.xml")
    s = gl.load(source)
    s.add_preprocessing(dtype="u8", layout="NHWC", color=color, mean=MEAN, std=STD)
    assert_same_results(s, source, tmp_path / "edited.xml")


def test_what_the_metadata_can_no_longer_say_is_a_warning():
    s = gl.load(network(**DECLARED))
    with pytest.warns(gl.GraphlabWarning) as caught:
        s.add_preprocessing(dtype="u8", resize="linear")
    text = " ".join(str(each.message) for each in caught)
    assert "cannot take the result" in text and "feed it the image unchanged" in text


def test_a_removed_normalization_is_declared_for_the_new_layout(tmp_path):
    s, image = gl.example(), Image.fromarray(SQUARE)
    expected = s.run(image)["probabilities"]
    s.remove_normalization()
    s.add_preprocessing(layout="NHWC")
    for each in s, gl.load(exported(s, tmp_path / "edited.xml")):
        np.testing.assert_allclose(each.run(image)["probabilities"], expected, atol=1e-5)


def test_model_api_classifies_an_image_of_any_size_with_the_export(tmp_path):
    models = pytest.importorskip("model_api.models")
    s, (images, labels) = gl.example(), gl.example_data(3)
    s.add_preprocessing(dtype="u8", layout="NHWC", resize="linear")
    model = models.Model.create_model(str(exported(s, tmp_path / "edited.xml")), device="CPU")
    frames = images.transpose(0, 2, 3, 1).astype(np.uint8).repeat(2, 1).repeat(3, 2)
    assert [model(frame).top_labels[0].id for frame in frames] == labels.tolist()
