"""The scores: what each is called, how it is defined, and which way is better."""

from dataclasses import dataclass

BAD_DEPTH_SHARE = 0.05


@dataclass(frozen=True)
class Measure:
    """One score."""

    title: str
    digits: int
    higher_is_better: bool
    convention: str


MEASURES = {
    "psnr_y": Measure(
        "PSNR",
        2,
        True,
        "PSNR in dB on Y, as in BasicSR: BT.601 from 16 to 235, not rounded, no border cropped.",
    ),
    "ssim_y": Measure(
        "SSIM",
        4,
        True,
        "SSIM on Y, as in BasicSR: an 11×11 Gaussian of sigma 1.5, and no downsampling.",
    ),
    "psnr_rgb": Measure("PSNR (RGB)", 2, True, "PSNR in dB over the three colours together."),
    "ssim_rgb": Measure(
        "SSIM (RGB)", 4, True, "SSIM with the same window, averaged over the three colours."
    ),
    "ciede2000": Measure(
        "CIEDE2000",
        2,
        False,
        "The mean CIEDE2000 colour difference, for sRGB and D65. Lower is better.",
    ),
    "lpips": Measure("LPIPS", 4, False, "LPIPS 0.1 on VGG-16, at full size. Lower is better."),
    "depth_error_mm": Measure(
        "Mean error (mm)",
        2,
        False,
        "The mean absolute error where both the label and the method have a depth.",
    ),
    "depth_median_mm": Measure("Median error (mm)", 2, False, "The median of the same errors."),
    "depth_bad_share": Measure(
        "Bad depth",
        4,
        False,
        f"The share of those errors that are over {BAD_DEPTH_SHARE:.0%} of the label's depth.",
    ),
    "depth_coverage": Measure(
        "Depth coverage",
        4,
        True,
        "The share of the label's valid pixels at which the method has a depth.",
    ),
    "mask_iou": Measure(
        "Mask IoU",
        4,
        True,
        "Intersection over union with the label, averaged over a picture's masks.",
    ),
}
