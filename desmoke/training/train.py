"""The training loop: a stage on the data, and then one of fine-tuning."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor, nn

from desmoke.network import weights
from desmoke.network.learned import Learned
from desmoke.network.model import as_tensor, restore
from desmoke.scoring.metrics import luma, psnr
from desmoke.training.distributed import ProcessGroup, joined
from desmoke.training.examples import Example, Examples
from desmoke.training.recipe import SMOKE_MAP_WEIGHT, Recipe
from desmoke.training.state import LOCK, State, TrainingProgress, open_run
from smokekit.errors import SmokepairError
from smokekit.parallel import in_order

CHECKPOINT_EVERY_S = 60.0

_STAGES = ("Training", "Fine-tuning")
_LAST_RATE_SHARE = 0.01
_MOST_GRADIENT = 1.0


def train(
    data: str,
    folder: Path,
    recipe: Recipe,
    fine_tune: str | None = None,
    mixed: bool | None = None,
    tell: Callable[[str], None] = print,
    checkpoint_every_s: float = CHECKPOINT_EVERY_S,
) -> None:
    """Train into a new folder, or go on in one. Precision is `mixed` by default on a GPU."""
    with joined() as group, ExitStack() as stack:
        if recipe.batch % group.size:
            raise SmokepairError(
                f"A batch of {recipe.batch} cannot be shared among {group.size} processes."
            )
        stages = [(Examples(data, recipe), recipe.epochs)]
        stages += (
            [(Examples(fine_tune, recipe, True), recipe.fine_tune_epochs)] if fine_tune else []
        )
        state = None
        if not group.rank:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(folder / LOCK, timeout=0))
            except Timeout as error:
                raise SmokepairError(f"Another program is training in {folder}.") from error
            names = [Path(source).resolve().name for source in (data, fine_tune) if source]
            state = open_run(
                folder,
                recipe,
                [(name, stage.per_epoch) for name, (stage, _) in zip(names, stages, strict=True)],
            )
            tell(
                f"Going on from step {state.progress.step:,}."
                if state.progress.step
                else f"Training on {group.device}."
            )
        state = group.agree(state)
        mixed = group.device.type == "cuda" if mixed is None else mixed
        trainer = _Trainer(state, group, recipe, folder, mixed, tell, checkpoint_every_s)
        for examples, epochs in stages[state.progress.stage :]:
            trainer.run_stage(examples, epochs, keep=bool(fine_tune) and not state.progress.stage)
        if not group.rank:
            tell(f"The network is in {folder / weights.MODEL_FILE}.")
            if fine_tune:
                tell(f"The one before fine-tuning is in {folder / weights.FIRST_STAGE_FILE}.")


def loss_of(network: nn.Module, batch: list[Example], device: torch.device) -> Tensor:
    """Return L1 on the clean picture, plus a tenth of L1 on those smoke maps that are known."""
    smoky, clean = (
        as_tensor(np.stack(side), device)
        for side in zip(*((example.smoky, example.clean) for example in batch), strict=True)
    )
    restored, smoke = restore(smoky, network(smoky))
    maps = np.stack(
        [example.smoky[..., 0] if example.map is None else example.map for example in batch]
    )
    known = smoke.new_tensor([example.map is not None for example in batch])
    map_errors = (smoke[:, 0] - torch.from_numpy(maps).to(device) / 255).abs().mean((1, 2))
    return (restored - clean).abs().mean() + SMOKE_MAP_WEIGHT * (known * map_errors).mean()


def rate_at(recipe: Recipe, step: int, done: float) -> float:
    """Return the learning rate when this share of a stage is done."""
    cosine = _LAST_RATE_SHARE + (1 - _LAST_RATE_SHARE) * (1 + math.cos(math.pi * done)) / 2
    return recipe.rate * cosine * min(1, (step + 1) / (recipe.warm_up_steps + 1))


class _Trainer:
    def __init__(
        self,
        state: State,
        group: ProcessGroup,
        recipe: Recipe,
        folder: Path,
        mixed: bool,
        tell: Callable[[str], None],
        checkpoint_every_s: float,
    ) -> None:
        self._state, self._group, self._recipe, self._folder = state, group, recipe, folder
        self._tell, self._every_s = tell, checkpoint_every_s
        self._shared = group.share(state.network.to(group.device))
        kind = group.device.type
        narrow = kind == "mps" or (
            kind == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)
        )
        self._autocast = partial(
            torch.autocast, kind, torch.float16 if narrow else torch.bfloat16, mixed
        )
        self._scaler = torch.GradScaler(kind, enabled=mixed and narrow)

    def run_stage(self, examples: Examples, epochs: int, keep: bool) -> None:
        """With `keep`, the stage's best network gets a file of its own too."""
        state, recipe, progress = self._state, self._recipe, self._state.progress
        optimiser = torch.optim.AdamW(
            [parameter for parameter in state.network.parameters() if parameter.requires_grad],
            fused=True,
        )
        state.resume(optimiser)
        steps = math.ceil(epochs * examples.per_epoch / recipe.batch)
        began_s, stored_s = time.monotonic() - progress.seconds, progress.seconds
        losses, done = [], self._done(steps)
        for batch in self._batches(examples):
            optimiser.param_groups[0]["lr"] = rate = rate_at(recipe, progress.step, done)
            losses.append(self._step(optimiser, batch))
            progress.step += 1
            progress.seconds = self._group.agree(time.monotonic() - began_s)
            done = self._done(steps)
            if done < 1 and progress.seconds - stored_s < self._every_s:
                continue
            if not self._group.rank:
                self._validate(examples, rate, fmean(losses))
                if done >= 1 and keep:
                    best = weights.load(self._folder)[0]
                    weights.save(self._folder / weights.FIRST_STAGE_FILE, best)
            if done >= 1:
                state.progress = TrainingProgress(
                    progress.orders, progress.stage + 1, log=progress.log
                )
            if not self._group.rank:
                state.store(self._folder, optimiser if done < 1 else None)
            if done >= 1:
                return
            losses, stored_s = [], self._group.agree(time.monotonic() - began_s)

    def _done(self, steps: int) -> float:
        progress, limit_s = self._state.progress, 60 * (self._recipe.minutes or math.inf)
        return max(progress.step / steps, progress.seconds / limit_s)

    def _batches(self, examples: Examples) -> Iterator[list[Example]]:
        """Yield this process's share of each batch."""
        size, group = self._recipe.batch, self._group
        numbers = count(self._state.progress.step * size + group.rank, group.size)
        made = in_order(partial(examples.example, number) for number in numbers)
        while True:
            yield list(islice(made, size // group.size))

    def _step(self, optimiser: torch.optim.Optimizer, batch: list[Example]) -> float:
        optimiser.zero_grad()
        with self._autocast():
            loss = loss_of(self._shared, batch, self._group.device)
        if not math.isfinite(value := loss.item()):
            raise SmokepairError(
                "The loss is no longer a number; start a new run with a lower rate."
            )
        self._scaler.scale(loss).backward()  # type: ignore[no-untyped-call]
        self._scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(self._state.network.parameters(), _MOST_GRADIENT)
        self._scaler.step(optimiser)
        self._scaler.update()
        return value

    def _validate(self, examples: Examples, rate: float, loss: float) -> None:
        """Log how the network does, and keep it if it is the stage's best."""
        network, progress = self._state.network, self._state.progress
        method, scores = Learned(network), []
        for at in range(len(examples.validation())):
            smoky, clean = examples.held_out_pair(at)
            scores.append(min(psnr(luma(method(smoky)[0]), luma(clean)), 100))
        score = round(fmean(scores), 3) if scores else None
        if score is None or score >= (progress.best_psnr or 0):
            progress.best_psnr = score
            weights.save(self._folder / weights.MODEL_FILE, network)
        epoch, stage = (
            progress.step * self._recipe.batch / examples.per_epoch,
            _STAGES[progress.stage],
        )
        minutes = progress.seconds / 60
        progress.log.append(
            [stage, progress.step, round(epoch, 2), round(minutes, 2), rate, loss, score]
        )
        validated = (
            "nothing held out to validate on" if score is None else f"validation {score:.2f} dB"
        )
        self._tell(
            f"{stage}: step {progress.step:,}, epoch {epoch:.1f}, {minutes:.1f} min, loss "
            f"{loss:.4f}, {validated}"
        )
