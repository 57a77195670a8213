"""`Session`, assembled from its groups of methods, and the functions that create one."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import openvino as ov

from graphlab.examples import MODEL
from graphlab.graph.graph import Graph
from graphlab.runtime.progress import in_notebook
from graphlab.session.check_methods import CheckMethods
from graphlab.session.deploy_methods import DeployMethods
from graphlab.session.edit_methods import EditMethods
from graphlab.session.file_methods import FileMethods
from graphlab.session.measure_methods import MeasureMethods
from graphlab.session.metadata_methods import MetadataMethods
from graphlab.session.normalization_methods import NormalizationMethods
from graphlab.session.precision_methods import PrecisionMethods
from graphlab.session.prune_methods import PruneMethods
from graphlab.session.query_methods import QueryMethods
from graphlab.session.save_methods import SaveMethods
from graphlab.session.surgery_methods import SurgeryMethods
from graphlab.session.text_methods import TextMethods
from graphlab.session.widget_import import import_after_this_cell, importing_widgets

if TYPE_CHECKING:
    from graphlab.widgets import Editor

import_after_this_cell()


class Session(
    QueryMethods,
    EditMethods,
    NormalizationMethods,
    CheckMethods,
    FileMethods,
    MeasureMethods,
    PruneMethods,
    SurgeryMethods,
    PrecisionMethods,
    DeployMethods,
    MetadataMethods,
    TextMethods,
    SaveMethods,
):
    """A model, and the edits made to it. `gl.load` makes one. In a notebook it displays as the editor.

    An edit is atomic: it is applied completely, or it raises an `EditError` and changes nothing.

    >>> s = gl.example()
    >>> s.replace("relu1", "Gelu")
    <Gelu 'relu1'>
    >>> s.compare().first_divergence
    <Gelu 'relu1'>
    """

    def editor(self) -> "Editor":
        """A new editor, which is what the session displays as. All open ones follow every edit.

        >>> editor = gl.example().editor()
        >>> editor.selection = ["conv1"]
        """
        from graphlab.widgets import Editor

        return Editor(self)

    def _ipython_display_(self) -> None:
        from graphlab.widgets import Editor

        Editor(self, transient=True, _empty=True)._ipython_display_()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from graphlab.widgets import Editor

        return Editor(self, transient=True)._repr_mimebundle_(**options)


def load(
    source: Any,
    *,
    weights: str | os.PathLike[str] | Literal[False] | None = None,
    shapes: Mapping[str, Any] | None = None,
    example_input: Any = None,
    extensions: Any = (),
    mmap: bool = False,
    restore: bool | int = False,
) -> Session:
    """Open a model, with its input normalization frozen. The source is never changed.

    `source` is a path (IR, ONNX, TFLite, TensorFlow, Paddle, hipDNN JSON or `.graphlab`), an `ov.Model`, or a
    `torch.nn.Module` with an `example_input`. `weights` names an IR's `.bin` if it is not beside the `.xml`.
    `weights=False` opens any well-formed `.xml` for viewing only. `shapes` is `{input: shape}`, applied while
    converting, which some ONNX files need.
    `extensions` are OpenVINO extensions for custom operators. `mmap` loads faster, but nothing else may then
    write to the weights file. `restore` brings back the most recent unsaved session of this file, or with 2
    the one before it, and so on.

    >>> gl.example().export("fruit.xml")
    >>> gl.load("fruit.xml").inputs
    [<Tensor 'image' f32 [?, 3, 32, 32]>]
    """
    late = in_notebook()
    with importing_widgets() as meanwhile:
        session = Session._load(
            source, weights, example_input, extensions, mmap, restore, shapes, meanwhile, late
        )
    if not late:
        # Without a first paint to wait for, this is better done now than in the first edit.
        session._history.keep_loaded()
    return session


def example() -> Session:
    """A session on the bundled model: a small classifier of fruit, with its normalization baked in.

    >>> gl.example().normalizations[0].channel_order
    (2, 1, 0)
    """
    return Session(Graph(ov.Core().read_model(MODEL)), MODEL.name)
