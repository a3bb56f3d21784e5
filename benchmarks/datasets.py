"""Depth, re-alignment, clocks and export: `python -m benchmarks.datasets FOLDER`."""

import argparse
import shutil
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from acquire.protocol.steps import Protocol
from acquire.run.capture import capture
from benchmarks.speed import measured
from curate.export.pictures.find_clocks import find_clocks
from curate.export.pictures.realign import Realigner
from curate.project.project import Project
from curate.review.review import Review
from hardware.rig import simulated_rig
from smokekit.imaging.borders import black_border
from smokekit.scenes.catalogue import SETTINGS, make_scene
from smokekit.scenes.props import BurntInClock
from smokekit.scenes.stereo import SecondEye
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.rigs import APP
from tests.helpers.stereo import depth_error


def depth(folder):
    steps = Protocol(step=[{"do": "wait", "seconds": 2}, {"do": "fog", "seconds": 3}])
    for view, size in (
        ("endoscope", (1280, 1024)),
        ("endoscope", (640, 512)),
        ("daylight", (640, 360)),
    ):
        for seed in (11, 12):
            project = Project.open_or_create(folder / f"{view}-{size[0]}-{seed}")
            camera = simulated_rig(view=view, seed=seed, size=size, fps=2, stereo="side-by-side")
            capture(project, "scene", camera, steps)
            rig = SecondEye(make_scene(view, seed, size), 80 if view == "endoscope" else 3000)
            print(
                view, size, "median error {:.2%}, valid {:.0%}".format(*depth_error(project, rig))
            )


def through_h264(folder, pictures):
    capture = cv2.VideoCapture(str(synthetic.write_video(folder / "clip.mp4", pictures)))
    return [capture.read()[1] for _ in pictures]


def realignment(folder):
    """Nudge and turn the camera, and compare each corrected frame with one that never moved."""
    rng = np.random.default_rng(0)
    for size in ((640, 360), (1920, 1080)):
        left, refused = [], 0
        for seed, setting in enumerate(SETTINGS):
            scene = make_scene(setting, 9100 + seed, size)
            curve = [(0, 0), (0.3, 0), (1.5, 0.6)]
            still = list(synthetic.Script(scene.clean, curve, depth=scene.depth).pictures())
            motion = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(-0.2, 0.2), 1)
            motion[:, 2] += rng.uniform(-5, 5, 2)
            moved = [
                cv2.warpAffine(picture, motion, size, flags=4, borderMode=1)
                for picture in still[3:]
            ]
            clip = through_h264(folder, still[:3] + moved)
            realigner = Realigner(clip[0], black_border(clip[0]), 0.8)
            for at in range(6, len(clip), 3):
                if (corrected := realigner.correct(clip[at])) is None:
                    refused += 1
                    continue
                greys = [
                    picture[20:-20, 20:-20].mean(2, np.float32)
                    for picture in (still[at], corrected)
                ]
                rest = cv2.findTransformECC(*greys, np.eye(2, 3, dtype="f"), cv2.MOTION_EUCLIDEAN)[
                    1
                ]
                corners = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]]).T
                left.append(np.hypot(*((rest - np.eye(2, 3)) @ corners)).max())
        print(size, f"worst corner of {len(left)} frames: {max(left):.3f} px; {refused} refused")


def clocks(folder):
    """Count the clips whose clock is wholly hidden, and those masked though they have none."""
    hidden = false = 0
    for seed in range(trials := 60):
        size = ((640, 360), (1280, 720), (384, 216))[seed % 3]
        scene = make_scene(SETTINGS[seed % 5], 9200 + seed, size)
        script = synthetic.Script(
            scene.clean, [(0, 0), (0.8, 0.3 + seed % 4 * 0.17)], ("white", "black")[seed % 7 == 0]
        )
        plain = np.array(list(script.pictures()))
        if scene.aperture is not None:
            plain = (plain * scene.aperture[..., None]).astype(np.uint8)
        stamped, clock = plain.copy(), BurntInClock(np.random.default_rng(seed), size)
        for at, picture in enumerate(stamped):
            clock.stamp(picture, 5 * at)
        clips = through_h264(folder, stamped), through_h264(folder, plain)
        masks = [find_clocks(clip[0], clip[2::3]) for clip in clips]
        differs = (stamped != plain).any(3)
        differs = differs.any(0) & (
            np.ptp(stamped.astype(int) * differs[..., None], axis=0).max(2) > 110
        )
        hidden += masks[0][differs].all() and masks[0].mean() < clock.area.mean() + 0.04
        false += masks[1].any()
    print(f"clocks hidden: {hidden} of {trials}; masked with no clock: {false} of {trials}")


def kept_whole(folder, size, frames):
    """Return a project with one take of H.264, all of whose smoky frames are kept."""
    project = Project.open_or_create(folder / f"kept-{size[0]}-{frames}")
    scene = make_scene("daylight", 9003, size)
    script = synthetic.Script(scene.clean, [(0, 0), (2, 0), (3, 0.2), (3 + frames / 10, 0.6)])
    take, _ = synthetic.curate_file(
        project, synthetic.write_video(folder / "take.mp4", script.pictures())
    )
    for start in range(30, 30 + frames, 5000):
        Review(project, take).keep(range(start, min(start + 5000, 30 + frames)), confirmed=True)
    return project


def export(folder):
    for size, frames in (((1920, 1080), 150), ((640, 360), 1000), ((640, 360), 10_000)):
        project = kept_whole(folder, size, frames)
        seconds, memory = measured([*APP, "export", project.root, folder / "out"])
        files = sorted(folder.glob("out/train/smoky/*"))
        sample = [
            Image.open(str(file).replace("smoky", side)).copy()
            for file in files[:: len(files) // 8]
            for side in ("smoky", "clean")
        ]
        started = time.perf_counter()
        for image in sample:
            image.save(folder / "pillow.png")
        pillow = 2 * len(files) * (time.perf_counter() - started) / len(sample)
        print(size, f"{len(files)} pairs: {seconds:.1f} s, {memory:.0f} MB; Pillow {pillow:.0f} s")
        shutil.rmtree(folder / "out")


def main():
    parts = {part.__name__: part for part in (depth, realignment, clocks, export)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    arguments.folder.mkdir()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()
