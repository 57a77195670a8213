"""A graph editor for OpenVINO models that lives in a Jupyter notebook."""

import os

# Importing OpenVINO sends a usage event to Intel unless this is set first.
os.environ.setdefault("OPENVINO_TELEMETRY_OPTOUT", "1")

from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.diff import Diff
from graphlab.edits.edit import Edit
from graphlab.errors import (
    EditError,
    ExportError,
    FrozenError,
    GraphlabError,
    GraphlabWarning,
    LoadError,
    NotFoundError,
    RunError,
)
from graphlab.examples import example_data
from graphlab.graph.handles import Node, Subgraph, Tensor
from graphlab.normalization.normalization import Normalization
from graphlab.session import Session, example, load

__all__ = [
    "Comparison",
    "Diff",
    "Edit",
    "EditError",
    "ExportError",
    "FrozenError",
    "GraphlabError",
    "GraphlabWarning",
    "LoadError",
    "Node",
    "Normalization",
    "NotFoundError",
    "RunError",
    "Session",
    "Subgraph",
    "Tensor",
    "example",
    "example_data",
    "load",
]
