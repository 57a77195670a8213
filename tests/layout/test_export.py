from xml.etree import ElementTree

import graphviz
import numpy as np
import pygraphviz
import pytest
from PIL import Image

import graphlab as gl
from tests.layout.samples import ODD_NAMES, branching, chain, transformer


def words(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter() if element.tag.endswith("text")]


def test_a_drawing_fits_a_slide_and_names_every_node(tmp_path):
    s = gl.example()
    s.draw(tmp_path / "fruit.svg")
    svg = (tmp_path / "fruit.svg").read_bytes()
    root = ElementTree.fromstring(svg)
    assert 1.2 < int(root.get("width")) / int(root.get("height")) < 2.4
    names = {node.name for node in s.nodes if node.type != "Constant"}
    assert names | {"Input normalization", "frozen", "Activation"} <= set(words(svg))


def test_a_png_shows_the_normalization_in_green(tmp_path):
    def green(s):
        s.draw(tmp_path / "fruit.PNG")
        red, green, _ = np.asarray(Image.open(tmp_path / "fruit.PNG").convert("RGB"), int).T
        return ((green - red > 8) & (green > _)).mean()

    s = gl.example()
    assert green(s) > 0.03
    s.remove_normalization()
    assert green(s) < 0.002


def test_a_pdf_is_written_for_a_model_with_stubs(tmp_path):
    gl.load(transformer()).draw(tmp_path / "layers.pdf")
    assert (tmp_path / "layers.pdf").read_bytes().startswith(b"%PDF")


def test_another_suffix_is_rejected(tmp_path):
    with pytest.raises(gl.ExportError, match=r"\.svg, \.png or \.pdf"):
        gl.example().draw(tmp_path / "fruit.gif")
    assert not list(tmp_path.iterdir())


def test_a_digraph_has_every_operator_and_edge_and_a_cluster_for_each_group():
    dot = gl.example().to_graphviz()
    assert isinstance(dot, graphviz.Digraph)
    parsed = pygraphviz.AGraph(string=dot.source)
    names = {node: node.attr["tooltip"] for node in parsed}
    edges = {(names[source], names[target]) for source, target in parsed.edges()}
    assert len(edges) == 24
    assert {("pool1", "skip"), ("bias3", "skip")} <= edges
    (cluster,) = parsed.subgraphs()
    assert {names[node] for node in cluster} == {"bgr_to_rgb", "subtract_mean", "divide_std"}
    assert {"If", "then", "else"} <= set(
        words(gl.load(branching()).to_graphviz()._repr_mimebundle_()["image/svg+xml"])
    )


@pytest.mark.parametrize("name", ODD_NAMES)
def test_odd_names_stay_text(name, tmp_path):
    model = chain(["first", "second"])
    model.output(0).set_names({name})
    s = gl.load(model)
    shown = name.replace("\n", " ").replace("\x07", " ")[-31:]
    s.draw(tmp_path / "odd.svg")
    s.draw(tmp_path / "odd.png")
    for svg in ((tmp_path / "odd.svg").read_bytes(), s.to_graphviz()._repr_mimebundle_()["image/svg+xml"]):
        assert any(text.replace("\xa0", " ").endswith(shown) for text in words(svg))
