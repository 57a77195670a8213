"""Modules that the first release pickled refer to `InOpenVINO` by this path."""

from graphlab.pytorch.to_torch.fallback import InOpenVINO as InOpenVINO
