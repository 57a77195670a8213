"""The table of layers, and the commands on a group."""

import pytest

import graphlab as gl
from tests.layout.samples import chain, transformer
from tests.widgets.driver import text_of


def rows(table):
    found = [node for node, _ in table.elements if node[0] == "tr"][1:]
    return {row[2][2][1]["aria-label"]: [text_of(cell).strip() for cell in row[3:]] for row in found}


def selected(table):
    return [node[1]["key"] for node, _ in table.elements if node[1].get("aria-selected")]


def test_the_table_sorts_filters_and_shares_the_selection(ui):
    table, records = ui.tab("Layers"), ui.session.summary().layers
    assert list(rows(table)) == [each.name for each in records]
    assert rows(table)["conv1"] == ["Convolution", "[?, 16, 32, 32]", "432", "1.73 kB", "442k"]
    heaviest = max(records, key=lambda each: each.multiply_adds).name
    assert next(iter(rows(table.press("Sort by MACs")))) == heaviest
    assert list(rows(table.press("Sort by MACs").press("Sort by MACs"))) == [each.name for each in records]
    assert list(rows(table.press("Sort by Shape").fill(Filter="relu"))) == [
        "relu1",
        "relu2",
        "relu3",
        "relu4",
    ]
    table.press("relu2")
    assert ui.editor.view.selection == ["relu2"]
    ui.gesture("select", ids=["nrelu3"], mode="only")
    assert (ui.shown_tab, selected(table)) == ("Layers", ["relu3"])


def test_the_last_measurement_is_a_column_until_the_next_edit(ui):
    table = ui.tab("Layers")
    ui.editor.view.colour_by = {"relu1": -1, "relu2": 0, "conv1": float("nan")}
    listed = rows(table.press("Sort by Values"))
    assert [(name, cells[-1]) for name, cells in listed.items()][:3] == [
        ("conv1", "nan"),
        ("relu2", "0"),
        ("relu1", "-1"),
    ]
    ui.session.profile()
    assert "Sort by Time" in table.buttons
    ui.session.remove("relu1")
    assert table.buttons[5:7] == ["Sort by MACs", next(iter(rows(table)))]
    with pytest.raises(gl.NotFoundError):
        ui.editor.view.colour_by = {"relu1": 1}


def test_a_large_table_sends_one_page_and_turns_to_the_selection(open_editor):
    ui = open_editor(transformer(30))
    last = ui.session.summary().layers[-1].name
    table = ui.tab("Layers")
    assert len(rows(table)) == 100 and last not in rows(table)
    ui.select(last)
    assert selected(table) == [last]
    assert last not in rows(table.press("Previous"))


def test_a_group_is_found_frozen_replaced_and_removed_by_its_name(open_editor):
    ui = open_editor(transformer())
    ui.gesture("search", query="3 layer", index=0)
    assert ui.editor.view.group == "layers.3"
    for label in "Freeze", "Unfreeze", "Remove":
        ui.tool(label)
    ui.gesture("search", query="mlp 5", index=0)
    ui.tool("Replace").fill(Operator="Relu").press("Replace")
    assert ui.edits == [
        's.freeze("layers.3")',
        's.unfreeze("layers.3")',
        's.remove("layers.3")',
        's.replace("layers.5.mlp", "Relu")',
    ]


def test_a_row_has_the_module_of_a_name_from_pytorch_and_any_other_name_whole(open_editor):
    names = ["__module.net.fc/aten::relu/Relu", "relu3", "relu3/fq_output_0"]
    table = open_editor(chain(names)).tab("Layers")
    assert [text_of(node).strip() for node, _ in table.elements if node[0] == "bdi"] == ["net.fc", *names[1:]]


def test_all_filtered_rows_are_selected_from_every_page(open_editor):
    ui = open_editor(transformer(30))
    table = ui.tab("Layers")
    assert "Select all" not in table.buttons
    table.fill(Filter="matmul").press("Select all")
    assert sorted(ui.editor.selection) == sorted(node.name for node in ui.session.find(type="MatMul"))
