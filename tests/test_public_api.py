"""The public API is a promise. A name added here can never be taken back."""

import inspect
import subprocess
import sys
from functools import cached_property

import pytest

import graphlab as gl
import graphlab.widgets

FUNCTIONS = "load example example_data images"
CLASSES = "Session Node Tensor Subgraph Normalization Edit Comparison Diff Evaluation Ablation Pruning"
ERRORS = "GraphlabError LoadError NotFoundError EditError FrozenError RunError ExportError GraphlabWarning"
WIDGETS = "Editor GraphView Inspector LayersPanel NormalizationPanel HistoryPanel ComparePanel"
SESSION = """
    nodes inputs outputs find match between subgraph graph summary editor to_graphviz draw copy
    normalizations declared_normalization freeze unfreeze
    remove_normalization add_normalization fold_normalization
    remove replace insert add connect set_attrs set_value rename add_output remove_output cut split append
    reshape fix_input fold_constants remove_unused undo redo history transaction script
    run compare diff profile export to_openvino to_torch load_weights save
    checkpoint checkout checkpoints apply evaluate ablate statistics
    blocks prune coupled fuse_normalization add_batch_norm reinitialize quantize set_precision generate
    metadata set_metadata
    add_preprocessing unsupported
"""


def public_objects():
    for package in gl, graphlab.widgets:
        for name in package.__all__:
            value = getattr(package, name)
            yield pytest.param(value, id=name)
            for member, method in vars(value).items():
                if inspect.isfunction(method) and not member.startswith("_") and package is gl:
                    yield pytest.param(method, id=f"{name}.{member}")


def test_the_packages_export_exactly_the_promised_names():
    assert sorted(gl.__all__) == sorted(f"{FUNCTIONS} {CLASSES} {ERRORS}".split())
    assert sorted(graphlab.widgets.__all__) == sorted(WIDGETS.split())


def test_a_session_has_exactly_the_promised_members():
    assert {name for name in dir(gl.example()) if not name.startswith("_")} == set(SESSION.split())


def test_the_values_that_a_session_gives_have_their_promised_members():
    s = gl.example()
    promised = [
        (s["conv1"], "name type version attrs inputs outputs scope parent frozen"),
        (s.inputs[0], "name node index dtype shape nbytes consumers value"),
        (s.subgraph(["conv1"]), "nodes inputs outputs"),
        (
            s.normalizations[0],
            "nodes inputs outputs kind frozen input channel_order mean std exact apply code",
        ),
        (s.compare(), "equal max_error outputs first_divergence"),
        (s.diff(), "added removed changed"),
    ]
    for value, members in promised:
        assert set(members.split()) <= set(dir(value)), type(value)


@pytest.mark.parametrize("value", list(public_objects()))
def test_a_public_name_has_a_docstring_with_an_example(value):
    assert ">>>" in (value.__doc__ or "")


def test_every_public_property_has_a_docstring():
    undocumented = [
        f"{name}.{member}"
        for name in CLASSES.split()
        for member, value in vars(getattr(gl, name)).items()
        if isinstance(value, property | cached_property) and not member.startswith("_") and not value.__doc__
    ]
    assert undocumented == []


def test_importing_loading_and_editing_need_neither_torch_nor_widgets():
    program = """
import sys, graphlab as gl
gl.example().remove_normalization()
print(*{"torch", "ipywidgets", "anywidget"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == []
