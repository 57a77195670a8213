import random
import re

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.sample_models import deciding, looping, stacking

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")


def lists(diff):
    return diff.added, diff.removed, diff.changed


def renumbered(s, seed=0):
    """The same model under names like a converter's, assigned at random."""
    model = s.to_openvino()
    nodes = model.get_ordered_ops()
    for op, number in zip(nodes, random.Random(seed).sample(range(len(nodes)), len(nodes)), strict=True):
        op.set_friendly_name(f"{op.get_type_name()}_{number}")
    return gl.load(model)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda s: s.replace("relu2", "Gelu"), ([], [], ["relu2"])),
        (lambda s: s.remove("relu4"), ([], ["relu4"], ["average"])),
        (lambda s: s.insert("relu4", "Abs"), (["Abs_1"], [], ["average"])),
        (lambda s: s.remove("softmax"), ([], ["softmax"], ["bias5"])),
        (lambda s: s.set_attrs("softmax", axis=0), ([], [], ["softmax"])),
        (lambda s: s.set_value("conv2_w", -s["conv2_w"].outputs[0].value), ([], [], ["conv2_w"])),
        (lambda s: s.add_output("relu1"), ([], [], ["relu1"])),
        (lambda s: s.rename("probabilities", "scores"), ([], [], ["softmax"])),
        (lambda s: s.reshape({"image": [2, 3, 32, 32]}), ([], [], ["image"])),
    ],
)
def test_an_edit_shows_against_the_model_as_loaded_and_against_its_file(s, edit, expected):
    edit(s)
    assert lists(s.diff()) == lists(s.diff(gl.example())) == expected
    s.undo()
    assert not s.diff()


def test_a_rename_is_a_change_in_the_history_and_none_between_files(s):
    s.rename("conv2", "second")
    assert s.diff().reasons == {"second": "was named 'conv2'"}
    assert not s.diff(gl.example())


def test_one_value_of_a_weight_is_enough(s):
    weight = s["conv4_w"].outputs[0].value.copy()
    s.set_value("conv4_w", weight)
    assert not s.diff()
    weight.flat[1234] = np.nextafter(weight.flat[1234], 9)
    s.set_value("conv4_w", weight)
    assert s.diff().changed == s.diff(gl.example()).changed == ["conv4_w"]


@pytest.mark.parametrize(
    "name", ["face-detection-adas-0001.v11-int8.xml", "loop_2d_add.xml", "point_history_classifier_lstm.onnx"]
)
def test_a_renumbering_or_an_export_is_no_difference(shared, tmp_path, name):
    s = gl.load(shared / "opens" / name)
    assert not renumbered(s, 1).diff(renumbered(s, 2))
    s.export(tmp_path / "copy.xml")
    assert not gl.load(tmp_path / "copy.xml").diff(s)


def test_edits_are_found_through_a_renumbering(shared):
    s = gl.load(shared / "opens/person-reidentification-retail-0288.v11-fp16.xml")
    before, relus = renumbered(s, 1), s.find(type="Relu")
    s.replace(relus[3], "Tanh")
    s.insert(relus[20], "Abs", before=relus[20].outputs[0].consumers[0])
    after = renumbered(s, 2)
    diff = after.diff(before)
    assert [after[name].type for name in diff.added] == ["Abs"] and diff.removed == []
    assert len(diff.changed) == 2 and after[diff.changed[0]].type == "Tanh"


def test_identical_branches_are_not_mixed_up(build):
    def branches(x):
        return ops.subtract(*(ops.exp(ops.relu(x)) for _ in range(2)))

    s = build(branches, x=[2])
    assert not any(renumbered(s, seed).diff(renumbered(s, seed + 1)) for seed in range(5))


def test_a_change_of_stored_precision_shows(s, tmp_path):
    s.export(tmp_path / "half.xml", precision="fp16")
    diff = gl.load(tmp_path / "half.xml").diff(s)
    assert (diff.added, diff.removed) == ([], [])
    assert diff.reasons["conv1_w"] == "is now stored as f16, and was stored as f32"


def test_a_change_in_a_body_shows(branching):
    untouched = branching.copy()
    branching.replace("flip", "Abs")
    assert branching.diff().changed == branching.diff(untouched).changed == ["flip"]
    assert re.search(r"changed +flip +Abs +is now Abs, and was Negative", str(branching.diff()))


def test_a_loop_that_stacks_along_another_axis_shows():
    diff = gl.load(stacking()).diff(gl.load(stacking(along=1)))
    assert diff.reasons == {"loop": "now has a different port map"}


@pytest.mark.parametrize("make", [deciding, looping, stacking])
def test_control_flow_reads_back_from_an_export_unchanged(make, tmp_path):
    s = gl.load(make())
    s.export(tmp_path / "m.xml")
    assert not s.diff(tmp_path / "m.xml")
