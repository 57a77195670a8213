import numpy as np
import openvino as ov
import pytest

from graphlab.examples import MODEL, example_data
from graphlab.examples.fruit import CLASSES


@pytest.fixture(scope="module")
def accuracy():
    compiled = ov.compile_model(MODEL, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    images, labels = example_data()
    return lambda prepare: np.mean(compiled(prepare(images).copy())[0].argmax(1) == labels)


def test_the_model_knows_pictures_that_it_was_not_trained_on(accuracy):
    assert accuracy(lambda images: images) > 0.98


@pytest.mark.parametrize(
    "mistake",
    [lambda x: x[:, ::-1], lambda x: x / 255, lambda x: (x - 120) / 58, lambda x: x.mean(1)[:, None] + 0 * x],
    ids=["rgb", "scaled to one", "normalized twice", "grey"],
)
def test_wrong_preprocessing_costs_most_of_the_accuracy(accuracy, mistake):
    assert accuracy(mistake) < 0.4


def test_the_model_is_small_takes_any_batch_and_names_its_classes():
    model = ov.Core().read_model(MODEL)
    assert MODEL.stat().st_size + MODEL.with_suffix(".bin").stat().st_size < 500_000
    assert model.input("image").partial_shape == ov.PartialShape([-1, 3, 32, 32])
    assert model.output("probabilities").partial_shape == ov.PartialShape([-1, len(CLASSES)])
    assert model.get_rt_info(["model_info", "labels"]).astype(str).split() == list(CLASSES)


def test_pictures_depend_only_on_the_seed():
    images, labels = example_data(16)
    assert (images.dtype, labels.dtype) == (np.float32, np.int64)
    np.testing.assert_array_equal(images, example_data(24)[0][:16])
    assert not np.array_equal(images, example_data(16, seed=1)[0])


def test_pictures_are_bgr_pixels():
    images, labels = example_data()
    assert images.min() >= 0 and images.max() <= 255
    blue, _, red = images[labels == CLASSES.index("apple")][:, :, 14:18, 14:18].mean((0, 2, 3))
    assert red > 3 * blue
