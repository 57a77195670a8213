import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.opset import schema
from tests.widgets.driver import infer


def replacing(ui, *names):
    ui.select(*names)
    return ui.tool("Replace")


def test_likely_operators_come_first_and_all_are_listed(ui):
    picker = replacing(ui, "pool1").find("Operator")[1]
    names = [name for name, *_ in picker["items"]]
    assert names[0] == "AvgPool"
    assert "MaxPool" in names[: picker["likely"]]
    assert sorted(names) == sorted(schema.types())


def test_a_replacement_is_one_short_line_of_python(ui):
    replacing(ui, "relu1").fill(Operator="Gelu").press("Replace")
    assert ui.edits == ['s.replace("relu1", "Gelu")']
    assert ui.inspector.text.startswith("Gelu")


def test_attributes_are_typed_and_missing_ones_keep_the_form_open(ui):
    form = replacing(ui, "relu1").fill(Operator="Clamp", min="0").press("Replace")
    assert "needs a value for 'max'" in form.text
    assert "needs a value for 'max'" in ui.status.text
    form.fill(max="six").press("Replace")
    assert "Cannot read 'max': 'six'" in form.text
    form.fill(max="6").press("Replace")
    assert ui.edits == ['s.replace("relu1", "Clamp", min=0.0, max=6.0)']
    assert "Cannot" not in ui.status.text


@pytest.mark.parametrize(("text", "answer"), [("", "Choose an operator"), ("Gelo", "Did you mean Gelu")])
def test_an_operator_must_be_chosen(ui, text, answer):
    assert answer in replacing(ui, "relu1").fill(Operator=text).press("Replace").text
    assert ui.edits == []


def test_a_pooling_passes_its_kernel_to_its_replacement(ui, images):
    form = replacing(ui, "pool1").fill(Operator="AvgPool")
    assert form.fields["kernel"] == "[2, 2]"
    form.press("Replace")
    found = ui.session.run(images, tensors=["relu1", "pool1"])
    np.testing.assert_allclose(
        found["pool1"], found["relu1"].reshape(4, 16, 16, 2, 16, 2).mean((3, 5)), atol=1e-5
    )


def test_an_older_version_can_be_chosen(ui):
    replacing(ui, "softmax").fill(Operator="Softmax", Version="opset1").press("Replace")
    assert ui.session["softmax"].version == "opset1"
    assert ui.session.compare().equal


def test_all_of_a_type_are_replaced_in_one_call(ui):
    replacing(ui, "relu2").fill({"Operator": "Swish", "Apply to": "All 4"}).press("Replace")
    assert ui.edits == ['s.replace(["relu1", "relu2", "relu3", "relu4"], "Swish")']


def test_a_further_input_goes_to_each_node_with_its_own_data(ui, images):
    form = replacing(ui, "relu2").fill({"Operator": "PRelu", "Apply to": "All 4"})
    form.fill(slope="0").press("Replace")
    assert len(ui.edits) == 1
    assert [node.inputs[0].name for node in ui.session.find(type="PRelu")] == [
        "bias1",
        "bias2",
        "skip",
        "bias4",
    ]
    np.testing.assert_allclose(infer(ui.session, images), infer(gl.example(), images), atol=1e-5)


def test_each_selected_node_of_one_type_is_replaced(ui):
    replacing(ui, "relu1", "relu3").fill(Operator="Tanh").press("Replace")
    assert ui.edits == ['s.replace(["relu1", "relu3"], "Tanh")']


def test_a_mixed_selection_is_replaced_as_one_subgraph(ui):
    replacing(ui, "conv2", "bias2", "relu2").fill(Operator="Identity").press("Replace")
    assert ui.edits == ['s.replace(s.subgraph(["conv2", "bias2", "relu2"]), "Identity")']


def test_a_node_with_two_data_inputs_is_replaced_by_an_operator_with_one(ui):
    replacing(ui, "skip").fill(Operator="Abs").press("Replace")
    assert [each.name for each in ui.session["skip"].inputs] == ["bias3"]


def test_a_node_named_by_a_number_is_not_parsed_as_a_number(open_editor):
    x = ops.parameter([2], np.float32, name="x")
    ui = open_editor(ov.Model([ops.relu(ops.negative(x, name="17"), name="last")], [x]))
    replacing(ui, "last").fill(Operator="Multiply", arg1="17").press("Replace")
    assert infer(ui.session, np.float32([1, 2]))[0].tolist() == [-17, -34]


def test_every_operator_has_a_form_that_shows_a_message(ui):
    for kind in schema.types():
        form = replacing(ui, "relu4").fill(Operator=kind)
        assert set(schema.operator(kind).attributes) <= set(form.fields)
        form.press("Replace")
        assert ui.edits or "Cannot" in form.text or f"{kind} needs" in form.text, kind
        if ui.edits:
            ui.session.undo()


def test_a_node_is_inserted_on_one_edge_only(ui):
    form = ui.click_edge("pool1", "skip").press("Insert…")
    form.fill(Operator="Multiply", arg1="0.5").press("Insert")
    assert ui.edits == ['s.insert("pool1", "Multiply", 0.5, before="skip")']
    assert ui.editor.selection == ["Multiply_1"]


def test_a_node_is_inserted_for_all_consumers(ui):
    ui.click_edge("pool1", "skip").press("Insert…").fill(Operator="Abs", Where="For all").press("Insert")
    assert [node.name for node in ui.session["Abs_1"].outputs[0].consumers] == ["conv2", "skip"]


def test_a_node_inserted_before_an_output_keeps_its_name(ui, images):
    ui.click_output().press("Insert…").fill(Operator="Log").press("Insert")
    assert ui.session.outputs[0].name == "probabilities"
    np.testing.assert_allclose(np.exp(infer(ui.session, images)), infer(gl.example(), images), atol=1e-5)


def test_selected_nodes_are_joined_and_the_result_becomes_an_output(ui):
    form = ui.select("relu2", "relu3").press("Join…").fill(Operator="Concat", Name="both")
    form.fill({"input 2": "pool1", "axis": "1"})
    assert "input 3" in form.fields
    form.press("Join")
    assert "Dangling" in ui.inspector.text
    ui.inspector.press("Mark as output")
    assert ui.session.outputs[1].shape == (None, 48, 16, 16)


def test_constants_and_inputs_can_be_added(ui):
    np.save("table.npy", np.float32([[1, 2], [3, 4]]))
    ui.select().press("Add a node…").fill(Operator="Constant", Name="table", value="table.npy").press("Add")
    ui.select().press("Add a node…").fill(Operator="Parameter", shape="?, 4", element_type="i64").press("Add")
    assert ui.session["table"].outputs[0].value.tolist() == [[1, 2], [3, 4]]
    assert (ui.session.inputs[1].shape, ui.session.inputs[1].dtype) == ((None, 4), np.int64)


def test_an_input_cannot_be_skipped(ui):
    form = ui.select().press("Add a node…").fill(Operator="Add", arg1="relu1").press("Add")
    assert "Give 'arg0' too" in form.text
