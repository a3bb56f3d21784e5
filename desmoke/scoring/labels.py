"""Whether desmoking helps what comes after it: depth, and masks."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from curate.export.files.reading import StoredPair
from curate.labels.masks import as_depth, as_mask
from curate.labels.matching import DEFAULT_MATCHER, depth_map, find_matcher
from curate.labels.segmenter import segmenter
from curate.project.labels import IMPORTED
from desmoke.scoring.inputs import Results, read_prediction
from desmoke.scoring.measures import BAD_DEPTH_SHARE
from smokekit.arrays import Field, Mask, Picture
from smokekit.video.stereo import EYES


class LabelScorer:
    """Scores one method: from its supplied predictions, or by labelling its pictures again."""

    def __init__(self, results: Results, pairs: Sequence[StoredPair], model: str | None) -> None:
        """`model` stands in for the segmenter that the export names."""
        self._results, self._model = results, model
        self._masks = pairs[0].masks
        self._supplied = {
            role: results.predictions(role, pairs) for role in ("depth", *self._masks)
        }
        self._eyes = {(pair.row.get("pair_id"), pair.row.get("eye")): pair for pair in pairs}

    def score(self, pair: StoredPair, picture: Picture) -> dict[str, float]:
        """Return the scores that a pair's labels allow."""
        scores = {}
        if (
            pair.has("depth")
            and (found := self.depth(pair, picture, truth := pair.read("depth"))) is not None
        ):
            both = (truth > 0) & (found > 0)
            scores["depth_coverage"] = float(both.sum() / max((truth > 0).sum(), 1))
            if both.any():
                errors = np.abs(found - truth)[both]
                scores["depth_error_mm"] = float(errors.mean())
                scores["depth_median_mm"] = float(np.median(errors))
                scores["depth_bad_share"] = float((errors > BAD_DEPTH_SHARE * truth[both]).mean())
        overlaps = [
            (mask & label).sum() / union if (union := (mask | label).sum()) else 1.0
            for mask, label in self.masks(pair, picture)
        ]
        if overlaps:
            scores["mask_iou"] = float(np.mean(overlaps))
        return scores

    def depth(self, pair: StoredPair, picture: Picture, truth: Field) -> Field | None:
        """Return the method's depths, if it has any."""
        row = pair.row
        if path := self._supplied["depth"].get(row["id"]):
            return as_depth(read_prediction(path, truth), path)
        both = [self._eyes.get((row.get("pair_id"), eye)) for eye in EYES]
        if not row.get("baseline_mm") or None in both:
            return None
        eyes = [picture if other is pair else self._results.read(other) for other in both if other]
        if eyes[0].shape != eyes[1].shape:  # The other eye's own turn names its size.
            return None
        matcher = find_matcher(DEFAULT_MATCHER if row["depth_by"] == IMPORTED else row["depth_by"])
        return depth_map(matcher, eyes, EYES.index(row["eye"]), row["fx"] * row["baseline_mm"])

    def masks(self, pair: StoredPair, picture: Picture) -> Iterator[tuple[Mask, Mask]]:
        """Yield the method's masks, each with its label. Neither has a masked pixel."""
        usable = pair.usable()
        for role in filter(pair.has, self._masks):
            truth = pair.read(role) > 0
            clicks = [
                (x, y, bool(inside)) for x, y, inside in json.loads(pair.row[f"{role}_clicks"])
            ]
            if path := self._supplied[role].get(pair.row["id"]):
                found = as_mask(read_prediction(path, truth))
            elif any(inside for _, _, inside in clicks):
                found = segmenter(self._model or pair.row[f"{role}_by"]).segment(picture, clicks)
            else:
                continue
            yield (found if usable is None else found & usable), truth
