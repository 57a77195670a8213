"""`GraphView` without a browser: requests go in as the canvas sends them, and scenes come out."""

import contextlib
import gc
import json
import random
import weakref
from pathlib import Path
from xml.etree import ElementTree

import ipywidgets
import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

import graphlab as gl
from graphlab.layout.style.color_by import RAMP
from graphlab.widgets import GraphView
from tests.layout.samples import branching, check_scene, transformer


def ask(view, kind, /, **details):
    view._handle_custom_msg({"kind": kind, "ticket": "1", **details}, [])


def marks(view):
    return json.loads(view._marks)


def drawn(view):
    return {box["id"]: box for box in json.loads(view._scene)["boxes"]}


@pytest.fixture
def s():
    return gl.example()


@pytest.fixture
def layers():
    return gl.load(transformer())


def test_an_edit_in_code_is_drawn_once_and_marked(s):
    view, scenes = GraphView(s), []
    view.observe(scenes.append, "_scene")
    with s.transaction():
        s.replace("relu1", "Gelu")
        s.replace("relu2", "Tanh")
    assert len(scenes) == 1
    assert drawn(view)["nrelu1"]["title"] == "Gelu"
    assert set(marks(view)["changed"]) == {"nrelu1", "nrelu2"}


def test_the_hits_of_a_search_follow_edits(s):
    view = GraphView(s)
    ask(view, "search", query="relu", index=1)
    before = view._hits
    s.remove("relu1")
    assert view.selection == ["relu2"]
    assert (view._hits["count"], view._hits["index"]) == (before["count"] - 1, 0)
    s.undo()
    assert view._hits == before


def test_a_changed_weight_marks_its_consumer(s):
    view, weights = GraphView(s), s["conv1"].inputs[1]
    s.set_value(weights, weights.value * 2)
    assert marks(view)["changed"] == ["nconv1"]


def test_a_reshaped_input_is_marked(s):
    view = GraphView(s)
    with pytest.warns(gl.GraphlabWarning):
        s.reshape({"image": [2, 3, 32, 32]})
    assert "nimage" in marks(view)["changed"]
    assert drawn(view)["nconv1"]["shapes"][0].startswith("2")


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
@pytest.mark.parametrize("model", [transformer, branching, lambda: gl.example().to_openvino()])
def test_the_scene_stays_valid_through_random_edits_and_toggles(model):
    s, rng = gl.load(model()), random.Random(0)
    view = GraphView(s, show_trainable=True, colour_by="change")
    edits = [
        lambda a, b: s.remove(a),
        lambda a, b: s.replace(a, "Abs"),
        lambda a, b: s.insert(a, "Elu", alpha=1.0),
        lambda a, b: s.add("Abs", a),
        lambda a, b: s.connect(a, b, 0),
        lambda a, b: s.rename(a, f"name{rng.random()}"),
        lambda a, b: s.add_output(a),
        lambda a, b: s.cut(outputs=[a]),
        lambda a, b: s.cut(inputs=[a]),
        lambda a, b: s.unfreeze(a),
        *[lambda a, b: s.undo()] * 5,
        lambda a, b: s.redo(),
    ]
    for _ in range(60):
        nodes = rng.choices(s.find(), k=2)
        view.selection = [node.name for node in nodes]
        with contextlib.suppress(gl.GraphlabError):
            rng.choice(edits)(*nodes)
        ask(view, "toggle", id=rng.choice([*view._view_state.tree.groups, "gnone"]))
        view.hide_shapes = rng.random() < 0.3
        check_scene(view._view_state, json.loads(view._scene))
    assert s.history or s._history.undone


def test_the_selection_follows_a_rename_and_forgets_a_removed_node(s):
    view = GraphView(s, selection=["relu1", "relu2"])
    s.rename("relu1", "first")
    s.remove("relu2")
    assert view.selection == ["first"]


def test_a_selection_may_use_any_name_and_an_unknown_one_is_rejected(s):
    view = GraphView(s, selection=["probabilities"])
    assert view.selection == ["softmax"]
    with pytest.raises(gl.NotFoundError, match="relu1"):
        view.selection = ["relu_1"]


def test_linked_views_expand_to_the_selection(layers):
    one, other = GraphView(layers), GraphView(layers)
    ipywidgets.link((one, "selection"), (other, "selection"))
    name = layers.find(type="Softmax")[7].name
    one.selection = [name]
    assert f"n{name}" in drawn(other)
    layers.remove(name)
    assert one.selection == other.selection == []


def test_a_collapsed_group_selects_its_nodes_and_delete_removes_them_as_one_subgraph(layers):
    view = GraphView(layers)
    ask(view, "toggle", id="g/layers.3")
    ask(view, "select", ids=["g/layers.3/mlp"], mode="only")
    assert (view.group, len(view.selection), marks(view)["selected"]) == ("mlp", 5, ["g/layers.3/mlp"])
    ask(view, "delete")
    assert len(layers.find(type="Tanh")) == 11
    assert len(layers.history) == 1


def test_the_released_names_for_expanding_and_collapsing_still_work(layers):
    view = GraphView(layers)
    overview = drawn(view)
    view.unfold_all()
    assert not any(box["kind"] == "group" for box in drawn(view).values())
    view.fold_all()
    assert drawn(view) == overview


def test_a_collapsed_body_selects_its_if():
    view = GraphView(gl.load(branching()))
    ask(view, "toggle", id="gbody choice")
    ask(view, "select", ids=["gbody choice"], mode="only")
    assert view.selection == ["choice"]
    view.selection = ["yes"]
    assert "nyes" in drawn(view)


def test_delete_on_an_outputs_box_drops_that_output(s):
    s.add_output("relu1", "features")
    view = GraphView(s)
    box = next(box for box in drawn(view).values() if box.get("output") == "features")
    ask(view, "select", ids=[box["id"]], mode="only")
    assert (view.output, view.selection) == ("features", ["relu1"])
    ask(view, "delete")
    assert [tensor.name for tensor in s.outputs] == ["probabilities"]
    assert s["relu1"].type == "Relu"


def test_requests_about_an_older_scene_are_ignored(s):
    view = GraphView(s)
    serial = json.loads(view._scene)["serial"]
    s.remove("relu1")
    ask(view, "pick", serial=serial, wire=23)
    ask(view, "select", ids=["nrelu1", "ggone"], mode="only")
    ask(view, "connect", source=["relu1", 0], target=["pool1", 0])
    assert (view.edge, view.selection, len(s.history), view._notice[1]) == (None, [], 1, "")


def test_an_event_does_not_join_a_running_cells_transaction(s):
    view = GraphView(s, selection=["relu1"])
    with s.transaction():
        ask(view, "delete")
    assert s["relu1"].type == "Relu"
    assert "running cell" in view._notice[1]


def test_time_is_summed_and_error_is_maxed_over_a_collapsed_group(layers):
    view = GraphView(layers, colour_by="time")
    assert marks(view)["overlay"]["title"] == "Time: not measured"
    first, second, *_, last = (node.name for node in layers.find(type="MatMul"))
    for kind in ("time", "error"):
        view.measured(kind, {first: 0.002, second: 0.003, last: 0.00001})
    items = marks(view)["overlay"]["items"]
    assert items == {"g/layers.0": [RAMP[-1], "5 ms"], "g/layers.11": [RAMP[0], "10 \N{MICRO SIGN}s"]}
    view.colour_by = "error"
    assert marks(view)["overlay"]["items"]["g/layers.0"][1] == "0.003"
    layers.freeze(first)
    assert marks(view)["overlay"]["items"]
    layers.remove(layers.find(type="Relu")[0])
    assert not marks(view)["overlay"]["items"]


def test_bytes_and_changes_colour_the_boxes(s):
    view = GraphView(s, colour_by="activation bytes")
    assert marks(view)["overlay"]["items"]["nconv1"][1] == "65.5 kB"
    view.colour_by = "change"
    new = s.insert("relu1", "Abs").name
    s.replace("relu4", "Gelu")
    s.remove("relu3")
    overlay = marks(view)["overlay"]
    assert (overlay["items"][f"n{new}"][1], overlay["items"]["nrelu4"][1]) == ("added", "changed")
    assert "nconv1" not in overlay["items"]
    assert "1 removed" in overlay["title"]


def test_freezing_takes_the_training_mark_off_a_weight(s):
    view, weight = GraphView(s, show_trainable=True), f"n{s['conv1'].inputs[1].node.name}"
    assert weight in marks(view)["trainable"]["ids"]
    s.freeze("conv1", lock=False)
    assert weight not in marks(view)["trainable"]["ids"]
    assert drawn(view)["nconv1"]["lock"] == "frozen"


def test_a_view_off_the_page_stops_updating_and_catches_up_when_shown_again(s):
    view = GraphView(s)
    ask(view, "shown", view="a")
    ask(view, "removed", view="a")
    s.remove("relu1")
    assert "nrelu1" in drawn(view)
    ask(view, "shown", view="b")
    assert "nrelu1" not in drawn(view)
    listeners = len(s._history._observers)
    view.close()
    assert len(s._history._observers) == listeners - 1


def test_the_output_carries_a_small_static_image():
    data, _ = GraphView(gl.load(transformer(60)))._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert len(data["image/svg+xml"]) < 25_000
    assert {"tokens", "layers.0 to layers.9"} <= set(ElementTree.fromstring(data["image/svg+xml"]).itertext())


def test_the_bundle_is_small_and_fetches_nothing():
    files = list((Path(gl.__file__).parent / "widgets" / "static").iterdir())
    assert sum(file.stat().st_size for file in files) < 150_000
    assert not any("https://" in file.read_text("utf-8") for file in files)


def test_a_closed_view_releases_its_session():
    view = GraphView(gl.example())
    graph = weakref.ref(view._session._graph)
    view.close()
    del view
    gc.collect()
    assert graph() is None


def test_much_shape_arithmetic_starts_hidden_until_a_node_of_it_is_needed():
    x = ops.parameter([-1, 8], name="x")
    shape = ops.shape_of(x, name="shape")
    for _ in range(10):
        shape = ops.maximum(shape, np.int64(1))
    s = gl.load(ov.Model([ops.reshape(x, shape, False, name="reshape")], [x]))
    view, asked, clicked = GraphView(s), GraphView(s, hide_shapes=False), GraphView(s)
    ask(clicked, "hide_shapes", hidden=False)
    assert "nshape" not in drawn(view) and "nshape" in drawn(asked) and "nshape" in drawn(clicked)
    assert [row["text"] for row in drawn(view)["nreshape"]["rows"]] == ["computed"]
    s.insert("reshape", "Relu")
    assert "nshape" not in drawn(view)
    s.add("ShapeOf", "reshape", name="new")
    assert not view.hide_shapes and "nnew" in drawn(view)
    view.hide_shapes = True
    assert "nshape" not in drawn(view)
    view.selection = ["shape"]
    assert "nshape" in drawn(view)
