import openvino as ov
import pytest

import graphlab as gl
from graphlab.opset import attributes, schema

EVERY = [operator for op_type in schema.types() for operator in schema.versions(op_type)]


def defaults(name):
    return {each.name: each.default for each in schema.operator(name).attributes.values()}


def test_every_operator_has_ports_and_defaults_that_pass_its_own_checks():
    for operator in EVERY:
        assert operator.ports or operator.type == "Parameter"
        given = {name: each.default for name, each in operator.attributes.items() if not each.required}
        assert attributes.checked(operator, given) == given, operator.qualified_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Clamp", {"min": None, "max": None}),
        ("Gelu", {"approximation_mode": "ERF"}),
        ("Softmax", {"axis": 1}),
        ("MatMul", {"transpose_a": False, "transpose_b": False}),
        ("Divide", {"auto_broadcast": "numpy", "m_pythondiv": True}),
        ("ShapeOf", {"output_type": "i64"}),
        ("DepthToSpace", {"block_size": 1, "mode": None}),
        ("Range", {"output_type": None}),
        ("Broadcast", {"mode": "numpy"}),
        (
            "LSTMSequence",
            {"activations": ["sigmoid", "tanh", "tanh"], "hidden_size": None, "direction": None},
        ),
        ("DetectionOutput", {"top_k": -1, "keep_top_k": None, "nms_threshold": None}),
        ("Interpolate", {"mode": None, "cube_coeff": -0.75, "pads_begin": []}),
    ],
)
def test_defaults_come_from_the_specification_and_are_not_placeholders(name, expected):
    assert defaults(name).items() >= expected.items()


def test_choices_ports_and_versions_are_known():
    topk = schema.operator("topk")
    assert topk.attributes["sort"].choices == ("none", "index", "value")
    assert (topk.ports, topk.attributes["index_element_type"].kind) == (("data", "k"), "type")
    assert schema.operator("Pad").counts == {3, 4} and schema.operator("Concat").takes(9)
    assert schema.operator("opset5.Pad").qualified_name == "opset1.Pad"


def test_openvino_knows_every_choice():
    parameter = ov.op.Parameter(ov.Type.dynamic, ov.PartialShape.dynamic())
    tried = 0
    for operator in EVERY:
        for attribute in operator.attributes.values():
            for choice in attribute.choices if attribute.kind == "choice" else ():
                # All attributes are parsed before validation, which then fails on the extra inputs.
                try:
                    schema.factory(operator.opset).create(
                        operator.type, [parameter] * 9, {attribute.name: choice}
                    )
                except RuntimeError as error:
                    assert "not a member of enum" not in str(error), (operator.qualified_name, choice)
                tried += 1
    assert tried > 300


def test_every_node_of_the_real_models_can_be_rebuilt_from_its_attributes(shared):
    rebuilt = set()
    for file in [*shared.glob("opens/*.xml"), *shared.glob("opens/*.onnx"), *shared.glob("opens/*.tflite")]:
        s = gl.load(file)
        s.unfreeze(s.nodes)
        for node in s.find():
            if (
                node.type not in {*schema.NOT_BUILT, "Constant", "Parameter"}
                and (node.type, node.version) not in rebuilt
            ):
                rebuilt.add((node.type, node.version))
                before = node.attrs, node.version, [tensor.shape for tensor in node.outputs]
                s.set_attrs(node, **node.attrs)
                assert (node.attrs, node.version, [tensor.shape for tensor in node.outputs]) == before
    assert len(rebuilt) > 30
