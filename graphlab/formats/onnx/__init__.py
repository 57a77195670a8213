"""Writing ONNX: a patch of the file that the model came from, or a new file."""
