"""The editor and its parts, each usable alone."""

from graphlab.widgets.editor import Editor
from graphlab.widgets.view import GraphView

__all__ = ["Editor", "GraphView"]
