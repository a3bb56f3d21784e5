"""Clean pictures to put smoke on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from curate.export.files.reading import StoredPair
from curate.export.options import Options
from curate.export.pairs import plan_export
from curate.export.snapshot import take_snapshot
from curate.project.pictures import TakePictures
from curate.project.project import INDEX_NAME, Project
from curate.project.records import FrameId
from curate.splits.names import TRAIN
from desmoke.synthesis.looks import LOOKS, Look, fitted_look, look_for
from desmoke.synthesis.tissue import vary_tissue
from desmoke.training.pairs import read_pairs, refuse_a_project
from smokekit.arrays import Picture, Size, size_of
from smokekit.errors import SmokepairError
from smokekit.progress import silent
from smokekit.scenes.catalogue import make_scene
from smokekit.scenes.endoscope import make_endoscope
from smokekit.scenes.room import LIGHTS
from smokekit.scenes.scene import Sensor
from smokekit.video.listing import PICTURE_SUFFIXES, list_files
from smokekit.video.pictures.reading import read_picture

SIMULATED, AUTO = "simulated", "auto"

_HELD_OUT_ONE_IN, _MOST_FITTED = 20, 400
_SIMULATED_SCENES = 800
_FIRST_SEED = 2**33  # No scene of the simulated rig that is named, and not seeded, has such a seed.
_SIMULATED_SIZE = (384, 216)


@dataclass(frozen=True)
class CleanPicture:
    """One picture, which is read when it is needed."""

    name: str
    read: Callable[[], Picture]
    setting: str = ""
    """For a simulated scene, `room` or `endoscope`."""

    def varied(self, picture: Picture, rng: np.random.Generator) -> Picture:
        """Return a part of it for one use. Simulated tissue is a little different each time."""
        return vary_tissue(picture, rng) if self.setting == "endoscope" else picture

    def look_name(self, picture: Picture) -> str:
        """Return the name of the look that suits it."""
        return self.setting or look_for(picture)


def clean_pictures(source: str) -> list[CleanPicture]:
    """Return a folder's pictures, a project's clean ones for training, or simulated scenes."""
    path = Path(source)
    if source == SIMULATED and not path.exists():
        return [
            CleanPicture(f"simulated {at}", partial(_simulated, at), ("endoscope", "room")[at % 2])
            for at in range(_SIMULATED_SCENES)
        ]
    if (path / INDEX_NAME).is_file():
        found = _references(Project(path))
    elif pairs := read_pairs(path):
        found = _clean_sides([pair for pair in pairs if pair.row["split"] == TRAIN])
    else:
        files = list_files(path, PICTURE_SUFFIXES) if path.is_dir() else [path]
        found = [CleanPicture(file.name, partial(read_picture, file)) for file in files]
    if not found:
        raise SmokepairError(f"{source} holds no clean picture to train on.")
    return found


def held_out_count(pictures: int) -> int:
    """Return how many of the first clean pictures are for validation."""
    return -(-pictures // _HELD_OUT_ONE_IN) if pictures > 1 else 0


def look_named(name: str) -> Look | None:
    """Return a preset, or the look of the train split of a folder of pairs. `auto` gives None."""
    if name == AUTO or name in LOOKS:
        return LOOKS.get(name)
    refuse_a_project(folder := Path(name))
    pairs = read_pairs(folder) if folder.is_dir() else []
    if not (pairs := [pair for pair in pairs if pair.row["split"] == TRAIN]):
        raise SmokepairError(
            f"The smoke must be {', '.join([AUTO, *LOOKS])} or a folder of pairs with a train "
            f"split, and “{name}” is none of them."
        )
    some = pairs[:: -(-len(pairs) // _MOST_FITTED)]
    return fitted_look((pair.read("smoky"), pair.read("clean")) for pair in some)


def cover(
    picture: Picture, size: Size, place: tuple[float, float] = (0.5, 0.5), zoom: float = 1
) -> Picture:
    """Return a part of a picture at this size, unstretched. `place` is from 0 to 1 each way."""
    whole = size_of(picture)
    scale = min(whole[0] / size[0], whole[1] / size[1]) / zoom
    wide, tall = (max(1, round(side * scale)) for side in size)
    left, top = round(place[0] * (whole[0] - wide)), round(place[1] * (whole[1] - tall))
    how = cv2.INTER_AREA if scale > 1 else cv2.INTER_CUBIC
    return cv2.resize(picture[top : top + tall, left : left + wide], size, interpolation=how)


@cache
def _simulated(at: int) -> Picture:
    """Return an endoscope's view, or for an odd number a room."""
    rng = np.random.default_rng([_FIRST_SEED, at])
    if at % 2:
        scene = make_scene(list(LIGHTS)[at // 2 % len(LIGHTS)], _FIRST_SEED + at, _SIMULATED_SIZE)
        return Sensor(rng, scene).expose(scene.clean)
    scene = make_endoscope(rng, _SIMULATED_SIZE, border=rng.uniform() < 0.25)
    return Sensor(rng, scene).expose(scene.clean)


def _clean_sides(pairs: list[StoredPair]) -> list[CleanPicture]:
    """Return the clean pictures of some pairs, once for each reference where that is known."""
    shared = "reference_take", "reference_frame", "eye"
    once = {
        tuple(map(pair.row.get, shared if shared[0] in pair.row else ["clean_file"])): pair
        for pair in pairs
    }
    return [CleanPicture(pair.row["id"], partial(pair.read, "clean")) for pair in once.values()]


def _references(project: Project) -> list[CleanPicture]:
    def read(frame: FrameId, eye: int) -> Picture:
        return TakePictures(project, project.take(frame.take_id)).frame(frame.ordinal).eyes[eye]

    with take_snapshot(project, Options(), silent) as snapshot:
        batches = plan_export(snapshot, Options()).batches
    takes = {batch.reference: batch.take for batch in batches if batch.split == TRAIN}
    return [
        CleanPicture(f"{take.name}, frame {frame.ordinal}", partial(read, frame, eye))
        for frame, take in takes.items()
        for eye in range(1 if take.layout == "mono" else 2)
    ]
