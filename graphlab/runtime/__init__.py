"""Running a model: its inputs, and the worker process that computes."""
