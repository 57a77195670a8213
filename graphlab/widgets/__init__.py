"""The editor and its parts. Each part also works alone."""

from graphlab.graph.garbage import gc_paused

# The first editor waits for these imports.
with gc_paused():
    from graphlab.widgets.canvas.view import GraphView
    from graphlab.widgets.editor import Editor
    from graphlab.widgets.panels.compare import ComparePanel
    from graphlab.widgets.panels.history import HistoryPanel
    from graphlab.widgets.panels.inspector import Inspector
    from graphlab.widgets.panels.layers import LayersPanel
    from graphlab.widgets.panels.normalization import NormalizationPanel

__all__ = [
    "ComparePanel",
    "Editor",
    "GraphView",
    "HistoryPanel",
    "Inspector",
    "LayersPanel",
    "NormalizationPanel",
]
