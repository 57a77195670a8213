"""Data sets of any size: reading them in batches, and running a model on each batch."""
