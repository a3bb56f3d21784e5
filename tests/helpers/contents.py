"""All that a stored project holds, for comparing it with what it held before."""

import hashlib
import json

from curate.project.frames import list_frames
from curate.project.housekeeping import scene_notes
from curate.project.labels import load_labels
from curate.project.pictures import TakePictures
from curate.review.review import Review


def checksum(path):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def contents(project):
    """Return all that a user put into a project, or got out of it."""
    found = {"scenes": project.scenes(), "curation": project.setting("curation"), "takes": []}
    for take in project.takes():
        decisions, rows = Review(project, take).decisions, list_frames(project, take.id)
        picture = TakePictures(project, take).frame(rows[-1].ordinal).eyes[0]
        found["takes"].append(
            {
                "take": [take.name, take.scene, take.simulated, take.reviewed, take.set_aside],
                "decisions": [
                    sorted(decisions.keep.items()),
                    decisions.reference,
                    decisions.ignored,
                ],
                "journal": [
                    [event.subject, event.level, event.text] for event in project.journal(take.id)
                ],
                "frames": [
                    [row.ordinal, row.status, row.reason, row.reference_ordinal] for row in rows
                ],
                "files": [
                    checksum(project.root / clip.path) == clip.sha256
                    for clip in project.clips(take.id)
                ],
                "shape": picture.shape,
            }
        )
    own = {take.name: Review(project, take).decisions.thresholds for take in project.takes()}
    later = {name: project.setting(name) for name in ("factors", "splitting", "about", "target")}
    notes = scene_notes(project) | {take.name: take.comment for take in project.takes()}
    later["notes"] = {name: note for name, note in notes.items() if note}
    later["own thresholds"] = {name: values for name, values in own.items() if values}
    later["splits"] = {take.name: take.split for take in project.takes() if take.split}
    later["labels"] = [
        vars(label) | {"image": hashlib.sha256(label.image).hexdigest()}
        for frame in dict.fromkeys(stored.frame for stored in load_labels(project))
        for label in load_labels(project, frame)
    ]
    found |= {name: value for name, value in later.items() if value}
    return json.loads(json.dumps(found))
