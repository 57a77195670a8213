"""Quantizing a model, and changing the precision of some of its nodes."""
