"""Converting an OpenVINO model to a trainable PyTorch module."""
