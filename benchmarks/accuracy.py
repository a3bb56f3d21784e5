"""How right curation is: `python -m benchmarks.accuracy density spoils alone --data DIR`.

The scenes are photographs that come with scikit-image, and simulated scenes from unused seeds. The
meter was trained on neither.
"""

import argparse
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import imagehash
import numpy as np
import skimage.data
import torch
from PIL import Image
from scipy.stats import mannwhitneyu

from curate.project.pictures import TakePictures
from curate.project.project import Project
from curate.review.summary import covered_bands
from curate.select.settings import band_of
from smokekit.meter.fit import fit_transmission
from smokekit.meter.meter import single_frame_density
from smokekit.meter.network import as_batch
from smokekit.meter.pyramid import build_pyramid
from smokekit.scenes.catalogue import make_scene
from smokekit.scenes.endoscope import make_endoscope
from smokekit.video.pictures.reading import read_picture
from tests.helpers import synthetic_takes as synthetic

SPOILT = {"moved", "changed", "lighting", "blurred", "unverified", "corrupt", "no-reference"}


def scenes(size):
    """Yield each scene's name, picture and depth."""
    photos = {
        name: getattr(skimage.data, name)() for name in ("coffee", "chelsea", "astronaut", "rocket")
    }
    photos["motorcycle"] = skimage.data.stereo_motorcycle()[0]
    for name, photo in photos.items():
        yield name, cv2.resize(photo[..., ::-1], size, interpolation=cv2.INTER_CUBIC), None
    for setting in ("daylight", "2700k"):
        scene = make_scene(setting, 9001, size)
        yield setting, scene.clean, scene.depth
    scene = make_endoscope(np.random.default_rng(9002), size, border=False)
    yield "endoscope", scene.clean, scene.depth


def curated(folder, name, script):
    """Return a script's take in a project of its own. A video that --keep has left is reused."""
    if not (path := folder / f"{name}.mp4").exists():
        synthetic.write_video(path, script.pictures(), script.fps)
    shutil.rmtree(folder / name, ignore_errors=True)
    project = Project.open_or_create(folder / name)
    return project, *synthetic.curate_file(project, path)


def dark_channel(picture):
    return float(cv2.erode(picture.min(2), np.ones((15, 15), np.uint8)).mean() / 255)


def pale_share(picture):
    """Return the saturation measure: the share of pixels whose HSV saturation is under 0.35."""
    return float((cv2.cvtColor(picture, cv2.COLOR_BGR2HSV)[..., 1] < 0.35 * 255).mean())


def fit_alone(picture, reference):
    frame, known = (
        as_batch(torch.from_numpy(build_pyramid(image).small[None]))
        for image in (picture, reference)
    )
    return float(1 - fit_transmission(frame, known).slopes[:, 0].clamp(0, 1).mean())


def script_bands(script, footage):
    """Return the bands of a lab's script: a frame every 2 s, unless pHash calls it a copy."""
    bands, last = set(), None
    for frame in footage.read(range(0, len(footage), 2 * script.fps)):
        digest = imagehash.phash(Image.fromarray(frame.eyes[0][..., ::-1]))
        if last is None or digest - last > 10:
            last = digest
            bands.add(band_of(script.density(frame.ordinal)))
    return bands - {None}


def density(folder, _):
    print(
        "smoke | meter | fit alone | dark channel | saturation | "
        "bands: ours, 2 s, 2 s + pHash | wrongly kept"
    )
    for smoke in synthetic.SMOKES:
        errors, bands, wrong, peers = defaultdict(list), [], 0, defaultdict(list)
        for seed, (name, clean, depth) in enumerate(scenes((640, 360))):
            curve = [(0, 0), (4.3, 0), (11, 0.96), (14, 0.96)]
            script = synthetic.Script(clean, curve, smoke, depth, fps=20, seed=seed)
            project, take, rows = curated(folder, f"{name} {smoke}", script)
            footage = TakePictures(project, take).footage
            reference = next(footage.read([0])).eyes[0]
            for row, frame in zip(rows, footage.read(row.ordinal for row in rows), strict=True):
                truth = script.density(row.ordinal)
                errors["meter"].append(abs(row.density - truth))
                errors["fit"].append(abs(fit_alone(frame.eyes[0], reference) - truth))
                for peer in (dark_channel, pale_share):
                    peers[peer].append((peer(frame.eyes[0]) - peer(reference), truth))
                wrong += row.status == "kept" and not 0.04 <= truth <= 0.91
            sampled = {band_of(script.density(at)) for at in range(0, len(footage), 40)} - {None}
            bands.append(
                (len(covered_bands(rows)), len(sampled), len(script_bands(script, footage)))
            )
            if bands[-1][0] < 17:
                print(
                    f"  {name}: {bands[-1][0]} bands",
                    dict(Counter(row.reason for row in rows)),
                    *take.remarks,
                )
        for peer, points in peers.items():  # Each peer gets the straight line that suits it best.
            score, truth = np.array(points).T
            basis = np.column_stack([score, np.ones_like(score)])
            errors[peer] = np.abs(basis @ np.linalg.lstsq(basis, truth)[0] - truth)
        figures = " | ".join(f"{np.mean(values):.3f}" for values in errors.values())
        print(f"{smoke} | {figures} | {np.mean(bands, 0).round(1)} | {wrong}", flush=True)


def spoils(folder, options):
    size = (options.width, options.width * 9 // 16)
    kept, tried, good = Counter(), Counter(), defaultdict(Counter)
    for seed, (name, clean, depth) in enumerate(scenes(size)):
        for turn, level in enumerate((0.1, 0.5, 0.8)):
            smoke = list(synthetic.SMOKES)[(seed + turn) % 3]
            events = {
                "bump": synthetic.bump(),
                "brighter": synthetic.exposure(1.3),
                "darker": synthetic.exposure(0.7),
                "object": synthetic.box(),
                "white object": synthetic.box(colour=(245, 245, 245), at=(0.55, 0.15)),
                "grey object": synthetic.box(colour=(150, 150, 150), at=(0.1, 0.2)),
            }
            if level < 0.8:
                events |= {
                    "tip": lambda _, clean=clean, smoke=smoke: _with_tip(clean, smoke, 5),
                    "warp": synthetic.bulge(),
                }
            spans = {
                kind: (13.05 + 8 * index, 16.55 + 8 * index) for index, kind in enumerate(events)
            }
            curve = [(0, 0), (3, 0), (9, level), (13 + 8 * len(events), level)]
            script = synthetic.Script(_with_tip(clean, smoke, 0), curve, smoke, depth, seed=seed)
            for kind, spoil in events.items():
                in_camera = kind in ("bump", "brighter", "darker")
                (script.camera_events if in_camera else script.scene_events).append(
                    (*spans[kind], spoil)
                )
            rows = curated(folder, f"{name} {level} {options.width}", script)[2]
            for row in rows:
                kind = next(
                    (kind for kind, (start, end) in spans.items() if start <= row.time_s < end),
                    None,
                )
                passed = row.reason not in SPOILT
                if kind:
                    tried[kind, level] += 1
                    kept[kind, level] += passed
                else:
                    good[level][passed] += 1
                if options.verbose and passed == bool(kind):
                    print(
                        " ", name, smoke, level, kind or "good", row.time_s, row.reason, row.detail
                    )
    for (kind, level), count in sorted(tried.items()):
        print(f"{kind} at {level}: {kept[kind, level]} of {count} spoilt frames pass")
    for level, counts in good.items():
        print(f"good frames at {level}: {counts[True]} of {counts.total()} pass")


def _with_tip(clean, smoke, right_px):
    picture = synthetic.tip(right_px)(clean.astype(np.float32))
    return (
        np.dstack([cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)] * 3)
        if smoke == "infrared"
        else picture
    )


def alone(_, options):
    cleans = sorted(options.data.glob("surgical-pairs/*_gt.png"))
    sides = [
        [read_picture(path.with_name(path.name.replace("_gt", tag))) for path in cleans]
        for tag in ("", "_gt")
    ]
    for name, score in {
        "meter": lambda picture: single_frame_density(build_pyramid(picture)),
        "dark channel": dark_channel,
        "saturation": pale_share,
    }.items():
        smoky, clean = (list(map(score, side)) for side in sides)
        auc = mannwhitneyu(smoky, clean)[0] / len(cleans) ** 2
        print(f"surgical pairs, no reference, {name}: AUC {auc:.3f}")


def main():
    parts = {part.__name__: part for part in (density, spoils, alone)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, help="the folder of real footage")
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--verbose", action="store_true", help="list every wrong verdict")
    parser.add_argument("--keep", type=Path, help="a folder to leave the takes in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            parts[name](options.keep or Path(folder), options)


if __name__ == "__main__":
    main()
