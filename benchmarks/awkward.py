"""One take as other equipment saves it: `python -m benchmarks.awkward DATA [--window]`.

Each file in DATA/awkward is imported and exported, and its pictures are compared with those of
`plain.mp4`. Each calibration then labels the stereo take, whose depth is 100 mm.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

from curate.export.files.reading import read_export
from tests.helpers.numbered import decode_in_order
from tests.helpers.rigs import APP

# The plain file's frames that lie between two frames of each.
STEPS = {
    **dict.fromkeys(["recorder.dav", "no-rate.h264", "clock-leap.mp4", "phone-hlg.mov"], 1),
    **dict.fromkeys(["wide-pixels.mp4", "endoscope.dcm"], 1),
    "interlaced.ts": 2,
    **dict.fromkeys(["12-bit", "stack.tif", "adobe-rgb", "heic"], 10),
    **dict.fromkeys(["bordered", "parts", "identical"], None),
}
CALIBRATIONS = ("ros-*", "kalibr-*", "opencv-*", "scared-*", "plain.*")


def command(*arguments):
    return subprocess.run([*APP, *map(str, arguments)], capture_output=True, text=True)


def by_commands(project, source, fps):
    command("import", project, source, *(["--fps", fps] if fps else []))
    command("export", project, project / "export")


def by_window(project, source, fps):
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication, QPushButton

    from gui.window import Window

    QApplication.instance() or QApplication([])
    window = Window()
    window.show()
    context, page = window.context, window.dataset

    def rest():
        while True:
            QTest.qWait(50)
            if not (context.reader.busy or any(worker.busy for worker in context.workers)):
                return

    context.open(project, create=True)
    rest()
    dialog = page.takes.importer
    dialog.sources.addItem(str(source))
    dialog.fps.setValue(fps or 0)
    next(each for each in dialog.findChildren(QPushButton) if each.text() == "Import").click()
    rest()
    page.export.start.click()
    rest()
    window.close()


def distance(picture, frames):
    """Return the mean difference from the closest of some frames, cut to the picture's size."""
    top, left = np.subtract(frames[0].shape[:2], picture.shape[:2]) // 2
    inside = np.s_[top : -top or None, left : -left or None]
    return min(cv2.absdiff(picture, frame[inside]).mean() for frame in frames)


def report(name, out, plain):
    if not out.exists():
        return f"{name}: no pairs"
    errors = {"smoky": [], "clean": []}
    for pair in (pairs := read_export(out)):
        for side, at in (("smoky", pair.row["frame"]), ("clean", pair.row["reference_frame"])):
            step, picture = STEPS[name], pair.read(side)
            assert picture.shape == plain[0].shape or not step, picture.shape
            errors[side].append(distance(picture, [plain[at * step]] if step else plain))
    smoky, clean = map(np.mean, errors.values())
    return f"{name}: {len(pairs)} pairs; smoky {smoky:.1f}, clean {clean:.1f} grey levels off"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--window", action="store_true", help="import and export in the window")
    arguments = parser.parse_args()
    folder = arguments.data.resolve() / "awkward"
    plain = decode_in_order(folder / "plain.mp4")
    with tempfile.TemporaryDirectory() as scratch:
        for name in STEPS:
            project, fps = Path(scratch, name), 5 if name == "no-rate.h264" else None
            (by_window if arguments.window else by_commands)(project, folder / name, fps)
            print(report(name, project / "export", plain), flush=True)
        project, folder = Path(scratch, "stereo"), folder / "calibration"
        command("import", project, folder / "top-bottom.mp4", "--stereo", "top-bottom")
        for pattern in CALIBRATIONS:
            refusal = command("calibrate", project, *folder.glob(pattern)).stderr
            print(pattern, refusal or command("depth", project, "top-bottom").stdout.strip())


if __name__ == "__main__":
    main()
