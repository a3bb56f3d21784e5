"""Runs the meter's networks in torch, batched, on the best device there is."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from smokekit.arrays import Picture
from smokekit.errors import SmokepairError
from smokekit.meter.maps import Map
from smokekit.meter.network import WEIGHTS, Networks, as_batch
from smokekit.parallel import WORKERS
from smokekit.torch_device import best_device, exclusive_use


def _single_threaded_pool(workers: int) -> ThreadPoolExecutor:
    """Return threads in which torch uses one core. The rest of the program keeps its cores."""
    usual, all_started = torch.get_num_threads(), threading.Barrier(workers)

    def use_one_core(_: int) -> None:
        torch.get_num_threads()  # A thread takes the program's number at its first call.
        all_started.wait()
        torch.set_num_threads(1)

    pool = ThreadPoolExecutor(workers, "meter")
    list(pool.map(use_one_core, range(workers)))
    torch.set_num_threads(usual)
    return pool


class Engine:
    """The loaded networks. They take small BGR pictures, all of one size."""

    def __init__(self, device: str) -> None:
        self.device = device
        self._networks = Networks().eval()
        try:
            self._networks.load_state_dict(load_file(WEIGHTS))
        except (OSError, SafetensorError) as error:
            raise SmokepairError(
                f"The meter cannot start: {WEIGHTS} is unreadable. Install Smokepair again."
            ) from error
        torch.nn.Module.to(self._networks, device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        # Reduced precision would let a GPU and a CPU decide a borderline frame differently.
        torch.backends.cudnn.allow_tf32 = False
        # Pictures this small run about twice as fast a batch to each core as split across cores.
        self._batch, workers = (4, WORKERS) if device == "cpu" else (128, 1)
        self._pool = _single_threaded_pool(workers)

    def pair_maps(self, frames: Sequence[Picture], references: Sequence[Picture]) -> NDArray[Any]:
        """Return (frames, len(Map), rows, columns)."""

        def run(batch: Tensor, known: Tensor) -> Tensor:
            maps = self._networks.pair(batch, known)
            return torch.cat([maps[:, : Map.SMOKE], maps[:, Map.SMOKE :].sigmoid()], 1)

        return self._in_batches(run, frames, references)

    def single_frame_densities(self, frames: Sequence[Picture]) -> NDArray[Any]:
        """Return the density to expect of each frame, judged without a reference."""
        return self._in_batches(
            lambda batch: self._networks.single_frame(batch).sigmoid().prod(1), frames
        )

    def _in_batches(self, run: Callable[..., Tensor], *sides: Sequence[Picture]) -> NDArray[Any]:
        def run_batch(start: int) -> NDArray[Any]:
            stacks = (np.stack(side[start : start + self._batch]) for side in sides)
            with torch.inference_mode(), exclusive_use(self.device):
                return (
                    run(*(as_batch(torch.from_numpy(stack).to(self.device)) for stack in stacks))
                    .cpu()
                    .numpy()
                )

        return np.concatenate(list(self._pool.map(run_batch, range(0, len(sides[0]), self._batch))))


@cache
def shared_engine() -> Engine:
    """Return the process's one engine."""
    return Engine(best_device())
