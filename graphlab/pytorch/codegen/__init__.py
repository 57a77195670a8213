"""Writing a converted model as PyTorch source code."""
