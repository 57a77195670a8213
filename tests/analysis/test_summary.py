import io
import json
from html.parser import HTMLParser

import numpy as np
import openvino.opset13 as ops
import pytest
from PIL import Image

import graphlab as gl
from graphlab.analysis.summary import info
from graphlab.analysis.tensor_stats import feature_maps, statistics
from graphlab.runtime import memory


@pytest.fixture
def residual(build):
    """A product with a weight used twice, and a skip connection. x takes 80 bytes, and `wide` 240."""

    def network(x):
        weight = ops.constant(np.ones((10, 30), np.float32), name="w")
        wide = ops.relu(ops.matmul(x, weight, False, False, name="wide"), name="relu")
        return ops.add(ops.matmul(wide, weight, False, True, name="narrow"), x, name="skip")

    return build(network, x=[2, 10])


def test_the_summary_counts_a_shared_weight_once(residual):
    summary = residual.summary()
    assert summary.rows[0] == ("MatMul", 2, 300, 1200, 320, 1200)
    assert (summary.operators, summary.parameters, summary.multiply_adds) == (4, 300, 1200)
    assert not summary.dynamic and "Total" in str(summary) and "<table" in summary._repr_html_()


def test_the_peak_counts_what_a_skip_connection_keeps_alive(residual):
    assert memory.peak_activations(residual._graph) == ((80 + 240 + 240, True), "relu")


def test_a_selection_has_a_cost_and_bytes_that_cross_its_boundary(residual):
    graph = residual._graph
    assert memory.cost(graph, ["wide", "relu"]) == (2, 300, 1200, 600, (480, True))
    assert memory.crossing(graph, ["skip", "narrow"]) == ((240 + 80, True), (80, True))


def test_a_dynamic_axis_counts_as_one_and_says_so(s):
    assert str(memory.crossing(s._graph, ["bgr_to_rgb"])[0]) == "at least 12.3 kB"
    assert "Dynamic axes count as 1" in str(s.summary())


def test_compressed_weights_count_as_stored(shared):
    path = shared / "opens/face-detection-adas-0001.v11-int8.xml"
    summary = gl.load(path).summary()
    assert summary.weight_bytes == pytest.approx(path.with_suffix(".bin").stat().st_size, 0.05)
    assert summary.parameters == pytest.approx(1.053e6, 0.02)
    assert 2 * summary.multiply_adds == pytest.approx(2.835e9, 0.02)


def test_the_summary_follows_edits_and_leaves_out_dangling_nodes(s):
    before = s.summary()
    s.add("Abs", "relu1")
    assert s.summary() == before
    s.remove("relu1")
    assert s.summary().operators == before.operators - 1


def test_printing_a_session_gives_its_interface_and_normalization(s):
    text = str(s)
    assert "image  f32 [?, 3, 32, 32]" in text and "probabilities  f32 [?, 8]" in text
    assert "123.675" in text and "4 Convolution" in text and len(text.splitlines()) < 10


def test_info_gives_each_output_of_a_node_with_its_size(build):
    s = build(lambda x: ops.topk(x, 2, 1, "max", "value", name="best").outputs(), x=[3, 5])
    facts = json.loads(json.dumps(info(s._graph, s.normalizations)))
    sizes = [(t["name"], t["type"], t["shape"], t["bytes"]) for t in facts["inputs"] + facts["outputs"]]
    assert sizes == [
        ("x", "f32", [3, 5], 60),
        ("output_0", "f32", [3, 2], 24),
        ("output_1", "i32", [3, 2], 24),
    ]
    assert facts["nodes"][0]["outputs"] == facts["outputs"]


def test_names_stay_text_in_every_report(s):
    class Page(HTMLParser):
        def __init__(self, html):
            super().__init__()
            self.tags, self.text = set(), ""
            self.feed(html)

        def handle_starttag(self, tag, attrs):
            self.tags.add(tag)

        def handle_data(self, data):
            self.text += data

    name = "<img src=x onerror=\"a('&lt;')\">"
    s.set_attrs("conv1", pads_begin=[2, 2], pads_end=[0, 0])
    for number, node in enumerate(s.nodes):
        s.rename(node, f"{name}{number}")
    s.rename("probabilities", name)
    for report in s.summary(), s.diff(), s.compare(), s.profile():
        page = Page(report._repr_html_())
        assert name.partition("'")[0] in page.text and "&lt;" in page.text
        assert page.tags <= {"div", "table", "thead", "tbody", "tfoot", "tr", "th", "td", "span"}


def test_control_characters_in_a_name_do_not_reach_the_terminal(build):
    s = build(ops.abs, **{"a\x1b[2J\nb": [1]})
    assert r"a\x1b[2J\nb" in str(s)


def test_statistics_are_those_of_numpy_without_the_values_that_are_not_finite():
    finite = np.random.default_rng(0).normal(size=2_500_000).clip(0)
    found = statistics(np.append(finite, [np.nan, np.inf]), bins=8)
    assert found[:3] == (finite.size + 2, (finite == 0).sum(), 2)
    assert found[3:7] == pytest.approx((0, finite.max(), finite.mean(), finite.std()))
    assert found.counts == np.histogram(finite, 8)[0].tolist()


@pytest.mark.parametrize(
    "array", [np.zeros(0), np.full(3, np.nan), np.ones((), bool), np.array([-1e308, 1e308])]
)
def test_statistics_of_odd_arrays_count_every_value(array):
    found = statistics(array)
    assert sum(found.counts) + found.not_finite == array.size


def test_feature_maps_show_each_channel_in_either_layout():
    maps = np.stack([np.full((5, 5), value) for value in (1.0, -1.0)])[None]
    for array in maps, maps.transpose(0, 2, 3, 1):
        png, shown, channels = feature_maps(array)
        picture = Image.open(io.BytesIO(png))
        (red, _, blue, _), right = picture.getpixel((0, 0)), picture.getpixel((picture.width - 1, 0))
        assert (shown, channels) == (2, 2) and red > blue and right[0] < right[2]
    assert feature_maps(np.ones((1, 10))) is None and feature_maps(np.ones((1, 10, 1, 1))) is None
