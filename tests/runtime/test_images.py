import numpy as np
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl


@pytest.fixture
def red(tmp_path):
    Image.new("RGB", (50, 40), (200, 100, 10)).save(tmp_path / "red.png")
    return tmp_path / "red.png"


def fed(s, image):
    return s.run(image, tensors=s.inputs)[s.inputs[0].name]


def test_images_of_fruit_are_recognised_before_and_after_the_normalization_is_removed(s, tmp_path):
    images, labels = gl.example_data(8)
    paths = [str(tmp_path / f"{label}.png") for label in labels]
    for image, path in zip(images, paths, strict=True):
        Image.fromarray(image[::-1].transpose(1, 2, 0).astype(np.uint8)).save(path)
    expected = s.run(images)["probabilities"]
    np.testing.assert_array_equal(s.run(paths)["probabilities"], expected)
    s.remove_normalization()
    np.testing.assert_allclose(s.run(paths)["probabilities"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("spec", "shape", "pixel"),
    [
        ([1, 3, 8, 6], (1, 3, 8, 6), [200, 100, 10]),
        (([2, 8, 6, 3], np.uint8), (2, 8, 6, 3), [200, 100, 10]),
        (([1, 8, 6, 3], np.int8), (1, 8, 6, 3), [72, -28, -118]),
        ([-1, 3, -1, -1], (1, 3, 40, 50), [200, 100, 10]),
        ([3, 8, 6], (3, 8, 6), [200, 100, 10]),
        ([1, 1, 8, 6], (1, 1, 8, 6), [120]),
    ],
)
def test_an_image_is_fitted_to_the_size_layout_and_type(build, red, spec, shape, pixel):
    array = fed(build(ops.abs, x=spec), red)
    assert array.shape == shape
    assert (array[0, 0, 0] if shape[-1] == 3 else array[..., 0, 0]).ravel().tolist() == pixel


@pytest.mark.parametrize(
    ("mean", "std", "pixel"),
    [([0.485, 0.456, 0.406], 0.22, np.array([200, 100, 10]) / 255), ([104, 117, 123], 1, [10, 100, 200])],
)
def test_the_normalization_determines_the_range_and_the_channel_order(build, red, mean, std, pixel):
    mean = np.float32(mean).reshape(1, 3, 1, 1)
    s = build(lambda x: ops.relu(ops.subtract(x, mean) / np.float32([std])), x=[1, 3, 8, 8])
    np.testing.assert_allclose(fed(s, red)[0, :, 0, 0], pixel, 1e-6)


def test_images_as_people_save_them_give_the_same_pixels(build, tmp_path):
    s = build(ops.abs, x=[1, 3, -1, -1])
    grey = Image.fromarray(np.arange(0, 240, 20, np.uint8).reshape(3, 4))
    turned = Image.Exif()
    turned[0x0112] = 6
    grey.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.png", exif=turned)
    for mode in ("L", "RGB", "RGBA"):
        grey.convert(mode).transpose(Image.Transpose.ROTATE_90).save(tmp_path / f"{mode}.tif", exif=turned)
    grey.convert("RGBA").save(tmp_path / "alpha.PNG")
    grey.convert("P").save(tmp_path / "palette.gif")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(fed(s, path), fed(s, grey), path.name)


def test_a_bad_image_is_named(s, build, red, tmp_path):
    (tmp_path / "page.jpg").write_text("<html>")
    (tmp_path / "short.png").write_bytes(red.read_bytes()[:60])
    for name, words in (
        ("gone.png", "No such file"),
        ("page.jpg", "not an image"),
        ("short.png", "truncated"),
    ):
        with pytest.raises(gl.RunError, match=f"{name}.*{words}"):
            s.run(tmp_path / name)
    with pytest.raises(gl.RunError, match=r"takes float32 \[1, 10\], which is not the shape of an image"):
        build(ops.abs, x=[1, 10]).run(red)
