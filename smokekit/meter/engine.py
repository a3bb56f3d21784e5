"""Runs the meter's networks: on a GPU through torch, and on a CPU through ONNX Runtime."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smokekit.arrays import Picture
from smokekit.errors import SmokepairError
from smokekit.parallel import in_order

WEIGHTS = Path(__file__).with_name("weights.safetensors")
GRAPHS = {name: WEIGHTS.with_name(f"{name}.onnx") for name in ("pair", "single_frame")}
"""The same networks for ONNX Runtime, which starts in a tenth of torch's time."""

Run = Callable[..., NDArray[Any]]
"""Takes one stack of small BGR pictures for each input of a network."""


def _unreadable(path: Path) -> SmokepairError:
    return SmokepairError(f"The meter cannot start: {path} is unreadable. Install Smokepair again.")


def through_onnx(name: str) -> Run:
    """Return a network that runs on the calling thread. Many threads may call it at once."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or the library would report to its makers.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(
            GRAPHS[name].read_bytes(), options, ["CPUExecutionProvider"]
        )
    except Exception as error:  # The library's errors share no other class.
        raise _unreadable(GRAPHS[name]) from error
    names = [its.name for its in session.get_inputs()]
    return lambda *stacks: np.asarray(session.run(None, dict(zip(names, stacks, strict=True)))[0])


def through_torch(name: str, device: str) -> Run:
    """Return a network that runs on any of torch's devices."""
    import torch
    from safetensors import SafetensorError

    from smokekit.meter.network import on_bytes
    from smokekit.torch_device import exclusive_use

    try:
        network = on_bytes(WEIGHTS)[name].to(device)
    except (OSError, SafetensorError) as error:
        raise _unreadable(WEIGHTS) from error
    # Reduced precision would let a GPU and a CPU decide a borderline frame differently.
    torch.backends.cudnn.allow_tf32 = False

    def run(*stacks: NDArray[Any]) -> NDArray[Any]:
        with torch.inference_mode(), exclusive_use(device):
            return np.asarray(network(*(torch.from_numpy(its).to(device) for its in stacks)).cpu())

    return run


class Engine:
    """The loaded networks. They take small BGR pictures, all of one size."""

    def __init__(self, device: str) -> None:
        self.device = device
        load = through_onnx if device == "cpu" else partial(through_torch, device=device)
        self._pair, self._single_frame = load("pair"), load("single_frame")
        self._batch = 1 if device == "cpu" else 128

    def pair_maps(self, frames: Sequence[Picture], references: Sequence[Picture]) -> NDArray[Any]:
        """Return (frames, len(Map), rows, columns)."""
        return self._in_batches(self._pair, frames, references)

    def single_frame_densities(self, frames: Sequence[Picture]) -> NDArray[Any]:
        """Return the density to expect of each frame, judged without a reference."""
        return self._in_batches(self._single_frame, frames)

    def _in_batches(self, run: Run, *sides: Sequence[Picture]) -> NDArray[Any]:
        jobs = [
            partial(run, *(np.stack(side[start : start + self._batch]) for side in sides))
            for start in range(0, len(sides[0]), self._batch)
        ]
        return np.concatenate(list(in_order(jobs)) if len(jobs) > 4 else [job() for job in jobs])


@cache
def shared_engine() -> Engine:
    """Return the process's one engine. Where there can be no GPU, torch is not even asked."""
    chosen = os.environ.get("SMOKEPAIR_DEVICE", "").strip().lower()
    if chosen == "cpu" or not (chosen or shutil.which("nvidia-smi") or sys.platform == "darwin"):
        return Engine("cpu")
    from smokekit.torch_device import best_device

    return Engine(best_device())
