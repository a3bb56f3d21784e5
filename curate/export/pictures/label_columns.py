"""The label files and columns that an export has beside its pictures."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from curate.export.files.writer import MASKED, Blob
from curate.export.pictures.mask_and_crop import Framing
from curate.project.labels import Label, LabelKind
from smokekit.video.pictures.maps import decode

_WINDOW = ("crop_left", "crop_top", "crop_width", "crop_height")


@dataclass(frozen=True)
class Columns:
    """Every row of one export has the same, as Hugging Face requires."""

    stereo: bool
    calibrated: bool
    depth: bool
    masks: dict[str, str]
    """The role, such as `mask1`, of each mask's name."""
    transmission: bool

    @classmethod
    def of(cls, labels: list[Label], stereo: bool, transmission: bool) -> Self:
        """Return the columns for an export with these labels."""
        kinds = {label.kind for label in labels}
        names = dict.fromkeys(label.name for label in labels if label.kind == LabelKind.MASK)
        masks = {name: f"mask{number}" for number, name in enumerate(names, 1)}
        return cls(
            stereo, LabelKind.CALIBRATION in kinds, LabelKind.DEPTH in kinds, masks, transmission
        )

    @property
    def roles(self) -> list[str]:
        """The roles of the files beside the two pictures."""
        maps = {"transmission": self.transmission, "depth": self.depth, "valid": self.depth}
        return [*(role for role, present in maps.items() if present), *self.masks.values()]

    def shared(
        self, framing: Framing, eye: int, labels: list[Label]
    ) -> tuple[dict[str, Blob], dict[str, Any]]:
        """Return the label files, and the columns, that all of one eye's samples share."""
        files: dict[str, Blob] = {}
        facts: dict[str, Any] = dict(zip(_WINDOW, framing.window, strict=True))
        hidden = framing.hidden(eye)
        facts["masked_share"] = 0.0 if hidden is None else round(float(hidden.mean()) / 255, 5)
        files |= {} if hidden is None else {MASKED: Blob.of(hidden)}
        facts |= framing.intrinsics() if self.calibrated else {}
        facts |= {"depth_by": ""} if self.depth else {}
        for role in self.masks.values():
            facts |= {f"{role}_by": "", f"{role}_clicks": "[]"}
        for label in (label for label in labels if label.eye == eye):
            if label.kind == LabelKind.DEPTH:
                depth = framing.depth(eye, decode(label.image), label.facts["rectified"])
                files |= {"depth": Blob.of(depth), "valid": Blob.of((depth > 0) * np.uint8(255))}
                facts["depth_by"] = label.facts["made_by"]
            elif label.kind == LabelKind.MASK:
                role = self.masks[label.name]
                files[role] = Blob.of(framing.mask(eye, decode(label.image)))
                facts[f"{role}_by"] = label.facts["made_by"]
                facts[f"{role}_clicks"] = _clicks(framing, eye, label.facts.get("points", []))
        return files, facts


def _clicks(framing: Framing, eye: int, clicks: Sequence[Sequence[float]]) -> str:
    """Return, as JSON, those of a mask's clicks that lie in the exported picture, in its pixels."""
    if not clicks:
        return "[]"
    places = framing.points(eye, np.array(clicks, float)[:, :2])
    inside = ((places > -0.5) & (places < np.array(framing.size) - 0.5)).all(1)
    return json.dumps(np.column_stack([places.round(2), np.array(clicks)[:, 2]])[inside].tolist())
