"""Drawing a graph as SVG, PNG or PDF."""
