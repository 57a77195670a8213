"""The canvas on its own, by mouse and keyboard."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.jupyter import Canvas
from tests.layout.samples import ODD_NAMES

SAMPLES = "import sys; sys.path.append({root!r}); from tests.layout import samples; "


@pytest.fixture
def show(lab, request):
    def show(source="gl.example()"):
        setup = SAMPLES.format(root=str(request.config.rootpath))
        return lab.show(f"{setup}s = {source}; view = GraphView(s); view")

    return show


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_clicks_select_nodes_weights_groups_and_edges(lab, show):
    canvas = show()
    canvas.click("conv1")
    assert lab.value("view.selection") == ["conv1"]
    canvas.click("bias1", modifiers=["Shift"])
    assert lab.value("view.selection") == ["conv1", "bias1"]
    expect(canvas.root.locator(".glc-box.glc-selected")).to_have_count(2)
    canvas.click(canvas.node("conv1").locator(".glc-row"))
    assert lab.value("view.selection == [s['conv1'].inputs[1].node.name]")
    canvas.click(canvas.group("Input normalization"))
    assert lab.value("view.selection == [node.name for node in s.normalizations[0].nodes]")
    canvas.click_edge("conv1", "bias1")
    assert lab.value("view.edge, view.selection") == [["conv1", [["bias1", 0]], None], []]
    canvas.press("Escape")
    assert lab.value("view.edge") is None


def test_a_shift_drag_selects_what_it_touches_and_arrows_walk_the_edges(lab, show):
    canvas = show()
    first, last = canvas.bring(canvas.node("bias1")), canvas.node("relu1").bounding_box()
    lab.page.keyboard.down("Shift")
    canvas.drag((first["x"] - 40, first["y"] + 4), middle(last))
    lab.page.keyboard.up("Shift")
    assert lab.value("view.selection") == ["bias1", "relu1"]
    canvas.click("relu1").press("ArrowDown").press("ArrowDown")
    assert lab.value("view.selection") == ["conv2"]
    canvas.press("ArrowUp")
    assert lab.value("view.selection") == ["pool1"]


def test_keys_edit_the_model_and_never_reach_jupyterlab(lab, show):
    canvas = show()
    cells, place = lab.page.locator(".jp-Cell").count(), canvas.click("relu1").node("conv1").bounding_box()
    canvas.press("Delete")
    expect(canvas.node("relu1")).to_have_count(0)
    assert lab.value("str(s.history[0])") == 's.remove("relu1")'
    assert canvas.node("conv1").bounding_box() == pytest.approx(place, abs=1)
    expect(canvas.node("pool1")).to_contain_class("glc-changed")
    canvas.press("Control+z")
    expect(canvas.node("relu1")).to_have_count(1)
    canvas.press("Control+Shift+z")
    for key in "abddx":
        canvas.press(key)
    assert lab.value("len(s.history)") == 1
    assert lab.page.locator(".jp-Cell").count() == cells


def test_a_rejected_edit_is_explained_and_the_menu_unfreezes(lab, show):
    canvas = show()
    canvas.click("divide_std").press("Delete")
    expect(canvas.root.get_by_role("alert")).to_contain_text("Cannot remove 'divide_std'")
    canvas.click(canvas.group("Input normalization"), button="right")
    expect(lab.page.locator(".lm-Menu")).to_have_count(0)
    canvas.root.get_by_role("menuitem", name="Unfreeze").click()
    expect(canvas.root.locator(".glc-lock")).to_have_count(0)
    assert lab.value("s.normalizations[0].frozen") is False


def test_dragging_from_an_output_to_a_port_rewires(lab, show):
    canvas = show()
    canvas.bring(canvas.node("conv3"))
    canvas.button("Zoom out")
    output = canvas.node("relu2").locator(".glc-out").bounding_box()
    port = lab.value("[tensor.node.name for tensor in s['skip'].inputs].index('pool1')")
    canvas.drag(
        middle(output), middle(canvas.node("skip").locator(f'.glc-in[data-port="{port}"]').bounding_box())
    )
    assert lab.value("str(s.history[0])") == f's.connect("relu2", "skip", {port})'
    expect(canvas.wire("relu2", "skip")).to_have_count(1)
    output = canvas.bring(canvas.root.locator("[data-output]"))
    canvas.drag(middle(canvas.node("bias5").locator(".glc-out").bounding_box()), middle(output))
    assert lab.value("str(s.history[1])") == 's.connect("bias5", "probabilities")'


def test_a_right_click_on_an_edge_offers_the_editors_menu(lab, show):
    canvas = show()
    lab.run("""
        from graphlab.widgets.canvas.view import MenuItem
        view.menu = lambda on: [MenuItem(f"Insert on {on}", lambda: s.insert(view.edge.tensor, "Abs"))]
    """)
    canvas.click_edge("conv1", "bias1", button="right")
    canvas.root.get_by_role("menuitem", name="Insert on edge").click()
    assert lab.value("s['bias1'].inputs[0].node.type") == "Abs"


def test_a_group_expands_in_place_and_stubs_highlight_their_other_ends(lab, show):
    canvas = show("gl.load(samples.transformer())")
    before = canvas.bring(canvas.group("layers.1").locator(".glc-outline"))
    canvas.group("layers.1").locator(".glc-stub", has_text="mask").hover()
    expect(canvas.root.locator(".glc-stub.glc-highlighted")).to_have_count(13)
    canvas.button("Expand layers.1")
    after = canvas.group("attention").locator(".glc-outline").bounding_box()
    assert middle(after)[0] == pytest.approx(middle(before)[0], abs=1)
    assert canvas.group("layers.1").bounding_box()["y"] == pytest.approx(before["y"], abs=100)
    expect(canvas.group("attention")).to_have_count(1)
    canvas.click(canvas.group("layers.1")).press("Enter")
    expect(canvas.group("attention")).to_have_count(0)


def test_search_expands_and_centres_each_hit(lab, show):
    canvas = show("gl.load(samples.transformer())")
    canvas.root.get_by_role("searchbox").fill("softmax")
    expect(canvas.root.get_by_role("option")).to_have_count(12)
    for index, keys in [(0, "Enter"), (11, "Shift+Enter")]:
        canvas.press(keys)
        name = lab.value(f"s.find(type='Softmax')[{index}].name")
        assert lab.value("view.selection") == [name]
        box = canvas.node(name).locator(".glc-outline").bounding_box()
        assert middle(box) == pytest.approx(middle(canvas.root.bounding_box()), abs=3)
    expect(canvas.root.locator(".glc-count")).to_have_text("12 of 12")
    canvas.button("Collapse layers.11 and go to it")
    expect(canvas.node(name)).to_have_count(0)
    expect(canvas.group("layers.11")).to_be_in_viewport()


def test_help_fits_the_canvas_and_full_screen_fills_the_window(lab, show):
    canvas = show().button("Help")
    dialog = canvas.root.get_by_role("dialog")
    expect(dialog).to_contain_text("Ctrl + Shift + Z")
    assert dialog.evaluate("help => help.scrollHeight <= help.clientHeight")
    canvas.button("Full screen")
    lab.page.wait_for_function("document.fullscreenElement?.clientHeight >= innerHeight - 2")
    canvas.button("Full screen")
    lab.page.wait_for_function("!document.fullscreenElement")


def test_zooming_out_replaces_text_with_colour_and_the_minimap_jumps(lab, show):
    canvas = show("gl.load(samples.transformer(40))")
    canvas.button("Expand all")
    assert 0 < canvas.root.locator(".glc-box").count() < 60
    first = canvas.root.locator("[data-node]").first.get_attribute("data-node")
    canvas.root.get_by_role("img", name="Minimap").click()
    expect(canvas.ready().node(first)).to_have_count(0)
    expect(canvas.root.locator(".glc-box").first).to_be_attached()
    canvas.button("Fit to view")
    expect(canvas.root.locator(".glc-stage text")).to_have_count(0)
    expect(canvas.root.locator(".glc-merged path[style]").first).to_be_visible()


def test_colours_marks_and_dangling_nodes_follow_the_kernel(lab, show):
    canvas = show()
    legend = canvas.root.get_by_role("group", name="Legend")
    expect(legend).to_contain_text("Activation")
    lab.run("view.colour_by = 'weight bytes'; view.show_trainable = True; dangling = s.add('Abs', 'relu1')")
    expect(legend).to_contain_text("Weight bytes")
    expect(legend).to_contain_text("Will train: 10 weights")
    expect(canvas.node("conv1")).to_contain_text("1.73 kB")
    expect(canvas.node("conv1").locator(".glc-trains")).to_have_count(1)
    expect(canvas.node("divide_std").locator(".glc-trains")).to_have_count(0)
    expect(canvas.node(lab.value("dangling.name"))).to_have_css("opacity", "0.55")


def test_odd_names_stay_text(lab, show):
    canvas = show("gl.load(samples.chain(samples.ODD_NAMES))")
    for name in ODD_NAMES:
        expect(canvas.node(name)).to_have_count(1)
    canvas.click(ODD_NAMES[0])
    assert lab.value("view.selection") == ODD_NAMES[:1]
    canvas.node(ODD_NAMES[0]).hover()
    expect(canvas.root.get_by_role("tooltip")).to_contain_text(ODD_NAMES[0])
    canvas.root.get_by_role("searchbox").fill("<")
    expect(canvas.root.get_by_role("option").first).to_contain_text(ODD_NAMES[0])
    assert canvas.root.locator("img").count() == 0
    assert lab.page.evaluate("window.hit") is None


def test_two_views_share_edits_and_nothing_else(lab, show):
    one = show()
    other = lab.show("second = GraphView(s); second")
    place = one.root.locator(".glc-stage > g").get_attribute("transform")
    other.button("Zoom in").click("relu1").press("Delete")
    expect(one.node("relu1")).to_have_count(0)
    other.click("conv1")
    assert lab.value("view.selection, second.selection") == [[], ["conv1"]]
    assert one.root.locator(".glc-stage > g").get_attribute("transform") == place


def test_the_wheel_scrolls_the_page_until_the_canvas_is_clicked(lab, show):
    canvas = show()
    lab.run("print('\\n' * 60)")
    canvas.root.hover()
    world, top = canvas.root.locator(".glc-stage > g"), canvas.root.bounding_box()["y"]
    place = world.get_attribute("transform")
    lab.page.mouse.wheel(0, 60)
    lab.page.wait_for_function(
        "([root, top]) => root.getBoundingClientRect().y < top - 55", arg=[canvas.root.element_handle(), top]
    )
    assert world.get_attribute("transform") == place
    canvas.click("conv1")
    # Chromium gives all the steps of one scroll to the same element.
    lab.page.wait_for_timeout(600)
    place = world.get_attribute("transform")
    lab.page.mouse.wheel(0, 60)
    expect(world).not_to_have_attribute("transform", place)


def test_running_a_cell_again_or_deleting_it_frees_its_listeners(lab):
    def window_listeners():
        tools = lab.page.context.new_cdp_session(lab.page)
        window = tools.send("Runtime.evaluate", {"expression": "window"})["result"]["objectId"]
        return len(tools.send("DOMDebugger.getEventListeners", {"objectId": window})["listeners"])

    lab.run("s = gl.example(); unwatched = len(s._history._observers)")
    cell = lab.show("GraphView(s)").cell
    listeners = window_listeners()
    for _ in range(2):
        Canvas(lab.rerun(cell)).ready()
    lab.until("len(s._history._observers) == unwatched + 1")
    assert window_listeners() == listeners
    lab.clear()
    lab.until("len(s._history._observers) == unwatched")
    assert window_listeners() < listeners


def test_the_canvas_follows_the_dark_theme(lab, show):
    canvas = show()

    def lightness():
        image = Image.open(io.BytesIO(canvas.root.screenshot()))
        return np.asarray(image.convert("L")).mean()

    assert lightness() > 220
    lab.theme("dark")
    try:
        assert lightness() < 50
    finally:
        lab.theme("light")


@pytest.mark.parametrize("height", [400, 260])
def test_a_short_canvas_keeps_its_buttons_within_reach(lab, height):
    canvas = lab.show(f"GraphView(gl.example(), layout={{'height': '{height}px'}})")
    frame = canvas.root.bounding_box()
    for name in ("Help", "Full screen"):
        button = canvas.root.get_by_role("button", name=name)
        button.click(trial=True, timeout=10_000)
        assert button.bounding_box()["y"] + 26 < frame["y"] + frame["height"]


def test_a_legend_that_would_cover_the_opening_view_waits_until_it_is_needed(lab):
    canvas = lab.show(
        """
        view = GraphView(gl.example())
        view.layout.width = "330px"
        view
        """
    )
    legend = canvas.root.get_by_role("group", name="Legend")
    expect(legend).to_be_hidden()
    lab.value("setattr(view, 'colour_by', 'weight bytes')")
    expect(legend).to_be_visible()


def test_the_keys_reach_weights_edges_outputs_groups_and_the_menu(lab, show):
    canvas = show()
    canvas.click("conv1").press("w")
    assert lab.value("view.selection == [s['conv1'].inputs[1].node.name]")
    canvas.press("ArrowDown")
    assert lab.value("view.selection") == ["conv1"]
    canvas.press("e")
    assert lab.value("view.edge.tensor") == "conv1"
    canvas.press("ArrowDown")
    assert lab.value("view.selection") == ["bias1"]
    for key in "m", "Shift+F10":
        canvas.press(key)
        expect(canvas.root.get_by_role("menu")).to_be_visible()
        canvas.press("Escape")
    canvas.press("m").press("ArrowDown").press("ArrowDown").press("Enter")
    assert lab.value("str(s.history[0])") == 's.freeze("bias1")'
    canvas.click("softmax").press("ArrowDown")
    assert lab.value("view.output") == "probabilities"
    canvas.click("divide_std").press("Enter")
    expect(canvas.node("divide_std")).to_have_count(0)

    canvas.click("conv1", button="right")
    lab.page.evaluate("addEventListener('copy', event => window.copied = true, {capture: true, once: true})")
    lab.page.context.grant_permissions(["clipboard-read"])
    canvas.root.get_by_role("menuitem", name="Copy name").click()
    # Only this way of copying works over plain HTTP.
    assert lab.page.evaluate("async () => [window.copied, await navigator.clipboard.readText()]") == [
        True,
        "conv1",
    ]

    canvas.press("Escape").press("Escape")
    lab.page.keyboard.press("Shift+Enter")
    lab.until("not s.history")
