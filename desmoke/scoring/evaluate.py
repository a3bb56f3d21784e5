"""Scoring methods against the clean pictures."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from curate.export.files.reading import StoredPair
from curate.export.options import THICKNESSES
from curate.splits.names import TRAIN
from desmoke.scoring.inputs import Results, read_results, read_truth
from desmoke.scoring.labels import LabelScorer
from desmoke.scoring.metrics import SSIM_WINDOW_PX, luma, psnr, ssim
from smokekit.arrays import size_of
from smokekit.errors import SmokepairError
from smokekit.parallel import WORKERS, in_order
from smokekit.progress import Progress, silent
from smokekit.words import count, listed

Scores = dict[str, float]

CONVENTIONS = {
    "psnr_y": (
        "PSNR in dB on Y, as in BasicSR: BT.601 from 16 to 235, not rounded, no border cropped."
    ),
    "ssim_y": "SSIM on Y, as in BasicSR: an 11×11 Gaussian of sigma 1.5, and no downsampling.",
    "psnr_rgb": "PSNR in dB over the three colours together.",
    "ssim_rgb": "SSIM with the same window, averaged over the three colours.",
    "lpips": "LPIPS 0.1 on VGG-16, at full size. Lower is better.",
    "depth_error_mm": "The mean absolute error where both the label and the method have a depth.",
    "depth_coverage": "The share of the label's valid pixels at which the method has a depth.",
    "mask_iou": "Intersection over union with the label, averaged over a picture's masks.",
}
LPIPS_BACKBONE = "timm/vgg16.tv_in1k"
SPREADS = "Each figure is the mean over pictures ± their standard deviation."


@dataclass(frozen=True)
class ScoreOptions:
    """What to measure beside PSNR and SSIM on Y."""

    rgb: bool = False
    lpips: str | None = None
    """The backbone's name, folder or file."""
    labels: bool = True
    segmenter: str | None = None


@dataclass(frozen=True)
class Evaluation:
    """Every method's scores on every pair."""

    pairs: list[StoredPair]
    methods: list[Results]
    scores: list[list[Scores]]
    """By method, and then by pair."""
    remarks: list[str]

    @cached_property
    def measures(self) -> list[str]:
        """The names of the scores that any picture has."""
        held = {name for its in self.scores for by_name in its for name in by_name}
        return [name for name in CONVENTIONS if name in held]

    def groups(self, column: str) -> dict[str, list[int]]:
        """Return the places of the pairs with each `scene` or `thickness`."""
        found = defaultdict[str, list[int]](list, {name: [] for name in THICKNESSES})
        for at, pair in enumerate(self.pairs):
            if column in pair.row:
                found[pair.row[column]].append(at)
        return {name: places for name, places in found.items() if places}

    def figures(self, method: int, places: Sequence[int] | None = None) -> dict[str, Any]:
        """Return a method's count, and each score's mean and spread, over some pairs or all."""
        its = [self.scores[method][at] for at in places or range(len(self.pairs))]
        found: dict[str, Any] = {"count": len(its)}
        for name in self.measures:
            values = [by_name[name] for by_name in its if name in by_name]
            values = list(filter(math.isfinite, values)) or values
            found[name] = fmean(values) if values else None
            found[f"{name}_std"] = pstdev(values) if values and math.isfinite(sum(values)) else None
        return found

    def summary(self, method: int) -> dict[str, Any]:
        """Return a method's figures with their breakdowns."""
        breakdowns = {
            f"by_{column}": {
                name: self.figures(method, its) for name, its in self.groups(column).items()
            }
            for column in ("scene", "thickness")
        }
        return {"method": self.methods[method].name, **self.figures(method), **breakdowns}


def evaluate(
    folders: Mapping[str, Path],
    truth: Path,
    smoky: Path | None = None,
    options: ScoreOptions = ScoreOptions(),
    progress: Progress = silent,
) -> Evaluation:
    """Score each folder of results, and the smoky pictures themselves where they are known."""
    pairs = read_truth(truth, smoky)
    methods = read_results(folders, pairs)
    labelled = [pair for pair in pairs if options.labels and _labels_of(pair)]
    scorers = (
        [LabelScorer(method, pairs, options.segmenter) for method in methods] if labelled else []
    )
    distance, least_px = None, SSIM_WINDOW_PX
    if options.lpips:
        from desmoke.scoring.lpips import LEAST_SIDE_PX, Lpips

        distance, least_px = Lpips(options.lpips), LEAST_SIDE_PX

    def score(pair: StoredPair) -> list[Scores] | list[str]:
        clean, pictures = pair.read("clean"), [method.read(pair) for method in methods]
        if min(size := size_of(clean)) < least_px:
            raise SmokepairError(
                f"{pair.row['id']} is under {least_px} pixels a side, too small to score."
            )
        if wrong := [
            str(method.files.get(pair.row["id"], pair.row["id"]))
            + " is {}×{} and not {}×{}".format(*size_of(its), *size)
            for method, its in zip(methods, pictures, strict=True)
            if size_of(its) != size
        ]:
            return wrong
        known, found = luma(clean), list[Scores]()
        for picture in pictures:
            found.append(
                {"psnr_y": psnr(seen := luma(picture), known), "ssim_y": ssim(seen, known)}
            )
            if options.rgb:
                found[-1] |= {"psnr_rgb": psnr(picture, clean), "ssim_rgb": ssim(picture, clean)}
        for its, value in zip(found, distance(clean, pictures) if distance else (), strict=False):
            its["lpips"] = value
        for its, scorer, picture in zip(found, scorers, pictures, strict=False):
            its |= scorer.score(pair, picture)
        return found

    # The models use every core by themselves, and the segmenter remembers one picture.
    workers = 1 if distance or any(pair.masks for pair in labelled) else WORKERS
    by_pair: list[Any] = []
    for result in in_order((partial(score, pair) for pair in pairs), workers):
        by_pair.append(result)
        progress("Scoring", len(by_pair), len(pairs))
    if misfits := [result for its in by_pair for result in its if isinstance(result, str)]:
        raise SmokepairError(f"Results are never resized, and {listed(misfits, 10)}.")
    scores = [list(its) for its in zip(*by_pair, strict=True)]
    remarks = _unscored(pairs, methods, scores) if labelled else []
    for method, its in zip(methods, scores, strict=True):
        same = [
            pair.row["id"]
            for pair, by_name in zip(pairs, its, strict=True)
            if math.isinf(by_name["psnr_y"])
        ]
        if 0 < len(same) < len(pairs):
            remarks.append(
                f"{method.name}: the mean PSNR leaves out {listed(same)}, equal to the clean "
                "picture."
            )
    if any(pair.row.get("split") == TRAIN and "scene" in pair.row for pair in pairs):
        remarks.append(
            "These pairs include the train split, which flatters a method trained on it."
        )
    return Evaluation(pairs, methods, scores, remarks)


def _labels_of(pair: StoredPair) -> list[str]:
    """Return which of `depth` and `mask` a pair has."""
    held = {"depth": pair.has("depth"), "mask": any(map(pair.has, pair.masks))}
    return [kind for kind, has in held.items() if has]


def _unscored(
    pairs: list[StoredPair], methods: list[Results], scores: list[list[Scores]]
) -> list[str]:
    lacks = {
        "depth": ("depth_coverage", "both rectified eyes"),
        "mask": ("mask_iou", "stored clicks"),
    }
    remarks = []
    for method, its in zip(methods, scores, strict=True):
        for kind, (name, need) in lacks.items():
            unscored = (
                pair for pair, by_name in zip(pairs, its, strict=True) if name not in by_name
            )
            if left := sum(kind in _labels_of(pair) for pair in unscored):
                remarks.append(
                    f"{method.name}: no {kind} score for {count(left, 'labelled picture')}, which "
                    f"lack {need} and a supplied prediction."
                )
    return remarks
