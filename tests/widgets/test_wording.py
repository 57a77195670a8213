"""What the editor tells someone who has only a mouse."""

import pytest

from graphlab.widgets.panels.history import one_line
from tests.layout.samples import transformer


@pytest.mark.parametrize(
    ("node", "advice"), [("divide_std", "press Remove normalization"), ("image", "Use Fix to a value")]
)
def test_a_refusal_names_the_button(desk, node, advice):
    desk.select(node)
    desk.tool("Remove")
    assert advice in desk.status.text


def test_append_lists_the_inputs_of_the_other_model(desk):
    desk.session.split("relu2")[1].export("tail.xml")
    form = desk.select().press("Append a model…").fill({"Model file": "tail.xml"}).press("Append")
    assert "Its inputs are 'relu2' and 'pool1'. Beside each output" in form.text
    assert "connect=" not in form.text


def test_an_empty_input_is_asked_for_by_its_label(desk):
    form = desk.select().press("Add a node…").fill(Operator="Sigmoid").press("Add")
    assert "Sigmoid needs 'arg'. Click a node" in form.text


def test_join_reads_the_nodes_in_the_order_clicked(desk):
    form = desk.select("relu3", "relu2").press("Join…")
    assert "A new node reads 'relu3' and 'relu2'" in form.text
    form.fill(Operator="Subtract").press("Join")
    assert desk.edits == ['s.add("Subtract", "relu3", "relu2")']


def test_a_cut_says_why_the_old_input_stays(desk):
    desk.select("relu2").press("Cut above")
    assert "The input 'image' stays: 'skip' reads 'pool1', which bypasses the cut." in desk.status.text


@pytest.mark.parametrize("verb", ["Fold constants", "Remove unused"])
def test_tidying_that_finds_nothing_is_no_edit(desk, verb):
    desk.session.remove("relu1")
    desk.session.undo()
    desk.select().press(verb)
    assert "nothing" in desk.status.text.lower()
    assert not desk.edits and "Redo" in desk.tools


def test_a_jump_in_the_history_counts_its_edits(desk):
    for name in "relu1", "relu2", "relu3":
        desk.session.remove(name)
    history = desk.tab("History").press("Go to 0: As loaded")
    assert "Undid 3 edits" in desk.status.text
    history.press('Go to 2: s.remove("relu2")')
    assert "Applied 2 edits" in desk.status.text


def test_a_long_edit_keeps_its_end():
    names = ",\n".join(f'"__module.model.model.layers.{n}.mlp.act_fn/aten::silu/Swish"' for n in range(30))
    line = one_line(f's.replace(\n[\n{names},\n],\n"Gelu",\n)')
    assert line.endswith('/Swish", … 29 more], "Gelu")') and len(line) < 90


def test_the_inspector_calls_a_hub_what_its_stubs_do(open_desk):
    desk = open_desk(transformer(30))
    labels = desk.editor.view._view_state.stub_labels
    assert labels
    for ref, label in labels.items():
        assert label in desk.select(desk.session._graph.consumers(ref)[0][0]).buttons
