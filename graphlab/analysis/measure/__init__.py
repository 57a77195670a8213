"""Measuring a model on a data set: its score, the effect of each edit, and its activations."""
