"""Every use of PyTorch's private attributes. Check these when PyTorch is upgraded."""

from typing import Any

from torch import nn


def unwrap(module: Any) -> nn.Module:
    """The module inside `torch.compile` and the parallel wrappers, which prefix its state dict's keys."""
    if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return unwrap(module.module)
    # `torch.compile` has no public way to get the original module.
    return unwrap(module._orig_mod) if hasattr(module, "_orig_mod") else module


def copy_members(module: nn.Module) -> nn.Module:
    """A plain module with the same submodules, parameters and buffers. The public iterators skip None."""
    copy = nn.Module()
    vars(copy).update({key: dict(vars(module)[key]) for key in ("_modules", "_parameters", "_buffers")})
    return copy


def exposes_parameters(script: Any) -> bool:
    """False after `torch.jit.freeze`, which also removes `training`, and for packed, quantized weights."""
    # Only the C++ object shows which attributes were compiled.
    parts = [part._c for part in script.modules()]
    return parts[0].hasattr("training") and not any(part.hasattr("_packed_params") for part in parts)
