"""The editor and its parts, each usable alone."""

from graphlab.widgets.view import GraphView

__all__ = ["GraphView"]
