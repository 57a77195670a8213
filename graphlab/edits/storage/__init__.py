"""Edits and models as values that hold no operator of a live graph, for copies, files and the autosave."""
