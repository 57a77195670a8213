"""Edits after which an If or a loop passes OpenVINO's validation, but cannot run."""

import warnings
from functools import partial

import numpy as np
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.edits import history
from tests.edits.laws import close, edited, infer, noise, refused, reloaded
from tests.edits.sample_models import branching, looping, scanning
from tests.releases import skip_before

pytestmark = pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")

LOOP = partial(scanning, "Loop")


def converting(name, to):
    return lambda s: s.insert(name, "Convert", destination_type=to)


FOR_BOTH_LOOP_TYPES = {
    r"starts 'h' as f32 \[1, 1, 4\], and would carry i32": converting("body_tanh", "i32"),
    "would carry f32 .1, 4.|rank of 'h'": lambda s: s.insert("body_tanh", "Squeeze", [0]),
    "stacks parts of size 1 along axis 1": lambda s: s.insert("body_abs", "Concat", "body_tanh", axis=1),
}
CASES = [
    *((make, reason, edit) for make in (scanning, LOOP) for reason, edit in FOR_BOTH_LOOP_TYPES.items()),
    (scanning, r"carry f32 \[1, 1, 1\]", lambda s: s.insert("body_tanh", "ReduceSum", [2], keep_dims=True)),
    (partial(scanning, state=np.zeros((1, 1, 4))), r"carry f32 \[3, 1, 4\]", lambda s: s.reshape([3, 5, 4])),
    (scanning, "counts its iterations by the slices in 'step'", lambda s: s.connect(1, "body_add", 1)),
    (LOOP, "would never run", lambda s: s.set_value("trips", [0])),
    (LOOP, "would never run", lambda s: s.set_value("start", [False])),
    (looping, "would never end", lambda s: s.set_value("trips", [-1])),
    (LOOP, "9 iterations on the 5 slices", lambda s: s.set_value("trips", [9])),
    (LOOP, "5 iterations on the 3 slices", lambda s: s.reshape([1, 3, 4])),
    (LOOP, "one boolean as its condition, and would get f32", converting("again", "f32")),
    (LOOP, "one boolean as its condition, and would get i32", converting("start", "i32")),
    (LOOP, "one integer as its trip count", converting("trips", "f32")),
    (
        LOOP,
        r"would get boolean \[4\]",
        lambda s: s.replace("again", "Less", s.add("Squeeze", "body_tanh"), 1),
    ),
    (branching, "the same rank from both branches", lambda s: s.insert("else_abs", "Unsqueeze", 0)),
]


@pytest.mark.parametrize(("make", "reason", "edit"), CASES)
def test_an_edit_that_breaks_control_flow_is_rejected(make, reason, edit):
    def in_transaction(s):
        with s.transaction():
            edit(s)

    refused(gl.load(make()), in_transaction, reason)


@pytest.mark.parametrize(
    ("edit", "remark"),
    [
        (lambda s: s.reshape([1, 7, 4]), r"5 slices of f32 \[1, 7, 4\]"),
        (lambda s: s.reshape([1, None, 4]), r"5 slices of f32 \[1, \?, 4\]"),
        (lambda s: s.set_value("trips", [1]), r"1 slice of f32 \[1, 5, 4\]"),
    ],
)
def test_a_loop_that_leaves_slices_unread_warns_once(edit, remark):
    s = gl.load(LOOP())
    with pytest.warns(gl.GraphlabWarning, match=f"'loop' stops after {remark}"):
        edit(s)
    with warnings.catch_warnings(action="error"):
        s.rename("loop", "scan")
        s.replace("body_abs", "Relu")


def test_a_loop_reads_a_longer_input_after_its_trip_count_is_raised():
    s, x = gl.load(LOOP()), noise(1, 7, 4)
    with pytest.warns(gl.GraphlabWarning) as caught, s.transaction():
        s.reshape([1, 7, 4])
        s.set_value("trips", [7])
    assert not [each for each in caught if "stops after" in str(each.message)]
    h = x[:, 0]
    for step in range(7):
        h = np.tanh(h + x[:, step])
    close(infer(reloaded(s), x)[0], -h[None])


def test_a_loop_may_carry_a_value_that_grows():
    _, result = edited(looping(), lambda s: s.insert("body_add", "Concat", "body_relu", axis=1))
    assert infer(result, noise(1, 4))[0].shape == (1, 32)


def test_a_loop_with_no_limit_may_stop_by_its_condition():
    def edit(s):
        s.replace("again", "Less", s.add("ReduceMax", "body_add", [0, 1], keep_dims=False), 5)
        s.set_value("trips", [-1])

    close(infer(edited(looping(), edit)[1], np.zeros((1, 4), np.float32))[0], np.full((1, 4), -5))


@skip_before("2026.4", "the CPU plugin leaves the outputs of such a Loop uninitialized")
def test_a_loop_without_concatenated_outputs_may_run_zero_iterations():
    _, result = edited(looping(), lambda s: s.set_value("trips", [0]))
    close(infer(result, noise(1, 4))[0], -noise(1, 4))


def test_an_iterator_takes_a_new_batch_together_with_its_starting_state():
    def edit(s):
        with s.transaction():
            s.reshape([3, 5, 4])
            s.set_value("state", np.zeros((3, 1, 4)))

    source, x = scanning(state=np.zeros((1, 1, 4))), noise(3, 5, 4)
    close(infer(edited(source, edit)[1], x)[0], np.concatenate([infer(source, one[None])[0] for one in x]))


def endless():
    source = looping()
    loop = next(op for op in source.get_ops() if op.get_type_name() == "Loop")
    loop.input(0).replace_source_output(ops.constant([-1]).output(0))
    return source


def test_a_fault_in_a_loaded_loop_does_not_block_other_edits():
    s = gl.load(endless())
    s.rename("loop", "forever")
    s.replace("body_relu", "Abs")
    assert s["body_relu"].parent.name == "forever"
    refused(s, converting("again", "f32"), "one boolean")


def test_a_stored_edit_opens_although_it_would_now_be_rejected(tmp_path, monkeypatch):
    s = gl.load(looping())
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(history, "runtime_failure", lambda *args: None)
        s.set_value("trips", [-1])
    s.save(tmp_path / "old.graphlab")
    assert gl.load(tmp_path / "old.graphlab")["trips"].outputs[0].value == [-1]
