"""Scores by libraries that we did not write."""

from unittest import mock

import torch
from safetensors.torch import load_file
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity


def scores_by_scikit_image(picture, clean, rgb=False):
    one, other = (its if rgb else rgb2ycbcr(its[..., ::-1])[..., 0] for its in (picture, clean))
    options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return (
        peak_signal_noise_ratio(other, one, data_range=255),
        structural_similarity(
            one, other, data_range=255, channel_axis=2 if rgb else None, **options
        ),
    )


def lpips_by_torchmetrics(backbone, picture, clean):
    """Run torchmetrics' LPIPS, with these weights in place of those that torchvision fetches."""
    from torchmetrics.functional.image import lpips

    stored, layers = load_file(backbone), []
    for at in range(31):
        if (weight := stored.get(f"features.{at}.weight")) is not None:
            layers.append(torch.nn.Conv2d(weight.shape[1], weight.shape[0], 3, padding=1))
            layers[-1].load_state_dict({"weight": weight, "bias": stored[f"features.{at}.bias"]})
        else:
            follows_convolution = isinstance(layers[-1], torch.nn.Conv2d)
            layers.append(torch.nn.ReLU() if follows_convolution else torch.nn.MaxPool2d(2))
    pixels = [
        torch.tensor(image[..., ::-1] / 255).permute(2, 0, 1)[None].float()
        for image in (picture, clean)
    ]
    with mock.patch.object(lpips, "_get_tv_model_features", return_value=layers), torch.no_grad():
        return lpips.learned_perceptual_image_patch_similarity(
            *pixels, "vgg", normalize=True
        ).item()
