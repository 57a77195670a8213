"""Structured pruning: finding coupled channels, ranking them, and removing them."""
