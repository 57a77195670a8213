import numpy as np
import onnx
import onnxruntime
import openvino as ov
import openvino.opset13 as ops
import pytest
import torch

import graphlab as gl


@pytest.fixture
def runtime(tmp_path):
    def export(session):
        session.export(tmp_path / "model.onnx")
        assert [path.name for path in tmp_path.iterdir()] == ["model.onnx"]
        onnx.checker.check_model(tmp_path / "model.onnx")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        return onnxruntime.InferenceSession(tmp_path / "model.onnx", options)

    return export


def run(exported, *inputs):
    return exported.run(None, {port.name: x for port, x in zip(exported.get_inputs(), inputs, strict=True)})


def test_names_and_dynamic_axes_are_kept(runtime, judge, capfd, tmp_path):
    s = gl.example()
    s.add_output("average", "conv1.weight")
    s.add_output("relu4", "relu")
    exported = runtime(s)
    ports = [(port.name, port.shape) for port in (*exported.get_inputs(), *exported.get_outputs())]
    assert ports[:3] == [
        ("image", ["batch", 3, 32, 32]),
        ("probabilities", ["batch", 8]),
        ("conv1.weight", ["batch", 32]),
    ]
    for count in (1, 3):
        images = gl.example_data(count)[0]
        judge.close(run(exported, images), judge.openvino(s.to_openvino(), images))
    assert capfd.readouterr() == ("", "")
    assert b"site-packages" not in (tmp_path / "model.onnx").read_bytes()


def test_onnx_runtime_gives_the_same_on_other_sizes(network, runtime, judge):
    _, s, x = network
    judge.close(run(runtime(s), x.numpy()), judge.openvino(s.to_openvino(), x.numpy()))


@pytest.mark.parametrize("name", ["if", "loop", "backward"])
def test_control_flow_still_follows_the_data(name, flow, runtime, judge):
    s, inputs = flow(name)
    exported = runtime(s)
    for arrays in inputs:
        judge.close(run(exported, *arrays), judge.openvino(s.to_openvino(), *arrays))


def test_recurrent_layers_take_any_length(runtime, judge):
    class Recurrent(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True)
            self.gru = torch.nn.GRU(6, 2, batch_first=True)

        def forward(self, x):
            y, (_, cell) = self.lstm(x)
            return *self.gru(y), cell

    module, x = Recurrent(), np.random.default_rng(0).normal(size=(3, 9, 4)).astype("f")
    s = gl.load(module, example_input=torch.zeros(2, 5, 4))
    judge.close(judge.pytorch(s.to_torch(), x), judge.pytorch(module, x))
    judge.close(run(runtime(s), x), judge.pytorch(module, x))


def test_a_detection_head_is_exported(runtime, judge):
    random = np.random.default_rng(0)
    offsets, scores = ops.parameter([-1, 48], np.float32), ops.parameter([-1, 36], np.float32)
    low = random.uniform(0, 0.6, (12, 2))
    priors = np.float32([[np.hstack([low, low + 0.3]).ravel(), np.full(48, 0.1)]])
    settings = {
        "keep_top_k": [8],
        "top_k": 5,
        "nms_threshold": 0.4,
        "confidence_threshold": 0.6,
        "normalized": True,
    }
    s = gl.load(
        ov.Model([ops.detection_output(offsets, scores, ops.constant(priors), settings)], [offsets, scores])
    )
    exported = runtime(s)
    for batch in (1, 3):
        inputs = [random.uniform(size=(batch, size)).astype("f") for size in (48, 36)]
        judge.close(run(exported, *inputs), judge.openvino(s.to_openvino(), *inputs))


def test_a_mask_of_booleans_can_be_gathered(runtime):
    mask, places = ops.parameter([-1], bool), ops.parameter([-1], np.int32)
    exported = runtime(gl.load(ov.Model([ops.gather(mask, places, 0)], [mask, places])))
    assert run(exported, np.array([False, True]), np.int32([1, 0, -1, 5]))[0].tolist() == [
        True,
        False,
        True,
        False,
    ]


def test_state_becomes_an_input_and_an_output(shared, runtime):
    with pytest.warns(gl.GraphlabWarning, match="ONNX has no state"):
        exported = runtime(gl.load(shared / "opens" / "summator.xml"))
    assert [port.name for port in exported.get_outputs()] == ["add_sum", "state.next"]
    assert [y.item() for y in run(exported, np.float32([[2]]), np.float32([[5]]))] == [7, 7]


def test_an_input_that_is_an_output_and_an_output_given_twice(runtime):
    x = ops.parameter([2], np.float32, name="x")
    y = ops.relu(x)
    exported = runtime(gl.load(ov.Model([ops.result(x), ops.result(y), ops.result(y)], [x])))
    assert [y.tolist() for y in run(exported, np.float32([-1, 1]))] == [[-1, 1], [0, 1], [0, 1]]


def test_what_cannot_be_traced_is_rejected_and_the_old_file_stays(tmp_path, capfd):
    x, axis = ops.parameter([2, 3], np.float32), ops.parameter([], np.int64)
    (tmp_path / "model.onnx").write_text("old")
    with pytest.raises(gl.ExportError, match="depends on the values of a tensor"):
        gl.load(ov.Model([ops.reduce_sum(x, axis)], [x, axis])).export(tmp_path / "model.onnx")
    assert (tmp_path / "model.onnx").read_text() == "old"
    assert capfd.readouterr() == ("", "")


def test_an_axis_that_tracing_fixes_is_declared_as_a_number(runtime):
    x = ops.parameter([1, 2, -1, -1], np.float32, name="x")
    resized = ops.interpolate(x, [32, 32], "linear", "sizes", [], [], "asymmetric", axes=[2, 3])
    with pytest.warns(gl.GraphlabWarning, match="fixes axis 2"):
        exported = runtime(gl.load(ov.Model([resized], [x])))
    assert all(isinstance(size, int) for size in exported.get_inputs()[0].shape)
