"""Fourier transforms. OpenVINO stores complex numbers along a last axis of size 2."""

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.to_torch.operators.templates import Translation, calls


def as_complex(x: Tensor) -> Tensor:
    return torch.complex(x[..., 0], x[..., 1])


def dft(x: Tensor, axes: list[int], sizes: list[int] | None = None) -> Tensor:
    return torch.view_as_real(torch.fft.fftn(as_complex(x), sizes, axes))


def inverse_dft(x: Tensor, axes: list[int], sizes: list[int] | None = None) -> Tensor:
    return torch.view_as_real(torch.fft.ifftn(as_complex(x), sizes, axes))


def real_dft(x: Tensor, axes: list[int], sizes: list[int] | None = None) -> Tensor:
    return torch.view_as_real(torch.fft.rfftn(x, sizes, axes))


def inverse_real_dft(x: Tensor, axes: list[int], sizes: list[int] | None = None) -> Tensor:
    signal = as_complex(x)
    if sizes and sizes[-1] == -1:
        sizes = [*sizes[:-1], 2 * (signal.shape[axes[-1]] - 1)]
    return torch.fft.irfftn(signal, sizes, axes)


def short_time_dft(x: Tensor, window: Tensor, size: int, step: int, *, transpose_frames: bool) -> Tensor:
    spare = size - window.shape[0]
    spectra = torch.fft.rfft(x.unfold(-1, size, step) * F.pad(window, [spare // 2, spare - spare // 2]))
    return torch.view_as_real(spectra.mT if transpose_frames else spectra)


def inverse_short_time_dft(
    x: Tensor,
    window: Tensor,
    size: int,
    step: int,
    length: int | None = None,
    *,
    center: bool,
    normalized: bool,
) -> Tensor:
    """Unlike `torch.istft`, this gives zeros where no window reaches."""
    spare, count = size - window.shape[0], x.shape[-2]
    window = F.pad(window, [spare // 2, spare - spare // 2])
    frames = torch.fft.irfft(as_complex(x).mT, size, norm="ortho" if normalized else None) * window
    places = (
        torch.arange(count, device=x.device)[:, None] * step + torch.arange(size, device=x.device)
    ).flatten()
    total = (count - 1) * step + size
    signal = x.new_zeros(*x.shape[:-3], total).index_add(-1, places, frames.flatten(-2))
    energy = x.new_zeros(total).index_add(0, places, window.square().repeat(count))
    margin = size // 2 if center else 0
    end = -margin if length is None else length + margin - total
    return F.pad(signal / torch.where(energy == 0, 1, energy), [-margin, end])


OPERATORS: dict[str, Translation] = {
    "DFT 7": calls(dft),
    "IDFT 7": calls(inverse_dft),
    "IRDFT 9": calls(inverse_real_dft),
    "ISTFT 16": calls(inverse_short_time_dft),
    "RDFT 9": calls(real_dft),
    "STFT 15": calls(short_time_dft),
}
