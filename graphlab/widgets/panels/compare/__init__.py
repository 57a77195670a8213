"""The Compare tab: one run of two models, scores on a data set, and the harm of removing nodes."""

from graphlab.widgets.panels.compare.panel import ComparePanel

__all__ = ["ComparePanel"]
