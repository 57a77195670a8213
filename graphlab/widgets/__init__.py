"""The editor and its parts, each usable alone."""

from graphlab.widgets.compare_panel import ComparePanel
from graphlab.widgets.editor import Editor
from graphlab.widgets.history_panel import HistoryPanel
from graphlab.widgets.inspector import Inspector
from graphlab.widgets.normalization_panel import NormalizationPanel
from graphlab.widgets.view import GraphView

__all__ = ["ComparePanel", "Editor", "GraphView", "HistoryPanel", "Inspector", "NormalizationPanel"]
