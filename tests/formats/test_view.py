"""`weights=False` shows what the .xml declares, and does nothing that needs the weights."""

import random
import re

import numpy as np
import openvino as ov
import pytest
from openvino import opset13 as ops

import graphlab as gl
from graphlab.graph.control_flow import input_descriptions, output_descriptions
from tests.formats.facts import FRUIT


def described(s):
    return {
        node.name: (
            (
                node.type,
                node.attrs,
                node.parent and node.parent.name,
                [each.node.name for each in node.inputs],
            ),
            [(each.name, each.dtype, each.shape) for each in node.outputs],
        )
        for node in s.nodes
    }


def with_state_and_control_flow():
    x, flag = ops.parameter([-1, 4], np.float32, name="x"), ops.parameter([], bool, name="flag")
    state = ops.read_value(ops.constant(np.zeros((1, 2), np.float32)), "memory", name="read")
    halves = ops.split(x, 1, 2, name="halves")
    choice = ops.if_op(flag.output(0))
    a, b = (ops.parameter([-1, 2], np.float32, name=name) for name in "ab")
    ends = [ops.result(ops.relu(a, name="relu")), ops.result(ops.tanh(b, name="tanh"))]
    choice.set_then_body(ov.Model([ends[0]], [a]))
    choice.set_else_body(ov.Model([ends[1]], [b]))
    choice.set_input(halves.output(0), a, b)
    y = ops.add(choice.set_output(*ends), state, name="y")
    y.output(0).set_names({"scores,all"})
    assign = ops.assign(ops.reduce_max(halves.output(1), [0], True), "memory", name="write")
    model = ov.Model([ops.result(y)], [assign], [x, flag])
    model.set_rt_info("cat dog", ["model_info", "labels"])
    return gl.load(model)


@pytest.mark.parametrize("make", [gl.example, with_state_and_control_flow])
def test_the_xml_alone_shows_what_openvino_reads_with_the_weights(tmp_path, make):
    make().export(path := tmp_path / "m.xml")
    full = gl.load(path)
    path.with_suffix(".bin").unlink()
    view = gl.load(path, weights=False)
    assert described(view) == described(view.copy()) == described(full)
    assert [each.name for each in view.inputs + view.outputs] == [e.name for e in full.inputs + full.outputs]
    for total in ("parameters", "weight_bytes", "multiply_adds"):
        assert getattr(view.summary(), total) == getattr(full.summary(), total)
    assert all(node.outputs[0].value is None for node in view.find(type="Constant"))
    view.draw(tmp_path / "m.svg")


def test_the_normalization_that_the_converter_declared_is_read(shared):
    path = shared / "opens/face-detection-adas-0001.v10-fp16.xml"
    declared = gl.load(path).declared_normalization
    assert declared and str(gl.load(path, weights=False).declared_normalization) == str(declared)


def test_a_loop_has_the_port_map_of_the_file(shared):
    def port_map(s):
        op = s.find(type="Loop")[0]._record.op
        rows = [*input_descriptions(op), *output_descriptions(op)]
        names = [[each.friendly_name if isinstance(each, ov.Node) else each for each in row] for row in rows]
        return sorted(names, key=repr), list(op.get_special_body_ports())

    path = shared / "opens/loop_2d_add.xml"
    assert port_map(gl.load(path, weights=False)) == port_map(gl.load(path))


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("mobilenet_v2_1.0_224_i8.xml", "needs its weights file 'mobilenet_v2_1.0_224_i8.bin'"),
        ("MobileNetSSD_deploy.v5.xml", "IR of version 5"),
        ("pointpillars_ov_pillar_layer.xml", "needs an extension that implements 'VoxelizationOp'"),
    ],
)
def test_a_refused_file_opens_for_viewing_and_says_what_is_missing(shared, tmp_path, name, missing):
    with pytest.raises(gl.LoadError, match="weights=False"):
        gl.load(shared / "refused" / name)
    s = gl.load(shared / "refused" / name, weights=False)
    for call in (
        lambda: s.rename(s.nodes[1], "new"),
        lambda: s.copy().remove(s.nodes[1].name),
        lambda: s.export(tmp_path / "m.xml"),
        lambda: s.save(tmp_path / "m.graphlab"),
        lambda: gl.example().append(s),
        lambda: gl.example().insert("relu1", s),
        lambda: gl.example().compare(other=s),
        *(s.run, s.profile, s.to_openvino, s.to_torch),
    ):
        with pytest.raises(gl.GraphlabError, match=f"viewing only.*{missing}"):
            call()
    assert not list(tmp_path.iterdir())


def test_the_weights_of_a_version_5_layer_become_constants(shared):
    s = gl.load(shared / "refused/MobileNetSSD_deploy.v5.xml", weights=False)
    depthwise = s["conv1/dw"]
    assert (depthwise.attrs["group"], depthwise.attrs["kernel"]) == (32, [3, 3])
    assert [each.shape for each in depthwise.inputs] == [(1, 32, 150, 150), (32, 1, 3, 3), (32,)]
    assert [(each.name, each.dtype) for each in s.outputs] == [("detection_out", np.float16)]


def test_a_version_7_tensor_iterator_gets_parameters_and_results(tmp_path):
    def ports(tag, *ids):
        return (
            f"<{tag}>" + "".join(f'<port id="{n}"><dim>1</dim><dim>4</dim></port>' for n in ids) + f"</{tag}>"
        )

    two_to_one = ports("input", 0, 1) + ports("output", 2)
    (path := tmp_path / "old.xml").write_text(f"""<net name="old" version="7"><layers>
        <layer id="0" name="x" type="Input" precision="FP32">{ports("output", 0)}</layer>
        <layer id="1" name="loop" type="TensorIterator" precision="FP32">{two_to_one}
          <port_map>
            <input external_port_id="0" internal_layer_id="0" internal_port_id="0" axis="0"/>
            <input external_port_id="1" internal_layer_id="0" internal_port_id="1"/>
            <output external_port_id="2" internal_layer_id="0" internal_port_id="2"/>
          </port_map>
          <back_edges><edge from-layer="0" from-port="2" to-layer="0" to-port="1"/></back_edges>
          <body><layers>
            <layer id="0" name="sum" type="Eltwise" precision="FP32">{two_to_one}</layer>
          </layers></body>
        </layer>
        <layer id="2" name="keep" type="Memory" precision="FP32">{ports("input", 0)}</layer>
      </layers><edges>
        <edge from-layer="0" from-port="0" to-layer="1" to-port="0"/>
        <edge from-layer="0" from-port="0" to-layer="1" to-port="1"/>
        <edge from-layer="0" from-port="0" to-layer="2" to-port="0"/>
      </edges></net>""")
    s = gl.load(path, weights=False)
    assert s["sum"].parent == s["loop"] and s["keep"].type == "Memory"
    sliced, carried = input_descriptions(s["loop"]._record.op)
    assert sliced.slicing.axis == 0 and carried.carried.friendly_name == "sum/sink_port_0"
    s.draw(tmp_path / "old.svg")


def test_a_damaged_xml_opens_or_raises_a_load_error(tmp_path):
    text, choose = FRUIT.read_text(), random.Random(0).choice
    spans = [found.span() for found in re.finditer(r'(?<==")[^"]*(?=")|(?<=<dim>)[^<]*', text)]
    refused = 0
    for _ in range(60):
        start, end = choose(spans)
        value = choose(["", "0", "-5", "x", "1e99", "9" * 30, "If", "Parameter", "Result"])
        (path := tmp_path / "m.xml").write_text(text[:start] + value + text[end:])
        try:
            str(gl.load(path, weights=False).summary())
        except gl.LoadError:
            refused += 1
    assert 0 < refused < 60


def test_only_an_xml_opens_without_weights(shared):
    for source in (shared / "opens/samplenet.onnx", gl.example().to_openvino()):
        with pytest.raises(gl.LoadError, match=r"only for the \.xml"):
            gl.load(source, weights=False)
