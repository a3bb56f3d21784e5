"""Scoring methods, for scripts."""

import warnings
from collections.abc import Mapping
from typing import Any

from desmoke.scoring import evaluate as scoring
from smokepair.api.paths import AnyPath, as_path


def evaluate(
    results: Mapping[str, AnyPath],
    truth: AnyPath,
    *,
    smoky: AnyPath | None = None,
    rgb: bool = False,
    lpips: bool = False,
    labels: bool = True,
) -> dict[str, dict[str, Any]]:
    """Score each method's folder as `smokepair evaluate` does.

    Return each method's figures by its name, with those of `"no desmoking"` if the smoky pictures
    are known. What the command would remark on is a warning.
    """
    folders = {name: as_path(folder) for name, folder in results.items()}
    options = scoring.ScoreOptions(rgb, scoring.LPIPS_BACKBONE if lpips else None, labels)
    inputs = None if smoky is None else as_path(smoky)
    found = scoring.evaluate(folders, as_path(truth), inputs, options)
    for remark in found.remarks:
        warnings.warn(remark, stacklevel=2)
    return {method.name: found.summary(at) for at, method in enumerate(found.methods)}
