"""Muon: momentum whose steps are made orthogonal. It learns most from an hour of a CPU.

Torch's own takes no convolution kernels, and works in a precision that CPUs are slow at.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.92
_DECAY = 0.04
_QUINTIC = (3.4445, -4.775, 2.0315)  # The Newton–Schulz coefficients of Jordan et al., 2024.


class Muon:
    """For the kernels of hidden layers."""

    def __init__(self, kernels: Iterable[Tensor]) -> None:
        self._momenta = {kernel: torch.zeros_like(kernel) for kernel in kernels}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Move each kernel against its gradient."""
        for kernel, momentum in self._momenta.items():
            if kernel.grad is None:
                continue
            momentum.lerp_(kernel.grad, 1 - _MOMENTUM)
            step = kernel.grad.lerp(momentum, _MOMENTUM).flatten(1)
            step /= step.norm() + 1e-8
            for _ in range(4):
                gram = step @ step.T
                step = _QUINTIC[0] * step + (_QUINTIC[1] * gram + _QUINTIC[2] * gram @ gram) @ step
            kernel.mul_(1 - rate * _DECAY).sub_(step.view(kernel.shape), alpha=rate)
