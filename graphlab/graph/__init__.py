"""The model as a graph of named nodes: the index, handles on it, and questions about it."""
