"""Conversion to and from PyTorch. A graph becomes Python source, which is executed to get the module."""
