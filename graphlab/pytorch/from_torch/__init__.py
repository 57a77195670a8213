"""Converting a PyTorch module to an OpenVINO model."""
