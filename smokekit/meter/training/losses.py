"""What the networks should say of two training frames, and how far they are from it."""

import torch
from torch import Tensor
from torch.nn import functional

from smokekit.meter.maps import Map
from smokekit.meter.training.truth import UNSURE, Truth

_SURELY_SMOKE, _SURELY_NONE = 0.045, 0.012  # In opacity against the other frame.
_WEIGHTS = {Map.SMOKE: 1, Map.REFERENCE_SMOKE: 1, Map.LIGHT: 1.3, Map.FOCUS: 0.6, Map.OBJECT: 3}
_HIDDEN_WEIGHTS = {Map.LIGHT: 0.7, Map.OBJECT: 1.5}
"""What lies behind smoke is harder to see, and matters most, so it counts this much more."""


def _relative(own: Tensor, other: Tensor, kind: Truth) -> Tensor:
    return (1 - (1 - own[:, kind]) / (1 - other[:, kind]).clamp_min(0.02)).clamp_min(0)


def _smoke_label(own: Tensor, other: Tensor, relit: Tensor, covered: Tensor) -> Tensor:
    more = _relative(own, other, Truth.UNANSWERED)
    through = 1 - other[:, Truth.UNANSWERED]
    # Against thick smoke, or against another plume, a little more does not show.
    sure = (more * through > _SURELY_SMOKE) & (other[:, Truth.UNMEASURED] * more < 0.01)
    sure |= (own[:, Truth.PLUME] == 1) & ((through > 0.6) | (other[:, Truth.PLUME] == 1))
    sure &= ~covered & ~(relit & (more < 0.1) & (own[:, Truth.PLUME] < 1))
    possible = (more > _SURELY_NONE) | (own[:, Truth.PLUME] > 0)
    possible |= (own[:, Truth.UNANSWERED] > _SURELY_NONE) & (more * through > 0)
    return torch.where(sure, 1, UNSURE * possible)


def pair_losses(maps: Tensor, frame: Tensor, reference: Tensor) -> dict[str, Tensor]:
    """Return the losses of a batch of maps, from the `Truth` of both sides."""
    either, both = torch.maximum(frame, reference), torch.minimum(frame, reference)
    thick = either[:, Truth.OPACITY] > 0.88
    usable = either[:, Truth.OVERLAY] < 0.3
    # What happened to both frames may be the same thing, and so no difference.
    light, focus, objects = (
        torch.where((both[:, kind] > 0) | (thick & (either[:, kind] > 0)), UNSURE, either[:, kind])
        for kind in (Truth.LIGHT, Truth.FOCUS, Truth.OBJECT)
    )
    covered = objects > 0
    labels = {
        Map.SMOKE: _smoke_label(frame, reference, light > 0, covered),
        Map.REFERENCE_SMOKE: _smoke_label(reference, frame, light > 0, covered),
        Map.LIGHT: torch.where(covered, UNSURE, light),
        Map.FOCUS: focus,
        Map.OBJECT: objects,
    }
    losses, missed, hazy = {}, {}, either[:, Truth.OPACITY] > 0.2
    for kind, wanted in labels.items():
        missed[kind] = functional.binary_cross_entropy_with_logits(
            maps[:, kind], wanted, reduction="none"
        ) * ((wanted != UNSURE) & usable)
        weight = 1 + _HIDDEN_WEIGHTS.get(kind, 0) * (hazy & (wanted == 1))
        losses[kind.name.lower()] = _WEIGHTS[kind] * (weight * missed[kind]).mean()
    # One false object spoils a frame, and one true mark saves it, so the worst cells count too.
    marked = (objects == 1) & usable
    false_mark = (missed[Map.OBJECT] * (objects == 0)).flatten(1).topk(3).values.mean()
    best_mark = maps[:, Map.OBJECT].masked_fill(~marked, -20).flatten(1).amax(1)
    unmarked = (functional.softplus(-best_mark) * (marked.sum((1, 2)) > 2)).mean()
    losses["worst"] = 0.15 * false_mark + 0.25 * unmarked
    losses["overlay"] = 3 * functional.binary_cross_entropy_with_logits(
        maps[:, Map.OVERLAY], either[:, Truth.OVERLAY], pos_weight=torch.tensor(2.0)
    )

    known = usable & ~covered & (either[:, Truth.UNMEASURED] == 0) & (light < 1)
    sides = (frame, reference), (reference, frame)
    wanted = torch.stack([_relative(*side, Truth.OPACITY) for side in sides], 1)
    weight = torch.stack([known * (1 - other[:, Truth.OPACITY]) ** 2 for _, other in sides], 1)
    weight = weight * torch.where(light > 0, 0.15, 1)[:, None]
    error = (maps[:, : Map.SMOKE] - wanted) * weight
    losses["opacity"] = 6 * error.abs().mean()
    losses["density"] = 7 * error.mean((2, 3)).abs().mean()
    return losses


def single_frame_losses(logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
    """Return the losses of the network that judges a frame alone."""
    usable = truth[:, Truth.OVERLAY] < 0.5
    density = (truth[:, Truth.UNANSWERED] * usable).sum((1, 2)) / (usable.sum((1, 2)) + 1)
    smoky = (density > 0.01).float()
    return {
        "smoky": 0.3 * functional.binary_cross_entropy_with_logits(logits[:, 0], smoky),
        "lone": ((logits[:, 1].sigmoid() - density).abs() * smoky).mean(),
    }
