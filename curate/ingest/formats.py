"""Finding the formats of clips that were stored without one, by an older version or a recording."""

from dataclasses import replace

import cv2

from curate.project.labels import Label, LabelKind, load_labels, write_labels
from curate.project.pictures import TakePictures
from curate.project.project import Project, write_clips
from curate.project.records import StoredClip, Take, UnreadableTakeError
from smokekit.arrays import size_of
from smokekit.errors import explain
from smokekit.video.footage import format_of
from smokekit.video.pictures.maps import decode, encode


def store_formats(project: Project, take: Take) -> None:
    """Find and store the formats. Frames keep their numbers, and labels follow the new shape."""
    clips = project.clips(take.id)
    try:
        formats = [format_of(project.root / clip.path) for clip in clips]
    except OSError as error:
        raise UnreadableTakeError.of(take, explain(error)) from error
    frames = {label.frame for label in load_labels(project) if label.frame.take_id == take.id}
    labels = [label for frame in frames for label in load_labels(project, frame)]
    if any(label.kind == LabelKind.CALIBRATION for label in labels):
        # The calibration is for the stored pixels, and rectifying makes them square already.
        formats = [
            replace(format, conversion=replace(format.conversion, pixel_aspect=1.0))
            for format in formats
        ]
    known = [
        replace(clip, format=format.to_json()) for clip, format in zip(clips, formats, strict=True)
    ]
    if not any(format.conversion.pixel_aspect != 1 for format in formats):
        labels = []
    reshaped = [_reshaped(project, take, known, label) for label in labels]
    with project.index.write() as connection:
        write_clips(connection, take.id, known)
        write_labels(connection, reshaped)


def _reshaped(project: Project, take: Take, clips: list[StoredClip], label: Label) -> Label:
    picture = TakePictures(project, take, clips).frame(label.frame.ordinal).eyes[label.eye]
    values = decode(label.image)
    across, down = (new / old for new, old in zip(size_of(picture), size_of(values), strict=True))
    facts = dict(label.facts)
    if "points" in facts:
        facts["points"] = [
            [(x + 0.5) * across - 0.5, (y + 0.5) * down - 0.5, inside]
            for x, y, inside in facts["points"]
        ]
    resized = cv2.resize(values, size_of(picture), interpolation=cv2.INTER_NEAREST_EXACT)
    return replace(label, facts=facts, image=encode(resized))
