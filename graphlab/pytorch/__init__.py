"""PyTorch both ways. A graph is written as Python source; the module is that source, executed."""
