import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits import sample_models
from tests.edits.laws import close, edited, infer, noise, refused, serialized
from tests.edits.sample_models import constant, forked, model, named, parameter, residual

X = noise(2, 6)


def test_removing_a_node_fed_by_a_splits_second_output_keeps_that_output():
    s, result = edited(forked(), lambda s: s.remove("right"))
    assert [(t.node.name, t.index) for t in s["square"].inputs] == [("split", 1), ("split", 1)]
    close(infer(result, X, np.array(True))[1], np.maximum(X[:, 3:] ** 2, 0.5))


def test_replacing_a_node_that_is_read_twice_rewires_both_ports():
    _, result = edited(forked(), lambda s: s.replace("right", "exp"))
    close(infer(result, X, np.array(True))[1], np.maximum(np.exp(-X[:, 3:]) ** 2, 0.5))


def test_a_node_that_reads_one_tensor_twice_has_one_data_input():
    _, result = edited(forked(), lambda s: s.remove("square"))
    close(infer(result, X, np.array(True))[1], np.maximum(abs(X[:, 3:]), 0.5))


def test_a_replacement_takes_the_name_and_a_handle_follows_it():
    s = gl.load(residual())
    handle = s["relu1"]
    assert s.replace(handle, "GELU", approximation_mode="tanh") == handle
    assert (handle.type, handle.version, handle.attrs) == ("Gelu", "opset7", {"approximation_mode": "TANH"})
    s.remove(handle)
    with pytest.raises(gl.NotFoundError, match="no longer"):
        _ = handle.type


def test_dropping_a_final_softmax_keeps_the_outputs_name():
    x = noise(1, 3, 8, 8)
    _, result = edited(residual(), lambda s: s.remove("softmax"))
    logits = infer(result, x)[0]
    assert result.output(0).get_names() == {"y"}
    close(np.exp(logits) / np.exp(logits).sum(), infer(residual(), x)[0])


def test_removing_the_only_node_keeps_the_names_of_the_input_and_the_output():
    x = parameter([2])
    _, result = edited(model({"y": named(ops.relu(x), "relu")}, [x]), lambda s: s.remove("relu"))
    assert (result.input(0).get_names(), result.output(0).get_names()) == ({"x"}, {"y"})
    close(infer(result, X[0, :2])[0], X[0, :2])


def test_an_error_names_the_node_that_no_longer_fits():
    refused(
        gl.load(residual()),
        lambda s: s.remove("conv2"),
        r"^Cannot remove 'conv2': 'conv3' needs 6 channels and would get 4\.$",
    )


def test_an_error_keeps_openvinos_own_text_as_its_cause():
    with pytest.raises(gl.EditError) as caught:
        gl.load(residual()).remove("conv2")
    assert isinstance(caught.value.__cause__, RuntimeError)


def test_an_ambiguous_removal_lists_the_candidates_and_keep_chooses():
    refused(gl.load(residual()), lambda s: s.remove("skip"), "keep=: 'conv3' or 'relu1'")
    s, _ = edited(residual(), lambda s: s.remove("skip", keep="relu1"))
    assert [node.name for node in s.find(type="Convolution")] == ["conv1"]
    assert "conv2_w" not in s


def test_removing_downstream_makes_the_targets_input_an_output():
    x = noise(1, 3, 8, 8)
    s, result = edited(residual(), lambda s: s.remove("pool", downstream=True))
    assert [t.name for t in s.outputs] == ["skip"] and s.nodes[-1].name == "skip"
    close(infer(result, x)[0], gl.load(residual()).run(x, tensors=["skip"])["skip"])


def test_a_subgraph_is_replaced_as_a_whole_by_a_function():
    def edit(s):
        assert (
            s.replace(s.between("split:1", "square"), lambda x: ops.multiply(x, ops.sigmoid(x))).name
            == "square"
        )

    s, result = edited(forked(), edit)
    right = -X[:, 3:]
    close(infer(result, X, np.array(True))[1], np.maximum(right / (1 + np.exp(-right)), 0.5))
    assert "right" not in s and s["Sigmoid_1"].type == "Sigmoid"


def test_an_openvino_model_can_be_the_replacement_and_is_not_changed():
    inner = parameter([-1, -1])
    block = model({"out": ops.add(inner, constant(10, "ten"))}, [inner])
    before = serialized(gl.load(block))
    _, result = edited(forked(), lambda s: s.replace(["low", "high"], block))
    close(infer(result, X, np.array(True))[0], 10 - X[:, :3])
    assert serialized(gl.load(block)) == before


def test_a_named_operator_gets_all_old_inputs_or_only_the_data_inputs():
    s, _ = edited(forked(), lambda s: (s.replace("low", "Minimum"), s.replace("high", "Relu")))
    assert [len(s[name].inputs) for name in ("low", "high")] == [2, 1]


def test_an_older_version_keeps_the_attributes_and_the_numbers():
    x = parameter([1, 2, 6, 6])
    pool = named(ops.max_pool(x, [2, 2], [1, 1], [0, 0], [0, 0], [3, 3]), "pool")
    source = model({"y": named(ops.softmax(pool.output(0), -1), "softmax")}, [x])
    s, result = edited(
        source, lambda s: (s.replace("pool", "opset1.MaxPool"), s.replace("softmax", "opset1.Softmax"))
    )
    assert (s["pool"].version, s["pool"].attrs["kernel"], s["softmax"].attrs) == (
        "opset1",
        [3, 3],
        {"axis": 3},
    )
    close(infer(result, noise(1, 2, 6, 6))[0], infer(source, noise(1, 2, 6, 6))[0])


def test_an_attribute_that_the_older_version_lacks_gives_a_warning():
    x = parameter([1, 2, 8, 8])
    pool = named(ops.max_pool(x, [1, 1], [2, 2], [0, 0], [0, 0], [2, 2]), "pool")
    s = gl.load(model({"y": ops.reduce_max(pool.output(0), [2, 3])}, [x]))
    with pytest.warns(gl.GraphlabWarning, match="has no 'dilations'"):
        s.replace("pool", "opset1.MaxPool")


def test_replacing_a_list_is_one_undo_and_validates_at_most_once(monkeypatch):
    s, calls = gl.load(forked()), []
    validate = ov.Model.__mro__[0].__getattr__
    monkeypatch.setattr(
        ov.Model, "__getattr__", lambda self, name: calls.append(name) or validate(self, name)
    )
    assert [node.type for node in s.replace(s.find(type="Maximum"), "Minimum")] == ["Minimum"] * 2
    assert calls.count("validate_nodes_and_infer_types") <= len(s.history) == 1


def test_one_bad_item_rejects_the_whole_list():
    refused(gl.load(residual()), lambda s: s.remove(["relu1", "conv2"]), "needs 6 channels")


def test_changing_attributes_keeps_names_and_runtime_info():
    source = residual()
    old = next(op for op in source.get_ops() if op.get_friendly_name() == "conv1")
    old.set_rt_info("mine", "note")
    old.output(0).set_names({"early"})
    s, _ = edited(source, lambda s: s.set_attrs("conv1", strides=(2, 2)))
    new = next(op for op in s.to_openvino().get_ops() if op.get_friendly_name() == "conv1")
    assert (new.get_rt_info()["note"].astype(str), new.output(0).get_names()) == ("mine", {"early"})
    assert s["skip"].outputs[0].shape == (1, 4, 4, 4)


def test_an_edit_that_changes_an_outputs_shape_warns_at_the_callers_line():
    s = gl.load(residual())
    with pytest.warns(gl.GraphlabWarning, match=r"'y' from f32 \[1, 5\] to f32 \[1, 4\]") as caught:
        s.remove("dense")
    assert caught[0].filename == __file__


def test_a_scalar_reaching_a_same_upper_group_convolution_is_rejected_and_kills_nothing():
    x = parameter([1, 2, 4, 4])
    far = named(ops.abs(named(ops.relu(x), "relu")), "abs")
    weights = constant(noise(2, 1, 1, 3, 3), "w")
    group = named(ops.group_convolution(far, weights, [1, 1], [0, 0], [0, 0], [1, 1], "same_upper"), "group")
    refused(
        gl.load(model({"y": group}, [x])),
        lambda s: s.connect(1, "relu", 0),
        "'group' needs an input with 4 axes",
    )


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda s: s.replace("relu1", "Gelo"), r"no operator named 'Gelo'\. Did you mean Gelu"),
        (lambda s: s.replace("relu1", "opset1.Gelu"), "Its versions are opset2.Gelu, opset7.Gelu"),
        (lambda s: s.replace("relu1", "Clamp", min=0), "needs a value for 'max'"),
        (lambda s: s.replace("relu1", "Elu", alfa=1), "no attribute 'alfa'. Did you mean 'alpha'"),
        (lambda s: s.replace("relu1", "Gelu", approximation_mode="fast"), "one of TANH, ERF"),
        (lambda s: s.replace("relu1", "Add"), "takes 2 inputs .*would get 1"),
        (lambda s: s.replace("relu1", "Abs", "conv1", 2), "takes 1 input .*would get 2"),
        (lambda s: s.replace("relu1", "Add", "conv1", "skip"), "cycle"),
        (lambda s: s.replace("axes", "Add", "axes", 0), "cycle"),
        (lambda s: s.replace("relu1", "Loop"), "cannot be built from attributes"),
        (lambda s: s.replace("relu1", lambda x: 1 / 0), "ZeroDivisionError"),
        (lambda s: s.replace("relu1", lambda x: None), "must return OpenVINO nodes"),
        (lambda s: s.replace("relu1", 5), "expected an operator's name"),
        (lambda s: s.replace("x", "Relu"), "is an input"),
        (lambda s: s.remove("x"), "fix_input"),
        (lambda s: s.remove("conv1_w"), "no input that could take its place"),
        (lambda s: s.set_attrs("conv1", strides=[0, 1]), "1 or more"),
        (lambda s: s.set_attrs("conv1", strides=2), "must be a list"),
        (lambda s: s.set_attrs("conv1_w", shape=[1]), "set_value"),
    ],
)
def test_a_mistake_is_rejected_with_a_clear_message(edit, words):
    refused(gl.load(residual()), edit, words)


@pytest.mark.parametrize(
    ("make", "target", "inputs", "expected"),
    [
        (sample_models.branching, "then_relu", [np.array(True)], lambda x: np.tanh(2 * abs(x))),
        (sample_models.looping, "body_relu", [], lambda x: -(abs(x) + 3)),
    ],
)
def test_a_node_inside_a_body_can_be_replaced(make, target, inputs, expected):
    s, result = edited(make(), lambda s: s.replace(target, "Abs"))
    assert s[target].parent.type in ("If", "Loop") and s[target] not in s.nodes
    close(infer(result, noise(1, 4), *inputs)[0], expected(noise(1, 4)))


def test_the_last_node_of_a_body_can_be_removed():
    _, result = edited(sample_models.branching(), lambda s: s.remove("then_double"))
    close(infer(result, noise(1, 4), np.array(True))[0], np.tanh(np.maximum(-noise(1, 4), 0)))


def test_removing_an_if_removes_its_bodies():
    s, _ = edited(sample_models.branching(), lambda s: s.remove("branch"))
    assert {node.name for node in s.find()} == {"x", "flag", "negate", "tanh"}


def test_a_mismatch_in_the_branch_that_is_never_taken_is_rejected():
    s = gl.load(sample_models.branching())
    s.fix_input("flag", False)
    refused(s, lambda s: s.set_value("two", [1, 2, 3]), "'then_double' cannot combine")


@pytest.mark.parametrize("op", ["AvgPool", "MaxPool"])
def test_a_pool_without_dilations_gets_ones_and_runs(op):
    attrs = {"kernel": [2, 2], "strides": [2, 2], "pads_begin": [0, 0], "pads_end": [0, 0]}
    extra = {"exclude_pad": False} if op == "AvgPool" else {}
    s, result = edited(residual(), lambda s: s.insert("skip", op, **attrs, **extra))
    assert s[f"{op}_1"].attrs["dilations"] == [1, 1]
    close(infer(result, noise(1, 3, 8, 8))[0].sum(), np.float32(1))


def test_attributes_given_by_position_are_rejected_with_their_names():
    refused(gl.example(), lambda s: s.replace("relu1", "Clamp", 0, 6), "go by name: min=, max=")
