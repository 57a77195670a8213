"""The verdict says what a model got in place of the user's values."""

import numpy as np
import openvino.opset13 as ops
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


@pytest.mark.parametrize("lacking", [0, 2])
@pytest.mark.parametrize("how", ["named", "function", "ablate"])
def test_an_input_that_any_batch_lacks(build, lacking, how):
    s, x = build(lambda a, b: ops.add(ops.relu(a, name="relu"), b), a=[-1, 2], b=[-1, 2]), np.ones((1, 2))
    whole = [({"a": x, "b": x}, [0])] * 4

    def verdict(batches):
        if how == "ablate":
            return s.ablate(["relu"], iter(batches)).verdict
        return s.evaluate(iter(batches), metric=None if how == "named" else lambda *_: len(whole)).verdict

    assert "random" not in verdict(whole)
    batches = [({"a": x}, [0]) if number == lacking else each for number, each in enumerate(whole)]
    assert verdict(batches).startswith("No value was given for 'b', so random values were used.")


def test_a_pair_whose_second_value_fits_a_scalar_input(build):
    s = build(lambda x, scale: ops.multiply(x, scale), x=[-1, 2], scale=[])
    x, y = np.ones((3, 2), np.float32), np.array([0, 1, 1])
    assert "taken as the scalar input 'scale', not as labels" in s.evaluate(iter([(x, y)])).verdict
    assert s.evaluate(iter([({"x": x, "scale": 2}, y)])).verdict.startswith("Accuracy")


def test_arrays_stay_real_pixels_for_a_wrong_normalization(s, data, exported):
    s.remove_normalization()
    assert s.evaluate(*data).verdict.startswith("The inputs were converted for 'current'")
    s.add_normalization(mean=[1, 2, 3], std=[2, 3, 4])
    evaluation = s.evaluate(*data)
    assert evaluation.score == (exported(s, data[0][:, ::-1]).argmax(1) == data[1]).mean() < 0.9
    assert evaluation.verdict.startswith(
        "The arrays were taken as images, and given to 'current' as RGB from 0 to 255"
    )
