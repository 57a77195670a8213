"""The methods of a `Session` that read and edit the model's metadata."""

from typing import Any

from graphlab.analysis.metadata import Metadata
from graphlab.edits.ops.set_metadata import set_metadata
from graphlab.edits.registry import edit_op
from graphlab.graph.metadata import read_metadata
from graphlab.session.load import LoadMethods


class MetadataMethods(LoadMethods):
    @property
    def metadata(self) -> Metadata:
        """The model's `rt_info`, or ONNX's `metadata_props`, as a read-only mapping from key to text.

        >>> gl.example().metadata["model_info/labels"].split()[:3]
        ['apple', 'plum', 'orange']
        """
        return Metadata(read_metadata(self._graph.model))

    @edit_op
    def set_metadata(self, key: str, value: Any) -> None:
        """Set one key of the metadata to a string, a number, a bool or a list. `None` deletes the key.

        A list is joined with spaces, as Model API reads it. A space inside an item becomes an underscore.

        >>> s = gl.example()
        >>> s.set_metadata("model_info/labels", ["red apple", "plum"])
        >>> s.metadata["model_info/labels"]
        'red_apple plum'
        """
        set_metadata(self._history, key, value, onnx=self._onnx_source is not None)
