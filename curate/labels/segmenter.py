"""Masks from clicks, by SAM 2.1. Its own processor needs torchvision, so this does that work."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np

from smokekit.arrays import Mask, Picture, size_of
from smokekit.errors import SmokepairError
from smokekit.pretrained import IMAGENET_MEAN, IMAGENET_SPREAD, load_pretrained, require

DEFAULT_SEGMENTER = "facebook/sam2.1-hiera-tiny"

Click = tuple[float, float, bool]
"""A pixel's column and row, and whether it lies inside the thing."""


class Segmenter:
    """Remembers the last picture, so that only the first click on it is slow."""

    def __init__(self, name: str) -> None:
        require("transformers", "Masking by clicks")
        from transformers import Sam2Model

        from smokekit.torch_device import best_device

        self._model = load_pretrained(Sam2Model, name).to(best_device()).eval()
        self._seen: tuple[bytes, Any] = (b"", None)

    def segment(self, picture: Picture, clicks: Sequence[Click]) -> Mask:
        """Return the thing that the clicks point out."""
        import torch

        if not any(inside for _, _, inside in clicks):
            raise SmokepairError("A mask needs at least one click inside the thing.")
        model, size = self._model, size_of(picture)
        side = model.config.prompt_encoder_config.image_size
        places = (np.array([click[:2] for click in clicks]) + 0.5) * side / size - 0.5
        with torch.inference_mode():
            if (key := hashlib.sha256(picture.tobytes()).digest()) != self._seen[0]:
                how = cv2.INTER_AREA if min(size) > side else cv2.INTER_LINEAR
                rgb = cv2.resize(picture, (side, side), interpolation=how)[..., ::-1] / 255
                pixels = torch.tensor((rgb - IMAGENET_MEAN) / IMAGENET_SPREAD).float()
                batch = pixels.permute(2, 0, 1)[None].to(model.device)
                self._seen = key, model.get_image_embeddings(batch)
            found = model(
                image_embeddings=self._seen[1],
                input_points=torch.tensor(places, dtype=torch.float32, device=model.device)[
                    None, None
                ],
                input_labels=torch.tensor(
                    [[[int(click[2]) for click in clicks]]], device=model.device
                ),
                multimask_output=len(clicks) == 1,
            )
            logits = found.pred_masks[0, 0, found.iou_scores[0, 0].argmax()].float().cpu().numpy()
        return np.asarray(cv2.resize(logits, size, interpolation=cv2.INTER_LINEAR) > 0)


@cache
def segmenter(name: str = DEFAULT_SEGMENTER) -> Segmenter:
    """Return the process's one segmenter of this name."""
    return Segmenter(name)
