"""Where networks run."""

import os
import threading
from contextlib import AbstractContextManager, nullcontext

import torch

from smokekit.errors import SmokepairError

_mps_lock = threading.RLock()


def best_device() -> str:
    """Return "cuda", "mps" or "cpu": the one that SMOKEPAIR_DEVICE names, or else the fastest."""
    if (chosen := os.environ.get("SMOKEPAIR_DEVICE", "").strip().lower()) == "cpu":
        return chosen
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    usable = [*(name for name, is_there in found.items() if is_there), "cpu"]
    if chosen and chosen not in usable:
        raise SmokepairError(f"There is no device “{chosen}” here; choose {' or '.join(usable)}.")
    return chosen or usable[0]


def exclusive_use(device: str) -> AbstractContextManager[object]:
    """Return what to hold while using a device. Two threads on Apple's GPU abort the process."""
    return _mps_lock if device == "mps" else nullcontext()
