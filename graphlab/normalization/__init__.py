"""Normalization: finding every kind, explaining it, and removing, adding or folding that of an input."""
