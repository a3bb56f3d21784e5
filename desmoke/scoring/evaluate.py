"""Scoring methods against the clean pictures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from curate.export.files.reading import StoredPair
from curate.export.files.writer import MASKED
from curate.splits.names import TRAIN
from desmoke.scoring.colour import ciede2000
from desmoke.scoring.evaluation import Evaluation, Scores
from desmoke.scoring.inputs import Results, read_results, read_truth
from desmoke.scoring.labels import LabelScorer
from desmoke.scoring.metrics import SSIM_WINDOW_PX, luma, psnr, ssim, whole_windows
from smokekit.arrays import size_of
from smokekit.errors import SmokepairError
from smokekit.parallel import WORKERS, in_order
from smokekit.progress import Progress, silent
from smokekit.words import count, listed

LPIPS_BACKBONE = "timm/vgg16.tv_in1k"
_FEW_SCENES = 5


@dataclass(frozen=True)
class ScoreOptions:
    """What to measure beside PSNR and SSIM on Y."""

    rgb: bool = False
    lpips: str | None = None
    """The backbone's name, folder or file."""
    labels: bool = True
    segmenter: str | None = None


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
        usable = pair.usable()
        if (
            windows := None if usable is None else whole_windows(usable)
        ) is not None and not windows.any():
            raise SmokepairError(f"Too little of {pair.row['id']} is unmasked to score it.")
        known, found = luma(clean), list[Scores]()
        for picture in pictures:
            seen = luma(picture)
            its = {"psnr_y": psnr(seen, known, usable), "ssim_y": ssim(seen, known, windows)}
            if options.rgb:
                its["psnr_rgb"] = psnr(picture, clean, usable)
                its["ssim_rgb"] = ssim(picture, clean, windows)
            found.append(its | {"ciede2000": ciede2000(picture, clean, usable)})
        distances = distance(clean, pictures, usable) if distance else ()
        for its, value in zip(found, distances, strict=False):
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
    return Evaluation(pairs, methods, scores, remarks + _remarks_on(pairs), scorers)


def _remarks_on(pairs: list[StoredPair]) -> list[str]:
    remarks = []
    if any(pair.row.get("split") == TRAIN and "scene" in pair.row for pair in pairs):
        remarks.append(
            "These pairs include the train split, which flatters a method trained on it."
        )
    if blind := sum(bool(pair.row.get("masked_share")) and not pair.has(MASKED) for pair in pairs):
        remarks.append(
            f"The export does not say which pixels are masked in {count(blind, 'picture')}, so "
            "those pixels are scored, and flatter every method. Export again."
        )
    if 1 < (scenes := len({pair.row.get("scene") for pair in pairs})) < _FEW_SCENES:
        remarks.append(f"The intervals rest on only {scenes} scenes, and are too narrow.")
    return remarks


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
