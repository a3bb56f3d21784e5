"""Good frames kept and wrong pairs: `python -m benchmarks.real DATA plumes optics others`.

DATA holds the real footage that docs/benchmarks.md lists. The part `rooms` needs none: it makes
takes like those of `optics` on other photographs, and at other sizes.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import skimage.data
from scipy.stats import spearmanr

from curate.curator import curate_take
from curate.ingest.paired.files import find_paired_set
from curate.ingest.paired.intake import import_pairs
from curate.project.frames import list_frames
from curate.project.project import Project
from smokekit.meter.training.footage import HELD_OUT_VIEWS, read_video, view_of
from smokekit.video.pictures.reading import read_picture
from tests.helpers import optics_takes
from tests.helpers import synthetic_takes as synthetic

ROOMS = {
    "tuned": [("chelsea", (640, 360)), ("astronaut", (320, 240))],
    "held-out": [("motorcycle", (1280, 720)), ("rocket", (480, 360)), ("coffee", (800, 600))],
}


def curated(folder, name, make, options):
    """Return a take and its frames. A project that --keep has left is only curated again."""
    project = Project.open_or_create(folder / ("all" if options.together else name))
    for take in project.takes():
        if take.scene == name:
            project.update_take(take.id, selected_with="")
            return curate_take(project, take.id), list_frames(project, take.id)
    return synthetic.curate_file(project, make(), name)


def is_wrong(frame, reference):
    return reference in "SX" or frame in "CL" or frame + reference in ("XC", "SL")


def plumes(folder, options):
    labels = json.loads((options.data / "plumes/labels.json").read_text("utf-8"))
    views = defaultdict(Counter)
    for number, (name, letters) in enumerate(labels.items()):
        if options.views not in ("all", "held-out" if view_of(name) in HELD_OUT_VIEWS else "tuned"):
            continue

        def as_frames(name=name):
            (frames := folder / "frames" / name).mkdir(parents=True, exist_ok=True)
            for at, picture in enumerate(read_video(options.data / "plumes" / f"{name}.mp4")):
                cv2.imwrite(str(frames / f"{at}.png"), picture)
            return frames

        _, rows = curated(folder, name, as_frames, options)
        pairs = [
            (letters[row.ordinal], letters[row.reference_ordinal])
            for row in rows
            if row.status == "kept"
        ]
        tally = Counter(kept=len(pairs), offered=letters.count("S") * ("C" in letters))
        tally["wrong"] = sum(is_wrong(*pair) for pair in pairs)
        tally["good"] = sum(
            row[0] == "S" and "C" in letters and not is_wrong(*row) for row in pairs
        )
        views[view_of(name)].update(tally)
        if options.verbose and (tally["wrong"] or tally["good"] < tally["offered"]):
            print(f"{number:2} {letters} {dict(tally)}\n   {_letters(rows)}")
    for view, tally in views.items():
        views_own = "held out" if view in HELD_OUT_VIEWS else "trained and tuned on"
        print(f"view {view} ({views_own}): {_plume_figures(tally)}")
    print(f"plumes, {options.views} views: {_plume_figures(sum(views.values(), Counter()))}")


def _plume_figures(tally):
    return "{good} of {offered} good frames kept; {wrong} wrong of {kept} pairs".format_map(tally)


def _letters(rows):
    """Return a letter for each verdict: R reference, K kept, . clear, or its reason's first."""
    special = {"reference": "R", "kept": "K", "clear": ".", "changed": "o", "corrupt": "!"}
    return "".join(special.get(word := row.reason or row.status, word[0]) for row in rows)


def _score(name, take, rows, truth, options):
    """Print and return the wrong pairs, and the sound smoky frames that pass."""
    lasting = name.endswith("sag")  # A sagged frame makes a right pair with a sagged reference.
    tally = Counter()
    for row in rows:
        density, spoilt = truth(row.ordinal)
        passes = row.status == "kept" or row.reason == "redundant"
        behind = truth(row.reference_ordinal or 0)
        unlike = {spoilt, behind[1]} == {True, False} if lasting else spoilt or behind[1]
        wrong = row.status == "kept" and (unlike or density < 0.005 or behind[0] > 0.02)
        sound = spoilt is False and 0.05 <= density <= 0.85
        tally.update(
            kept=row.status == "kept", wrong=bool(wrong), sound=sound, passed=sound and passes
        )
        if options.verbose > 1 and (wrong or (sound and not passes)):
            print(
                f"    {row.ordinal} {density:.2f} {spoilt} {row.density} {row.reason} {row.detail}"
            )
    print(f"{name}: {_optics_figures(tally)}", flush=True)
    if options.verbose:
        print("   ", _letters(rows), *take.remarks)
    return tally


def _optics_figures(tally):
    return "{passed} of {sound} sound smoky frames pass; {wrong} wrong of {kept} pairs".format_map(
        tally
    )


def optics(folder, options):
    total = Counter()
    for path in sorted(options.data.glob("optics/*.mp4")):
        truth = json.loads(path.with_suffix(".json").read_text("utf-8"))
        take, rows = curated(folder, path.stem, lambda path=path: path, options)
        total.update(_score(path.stem, take, rows, truth.__getitem__, options))
    print(f"optics: {_optics_figures(total)}")


def rooms(folder, options):
    totals = defaultdict(Counter)
    photos = [
        score for side, its in ROOMS.items() for score in its if options.views in ("all", side)
    ]
    for photo, size in photos:
        left = skimage.data.stereo_motorcycle()[0] if photo == "motorcycle" else None
        picture = getattr(skimage.data, photo)() if left is None else left
        picture = cv2.resize(picture[..., ::-1], size, interpolation=cv2.INTER_AREA)
        for kind in options.kinds or optics_takes.KINDS:
            script, name = optics_takes.Take(kind, picture, size[0]), f"{photo} {kind}"

            def video(script=script, path=folder / f"{name}.mp4"):
                return path if path.exists() else synthetic.write_video(path, script.pictures())

            def truth(at, script=script):
                return script.density(at), script.spoilt(at)

            totals[kind].update(
                _score(name, *curated(folder, name, video, options), truth, options)
            )
    for kind, tally in {**totals, "rooms": sum(totals.values(), Counter())}.items():
        print(f"all {kind}: {_optics_figures(tally)}")


def others(folder, options):
    data = options.data
    videos = (
        path
        for kind in ("no-smoke", "never-clean", "black-smoke")
        for path in data.glob(f"{kind}/*")
    )
    for path in [data / "fog-chamber", *sorted(videos)]:
        take, rows = curated(folder, path.stem, lambda path=path: path, options)
        print(path.name, dict(Counter(row.reason or row.status for row in rows)), *take.remarks)
        if options.verbose:
            print("   ", _letters(rows))
        if path.is_dir():
            falling = -spearmanr([row.density for row in rows], range(len(rows)))[0]
            print(f"  rank correlation of density with time: {falling:.3f}")
    project = Project.open_or_create(folder / "surgical")
    import_pairs(project, find_paired_set(data / "surgical-pairs"))
    pairs = []
    for take in project.takes():
        project.update_take(take.id, selected_with="")
        files = [entry["file"] for entry in curate_take(project, take.id).settings["pairs"]]
        for row in (row for row in list_frames(project, take.id) if row.status != "reference"):
            sides = (files[at] for at in (row.ordinal, row.reference_ordinal))
            psnr = cv2.PSNR(*(read_picture(data / "surgical-pairs" / name) for name in sides))
            pairs.append((row, psnr))
            if options.verbose > 1:
                print(
                    f"    {files[row.ordinal]} {psnr:.1f} {row.density} {row.status} {row.detail}"
                )
    rank = -spearmanr([row.density for row, _ in pairs], [psnr for _, psnr in pairs])[0]
    clear = sum(psnr < 27 and "clear" in (row.reason, row.failed_check) for row, psnr in pairs)
    print(f"surgical pairs: rank correlation {rank:.3f}; {clear} under 27 dB read as clear")
    print(" ", dict(Counter(f"{row.status} {row.reason or row.failed_check}" for row, _ in pairs)))


def main():
    parts = {part.__name__: part for part in (plumes, optics, rooms, others)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--views", choices=["tuned", "held-out", "all"], default="all")
    parser.add_argument("--kinds", nargs="+", choices=optics_takes.KINDS, help="for `rooms`")
    parser.add_argument("--together", action="store_true", help="put all takes in one project")
    parser.add_argument("--keep", type=Path, help="a folder to leave the projects in")
    parser.add_argument("-v", "--verbose", action="count", default=0, help="show the misses")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            parts[name](options.keep or Path(folder), options)


if __name__ == "__main__":
    main()
