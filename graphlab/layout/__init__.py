"""Turns a graph into a scene, which the canvas and the image export draw. `view_state.py` runs the steps."""
