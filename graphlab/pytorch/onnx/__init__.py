"""Exporting ONNX through PyTorch."""
