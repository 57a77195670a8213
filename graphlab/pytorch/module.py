"""Modules that the first release pickled refer to `blank` by this path."""

from graphlab.pytorch.to_torch.module import blank as blank
