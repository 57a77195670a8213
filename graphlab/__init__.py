"""A graph editor for OpenVINO models that lives in a Jupyter notebook."""

import os

# OpenVINO and NNCF send usage events to Intel unless these are set before their import.
os.environ.setdefault("OPENVINO_TELEMETRY_OPTOUT", "1")
os.environ.setdefault("NNCF_CI", "1")

from graphlab.analysis.compare.result import Comparison
from graphlab.analysis.diff import Diff
from graphlab.analysis.measure.ablate import Ablation
from graphlab.analysis.measure.evaluate import Evaluation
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
from graphlab.pruning.result import Pruning
from graphlab.runtime.inputs.images import images
from graphlab.session import Session, example, load

__all__ = [
    "Ablation",
    "Comparison",
    "Diff",
    "Edit",
    "EditError",
    "Evaluation",
    "ExportError",
    "FrozenError",
    "GraphlabError",
    "GraphlabWarning",
    "LoadError",
    "Node",
    "Normalization",
    "NotFoundError",
    "Pruning",
    "RunError",
    "Session",
    "Subgraph",
    "Tensor",
    "example",
    "example_data",
    "images",
    "load",
]
