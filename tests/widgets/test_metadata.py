import openvino as ov

import graphlab as gl

LABELS = [f"fruit {at}" for at in range(8)]


def test_labels_are_edited_one_on_each_line_and_name_the_top_classes(ui):
    form = ui.select().press("Labels")
    assert form.fields["Labels"].splitlines()[:2] == ["apple", "plum"]
    form.fill(Labels="\n".join(LABELS) + "\n").press("Apply")
    assert len(ui.edits) == 1 and '"fruit 7"]' in ui.edits[0]
    ui.session.run(gl.example_data(1)[0])
    assert "fruit_0 (0)" in ui.click_output().wait().text


def test_a_wrong_number_of_labels_is_pointed_out_and_no_labels_delete_the_key(ui):
    ui.click_output().press("Edit labels…").fill(Labels="a\nb").press("Apply")
    assert "2 labels now, and 8 classes" in ui.status.text
    assert "is empty" in ui.select().press("Labels").fill(Labels="a\n\nb").press("Apply").text
    ui.inspector.fill(Labels="").press("Apply")
    assert "model_info/labels" not in ui.session.metadata


def test_a_key_is_added_changed_and_deleted(ui):
    ui.select().press("Edit metadata…").fill({"New key": "about/author", "Value": "Ann"}).press("Apply")
    form = ui.select().press("about/author")
    assert form.fields["Value"] == "Ann"
    form.fill(Value="Bo").press("Apply")
    form = ui.select().press("Edit metadata…").fill(Key="model_info/model_type")
    assert form.fields["Value"] == "Classification"
    form.fill({"Delete this key": True}).press("Apply")
    ui.session.export("model.xml")
    model = ov.Core().read_model("model.xml")
    assert model.get_rt_info(["about", "author"]).astype(str) == "Bo"
    assert not model.has_rt_info(["model_info", "model_type"])


def test_a_reopened_model_says_what_to_feed_it(ui, open_editor):
    norm = ui.session.remove_normalization()
    assert "An export declares it" in ui.tab("Normalization").text
    ui.session.export("model.xml")
    panel = open_editor("model.xml").tab("Normalization")
    assert "feed it normalized values" in panel.text and "raw values" not in panel.text
    assert panel.find("Copy the code")[1]["text"] == norm.code()
