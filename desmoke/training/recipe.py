"""What a training run is told to do."""

from dataclasses import dataclass, replace
from typing import Any

from smokekit.arrays import Size
from smokekit.errors import SmokepairError

SMOKE_MAP_WEIGHT = 0.1


@dataclass(frozen=True)
class Recipe:
    """The defaults are the published ones."""

    backbone: str | None = "facebook/vit-mae-base"
    """None for the small body."""
    size: Size = (640, 512)
    patch: int | None = None
    """If given, patches of this side are cut at full resolution, and `size` is not used."""
    batch: int = 8
    """Over all processes together."""
    rate: float = 1e-5
    """The learning rate, which falls on a cosine to a hundredth of this."""
    warm_up_steps: int = 0
    epochs: int = 300
    fine_tune_epochs: int = 50
    minutes: float | None = None
    """If given, each stage ends after this long at the latest, and its cosine ends with it."""
    seed: int = 0
    start_from: str | None = None
    smoke: str = "auto"
    """For smoke on the fly: `auto`, `room`, `endoscope`, or a folder of pairs to imitate."""

    def __post_init__(self) -> None:
        if min(self.batch, self.epochs, self.fine_tune_epochs) < 1 or self.seed < 0:
            raise SmokepairError(
                "The batch and the epochs must be 1 or more, and the seed 0 or more."
            )
        if not 0 < self.rate < 1 or not (self.minutes is None or self.minutes > 0):
            raise SmokepairError("The learning rate must lie between 0 and 1, and minutes above 0.")
        if not 32 <= min(self.shape) <= max(self.shape) <= 2048:
            raise SmokepairError(
                "A picture or patch for training needs sides of 32 to 2048 pixels."
            )

    @property
    def shape(self) -> Size:
        """The size of what the network is shown."""
        return self.size if self.patch is None else (self.patch, self.patch)


PRESETS = {
    "small": Recipe(
        None, (192, 128), batch=16, rate=2e-3, warm_up_steps=50, epochs=300, minutes=20
    ),
    "published": Recipe(),
}


def recipe_from(preset: str, **changes: Any) -> Recipe:
    """Return a preset with those changes that are not None. Epochs lift its time limit."""
    if preset not in PRESETS:
        raise SmokepairError(f"There is no preset {preset}; there are {', '.join(PRESETS)}.")
    given = {name: value for name, value in changes.items() if value is not None}
    if "epochs" in given:
        given.setdefault("minutes", None)
    return replace(PRESETS[preset], **given)
