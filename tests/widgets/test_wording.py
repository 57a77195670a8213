"""The editor's messages name buttons and fields, not Python methods."""

import pytest

from graphlab.widgets.panels.history import one_line
from tests.layout.samples import transformer


@pytest.mark.parametrize(
    ("node", "advice"), [("divide_std", "press Remove normalization"), ("image", "Use Fix to a value")]
)
def test_an_error_names_the_button(ui, node, advice):
    ui.select(node)
    ui.tool("Remove")
    assert advice in ui.status.text


def test_append_lists_the_inputs_of_the_other_model(ui):
    ui.session.split("relu2")[1].export("tail.xml")
    form = ui.select().press("Append a model…").fill({"Model file": "tail.xml"}).press("Append")
    assert "Its inputs are 'relu2' and 'pool1'. Beside each output" in form.text
    assert "connect=" not in form.text


def test_an_empty_input_is_asked_for_by_its_label(ui):
    form = ui.select().press("Add a node…").fill(Operator="Sigmoid").press("Add")
    assert "Sigmoid needs 'arg'. Click a node" in form.text


def test_join_reads_the_nodes_in_the_order_clicked(ui):
    form = ui.select("relu3", "relu2").press("Join…")
    assert "A new node reads 'relu3' and 'relu2'" in form.text
    form.fill(Operator="Subtract").press("Join")
    assert ui.edits == ['s.add("Subtract", "relu3", "relu2")']


def test_a_cut_says_why_the_old_input_stays(ui):
    ui.select("relu2").press("Cut above")
    assert "The input 'image' stays: 'skip' reads 'pool1', which bypasses the cut." in ui.status.text


@pytest.mark.parametrize("command", ["Fold constants", "Remove unused"])
def test_a_cleanup_that_changes_nothing_adds_no_edit(ui, command):
    ui.session.remove("relu1")
    ui.session.undo()
    ui.select().press(command)
    assert "nothing" in ui.status.text.lower()
    assert not ui.edits and "Redo" in ui.tools


def test_a_jump_in_the_history_counts_its_edits(ui):
    for name in "relu1", "relu2", "relu3":
        ui.session.remove(name)
    history = ui.tab("History").press("Go to 0: As loaded")
    assert "Undid 3 edits" in ui.status.text
    history.press('Go to 2: s.remove("relu2")')
    assert "Applied 2 edits" in ui.status.text


def test_a_long_edit_keeps_its_end():
    names = ",\n".join(f'"__module.model.model.layers.{n}.mlp.act_fn/aten::silu/Swish"' for n in range(30))
    line = one_line(f's.replace(\n[\n{names},\n],\n"Gelu",\n)')
    assert line.endswith('/Swish", … 29 more], "Gelu")') and len(line) < 90


def test_the_inspector_uses_the_stub_label_of_a_high_fan_out_tensor(open_editor):
    ui = open_editor(transformer(30))
    labels = ui.editor.view._view_state.stub_labels
    assert labels
    for ref, label in labels.items():
        assert label in ui.select(ui.session._graph.consumers(ref)[0][0]).buttons
