"""The script that a lab writes today: a frame every 2 s, pHash against the last kept, PNG pairs."""

import sys
from pathlib import Path

import cv2
import imagehash
from PIL import Image


def sampled(source):
    if Path(source).is_dir():
        yield from enumerate(cv2.imread(str(path)) for path in sorted(Path(source).iterdir()))
        return
    capture = cv2.VideoCapture(source)
    every, count = round(2 * capture.get(cv2.CAP_PROP_FPS)), 0
    while True:
        more, frame = capture.read()
        if not more:
            return
        if count % every == 0:
            yield count, frame
        count += 1


def main(source, out):
    for side in ("smoky", "clean"):
        (out / side).mkdir(parents=True)
    reference = last = None
    for count, frame in sampled(source):
        digest = imagehash.phash(Image.fromarray(frame[..., ::-1]))
        if reference is None:
            reference, last = frame, digest
        elif digest - last > 10:
            last = digest
            cv2.imwrite(str(out / "smoky" / f"{count:06}.png"), frame)
            cv2.imwrite(str(out / "clean" / f"{count:06}.png"), reference)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        main(name, Path(sys.argv[1], Path(name).stem))
