"""The widget that shows the graph."""
