"""A run's folder: the best network so far, the checkpoint to go on from, and the log."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from desmoke.network import weights
from desmoke.network.model import Design, Network, pretrained_network
from desmoke.training.recipe import Recipe
from smokekit.errors import SmokepairError
from smokekit.tables import write_csv
from smokekit.words import listed

CHECKPOINT, LOG, LOCK = "checkpoint.safetensors", "log.csv", "run.lock"


@dataclass
class TrainingProgress:
    """How far a run has come."""

    orders: dict[str, Any]
    """The recipe and the data, which must be the same to go on."""
    stage: int = 0
    step: int = 0
    seconds: float = 0.0
    best_psnr: float | None = None
    log: list[list[Any]] = field(default_factory=list)


@dataclass
class State:
    """All that a run needs to go on."""

    network: Network
    progress: TrainingProgress
    moments: dict[str, Tensor] = field(default_factory=dict)
    """The optimiser's tensors, as it was loaded."""

    def resume(self, optimiser: torch.optim.Optimizer) -> None:
        """Hand the loaded tensors to an optimiser."""
        stored = optimiser.state_dict()
        for name, tensor in self.moments.items():
            index, key = name.split(".")
            stored["state"].setdefault(int(index), {})[key] = tensor
        optimiser.load_state_dict(stored)
        self.moments = {}

    def store(self, folder: Path, optimiser: torch.optim.Optimizer | None) -> None:
        """Write the checkpoint and the log."""
        states = optimiser.state_dict()["state"] if optimiser else {}
        moments = {
            f"{at}.{key}": tensor for at, its in states.items() for key, tensor in its.items()
        }
        weights.save(folder / CHECKPOINT, self.network, moments, standing=asdict(self.progress))
        headings = ["stage", "step", "epoch", "minutes", "rate", "loss", "validation_psnr_y"]
        write_csv(folder / LOG, [headings, *self.progress.log])


def open_run(folder: Path, recipe: Recipe, data: list[tuple[str, int]]) -> State:
    """Return a run's last checkpoint, or a fresh start."""
    orders = json.loads(json.dumps(asdict(recipe) | {"data": data}))
    if (folder / CHECKPOINT).exists():
        network, moments, facts = weights.load(folder / CHECKPOINT)
        progress = TrainingProgress(**facts["standing"])
        if other := [
            key
            for key in orders
            if orders[key] != progress.orders.get(key, getattr(Recipe, key, None))
        ]:
            raise SmokepairError(
                f"{folder} holds a run with another {listed(other)}; "
                "repeat its command to go on, or name a new folder."
            )
        return State(network, progress, moments)
    if any(path.name != LOCK and path.suffix != ".partial" for path in folder.iterdir()):
        raise SmokepairError(f"{folder} holds other files; name a new or empty folder for the run.")
    torch.manual_seed(recipe.seed)
    patches = recipe.patch is not None
    if recipe.start_from:
        network = weights.load(Path(recipe.start_from))[0]
        if bool(network.design.transformer) != bool(recipe.backbone):
            raise SmokepairError(
                f"{recipe.start_from} has the other preset's shape; choose that preset."
            )
        network.design = replace(network.design, size=recipe.shape, patches=patches)
    elif recipe.backbone:
        network = pretrained_network(recipe.backbone, recipe.shape, patches)
    else:
        network = Network(Design(None, recipe.shape, patches))
    state = State(network, TrainingProgress(orders))
    state.store(folder, None)  # From here on, the folder is known as this run's.
    return state
