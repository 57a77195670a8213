"""Removing, adding and folding input normalization."""
