"""The processes that `torchrun` starts, or one alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import distributed, nn

from smokekit.torch_device import best_device


@dataclass(frozen=True)
class ProcessGroup:
    """This process's place. The first one alone writes files."""

    rank: int
    size: int
    device: torch.device

    def agree(self, value: Any) -> Any:
        """Return the first process's value in every process."""
        held = [value]
        if self.size > 1:
            distributed.broadcast_object_list(held)
        return held[0]

    def share(self, network: nn.Module) -> nn.Module:
        """Return a network whose gradients are averaged over the processes."""
        return nn.parallel.DistributedDataParallel(network) if self.size > 1 else network


@contextmanager
def joined() -> Iterator[ProcessGroup]:
    """Join the others, if there are any."""
    size, device = int(os.environ.get("WORLD_SIZE", "1")), torch.device(best_device())
    if size == 1:
        yield ProcessGroup(0, 1, device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    else:
        device = torch.device("cpu")
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield ProcessGroup(distributed.get_rank(), size, device)
    finally:
        distributed.destroy_process_group()
