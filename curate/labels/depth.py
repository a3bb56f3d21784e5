"""Depth labels from stereo references."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from curate.labels.calibration import Calibration, Rectifier, check_fit
from curate.labels.calibration_files import read_calibration
from curate.labels.checkerboard import calibrate
from curate.labels.matching import DEFAULT_MATCHER, Matcher, agreed_depths, find_matcher
from curate.project.frames import references_in_use
from curate.project.labels import Label, LabelKind, load_labels, store_labels
from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.project.records import FrameId, Take
from smokekit.arrays import Picture, Size, size_of
from smokekit.errors import SmokepairError
from smokekit.progress import Progress, silent
from smokekit.video.pictures.maps import encode

_TRIED = 6


def calibrate_from_files(project: Project, paths: Sequence[Path], unit: str | None = None) -> str:
    """Use the calibration in some files for new depth labels, and describe it."""
    return _adopt(project, read_calibration(paths, unit))


def calibrate_from_take(
    project: Project, take: Take, corners: Size, square_mm: float, progress: Progress = silent
) -> str:
    """Do the same from a take of a checkerboard, which is then set aside."""
    calibration, quality = calibrate(project, take, corners, square_mm, progress)
    said = f"{quality} {_adopt(project, calibration)}"
    project.update_take(take.id, set_aside=True)
    return said


def _adopt(project: Project, calibration: Calibration) -> str:
    """Store a calibration, unless it fits none of the latest stereo references."""
    stereo = [take.id for take in project.takes() if take.layout != "mono" and not take.set_aside]
    misfits = []
    for reference in (latest := references_in_use(project, stereo)[:-_TRIED:-1]):
        try:
            _rectified(project, reference, calibration)
            break
        except SmokepairError as error:
            misfits.append(error)
    if latest and len(misfits) == len(latest):
        raise misfits[0]
    project.store_setting("calibration", calibration.values())
    baseline_mm = np.linalg.norm(calibration.translation)
    return (
        f"The focal length is {calibration.cameras[0][0, 0]:.0f} px, and the baseline "
        f"{baseline_mm:.2f} mm."
    )


def label_depth(
    project: Project,
    takes: Sequence[Take] = (),
    matcher: str = DEFAULT_MATCHER,
    progress: Progress = silent,
) -> Iterator[str | SmokepairError]:
    """Label the references of `takes` anew, or else every stereo reference that has no depth.

    Yield a sentence, or what went wrong, for each.
    """
    match = find_matcher(matcher)
    for take in takes:
        if take.layout == "mono":
            raise SmokepairError(f"{take.name} has one eye, and depth needs a stereo take.")
    stereo = takes or [
        take for take in project.takes() if take.layout != "mono" and not take.set_aside
    ]
    wanted = references_in_use(project, [take.id for take in stereo])
    if not wanted:
        raise SmokepairError("There is no stereo take with pairs to label.")
    done = {
        label.frame for label in load_labels(project) if label.kind == LabelKind.DEPTH and not takes
    }
    for at, reference in enumerate(wanted := [frame for frame in wanted if frame not in done]):
        progress("Matching the eyes", at, len(wanted))
        try:
            yield _label(project, reference, matcher, match)
        except SmokepairError as error:
            yield error
    if not wanted:
        yield "Every stereo reference has its depth."


def _label(project: Project, reference: FrameId, matcher: str, match: Matcher) -> str:
    take = project.take(reference.take_id)
    known = (
        take.settings["cameras"][0].get("calibration")
        if take.simulated and "cameras" in take.settings
        else None
    )
    if not (values := known or project.setting("calibration")):
        raise SmokepairError(
            f"{take.name} needs a calibration: give it a file or a checkerboard take."
        )
    name = f"frame {reference.ordinal} of {take.name}"
    rectifier, level = _rectified(project, reference, Calibration.of(values))
    scale = rectifier.camera[0, 0] * rectifier.baseline_mm
    depths = agreed_depths(match, level, scale)
    if not (valid := depths[0] > 0).any():
        raise SmokepairError(f"The two eyes of {name} match nowhere.")
    facts = {"made_by": matcher, "rectified": True}
    made = [
        Label(reference, eye, LabelKind.DEPTH, "", facts, encode(depth))
        for eye, depth in enumerate(depths)
    ]
    made.append(Label(reference, 0, LabelKind.CALIBRATION, "", values))
    store_labels(project, made)
    median = np.median(depths[0][valid])
    return f"Depth of {name}: {valid.mean():.0%} of pixels valid, median {median:,.1f} mm."


def _rectified(
    project: Project, reference: FrameId, calibration: Calibration
) -> tuple[Rectifier, list[Picture]]:
    take = project.take(reference.take_id)
    eyes = TakePictures(project, take).frame(reference.ordinal).eyes
    try:
        if eyes[0].shape != eyes[1].shape:
            raise SmokepairError("its two eyes differ in size")
        rectifier = Rectifier(calibration, size_of(eyes[0]))
        level = [rectifier.rectify(eye, picture) for eye, picture in enumerate(eyes)]
        check_fit(*level)
    except SmokepairError as error:
        name = f"frame {reference.ordinal} of {take.name}"
        raise SmokepairError(f"The calibration does not fit {name}: {error}.") from error
    return rectifier, level
