import graphlab as gl
from graphlab.widgets import GraphView
from graphlab.widgets.commands import Place, available
from graphlab.widgets.forms.edit import Form
from graphlab.widgets.selection import Edge, Selection


def selections(s):
    yield from (Selection(s, names) for names in ([], ["image"], ["mean"], ["relu1"], ["conv4", "bias4"]))
    yield Selection(s, ["softmax"], "probabilities")
    yield Selection(s, edge=Edge("pool1", [("skip", 1)], None))


def test_no_two_commands_with_one_label_apply_at_once():
    for selection in selections(gl.example()):
        for place in Place.TOOLBAR, Place.INSPECTOR, Place.MENU:
            labels = [each.label for each in available(selection, place)]
            assert labels and len(labels) == len(set(labels))


def test_a_view_alone_lists_only_commands_without_a_form():
    s = gl.example()
    view = GraphView(s, selection=["relu1"])
    items = view.default_menu("nodes")
    assert [item.label for item in items] == ["Remove", "Freeze", "Mark as output"]
    assert not any(isinstance(item.action(), Form) for item in items[1:])
    assert [item.label for item in view.default_menu("canvas")] == ["Undo"]
    view.close()


def test_an_error_does_not_name_the_opset_of_the_newest_version(ui):
    form = ui.select().press("Add a node…").fill(Operator="Clamp", data="relu1").press("Add")
    assert "Cannot add Clamp" in form.text


def test_the_history_stores_the_opset_of_the_newest_version(ui):
    ui.select("relu1").press("Insert…").fill(Operator="Abs").press("Insert")
    assert ui.session.history[0]._calls[0].args[1] == "opset1.Abs"
