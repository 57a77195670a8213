import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from tests.edits.laws import close, edited, infer, noise, refused

f32 = np.float32


def model(build, shape=(2, 4)):
    x = ops.parameter(list(shape), f32, name="x")
    return ov.Model([each.output(0) for each in build(ops.tanh(x))], [x])


def types(result):
    return [op.get_type_name() for op in result.get_ordered_ops()]


def same_outputs(result, source, tolerance=1e-4):
    values = noise(*source.input().shape)
    for ours, theirs in zip(infer(result, values), infer(source, values), strict=True):
        close(ours, theirs, tolerance)


@pytest.fixture(scope="module", params=["onnx", "fp16"])
def exported(request, tmp_path_factory):
    """Two stages of different widths, exported with opset 11, which has no Gelu and neither norm."""
    torch = pytest.importorskip("torch")
    nn = torch.nn

    class Gate(nn.Conv2d):
        def forward(self, x):
            return x * torch.sigmoid(super().forward(x.mean((2, 3), keepdim=True)))

    def stage(before, width, groups):
        norms = nn.GroupNorm(groups, width), nn.LayerNorm(6)
        for parameter in nn.ModuleList(norms).parameters():
            nn.init.normal_(parameter)
        return nn.Conv2d(before, width, 1), norms[0], nn.SiLU(), Gate(width, width, 1), nn.GELU(), norms[1]

    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("exported") / "old.onnx"
    network = nn.Sequential(*stage(3, 8, 2), *stage(8, 12, 3)).eval()
    with pytest.warns(DeprecationWarning):
        torch.onnx.export(network, (torch.zeros(1, 3, 6, 6),), path, opset_version=11, dynamo=False)
    if request.param == "fp16":
        ov.save_model(ov.Core().read_model(path), path := path.with_suffix(".xml"), compress_to_fp16=True)
    return path


def test_activations_of_a_real_export_become_single_operators(exported):
    def edit(s):
        s.replace(s.match(lambda x: x * ops.sigmoid(x)), "Swish")
        s.replace(s.match(lambda x: x * (ops.erf(x / 2**0.5) + 1.0) * 0.5), "Gelu")

    found = types(result := edited(exported, edit)[1])
    assert [found.count(each) for each in ("Swish", "Gelu", "Sigmoid", "Erf")] == [2, 2, 2, 0]
    same_outputs(result, ov.Core().read_model(exported), 5e-3)


def test_norms_of_a_real_export_are_replaced_each_with_its_own_weights(exported):
    def layer_norm(x, gamma, beta):
        return ops.mvn(x, np.array([-1]), True, 1e-5, "inside_sqrt") * gamma + beta

    def old_group_norm(x, groups, ones, zeros, shape, gamma, beta):
        normalized = ops.mvn(ops.reshape(x, groups, True), np.array([2]), True, 1e-5, "inside_sqrt")
        return ops.reshape(normalized * ones + zeros, shape, True) * gamma + beta

    def group_norm(x, groups, ones, zeros, shape, gamma, beta):
        scale, bias = (ops.reshape(each, [-1], False) for each in (gamma, beta))
        return ops.group_normalization(x, scale, bias, int(groups.data[1]), 1e-5)

    def edit(s):
        s.replace(s.match(old_group_norm), group_norm)
        s.replace(s.match(s.between("/4/Mul_1_output_0", "/5/Add_1_output_0")), layer_norm)

    s, result = edited(exported, edit)
    assert [types(result).count(each) for each in ("GroupNormalization", "MVN", "Sqrt")] == [2, 2, 0]
    assert len(s.history) == 2
    same_outputs(result, ov.Core().read_model(exported), 5e-3)


def test_a_compressed_weight_stays_the_same_node():
    weight = ops.convert(ops.constant(noise(4).astype(np.float16)), "f32", name="w")
    s, _ = edited(
        model(lambda x: [weight * x]), lambda s: s.replace(s.match(lambda x, w: x * w), lambda x, w: x + w)
    )
    assert s.summary().weight_bytes == 8 and "w" in s


def test_a_match_gets_the_tensor_that_replaced_the_match_before_it():
    def twice(x):
        return ops.negative(ops.negative(x))

    source = model(lambda x: [ops.abs(twice(twice(x)))])
    _, result = edited(source, lambda s: s.replace(s.match(twice), lambda x: x))
    assert types(result) == ["Parameter", "Tanh", "Abs", "Result"]


@pytest.mark.parametrize("example", [None, "shared", "alone"])
def test_an_inner_node_stays_for_its_other_consumers(example):
    def build(x):
        shared = ops.sigmoid(x, name="shared_gate")
        y = ops.multiply(x, shared, name="shared")
        return [ops.multiply(y, ops.sigmoid(y, name="alone_gate"), name="alone"), ops.abs(shared)]

    def edit(s):
        pattern = s.subgraph([f"{example}_gate", example]) if example else lambda x: x * ops.sigmoid(x)
        with pytest.warns(gl.GraphlabWarning, match="other nodes consume them"):
            s.replace(s.match(pattern), "Swish")

    _, result = edited(model(build), edit)
    assert [types(result).count(each) for each in ("Swish", "Sigmoid")] == [2, 1]
    same_outputs(result, model(build))


@pytest.mark.parametrize("step", [1, -1])
def test_outputs_are_paired_in_the_order_of_the_pattern(step):
    def edit(s):
        s.replace(
            s.match(lambda x: (ops.sin(x), ops.cos(x))[::step]), lambda x: (ops.abs(x), ops.exp(x))[::step]
        )

    result = edited(model(lambda x: [ops.sin(x), ops.cos(x)]), edit)[1]
    same_outputs(result, model(lambda x: [ops.abs(x), ops.exp(x)]))


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        (lambda x: ops.prelu(x, f32(0.1)), "Swish", ops.swish),
        (lambda x: ops.multiply(f32(3), x), "Swish", ops.swish),
        (lambda x: ops.subtract(f32(3), x), "Divide", lambda x: ops.divide(f32(3), x)),
        (lambda x: ops.reduce_sum(x, [1]), "ReduceMax", lambda x: ops.reduce_max(x, [1])),
        (lambda x: ops.transpose(x, [1, 0]), "Squeeze", lambda x: x),
        (lambda x: ops.swish(x, f32(2)), "PRelu", "its 'slope'"),
        (lambda x: ops.selu(x, f32([1.6]), f32([1.1])), "HardSigmoid", "its 'alpha'"),
        (lambda x: ops.transpose(x, [1, 0]), "ReduceSum", "its 'reduction_axes'"),
        (lambda x: ops.add(x, ops.reduce_max(x, [0, 1])), "Swish", "no input that means the same"),
    ],
)
def test_an_operator_inherits_only_the_operands_that_mean_the_same(old, new, wanted):
    def edit(s):
        s.replace(s.outputs[0].node, new)

    source = model(lambda x: [old(x)])
    if isinstance(wanted, str):
        refused(gl.load(source), edit, wanted)
    else:
        same_outputs(edited(source, edit)[1], model(lambda x: [wanted(x)]))


def test_the_element_type_of_a_constant_is_a_job_for_set_precision():
    with pytest.raises(gl.EditError) as caught:
        gl.example().set_attrs("dense_b", element_type="f16")
    assert [each.code for each in caught.value.suggestions] == ["set_precision"]
