"""The normalization of a model's inputs."""
